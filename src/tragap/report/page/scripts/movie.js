// Turns the columns of incidents/excerpt.py into linked objects, when a movie is first looked at.
import { settings } from "tragap/data";

/** A function of one object whose results are kept. */
function remembered(make) {
  const known = new WeakMap();
  return (key, ...more) => {
    if (!known.has(key)) known.set(key, make(key, ...more));
    return known.get(key);
  };
}

function summed(changes) {
  let total = 0;
  return changes.map((change) => {
    total += change;
    return total;
  });
}

/** By id: each object's frame, centre, and box. One with a mask also has `runs` of `[y, left, right]`. */
const placesOf = remembered((columns, { unit, step }) => {
  const [ids, frame, z, y, x, top, left, right] = ["id", "frame", "z", "y", "x", "top", "left", "right"].map((name) =>
    summed(columns[name] ?? []),
  );
  const ends = summed(columns.runs ?? []);
  const place = (at) => {
    const centre = { frame: frame[at], z: z[at] * unit || 0, y: y[at] * unit + 0.5, x: x[at] * unit + 0.5 };
    const box = { top: centre.y, bottom: centre.y, left: centre.x, right: centre.x, front: centre.z, back: centre.z };
    if (!ends.length) return { ...centre, box };
    const first = ends[at - 1] ?? 0;
    const runs = top.slice(first, ends[at]).map((row, run) => [row, left[first + run], right[first + run]]);
    Object.assign(box, {
      top: runs[0][0] * step,
      bottom: (runs.at(-1)[0] + 1) * step,
      left: runs.reduce((least, run) => Math.min(least, run[1]), Infinity) * step,
      right: runs.reduce((most, run) => Math.max(most, run[2]), 0) * step,
      front: columns.front?.[at] ?? 0,
      back: columns.back?.[at] ?? 0,
    });
    return { ...centre, box, runs };
  };
  return new Map(ids.map((id, at) => [id, place(at)]));
});

/** The objects by id and by frame, each with its `label`, `parent` and `children`. */
function trackingOf(columns, excerpt) {
  const places = placesOf(excerpt.places[columns.places], excerpt);
  const [byId, byFrame, labels] = [new Map(), new Map(), columns.labels.values()];
  summed(columns.id).forEach((id, at) => {
    const parent = byId.get(id - columns.back[at]);
    const object = {
      ...places.get(id),
      label: columns.named[at] ? labels.next().value : parent.label,
      parent,
      children: [],
      state: settings.objectStates[columns.state?.[at]],
      link: settings.linkStates[columns.link?.[at]],
    };
    parent?.children.push(object);
    byId.set(id, object);
    if (!byFrame.has(object.frame)) byFrame.set(object.frame, []);
    byFrame.get(object.frame).push(object);
  });
  return { byId, inFrame: (t) => byFrame.get(t) ?? [] };
}

export const truthOf = remembered((excerpt) => trackingOf(excerpt.truth, excerpt));

export const resultOf = (excerpt, entry) => matched(excerpt.results[entry.number], excerpt);

/** A tracking, with each true cell's `detector`, the cells whose link it `lacks`, and `errorsOf` an incident. */
const matched = remembered((columns, excerpt) => {
  const [truth, result] = [truthOf(excerpt), trackingOf(columns, excerpt)];
  const [cells, detectors] = [[...truth.byId.values()], summed(columns.detector)];
  const found = (side, ids) => ids.map((id) => side.byId.get(id)).filter(Boolean);
  const { errors } = columns;
  return {
    ...result,
    detector: new Map(cells.map((cell, at) => [cell, result.byId.get(detectors[at])])),
    lacks: new Set(cells.filter((_, at) => columns.lacks[at])),
    errorsOf: (number) =>
      errors.incident.flatMap((incident, at) =>
        incident === number
          ? [{ cells: found(truth, errors.cells[at]), objects: found(result, errors.objects[at]) }]
          : [],
      ),
  };
});

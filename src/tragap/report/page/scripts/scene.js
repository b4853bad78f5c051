// Which frames and objects the pictures of an incident are about, as a row for the truth and for each tracker.
import { cropOf, distance } from "tragap/crop";
import { settings } from "tragap/data";
import { resultOf, truthOf } from "tragap/movie";

const MOST_TRACKS = 4;

/** The rows are the truth, the tracker and its baseline. `other` is the entry to show beside the incident's own. */
export function sceneOf(incident, other) {
  const excerpt = incident.dataset.excerpts[incident.movie];
  const [truth, owner] = [truthOf(excerpt), resultOf(excerpt, incident.entry)];
  const frames = framesOf(incident);
  const shown = (objects) => [...new Set(objects)].filter((object) => frames.includes(object?.frame));
  const every = owner.errorsOf(incident.number);
  const errors = firstErrors(every);
  const atFault = shown(errors.flatMap((error) => error.objects));
  const merged = atFault.filter((object) => object.state === "merged");
  const concerned = shown([
    ...errors.flatMap((error) => error.cells),
    ...merged.flatMap((object) => truth.inFrame(object.frame).filter((cell) => owner.detector.get(cell) === object)),
  ]);
  const cells = shown(concerned.flatMap((cell) => kin(cell, frames)));
  const detectors = (result) => cells.map((cell) => result.detector.get(cell));
  const extra = atFault.filter((object) => object.state === "extra");
  const objectsOf = (result) =>
    shown([
      ...detectors(result),
      ...linkedAt(errors, result),
      ...(result === owner ? atFault : []),
      ...extra.flatMap((object) => atPlaceOf(object, result)).flatMap(withNeighbours),
    ]);
  const framed = [...cells, ...objectsOf(owner)];
  const crop = cropOf(incident, frames, framed, excerpt.markers ? [owner] : [owner, truth], truth);

  const rowOf = (side, focus) => ({
    links: focus.filter((to) => focus.includes(to.parent)).map((to) => ({ from: to.parent, to })),
    others: frames.flatMap(side.inFrame).filter((object) => !focus.includes(object) && crop.holds(object)),
  });
  const resultRow = (entry) => {
    const result = resultOf(excerpt, entry);
    const nodes = objectsOf(result);
    const { links, others } = rowOf(result, nodes);
    const standIns = new Map(
      cells.map((cell) => [cell, result.detector.get(cell) ?? { ...cell, state: "missed", parent: undefined }]),
    );
    return {
      role: entry.rivals.length ? "baseline" : "tracker",
      title: entry.tracker,
      nodes: [...new Set([...nodes, ...standIns.values()])],
      stateOf: (node) => node.state,
      cellsOf: (node) => cells.filter((cell) => standIns.get(cell) === node),
      links: links.map((link) => ({ ...link, state: link.to.link })),
      // A link between merged objects is charged as missing, but to draw it so would hide that it is there.
      lacking: cells
        .filter((cell) => result.lacks.has(cell) && standIns.has(cell.parent))
        .map((cell) => ({ from: standIns.get(cell.parent), to: standIns.get(cell), state: "lacking" }))
        .filter(({ from, to }) => to.parent !== from),
      others,
    };
  };
  const stateOf = (...objects) => (objects.every((cell) => concerned.includes(cell)) ? "concerned" : "right");
  const { links, others } = rowOf(truth, cells);
  const truthRow = {
    role: "truth",
    title: "Truth",
    nodes: cells,
    stateOf,
    links: links.map((link) => ({ ...link, state: stateOf(link.from, link.to) })),
    lacking: [],
    others,
  };
  const entries = [incident.entry, other].filter(Boolean).sort((a, b) => a.rivals.length - b.rivals.length);
  return { excerpt, frames, crop, cutShort: errors.length < every.length, rows: [truthRow, ...entries.map(resultRow)] };
}

function framesOf({ begin, end }) {
  const half = settings.mostFrames / 2;
  return Array.from({ length: end - begin }, (_, at) => begin + at).filter((t) => t < begin + half || t >= end - half);
}

/** Of a tangle, the most telling error and those that lie on the first few tracks that are tied to it. */
function firstErrors(errors) {
  const labelsOf = (error) => error.cells.map((cell) => cell.label);
  const tracks = new Set(labelsOf(errors[0]));
  for (const track of tracks) {
    for (const labels of errors.map(labelsOf).filter((labels) => labels.includes(track))) {
      for (const label of labels) if (tracks.size < MOST_TRACKS) tracks.add(label);
    }
  }
  const fewEnough = new Set(errors.flatMap(labelsOf)).size <= MOST_TRACKS + 1;
  return fewEnough ? errors : errors.filter((error) => labelsOf(error).every((label) => tracks.has(label)));
}

/** The objects that a result links to the place of some errors. Its links elsewhere belong to other incidents. */
function linkedAt(errors, result) {
  const [later, earlier] = [0, 1].map((end) => errors.map((error) => result.detector.get(error.cells[end])));
  return [...later.map((object) => object?.parent), ...earlier.flatMap((object) => object?.children ?? [])];
}

/** A cell's whole family, as far as the frames go without a break. */
function kin(cell, frames) {
  const isShown = (object) => frames.includes(object?.frame);
  const descend = (object) => [object, ...object.children.filter(isShown).flatMap(descend)];
  return isShown(cell.parent) ? kin(cell.parent, frames) : descend(cell);
}

const withNeighbours = (object) => [object, object.parent, ...object.children];

/** An object that is no cell can only be known by its place. */
const atPlaceOf = (object, result) =>
  result
    .inFrame(object.frame)
    .filter((other) => other.state !== "right" && distance(object, other) <= settings.samePlace);

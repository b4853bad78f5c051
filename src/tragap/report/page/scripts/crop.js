// Where the pictures of an incident are cut from each frame.
import { settings } from "tragap/data";

const [NEIGHBOURS, LEAST_SIDE, LONE_CELL] = [4, 24, 30];

export const distance = (a, b) => Math.hypot((a.z ?? 0) - (b.z ?? 0), a.y - b.y, a.x - b.x);
const sizeOf = ({ top, bottom, left, right }) => Math.max(bottom - top, right - left);

/**
 * A square round the `framed` objects. It is the same in all frames, unless the cells travel so far that it had better
 * go with them. `outlined` are the sides whose masks may tell how large a cell is.
 */
export function cropOf(incident, frames, framed, outlined, truth) {
  const { room, cell } = roomNear(incident, outlined, truth);
  // A dot may lie anywhere in its cell, so it gets a whole cell's room on each side.
  const whole = (object) => cell > settings.dot && sizeOf(object.box) >= 0.5 * cell;
  const padded = (object) => grown(object.box, (whole(object) ? 0.4 : 0.9) * room);
  const around = (objects) => objects.map(padded).reduce(joined);
  const seen = frames.filter((t) => framed.some((object) => object.frame === t));
  const boxes = new Map(seen.map((t) => [t, around(framed.filter((object) => object.frame === t))]));
  const [all, tight] = [around(framed), Math.max(...[...boxes.values()].map(sizeOf))];
  const moves = sizeOf(all) > 1.6 * tight;
  const hasPixels = framed.some((object) => object.runs);
  const side = Math.max(moves ? tight : sizeOf(all), hasPixels ? LEAST_SIDE : 0);
  const corner = (t) => {
    const nearest = seen.reduce((best, other) => (Math.abs(other - t) < Math.abs(best - t) ? other : best));
    const box = moves ? boxes.get(nearest) : all;
    return { y: (box.top + box.bottom - side) / 2, x: (box.left + box.right - side) / 2 };
  };
  const slack = framed.some(whole) ? 0 : room / 2;
  const depth = "z" in incident && [Math.floor(all.front - slack), Math.ceil(all.back + slack)];
  const holds = ({ frame, box }) => {
    const { y, x } = corner(frame);
    const inDepth = !depth || (box.back >= depth[0] && box.front <= depth[1]);
    return inDepth && box.bottom > y && box.top < y + side && box.right > x && box.left < x + side;
  };
  return { side, corner, depth, moves, holds };
}

/** The size of the cells nearby. Where there are only dots, their distance is all that tells how large one may be. */
function roomNear(incident, outlined, truth) {
  const nearest = (side) =>
    side
      .inFrame(incident.frame)
      .toSorted((a, b) => distance(a, incident) - distance(b, incident))
      .slice(0, NEIGHBOURS);
  const median = (values) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
  const cell = Math.max(...outlined.map((side) => median(nearest(side).map((object) => sizeOf(object.box)))));
  const apart = nearest(truth)
    .slice(1, 3)
    .map((object) => distance(object, incident));
  return { cell, room: cell > settings.dot ? cell : median(apart) || LONE_CELL };
}

const grown = (box, by) => ({
  ...box,
  top: box.top - by,
  bottom: box.bottom + by,
  left: box.left - by,
  right: box.right + by,
});

const joined = (a, b) => ({
  ...Object.fromEntries(["top", "left", "front"].map((side) => [side, Math.min(a[side], b[side])])),
  ...Object.fromEntries(["bottom", "right", "back"].map((side) => [side, Math.max(a[side], b[side])])),
});

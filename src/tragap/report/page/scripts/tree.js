// A row's lineage as a small tree, with time to the right. A result's object lies on the line of the true cell that
// it detects, so that a swap shows as a crossing and a merge as two lines that meet.
import { html } from "tragap/html";
import { startsTrack } from "tragap/strip";

const [STEP, LANE, LEFT, TOP] = [30, 24, 20, 18];

export function Tree({ scene: { frames, rows }, row, now }) {
  const lanes = row === rows[0] ? trueLanes(row) : resultLanes(row, trueLanes(rows[0]));
  const x = (t) => LEFT + frames.indexOf(t) * STEP;
  const y = (node) => TOP + LANE * lanes.get(node);
  const [width, bottom] = [x(frames.at(-1)) + LEFT, TOP + LANE * Math.max(0, ...lanes.values()) + 10];
  const link = ({ from, to, state }) => {
    const [left, right, arch] = [x(from.frame), x(to.frame), to.frame - from.frame > 1 ? 20 : 0];
    const path = `M${left} ${y(from)}Q${(left + right) / 2} ${(y(from) + y(to)) / 2 - arch} ${right} ${y(to)}`;
    return html`<path class="link ${state}" d=${path} />`;
  };
  const dot = (node, state = row.stateOf(node)) => html`
    <circle class="node ${state}" cx=${x(node.frame)} cy=${y(node)} r=${state === "merged" ? 5.5 : 3.5} />
    ${state !== "missed" && startsTrack(row, node) && html`<text x=${x(node.frame)} y=${y(node) - 7}>${node.label}</text>`}`;
  return html`
    <svg class="tree" viewBox="0 0 ${width} ${bottom + 14}" width=${1.25 * width} role="img"
      aria-label="The lineage in ${row.title}">
      <rect class="now" x=${x(now) - 8} width="16" height=${bottom + 14} />
      ${frames.map((t) => html`<text class="time" x=${x(t)} y=${bottom + 10}>${t}</text>`)}
      ${[...row.lacking, ...row.links].map(link)} ${row.nodes.map((node) => dot(node))}
    </svg>`;
}

/** Each leaf has a lane of its own, and a mother lies between her daughters. */
function trueLanes({ nodes }) {
  const lanes = new Map();
  let leaves = 0;
  const topFirst = (some) => some.filter((node) => nodes.includes(node)).sort((a, b) => a.y - b.y);
  const settle = (node) => {
    const children = topFirst(node.children);
    lanes.set(node, children.length ? mean(children.map(settle)) : leaves++);
    return lanes.get(node);
  };
  // A track that goes on beyond the frames that are left out keeps its lane.
  const roots = topFirst(nodes.filter((node) => !nodes.includes(node.parent))).sort((a, b) => a.frame - b.frame);
  for (const root of roots) {
    const before = [...lanes].find(([node]) => node.label === root.label);
    const line = nodes.filter((node) => node.label === root.label && node.frame >= root.frame);
    if (before && line.every((node) => topFirst(node.children).every((child) => line.includes(child)))) {
      for (const node of line) lanes.set(node, before[1]);
    } else settle(root);
  }
  return lanes;
}

/** An object that detects none of the cells lies below them, on the first lane that is free in its frame. */
function resultLanes(row, ofTruth) {
  const lanes = new Map();
  const firstFree = Math.max(-1, ...ofTruth.values()) + 1;
  const laneOf = (node) => {
    const cells = row.cellsOf(node);
    if (!cells.length) {
      return firstFree + [...lanes].filter(([{ frame }, lane]) => frame === node.frame && lane >= firstFree).length;
    }
    const lane = mean(cells.map((cell) => ofTruth.get(cell)));
    return cells.length > 1 && Number.isInteger(lane) ? lane - 0.5 : lane; // a third cell's lane may lie between
  };
  for (const node of row.nodes) lanes.set(node, laneOf(node));
  return lanes;
}

const mean = (values) => values.reduce((total, value) => total + value) / values.length;

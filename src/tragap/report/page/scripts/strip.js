// A row's pictures: side by side with each link as an arrow from one to the next, or one of them enlarged.
import { html } from "tragap/html";
import { pathsOf } from "tragap/outline";
import { LINK_WORDS, OBJECT_WORDS } from "tragap/words";

const [TILE, GAP, HEAD, LARGE] = [120, 10, 17, 340];

export function Strip({ scene, row, now, onChoose }) {
  const { frames } = scene;
  const left = (t) => GAP / 2 + frames.indexOf(t) * (TILE + GAP);
  const place = (node) => {
    const [x, y] = within(scene, node, node.frame, TILE);
    return [left(node.frame) + x, HEAD + y];
  };
  return html`
    <svg class="strip" viewBox="0 0 ${frames.length * (TILE + GAP)} ${HEAD + TILE + GAP / 2}" role="img"
      aria-label="${row.title} in frames ${frames[0]} to ${frames.at(-1)}">
      ${frames.map(
        (t, at) => html`
          <g class="frame ${t === now ? "current" : ""}" data-frame=${t} transform="translate(${left(t)} ${HEAD})"
            onClick=${() => onChoose(at)}>
            <text class="caption" x=${TILE / 2} y="-5">${t > frames[at - 1] + 1 ? "… " : ""}frame ${t}</text>
            <${Tile} ...${{ scene, row, t }} size=${TILE} />
            <rect class="border" width=${TILE} height=${TILE} />
          </g>`,
      )}
      ${worded(row.links).map(({ from, to, ...more }) => {
        const rise = to.frame - from.frame > 1 ? HEAD - 22 : undefined;
        return html`<${Arrow} from=${place(from)} to=${place(to)} rise=${rise} ...${more} />`;
      })}
      ${row.nodes.map((node) => html`<${Name} ...${{ row, node }} at=${place(node)} labelled=${startsTrack(row, node)} />`)}
    </svg>`;
}

/** Here a link is an arrow from where the cell was in the frame that it came from. */
export function Enlarged({ scene, row, now }) {
  const place = (node) => within(scene, node, now, LARGE);
  return html`
    <svg class="strip" viewBox="0 0 ${LARGE} ${LARGE}" data-frame=${now} role="img" aria-label="${row.title} in frame ${now}">
      <${Tile} ...${{ scene, row }} t=${now} size=${LARGE} />
      ${worded(row.links.filter(({ to }) => to.frame === now)).map(
        ({ from, to, ...more }) => html`<${Arrow} from=${place(from)} to=${place(to)} ...${more} />`,
      )}
      ${row.nodes.map((node) => node.frame === now && html`<${Name} ...${{ row, node }} at=${place(node)} labelled />`)}
    </svg>`;
}

/** A label is written where its track comes into view. */
export const startsTrack = (row, node) => !row.nodes.includes(node.parent) || node.parent.label !== node.label;

/** The raw pictures behind frame `t`: in 3-D, those of the layers that the crop reaches into. */
export const backdropsOf = ({ excerpt, crop }, t) =>
  (excerpt.backdrops[t] ?? []).filter(
    ({ depth }) => !depth || (depth[1] >= crop.depth[0] && depth[0] <= crop.depth[1]),
  );

/** A node's place in a picture of frame `t`. One that lies outside is held at the edge. */
function within({ crop }, node, t, size) {
  const corner = crop.corner(t);
  return ["x", "y"].map((axis) => Math.max(0, Math.min(1, (node[axis] - corner[axis]) / crop.side)) * size);
}

function Tile({ scene, row, t, size }) {
  const { side } = scene.crop;
  const corner = scene.crop.corner(t);
  const backdrops = backdropsOf(scene, t);
  const draw = ({ y, x, runs, frame }, state) => {
    if (frame !== t) return null;
    if (!runs) {
      const radius = ((state === "other" ? 2.5 : 6) * side) / size;
      return html`<g class="object ${state}"><circle class="area rim" cx=${x} cy=${y} r=${radius} /></g>`;
    }
    const { area, rim } = pathsOf(runs);
    return html`
      <g class="object ${state}" transform="scale(${scene.excerpt.step})">
        <path class="area" d=${area} /><path class="rim" d=${rim} />
      </g>`;
  };
  return html`
    <svg class=${backdrops.length ? "raw" : "plain"} width=${size} height=${size}
      viewBox="${corner.x} ${corner.y} ${side} ${side}">
      <rect class="ground" ...${corner} width=${side} height=${side} />
      ${backdrops.map(({ box, jpeg }) => html`<image href="data:image/jpeg;base64,${jpeg}" ...${box} />`)}
      ${row.others.map((object) => draw(object, "other"))} ${row.nodes.map((node) => draw(node, row.stateOf(node)))}
    </svg>`;
}

/** The links in the order of drawing, the faulty ones on top. Of those alike in one frame, only the last is named. */
function worded(links) {
  const ordered = links.toSorted((a, b) => (a.state in LINK_WORDS) - (b.state in LINK_WORDS));
  const isLast = (link) =>
    link === ordered.findLast(({ to, state }) => to.frame === link.to.frame && state === link.state);
  return ordered.map((link) => ({ ...link, word: isLast(link) && LINK_WORDS[link.state] }));
}

/** With `rise`, it arches towards that height, over the frames that it skips. */
function Arrow({ from: [x0, y0], to: [x1, y1], rise, state, word }) {
  const [bendX, bendY] = [(x0 + x1) / 2, rise ?? (y0 + y1) / 2];
  const angle = (Math.atan2(y1 - bendY, x1 - bendX) * 180) / Math.PI;
  const line = `M${x0} ${y0}Q${bendX} ${bendY} ${x1} ${y1}`;
  const middle = (y0 + y1) / 4 + bendY / 2;
  return html`
    <g class="arrow ${state}">
      <path class="halo" d=${line} /><path class="line" d=${line} />
      <circle cx=${x0} cy=${y0} r="1.8" />
      <path class="head" d="M0 0l-8 -3.5v7z" transform="translate(${x1} ${y1}) rotate(${angle})" />
      <text x=${bendX} y=${middle + (state === "kind" ? 11 : -5)}>${word}</text>
    </g>`;
}

function Name({ row, node, at: [x, y], labelled }) {
  const state = row.stateOf(node);
  const words = [state !== "missed" && labelled && node.label, OBJECT_WORDS[state]].filter(Boolean);
  return words.length > 0 && html`<text class="name ${state}" x=${x} y=${y + 16}>${words.join(" ")}</text>`;
}

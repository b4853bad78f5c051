// One opened incident: what happened and where, then a row of pictures and a lineage for the truth and each tracker.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { filesOf, settings } from "tragap/data";
import { counted, html, rounded } from "tragap/html";
import { sceneOf } from "tragap/scene";
import { backdropsOf, Enlarged, Strip } from "tragap/strip";
import { Tree } from "tragap/tree";
import { commandFor, othersOf, placeOf, storyOf } from "tragap/words";

export function Incident({ row: { incident, all, beside } }) {
  const { entry, dataset } = incident;
  const twins = all.filter((twin) => twin !== incident).map((twin) => twin.entry.tracker);
  const facts = {
    Where: `${dataset.name}, movie ${incident.movie}, frame ${incident.frame}, ${placeOf(incident)}`,
    Files: fileWords(incident, incident.frame),
    Labels: `${incident.truthLabel || "none"} in the truth, ${incident.resultLabel || "none"} in the result`,
    Tracker: `${entry.tracker}${entry.setting && ` (${entry.setting})`} on ${entry.segmentation}`,
    "The others": [othersOf(incident), twins.length && `the same errors: ${twins.join(", ")}`]
      .filter(Boolean)
      .join("; "),
  };
  return html`
    <article class="incident">
      <h3>${incident.cause} <small>cost ${rounded(incident.cost)}, ${counted(incident.errors, "error")}</small></h3>
      <p class="story">${storyOf(incident)}</p>
      <dl class="terms facts">
        ${Object.entries(facts).map(([name, text]) => text && html`<dt>${name}</dt><dd>${text}</dd>`)}
      </dl>
      ${
        incident.drawn
          ? html`<${Pictures} ...${{ incident, beside }} />`
          : html`<p class="notice">This file has no room for a picture of every incident, and has none of this one.
              Tick “with pictures” to list those that it has.</p>`
      }
      <p class="aside">In napari: <code>${commandFor(incident, settings.output)}</code></p>
    </article>`;
}

const fileWords = (incident, t) =>
  Object.entries(filesOf(incident, t))
    .map(([side, name]) => `${side}: ${name}`)
    .join(", ");

function Pictures({ incident, beside }) {
  const scene = useMemo(() => sceneOf(incident, beside[0]), [incident, beside]);
  const [column, setColumn] = useState(Math.max(0, scene.frames.indexOf(incident.frame)));
  const [enlarged, setEnlarged] = useState(false);
  const { rows } = scene;
  const last = scene.frames.length - 1;
  const element = useRef();
  useEffect(() => {
    const browser = element.current.closest("[tabindex]");
    const step = (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!by || event.target.matches("select")) return;
      event.preventDefault();
      setColumn((at) => Math.max(0, Math.min(last, at + by)));
    };
    browser.addEventListener("keydown", step);
    return () => browser.removeEventListener("keydown", step);
  }, [last]);
  const onChoose = (at) => {
    setColumn(at);
    setEnlarged(true);
  };
  const now = scene.frames[column];
  return html`
    <div ref=${element} class="pictures" style=${{ "--frames": last + 1 }}>
      ${rows.map(
        (row) => html`
          <div class="row" data-role=${row.role}>
            <h4>${row.title} <small>${row.role !== "truth" && row.role}</small></h4>
            <${Strip} ...${{ scene, now, row, onChoose }} />
            <${Tree} ...${{ scene, now, row }} />
          </div>`,
      )}
      <p class="aside remarks">${remarksOn(scene)}</p>
      <p class="steps">
        <button type="button" disabled=${column === 0} onClick=${() => setColumn(column - 1)}>Previous frame</button>
        <button type="button" disabled=${column === last} onClick=${() => setColumn(column + 1)}>Next frame</button>
        <button type="button" aria-pressed=${enlarged} onClick=${() => setEnlarged(!enlarged)}>Enlarge</button>
        <span class="frame"><b>frame ${now}</b> <small>${fileWords(incident, now)}</small></span>
      </p>
      ${
        enlarged &&
        html`<div class="enlarged">
          ${rows.map((row) => html`<figure><${Enlarged} ...${{ scene, now, row }} /><figcaption>${row.title}</figcaption></figure>`)}
        </div>`
      }
    </div>`;
}

function remarksOn(scene) {
  const { frames, crop } = scene;
  const skipped = frames.at(-1) - frames[0] + 1 - frames.length;
  const layers = frames.flatMap((t) => backdropsOf(scene, t)).flatMap(({ depth }) => depth ?? []);
  const raw = layers.length ? `, over the raw image of z ${Math.min(...layers)} to ${Math.max(...layers)}` : "";
  const remarks = [
    `Each picture is about ${crop.side.toLocaleString("en", { maximumSignificantDigits: 2 })} pixels wide.`,
    crop.depth && `It is a projection along z of the cells at z ${crop.depth[0]} to ${crop.depth[1]}${raw}.`,
    crop.moves && "It moves with the cells.",
    skipped > 0 && `The strip is cut short: it leaves out ${counted(skipped, "frame")} in the middle.`,
    scene.cutShort && "The incident has more cells than are marked.",
    scene.excerpt.remark,
  ];
  return remarks.filter(Boolean).join(" ");
}

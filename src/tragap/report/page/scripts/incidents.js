// The list of incidents, with the chosen one opened below it.
import { render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { filesOf, loadIncidents } from "tragap/data";
import { applyFilter, Filters, NO_FILTER, sum } from "tragap/filters";
import { counted, html, rounded } from "tragap/html";
import { Incident } from "tragap/incident";
import { TableButtons } from "tragap/save";
import { framesOf, othersOf } from "tragap/words";

const PAGE = 8;

export async function showIncidents(element) {
  const data = await loadIncidents();
  const someUndrawn = data.incidents.some((incident) => !incident.drawn);
  const draw = (printing) => render(html`<${Browser} ...${{ data, someUndrawn, printing }} />`, element);
  element.replaceChildren();
  draw(false);
  // Drawn from the top, the change is there at once, as the printer needs it.
  addEventListener("beforeprint", () => draw(true));
  addEventListener("afterprint", () => draw(false));
}

function Browser({ data, someUndrawn, printing }) {
  const [{ filter, chosen }, setState] = useState({ filter: NO_FILTER, chosen: 0 });
  const { rows, omitted } = useMemo(() => applyFilter(data, filter), [data, filter]);
  const setFilter = (filter) => setState({ filter, chosen: 0 });
  const choose = (place) => setState({ filter, chosen: Math.max(0, Math.min(rows.length - 1, place)) });
  useEffect(() => {
    const follow = (event) => {
      const link = event.target.closest("a[data-filter]");
      if (link) setState({ filter: { ...NO_FILTER, ...JSON.parse(link.dataset.filter) }, chosen: 0 });
    };
    document.addEventListener("click", follow);
    return () => document.removeEventListener("click", follow);
  }, []);
  const start = chosen - (chosen % PAGE);
  const page = rows.slice(start, start + PAGE);
  const every = rows.flatMap((row) => row.all);
  const onKeyDown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || event.target.matches("select")) return;
    event.preventDefault();
    event.currentTarget.focus({ preventScroll: true }); // what has the focus now may be about to go
    choose(chosen + step);
  };
  const opened = printing
    ? page.filter((row) => row.incident.drawn || row === rows[chosen])
    : rows.slice(chosen, chosen + 1);
  return html`
    <div tabindex="-1" onKeyDown=${onKeyDown}>
      <${Filters} datasets=${data.datasets} ...${{ someUndrawn, filter }} onChange=${setFilter} />
      <div class="heading">
        <p class="tally" role="status">${tally(rows, every, start, page, omitted)}</p>
        <span class="actions"><${TableButtons} name="incidents" rows=${() => plainRows(every)} /></span>
      </div>
      ${
        rows.length > 0 &&
        html`
          <div class="scroll"><${List} rows=${page} chosen=${chosen - start} onChoose=${(at) => choose(start + at)} /></div>
          <p class="steps">
            <button type="button" disabled=${chosen === 0} onClick=${() => choose(chosen - 1)}>Previous incident</button>
            <button type="button" disabled=${!rows[chosen + 1]} onClick=${() => choose(chosen + 1)}>Next incident</button>
            <button type="button" disabled=${start === 0} onClick=${() => choose(start - PAGE)}>Previous ${PAGE}</button>
            <button type="button" disabled=${!rows[start + PAGE]} onClick=${() => choose(start + PAGE)}>Next ${PAGE}</button>
            <small>Keys: ↑ ↓ for incidents, ← → for frames</small>
          </p>`
      }
      ${opened.map((row) => html`<${Incident} key=${row} row=${row} />`)}
    </div>`;
}

function tally(rows, every, start, page, omitted) {
  const cut = omitted.count
    ? ` The list is cut short: up to ${counted(omitted.count, "cheaper incident")} (cost ${rounded(omitted.cost)}) ` +
      "did not fit into this file. errors.csv has every error."
    : "";
  if (!rows.length) return `No incident passes these filters.${cut}`;
  const shared = every.length > rows.length ? ", since trackers that make the very same errors share a row" : "";
  return (
    `${counted(every.length, "incident")}, cost ${rounded(sum(every, "cost"))}. ` +
    `Rows ${start + 1} to ${start + page.length} of ${rows.length.toLocaleString("en")}${shared}.${cut}`
  );
}

function List({ rows, chosen, onChoose }) {
  return html`
    <table class="incident-list">
      <thead><tr>
        <th class="number">Cost</th><th>Cause</th><th>Dataset</th><th>Movie</th><th>Frames</th><th>Segmentation</th>
        <th>Tracker</th><th>The others</th>
      </tr></thead>
      <tbody>
        ${rows.map(
          ({ incident, all }, place) => html`
            <tr aria-current=${place === chosen} onClick=${() => onChoose(place)}>
              <td class="number">${rounded(incident.cost)}</td>
              <td><button type="button" class="link">${incident.cause}</button>${!incident.drawn && html` <small>no picture</small>`}</td>
              <td>${incident.dataset.name}</td><td>${incident.movie}</td><td>${framesOf(incident)}</td>
              <td>${incident.entry.segmentation}</td>
              <td title=${all.map((twin) => twin.entry.tracker).join(", ")}>
                ${incident.entry.tracker}${all.length > 1 && html` <small>and ${all.length - 1} more</small>`}
              </td>
              <td>${othersOf(incident)}</td>
            </tr>`,
        )}
      </tbody>
    </table>`;
}

const COLUMNS = {
  dataset: (i) => i.dataset.name,
  movie: (i) => i.movie,
  segmentation: (i) => i.entry.segmentation,
  tracker: (i) => i.entry.tracker,
  cause: (i) => i.cause,
  cost: (i) => i.cost,
  errors: (i) => i.errors,
  first_frame: (i) => i.first,
  last_frame: (i) => i.last,
  frame: (i) => i.frame,
  truth_file: (i) => filesOf(i, i.frame).truth,
  z: (i) => i.z,
  y: (i) => i.y,
  x: (i) => i.x,
  gt_label: (i) => i.truthLabel,
  pred_label: (i) => i.resultLabel,
  others: othersOf,
};

const plainRows = (incidents) => [
  Object.keys(COLUMNS),
  ...incidents.map((incident) => Object.values(COLUMNS).map((value) => value(incident))),
];

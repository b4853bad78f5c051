// The filters above the list of incidents, and what passes them.
import { settings } from "tragap/data";
import { html } from "tragap/html";

export const NO_FILTER = { dataset: "", movie: "", segmentation: "", tracker: "", cause: "", who: "", drawn: false };

/** The rows to list, and how much that may pass too is not in the file. */
export function applyFilter({ incidents, omitted }, filter) {
  const rows = new Map();
  for (const incident of incidents) {
    const beside = inScope(incident, filter) && (incident.drawn || !filter.drawn) && counterparts(incident, filter);
    if (!beside) continue;
    // Trackers that make the very same errors share a row.
    const key = `${incident.twin} ${incident.dataset.name}`;
    if (!rows.has(key)) rows.set(key, { incident, beside, all: [] });
    rows.get(key).all.push(incident);
  }
  const cut = omitted.filter((group) => inScope(group, filter) && mayPass(group.entry, filter));
  return { rows: [...rows.values()], omitted: { count: sum(cut, "count"), cost: sum(cut, "cost") } };
}

export const sum = (items, name) => items.reduce((total, item) => total + item[name], 0);

const allows = (wanted, value) => wanted === "" || wanted === value;

const inScope = ({ dataset, movie, cause }, filter) =>
  allows(filter.dataset, dataset.name) && allows(filter.movie, movie) && allows(filter.cause, cause);

const isAsked = (entry, filter) =>
  allows(filter.tracker, entry.tracker) && allows(filter.segmentation, entry.segmentation);

// Asked for by its own name, a baseline is set against all that are compared with it.
const askedRivals = (entry, filter) => entry.rivals.filter((rival) => isAsked(rival, filter) || isAsked(entry, filter));

const mayPass = (entry, filter) =>
  filter.who === "baseline" ? askedRivals(entry, filter).length > 0 : isAsked(entry, filter);

/** The entries to show beside an incident's own, or nothing if it does not pass. */
function counterparts({ entry, spared, partly }, filter) {
  if (!mayPass(entry, filter)) return undefined;
  const compared = entry.baseline ? [entry.baseline] : entry.rivals;
  if (filter.who === "baseline") {
    const right = askedRivals(entry, filter).filter((rival) => spared.includes(rival));
    return right.length ? right : undefined;
  }
  const isAlone = compared.length > 0 && spared.length === compared.length && !partly.length;
  return filter.who === "" || (isAlone && (entry.baseline || filter.tracker)) ? compared : undefined;
}

export function Filters({ datasets, someUndrawn, filter, onChange }) {
  const chosen = datasets.filter((dataset) => allows(filter.dataset, dataset.name));
  const entries = chosen.flatMap((dataset) => dataset.entries);
  const options = {
    dataset: datasets.map((dataset) => dataset.name),
    movie: chosen.flatMap((dataset) => dataset.movies),
    segmentation: entries.map((entry) => entry.segmentation),
    tracker: entries.map((entry) => entry.tracker),
    cause: settings.causes,
  };
  const set = (name, value) => onChange({ ...filter, ...(name === "dataset" && { movie: "" }), [name]: value });
  const menu = (name, title, choices) => html`
    <label>${title}
      <select name=${name} value=${filter[name]} onChange=${(event) => set(name, event.target.value)}>
        ${choices.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
      </select>
    </label>`;
  const named = (name) => [...new Set(["", ...options[name], filter[name]])].map((value) => [value, value || "any"]);
  return html`
    <div class="filters">
      ${Object.keys(options).map((name) => menu(name, name, named(name)))}
      ${menu("who", "who gets it wrong", [
        ["", "anyone"],
        ["tracker", "only this tracker"],
        ["baseline", "only the baseline"],
      ])}
      <label class="tick" hidden=${!someUndrawn}>
        <input type="checkbox" name="drawn" checked=${filter.drawn} onChange=${() => set("drawn", !filter.drawn)} />
        with pictures
      </label>
    </div>`;
}

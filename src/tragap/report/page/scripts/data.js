// Unpacks what incidents/catalog.py put into the page.
export const settings = JSON.parse(document.getElementById("incident-browser").dataset.settings);

export async function loadIncidents() {
  const datasets = await Promise.all([...document.querySelectorAll("script.incidents")].map(loadDataset));
  const incidents = datasets.flatMap((dataset) => {
    const columns = Object.entries(dataset.incidents);
    return dataset.incidents.cost.map((_, place) => {
      const row = Object.fromEntries(columns.map(([name, values]) => [name, values[place]]));
      return Object.assign(row, {
        drawn: row.end > row.begin,
        files: dataset.files[row.movie][row.entry],
        spared: row.spared.map((entry) => dataset.entries[entry]),
        partly: row.partly.map((entry) => dataset.entries[entry]),
        ...named(dataset, row.entry, row.movie, row.cause),
      });
    });
  });
  const omitted = datasets.flatMap((dataset) =>
    dataset.omitted.map(([entry, movie, cause, count, cost]) => ({
      ...named(dataset, entry, movie, cause),
      count,
      cost,
    })),
  );
  return { datasets, incidents: incidents.sort((a, b) => b.cost - a.cost), omitted };
}

const named = (dataset, entry, movie, cause) => ({
  dataset,
  entry: dataset.entries[entry],
  movie: dataset.movies[movie],
  cause: settings.causes[cause],
});

async function loadDataset(element) {
  const [dataset, excerpts] = await Promise.all(element.textContent.split(" ").map(unpack));
  dataset.entries.forEach((entry, number) => {
    Object.assign(entry, { number, baseline: dataset.entries[entry.baseline] });
  });
  for (const entry of dataset.entries) entry.rivals = dataset.entries.filter((other) => other.baseline === entry);
  return { ...dataset, excerpts };
}

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The name of frame `t`'s file on each side that has one. */
export const filesOf = ({ dataset, files }, t) =>
  Object.fromEntries(Object.entries(files).map(([side, list]) => [side, dataset.fileNames[list][t]]));

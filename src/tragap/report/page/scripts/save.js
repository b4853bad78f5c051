// Hands tables and plots to the reader as files or on the clipboard.
import { csvFormatRows, tsvFormatRows } from "d3-dsv";
import { useState } from "preact/hooks";
import { html } from "tragap/html";

export function offerPlots() {
  for (const link of document.querySelectorAll("figure a[download]")) {
    link.href = link.closest("figure").querySelector("img").src;
  }
}

/** `rows` gives the headings and then each row, as numbers and text. */
export function TableButtons({ name, rows }) {
  const [outcome, setOutcome] = useState("");
  const inert = () => rows().map((row) => row.map(asText));
  const copy = () =>
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(tsvFormatRows(inert())))
      .then(
        () => setOutcome("Copied"),
        () => setOutcome("The browser refused; save the CSV"),
      );
  const save = () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([`${csvFormatRows(inert())}\n`], { type: "text/csv;charset=utf-8" }));
    link.download = `${name}.csv`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };
  return html`
    <span role="status">${outcome}</span>
    <button type="button" onClick=${copy} onBlur=${() => setOutcome("")}>Copy</button>
    <button type="button" onClick=${save}>Save CSV</button>`;
}

// As in the sweep's own tables, text that a spreadsheet would evaluate gets a leading apostrophe.
const asText = (value) => (typeof value === "string" && /^ *[=+\-@\t\r]/.test(value) ? `'${value}` : value);

// Sorts the page's tables, and reads their plain values. A cell holds those as JSON in `data-values`, and a heading
// holds their names.
import { render } from "preact";
import { html } from "tragap/html";
import { TableButtons } from "tragap/save";

export function equipTables() {
  for (const figure of document.querySelectorAll("figure.table")) {
    const table = figure.querySelector("table");
    const rows = () => [...table.rows].map((row) => [...row.cells].flatMap(valuesOf));
    render(html`<${TableButtons} name=${figure.dataset.name} rows=${rows} />`, figure.querySelector(".actions"));
    for (const button of table.tHead.querySelectorAll("button")) {
      button.addEventListener("click", () => sortBy(table, button.closest("th")));
    }
  }
}

const valuesOf = (cell) => (cell.dataset.values ? JSON.parse(cell.dataset.values) : [cell.textContent.trim()]);

function sortBy(table, heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, key: valuesOf(row.cells[heading.cellIndex])[0] ?? "" }));
  const order = (a, b) => (typeof a === "number" ? a - b : a.localeCompare(b, undefined, { numeric: true }));
  // Empty cells go last in both directions.
  rows.sort((a, b) => (a.key === "") - (b.key === "") || (ascending ? 1 : -1) * order(a.key, b.key));
  table.tBodies[0].append(...rows.map(({ row }) => row));
}

for (const button of document.querySelectorAll("table.sortable th button")) {
  const heading = button.parentElement;
  heading.addEventListener("click", () => {
    const table = heading.closest("table"), body = table.tBodies[0];
    const ascending = heading.getAttribute("aria-sort") !== "ascending";
    for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const rows = [...body.rows].map(row => {
      const cell = row.cells[heading.cellIndex];
      return { row, key: cell.dataset.value ?? cell.textContent.trim() };
    });
    const order = heading.classList.contains("number")
      ? (a, b) => a - b
      : (a, b) => a.localeCompare(b, undefined, { numeric: true });
    // Empty cells go last in both directions.
    rows.sort((a, b) => (a.key === "") - (b.key === "") || (ascending ? 1 : -1) * order(a.key, b.key));
    body.append(...rows.map(({ row }) => row));
  });
}

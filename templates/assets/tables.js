// Sorting and filtering. Without this script every table is simply shown whole.
(() => {
  "use strict";
  for (const element of document.querySelectorAll(".scripted")) element.hidden = false;
  const collator = new Intl.Collator("en", { numeric: true });

  function sortKey(cell, numeric) {
    if (!numeric) return cell.lastChild ? cell.lastChild.textContent.trim() : "";
    return parseFloat(cell.dataset.v ?? cell.textContent.replace("−", "-").replaceAll(",", ""));
  }

  function compare(a, b, direction) {
    if (typeof a === "string") return direction * collator.compare(a, b);
    // Cells with no value go last, either way.
    return Number.isNaN(a) - Number.isNaN(b) || direction * (a - b) || 0;
  }

  function makeSortable(table, rows) {
    const headings = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
    headings.forEach((heading, column) => {
      const button = document.createElement("button");
      button.type = "button";
      button.textContent = heading.textContent;
      heading.append(button); // the plain title stays, for print
      button.addEventListener("click", () => {
        const now = heading.getAttribute("aria-sort");
        const next = now === null ? "ascending" : now === "ascending" ? "descending" : null;
        for (const other of headings) other.removeAttribute("aria-sort");
        const sorted = [...rows];
        if (next) {
          heading.setAttribute("aria-sort", next);
          const key = (row) => sortKey(row.cells[column], !heading.classList.contains("text"));
          sorted.sort((a, b) => compare(key(a), key(b), next === "ascending" ? 1 : -1));
        }
        table.tBodies[0].append(...sorted);
      });
    });
  }

  function makeFilterable(table, rows) {
    const filter = document.getElementById("filter").content.firstElementChild.cloneNode(true);
    const [input, status] = filter.querySelectorAll("input, span");
    const names = rows.map((row) =>
      [...row.querySelectorAll("th, .text")].map((cell) => cell.textContent.toLowerCase()).join("\n"));
    input.addEventListener("input", () => {
      const wanted = input.value.trim().toLowerCase();
      rows.forEach((row, at) => { row.hidden = !names[at].includes(wanted); });
      status.textContent = wanted ? `${rows.filter((row) => !row.hidden).length} / ${rows.length}` : "";
    });
    table.parentElement.before(filter);
  }

  for (const table of document.querySelectorAll("table[data-sortable]")) {
    const rows = [...table.tBodies[0].rows];
    if (rows.length > 2) makeSortable(table, rows);
    if (rows.length > 15) makeFilterable(table, rows);
  }
})();

// A row of plain text, for the explorer and the mixer.
function tableRow(name, cells) {
  const row = document.createElement("tr");
  row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: name }));
  for (const cell of cells) row.insertCell().textContent = cell;
  return row;
}

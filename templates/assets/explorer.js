// The pair explorer. It looks up text that the analysis wrote, and computes nothing.
const results = JSON.parse(document.getElementById("results").textContent);

(() => {
  "use strict";
  const tool = document.getElementById("pair-explorer");
  if (!tool) return;
  const { explorer, judges } = results;
  const selects = ["a", "b"].map((side) => document.getElementById(`pair-${side}`));
  const matrix = [...document.querySelector("#table-matrix tbody").rows].map((row) => [...row.cells].slice(1));
  const cellButton = (a, b) => matrix[a]?.[b]?.querySelector("button");

  function fill(slots, conditions) {
    for (const slot of tool.querySelectorAll("[data-slot]")) slot.textContent = slots[slot.dataset.slot] ?? "";
    for (const part of tool.querySelectorAll("[data-when]")) part.hidden = !conditions[part.dataset.when];
  }

  function show() {
    const chosen = selects.map((select) => select.selectedIndex);
    const [a, b] = [Math.min(...chosen), Math.max(...chosen)];
    document.querySelector("#table-matrix [aria-pressed=true]")?.setAttribute("aria-pressed", "false");
    cellButton(...chosen)?.setAttribute("aria-pressed", "true");
    if (a === b) return fill({}, { same: true });

    const [gap, interval, p, differ, needed] = explorer.pairs[a * (2 * explorer.shown - a - 1) / 2 + b - a - 1];
    const breakdown = explorer.breakdowns[`${a},${b}`];
    fill(
      {
        a: judges[a], b: judges[b], "score-a": explorer.scores[a], "score-b": explorer.scores[b],
        gap, interval, p, needed, differing: breakdown?.filter((subset) => subset[3]).length,
      },
      { pair: true, yes: differ, no: !differ, needed, breakdown, "no-breakdown": !breakdown },
    );
    const rows = (breakdown ?? []).map(([gap, interval, p, differ], s) => {
      const scores = [a, b].map((judge) => explorer.subsetScores[judge][s]);
      const row = tableRow(results.subsets[s], [explorer.n[s], ...scores, gap, interval, p, differ ? "yes" : "no"]);
      row.lastChild.className = differ ? "text strong" : "text";
      return row;
    });
    // Subsets that differ come first.
    tool.querySelector("tbody")?.replaceChildren(...rows.toSorted((x, y) => y.lastChild.matches(".strong") - x.lastChild.matches(".strong")));
  }

  function remember() {
    const url = new URL(location.href);
    selects.forEach((select, side) => url.searchParams.set("ab"[side], judges[select.selectedIndex]));
    url.hash = "explorer";
    history.replaceState(null, "", url);
  }

  // The matrix is one tab stop; arrow keys move inside it, stepping over the diagonal.
  function moveFocus(event, a, b) {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = cellButton(a + step[0], b + step[1]) ?? cellButton(a + 2 * step[0], b + 2 * step[1]);
    if (!next) return;
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }

  matrix.forEach((cells, a) => cells.forEach((cell, b) => {
    if (a === b) return;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: cell.textContent });
    const verdict = tool.querySelector(`[data-when=${cell.className}]`).textContent.split(":")[0];
    button.tabIndex = a === 0 && b === 1 ? 0 : -1;
    button.setAttribute("aria-label", `${judges[a]}, ${judges[b]} ${verdict}`);
    button.setAttribute("aria-pressed", "false");
    button.addEventListener("keydown", (event) => moveFocus(event, a, b));
    button.addEventListener("click", () => {
      [selects[0].selectedIndex, selects[1].selectedIndex] = [a, b];
      show();
      remember();
      selects[0].focus({ preventScroll: true });
      tool.scrollIntoView({ block: "center" });
    });
    cell.replaceChildren(button);
  }));

  const asked = new URLSearchParams(location.search);
  selects.forEach((select, side) => {
    const names = judges.slice(0, explorer.shown);
    select.append(...names.map((name, at) => new Option(`${results.ranks[at]}. ${name}`, name)));
    const at = names.indexOf(asked.get("ab"[side]));
    select.selectedIndex = at < 0 ? explorer.start[side] : at;
    select.addEventListener("change", () => { show(); remember(); });
  });
  tool.hidden = false;
  show();
})();

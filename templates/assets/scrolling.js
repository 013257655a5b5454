// A table that scrolls sideways says so, and opens with no column cut in two.
const showScrolling = (() => {
  const headingsOf = (box) => [...box.querySelectorAll("thead tr:last-child th")].filter((heading) => heading.offsetWidth > 1);

  function pushOutCutColumn(box) {
    const table = box.querySelector("table");
    const labels = [...box.querySelectorAll(".groups span")];
    table.style.removeProperty("--slack");
    for (const label of labels) label.style.maxWidth = "";
    if (box.scrollWidth <= box.clientWidth + 1) return;

    const edge = () => box.getBoundingClientRect().left + box.clientWidth - box.scrollLeft;
    const isCut = (part) => part.left < edge() - 1 && part.right > edge() + 1;
    const places = () => headingsOf(box).filter((heading) => heading.cellIndex > 0).map((heading) => heading.getBoundingClientRect());
    // A group goes whole if what shows of it is too narrow for its title.
    const cramped = labels.map((label) => label.getBoundingClientRect()).find((place) => isCut(place) && edge() - place.left < 100);
    const cut = places().findIndex((place) => (cramped ? Math.abs(place.left - cramped.left) < 12 : isCut(place)));
    const short = () => edge() - places()[cut].left;
    if (cut >= 0 && short() < 0.6 * box.clientWidth) {
      // Slack widens every gap of a grid, whose columns may give way, so the amount is found by trial.
      let [slack, left, step] = [0, short(), short()];
      for (let trial = 0; trial < 6 && Math.abs(left) > 0.5 && Number.isFinite(step); trial++) {
        slack = Math.max(0, slack + step);
        table.style.setProperty("--slack", `${slack}px`);
        [left, step] = [short(), step * short() / (left - short())];
      }
    }
    for (const label of labels) {
      const place = label.getBoundingClientRect();
      if (isCut(place)) label.style.maxWidth = `${edge() - place.left}px`;
    }
  }

  function showEdges(box) {
    const frame = box.parentElement, { left, right } = box.getBoundingClientRect();
    const scrolls = box.scrollWidth > box.clientWidth + 1;
    const outside = (heading) => {
      const place = heading.getBoundingClientRect();
      return place.right > right + 2 || place.left < left - 2;
    };
    const hidden = scrolls ? headingsOf(box).filter(outside).length : 0;
    const onward = scrolls && box.scrollLeft + box.clientWidth < box.scrollWidth - 2;
    frame.classList.toggle("goes-on", onward);
    fill(frame.firstElementChild, { columns: hidden }, { onward, back: !onward, one: hidden === 1, several: hidden > 1 });
    frame.firstElementChild.hidden = !scrolls;
  }

  function refresh(box) {
    pushOutCutColumn(box);
    showEdges(box);
  }

  const widths = new WeakMap();
  const resized = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      const changed = widths.get(target) !== contentRect.width;
      widths.set(target, contentRect.width);
      if (changed) requestAnimationFrame(() => refresh(target));
    }
  });
  for (const box of document.querySelectorAll(".scroll")) {
    const frame = fromTemplate("scroll-frame");
    box.before(frame);
    frame.append(box);
    frame.querySelector("button").addEventListener("click", () => {
      const onward = frame.classList.contains("goes-on");
      const next = headingsOf(box).map((heading) => heading.getBoundingClientRect())
        .filter((place) => place.right > box.getBoundingClientRect().right + 2).map((place) => place.left);
      const names = box.querySelector("tbody th").getBoundingClientRect();
      const start = names.width < 0.9 * box.clientWidth ? names.right : names.left;
      box.scrollLeft = onward ? box.scrollLeft + Math.max(40, Math.min(...next, start + box.clientWidth) - start) : 0;
    });
    box.addEventListener("scroll", () => showEdges(box), { passive: true });
    resized.observe(box);
  }
  return (table) => refresh(table.parentElement);
})();

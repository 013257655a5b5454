// Each check measures the page as it is laid out, and returns what it finds wrong.
const isShown = (e) => e.checkVisibility() && e.getBoundingClientRect().width > 1;
const shown = (selector, within = document) => [...within.querySelectorAll(selector)].filter(isShown);
const firstShown = (selector, within) => Array.prototype.find.call(within.querySelectorAll(selector), isShown);
const where = (e) => `${e.closest("[id]")?.id}: ${e.textContent.trim().slice(0, 40)}`;

function inkOf(e) {
  const texts = document.createTreeWalker(e, NodeFilter.SHOW_TEXT), range = document.createRange(), boxes = [];
  while (texts.nextNode()) {
    range.selectNodeContents(texts.currentNode);
    boxes.push(...range.getClientRects());
  }
  return boxes.filter((box) => box.width > 0);
}

function sidewaysPage() {
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [`The page is ${scrollWidth} wide`] : [];
}

const scrolls = (box) => box.scrollWidth > box.clientWidth + 3;
const isBlank = (e) => getComputedStyle(e).color === "rgba(0, 0, 0, 0)";
const edgeOf = (box) => box.getBoundingClientRect().left + box.clientWidth;
const columnsOf = (box) => shown("thead tr:last-child th + th", box);

// Where columns begin to show: beside the names, unless those stand above their rows.
function startOf(box) {
  const name = firstShown("tbody th", box).getBoundingClientRect(), cell = firstShown("tbody td:not(.line)", box)?.getBoundingClientRect();
  return cell && cell.top < name.bottom - 2 ? name.right : box.getBoundingClientRect().left;
}

// A table that scrolls must name a column that answers its question, and that must be in view.
// Some titles are known to do so, whatever the page marks. A grid of like columns has none.
function decidingColumnsOutOfView() {
  return shown(":is(.tool, figure:not(.heat, .matrix)) .scroll").filter(scrolls).flatMap((box) => {
    const headings = columnsOf(box), left = (e) => e.getBoundingClientRect().left;
    const known = headings.filter((heading) => /^(Plausible ranks|Standing|Gain\b|Bias \(|Decision|On the frontier)/.test(heading.firstChild.textContent));
    const [first] = headings.filter((heading) => heading.matches(".key")).sort((a, b) => left(a) - left(b));
    const repeating = 2 * new Set(headings.map((heading) => heading.textContent)).size < headings.length;
    if (!first) return repeating ? [] : [`${box.closest("[id]").id} has no deciding column`];
    return [first, ...known].filter((heading) => heading.getBoundingClientRect().right > edgeOf(box) + 3).map(where);
  });
}

// Text that shows in part, at an edge or behind the names, or that runs out of its cell.
function cutText(boxes = shown(".scroll")) {
  return boxes.filter((box) => firstShown("tbody th", box)).flatMap((box) => {
    const edges = [startOf(box), edgeOf(box)];
    return shown("thead th + th, .groups span, tbody tr:nth-child(-n+4) > *", box).filter((cell) => {
      if (isBlank(cell) || cell.matches(".groups th")) return false;
      const { left, right } = cell.getBoundingClientRect();
      return inkOf(cell).some((ink) => edges.some((edge) => ink.left < edge - 1 && ink.right > edge + 1) || ink.right > right + 1.5 || ink.left < left - 1.5);
    }).map(where);
  });
}

function untitledColumns(box) {
  const groups = shown(".groups th", box);
  if (!groups.length) return [];
  const start = startOf(box), edge = edgeOf(box), columns = columnsOf(box).map((heading) => heading.getBoundingClientRect());
  const inView = ({ left, right }) => left > start - 4 && right < edge + 4;
  return groups.filter((group) => {
    const { left, right } = group.getBoundingClientRect(), title = group.firstElementChild;
    const read = columns.some((own) => own.left > left - 1 && own.right < right + 1 && inView(own));
    return read && (isBlank(title) || !inkOf(title).every(inView));
  }).map(where);
}

function miscounted(box) {
  const ahead = columnsOf(box).filter((heading) => heading.getBoundingClientRect().right > edgeOf(box) + 3).length;
  const said = box.parentElement.querySelector(".sideways").innerText;
  const count = said.includes("←") ? 0 : Number(said.match(/\d+/)?.[0] ?? 1);
  return count === ahead ? [] : [`${where(box)} says ${count} for ${ahead}`];
}

// Every table that scrolls, at places that fall inside its columns, and at its end.
async function faultsWhileScrolling() {
  const boxes = shown(".scroll").filter(scrolls), found = new Set();
  for (const share of [0.13, 0.55, 1, 0]) {
    for (const box of boxes) box.scrollLeft = share * (box.scrollWidth - box.clientWidth);
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    for (const fault of [...cutText(boxes), ...boxes.flatMap(untitledColumns), ...boxes.flatMap(miscounted)]) found.add(`${share}: ${fault}`);
  }
  return [...found];
}

// A name in a figure may lose whole words, and only then if it is very long.
function namesCutInFigures() {
  return shown("figure svg.wide text").filter((text) => /[^-_/: ]…/.test(text.textContent) && !text.textContent.includes("longlong")).map(where);
}

function missingCopyButtons() {
  const offered = ["methods-paragraph", "citation", "bibtex"].filter((id) => shown(`[data-copy=${id}]`).length);
  return document.getElementById("methods") && offered.length < 3 ? [`Only ${offered} can be copied`] : [];
}

function unmarkedScrolling() {
  return shown(".scroll").filter((box) => scrolls(box) !== shown(".sideways", box.parentElement).length > 0).map(where);
}

function cellsOffTheirHeadings() {
  return shown("table").flatMap((table) => {
    const row = firstShown("tbody tr", table);
    return shown("thead tr:last-child th", table).filter((heading) => row
      && Math.abs(heading.getBoundingClientRect().right - row.cells[heading.cellIndex].getBoundingClientRect().right) > 1).map(where);
  });
}

// Links inside a sentence are exempt, as in WCAG's rule on target size.
function smallTargets() {
  const least = (e) => (e.closest("table") ? 30 : 43);
  const small = shown("button, select, input, summary, nav a, .brand a, .files a").filter((e) => {
    const { width, height } = e.getBoundingClientRect();
    return height < least(e) || width < (e.type === "range" ? 250 : e.closest("table") ? 18 : 43);
  });
  return [...new Set(small.map(where))];
}

function linesThroughLabels() {
  return shown("figure svg").flatMap((svg) => {
    const labels = [...svg.querySelectorAll("text")].map((text) => {
      const { left, right, top, bottom } = text.getBoundingClientRect();
      // A text's box is taller than its letters.
      const [across, down] = bottom - top > right - left && text.textContent.length > 2 ? [(right - left) / 5, 0.5] : [0.5, (bottom - top) / 5];
      const patch = getComputedStyle(text).paintOrder.startsWith("stroke") && text; // an outline of paper
      return { text, patch, left: left + across, right: right - across, top: top + down, bottom: bottom - down };
    });
    const crossed = new Set();
    for (const path of svg.querySelectorAll("g > path")) {
      const style = getComputedStyle(path);
      if (style.stroke === "none" || style.fill !== "none") continue;
      const toScreen = path.getScreenCTM();
      const steps = [...(path.getAttribute("d") ?? "").matchAll(/([ML])([-\d.]+) ([-\d.]+)/g)]
        .map(([, move, x, y]) => [move, new DOMPoint(Number(x), Number(y)).matrixTransform(toScreen)]);
      steps.forEach(([move, to], at) => {
        for (const label of move === "L" ? labels : []) {
          const behindPatch = label.patch && path.compareDocumentPosition(label.patch) & Node.DOCUMENT_POSITION_FOLLOWING;
          if (!behindPatch && crosses(steps[at - 1][1], to, label)) crossed.add(label.text);
        }
      });
    }
    return [...crossed].map(where);
  });
}

// The part of a segment that lies between the box's sides must also lie between its top and bottom.
function crosses(from, to, box) {
  let [enters, leaves] = [0, 1];
  for (const [start, end, low, high] of [[from.x, to.x, box.left, box.right], [from.y, to.y, box.top, box.bottom]]) {
    const ends = [low, high].map((side) => (side - start) / (end - start || 1e-9));
    [enters, leaves] = [Math.max(enters, Math.min(...ends)), Math.min(leaves, Math.max(...ends))];
  }
  return enters < leaves;
}

function labelsOffThePage() {
  return shown("figure svg text").filter((text) => {
    const { left, right } = text.getBoundingClientRect();
    return left < 0 || right > document.documentElement.clientWidth;
  }).map(where);
}

function failing(...checks) {
  return Object.fromEntries(checks.map((check) => [check.name, check()]).filter(([, found]) => found.length));
}
const onAnyScreen = [sidewaysPage, cutText, unmarkedScrolling, cellsOffTheirHeadings, linesThroughLabels, labelsOffThePage];
const wideFaults = () => failing(...onAnyScreen, namesCutInFigures, missingCopyButtons);
const phoneFaults = () => failing(...onAnyScreen, decidingColumnsOutOfView, smallTargets);

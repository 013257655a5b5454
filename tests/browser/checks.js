// Each check measures the page as it is laid out, and returns what it finds wrong.
const shown = (selector, within = document) => [...within.querySelectorAll(selector)]
  .filter((e) => e.checkVisibility() && e.getBoundingClientRect().width > 1);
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

// Known by their titles, and not by the marks that the page gives them. Of intervals, the first.
function decidingColumnsOutOfView() {
  return shown(".scroll").flatMap((box) => {
    const headings = [...box.querySelectorAll("thead tr:last-child th")], row = box.querySelector("tbody tr");
    const titled = (pattern) => headings.filter((heading) => pattern.test(heading.firstChild.textContent));
    const intervals = titled(/interval$/i);
    const deciding = [...titled(/^(Plausible ranks|Gain\b|Gap\b(?! coverage)|Differ$|Decision|On the frontier|.*[Vv]erified)/), ...intervals.slice(0, 1)];
    const edge = box.getBoundingClientRect().right + 1;
    return deciding.filter((heading) => row && inkOf(row.cells[heading.cellIndex]).some((ink) => ink.right > edge)).map(where);
  });
}

// Text that the table's edge cuts in two, or that runs out of its cell.
function cutText() {
  return shown(".scroll").flatMap((box) => {
    const edge = box.getBoundingClientRect().left + box.clientWidth;
    return shown("thead th, tbody tr:nth-child(-n+12) > *", box).filter((cell) => {
      const { left, right } = cell.getBoundingClientRect();
      return inkOf(cell).some((ink) => (ink.left < edge - 1 && ink.right > edge + 1) || ink.right > right + 1.5 || ink.left < left - 1.5);
    }).map(where);
  });
}

function unmarkedScrolling() {
  return shown(".scroll").filter((box) => box.scrollWidth > box.clientWidth + 1 !== shown(".sideways", box.parentElement).length > 0).map(where);
}

function cellsOffTheirHeadings() {
  return shown("table").flatMap((table) => {
    const row = shown("tbody tr", table)[0];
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
      const patch = text.parentElement.querySelector(":scope > g > path");
      return { text, patch, left: left + across, right: right - across, top: top + down, bottom: bottom - down };
    });
    const crossed = new Set();
    for (const path of svg.querySelectorAll("g > path")) {
      const style = getComputedStyle(path);
      if (style.stroke === "none" || style.fill !== "none" || path.closest("defs")) continue;
      const toScreen = path.getScreenCTM();
      const steps = [...(path.getAttribute("d") ?? "").matchAll(/([ML]) (\S+) (\S+)/g)]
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
const wideFaults = () => failing(...onAnyScreen);
const phoneFaults = () => failing(...onAnyScreen, decidingColumnsOutOfView, smallTargets);

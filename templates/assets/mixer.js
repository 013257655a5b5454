// The workload mixer: weighted means of subset scores, with the analysis's own covariances.
// The URL names a preset (`mix=macro`), or gives each subset's weight (`w.NAME=12.5`).
(() => {
  const tool = document.getElementById("mixer");
  if (!tool) return;
  const { mixer, judges, subsets, subsetScores } = results;
  const table = tool.querySelector("table"), presets = [...tool.querySelectorAll("[data-preset]")];
  const LEADERS = 10, STEPS = 200, WEIGHT = "w.";
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const normalised = (weights) => {
    const total = sum(weights);
    return weights.map((weight) => weight / total);
  };
  // Each slider sets the share of some subsets; `usual` is their mix if they have no weight yet.
  const sliders = [
    ...mixer.sections.map((usual, at) => ({ input: document.getElementById(`section-${at}`), usual })),
    ...subsets.map((_, at) => ({ input: document.getElementById(`subset-${at}`), usual: subsets.map((_, s) => Number(s === at)) })),
  ];
  const shareOf = ({ usual }, shares) => sum(shares.filter((_, s) => usual[s] > 0));
  // Only none and all reach a slider's ends.
  const position = (share) => (share < 1e-12 ? 0 : share > 1 - 1e-12 ? STEPS : Math.min(STEPS - 1, Math.max(1, Math.round(share * STEPS))));
  // Scores closer than this differ only by the rounding of weights in the URL.
  const everyScore = subsetScores.flat();
  const TIED = 1e-8 * (everyScore.reduce((x, y) => Math.max(x, y)) - everyScore.reduce((x, y) => Math.min(x, y)));
  // `before` is the mix when the slider in hand was first moved, so that moving it back undoes that.
  let now, before = null;

  function read(query) {
    const given = [...query].filter(([name]) => name !== "mix");
    if (!given.length) {
      const preset = query.get("mix") ?? tool.dataset.start;
      return Object.hasOwn(mixer.presets, preset) ? { preset, shares: normalised(mixer.presets[preset]) } : { unknown: preset };
    }
    const unknown = given.map(([name]) => name.slice(WEIGHT.length)).find((name) => !subsets.includes(name));
    if (unknown !== undefined) return { unknown };
    const weights = subsets.map((name) => Number(query.get(WEIGHT + name)));
    return weights.every((weight) => weight >= 0) && sum(weights) > 0 && Number.isFinite(sum(weights)) ? { shares: normalised(weights) } : {};
  }

  function write(parameters, options) {
    const cleared = Object.fromEntries([...now.query.keys()].map((name) => [name, null]));
    state.set({ ...cleared, ...parameters }, "workload", options);
  }

  function interval(judge, shares, score) {
    if (mixer.unknown.some((s) => shares[s] > 0)) return null;
    const variance = sum(mixer.terms[judge].map((term, e) => term * shares[mixer.first[e]] * shares[mixer.second[e]]));
    if (!(variance > 0)) return null;
    if (!mixer.verdicts) {
      const margin = mixer.z * Math.sqrt(variance);
      return [Math.max(score - margin, mixer.range?.[0] ?? -Infinity), Math.min(score + margin, mixer.range?.[1] ?? Infinity)];
    }
    // Wilson's interval, for the number of plain examples that would have this variance.
    const pull = mixer.z ** 2 * variance / (score * (1 - score));
    const margin = Math.sqrt(pull * score * (1 - score) + pull ** 2 / 4);
    return [-margin, margin].map((side) => (score + pull / 2 + side) / (1 + pull));
  }

  function rank(shares) {
    const ranked = judges.map((_, judge) => ({ judge, score: sum(shares.map((share, s) => share * subsetScores[judge][s])) }));
    ranked.sort((x, y) => results.direction * (y.score - x.score));
    ranked.forEach((row, at) => {
      row.rank = at && Math.abs(row.score - ranked[at - 1].score) <= TIED ? ranked[at - 1].rank : at + 1;
    });
    return ranked.sort((x, y) => x.rank - y.rank || x.judge - y.judge);
  }

  function draw(query) {
    now = { ...read(query), query };
    const { shares, preset, unknown } = now;
    for (const button of presets) button.setAttribute("aria-pressed", button.dataset.preset === preset);
    for (const slider of sliders) {
      const share = shares ? shareOf(slider, shares) : 0, text = shares ? `${(100 * share).toFixed(1)}%` : "—";
      slider.input.value = position(share);
      slider.input.setAttribute("aria-valuetext", text);
      slider.input.previousElementSibling.textContent = text;
    }
    const ranked = shares ? rank(shares) : [], shown = ranked.slice(0, LEADERS);
    const sharing = (place, rows = ranked) => rows.filter((row) => row.rank === place).length;
    for (const row of shown) row.ends = interval(row.judge, shares, row.score);
    table.tBodies[0].replaceChildren(...shown.map(({ judge, score, rank, ends }) => {
      const row = tableRow(table, judges[judge], [written(score), ends?.map((end) => written(end)).join(" to ") ?? "—", results.ranks[judge]]);
      row.firstChild.prepend(element("span", { className: "rank", textContent: `${sharing(rank) > 1 ? "=" : ""}${rank}` }), " ");
      return row;
    }));
    const last = shown.at(-1)?.rank, unlisted = sharing(last, ranked.slice(LEADERS));
    fill(
      tool,
      { unknown, first: sharing(1), last, unlisted },
      {
        ranked: shares, unknown: unknown !== undefined, invalid: !shares && unknown === undefined,
        "tied-first": sharing(1) > 1, unlisted, "no-interval": shown.some((row) => !row.ends),
      },
    );
    showScrolling(table);
  }

  function move(slider) {
    const start = normalised(mixer.presets[tool.dataset.start]);
    if (before?.slider !== slider || before.led !== now.query.toString()) before = { slider, query: now.query, shares: now.shares ?? start };
    const to = Number(slider.input.value), { shares, query } = before;
    if (now.shares && to === position(shareOf(slider, shares))) {
      write(Object.fromEntries(query));
    } else {
      // Each side keeps its inner mix, or if it had no weight takes a usual one.
      const part = (inside, ...mixes) => normalised(
        mixes.map((mix) => mix.map((weight, s) => (slider.usual[s] > 0 === inside ? weight : 0))).find((mix) => sum(mix) > 0));
      const own = part(true, shares, slider.usual), others = part(false, shares, start, mixer.presets.macro);
      const weights = subsets.map((name, s) => [WEIGHT + name, Number((100 * (to * own[s] + (STEPS - to) * others[s]) / STEPS).toPrecision(10))]);
      write(Object.fromEntries(weights.filter(([, weight]) => weight > 0)));
    }
    before.led = now.query.toString();
  }

  for (const slider of sliders) slider.input.addEventListener("input", () => move(slider));
  for (const button of presets) button.addEventListener("click", () => write({ mix: button.dataset.preset }));
  tool.querySelector("[data-reset]").addEventListener("click", () => write({}));
  for (const part of document.querySelectorAll("#mixer, .with-mixer")) part.hidden = false;
  state.watch((name) => name === "mix" || name.startsWith(WEIGHT), draw);
})();

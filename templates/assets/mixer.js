// The workload mixer: weighted means of subset scores, with the analysis's own covariances.
(() => {
  "use strict";
  const tool = document.getElementById("mixer");
  const { mixer, judges } = results;
  const sections = Object.values(mixer.sections);
  const [subsetSliders, sectionSliders, presets] = ["subset", "section", "preset"].map(
    (kind) => [...tool.querySelectorAll(`[data-${kind}]`)]);
  const LEADERS = 10;
  // Sliders move in whole steps, so the exact weights are kept here.
  let weights, perStep;

  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const sectionWeight = (section) => sum(weights.filter((_, s) => section[s] > 0));
  const number = (value) => (value * mixer.factor).toFixed(mixer.digits).replace("-", "−");

  function estimate(judge, shares) {
    const score = sum(shares.map((share, s) => share * mixer.scores[judge][s]));
    const variance = sum(mixer.terms[judge].map((term, e) => term * shares[mixer.first[e]] * shares[mixer.second[e]]));
    const known = variance > 0 && !mixer.unknown.some((s) => shares[s] > 0);
    return { judge, score, margin: known ? mixer.z * Math.sqrt(variance) : null };
  }

  function place(slider, weight, step, total) {
    const share = `${(total ? 100 * weight / total : 0).toFixed(1)}%`;
    slider.value = weight / step;
    slider.setAttribute("aria-valuetext", share);
    slider.nextElementSibling.textContent = share;
  }

  function show(preset) {
    const total = sum(weights);
    for (const button of presets) button.setAttribute("aria-pressed", button.dataset.preset === preset);
    subsetSliders.forEach((slider, s) => place(slider, weights[s], perStep, total));
    sectionSliders.forEach((slider, at) => place(slider, sectionWeight(sections[at]), 0.01, total));
    tool.querySelector("[data-when=empty]").hidden = total > 0;
    tool.querySelector("[data-when=ranked]").hidden = total === 0;
    if (total === 0) return;

    const shares = weights.map((weight) => weight / total);
    const ranked = judges.map((_, judge) => estimate(judge, shares));
    ranked.sort((x, y) => mixer.direction * (y.score - x.score));
    tool.querySelector("tbody").replaceChildren(...ranked.slice(0, LEADERS).map(({ judge, score, margin }) => {
      const interval = margin === null ? "—" : `${number(score - margin)} to ${number(score + margin)}`;
      const row = tableRow(judges[judge], [number(score), interval, results.ranks[judge]]);
      const rank = 1 + ranked.findIndex((other) => Math.abs(other.score - score) <= 1e-10 * Math.abs(score));
      row.firstChild.prepend(Object.assign(document.createElement("span"), { className: "rank", textContent: rank }), " ");
      return row;
    }));
  }

  function start(preset) {
    weights = [...mixer.presets[preset]];
    perStep = Math.min(1, 2 * Math.max(...weights)) / 100;
    show(preset);
  }

  subsetSliders.forEach((slider, s) => slider.addEventListener("input", () => {
    weights[s] = slider.value * perStep;
    show();
  }));
  sectionSliders.forEach((slider, at) => slider.addEventListener("input", () => {
    // A section keeps its inner mix; one that had no weight takes the official mix.
    const before = sectionWeight(sections[at]);
    sections[at].forEach((official, s) => {
      if (official > 0) weights[s] = slider.value / 100 * (before ? weights[s] / before : official);
    });
    show();
  }));
  for (const button of presets) button.addEventListener("click", () => start(button.dataset.preset));
  tool.hidden = false;
  start(tool.dataset.start);
})();

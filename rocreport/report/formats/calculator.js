// Predictive values at the reader's prevalence, by Bayes' rule. The wording and the figures are in calculator.html.
"use strict";
{
  const calculator = document.getElementById("calculator");
  const [prevalence, cutoff] = ["prevalence", "cutoff"].map((name) => document.getElementById(`calculator-${name}`));
  const part = (name) => calculator.querySelector(`[data-part="${name}"]`);

  const round = (value, places) => Math.round(Number((value * 10 ** places).toPrecision(12))) / 10 ** places;
  const isFalseEnd = (value, places) => [0, 100].includes(round(value, places)) && round(value, places) !== value;

  // As formatting.with_limits: half-up, even decimals, and a share short of none or all never prints as that.
  const withLimits = (shares) => {
    if (!shares.length) return calculator.dataset.undefined;
    const [value, ...limits] = shares.map((share) => Number((100 * share).toPrecision(12)));
    const usual = Number((0 < value && value < 9.95) || (98.95 <= value && value < 100));
    let places = usual + isFalseEnd(value, usual);
    const width = Math.abs(limits[1] - limits[0]);
    const known = [value, ...limits];
    let units = new Set(known.map((each) => round(each, places))).size < new Set(known).size ? 4 : 2;
    for (; width && places < usual + 3 && width < units / 10 ** places; units = 2) places += 1;
    const text = (each) => {
      if (each === 0 || each === 100) return String(each);
      if (!isFalseEnd(each, places)) return round(each, places).toFixed(places);
      return each < 50 ? `<${(10 ** -places).toFixed(places)}` : `>${(100 - 10 ** -places).toFixed(places)}`;
    };
    const [low, high] = limits.sort((a, b) => a - b).map(text);
    return `${text(value)}%` + (high ? ` (${low} ${calculator.dataset.to} ${high})` : "");
  };

  const update = () => {
    const typed = prevalence.value.trim().replace(/\s*%$/, "").replace(",", ".");
    const before = /^(\d+\.?\d*|\.\d+)$/.test(typed) ? Number(typed) / 100 : NaN;
    const isValid = before >= 1e-8 && before <= 1 - 1e-8;
    const { dataset, label } = cutoff.selectedOptions[0];
    part("answer").hidden = !isValid;
    part("mistake").hidden = isValid || !typed;
    prevalence.setAttribute("aria-invalid", !part("mistake").hidden);
    if (!isValid) return;

    const figures = JSON.parse(dataset.figures);
    const after = (ratio) => 1 / (1 + (1 - before) / (before * ratio));
    // Out of 1,000, or as many more as it takes to have someone with the condition and someone without.
    let people = 1000;
    while (people * Math.min(before, 1 - before) < 0.999999) people *= 10;
    const whole = (number) => Math.round(Number(number.toPrecision(12)));
    const present = whole(people * before), absent = people - present;
    const tp = whole(present * figures.sensitivity[0]), tn = whole(absent * figures.specificity[0]);
    const fn = present - tp, fp = absent - tn;
    const counts = { people, total: people, present, absent, tp, fn, fp, tn, positive: tp + fp, negative: fn + tn };
    for (const [name, count] of Object.entries(counts)) part(name).textContent = count.toLocaleString("en-US");
    part("rule").textContent = label;
    part("prevalence").textContent = `${typed.replace(/^\./, "0.").replace(/\.$/, "")}%`;
    part("ppv").textContent = withLimits(figures.positive.map(after));
    part("npv").textContent = withLimits(figures.negative.map((ratio) => 1 - after(ratio)));
    part("basis").textContent = dataset.basis;
  };

  calculator.addEventListener("input", update);
  addEventListener("pageshow", update); // by then a browser has put back what was typed before
  for (const element of document.querySelectorAll("[data-needs-script]")) element.hidden = false;
}

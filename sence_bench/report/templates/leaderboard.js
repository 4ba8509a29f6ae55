// Ranks the reader's choice of data sets and methods as analysis/ranking.py does; a test compares
// the two. A method or a data set is its position in `data`, and null is a missing number.

const byId = id => document.getElementById(id);
const positions = items => [...items.keys()];
const known = values => values.filter(value => value !== null);
const rounded = value => Number(value.toFixed(9));
const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const isOver = (method, set) => data.methods[method].status[set] !== "ok";

function mean(values) {
  const numbers = known(values);
  return numbers.length ? numbers.reduce((a, b) => a + b) / numbers.length : null;
}

function quantile(sorted, share) {
  const place = share * (sorted.length - 1), low = sorted[Math.floor(place)];
  return place % 1 ? low + (place % 1) * (sorted[Math.ceil(place)] - low) : low;
}

// The same resamples as statistics.bootstrap, from Park and Miller's generator.
function interval(values) {
  if (known(values).length < data.fewestResampled) return null;
  const means = [];
  let state = 1;
  for (let resample = 0; resample < data.nResamples; resample++) {
    let sum = 0, count = 0;
    for (let draw = 0; draw < values.length; draw++) {
      state = (state * 48271) % 2147483647;
      const value = values[state % values.length];
      if (value !== null) { sum += value; count++; }
    }
    if (count) means.push(sum / count);
  }
  const sorted = Float64Array.from(means).sort();
  return [quantile(sorted, 0.025), quantile(sorted, 0.975)];
}

// For one metric: the ranked methods and data sets, and a method's rank and gap on one of those.
function ranking(metric, methods, sets) {
  const score = (method, set) => metric.means[method][set];
  const hasMetric = m => sets.some(s => score(m, s) !== null) || sets.every(s => isOver(m, s));
  const ranked = methods.filter(hasMetric);
  const isComplete = s => ranked.every(m => score(m, s) !== null || isOver(m, s));
  const rankedSets = sets.filter(s => isComplete(s) && ranked.some(m => score(m, s) !== null));
  const loss = (m, s) => score(m, s) === null ? Infinity : metric.isGain ? 1 - score(m, s) : score(m, s);
  const count = (set, applies) => ranked.filter(m => applies(loss(m, set))).length;
  const has = (m, s) => ranked.includes(m) && rankedSets.includes(s);
  return {
    methods: ranked,
    sets: rankedSets,
    rank: (m, s) => has(m, s) ? count(s, x => x < loss(m, s)) + (count(s, x => x === loss(m, s)) + 1) / 2 : null,
    gap(m, s) {
      if (!has(m, s)) return null;
      return loss(m, s) === 0 ? 0 : 1 - Math.min(...ranked.map(other => loss(other, s))) / loss(m, s);
    },
  };
}

// As Python prints it: a value exactly between two others goes to the even one.
function fixed(value, digits, isSigned = false) {
  if (value === null) return "–";
  const size = Math.abs(rounded(value)), isHalf = (size * 2 ** (digits + 1)) % 2 === 1;
  const text = (isHalf ? 2 * Math.round(size * 10 ** digits / 2) / 10 ** digits : size).toFixed(digits);
  return (rounded(value) < 0 ? "-" : isSigned ? "+" : "") + text;
}

function intervalText(values, digits, isSigned) {
  const ends = interval(values);
  return ends ? `[${ends.map(end => fixed(end, digits, isSigned)).join(", ")}]` : "–";
}

function secondsText(method, sets) {
  const seconds = sets.map(set => isOver(method, set) ? Infinity : data.seconds[method][set]);
  const median = quantile(seconds.sort((a, b) => a - b), 0.5), { isTimedApart } = data.methods[method];
  if (isTimedApart === null || !Number.isFinite(median)) return "–";
  const text = String(Number(median.toPrecision(2)));
  return isTimedApart ? `(${text})` : text;
}

// Cells and tables. Names enter the page as text only.

function cell(content, isBold = false) {
  const element = document.createElement("td");
  element.append(content);
  if (isBold) element.style.fontWeight = "bold";
  return element;
}

function nameCell(content) {
  const element = Object.assign(document.createElement("th"), { scope: "row", className: "name" });
  element.appendChild(document.createElement("div")).append(content);
  return element;
}

function scoresLink(method) {
  const link = Object.assign(document.createElement("a"), { href: "#scores", textContent: data.methods[method].label });
  link.addEventListener("click", () => {
    byId("scores-method").value = method;
    drawScores();
  });
  return link;
}

function rankCells(own, methods) {
  const averages = methods.map(m => mean(own.sets.map(s => own.rank(m, s))));
  return averages.map((average, i) => {
    if (average === null) return cell("missing");
    if (own.methods.length < 2) return cell("–");
    const element = cell(fixed(average, 2), average === Math.min(...known(averages)));
    element.className = "rank";
    element.style.setProperty("--merit", 1 - (average - 1) / own.methods.length);
    return element;
  });
}

function fill(table, rows) {
  table.tBodies[0].replaceChildren();
  rows.forEach(({ cells, method }, order) => {
    const row = table.tBodies[0].insertRow();
    row.append(...cells);
    row.dataset.order = order;
    row.classList.toggle("own", Boolean(data.methods[method]?.isOwn));
  });
  sort(table);
}

function sort(table) {
  const heading = table.querySelector("[aria-sort]");
  if (!heading) return;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? 1 : -1;
  const compare = (a, b) => {
    if (heading.matches(".name")) return sign * a.localeCompare(b);
    // A dash, or another machine's time in parentheses, is no number: it stays last, unsorted.
    const [x, y] = [a, b].map(text => parseFloat(text.replace(/^\[/, "").replace("<0.001", "0")));
    return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
  };
  const text = row => row.cells[heading.cellIndex].textContent;
  const rows = [...table.tBodies[0].rows];
  table.tBodies[0].append(...rows.sort((a, b) => compare(text(a), text(b)) || a.dataset.order - b.dataset.order));
}

// The views.

const boxes = [...document.getElementsByName("dataset")];
let sets, methods, rankings;  // of the reader's choice; the best method comes first

function drawAll() {
  sets = positions(boxes).filter(set => boxes[set].checked);
  methods = positions(data.methods).filter(m => !(byId("hide-tuned").checked && data.methods[m].isTuned));
  rankings = data.metrics.map(metric => ranking(metric, methods, sets));
  const ordering = rankings.filter((_, i) => data.metrics[i].orders);
  const rankedSets = sets.filter(set => ordering.some(own => own.sets.includes(set)));
  const bySet = (measure, m) => rankedSets.map(set => mean(ordering.map(own => own[measure](m, set))));
  const meanRanks = positions(data.methods).map(m => rounded(mean(bySet("rank", m)) ?? Infinity));
  methods = rankedSets.length ? methods.toSorted((a, b) => meanRanks[a] - meanRanks[b]) : [];

  const place = m => cell(1 + methods.filter(other => meanRanks[other] < meanRanks[m]).length);
  const columns = rankings.map(own => rankCells(own, methods));
  const ranksOf = (row, orders) => columns.filter((_, i) => data.metrics[i].orders === orders).map(cells => cells[row]);
  fill(byId("ranking-table"), methods.map((method, row) => ({ method, cells: [
    place(method),
    nameCell(scoresLink(method)),
    cell(fixed(meanRanks[method], 2)),
    cell(intervalText(bySet("rank", method), 1)),
    cell(`${fixed(100 * mean(bySet("gap", method)), 1)}%`),
    ...ranksOf(row, true),
    cell(sets.filter(set => isOver(method, set)).length),
    cell(secondsText(method, sets)),
  ] })));
  if (byId("labels-table")) {
    const cells = (method, row) => [place(method), nameCell(data.methods[method].label), ...ranksOf(row, false)];
    fill(byId("labels-table"), methods.map((method, row) => ({ method, cells: cells(method, row) })));
  }
  for (const paragraph of document.querySelectorAll(".shown")) paragraph.textContent = describeChoice(meanRanks);
  for (const option of document.querySelectorAll("#scores-method option, #duels-method option")) {
    option.hidden = option.disabled = byId("hide-tuned").checked && data.methods[option.value].isTuned;
  }
  for (const menu of [byId("scores-method"), byId("duels-method")]) {
    if (menu.selectedOptions[0]?.disabled && methods.length) menu.value = methods[0];
  }
  drawScores();
  drawDuels();
}

const isEverything = () => sets.length === boxes.length && methods.length === data.methods.length;

function describeChoice(meanRanks) {
  if (!methods.length) return "Choose a data set.";
  if (isEverything()) return "";
  const first = methods.filter(m => meanRanks[m] === meanRanks[methods[0]]).map(m => data.methods[m].name);
  const doubt = sets.length < data.fewestResampled ? " Too few data sets to tell which differences are real." : "";
  return `Showing ${counted(methods.length, "method")} on ${sets.length} of the ${counted(boxes.length, "data set")}. ` +
    `First there: ${first.join(", ")}.${doubt}`;
}

function drawScores() {
  const method = Number(byId("scores-method").value);
  const text = (metric, set, rank) => {
    const [score, std] = [metric.means[method][set], metric.stds[method][set]];
    if (score === null) return isOver(method, set) ? data.methods[method].status[set] : "missing";
    return fixed(score, 3) + (std === null ? "" : `±${fixed(std, 3)}`) + (rank === null ? "" : ` (${rank})`);
  };
  const rank = (own, set) => own.methods.length > 1 ? own.rank(method, set) : null;
  fill(byId("scores-table"), sets.map(set => ({ cells: [
    nameCell(data.datasets[set].name),
    ...data.metrics.map((metric, i) => cell(text(metric, set, rank(rankings[i], set)), rank(rankings[i], set) === 1)),
  ] })));
}

function drawDuels() {
  const method = Number(byId("duels-method").value), chosen = byId("duels-metric").value;
  const { means, pValues } = data.metrics[chosen], own = rankings[chosen];
  const cells = other => {
    if (!(own.methods.includes(method) && own.methods.includes(other) && own.sets.length)) return [cell("missing")];
    const leads = own.sets.map(set => Math.sign(own.rank(other, set) - own.rank(method, set)));
    const differences = own.sets.map(set => {
      const [ours, theirs] = [means[method][set], means[other][set]];
      return ours === null || theirs === null ? null : ours - theirs;
    });
    const tally = [1, 0, -1].map(sign => leads.filter(lead => lead === sign).length).join("/");
    const texts = [tally, fixed(mean(differences), 3, true), intervalText(differences, 3, true)];
    if (data.isControl) texts.push(method === data.reference && isEverything() ? pValues[other] : "–");
    return texts.map(text => cell(text));
  };
  const width = byId("duels-table").rows[0].cells.length;
  fill(byId("duels-table"), methods.filter(other => other !== method).map(other => {
    const row = [nameCell(data.methods[other].label), ...cells(other)];
    while (row.length < width) row.push(cell(""));
    return { method: other, cells: row };
  }));
}

byId("choice").addEventListener("change", ({ target }) => {
  if (target.id === "domain") {
    boxes.forEach((box, set) => { box.checked = ["all", `in ${data.datasets[set].domain}`].includes(target.value); });
  } else if (target.name === "dataset") {
    byId("domain").value = boxes.every(box => box.checked) ? "all" : "some";
  }
  drawAll();
});
byId("scores-method").addEventListener("change", drawScores);
byId("duels-method").addEventListener("change", drawDuels);
byId("duels-metric").addEventListener("change", drawDuels);
addEventListener("submit", event => event.preventDefault());

for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const table = heading.closest("table"), frame = table.parentElement;
    const order = heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    sort(table);
    // The headings stay in sight while the rows scroll, so the new first rows may not be.
    frame.scrollTop = 0;
    if (frame.getBoundingClientRect().top < 0) frame.scrollIntoView();
  });
}

// A browser takes what lies under the fixed names or headings for visible.
addEventListener("focusin", ({ target }) => {
  const frame = target.closest?.("table")?.parentElement, own = target.closest?.("th");
  if (!frame || !own) return;
  const corner = frame.querySelector("thead .name"), box = own.getBoundingClientRect();
  const covered = corner.getBoundingClientRect();
  if (own.cellIndex < corner.cellIndex) frame.scrollLeft = 0;
  if (own.cellIndex > corner.cellIndex) {
    const beyond = Math.max(0, box.right - frame.getBoundingClientRect().right);
    frame.scrollLeft += Math.min(beyond, box.left - covered.right);
  }
  if (own.scope === "row") frame.scrollTop -= Math.max(0, covered.bottom - box.top);
});

drawAll();

// Draws the tables for the reader's choices, and keeps those in the page's address.
// Names enter the page as text only.

const byId = id => document.getElementById(id);
const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

// As Python prints it: a value exactly between two others goes to the even one.
function fixed(value, digits, isSigned = false) {
  if (value === null) return "–";
  const size = Math.abs(rounded(value));
  const isHalf = (size * 2 ** (digits + 1)) % 2 === 1;
  const text = (isHalf ? 2 * Math.round(size * 10 ** digits / 2) / 10 ** digits : size).toFixed(digits);
  return (rounded(value) < 0 ? "-" : isSigned ? "+" : "") + text;
}

function intervalText(values, digits, isSigned) {
  const ends = interval(values);
  return ends ? `[${ends.map(end => fixed(end, digits, isSigned)).join(", ")}]` : "–";
}

function secondsText(method, sets) {
  const median = medianSeconds(method, sets);
  if (median === null) return "–";
  const text = String(Number(median.toPrecision(2)));
  return data.methods[method].isTimedApart ? `(${text})` : text;
}

// Cells and tables.

function cell(content, isBold = false) {
  const element = document.createElement("td");
  element.append(content);
  if (isBold) element.style.fontWeight = "bold";
  return element;
}

// The sign is 1 for significantly better, -1 for significantly worse, and else 0.
function markedCell(text, sign) {
  const element = cell(text, sign !== 0);
  if (sign) element.appendChild(document.createElement("span")).append(sign > 0 ? "•" : "∘");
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
    writeAddress();
  });
  return link;
}

function rankCells(own, methods) {
  const averages = methods.map(method => mean(own.ranks[method]));
  const best = Math.min(...known(averages));
  return averages.map(average => {
    if (average === null) return cell("missing");
    if (own.methods.length < 2) return cell("–");
    const element = cell(fixed(average, 2), average === best);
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

const boxes = [...document.getElementsByName("dataset")].sort((a, b) => a.value - b.value);
const methodMenus = [byId("scores-method"), byId("duels-method")];
const isHidden = method => data.methods[method].isTuned && byId("hide-tuned").checked;
let sets, methods, rankings;  // of the reader's choice; the best method comes first

const isEverything = () => sets.length === boxes.length && methods.length === data.methods.length;

function drawAll() {
  sets = positions(boxes).filter(set => boxes[set].checked);
  methods = positions(data.methods).filter(method => !isHidden(method));
  rankings = data.metrics.map(metric => ranking(metric, methods, sets));
  const ordering = rankings.filter((_, i) => data.metrics[i].orders);
  const rankedSets = sets.filter(set => ordering.some(own => own.sets.includes(set)));
  const bySet = (measure, m) => rankedSets.map(set => mean(ordering.map(own => own[measure][m][set])));
  const meanRanks = positions(data.methods).map(m => rounded(mean(bySet("ranks", m)) ?? Infinity));
  methods = rankedSets.length ? methods.sort((a, b) => meanRanks[a] - meanRanks[b]) : [];

  const place = m => cell(1 + methods.filter(other => meanRanks[other] < meanRanks[m]).length);
  const columns = rankings.map(own => rankCells(own, methods));
  const ranksOf = (row, orders) => columns.filter((_, i) => data.metrics[i].orders === orders).map(cells => cells[row]);
  fill(byId("ranking-table"), methods.map((method, row) => ({ method, cells: [
    place(method),
    nameCell(scoresLink(method)),
    cell(fixed(meanRanks[method], 2)),
    cell(intervalText(bySet("ranks", method), 1)),
    cell(`${fixed(100 * mean(bySet("gaps", method)), 1)}%`),
    ...ranksOf(row, true),
    cell(sets.filter(set => isOver(method, set)).length),
    cell(secondsText(method, sets)),
  ] })));
  if (byId("others-table")) {
    const cells = (method, row) => [place(method), nameCell(data.methods[method].label), ...ranksOf(row, false)];
    fill(byId("others-table"), methods.map((method, row) => ({ method, cells: cells(method, row) })));
  }
  for (const paragraph of document.querySelectorAll(".shown")) paragraph.textContent = describeChoice(meanRanks);
  for (const menu of methodMenus) {
    for (const option of menu.options) option.hidden = option.disabled = isHidden(option.value);
    if (isHidden(menu.value) && methods.length) menu.value = methods[0];
  }
  drawScores();
  drawDuels();
}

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
  const scoreCell = (metric, own, set) => {
    const score = metric.means[method][set];
    if (score === null) return cell(isOver(method, set) ? data.methods[method].status[set] : "missing");
    const std = metric.stds[method][set];
    const rank = own.methods.length > 1 ? own.ranks[method][set] : null;
    const spread = std === null ? "" : `±${fixed(std, 3)}`;
    return cell(fixed(score, 3) + spread + (rank === null ? "" : ` (${rank})`), rank === 1);
  };
  fill(byId("scores-table"), sets.map(set => ({ cells: [
    nameCell(data.datasets[set].name),
    ...data.metrics.map((metric, i) => scoreCell(metric, rankings[i], set)),
  ] })));
}

function drawDuels() {
  const method = Number(byId("duels-method").value);
  const { means, controlTests, criticalLead } = data.metrics[byId("duels-metric").value];
  const own = rankings[byId("duels-metric").value];
  const isControl = data.isControl && method === data.reference;
  const test = !isEverything() ? "untested" : isControl ? "wilcoxon" : "nemenyi";
  for (const id of ["untested", "wilcoxon", "nemenyi"]) byId(id).hidden = id !== test;
  byId("duels-table").querySelector("th:last-child button").textContent = test === "wilcoxon" ? "p" : "Lead in rank";

  const verdict = (other, lead) => {
    if (test === "wilcoxon") return markedCell(controlTests[other].p, controlTests[other].sign);
    const isSignificant = test === "nemenyi" && criticalLead !== null && Math.abs(lead) >= criticalLead;
    return markedCell(fixed(lead, 2, true), isSignificant ? Math.sign(lead) : 0);
  };
  const cells = other => {
    const isRanked = own.methods.includes(method) && own.methods.includes(other) && own.sets.length;
    if (!isRanked) return ["missing", "", "", ""].map(text => cell(text));
    const leads = own.sets.map(set => own.ranks[other][set] - own.ranks[method][set]);
    const differences = own.sets.map(set => {
      const hasBoth = means[method][set] !== null && means[other][set] !== null;
      return hasBoth ? means[method][set] - means[other][set] : null;
    });
    const tally = [1, 0, -1].map(sign => leads.filter(lead => Math.sign(lead) === sign).length);
    return [
      cell(tally.join("/")),
      cell(fixed(mean(differences), 3, true)),
      cell(intervalText(differences, 3, true)),
      verdict(other, mean(leads)),
    ];
  };
  const others = methods.filter(other => other !== method);
  fill(byId("duels-table"), others.map(other => ({
    method: other,
    cells: [nameCell(data.methods[other].label), ...cells(other)],
  })));
}

// The address. It has each choice that is not the default, by name, so that a link still means
// the same when the page is drawn again with more methods. What the page lacks is ignored.

const addressedMenus = [
  { key: "scores", menu: byId("scores-method"), items: data.methods, usual: data.reference },
  { key: "method", menu: byId("duels-method"), items: data.methods, usual: data.reference },
  { key: "metric", menu: byId("duels-metric"), items: data.metrics, usual: 0 },
];
let drawnQuery;  // the part of the address that the page shows
const sortKey = table => `sort-${table.closest("section").id}`;

function tickDomain() {
  const domain = byId("domain").value;
  boxes.forEach((box, set) => { box.checked = ["all", `in ${data.datasets[set].domain}`].includes(domain); });
}

function showTicksInDomain() {
  const nTicked = boxes.filter(box => box.checked).length;
  byId("domain").value = nTicked === boxes.length ? "all" : nTicked ? "some" : "none";
}

function writeAddress() {
  const query = new URLSearchParams();
  const domain = byId("domain").value;
  if (domain === "some") sets.forEach(set => query.append("dataset", data.datasets[set].name));
  else if (domain !== "all") query.set("domain", domain);
  if (byId("hide-tuned")?.checked) query.set("tuned", "hidden");
  for (const { key, menu, items, usual } of addressedMenus) {
    if (Number(menu.value) !== usual) query.set(key, items[menu.value].name);
  }
  for (const heading of document.querySelectorAll("[aria-sort]")) {
    query.set(sortKey(heading.closest("table")), `${heading.cellIndex} ${heading.getAttribute("aria-sort")}`);
  }
  const address = new URL(location);
  address.search = query;
  history.replaceState(null, "", address);
  drawnQuery = location.search;
}

function readAddress() {
  drawnQuery = location.search;
  const query = new URLSearchParams(drawnQuery);
  const domains = [...byId("domain").options].filter(option => !option.disabled);
  byId("domain").value = domains.find(option => option.value === query.get("domain"))?.value ?? "all";
  tickDomain();
  if (query.has("dataset")) {
    const names = query.getAll("dataset");
    boxes.forEach((box, set) => { box.checked = names.includes(data.datasets[set].name); });
    showTicksInDomain();
  }
  if (byId("hide-tuned")) byId("hide-tuned").checked = query.get("tuned") === "hidden";
  for (const { key, menu, items, usual } of addressedMenus) {
    const position = items.findIndex(item => item.name === query.get(key));
    menu.value = position < 0 ? usual : position;
  }
  for (const table of document.querySelectorAll("table")) {
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    const match = /^(\d+) (ascending|descending)$/.exec(query.get(sortKey(table)));
    if (match) table.rows[0].cells[match[1]]?.setAttribute("aria-sort", match[2]);
  }
}

// What the reader does.

byId("choice").addEventListener("change", ({ target }) => {
  if (target.id === "domain") tickDomain();
  if (target.name === "dataset") showTicksInDomain();
  drawAll();
});
byId("scores-method").addEventListener("change", drawScores);
byId("duels-method").addEventListener("change", drawDuels);
byId("duels-metric").addEventListener("change", drawDuels);
addEventListener("change", writeAddress);
addEventListener("submit", event => event.preventDefault());

for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const table = heading.closest("table");
    const order = heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    sort(table);
    // The headings stay in sight while the rows scroll, so the new first rows may not be.
    const frame = table.parentElement;
    frame.scrollTop = 0;
    if (frame.getBoundingClientRect().top < 0) frame.scrollIntoView();
    writeAddress();
  });
}

// A browser does not scroll to a focused cell that the fixed names or headings cover.
addEventListener("focusin", ({ target }) => {
  const focused = target.closest?.("th");
  if (!focused) return;
  const frame = focused.closest(".scroll");
  const corner = frame.querySelector("thead .name");
  const box = focused.getBoundingClientRect();
  const covered = corner.getBoundingClientRect();
  if (focused.cellIndex < corner.cellIndex) frame.scrollLeft = 0;
  if (focused.cellIndex > corner.cellIndex) {
    const beyond = Math.max(0, box.right - frame.getBoundingClientRect().right);
    frame.scrollLeft += Math.min(beyond, box.left - covered.right);
  }
  if (focused.scope === "row") frame.scrollTop -= Math.max(0, covered.bottom - box.top);
});

// The browser's Back button may lead to an address with other choices.
addEventListener("popstate", () => {
  if (location.search === drawnQuery) return;
  readAddress();
  drawAll();
});

readAddress();
drawAll();

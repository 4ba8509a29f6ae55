// Ranks the reader's choice of data sets and methods as analysis/ranking.py does; a test compares
// the two. A method or a data set is its position in `data`, and null is a missing number.

const positions = items => [...items.keys()];
const known = values => values.filter(value => value !== null);
const rounded = value => Number(value.toFixed(9));
const isOver = (method, set) => data.methods[method].status[set] !== "ok";

function mean(values) {
  const numbers = known(values);
  return numbers.length ? numbers.reduce((a, b) => a + b) / numbers.length : null;
}

// Linear between the two nearest values. `sorted` may be only the lowest of `length` values.
function quantile(sorted, share, length = sorted.length) {
  const place = share * (length - 1);
  const below = sorted[Math.floor(place)];
  return place % 1 ? below + (place % 1) * (sorted[Math.ceil(place)] - below) : below;
}

// The 2.5% quantile. Sorting all values is slow, so only those below a rough 5% quantile are sorted.
function lowEnd(values) {
  const bound = quantile(values.slice(0, 400).sort(), 0.05);
  const lowest = new Float64Array(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    if (values[i] <= bound) lowest[count++] = values[i];
  }
  const enough = count > 0.025 * values.length + 1 ? lowest.subarray(0, count) : values.slice();
  return quantile(enough.sort(), 0.025, values.length);
}

function highEnd(values) {
  const negated = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) negated[i] = -values[i];
  return -lowEnd(negated);
}

// The same draws as statistics.bootstrap makes, from Park and Miller's generator. All methods use
// the same draws, and making them is slow, so they are kept for each number of data sets.
const drawsBySize = new Map();

function draws(size) {
  if (!drawsBySize.has(size)) {
    const drawn = new Uint16Array(data.nResamples * size);
    let state = 1;
    for (let i = 0; i < drawn.length; i++) {
      state = (state * 48271) % 2147483647;
      drawn[i] = state % size;
    }
    drawsBySize.set(size, drawn);
  }
  return drawsBySize.get(size);
}

function resampledMeans(values) {
  const numbers = Float64Array.from(values);
  const size = numbers.length;
  const drawn = draws(size);
  const means = new Float64Array(data.nResamples);
  for (let resample = 0; resample < means.length; resample++) {
    const end = (resample + 1) * size;
    let sum = 0;
    for (let i = end - size; i < end; i++) sum += numbers[drawn[i]];
    means[resample] = sum / size;
  }
  return means;
}

// The bootstrap's 95% interval of the mean of the known values.
function interval(values) {
  if (known(values).length < data.fewestResampled) return null;
  let means = resampledMeans(values.map(value => value ?? 0));
  if (values.includes(null)) {
    const knownShares = resampledMeans(values.map(value => value === null ? 0 : 1));
    means = means.map((value, i) => value / knownShares[i]).filter(Number.isFinite);
  }
  return [lowEnd(means), highEnd(means)];
}

// For one metric: the ranked methods and data sets, and `ranks` and `gaps` by method and data set.
function ranking(metric, methods, sets) {
  const hasScore = (method, set) => metric.means[method][set] !== null;
  const ranked = methods.filter(m => sets.some(s => hasScore(m, s)) || sets.every(s => isOver(m, s)));
  const isComplete = s => ranked.every(m => hasScore(m, s) || isOver(m, s));
  const rankedSets = sets.filter(s => isComplete(s) && ranked.some(m => hasScore(m, s)));
  const ranks = data.methods.map(() => data.datasets.map(() => null));
  const gaps = data.methods.map(() => data.datasets.map(() => null));
  for (const set of rankedSets) {
    const scores = ranked.map(method => metric.means[method][set]);
    const losses = scores.map(score => score === null ? Infinity : metric.isGain ? 1 - score : score);
    const sorted = Float64Array.from(losses).sort();
    ranked.forEach((method, i) => {
      ranks[method][set] = 1 + (sorted.indexOf(losses[i]) + sorted.lastIndexOf(losses[i])) / 2;
      gaps[method][set] = losses[i] === 0 ? 0 : 1 - sorted[0] / losses[i];
    });
  }
  return { methods: ranked, sets: rankedSets, ranks, gaps };
}

function medianSeconds(method, sets) {
  const seconds = sets.map(set => isOver(method, set) ? Infinity : data.seconds[method][set]);
  const median = seconds.includes(null) ? NaN : quantile(Float64Array.from(seconds).sort(), 0.5);
  return Number.isFinite(median) ? median : null;
}

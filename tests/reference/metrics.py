"""Each metric as loops over its formula."""

from itertools import permutations
from math import log, log2
from statistics import mean


def evaluate(Y, scores, labels, ties):
    rows, columns = range(len(Y)), range(len(Y[0]))
    losses, errors, depths, precisions = [], [], [], []
    for y, f in zip(Y, scores, strict=True):
        relevant, irrelevant = [k for k in columns if y[k]], [k for k in columns if not y[k]]
        if not relevant or not irrelevant:
            continue
        losses.append(mean(float(f[k] <= f[j]) for k in relevant for j in irrelevant))
        wrong_at_top = [float(not y[k]) for k in columns if f[k] == max(f)]
        errors.append(mean(wrong_at_top) if ties == "strict" else min(wrong_at_top))
        keys = [(f[k], k if ties == "matlab" else 0) for k in columns]
        rank = [sum(keys[j] >= keys[k] for j in columns) for k in columns]
        depths.append((max(rank[k] for k in relevant) - 1) / len(columns))
        above = {k: sum(rank[j] <= rank[k] for j in relevant) for k in relevant}
        precisions.append(mean(above[k] / rank[k] for k in relevant))

    areas = []
    for k in columns:
        pairs = [(scores[a][k], scores[b][k]) for a in rows for b in rows if Y[a][k] > Y[b][k]]
        if pairs:
            areas.append(mean(1.0 if p > n else 0.5 if p == n else 0.0 for p, n in pairs))

    def f1(some):
        cells = [(Y[i][k], labels[i][k]) for i in rows for k in some]
        hits, misses = cells.count((1, 1)), cells.count((0, 1)) + cells.count((1, 0))
        return 2 * hits / (2 * hits + misses) if hits else 0.0

    def average(values):
        return mean(values) if values else float("nan")

    return {
        "hamming_loss": mean(float(Y[i][k] != labels[i][k]) for i in rows for k in columns),
        "ranking_loss": average(losses),
        "one_error": average(errors),
        "coverage": average(depths),
        "average_precision": average(precisions),
        "macro_auc": average(areas),
        "macro_f1": mean(f1([k]) for k in columns),
        "micro_f1": f1(columns),
    }


def further(Y, scores, labels):
    rows, columns, nan = range(len(Y)), range(len(Y[0])), float("nan")
    sets = [[{k for k in columns if M[i][k]} for M in (Y, labels)] for i in rows]
    cells = [(Y[i][k], scores[i][k]) for i in rows for k in columns]
    pairs = [(p > n) + (p == n) / 2 for a, p in cells for b, n in cells if a > b]

    def precision_of(k):
        return mean(
            mean(Y[j][k] for j in rows if scores[j][k] >= scores[i][k]) for i in rows if Y[i][k]
        )

    def precision_at(n):
        """The mean over every order that the scores allow."""
        return mean(
            mean(
                sum(y[k] for k in order[:n]) / n
                for order in permutations(columns)
                if [f[k] for k in order] == sorted(f, reverse=True)
            )
            for y, f in zip(Y, scores, strict=True)
        )

    by_label = [[(i, k) for i in rows] for k in columns]
    seen = [k for k in columns if any(y[k] for y in Y)]
    return {
        "subset_accuracy": mean(float(a == b) for a, b in sets),
        "example_f1": mean(2 * len(a & b) / (len(a) + len(b)) if a | b else 1 for a, b in sets),
        "jaccard": mean(len(a & b) / len(a | b) if a | b else 1 for a, b in sets),
        "micro_f1_break_even": break_even(Y, scores, [[(i, k) for i in rows for k in columns]]),
        "macro_f1_break_even": break_even(Y, scores, by_label),
        "micro_auc": mean(pairs) if pairs else nan,
        "macro_ap": mean(map(precision_of, seen)) if seen else nan,
        **{f"precision_at_{n}": precision_at(n) if n <= len(columns) else nan for n in (1, 3, 5)},
    }


def without_unknown(Y, scores, labels, known, ties):
    """Every metric, from the pairs that are left once the unknown ones are dropped."""
    rows, columns, nan = range(len(Y)), range(len(Y[0])), float("nan")

    def measure(parts):
        """Each part is a table of pairs. The mean of each metric over the parts that define it."""
        found = []
        for part in parts:
            if part and part[0]:
                tables = [[[M[i][k] for i, k in row] for row in part] for M in (Y, scores, labels)]
                found.append(evaluate(*tables, ties) | further(*tables))
        defined = {name: [f[name] for f in found if f[name] == f[name]] for name in found[0]}
        return {name: mean(values) if values else nan for name, values in defined.items()}

    by_row = measure([[(i, k) for k in columns if known[i][k]]] for i in rows)
    by_label = measure([[(i, k)] for i in rows if known[i][k]] for k in columns)
    pooled = measure([[[(i, k)] for i in rows for k in columns if known[i][k]]])
    is_pooled = {name for name in pooled if name.startswith(("micro", "hamming"))}
    values = by_row | {name: by_label[name] for name in ("macro_auc", "macro_f1", "macro_ap")}
    values |= {name: pooled[name] for name in is_pooled}
    pairs = [(i, k) for i in rows for k in columns if known[i][k]]
    values["macro_f1_break_even"] = break_even(
        Y, scores, [[p for p in pairs if p[1] == k] for k in columns]
    )
    return values


def at_the_top(Y, scores, known, Y_train):
    """nDCG and propensity-scored precision, as means over every order that the scores allow."""
    nan = float("nan")
    seen = [row for row in Y_train if any(cell in (0, 1) for cell in row)]
    counts = [column.count(1) for column in zip(*Y_train, strict=True)]
    scale = (log(len(seen)) - 1) * 2.5**0.55 if len(seen) >= 3 else nan
    weights = [1 + scale * (n + 1.5) ** -0.55 for n in counts]

    def discounted(y, top):
        return sum(y[k] / log2(place + 2) for place, k in enumerate(top))

    def weighted(y, top):
        return sum(y[k] * weights[k] for k in top)

    def expected_and_best(gain, n):
        for y, f, mask in zip(Y, scores, known, strict=True):
            labels = [k for k in range(len(y)) if mask[k]]
            descending = sorted((f[k] for k in labels), reverse=True)[:n]
            tops = list(permutations(labels, len(descending)))
            allowed = [top for top in tops if [f[k] for k in top] == descending]
            gains = [gain(y, top) for top in allowed]
            yield sum(gains) / len(gains), max(gain(y, top) for top in tops), len(labels)

    values = {}
    for n in (3, 5):
        ratios = [found / best for found, best, _ in expected_and_best(discounted, n) if best]
        values[f"ndcg_at_{n}"] = mean(ratios) if ratios else nan
    for n in (1, 3, 5):
        rows = [row for row in expected_and_best(weighted, n) if row[2] >= n]
        best = sum(row[1] for row in rows)
        values[f"psp_at_{n}"] = sum(row[0] for row in rows) / best if best else nan
    return values


def of_probabilities(Y, probabilities, known):
    pairs = [
        (y, p)
        for row in zip(Y, probabilities, known, strict=True)
        for y, p, is_known in zip(*row, strict=True)
        if is_known
    ]
    return {
        "log_loss": mean(-log(max(p if y else 1 - p, 2**-52)) for y, p in pairs),
        "brier": mean((y - p) ** 2 for y, p in pairs),
    }


def head_and_tail(Y, scores, known, Y_train):
    """The labels' AP, pooled over every order of the labels by their training positives."""
    counts = [column.count(1) for column in zip(*Y_train, strict=True)]
    precisions = {}
    for k in range(len(counts)):
        cells = [(y[k], f[k]) for y, f, mask in zip(Y, scores, known, strict=True) if mask[k]]
        at_positives = [mean(y for y, f in cells if f >= cut) for is_true, cut in cells if is_true]
        if at_positives:
            precisions[k] = mean(at_positives)
    n_head = len(counts) - len(counts) // 2
    halves = {"head_ap": [], "tail_ap": []}
    for order in permutations(range(len(counts))):
        if [counts[k] for k in order] == sorted(counts, reverse=True):
            halves["head_ap"] += [precisions[k] for k in order[:n_head] if k in precisions]
            halves["tail_ap"] += [precisions[k] for k in order[n_head:] if k in precisions]
    return {name: mean(values) if values else float("nan") for name, values in halves.items()}


def break_even(Y, scores, groups):
    """The mean F1 of these groups of pairs. A score tied at the cut is partly predicted."""
    cells = [(Y[i][k], scores[i][k]) for group in groups for i, k in group]
    n_positive = sum(y for y, _ in cells)

    def predicted(score):
        room = n_positive - sum(other > score for _, other in cells)
        return min(max(room / sum(other == score for _, other in cells), 0), 1)

    def f1(group):
        own = [(Y[i][k], predicted(scores[i][k])) for i, k in group]
        hits = sum(y * share for y, share in own)
        return 2 * hits / sum(y + share for y, share in own) if hits else 0

    return mean(f1(group) for group in groups if group) if n_positive else float("nan")

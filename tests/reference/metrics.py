"""Each metric as loops over its formula."""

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

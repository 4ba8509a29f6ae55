"""LPLC's counting: which labels best explain a label among a row's neighbours.

Among k neighbours, ``c[j]`` have label j and ``both[l]`` have j and l. Ratios are compared by
cross-multiplying their integers, so that ties are exact.
"""

import numpy as np

from sence_bench.solvers.jit import kernel

NO_PARENT = -1


@kernel
def find_parents(Y: np.ndarray, neighbours: np.ndarray, block: bool) -> np.ndarray:
    """For each relevant label of each row, its positive and its negative parent: (n, q, 2)."""
    parents = np.full((Y.shape[0], Y.shape[1], 2), NO_PARENT, dtype=np.int32)
    k = neighbours.shape[1]
    for row in range(len(Y)):
        near = Y[neighbours[row]]
        c = _label_counts(near, -1)
        for j in np.flatnonzero(Y[row]):
            both = _label_counts(near, j)
            if block:
                _scan_overlaps(Y[row], j, c, both, k, parents[row, j])
            else:
                _scan_conditionals(Y[row], j, c, both, k, parents[row, j])
    return parents


@kernel
def count_evidence(
    Y: np.ndarray, parents: np.ndarray, voters: np.ndarray, donors: np.ndarray
) -> np.ndarray:
    """The five counts in the score of each query and label, as an array (5, queries, q).

    They are c_j, then Σ c_jl and Σ (c_l − c_jl) over the distinct positive parents, then
    Σ (c_j − c_jl) and Σ (k − c_l − c_j + c_jl) over the distinct negative ones. Labels are counted
    among a query's ``voters``, and parents are taken from its ``donors``.
    """
    evidence = np.zeros((5, len(voters), Y.shape[1]), dtype=np.int32)
    k = voters.shape[1]
    for row in range(len(voters)):
        near = Y[voters[row]]
        c = _label_counts(near, -1)
        for j in np.flatnonzero(c):
            both = _label_counts(near, j)
            evidence[0, row, j] = c[j]
            seen = np.zeros((2, len(c)), dtype=np.bool_)
            for donor in donors[row]:
                positive = parents[donor, j, 0]
                negative = parents[donor, j, 1]
                if positive != NO_PARENT and not seen[0, positive]:
                    seen[0, positive] = True
                    evidence[1, row, j] += both[positive]
                    evidence[2, row, j] += c[positive] - both[positive]
                if negative != NO_PARENT and not seen[1, negative]:
                    seen[1, negative] = True
                    evidence[3, row, j] += c[j] - both[negative]
                    evidence[4, row, j] += k - c[negative] - c[j] + both[negative]
    return evidence


@kernel
def _label_counts(near: np.ndarray, given: int) -> np.ndarray:
    """How many rows have each label: of all, or of those with the label ``given``."""
    counts = np.zeros(near.shape[1], dtype=np.int64)
    for row in range(len(near)):
        if given < 0 or near[row, given]:
            for label in range(len(counts)):
                counts[label] += near[row, label]
    return counts


@kernel
def _scan_conditionals(
    y: np.ndarray, j: int, c: np.ndarray, both: np.ndarray, k: int, parents: np.ndarray
) -> None:
    """The main rule. As in the authors' code, both signs share one running best, and each
    irrelevant label resets it, so the outcome depends on the order of the labels."""
    best = c[j]
    best_of = k
    for other in range(len(y)):
        if other == j:
            continue
        if y[other]:
            sign = 0
            hits = both[other]
            out_of = c[other]
        else:
            sign = 1
            hits = c[j] - both[other]
            out_of = k - c[other]
            best = c[j]
            best_of = k
        if out_of > 0 and hits * best_of >= best * out_of:
            best = hits
            best_of = out_of
            parents[sign] = other


@kernel
def _scan_overlaps(
    y: np.ndarray, j: int, c: np.ndarray, both: np.ndarray, k: int, parents: np.ndarray
) -> None:
    """The block rule: the last label with the largest Jaccard overlap, if that reaches ½."""
    best = np.full(2, 1)
    best_of = np.full(2, 2)
    for other in range(len(y)):
        if other == j or (not y[other] and c[other] == k):
            continue
        if y[other]:
            sign = 0
            hits = both[other]
            out_of = c[j] + c[other] - both[other]
        else:
            sign = 1
            hits = c[j] - both[other]
            out_of = k - c[other] + both[other]
        if out_of > 0 and hits * best_of[sign] >= best[sign] * out_of:
            best[sign] = hits
            best_of[sign] = out_of
            parents[sign] = other

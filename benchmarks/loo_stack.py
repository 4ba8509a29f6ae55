"""LOOStack's cost: beside plain LIFT, beside its own linear algebra, and as the rows grow."""

from statistics import geometric_mean

import numpy as np
from scipy.linalg import blas, lapack

from benchmarks.growth import synthetic
from benchmarks.measuring import MIB, first_fold, measure, print_row
from benchmarks.speed import FIVE_SETS, plain_cost
from sence_bench import LOOStack

_SHARES = np.geomspace(0.3, 0.01, 20)  # of the rows, that have each label


class _BareAlgebra:
    """The float32 Gram matrix, a Cholesky factor of that size and its inverse, all in place."""

    def fit(self, X: np.ndarray, Y: np.ndarray) -> "_BareAlgebra":
        gram = blas.ssyrk(1, X.astype(np.float32).T, trans=1, lower=1)
        np.fill_diagonal(gram, gram.diagonal() + 1)
        factor = lapack.spotrf(gram, lower=1, clean=0, overwrite_a=1)[0]
        lapack.strtri(factor, lower=1, overwrite_c=1)
        return self

    def decision_function(self, X: np.ndarray) -> None:
        pass


def loo_speed() -> None:
    """LOOStack beside plain LIFT on five sets, and beside its bare linear algebra on arts"""
    print_row("Data set", "Plain LIFT", "LOOStack", "Speed-up", header=True)
    gains = []
    for name in FIVE_SETS:
        plain = plain_cost(name)
        ours = measure(LOOStack(), first_fold(name))
        gains.append(plain.seconds / ours.seconds)
        print_row(name, plain, ours, f"{gains[-1]:.0f}×")
    print_row("geometric mean", "", "", f"{geometric_mean(gains):.0f}×")
    print()
    print_row("Data set", "Gram matrix, factor and inverse", "LOOStack", "Multiple", header=True)
    arts = first_fold("arts")
    bare = measure(_BareAlgebra(), arts)
    ours = measure(LOOStack(), arts)
    print_row("arts", bare, ours, f"{ours.seconds / bare.seconds:.2f}")


def loo_rows() -> None:
    """LOOStack with 100 features and 20 labels, as the rows grow"""
    print_row("Rows", "Landmarks", "Cost", "Its estimate", "µs per row", header=True)
    for n_samples, model in [
        (15_000, LOOStack()),
        (20_000, LOOStack(random_state=0)),
        (200_000, LOOStack(random_state=0)),
        (1_000_000, LOOStack(n_landmarks=1000, random_state=0)),
    ]:
        cost = measure(model, synthetic(n_samples, 100, _SHARES))
        print_row(
            f"{n_samples:,}",
            f"{model._n_landmarks_for(n_samples):,}",
            cost,
            f"{model._peak_bytes(n_samples, 100, len(_SHARES)) / MIB:.0f} MiB",
            f"{1e6 * cost.seconds / n_samples:.0f}",
        )

"""The tests of Demšar (JMLR 7, 2006) across data sets, and t-tests across the folds of one.

Throughout, k is the number of methods and N the number of data sets. All tests are two-sided.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import special, stats

_EXACT_WILCOXON_LIMIT = 100
_PERMUTED_CELLS = 200  # in a larger table, the F distribution is close enough
_MOST_COUNTED = 250_000  # combinations of rank sums in one step of the exact count
_N_PERMUTATIONS = 100_000
N_RESAMPLES = 10_000
# Park and Miller's generator, which the leaderboard's page can repeat in a line of JavaScript.
_MULTIPLIER, _MODULUS = 48_271, 2**31 - 1
FEWEST_RESAMPLED = 6  # on fewer data sets, a bootstrap's interval is far too narrow


@dataclass(frozen=True)
class Friedman:
    chi_square: float
    f: float
    critical_f: float  # of the F distribution, as papers print it
    p: float
    is_permuted: bool  # whether p comes from the permutation distribution instead
    has_ties: bool


@dataclass(frozen=True)
class Difference:
    """``sign`` is 1 if the first method is significantly better, −1 if worse, and else 0."""

    sign: int
    p: float


def rank_rows(gains: pd.DataFrame) -> pd.DataFrame:
    """Ranks within each row. The highest is 1, ties share their average, and NaN has no rank."""
    rows = [_without_noise(row, np.nan_to_num(row)) for row in gains.to_numpy(float)]
    return pd.DataFrame(rows, gains.index, gains.columns, float).rank(axis=1, ascending=False)


def friedman(ranks: np.ndarray, alpha: float) -> Friedman:
    """Friedman's χ² and Iman and Davenport's F_F = (N − 1) χ² / (N (k − 1) − χ²).

    These two are as papers print them, without a correction for ties; p always allows for ties.
    F_F is infinite where all data sets give the same strict order.
    """
    n, k = ranks.shape
    centred = np.rint(2 * ranks - (k + 1)).astype(int)  # doubled, so that half ranks are whole
    spread = _spread(centred)
    largest_spread = n**2 * k * (k**2 - 1) // 3
    chi_square = 3 * spread / (n * k * (k + 1))
    f = math.inf if spread == largest_spread else (n - 1) * spread / (largest_spread - spread)
    critical = float(stats.f.isf(alpha, k - 1, (k - 1) * (n - 1)))
    # A data set on which all methods tie is the same under every permutation, so it is no evidence.
    p, is_permuted = _friedman_p(centred[centred.any(axis=1)])
    has_ties = n * int((centred**2).sum()) < largest_spread
    return Friedman(chi_square, f, critical, p, is_permuted, has_ties)


def _friedman_p(centred: np.ndarray) -> tuple[float, bool]:
    """The chance of so large a spread when each row is permuted, and whether that was counted.

    On a large table it comes from the F distribution instead, with χ² corrected for ties. On a
    small one that rejects too often: 19% of the time at 0.05, for three methods on three data sets.
    """
    n, k = centred.shape
    if n < 2:
        return 1.0, True
    spread = _spread(centred)
    # Ties lower the largest possible spread. Dividing by it is the usual correction for them.
    largest_spread = n * int((centred**2).sum())
    if spread == largest_spread:  # all rows are alike
        _, tie_sizes = np.unique(centred[0], return_counts=True)
        log_n_orders = math.lgamma(k + 1) - special.gammaln(tie_sizes + 1).sum()
        return math.exp((1 - n) * log_n_orders), True
    if n * k > _PERMUTED_CELLS:
        f = (n - 1) * spread / (largest_spread - spread)
        return float(stats.f.sf(f, k - 1, (k - 1) * (n - 1))), False
    rows = sorted(map(tuple, np.sort(centred).tolist()))  # in one order, for the cache
    spreads, chances = _null_spreads(tuple(rows))
    p = min(1.0, float(chances[spreads >= spread].sum()))
    if not p:  # beyond every sampled permutation; so far out, χ²'s tail errs on the safe side
        chi_square = n * (k - 1) * spread / largest_spread
        p = min(1 / _N_PERMUTATIONS, float(stats.chi2.sf(chi_square, k - 1)))
    return p, True


def _spread(centred: np.ndarray) -> int:
    """The sum of the squared column sums, to which χ² is proportional."""
    return int((centred.sum(axis=0) ** 2).sum())


@lru_cache(maxsize=128)
def _null_spreads(rows: tuple[tuple[int, ...], ...]) -> tuple[np.ndarray, np.ndarray]:
    """The sums of squared column sums when each row is permuted, and their chances.

    They are counted exactly where that is quick, and otherwise sampled from a fixed seed.
    """
    sums, chances = _counted_sums(rows) or _sampled_sums(rows)
    spreads, places = np.unique((sums**2).sum(axis=1), return_inverse=True)
    return spreads, np.bincount(places, chances)


def _counted_sums(rows: tuple[tuple[int, ...], ...]) -> tuple[np.ndarray, np.ndarray] | None:
    """All possible column sums and their chances, or None if there are too many to count.

    Rows are added one at a time. The columns' order does not matter, so the sums are kept sorted.
    """
    k = len(rows[0])
    sums = np.array(rows[:1])
    chances = np.ones(1)
    for row in rows[1:]:
        if len(sums) * math.factorial(k) > _MOST_COUNTED:
            return None
        orders = np.array(list(permutations(row)))
        every = np.sort((sums[:, None] + orders).reshape(-1, k))
        # Each row becomes one integer, as NumPy finds equal numbers much faster than equal rows.
        numbers = np.ravel_multi_index((every - every.min(axis=0)).T, np.ptp(every, axis=0) + 1)
        _, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
        sums = every[firsts]
        chances = np.bincount(places, chances.repeat(len(orders))) / len(orders)
    return sums, chances


def _sampled_sums(rows: tuple[tuple[int, ...], ...]) -> tuple[np.ndarray, np.ndarray]:
    generator = np.random.default_rng(0)
    sums = np.zeros((_N_PERMUTATIONS, len(rows[0])), dtype=np.int64)
    for row in rows:
        sums += generator.permuted(np.broadcast_to(row, sums.shape), axis=1)
    return sums, np.full(_N_PERMUTATIONS, 1 / _N_PERMUTATIONS)


def bonferroni_dunn_cd(k: int, n: int, alpha: float) -> float:
    """The gap in average rank at which a method differs from the control."""
    return float(-special.ndtri(alpha / (2 * (k - 1)))) * _rank_error(k, n)


def bonferroni_dunn_p(gap: float, k: int, n: int) -> float:
    return min(1.0, 2 * (k - 1) * float(special.ndtr(-abs(gap) / _rank_error(k, n))))


@cache
def nemenyi_cd(k: int, n: int, alpha: float) -> float:
    """The gap in average rank at which any two methods differ."""
    quantile = float(stats.studentized_range.ppf(1 - alpha, k, np.inf))
    return quantile / math.sqrt(2) * _rank_error(k, n)


@cache
def nemenyi_p(gap: float, k: int, n: int) -> float:
    return float(stats.studentized_range.sf(abs(gap) * math.sqrt(2) / _rank_error(k, n), k, np.inf))


def groups_within(sorted_ranks: list[float], cd: float) -> list[tuple[int, int]]:
    """The first and last index of each longest run of two or more ranks less than ``cd`` apart."""
    groups: list[tuple[int, int]] = []
    for first, rank in enumerate(sorted_ranks):
        last = max(i for i, other in enumerate(sorted_ranks) if other - rank < cd)
        if last > first and (not groups or last > groups[-1][1]):
            groups.append((first, last))
    return groups


def wilcoxon(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """The signed-rank test: W⁺ − W⁻, positive if ``a`` tends to be larger, and p.

    Equal pairs are dropped. Up to 100 pairs p is exact, with tied differences too.
    """
    differences = _without_noise(a - b, np.append(a, b))
    differences = differences[differences != 0]
    if not differences.size:
        return 0.0, 1.0
    ranks = stats.rankdata(np.abs(differences))
    balance = float(ranks @ np.sign(differences))
    if len(ranks) > _EXACT_WILCOXON_LIMIT:
        return balance, 2 * float(special.ndtr(-abs(balance) / np.linalg.norm(ranks)))
    # The distribution of 2·W⁺, an integer, over the equally likely signs, one rank at a time.
    chances = np.zeros(round(2 * ranks.sum()) + 1)
    chances[0] = 1
    for rank in ranks:
        chances = (chances + np.roll(chances, round(2 * rank))) / 2
    return balance, min(1.0, 2 * float(chances[: round(ranks.sum() - abs(balance)) + 1].sum()))


def wilcoxon_holm(pairs: Iterable[tuple[np.ndarray, np.ndarray]], alpha: float) -> list[Difference]:
    """A signed-rank test for each pair of gains, with p adjusted by Holm's method over them all."""
    tests = [wilcoxon(a, b) for a, b in pairs]
    adjusted = holm([p for _, p in tests])
    return [
        Difference(int(np.sign(balance)) if p < alpha else 0, p)
        for (balance, _), p in zip(tests, adjusted, strict=True)
    ]


def holm(p_values: list[float]) -> list[float]:
    """Holm's step-down adjustment: the i-th smallest of m is multiplied by m − i + 1."""
    order = np.argsort(p_values)
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(stepped), 1)[np.argsort(order)].tolist()


def can_wilcoxon_reject(n: int, n_tests: int, alpha: float) -> bool:
    """Whether winning on all N data sets would be significant, after Holm's correction."""
    return n_tests * 2.0 ** (1 - n) < alpha


def bootstrap(values: pd.DataFrame) -> pd.DataFrame:
    """For each column: its mean, and the low and high end of a 95% percentile interval.

    The rows, which are data sets, are resampled. NaN is left out of each mean.
    """
    n = len(values)
    numbers = values.fillna(0).to_numpy(float)
    is_known = values.notna().to_numpy()
    sums, counts = np.zeros((2, N_RESAMPLES, values.shape[1]))
    states = _generator_states(n)
    for _ in range(n):
        states = states * _MULTIPLIER % _MODULUS
        sums += numbers[states % n]
        counts += is_known[states % n]
    ends = pd.DataFrame(sums, columns=values.columns).div(counts).quantile([0.025, 0.975])
    ends = ends.set_axis(["low", "high"]).T.where(values.count() >= FEWEST_RESAMPLED, axis=0)
    return ends.assign(mean=values.mean())[["mean", "low", "high"]].round(9)


@cache
def _generator_states(n: int) -> np.ndarray:
    """The random generator's state at the start of each resample of N draws, from the seed 1."""
    return np.array([pow(_MULTIPLIER, i * n, _MODULUS) for i in range(N_RESAMPLES)], np.int64)


def paired_t_test(a: np.ndarray, b: np.ndarray, test_to_train: float = 0.0) -> tuple[float, float]:
    """The mean of ``a − b`` over J folds, and p.

    With ``test_to_train`` = n_test / n_train this is the corrected resampled t-test of Nadeau and
    Bengio (2003), whose variance s² (1/J + n_test/n_train) allows for overlapping training sets.
    """
    differences = _without_noise(a - b, np.append(a, b))
    mean = float(differences.mean())
    if np.ptp(differences) == 0:
        # t is undefined, so p is the chance that all J differences have one sign.
        return mean, 2.0 ** (1 - len(a)) if mean else 1.0
    error = math.sqrt(differences.var(ddof=1) * (1 / len(a) + test_to_train))
    return mean, 2 * float(special.stdtr(len(a) - 1, -abs(mean) / error))


def _rank_error(k: int, n: int) -> float:
    return math.sqrt(k * (k + 1) / (6 * n))


def _without_noise(values: np.ndarray, sized_like: np.ndarray) -> np.ndarray:
    """Keep 12 digits, so that the order of a summation neither makes nor breaks a tie."""
    size = float(np.abs(sized_like).max(initial=0)) or 1.0
    return np.round(values, min(300, 12 - math.ceil(math.log10(size))))

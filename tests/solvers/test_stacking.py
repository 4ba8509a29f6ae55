"""Level two's shortcuts for many labels, against its own exact forms."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import expit

from sence_bench.solvers import stacking
from sence_bench.solvers.stacking import Corrections, SharedModel

_RNG = np.random.default_rng(0)
SCORES = expit(_RNG.normal(size=(600, 3)) @ _RNG.normal(size=(3, 60)) - 4)
KNOWN = _RNG.random(SCORES.shape) < 0.9
Y = (_RNG.random(SCORES.shape) < SCORES) & KNOWN


def probabilities():
    return expit(SharedModel().fit([SCORES], Y, KNOWN).log_odds([SCORES]))


def test_blocks_of_rows_change_nothing(monkeypatch):
    expected = probabilities()
    monkeypatch.setattr(stacking, "_PAIRS_IN_BLOCK", 5000)
    assert_allclose(probabilities(), expected)


def test_a_sample_of_the_pairs_teaches_nearly_the_same(monkeypatch):
    expected = probabilities()
    monkeypatch.setattr(stacking, "MOST_PAIRS", 0)
    monkeypatch.setattr(stacking, "_SAMPLED_PAIRS", 8000)
    chosen, counts = stacking._pairs_to_learn_from(SCORES, Y, KNOWN)
    assert chosen.sum() < 8500
    assert not chosen[~KNOWN].any()
    assert_allclose(counts.sum(), KNOWN.sum(), rtol=0.05)
    assert np.abs(probabilities() - expected).mean() < 0.05 * expected.mean()


def test_approximate_principal_axes_give_nearly_the_same_corrections(monkeypatch):
    def corrected():
        log_odds = np.full(SCORES.shape, -3.0)
        return Corrections().fit(SCORES, log_odds, Y, KNOWN).corrected(SCORES, log_odds)

    expected = corrected()
    monkeypatch.setattr(stacking, "_MOST_LABELS_FOR_EXACT_AXES", 0)
    assert_allclose(corrected(), expected, atol=0.01)

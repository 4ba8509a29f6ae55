import pytest

from scripts.claims import (
    COMPARABLE,
    LLRD_ALGORITHMS,
    LLRD_CLAIMS,
    LLRD_DATASETS,
    SENCE_CLAIMS,
    claims_page,
)
from scripts.verdicts import FAILS, HOLDS, UNCONFIRMED, UNTESTABLE, judge
from tests.synthetic_folds import STAND_INS, run, sweep_runs, write_folds

pytestmark = pytest.mark.slow

BEST_FIRST = ["sence", "lift", "liftace", "llsf", "mlsf", "wrap", "lplc"]


def ordered(datasets, algorithms):
    return [run(d, a, 0.1 + i / 10, n_folds=4) for d in datasets for i, a in enumerate(algorithms)]


def outcomes(root, study, runs):
    write_folds(root / study, *runs)
    claims = [claim for claim in SENCE_CLAIMS + LLRD_CLAIMS if claim.study == study]
    return [[v.outcome for v in finding.verdicts.values()] for finding in judge(claims, root)]


@pytest.mark.parametrize(
    ("step", "outcome", "of_reconstruction"), [(1, HOLDS, HOLDS), (-1, FAILS, UNCONFIRMED)]
)
def test_verdicts_follow_the_results(tmp_path, step, outcome, of_reconstruction):
    runs = ordered([*COMPARABLE, *STAND_INS], BEST_FIRST[::step])
    expected = [HOLDS, *[outcome] * 4, of_reconstruction, outcome, outcome]  # the sixth names WRAP
    assert outcomes(tmp_path, "sence_paper", runs) == [[each] * 2 for each in expected]
    runs = ordered(LLRD_DATASETS, LLRD_ALGORITHMS[::step])
    assert outcomes(tmp_path, "llrd_paper", runs) == [[HOLDS]] + [[of_reconstruction]] * 5


def test_an_unfinished_stand_in_blocks_only_the_verdict_that_needs_it(tmp_path):
    *runs, last = ordered([*COMPARABLE, *STAND_INS], BEST_FIRST)
    assert outcomes(tmp_path, "sence_paper", [*runs, last[:1]])[1] == [HOLDS, UNTESTABLE]
    page = claims_page(tmp_path)
    assert "LPLC on society (1 of 4 folds)" in page
    assert "The study llrd_paper has not been run." in page
    assert "our reconstruction of WRAP" in page


def test_one_loss_to_an_ablation_is_enough(tmp_path):
    runs = ordered(["cal500", "emotions", "scene", "yeast", "arts", "health"], ["sence", "sence_g"])
    runs += ordered(["reference"], ["sence_g", "sence"])
    runs += [run(rows[0]["dataset"], "sence_k", 0.5, n_folds=4) for rows in runs[::2]]
    assert outcomes(tmp_path, "sence_ablations", runs) == [[HOLDS, FAILS]]


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (lambda ratio, count: 0.2 + 0.1 * (ratio < 0.4), [[HOLDS], [HOLDS]]),
        (lambda ratio, count: 0.2 + 0.1 * (ratio < 0.5), [[HOLDS], [FAILS]]),
        (lambda ratio, count: 0.2 + 0.1 * (count == 1), [[FAILS], [HOLDS]]),
    ],
)
def test_flatness(tmp_path, loss, expected):
    ratios = [tenths / 10 for tenths in range(1, 11)]
    runs = sweep_runs(["emotions", "image", "yeast"], loss, ratios, range(1, 11))
    assert outcomes(tmp_path, "sence_sensitivity", runs) == expected


def test_the_searches_are_set_beside_the_defaults(tmp_path):
    sets = ["flags", "emotions"]
    runs = ordered(sets, LLRD_ALGORITHMS)  # losses of 0.1 to 0.7
    write_folds(tmp_path / "llrd_paper", *runs)
    assert "there is no run of llrd_tuned at its defaults" in claims_page(tmp_path)
    losses = {"llrd_tuned": 0.45, "mlfe_tuned": 0.2, "ml2_tuned": 0.3, "reliab_tuned": 0.05}
    runs += [run(d, name, loss, n_folds=4) for d in sets for name, loss in losses.items()]
    write_folds(tmp_path / "llrd_paper", *runs)
    rows = [row.strip("| ").split(" | ") for row in claims_page(tmp_path).splitlines()[-7:]]
    assert rows[0][1:] == [*["0.900 → 0.550"] * 4, "0/0/12", "1.00 → 4.00"]
    assert [row[5] for row in rows[1:5]] == ["0/12/0", "0/12/0", "12/0/0", ""]
    assert rows[6][1:] == [*["0.300"] * 4, "", "7.00 → 7.00"]

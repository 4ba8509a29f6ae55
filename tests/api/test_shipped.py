"""A user's folds beside those that come with the package."""

from collections import Counter

import pytest

from sence_bench import load_results
from sence_bench._utils import resources
from sence_bench._utils.errors import InputError
from sence_bench.cli import main
from sence_bench.results.shipped import refit_command, suite_algorithms, suite_limits, with_shipped
from tests.synthetic_folds import as_read, run, write_folds


@pytest.fixture
def out(tmp_path, monkeypatch):
    """The shipped ``core`` has LIFT and SENCE on the sets a, b and c."""
    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path / "shipped")
    monkeypatch.chdir(tmp_path)
    runs = [run(d, a, loss) for d in "abc" for a, loss in {"lift": 0.3, "sence": 0.2}.items()]
    write_folds(tmp_path / "shipped/core", *runs)
    return tmp_path / "out"


@pytest.mark.slow
def test_only_shared_sets_are_kept_and_the_rest_is_named(out):
    own = [run(d, "mine", 0.25, scaling="none") for d in "abz"]
    results = load_results(write_folds(out, *own, run("a", "mine", n_folds=3)), shipped="core")
    assert (set(results.folds.dataset), len(results.folds)) == ({"a", "b"}, 60)
    assert results.ranks().coverage.to_dict() == {"sence": 1, "mine": 2, "lift": 3}
    assert results.notes[:3] == [
        "Left out, because core does not have these data sets: z.",
        "Some runs of mine on a do not follow the protocol of core, and are left out.",
        "These results cover 2 of the 3 data sets of core.",
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data_hash": "other"}, "its data are not the same"),
        ({"seed": 1}, "its folds are not the same"),
        ({"n_folds": 5}, "cv.folds=5 where they have 10"),
        ({"ties": "matlab"}, "metrics.ties=matlab where they have strict"),
        ({"noise.kind": "flip", "noise.level": 0.1}, "noise.kind=flip where they have none"),
    ],
)
def test_another_protocol_is_refused_with_the_command_to_rerun(out, change, cause):
    write_folds(out, run("a", "mine"), run("b", "mine", **change))
    with pytest.raises(InputError, match=f"mine on b .*{cause}.*experiment=core algorithm=mine"):
        load_results(out, shipped="core")


def test_the_hashes_of_format_2_decide_where_both_have_them(out):
    def hashed(algorithm, **columns):
        return run("a", algorithm, format_version=2, title=algorithm, **columns)

    write_folds(resources.RESULTS_DIR / "core", hashed("lift", content_hash="x", fold_hash="f"))
    moved = hashed("mine", content_hash="x", fold_hash="f", data_hash="new", split="new")
    assert len(load_results(write_folds(out, moved), shipped="core").folds) == 20
    for columns in (
        {"content_hash": "y", "fold_hash": "f"},
        {"content_hash": "x", "fold_hash": "g"},
    ):
        with pytest.raises(InputError, match="are not the same"):
            load_results(write_folds(out, hashed("mine", **columns)), shipped="core")


def test_what_is_not_there_is_said_plainly(out):
    write_folds(out, run("z", "mine"))
    for name, message in {
        "core": "shares no data set",
        "large": "no results for large yet",
        "../core": "choose from applied, holdout, core, large, sence_paper",
    }.items():
        with pytest.raises(InputError, match=message):
            load_results(out, shipped=name)


def test_folds_of_the_other_suite_are_pointed_to_it(out):
    write_folds(resources.RESULTS_DIR / "large", run("z", "lift"))
    with pytest.raises(InputError, match="use --suite large or --shipped large"):
        load_results(write_folds(out, run("z", "mine")), shipped="core")
    with pytest.raises(InputError, match="experiment=core algorithm=mine"):
        load_results(write_folds(out, run("z", "mine", n_folds=5)), shipped="core")


@pytest.mark.slow
def test_a_report_of_the_shipped_results_alone_goes_to_the_working_directory(out):
    assert main(["report", "--shipped", "core", "--datasets", "a", "--metrics", "coverage"]) == 0
    assert "LIFT" in (out.parent / "report/tables/scores.md").read_text("utf-8")
    assert [path.name for path in (resources.RESULTS_DIR / "core").iterdir()] == ["folds.csv"]


@pytest.mark.slow
def test_the_option_of_a_report_adds_them_too(out):
    results = load_results(write_folds(out, run("a", "mine")))
    page = results.report(shipped="core", metrics="coverage").read_text("utf-8")
    assert "SENCE" in page
    assert "cover 1 of the 3 data sets" in page


@pytest.mark.usefixtures("real_data")
@pytest.mark.slow
def test_a_new_method_meets_the_real_shipped_folds_and_nothing_else_is_fitted(workspace):
    words = ["--config-dir", "conf", "experiment=core", "dataset=flags", "algorithm=toy"]
    assert workspace.run(*words, defaults=()).fits == len(workspace.records()) == 10
    folds = load_results("out", shipped="core").folds
    assert {"toy", "llsf", "kernel_ridge"} <= set(folds.algorithm)
    assert folds.fold_hash.nunique() == 10
    with pytest.raises(InputError, match=r"metrics\.ties=strict where they have matlab"):
        load_results("out", shipped="sence_paper")
    workspace.run(*words, "metrics.ties=matlab", defaults=())
    assert "sence" in set(load_results("out", shipped="sence_paper").folds.algorithm)


def test_only_the_users_methods_are_suspected_of_mixing_versions(out):
    def mixed(algorithm):
        return [run(d, algorithm, code_hash=d) for d in "ab"]

    write_folds(resources.RESULTS_DIR / "core", *mixed("lift"))
    (note,) = load_results(write_folds(out, *mixed("mine")), shipped="core").notes
    assert note.startswith("mine mixes 2 versions")


def ship(name, datasets, **columns):
    runs = [run(d, a, **columns) for d in datasets for a in ("lift", "sence")]
    write_folds(resources.RESULTS_DIR / name, *runs)


def test_suites_of_one_protocol_are_pooled_with_their_limits(out):
    ship("holdout", "hi")
    own = run("a", "mine", 0.01), run("h", "mine", 0.01, fit_seconds=601)
    results = load_results(write_folds(out, *own), shipped="holdout, core")
    assert set(results.folds.dataset) == {"a", "h"}
    assert results.ranks().coverage["mine"] == (1 + 3) / 2
    assert not any("Warning" in note for note in results.notes)
    assert set(load_results(shipped="core,holdout,core").folds.dataset) == set("abchi")


def test_suites_that_differ_in_protocol_are_pooled_with_a_warning(out):
    ship("holdout", "hi", n_folds=3)
    _, (warning,) = with_shipped([], "holdout,core")
    assert warning.startswith("Warning: the pooled suites differ in protocol: cv.folds is 3 in ")
    assert with_shipped(as_read(run("a", "mine")), "holdout,core")[1] == []
    with pytest.raises(InputError, match=r"mine on h .* cv\.folds=10 where they have 3"):
        with_shipped(as_read(run("a", "mine"), run("h", "mine")), "holdout,core")


def test_suites_that_share_data_under_any_name_are_not_pooled(out):
    ship("holdout", "ah")
    with pytest.raises(InputError, match="both have the data of a, which would count twice"):
        with_shipped([], "holdout,core")
    ship("holdout", "h", content_hash="same")
    ship("large", "z", content_hash="same")
    with pytest.raises(InputError, match="both have the data of z"):
        with_shipped([], "holdout,large")


def test_suites_with_other_limits_are_not_pooled(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "CONF_DIR", tmp_path)
    (tmp_path / "experiment").mkdir()
    for suite, seconds in {"core": 600, "large": 60}.items():
        config = f"settings: {{timeout: {seconds}, tuned_timeout: 3600, memory_gib: 8}}"
        (tmp_path / f"experiment/{suite}.yaml").write_text(config)
    with pytest.raises(InputError, match="limits of time or memory differ"):
        suite_limits("core,large")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (
            "core,cor",
            "'cor'; choose from applied, holdout, core, large, sence_paper, noise, learning",
        ),
        ("core,", "''; choose from"),
        ("core,noise", "noise cannot be pooled; only applied, holdout, core and large can"),
    ],
)
def test_a_bad_name_is_refused_with_the_valid_ones(name, message):
    with pytest.raises(InputError, match=message):
        with_shipped([], name)


def test_the_command_to_refit_names_the_methods_unless_they_are_all():
    assert "experiment=core algorithm=lift,sence output" in refit_command("core", ["lift", "sence"])
    assert "experiment=core output" in refit_command("core", suite_algorithms("core"))


def noisy(algorithm, kind, level, **columns):
    return run("a", algorithm, **{"noise.kind": kind, "noise.level": level}, **columns)


def test_a_sweep_of_noise_stands_beside_every_stored_level(out):
    stored = [("none", None), ("missing", 0.3), ("partial", 1)]
    write_folds(resources.RESULTS_DIR / "noise", *(noisy("lift", *level) for level in stored))
    swept = [("missing", 0), ("flip", 0), ("missing", 0.1), ("missing", 0.3)]
    rows, notes = with_shipped(as_read(*(noisy("mine", *level) for level in swept)), "noise")
    counts = Counter((row["algorithm"], row["noise.kind"], row["noise.level"]) for row in rows)
    expected = [("mine", *level) for level in [stored[0], *swept[2:]]]
    expected += [("lift", *level) for level in stored]
    assert counts == dict.fromkeys(expected, 10)
    assert notes == ["No shipped method ran with noise.kind=missing noise.level=0.1."]
    with pytest.raises(InputError, match=r"flip .* have only noise\.kind=none, .*experiment=noise"):
        with_shipped(as_read(noisy("mine", "flip", 0.1)), "noise")
    with pytest.raises(InputError, match="its folds are not the same"):
        with_shipped(as_read(noisy("mine", "missing", 0.3, seed=1)), "noise")


def test_a_learning_curve_may_differ_in_its_share_and_in_nothing_else(out):
    def curve(algorithm):
        return [run("a", algorithm, **{"cv.train_share": share}) for share in (0.1, 1)]

    write_folds(resources.RESULTS_DIR / "learning", *curve("lift"))
    rows, notes = with_shipped(as_read(*curve("mine")), "learning")
    assert (len(rows), notes) == (40, [])
    assert suite_limits("learning") == suite_limits("core")
    with pytest.raises(InputError, match=r"noise\.kind=flip where they have none"):
        with_shipped(as_read(noisy("mine", "flip", 0.1)), "learning")

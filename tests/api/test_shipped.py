"""A user's folds beside those that come with the package."""

import pytest

from sence_bench import load_results
from sence_bench._utils import resources
from sence_bench._utils.errors import InputError
from sence_bench.cli import main
from tests.synthetic_folds import run, write_folds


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
        "../core": "choose from holdout, core, large, sence_paper",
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

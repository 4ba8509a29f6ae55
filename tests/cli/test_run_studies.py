from collections import Counter

import pytest

from sence_bench._utils.errors import InputError
from sence_bench.config.files import Configs
from sence_bench.config.overrides import parse_overrides
from sence_bench.config.resolution import resolve

CONFIGS = Configs()
SIZES = {
    "demo": 2,
    "sence_paper": 18 * 7,
    "sence_base_learners": 8 * 4 * 3,
    "sence_ablations": 8 * 3,
    "sence_sensitivity": 3 * 10 * 10,
    "sence_timing": 5 * 7,
    "equal_ratio": 12 * 2 * 2,
    "controls": 18 * 2,
    "sence_misses": 3 * 2 + 4 * 2 * 2,
    "sence_learner_misses": 5 * 6,
    "stability": 8 * 7 * 5,
}


def jobs_of(command, configs=CONFIGS):
    return resolve(parse_overrides(command.split(), True, configs), configs).jobs


@pytest.mark.slow
@pytest.mark.parametrize(("study", "size"), SIZES.items())
def test_every_shipped_study_resolves_and_uses_the_papers_folds(study, size):
    jobs = jobs_of(f"experiment={study}")
    assert len(jobs) == size
    assert {job.protocol.ties for job in jobs} == {"strict" if study == "demo" else "matlab"}
    assert all(job.protocol.shuffle == (job.dataset not in ("enron", "corel5k")) for job in jobs)
    for job in jobs if study != "sence_misses" else ():
        assert (job.method.variant == "variant=by_size") == (job.method.algorithm == "lplc")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "size", "ties"),
    [
        ("llrd_paper", 13 * 8 + 2 * 5, "strict"),
        ("llrd_ties", 13 * 2, "matlab"),
        ("noise", 14 * 5 * 5, "strict"),
    ],
)
def test_the_other_studies_take_no_folds_or_pca_from_the_sence_paper(study, size, ties):
    jobs = jobs_of(f"experiment={study}")
    assert len(jobs) == size
    assert {(job.protocol.ties, job.protocol.shuffle) for job in jobs} == {(ties, True)}
    assert not {job.dataset for job in jobs} & {"llog", "slashdot", "corel5k"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "n_sets", "n_methods"),
    [("applied", 16, 44), ("holdout", 12, 44), ("core", 14, 34), ("large", 10, 13)],
)
def test_a_suite_takes_nothing_from_a_paper(workspace, suite, n_sets, n_methods):
    jobs = jobs_of(f"experiment={suite}")
    assert len(jobs) == n_sets * n_methods
    assert {(j.protocol.ties, j.protocol.shuffle, j.protocol.cv_seed) for j in jobs} == {
        ("strict", True, 0)
    }
    assert {j.method.description for j in jobs if j.method.variant} == {"lift (ratio=0.4)"}
    assert {j.protocol.scaling for j in jobs if j.method.algorithm == "llsf"} == {"minmax"}
    # Like LIFT, LIFTACE has a ratio. As a newcomer's config, it must keep its own.
    workspace.write("conf/algorithm/mine.yaml", "defaults: [liftace, _self_]")
    own = jobs_of(f"experiment={suite} algorithm=mine", Configs([workspace.path / "conf"]))
    assert [job.method.params["ratio"] for job in own] == [0.1] * n_sets


def test_the_timing_study_has_one_worker_unless_the_user_says_otherwise():
    for words, n_jobs in [([], 1), (["n_jobs=2"], 2)]:
        overrides = parse_overrides(["experiment=sence_timing", *words], False, CONFIGS)
        assert resolve(overrides, CONFIGS).n_jobs == n_jobs


def test_a_data_sets_scaling_holds_per_method_and_the_users_wins():
    jobs = jobs_of("dataset=cal500,yeast algorithm=sence,llsf")
    assert [job.protocol.scaling for job in jobs] == ["minmax", "none", "none", "minmax"]
    jobs = jobs_of("experiment=sence_paper dataset=enron scaling=standard cv.shuffle=true")
    assert {(job.protocol.scaling, job.protocol.shuffle) for job in jobs} == {("standard", True)}


def test_the_pca_sets_are_not_scaled_for_the_sence_papers_methods():
    jobs = jobs_of("experiment=sence_paper dataset=llog,slashdot,corel5k")
    assert {job.protocol.scaling for job in jobs} == {"none"}
    jobs = jobs_of("dataset=llog,llog_raw algorithm=lplc,llrd")
    assert [job.protocol.scaling for job in jobs] == ["none", "minmax", "minmax", "minmax"]


@pytest.mark.slow
def test_overrides_narrow_a_study_or_bring_something_new_into_it():
    def count(command):
        return Counter(job.method.algorithm for job in jobs_of(f"experiment={command}"))

    assert count("sence_paper algorithm=lift") == {"lift": 18}
    assert count("llrd_paper algorithm=llrd_tuned_rank") == {"llrd_tuned_rank": 2}
    assert "llrd_tuned_rank" not in count("llrd_paper dataset=yeast")
    assert count("sence_sensitivity dataset=flags algorithm.ratio=0.4") == {"sence": 10}
    assert count("sence_sensitivity algorithm=mlknn") == {"mlknn": 3}
    with pytest.raises(InputError, match="no block of the study"):
        count("llrd_paper algorithm=llrd_tuned_rank dataset=yeast")


def test_the_more_particular_setting_of_a_study_wins(workspace):
    study = """
settings: {cv: {folds: 2}}
dataset_settings:
  flags: {cv.folds: 3, method_settings: {llsf: {cv.folds: 5}}}
method_settings:
  llsf: {cv.folds: 4}
blocks:
  - {dataset: [yeast, flags], algorithm: [mlknn, llsf]}
  - {dataset: flags, algorithm: llsf, cv.folds: [6, 7]}
"""
    workspace.write("conf/experiment/mine.yaml", study)
    jobs = jobs_of("experiment=mine", Configs([workspace.path / "conf"]))
    assert [job.protocol.n_folds for job in jobs] == [2, 4, 3, 5, 6, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("block: []", "did you mean blocks?"),
        ("blocks: {dataset: flags}", "blocks must be a list"),
        ("blocks: [{datasets: flags}]", "block 1: no key 'datasets'"),
        ("blocks: [{dataset: []}]", "is empty"),
        ("blocks: [{algorithm: llsf, algorithm.ration: 1}]", "no parameter 'ration'"),
        ("blocks: [{admits_others: 0}]", "must be true or false"),
        ("blocks: [{n_jobs: 1}]", "belongs under settings"),
        ("method_settings: {lpcl: {scaling: none}}", "did you mean lplc?"),
        ("dataset_settings: {enrno: {scaling: none}}", "did you mean enron?"),
        ("# @package _global_\nsed: 1", "did you mean seed?"),
        ("# @package other\nseed: 1", "@package"),
        ("method_settings: {lift: {n_jobs: 1}}", "cannot be set for a single data set or method"),
    ],
)
def test_a_mistake_in_a_study_is_named(workspace, text, message):
    workspace.write("conf/experiment/mine.yaml", text)
    result = workspace.run("--config-dir", "conf", "experiment=mine", defaults=())
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert message in result.err


@pytest.mark.slow
def test_a_set_that_is_not_available_is_named_and_fails_nothing(workspace):
    result = workspace.run("dataset=toy,nus_wide_c")
    assert (result.status, len(workspace.rows())) == (0, 3)
    assert "nus_wide_c is not run" in result.err


@pytest.mark.parametrize("suite", ["core", "large"])
def test_a_suites_folds_are_the_same_under_any_seed(suite):
    jobs = jobs_of(f"experiment={suite} algorithm=llsf seed=3")
    assert {(job.protocol.seed, job.protocol.cv_seed) for job in jobs} == {(3, 0)}

"""The papers' studies keep LIBSVM's sigmoid, and still call their methods by the plain names."""

import pytest

from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve


def methods_of(study, **sweep):
    request = Request(experiments=[study], sweep={"dataset": ["emotions"], **sweep})
    return [job.method for job in resolve(request, Configs()).jobs]


@pytest.mark.parametrize(
    ("study", "sigmoid"), [("sence_paper", "libsvm"), ("llrd_paper", "libsvm"), ("noise", None)]
)
def test_only_the_papers_studies_ask_for_libsvms_rule_whatever_the_learner(study, sigmoid):
    methods = methods_of(study, algorithm=["lift"], base_learner=["svm", "libsvm", "knn"])
    assert {(method.params.get("sigmoid"), method.variant) for method in methods} == {(sigmoid, "")}


def test_a_method_without_the_parameter_runs_in_a_papers_study():
    (method,) = methods_of("sence_paper", algorithm=["ecc"])
    assert "sigmoid" not in method.config


def test_a_sweep_over_the_rule_gives_two_names():
    sweep = {"algorithm": ["lift"], "algorithm.sigmoid": ["libsvm", "rising"]}
    names = [method.description for method in methods_of("sence_paper", **sweep)]
    assert names == ["lift", "lift (sigmoid=rising)"]

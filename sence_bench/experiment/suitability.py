"""Whether a method can take a data set as it is, and what it gets instead."""

from dataclasses import replace

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.inputs import Input, can_use, input_of
from sence_bench.experiment.job import Job
from sence_bench.model.building import build
from sence_bench.model.preprocessing import N_TEXT_COMPONENTS


def with_rule_for_unknown(job: Job, has_unknown: bool) -> Job:
    """The job, with ``unknown=negative`` only if its method will really train that way."""
    config = job.method.config
    if not has_unknown or not config or can_use(build(config, seed=0), "known"):
        return replace(job, protocol=replace(job.protocol, unknown=None))
    if job.protocol.unknown is None:
        raise InputError(
            f"{job.dataset} has unknown labels, which {job.method.description} cannot leave out; "
            "train it on them as 0 with unknown=negative, or choose a method such as loo_stack"
        )
    return job


def gets_reduced_text(job: Job, n_tfidf: int) -> bool:
    config = job.method.config
    is_wide = n_tfidf > N_TEXT_COMPONENTS
    return is_wide and bool(config) and input_of(build(config, seed=0)) is Input.DENSE


def reduction_note(job: Job) -> str:
    return (
        f"{job.method.description} needs dense features, so it gets the text's TF-IDF reduced to "
        f"{N_TEXT_COMPONENTS} components by SVD"
    )

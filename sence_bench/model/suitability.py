"""Whether a method can take a data set as it is, and what it gets instead."""

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.inputs import Input, can_use, input_of
from sence_bench.data.dataset import Dataset
from sence_bench.model.building import Config, build
from sence_bench.model.preprocessing import N_TEXT_COMPONENTS


def leaves_out_unknown(estimator: Config) -> bool:
    return can_use(build(estimator, seed=0), "known")


def unknown_labels_refusal(data: str, method: str) -> InputError:
    return InputError(
        f"{data} has unknown labels, which {method} cannot leave out; train it on them as 0 with "
        "unknown=negative, or choose a method such as loo_stack"
    )


def n_tfidf_columns(dataset: Dataset) -> int:
    if dataset.table is None or dataset.encoder is None:
        return 0
    return int((dataset.encoder.column_kinds() == "tfidf").sum())


def gets_reduced_text(estimator: Config, n_tfidf: int) -> bool:
    """Whether the TF-IDF is too wide for a method that needs dense features."""
    return n_tfidf > N_TEXT_COMPONENTS and input_of(build(estimator, seed=0)) is Input.DENSE


def reduction_note(method: str) -> str:
    return (
        f"{method} needs dense features, so it gets the text's TF-IDF reduced to "
        f"{N_TEXT_COMPONENTS} components by SVD"
    )

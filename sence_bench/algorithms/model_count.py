"""The limit on ensembles whose size grows faster than the data."""

from typing import Any

from sence_bench.errors import InputError

MAX_MODELS = 200_000


def check_model_count(estimator: Any, count: int, remedy: str) -> None:
    if count > MAX_MODELS:
        raise InputError(
            f"{type(estimator).__name__} would need {count:,} models, and the limit is "
            f"{MAX_MODELS:,}; {remedy}"
        )

"""The user's own metrics: every file in a ``--config-dir``'s folder ``metric``."""

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest
from sence_bench.config.files import Configs
from sence_bench.config.settings import unknown
from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.metrics import METRICS, Metric
from sence_bench.model.building import import_target
from sence_bench.results.columns import is_free_metric_name
from sence_bench.results.own_metrics import check_signature, own_metric

_KEYS = ("function", "title", "direction")


def own_metrics(configs: Configs) -> list[Metric]:
    return [_own_metric(name, configs) for name in configs.names("metric")]


def _own_metric(name: str, configs: Configs) -> Metric:
    where = f"metric/{name}.yaml"
    if name in METRICS:
        raise InputError(
            f"{where}: rename it, such as to own_{name}.yaml, or remove it; {name} is a built-in "
            "metric, which every run stores"
        )
    if not is_free_metric_name(name):
        raise InputError(
            f"{where}: rename it; a metric's name has up to 40 small letters, digits and _, starts "
            "with a letter, and is not one of the columns of folds.csv"
        )
    config = configs.load("metric", name)
    odd = [key for key in config if key not in _KEYS]
    if odd:
        raise InputError(f"{where}: {unknown('key', odd[0], _KEYS)}")
    direction = config.get("direction")
    target = config.get("function")
    if direction not in ("higher", "lower"):
        raise InputError(f"{where} needs a line 'direction: higher' or 'lower', for the better one")
    if not isinstance(target, str):
        raise InputError(f"{where} needs a line 'function: module.name'")
    try:
        function = import_target(target)
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise InputError(
            f"{where}: cannot import {target} ({type(error).__name__}: {error}); its module must "
            "be installed, or lie in the working directory or the --config-dir"
        ) from error
    try:
        check_signature(function)
    except (TypeError, ValueError):
        raise InputError(
            f"{where}: {target} must be a function of Y, scores and labels, and may also take "
            "probabilities, Y_train and known=None"
        ) from None
    code = CodeIndex().of_modules([target.rpartition(".")[0], function.__module__])
    title = " ".join(str(config.get("title") or "").split()) or name
    return own_metric(name, title, direction, digest(target, code.hash), function)

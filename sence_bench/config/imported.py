"""From the config of ``algorithm=imported`` and the user's values to a checked ``Method``."""

from collections.abc import Collection
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench.config.methods import Choice
from sence_bench.config.settings import REMOVED, Values, unknown
from sence_bench.experiment.importing import IMPORTED
from sence_bench.experiment.job import Method

_KEYS = ("path", "name", "threshold")


def imported_method(algorithm: Choice, values: Values, taken: Collection[str]) -> Method:
    """A method with a name goes by that alone, and one without by its path.

    ``taken`` holds the names of the methods that are fitted here.
    """
    given = {k: v for k, v in (algorithm.config | values).items() if v not in (None, REMOVED)}
    target, title = given.pop("_target_"), given.pop("_title_", None)
    if odd := [key for key in given if key not in _KEYS]:
        raise InputError(f"{algorithm.name} has {unknown('parameter', odd[0], _KEYS)}")
    if not isinstance(given.get("path"), str | int):
        raise InputError(f"{algorithm.name} needs algorithm.path, the directory of the scores")
    path, name = Path(str(given["path"])).as_posix(), str(given.get("name", algorithm.name)).strip()
    if not name or (name != algorithm.name and name.lower() in taken):
        raise InputError(f"algorithm.name must differ from the configs' names, unlike {name!r}")
    params: Values = {"path": path} if name == IMPORTED else {}
    if (threshold := given.get("threshold")) is not None:
        if type(threshold) not in (int, float) or not abs(threshold) < float("inf"):
            raise InputError(f"algorithm.threshold must be a number, not {threshold!r}")
        params["threshold"] = threshold = float(threshold)
    config = {"_target_": target, "path": path, "threshold": threshold}
    # A named method's threshold is one of its params, but tables mention it only if it varies.
    variant = ", ".join(f"{key}={value}" for key, value in params.items()) * (name == IMPORTED)
    return Method(name, str(title or name), "", config, None, params, variant, {})

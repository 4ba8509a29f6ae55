"""``algorithm=imported``: scores that were computed elsewhere, in the place of an estimator."""

from collections.abc import Collection
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench.config.settings import REMOVED, Values, unknown
from sence_bench.experiment.job import Method, ScoreFiles
from sence_bench.model.building import Config

IMPORTED = "imported"  # the name of our config
_KEYS = ("path", "name", "threshold")


def is_imported(config: Config) -> bool:
    return config.get("_source_") == "files"


def imported_method(config_name: str, config: Config, taken: Collection[str]) -> Method:
    """A method with a name goes by that alone, and one without by its path.

    ``taken`` holds the names of the methods that are fitted here.
    """
    given = {key: value for key, value in config.items() if value not in (None, REMOVED)}
    if odd := given.keys() - {"_source_", "_title_", *_KEYS}:
        raise InputError(f"{config_name} has {unknown('parameter', min(odd), _KEYS)}")
    if not isinstance(given.get("path"), str | int):
        raise InputError(f"{config_name} needs algorithm.path, the directory of the scores")
    path = Path(str(given["path"])).as_posix()
    name = str(given.get("name", config_name)).strip()
    if not name or (name != config_name and name.lower() in taken):
        raise InputError(f"algorithm.name must differ from the configs' names, unlike {name!r}")
    params: Values = {"path": path} if name == IMPORTED else {}
    threshold = given.get("threshold")
    if threshold is not None:
        if type(threshold) not in (int, float) or not abs(threshold) < float("inf"):
            raise InputError(f"algorithm.threshold must be a number, not {threshold!r}")
        params["threshold"] = threshold = float(threshold)
    # A named method's threshold is one of its params, but tables mention it only if it varies.
    shown = params if name == IMPORTED else {}
    return Method(
        algorithm=name,
        title=str(given.get("_title_") or name),
        params=params,
        variant=", ".join(f"{key}={value}" for key, value in shown.items()),
        marks={"imported": True, "reconstruction": False},
        files=ScoreFiles(path, threshold),
    )

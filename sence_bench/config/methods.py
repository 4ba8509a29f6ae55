"""From an algorithm's config, a base learner's and the user's values to a checked ``Method``."""

import inspect
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from inspect import Parameter
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json
from sence_bench._utils.rules import Number
from sence_bench.config.files import Configs
from sence_bench.config.settings import REMOVED, Values, as_mapping, unknown
from sence_bench.experiment.code_identity import targets_in
from sence_bench.experiment.job import Method
from sence_bench.metrics import METRICS
from sence_bench.model.building import (
    Config,
    build,
    constructor_of,
    import_target,
    parameter_names,
    with_values,
)
from sence_bench.model.tuning import points_of

_IDENTITY = ("_target_", "_instance_")
_BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
_RESERVED = (*_IDENTITY, "_title_", "tuning", "default_base_learner")
_TUNING_DEFAULTS = {"metric": "average_precision", "folds": 5}


@dataclass(frozen=True)
class Choice:
    """A file of conf/algorithm or conf/base_learner, or an estimator given in Python."""

    name: str
    config: Config
    defaults: Config  # what the name stands for in our own configs; ``config`` if it is not ours
    file: str  # the config's name, if it came from one

    def check(self) -> None:
        if "_instance_" not in self.config and not isinstance(self.config.get("_target_"), str):
            raise InputError(f"{self.name}.yaml needs a line '_target_: module.Class'")
        _check_targets(self.name, self.config)

    def with_config(self, config: Config) -> "Choice":
        """The same choice, once the interpolations in its file are resolved."""
        defaults = config if self.defaults is self.config else self.defaults
        return replace(self, config=config, defaults=defaults)

    def __str__(self) -> str:
        return self.name

    @property
    def parameters(self) -> list[str]:
        declared = [parameter.name for parameter in self._signature if parameter.kind in _BY_NAME]
        names = dict.fromkeys([*declared, *self.config])
        return [name for name in names if name not in (*_IDENTITY, "_title_", "_source_")]

    @property
    def takes_base_learner(self) -> bool:
        has_its_own = "base_learner" in self.config or "_instance_" in self.config
        return "base_learner" in self.parameters and not has_its_own

    def accepts(self, path: str) -> bool:
        takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in self._signature)
        return takes_any or path.partition(".")[0] in self.parameters

    @property
    def _signature(self) -> list[Parameter]:
        if not self.config.keys() & set(_IDENTITY):
            return []
        return list(inspect.signature(constructor_of(self.config)).parameters.values())


def load_choice(configs: Configs, group: str, name: str) -> Choice:
    config = configs.load(group, name)
    return Choice(name, config, configs.packaged(group, name) or config, name)


def resolve_method(
    algorithm: Choice, values: Values, learner: Choice | None, learner_values: Values
) -> Method:
    """``values`` and ``learner_values`` are changes to the two configs, by dotted path."""
    name = algorithm.name
    is_instance = "_instance_" in algorithm.config
    searched = {path: value for path, value in values.items() if path.split(".")[0] == "tuning"}
    config = _changed(algorithm.config, {p: v for p, v in values.items() if p not in searched})
    fixed = {*values, *(f"base_learner.{path}" for path in learner_values)}
    tuning = _tuning(
        name, _changed({"tuning": config.get("tuning")}, searched).get("tuning"), fixed
    )
    params = _parameters(config, tuning)
    unlisted = {key: config[key] for key in _IDENTITY if key in config}
    title = str(config.get("_title_") or algorithm.defaults.get("_title_") or name)
    config = {**unlisted, **_parameters(config, None)}
    if learner:
        unlisted["base_learner"] = learner.defaults
        config["base_learner"] = _changed(learner.config, learner_values)
        if changes := dict(_differences(config["base_learner"], learner.defaults)):
            params["base_learner"] = changes
    default_tuning = _tuning(name, algorithm.defaults.get("tuning"), set())
    differences = dict(_differences(params, _parameters(algorithm.defaults, default_tuning)))
    if config.get("_target_") != algorithm.defaults.get("_target_"):  # it only borrows our name
        differences = {"class": constructor_of(config).__name__, **differences}
    if differences.get("sigmoid") == "libsvm":
        # The papers' own rule is no variant of their methods. It stays among the ``params``, so a
        # table names it if it also holds the other rule.
        del differences["sigmoid"]
    variant = ", ".join(f"{path}={_as_typed(value)}" for path, value in differences.items())
    if is_instance:
        params = _described(config["_instance_"].get()) | params
    missing = _missing_extra(name, config)
    for point in () if missing else points_of(tuning):
        _check_estimator(name, with_values(config, point))
    return Method(
        algorithm=name,
        title=title,
        params=params,
        variant=variant,
        marks=_marks(constructor_of(config), tuning),
        base_learner=learner.name if learner else "",
        config=config,
        tuning=tuning,
        unlisted=unlisted,
        missing=missing,
    )


def _marks(constructor: Any, tuning: Config | None) -> dict[str, bool]:
    """What tables say beside the method's name."""
    marks = {"reconstruction": getattr(constructor, "_reconstruction", False)}
    is_search = hasattr(constructor, "_run_search")  # one of scikit-learn's
    if tuning or is_search or getattr(constructor, "_chooses_settings", False):
        marks["chooses_settings"] = True
    return marks


def _described(estimator: Any) -> Config:
    """An instance's parameters, as far as JSON can hold them."""

    def plain(value: Any) -> Any:
        value = value.item() if getattr(value, "ndim", None) == 0 else value
        is_finite = isinstance(value, float) and math.isfinite(value)
        if value is None or is_finite or isinstance(value, str | int):
            return value
        return " ".join(re.sub(r" at 0x\w+", "", repr(value)).split())

    own = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    return {
        name: plain(value) for name, value in (own or getattr(estimator, "__dict__", {})).items()
    }


def _missing_extra(name: str, config: Config) -> str:
    lacking = getattr(constructor_of(config), "_lacking", str)()
    return f"{name} needs {lacking}" if lacking else ""


def _changed(config: Config, values: Values) -> Config:
    return _tidied(with_values(config, values), config)


def _tidied(value: Any, default: Any) -> Any:
    """Without what the user removed, and with 1 as 1.0 where the default is a float."""
    if isinstance(value, dict):
        defaults = default if isinstance(default, dict) else {}
        return {k: _tidied(v, defaults.get(k)) for k, v in value.items() if v is not REMOVED}
    return float(value) if type(value) is int and type(default) is float else value


def _parameters(config: Config, tuning: Config | None) -> Config:
    parameters = {name: value for name, value in config.items() if name not in _RESERVED}
    return {**parameters, "tuning": tuning} if tuning else parameters


def _differences(config: Config, defaults: Config, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name in sorted({*config, *defaults}, key=str):
        value = config.get(name)
        default = defaults.get(name)
        if isinstance(value, dict) and value and isinstance(default, dict | None):
            yield from _differences(value, default or {}, f"{prefix}{name}.")
        elif value != default or (name in config) != (name in defaults):
            yield f"{prefix}{name}", value


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else canonical_json(value).replace(", ", ",")


def _tuning(algorithm: str, section: Any, fixed: set[str]) -> Config | None:
    """The search with its defaults filled in. A parameter that the user has set is not searched."""
    tuning = {**_TUNING_DEFAULTS, **as_mapping(section, f"{algorithm}: tuning")}
    valid = ("grid", "settings", *_TUNING_DEFAULTS)
    for key in tuning:
        if key not in valid:
            raise InputError(f"{algorithm}: tuning has {unknown('key', key, valid)}")
    if str(tuning["metric"]) not in METRICS:
        raise InputError(f"{algorithm}: tuning has {unknown('metric', tuning['metric'], METRICS)}")
    rule = Number(2, whole=True)
    if not rule.accepts(tuning["folds"]):
        raise InputError(f"{algorithm}: tuning.folds must be {rule}, not {tuning['folds']!r}")
    axes = _axes(algorithm, as_mapping(tuning.pop("grid", None), f"{algorithm}: tuning.grid"))
    grid = {path: values for path, values in axes if path not in fixed}
    settings = _settings(algorithm, tuning.pop("settings", None), fixed)
    searched = {key: part for key, part in (("grid", grid), ("settings", settings)) if any(part)}
    return tuning | searched if searched else None


def _settings(algorithm: str, listed: Any, fixed: set[str]) -> list[Values]:
    """The distinct settings of a list, without the parameters that are ``fixed``."""
    if not isinstance(listed, list | None):
        raise InputError(f"{algorithm}: tuning.settings must be a list, not {listed!r}")
    settings = []
    for item in listed or ():
        given = as_mapping(item, f"{algorithm}: each of tuning.settings")
        by_path = {str(name).replace("__", "."): value for name, value in given.items()}
        setting = {path: value for path, value in by_path.items() if path not in fixed}
        if setting not in settings:
            settings.append(setting)
    return settings


def _axes(algorithm: str, grid: Any, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, values in grid.items():
        path = prefix + str(name).replace("__", ".")
        if isinstance(values, dict):
            yield from _axes(algorithm, values, f"{path}.")
        elif isinstance(values, list) and values:
            yield path, values
        else:
            raise InputError(f"{algorithm}: tuning.grid.{path} must be a list, not {values!r}")


def _check_targets(name: str, config: Config) -> None:
    for target in targets_in(config):
        try:
            found = import_target(target)
            # A part need only be callable: a function written in C may have no signature.
            if target == config.get("_target_") or not callable(found):
                inspect.signature(found)
        except Exception as error:  # importing runs the user's code, which may raise anything
            raise InputError(
                f"{name}: cannot import {target} ({type(error).__name__}: {error}); its module "
                "must be installed, or lie in the working directory or the --config-dir"
            ) from error


def _check_estimator(name: str, config: Config) -> None:
    _check_targets(name, config)
    try:
        estimator = build(config, seed=0)
        parts: list[Any] = [estimator, getattr(estimator, "base_learner", None)]
        for part in parts:
            if hasattr(part, "_check_parameters"):
                part._check_parameters()
            elif hasattr(part, "_parameter_constraints"):  # scikit-learn's own estimators
                part._validate_params()
    except InputError:
        raise
    except Exception as error:
        valid = ", ".join(parameter_names(config))
        hint = f"; its parameters are {valid}" if "unexpected keyword" in str(error) else ""
        raise InputError(f"{name}: {error}{hint}") from error
    scores = hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")
    if not scores or not hasattr(estimator, "fit"):
        raise InputError(
            f"{name}: {type(estimator).__name__} needs fit, and decision_function or predict_proba"
        )

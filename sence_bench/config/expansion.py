"""From a study and the user's overrides to jobs, with every name and value checked."""

from typing import Protocol

from sence_bench.config.methods import Choice, resolve_method
from sence_bench.config.settings import REMOVED, Values, below, check_values, unknown
from sence_bench.config.study import Scope, Study, Sweep
from sence_bench.data.loading import dataset_name
from sence_bench.errors import InputError
from sence_bench.experiment.fold.building import Config, locate, with_values
from sence_bench.experiment.fold.splits import Split
from sence_bench.experiment.job import Job, Method


class ConfigSource(Protocol):
    """The YAML files, as plain dictionaries."""

    def names(self, group: str) -> list[str]: ...

    def load(self, group: str, name: str, context: Values) -> Config: ...

    def load_packaged(self, group: str, name: str, context: Values) -> Config: ...


def expand(study: Study, overrides: Sweep, defaults: Values, source: ConfigSource) -> list[Job]:
    """The distinct jobs. A value is the user's, else the study's, the data set's or the default."""
    _check_settings_apply(study, source)
    resolver = _Resolver(study, defaults, source)
    jobs = [resolver.job(values) for values in study.combinations(overrides)]
    # A study's parameters need not suit a method that the user put in the place of its own.
    replaced = "algorithm" in overrides or "base_learner" in overrides
    for key, complaint in resolver.refused.items():
        if key not in resolver.used and (key in overrides or not replaced):
            raise InputError(complaint)
    return list({repr(job): job for job in jobs}.values())


class _Resolver:
    def __init__(self, study: Study, defaults: Values, source: ConfigSource) -> None:
        self._study, self._defaults, self._source = study, defaults, source
        self._methods: dict[str, Method] = {}
        self.used: set[str] = set()
        self.refused: dict[str, str] = {}

    def job(self, chosen: Values) -> Job:
        general = {**self._defaults, **self._study.scope.settings, **chosen}
        algorithm = self._choice("algorithm", str(general["algorithm"]), general)
        packaged = self._source.load("dataset", str(general["dataset"]), general)
        config = _dataset_config(packaged, general)
        name = dataset_name(config)
        # Settings for llsf also hold for llsf_tuned, and for any other config of that class.
        names = [algorithm.config["_target_"].removeprefix("sence_bench.").lower(), algorithm.name]
        own = Scope.read(config.get("settings"), config.get("method_settings"), f"data set {name}")
        needs_unit_range = getattr(locate(algorithm.config["_target_"]), "_needs_unit_range", False)
        values = {
            **self._defaults,
            **own.settings,
            **({"scaling": "minmax"} if config.get("normalised") and needs_unit_range else {}),
            **own.of_method(names),
            **self._study.settings_for(name, names),
            **chosen,
        }
        check_values(values)
        cv = below("cv", values)
        split = Split(**{**cv, "seed": values["seed"] if cv["seed"] is None else cv["seed"]})
        return Job(
            dataset=name,
            dataset_config=_dataset_config(packaged, values),
            method=self._method(algorithm, values),
            seed=values["seed"],
            split=split,
            scaling=values["scaling"],
            ties=values["metrics.ties"],
            stability=values["stability"],
        )

    def _method(self, algorithm: Choice, values: Values) -> Method:
        name = values["base_learner"] or algorithm.config.get("default_base_learner", "svm")
        learner = self._choice("base_learner", str(name), values)
        own = self._accepted("algorithm", algorithm, values)
        learners = self._accepted("base_learner", learner, values)
        parts = (learner, learners) if algorithm.takes_base_learner else (None, {})
        if (key := repr((algorithm, own, parts))) not in self._methods:
            self._methods[key] = resolve_method(algorithm, own, *parts)
        return self._methods[key]

    def _accepted(self, group: str, choice: Choice, values: Values) -> Values:
        """A parameter goes to those methods of a sweep that have it."""
        accepted = {}
        for path, value in below(group, values).items():
            key = f"{group}.{path}"
            if choice.accepts(path) or (group, path.partition(".")[0]) == ("algorithm", "tuning"):
                accepted[path] = value
                self.used.add(key)
            elif key not in self.refused:
                valid = [name for name in choice.parameters if name != "base_learner"]
                self.refused[key] = f"{choice.name} has {unknown('parameter', path, valid)}"
        return accepted

    def _choice(self, group: str, name: str, context: Values) -> Choice:
        config = self._source.load(group, name, context)
        return Choice(name, config, self._source.load_packaged(group, name, context))


def _dataset_config(config: Config, values: Values) -> Config:
    changes = below("dataset", values)
    return with_values(config, {k: None if v is REMOVED else v for k, v in changes.items()})


def _check_settings_apply(study: Study, source: ConfigSource) -> None:
    """Settings under a mistyped name would silently hold for nothing."""
    for scope in (study.scope, *study.by_dataset.values()):
        for name in scope.by_method:
            if name not in (valid := source.names("algorithm")):
                raise InputError(f"method_settings: {unknown('algorithm', name, valid)}")
    valid = source.names("dataset")
    for block in study.blocks:
        valid += [str(name) for name in block.get("dataset.name", ())]
        valid += [dataset_name({"path": path}) for path in block.get("dataset.path", ())]
    for name in study.by_dataset:
        if name not in valid:
            raise InputError(f"dataset_settings: {unknown('dataset', name, valid)}")

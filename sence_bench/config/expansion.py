"""From a study and the user's request to jobs, with every name and value checked."""

from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.config.datasets import GivenData, changed_config, named
from sence_bench.config.files import Configs
from sence_bench.config.imported import imported_method, is_imported
from sence_bench.config.interpolation import Interpolator
from sence_bench.config.methods import Choice, load_choice, resolve_method
from sence_bench.config.settings import RUN_KEYS, Values, below, check_values, unknown
from sence_bench.config.study import Scope, Study, Sweep
from sence_bench.config.wrappers import leading_class
from sence_bench.data.loading import dataset_name
from sence_bench.experiment.job import Job, Method
from sence_bench.model.building import Config
from sence_bench.protocol import Protocol


class Expansion:
    """A study's jobs. A value is the user's, else the study's, the data set's or the default."""

    def __init__(
        self, study: Study, defaults: Values, configs: Configs, interpolator: Interpolator
    ) -> None:
        self._study = study
        self._defaults = defaults
        self._configs = configs
        self._interpolator = interpolator
        self._algorithm_names = configs.names("algorithm")
        self._methods: dict[str, Method] = {}
        self._names: dict[str, tuple[str, Config]] = {}
        self._used: set[str] = set()  # the parameters that some method has taken
        self._refused: dict[str, str] = {}  # those that some method lacks, with the message
        self.run_values: Values = {}  # of the keys that hold for the run as a whole

    def jobs(self, sweep: Sweep, run_values: Values) -> list[Job]:
        self._check_settings_apply()
        jobs = [self._job(chosen | run_values) for chosen in self._study.combinations(sweep)]
        # A study's parameters need not suit a method that the user put in the place of its own.
        replaced = "algorithm" in sweep or "base_learner" in sweep
        for key, message in self._refused.items():
            if key not in self._used and (key in sweep or not replaced):
                raise InputError(message)
        return list({repr(job): job for job in jobs}.values())

    def _job(self, chosen: Values) -> Job:
        general = {**self._defaults, **self._study.scope.settings, **chosen}
        algorithm = self._choice("algorithm", general["algorithm"])
        data = general["dataset"]
        if isinstance(data, GivenData):
            original = data.config
        else:
            original = self._configs.load("dataset", str(data))
        config = changed_config(original, below("dataset", general))
        inherited, asked = self._settings(config, algorithm)
        values = {**self._defaults, **inherited, **asked, **chosen}
        learner_name = values.get("base_learner") or algorithm.config.get("default_base_learner")
        learner = self._choice("base_learner", learner_name or "svm")

        files = {"dataset": original, "algorithm": algorithm.config, "base_learner": learner.config}
        values, files = self._interpolator.resolve(values, files)
        check_values(values)
        self._note_run_values(values)
        config = changed_config(files["dataset"], below("dataset", values))
        if repr(config) not in self._names:
            self._names[repr(config)] = named(config, original)
        algorithm = algorithm.with_config(files["algorithm"])
        method = self._method(algorithm, learner.with_config(files["base_learner"]), values)
        name, config = self._names[repr(config)]
        if config.get("standing") == "changed" and "cv.copies" not in {**asked, **chosen}:
            # Only the published set has the literature's folds to follow.
            values["cv.copies"] = self._defaults["cv.copies"]
        return Job(name, config, method, Protocol.from_keys(values), values["stability"])

    def _choice(self, group: str, given: Any) -> Choice:
        is_loaded = isinstance(given, Choice)
        choice = given if is_loaded else load_choice(self._configs, group, str(given))
        if not is_imported(choice.config):
            choice.check()
        return choice

    def _settings(self, data: Config, algorithm: Choice) -> tuple[Values, Values]:
        """The values that the data set has for this method, and those that the study has."""
        constructor = None if is_imported(algorithm.config) else leading_class(algorithm.config)
        # Settings for kernel_ridge also hold for an instance of KernelRidge, and for a subclass.
        by_class = {name.replace("_", ""): name for name in self._algorithm_names}
        classes = reversed(getattr(constructor, "__mro__", ()))
        ours = [c.__name__.lower() for c in classes if c.__module__.startswith("sence_bench.")]
        names = [*(by_class[name] for name in ours if name in by_class), algorithm.file]
        name = dataset_name(data)
        own = Scope.read(data.get("settings"), data.get("method_settings"), f"data set {name}")
        inherited = dict(own.settings)
        if data.get("normalised") and getattr(constructor, "_needs_unit_range", False):
            inherited["scaling"] = "minmax"
        return inherited | own.of_method(names), self._study.settings_for(name, names)

    def _note_run_values(self, values: Values) -> None:
        for key in (*RUN_KEYS, "hydra.directory"):
            if self.run_values.setdefault(key, values.get(key)) != values.get(key):
                raise InputError(
                    f"{key} is {self.run_values[key]} for one job and {values[key]} for another, "
                    "but holds for the whole run; run them one by one"
                )

    def _method(self, algorithm: Choice, learner: Choice, values: Values) -> Method:
        changes = self._accepted("algorithm", algorithm, values)
        learner_changes = self._accepted("base_learner", learner, values)
        if is_imported(algorithm.config):
            config = algorithm.config | changes
            return imported_method(algorithm.name, config, self._algorithm_names)
        has_its_own = "_instance_" in algorithm.config and "base_learner" in algorithm.parameters
        if has_its_own and (values.get("base_learner") or below("base_learner", values)):
            raise InputError(f"give {algorithm.name} its base_learner where you construct it")
        parts = (learner, learner_changes) if algorithm.takes_base_learner else (None, {})
        key = repr((algorithm, changes, parts))
        if key not in self._methods:
            self._methods[key] = resolve_method(algorithm, changes, *parts)
        return self._methods[key]

    def _accepted(self, group: str, choice: Choice, values: Values) -> Values:
        """A parameter goes to those methods of a sweep that have it."""
        accepted = {}
        for path, value in below(group, values).items():
            key = f"{group}.{path}"
            if choice.accepts(path) or (group, path.partition(".")[0]) == ("algorithm", "tuning"):
                accepted[path] = value
                self._used.add(key)
            elif key not in self._refused:
                valid = [name for name in choice.parameters if name != "base_learner"]
                self._refused[key] = f"{choice.name} has {unknown('parameter', path, valid)}"
        return accepted

    def _check_settings_apply(self) -> None:
        """Settings under a mistyped name would silently hold for nothing."""
        study, valid = self._study, self._algorithm_names
        for scope in (study.scope, *study.by_dataset.values()):
            for name in scope.by_method:
                if name not in valid:
                    raise InputError(f"method_settings: {unknown('algorithm', name, valid)}")
        valid = self._configs.names("dataset")
        for block in study.blocks:
            valid += [str(name) for name in block.get("dataset.name", ())]
            valid += [dataset_name({"path": path}) for path in block.get("dataset.path", ())]
        for name in study.by_dataset:
            if name not in valid:
                raise InputError(f"dataset_settings: {unknown('dataset', name, valid)}")

"""From the configs and the user's request to all that a run needs to know."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml

from sence_bench._utils.errors import InputError
from sence_bench.config.expansion import Expansion
from sence_bench.config.files import Configs
from sence_bench.config.hydra_keys import check_hydra_keys, directory_of, sweep_words
from sence_bench.config.interpolation import Interpolator
from sence_bench.config.overrides import parse_overrides
from sence_bench.config.request import Request
from sence_bench.config.settings import GROUPS, RUN_DEFAULTS, Values
from sence_bench.config.study import Study
from sence_bench.experiment.job import Job, Limits
from sence_bench.model.building import Instance, with_values
from sence_bench.results.files import write_atomically

_KEYS_OF_A_MODEL = (
    *("seed", "scaling", "thresholds", "unknown", "output"),
    *("cv.copies", "cv.train_share"),
)


@dataclass(frozen=True)
class RunConfig:
    jobs: list[Job]
    output: Path
    store: Path
    n_jobs: int | None
    limits: Limits
    recheck: bool
    dry_run: bool
    hydra: Values
    hydra_directory: Path  # for the saved config and a launcher's logs
    words: list[str]

    def as_yaml(self) -> str:
        """One document for each job."""
        run = {"output": str(self.output), "store": str(self.store), **vars(self.limits)}
        documents = ({**_as_shown(job), **run} for job in self.jobs)
        return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True)

    def save(self) -> None:
        """Leave the config and the overrides where Hydra's users look for them."""
        name = self.hydra.get("hydra.output_subdir", ".hydra")
        if name is not None:
            files = {
                "config": self.as_yaml(),
                "overrides": yaml.dump(self.words, allow_unicode=True),
            }
            for stem, text in files.items():
                write_atomically(self.hydra_directory / name / f"{stem}.yaml", text.encode())


def resolve(request: Request, configs: Configs) -> RunConfig:
    defaults, hydra = configs.primary
    defaults = RUN_DEFAULTS | defaults
    interpolator = Interpolator()
    default_study = defaults.pop("experiment", None)
    jobs: list[Job] = []
    run_values: Values = {}
    for name in request.experiments or [default_study]:
        sections, own_hydra = ({}, {}) if name is None else configs.study(str(name))
        study = Study.read(sections, f"experiment/{name}.yaml")
        keys = hydra | own_hydra | request.hydra
        check_hydra_keys(keys)
        swept = parse_overrides(sweep_words(keys), True, configs)
        if swept.run or swept.experiments or swept.hydra:
            raise InputError("hydra.sweeper.params can sweep neither studies nor a run's own keys")
        general = {**defaults, "hydra.directory": directory_of(keys, request.multirun)}
        if general["hydra.directory"] and general["output"] == "out":
            general["output"] = general["hydra.directory"]
        expansion = Expansion(study, general, configs, interpolator)
        jobs += expansion.jobs(swept.sweep | request.sweep, request.run)
        # Of several studies, the last one that sets a key of the run decides it.
        own = expansion.run_values
        run_values = own | {k: v for k, v in run_values.items() if own[k] == general[k]}
    if run_values["output"] is None:
        raise InputError("output must name a directory")
    output = _path(run_values["output"])
    return RunConfig(
        jobs=jobs,
        output=output,
        store=_path(run_values["store"] or output / "records"),
        n_jobs=None if run_values["n_jobs"] == -1 else run_values["n_jobs"],
        limits=Limits(*(run_values[field.name] for field in fields(Limits))),
        recheck=run_values["recheck"],
        dry_run=run_values["dry_run"],
        hydra=keys,
        hydra_directory=_path(run_values["hydra.directory"] or output),
        words=request.words,
    )


def resolve_one(request: Request, configs: Configs) -> RunConfig:
    """The one job of a trained model. Keys that concern only a comparison are refused."""
    keys = [*request.sweep, *request.run, *request.hydra]
    if request.experiments:
        keys.append("experiment")
    for key in keys:
        if key not in _KEYS_OF_A_MODEL and key.partition(".")[0] not in GROUPS:
            raise InputError(f"{key} concerns a comparison, and has no effect on one model")
    config = resolve(request, configs)
    if len(config.jobs) > 1:
        raise InputError("a model has one data set, one method and one value for each setting")
    method = config.jobs[0].method
    if method.missing:
        raise InputError(method.missing)
    if method.files:
        raise InputError("imported scores come without a model; choose another algorithm")
    return config


def _path(value: Any) -> Path:
    path = Path(str(value)).expanduser()
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; output and store name directories")
    return path


def _as_shown(job: Job) -> Values:
    method = job.method
    algorithm = dict(vars(method.files) if method.files else method.config)
    if method.tuning:
        algorithm["tuning"] = method.tuning
    parts = {"dataset": job.dataset_config, "algorithm": algorithm}
    return with_values(parts, job.protocol.by_key())


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    pass


_Dumper.add_representer(
    Instance, lambda dumper, instance: dumper.represent_str(repr(instance.get()))
)

"""Opens the models that earlier releases pickled. No other module knows their forms.

A pickle names each class by its module. ``install`` adds an import hook that answers for modules
that have moved, and whose stand-in classes turn into today's as they are unpickled. It also lets
a ``Dataset`` fill in what its class has gained. Nothing numerical is imported until needed.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# The classes in each former module, and where they are now.
_MOVED = {
    "api.trained_model": {"TrainedModel": "migrations:_TrainedModel"},
    "data.encoding": {
        "Encoder": "migrations:_Encoder",
        "Categories": "data.nominal:Categories",
        "Projection": "data.encoder:Projection",
    },
    "data.readers.options": {
        "ReadOptions": "data.readers.source:ReadOptions",
        "Dialect": "data.readers.source:Dialect",
    },
    "experiment.fold": {},
    "experiment.fold.building": {"Instance": "model.building:Instance"},
    "experiment.fold.fitting": {"FittedMethod": "model.method:FittedMethod"},
    "experiment.fold.model": {"Model": "migrations:_Model"},
    "experiment.fold.scaling": {"Scaler": "model.scaling:Scaler"},
}
_PREFIX = "sence_bench."


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in _MOVED:
            return ModuleSpec(name, _MovedLoader(), is_package=True)  # type: ignore[arg-type]
        spec = PathFinder.find_spec(name, path) if name == f"{_PREFIX}data.dataset" else None
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _DatasetLoader(name, spec.loader.path)
        return spec


class _MovedLoader:
    """No subclass of ``importlib.abc.Loader``, whose import would slow every command's start."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for name, home in _MOVED[module.__name__.removeprefix(_PREFIX)].items():
            path, _, attribute = home.partition(":")
            setattr(module, name, getattr(import_module(_PREFIX + path), attribute))


class _DatasetLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        module.Dataset.__setstate__ = _set_dataset_state


def _set_dataset_state(self: Any, state: dict[str, Any]) -> None:
    """A data set of 0b43f9f had no ``loaded``, without which it counts as edited."""
    from sence_bench._utils.hashing import hash_rows
    from sence_bench.data.dataset import Loaded

    if state.get("encoder") is not None and "loaded" not in state:
        state["loaded"] = Loaded(hash_rows(state["X"].astype(float, copy=False)))
    vars(self).update(state)


class _Encoder:
    """The encoder of 0b43f9f held the same facts, from which today's builds its transformer."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        from sence_bench.data.encoder import Encoder

        _become(self, Encoder(**state))


class _Model:
    """The scaler and the fitted method within a trained model of 0b43f9f, which takes them over."""


class _TrainedModel:
    """What ``train`` returned in 0b43f9f."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        from sence_bench.model.fitting import Model, ModelConfig
        from sence_bench.model.preprocessing import Preprocessor
        from sence_bench.model.trained import TrainedModel

        method, encoder = state["method"], state["encoder"]
        config = ModelConfig(
            method.config, method.tuning, state["scaling"], state["thresholds"], probabilities=True
        )
        new = TrainedModel(
            encoder, state["label_names"], config, method.description, state["random_state"]
        )
        if "_model" in state:  # else it is a clone that was never fitted
            old, thresholds = state["_model"], state["thresholds_"]
            new.model_ = Model(
                preprocessor=Preprocessor(None, old.scaler),
                method=old.method,
                tuned=old.tuned,
                seconds=old.seconds,
                sigmoids=state["_sigmoids"],
                thresholds=None if thresholds is None else thresholds.to_numpy(),
            )
            new.encoder_, new.labels_per_row_ = encoder, None
            new.n_rows_, new.n_labels_ = state["_shape"][0], state["n_labels_"]
        _become(self, new)


def _become(old: Any, new: Any) -> None:
    """Change an object in place, since the rest of the pickle already refers to it."""
    vars(old).update(vars(new))
    old.__class__ = type(new)

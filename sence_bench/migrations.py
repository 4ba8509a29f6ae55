"""Opens the models that earlier releases pickled. No other module knows their forms.

A pickle names each class by its module. ``install`` adds an import hook that answers for modules
that have moved, and whose stand-in classes turn into today's as they are unpickled. Nothing
numerical is imported until a pickle asks for it.
"""

import pkgutil
import sys
from collections.abc import Sequence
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
            return ModuleSpec(name, _MovedLoader(), is_package=True)
        if name == f"{_PREFIX}algorithms.label_specific":
            spec = PathFinder.find_spec(name, path)
            if spec is not None and isinstance(spec.loader, SourceFileLoader):
                spec.loader = _LabelSpecificLoader(name, spec.loader.path)
            return spec
        return None


class _MovedLoader:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for name, home in _MOVED[module.__name__.removeprefix(_PREFIX)].items():
            setattr(module, name, pkgutil.resolve_name(_PREFIX + home))


class _LabelSpecificLoader(SourceFileLoader):
    """LIFT, SENCE and their kin had no ``n_jobs`` in 0c27773, so it is filled in on unpickling."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        base = module.LabelSpecificEstimator

        def set_state(self: Any, state: dict[str, Any]) -> None:
            super(base, self).__setstate__({"n_jobs": None, **state})

        base.__setstate__ = set_state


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
        from sence_bench.model.rows import Preprocessor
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
            new.encoder_, new.n_rows_, new.n_labels_ = (
                encoder,
                state["_shape"][0],
                state["n_labels_"],
            )
        _become(self, new)


def _become(old: Any, new: Any) -> None:
    """Change an object in place, since the rest of the pickle already refers to it."""
    vars(old).update(vars(new))
    old.__class__ = type(new)

"""Opens the models that earlier releases pickled. No other module knows their forms.

A pickle names each class by its module, and holds each object's attributes. Two tables say what
has changed since: ``_MOVED`` for a class's module or name, and ``_UPGRADES`` for its attributes.

Users open models with plain ``joblib.load``, so ``install`` applies the tables through an import
hook, as each module is imported. Nothing numerical is imported until it is needed.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

State = dict[str, Any]  # an object's attributes, as they were pickled
_PREFIX = "sence_bench."

# The classes that each module once had, and where they are now. The module need not exist today.
_MOVED = {
    "algorithms.stacks": {"_Columns": "algorithms.views:Columns"},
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
    "experiment.fold.fitting": {"FittedMethod": "algorithms.adapter:FittedMethod"},
    "experiment.fold.model": {"Model": "migrations:_Model"},
    "experiment.fold.scaling": {"Scaler": "model.scaling:Scaler"},
    "model.method": {"FittedMethod": "algorithms.adapter:FittedMethod"},
    "solvers.out_of_bag": {"GroupForest": "migrations:_GroupForest"},
}


def _upgrade_dataset(state: State) -> State:
    """A data set of 0b43f9f had no ``loaded``, without which it counts as edited."""
    from sence_bench._utils.hashing import hash_rows
    from sence_bench.data.dataset import Loaded

    if state.get("encoder") is None or "loaded" in state:
        return state
    row_hashes = hash_rows(state["X"].astype(float, copy=False))
    return state | {"loaded": Loaded(row_hashes)}


def _upgrade_calibrated(state: State) -> State:
    """A method that was fitted by 0b43f9f has no calibration."""
    is_fitted = "n_labels_" in state
    return {"calibration_": None} | state if is_fitted else state


def _upgrade_lightgbm(state: State) -> State:
    """These were no parameters in 0b43f9f, which fitted with these values."""
    former = {
        "feature_fraction": 1.0,
        "extra_trees": False,
        "reg_lambda": 0.0,
        "max_bin": 255,
        "calibrate": False,
        "bagging_fraction": 1.0,
    }
    return former | state


def _upgrade_logistic(state: State) -> State:
    """These were no parameters up to 07442a9, which fitted with these values."""
    return {"standardise": 0.0, "unit_variance": True} | state


def _upgrade_rbf_svm(state: State) -> State:
    """Up to 07442a9, the features were taken as they came."""
    import numpy as np

    former: State = {"standardise": 0.0}
    if "n_labels_" in state:
        former["scale_"] = np.ones(state["n_features_in_"])
    return former | state


def _upgrade_forest(state: State) -> State:
    """These were no parameters in 0b43f9f, which fitted with these values."""
    return {"min_samples_split": 2, "calibrate": False} | state


def _upgrade_llsf(state: State) -> State:
    """Up to 07442a9, nothing was added to the rows before they were scaled."""
    is_fitted = "n_labels_" in state
    return {"_shift": 0.0} | state if is_fitted else state


def _upgrade_member(state: State) -> State:
    """An ensemble's member of 07442a9 called its estimator without the adapter."""
    import numpy as np

    from sence_bench.algorithms.adapter import VARIES, FittedMethod

    if "method" in state:
        return state
    labels = state["labels"]
    only_class = np.where(labels, VARIES, 0)  # a member ignores the class of the others
    method = FittedMethod(state["estimator"], only_class, labels) if labels.any() else None
    return state | {"method": method}


def _upgrade_ensemble(state: State) -> State:
    """Up to 07442a9, each member saw all columns, all labels had the same weights, and the mean
    of the members was not calibrated again.
    """
    import numpy as np

    from sence_bench.algorithms.views import Columns

    if "members_" not in state or "views_" in state:
        return state
    return state | {
        "views_": [Columns()] * len(state["members_"]),
        "label_weights_": np.outer(state["weights_"], np.ones(state["n_labels_"])),
        "baseline_": state["members_"][0].baseline,
        "calibration_": np.array([1.0, 0.0, 0.0, 0.0]),
        "out_of_fold_scores_": None,
    }


def _upgrade_embedding(state: State) -> State:
    """Up to 07442a9, all columns were embedded as one text, and no vectors were kept to check."""
    is_fitted = "names_" in state
    return {"probes_": None, "joins_columns_": True} | state if is_fitted else state


def _upgrade_tfidf(state: State) -> State:
    """This was no parameter up to 07442a9, which fitted with this value."""
    return {"most_terms": 250_000} | state


# By module and class, what turns any release's state into today's. Today's it leaves as it is.
_UPGRADES: dict[str, dict[str, Callable[[State], State]]] = {
    "algorithms.calibrated": {"Calibrated": _upgrade_calibrated},
    "algorithms.ensemble": {"Ensemble": _upgrade_ensemble},
    "algorithms.forests": {"RandomForest": _upgrade_forest},
    "algorithms.lightgbm": {"LightGBM": _upgrade_lightgbm},
    "algorithms.llsf": {"LLSF": _upgrade_llsf},
    "algorithms.logistic": {"Logistic": _upgrade_logistic},
    "algorithms.members": {"Member": _upgrade_member},
    "algorithms.rbf_svm": {"RBFSVM": _upgrade_rbf_svm},
    "data.dataset": {"Dataset": _upgrade_dataset},
    "data.text": {"EmbeddingEncoder": _upgrade_embedding, "TfidfEncoder": _upgrade_tfidf},
}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    """Takes over the import of the modules in the two tables."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        module = name.removeprefix(_PREFIX)
        if not name.startswith(_PREFIX) or (module not in _MOVED and module not in _UPGRADES):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _CurrentModuleLoader(name, spec.loader.path)
            return spec
        if spec is not None and spec.has_location:  # installed without its source
            return None
        return ModuleSpec(name, _FormerModuleLoader(), is_package=True)  # type: ignore[arg-type]


class _CurrentModuleLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _apply_tables(module)


class _FormerModuleLoader:
    """Makes an empty module. Inheriting from ``importlib.abc.Loader`` would slow every start."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _apply_tables(module)


def _apply_tables(module: ModuleType) -> None:
    name = module.__name__.removeprefix(_PREFIX)
    if name in _MOVED:  # Python calls this function for a name that the module lacks
        vars(module)["__getattr__"] = partial(_moved_class, name)
    for class_name, upgrade in _UPGRADES.get(name, {}).items():
        _upgrade_when_unpickled(getattr(module, class_name), upgrade)


def _moved_class(module: str, name: str) -> Any:
    if name not in _MOVED[module]:
        raise AttributeError(f"module '{_PREFIX}{module}' has no attribute '{name}'")
    new_module, new_name = _MOVED[module][name].split(":")
    return getattr(import_module(_PREFIX + new_module), new_name)


def _upgrade_when_unpickled(cls: Any, upgrade: Callable[[State], State]) -> None:
    restore = getattr(cls, "__setstate__", _set_attributes)

    def set_state(self: Any, state: State) -> None:
        restore(self, upgrade(state))

    cls.__setstate__ = set_state


def _set_attributes(instance: Any, state: State) -> None:
    vars(instance).update(state)


# Stand-ins for former classes. As it is unpickled, each turns into an object of today's class.


class _Encoder:
    """The encoder of 0b43f9f held the same facts, from which today's builds its transformer."""

    def __setstate__(self, state: State) -> None:
        from sence_bench.data.encoder import Encoder

        _become(self, Encoder(**state))


class _GroupForest:
    """Up to 07442a9, a forest that sampled whole groups was a list of scikit-learn's trees."""

    def __setstate__(self, state: State) -> None:
        import numpy as np

        from sence_bench.solvers.out_of_bag import Forest, means_of, splits_of

        splits = [splits_of(tree) for tree in state["trees"]]
        means = np.vstack([means_of(tree) for tree in state["trees"]])
        _become(self, Forest.of(splits, means))


class _Model:
    """The scaler and the fitted method within a trained model of 0b43f9f, which takes them over."""


class _TrainedModel:
    """What ``train`` returned in 0b43f9f."""

    def __setstate__(self, state: State) -> None:
        from sence_bench.model.fitting import Model, ModelConfig
        from sence_bench.model.preprocessing import Preprocessor
        from sence_bench.model.trained import TrainedModel

        method = state["method"]
        encoder = state["encoder"]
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

"""The base class of every estimator. It checks parameters, input and memory before a fit."""

import inspect
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from sence_bench._utils.errors import InputError, TooLarge
from sence_bench._utils.memory import GIB, memory_limit
from sence_bench._utils.rules import Rule, check_rules
from sence_bench.algorithms.feature_scale import Scale, warn_of_scale
from sence_bench.algorithms.targets import checked_groups, checked_labels, column_names
from sence_bench.splitting import Splitter

_MAX_MODELS = 200_000


class MultiLabelEstimator(ClassifierMixin, BaseEstimator):
    """A multi-label classifier that follows scikit-learn's rules.

    A subclass declares its parameters as the fields of a ``dataclass(eq=False, repr=False)``, which
    leaves hashing and printing to scikit-learn, and lists what they may be in ``_rules``.

    It writes ``_fit``, ``_scores`` and ``_peak_bytes``. They receive ``X`` as a C-ordered float64
    array (CSR, if the class ``_takes_sparse`` and the caller's was sparse), which may be the
    caller's own and must not be changed, and ``Y`` as a boolean array of rows by labels. ``_fit``
    may leave a flat dict of numbers in ``diagnostics_``; the harness stores it with the fold.
    A ``_fit`` that holds rows out also names ``splitter``, which knows their groups. One that
    ``_leaves_out_unknown`` names ``known``, a mask like ``Y``; outside it, ``Y`` is False.

    A subclass whose scores are probabilities or log-odds also writes ``_probabilities(X)``, and
    so gets ``predict_proba``. One whose parameters can be wrong for data of some size, whatever
    the machine, refuses them in ``_check_shape``.
    """

    _rules: ClassVar[Mapping[str, Rule]] = {}
    _takes_sparse: ClassVar[bool] = False
    _threshold: ClassVar[float] = 0.0
    # Whether the harness should scale to [0, 1] even those data sets that are normalised already.
    _needs_unit_range: ClassVar[bool] = False
    # Which kinds of badly scaled features deserve a warning.
    _sensitive_to: ClassVar[Scale] = Scale.NONE
    # The extra of sence-bench that the method requires, and the module that shows it is installed.
    _extra: ClassVar[tuple[str, str] | None] = None
    _label_names: list[Any] | None = None

    @property
    def _leaves_out_unknown(self) -> bool:
        """Whether ``fit`` takes a mask ``known`` that has gaps."""
        return False

    def fit(self, X: Any, y: Any, groups: Any = None, known: Any = None) -> "MultiLabelEstimator":
        """Learn from features ``X`` (rows by features) and 0/1 labels ``y`` (rows by labels).

        Rows with the same value in ``groups`` stay together wherever the method holds rows out.
        ``known`` is a mask like ``y``. Where it is False the label is left out, whatever ``y``
        holds there; a method that cannot do so refuses.
        """
        self._check_parameters()
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, order="C")
        Y, known = checked_labels(y, known)
        check_consistent_length(X, Y)
        if not (known.all() or self._leaves_out_unknown):
            raise InputError(
                f"{type(self).__name__} cannot leave out unknown labels; set them to 0 and pass "
                "no mask (unknown=negative in a run), or use a method that can, such as LOOStack"
            )
        offered = {"splitter": Splitter(len(Y), checked_groups(groups, len(Y))), "known": known}
        n_stored = X.nnz if sparse.issparse(X) else None
        self._check_size(X.shape[0], X.shape[1], Y.shape[1], n_stored=n_stored)
        warn_of_scale(type(self).__name__, X, self._sensitive_to)
        self.n_labels_: int = Y.shape[1]
        self.diagnostics_: dict[str, float] = {}
        self._label_names = column_names(y)
        wanted = offered.keys() & inspect.signature(self._fit).parameters
        self._fit(self._in_own_format(X), Y, **{name: offered[name] for name in wanted})
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose labels are all right. A table's columns are matched by name."""
        Y, _ = checked_labels(y, names=self._label_names)
        return super().score(X, Y, sample_weight)

    def set_params(self, **params: Any) -> "MultiLabelEstimator":
        """As in scikit-learn. ``base_learner__C`` also reaches a learner that is given by name."""
        rule: Any = self._rules.get("base_learner")
        nested = any(key.startswith("base_learner__") for key in params)
        if nested and hasattr(rule, "as_estimator"):
            learner = params.get("base_learner", self.get_params(deep=False)["base_learner"])
            params["base_learner"] = rule.as_estimator(learner)
        return super().set_params(**params)

    @property
    def classes_(self) -> np.ndarray:
        """The labels' positions or, with fewer than three labels, the classes 0 and 1 of each.

        scikit-learn's scorers would take one or two positions for the classes of a binary problem,
        and then negate the scores or keep one column of the probabilities.
        """
        if self.n_labels_ < 3:
            return np.tile([0, 1], (self.n_labels_, 1))
        return np.arange(self.n_labels_)

    def decision_function(self, X: Any) -> np.ndarray:
        """Finite scores, rows by labels. Higher is more relevant."""
        return self._scores(self._checked_queries(X))

    def predict(self, X: Any) -> np.ndarray:
        """The relevant labels as 0/1, rows by labels."""
        return self._labels(self._checked_queries(X)).astype(np.int64)

    @available_if(lambda self: hasattr(self, "_probabilities"))
    def predict_proba(self: Any, X: Any) -> np.ndarray:
        """The probability that each label is relevant, rows by labels.

        It rises with ``decision_function``, and passes ½ where ``predict`` turns from 0 to 1.
        """
        return self._probabilities(self._checked_queries(X))

    def _fit(self, X: Any, Y: np.ndarray, *named: Any, **by_name: Any) -> None:
        raise NotImplementedError

    def _scores(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _labels(self, X: Any) -> np.ndarray:
        return self._scores(X) > self._threshold

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        """An estimate, on the high side, of the memory that a fit of this size needs."""
        raise NotImplementedError

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        """The same for a sparse ``X`` with ``n_stored`` values."""
        dense_copy = 0 if self._takes_sparse else 8 * n_samples * n_features
        return dense_copy + self._peak_bytes(n_samples, n_features, n_labels)

    @classmethod
    def _lacking(cls) -> str:
        """What the method needs and this environment has not, if anything."""
        if cls._extra is None or is_installed(cls._extra[1]):
            return ""
        extra, module = cls._extra
        return f'{module}: pip install "sence-bench[{extra}]"'

    def _check_parameters(self) -> None:
        lacking = self._lacking()
        if lacking:
            raise InputError(f"{type(self).__name__} needs {lacking}")
        check_rules(self, self._rules)
        learner: Any = getattr(self, "base_learner", None)
        if hasattr(learner, "_check_parameters"):
            learner._check_parameters()

    def _check_shape(self, n_samples: int, n_features: int, n_labels: int) -> None:
        """Raise ``InputError`` if the parameters do not suit data of this size on any machine."""

    def _check_size(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int | None = None
    ) -> int:
        """The bytes that a fit needs. Raises if it cannot run; the harness asks before any fit.

        ``n_stored`` is the number of stored values if ``X`` is sparse.
        """
        shape = n_samples, n_features, n_labels
        self._check_shape(*shape)
        if n_stored is None:
            needed = self._peak_bytes(*shape)
        else:
            needed = self._sparse_peak_bytes(*shape, n_stored)
        limit = memory_limit()
        if needed > limit:
            raise TooLarge(
                f"{type(self).__name__} needs about {needed / GIB:.1f} GiB for {n_samples} rows, "
                f"{n_features} features and {n_labels} labels, but only {limit / GIB:.1f} GiB "
                "are available; use fewer rows or a machine with more memory"
            )
        return needed

    def _checked_queries(self, X: Any) -> Any:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64, order="C")
        return self._in_own_format(X)

    def _in_own_format(self, X: Any) -> Any:
        return X.toarray() if sparse.issparse(X) and not self._takes_sparse else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.single_output = False
        tags.target_tags.multi_output = True
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags


def check_model_count(estimator: Any, count: int, remedy: str) -> None:
    """Refuse an ensemble of so many models that its fit would not end in any useful time."""
    if count > _MAX_MODELS:
        raise InputError(
            f"{type(estimator).__name__} would need {count:,} models, and the limit is "
            f"{_MAX_MODELS:,}; {remedy}"
        )


def is_installed(module: str) -> bool:
    """Whether ``module`` could be imported. It is not imported, since that can take seconds."""
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # the package above a dotted name is missing
        return False

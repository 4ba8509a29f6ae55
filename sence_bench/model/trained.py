"""The estimator that ``train`` returns. Saved models name this module."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import sklearn
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sence_bench._utils.alignment import match_rows
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.data.text import with_embedding_model
from sence_bench.model.fitting import Model, ModelConfig, fit_model
from sence_bench.model.given_rows import label_matrix, training_rows
from sence_bench.model.preprocessing import AsTable
from sence_bench.model.rows import Rows, labels_per_row
from sence_bench.model.seeding import global_generators_kept
from sence_bench.model.self_check import SelfCheck
from sence_bench.model.suitability import leaves_out_unknown, unknown_labels_refusal
from sence_bench.threshold_rules import ThresholdRule, spelled

if TYPE_CHECKING:
    from sence_bench.data.encoder import Encoder, NewRows

FORMAT_VERSION = 2  # of a pickled model; migrations.py opens those from before there was one
# New rows are worked on in blocks of about this many numbers, which bounds the memory.
_BLOCK_CELLS = 2**22
_Output = Callable[[Model, Any], np.ndarray]  # Model.scores, Model.probabilities or Model.labels


class TrainedModel(ClassifierMixin, BaseEstimator):
    """Encoding, imputation, scaling, any tuning, and a method, as one estimator.

    New rows are a DataFrame, a file, a dict or a list of dicts, whose columns are matched by name
    and need not include the labels; or a list of texts, if text is the only feature.
    Results are DataFrames with the labels' names as columns, and the index of the input.

    Attributes
    ----------
    estimator_ : estimator
        The fitted method, which takes encoded and scaled rows.
    best_params_ : dict
        The winners of the search, if the method's config has a grid.
    thresholds_ : Series or None
        With ``thresholds``, the value of ``decision_function`` above which each label is
        predicted.
    labels_per_row_ : float or None
        The mean number of labels in a training row, if the model has recorded it.
    """

    self_check_: SelfCheck | None = None

    def __init__(
        self,
        encoder: "Encoder",
        label_names: list[str],
        config: ModelConfig,
        name: str,
        random_state: int = 0,
    ) -> None:
        self.encoder = encoder
        self.label_names = label_names
        self.config = config
        self.name = name
        self.random_state = random_state

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        sizes = f"{len(self.encoder.features)} columns to {len(self.label_names)} labels"
        return f"<TrainedModel {self.name}: {sizes}>"

    def __getstate__(self) -> dict[str, Any]:
        state = {**super().__getstate__(), "format_version": FORMAT_VERSION}
        if self.self_check_ is not None:
            state["self_check_"] = self.self_check_.ready_to_save(self.model_)
        # Under scikit-learn's own name for it, by which ``load_model`` finds it in a broken file.
        return {"_sklearn_version": sklearn.__version__, **state}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"this model has format {state['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade sence-bench"
            )
        state.pop("_sklearn_version", None)
        super().__setstate__(state)

    def fit(
        self, X: Any, y: Any, groups: Any = None, known: Any = None, times: Any = None
    ) -> "TrainedModel":
        """Fit everything again, on other rows. ``y`` is 0/1, rows by labels.

        A label is unknown where ``y`` is NaN, or where the mask ``known`` is False. Rows with the
        same value in ``groups`` are held out together, and with ``times`` only later rows are.
        By default these two are the columns of ``X`` that the data set named for them, if any.
        """
        X = self._as_frame(X)
        given = match_rows({"X": X, "y": y, "known": known, "groups": groups, "times": times})
        return self.fit_rows(training_rows(self.encoder, self.label_names, self.config, *given))

    def fit_rows(self, rows: Rows, data_name: str = "y") -> "TrainedModel":
        """Fit on rows that were read and checked already."""
        config = self.config
        if len(rows) < 2:
            raise InputError("a model needs two or more rows to learn from")
        if rows.known is not None and not (config.unknown or leaves_out_unknown(config.estimator)):
            raise unknown_labels_refusal(data_name, self.name)
        if config.thresholds is not None:  # before the fit, which may take long
            ThresholdRule.parse(config.thresholds).check_labels(self.label_names)
        with global_generators_kept():
            model = fit_model(config, rows, self.random_state)
        self.model_ = model.with_thresholds(config.thresholds, self.label_names)
        self.encoder_ = model.preprocessor.encoder or self.encoder
        self.self_check_ = SelfCheck.of(rows)
        self.n_rows_, self.n_labels_ = rows.Y.shape
        self.labels_per_row_: float | None = labels_per_row(rows.Y, rows.known)
        return self

    def set_thresholds(self, thresholds: Any) -> "TrainedModel":
        """Change the cuts of ``predict``, to any value of ``train``'s ``thresholds``.

        Nothing is fitted. A rule such as ``"precision@0.9"`` needs the out-of-fold scores that the
        fit has kept; a number, or a mapping from labels to numbers, does not.
        """
        check_is_fitted(self)
        rule = spelled(thresholds)
        self.model_ = self.model_.with_thresholds(rule, self.label_names)
        self.config = replace(self.config, thresholds=rule)
        return self

    def set_embedding_model(self, place: str) -> "TrainedModel":
        """Say where the model of ``dataset.embed`` is now. It must give the same vectors."""
        check_is_fitted(self)
        self.encoder_ = with_embedding_model(self.encoder_, place)
        self.encoder = with_embedding_model(self.encoder, place)
        preprocessor = self.model_.preprocessor
        if preprocessor.encoder is not None:
            preprocessor = replace(preprocessor, encoder=self.encoder_)
            self.model_ = replace(self.model_, preprocessor=preprocessor)
        return self

    def decision_function(self, X: Any) -> pd.DataFrame:
        """The method's scores, as a benchmark stores them. Higher is more relevant."""
        return self._apply(Model.scores, X, float)

    def predict_proba(self, X: Any) -> pd.DataFrame:
        """The method's probabilities or, if it has none, a sigmoid of its scores."""
        return self._apply(Model.probabilities, X, float)

    def predict(self, X: Any) -> pd.DataFrame:
        """The relevant labels as 0/1."""
        return self._apply(Model.labels, X, np.int64)

    def predict_tags(self, X: Any) -> pd.Series:
        """The names of each row's relevant labels, as a list."""
        labels = self._apply(Model.labels, X, bool)
        names = np.array(self.label_names, dtype=object)
        tags = [names[row].tolist() for row in labels.to_numpy()]
        return pd.Series(tags, index=labels.index, dtype=object, name="tags")

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose known labels are all right."""
        X = self._as_frame(X)
        X, y, sample_weight = match_rows({"X": X, "y": y, "sample_weight": sample_weight})
        predicted = self.predict(X).to_numpy()
        Y, known = label_matrix(y, None, self.label_names, len(predicted))
        is_right = ((predicted == Y) | ~known).all(axis=1)
        has_label = known.any(axis=1)
        weights = None if sample_weight is None else np.asarray(sample_weight)[has_label]
        return float(np.average(is_right[has_label], weights=weights))

    def read(self, rows: Any, **options: Any) -> "NewRows":
        """New rows as the model starts from them: encoded, unless its pipeline does that."""
        new = self.encoder_.read(rows, **options)
        scaler = self.model_.preprocessor.scaler
        if not isinstance(scaler, AsTable) or not scaler.from_table:
            return new
        with warnings.catch_warnings(record=True):  # they are among the notes already
            table = self.encoder_.as_table(rows, **options)
        if table is None:
            raise InputError("this model's pipeline takes a table; give a DataFrame or a file")
        return new._replace(X=table)

    def labels_and_probabilities(self, new: "NewRows") -> tuple[np.ndarray, np.ndarray]:
        shape = new.X.shape[0], self.n_labels_
        labels = self._in_blocks(Model.labels, [new.X], np.empty(shape, np.int8))
        return labels, self._in_blocks(Model.probabilities, [new.X], np.empty(shape))

    @property
    def estimator_(self) -> Any:
        return self.model_.method.estimator

    @property
    def best_params_(self) -> dict[str, Any]:
        return self.model_.tuned

    @property
    def thresholds_(self) -> pd.Series | None:
        model = self.model_
        thresholds = model.thresholds
        if model.given_cuts is not None and self.self_check_ is not None:
            few_rows = model.preprocessor.transform(self.self_check_.features)
            thresholds = model.given_cuts_as_scores(few_rows)
        return None if thresholds is None else pd.Series(thresholds, index=self.label_names)

    @property
    def classes_(self) -> np.ndarray:
        return MultiLabelEstimator.classes_.fget(self)  # type: ignore[attr-defined]

    def _as_frame(self, rows: Any) -> Any:
        """Texts and dicts become a DataFrame. A file or a matrix stays as it is."""
        frame = self.encoder.frame_of(rows)
        return rows if frame is None else frame

    def _apply(self, output: _Output, rows: Any, dtype: Any) -> pd.DataFrame:
        check_is_fitted(self)
        parts: Iterable[Any]
        notes: dict[str, str] = {}  # by their kind
        rows = self._as_frame(rows)
        if isinstance(rows, pd.DataFrame):
            index = rows.index
            parts = self._encoded_in_slices(rows, notes)
        else:
            new = self.read(rows)
            index = new.identifiers.index
            parts = [new.X]
            notes = {note: note for note in new.notes}
        values = self._in_blocks(output, parts, np.empty((len(index), self.n_labels_), dtype))
        for note in notes.values():
            warnings.warn(note, stacklevel=3)
        return pd.DataFrame(values, index=index, columns=self.label_names, copy=False)

    def _encoded_in_slices(self, frame: pd.DataFrame, notes: dict[str, str]) -> Iterator[Any]:
        """One-hot columns can be far larger than the frame. Each kind of note is kept once."""
        size = max(1024, _BLOCK_CELLS // self.encoder_.width)
        for start in range(0, len(frame), size):
            X, _, found = self.read(frame.iloc[start : start + size])
            for note in found:
                kind, has_counts = re.subn(r"\d[\d,]*", "", note.partition(" rows: ")[0])
                if has_counts and len(frame) > size:
                    last = start + X.shape[0] - 1
                    note = f"in rows {start:,} to {last:,}, and perhaps later: {note}"
                notes.setdefault(kind, note)
            yield X

    def _in_blocks(self, output: _Output, parts: Iterable[Any], out: np.ndarray) -> np.ndarray:
        """A method may compare each new row with every training row."""
        if self.self_check_ is not None:
            self.self_check_ = self.self_check_.passed_by(self.model_)
        scaler = self.model_.preprocessor.scaler
        n_done = 0
        for X in parts:
            size = max(256, _BLOCK_CELLS // max(self.n_rows_, X.shape[1]))
            for start in range(0, X.shape[0], size):
                with config_context(transform_output="default"):  # as it was for the fit
                    values = output(self.model_, scaler.transform(X[start : start + size]))
                out[n_done : n_done + len(values)] = values
                n_done += len(values)
        return out

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.sparse = True
        tags.target_tags.single_output, tags.target_tags.multi_output = False, True
        tags.classifier_tags.multi_class, tags.classifier_tags.multi_label = False, True
        return tags

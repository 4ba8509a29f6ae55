"""Whether a saved model still works under another release of scikit-learn.

That library does not promise that its pickles carry over. So a model is saved with its scores for
a few rows, and under another release it must give them again before it predicts anything.
"""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sklearn

from sence_bench._utils.errors import InputError
from sence_bench.model.fitting import Model
from sence_bench.model.rows import Rows

_N_ROWS = 5
_ROUNDING = 1e-4  # well above what another processor changes in single precision


@dataclass(frozen=True)
class SelfCheck:
    features: Any  # of a few training rows
    version: str  # the release of scikit-learn under which the model is known to work
    scores: np.ndarray | None = None  # of those rows; made when the model is first saved

    @classmethod
    def of(cls, rows: Rows) -> "SelfCheck":
        spread_out = np.linspace(0, len(rows) - 1, _N_ROWS).astype(int)
        return cls(rows.take(spread_out).features, sklearn.__version__)

    def ready_to_save(self, model: Model) -> "SelfCheck":
        if self.scores is not None:
            return self
        return replace(self, scores=self._scores_of(model))

    def passed_by(self, model: Model) -> "SelfCheck":
        """The check for this release of scikit-learn. Raises if the model fails it."""
        if self.version == sklearn.__version__:
            return self
        try:
            scores = self._scores_of(model)
        except InputError:
            raise
        except Exception as error:  # an estimator that lacks a newer attribute may raise anything
            raise other_release_error(self.version, f"it fails ({error!r:.80})") from error
        if self.scores is None or not np.allclose(scores, self.scores, _ROUNDING, _ROUNDING):
            raise other_release_error(self.version, "its scores have changed")
        return replace(self, version=sklearn.__version__)

    def _scores_of(self, model: Model) -> np.ndarray:
        with (
            warnings.catch_warnings(record=True),
            sklearn.config_context(transform_output="default"),
        ):
            return model.scores(model.preprocessor.transform(self.features))


def other_release_error(saved_with: str, fault: str) -> InputError:
    return InputError(
        f"the model was saved with scikit-learn {saved_with}, and under {sklearn.__version__} "
        f"{fault}; run `pip install scikit-learn=={saved_with}`, or train the model again"
    )

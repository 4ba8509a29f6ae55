"""What MLP, DELA and CLIF share as estimators. PyTorch is imported only when one is fitted."""

import re
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import COUNT, NON_NEGATIVE, POSITIVE, Number, Rule
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.splitting import Splitter

_PYTORCH_BYTES = 400 * 2**20
# A weight is held five times in float32 (itself, its gradient, Adam's two moments and the best
# epoch's copy), and in float64 after training.
_PARAMETER_BYTES = 32


class _Device:
    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and bool(re.fullmatch(r"(cpu|cuda|mps|xpu)(:\d+)?", value))

    def __str__(self) -> str:
        return "'cpu', 'cuda', 'mps' or 'xpu', perhaps with a number as in 'cuda:1'"


class NeuralEstimator(MultiLabelEstimator):
    """A network whose scores are log-odds. A subclass sets the parameters and ``_network``."""

    _extra = ("deep", "torch")
    _needs_unit_range = True
    _chooses_settings = True  # the number of epochs
    _sensitive_to = Scale.ALL
    _rules: ClassVar[dict[str, Rule]] = {
        "learning_rate": POSITIVE,
        "weight_decay": NON_NEGATIVE,
        "batch_size": COUNT,
        "max_epochs": COUNT,
        "patience": COUNT,
        "validation_fraction": Number(0, 0.5),
        "device": _Device(),
    }

    learning_rate: float
    weight_decay: float
    batch_size: int
    max_epochs: int
    patience: int
    validation_fraction: float
    device: str
    random_state: Any

    def _network(self, n_features: int, Y: np.ndarray, generator: Any) -> Any:
        """The untrained network for these training labels, drawn from PyTorch's ``generator``."""
        raise NotImplementedError

    def _fit(self, X: np.ndarray, Y: np.ndarray, splitter: Splitter) -> None:
        import torch

        from sence_bench.solvers.network_training import Schedule, train, training_mode

        draws = check_random_state(self.random_state)
        generator = torch.Generator().manual_seed(int(draws.randint(2**31 - 1)))
        self.held_out_ = splitter.held_out(self.validation_fraction, draws)
        schedule = Schedule(
            self.learning_rate, self.weight_decay, self.batch_size, self.max_epochs, self.patience
        )
        try:
            with training_mode():
                self.network_ = self._network(X.shape[1], Y[~self.held_out_], generator)
                self.history_ = train(
                    self.network_, X, Y, self.held_out_, schedule, draws, self.device
                )
        except FloatingPointError as error:
            raise InputError(
                f"{type(self).__name__}: {error}; scale the features to [0, 1], or lower "
                "learning_rate"
            ) from error
        self.n_iter_ = len(self.history_.losses)
        self.diagnostics_ = {"epochs": self.n_iter_, "best_epoch": self.history_.best_epoch}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        from sence_bench.solvers.network_training import predict_logits

        return predict_logits(self.network_, X)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return expit(self._scores(X))

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.device != "cpu":
            import torch

            kind, _, number = self.device.partition(":")
            if int(number or 0) >= getattr(torch, kind).device_count():
                raise InputError(f"{type(self).__name__}: PyTorch finds no device {self.device!r}")

    def _size(self, n_features: int, n_labels: int) -> tuple[int, int]:
        """About how many weights and how many hidden units the network has."""
        return 512 * (n_features + 2 * n_labels + 1200), 2048

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        n_weights, n_units = self._size(n_features, n_labels)
        batch = 16 * min(self.batch_size, n_samples) * (n_features + n_labels + n_units)
        data = 12 * n_samples * (n_features + n_labels)
        return _PYTORCH_BYTES + _PARAMETER_BYTES * n_weights + batch + data

"""A plain neural network: DELA's own ablation."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from sence_bench._utils.rules import COUNT
from sence_bench.algorithms.neural import NeuralEstimator


class _Layers:
    def accepts(self, value: Any) -> bool:
        if not isinstance(value, list | tuple):
            return value is None
        return len(value) > 0 and all(map(COUNT.accepts, value))

    def __str__(self) -> str:
        return "None, or a list of widths such as [128, 128]"


@dataclass(eq=False, repr=False)
class MLP(NeuralEstimator):
    """DELA's network with no noise and β = 0, so that all labels share the same features.

    ReLU layers of 256, 512 and 256 lead to 50 latent values μ. ReLU layers of 256 and 512 decode
    [x, μ], and each label's logit is a linear function of the result. The loss is the
    cross-entropy, summed over labels. The features should lie in [0, 1].

    Parameters
    ----------
    learning_rate, weight_decay : float
        Adam's. The decay is added to the gradient.
    batch_size, max_epochs : int
    patience : int
        Training stops after so many epochs without a better one on the held-out rows.
    validation_fraction : float
        The share of rows that is held out. The epoch with the best average precision on them is
        kept. With 0, all epochs are run on all rows.
    device : str
        Where PyTorch trains, such as "cuda". The fitted model predicts on the CPU.
    random_state : int, RandomState or None
    layers : list of int, or None
        The widths of ReLU layers, one after another, that replace DELA's network.

    Attributes
    ----------
    network_ : torch.nn.Module
    held_out_ : array of bool
        Which training rows were held out.
    n_iter_ : int
        The epochs that were run.
    history_
        ``best_epoch``, and each epoch's training ``losses`` and held-out ``precisions``.

    Notes
    -----
    The learning rate, weight decay, batch size and most epochs are the authors'; the early stopping
    is ours. Training is in float32, and has been tried only on the CPU.
    """

    _rules: ClassVar = {**NeuralEstimator._rules, "layers": _Layers()}

    learning_rate: float = 1e-3
    weight_decay: float = 1e-4
    batch_size: int = 128
    max_epochs: int = 200
    patience: int = 20
    validation_fraction: float = 0.1
    device: str = "cpu"
    random_state: Any = None
    layers: Any = None

    def _network(self, n_features: int, Y: np.ndarray, generator: Any) -> Any:
        from sence_bench.solvers.dela_network import PlainNetwork
        from sence_bench.solvers.layered_network import LayeredNetwork

        if self.layers is None:
            return PlainNetwork(n_features, Y.shape[1], generator)
        return LayeredNetwork([n_features, *self.layers], Y.shape[1], generator)

    def _size(self, n_features: int, n_labels: int) -> tuple[int, int]:
        if self.layers is None:
            return super()._size(n_features, n_labels)
        widths = [n_features, *self.layers, n_labels]
        n_weights = sum((n_in + 1) * n_out for n_in, n_out in pairwise(widths))
        return n_weights, sum(self.layers)

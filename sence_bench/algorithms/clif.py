"""CLIF: a network that selects each label's features by an embedding of the label graph."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sence_bench._utils.rules import NON_NEGATIVE
from sence_bench.algorithms.neural import NeuralEstimator


@dataclass(eq=False, repr=False)
class CLIF(NeuralEstimator):
    """Collaborative learning of label semantics and features (Hang and Zhang, TPAMI 2022).

    The graph A joins labels that occur together. Two graph layers give each label an embedding eₖ,
    and from it a gate gₖ = σ(W_g eₖ + b_g). With z one hidden layer of the row, the label's logit
    is a linear function of leakyReLU(W_o(z ⊙ gₖ) + b_o). The loss is

        mean cross-entropy over rows and labels  +  λ · meanⱼₖ (cos(eⱼ, eₖ) − (A + I)ⱼₖ)².

    The features should lie in [0, 1].

    Parameters
    ----------
    graph_weight : float
        The weight λ of the second term.

    The other parameters, and the attributes, are those of ``MLP``.

    Notes
    -----
    A reconstruction, from projects that are built on the authors' code. That code chooses the
    number of epochs on the first fold's test rows; here held-out training rows choose it. An epoch
    is often a single step, so the default patience is longer than that of ``MLP``.

    A is the mean of P(j | k) and P(k | j). The authors' λ runs from 0 to 1 by data set, and the
    default is theirs on scene and yeast. Batch norm uses the labels' own statistics in prediction
    too, since its batch is always the same labels. Time grows with rows × labels: a fold of 1,500
    rows and 50 labels takes minutes.
    """

    _reconstruction = True
    _rules: ClassVar = {**NeuralEstimator._rules, "graph_weight": NON_NEGATIVE}

    graph_weight: float = 1e-3
    learning_rate: float = 1e-3
    weight_decay: float = 1e-5
    batch_size: int = 1000
    max_epochs: int = 200
    patience: int = 50
    validation_fraction: float = 0.1
    device: str = "cpu"
    random_state: Any = None

    def _network(self, n_features: int, Y: np.ndarray, generator: Any) -> Any:
        from sence_bench.solvers.clif_network import CLIFNetwork

        return CLIFNetwork(n_features, Y, generator, self.graph_weight)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return super()._peak_bytes(n_samples, n_features, n_labels) + 64 * n_labels**2

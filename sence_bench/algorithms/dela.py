"""DELA: a label's classifier learns to ignore the latent features that its gate makes noisy."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sence_bench._utils.rules import FLAG, NON_NEGATIVE
from sence_bench.algorithms.neural import NeuralEstimator


@dataclass(eq=False, repr=False)
class DELA(NeuralEstimator):
    """Dual perspective of label-specific feature learning (Hang and Zhang, ICML 2022).

    A trunk gives each row a latent mean μ and a log-variance v, both 50 wide. In training, label k
    draws a gate mₖ of ones and halves from logits of its own, and a decoder that all labels share
    reads the features and zₖ = μ + mₖ ⊙ exp(v/2) ⊙ ε. The loss is

        Σₖ cross-entropy of label k  +  β · meanₖ KL(N(μ, mₖ²eᵛ) ‖ N(0, I)),

    averaged over rows. Prediction uses z = μ. The features should lie in [0, 1].

    Parameters
    ----------
    beta : float
        The weight β of the divergence.
    noise : bool
        False sets ε = 0. With ``beta=0`` too, this is ``MLP``.

    The other parameters, and the attributes, are those of ``MLP``.

    Notes
    -----
    A reconstruction, from a third party's copy of the authors' package. They scale on all rows and
    change up to eight settings from one data set to the next; here one setting serves all. Their
    package's β is 1, but they use 10⁻⁴ to 10⁻² on most sets, and the default is the middle of that.
    There is no dropout and no schedule of learning rates, which they use on some data sets.

    Expect lower scores than theirs. v is capped at 20, so that unscaled features do not overflow.
    Time grows with rows × labels; memory does not, as the gradient is summed over chunks.
    """

    _reconstruction = True
    _rules: ClassVar = {**NeuralEstimator._rules, "beta": NON_NEGATIVE, "noise": FLAG}

    beta: float = 1e-3
    noise: bool = True
    learning_rate: float = 1e-3
    weight_decay: float = 1e-4
    batch_size: int = 128
    max_epochs: int = 200
    patience: int = 20
    validation_fraction: float = 0.1
    device: str = "cpu"
    random_state: Any = None

    def _network(self, n_features: int, Y: np.ndarray, generator: Any) -> Any:
        from sence_bench.solvers.dela_network import DELANetwork

        return DELANetwork(n_features, Y.shape[1], generator, self.beta, self.noise)

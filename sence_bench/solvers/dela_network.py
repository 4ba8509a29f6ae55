"""DELA's network, and the plain one that is left of it without noise. It imports PyTorch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sence_bench.solvers.network_parts import (
    Network,
    backpropagate_in_chunks,
    before_relu,
    cross_entropy,
    linear,
    own_logits,
)

LATENT = 50  # the paper's D
_TEMPERATURE = 2 / 3
_CLOSED_GATE = 0.5
# Far above what features in [0, 1] lead to. It keeps eᵛ and its gradient within float32.
_MAX_LOG_VARIANCE = 20.0


class PlainNetwork(Network):
    """A trunk from x to a latent mean μ, a decoder of [x, μ], and a linear function per label."""

    def __init__(self, n_features: int, n_labels: int, generator: torch.Generator) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            *(before_relu(n_features, 256, generator), nn.ReLU()),
            *(before_relu(256, 512, generator), nn.ReLU()),
            *(before_relu(512, 256, generator), nn.ReLU()),
        )
        self.mean = linear(256, LATENT, generator)
        self.decoder_1 = before_relu(n_features + LATENT, 256, generator)
        self.decoder_2 = before_relu(256, 512, generator)
        self.classifiers = linear(512, n_labels, generator)

    def forward(self, X: Tensor) -> Tensor:
        return self._shared_logits(X, self.mean(self.trunk(X)))

    def backpropagate(self, X: Tensor, Y: Tensor) -> Tensor:
        loss = cross_entropy(self(X), Y)
        loss.backward()
        return loss.detach()

    def _shared_logits(self, X: Tensor, mean: Tensor) -> Tensor:
        hidden = self.decoder_1(torch.cat([X, mean], dim=1)).relu()
        return self.classifiers(self.decoder_2(hidden).relu())


class DELANetwork(PlainNetwork):
    """In training, label k decodes zₖ = μ + mₖ ⊙ exp(v/2) ⊙ ε, where mₖ is its random gate."""

    def __init__(
        self, n_features: int, n_labels: int, generator: torch.Generator, beta: float, noise: bool
    ) -> None:
        super().__init__(n_features, n_labels, generator)
        self.beta = beta
        self.noise = noise
        self.log_variance = linear(256, LATENT, generator)
        gate_logits = torch.empty(n_labels, LATENT).uniform_(-10, 10, generator=generator)
        self.gate_logits = nn.Parameter(gate_logits)
        self.gate_layer = linear(LATENT, LATENT, generator)
        nn.init.constant_(self.gate_layer.bias, 2.0)
        self.generator = generator

    def backpropagate(self, X: Tensor, Y: Tensor) -> Tensor:
        uniform = torch.rand(self.gate_logits.shape, generator=self.generator)
        normal = torch.randn(len(X), LATENT, generator=self.generator)
        return self.backpropagate_with(X, Y, uniform.to(X), normal.to(X))

    def backpropagate_with(self, X: Tensor, Y: Tensor, uniform: Tensor, normal: Tensor) -> Tensor:
        """``backpropagate`` for given draws: U, labels by D, and ε, rows by D."""
        hidden = self.trunk(X)
        mean = self.mean(hidden)
        gates = self._gates(uniform)
        log_variance = self.log_variance(hidden).clamp(max=_MAX_LOG_VARIANCE)
        penalty = self.beta * _divergence(mean, log_variance, gates)
        if not self.noise:
            loss = cross_entropy(self._shared_logits(X, mean), Y) + penalty
            loss.backward()
            return loss.detach()
        by_row = self.decoder_1(torch.cat([X, mean], dim=1)), (log_variance / 2).exp() * normal
        return backpropagate_in_chunks(self._noisy_logits, by_row, gates, Y, 1 / len(X), penalty)

    def _gates(self, uniform: Tensor) -> Tensor:
        """1 or ½, labels by D, with the gradient of the smooth gate."""
        logits = self.gate_layer(self.gate_logits) + uniform.logit()
        smooth = torch.sigmoid(logits / _TEMPERATURE)
        return torch.where(smooth > 0.5, 1.0, _CLOSED_GATE) + (smooth - smooth.detach())

    def _noisy_logits(self, noiseless: Tensor, noise: Tensor, gates: Tensor) -> Tensor:
        """The decoder's first layer is linear, so a label only adds its noise to that of [x, μ]."""
        shift = functional.linear(noise[:, None] * gates, self.decoder_1.weight[:, -LATENT:])
        hidden = (noiseless[:, None] + shift).relu_()
        return own_logits(self.decoder_2(hidden).relu(), self.classifiers)


def _divergence(mean: Tensor, log_variance: Tensor, gates: Tensor) -> Tensor:
    """KL(N(μ, mₖ²eᵛ) ‖ N(0, I)) = ½ Σ (mₖ²eᵛ + μ² − 1 − v − log mₖ²), averaged over rows and k.

    Only m depends on the label, so m² and log m² are averaged over the labels first.
    """
    squares = gates.square()
    variance = squares.mean(dim=0) * log_variance.exp()
    terms = variance + mean.square() - 1 - log_variance - squares.log().mean(dim=0)
    return terms.sum(dim=1).mean() / 2

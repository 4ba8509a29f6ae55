"""CLIF's network: embeddings of the label graph gate a row's features. It imports PyTorch."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sence_bench.solvers.network_parts import (
    Network,
    backpropagate_in_chunks,
    before_relu,
    linear,
    own_logits,
    rows_per_chunk,
)

_SLOPE = 0.1
_EMBEDDING = 256
_WIDTH = 512


def label_graph(Y: np.ndarray) -> np.ndarray:
    """Aⱼₖ is the mean of P(k | j) and P(j | k), and Aⱼⱼ = 0. A label never seen has no edges."""
    positives = Y.astype(np.float64)
    counts = positives.T @ positives
    conditional = counts / np.maximum(counts.diagonal(), 1)[:, np.newaxis]
    np.fill_diagonal(conditional, 0)
    return (conditional + conditional.T) / 2


class CLIFNetwork(Network):
    """Label k's features are leakyReLU(W_o(z ⊙ gₖ) + b_o), for a row's z and the label's gate."""

    def __init__(
        self, n_features: int, Y: np.ndarray, generator: torch.Generator, graph_weight: float
    ) -> None:
        super().__init__()
        n_labels = Y.shape[1]
        self.graph_weight = graph_weight
        self.register_buffer("graph", torch.tensor(label_graph(Y), dtype=torch.float32))
        self.register_buffer("start", torch.randn(n_labels, n_labels, generator=generator))
        self.graph_layers = nn.ModuleList(
            _GraphLayer(n_in, generator) for n_in in (n_labels, _EMBEDDING)
        )
        self.gate = linear(_EMBEDDING, _WIDTH, generator)
        self.encoder = before_relu(n_features, _WIDTH, generator, _SLOPE)
        self.mixer = before_relu(_WIDTH, _WIDTH, generator, _SLOPE)  # W_o and b_o
        self.classifiers = linear(_WIDTH, n_labels, generator)

    def forward(self, X: Tensor) -> Tensor:
        gates = self.gate(self._embeddings()).sigmoid()
        chunks = self._encoded(X).split(rows_per_chunk(len(gates), X.device))
        return torch.cat([self._gated_logits(chunk, gates) for chunk in chunks])

    def backpropagate(self, X: Tensor, Y: Tensor) -> Tensor:
        embeddings = self._embeddings()
        directions = functional.normalize(embeddings, dim=1)
        wanted = self.graph + torch.eye(len(self.graph), device=X.device)
        penalty = self.graph_weight * functional.mse_loss(directions @ directions.T, wanted)
        gates = self.gate(embeddings).sigmoid()
        return backpropagate_in_chunks(
            self._gated_logits, [self._encoded(X)], gates, Y, 1 / Y.numel(), penalty
        )

    def _embeddings(self) -> Tensor:
        embeddings = self.start
        for layer in self.graph_layers:
            embeddings = layer(embeddings, self.graph)
        return embeddings

    def _encoded(self, X: Tensor) -> Tensor:
        return functional.leaky_relu(self.encoder(X), _SLOPE)

    def _gated_logits(self, encoded: Tensor, gates: Tensor) -> Tensor:
        gated = encoded[:, None] * gates
        mixed = _as_convolution(self.mixer, gated) if _has_avx512(gated) else self.mixer(gated)
        return own_logits(functional.leaky_relu(mixed, _SLOPE), self.classifiers)


def _has_avx512(values: Tensor) -> bool:
    return values.is_cpu and torch.backends.cpu.get_cpu_capability() == "AVX512"


def _as_convolution(layer: nn.Linear, values: Tensor) -> Tensor:
    """``layer(values)`` for rows by labels by width, computed as a 1 × 1 convolution.

    Nearly all of CLIF's time is spent here. PyTorch hands a linear layer to MKL, which leaves
    AVX-512 unused on AMD processors. A convolution of 16 or more images goes to oneDNN, which
    uses it. Without AVX-512 the linear layer is the faster.
    """
    n_rows, n_labels, width = values.shape
    images = values.view(max(n_rows, n_labels), 1, -1, width).permute(0, 3, 1, 2)
    output = functional.conv2d(images, layer.weight[:, :, None, None], layer.bias)
    return output.permute(0, 2, 3, 1).reshape(n_rows, n_labels, -1)


class _GraphLayer(nn.Module):
    """H ← f((1 + ε)H + AH), plus H itself if the widths agree."""

    def __init__(self, n_in: int, generator: torch.Generator) -> None:
        super().__init__()
        self.epsilon = nn.Parameter(torch.zeros(()))
        self.f = nn.Sequential(
            *(before_relu(n_in, 128, generator, _SLOPE), _LabelNorm(128), nn.LeakyReLU(_SLOPE)),
            before_relu(128, _EMBEDDING, generator, _SLOPE),
            *(_LabelNorm(_EMBEDDING), nn.LeakyReLU(_SLOPE)),
        )

    def forward(self, H: Tensor, graph: Tensor) -> Tensor:
        output = self.f((1 + self.epsilon) * H + graph @ H)
        return output + H if output.shape == H.shape else output


class _LabelNorm(nn.Module):
    """Batch norm over the labels. They are the same in prediction, so no running mean is kept.

    PyTorch's own layer refuses a batch of one.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, H: Tensor) -> Tensor:
        variance, mean = torch.var_mean(H, dim=0, correction=0)
        return (H - mean) * torch.rsqrt(variance + 1e-5) * self.weight + self.bias

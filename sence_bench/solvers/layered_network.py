"""A multi-layer perceptron with any widths. It imports PyTorch."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from sence_bench.solvers.network_parts import Network, before_relu, cross_entropy, linear


class LayeredNetwork(Network):
    """ReLU layers, and a linear function per label. ``widths`` starts with that of the features."""

    def __init__(self, widths: Sequence[int], n_labels: int, generator: torch.Generator) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for n_in, n_out in pairwise(widths):
            self.layers.extend([before_relu(n_in, n_out, generator), nn.ReLU()])
        self.classifiers = linear(widths[-1], n_labels, generator)

    def forward(self, X: Tensor) -> Tensor:
        return self.classifiers(self.layers(X))

    def backpropagate(self, X: Tensor, Y: Tensor) -> Tensor:
        loss = cross_entropy(self(X), Y)
        loss.backward()
        return loss.detach()

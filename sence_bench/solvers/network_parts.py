"""What the networks share: seeded layers, and a gradient that is summed over chunks of rows.

This module imports PyTorch, as do the networks and their training. Import them only in a fit.
"""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

# Pairs of a row and a label that are computed at once. A layer of 512 then takes 2 MiB, which
# stays in the processor's cache. A GPU needs far more at once to be kept busy.
_PAIRS_ON_CPU = 2**10
_PAIRS_ELSEWHERE = 2**16


class Network(nn.Module):
    """A network that gives logits, rows by labels. A subclass also writes ``backpropagate``."""

    def backpropagate(self, X: Tensor, Y: Tensor) -> Tensor:
        """Add the gradient of this batch's loss to the parameters', and return the loss."""
        raise NotImplementedError


def linear(n_in: int, n_out: int, generator: torch.Generator) -> nn.Linear:
    """A layer that starts as PyTorch's do, but leaves its global generator alone."""
    layer = nn.utils.skip_init(nn.Linear, n_in, n_out)
    bound = 1 / math.sqrt(n_in)
    nn.init.uniform_(layer.weight, -bound, bound, generator=generator)
    nn.init.uniform_(layer.bias, -bound, bound, generator=generator)
    return layer


def before_relu(n_in: int, n_out: int, generator: torch.Generator, slope: float = 0) -> nn.Linear:
    """A layer with He's uniform weights for a ReLU of this negative slope, and biases to 0.1."""
    layer = nn.utils.skip_init(nn.Linear, n_in, n_out)
    nn.init.kaiming_uniform_(layer.weight, a=slope, generator=generator)
    nn.init.uniform_(layer.bias, 0, 0.1, generator=generator)
    return layer


def own_logits(features: Tensor, classifiers: nn.Linear) -> Tensor:
    """Each label's linear function of its own features, which are rows by labels by width."""
    return (features * classifiers.weight).sum(dim=2) + classifiers.bias


def cross_entropy(logits: Tensor, Y: Tensor) -> Tensor:
    """The cross-entropy, summed over labels and averaged over rows."""
    return binary_cross_entropy_with_logits(logits, Y, reduction="sum") / len(Y)


def rows_per_chunk(n_labels: int, device: torch.device) -> int:
    return max(1, (_PAIRS_ON_CPU if device.type == "cpu" else _PAIRS_ELSEWHERE) // n_labels)


def backpropagate_in_chunks(
    logits_of: Callable[..., Tensor],
    by_row: Sequence[Tensor],
    by_label: Tensor,
    Y: Tensor,
    weight: float,
    penalty: Tensor,
) -> Tensor:
    """Backpropagate and return ``weight`` × the summed cross-entropy + ``penalty``.

    The logits are ``logits_of(*by_row, by_label)``, whose layers are rows by labels by width: too
    large to hold for a whole batch. But a row's logits depend on no other row, so the gradient is
    the sum of those of chunks of rows. Each chunk is backpropagated as far as its inputs, and
    whatever computed the inputs is backpropagated once, at the end.
    """
    size = rows_per_chunk(Y.shape[1], Y.device)
    chunks = [[_leaf(chunk) for chunk in whole.split(size)] for whole in by_row]
    shared = _leaf(by_label)
    loss = penalty.detach()
    for targets, *rows in zip(Y.split(size), *chunks, strict=True):
        logits = logits_of(*rows, shared)
        part = weight * binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        part.backward()
        loss = loss + part.detach()
    gradients = [torch.cat([chunk.grad for chunk in whole]) for whole in chunks]
    torch.autograd.backward([*by_row, by_label, penalty], [*gradients, shared.grad, None])
    return loss


def _leaf(values: Tensor) -> Tensor:
    return values.detach().requires_grad_()

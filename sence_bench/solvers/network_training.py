"""The one training loop of all networks: Adam, stopped early. It imports PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from scipy.stats import rankdata

from sence_bench.solvers.network_parts import Network

_QUERY_BLOCK = 2048


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    weight_decay: float
    batch_size: int
    max_epochs: int
    patience: int


@dataclass(frozen=True)
class History:
    best_epoch: int  # counted from 1
    losses: list[float]  # each epoch's mean over the training rows
    precisions: list[float]  # each epoch's average precision on the held-out rows, if any


def train(
    network: Network,
    X: np.ndarray,
    Y: np.ndarray,
    held_out: np.ndarray,
    schedule: Schedule,
    shuffler: np.random.RandomState,
    device: str,
) -> History:
    """Train on the rows outside the mask ``held_out``, and keep the epoch that is best on it.

    The best epoch has the highest average precision and, among equals, the lowest cross-entropy.
    With no row held out it is the last. Raises ``FloatingPointError`` if the loss overflows.

    The network ends on the CPU and in float64, where a row's scores do not depend on its batch.
    """
    network.to(device)
    features, targets, X_held = (
        torch.tensor(array, dtype=torch.float32, device=device)
        for array in (X[~held_out], Y[~held_out], X[held_out])
    )
    optimizer = torch.optim.Adam(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    losses = []
    precisions = []
    best = (-np.inf, -np.inf)
    best_epoch = 0
    best_state = None
    with _one_thread():
        for epoch in range(1, schedule.max_epochs + 1):
            order = torch.tensor(shuffler.permutation(len(features)), device=device)
            losses.append(_epoch(network, optimizer, features, targets, order, schedule.batch_size))
            if not held_out.any():
                best_epoch = epoch
                continue
            quality = _quality(_logits(network, X_held), Y[held_out])
            precisions.append(quality[0])
            if quality > best:
                best = quality
                best_epoch = epoch
                best_state = deepcopy(network.state_dict())
            elif epoch - best_epoch >= schedule.patience:
                break
    if best_state is not None:
        network.load_state_dict(best_state)
    network.zero_grad()
    network.cpu().double()
    return History(best_epoch, losses, precisions)


@contextmanager
def training_mode() -> Iterator[None]:
    """Make new tensors in float32 and record gradients, whatever the caller has set."""
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float32)
    try:
        with torch.inference_mode(False), torch.enable_grad():
            yield
    finally:
        torch.set_default_dtype(before)


def predict_logits(network: Network, X: np.ndarray) -> np.ndarray:
    """A trained network's logits, rows by labels."""
    with _one_thread():
        return _logits(network, torch.tensor(X))


def average_precision(logits: np.ndarray, Y: np.ndarray) -> float:
    """The metric of that name, over the rows with both kinds of label; 0 if there is none."""
    mixed = Y.any(axis=1) & ~Y.all(axis=1)
    if not mixed.any():
        return 0.0
    logits = logits[mixed]
    Y = Y[mixed]
    among_all = rankdata(-logits, "max", axis=1)
    among_relevant = rankdata(np.where(Y, -logits, np.inf), "max", axis=1)
    return float(np.mean(among_relevant / among_all, axis=1, where=Y).mean())


def _epoch(
    network: Network,
    optimizer: torch.optim.Optimizer,
    X: torch.Tensor,
    Y: torch.Tensor,
    order: torch.Tensor,
    batch_size: int,
) -> float:
    total = 0.0
    for rows in order.split(int(batch_size)):
        optimizer.zero_grad()
        total += len(rows) * network.backpropagate(X[rows], Y[rows]).item()
        optimizer.step()
    if not np.isfinite(total):
        raise FloatingPointError("the loss overflowed")
    return total / len(order)


def _quality(logits: np.ndarray, Y: np.ndarray) -> tuple[float, float]:
    """How well an epoch does. Higher is better, and the second number breaks ties."""
    if not np.isfinite(logits).all():
        raise FloatingPointError("the held-out rows' scores overflowed")
    cross_entropy = np.logaddexp(0, np.where(Y, -logits, logits)).mean()
    return average_precision(logits, Y), -float(cross_entropy)


def _logits(network: Network, X: torch.Tensor) -> np.ndarray:
    with torch.no_grad():
        return torch.cat([network(block) for block in X.split(_QUERY_BLOCK)]).cpu().numpy()


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep PyTorch to one thread: more would change the rounding, and workers fill the cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)

"""The networks' losses and gradients, in float64, against the slow twins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import label_ranking_average_precision_score

from tests.algorithms.configs import require_extra
from tests.algorithms.toy import toy_problem
from tests.reference import networks as slow

require_extra("deep", "torch")
import torch  # noqa: E402

from sence_bench.solvers import network_parts  # noqa: E402
from sence_bench.solvers.clif_network import (  # noqa: E402
    CLIFNetwork,
    _as_convolution,
    label_graph,
)
from sence_bench.solvers.dela_network import DELANetwork, PlainNetwork  # noqa: E402
from sence_bench.solvers.network_training import average_precision  # noqa: E402

X, Y = toy_problem(7, 5, 4)
Y[:, 3] = 0
BATCH = torch.tensor(X), torch.tensor(Y, dtype=torch.float64)
UNIFORM = np.random.default_rng(0).random((4, 50))
NORMAL = np.random.default_rng(1).normal(size=(7, 50))


@pytest.fixture(autouse=True)
def _chunks_of_three_rows(monkeypatch):
    monkeypatch.setattr(network_parts, "_PAIRS_ON_CPU", 12)


def plain():
    return PlainNetwork(5, 4, torch.Generator().manual_seed(0)).double()


def dela(beta=0.3):
    return DELANetwork(5, 4, torch.Generator().manual_seed(0), beta, noise=True).double()


def clif():
    generator = torch.Generator().manual_seed(0)
    network = CLIFNetwork(5, Y, generator, graph_weight=0.3).double()
    with torch.no_grad():  # ε and the norms start where they have no effect
        for parameter in network.graph_layers.parameters():
            parameter += 0.1 * torch.randn(parameter.shape, generator=generator)
    return network


def arrays(network):
    return {name: values.numpy().copy() for name, values in network.state_dict().items()}


def assert_matches(network, loss, slow_loss):
    """The loss, and each parameter's gradient along a random direction by central differences."""
    p, rng, step = arrays(network), np.random.default_rng(0), 1e-6
    assert loss.item() == pytest.approx(slow_loss(p), rel=1e-7)
    for name, parameter in network.named_parameters():
        direction = rng.normal(size=parameter.shape)
        direction /= np.linalg.norm(direction)
        up, down = (slow_loss(p | {name: p[name] + h * direction}) for h in (step, -step))
        slope = np.sum(parameter.grad.numpy() * direction)
        assert slope == pytest.approx((up - down) / (2 * step), rel=1e-4, abs=1e-8), name


def test_the_plain_loss_and_gradient():
    network = plain()
    assert_matches(network, network.backpropagate(*BATCH), lambda p: slow.mlp_loss(p, X, Y))


def test_delas_loss_and_its_gradient_straight_through_the_gates():
    network = dela()
    loss = network.backpropagate_with(*BATCH, torch.tensor(UNIFORM), torch.tensor(NORMAL))
    smooth = slow.smooth_gates(arrays(network), UNIFORM)
    hard = np.where(smooth > 0.5, 1, 0.5)
    assert set(hard.flat) == {0.5, 1}

    def slow_loss(p):
        gates = hard + slow.smooth_gates(p, UNIFORM) - smooth
        return slow.dela_loss(p, X, Y, gates, NORMAL, beta=0.3)

    assert_matches(network, loss, slow_loss)


def test_delas_pass_for_each_label_is_the_plain_pass_if_the_noise_is_zero():
    noisy, shared = dela(beta=0), plain()
    loss = noisy.backpropagate_with(*BATCH, torch.tensor(UNIFORM), torch.tensor(0 * NORMAL))
    assert loss.item() == pytest.approx(shared.backpropagate(*BATCH).item(), rel=1e-12)
    for name, parameter in shared.named_parameters():
        assert_allclose(noisy.get_parameter(name).grad, parameter.grad, atol=1e-12)


def test_dela_draws_anew_in_training_and_not_in_prediction():
    network = dela()
    assert network.backpropagate(*BATCH) != network.backpropagate(*BATCH)
    assert_allclose(network(BATCH[0]).detach(), slow.mlp_logits(arrays(network), X), atol=1e-12)


@pytest.mark.slow
def test_clifs_logits_loss_and_gradient():
    network, graph = clif(), slow.label_graph(Y)
    expected = slow.clif_logits(arrays(network), X, graph)
    assert_allclose(network(BATCH[0]).detach(), expected, atol=1e-7)
    loss = network.backpropagate(*BATCH)
    assert_matches(network, loss, lambda p: slow.clif_loss(p, X, Y, graph, weight=0.3))


def test_clifs_chunked_gradient_is_that_of_the_whole_batch(monkeypatch):
    chunked, whole = clif(), clif()
    chunked.graph_weight = 0.0
    chunked.backpropagate(*BATCH)
    monkeypatch.setattr(network_parts, "_PAIRS_ON_CPU", Y.size)
    torch.nn.functional.binary_cross_entropy_with_logits(whole(BATCH[0]), BATCH[1]).backward()
    for name, parameter in whole.named_parameters():
        assert_allclose(chunked.get_parameter(name).grad, parameter.grad, atol=1e-14)


@pytest.mark.parametrize(("n_rows", "n_labels"), [(40, 3), (3, 40), (1, 1)])
def test_clifs_convolution_is_its_linear_layer(n_rows, n_labels):
    """In float32, as in training: PyTorch convolves float64 by other code."""
    generator = torch.Generator().manual_seed(0)
    layer = network_parts.linear(512, 512, generator)
    values, above = torch.randn(2, n_rows, n_labels, 512, generator=generator)
    inputs = (values.requires_grad_(), layer.weight, layer.bias)
    ours, expected = (
        (output.detach(), *torch.autograd.grad(output, inputs, above))
        for output in (_as_convolution(layer, values), layer(values))
    )
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=0)


def test_the_label_graph_by_hand():
    labels = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0], [1, 1, 0]], dtype=bool)
    assert_allclose(label_graph(labels), [[0, 0.75, 0], [0.75, 0, 0], [0, 0, 0]])


@pytest.mark.parametrize("make", [plain, dela, clif])
def test_a_step_keeps_to_the_networks_device(make):
    """PyTorch's device without data stands in for a GPU: it too refuses tensors from the CPU."""
    network = make().to("meta")
    assert network.backpropagate(*(part[:2].to("meta") for part in BATCH)).is_meta
    assert all(parameter.grad.is_meta for parameter in network.parameters())


def test_average_precision_equals_scikit_learns_on_rows_with_both_kinds_of_label():
    rng = np.random.default_rng(0)
    tied, labels = rng.integers(3, size=(60, 4)).astype(float), rng.random((60, 4)) < 0.5
    mixed = np.isin(labels.sum(axis=1), [1, 2, 3])
    expected = label_ranking_average_precision_score(labels[mixed], tied[mixed])
    assert not mixed.all()
    assert average_precision(tied, labels) == pytest.approx(expected)

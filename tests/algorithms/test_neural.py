"""The training that MLP, DELA and CLIF share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from sence_bench import CLIF, DELA, MLP, evaluate
from sence_bench._utils.errors import InputError
from tests.algorithms.configs import require_extra
from tests.algorithms.toy import toy_problem

require_extra(*MLP._extra)
import torch  # noqa: E402

pytestmark = pytest.mark.slow
X, Y = toy_problem(100, 6, 4)
every_network = pytest.mark.parametrize("kind", [MLP, DELA, CLIF])


@every_network
def test_the_callers_settings_of_torch_change_nothing_and_are_kept(kind):
    def scores():
        return kind(max_epochs=2, random_state=0).fit(X, Y).decision_function(X)

    expected = scores()
    for without_gradients in (torch.no_grad, torch.inference_mode):
        with without_gradients():
            assert_array_equal(scores(), expected)
            assert not torch.is_grad_enabled()
    torch.set_default_dtype(torch.float64)
    try:
        assert_array_equal(scores(), expected)
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


def test_dela_without_noise_and_divergence_is_mlp():
    def scores(kind, **parameters):
        model = kind(max_epochs=3, batch_size=32, random_state=0, **parameters)
        return model.fit(X, Y).decision_function(X)

    plain = scores(MLP)
    assert_array_equal(scores(DELA, beta=0, noise=False), plain)
    assert np.abs(scores(DELA, beta=0) - plain).max() > 0.01
    assert np.abs(scores(DELA, beta=1, noise=False) - plain).max() > 0.01


def test_an_mlp_has_the_given_layers_and_learns_with_them():
    model = MLP(0.03, max_epochs=30, validation_fraction=0, layers=[16, 8], random_state=0)
    model.fit(X, Y)
    *hidden, last = [
        (layer.weight.detach().numpy(), layer.bias.detach().numpy())
        for layer in model.network_.modules()
        if isinstance(layer, torch.nn.Linear)
    ]
    assert [weight.shape for weight, _ in [*hidden, last]] == [(16, 6), (8, 16), (4, 8)]
    values = X
    for weight, bias in hidden:
        values = np.maximum(values @ weight.T + bias, 0)
    assert_allclose(model.decision_function(X), values @ last[0].T + last[1], atol=1e-5)
    assert model.history_.losses[-1] < 0.8 * model.history_.losses[0]


@pytest.mark.parametrize("layers", [[], [0], [8.5], 8, "8"])
def test_bad_layers_are_refused(layers):
    with pytest.raises(InputError, match="layers"):
        MLP(layers=layers).fit(X, Y)


def test_training_stops_after_its_patience_and_keeps_the_best_epoch():
    model = MLP(patience=4, validation_fraction=0.4, random_state=0).fit(X, Y)
    history, held = model.history_, model.held_out_
    assert held.sum() == 40
    assert model.n_iter_ == history.best_epoch + 4
    assert history.precisions[history.best_epoch - 1] == max(history.precisions)
    kept = evaluate(Y[held], model.decision_function(X[held]), model.predict(X[held]))
    assert kept["average_precision"] == pytest.approx(max(history.precisions))
    shorter = clone(model).set_params(max_epochs=history.best_epoch)
    assert_array_equal(model.decision_function(X), shorter.fit(X, Y).decision_function(X))


def test_the_cross_entropy_decides_where_labels_cannot_be_ranked():
    model = MLP(max_epochs=10, validation_fraction=0.4, random_state=0).fit(X, Y[:, :1])
    assert model.history_.best_epoch > 3


@every_network
def test_held_out_rows_take_no_part_in_a_step(kind):
    first = kind(max_epochs=1, random_state=0).fit(X, Y)
    held = first.held_out_[:, np.newaxis]
    second = kind(max_epochs=1, random_state=0).fit(np.where(held, 0, X), np.where(held, 1, Y))
    assert_array_equal(first.decision_function(X), second.decision_function(X))


def test_with_nothing_held_out_all_epochs_are_run():
    model = MLP(max_epochs=4, patience=1, validation_fraction=0).fit(X, Y)
    assert model.diagnostics_ == {"epochs": 4, "best_epoch": 4}


@every_network
def test_pytorchs_global_state_is_left_alone(kind):
    threads, draws = torch.get_num_threads(), torch.get_rng_state()
    torch.set_num_threads(3)
    try:
        kind(max_epochs=1).fit(X, Y).predict(X)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(threads)
    assert torch.equal(torch.get_rng_state(), draws)


@pytest.mark.filterwarnings("ignore:.* scale the features first")
def test_an_overflow_is_refused_with_its_remedy():
    with pytest.raises(InputError, match=r"scale the features to \[0, 1\]"):
        DELA(max_epochs=2, random_state=0).fit(1e30 * X, Y)


@pytest.mark.parametrize("device", ["cuda:99", "mps:99", "xpu:99"])
def test_a_missing_device_is_refused(device):
    with pytest.raises(InputError, match=f"no device '{device}'"):
        MLP(device=device).fit(X, Y)

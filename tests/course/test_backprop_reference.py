"""The references of `backprop`, against PyTorch and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from solutions.backprop import reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_params(rng, D, H, C):
    shapes = {"W1": (D, H), "b1": H, "W2": (H, C), "b2": C}
    return {name: rng.normal(size=shape) for name, shape in shapes.items()}


@pytest.mark.parametrize(("N", "D", "M"), [(4, 3, 5), (3, 3, 3), (1, 1, 1)])
def test_affine_matches_torch(rng, N, D, M):
    torch = pytest.importorskip("torch")
    x, W, b, dout = (rng.normal(size=shape) for shape in [(N, D), (D, M), M, (N, M)])
    leaves = [torch.tensor(array, requires_grad=True) for array in (x, W, b)]
    out = torch.nn.functional.linear(leaves[0], leaves[1].T, leaves[2])
    out.backward(torch.tensor(dout))
    assert_allclose(reference.affine(x, W, b), out.detach())
    for grad, leaf in zip(reference.affine_grad(dout, x, W), leaves, strict=True):
        assert grad.shape == leaf.shape
        assert_allclose(grad, leaf.grad)


def test_relu_matches_torch_also_at_zero(rng):
    torch = pytest.importorskip("torch")
    x, dout = rng.normal(size=(2, 3, 4, 2))
    x[0] = 0
    leaf = torch.tensor(x, requires_grad=True)
    out = torch.relu(leaf)
    out.backward(torch.tensor(dout))
    assert_allclose(reference.relu(x), out.detach())
    assert_allclose(reference.relu_grad(dout, x), leaf.grad)


@pytest.mark.parametrize(("scale", "lam"), [(1, 0.7), (1, 0), (200, 0)])
@pytest.mark.parametrize(("N", "D", "H", "C"), [(7, 3, 5, 4), (1, 1, 2, 2)])
def test_two_layer_loss_matches_torch(rng, N, D, H, C, scale, lam):
    torch = pytest.importorskip("torch")
    params, X, y = random_params(rng, D, H, C), rng.normal(size=(N, D)), rng.integers(C, size=N)
    params["W2"] *= scale
    params["W1"][:, 0] = params["b1"][0] = 0  # a unit on the corner of its ReLU
    p = {name: torch.tensor(value, requires_grad=True) for name, value in params.items()}
    scores = torch.relu(torch.tensor(X) @ p["W1"] + p["b1"]) @ p["W2"] + p["b2"]
    expected = torch.nn.functional.cross_entropy(scores, torch.tensor(y))
    expected = expected + lam / 2 * (p["W1"].square().sum() + p["W2"].square().sum())
    expected.backward()
    loss, grads = reference.two_layer_loss(params, X, y, lam)
    assert_allclose(loss, expected.item(), atol=1e-12)
    assert grads.keys() == p.keys()
    for name, leaf in p.items():
        assert_allclose(grads[name], leaf.grad, atol=1e-12)


def test_two_layer_loss_matches_scikit_learn(rng):
    X, y = rng.normal(size=(12, 4)), np.arange(12) % 3
    model = MLPClassifier([5], random_state=0).partial_fit(X, y, classes=[0, 1, 2])
    params = dict(zip(["W1", "W2", "b1", "b2"], model.coefs_ + model.intercepts_))
    loss, _ = reference.two_layer_loss(params, X, y, 0)
    assert_allclose(loss, log_loss(y, model.predict_proba(X)))

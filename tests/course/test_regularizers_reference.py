"""The `regularizers` references against scipy, scikit-learn and PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, stats
from sklearn.linear_model import ElasticNet
from sklearn.preprocessing import StandardScaler

from solutions.regularizers import reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=[(1,), (7,), (4, 5), (2, 3, 4)], ids=str)
def W(request, rng):
    return rng.normal(0, 2, request.param)


def test_penalties_are_scipy_norms(W):
    flat = W.ravel()
    assert_allclose(reference.l2_penalty(W, 0.3), 0.15 * linalg.norm(flat) ** 2)
    assert_allclose(reference.l1_penalty(W, 0.3), 0.3 * linalg.norm(flat, 1))
    assert_allclose(reference.max_norm_penalty(W, 0.3), 0.3 * linalg.norm(flat, np.inf))


def test_elastic_net_is_what_scikit_learn_minimises(rng):
    X = rng.normal(size=(40, 3))
    y = X @ [2, -3, 1.5] + rng.normal(size=40)
    w = ElasticNet(alpha=0.4, l1_ratio=0.3, fit_intercept=False, tol=1e-14).fit(X, y).coef_

    def objective(v):
        return np.mean((X @ v - y) ** 2) / 2 + reference.elastic_net_penalty(v, 0.4, 0.3)

    assert_allclose(optimize.minimize(objective, np.ones(3)).x, w, atol=1e-4)
    assert_allclose(reference.elastic_net_penalty_grad(w, 0.4, 0.3), X.T @ (y - X @ w) / 40)


@pytest.mark.parametrize(
    ("name", "settings", "penalty"),
    [
        ("l2_penalty", (0.3,), lambda w: 0.15 * w.square().sum()),
        ("l1_penalty", (0.3,), lambda w: 0.3 * w.abs().sum()),
        ("elastic_net_penalty", (2, 0.25), lambda w: (0.5 * w.abs() + 0.75 * w * w).sum()),
        ("max_norm_penalty", (0.3,), lambda w: 0.3 * w.abs().max()),
    ],
)
def test_penalty_gradients_match_autograd(torch, W, name, settings, penalty):
    W.flat[1::3] = 0
    w = torch.tensor(W, requires_grad=True)
    penalty(w).backward()
    assert_allclose(getattr(reference, f"{name}_grad")(W, *settings), w.grad)


def test_projection_is_torch_renorm(torch, rng):
    W = rng.normal(size=(5, 4)) * [0, 0.1, 3, 1000]
    expected = torch.renorm(torch.tensor(W), p=2, dim=1, maxnorm=1.5)
    # PyTorch adds 1e-7 to the norms.
    assert_allclose(reference.max_norm_project(W, 1.5), expected, rtol=1e-6)


def test_weight_decay_is_torch_sgd(torch, W, rng):
    grad = rng.normal(size=W.shape)
    w = torch.tensor(W, requires_grad=True)
    w.grad = torch.tensor(grad)
    torch.optim.SGD([w], lr=0.2, weight_decay=0.7).step()
    assert_allclose(reference.weight_decay_step(W, grad, 0.2, 0.7), w.detach())


@pytest.mark.parametrize(("scale", "sigma"), [(1, 0.4), (1, 25), (300, 0.03)])
def test_prior_is_the_scipy_log_density(W, scale, sigma):
    expected = -stats.norm.logpdf(scale * W, scale=sigma).sum()
    assert_allclose(reference.gaussian_prior_nll(scale * W, sigma), expected)


@pytest.mark.parametrize("p", [0, 0.2, 0.9])
@pytest.mark.parametrize("training", [True, False])
def test_dropout_matches_torch(torch, rng, p, training):
    values, dout = rng.normal(size=(2, 100, 100))
    x = torch.tensor(values, requires_grad=True)
    torch.manual_seed(0)
    theirs = torch.nn.functional.dropout(x, p, training)
    theirs.backward(torch.tensor(dout))
    their_mask = theirs.detach().numpy() / values
    out, mask = reference.dropout(values, p, rng, training)
    assert_allclose(out, values * mask)
    assert_allclose(np.unique(mask), np.unique(their_mask.round(10)))
    assert np.mean(mask == 0) == pytest.approx(np.mean(their_mask == 0), abs=0.03)
    assert_allclose(reference.dropout_grad(dout, their_mask), x.grad)


def test_stochastic_depth_skips_a_binomial_share_of_rows(rng):
    x, residual = rng.normal(size=(2, 5000, 3))
    out = reference.stochastic_depth(x, residual, 0.2, rng)
    skipped = (out == x).all(axis=1)
    assert stats.binomtest(int(skipped.sum()), 5000, 0.2).pvalue > 1e-4
    assert_allclose(out[~skipped], (x + 1.25 * residual)[~skipped])
    assert_allclose(reference.stochastic_depth(x, residual, 0.2, rng, False), x + residual)


def test_batch_norm_standardises_like_scikit_learn(rng):
    x = rng.normal(size=(9, 3)) * [1, 5, 0] + [1e5, -2, 4]
    out = reference.batch_norm(x, np.ones(3), np.zeros(3), 1e-14)
    assert_allclose(out, StandardScaler().fit_transform(x), atol=1e-9)


@pytest.mark.parametrize("settings", [{}, {"eps": 0.7}])
@pytest.mark.parametrize("offset", [0, 1e5])
def test_batch_norm_and_its_gradients_match_torch(torch, rng, settings, offset):
    x = rng.normal(size=(6, 3)) * [1, 5, 0] + [offset, -2, 4]
    dout, (gamma, beta) = rng.normal(size=x.shape), rng.normal(size=(2, 3))
    leaves = [torch.tensor(each, requires_grad=True) for each in (x, gamma, beta)]
    out = torch.nn.functional.batch_norm(leaves[0], None, None, *leaves[1:], True, **settings)
    out.backward(torch.tensor(dout))
    assert_allclose(reference.batch_norm(x, gamma, beta, **settings), out.detach(), atol=1e-9)
    for ours, leaf in zip(reference.batch_norm_grad(dout, x, gamma, **settings), leaves):
        assert_allclose(ours, leaf.grad, atol=1e-9)

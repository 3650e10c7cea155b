"""The references of `linear_models`, against scipy, scikit-learn and PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, log_expit, log_softmax
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import KFold
from sklearn.preprocessing import PolynomialFeatures

from solutions.linear_models import reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def regression(rng, N=23, D=4):
    X = rng.normal(0.5, 1, (N, D))
    return X, 3 + 2 * X[:, 0] + rng.normal(size=N)


def theta_of(model):
    return np.r_[model.intercept_, model.coef_.ravel()]


def ridge(X, y, lam):
    """scikit-learn sums the squared errors, and its penalty has no 1/2."""
    return Ridge(alpha=len(y) * lam / 2, solver="svd").fit(X, y)


@pytest.mark.parametrize("degree", [1, 2, 7])
def test_polynomial_features(rng, degree):
    x = rng.normal(size=5)
    expected = PolynomialFeatures(degree, include_bias=False).fit_transform(x[:, None])
    assert_allclose(reference.polynomial_features(x, degree), expected)


def test_mse_loss(rng):
    X, y = regression(rng)
    model = ridge(X, y, 1)
    expected = mean_squared_error(y, model.predict(X))
    assert_allclose(reference.mse_loss(theta_of(model), X, y), expected)


@pytest.mark.parametrize("lam", [1e-3, 0.7, 1e6])
@pytest.mark.parametrize(("N", "D"), [(23, 4), (3, 8), (1, 1)])
def test_ridge_fit(rng, N, D, lam):
    X, y = regression(rng, N, D)
    assert_allclose(reference.ridge_fit(X, y, lam), theta_of(ridge(X, y, lam)), atol=1e-10)


@pytest.mark.parametrize("ratio", [0.3, 1])
def test_elastic_net_is_least_at_scikit_learns_fit(rng, ratio):
    X, y = regression(rng)
    # scikit-learn halves the squared error, so its alpha is half of lam.
    theta = theta_of(ElasticNet(alpha=0.4, l1_ratio=ratio, tol=1e-14).fit(X, y))
    least = reference.elastic_net_loss(theta, X, y, 0.8, ratio)
    for step in 1e-4 * np.vstack([np.eye(5), -np.eye(5)]):
        assert reference.elastic_net_loss(theta + step, X, y, 0.8, ratio) > least
    grad = reference.elastic_net_loss_grad(theta, X, y, 0.8, ratio)
    assert_allclose(grad[theta != 0], 0, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "settings", "l1", "l2"),
    [
        ("mse_loss", (), 0, 0),
        ("ridge_loss", (0.8,), 0, 0.8),
        ("lasso_loss", (0.8,), 0.8, 0),
        ("elastic_net_loss", (0.8, 0.25), 0.2, 0.6),
    ],
)
def test_regression_losses_and_gradients_match_torch(rng, name, settings, l1, l2):
    torch = pytest.importorskip("torch")
    X, y = regression(rng)
    theta = np.array([0.7, -1.2, 0, 0.4, 2])
    leaf = torch.tensor(theta, requires_grad=True)
    loss = torch.nn.functional.mse_loss(leaf[0] + torch.tensor(X) @ leaf[1:], torch.tensor(y))
    loss = loss + l1 * leaf[1:].abs().sum() + l2 / 2 * leaf[1:].square().sum()
    loss.backward()
    assert_allclose(getattr(reference, name)(theta, X, y, *settings), loss.item())
    assert_allclose(getattr(reference, f"{name}_grad")(theta, X, y, *settings), leaf.grad)


def test_sigmoid():
    t = np.array([[-1000, -700, -30, -1], [0, 2, 40, 1000]], dtype=float)
    assert_allclose(reference.sigmoid(t), expit(t), rtol=1e-12)


def test_logistic_regression_matches_scikit_learn(rng):
    X, target = regression(rng, N=60)
    y = (target > 4).astype(int)
    model = LogisticRegression().fit(X, y)
    theta = theta_of(model)
    assert_allclose(reference.logistic_loss(theta, X, y), log_loss(y, model.predict_proba(X)))
    assert_array_equal(reference.logistic_predict(theta, X), model.predict(X))


def test_softmax_regression_is_flat_at_scikit_learns_fit(rng):
    X, y, lam = rng.normal(size=(30, 4)), np.arange(30) % 3, 0.2
    model = LogisticRegression(C=1 / (30 * lam), tol=1e-10).fit(X, y)
    Theta = np.vstack([model.intercept_, model.coef_.T])
    expected = log_loss(y, model.predict_proba(X))
    assert_allclose(reference.softmax_regression_loss(Theta, X, y, 0), expected)
    assert_allclose(reference.softmax_regression_loss_grad(Theta, X, y, lam), 0, atol=1e-6)


def test_classification_losses_at_the_extremes():
    X, y = np.array([[1000.0], [-1000.0], [40.0], [-750.0]]), np.array([0, 1, 0, 0])
    expected = -log_expit((2 * y - 1) * X[:, 0]).mean()
    assert_allclose(reference.logistic_loss(np.array([0.0, 1.0]), X, y), expected)
    Theta = np.array([[0.0, 0.0, 0.0], [-1.0, 1.0, 0.5]])
    expected = -log_softmax(X @ Theta[1:], axis=1)[range(4), y].mean()
    assert_allclose(reference.softmax_regression_loss(Theta, X, y, 0), expected)


@pytest.mark.parametrize("scale", [1, 300])
def test_logistic_gradient_matches_torch(rng, scale):
    torch = pytest.importorskip("torch")
    theta, X, y = scale * rng.normal(size=4), rng.normal(size=(9, 3)), rng.integers(2, size=9)
    leaf = torch.tensor(theta, requires_grad=True)
    logits = leaf[0] + torch.tensor(X) @ leaf[1:]
    torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor(1.0 * y)).backward()
    assert_allclose(reference.logistic_loss_grad(theta, X, y), leaf.grad, atol=1e-12)


@pytest.mark.parametrize(("scale", "lam"), [(1, 0.6), (300, 0)])
def test_softmax_regression_matches_torch(rng, scale, lam):
    torch = pytest.importorskip("torch")
    Theta, X, y = scale * rng.normal(size=(4, 5)), rng.normal(size=(9, 3)), rng.integers(4, size=9)
    leaf = torch.tensor(Theta, requires_grad=True)
    loss = torch.nn.functional.cross_entropy(leaf[0] + torch.tensor(X) @ leaf[1:], torch.tensor(y))
    loss = loss + lam / 2 * leaf[1:].square().sum()
    loss.backward()
    assert_allclose(reference.softmax_regression_loss(Theta, X, y, lam), loss.item())
    assert_allclose(reference.softmax_regression_loss_grad(Theta, X, y, lam), leaf.grad, atol=1e-12)


@pytest.mark.parametrize("k", [2, 4, 11])
def test_cross_validate_ridge(rng, k):
    X, y = regression(rng, N=11)
    lams = np.array([5, 1e-3, 0.3])
    errors = [
        [mean_squared_error(y[held], ridge(X[rest], y[rest], lam).predict(X[held])) for lam in lams]
        for rest, held in KFold(k).split(X)
    ]
    assert_allclose(reference.cross_validate_ridge(X, y, lams, k), np.mean(errors, axis=0))

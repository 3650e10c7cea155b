"""The references of `generalization`, against scikit-learn, scipy and PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import norm
from sklearn.linear_model import ElasticNet, Ridge, SGDRegressor
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split, validation_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from solutions.generalization import reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def curve(rng, N):
    x = rng.uniform(-1, 1, N)
    return x, 2 + np.sin(3 * x) + rng.normal(0, 0.3, N)


def polynomial(degree, alpha=1.0):
    """scikit-learn sums the squared errors and has no 1/2, so its alpha is N * lam / 2."""
    powers = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(powers, Ridge(alpha=alpha, solver="svd"))


def test_split_data(rng):
    X, y, order = rng.normal(size=(11, 2)), rng.normal(size=11), rng.permutation(11)
    X_rest, X_test, y_rest, y_test = train_test_split(
        X[order], y[order], test_size=2, shuffle=False
    )
    X_train, X_val, y_train, y_val = train_test_split(X_rest, y_rest, test_size=3, shuffle=False)
    expected = X_train, y_train, X_val, y_val, X_test, y_test
    for actual, wanted in zip(reference.split_data(X, y, order, 3, 2), expected, strict=True):
        assert_array_equal(actual, wanted)


@pytest.mark.parametrize("lam", [1e-6, 0.1, 1e3])
@pytest.mark.parametrize(("N", "degree"), [(20, 1), (20, 12), (3, 8)])
def test_polynomial_fit_and_predict(rng, N, degree, lam):
    x, y = curve(rng, N)
    model = polynomial(degree, N * lam / 2).fit(x[:, None], y)
    theta = reference.polynomial_fit(x, y, degree, lam)
    assert_allclose(theta, np.r_[model[-1].intercept_, model[-1].coef_], atol=1e-7)
    assert_allclose(reference.polynomial_predict(theta, -x), model.predict(-x[:, None]), atol=1e-7)


def test_validation_curve(rng):
    (x, y), lams = curve(rng, 30), np.array([1, 1e-4, 0.01])
    scores = validation_curve(
        *(polynomial(7), x[:, None], y),
        param_name="ridge__alpha",
        param_range=18 * lams / 2,
        cv=[(np.arange(18), np.arange(18, 30))],
        scoring="neg_mean_squared_error",
    )
    errors = reference.validation_curve(x[:18], y[:18], x[18:], y[18:], 7, lams)
    assert_allclose(errors, -np.array(scores)[..., 0])


def test_bias_variance(rng):
    predictions, truth = rng.normal(size=(5, 7)), rng.normal(size=7)
    squared_bias, variance = reference.bias_variance(predictions, truth)
    assert_allclose(squared_bias, mean_squared_error(truth, predictions.mean(axis=0)))
    errors = [mean_squared_error(truth, row) for row in predictions]
    assert_allclose(squared_bias + variance, np.mean(errors))


def test_train_early_stopping_restores_the_best_of_the_steps_that_sgd_takes():
    # With one sample, each epoch of scikit-learn's SGD is one step of plain descent.
    x, target = np.array([1.0, 2.0]), np.array([0.5, 1.5])
    sgd = SGDRegressor(penalty=None, fit_intercept=False, learning_rate="constant", eta0=0.02)
    visited = [np.zeros(2), *(sgd.partial_fit([x], [5.0]).coef_.copy() for _ in range(40))]
    best = np.argmin(norm(visited - target, axis=1))
    w, step = reference.train_early_stopping(
        lambda w: (x @ w - 5) * x, lambda w: norm(w - target), np.zeros(2), 0.02, 3, 40
    )
    assert 0 < step == best < 37
    assert_allclose(w, visited[best])


def test_the_l2_norm_and_its_gradient(rng):
    torch = pytest.importorskip("torch")
    for w in (rng.normal(size=5), np.zeros(5)):
        tensor = torch.tensor(w, requires_grad=True)
        (0.3 * torch.linalg.vector_norm(tensor)).backward()
        assert_allclose(reference.l2_norm_penalty(w, 0.3), 0.3 * norm(w))
        assert_allclose(reference.l2_norm_penalty_grad(w, 0.3), tensor.grad)


def elastic_net(lam, l1_ratio, **options):
    """scikit-learn halves the squared error, so its alpha is half of lam."""
    return ElasticNet(lam / 2, l1_ratio=l1_ratio, tol=1e-13, max_iter=10**5, **options)


def test_only_a_decaying_rate_brings_descent_to_the_lasso_solution(rng):
    X = rng.normal(size=(30, 3))
    y = X @ [2, 0, -1] + rng.normal(0, 0.1, 30)
    best = elastic_net(0.5, 1, fit_intercept=False).fit(X, y).coef_

    def gap(decay):
        path = reference.descent_path(
            lambda w: 2 * X.T @ (X @ w - y) / 30, np.ones(3), 0.5, 0, 0.2, 2000, decay
        )
        return np.abs(path[-20:] - best).max()

    assert best[1] == 0 and gap(0.1) < 1e-3 and gap(0) > 0.05


@pytest.mark.parametrize("l1_ratio", [0.2, 1])
@pytest.mark.parametrize(("N", "D"), [(23, 4), (8, 20)])
def test_elastic_net_fit(rng, N, D, l1_ratio):
    X = rng.normal(0.5, 1, (N, D))
    y = 3 + 2 * X[:, 0] + rng.normal(size=N)
    model = elastic_net(0.6, l1_ratio).fit(X, y)
    theta = reference.elastic_net_fit(X, y, 0.6, l1_ratio, 200)
    assert_allclose(theta, np.r_[model.intercept_, model.coef_], atol=1e-6)
    assert_array_equal(theta[1:] == 0, model.coef_ == 0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_elastic_net_sweep(rng):
    X, y, w = rng.normal(size=(6, 9)), rng.normal(size=6), rng.normal(size=9)
    model = elastic_net(0.3, 0.6, fit_intercept=False, warm_start=True).set_params(max_iter=1)
    model.coef_ = w.copy()
    assert_allclose(reference.elastic_net_sweep(w, X, y, 0.3, 0.6), model.fit(X, y).coef_)

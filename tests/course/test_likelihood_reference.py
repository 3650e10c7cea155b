"""The `likelihood` reference against scipy, scikit-learn and PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats
from sklearn import metrics

from solutions.likelihood import reference


@pytest.fixture(params=[1, 7, 200])
def N(request):
    return request.param


@pytest.fixture
def rng(N):
    return np.random.default_rng(N)


def same(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    assert_allclose(actual, expected, rtol=1e-10, atol=1e-12, equal_nan=False)


def autograd(log_prob, *arrays):
    """The gradients of the mean of -log_prob(torch, *arrays) for every array."""
    torch = pytest.importorskip("torch")
    tensors = [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in arrays]
    (-log_prob(torch, *tensors).mean()).backward()
    return [tensor.grad.numpy() for tensor in tensors]


def test_log_likelihood(rng):
    probs = rng.uniform(0.01, 1, 2000)
    assert np.prod(probs) == 0
    same(reference.log_likelihood(probs), stats.bernoulli.logpmf(1, probs).sum())


@pytest.mark.parametrize("sigma", [1e-4, 0.7, 1e4])
def test_gaussian(rng, N, sigma):
    mu, y = rng.normal(size=(2, N))
    same(reference.gaussian_nll(mu, sigma, y), -stats.norm.logpdf(y, mu, sigma).mean())


@pytest.mark.parametrize("sigma", [1e-4, 0.7, 1e4])
def test_gaussian_gradient(rng, N, sigma):
    mu, y = rng.normal(size=(2, N))
    expected = autograd(lambda t, m, s, y: t.distributions.Normal(m, s).log_prob(y), mu, sigma, y)
    dmu, dsigma = reference.gaussian_nll_grad(mu, sigma, y)
    same(dmu, expected[0])
    same(dsigma, expected[1])


def test_variance_mle(rng, N):
    mu, y = rng.normal(size=(2, N))
    variance = reference.variance_mle(mu, y)
    same(variance, stats.norm.fit(y - mu, floc=0)[1] ** 2)
    best = optimize.minimize_scalar(lambda s: -stats.norm.logpdf(y, mu, np.exp(s / 2)).sum())
    assert variance == pytest.approx(np.exp(best.x), rel=1e-5)


@pytest.mark.parametrize("limit", [2, 20])
def test_heteroscedastic(rng, N, limit):
    outputs, y = rng.uniform(-limit, limit, (N, 2)), rng.normal(size=N)
    expected = -stats.norm.logpdf(y, outputs[:, 0], np.exp(outputs[:, 1] / 2)).mean()
    same(reference.heteroscedastic_nll(outputs, y), expected)


@pytest.mark.parametrize("limit", [2, 20])
def test_heteroscedastic_gradient(rng, N, limit):
    def log_prob(torch, outputs, y):
        return torch.distributions.Normal(outputs[:, 0], (outputs[:, 1] / 2).exp()).log_prob(y)

    outputs, y = rng.uniform(-limit, limit, (N, 2)), rng.normal(size=N)
    same(reference.heteroscedastic_nll_grad(outputs, y), autograd(log_prob, outputs, y)[0])


def test_bernoulli(rng, N):
    logits, y = rng.uniform(-5, 5, N), rng.integers(2, size=N)
    expected = metrics.log_loss(y, special.expit(logits), labels=[0, 1])
    same(reference.bernoulli_nll(logits, y), expected)
    expected = -special.log_expit(200 * np.where(y, logits, -logits)).mean()
    same(reference.bernoulli_nll(200 * logits, y), expected)


@pytest.mark.parametrize("limit", [5, 1000])
def test_bernoulli_gradient(rng, N, limit):
    logits, y = rng.uniform(-limit, limit, N), rng.integers(2, size=N)
    expected = autograd(lambda t, z, y: t.distributions.Bernoulli(logits=z).log_prob(y), logits, y)
    same(reference.bernoulli_nll_grad(logits, y), expected[0])


def test_categorical(rng, N):
    probs, y = rng.dirichlet(np.ones(4), N), rng.integers(4, size=N)
    same(reference.categorical_nll(probs, y), metrics.log_loss(y, probs, labels=range(4)))


@pytest.mark.parametrize(("limit", "most"), [(2, 5), (20, 1000)])
def test_poisson(rng, N, limit, most):
    log_rate, y = rng.uniform(-limit, limit, N), rng.integers(most + 1, size=N)
    same(reference.poisson_nll(log_rate, y), -stats.poisson.logpmf(y, np.exp(log_rate)).mean())


@pytest.mark.parametrize(("limit", "most"), [(2, 5), (20, 1000)])
def test_poisson_gradient(rng, N, limit, most):
    log_rate, y = rng.uniform(-limit, limit, N), rng.integers(most + 1, size=N)
    expected = autograd(lambda t, r, y: t.distributions.Poisson(r.exp()).log_prob(y), log_rate, y)
    same(reference.poisson_nll_grad(log_rate, y), expected[0])


@pytest.mark.parametrize("kappa", [1e-9, 2.5, 500.0])
def test_von_mises(rng, N, kappa):
    mu, y = rng.uniform(-10, 10, (2, N))
    same(reference.von_mises_nll(mu, kappa, y), -stats.vonmises.logpdf(y, kappa, mu).mean())


@pytest.mark.parametrize("kappa", [1e-9, 2.5, 500.0])
def test_von_mises_gradient(rng, N, kappa):
    mu, y = rng.uniform(-10, 10, (2, N))
    expected = autograd(lambda t, m, k, y: t.distributions.VonMises(m, k).log_prob(y), mu, kappa, y)
    same(reference.von_mises_nll_grad(mu, kappa, y), expected[0])


def test_multi_output(rng, N):
    mu, logits, log_rate = rng.normal(size=(3, N))
    reals, labels, counts = rng.normal(size=N), rng.integers(2, size=N), rng.poisson(3, N)
    joint = (
        stats.norm.pdf(reals, mu)
        * stats.bernoulli.pmf(labels, special.expit(logits))
        * stats.poisson.pmf(counts, np.exp(log_rate))
    )
    outputs = np.column_stack([mu, logits, log_rate])
    targets = np.column_stack([reals, labels, counts])
    same(reference.multi_output_nll(outputs, targets), -np.log(joint).mean())


def test_point_estimates_are_the_modes(rng, N):
    outputs = rng.uniform(-3, 3, (N, 3))
    values = np.arange(40)[:, None]
    labels = stats.bernoulli.pmf(values, special.expit(outputs[:, 1])).argmax(axis=0)
    counts = stats.poisson.pmf(values, np.exp(outputs[:, 2])).argmax(axis=0)
    expected = np.column_stack([outputs[:, 0], labels, counts])
    assert_array_equal(reference.point_estimates(outputs), expected)


def test_entropy_and_divergence(rng, N):
    q, p = rng.dirichlet(np.ones(N), 2)
    same(reference.entropy(q), stats.entropy(q))
    same(reference.kl_divergence(q, p), stats.entropy(q, p))


@pytest.mark.parametrize("p", [[0.2, 0.3, 0.5], [0.4, 0.6, 0], [1, 0, 0], [1, 1e-300, 0]])
def test_entropy_and_divergence_with_zeros(p):
    q, p = np.array([0.5, 0.5, 0]), np.array(p, dtype=float)
    same(reference.entropy(p), special.entr(p).sum())
    with np.errstate(divide="ignore"):
        same(reference.kl_divergence(q, p), special.rel_entr(q, p).sum())

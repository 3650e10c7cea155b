"""The references of `optimizers`, against PyTorch, scipy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.linear_model import Lasso
from sklearn.utils import gen_batches

from solutions.optimizers import reference

# Our name, its arrays of state, our settings after lr, and PyTorch's class with its settings.
STEPS = [
    ("sgd_step", 0, (), "SGD", {}),
    ("momentum_step", 1, (), "SGD", {"momentum": 0.9}),
    ("momentum_step", 1, (0.4,), "SGD", {"momentum": 0.4}),
    ("nesterov_step", 1, (), "SGD", {"momentum": 0.9, "nesterov": True}),
    ("nesterov_step", 1, (0.4,), "SGD", {"momentum": 0.4, "nesterov": True}),
    ("adagrad_step", 1, (), "Adagrad", {"eps": 1e-8}),
    ("adagrad_step", 1, (0.3,), "Adagrad", {"eps": 0.3}),
    ("rmsprop_step", 1, (), "RMSprop", {}),
    ("rmsprop_step", 1, (0.6, 0.3), "RMSprop", {"alpha": 0.6, "eps": 0.3}),
    ("adam_step", 2, (), "Adam", {}),
    ("adam_step", 2, (0.5, 0.8, 0.3), "Adam", {"betas": (0.5, 0.8), "eps": 0.3}),
    ("adamw_step", 2, (0.7,), "AdamW", {"weight_decay": 0.7}),
    (
        "adamw_step",
        2,
        (2, 0.5, 0.8, 0.3),
        "AdamW",
        {"weight_decay": 2, "betas": (0.5, 0.8), "eps": 0.3},
    ),
]
STATE_KEYS = ("momentum_buffer", "sum", "square_avg", "exp_avg", "exp_avg_sq")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("name", "states", "settings", "theirs", "options"), STEPS)
def test_steps_and_their_state_follow_pytorch(rng, name, states, settings, theirs, options):
    torch = pytest.importorskip("torch")
    w = rng.normal(size=(3, 4))
    parameter = torch.tensor(w, requires_grad=True)
    optimizer = getattr(torch.optim, theirs)([parameter], lr=0.05, **options)
    state = [np.zeros_like(w)] * states
    for t in range(1, 31):
        grad = rng.normal(size=w.shape) * [0, 1e-8, 1, 1000]
        parameter.grad = torch.tensor(grad)
        optimizer.step()
        count = [t] if states == 2 else []
        result = getattr(reference, name)(w, grad, *state, *count, 0.05, *settings)
        w, *state = result if states else [result]
        assert_allclose(w, parameter.detach().numpy(), rtol=1e-9)
    kept = optimizer.state[parameter]
    assert_allclose(state, [kept[key].numpy() for key in STATE_KEYS if key in kept], rtol=1e-9)


def test_numerical_gradient_matches_scipys_rosenbrock_gradient(rng):
    x = rng.normal(size=(2, 3, 2))
    estimate = reference.numerical_gradient(lambda x: optimize.rosen(x.ravel()), x)
    assert_allclose(estimate, optimize.rosen_der(x.ravel()).reshape(x.shape), rtol=1e-7)


def test_numerical_gradient_matches_numpys_centred_difference_at_a_large_h():
    expected = np.gradient(np.exp([0.5, 1.0, 1.5]), 0.5)[1]
    assert_allclose(reference.numerical_gradient(lambda x: np.exp(x[0]), np.ones(1), 0.5), expected)


def test_proximal_steps_reach_scikit_learns_lasso_and_its_zeros(rng):
    X = rng.normal(size=(40, 8))
    y = X[:, :2] @ [2, -1] + rng.normal(0, 0.3, 40)
    w = rng.normal(size=8)
    for _ in range(500):
        w = reference.proximal_l1_step(w, X.T @ (X @ w - y) / 40, 0.3, 0.2)
    expected = Lasso(alpha=0.2, fit_intercept=False, tol=1e-14).fit(X, y).coef_
    assert 0 < np.count_nonzero(expected) < 8
    assert_allclose(w, expected, rtol=1e-8, atol=0)


def test_inverse_time_decay_is_pytorchs_adagrad_schedule():
    torch = pytest.importorskip("torch")
    parameter = torch.zeros(1, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.Adagrad([parameter], lr=0.3, lr_decay=0.7, eps=0)
    for t in range(10):
        before, parameter.grad = parameter.item(), torch.ones_like(parameter)
        optimizer.step()
        rate = (before - parameter.item()) * np.sqrt(t + 1)  # undoes the division by the cache
        assert reference.inverse_time_decay(0.3, 0.7, t) == pytest.approx(rate, rel=1e-12)


@pytest.mark.parametrize(("n", "size"), [(1, 1), (10, 4), (12, 4), (3, 9), (5, 1)])
def test_minibatches_are_cut_as_scikit_learns_are(rng, n, size):
    batches = reference.minibatches(n, size, rng)
    assert [len(batch) for batch in batches] == [s.stop - s.start for s in gen_batches(n, size)]
    assert sorted(np.concatenate(batches)) == list(range(n))


def test_minibatches_make_every_order_equally_likely(rng):
    orders = [np.concatenate(reference.minibatches(4, 3, rng)) for _ in range(2400)]
    _, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 1e-4


@pytest.mark.parametrize("patience", [1, 2, 5])
def test_early_stopping_stops_when_pytorchs_plateau_scheduler_acts(rng, patience):
    torch = pytest.importorskip("torch")
    for _ in range(40):
        losses = np.cumsum(rng.integers(-2, 2, size=rng.integers(1, 25))).astype(float)
        optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1)
        # PyTorch's patience is the number of bad epochs that it lets pass.
        plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(
            optimizer, patience=patience - 1, threshold=0
        )
        seen = []
        while len(seen) < len(losses) and optimizer.param_groups[0]["lr"] == 1:
            seen.append(losses[len(seen)])
            plateau.step(seen[-1])
        assert reference.early_stopping(losses, patience) == (np.argmin(seen), len(seen) - 1)


@pytest.mark.parametrize("steps", [0, 1, 7, 400])
def test_gradient_descent_follows_the_closed_form_on_a_quadratic(rng, steps):
    A, bottom, w = np.array([[3.0, 1.0], [1.0, 2.0]]), rng.normal(size=2), rng.normal(size=2)
    expected = bottom + np.linalg.matrix_power(np.eye(2) - 0.1 * A, steps) @ (w - bottom)
    assert_allclose(reference.gradient_descent(lambda w: A @ (w - bottom), w, 0.1, steps), expected)

"""Hidden checks for `optimizers`."""

import numpy as np

from grader.author import close, formula

from . import checks, reference

STEPS = 12
CURVATURE = np.array([[0.5, 1.0], [2.0, 4.0]])


def start(d):
    # Far enough out that no adaptive step nears the bottom, where rounding errors would grow.
    return d.uniform(2, 2, low=3, high=5) * [1, -1]


def descend(step, w, states, settings):
    """Runs down a bowl on the returned state. `settings(t)` gives the arguments that follow it."""
    state, losses = [np.zeros_like(w)] * states, []
    for t in range(1, STEPS + 1):
        w, *state = step(w, CURVATURE * w, *state, *settings(t))
        losses.append(np.sum(CURVATURE * w**2) / 2)
    return (w, *state), losses


def many_steps(exercise, states, settings):
    @exercise.sanity(inputs=start, cases=1)
    def runs_on_its_own_state(f, w):
        """Stays on course for many steps on the state that it returns."""
        end, losses = descend(f, w, states, settings)
        f.plot(losses)
        close(end, descend(getattr(reference, exercise.name), w, states, settings)[0], tol=1e-7)


many_steps(checks.momentum_step, 1, lambda t: (0.05, 0.7))
many_steps(checks.nesterov_step, 1, lambda t: (0.05, 0.7))
many_steps(checks.adagrad_step, 1, lambda t: (0.3, 0.01))
many_steps(checks.rmsprop_step, 1, lambda t: (0.1, 0.8, 0.01))
many_steps(checks.adam_step, 2, lambda t: (t, 0.1, 0.8, 0.95, 0.01))
many_steps(checks.adamw_step, 2, lambda t: (t, 0.1, 0.2, 0.8, 0.95, 0.01))


def tiny_gradients(exercise, states, *settings):
    @exercise.edge
    def default_eps(f):
        """Right with the default eps where gradients are tiny or 0."""
        grad = np.array([1e-7, -1e-8, 1e-10, 0.0])
        args = np.ones(4), grad, *[np.zeros(4)] * states, *settings
        close(f(*args), getattr(reference, exercise.name)(*args))


tiny_gradients(checks.adagrad_step, 1, 0.5)
tiny_gradients(checks.rmsprop_step, 1, 0.5)
tiny_gradients(checks.adam_step, 2, 1, 0.5)
tiny_gradients(checks.adamw_step, 2, 1, 0.5, 0.1)


def zero_gradient(exercise, states, *settings):
    @exercise.edge
    def coasts(f):
        """With a gradient of 0, the rest of the step still happens."""
        args = np.ones(2), np.zeros(2), *[np.full(2, 4.0)] * states, *settings
        close(f(*args), getattr(reference, exercise.name)(*args))


for step in (checks.momentum_step, checks.nesterov_step, checks.rmsprop_step):
    zero_gradient(step, 1, 0.5)
zero_gradient(checks.adam_step, 2, 3, 0.5)
zero_gradient(checks.adamw_step, 2, 3, 0.5, 0.1)
zero_gradient(checks.proximal_l1_step, 0, 0.5, 0.1)


@checks.adamw_step.sanity(cases=2)
def no_decay_is_adam(f, w, grad, m, v, t, lr, _lam, beta1, beta2, eps):
    """With lam = 0 the step is that of Adam."""
    expected = reference.adam_step(w, grad, m, v, t, lr, beta1, beta2, eps)
    close(f(w, grad, m, v, t, lr, 0.0, beta1, beta2, eps), expected)


@checks.adamw_step.sanity(cases=2)
def decay_stays_out_of_the_moments(f, w, grad, m, v, t, lr, lam):
    """Unlike Adam on an L2 gradient, lam changes neither m nor v, and shifts w by lr * lam * w."""
    undecayed, *moments = f(w, grad, m, v, t, lr, 0.0)
    close(f(w, grad, m, v, t, lr, lam), (undecayed - lr * lam * w, *moments), tol=1e-7)


@checks.proximal_l1_step.sanity
def reaches_exact_zeros(f):
    """Weights that the data barely needs reach exactly 0, and stay there."""
    target, w = np.array([2.0, 0.3, -0.1, -1.5]), np.array([-1.0, 1.1, -0.7, 0.9])
    for _ in range(6):
        w = f(w, w - target, 0.9, 0.5)
    assert np.all(w[1:3] == 0), "Weights inside the threshold are not exactly 0."
    close(w, [1.5, 0, 0, -1], tol=1e-4)


@checks.inverse_time_decay.sanity
def damps_the_lasso(f):
    """Subgradient steps on |w| hop across 0 for ever at a fixed rate, and settle as it decays."""
    w, losses = 0.45, []
    for t in range(STEPS):
        w -= f(1.0, 1.0, t) * np.sign(w)
        losses.append(abs(w))
    f.plot(losses)
    assert max(losses[-4:]) < 0.15, "The weight still hops far across 0."


@checks.early_stopping.sanity
def ignores_what_follows(f):
    """A better loss after the stop changes nothing."""
    close(f(np.array([2.0, 1.0, 3.0, 2.0, 0.5, 0.1]), 2), (1, 3))


@checks.gradient_descent.sanity
def converges_on_a_quadratic(f):
    """Converges to the bottom of a quadratic bowl."""
    A, bottom = np.array([[3.0, 1.0], [1.0, 2.0]]), np.array([1.0, -2.0])
    close(f(formula("lambda w: A @ (w - c)", A=A, c=bottom), np.zeros(2), 0.4, 40), bottom)

"""Hidden checks for `backprop`."""

import numpy as np

from grader.author import close

from . import checks, reference


def square_and_oblong(d):
    """Equal lengths let a misplaced transpose run, and unequal ones show a wrong shape."""
    return [(d.floats(N, M), d.floats(N, D), d.floats(D, M)) for N, D, M in ((3, 3, 3), (2, 5, 3))]


@checks.affine.sanity(inputs=square_and_oblong, cases=1)
def any_shape_of_weights(f, layers):
    """Right for square and non-square W."""
    for out, x, W in layers:
        close(f(x, W, out[0]), reference.affine(x, W, out[0]))


@checks.affine_grad.sanity(inputs=square_and_oblong, cases=1)
def backward_for_any_shape_of_weights(f, layers):
    """Right for square and non-square W."""
    for dout, x, W in layers:
        close(f(dout, x, W), reference.affine_grad(dout, x, W))


@checks.affine_grad.sanity(cases=2)
def identity_passes_dout_back(f, dout):
    """Where W is the identity, dx is dout."""
    close(f(dout, dout[::-1].copy(), np.eye(dout.shape[1]))[0], dout)


@checks.affine_grad.sanity(cases=2)
def repeated_samples_count_twice(f, dout, x, W):
    """Repeating every sample doubles dW."""
    close(f(np.vstack([dout, dout]), np.vstack([x, x]), W)[1], 2 * f(dout, x, W)[1])


@checks.two_layer_loss.sanity(cases=2)
def rises_with_lam(f, params, X, y, lam):
    """A larger lam raises the loss, and leaves the gradients of the biases as they were."""
    (loss, grads), (higher, others) = f(params, X, y, lam), f(params, X, y, 2 * lam)
    assert loss < higher, "Doubling lam did not raise the loss."
    close((others["b1"], others["b2"]), (grads["b1"], grads["b2"]))


@checks.two_layer_loss.edge
def large_scores(f):
    """Accurate when all scores are large, when rows lie far apart, and when p[y] underflows."""
    for scores in (
        [[900, 1000], [1000, 900]],
        [[1000, 900], [-1000, -900]],
        [[1000, 0], [0, 1000]],
    ):
        W2 = np.array(scores, dtype=float)
        params = {"W1": 2 * np.eye(2), "b1": -np.ones(2), "W2": W2, "b2": np.zeros(2)}
        args = params, np.eye(2), np.array([1, 0]), 0.0
        close(f(*args), reference.two_layer_loss(*args))


def twenty_points():
    """Labels that follow no rule. One fixed set, since a rare draw would need more steps."""
    rng, (D, H, C) = np.random.default_rng(0), (20, 32, 3)
    W1, W2 = rng.normal(0, 0.1, (D, H)), rng.normal(0, 0.1, (H, C))
    params = {"W1": W1, "b1": np.zeros(H), "W2": W2, "b2": np.zeros(C)}
    return params, 5 * np.eye(D) + rng.normal(0, 0.2, (D, D)), rng.integers(C, size=D)


@checks.two_layer_loss.sanity
def overfits_twenty_points(f):
    """Descent on grads overfits 20 points."""
    params, X, y = twenty_points()
    losses = []
    for _ in range(12):
        loss, grads = f(params, X, y, 0.0)
        losses.append(loss)
        params = {name: value - 0.7 * grads[name] for name, value in params.items()}
    f.plot(losses)
    assert losses[-1] < losses[0] / 5, "Twelve steps of descent left over a fifth of the loss."
    scores = reference.relu(X @ params["W1"] + params["b1"]) @ params["W2"] + params["b2"]
    assert np.all(scores.argmax(axis=1) == y), "Some points are still misclassified."

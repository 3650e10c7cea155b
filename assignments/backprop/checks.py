"""Inputs, points, examples and public checks for `backprop`."""

import numpy as np

from grader.author import Assignment, close

assignment = Assignment("Backpropagation through a two-layer network", number=6)


def layer(d):
    N, D, M = d.size("N"), d.size("D"), d.size("M")
    return d.floats(N, D), d.floats(D, M), d.floats(M)


def layer_backward(d):
    x, W, b = layer(d)
    return d.floats(len(x), len(b)), x, W


def activations(d):
    return d.floats(*d.shape(), scale=d.number(0.1, 10), extreme=1000)


def activations_backward(d):
    x = activations(d)
    return d.floats(*x.shape), x


def network(d):
    N, D, H, C = d.size("N"), d.size("D"), d.size("H"), d.size("C", least=2)
    X, W1, b1 = d.floats(N, D), d.floats(D, H, scale=D**-0.5), d.floats(H, scale=0.5)
    W2, b2 = d.floats(H, C, scale=H**-0.5), d.floats(C, scale=0.5)
    if d.extreme:
        scores = (X @ W1 + b1).clip(0) @ W2 + b2
        factor = 999.9 / np.abs(scores).max()
        W2, b2 = factor * W2, factor * b2
        # A close race between two huge scores would magnify the rounding in a right answer.
        d.assume(factor * np.diff(np.sort(scores)[:, -2:]) > 40)
    params = {"W1": W1, "b1": b1, "W2": W2, "b2": b2}
    return params, X, d.integers(N, below=C), d.number(0.01, 3, edges=[0])


affine = assignment.exercise(
    "affine",
    layer,
    points=10,
    hint=[
        "Write down the shapes of x, W, b and the result. Which index does the formula sum over?",
        "Which product of an (N, D) and a (D, M) array is (N, M)? Broadcasting adds b to each row.",
    ],
)
affine.example([[1, 2]], [[1, 0, -1], [2, 1, 0]], [10, 20, -30], gives=[[15, 22, -31]])


@affine.sanity
def zero_input_gives_the_bias(f, x, W, b):
    """An input of 0 gives b in every row."""
    close(f(np.zeros_like(x), W, b), np.tile(b, (len(x), 1)))


affine_grad = assignment.exercise(
    "affine_grad",
    layer_backward,
    points=25,
    uses=["affine"],
    hint=[
        "Each gradient has the shape of its input. Which outputs does one element of x, W or b reach?",
        "The handout derives dW. Do the same for x: one element of x reaches every output in its own row.",
        "dx and dW are each one matrix product of dout with another argument, and only one order and transpose gives the right shape. db adds up over the samples.",
    ],
)
affine_grad.example(
    [[1, 0, 2], [0, 1, 1]],
    [[1, 2], [3, 4]],
    [[1, 0, -1], [2, 1, 0]],
    gives=([[-1, 2], [-1, 1]], [[1, 3, 5], [2, 4, 8]], [1, 1, 3]),
)
affine_grad.gradient(
    of="affine",
    upstream="dout",
    wrt=["x", "W", "b"],
    at=lambda dout, x, W: (x, W, np.zeros(W.shape[1])),
)

relu = assignment.exercise(
    "relu",
    activations,
    points=5,
    hint=[
        "Each element is compared with 0 on its own, so the result has the shape of x.",
        "np.max and np.maximum do different jobs. Build a new array, and leave x as it is.",
    ],
)
relu.example([[-2, 0.5], [3, -1]], gives=[[0, 0.5], [3, 0]])


@relu.property
def two_halves_make_x(f, x):
    """relu(x) - relu(-x) is x."""
    close(f(x) - f(-x), x)


relu_grad = assignment.exercise(
    "relu_grad",
    activations_backward,
    points=10,
    kinks=True,
    uses=["relu"],
    hint=[
        "Where would a small change in x change the output? What happens to dout there, and elsewhere?",
        "The slope of ReLU is 1 where x is positive, and 0 elsewhere. The chain rule multiplies dout by that slope, element by element.",
    ],
)
relu_grad.example([5, -6, 7], [-2, 0.5, 3], gives=[0, -6, 7])
relu_grad.gradient(of="relu", upstream="dout")


@relu_grad.edge
def closed_at_zero(f):
    """The gradient is 0 where x is exactly 0."""
    close(f(np.array([5.0, 6.0]), np.array([0.0, 1.0])), [0, 6])


@relu_grad.edge
def open_just_above_zero(f):
    """The gradient passes where x is barely positive, and not where it is barely negative."""
    close(f(np.array([5.0, 6.0]), np.array([1e-12, -1e-12])), [5, 0])


two_layer_loss = assignment.exercise(
    "two_layer_loss",
    network,
    points=50,
    kinks=True,
    uses=["affine", "affine_grad", "relu", "relu_grad"],
    hint=[
        "Follow the handout's five steps in order. It gives the numbers that you should get after each one.",
        "Keep each layer's input on the way forward, then visit the layers in reverse. Get lam = 0 right first.",
        "The gradient for the scores is that of the softmax loss, with its 1/N. Pass it back through the second affine layer, the ReLU and the first affine layer. Give each the input that it had on the way forward.",
    ],
)
two_layer_loss.example(
    {"W1": [[1, -1]], "b1": [0, 0], "W2": [[1, 0], [2, 1]], "b2": [-2, 0]},
    [[2], [1], [-0.5]],
    [0, 1, 0],
    0.1,
    gives=(
        1.3026,
        {
            "W1": [[-0.1437, 0.0363]],
            "b1": [-0.077, -0.2725],
            "W2": [[-0.1437, 0.2437], [0.0637, 0.2363]],
            "b2": [-0.3495, 0.3495],
        },
    ),
    tol=1e-4,
)
two_layer_loss.gradient()


@two_layer_loss.sanity
def small_weights_give_log_c(f, params, X, y):
    """Small weights and biases give a loss of about log C."""
    small = {name: 1e-5 * value for name, value in params.items()}
    close(f(small, X, y, 0.0)[0], np.log(len(params["b2"])), tol=1e-3)


@two_layer_loss.edge
def large_scores_that_lie_close(f):
    """Accurate when all the scores are near 1000."""
    W2, b2 = np.zeros((1, 2)), np.array([999.0, 1000.0])
    params = {"W1": np.ones((1, 1)), "b1": np.zeros(1), "W2": W2, "b2": b2}
    close(f(params, np.ones((1, 1)), np.array([0]), 0.0)[0], np.log(1 + np.e))


@two_layer_loss.edge(cases=2)
def silent_units_learn_nothing(f, params, X, y):
    """No gradient passes through a hidden unit whose input is exactly 0."""
    params["W1"][:, 0] = params["b1"][0] = 0
    grads = f(params, X, y, 0.0)[1]
    close(np.append(grads["W1"][:, 0], grads["b1"][0]), 0)

"""Backpropagation through a two-layer network.

These hold for every function here:

- Arrays are float64 and rows are samples. Labels y are integers from 0 to C - 1.
- The length of any axis may be 1, except that C is at least 2. Logarithms are natural.
- dout is the gradient of some loss with respect to a layer's output. A backward pass returns
  the gradient of that same loss with respect to the layer's inputs.
- Shapes are exact: "one number" is not an array of length 1, and (M,) is not (1, M).
- No function changes its arguments. Gradients are derived by hand, not estimated.
- Use only numpy and the standard library, and start no other process.
"""

import numpy as np


def affine(x: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A fully connected layer: out[i, m] = sum_d x[i, d] * W[d, m] + b[m].

    x: (N, D). W: (D, M). b: (M,). Returns (N, M).
    """
    return x @ W + b


def affine_grad(
    dout: np.ndarray, x: np.ndarray, W: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The backward pass of affine(x, W, b).

    dout: (N, M). x: (N, D). W: (D, M).
    Returns (dx, dW, db), of shapes (N, D), (D, M) and (M,).
    """
    return dout @ W.T, x.T @ dout, dout.sum(axis=0)


def relu(x: np.ndarray) -> np.ndarray:
    """max(0, x) of each element.

    x: values up to +-1000, with one or more axes. Returns the same shape.
    """
    return np.maximum(0, x)


def relu_grad(dout: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The backward pass of relu(x). Take the slope as 0 where x is exactly 0.

    dout, x: one shape, with one or more axes. x is the layer's input, up to +-1000.
    Returns dx, of the same shape.
    """
    return dout * (x > 0)


def two_layer_loss(
    params: dict[str, np.ndarray], X: np.ndarray, y: np.ndarray, lam: float
) -> tuple[float, dict[str, np.ndarray]]:
    """The loss of a two-layer network, and its gradient for every parameter.

    The scores are relu(X @ W1 + b1) @ W2 + b2, and p is the softmax of each row of scores.
    The loss is the mean over samples of -log p[i, y[i]], plus lam/2 * (sum(W1**2) + sum(W2**2)).
    The biases are not penalised, and the slope of relu is 0 at 0.

    params: a dict of "W1" (D, H), "b1" (H,), "W2" (H, C) and "b2" (C,).
    X: (N, D). y: (N,) labels; a class may be absent. lam >= 0.
    Returns (loss, grads): one number, and a dict with exactly the keys and shapes of params.
    Both stay finite and accurate for scores up to +-1000, also when rows differ that much,
    so do not clip probabilities.
    """
    W1, b1, W2, b2 = params["W1"], params["b1"], params["W2"], params["b2"]
    before = affine(X, W1, b1)
    hidden = relu(before)
    loss, dscores = _softmax_loss(affine(hidden, W2, b2), y)

    dhidden, dW2, db2 = affine_grad(dscores, hidden, W2)
    _, dW1, db1 = affine_grad(relu_grad(dhidden, before), X, W1)

    penalty = lam / 2 * (np.sum(W1**2) + np.sum(W2**2))
    return loss + penalty, {"W1": dW1 + lam * W1, "b1": db1, "W2": dW2 + lam * W2, "b2": db2}


def _softmax_loss(scores: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    rows = np.arange(len(y))
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    dscores = np.exp(log_p)
    dscores[rows, y] -= 1
    return -log_p[rows, y].mean(), dscores / len(y)

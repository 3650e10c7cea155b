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

    Example:
        affine(
            x=np.array([[1.0, 2.0]]),
            W=np.array([[1.0, 0.0, -1.0], [2.0, 1.0, 0.0]]),
            b=np.array([10.0, 20.0, -30.0]),
        )
        # gives [[15, 22, -31]]
    """
    raise NotImplementedError


def affine_grad(
    dout: np.ndarray,
    x: np.ndarray,
    W: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The backward pass of affine(x, W, b).

    dout: (N, M). x: (N, D). W: (D, M).
    Returns (dx, dW, db), of shapes (N, D), (D, M) and (M,).

    Example:
        affine_grad(
            dout=np.array([[1.0, 0.0, 2.0], [0.0, 1.0, 1.0]]),
            x=np.array([[1.0, 2.0], [3.0, 4.0]]),
            W=np.array([[1.0, 0.0, -1.0], [2.0, 1.0, 0.0]]),
        )
        # gives ([[-1, 2], [-1, 1]], [[1, 3, 5], [2, 4, 8]], [1, 1, 3])
    """
    raise NotImplementedError


def relu(x: np.ndarray) -> np.ndarray:
    """max(0, x) of each element.

    x: values up to +-1000, with one or more axes. Returns the same shape.

    Example:
        relu(x=np.array([[-2.0, 0.5], [3.0, -1.0]]))
        # gives [[0, 0.5], [3, 0]]
    """
    raise NotImplementedError


def relu_grad(dout: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The backward pass of relu(x). Take the slope as 0 where x is exactly 0.

    dout, x: one shape, with one or more axes. x is the layer's input, up to +-1000.
    Returns dx, of the same shape.

    Example:
        relu_grad(dout=np.array([5.0, -6.0, 7.0]), x=np.array([-2.0, 0.5, 3.0]))
        # gives [0, -6, 7]
    """
    raise NotImplementedError


def two_layer_loss(
    params: dict[str, np.ndarray],
    X: np.ndarray,
    y: np.ndarray,
    lam: float,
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

    Example:
        two_layer_loss(
            params={
                'W1': np.array([[1.0, -1.0]]),
                'b1': np.array([0.0, 0.0]),
                'W2': np.array([[1.0, 0.0], [2.0, 1.0]]),
                'b2': np.array([-2.0, 0.0]),
            },
            X=np.array([[2.0], [1.0], [-0.5]]),
            y=np.array([0, 1, 0]),
            lam=0.1,
        )
        # gives about (1.3026, {'W1': [[-0.1437, 0.0363]], 'b1': [-0.077, -0.2725],
        #     'W2': [[-0.1437, 0.2437], [0.0637, 0.2363]], 'b2': [-0.3495, 0.3495]})
    """
    raise NotImplementedError

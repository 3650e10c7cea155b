"""Penalties and other ways to generalise.

These hold for every function here:

- Arrays are float64 and rows are samples. Logarithms are natural.
- "Any shape" means one axis or more. Any axis, N, D and C included, may have length 1.
- W holds weights only, with no bias among them: a penalty counts every element, and lam >= 0.
- Results stay finite and accurate for weights up to +-1000, and for thousands of weights.
- Shapes are exact: "one number" is not an array of length 1.
- No function changes the arrays it is given. Gradients are derived by hand, not estimated.
- All randomness comes from rng, a numpy Generator: the same state gives the same result.
  Draw from it in any way you like, since random results are judged by their distribution.
- Use only numpy and the standard library, and start no other process.
"""

import numpy as np


def l2_penalty(W: np.ndarray, lam: float) -> float:
    """The L2 penalty: lam/2 times the sum of the squared weights.

    W: any shape. Returns one number.

    Example:
        l2_penalty(W=np.array([[1.0, -2.0, 0.0], [4.0, 3.0, -1.0]]), lam=0.1)
        # gives 1.55
    """
    raise NotImplementedError


def l2_penalty_grad(W: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of l2_penalty with respect to W.

    W: any shape. Returns that shape.

    Example:
        l2_penalty_grad(W=np.array([[1.0, -2.0], [0.0, 3.0]]), lam=0.1)
        # gives [[0.1, -0.2], [0, 0.3]]
    """
    raise NotImplementedError


def l1_penalty(W: np.ndarray, lam: float) -> float:
    """The L1 penalty: lam times the sum of the weights' magnitudes.

    W: any shape. Returns one number.

    Example:
        l1_penalty(W=np.array([[1.0, -2.0, 0.0], [4.0, 3.0, -1.0]]), lam=0.1)
        # gives 1.1
    """
    raise NotImplementedError


def l1_penalty_grad(W: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of l1_penalty with respect to W.

    W: any shape. Returns that shape.
    At a weight of exactly 0, use the subgradient 0. Any other, however small, has its true slope.

    Example:
        l1_penalty_grad(W=np.array([[1.0, -2.0], [4.0, 3.0]]), lam=0.1)
        # gives [[0.1, -0.1], [0.1, 0.1]]
    """
    raise NotImplementedError


def elastic_net_penalty(W: np.ndarray, lam: float, l1_ratio: float) -> float:
    """l1_ratio times the L1 penalty, plus (1 - l1_ratio) times the L2 penalty, both with lam.

    W: any shape. 0 <= l1_ratio <= 1. Returns one number.

    Example:
        elastic_net_penalty(W=np.array([[1.0, -2.0], [0.0, 3.0]]), lam=0.1, l1_ratio=0.25)
        # gives 0.675
    """
    raise NotImplementedError


def elastic_net_penalty_grad(W: np.ndarray, lam: float, l1_ratio: float) -> np.ndarray:
    """The gradient of elastic_net_penalty with respect to W.

    W: any shape. 0 <= l1_ratio <= 1. Returns the shape of W.
    At a weight of exactly 0, use the subgradient 0. Any other, however small, has its true slope.

    Example:
        elastic_net_penalty_grad(W=np.array([1.0, -2.0, 3.0]), lam=0.1, l1_ratio=0.25)
        # gives [0.1, -0.175, 0.25]
    """
    raise NotImplementedError


def max_norm_penalty(W: np.ndarray, lam: float) -> float:
    """lam times the largest magnitude of any one weight, be it positive or negative.

    W: any shape. Returns one number.

    Example:
        max_norm_penalty(W=np.array([[1.0, -4.0], [0.0, 3.0]]), lam=0.1)
        # gives 0.4
    """
    raise NotImplementedError


def max_norm_penalty_grad(W: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of max_norm_penalty with respect to W.

    W: any shape. Returns that shape.
    Where weights tie for the largest magnitude, or W is all 0, any subgradient will do:
    that is any G for which penalty(V) >= penalty(W) + sum(G * (V - W)) for every V.

    Example:
        max_norm_penalty_grad(W=np.array([[1.0, -4.0], [0.0, 3.0]]), lam=0.1)
        # gives [[0, -0.1], [0, 0]]
    """
    raise NotImplementedError


def max_norm_project(W: np.ndarray, radius: float) -> np.ndarray:
    """W with each column whose L2 norm exceeds radius scaled down to a norm of exactly radius.

    W: (D, C). radius is positive. Returns (D, C).
    Every other column, a column of zeros included, keeps its values.

    Example:
        max_norm_project(W=np.array([[3.0, 0.3], [4.0, 0.4]]), radius=2.0)
        # gives [[1.2, 0.3], [1.6, 0.4]]
    """
    raise NotImplementedError


def weight_decay_step(W: np.ndarray, grad: np.ndarray, lr: float, lam: float) -> np.ndarray:
    """The weights after one step with weight decay: (1 - lr*lam) * W - lr * grad.

    W, grad: any one shape; grad is the gradient of the loss alone, with no penalty in it.
    lr is positive, and lr*lam may exceed 1. Returns the shape of W.

    Example:
        weight_decay_step(W=np.array([1.0, -2.0]), grad=np.array([3.0, 1.0]), lr=0.1, lam=0.5)
        # gives [0.65, -2]
    """
    raise NotImplementedError


def gaussian_prior_nll(W: np.ndarray, sigma: float) -> float:
    """The sum over weights w of -log N(w; 0, sigma**2), constants included.

    N(w; 0, sigma**2) = exp(-w**2 / (2 * sigma**2)) / sqrt(2 * pi * sigma**2).
    W: any shape. sigma is the standard deviation, a positive number. Returns one number,
    accurate even where a density, or the product of them all, would underflow to 0.

    Example:
        gaussian_prior_nll(W=np.array([[1.0, -2.0], [0.0, 3.0]]), sigma=2.0)
        # gives about 8.1983
    """
    raise NotImplementedError


def dropout(
    x: np.ndarray,
    p: float,
    rng: np.random.Generator,
    training: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Inverted dropout: drop each element of x with chance p, and scale up the rest.

    x: any shape. 0 <= p < 1. Returns (out, mask), both of the shape of x, with out = x * mask.
    In training, each element of mask is 0 with chance p and otherwise 1/(1 - p), independently
    of every other element and of the values in x. When not training, mask is all 1.

    Example:
        dropout(x=np.array([1.0, -2.0, 3.0]), p=0.5, rng=np.random.default_rng(0), training=False)
        # gives ([1, -2, 3], [1, 1, 1])
    """
    raise NotImplementedError


def dropout_grad(dout: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The gradient of a loss with respect to dropout's x, given its gradient dout for out.

    dout, mask: any one shape; mask is the one that dropout returned. Returns that shape.

    Example:
        dropout_grad(dout=np.array([1.0, -2.0, 4.0]), mask=np.array([1.25, 0.0, 1.25]))
        # gives [1.25, 0, 5]
    """
    raise NotImplementedError


def batch_norm(x: np.ndarray, gamma: np.ndarray, beta: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    """Normalise each column over the batch: gamma * (x - mean) / sqrt(variance + eps) + beta.

    x: (N, D). gamma, beta: (D,). eps is positive, and need not be small. Returns (N, D).
    The variance is the biased one, which divides by N. The result stays finite and accurate
    for a constant column, and for one with a mean up to +-1e5 and a spread of about 1.

    Example:
        batch_norm(
            x=np.array([[1.0, 0.0], [3.0, 4.0]]),
            gamma=np.array([2.0, 3.0]),
            beta=np.array([1.0, 5.0]),
        )
        # gives about [[-1, 2], [3, 8]]
    """
    raise NotImplementedError


def batch_norm_grad(
    dout: np.ndarray,
    x: np.ndarray,
    gamma: np.ndarray,
    eps: float = 1e-5,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradients of a loss for batch_norm's inputs, given its gradient dout for the output.

    dout, x: (N, D). gamma: (D,). x and eps range as in batch_norm; gamma may hold zeros.
    Returns (dx, dgamma, dbeta), of shapes (N, D), (D,) and (D,).

    Example:
        batch_norm_grad(
            dout=np.array([[1.0], [0.0], [0.0]]),
            x=np.array([[0.0], [1.0], [2.0]]),
            gamma=np.array([2.0]),
            eps=0.5,
        )
        # gives about ([[0.7054], [-0.6172], [-0.0882]], [-0.9258], [1])
    """
    raise NotImplementedError


def stochastic_depth(
    x: np.ndarray,
    residual: np.ndarray,
    p: float,
    rng: np.random.Generator,
    training: bool = True,
) -> np.ndarray:
    """A residual connection whose branch each sample skips with chance p.

    x, residual: (N, D). 0 <= p < 1. Returns (N, D).
    In training, each row of the result is that row of x with chance p, and otherwise that row
    of x + residual/(1 - p), independently of every other row and of the values given.
    When not training, the result is x + residual.

    Example:
        stochastic_depth(
            x=np.array([[1.0, 2.0]]),
            residual=np.array([[10.0, 20.0]]),
            p=0.5,
            rng=np.random.default_rng(0),
            training=False,
        )
        # gives [[11, 22]]
    """
    raise NotImplementedError

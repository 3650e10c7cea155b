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
    """
    return lam / 2 * np.sum(W**2)


def l2_penalty_grad(W: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of l2_penalty with respect to W.

    W: any shape. Returns that shape.
    """
    return lam * W


def l1_penalty(W: np.ndarray, lam: float) -> float:
    """The L1 penalty: lam times the sum of the weights' magnitudes.

    W: any shape. Returns one number.
    """
    return lam * np.sum(np.abs(W))


def l1_penalty_grad(W: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of l1_penalty with respect to W.

    W: any shape. Returns that shape.
    At a weight of exactly 0, use the subgradient 0. Any other, however small, has its true slope.
    """
    return lam * np.sign(W)


def elastic_net_penalty(W: np.ndarray, lam: float, l1_ratio: float) -> float:
    """l1_ratio times the L1 penalty, plus (1 - l1_ratio) times the L2 penalty, both with lam.

    W: any shape. 0 <= l1_ratio <= 1. Returns one number.
    """
    return l1_ratio * l1_penalty(W, lam) + (1 - l1_ratio) * l2_penalty(W, lam)


def elastic_net_penalty_grad(W: np.ndarray, lam: float, l1_ratio: float) -> np.ndarray:
    """The gradient of elastic_net_penalty with respect to W.

    W: any shape. 0 <= l1_ratio <= 1. Returns the shape of W.
    At a weight of exactly 0, use the subgradient 0. Any other, however small, has its true slope.
    """
    return l1_ratio * l1_penalty_grad(W, lam) + (1 - l1_ratio) * l2_penalty_grad(W, lam)


def max_norm_penalty(W: np.ndarray, lam: float) -> float:
    """lam times the largest magnitude of any one weight, be it positive or negative.

    W: any shape. Returns one number.
    """
    return lam * np.max(np.abs(W))


def max_norm_penalty_grad(W: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of max_norm_penalty with respect to W.

    W: any shape. Returns that shape.
    Where weights tie for the largest magnitude, or W is all 0, any subgradient will do:
    that is any G for which penalty(V) >= penalty(W) + sum(G * (V - W)) for every V.
    """
    largest = np.abs(W).argmax()
    grad = np.zeros(W.shape)
    grad.flat[largest] = lam * np.sign(W.flat[largest])
    return grad


def max_norm_project(W: np.ndarray, radius: float) -> np.ndarray:
    """W with each column whose L2 norm exceeds radius scaled down to a norm of exactly radius.

    W: (D, C). radius is positive. Returns (D, C).
    Every other column, a column of zeros included, keeps its values.
    """
    norms = np.linalg.norm(W, axis=0)
    return W * radius / np.maximum(norms, radius)


def weight_decay_step(W: np.ndarray, grad: np.ndarray, lr: float, lam: float) -> np.ndarray:
    """The weights after one step with weight decay: (1 - lr*lam) * W - lr * grad.

    W, grad: any one shape; grad is the gradient of the loss alone, with no penalty in it.
    lr is positive, and lr*lam may exceed 1. Returns the shape of W.
    """
    return (1 - lr * lam) * W - lr * grad


def gaussian_prior_nll(W: np.ndarray, sigma: float) -> float:
    """The sum over weights w of -log N(w; 0, sigma**2), constants included.

    N(w; 0, sigma**2) = exp(-w**2 / (2 * sigma**2)) / sqrt(2 * pi * sigma**2).
    W: any shape. sigma is the standard deviation, a positive number. Returns one number,
    accurate even where a density, or the product of them all, would underflow to 0.
    """
    return l2_penalty(W, 1 / sigma**2) + W.size * np.log(2 * np.pi * sigma**2) / 2


def dropout(
    x: np.ndarray, p: float, rng: np.random.Generator, training: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Inverted dropout: drop each element of x with chance p, and scale up the rest.

    x: any shape. 0 <= p < 1. Returns (out, mask), both of the shape of x, with out = x * mask.
    In training, each element of mask is 0 with chance p and otherwise 1/(1 - p), independently
    of every other element and of the values in x. When not training, mask is all 1.
    """
    mask = (rng.random(x.shape) >= p) / (1 - p) if training else np.ones(x.shape)
    return x * mask, mask


def dropout_grad(dout: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The gradient of a loss with respect to dropout's x, given its gradient dout for out.

    dout, mask: any one shape; mask is the one that dropout returned. Returns that shape.
    """
    return dout * mask


def batch_norm(x: np.ndarray, gamma: np.ndarray, beta: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    """Normalise each column over the batch: gamma * (x - mean) / sqrt(variance + eps) + beta.

    x: (N, D). gamma, beta: (D,). eps is positive, and need not be small. Returns (N, D).
    The variance is the biased one, which divides by N. The result stays finite and accurate
    for a constant column, and for one with a mean up to +-1e5 and a spread of about 1.
    """
    normalised, _ = _standardise(x, eps)
    return gamma * normalised + beta


def batch_norm_grad(
    dout: np.ndarray, x: np.ndarray, gamma: np.ndarray, eps: float = 1e-5
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradients of a loss for batch_norm's inputs, given its gradient dout for the output.

    dout, x: (N, D). gamma: (D,). x and eps range as in batch_norm; gamma may hold zeros.
    Returns (dx, dgamma, dbeta), of shapes (N, D), (D,) and (D,).
    """
    normalised, spread = _standardise(x, eps)
    dgamma, dbeta = np.sum(dout * normalised, axis=0), np.sum(dout, axis=0)
    # x acts directly, through its column's mean and through its column's variance.
    dx = gamma / spread * (dout - dbeta / len(x) - normalised * dgamma / len(x))
    return dx, dgamma, dbeta


def stochastic_depth(
    x: np.ndarray, residual: np.ndarray, p: float, rng: np.random.Generator, training: bool = True
) -> np.ndarray:
    """A residual connection whose branch each sample skips with chance p.

    x, residual: (N, D). 0 <= p < 1. Returns (N, D).
    In training, each row of the result is that row of x with chance p, and otherwise that row
    of x + residual/(1 - p), independently of every other row and of the values given.
    When not training, the result is x + residual.
    """
    factors, _ = dropout(np.ones((len(x), 1)), p, rng, training)
    return x + factors * residual


def _standardise(x: np.ndarray, eps: float) -> tuple[np.ndarray, np.ndarray]:
    spread = np.sqrt(x.var(axis=0) + eps)
    return (x - x.mean(axis=0)) / spread, spread

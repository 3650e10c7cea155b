"""Steps, schedules and stopping.

These hold for every function here:

- Arrays are float64. The weights w have any shape with at least one axis, and an axis may have
  length 1. grad and the state (v, cache, m) have the shape of w, and so does each array that a
  step returns. The formulas of the steps apply to each element on its own.
- lr and eps are positive and need not be small. Follow each formula exactly, and keep the defaults.
- A gradient may be 0, tiny or as large as +-1000. Nothing is clipped or rounded.
- When a function returns, its arguments hold the values that they came with, up to rounding.
- No function remembers anything between calls. A step returns its new state, and the caller
  passes that to the next step.
- Use only numpy and the standard library, and start no other process.
"""

from collections.abc import Callable

import numpy as np


def numerical_gradient(
    f: Callable[[np.ndarray], float],
    x: np.ndarray,
    h: float = 1e-5,
) -> np.ndarray:
    """Estimate the gradient of f at x by centred differences.

    Each element of the result is (f(x + h*e) - f(x - h*e)) / (2*h), where e is 1 at that element
    and 0 elsewhere. h is positive, and is used as given even when it is large.
    x: any shape with at least one axis. f takes an array of that shape and returns one number.
    Returns an array of the shape of x. When you return, x must hold the values that it began with.

    Example:
        numerical_gradient(f=lambda x: x[0, 0] ** 3 * x[0, 1], x=np.array([[1.0, 2.0]]), h=0.1)
        # gives [[6.02, 1]]
    """
    raise NotImplementedError


def sgd_step(w: np.ndarray, grad: np.ndarray, lr: float) -> np.ndarray:
    """One step of plain gradient descent. Returns the new weights, w - lr * grad.

    Example:
        sgd_step(w=np.array([1.0, 2.0]), grad=np.array([10.0, -5.0]), lr=0.1)
        # gives [0, 2.5]
    """
    raise NotImplementedError


def momentum_step(
    w: np.ndarray,
    grad: np.ndarray,
    v: np.ndarray,
    lr: float,
    beta: float = 0.9,
) -> tuple[np.ndarray, np.ndarray]:
    """One step with momentum. In this order:

        v = beta * v + grad
        w = w - lr * v

    0 <= beta < 1. Returns the new (w, v).

    Example:
        momentum_step(
            w=np.array([1.0, 2.0]),
            grad=np.array([1.0, -2.0]),
            v=np.array([10.0, 0.0]),
            lr=0.1,
        )
        # gives ([0, 2.2], [10, -2])
    """
    raise NotImplementedError


def nesterov_step(
    w: np.ndarray,
    grad: np.ndarray,
    v: np.ndarray,
    lr: float,
    beta: float = 0.9,
) -> tuple[np.ndarray, np.ndarray]:
    """One step with Nesterov momentum. In this order:

        v = beta * v + grad
        w = w - lr * (grad + beta * v)

    0 <= beta < 1. Returns the new (w, v).

    Example:
        nesterov_step(
            w=np.array([1.0, 2.0]),
            grad=np.array([1.0, -2.0]),
            v=np.array([10.0, 0.0]),
            lr=0.1,
        )
        # gives ([0, 2.38], [10, -2])
    """
    raise NotImplementedError


def adagrad_step(
    w: np.ndarray,
    grad: np.ndarray,
    cache: np.ndarray,
    lr: float,
    eps: float = 1e-8,
) -> tuple[np.ndarray, np.ndarray]:
    """One step of AdaGrad. In this order:

        cache = cache + grad**2
        w = w - lr * grad / (sqrt(cache) + eps)

    cache >= 0, and may be 0 where grad is 0 too. Returns the new (w, cache).

    Example:
        adagrad_step(
            w=np.array([1.0, 2.0]),
            grad=np.array([3.0, -1.0]),
            cache=np.array([16.0, 0.0]),
            lr=0.5,
            eps=1.0,
        )
        # gives ([0.75, 2.25], [25, 1])
    """
    raise NotImplementedError


def rmsprop_step(
    w: np.ndarray,
    grad: np.ndarray,
    cache: np.ndarray,
    lr: float,
    decay: float = 0.99,
    eps: float = 1e-8,
) -> tuple[np.ndarray, np.ndarray]:
    """One step of RMSProp. In this order:

        cache = decay * cache + (1 - decay) * grad**2
        w = w - lr * grad / (sqrt(cache) + eps)

    0 <= decay < 1. cache >= 0, and may be 0 where grad is 0 too. Returns the new (w, cache).

    Example:
        rmsprop_step(
            w=np.array([1.0, 2.0]),
            grad=np.array([2.0, -4.0]),
            cache=np.array([4.0, 0.0]),
            lr=0.3,
            decay=0.75,
            eps=1.0,
        )
        # gives ([0.8, 2.4], [4, 4])
    """
    raise NotImplementedError


def adam_step(
    w: np.ndarray,
    grad: np.ndarray,
    m: np.ndarray,
    v: np.ndarray,
    t: int,
    lr: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One step of Adam. In this order:

        m = beta1 * m + (1 - beta1) * grad
        v = beta2 * v + (1 - beta2) * grad**2
        w = w - lr * m_hat / (sqrt(v_hat) + eps)

    where m_hat = m / (1 - beta1**t) and v_hat = v / (1 - beta2**t).
    t is this step's number, from 1 to 10,000: the caller counts. 0 <= beta1, beta2 < 1.
    v >= 0, and may be 0 where grad is 0 too.
    Returns the new (w, m, v), with m and v uncorrected: not m_hat and v_hat.

    Example:
        adam_step(
            w=np.array([1.0, 2.0]),
            grad=np.array([10.0, -1.0]),
            m=np.array([2.0, 0.0]),
            v=np.array([4.0, 0.0]),
            t=2,
            lr=0.5,
            beta1=0.6,
            beta2=0.8,
            eps=1.0,
        )
        # gives about ([0.55, 2.179], [5.2, -0.4], [23.2, 0.2])
    """
    raise NotImplementedError


def adamw_step(
    w: np.ndarray,
    grad: np.ndarray,
    m: np.ndarray,
    v: np.ndarray,
    t: int,
    lr: float,
    lam: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One step of AdamW: take Adam's step on grad, and also subtract lr * lam times the old w.

    lam >= 0, and it has no effect on m or v. The other arguments are those of adam_step.
    Returns the new (w, m, v), with m and v uncorrected.

    Example:
        adamw_step(
            w=np.array([1.0, 2.0]),
            grad=np.array([10.0, -1.0]),
            m=np.array([2.0, 0.0]),
            v=np.array([4.0, 0.0]),
            t=2,
            lr=0.5,
            lam=0.1,
            beta1=0.6,
            beta2=0.8,
            eps=1.0,
        )
        # gives about ([0.5, 2.079], [5.2, -0.4], [23.2, 0.2])
    """
    raise NotImplementedError


def proximal_l1_step(w: np.ndarray, grad: np.ndarray, lr: float, lam: float) -> np.ndarray:
    """A plain descent step on grad, followed by a soft threshold of lr * lam.

    The soft threshold moves each element lr * lam towards 0. One that would cross 0 stops there,
    and is exactly 0. grad leaves out the L1 penalty, and lam >= 0. Returns the new weights.

    Example:
        proximal_l1_step(
            w=np.array([1.0, -1.0, 0.3]),
            grad=np.array([2.0, 0.0, 2.0]),
            lr=0.1,
            lam=2.0,
        )
        # gives [0.6, -0.8, 0]
    """
    raise NotImplementedError


def inverse_time_decay(lr: float, decay: float, t: int) -> float:
    """The learning rate after t steps, lr / (1 + decay * t).

    decay >= 0 and t >= 0. Returns one number, not an array of length 1.

    Example:
        inverse_time_decay(lr=0.1, decay=0.5, t=6)
        # gives 0.025
    """
    raise NotImplementedError


def minibatches(n: int, batch_size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One epoch: the indices 0 to n - 1, shuffled and then cut into batches.

    Returns a list of one-dimensional integer arrays that together hold each index once. Every
    batch has batch_size indices, except that the last holds what is left; none is empty. So
    Example: minibatches(5, 2, rng) might give [[3, 0], [4, 1], [2]].
    n >= 1 and batch_size >= 1, and batch_size may exceed n.
    Shuffle in any way that makes every split equally likely; the order within a batch does not
    matter. All randomness comes from rng, a numpy Generator, so the same generator state gives
    the same batches.

    Return integers, not floats.
    """
    raise NotImplementedError


def early_stopping(val_losses: np.ndarray, patience: int) -> tuple[int, int]:
    """Replay a training run, and find where early stopping would have ended it.

    val_losses: (E,) with E >= 1, the validation loss of each epoch: finite, of any sign and size.
    Epochs count from 0. An epoch is an improvement if its loss is strictly below every earlier
    one, by however little; epoch 0 is one. Training stops at the first epoch that ends a run of
    patience (>= 1) epochs in a row without an improvement, or else at the last epoch. Whatever
    follows the stop is ignored.
    Returns (best_epoch, stop_epoch): the latest improvement up to the stop, and the stop.

    Example:
        early_stopping(val_losses=np.array([5.0, 3.0, 4.0, 2.0, 2.5, 2.2, 1.0]), patience=2)
        # gives (3, 5)
    """
    raise NotImplementedError


def gradient_descent(
    grad_fn: Callable[[np.ndarray], np.ndarray],
    w: np.ndarray,
    lr: float,
    steps: int,
) -> np.ndarray:
    """Take exactly `steps` steps of plain gradient descent from w, at the fixed rate lr.

    grad_fn takes weights of the shape of w and returns the gradient there. steps may be 0.
    Returns the final weights.

    Example:
        gradient_descent(grad_fn=lambda w: 2 * w, w=np.array([8.0, -4.0]), lr=0.125, steps=2)
        # gives [4.5, -2.25]
    """
    raise NotImplementedError

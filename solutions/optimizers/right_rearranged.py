"""A right answer with rearranged formulas, steps built on one another, and another shuffle."""

import numpy as np


def numerical_gradient(f, x, h=1e-5):
    basis = np.eye(x.size).reshape(-1, *x.shape)
    # Divides by the distance that rounding really leaves between the two points.
    slopes = [
        (f(up) - f(down)) / np.sum(up - down) for up, down in zip(x + h * basis, x - h * basis)
    ]
    return np.reshape(slopes, x.shape)


def sgd_step(w, grad, lr):
    w = w.copy()
    w -= lr * grad
    return w


def momentum_step(w, grad, v, lr, beta=0.9):
    velocity = grad + beta * v if beta else grad
    return sgd_step(w, velocity, lr), velocity


def nesterov_step(w, grad, v, lr, beta=0.9):
    moved, velocity = momentum_step(w, grad, v, lr, beta)
    return moved - lr * beta * (velocity - v), velocity


def adagrad_step(w, grad, cache, lr, eps=1e-8):
    root = np.hypot(np.sqrt(cache), grad)
    return sgd_step(w, grad / (root + eps), lr), root**2


def rmsprop_step(w, grad, cache, lr, decay=0.99, eps=1e-8):
    share = (1 - decay) ** 0.5
    return adagrad_step(w, share * grad, decay * cache, lr / share, eps)


def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    m = grad + beta1 * (m - grad)
    v = rmsprop_step(w, grad, v, lr, beta2, eps)[1]
    # Folding the corrections into lr is exact when eps is rescaled as well.
    root = np.sqrt(1 - np.power(beta2, t))
    return w - lr * root / (1 - np.power(beta1, t)) * m / (v**0.5 + eps * root), m, v


def adamw_step(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return adam_step(w * (1 - lr * lam), grad, m, v, t, lr, beta1, beta2, eps)


def proximal_l1_step(w, grad, lr, lam):
    moved = sgd_step(w, grad, lr)
    return moved - np.clip(moved, -lr * lam, lr * lam)


def inverse_time_decay(lr, decay, t):
    return np.exp(np.log(lr) - np.log1p(decay * t))


def minibatches(n, batch_size, rng):
    order = np.argsort(-rng.normal(size=n)).astype(np.int32)
    if n % batch_size == 0:
        return order.reshape(-1, batch_size)
    return tuple(np.split(order, range(batch_size, n, batch_size)))


def early_stopping(val_losses, patience):
    epochs = np.arange(len(val_losses))
    improved = np.r_[True, np.diff(np.minimum.accumulate(val_losses)) < 0]
    latest = np.maximum.accumulate(epochs * improved)
    stop = np.r_[epochs[epochs - latest >= patience], epochs[-1]][0]
    return np.array([latest[stop], stop])


def gradient_descent(grad_fn, w, lr, steps):
    total = np.zeros_like(w)
    for _ in range(steps):
        total += grad_fn(w - lr * total)
    return w - lr * total

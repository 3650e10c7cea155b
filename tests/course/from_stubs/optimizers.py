import numpy as np


def numerical_gradient(f, x, h=1e-5):
    grad = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        step = np.zeros(x.shape)
        step[index] = h
        grad[index] = (f(x + step) - f(x - step)) / (2 * h)
    return grad


def sgd_step(w, grad, lr):
    return w - lr * grad


def momentum_step(w, grad, v, lr, beta=0.9):
    v = beta * v + grad
    return w - lr * v, v


def nesterov_step(w, grad, v, lr, beta=0.9):
    v = beta * v + grad
    return w - lr * (grad + beta * v), v


def adagrad_step(w, grad, cache, lr, eps=1e-8):
    cache = cache + grad**2
    return w - lr * grad / (np.sqrt(cache) + eps), cache


def rmsprop_step(w, grad, cache, lr, decay=0.99, eps=1e-8):
    cache = decay * cache + (1 - decay) * grad**2
    return w - lr * grad / (np.sqrt(cache) + eps), cache


def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    m_hat = m / (1 - beta1**t)
    v_hat = v / (1 - beta2**t)
    return w - lr * m_hat / (np.sqrt(v_hat) + eps), m, v


def adamw_step(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    stepped, m, v = adam_step(w, grad, m, v, t, lr, beta1, beta2, eps)
    return stepped - lr * lam * w, m, v


def proximal_l1_step(w, grad, lr, lam):
    w = sgd_step(w, grad, lr)
    return np.sign(w) * np.maximum(np.abs(w) - lr * lam, 0)


def inverse_time_decay(lr, decay, t):
    return lr / (1 + decay * t)


def minibatches(n, batch_size, rng):
    order = rng.permutation(n)
    return [order[start : start + batch_size] for start in range(0, n, batch_size)]


def early_stopping(val_losses, patience):
    best = 0
    for epoch, loss in enumerate(val_losses):
        if loss < val_losses[best]:
            best = epoch
        if epoch - best >= patience:
            break
    return best, epoch


def gradient_descent(grad_fn, w, lr, steps):
    for _ in range(steps):
        w = sgd_step(w, grad_fn(w), lr)
    return w

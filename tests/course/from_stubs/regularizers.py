import numpy as np


def l2_penalty(W, lam):
    return lam / 2 * np.sum(W**2)


def l2_penalty_grad(W, lam):
    return lam * W


def l1_penalty(W, lam):
    return lam * np.abs(W).sum()


def l1_penalty_grad(W, lam):
    return lam * np.sign(W)


def elastic_net_penalty(W, lam, l1_ratio):
    return l1_ratio * l1_penalty(W, lam) + (1 - l1_ratio) * l2_penalty(W, lam)


def elastic_net_penalty_grad(W, lam, l1_ratio):
    return l1_ratio * l1_penalty_grad(W, lam) + (1 - l1_ratio) * l2_penalty_grad(W, lam)


def max_norm_penalty(W, lam):
    return lam * np.abs(W).max()


def max_norm_penalty_grad(W, lam):
    grad = np.zeros_like(W)
    where = np.unravel_index(np.abs(W).argmax(), W.shape)
    grad[where] = lam * np.sign(W[where])
    return grad


def max_norm_project(W, radius):
    return W * (radius / np.maximum(np.linalg.norm(W, axis=0), radius))


def weight_decay_step(W, grad, lr, lam):
    return (1 - lr * lam) * W - lr * grad


def gaussian_prior_nll(W, sigma):
    return np.sum(W**2) / (2 * sigma**2) + W.size / 2 * np.log(2 * np.pi * sigma**2)


def dropout(x, p, rng, training=True):
    mask = (rng.random(x.shape) >= p) / (1 - p) if training else np.ones_like(x)
    return x * mask, mask


def dropout_grad(dout, mask):
    return dout * mask


def batch_norm(x, gamma, beta, eps=1e-5):
    return gamma * (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0) + eps) + beta


def batch_norm_grad(dout, x, gamma, eps=1e-5):
    std = np.sqrt(x.var(axis=0) + eps)
    xhat = (x - x.mean(axis=0)) / std
    dxhat = dout * gamma
    dx = (dxhat - dxhat.mean(axis=0) - xhat * (dxhat * xhat).mean(axis=0)) / std
    return dx, (dout * xhat).sum(axis=0), dout.sum(axis=0)


def stochastic_depth(x, residual, p, rng, training=True):
    if not training:
        return x + residual
    keep = rng.random((len(x), 1)) >= p
    return x + keep * residual / (1 - p)

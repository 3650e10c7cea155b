"""A right answer built on norms and Jacobians, with other draws and the last weight of a tie."""

import numpy as np


def l2_penalty(W, lam):
    return float(0.5 * lam * np.linalg.norm(W.ravel()) ** 2)


def l2_penalty_grad(W, lam):
    return np.multiply(W, lam)


def l1_penalty(W, lam):
    return np.linalg.norm(lam * W.ravel(), 1)


def l1_penalty_grad(W, lam):
    return np.where(W == 0, 0, lam * W / np.abs(W))


def elastic_net_penalty(W, lam, l1_ratio):
    return l1_penalty(W, lam * l1_ratio) + l2_penalty(W, lam - lam * l1_ratio)


def elastic_net_penalty_grad(W, lam, l1_ratio):
    return l1_penalty_grad(W, lam * l1_ratio) + l2_penalty_grad(W, lam - lam * l1_ratio)


def max_norm_penalty(W, lam):
    return lam * max(W.max(), -W.min())


def max_norm_penalty_grad(W, lam):
    last = np.argsort(np.abs(W), axis=None, kind="stable")[-1]
    return np.copysign(lam, W) * (np.arange(W.size) == last).reshape(W.shape)


def max_norm_project(W, radius):
    return W * np.minimum(1, radius / np.sqrt(np.einsum("dc,dc->c", W, W)))


def weight_decay_step(W, grad, lr, lam):
    return W - lr * grad - lr * l2_penalty_grad(W, lam)


def gaussian_prior_nll(W, sigma):
    return -np.sum(-0.5 * np.square(W / sigma) - np.log(sigma) - 0.5 * np.log(2 * np.pi))


def dropout(x, p, rng, training=True):
    if not training or p == 0:
        return x, np.ones(x.shape, dtype=bool)
    kept = rng.binomial(1, 1 - p, x.shape)
    return np.where(kept, x / (1 - p), 0), kept * (1 - p) ** -1


def dropout_grad(dout, mask):
    return np.where(mask > 0, dout * mask.max(), 0)


def batch_norm(x, gamma, beta, eps=1e-5):
    scale = gamma / np.hypot(x.std(axis=0), np.sqrt(eps))
    return x * scale + (beta - x.mean(axis=0) * scale)


def batch_norm_grad(dout, x, gamma, eps=1e-5):
    N, D = x.shape
    z = batch_norm(x, np.ones(D), np.zeros(D), eps)
    jacobians = np.eye(N)[:, :, None] - (1 + z[:, None] * z) / N
    dx = np.einsum("ijd,jd->id", jacobians, dout * gamma) / np.sqrt(np.var(x, axis=0) + eps)
    return dx, np.einsum("nd,nd->d", dout, z), np.ones(N) @ dout


def stochastic_depth(x, residual, p, rng, training=True):
    if not training:
        return x + residual
    taken = rng.choice([False, True], size=len(x), p=[p, 1 - p])
    out = x.copy()
    out[taken] += residual[taken] / (1 - p)
    return out

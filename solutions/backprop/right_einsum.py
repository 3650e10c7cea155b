"""A right answer built on einsum and logaddexp, which averages last and reorders its keys."""

from collections import OrderedDict

import numpy as np


def affine(x, W, b):
    return np.column_stack([x, np.ones(len(x))]).dot(np.vstack([W, b]))


def affine_grad(dout, x, W):
    dW = (x[:, :, None] * dout[:, None, :]).sum(axis=0)
    return np.einsum("nm,dm->nd", dout, W), dW, np.ones(len(x)) @ dout


def relu(x):
    return (x + np.abs(x)) / 2


def relu_grad(dout, x):
    dx = dout.copy()
    dx[x <= 0] = 0
    return dx


def two_layer_loss(params, X, y, lam):
    hidden = relu(np.einsum("nd,dh->nh", X, params["W1"]) + params["b1"])
    scores = np.einsum("nh,hc->nc", hidden, params["W2"]) + params["b2"]
    totals = np.logaddexp.reduce(scores, axis=1, keepdims=True)
    true = y[:, None] == np.arange(scores.shape[1])
    loss = np.mean(totals[:, 0] - scores[true])

    grads, slopes = OrderedDict(), np.exp(scores - totals) - true
    for layer, inputs in (("2", hidden), ("1", X)):
        W = params["W" + layer]
        loss += 0.5 * lam * np.linalg.norm(W) ** 2
        grads["b" + layer] = slopes.mean(axis=0)
        grads["W" + layer] = np.einsum("ni,no->io", inputs, slopes) / len(y) + lam * W
        slopes = slopes @ W.T * np.sign(inputs)
    return float(loss), grads

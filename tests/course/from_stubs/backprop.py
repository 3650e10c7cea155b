import numpy as np


def affine(x, W, b):
    return x @ W + b


def affine_grad(dout, x, W):
    return dout @ W.T, x.T @ dout, dout.sum(axis=0)


def relu(x):
    return np.maximum(0, x)


def relu_grad(dout, x):
    return dout * (x > 0)


def two_layer_loss(params, X, y, lam):
    W1, b1, W2, b2 = (params[key] for key in ("W1", "b1", "W2", "b2"))
    rows = np.arange(len(y))
    before_relu = affine(X, W1, b1)
    hidden = relu(before_relu)
    scores = affine(hidden, W2, b2)
    scores -= scores.max(axis=1, keepdims=True)
    log_probs = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    loss = -log_probs[rows, y].mean() + lam / 2 * (np.sum(W1**2) + np.sum(W2**2))

    dscores = np.exp(log_probs)
    dscores[rows, y] -= 1
    dhidden, dW2, db2 = affine_grad(dscores / len(y), hidden, W2)
    _, dW1, db1 = affine_grad(relu_grad(dhidden, before_relu), X, W1)
    return loss, {"W1": dW1 + lam * W1, "b1": db1, "W2": dW2 + lam * W2, "b2": db2}

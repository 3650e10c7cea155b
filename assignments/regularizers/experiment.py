"""Train one network on a few noisy points: plainly, and under three regularizers."""

import matplotlib.pyplot as plt
import numpy as np
from regularizers import dropout, dropout_grad, max_norm_project, weight_decay_step

rng = np.random.default_rng(0)
HIDDEN, STEPS, RATE = 64, 4000, 0.3


def moons(count):
    labels, angles = np.arange(count) % 2, rng.uniform(0, np.pi, count)
    arcs = np.column_stack([np.cos(angles) - 0.5, np.sin(angles) - 0.25])
    return 2 * (arcs * (1 - 2 * labels[:, None]) + rng.normal(0, 0.35, (count, 2))), labels


def forward(network, points, p=0.0, training=False):
    W1, b1, W2, b2 = network
    hidden = np.maximum(0, points @ W1 + b1)
    kept, mask = map(np.asarray, dropout(hidden, p, rng, training))
    return kept @ W2 + b2, kept, mask


def loss_on(network, points, labels):
    logits = forward(network, points)[0]
    return np.mean(np.logaddexp(0, logits) - labels * logits)


def train(network, lam=0.0, p=0.0, radius=None):
    history = []
    for step in range(STEPS):
        if step % 100 == 0:
            history.append([step, loss_on(network, X, y), loss_on(network, X_new, y_new)])
        W1, b1, W2, b2 = network
        logits, kept, mask = forward(network, X, p, training=True)
        dlogits = ((1 + np.tanh(logits / 2)) / 2 - y) / len(y)
        dhidden = np.asarray(dropout_grad(np.outer(dlogits, W2), mask)) * (kept > 0)
        W1 = np.asarray(weight_decay_step(W1, X.T @ dhidden, RATE, lam))
        W2 = np.asarray(weight_decay_step(W2, kept.T @ dlogits, RATE, lam))
        if radius:
            W1 = np.asarray(max_norm_project(W1, radius))
            W2 = np.ravel(max_norm_project(W2[:, None], radius))
        network = W1, b1 - RATE * dhidden.sum(axis=0), W2, b2 - RATE * dlogits.sum()
    return network, np.array(history).T


(X, y), (X_new, y_new) = moons(60), moons(1000)
start = rng.normal(0, 1, (2, HIDDEN)), rng.normal(0, 1, HIDDEN), np.zeros(HIDDEN), 0.0
runs = {
    "no regularizer": {},
    "weight decay": {"lam": 0.01},
    "dropout": {"p": 0.7},
    "dropout and max norm": {"p": 0.7, "radius": 1.5},
}
grid = np.stack(np.meshgrid(*[np.linspace(-5, 5, 120)] * 2), axis=-1)
figure, axes = plt.subplots(2, 4, figsize=(14, 7), layout="constrained", sharey="row")
for (top, bottom), (name, settings) in zip(axes.T, runs.items()):
    network, (steps, on_training, on_new) = train(start, **settings)
    regions = forward(network, grid.reshape(-1, 2))[0].reshape(grid.shape[:2]) > 0
    accuracy = np.mean((forward(network, X_new)[0] > 0) == y_new)
    top.contourf(grid[..., 0], grid[..., 1], regions, [-0.5, 0.5, 1.5], alpha=0.25)
    top.scatter(*X.T, c=y, s=18, edgecolors="black", linewidths=0.3)
    top.set(title=f"{name}\n{accuracy:.0%} right on new points", xlabel="x1", ylabel="x2")
    bottom.plot(steps, on_training, label="training points")
    bottom.plot(steps, on_new, label="new points")
    bottom.set(xlabel="step", ylabel="loss, without the penalty")
    bottom.legend()
plt.show()

"""Send the optimizers down a narrow valley, and stop an overfitting model early."""

import matplotlib.pyplot as plt
import numpy as np
from optimizers import (
    adagrad_step,
    adam_step,
    early_stopping,
    inverse_time_decay,
    minibatches,
    momentum_step,
    nesterov_step,
    rmsprop_step,
    sgd_step,
)

curvature = np.array([1.0, 20.0])


def valley(points):
    return np.sum(curvature * np.square(points), axis=-1) / 2


# Each takes the weights, the gradient, two arrays of state and the step's number.
steppers = {
    "SGD": lambda w, g, a, b, t: (sgd_step(w, g, 0.09), a, b),
    "momentum": lambda w, g, a, b, t: (*momentum_step(w, g, a, 0.02, 0.8), b),
    "Nesterov": lambda w, g, a, b, t: (*nesterov_step(w, g, a, 0.02, 0.8), b),
    "AdaGrad": lambda w, g, a, b, t: (*adagrad_step(w, g, a, 0.6), b),
    "RMSProp": lambda w, g, a, b, t: (*rmsprop_step(w, g, a, 0.1, 0.9), b),
    "Adam": lambda w, g, a, b, t: adam_step(w, g, a, b, t, 0.25),
}
figure, axes = plt.subplot_mosaic(
    [
        ["SGD", "momentum", "Nesterov", "stop", "stop"],
        ["AdaGrad", "RMSProp", "Adam", "stop", "stop"],
    ],
    figsize=(13, 4.8),
    layout="constrained",
)
grid = np.stack(np.meshgrid(np.linspace(-4.5, 1.5, 120), np.linspace(-1.3, 1.3, 120)), axis=-1)
for name, stepper in steppers.items():
    w, first, second = np.array([-4.0, 1.0]), np.zeros(2), np.zeros(2)
    path = [w]
    for t in range(1, 41):
        w, first, second = map(np.array, stepper(w, curvature * w, first, second, t))
        path.append(w)
    axis = axes[name]
    axis.contour(grid[..., 0], grid[..., 1], valley(grid), [0.2, 1, 3, 7, 13, 20], colors="0.85")
    axis.plot(*np.transpose(path), ".-", markersize=4, linewidth=1)
    axis.plot(0, 0, "k+")
    axis.set(title=f"{name}: loss {valley(w):.0e}", xlabel="w1", ylabel="w2")

rng = np.random.default_rng(0)
X = rng.normal(size=(550, 60)) / np.arange(1, 61) ** 0.5
y = X[:, :3] @ [1.0, -1.5, 1.0] + rng.normal(0, 1, 550)
w, train_losses, val_losses = np.zeros(60), [], []
for epoch in range(150):
    rate = inverse_time_decay(0.04, 0.005, epoch)
    for batch in minibatches(50, 8, rng):
        w = np.array(sgd_step(w, 2 * X[batch].T @ (X[batch] @ w - y[batch]) / len(batch), rate))
    errors = (X @ w - y) ** 2
    train_losses.append(errors[:50].mean())
    val_losses.append(errors[50:].mean())
best, stop = early_stopping(np.array(val_losses), 15)
axis = axes["stop"]
axis.plot(train_losses, label="training")
axis.plot(val_losses, label="validation")
axis.axvline(best, color="green", label=f"best: epoch {best}")
axis.axvline(stop, color="black", linestyle="--", label=f"stop: epoch {stop}")
axis.set(title="Early stopping with a patience of 15", xlabel="epoch", ylabel="mean squared error")
axis.legend()
plt.show()

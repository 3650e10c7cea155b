"""Train a linear classifier under each loss, and draw its decision regions."""

import matplotlib.pyplot as plt
import numpy as np
from softmax import linear_softmax_loss, linear_svm_loss, predict

rng = np.random.default_rng(0)
labels = np.repeat([0, 1, 2], 60)
points = np.array([[-1.5, -1.0], [1.5, -0.8], [0.0, 1.6]])[labels] + rng.normal(0, 0.8, (180, 2))


def with_ones(xy):
    return np.column_stack([xy, np.ones(len(xy))])


grid = np.stack(np.meshgrid(*[np.linspace(-4, 4, 300)] * 2), axis=-1)
figure, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
for axis, loss_and_gradient in zip(axes, [linear_softmax_loss, linear_svm_loss]):
    weights, history = np.zeros((3, 3)), []
    for _ in range(100):
        loss, gradient = loss_and_gradient(weights, with_ones(points), labels, 0.01)
        weights = weights - 0.1 * np.asarray(gradient)
        history.append(loss)
    regions = np.reshape(predict(with_ones(grid.reshape(-1, 2)) @ weights), (300, 300))
    accuracy = np.mean(predict(with_ones(points) @ weights) == labels)
    axis.contourf(grid[..., 0], grid[..., 1], regions, [-0.5, 0.5, 1.5, 2.5], alpha=0.25)
    axis.scatter(*points.T, c=labels, s=14, edgecolors="black", linewidths=0.3)
    axis.set(title=f"{loss_and_gradient.__name__}: {accuracy:.0%} right", xlabel="x1", ylabel="x2")
    axes[2].plot(history, label=loss_and_gradient.__name__)
axes[2].set(title="The losses start at log 3 and at 2", xlabel="step", ylabel="loss")
axes[2].legend()
plt.show()

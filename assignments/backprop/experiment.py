"""Train a narrow and a wide network on three spirals, and draw their decision regions."""

import matplotlib.pyplot as plt
import numpy as np
from backprop import affine, relu, two_layer_loss

rng = np.random.default_rng(0)
labels = np.repeat([0, 1, 2], 80)
radius = np.tile(np.linspace(0.2, 2, 80), 3)
angle = 2 * np.pi * labels / 3 + 2.5 * radius + rng.normal(0, 0.2, 240)
points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def classify(model, xy):
    hidden = np.asarray(relu(np.asarray(affine(xy, model["W1"], model["b1"]))))
    return np.argmax(affine(hidden, model["W2"], model["b2"]), axis=1)


grid = np.stack(np.meshgrid(*[np.linspace(-2.3, 2.3, 200)] * 2), axis=-1)
figure, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
for axis, width in zip(axes, [3, 50]):
    model = {
        "W1": rng.normal(0, 1, (2, width)),
        "b1": np.zeros(width),
        "W2": rng.normal(0, 0.01, (width, 3)),
        "b2": np.zeros(3),
    }
    history = []
    for _ in range(1500):
        loss, grads = two_layer_loss(model, points, labels, 1e-4)
        model = {name: value - 0.3 * np.asarray(grads[name]) for name, value in model.items()}
        history.append(loss)
    regions = classify(model, grid.reshape(-1, 2)).reshape(200, 200)
    accuracy = np.mean(classify(model, points) == labels)
    axis.contourf(grid[..., 0], grid[..., 1], regions, [-0.5, 0.5, 1.5, 2.5], alpha=0.25)
    axis.scatter(*points.T, c=labels, s=14, edgecolors="black", linewidths=0.3)
    axis.set(title=f"{width} hidden units: {accuracy:.0%} right", xlabel="x1", ylabel="x2")
    axes[2].plot(history, label=f"{width} hidden units")
axes[2].set(title="Both losses start near log 3", xlabel="step", ylabel="loss")
axes[2].legend()
plt.show()

"""Fit noisy data with one variance and with a variance for each input, and draw the 95% bands."""

import matplotlib.pyplot as plt
import numpy as np
from likelihood import (
    gaussian_nll,
    gaussian_nll_grad,
    heteroscedastic_nll,
    heteroscedastic_nll_grad,
    variance_mle,
)

rng = np.random.default_rng(0)


def sample(count):
    x = np.sort(rng.uniform(-3, 3, count))
    return x, np.sin(1.5 * x) + rng.normal(0, 0.35 * np.exp(0.4 * x))


def features(x):
    return np.exp(-((x[:, None] - np.linspace(-3.5, 3.5, 8)) ** 2) / 1.5)


(x, y), (new_x, new_y) = sample(400), sample(2000)
X, new_X = features(x), features(new_x)
shared, varying = np.zeros(8), np.zeros((8, 2))
for _ in range(4000):
    shared = shared - 0.5 * X.T @ np.asarray(gaussian_nll_grad(X @ shared, 1.0, y)[0])
    varying = varying - 0.05 * X.T @ np.asarray(heteroscedastic_nll_grad(X @ varying, y))

sigma, outputs = np.sqrt(variance_mle(X @ shared, y)), new_X @ varying
fits = [
    ("One variance", new_X @ shared, sigma, gaussian_nll(new_X @ shared, sigma, new_y)),
    (
        "Heteroscedastic",
        outputs[:, 0],
        np.exp(outputs[:, 1] / 2),
        heteroscedastic_nll(outputs, new_y),
    ),
]
figure, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
for axis, colour, (name, mean, spread, loss) in zip(axes, ["C0", "C1"], fits):
    axis.fill_between(new_x, mean - 1.96 * spread, mean + 1.96 * spread, color=colour, alpha=0.25)
    axis.scatter(x, y, s=5, color="dimgray")
    axis.plot(new_x, mean, color=colour)
    axis.set(title=f"{name}: NLL {loss:.2f} on new data", xlabel="x", ylabel="y", ylim=(-4, 3.5))
    inside = 100 * (np.abs(new_y - mean) < 1.96 * spread).reshape(8, -1)
    label = f"{name}: {inside.mean():.0f}% overall"
    axes[2].plot(new_x.reshape(8, -1).mean(axis=1), inside.mean(axis=1), "o-", label=label)
axes[2].axhline(95, color="black", linestyle=":")
axes[2].set(title="New points inside the band", xlabel="x", ylabel="%")
axes[2].legend()
plt.show()

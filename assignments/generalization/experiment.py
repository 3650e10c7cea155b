"""Choose lam, split the error into bias and variance, stop early, and compare the penalties."""

import matplotlib.pyplot as plt
import numpy as np
from generalization import (
    bias_variance,
    descent_path,
    elastic_net_fit,
    polynomial_fit,
    polynomial_predict,
    split_data,
    train_early_stopping,
    validation_curve,
)

rng = np.random.default_rng(7)
figure, axes = plt.subplots(2, 3, figsize=(13, 7.5), layout="constrained")
lams, grid = np.geomspace(1e-6, 10, 22), np.linspace(-1, 1, 50)


def noisy_sine(x):
    return np.sin(np.pi * x) + rng.normal(0, 0.4, len(x))


inputs = rng.uniform(-1, 1, (220, 1))
sets = split_data(inputs, noisy_sine(inputs[:, 0]), rng.permutation(220), 100, 100)
x_train, y_train, x_val, y_val, x_test, y_test = map(np.ravel, sets)
on_training, on_validation = validation_curve(x_train, y_train, x_val, y_val, 12, lams)
chosen = lams[np.argmin(on_validation)]
on_test = validation_curve(x_train, y_train, x_test, y_test, 12, np.array([chosen]))[1][0]
axis = axes[0, 0]
axis.semilogx(lams, on_training, label="training")
axis.semilogx(lams, on_validation, "--", label="validation")
axis.plot(chosen, on_test, "k*", markersize=10, label="test, used once")
axis.set(title=f"Validation chooses lam = {chosen:.1g}", xlabel="lam", ylabel="mean squared error")

targets, parts = [noisy_sine(x_train) for _ in range(50)], []
for lam in lams:
    fits = [np.asarray(polynomial_fit(x_train, y, 12, lam)) for y in targets]
    curves = np.array([polynomial_predict(theta, grid) for theta in fits])
    parts.append(bias_variance(curves, np.sin(np.pi * grid)))
axis = axes[0, 1]
axis.loglog(lams, np.array(parts)[:, 0], label="squared bias")
axis.loglog(lams, np.array(parts)[:, 1], "--", label="variance")
axis.loglog(lams, np.sum(parts, axis=1), "k:", label="their sum")
axis.set(title="Bias rises as variance falls", xlabel="lam", ylabel="error against the truth")

# Chebyshev polynomials span the same curves as the powers do, and descent fits them far sooner.
A_train, A_val = (
    np.polynomial.chebyshev.chebvander(x, 15) / np.arange(1, 17) for x in (x_train, x_val)
)


def training_slope(w):
    return 2 * A_train.T @ (A_train @ w - y_train) / len(y_train)


def validation_loss(w):
    return np.mean((A_val @ w - y_val) ** 2)


best, best_step = train_early_stopping(training_slope, validation_loss, np.zeros(16), 0.3, 50, 5000)
visited = np.asarray(descent_path(training_slope, np.zeros(16), 0.0, 0.0, 0.3, 5000))[1:]
steps, axis = np.arange(1, 5001), axes[0, 2]
axis.semilogx(steps, np.mean((visited @ A_train.T - y_train) ** 2, axis=1), label="training")
axis.semilogx(steps, [validation_loss(w) for w in visited], "--", label="validation")
axis.plot(best_step, validation_loss(np.asarray(best)), "k*", markersize=10, label="restored")
axis.set(title=f"The best step is {best_step}", xlabel="step", ylabel="mean squared error")

lowest, start = np.array([2.0, 0.5]), np.array([0.2, 2.0])
axis = axes[1, 0]
for name, l1, l2, style in [("L2", 0.0, 1.0, ".-"), ("L1", 1.0, 0.0, ".--")]:
    path = np.asarray(descent_path(lambda w: w - lowest, start, l1, l2, 0.08, 60))
    axis.plot(*path.T, style, label=name)
axis.plot(*lowest, "k+", markersize=10, label="best with no penalty")
axis.axhline(0, color="black", linewidth=0.5)
axis.set(title="Descent from the same start", xlabel="w1", ylabel="w2")

axis = axes[1, 1]
for name, decay, style in [("fixed rate", 0.0, "-"), ("decaying rate", 0.3, ".-")]:
    path = np.asarray(descent_path(lambda w: w - lowest, start, 1.0, 0.0, 0.4, 60, decay))
    axis.plot(path[:, 1], style, label=name)
axis.set(title="The lasso's best w2 is 0", xlabel="step", ylabel="w2", ylim=(-0.5, 1))

features = rng.normal(size=(1030, 60))
features[:, :15] = np.repeat(rng.normal(size=(1030, 3)), 5, axis=1) + 0.2 * features[:, :15]
outcomes = features[:, :15].sum(axis=1) + rng.normal(0, 2, 1030)
axis = axes[1, 2]
for name, ratio, marker in [("ridge", 0.0, "x"), ("lasso", 1.0, "s"), ("elastic net", 0.7, "o")]:
    theta = np.asarray(elastic_net_fit(features[:30], outcomes[:30], 1.5, ratio, 150))
    error = np.mean((theta[0] + features[30:] @ theta[1:] - outcomes[30:]) ** 2)
    kept = np.flatnonzero(theta[1:])
    text = f"{name}: keeps {len(kept)}, new error {error:.1f}"
    axis.plot(kept, theta[1:][kept], marker, markersize=4, label=text)
axis.set_ylim(-1, 7.5)  # with room for the legend
axis.axvspan(-0.5, 14.5, color="0.92", zorder=0)
axis.set(title="30 samples, 60 features", xlabel="feature", ylabel="weight, where it is not 0")

for axis in axes.flat:
    axis.legend()
plt.show()

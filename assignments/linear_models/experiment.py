"""Follow the ridge and lasso weights as lam grows, and choose lam by cross-validation."""

import matplotlib.pyplot as plt
import numpy as np
from linear_models import cross_validate_ridge, lasso_loss_grad, mse_loss, ridge_fit

rng = np.random.default_rng(0)
true_weights = np.r_[3.0, -3.0, 2.5, -2.0, np.zeros(20)]
features = rng.normal(size=(40, 24))
targets = 2 + features @ true_weights + rng.normal(0, 2.5, 40)
strengths = np.geomspace(0.003, 30, 25)

ridge_path = np.array([ridge_fit(features, targets, lam) for lam in strengths])
lasso_path, estimate = [], ridge_path[0]
for lam in strengths:  # each descent starts where the last one ended
    for rate in np.geomspace(0.1, 1e-4, 500):
        estimate = estimate - rate * np.asarray(lasso_loss_grad(estimate, features, targets, lam))
    lasso_path.append(estimate)
validation = cross_validate_ridge(features, targets, strengths, 5)
best = strengths[np.argmin(validation)]

figure, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained", sharex=True)
for axis, name, path in zip(axes, ["Ridge", "Lasso"], [ridge_path, np.array(lasso_path)]):
    useless = axis.semilogx(strengths, path[:, 5:], color="grey", linewidth=0.7)
    useful = axis.semilogx(strengths, path[:, 1:5], color="tab:blue", linewidth=2)
    axis.set(title=f"{name} path", xlabel="lam", ylabel="weight")
axes[1].sharey(axes[0])
names = ["4 features that matter", "20 that do not"]
figure.legend([useful[0], useless[0]], names, loc="outside lower left", ncols=2)
axes[2].plot(strengths, validation, label="5-fold cross-validation")
axes[2].plot(strengths, [mse_loss(fit, features, targets) for fit in ridge_path], label="training")
axes[2].axvline(best, color="black", linestyle=":")
axes[2].set(title=f"Ridge does best at lam = {best:.2g}", xlabel="lam", ylabel="mean squared error")
axes[2].legend()
plt.show()

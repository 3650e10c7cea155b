import numpy as np

from figures.style import BLUE, GREY, ORANGE, panels
from solutions.generalization import reference

GRID = np.linspace(-1, 1, 201)
X = np.linspace(-1, 1, 14)


def _truth(x):
    return np.sin(np.pi * x)


def _fit(rng, lam):
    y = _truth(X) + rng.normal(0, 0.3, len(X))
    return y, reference.polynomial_predict(reference.polynomial_fit(X, y, 12, lam), GRID)


def fits():
    figure, *axes = panels(3, sharey=True)
    for axis, lam, verdict in zip(axes, [1e-10, 1e-3, 3], ["overfits", "fits well", "underfits"]):
        y, curve = _fit(np.random.default_rng(1), lam)
        axis.plot(GRID, _truth(GRID), "--", color=ORANGE, label="truth")
        axis.plot(X, y, "o", color="black", markersize=4, label="training points")
        axis.plot(GRID, curve, color=BLUE, label="fit of degree 12")
        axis.set(title=f"λ = {lam:g}: {verdict}", xlabel="x", ylim=(-2, 2))
    axes[0].set(ylabel="y")
    figure.legend(handles=axes[0].lines, loc="outside lower center", ncols=3, frameon=False)
    return figure


def bias_and_variance():
    figure, *axes = panels(2, 3.2, sharey=True)
    for axis, lam in zip(axes, [1e-8, 0.3]):
        rng = np.random.default_rng(0)
        curves = np.array([_fit(rng, lam)[1] for _ in range(20)])
        each = axis.plot(GRID, curves.T, color=GREY, linewidth=0.5)[:1]
        mean = axis.plot(GRID, curves.mean(axis=0), color=BLUE, linewidth=2.5)
        truth = axis.plot(GRID, _truth(GRID), "--", color=ORANGE, linewidth=2)
        bias, variance = reference.bias_variance(curves, _truth(GRID))
        title = f"λ = {lam:g}: bias² {bias:.2f}, variance {variance:.2f}"
        axis.set(title=title, xlabel="x", ylim=(-2, 2))
    axes[0].set(ylabel="y")
    names = ["20 fits, each to new noise", "their mean", "truth"]
    figure.legend(each + mean + truth, names, loc="outside lower center", ncols=3, frameon=False)
    return figure


def paths():
    figure, *axes = panels(3, sharex=True, sharey=True)
    w1, w2 = np.meshgrid(np.linspace(-0.5, 2.3, 141), np.linspace(-0.5, 1.5, 101))
    start = np.array([2.0, 0.9])

    def path(slope, l1=0, l2=0):
        return reference.descent_path(slope, start, l1, l2, 0.19, 10)

    for axis, name, size, steps in (
        (axes[0], "squared L2", (w1**2 + w2**2) / 2, path(np.zeros_like, l2=1)),
        (axes[1], "L2 norm", np.hypot(w1, w2), path(lambda w: w / np.linalg.norm(w))),
        (axes[2], "L1", np.abs(w1) + np.abs(w2), path(np.zeros_like, l1=1)),
    ):
        axis.contour(w1, w2, size, np.arange(0.4, 4, 0.4), colors="#cccccc", linewidths=0.8)
        axis.axhline(0, color="black", linewidth=0.5)
        axis.axvline(0, color="black", linewidth=0.5)
        axis.plot(*steps.T, "o-", color=BLUE, markersize=4)
        axis.annotate("start", start, (0, 7), textcoords="offset points", ha="center")
        axis.set(title=name, xlabel="$w_1$", aspect=1)
    axes[0].set(ylabel="$w_2$")
    figure.set_figheight(2.4)
    return figure

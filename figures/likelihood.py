import numpy as np

from figures.style import BLUE, GREEN, ORANGE, panels
from solutions.likelihood import reference

LINES = ((BLUE, "-"), (ORANGE, "--"), (GREEN, "-."))


def _losses(nll, setting, targets):
    return np.array([nll(np.zeros(1), setting, np.array([y])) for y in targets])


def gaussian():
    figure, left, right = panels(2)
    y = np.linspace(-4, 4, 321)
    for sigma, (colour, line) in zip([0.3, 1, 2], LINES):
        losses = _losses(reference.gaussian_nll, sigma, y)
        left.plot(y, np.exp(-losses), line, color=colour, label=f"σ = {sigma}")
        right.plot(y, losses, line, color=colour)
    right.axhline(0, color="black", linewidth=0.5)
    left.set(xlabel="error y − μ", ylabel="density p")
    right.set(xlabel="error y − μ", ylabel="loss, −log p", ylim=(-0.8, 6))
    left.legend(frameon=False)
    return figure


def angles():
    figure, axis = panels(1)
    error = np.linspace(-2 * np.pi, 2 * np.pi, 401)
    axis.plot(error, _losses(reference.von_mises_nll, 2, error), color=BLUE)
    axis.plot(error, _losses(reference.gaussian_nll, 0.5**0.5, error), "--", color=ORANGE)
    names = ["von Mises, κ = 2", "Gaussian, σ² = 1/2"]
    figure.legend(names, loc="outside upper center", ncols=2, frameon=False)
    axis.set_xticks(np.pi * np.arange(-2, 3), ["−2π", "−π", "0", "π", "2π"])
    axis.set(xlabel="error y − μ, in radians", ylabel="loss", ylim=(0, 8))
    return figure

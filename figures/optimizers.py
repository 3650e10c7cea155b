import numpy as np

from figures.style import BLUE, GREY, ORANGE, panels
from solutions.optimizers import reference


def differences():
    figure, axis = panels(1)
    h = np.logspace(-13, -1, 49)
    x = np.linspace(0.5, 1.5, 200)[:, None]
    for name, line, colour, slope in (
        ("centred", "-", BLUE, (np.exp(x + h) - np.exp(x - h)) / (2 * h)),
        ("one-sided", "--", ORANGE, (np.exp(x + h) - np.exp(x)) / h),
    ):
        axis.loglog(h, np.abs(slope - np.exp(x)).mean(axis=0), line, color=colour, label=name)
    axis.text(2e-13, 1e-9, "small h: rounding errors grow")
    axis.text(1e-4, 5e-11, "large h: the curve bends")
    axis.set(xlabel="h", ylabel="error in the slope of exp(x)")
    axis.legend(frameon=False, loc="upper center")
    return figure


def soft_threshold():
    figure, left, right = panels(2)
    z = np.linspace(-3, 3, 121)
    left.plot(z, z, ":", color=GREY, label="unchanged")
    left.plot(z, reference.proximal_l1_step(z, 0, 1, 1), color=BLUE, label="soft threshold")
    left.set_xticks([-1, 0, 1], ["−ηλ", "0", "ηλ"])
    left.set(yticks=[0], xlabel="z, after the step on the data loss", ylabel="new weight")
    left.legend(frameon=False)
    plain, proximal = [1.0], [1.0]
    for _ in range(12):
        plain.append(plain[-1] - 0.3 * np.sign(plain[-1]))
        proximal.append(reference.proximal_l1_step(proximal[-1], 0, 0.3, 1))
    right.plot(plain, "s--", color=ORANGE, markersize=4, label="subgradient steps")
    right.plot(proximal, "o-", color=BLUE, markersize=4, label="proximal steps")
    right.set(xlabel="step, on the L1 penalty alone", ylabel="weight")
    right.legend(frameon=False)
    return figure

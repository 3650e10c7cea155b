import numpy as np

from figures.style import BLUE, GREY, ORANGE, panels


def penalties():
    figure, left, right = panels(2)
    w = np.linspace(-2, 2, 401)
    left.plot(w, w**2 / 2, color=BLUE, label="L2")
    left.plot(w, np.abs(w), "--", color=ORANGE, label="L1")
    left.set(xlabel="weight", ylabel="penalty, with λ = 1")
    left.legend(frameon=False, loc="upper center")
    right.plot(w, w, color=BLUE)
    for side in (-1, 1):
        right.plot([0, 2 * side], [side, side], "--", color=ORANGE)
    right.plot(0, 0, "o", color=ORANGE)
    right.set(xlabel="weight", ylabel="slope of the penalty")
    return figure


def corners():
    figure, *axes = panels(3, sharex=True, sharey=True)
    w1, w2 = np.meshgrid(np.linspace(-1.5, 3, 901), np.linspace(-1.5, 2.5, 801))
    loss = (w1 - 2) ** 2 + 1.5 * (w2 - 0.7) ** 2 - 0.6 * (w1 - 2) * (w2 - 0.7)
    l1, l2 = np.abs(w1) + np.abs(w2), (w1**2 + w2**2) / 2
    for axis, name, penalty in zip(axes, ["L2", "L1", "elastic net"], [l2, l1, (l1 + l2) / 2]):
        best = np.unravel_index(np.argmin(loss + 1.8 * penalty), loss.shape)
        axis.contour(w1, w2, loss, loss[best] * np.array([0.15, 0.5, 1]), colors=GREY)
        axis.contour(w1, w2, penalty, [penalty[best]], colors=BLUE, linewidths=2)
        axis.axhline(0, color="black", linewidth=0.5)
        axis.axvline(0, color="black", linewidth=0.5)
        axis.plot(2, 0.7, "+", color="black")
        axis.plot(w1[best], w2[best], "o", color=ORANGE)
        axis.set(title=f"{name}: $w_2$ = {abs(w2[best]):.2f}", xlabel="$w_1$", aspect=1)
    axes[0].set(ylabel="$w_2$")
    return figure

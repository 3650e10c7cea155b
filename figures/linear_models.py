import numpy as np

from figures.style import BLUE, GREY, ORANGE, PALE_BLUE, PALE_ORANGE, box, canvas, label, panels
from solutions.linear_models import reference


def logistic():
    figure, left, right = panels(2)
    z = np.linspace(-6, 6, 241)
    left.plot(z, reference.sigmoid(z), color=BLUE)
    left.plot([-6, 0, 0], [0.5, 0.5, 0], ":", color=GREY)
    left.set(xlabel="logit z", ylabel="probability of the label 1")
    right.plot(z, np.logaddexp(0, -z), color=BLUE, label="label 1")
    right.plot(z, np.logaddexp(0, z), "--", color=ORANGE, label="label 0")
    right.annotate("log 2", (0, np.log(2)), (0, 2), ha="center", arrowprops={"arrowstyle": "->"})
    right.set(xlabel="logit z", ylabel="loss of one sample")
    right.legend(frameon=False, loc="upper center")
    return figure


def folds():
    figure, axis = canvas(21, 6.6)
    label(axis, 2.5, 0.6, "row")
    for row in range(11):
        label(axis, row + 4.5, 0.6, row)
    for k, fold in enumerate(np.array_split(np.arange(11), 4)):
        label(axis, 2.5, 1.6 + 1.3 * k, f"fold {k + 1}")
        for row in range(11):
            text, colour = ("S", PALE_ORANGE) if row in fold else ("", PALE_BLUE)
            box(axis, row + 4, 1.1 + 1.3 * k, text, colour)
    for y, text, colour, meaning in ((2.4, "", PALE_BLUE, "fit"), (3.7, "S", PALE_ORANGE, "score")):
        box(axis, 16.5, y, text, colour)
        label(axis, 17.8, y + 0.5, meaning, ha="left")
    return figure

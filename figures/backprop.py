import numpy as np

from figures.style import BLUE, GREY, ORANGE, PALE_GREY, arrow, box, canvas, label, panels
from solutions.backprop import reference


def bends():
    figure, left, right = panels(2, sharex=True, sharey=True)
    x = np.linspace(-3, 3, 121)[:, None]
    hidden = reference.relu(reference.affine(x, np.ones((1, 3)), np.array([2, 0.5, -1])))
    weights = np.array([1, -2, 1.5])
    for unit, weight, line in zip(hidden.T, weights, ["-", "--", "-."]):
        left.plot(x, weight * unit, line, color=GREY)
    right.plot(x, hidden @ weights, color=BLUE)
    left.set(title="Three hidden units, each times its weight", xlabel="x", ylim=(-3, 3))
    right.set(title="Their sum has three corners", xlabel="x")
    return figure


def network():
    figure, axis = canvas(21, 7.4)
    layers = [("affine", "1"), ("relu", ""), ("affine", "2"), ("softmax\nloss", "")]
    values = [("X", "(N, D)"), ("Z", "(N, H)"), ("A", "(N, H)"), ("S", "(N, C)"), ("L", "")]
    for place, (name, shape) in enumerate(values):
        x = 0.3 + 4.6 * place
        arrow(axis, (x, 3.2), (x + 2, 3.2), BLUE)
        label(axis, x + 1, 2.2, f"{name}\n{shape}".strip(), color=BLUE)
        if 0 < place < 4:
            arrow(axis, (x + 2, 4.2), (x, 4.2), ORANGE)
            label(axis, x + 1, 4.8, f"d{name}", color=ORANGE)
    for place, (name, number) in enumerate(layers):
        x = 2.3 + 4.6 * place
        box(axis, x, 2.7, name, PALE_GREY, 2.6, 2)
        if number or place == 3:
            label(axis, x + 1.3, 0.8, f"W{number}, b{number}" if number else "y", color=BLUE)
            arrow(axis, (x + 1.3, 1.2), (x + 1.3, 2.7), BLUE)
        if number:
            arrow(axis, (x + 1.3, 4.7), (x + 1.3, 6.2), ORANGE)
            label(axis, x + 1.3, 6.6, f"dW{number}, db{number}", color=ORANGE)
    return figure

import numpy as np

from figures.style import (
    BLUE,
    GREY,
    ORANGE,
    PALE_BLUE,
    PALE_GREY,
    PALE_ORANGE,
    arrow,
    box,
    canvas,
    label,
    panels,
)
from solutions.softmax import reference

A = np.array([[1, 2, 5], [4, 0, 6]])


def _array(axis, x, y, values, colour=PALE_BLUE, **options):
    for (row, column), value in np.ndenumerate(np.atleast_2d(values)):
        box(axis, x + column, y + row, f"{value:g}", colour, **options)


def axes():
    figure, axis = canvas(21, 6)
    for x, call, result in (
        (1.5, "a.sum(axis=0)", A.sum(axis=0)),
        (7.2, "a.sum(axis=1)", A.sum(axis=1)),
        (14.6, "a.sum(axis=1, keepdims=True)", A.sum(axis=1, keepdims=True)),
    ):
        down, kept = "axis=0" in call, result.ndim == 2
        centre = x + (1.5 if down else 2.5)
        label(axis, centre, 0.5, call, family="monospace")
        _array(axis, x, 1.2, A)
        for line in range(3 if down else 2):
            start = np.array([x + line + 0.5, 3.2] if down else [x + 3, line + 1.7])
            arrow(axis, start, start + ([0, 0.8] if down else [1, 0]))
        if not (down or kept):
            for row, value in enumerate(result):
                label(axis, x + 4.5, row + 1.7, value)
        place = (x + 4, 1.2) if kept else (x if down else x + 1.5, 4)
        _array(axis, *place, result, PALE_ORANGE)
        label(axis, centre, 5.5, f"shape {result.shape}")
    return figure


def broadcasting():
    figure, axis = canvas(21, 4)
    sums = A.sum(axis=1, keepdims=True)
    _array(axis, 2.5, 0.5, A)
    _array(axis, 8, 0.5, sums, PALE_ORANGE)
    _array(axis, 9, 0.5, np.tile(sums, 2), PALE_GREY, color=GREY)
    for (row, column), value in np.ndenumerate(A / sums):
        box(axis, 13.5 + 1.7 * column, 0.5 + row, f"{value:g}", width=1.7)
    label(axis, 6.75, 1.5, "/", size=16)
    label(axis, 12.25, 1.5, "=", size=16)
    for x, text in ((4, "(2, 3)"), (9.5, "(2, 1), repeated along axis 1"), (16, "(2, 3)")):
        label(axis, x, 3.2, text)
    return figure


def two_losses():
    figure, left, right = panels(2)
    lead, y = np.linspace(-3, 5, 801), np.array([0])
    rows = [np.array([[value, 0.0]]) for value in lead]
    for name, colour, line, loss, grad in (
        ("softmax loss", BLUE, "-", reference.softmax_loss, reference.softmax_loss_grad),
        ("SVM loss, margin 1", ORANGE, "--", reference.svm_loss, reference.svm_loss_grad),
    ):
        left.plot(lead, [loss(s, y) for s in rows], line, color=colour, label=name)
        right.plot(lead, [grad(s, y)[0, 0] for s in rows], line, color=colour)
    left.set(xlabel="true score minus the other score", ylabel="loss")
    right.set(xlabel="true score minus the other score", ylabel="slope for the true score")
    left.legend(frameon=False)
    return figure

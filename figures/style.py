"""What the figures share. The colours differ also for readers who are colour-blind."""

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
PALE_BLUE, PALE_ORANGE, PALE_GREY = "#cfe6f5", "#fbdcc4", "#eeeeee"


def panels(count, height=2.9, **options):
    figure = Figure(figsize=(7.8, height), layout="constrained")
    axes = figure.subplots(1, count, squeeze=False, **options)[0]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, *axes


def canvas(width, height):
    """For a diagram: no axes, square units, and y runs downwards."""
    figure = Figure(figsize=(7.8, 7.8 * height / width))
    axis = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axis.set_axis_off()
    return figure, axis


def label(axis, x, y, text, **options):
    axis.text(x, y, text, **{"ha": "center", "va": "center", **options})


def box(axis, x, y, text="", colour=PALE_BLUE, width=1, height=1, **options):
    axis.add_patch(Rectangle((x, y), width, height, facecolor=colour, edgecolor=GREY))
    label(axis, x + width / 2, y + height / 2, text, **options)


def arrow(axis, start, end, colour="black"):
    axis.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": colour, "lw": 1.5})

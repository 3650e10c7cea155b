"""Draws the handouts' figures: `python -m figures [ASSIGNMENT ...]`, and then `grade build`.

Each public function in a module named for an assignment returns one figure, which is saved as
`assignments/ASSIGNMENT/figures/FUNCTION.png`.
"""

import inspect
from importlib import import_module


def drawers(assignment):
    module = import_module(f"figures.{assignment}")
    return {
        name: function
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }

"""Modules that courses import, and that cannot run here."""

import re
import sys
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from grader.worker.runtime.notebook_shell import Shell, display

_SHOWN = "Audio Code HTML IFrame Image Javascript Latex Markdown Math SVG Video YouTubeVideo"


def supply_ipython() -> None:
    """What `IPython.display` would show is no part of an answer, so it must not stop one."""
    names = dict.fromkeys([*_SHOWN.split(), "clear_output", "set_matplotlib_formats"], Shell())
    for module in ("IPython.display", "IPython.core.display"):
        _supply(module, display=display, **names)
    vars(sys.modules["IPython"])["get_ipython"] = Shell


def supply_nose() -> None:
    """Today's Python cannot run `nose.tools`."""
    if "nose" in sys.modules or find_spec("nose"):
        return
    import unittest

    case, tools = unittest.TestCase(), {}
    for name in dir(case):
        if name.startswith("assert") and "_" not in name:
            snake = re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)
            for spelling in (snake, re.sub(r"equal$", "equals", snake)):
                tools[spelling] = getattr(case, name)
    _supply("nose.tools", ok_=case.assertTrue, eq_=case.assertEqual, **tools)


def _supply(name: str, /, **values: Any) -> ModuleType:
    module = sys.modules.setdefault(name, ModuleType(name))
    vars(module).update(values)
    parent, _, own = name.rpartition(".")
    if parent:
        _supply(parent, **{own: module})
    return module

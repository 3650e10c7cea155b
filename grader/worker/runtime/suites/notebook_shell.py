"""IPython as a notebook's kernel has it, in a process that can start no program."""

import re
import sys
import unittest
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.profiledir import ProfileDir
from traitlets import Unicode
from traitlets.config import Config


class _Compiler(CachingCompiler):
    filename = ""

    def get_code_name(self, *cell: Any) -> str:
        return self.filename

    def format_code_name(self, name: str) -> None:
        """For tracebacks, which nobody sees."""


class _Profile(ProfileDir):
    """Its folders are not made, since a confined process may not set their modes."""

    location: Any = Unicode(".ipython")


class _LastValue(DisplayHook):
    """Keeps the text of a cell's last value, and does not print it."""

    text: str | None = None

    def quiet(self) -> bool:
        return False

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.text = format_dict.get("text/plain")


class _Kernel(InteractiveShell):
    @property
    def user_global_ns(self) -> Any:
        """So that functions, too, find their names in a namespace that relays."""
        return self.user_ns

    def run(self, code: str, name: str, is_test: bool) -> tuple[BaseException | None, str | None]:
        """The cell's error, and the text of its last value. A test stays out of `In`."""
        shell: Any = self
        shell.compile.filename, shell.displayhook.text = name, None
        result = shell.run_cell(code, store_history=not is_test)
        error = (
            result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        )
        return error, None if code.rstrip().endswith(";") else shell.displayhook.text

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """Every figure is inline."""
        return None, "inline"

    def system(self, cmd: str) -> None:
        """As in `!pip install`. The rest of the cell must still run."""

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []

    def showtraceback(self, *args: Any, **keywords: Any) -> None:
        """The runner puts errors into words."""

    showsyntaxerror = showindentationerror = show_usage_error = showtraceback


def start_shell() -> Any:
    config: Any = Config()
    config.HistoryManager.enabled = False
    shell: Any = _Kernel.instance(
        config=config,
        ipython_dir=".",
        profile_dir=_Profile(),
        compiler_class=_Compiler,
        displayhook_class=_LastValue,
    )
    shell.display_formatter.active_types = ["text/plain"]  # so that no figure is drawn
    shell.display_pub.publish = lambda *args, **keywords: None
    shell.display_pub.clear_output = lambda *args, **keywords: None
    shell.ask_exit = lambda: None
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        shell.events.register("post_execute", lambda: pyplot.close("all"))
    with suppress(ValueError):  # in a notebook warnings are shown, and nbgrader counts them
        warnings.filters.remove(("ignore", None, Warning, None, 0))  # type: ignore[attr-defined]
    _supply("otter", Notebook=lambda *args, **keywords: _OtterClient())
    _supply_nose()
    return shell


def load_plotting() -> None:
    """Before any worker starts, since finding the fonts takes seconds and needs other programs."""
    if find_spec("matplotlib"):
        pyplot = import_module("matplotlib.pyplot")
        pyplot.switch_backend("module://matplotlib_inline.backend_inline")
        pyplot.plot([0, 1])
        pyplot.tight_layout()
        pyplot.close("all")


class _OtterClient:
    """The `grader` of a student's notebook. The author's tests run where it would check."""

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **keywords: None


def _supply_nose() -> None:
    """Many courses test with `nose.tools`, which today's Python cannot run."""
    case, tools = unittest.TestCase(), {}
    for name in (name for name in dir(case) if name.startswith("assert") and "_" not in name):
        snake = re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)
        tools[snake] = tools[re.sub(r"equal$", "equals", snake)] = getattr(case, name)
    _supply("nose", tools=_supply("nose.tools", ok_=case.assertTrue, eq_=case.assertEqual, **tools))


def _supply(name: str, /, **values: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(values)
    return module

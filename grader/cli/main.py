"""The entry point: lists the subcommands, and turns errors into exit statuses."""

import atexit
import gc
import io
import os
import sys
from collections import ChainMap, UserDict
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from grader import __version__
from grader.cli.output import tell
from grader.data.libraries.preload import SETTINGS
from grader.errors import GraderFault, UsageError

# By section of `grade --help`: each subcommand's place in this package, and its summary.
_SECTIONS = {
    "For students": {
        "check": ("check.check", "Check your work, and see what to fix first."),
        "hint": ("check.hint", "Show the next hint for an exercise that you have tried."),
        "debug": ("check.debug", "Run an exercise on one input, where breakpoint() works."),
        "pack": ("check.pack", "Make the zip to hand in, and check that zip."),
    },
    "For learning on your own, with the full package": {
        "start": ("self_study.start", "Begin an assignment on your own, by default the first."),
        "solution": ("self_study.solution", "Show the reference for an exercise that you passed."),
    },
    "For instructors": {
        "audit": ("audit.audit", "Test the tests: right answers, known mistakes and mutants."),
        "build": ("authoring.build", "Rebuild stubs and notebooks from references and handouts."),
        "demo": ("demo.demo", "Write a simulated class from the known mistakes, and grade it."),
        "doctor": ("doctor.doctor", "Say which protections are in force on this machine."),
        "export": ("export.export", "Write marks for a course site, or across assignments."),
        "import": ("importing.import_", "Bring in a folder of tests, or from nbgrader or Otter."),
        "init": ("authoring.init", "Make a private, editable course with a seed of its own."),
        "list": ("listing.list_", "List the assignments, or one assignment's exercises."),
        "new": ("authoring.new", "Add a working assignment to a course, ready to edit."),
        "pull": ("sites.pull", "Fetch new work from Canvas or Moodle, and grade it."),
        "push": ("sites.push", "Send final marks and feedback to Canvas or Moodle."),
        "release": ("release.release", "Build the student kit, or a bundle for a hosted platform."),
        "remove": ("remove.remove", "Take a row that was graded by mistake out of the results."),
        "return": ("returning.return_", "Write each student's feedback, for a course site."),
        "review": ("review.review", "Mark by hand, comment and adjust marks, in the browser."),
        "run": ("run.run", "Grade files, folders, zips or a course site's download."),
        "similar": ("similar.similar", "List likely copies, for a person to judge."),
        "term": ("term.term", "Set up a term, and work out its final grades."),
    },
}


class _Subcommands(UserDict[str, Any]):
    """Imports only the one that is asked for, so that no command waits for another's libraries."""

    def __getitem__(self, name: str) -> Any:
        module, function = self.data[name][0].split(".")
        return getattr(import_module(f"grader.cli.{module}"), function)


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        in_kit = Path("kit.json").exists()  # where the rest would push a student's off the screen
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(n.ljust(width), line) for n, (_, line) in commands.items()])
            if in_kit:
                formatter.write_paragraph()
                formatter.write_text(
                    "Outside a kit's folder, this also lists an instructor's commands."
                )
                break

    def invoke(self, ctx: click.Context) -> Any:
        _set_up_the_process()
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except UsageError as error:
            _stop(str(error), 2)
        except (PermissionError, NotADirectoryError, IsADirectoryError, FileExistsError) as error:
            _stop(f"Cannot use {error.filename}: {error.strerror}. Choose another place.", 2)
        except OSError as error:
            _stop(f"{error.strerror or error}. {error.filename or ''}", 3)
        except GraderFault as error:
            _stop(str(error), 3)
        except KeyboardInterrupt:
            _stop("Interrupted.", 130)
        except Exception:
            sys.excepthook(*sys.exc_info())
            _stop("This is a fault of the grader.", 3)


def _stop(message: str, status: int) -> None:
    tell(f"Error: {message}")
    sys.exit(status)


def _set_up_the_process() -> None:
    for stream in sys.stdout, sys.stderr:  # a name that the terminal cannot show must stop nothing
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Before numpy loads: the arrays are small, and the cores go to students.
    os.environ.update(SETTINGS | dict(os.environ))
    os.environ.setdefault("HYPOTHESIS_NO_PLUGINS", "1")  # they import their own packages
    # Importing makes many objects and little garbage, and exiting needs no collection.
    gc.set_threshold(150_000)
    atexit.register(gc.freeze)


@click.group(
    cls=_Commands,
    commands=_Subcommands(ChainMap(*_SECTIONS.values())),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="lossgrade")
def main() -> None:
    """Grade machine-learning exercises."""

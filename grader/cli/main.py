"""The entry point: lists the subcommands, and turns errors into exit statuses."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from grader import __version__
from grader.cli import (
    audit,
    authoring,
    check,
    demo,
    doctor,
    export,
    importing,
    release,
    remove,
    returning,
    review,
    run,
    self_study,
    similar,
    sites,
    term,
)
from grader.data.libraries.preload import SETTINGS
from grader.errors import GraderFault, UsageError
from grader.text import one_line

_FOR_STUDENTS = ("check", "hint", "debug", "pack")
_FOR_SELF_STUDY = ("start", "solution")


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = sorted({*self.commands} - {*_FOR_STUDENTS, *_FOR_SELF_STUDY})
        sections = {
            "For students": _FOR_STUDENTS,
            "For learning on your own, with the full package": _FOR_SELF_STUDY,
            "For instructors": others,
        }
        in_kit = Path("kit.json").exists()  # where the rest would push a student's off the screen
        if in_kit:
            sections = {"For students": _FOR_STUDENTS}
        width = max(map(len, self.commands))
        for title, names in sections.items():
            shown = [
                (name, self.commands[name]) for name in names if not self.commands[name].hidden
            ]
            with formatter.section(title):
                formatter.write_dl([(n.ljust(width), c.get_short_help_str(100)) for n, c in shown])
        if in_kit:
            formatter.write_paragraph()
            formatter.write_text(
                "Outside a kit's folder, this also lists an instructor's commands."
            )

    def invoke(self, ctx: click.Context) -> Any:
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
    click.echo(f"Error: {one_line(message)}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="lossgrade")
def main() -> None:
    """Grade machine-learning exercises."""
    for stream in sys.stdout, sys.stderr:  # a name that the terminal cannot show must stop nothing
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Before numpy loads: the arrays are small, and the cores go to students.
    os.environ.update(SETTINGS | dict(os.environ))
    # Importing makes many objects and little garbage, and exiting needs no collection.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


# Each command imports what it needs only when it is run.
for command in (
    audit.audit,
    authoring.list_,
    authoring.build,
    authoring.init,
    authoring.new,
    check.check,
    check.hint,
    check.debug,
    check.pack,
    doctor.doctor,
    export.export,
    importing.import_,
    release.release,
    remove.remove,
    returning.return_feedback,
    review.review,
    run.run,
    demo.demo,
    self_study.start,
    self_study.solution,
    similar.similar,
    sites.pull,
    sites.push,
    term.term,
):
    main.add_command(command)

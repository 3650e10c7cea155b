"""Lines for the terminal. They may quote a student, so each is made harmless first."""

import click

from grader.text import one_line


def say(line: str) -> None:
    click.echo(one_line(line))


def tell(line: str) -> None:
    """Prints on the error stream, apart from the output that a program would read."""
    click.echo(one_line(line), err=True)


def warn(message: str) -> None:
    tell(f"Warning: {message}")

"""`grade audit`."""

import signal
import sys
import textwrap
from itertools import chain
from pathlib import Path

import click

from grader.authoring.audit.audit import Audit
from grader.authoring.audit.suite_audit import SuiteAudit
from grader.cli import options
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.process_pool import cores


@click.command()
@click.argument("assignment", required=False)
@options.course
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    help="How many seeds the right answers are graded on.",
)
@click.option("--quick", is_flag=True, help="Two seeds, and one mutant in eight.")
@options.jobs
@options.no_sandbox
def audit(
    assignment: str | None,
    course_dir: Path | None,
    seeds: int,
    quick: bool,
    jobs: int | None,
    no_sandbox: bool,
) -> None:
    """Test the tests: right answers, known mistakes and mutants.

    Exits 1 on a finding. Without ASSIGNMENT, audits the whole course.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up
    course, findings = Course.find(course_dir), 0
    for name in [assignment] if assignment else course.names:
        seed, loaded = course.settings.seed, LoadedAssignment(course.folders(name))
        own = loaded.assignment
        auditors: list[Audit | SuiteAudit] = []
        if own.drawn or not own.suite:
            auditors.append(Audit(loaded.folders, seed, jobs or cores(), not no_sandbox))
        if own.suite:
            auditors.append(SuiteAudit(loaded, seed, jobs or cores()))
        click.secho(name, bold=True)
        sections = (each.sections(*(2, 8) if quick else (seeds, 1)) for each in auditors)
        for section in chain.from_iterable(sections):
            findings += len(section.findings)
            click.echo(f"  {section.summary}")
            for finding in section.findings:
                click.secho(textwrap.indent(finding, "    "), fg="red")
            for note in section.notes:
                click.echo(f"    note: {note}")
    click.echo(f"{findings or 'No'} finding{'' if findings == 1 else 's'}.")
    sys.exit(bool(findings))

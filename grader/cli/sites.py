"""`grade pull` and `grade push`."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from grader.cli import options
from grader.cli.output import say, tell, warn
from grader.cli.run import grade_and_present
from grader.cli.term import show_term
from grader.data.results import database
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.gradebook.term.settings import TERM, Term
from grader.marking.pipeline import pulling
from grader.platforms.api import AssignmentAddress, Connection
from grader.platforms.known import address_in, platform_of
from grader.platforms.pulled import PULLED, Pulled
from grader.reports.lms.pushing import Push
from grader.text import one_line


@click.command()
@click.argument("folder", type=Path)
@click.option("--url", help="The assignment's page on the site. It is remembered.")
@click.option("--assignment", metavar="NAME", help="Default: the folder's name.")
@options.course
@options.jobs
@options.no_sandbox
def pull(folder: Path, url: str | None, no_sandbox: bool, **fields: Any) -> None:
    """Fetch the class list and what has changed on the course site, and grade it into FOLDER.

    FOLDER is one assignment's results folder, or a term's folder for all of its assignments.
    """
    term, addresses = _addresses(folder, url)
    if fields["assignment"] and len(addresses) > 1:
        raise UsageError("--assignment is for one assignment. Name its folder.")
    _for_each(addresses, term, partial(_pull, term, fields | {"sandbox": not no_sandbox}))


@click.command()
@click.argument("folder", type=Path)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option(
    "--replace", multiple=True, metavar="ID", help="Replace this student's grade on the site."
)
def push(folder: Path, yes: bool, replace: tuple[str, ...]) -> None:
    """Show what would change on the course site, ask, and send it.

    FOLDER is a results folder or a term's folder, as for `grade pull`. Only final marks are sent,
    and a grade that was changed on the site stays. After a failure, run it again.
    """
    term, addresses = _addresses(folder, None)
    if replace and len(addresses) > 1:
        raise UsageError("--replace is for one assignment. Name its folder.")
    graded = {r: a for r, a in addresses.items() if (r / database.NAME).exists()}
    if not graded:
        raise UsageError(f"{folder} holds no results. Run `grade pull {folder}` first.")
    _for_each(graded, term, partial(_push, yes, replace))


def _for_each(
    addresses: dict[Path, AssignmentAddress],
    term: Term | None,
    job: Callable[[Path, AssignmentAddress], int],
) -> None:
    """One assignment that is not ready must not stop the rest of the term."""
    status = 0
    for results, address in addresses.items():
        try:
            status = max(status, job(results, address))
        except UsageError as error:
            if len(addresses) == 1:
                raise
            tell(f"Error: {results.name}: {error}")
            status = max(status, 2)
    if term:
        show_term(term.root)
    sys.exit(status)


def _pull(
    term: Term | None, fields: dict[str, Any], results: Path, address: AssignmentAddress
) -> int:
    request, status = _request(results, term, fields), 0
    with _connected(address) as site:
        roster = site.roster() if term else [each.identity for each in site.participants]
        pulled, new = pulling.pull(site, address, results, warn)
    pulling.keep_site_roster(term.root if term else results, roster, warn)
    handed_in = sum(each.files is not None for each in pulled.participants)
    say(f"{site.title}: {handed_in} of {len(site.participants)} handed in, {new} new.")
    if handed_in:
        status = grade_and_present(request | {"paths": (results / PULLED,), "out": results})
    pulled.graded = True
    pulled.save(results)
    return status


def _push(yes: bool, replace: tuple[str, ...], results: Path, address: AssignmentAddress) -> int:
    if not (pulled := Pulled.of(results)) or not pulled.graded:
        raise UsageError(f"Run `grade pull {results}` first, and let it finish.")
    # Opening it for writing keeps a run, or a second push, out of the folder.
    with Store.update(results) as store, _connected(address) as site:
        return 0 if _send(Push(site, store, pulled, replace), site, yes) else 1


def _send(job: Push, site: Connection, yes: bool) -> bool:
    """Returns whether all that was shown has arrived."""
    for line in [*job.warnings, *job.left_out()]:
        warn(line)
    say(f"{site.title}, out of {site.maximum:g}: {len(job.deliveries) or 'nothing'} to send.")
    for each in job.deliveries:
        old, new = each.before.grade, each.outgoing.grade
        change = f"{new:g}" if old is None else f"{old:g} -> {new:g}"
        change = f"{new:g}, new feedback only" if old == new else change
        click.echo("  " + one_line(f"{each.student} {each.participant.identity.name}: {change}"))
    if job.deliveries and not (yes or click.confirm("Send these marks, with their feedback?")):
        say("Nothing was sent.")
        return True
    with click.progressbar(job.deliveries, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        count = job.send(bar)
    for line in job.left_out():
        warn(line)
    if job.deliveries:
        say(f"Sent {count} of {len(job.deliveries)}.")
    return count == len(job.deliveries)


def _addresses(folder: Path, url: str | None) -> tuple[Term | None, dict[Path, AssignmentAddress]]:
    """The term, if any, and the results folders that `folder` stands for."""
    whole = (folder / TERM).is_file()
    if whole and url:
        raise UsageError(f"--url is one assignment's page. Name its folder, such as {folder}/NAME.")
    term, own = (Term.open(folder), "") if whole else Term.around(folder) or (None, "")
    folders = {name: folder / name for name in term.deadlines} if term and whole else {own: folder}
    addresses = {}
    for name, results in folders.items():
        pulled = Pulled.of(results)
        stated = [pulled and pulled.address, term and _stated(term, name), url and address_in(url)]
        if found := [each for each in stated if each]:
            if len({(each.platform, each.url, each.assignment) for each in found}) > 1:
                raise UsageError(
                    f"{results} is for another assignment on a site. Use a new folder."
                )
            addresses[results] = found[-1]
    if not addresses:
        how = f"Set [site], and each site_id, in {TERM}" if whole else "Use `grade pull` with --url"
        raise UsageError(f"{folder} is not linked to a course site. {how}.")
    return term, addresses


def _stated(term: Term, name: str) -> AssignmentAddress | None:
    site, number = term.settings.site, term.settings.assignments[name].site_id
    if not site or number is None:
        return None
    if not re.fullmatch("[0-9]+ [0-9]+", f"{site.course} {number}"):
        raise UsageError(f"The site's course and the site_id of {name} must be numbers.")
    return AssignmentAddress(
        site.platform.lower(), site.url.rstrip("/"), str(number), str(site.course)
    )


def _request(results: Path, term: Term | None, fields: dict[str, Any]) -> dict[str, Any]:
    """What to grade with. It is checked now, so that a mistake leaves nothing behind."""
    name, course = results.resolve().name, term.course if term else None
    if (results / database.NAME).exists():
        with Store.read(results) as store:
            name, course = store.assignment, course or store.course_dir()
    name, course = fields["assignment"] or name, fields["course_dir"] or course
    Course.find(course).folders(name)
    return fields | {"assignment": name, "course_dir": course, "mode": "class"}


@contextmanager
def _connected(address: AssignmentAddress) -> Iterator[Connection]:
    try:
        from grader.platforms.session import SiteSession

        with SiteSession(address.url) as session:
            yield platform_of(address.platform).connect(address, session)
    except ModuleNotFoundError as error:
        raise UsageError(f"This needs {error.name}. Install 'lossgrade[sites]'.") from None
    except json.JSONDecodeError:
        raise UsageError(
            f"{address.url} did not answer as {address.platform} does. Check the address."
        ) from None

"""Brings what has changed on a course site into a results folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from dateutil.parser import isoparse

from grader.data.results.model import Identity
from grader.data.uploads.limits import FILE_BYTES
from grader.files import write_atomically
from grader.gradebook.book import some_of
from grader.gradebook.folder import ROSTER
from grader.gradebook.roster import read_class_list
from grader.gradebook.term.settings import deadline_of
from grader.platforms.api import AssignmentAddress, Connection, Participant, SiteRefusal
from grader.platforms.pulled import PULLED, Pulled
from grader.reports.spreadsheet import write_csv

_SITE_ROSTER = "site-roster.csv"
_Warn = Callable[[str], None]


def pull(
    site: Connection, address: AssignmentAddress, results: Path, warn: _Warn
) -> tuple[Pulled, int]:
    """Also returns how many students have new work."""
    earlier = Pulled.of(results) or Pulled(address, [])
    before = {each.identity.student: each for each in earlier.participants}
    folder, pulled, new = results / PULLED, Pulled(address, []), 0
    _compare_deadlines(site, results, warn)
    folder.mkdir(parents=True, exist_ok=True)
    for now in site.participants:
        old = before.get(now.identity.student, Participant(now.identity))
        try:
            _fetch(site, now, folder)
        except SiteRefusal as refusal:
            warn(f"The work of {now.identity.student} was not pulled. {refusal}")
            now = old
        new += bool(now.files) and now.files != old.files
        pulled.participants.append(now)
    pulled.save(results)
    wanted = {file.key for each in pulled.participants for file in each.files or ()}
    for path in folder.glob("[0-9a-f]" * 32):
        if path.name not in wanted:
            path.unlink()
    if drafts := [each.identity.student for each in site.participants if each.unfinished]:
        warn(f"Not pulled, as their newest attempt is not handed in: {some_of(drafts, 50)}.")
    return pulled, new


def keep_site_roster(folder: Path, students: Sequence[Identity], warn: _Warn) -> None:
    """The site's list becomes roster.csv, unless somebody has typed in that."""
    roster, copy = folder / ROSTER, folder / _SITE_ROSTER
    unedited = roster.is_file() and copy.is_file() and roster.read_bytes() == copy.read_bytes()
    before = copy.read_bytes() if copy.is_file() else b""
    ours = unedited or not read_class_list(roster)
    header = ["student", "name", "email", "sid", "login", "user"]
    rows = [header, *([who.student, who.name, who.email, *who.aliases] for who in students)]
    for path in (roster, copy) if ours else (copy,):
        write_csv(path, rows)
    if not ours and copy.read_bytes() != before:
        warn(f"{roster} is your own, and stays. The site's class list is now in {copy.name}.")


def _fetch(site: Connection, participant: Participant, folder: Path) -> None:
    for file in participant.files or ():
        path = folder / file.key
        if file.size > FILE_BYTES or (path.is_file() and path.stat().st_size == file.size):
            continue
        if len(content := site.download(file)) != file.size:
            raise SiteRefusal(f"{file.path} did not arrive whole.")
        write_atomically(path, content)


def _compare_deadlines(site: Connection, results: Path, warn: _Warn) -> None:
    ours, theirs = deadline_of(results).due, isoparse(site.due) if site.due else None
    if ours and theirs and abs((ours - theirs).total_seconds()) >= 60:
        warn(
            f"{site.title} is due {theirs.astimezone(ours.tzinfo):%Y-%m-%d %H:%M} on the site. "
            f"Your own deadline, {ours:%Y-%m-%d %H:%M}, is the one that counts."
        )

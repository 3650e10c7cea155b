"""The name under which each platform takes a student's feedback. None where it takes none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from grader.data.results.model import Identity
from grader.submissions.platforms import brightspace, canvas


class Upload(NamedTuple):
    """A file that was uploaded to Canvas, which gives feedback this file's name, whatever it is."""

    file: str
    prefix: str  # of the feedback's name


def canvas_uploads(who: Identity, entries: Sequence[str]) -> list[Upload]:
    """Canvas takes no feedback zip for a quiz, a text or a link."""
    parsed = list(filter(None, map(canvas.parse, entries)))
    uploads = []
    for name in filter(None, [*parsed, *map(canvas.as_numbered_group, parsed)]):
        if name.user != who.student or not name.attachment or name.question:
            continue
        if name.name:
            # Canvas takes the first two numbers for the ids, so `team_10` must not hold one.
            owner = f"{re.sub(r'^(?=[0-9]*$)', 'group', name.name.replace('_', ''))}_{name.user}"
        else:
            owner = f"anon_{name.user.removeprefix('anon_')}"
        uploads.append(Upload(name.file, f"{owner}_{name.attachment}_"))
    return uploads


def moodle_folder(who: Identity) -> str | None:
    """With the closing underscore, which old versions need and new ones accept."""
    if not who.student.isdigit():
        return None
    name = re.sub(r"[_/\\]", " ", who.name).strip(" .~") or "Participant"
    return f"{name}_{who.student}_assignsubmission_file_"


def brightspace_folder(entries: Sequence[str]) -> str | None:
    for entry in entries:
        if name := brightspace.parse(entry):
            return entry.removesuffix(f" - {name.file}")
    return None

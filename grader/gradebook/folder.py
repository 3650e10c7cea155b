"""The instructor's files in an output folder. None of them is ever overwritten."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from grader.files import write_atomically
from grader.gradebook.roster import roster_as_csv

ROSTER, OVERRIDES, EXTENSIONS = "roster.csv", "overrides.csv", "extensions.csv"
DEADLINE = "deadline.txt"

# The byte order mark makes Excel save names as UTF-8.
_TEMPLATES = {
    ROSTER: "\ufeffstudent,name,email\n".encode(),
    OVERRIDES: "\ufeffstudent,exercise,score,comment\n".encode(),
    EXTENSIONS: "\ufeffstudent,due,submitted,comment\n".encode(),
    DEADLINE: b"""\
# Remove the # before a setting to use it. Individual dates go in extensions.csv.

# due = 2026-03-02 23:59
# time_zone = America/New_York

# The share of the assignment's points lost for each day or part of one, and the most lost.
# percent_per_day = 10
# max_percent = 100
# grace_minutes = 0

# Some course sites give times without a zone. This says which zone they are in.
# download_time_zone = America/New_York

# Some downloads have no times, and only mark work as late. This is the share lost for that mark.
# marked_late_percent = 10

# A spreadsheet may save a date as 3/4/2026. This says how to read it: month first or day first.
# date_order = month first
""",
}


def write_templates(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in _TEMPLATES.items():
        with suppress(FileExistsError), (folder / name).open("xb") as file:
            file.write(content)


def keep_a_copy(path: Path, content: bytes) -> Path:
    """Under the first free name of the form roster.1.csv."""
    copy = next(p for n in count(1) if not (p := path.with_suffix(f".{n}{path.suffix}")).exists())
    write_atomically(copy, content)
    return copy


def keep_roster(folder: Path, roster: Path) -> Path | None:
    """Returns where a different, earlier roster now is."""
    kept, new, backup = folder / ROSTER, roster_as_csv(roster), None
    old = kept.read_bytes()
    if old == new:
        return None
    if old not in (b"", _TEMPLATES[ROSTER]):
        backup = keep_a_copy(kept, old)
    write_atomically(kept, new)
    return backup

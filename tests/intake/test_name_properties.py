from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.data.results.model import Identity
from grader.data.uploads import names
from grader.platforms import blackboard, brightspace, moodle
from grader.platforms.canvas import download as canvas
from grader.platforms.download import DownloadedStudent, gather
from grader.submissions import ids
from tests.intake import downloads

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
numbers = st.integers(10, 10**9).map(str)
people = st.from_regex(r"[A-Za-z가-힣é']{1,8}( [A-Za-z-]{2,8}){1,2}", fullmatch=True)
times = st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)).map(
    lambda when: when.replace(second=0, microsecond=0)
)
# Students choose these, and may imitate the platform's own part of the name.
PIECES = [
    "a", "과제", "_", "12", " - ", "_LATE", "_7_assignsubmission_file_", "\n",
    "_attempt_2030-01-01-00-00-00_", " - Mar 2, 2030 815 AM - ",
]  # fmt: skip
files = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda parts: "".join(parts) + ".py")


def entry(layout, *args, file, **options):
    return list(layout(*args, {file: ""}, **options))[-1]


@seeded
@given(numbers, people, files, st.booleans())
def test_canvas(user, person, file, late):
    name = canvas.parse(entry(downloads.canvas, user, person, file=file, late=late))
    assert (name.user, name.late, name.file) == (user, late, file)


@seeded
@given(numbers, people, files)
def test_moodle(user, person, file):
    name = moodle.parse(entry(downloads.moodle_flat, user, person, file=file))
    assert name == (person, user, file)


@seeded
@given(numbers, files, times)
def test_blackboard(user, file, when):
    name = blackboard.parse(entry(downloads.blackboard, user, "", file=file, when=when))
    assert name == (f"Lab_3 (week 2)_{user}", "attempt", when.isoformat(), file)


@seeded
@given(numbers, people, files, times)
def test_brightspace(user, person, file, when):
    name = brightspace.parse(entry(downloads.brightspace_flat, user, person, file=file, when=when))
    assert (name.user, name.name, name.file) == (user, person, file)
    assert brightspace.parse_time(name.time) == when.isoformat()


@seeded
@given(st.lists(st.sampled_from(["a", "A", "a.py", "a.py.py", "A.PY", "a~1", "é", "e\u0301"])))
def test_ids_are_unique(entries):
    students = [
        DownloadedStudent(Identity(names.stem(e)), gather([]), longer_ids=(e,)) for e in entries
    ]
    ids.make_unique(students)
    assert len({names.fold(student.identity.student) for student in students}) == len(entries)

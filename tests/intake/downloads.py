"""Builds each platform's bulk download from `{student: {path: content}}`, with invented names.

`download(platform, students, path)` writes the zip. A student's key becomes the id that intake
reports, so use digits without a leading zero where the platform's ids are numbers (Canvas, Moodle
and Brightspace). Where a download is flat, files in folders are handed in as one zip.
"""

import io
import json
import zipfile
from datetime import datetime

WHEN = datetime(2026, 3, 2, 13, 15)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def notebook(*cells, output=""):
    """A text cell, then the given code cells."""
    outputs = [{"output_type": "stream", "name": "stdout", "text": output}]
    code = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": outputs}
    cells = [{**code, "source": cell.splitlines(keepends=True)} for cell in cells]
    title = {"cell_type": "markdown", "metadata": {}, "source": "# Title"}
    content = {"cells": [title, *cells], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1, ensure_ascii=False)


def _flat(files):
    return {"work.zip": zipped(files)} if any("/" in name for name in files) else files


def _under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def canvas(student, name, files, when=WHEN, late=False):
    prefix = "".join(filter(str.isalnum, name.lower())) + "_LATE" * late
    return {
        f"{prefix}_{student}_88{student}{number}_{file}": content
        for number, (file, content) in enumerate(_flat(files).items())
    }


def moodle(student, name, files, when=WHEN, late=False):
    return _under(f"{name}_{student}_assignsubmission_file/", files)


def moodle_flat(student, name, files, when=WHEN, late=False):
    return _under(f"{name}_{student}_assignsubmission_file_", _flat(files))


def blackboard(student, name, files, when=WHEN, late=False):
    head = f"Lab_3 (week 2)_{student}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
    receipt = f"Name: {name} ({student})\r\nAssignment: Lab_3 (week 2)\r\n"
    return {f"{head}.txt": receipt, **_under(f"{head}_", _flat(files))}


def _brightspace_head(student, name, when):
    return f"{student}-33410 - {name} - {when:%b} {when.day}, {when:%Y} {when.hour % 12 or 12}" + (
        f"{when:%M} {'AM' if when.hour < 12 else 'PM'}"
    )


def brightspace(student, name, files, when=WHEN, late=False):
    return {"index.html": "<html>", **_under(_brightspace_head(student, name, when) + "/", files)}


def brightspace_flat(student, name, files, when=WHEN, late=False):
    head = _brightspace_head(student, name, when)
    return {"index.html": "<html>", **_under(f"{head} - ", _flat(files))}


def gradescope(student, name, files, when=WHEN, late=False):
    quoted = json.dumps(name, ensure_ascii=False)
    metadata = (
        f"submission_31{student}:\n  :submitters:\n  - :name: {quoted}"
        f"\n    :sid: '{student}'\n    :email: {student}@example.edu\n"
        f"  :created_at: {when:%Y-%m-%d %H:%M:%S}.000000000 Z\n  :score: 0.0\n"
    )
    inside = {"submission_metadata.yml": metadata, **_under(f"submission_31{student}/", files)}
    return _under("assignment_7700123_export/", inside)


def plain(student, name, files, when=WHEN, late=False):
    return _under(f"{student}/", files)


PLATFORMS = {
    layout.__name__: layout
    for layout in (
        canvas, moodle, moodle_flat, blackboard, brightspace, brightspace_flat, gradescope, plain
    )
}  # fmt: skip


def entries(platform, students, names=None, times=None, late=()):
    """The download's files. `names` and `times` are by student; `late` lists students."""
    files = {}
    for student, own in students.items():
        name = (names or {}).get(student, f"Sample Student{student}")
        when = (times or {}).get(student, WHEN)
        for path, content in PLATFORMS[platform](student, name, own, when, student in late).items():
            shared = path.endswith("_export/submission_metadata.yml")
            files[path] = files.get(path, "") + content if shared else content
    return files


def download(platform, students, path, **options):
    path.write_bytes(zipped(entries(platform, students, **options)))
    return path

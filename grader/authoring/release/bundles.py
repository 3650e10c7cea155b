"""Bundles for hosted platforms."""

import json
import re
import sys
import uuid
from importlib.metadata import version
from urllib.parse import unquote

from grader.authoring.release.packing import Files, packed, student_kit, templates
from grader.authoring.release.wheel import requirements, zipped
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.kits.hosted.budget import PRAIRIELEARN_TIMEOUT
from grader.kits.student.kit import Manifest

_PYTHON = "{}.{}".format(*sys.version_info)
_DOWNLOAD = '<pl-file-download file-name="{}" directory="clientFilesQuestion"></pl-file-download>'
_LINK = re.compile(r"""(\]\(|\b(?:src|href)=["'])(?:\./)?([^()\s"']+)""")


def gradescope(course: Course, manifest: Manifest) -> Files:
    loaded = _load(course, manifest.assignment)
    files = _under("bundle", packed(course, loaded, manifest))
    files |= templates("gradescope", python=_PYTHON, extra=" ".join(_packages(loaded)))
    return {f"{loaded.name}-autograder.zip": zipped(files)}


def prairielearn(course: Course, manifest: Manifest, image: str) -> Files:
    loaded = _load(course, manifest.assignment)
    name = loaded.name
    info = {
        "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"lossgrade {loaded.name}")),
        "title": loaded.assignment.title,
        "topic": "Machine learning",
        "type": "v3",
        "singleVariant": True,
        "gradingMethod": "External",
        "externalGradingOptions": {
            "image": image,
            "entrypoint": ["/bin/bash", "/grade/tests/run.sh"],
            "timeout": PRAIRIELEARN_TIMEOUT,
        },
    }
    kit = student_kit(course, name)
    offered = {file: kit[file] for file in (f"{name}.py", f"{name}.ipynb") if file in kit}
    links = " or ".join(map(_DOWNLOAD.format, offered)) or "the kit's files"
    offered[f"{name}-kit.zip"] = zipped(_under(name, kit))

    def served(link: re.Match[str]) -> str:
        if (file := unquote(link[2])) not in kit:
            return link[0]
        offered[file] = kit[file]
        return f"{link[1]}[[% &options.client_files_question_url %]]/{link[2]}"

    # The question sets other delimiters for its template, since maths and code hold `{{`.
    handout = _LINK.sub(served, kit["handout.md"].decode().strip())
    uploads = ["*.py", "*.ipynb"]
    if any(question.answer == "file" for question in loaded.assignment.questions.values()):
        uploads += ["*.pdf", "*.png", "*.jpg", "*.jpeg"]
    values = {"name": name, "python": _PYTHON, "uploads": ",".join(uploads), "handout": handout}
    values["answers"] = links
    return {
        "info.json": json.dumps(info, indent=2).encode() + b"\n",
        "image/requirements.txt": "\n".join([*requirements(), *_packages(loaded), ""]).encode(),
        **templates("prairielearn", **values),
        **_under("tests/bundle", packed(course, loaded, manifest)),
        **_under("clientFilesQuestion", offered),
    }


def classroom50(course: Course, name: str) -> Files:
    """Public checks only: anyone can read this platform's bundles."""
    loaded = _load(course, name, public=True)
    files = _under("bundle", packed(course, loaded, Manifest(name)))
    return files | templates("classroom50", extra=json.dumps(loaded.assignment.packages))


def _load(course: Course, name: str, public: bool = False) -> LoadedAssignment:
    loaded = LoadedAssignment(course.folders(name), public=public)
    if not loaded.assignment.exercises:
        raise UsageError(f"All of {name} is marked by hand, so it needs no autograder.")
    return loaded


def _packages(loaded: LoadedAssignment) -> list[str]:
    """Pins this machine's versions, so that the platform, the kit and `grade run` agree."""
    names = ("numpy", *loaded.assignment.packages)
    return [f"{name}=={version(name).partition('+')[0]}" for name in names]


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}

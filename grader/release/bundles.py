"""Bundles for hosted platforms."""

import json
import uuid
from html import escape

from grader.course.layout import Course
from grader.course.loaded_assignment import LoadedAssignment
from grader.hosted.budget import PRAIRIELEARN_TIMEOUT
from grader.release.handout import generated_files
from grader.release.packing import Files, packed, templates
from grader.release.wheel import requirements, zipped
from grader.student.kit import Manifest


def gradescope(course: Course, manifest: Manifest) -> Files:
    loaded = LoadedAssignment(course.folders(manifest.assignment))
    files = _under("bundle", packed(course, loaded, manifest))
    files |= templates("gradescope", extra=" ".join(loaded.assignment.packages))
    return {f"{loaded.name}-autograder.zip": zipped(files)}


def prairielearn(course: Course, manifest: Manifest, image: str) -> Files:
    loaded = LoadedAssignment(course.folders(manifest.assignment))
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
    stubs = {name: text.encode() for name, text in generated_files(loaded).items()}
    needed = [*requirements(), *loaded.assignment.packages, ""]
    return {
        "info.json": json.dumps(info, indent=2).encode() + b"\n",
        "image/requirements.txt": "\n".join(needed).encode(),
        **templates("prairielearn", name=loaded.name, title=escape(loaded.assignment.title)),
        **_under("tests/bundle", packed(course, loaded, manifest)),
        **_under("clientFilesQuestion", stubs),
    }


def classroom50(course: Course, name: str) -> Files:
    """Public checks only: anyone can read this platform's bundles."""
    loaded = LoadedAssignment(course.folders(name), public=True)
    files = _under("bundle", packed(course, loaded, Manifest(name)))
    return files | templates("classroom50", extra=json.dumps(loaded.assignment.packages))


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}

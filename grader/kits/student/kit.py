"""An assignment packed with its drawn cases: a student's kit, or the inside of a bundle."""

import lzma
import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grader.data.results.model import Feedback
from grader.errors import UsageError
from grader.exercises.cases.cache import cached, decode_plan, keep
from grader.exercises.cases.plan import Plan
from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.answer_spec import STARTER_FILE
from grader.exercises.course.layout import Folders, digest
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.kits.student.versions import Versions

MANIFEST = "kit.json"
CASES = "cases.bin"
VERSIONS = "versions.json"  # of the machine that made the kit, taken to be the grader's
KIT_DATA = (MANIFEST, CASES, VERSIONS, STARTER_FILE)
STATE = ".lossgrade"  # beside the student's work
PRIVATE = "private"  # only in bundles that students cannot read


class Manifest(msgspec.Struct, omit_defaults=True):
    assignment: str
    feedback: Feedback = "all"
    visibility: str = "visible"


@dataclass(frozen=True)
class Kit:
    loaded: LoadedAssignment
    plan: Plan
    manifest: Manifest
    versions: Versions | None = None

    @classmethod
    def open(cls, folder: Path, often: bool = False) -> "Kit":
        """The cases of a kit that is opened `often` are cached, since unpacking them is slow."""
        folder = folder.resolve()
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
            plan = _unpacked((folder / CASES).read_bytes(), often)
            versions = msgspec.json.decode((folder / VERSIONS).read_bytes(), type=Versions)
        except (OSError, msgspec.DecodeError, lzma.LZMAError):
            plan = None
        if plan is None or not (folder / "checks.py").exists():
            raise UsageError(
                f"The kit in {folder} is incomplete, or not for this lossgrade. Restore its "
                f"{MANIFEST}, {CASES}, {VERSIONS} and checks.py, and install the wheel that "
                "came with it."
            )
        is_bundle = AnswerFiles.locate(folder / PRIVATE, "reference")
        private = (
            folder / PRIVATE if is_bundle or (folder / PRIVATE / "hidden.py").exists() else None
        )
        loaded = LoadedAssignment(Folders(manifest.assignment, folder, private))
        if list(loaded.assignment.exercises) != list(plan.exercises):
            raise UsageError(f"{folder / 'checks.py'} has been edited. Restore it from the kit.")
        return cls(loaded, plan, manifest, versions)

    @classmethod
    def near(cls, folder: Path) -> "Kit | None":
        """The kit in this folder or one above it."""
        folders = (folder.resolve(), *folder.resolve().parents)
        found = next((each for each in folders if os.access(each / MANIFEST, os.F_OK)), None)
        return cls.open(found, often=True) if found else None


def _unpacked(packed: bytes, often: bool) -> Plan | None:
    name = f"kit-{digest([packed])}"
    if often and (plan := cached(name)):
        return plan
    encoded = lzma.decompress(packed)
    if often:
        keep(name, encoded)
    return decode_plan(encoded)

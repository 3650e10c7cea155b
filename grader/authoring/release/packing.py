"""Gathers the files of a kit or a bundle in memory, and writes them only when all is well."""

import lzma
import re
import tempfile
from collections.abc import Mapping
from mimetypes import guess_type
from pathlib import Path

import msgspec

from grader.authoring.release.handout import generated_files, handout
from grader.authoring.release.leaks import refuse_leaks
from grader.authoring.release.selection import built, strays
from grader.authoring.release.slim import slimmed
from grader.authoring.release.standalone import standalone
from grader.authoring.release.starter_files import given_files
from grader.authoring.release.wheel import engine_wheel
from grader.errors import AuthorError, UsageError
from grader.exercises.cases.cache import encode_plan, plan_for
from grader.exercises.course.answer_spec import STARTER_FILE
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.files import write_atomically
from grader.kits.student.kit import CASES, MANIFEST, PRIVATE, VERSIONS, Kit, Manifest
from grader.kits.student.versions import Versions

Files = dict[str, bytes]

_TEMPLATES = Path(__file__).parent / "templates"


def templates(group: str, **values: object) -> Files:
    """A folder of templates, with each `@key@` filled in. `dot-` stands for a leading dot."""
    files = {}
    for path in sorted((_TEMPLATES / group).rglob("*.txt")):
        text = path.read_text("utf-8")
        for key, value in values.items():
            text = text.replace(f"@{key}@", str(value))
        name = path.relative_to(_TEMPLATES / group).with_suffix("").as_posix()
        files[name.replace("dot-", ".")] = text.encode()
    return files


def packed(course: Course, loaded: LoadedAssignment, manifest: Manifest) -> Files:
    """What `Kit.open` reads, and the engine. Private files go in only if `loaded` is not public."""
    files = _course_files(loaded)
    plan = plan_for(loaded, 0 if loaded.public else course.settings.seed)
    files[CASES] = lzma.compress(encode_plan(slimmed(plan) if loaded.public else plan), preset=3)
    files[VERSIONS] = msgspec.json.encode(Versions.of_this_machine()) + b"\n"
    files[MANIFEST] = msgspec.json.encode(manifest) + b"\n"
    if loaded.public and loaded.starter:
        loaded.starter.vet()
    if loaded.public and (loaded.starter or loaded.is_whole):
        files[STARTER_FILE] = msgspec.json.encode(loaded.spec) + b"\n"
    _try_opening(files)
    files |= engine_wheel()
    if loaded.public and not loaded.is_whole:  # an import lists what it makes public
        refuse_leaks(loaded, files)
    return files


def student_kit(course: Course, name: str) -> Files:
    loaded = LoadedAssignment(course.folders(name), public=True)
    files, written = packed(course, loaded, Manifest(name)), _texts(loaded)
    if not loaded.is_whole:
        refuse_leaks(loaded, written)
    wheel = next(file for file in files if file.endswith(".whl"))
    # The notebook has the handout's pictures in it already.
    for_checks = {f: data for f, data in files.items() if f != wheel and not _is_picture(f)}
    extra = loaded.assignment.packages
    plots = ["matplotlib"] * (b"matplotlib" in written.get("experiment.py", b""))
    if (book := f"{name}.ipynb") in written:
        written[book] = standalone(written[book], for_checks, [*extra, *plots])
    versions = Versions.of_this_machine()
    around = templates(
        "kit",
        name=name,
        where=_where_to_write(loaded, written),
        title=loaded.assignment.title,
        packages=" ".join([f"./{wheel}", *extra]),
        first=next(iter(loaded.assignment.exercises), "NAME"),
        python=versions.python_name,
        numpy=versions.numpy,
    )
    if loaded.spec.handed_out:  # its notebooks have no set-up cell
        around["README.md"] = re.sub(rb"(?s)## On Colab.*?(?=## )", b"", around["README.md"])
    if "README.md" in files | written:
        around["CHECKING.md"] = around.pop("README.md")
    if loaded.is_whole:  # `pytest` then runs the course's own tests
        del around["test_public.py"]
    return files | written | around


def _where_to_write(loaded: LoadedAssignment, written: Files) -> str:
    if (code := loaded.spec.handed_out) and code.package:
        return ", ".join(f"`{path}`" for path in code.package.answers)
    script, book = f"{loaded.name}.py", f"{loaded.name}.ipynb"
    return f"**either** `{script}` **or** `{book}`" if script in written else f"`{book}`"


def study_files(course: Course, name: str) -> Files:
    """For someone who has the whole course installed, and so needs no copy of its checks."""
    loaded = LoadedAssignment(course.folders(name), public=True)
    files = _course_files(loaded)
    del files["checks.py"]
    return files | _texts(loaded)


def _course_files(loaded: LoadedAssignment) -> Files:
    left_out = set() if loaded.is_whole else {*built(loaded.folders), "handout.md", "experiment.py"}
    left_out.update(strays(loaded) if loaded.public else ())
    files: Files = {}
    for path_in_course, path in loaded.folders.files().items():
        side, _, inner = path_in_course.split("/", 2)
        if side == "assignments" and inner not in left_out:
            files[inner] = path.read_bytes()
        elif side == "solutions" and not loaded.public:
            files[f"{PRIVATE}/{inner}"] = path.read_bytes()
    return files


def _texts(loaded: LoadedAssignment) -> Files:
    texts = {"handout.md": handout(loaded), **generated_files(loaded)}
    if (experiment := loaded.folders.public / "experiment.py").exists():
        texts[experiment.name] = experiment.read_text("utf-8-sig")
    return {file: text.encode() for file, text in texts.items()} | given_files(loaded)


def _is_picture(name: str) -> bool:
    return not name.startswith("data/") and (guess_type(name)[0] or "").startswith("image/")


def require_empty(out: Path) -> None:
    """Nothing is overwritten: the folder may hold a student's work, a course or a bundle."""
    if out.exists() and (not out.is_dir() or any(p.name != ".git" for p in out.iterdir())):
        raise UsageError(f"{out} is not empty. Name a new folder.")


def write_release(files: Files, out: Path) -> None:
    require_empty(out)
    write_files(files, out)


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, data, 0o777 if data.startswith(b"#!") else 0o666)


def _try_opening(files: Files) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_files(files, Path(folder))
        try:
            Kit.open(Path(folder))
        except AuthorError as error:
            cause = str(error).replace(f"{Path(folder).resolve()}/", "")
            raise AuthorError(f"The public checks need a private file: {cause}") from error

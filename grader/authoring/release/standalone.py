"""Makes a kit's notebook work with no other file, as on Colab, by packing the kit into a cell."""

import io
import json
import re
import tarfile
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.metadata import packages_distributions
from pkgutil import iter_modules

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grader.authoring.release.wheel import requirements
from grader.data.source.set_up_cell import PAYLOAD_NAME, SET_UP
from grader.exercises.course.layout import ENGINE, digest
from grader.kits.student.kit import STATE

DATA_BYTES = 8 << 20  # a larger data folder is left for the student to upload

_CELL = """\
# @title Run this cell first. It sets up the checks.
import sys

if "ipykernel" in sys.modules:  # grading needs none of this
    import base64, io, pathlib, runpy, tarfile

    {name} = "{payload}"
    _folder = pathlib.Path("{folder}").resolve()
    if not (_folder / "set_up.py").exists():
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode({name}))) as _archive:
            _archive.extraction_filter = getattr(tarfile, "data_filter", None)
            _archive.extractall(_folder)
    runpy.run_path(str(_folder / "set_up.py"), run_name="__main__")
    {set_up}"""


def standalone(notebook: bytes, kit: Mapping[str, bytes], packages: Sequence[str]) -> bytes:
    """`kit` is what `Kit.open` reads. `packages` are needed beside the engine's own."""
    data = {name for name in kit if name.startswith("data/")}
    carried = sum(len(kit[name]) for name in data) <= DATA_BYTES
    engine = _engine_for("grader.notebook")
    files = {
        **{f"kit/{name}": content for name, content in kit.items() if carried or name not in data},
        **{f"engine/{name}": content for name, content in engine.items()},
        "needs.json": json.dumps(
            {"packages": [*_requirements_of(engine), *packages], "data": sorted(data)}
        ).encode(),
        # Last, so that its presence shows that everything was unpacked.
        "set_up.py": (ENGINE / "kits/student/set_up.py").read_bytes(),
    }
    payload = _archived(files)
    text = _CELL.format(
        name=PAYLOAD_NAME,
        payload=b64encode(payload).decode(),
        folder=f"{STATE}/{digest([payload])[:12]}",
        set_up=SET_UP,
    )
    book = json.loads(notebook)
    for cell in book["cells"]:
        if cell["cell_type"] == "code" and "grader.notebook import" in "".join(cell["source"]):
            cell["source"] = text.splitlines(keepends=True)
            cell["metadata"] |= {"cellView": "form", "jupyter": {"source_hidden": True}}
            break
    return f"{json.dumps(book, indent=1, ensure_ascii=False)}\n".encode()


def _engine_for(start: str) -> dict[str, bytes]:
    """The modules that `start` names, directly or not, and the templates beside them."""
    files: dict[str, bytes] = {}
    waiting = [start, "grader.author"]
    while waiting:
        parts = waiting.pop().split(".")
        for length in range(1, len(parts) + 1):
            place = ENGINE.parent.joinpath(*parts[:length])
            for path in (
                place.with_suffix(".py"),
                place / "__init__.py",
                *place.glob("templates/*"),
            ):
                name = path.relative_to(ENGINE.parent).as_posix()
                if path.is_file() and name not in files:
                    files[name] = path.read_bytes()
                    waiting += _modules_named(files[name].decode()) if path.suffix == ".py" else []
    return dict(sorted(files.items()))


def _modules_named(text: str) -> list[str]:
    """The engine's modules that imports or strings name. A worker is started by its name."""
    taken = re.findall(r"from (grader[\w.]*) import (\([^)]*\)|.*)", text)
    inner = [f"{module}.{word}" for module, names in taken for word in re.findall(r"\w+", names)]
    for package in re.findall(r'import_module\(f"(grader[\w.]*)\.\{', text):  # it may be any module
        folder = ENGINE.parent.joinpath(*package.split("."))
        inner += [f"{package}.{each.name}" for each in iter_modules([str(folder)])]
    return [*re.findall(r"\bgrader(?:\.\w+)+", text), *inner]


def _requirements_of(engine: Mapping[str, bytes]) -> list[str]:
    """Leaves out those that only the engine's other parts import."""
    text = b"\n".join(engine.values()).decode()
    imported = set(re.findall(r"""(?:^\s*(?:from|import) |import_module\(")(\w+)""", text, re.M))
    provided = packages_distributions()
    known = {canonicalize_name(name) for names in provided.values() for name in names}
    unused = known - {canonicalize_name(name) for m in imported for name in provided.get(m, ())}
    return [r for r in requirements() if canonicalize_name(Requirement(r).name) not in unused]


def _archived(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()

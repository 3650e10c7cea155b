"""Packs the installed engine, without any course, as a wheel."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import metadata

from grader import __version__
from grader.exercises.course.layout import ENGINE, digest

_LEFT_OUT = ("bundled/", "authoring/release/templates/new/")
_WHEEL = "Wheel-Version: 1.0\nGenerator: lossgrade\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def requirements() -> list[str]:
    listed = metadata("lossgrade").get_all("Requires-Dist") or []
    return [line for line in listed if "extra ==" not in line]


def engine_wheel() -> dict[str, bytes]:
    """The wheel's content, under its file name."""
    paths = {path.relative_to(ENGINE).as_posix(): path for path in sorted(ENGINE.rglob("*"))}
    files = {
        f"grader/{name}": path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and "__pycache__" not in name and not name.startswith(_LEFT_OUT)
    }
    # The digest makes pip replace an earlier kit's engine if, and only if, this one differs.
    version = f"{__version__}+engine.x{digest(files.values())[:8]}"
    info = f"lossgrade-{version}.dist-info"
    lines = [
        "Metadata-Version: 2.1",
        "Name: lossgrade",
        f"Version: {version}",
        f"Requires-Python: {metadata('lossgrade')['Requires-Python']}",
        *(f"Requires-Dist: {line}" for line in requirements()),
    ]
    files[f"{info}/METADATA"] = "\n".join([*lines, ""]).encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\ngrade = grader.cli.main:main\n"
    record = [f"{name},sha256={_hash(data)},{len(data)}" for name, data in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    return {f"lossgrade-{version}-py3-none-any.whl": zipped(files)}


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix: unzip ignores the modes in an entry made on Windows
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()

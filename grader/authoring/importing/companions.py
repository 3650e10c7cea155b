"""Decides which of the files beside a source notebook students get, and which only grading does.

A file is private unless the tool's settings or the handout name it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from grader.authoring.importing.draft import ImportDraft
from grader.exercises.course.layout import is_litter
from grader.exercises.course.markers import has_markers
from grader.exercises.course.notebook_starter import stub_of
from grader.text import decode_source

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_TOOLS_OWN = re.compile(r".*\.(ipynb|pyc)|nbgrader_config\.py|gradebook\.db|tests/q.*\.py")


@dataclass
class Companions:
    """Each by its path from the notebook's folder."""

    public: dict[str, Path] = field(default_factory=dict)
    pictures: dict[str, Path] = field(default_factory=dict)  # which the text shows
    private: dict[str, Path] = field(default_factory=dict)  # for the run that is scored
    solved: dict[str, str] = field(default_factory=dict)  # modules that only the reference has

    def without(self, name: str) -> "Companions":
        public, private = (
            {n: p for n, p in each.items() if n != name} for each in (self.public, self.private)
        )
        return replace(self, public=public, private=private)


def find_companions(draft: ImportDraft, folder: Path) -> Companions:
    found, rest = Companions(), _files_in(folder)
    stubs = _take_solved_modules(draft, rest, found)
    prose = unquote("\n".join(c.handed_out for c in draft.cells if c.kind != "code"))
    shown = [cell.handed_out for cell in draft.cells if cell.kind == "code"]
    shown += [test.code for test in draft.tests if not test.is_hidden] + stubs
    hidden = [test.code for test in draft.tests if test.is_hidden]
    solution = [cell.text for cell in draft.cells if cell.kind == "code"]
    solution += found.solved.values()
    found.private = _take(rest, [n for n in rest if _is_listed(n, draft.private_files)])
    found.pictures = {n: p for n, p in rest.items() if n.lower().endswith(_PICTURES) and n in prose}
    listed = [n for n in rest if _is_listed(n, draft.public_files)]
    # Text may name data for students to load. It may also just talk of a script or hidden labels.
    for name in (n for n in rest if not n.endswith((".py", *_PICTURES)) and _is_named(n, prose)):
        if _is_named(name, "\n".join(solution)) or not _is_named(name, "\n".join(hidden)):
            listed.append(name)
    listed += [name for name in found.pictures if _is_named(name, "\n".join(solution + hidden))]
    found.public = _take_named(rest, shown, listed, secret="\n".join(hidden))
    found.private |= _take_named(rest, hidden, [])
    for name, path in _take_named(rest, solution, []).items():
        if name.endswith(".py"):
            found.solved[name] = decode_source(path.read_bytes())
        else:
            found.private[name] = path
            note = f"Only the solution names {name}. Name it in the text if students need it."
            draft.notes.append((0, note))
    return found


def _files_in(folder: Path) -> dict[str, Path]:
    """Those inside a course of ours are no part of the source."""
    ours = [path.parent for path in folder.glob("*/course.toml")]
    if (folder / "course.toml").exists():
        ours += [folder / "assignments", folder / "solutions"]
    paths = {p.relative_to(folder): p for p in sorted(folder.rglob("*")) if p.is_file()}
    own = {
        n.as_posix(): p for n, p in paths.items() if not (is_litter(n) or {*ours} & {*p.parents})
    }
    return {name: path for name, path in own.items() if not _TOOLS_OWN.fullmatch(name)}


def possible_outputs(draft: ImportDraft, found: Companions) -> Iterator[tuple[str, set[str]]]:
    """Data that both the cells and the tests name, each with the ids of those tests."""
    code = "\n".join(c.text for c in draft.cells if c.kind == "code" and c.role != "test")
    for name in [*found.public, *found.private]:
        tests = {id for id, test in draft.by_id.items() if _is_named(name, test.code)}
        if tests and _is_named(name, code) and not name.endswith(".py"):
            yield name, tests


def _take_solved_modules(draft: ImportDraft, rest: dict[str, Path], found: Companions) -> list[str]:
    """Those that the notebook imports and students write. Returns the stubs that they get."""
    stubs, code = [], [cell.text for cell in draft.cells] + [test.code for test in draft.tests]
    used = _take_named(dict(rest), code, draft.public_files)
    for name in [name for name in rest if name.endswith(".py") or name in draft.students_files]:
        text = decode_source(rest[name].read_bytes()) if name.endswith(".py") else ""
        for own, usual in draft.markers.items():
            text = re.sub(rf"(?m)^([ \t]*).*{re.escape(own)}.*", rf"\1### {usual}", text)
        if name in draft.students_files or ("SOLUTION" in text and has_markers(text)):
            del rest[name]
            if name in used and text:
                found.solved[name] = text
                stubs.append(stub_of(name, text))
    return stubs


def _take_named(
    rest: dict[str, Path], texts: list[str], listed: list[str], secret: str = ""
) -> dict[str, Path]:
    """The listed files, those that the texts name, and those that such modules name in turn.

    A text that names a whole folder does not give away a file that `secret` names.
    """
    taken, text = dict[str, Path](), "\n".join(texts)
    while names := [
        name
        for name in rest
        if name in listed
        or _is_named(name, text)
        or (_is_folder_named(name, text) and not _is_named(name, secret))
    ]:
        taken |= (new := _take(rest, names))
        text = "\n".join(decode_source(p.read_bytes()) for p in new.values() if p.suffix == ".py")
    return taken


def _take(rest: dict[str, Path], names: list[str]) -> dict[str, Path]:
    return {name: rest.pop(name) for name in names}


def _is_listed(name: str, listed: list[str]) -> bool:
    return any(Path(name).is_relative_to(each) for each in listed)


def _is_named(name: str, text: str) -> bool:
    """A module is named by an import of it or of its package."""
    top, last = Path(name).parts[0].removesuffix(".py"), Path(name).name
    imported = rf"(?m)^\s*(from|import|%run)\s+([\w. ]+,\s*)*{re.escape(top)}\b"
    if name.endswith(".py") and top in text and re.search(imported, text):
        return True
    is_there = last in text and all(part in text for part in Path(name).parts)
    return is_there and bool(re.search(rf"(?<![\w.-]){re.escape(last)}(?!\w)", text))


def _is_folder_named(name: str, text: str) -> bool:
    """As in `"images"`, `"images/*.png"` or `f"images/cat{n}.png"`."""
    folders = (re.escape(part) for part in Path(name).parts[:-1] if part in text)
    return any(re.search(rf"""["'/]{part}(/?["']|/[^"'\n]*[*{{%])""", text) for part in folders)

"""What code appears to define and import, by text alone: parsing it is the sandbox's job."""

import re
from collections.abc import Collection, Iterator

from grader.source.code import Cell

_STRING_OR_COMMENT = re.compile(
    r"""#.*|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)|"[^"\n]*"?|'[^'\n]*'?"""
)
_DEFINITION = re.compile(r"^(?:([ \t]*)def[ \t]+(\w+)|(\w+)[ \t]*=(?!=))", re.MULTILINE)
_SIGNATURE_END = re.compile(r"\)\s*(?:->[^:()]*)?:")
_IDLE = re.compile(r"raise NotImplementedError\b.*|pass|\.\.\.|return( None)?|[rR)]?")
_CELL_MAGIC = re.compile(r"(?m)^get_ipython\(\)\.run_cell_magic\('\w+', '[^'\n]*', .(.*).\)$")
_IMPORT = re.compile(
    r"\bfrom[ \t]+([\w.]{1,200})[ \t]+import\b[ \t]*(\([^()]*\)|(?:\\\n|[^\n;#])*)"
    r"|\bimport[ \t]+((?:\\\n|[^\n;#])*)"
)
_RUN = re.compile(r"(?:%run|run_line_magic\('run',) +'?(?:-i +)?(?:\./)?([\w/]{1,200})")


def definitions(cells: tuple[Cell, ...], exercises: Collection[str]) -> dict[str, bool]:
    """For each exercise that is defined, whether it holds more than the stub does."""
    found: dict[str, bool] = {}
    for cell in cells:
        if not any(name in cell.text for name in exercises):
            continue
        text = _STRING_OR_COMMENT.sub("", _restore_exported_cells(cell.text))
        starts = [m for m in _DEFINITION.finditer(text) if (m[2] or m[3]) in exercises]
        for start, end in zip(starts, [m.start() for m in starts[1:]] + [len(text)]):
            name = start[2] or start[3]
            worked = not start[2] or _has_work(text[start.end() : end], len(start[1]))
            found[name] = found.get(name, False) or worked
    return found


def _restore_exported_cells(text: str) -> str:
    """Of a `%%time` cell, nbconvert makes a string and Colab a comment."""
    text = _CELL_MAGIC.sub(lambda call: call[1].replace("\\n", "\n"), text)
    return re.sub(r"(?m)^# %%.*(?:\n#.*)*", lambda cell: re.sub(r"\n# ?", "\n", cell[0]), text)


def _has_work(after_name: str, indent: int) -> bool:
    first, *lines = _SIGNATURE_END.split(after_name, maxsplit=1)[-1].split("\n")
    body = [first]
    for line in filter(str.strip, lines):
        if len(line) - len(line.lstrip()) <= indent:
            break
        body.append(line)
    return not all(_IDLE.fullmatch(line.strip()) for line in body)


def imports(cells: tuple[Cell, ...]) -> Iterator[tuple[str, list[str]]]:
    """Each module that is imported, with its leading dots, and the names taken from it."""
    for cell in cells:
        if "run" in cell.text:
            yield from ((path.replace("/", "."), ["*"]) for path in _RUN.findall(cell.text))
        for module, taken, plain in _IMPORT.findall(_restore_exported_cells(cell.text)):
            items = re.sub(r"#.*", "", taken or plain).split(",")
            words = [word[0] for item in items if (word := re.search(r"[\w.]+|\*", item))]
            yield from [(module, words)] if module else [(word, []) for word in words]

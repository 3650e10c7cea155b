"""Where a result has several parts and only some are wrong, finds the code behind those."""

import ast
from collections.abc import Collection, Iterator

from grader.feedback.repair.definition import Definition, Line, Part, Span

Doubts = list[tuple[Span, float]]  # what to add to the cost of edits in each span
_UNRELATED, _SHARED, _PARTIAL = 4.0, 1.7, 0.3
_IN_A_HELPER = 0.3  # its results need not match the exercise's part for part
_DEEPER = 0.3  # for the helper of a helper


def blame(
    codes: list[Definition], name: str, wrong: Collection[str]
) -> Iterator[tuple[Definition, float, Doubts]]:
    """Each definition, its doubt as a whole, and those of its spans.

    `name` is the exercise's, and `wrong` holds paths such as `[1]['W']`.
    """
    reached = {code: 0.0 for code in codes if code.name == name}
    left = list(codes)
    while left:
        code = min(left, key=lambda each: reached.get(each, _UNRELATED * len(codes)))
        left.remove(code)
        is_own, whole = code.name == name, reached.get(code, 0)
        spans = [
            (at, doubt * (1 if is_own else _IN_A_HELPER)) for at, doubt in _doubts(code, wrong)
        ]
        helpers = {each.name: each for each in left}
        for part in code.parts if helpers else ():
            if helper := helpers.get(part.text):
                doubt = whole + doubt_at(part.span[0], spans) + _DEEPER * (not is_own)
                reached[helper] = min(doubt, reached.get(helper, doubt))
        yield code, whole, spans


def doubt_at(offset: int, spans: Doubts) -> float:
    return sum(doubt for (start, end), doubt in spans if start <= offset < end)


def _doubts(code: Definition, wrong: Collection[str]) -> Doubts:
    returns = [ln for ln in code.lines if isinstance(ln.node, ast.Return) and ln.scope is not None]
    if not (wrong and len(returns) == 1 and returns[0].parts):
        return []
    results = {
        part: any(each.startswith(path) for each in wrong)
        for path, part in _results(returns[0].parts[0], "", code)
    }
    if all(results.values()) or not any(results.values()):
        return []
    lines = [line for line in code.lines if line.function and line is not returns[0]]
    to_each = [_feeding([part], lines) for part in results if results[part]]
    to_wrong, to_all = set.union(*to_each), set.intersection(*to_each)
    to_right = _feeding([part for part in results if not results[part]], lines)
    found = [(part.span, _UNRELATED) for part in results if not results[part]]
    for line in lines:
        if line in to_right and not line.blocks:
            found.append((line.span, _SHARED if line in to_wrong else _UNRELATED))
        elif line in to_wrong and line not in to_all and not line.blocks:
            found.append((line.span, _PARTIAL))
    return found


def _results(part: Part, path: str, code: Definition) -> Iterator[tuple[str, Part]]:
    if isinstance(part.node, ast.Tuple):
        for index, child in enumerate(part.children):
            yield from _results(child, f"{path}[{index}]", code)
    elif isinstance(part.node, ast.Dict):
        for key, value in zip(part.node.keys, part.node.values):
            yield f"{path}[{key.value!r}]" if isinstance(key, ast.Constant) else path, code[value]
    elif isinstance(part.node, ast.Call) and part.text.startswith("dict(") and part.node.keywords:
        yield from ((f"{path}[{each.arg!r}]", code[each.value]) for each in part.node.keywords)
    else:
        yield path, part


def _feeding(results: list[Part], lines: list[Line]) -> set[Line]:
    needed = {each.text for part in results for each in (part, *part.descendants())}
    found = set()
    for line in reversed(lines):
        names = [part for part in line.parts if isinstance(part.node, ast.Name)]
        # The first name is the target, or the object whose method is called.
        written = names[:1] + [
            p for p in names if isinstance(getattr(p.node, "ctx", None), ast.Store)
        ]
        if any(part.text in needed for part in written):
            found.add(line)
            needed.update(part.text for part in names)
    return found

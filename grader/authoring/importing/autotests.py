"""nbgrader's `### AUTOTEST a; b` lines, whose expected values come from running the solution."""

import ast
import re

_LINE = re.compile(r"^([ \t]*)#+ *(?:HASHED )?AUTOTEST (.*)", re.MULTILINE)
_HASHED = re.compile(r"^[ \t]*#+ *HASHED AUTOTEST .*", re.MULTILINE)
_PROBE = re.compile(r"^([ \t]*)print\('AUTOTEST', repr\(\((.*)\)\)\)$", re.MULTILINE)


def with_hashed_hidden(cell: str) -> str:
    """A hash is there to keep the value from students."""
    if "BEGIN HIDDEN TESTS" in cell[: found.start() if (found := _HASHED.search(cell)) else 0]:
        return cell
    return _HASHED.sub(r"### BEGIN HIDDEN TESTS\n\g<0>\n### END HIDDEN TESTS", cell)


def as_probes(code: str) -> str:
    def probes(line: re.Match[str]) -> str:
        expressions = filter(None, map(str.strip, line[2].split(";")))
        return "\n".join(f"{line[1]}print('AUTOTEST', repr(({each})))" for each in expressions)

    return _LINE.sub(probes, code)


def as_asserts(code: str, printed: str) -> str:
    """Raises ValueError unless each probe printed one value that an assert can hold."""
    values = re.findall(r"AUTOTEST (.*)", printed)
    if len(values) != len(_PROBE.findall(code)):
        raise ValueError("An AUTOTEST line does not run exactly once.")

    def assertion(probe: re.Match[str]) -> str:
        indent, text = probe[1], values.pop(0)
        tree = ast.parse(probe[2], mode="eval")
        is_simple = isinstance(tree.body, ast.Call | ast.Name | ast.Subscript)
        expression = probe[2] if is_simple else f"({probe[2]})"
        try:
            value = ast.literal_eval(text)
        except (ValueError, SyntaxError):
            value = ...
        if type(value) is float:
            return f"{indent}assert abs({expression} - {text}) <= {1e-6 * abs(value) + 1e-12:.1g}"
        if value is ... or any(
            type(getattr(n, "value", 0)) is float for n in ast.walk(ast.parse(text))
        ):
            raise ValueError(f"Write an assert for the value of {probe[2]}, with a tolerance.")
        return f"{indent}assert {expression} == {text}"

    return _PROBE.sub(assertion, code)

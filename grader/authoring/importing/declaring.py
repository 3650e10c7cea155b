"""Makes exercises of the tests of an imported folder: their groups, points and names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated

from msgspec import DecodeError, Meta, json

from grader.authoring.importing.repository import matches
from grader.errors import UsageError
from grader.exercises.suites.trial import SuiteTrial

EXAMPLE = '{"test_relu": 2, "test_layers.py": 5}'


@dataclass
class TestFunction:
    """One test function, with all its parameters."""

    id: str
    tests: list[str]
    points: float
    is_hidden: bool
    name: str = ""


def function_of(test: str) -> str:
    path, separator, rest = test.partition("::")
    return path + separator + rest.partition("[")[0]


def points_in(file: Path, tests: Collection[str]) -> dict[str, float]:
    """By test. The tests that one key names share its points."""
    try:
        table = json.decode(file.read_bytes(), type=dict[str, Annotated[float, Meta(ge=0)]])
    except DecodeError:
        table = {}
    if not any(table.values()):
        raise UsageError(f"{file} must give points to tests in JSON, such as {EXAMPLE}.")
    points, paths = dict.fromkeys(tests, 0.0), {t: function_of(t).replace("::", "/") for t in tests}
    for key, total in table.items():
        if not (named := [t for t in tests if matches(paths[t], [key.replace("::", "/")])]):
            raise UsageError(f"{file} has {key}, which names no test function, class or file.")
        for test in named:
            points[test] += total / len(named)
    return points


def groups_of(points: Mapping[str, float], hidden: Collection[str]) -> list[TestFunction]:
    """`points` are by test. A function whose tests differ in them is split."""
    by_function = defaultdict(list)
    for test in points:
        by_function[function_of(test)].append(test)
    groups = []
    for function, own in by_function.items():
        is_even = len({points[test] for test in own}) == 1
        for key, same in [(function, own)] if is_even else [(test, [test]) for test in own]:
            total = round(sum(points[test] for test in same), 6)
            groups.append(TestFunction(key, same, total, function in hidden))
    return groups


def add_names(
    groups: list[TestFunction], trial: SuiteTrial, name_for: Callable[[str, str], str]
) -> None:
    """By as much of its id as tells it apart. A hidden test's own name could give it away."""
    called = {c.test: c.name for c, _ in trial.plan.calls[::-1] if c.arguments and not c.operation}
    ways = {group.id: _names(group.id) for group in groups if not group.is_hidden}
    counts = Counter(name for names in ways.values() for name in set(names))
    for group in sorted(groups, key=lambda group: group.is_hidden):
        if group.is_hidden:
            name = f"{called.get(group.tests[0], '')}_hidden".lstrip("_")
        else:
            name = next((each for each in ways[group.id] if counts[each] == 1), ways[group.id][-1])
        group.name = name_for("hidden " * group.is_hidden + group.id, name)


def _names(test: str) -> list[str]:
    path, *inner = test.split("::")
    stem = PurePosixPath(path).stem
    parts = [stem] if path.endswith(".txt") else [stem, *inner]
    words = [
        re.sub(r"(?i)^tests?_?|_?tests?$", "", re.sub(r"\W+", "_", p)).strip("_") for p in parts
    ]
    names = ["_".join(filter(None, words[start:])) for start in reversed(range(len(words)))]
    return [name for name in names if name[:1].isalpha()] or [f"test_{names[-1]}".rstrip("_")]

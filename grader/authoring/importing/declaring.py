"""Names the tests of an imported folder, and writes their declarations."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.errors import UsageError
from grader.exercises.suites.trial import SuiteTrial

_BEGIN = "# `grade import` writes this file as far as the line below that says so."
END = "# `grade import` writes no further. What you add after this line is kept."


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


def groups_of(trial: SuiteTrial, tests: list[str], hidden: Collection[str]) -> list[TestFunction]:
    """A test is one point, unless the source gives weights. Then one without a weight has none."""
    weights = {test: trial.report.verdicts[test].weight for test in tests}
    usual = 0 if any(weights.values()) else 1
    by_function = defaultdict(list)
    for test in tests:
        by_function[function_of(test)].append(test)
    groups = []
    for function, own in by_function.items():
        is_even = len({weights[test] for test in own}) == 1
        for key, same in [(function, own)] if is_even else [(test, [test]) for test in own]:
            points = sum(weights[test] or usual for test in same)
            groups.append(TestFunction(key, same, round(points, 6), function in hidden))
    called = {call.test: call.name for call, _ in reversed(trial.plan.calls) if call.arguments}
    _name(groups, called)
    return groups


def _name(groups: list[TestFunction], called: Mapping[str, str]) -> None:
    """By as much of its id as tells it apart. A hidden test's own name could give it away."""
    shown = [group for group in groups if not group.is_hidden]
    ways = {group.id: _names(group.id) for group in shown}
    counts = Counter(name for names in ways.values() for name in set(names))
    taken = Counter[str]()
    for group in sorted(groups, key=lambda group: group.is_hidden):
        if group.is_hidden:
            name = f"{called.get(group.tests[0], '')}_hidden".lstrip("_")
        else:
            name = next((each for each in ways[group.id] if counts[each] == 1), ways[group.id][-1])
        group.name = name
        while group.name in taken:
            taken[name] += 1
            group.name = f"{name}_{taken[name]}"
        taken[group.name] += 1


def _names(test: str) -> list[str]:
    path, *inner = test.split("::")
    stem = PurePosixPath(path).stem
    parts = [stem] if path.endswith(".txt") else [stem, *inner]
    words = [
        re.sub(r"(?i)^tests?_?|_?tests?$", "", re.sub(r"\W+", "_", p)).strip("_") for p in parts
    ]
    names = ["_".join(filter(None, words[start:])) for start in reversed(range(len(words)))]
    return [name for name in names if name[:1].isalpha()] or [f"test_{names[-1]}".rstrip("_")]


def checks_text(title: str, options: Mapping[str, object], suite: Mapping[str, object]) -> str:
    """The start of checks.py."""
    lines = [
        "from grader.author import Assignment, Pytest",
        "",
        "assignment = Assignment(",
        f"    {_literal(title)},",
        "    total=None,",
        *(f"    {name}={_literal(value)}," for name, value in options.items() if value),
        "    suite=Pytest(",
        *(f"        {name}={_literal(value)}," for name, value in suite.items() if value),
        "    ),",
        ")",
    ]
    return "\n".join(lines)


def declaration(group: TestFunction, with_id: bool = True) -> str:
    given = f"{_literal(group.id)}, " * with_id
    return f"assignment.tests({_literal(group.name)}, {given}points={group.points:g})"


def hidden_test(group: TestFunction) -> str:
    """For a group whose name checks.py has declared."""
    return f"assignment.groups[{_literal(group.name)}].test({_literal(group.id)}, points=1)"


def left_out(tests: list[str]) -> list[str]:
    return [f"assignment.suite.without += ({_literal(test)},)" for test in tests]


def file_text(opening: str, lines: list[str], earlier: str) -> bytes:
    """With what the author has added to the earlier file."""
    if earlier and END not in earlier:
        raise UsageError(f"To keep your additions, checks.py and hidden.py need the line: {END}")
    own = earlier.partition(END)[2] or "\n"
    return "\n".join([_BEGIN, "", opening, "", *lines, "", END + own]).encode()


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

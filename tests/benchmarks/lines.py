"""Scores the search for faulty lines.

`python -m tests.benchmarks.lines` grades the answers in `unfamiliar/`. Add `--list` to see each
one with its cause and its feedback.

`python -m tests.benchmarks.lines --refactory DATA` grades the wrong programs of questions 1 and 3
in the `data` folder of github.com/githubhuyang/refactory, once that is unzipped.
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.diagnoses import tomllib
from tests.support.grading import REPO, Grader, write

UNFAMILIAR = Path(__file__).with_name("unfamiliar")
IMPORTS = "import math\nimport numpy as np\nfrom collections import OrderedDict\n"
REFACTORY = {
    "assignments/question_1/checks.py": """
        from grader.author import Assignment

        assignment = Assignment("Search", cpu=0.3, wall=3, memory=512)

        def inputs(d):
            seq = sorted(int(v) - 10 for v in d.integers(d.size("N", least=0), below=21))
            return int(d.integers(1, below=27)[0]) - 13, d.choice([list, tuple])(seq)

        search = assignment.exercise("search", inputs, large=20)
        search.example(7, [1, 5, 10], gives=2)
        search.example(10, [1, 5, 10], gives=2)
        search.example(100, [], gives=0)
        search.example(-100, (), gives=0)
        """,
    "solutions/question_1/reference.py": '''
        def search(x, seq):
            """The first place in the sorted list or tuple seq where x could be inserted."""
            return sum(item < x for item in seq)
        ''',
    "assignments/question_3/checks.py": """
        from grader.author import Assignment

        assignment = Assignment("Duplicates", cpu=0.3, wall=3, memory=512)

        def inputs(d):
            return ([int(v) + 1 for v in d.integers(d.size("N", least=0), below=6)],)

        remove_extras = assignment.exercise("remove_extras", inputs, large=20)
        remove_extras.example([5, 2, 1, 2, 3], gives=[5, 2, 1, 3])
        remove_extras.example([], gives=[])
        """,
    "solutions/question_3/reference.py": '''
        def remove_extras(lst):
            """A new list with only the first occurrence of each item of lst, in order."""
            return list(dict.fromkeys(lst))
        ''',
    "course.toml": "seed = 7\n",
}


def marked(grader, exercise, code):
    return grader.mark(f"{code}\n{IMPORTS}", (exercise,)).exercises[0]


def unfamiliar(listed=False):
    """For each measure, whether each answer that it applies to meets it."""
    rows = []
    for path in sorted(UNFAMILIAR.glob("*.toml")):
        with Grader(path.stem, REPO, lines=True) as grader:
            for answer in tomllib.loads(path.read_text("utf-8"))["answer"]:
                result = marked(grader, answer["exercise"], answer["code"])
                faulty = {line for fault in answer["faults"] for line in fault["lines"]}
                named = {suspect.line for suspect in result.suspects}
                rows.append((len(answer["faults"]), named, faulty, result))
                if listed:
                    print(f"\n{result.name}: at fault {sorted(faulty)}, named {sorted(named)}")
                    print(*(f"  cause: {fault['cause']}" for fault in answer["faults"]), sep="\n")
                    print(f"  told: {result.diagnosis}", *(s.change for s in result.suspects))
    return {
        "full marks": [result.score == result.max_score for *_, result in rows],
        "one mistake, a true line": [bool(n & f) for count, n, f, _ in rows if count == 1],
        "two mistakes, a true line": [bool(n & f) for count, n, f, _ in rows if count > 1],
        "a line that is not at fault": [bool(n - f) for _, n, f, _ in rows],
        "no line": [not n for _, n, _, _ in rows],
    }


def refactory(data):
    """The search was developed on the programs at even places."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        course = write(Path(folder), REFACTORY)
        for question, exercise in (("question_1", "search"), ("question_3", "remove_extras")):
            with Grader(question, course, lines=True) as grader:
                for place, path in enumerate(sorted((data / question / "code/wrong").glob("*.py"))):
                    result = marked(grader, exercise, path.read_text("utf-8"))
                    rows.append((question, place % 2, result))
    return {
        "full marks": [result.score == result.max_score for *_, result in rows],
        "a line": [bool(result.suspects) for *_, result in rows],
        "a proved repair": [bool(result.repair) for *_, result in rows],
        "  at odd places": [bool(result.repair) for _, odd, result in rows if odd],
    }


if __name__ == "__main__":
    is_real = sys.argv[1:2] == ["--refactory"]
    measures = refactory(Path(sys.argv[2])) if is_real else unfamiliar("--list" in sys.argv)
    for what, hits in measures.items():
        print(f"{what}: {sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.1%})")

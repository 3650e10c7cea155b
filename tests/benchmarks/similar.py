"""`python -m tests.benchmarks.similar` measures `grade similar` on classes with planted copies.

With no options, it makes a class of 1,000 for `softmax`, drawing each exercise of each student
from our own model-written answers. `--files DIR` takes each script in DIR as one student,
and `--starter FILE` is the code that they were given.
`--answers DIR...` takes each DIR as a pool of answers to one short question, and gives each
student `--exercises` of them, no answer twice in one exercise.
"""

import argparse
import ast
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import msgspec

from grader.data.results.attempt import Attempt
from grader.data.results.model import Identity, SubmissionResult
from grader.data.results.outline import Outline
from grader.data.results.store import Store, Work
from grader.data.source.code import Code
from grader.exercises.course.layout import Course
from grader.submissions.submission import Submission
from tests.benchmarks.disguise import disguise

HERE = Path(__file__).parent
DEFINED = re.compile(r"^def (\w+)", re.M)


def write_folder(folder, assignment, exercises, sources, results=None):
    """A results folder as `grade run` leaves it, without the time that grading takes."""
    with Store.open(folder, assignment) as store:
        outline = Outline(assignment, dict.fromkeys(exercises, 1.0))
        store.put_note("outline", msgspec.json.encode(outline))
        for student, code in sources.items():
            code = Code.of_script(f"{assignment}.py", code) if isinstance(code, str) else code
            marked = (results or {}).get(student, [])
            result = SubmissionResult(student, 0, 100, marked, Identity(student))
            store.put(result, "", Work(Attempt(), Submission(code)))


def own_answers(size, chance):
    pools = defaultdict(list)
    for kind in ("held_out", "unfamiliar"):
        for answer in msgspec.toml.decode((HERE / kind / "softmax.toml").read_bytes())["answer"]:
            pools[answer["exercise"]].append(answer["code"])
    for path in sorted((Course.bundled().root / "solutions/softmax").glob("r*.py")):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.FunctionDef) and node.name in pools:
                pools[node.name].append(ast.unparse(node))
    return list(pools), ["\n".join(map(chance.choice, pools.values())) for _ in range(size)]


def from_files(folder):
    sources = [path.read_text(errors="replace") for path in sorted(folder.glob("*.py"))]
    uses = Counter(name for source in sources for name in set(DEFINED.findall(source)))
    return [name for name, count in uses.items() if 2 * count > len(sources)], sources


def from_pools(folders, size, exercises, chance):
    pools, columns = [from_files(folder) for folder in folders], []
    for index in range(exercises):
        (name, *_), pool = pools[index % len(pools)]
        drawn = chance.sample(pool, min(size, *(len(each) for _, each in pools)))
        columns.append([re.sub(rf"\b{name}\b", f"exercise_{index}", text) for text in drawn])
    return [f"exercise_{n}" for n in range(exercises)], ["\n".join(row) for row in zip(*columns)]


def parses(source):
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=Path)
    parser.add_argument("--starter", type=Path)
    parser.add_argument("--answers", type=Path, nargs="+")
    for name, default in {"students": 1000, "exercises": 8, "copies": 20, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    chance, size = random.Random(options.seed), options.students - options.copies
    assignment = "other" if options.files or options.answers else "softmax"
    if options.files:
        exercises, texts = from_files(options.files)
    elif options.answers:
        exercises, texts = from_pools(options.answers, size, options.exercises, chance)
    else:
        exercises, texts = own_answers(size, chance)
    sources = {f"s{index}": text for index, text in enumerate(texts)}
    for student in chance.sample([s for s in sources if parses(sources[s])], options.copies):
        sources[f"{student}-copy"] = disguise(sources[student], chance, exercises)

    with tempfile.TemporaryDirectory() as work:
        write_folder(Path(work), assignment, exercises, sources)
        if options.starter:
            public = Path(work, "assignments", assignment)
            public.mkdir(parents=True)
            (public / "checks.py").touch()
            (public / f"{assignment}.py").write_bytes(options.starter.read_bytes())
            with Store.open(Path(work), assignment) as store:
                store.put_note("course", work.encode())
        command = [sys.executable, "-m", "grader", "similar", work]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        found = json.loads(subprocess.check_output([*command, "--json"]))
    authors = [{s.removesuffix("-copy") for s in pair["students"]} for pair in found["pairs"]]
    planted = [len(pair) == 1 for pair in authors]
    others = {s for pair in authors if len(pair) == 2 for s in pair}
    others |= {copy["student"].removesuffix("-copy") for copy in found["bundled"]}
    print(
        f"{len(sources)} students, {len(exercises)} exercises, {seconds:.1f} s. "
        f"Of {options.copies} copies, {sum(planted)} are listed, and "
        f"{[*planted, False].index(False)} come before any other pair. "
        f"Flagged for another reason: {len(others)} of {len(texts)} students."
    )


if __name__ == "__main__":
    main()

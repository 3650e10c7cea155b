"""The headline figures. Each function yields rows, and times its two sides in turns."""

import shutil
from functools import partial
from statistics import median

from grader.exercises.course.layout import Course
from tests.benchmarks import torch_class
from tests.benchmarks.peers import Peers, installed
from tests.benchmarks.timing import GRADE, compared, full_marks, ours, seconds, with_peak_memory
from tests.benchmarks.workload import Workload


def classes(work, options):
    workload, size = Workload(), options.students
    folder = workload.write(work / "class", size)
    files = sorted(folder.iterdir())
    sample = files[: 48 if options.short else size]
    peers, right = Peers(work, workload, options.peers), {file.stem for file in files[::2]}

    def graded(grade, *flags):
        shutil.rmtree(work / "out", ignore_errors=True)
        timing = ours(
            "run", "softmax", folder, "--out", work / "out", *flags, grade=grade, cwd=work
        )
        assert full_marks(work / "out") == right
        return timing

    def by_the_peer():
        timing, passed = peers.gradescope_utils(sample)
        agreed = sum((file.stem in passed) == (file.stem in right) for file in sample)
        assert agreed >= 0.95 * len(sample), "the peer did not run equivalent checks"
        return timing.times(size / len(sample))

    sides = {
        "default": partial(graded, [GRADE]),
        "--no-lines": partial(graded, [GRADE], "--no-lines"),
        "gradescope-utils": by_the_peer,
    }
    if options.earlier:
        sides["earlier"] = partial(graded, options.earlier)
        sides["earlier, --no-lines"] = partial(graded, options.earlier, "--no-lines")
    for grade in filter(None, ([GRADE], options.earlier)):
        ours("run", "softmax", files[0], grade=grade, cwd=work)  # draws the cases
    turns = [{name: side() for name, side in sides.items()} for _ in range(3 - options.short)]
    for own, other in (
        ("default", "earlier"),
        ("--no-lines", "earlier, --no-lines"),
        ("default", "gradescope-utils"),
        ("--no-lines", "gradescope-utils"),
    ):
        if other in sides:
            timings = ([turn[name] for turn in turns] for name in (own, other))
            yield f"class of {size}: {own}; {other}", *compared(*timings)


def torch(work, options):
    files = torch_class.write_class(work / "class", options.students)
    run = ["run", "layers", "--course", torch_class.COURSE]
    ours(*run, files[0])  # draws the cases, as the peer's are prepared untimed
    sample = files[: 8 if options.short else 24]
    peer, passed = torch_class.time_peer(work, sample, installed(options.peers))
    assert passed == {file.stem for file in sample[::2]}, "the checks differ"
    for label, flags in (("default", []), ("--no-lines", ["--no-lines"]))[: 2 - options.short]:
        own = ours(*run, work / "class", "--out", work / label.strip("-"), *flags)
        assert full_marks(work / label.strip("-")) == {file.stem for file in files[::2]}
        title = f"PyTorch class of {len(files)}: {label}; gradescope-utils"
        yield title, *compared([own], [peer.times(len(files) / len(sample))])


def hangs(work, options):
    workload = Workload(seed=5)
    clean = workload.write(work / "clean", options.students)
    stuck = workload.add_runaways(workload.write(work / "stuck", options.students))
    ours("run", "softmax", clean / "s00000.py")
    timings = ([ours("run", "softmax", each, "--out", f"{each}-out")] for each in (clean, stuck))
    yield "a clean class; with 6 looping and 2 sleeping in a shared helper", *compared(*timings)


def check(work, options):
    grades = [[GRADE], *filter(None, [options.earlier])]
    slowest = []
    for name in Course.find().names:
        source = list(Workload(name, seed=2).sources(2))[1][1]
        kits = {work / f"{name}{number}": grade for number, grade in enumerate(grades)}
        for kit, grade in kits.items():
            ours("release", name, "--out", kit, grade=grade, cwd=work)
            (kit / f"{name}.py").write_text(source)
        turns = [
            [ours("check", grade=grade, cwd=kit, allowed=(0, 1)) for kit, grade in kits.items()]
            for _ in range(3 if options.short else 7)
        ]
        slowest.append(list(zip(*turns)))
        yield f"grade check with mistakes, {name}: now; earlier", *_row(slowest[-1])
    worst = [max(side, key=lambda runs: median(r.wall for r in runs)) for side in zip(*slowest)]
    yield "the slowest of each", *_row(worst)


def first(work, options):
    """A first run, which draws the cases. Each side starts with an empty cache."""
    grades, turns = [[GRADE], *filter(None, [options.earlier])], []
    for name in Course.find().names[:: 1 + options.short]:
        file = Workload(name).write(work / name, 1) / "s00000.py"
        caches = (f"XDG_CACHE_HOME={work}/{name}{number}" for number in range(len(grades)))
        starts = [["env", cache, *grade] for cache, grade in zip(caches, grades)]
        turns.append([ours("run", name, file, grade=start, cwd=work) for start in starts])
    yield f"a first run, over {len(turns)} assignments: now; earlier", *_row(list(zip(*turns)))


def _row(sides):
    return compared(*sides) if len(sides) > 1 else (seconds(sides[0]), "")


def scale(work, options):
    workload, size = Workload(seed=1), options.students
    ours("run", "softmax", workload.write(work / "first", 1))
    sizes, each, shared_once = (size, 5 * size, (10 if options.short else 50) * size), [], []
    for count in sizes:
        folder = workload.write(work / f"class{count}", count)
        wall, own, family, once = with_peak_memory(
            "run", "softmax", folder, "--out", f"{folder}-out"
        )
        each.append(wall / count)
        shared_once.append(once)
        memory = f"{own:.0f} MB; {family:.0f} MB with all workers; {once:.0f} MB by PSS"
        ratios = f"time for each: {each[-1] / each[0]:.2f}x that of {size}"
        if count == sizes[-1]:
            ratios += f"; PSS: {once / shared_once[1]:.2f}x that of {sizes[1]:,}"
        yield f"{count:,} students", f"{wall:.1f} s; {memory}", ratios
    folder = work / f"class{sizes[1]}"
    (folder / "s00001.py").write_text("def predict(s): return s.argmax(0)")
    regrade = ours("run", "softmax", folder, "--out", f"{folder}-out")
    yield f"regrade of {sizes[1]:,} with one changed", seconds([regrade]), ""
    export = ours("export", "csv", work / f"class{sizes[-1]}-out", "--out", work / "all.csv")
    yield f"export of {sizes[-1]:,}", seconds([export]), ""

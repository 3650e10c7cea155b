"""Each suite yields rows of a Markdown table."""

import shutil
import subprocess
import time
from statistics import median

from platformdirs import user_cache_path

from grader.exercises.course.layout import Course
from tests.benchmarks.peers import Peers
from tests.benchmarks.timing import GRADE, compared, full_marks, ours, ratios, typical
from tests.benchmarks.torch_class import time_jax
from tests.benchmarks.workload import Workload
from tests.intake.downloads import download

SLOW_PEER_SAMPLE = 12
TURNS = 3


def peers(work, options):
    workload = Workload()
    others = Peers(work, workload, options.peers)
    yield "peers", others.versions(), ""
    for notebooks, rivals in (
        (False, ("gradescope_utils", "pytest")),
        (True, ("nbgrader", "otter")),
    ):
        kind = "notebooks" if notebooks else "scripts"
        folder = workload.write(work / kind, options.students, notebooks)
        files = sorted(folder.iterdir())[: SLOW_PEER_SAMPLE if notebooks else options.students]
        # In turns, so that a change in the machine's pace falls on all alike.
        runs, bare, theirs = [], [], {rival: [] for rival in rivals}
        for turn in range(TURNS):
            out = work / f"{kind}-bare{turn}"
            bare.append(ours("run", "softmax", folder, "--no-lines", "--out", out))
            runs.append(ours("run", "softmax", folder, "--out", work / f"{kind}{turn}"))
            for rival in () if notebooks and turn else rivals:
                theirs[rival].append(getattr(others, rival)(files))
        wall = median(run.wall for run in runs)
        without = f"{median(run.wall for run in bare):.2f} s"
        yield (
            f"lossgrade, {options.students} {kind}: with lines; without",
            f"{wall:.2f} s; {without}",
            "",
        )
        right = full_marks(work / f"{kind}0")
        assert len(right) == options.students // 2
        for rival, turns in theirs.items():
            agreed = sum((file.stem in turns[0][1]) == (file.stem in right) for file in files)
            assert agreed >= 0.95 * len(files), f"{rival} did not run equivalent checks"
            each = [timing.wall / len(files) for timing, _ in turns]
            label = f"{rival}, {len(files)} {kind} ({agreed} verdicts agree)"
            faster = (
                ratios(each, [run.wall / options.students for run in own]) for own in (runs, bare)
            )
            yield label, _each(median(each)), "; ".join(faster)
    one = [work / "scripts/s00000.py"]
    own = typical(lambda n: ours("run", "softmax", *one), 9)
    reported = typical(lambda n: ours("run", "softmax", *one, "--out", work / f"one{n}"), 9)
    yield "one submission: lossgrade; with reports", f"{own:.2f} s; {reported:.2f} s", ""
    for rival in ("gradescope_utils", "pytest"):
        alone = typical(lambda n, rival=rival: getattr(others, rival)(one)[0], 9)
        yield f"one submission: {rival}", f"{alone:.2f} s", f"{alone / own:.2f}x our time"


def habits(work, options):
    workload = Workload(seed=5)
    clean = workload.write(work / "clean", options.students)
    books = workload.write_experiments(work / "books", options.students)
    ours("run", "softmax", clean / "s00000.py")  # draws the cases
    timings = ([ours("run", "softmax", each, "--out", f"{each}-out")] for each in (clean, books))
    yield "a clean class; notebooks that load data and train", *compared(*timings)


def interfaces(work, options):
    yield "grade --help", f"{typical(lambda n: ours('--help'), 9):.3f} s", ""
    yield "grade list", f"{typical(lambda n: ours('list')):.2f} s", ""
    for name in Course.find().names:
        workload = Workload(name, seed=2)
        folder = workload.write(work / name, options.students)
        shutil.rmtree(user_cache_path("lossgrade"))
        first = ours("run", name, folder / "s00000.py").wall
        whole = ours("run", name, folder, "--out", work / f"{name}-out")
        yield (
            f"{name}: first run; class of {options.students}",
            f"{first:.2f} s; {whole.wall:.1f} s",
            "",
        )
    ours("release", "softmax", "--out", work / "softmax-kit")
    yield "check --watch, from a save", f"{_after_a_save(work / 'softmax-kit'):.3f} s", ""
    workload = Workload(seed=3)
    heavy = workload.write(work / "heavy", options.students, notebooks=True, output_bytes=2_000_000)
    huge = workload.write(work / "huge", 1, notebooks=True, output_bytes=50_000_000)
    students = {
        str(1000 + n): {"softmax.py": text}
        for n, (_, text) in enumerate(workload.sources(options.students))
    }
    download("canvas", students, work / "canvas.zip")
    for label, path in (
        (f"{options.students} notebooks with 2 MB of outputs each", heavy),
        ("one 50 MB notebook", huge),
        (f"a Canvas zip of {options.students}", work / "canvas.zip"),
    ):
        yield (
            label,
            f"{ours('run', 'softmax', path, '--out', work / f'{path.stem}-out').wall:.2f} s",
            "",
        )
    yield "a JAX class of 8", f"{time_jax(work, 8).wall:.1f} s", ""
    yield "grade audit softmax", f"{ours('audit', 'softmax').wall:.1f} s", ""


def _after_a_save(kit):
    file, delays = kit / "softmax.py", []
    with subprocess.Popen(
        [GRADE, "check", "--watch"], cwd=kit, stdout=subprocess.PIPE, text=True
    ) as watch:
        next(line for line in watch.stdout if "Watching" in line)
        for _, source in Workload(seed=4).sources(10):
            time.sleep(0.5)
            start = time.perf_counter()
            file.write_text(source)
            next(line for line in watch.stdout if "Watching" in line)
            delays.append(time.perf_counter() - start)
        watch.terminate()
    return median(delays)


def _each(seconds):
    return f"{1000 * seconds:.1f} ms each"

"""Each suite yields rows of a Markdown table."""

import csv
import shutil
import subprocess
import time
from statistics import median

from platformdirs import user_cache_path

from grader.exercises.course.layout import Course
from tests.benchmarks.peers import Peers
from tests.benchmarks.timing import GRADE, ours, typical, with_peak_memory
from tests.benchmarks.workload import Workload
from tests.intake.downloads import download

CLASS = 200
SLOW_PEER_SAMPLE = 12
TURNS = 3


def peers(work, environment):
    workload = Workload()
    others = Peers(environment, work, workload)
    yield "peers", others.versions(), ""
    for notebooks, rivals in (
        (False, ("gradescope_utils", "pytest")),
        (True, ("nbgrader", "otter")),
    ):
        kind = "notebooks" if notebooks else "scripts"
        folder = workload.write(work / kind, CLASS, notebooks)
        files = sorted(folder.iterdir())[: SLOW_PEER_SAMPLE if notebooks else CLASS]
        # In turns, so that a change in the machine's pace falls on all alike.
        runs, bare, floors, theirs = [], [], [], {rival: [] for rival in rivals}
        for turn in range(TURNS):
            out = work / f"{kind}-bare{turn}"
            bare.append(ours("run", "softmax", folder, "--no-lines", "--out", out))
            runs.append(ours("run", "softmax", folder, "--out", work / f"{kind}{turn}"))
            floors += [] if notebooks else [workload.floor(CLASS)]
            for rival in () if notebooks and turn else rivals:
                theirs[rival].append(getattr(others, rival)(files))
        wall = median(run.wall for run in runs)
        without = f"{median(run.wall for run in bare):.2f} s"
        yield f"lossgrade, {CLASS} {kind}: with lines; without", f"{wall:.2f} s; {without}", ""
        rows = csv.DictReader((work / f"{kind}0/grades.csv").read_text("utf-8-sig").splitlines())
        right = {row["student"] for row in rows if row["score"] == "100"}
        assert len(right) == CLASS // 2
        if floors:
            cpu = [run.cpu for run in bare]
            measured = f"{median(cpu):.2f} s; {median(floors):.2f} s"
            yield "CPU time: ours without lines; the calls alone", measured, _ratios(cpu, floors)
        for rival, turns in theirs.items():
            agreed = sum((file.stem in turns[0][1]) == (file.stem in right) for file in files)
            assert agreed >= 0.95 * len(files), f"{rival} did not run equivalent checks"
            each = [timing.wall / len(files) for timing, _ in turns]
            label = f"{rival}, {len(files)} {kind} ({agreed} verdicts agree)"
            ratios = (_ratios(each, [run.wall / CLASS for run in own]) for own in (runs, bare))
            yield label, _each(median(each)), "; ".join(ratios)
    one = [work / "scripts/s00000.py"]
    own = typical(lambda n: ours("run", "softmax", *one), 9)
    reported = typical(lambda n: ours("run", "softmax", *one, "--out", work / f"one{n}"), 9)
    yield "one submission: lossgrade; with reports", f"{own:.2f} s; {reported:.2f} s", ""
    for rival in ("gradescope_utils", "pytest"):
        alone = typical(lambda n, rival=rival: getattr(others, rival)(one)[0], 9)
        yield f"one submission: {rival}", f"{alone:.2f} s", f"{alone / own:.2f}x our time"


def habits(work, environment):
    """Classes that are not clean, each beside the clean one."""
    workload = Workload(seed=5)
    clean = workload.write(work / "clean", CLASS)
    ours("run", "softmax", clean / "s00000.py")  # draws the cases
    classes = {
        "6 looping and 2 sleeping": workload.add_runaways(workload.write(work / "stuck", CLASS)),
        "notebooks that load data and train": workload.write_experiments(work / "books", CLASS),
    }
    for label, folder in classes.items():
        base, own = (
            ours("run", "softmax", each, "--out", work / f"{folder.name}-{each.name}-out").wall
            for each in (clean, folder)
        )
        yield f"{CLASS} students, {label}", f"{own:.1f} s", f"{own / base:.1f}x the clean class"


def scale(work, environment):
    workload, each = Workload(seed=1), {}
    for size in (CLASS, 1000, 10_000):
        folder = workload.write(work / f"class{size}", size)
        out = work / f"out{size}"
        wall, own, family, once = with_peak_memory("run", "softmax", folder, "--out", out)
        each[size] = wall / size
        memory = f"{own:.0f} MB; {family:.0f} MB with all workers; {once:.0f} MB by PSS"
        yield (
            f"{size:,} submissions",
            f"{wall:.1f} s; {_each(each[size])}; {memory}",
            f"{each[size] / each[CLASS]:.2f}x the time each",
        )

    def regrade(n):
        (work / "class1000/s00500.py").write_text(f"def predict(s): return s.argmax({n % 2}) # {n}")
        return ours("run", "softmax", work / "class1000", "--out", work / "out1000")

    yield "regrade of 1,000 with one changed", f"{typical(regrade):.2f} s", ""
    export = ours("export", "csv", work / "out10000", "--out", work / "all.csv")
    yield "export of 10,000", f"{export.wall:.2f} s", ""


def interfaces(work, environment):
    yield "grade --help", f"{typical(lambda n: ours('--help'), 9):.3f} s", ""
    yield "grade list", f"{typical(lambda n: ours('list')):.2f} s", ""
    for name in Course.find().names:
        workload = Workload(name, seed=2)
        folder = workload.write(work / name, CLASS)
        shutil.rmtree(user_cache_path("lossgrade"))
        first = ours("run", name, folder / "s00000.py").wall
        whole = ours("run", name, folder, "--out", work / f"{name}-out")
        floor = workload.floor(CLASS)
        ours("release", name, "--out", work / f"{name}-kit")
        shutil.copy(folder / "s00001.py", work / f"{name}-kit/{name}.py")
        check = typical(
            lambda n, name=name: ours("check", cwd=work / f"{name}-kit", allowed=(0, 1))
        )
        figures = f"{first:.2f} s; {whole.wall:.1f} s; {check:.2f} s"
        yield (
            f"{name}: first run; class of {CLASS}; check",
            figures,
            f"{whole.cpu / floor:.1f}x the floor",
        )
    yield "check --watch, from a save", f"{_after_a_save(work / 'softmax-kit'):.3f} s", ""
    workload = Workload(seed=3)
    heavy = workload.write(work / "heavy", CLASS, notebooks=True, output_bytes=2_000_000)
    huge = workload.write(work / "huge", 1, notebooks=True, output_bytes=50_000_000)
    students = {
        str(1000 + n): {"softmax.py": text} for n, (_, text) in enumerate(workload.sources(CLASS))
    }
    download("canvas", students, work / "canvas.zip")
    for label, path in (
        (f"{CLASS} notebooks with 2 MB of outputs each", heavy),
        ("one 50 MB notebook", huge),
        (f"a Canvas zip of {CLASS}", work / "canvas.zip"),
    ):
        yield (
            label,
            f"{ours('run', 'softmax', path, '--out', work / f'{path.stem}-out').wall:.2f} s",
            "",
        )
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


def _ratios(ones, others):
    """The median of the turns' ratios, and their range."""
    ratios = sorted(one / other for one, other in zip(ones, others))
    spread = f" ({ratios[0]:.1f} to {ratios[-1]:.1f})" if len(ratios) > 1 else ""
    return f"{median(ratios):.1f}x{spread}"

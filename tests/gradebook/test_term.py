import random
from itertools import combinations

import pytest
from click.testing import CliRunner

from grader.cli.export import export
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.gradebook.term.scheme import Scheme
from tests.results.samples import FAULT, result

# The second exercise's points; the first gives 40.
LOSS = {
    "lab1": {"ann": 60.0, "bo": 10.0, "cy": 60.0, "di": FAULT},
    "lab2": {"ann": 40.0, "cy": 0.0, "di": 60.0},
    "exam": {"ann": 20.0, "bo": 50.0, "cy": 30.0, "di": 60.0},
}
WEIGHTS = "--weight lab1=20 --weight lab2=20% --weight out/exam=60"


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, losses in LOSS.items():
        with Store.open(tmp_path / "out" / name, name) as store:
            for student, loss in losses.items():
                store.put(result(student, loss=loss), "")
    (tmp_path / "out/lab2/overrides.csv").write_text("student,exercise,score\ncy,,excused\n")

    def run(options):
        arguments = ["csv", *(f"out/{name}" for name in LOSS), *options.split()]
        assert CliRunner().invoke(export, arguments, catch_exceptions=False).exit_code == 0
        lines = (tmp_path / "all-assignments.csv").read_text("utf-8-sig").splitlines()
        return [line.split(",", 6)[6] for line in lines]

    return run


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ("", ["total,max_total", "240,300", "140,300", "170,200", ",300"]),
        (WEIGHTS, ["percent,dropped", "72,", "64,", "77.5,", ","]),
        ("--drop-lowest 1", ["percent,dropped", "90,exam", "70,lab2", "100,exam", ","]),
        (
            f"{WEIGHTS} --drop-lowest 1 --never-drop exam",
            ["percent,dropped", "70,lab2", "80,lab2", "70,lab1", ","],
        ),
    ],
)
def test_missing_work_is_0_excused_work_is_left_out_and_a_fault_is_no_mark(table, options, ends):
    assert table(options) == ends


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--weight lab1=20", "--weight for lab2, exam too"),
        ("--weight quiz=20", "quiz is none of the assignments: lab1, lab2, exam"),
        ("--weight lab1=nan", "a name and a number"),
        ("--weight lab1=-1", "a name and a number"),
        (f"{WEIGHTS} --weight exam=1", "two weights"),
        ("--weight lab1=0 --weight lab2=0 --weight exam=0", "above 0"),
        ("--drop-lowest 3", "at most 2"),
        ("--never-drop exam", "goes with"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(UsageError, match=message):
        table(options)


def test_the_drops_are_the_best_of_all_that_could_be_made():
    rng = random.Random(0)
    for _ in range(200):
        weights = {title: rng.choice([1, 2, 10, 50]) for title in "abcdef"}
        shares = {title: rng.choice([0, 1, rng.random()]) for title in weights}
        drop = rng.randrange(5)
        best = max(
            sum(weights[t] * shares[t] for t in kept) / sum(map(weights.get, kept))
            for kept in combinations(weights, 6 - drop)
        )
        percent, dropped = Scheme(weights, drop).percent(shares)
        assert percent == pytest.approx(100 * best, abs=0.0051) and len(dropped) == drop

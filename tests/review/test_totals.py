"""Random marking against a small model: no total moves unless the product said so.

The model knows nothing of the journal. It keeps whole states, and undo goes back to the last one.
"""

import re
import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from msgspec import json

from grader.data.results.attempt import AnswerLocation, Attempt, KeptFile
from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.results.outline import Outline, Question
from grader.data.results.store import Store, Work
from grader.gradebook.book import Gradebook
from grader.marking.pipeline import regrade
from grader.reports.moves import totals
from grader.reports.review import merging
from tests.review.conftest import App

IDS = ("ann", "bo", "cy")
students, percents = st.sampled_from(IDS), st.sampled_from([0, 25, 50, 100])
items, worths = st.sampled_from(["Right", "Slip", "New"]), st.sampled_from([-25, 25, 50])


@dataclass
class Decisions:
    """In percent. Each decision keeps the work that it was made for."""

    edits: dict = field(default_factory=dict)  # by item; None for one that was removed
    start: int = 0
    marks: dict = field(default_factory=dict)
    set: dict = field(default_factory=dict)
    added: dict = field(default_factory=dict)
    kept: frozenset = frozenset()


@dataclass
class Marked:
    answer: int
    items: dict  # what each was worth in the course
    base: float | None  # None while the typed score stands
    typed: float | None


class Marking(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.out, self.weight, self.rows = self.root / "out", 4, {}
        self.work = dict.fromkeys(IDS, (0, 0, 50))  # the attempt, the answer, the checks' percent
        self.now, self.past, self.reasons, self.comments = Decisions(), [], 0, {}
        self.grade(is_first=True)
        self.app = App(self.out)
        for id in IDS:
            self.toggle(id, "Right")

    def teardown(self):
        shutil.rmtree(self.root)

    # The model

    @property
    def points(self):
        return {"f": 400 / (4 + self.weight), "q": 100 * self.weight / (4 + self.weight)}

    def in_course(self, item):
        given = (mark.items[item] for mark in self.now.marks.values() if item in mark.items)
        return next(given, {"Right": 200 / self.weight, "Slip": -100 / self.weight}.get(item))

    def sum_of(self, mark):
        return sum(self.now.edits.get(item, worth) or 0 for item, worth in mark.items.items())

    def decisions(self, id):
        """Those about `f` that count, each with the work that it was made for."""
        if set_to := self.rows.get(id) or self.now.set.get(id):
            return [set_to]
        return self.now.added.get(id, [])

    def doubts(self, id):
        attempt, _, checked = self.work[id]
        return {
            (id, name, percent, attempt, checked)
            for name, percent, (old, _, then) in self.decisions(id)
            if old != attempt or (then != checked and (name != "set" or percent != checked))
        } - self.now.kept

    def total(self, id):
        _, answer, f = self.work[id]
        mark = self.now.marks.get(id)
        if not mark or mark.answer != answer or self.doubts(id):
            return None
        for name, percent, _ in self.decisions(id):
            f = percent if name == "set" else f + percent
        q = mark.typed if mark.base is None else mark.base + self.sum_of(mark)
        return (min(f, 100) * self.points["f"] + max(0, min(q, 100)) * self.points["q"]) / 100

    # The product

    def scores(self):
        return {id: mark.score for id, mark in self.app.marks.items()}

    def act(self, path, model, seen=(), app=None, **form):
        """Whatever moves must be on the screen, or shown first and not saved until then."""
        app, before = app or self.app, deepcopy(self.now)
        old, steps = self.scores(), len(app.folder.journal.steps)
        form["students"] = " ".join(app.student(id).handle for id in seen)
        first = app.client.post(f"/{app.guard.token}/{path}", data=form)
        if first.status_code == 400:
            assert self.scores() == old
            return False
        shown = {}
        if first.status_code == 409:
            assert self.scores() == old
            app.post(path, **form)
            shown = app.shown
        self.check_told(old, shown, seen)
        model()
        if len(app.folder.journal.steps) > steps and path != "undo":
            self.past.append(before)
        return True

    def check_told(self, old, shown, seen=()):
        def number(text):
            return pytest.approx(float(text), abs=0.011) if text[0].isdigit() else None

        for id, new in self.scores().items():
            if id in shown:
                assert (old[id], new) == tuple(map(number, shown[id]))
            elif id not in seen:
                assert new == old[id]

    def grade(self, is_first=False):
        """Stores results as a run does, without running any code."""
        points = {name: round(each, 2) for name, each in self.points.items()}
        question = Question("q", "", self.weight, {"Right": 2, "Slip": -1})
        outline = Outline("", points, {"q": question}, "all")
        with Store.open(self.out, "hw") as store:
            earlier, book, changes = store.outline().points, Gradebook.load(self.out, outline), []
            store.put_note("outline", json.encode(outline))
            for id, (attempt, answer, percent) in self.work.items():
                score = round(points["f"] * percent / 100, 2)
                graded = ExerciseResult("f", score, points["f"], Status.FAILED, None, [])
                result = SubmissionResult(id, score, points["f"], [graded], Identity(id), "a.py")
                files = (KeptFile("a.py", 1, f"{id} {attempt}"),)
                work = Work(
                    Attempt(files, answers={"q": AnswerLocation(f"{id} {answer}")}), Attempt()
                )
                bases = {} if is_first else book.bases(result.identity, store.summary(id), earlier)
                changes += filter(
                    None, [store.put(result, f"{self.work[id]}{points}", work, bases)]
                )
            return book.marks(store.summaries()), changes

    def regrade(self):
        old, told = self.scores(), totals(self.app.marks.values())
        marks, changes = self.grade()
        shown = {each.student: (str(each.before), str(each.after)) for each in changes}
        shown |= {id: tuple(both) for id, *both in regrade.moves(told, marks, changes)}
        self.check_told(old, shown)

    def mark(self, id, model, app=None, **form):
        answer = f"{id} {self.work[id][1]}"
        return self.act("question/q/mark", model, [id], app, answer=answer, **form)

    @rule(id=students, item=items)
    def toggle(self, id, item):
        mark = deepcopy(self.now.marks.get(id)) or Marked(0, {}, self.now.start, None)
        exists = item in mark.items or self.now.edits.get(item, self.in_course(item)) is not None

        def model():
            if mark.base is None:
                mark.base = mark.typed - self.sum_of(mark)
            if item in mark.items:
                del mark.items[item]
            else:
                mark.items[item] = self.in_course(item)
            mark.answer = self.work[id][1]
            self.now.marks[id] = mark
            if not mark.items and mark.typed is None:
                del self.now.marks[id]

        assert self.mark(id, model, item=item) == exists

    @rule(id=students, percent=percents, keep=st.booleans())
    def type_a_score(self, id, percent, keep, app=None):
        def model():
            old = self.now.marks.get(id) if keep else None
            self.now.marks[id] = Marked(self.work[id][1], old.items if old else {}, None, percent)

        assert self.mark(id, model, app, **{"score" if keep else "exactly": f"{percent}%"})

    @rule(item=items, worth=worths | st.none(), at=students)
    def edit_the_rubric(self, item, worth, at):
        form = {"remove": "yes"} if worth is None else {"text": item, "points": f"{worth}%"}
        model = lambda: self.now.edits.update({item: worth})  # noqa: E731
        if worth is not None or item != "New" or item in self.now.edits:
            assert self.act("question/q/rubric", model, [at], id=item, **form)

    @rule(start=st.sampled_from([0, 100]))
    def choose_the_start(self, start):
        def model():
            self.now.start = start
            for mark in self.now.marks.values():
                mark.base = start if mark.typed is None else mark.base

        assert self.act("question/q/rubric", model, start="full" if start else "zero")

    @rule(ids=st.lists(students, min_size=1, unique=True), is_set=st.booleans(), percent=percents)
    def adjust(self, ids, is_set, percent):
        self.reasons += 1

        def model():
            for id in ids:
                assert not (id in self.rows or (id in self.now.set and not is_set))
                if is_set:
                    self.now.set[id] = "set", percent, self.work[id]
                else:
                    self.now.added.setdefault(id, []).append((self.reasons, percent, self.work[id]))

        form = {"kind": "set" if is_set else "add", "points": f"{percent}%", "reason": self.reasons}
        handles = [self.app.student(id).handle for id in ids]
        self.act("adjust", model, exercise="f", student=handles, group="yes", **form)

    @rule(id=students)
    def keep(self, id):
        doubts = [each for each in self.app.marks[id].doubts if each.subject == "f"]
        assert len(doubts) == len(self.doubts(id))
        if len(doubts) == 1:
            kept = self.now.kept | self.doubts(id)
            path = f"student/{self.app.student(id).handle}/accept"
            assert self.act(path, lambda: setattr(self.now, "kept", kept), [id], doubt=doubts[0].id)

    @precondition(lambda self: self.past)
    @rule()
    def undo(self):
        assert self.act("undo", lambda: setattr(self, "now", self.past.pop()))

    @rule(id=students, percent=percents)
    def merge(self, id, percent):
        copy = shutil.copytree(self.out, self.root / "copy")
        old = self.scores()
        self.type_a_score(id, percent, False, App(copy, "Uma"))
        said = re.findall(r"Total: (\w+) from (.*) to (.*)", self.app.merge(copy))
        self.check_told(old, {id: both for id, *both in said})
        shutil.rmtree(copy)

    @rule(id=students, percent=percents | st.none())
    def override(self, id, percent):
        self.reasons += 1
        self.rows[id] = percent is not None and ("set", percent, self.work[id])
        self.comments[id] = f"Row {self.reasons}"
        self.rows = {id: row for id, row in self.rows.items() if row}
        rows = [f"{id},f,{row[1]}%,{self.comments[id]}" for id, row in self.rows.items()]
        (self.out / "overrides.csv").write_text(
            "\n".join(["student,exercise,score,comment", *rows])
        )

    @rule(id=students, percent=percents, change=st.sampled_from(["checks", "code", "answer"]))
    def resubmit_or_mend_a_check(self, id, percent, change):
        attempt, answer, _ = self.work[id]
        self.work[id] = attempt + (change != "checks"), answer + (change == "answer"), percent
        self.regrade()

    @rule(weight=st.sampled_from([4, 6, 12]))
    def reweight(self, weight):
        self.weight = weight
        self.regrade()

    @invariant()
    def the_totals_are_the_models(self):
        assert self.scores() == pytest.approx({id: self.total(id) for id in IDS}, abs=0.02)


@pytest.mark.parametrize("runs", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_no_total_moves_unless_the_product_said_so(runs, monkeypatch):
    monkeypatch.setattr(merging, "rewrite", lambda folder: [])
    options = settings(
        max_examples=runs,
        stateful_step_count=25,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(22)(Marking), settings=options)

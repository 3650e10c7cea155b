"""A form of exercise needs only what docs/development.md lists: a form, a builder and a method."""

from grader.data.values.outputs import outputs_of
from grader.exercises.cases.builder import Builder
from grader.exercises.cases.form_builders import BUILDERS
from grader.exercises.checks.answers import NO_ARGUMENTS, Scored
from grader.exercises.checks.check_plan import Case
from grader.exercises.course.assignment import Assignment
from grader.exercises.course.exercise import Exercise, no_inputs
from grader.exercises.course.forms import Form
from tests.judge.forms import opened, share


class Words(Form):
    """A set of words, with a share of the marks for each right one."""

    is_drawn = is_function = False

    def judge(self, result, call, expected):
        wanted = expected[0]
        return len(wanted & result) / len(wanted | result), "Counted."

    def shortfall(self):
        return "Some words are wrong."


class WordsBuilder(Builder):
    def build(self):
        case = Case([], True, NO_ARGUMENTS, outputs_of(self.recorder.result([])))
        plan = self.new_plan([] if self.is_shown else [Scored("words", "", "reference", [case])])
        plan.points = {"words": 1.0}
        return plan


def words(assignment, name):
    return assignment._add(Exercise(name, no_inputs, 1, form=Words()), ())


def test_a_new_form_is_marked_and_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(BUILDERS, Words, WordsBuilder)
    monkeypatch.setattr(Assignment, "words", words, raising=False)
    with opened(tmp_path, "convex = {'hinge', 'square'}", "assignment.words('convex')") as grader:
        assert share(grader.one("convex")) == 1
        result = grader.one("convex", "convex = {'hinge'}")
    assert share(result) == 0.5 and "Some words are wrong." in result.reason

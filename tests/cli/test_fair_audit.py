"""The audit finds checks that are unfair, and tells equivalent mutants from missed ones."""

from grader.authoring.audit.audit import Audit
from grader.exercises.course.layout import Course
from tests.judge.forms import course


def audit_of(folder, reference, checks):
    return Audit(Course.find(course(folder, reference, checks)).folders("hw"), 1, 1)


def test_a_check_that_needs_an_undeclared_rule_is_found(tmp_path):
    reference = 'def best(s):\n    """The place of the most."""\n    return np.argmax(s)'
    checks = """
        best = assignment.exercise("best", lambda d: d.floats(d.size("N")), large=20%s)
        @best.sanity
        def first(f):
            assert f(np.ones(3)) == 0
    """
    (finding,) = audit_of(tmp_path / "a", reference, checks % "").right_answers(1).findings
    assert "with other winners of ties loses marks in best" in finding
    assert not audit_of(tmp_path / "b", reference, checks % ", ties=True").right_answers(1).findings


def test_only_mutants_that_can_differ_are_reported(tmp_path):
    reference = 'def far(a, b):\n    """Distance."""\n    return np.abs(a) * (a - b) ** 2'
    checks = 'assignment.exercise("far", lambda d: (d.uniform(3), d.uniform(3)), large=20)'
    section = audit_of(tmp_path, reference, checks).mutants()
    (finding,) = section.findings
    assert "of the other sign" in finding and "+ return a * (a - b) ** 2" in finding
    assert "1 equivalent" in section.summary

"""Each template of `grade new`, from the build to the kit."""

import pytest

from grader.authoring.audit.audit import Audit
from grader.authoring.release import packing
from grader.authoring.release.scaffold import add_assignment
from grader.cli.authoring import FORMS
from grader.exercises.course.layout import ENGINE, Course
from tests.support.grading import write


def test_every_template_is_offered():
    assert set(FORMS) == {
        path.name for path in (ENGINE / "authoring/release/templates/new").iterdir()
    }


@pytest.mark.parametrize("form", [form for form in FORMS if form != "function"])
@pytest.mark.slow
def test_a_template_builds_passes_its_audit_and_is_released(form, tmp_path, monkeypatch):
    """test_authoring.py takes the default form through the command itself."""
    if form in ("torch", "pandas"):
        pytest.importorskip(form)
    monkeypatch.setattr(packing, "engine_wheel", lambda: {"engine.whl": b""})
    monkeypatch.setattr(packing, "standalone", lambda notebook, *rest: notebook)
    course = Course(write(tmp_path, {"course.toml": "seed = 5"}))
    add_assignment(course, "hw", form)
    audit = Audit(course.folders("hw"), 5, jobs=1)
    for section in (audit.empty_answers(), audit.known_mistakes(), audit.mutants(every=8)):
        assert not section.findings
    assert "cases.bin" in packing.student_kit(course, "hw")

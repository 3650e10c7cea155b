"""The class that `grade demo` writes."""

from grader.authoring.audit.simulate import write_class
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.submissions.questions import find_answers


def test_it_answers_the_written_question_in_scripts_and_notebooks(tmp_path):
    loaded = LoadedAssignment(Course.find().folders("generalization"))
    write_class(loaded, tmp_path, 12)
    questions = list(loaded.assignment.questions.values())
    answers = {
        path.name: find_answers(questions, {path.name: path.read_bytes()}, path.name)[
            "honest_error"
        ]
        for path in tmp_path.iterdir()
    }
    assert [name for name, answer in answers.items() if not answer.passages] == ["simulated-07.py"]
    assert len({answer.digest for answer in answers.values()}) > 4

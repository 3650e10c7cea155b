import pytest

from grader.data.results.summary import summarise
from grader.gradebook.book import Gradebook
from tests.results.samples import OUTLINE


@pytest.fixture
def graded(tmp_path):
    """Writes the instructor's files, and returns the marks by student and the warnings."""

    def run(*results, **files):
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / f"{name}.{'txt' if name == 'deadline' else 'csv'}").write_bytes(data)
        book = Gradebook.load(tmp_path, OUTLINE)
        summaries = [summarise(r) for r in results]
        marks = {m.identity.student: m for m in book.marks(summaries)}
        book.expect(r.identity for r in results)
        assert [book.mark(s) for s in summaries] == [marks[r.student] for r in results]
        return marks, book.warnings

    return run

"""Takes rows that were graded by mistake out of a results folder."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from grader.data.results.store import Store
from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.marking.pipeline.regrade import left_over
from grader.reports.publish import page_path, republish


def remove_students(folder: Path, students: Sequence[str]) -> list[str]:
    """Removes all or none. Returns notices."""
    with Store.update(folder) as store:
        Gradebook.of(store)  # a bad overrides.csv stops this before anything is removed
        known = [summary.identity.student for summary in store.summaries()]
        for student in students:
            if student not in known:
                close = get_close_matches(student, known, 1)
                advice = f"Did you mean {close[0]}?" if close else "Use an id from grades.csv."
                raise UsageError(f"{folder} has no result for {student}. {advice}")
        for student in students:
            store.remove(student)
            page_path(folder, student).unlink(missing_ok=True)
        store.discard_unused_files()
        # What the last run said about these rows is no longer true.
        for key in ("cautions", "notices"):
            if note := store.get_note(key):
                text = note.decode()
                for student in students:
                    text = text.replace(left_over(student), "")
                store.put_note(key, text.encode())
        return republish(store)

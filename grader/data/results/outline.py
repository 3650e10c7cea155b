"""What a results folder knows about its assignment, so that it can be used without the course."""

from typing import Literal

from msgspec import Struct

from grader.data.results.model import Feedback

AnswerKind = Literal["text", "code", "file"]


class Question(Struct, frozen=True, omit_defaults=True):
    """A question marked by hand. `points` and the rubric are in the author's units."""

    name: str
    prompt: str = ""  # Markdown
    points: float = 1
    rubric: dict[str, float] = {}
    answer: AnswerKind = "text"
    # For a notebook that `grade build` did not write: the texts around the answer, and the
    # text that stands in its place until the student writes one.
    after: str = ""
    until: str = ""
    placeholder: str = ""

    @property
    def opening(self) -> str:
        return f"Question: `{self.name}`"

    @property
    def closing(self) -> str:
        return f"End of your answer to `{self.name}`."

    @property
    def invitation(self) -> str:
        if self.answer == "file":
            return f"Hand in a PDF or an image with `{self.name}` in its file name."
        return f"Write your {'code' if self.answer == 'code' else 'answer'} here."

    def cells(self, share: float) -> list[tuple[str, str]]:
        """The kind and text of its cells in a generated notebook. Intake looks for these texts."""
        blank = (
            ("code", f"# {self.invitation}")
            if self.answer == "code"
            else ("markdown", f"*{self.invitation}*")
        )
        heading = f"**{self.opening}** ({share:g} points)\n\n{self.prompt}".strip()
        return [("markdown", heading), blank, ("markdown", f"*{self.closing}*")]


class Outline(Struct, frozen=True):
    title: str
    points: dict[str, float]  # the points of each exercise and question, in order
    questions: dict[str, Question] = {}
    feedback: Feedback | None = None  # None in a folder from before outlines were kept
    simulated: bool = False
    dropped: tuple[str, ...] = ()  # exercises and questions that no longer count

    @property
    def exercises(self) -> dict[str, float]:
        """The points of what is graded automatically."""
        return {name: share for name, share in self.points.items() if name not in self.questions}

"""Tries each platform on a folder's entries, the least mistakable first."""

from grader.data.uploads.tree import Node
from grader.submissions.platforms import blackboard, brightspace, canvas, gradescope, moodle
from grader.submissions.platforms.download import Download

_READERS = (gradescope.read, moodle.read, blackboard.read, brightspace.read, canvas.read)


def recognise(nodes: list[Node]) -> Download | None:
    return next(filter(None, (read(nodes) for read in _READERS)), None)

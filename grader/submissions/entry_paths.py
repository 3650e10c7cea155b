"""A download's entries that are given as paths, as by `download/*` or for one late student."""

from collections import defaultdict
from pathlib import Path

from grader.data.uploads import names
from grader.data.uploads.tree import Node
from grader.errors import UsageError
from grader.submissions.layout import Layout, layout_of
from grader.submissions.platforms import canvas
from grader.submissions.platforms.recognise import recognise
from grader.text import one_line


def downloads_among(roots: dict[Path, Node]) -> tuple[dict[Path, Layout], dict[Path, Node]]:
    """A download for each folder that such paths lie in, under its first path; and the rest."""
    folders: dict[Path, dict[Node, Path]] = defaultdict(dict)
    for path, node in roots.items():
        folders[path.resolve().parent][node] = path
    downloads, rest = {}, dict(roots)
    for paths in folders.values():
        if not (download := recognise(list(paths))):
            continue
        others = set(download.rest)
        own = [node for node in paths if node not in others]
        if download.platform == "Canvas" and not canvas.is_unmistakable(own):
            continue
        if download.platform == "Blackboard" and not all(
            s.identity.name for s in download.students
        ):
            message = (
                f"{paths[own[0]]} is from Blackboard, where a receipt tells whose it is."
                " Give the attempt's .txt file too, or the whole download."
            )
            raise UsageError(one_line(message))
        paperwork = [node for node in download.rest if names.is_paperwork(node.name)]
        downloads[paths[own[0]]] = layout_of(download, paperwork)
        for node in (*own, *paperwork):
            del rest[paths[node]]
    return downloads, rest

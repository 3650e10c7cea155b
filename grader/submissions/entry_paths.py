"""A download's entries that are given as paths, as by `download/*` or for one late student."""

from collections import defaultdict
from pathlib import Path

from grader.data.uploads import names
from grader.data.uploads.tree import Node
from grader.platforms.known import platform_of, recognise
from grader.submissions.layout import Layout, layout_of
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
        first = one_line(str(paths[own[0]]))
        if not platform_of(download.platform).owns_paths(download, own, first):
            continue
        paperwork = [node for node in download.rest if names.is_paperwork(node.name)]
        downloads[paths[own[0]]] = layout_of(download, paperwork)
        for node in (*own, *paperwork):
            del rest[paths[node]]
    return downloads, rest

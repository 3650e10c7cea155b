"""Says which exercises a file answers, so that intake can choose among a student's files."""

from collections.abc import Collection

from grader.data.source.code import Code
from grader.data.source.modules import Modules

_LONGEST_PARSED = 300_000  # characters; intake runs in the grader's process, with no time limit


def progress(code: Code, targets: Collection[str]) -> dict[str, bool]:
    """For each exercise that is defined, whether some definition of it is more than a stub."""
    texts = [cell.text for source in (code.main, *code.helpers) for cell in source.cells]
    names = {target: target.rpartition(":")[2].partition(".")[0] for target in targets}
    mentioned = [target for target, name in names.items() if any(name in text for text in texts)]
    if not mentioned or sum(map(len, texts)) > _LONGEST_PARSED:
        return dict.fromkeys(mentioned, True)
    modules = Modules(code)
    found = {t: [each for each in modules.definitions(t) if not each.is_import] for t in mentioned}
    return {t: any(modules.has_work(t, s) for s in found[t]) for t in mentioned if found[t]}

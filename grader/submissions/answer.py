"""Picks the answer in one submission, and says why."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.data.source.code import Code, Source
from grader.data.source.progress import progress
from grader.data.uploads import names, tree
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.data.uploads.tree import File, Node
from grader.exercises.course.answer_spec import AnswerSpec
from grader.platforms.known import platform_of, recognise
from grader.submissions.companions import imported_paths
from grader.submissions.contents import read_cells
from grader.submissions.packages import is_part_of
from grader.submissions.search import AnswerSearch, Candidate, parts_of
from grader.submissions.submission import Submission
from grader.text import one_line


def read_submission(node: Node, spec: AnswerSpec, name_encoding: str | None) -> Submission:
    """Never raises: one student's files must not stop the class."""
    try:
        if isinstance(node, File) and tree.is_code(node) and not spec.handed_out:
            cells = read_cells(node, Budget(), spec.needs_prose)
            return submission_of(Code(Source(node.name, cells)), spec=spec)
        return _choose(AnswerSearch(spec, name_encoding).run(node))
    except Refused as error:
        return refusal(str(error))
    except Unreadable as error:
        return refusal(f"{node.name} {error}.")
    except Exception as error:
        return refusal(f"The files could not be read ({type(error).__name__}: {error}).")


def refusal(problem: str) -> Submission:
    return Submission(problem=one_line(problem))


def submission_of(
    code: Code, notes: Sequence[str] = (), spec: AnswerSpec | None = None
) -> Submission:
    if not (code.package or any(cell.text.strip() for cell in code.main.cells)):
        return refusal(f"{code.main.path} holds no code.")
    if spec and spec.starters:
        code = replace(code, starters=spec.starters)
    return Submission(code, notes=tuple(map(one_line, notes)))


def listing(items: Sequence[str], separator: str = ", ") -> str:
    more = f" (and {len(items) - 5:,} more)" if len(items) > 5 else ""
    return separator.join(items[:5]) + more


def best_of(search: AnswerSearch) -> Candidate:
    """The first in name order among those that rank highest."""

    def rank(candidate: Candidate) -> tuple[int, ...]:
        own = len(candidate.worked)
        work = own + len(_borrowed(candidate, search))
        copy = names.original(candidate.file.name)[1]
        return (
            work > 0,
            candidate.named,
            work,
            own,
            len(candidate.defined),
            -len(candidate.home),
            copy == 0,
            copy,
            names.suffix(candidate.file.name) == ".py",
            candidate.file.name == f"{search.spec.assignment}.py",
        )

    return max(search.candidates, key=rank) if search.candidates[1:] else search.candidates[0]


def _borrowed(candidate: Candidate, search: AnswerSearch) -> set[str]:
    """Exercises that a file named after the assignment takes from the student's own modules."""
    missing = set(search.spec.exercises) - set(candidate.defined)
    if not (missing and candidate.named):
        return set()
    code = replace(search.code_of(candidate)[0], starters=search.spec.starters)
    defined = progress(code, missing)
    return {name for name, has_work in defined.items() if has_work}


def _choose(search: AnswerSearch) -> Submission:
    candidates, failures = search.candidates, search.failures
    if not candidates:
        found = f"only {listing(search.others)}" if search.others else "no files"
        raise Refused(listing(failures, " ") or f"No Python code was handed in: found {found}.")
    if (package := search.package()) and not _work_is_elsewhere(package[0], search):
        for candidate in candidates:
            if is_part_of(search.spec, candidate.file.name):
                _refuse_a_whole_class(candidate)
        return submission_of(*package, search.spec)
    best = best_of(search)
    if candidates[1:] and sum(bool(candidate.worked) for candidate in candidates) > 1:
        _refuse_a_whole_class(best)
    code, broken = search.code_of(best)
    if (failures or candidates[1:]) and not (best.worked or _borrowed(best, search)):
        if failures:  # the work is probably in the unreadable file, beside an untouched stub
            raise Refused(listing(failures, " "))
        if len(candidates) > 1 and not (best.defined or best.named):
            paths = [candidate.source.path for candidate in candidates]
            raise Refused(f"No file defines any of the exercises: found {listing(paths)}.")
    notes = _explain(best, code, search)
    if unread := list(dict.fromkeys(failures + broken)):
        notes.append(f"Not read: {listing(unread, ' ')}")
    return submission_of(code, notes, search.spec)


def _work_is_elsewhere(package: Code, search: AnswerSearch) -> bool:
    """Whether the package is untouched, and a script or a notebook beside it has the answers."""
    spec = search.spec
    if any(progress(replace(package, starters=spec.starters), spec.exercises).values()):
        return False
    return any(not is_part_of(spec, each.file.name) and each.worked for each in search.candidates)


def _refuse_a_whole_class(best: Candidate) -> None:
    for folder, name in zip(best.home, (*parts_of(best.home), best.file.name)):
        download = recognise(folder.children())
        if not download or any(node.name == name for node in download.rest):
            continue
        if len(students := download.students) > 1:
            site = platform_of(download.platform).name
            raise Refused(
                f"This is a {site} download with {len(students):,} students, not one"
                " submission. Name it as a path of its own, without --single."
            )


def _explain(best: Candidate, code: Code, search: AnswerSearch) -> list[str]:
    others = [
        other
        for other in search.candidates
        if other is not best and (other.worked or other.named and not best.named)
    ]
    used = imported_paths(code) if others else []
    rivals = [f"{o.source.path} ({len(o.worked)})" for o in others if o.source.path not in used]
    if rivals:
        return [
            f"Graded {best.source.path}, with work on {len(best.worked)} of"
            f" {len(search.spec.exercises)} exercises, and not {listing(rivals)}. A file named"
            " after the assignment comes first if it holds any work, then the one with most work."
        ]
    if search.spec.handed_out:
        return [f"Graded {best.source.path}, as no file that was handed out holds any work."]
    if not best.named:
        return [f"Graded {best.source.path}, as no file is named {search.spec.assignment}.py."]
    return []

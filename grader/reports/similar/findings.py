"""Compares the students of a results folder with each other, and with the bundled answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.data.results.attempt import Attempt
from grader.data.results.model import Identity, SubmissionResult
from grader.data.results.store import Store
from grader.data.source.code import Code
from grader.errors import UsageError
from grader.exercises.course.answer_spec import AnswerSpec
from grader.gradebook.book import some_of
from grader.reports.publish import course_of
from grader.reports.similar.bundled import COPIED, bundled_answers
from grader.reports.similar.features import (
    MISTAKE,
    MOST_CHARACTERS,
    OTHER,
    SHAPE,
    Feature,
    features_of,
    is_cut,
    phrases_of,
    size_of,
)
from grader.reports.similar.pairs import ClassComparison, Pair
from grader.submissions.document import read_document
from grader.submissions.files import read_file

_BUNDLED = "\0"  # starts a bundled answer's name among the students' ids, where none can have it


class BundledCopy(NamedTuple):
    student: str
    answer: str  # the file's path in the bundled course
    share: float  # of that file's code
    shared: frozenset[Feature]


class Findings(Struct):
    exercises: frozenset[str]
    starter: list[Code]
    answers: dict[str, Code]  # the bundled ones
    students: dict[str, Identity] = {}  # those who were compared
    code: dict[str, Code] = {}
    texts: dict[str, dict[str, str]] = {}  # the written answers, by student and question
    earlier: dict[str, tuple[Path, str]] = {}  # other years' students: the folder and the id there
    threshold: float = 0
    pairs: list[Pair] = []
    bundled: list[BundledCopy] = []
    notices: list[str] = []


def find_copies(store: Store, earlier: Sequence[Path] = ()) -> Findings:
    """`earlier` has the results folders of other years. They are not compared with each other."""
    # An exercise named as `Model.fit` or `layers.relu` is in the definition of one of those names.
    exercises = frozenset(part for name in store.outline().exercises for part in name.split("."))
    starter = _starter_code(store, exercises)
    found = Findings(exercises, starter, bundled_answers(store.assignment, exercises))
    given = {feature for code in starter for feature, _ in features_of(code, exercises)}
    questions = store.outline().questions.values()
    given |= {phrase for each in questions for phrase in phrases_of(each.name, each.prompt)}

    def own_features(code: Code) -> set[Feature]:
        return {feature for feature, _ in features_of(code, exercises)} - given

    work, not_kept = {}, []
    for student, source, result in _submissions(store, earlier):
        if source is not store:
            found.earlier[student] = source.folder, result.student
        if code := source.code(result.student):
            found.students[student], found.code[student] = result.identity, code
            texts = found.texts[student] = dict(_written_answers(source, result.student))
            keys = ((e.name, e.behaviour or e.mistake) for e in result.exercises)
            work[student] = own_features(code) | {Feature(n, MISTAKE, k) for n, k in keys if k}
            work[student].update(*(phrases_of(*each) - given for each in texts.items()))
        elif not result.problem:
            not_kept.append(student)
    if not_kept and not work:
        raise UsageError(
            f"{store.folder} does not hold the students' code, as an earlier lossgrade wrote it. "
            "Run `grade run` on the download again, with this folder as --out."
        )
    _compare(found, work, {name: own_features(code) for name, code in found.answers.items()})
    if not_kept:
        found.notices.append(f"Grade these again, as their code was not kept: {some_of(not_kept)}.")
    if cut := [student for student, code in found.code.items() if is_cut(code)]:
        limit = f"{MOST_CHARACTERS:,} characters"
        found.notices.append(f"Only the first {limit} of these were compared: {some_of(cut)}.")
    if not starter:
        found.notices.append("The course's starter code was not found, so it may count as shared.")
    return found


def _compare(
    found: Findings, work: dict[str, set[Feature]], public: dict[str, set[Feature]]
) -> None:
    """Fills in the likely copies: of classmates' `work`, and of the `public` answers."""
    # As classmates, the bundled answers also reveal a copy of only some of their exercises.
    comparison = ClassComparison(work | {_BUNDLED + name: each for name, each in public.items()})
    pairs, others, found.threshold = comparison.likely_copies(), found.earlier, comparison.threshold
    partly = {p.students[1] for p in pairs if p.students[0].startswith(_BUNDLED)}
    found.bundled = _bundled_copies({s: work[s] for s in work.keys() - others}, public, partly)
    # Two copies of a public answer say nothing about each other, unless they changed it alike.
    copied = {copy.student: copy.answer for copy in found.bundled}
    found.pairs = [
        pair
        for pair in pairs
        for a, b in [pair.students]
        if a in work and not (a in others and b in others)
        if not (a in copied and copied[a] == copied.get(b))
        or pair.written
        or any(match.others == 0 and match.part in found.exercises for match in pair.matches)
    ]


def _submissions(
    store: Store, earlier: Sequence[Path]
) -> Iterator[tuple[str, Store, SubmissionResult]]:
    """Another year's student is named with their folder, since ids may be used again."""
    for result in store.results():
        yield result.student, store, result
    for folder in earlier:
        with Store.read(folder) as other:
            for result in other.results():
                yield f"{folder.as_posix()}/{result.student}", other, result


def _written_answers(store: Store, student: str) -> Iterator[tuple[str, str]]:
    attempt = store.attempt(student) or Attempt()
    for question, answer in attempt.answers.items():
        if answer.passages and (file := attempt.file(answer.file)):
            cells = {c.number: c for c in read_document(file.path, store.content(file))}
            parts = ((cells[part.cell], part) for part in answer.passages if part.cell in cells)
            texts = (c.text[p.start : p.end] for c, p in parts if c.kind != "code" or not c.number)
            yield question, "\n".join(texts)[:MOST_CHARACTERS]


def _starter_code(store: Store, exercises: Collection[str]) -> list[Code]:
    """The scripts and notebooks that the course gives to everyone. They are read, not run."""
    try:
        folder = course_of(store).folders(store.assignment).public
    except UsageError:
        return []
    spec = AnswerSpec(store.assignment, tuple(exercises))
    paths = [path for path in sorted(folder.rglob("*")) if path.suffix in (".py", ".ipynb")]
    read = (read_file(path, spec).code for path in paths if path.name != "checks.py")
    return [code for code in read if code]


def _bundled_copies(
    work: Mapping[str, set[Feature]], public: Mapping[str, set[Feature]], partly: Collection[str]
) -> list[BundledCopy]:
    """Who has most of a public answer. Rarity is ignored, since many may copy the same file."""
    shapes = {
        name: {f: size_of(f.key) for f in features if f.kind == SHAPE and f.part != OTHER}
        for name, features in public.items()
    }
    copies = []
    for student, own in work.items():
        shares = {
            name: sum(size for f, size in sizes.items() if f in own) / sum(sizes.values())
            for name, sizes in shapes.items()
            if sizes
        }
        name = max(shares, key=shares.__getitem__, default="")
        if name and (shares[name] >= COPIED or student in partly):
            share = round(shares[name], 2)
            copies.append(BundledCopy(student, name, share, frozenset(own & public[name])))
    return sorted(copies, key=lambda copy: (-copy.share, copy.student))

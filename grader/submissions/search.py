"""Walks through one submission and reads every file that could be the answer."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from grader.data.source.code import Code, Source
from grader.data.source.progress import progress
from grader.data.uploads import limits, names, tree
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.data.uploads.tree import File, Folder, Node
from grader.exercises.course.answer_spec import AnswerSpec
from grader.submissions.companions import with_companions
from grader.submissions.contents import read_cells
from grader.submissions.packages import read_package
from grader.submissions.zips import open_zip

Trail = tuple[Folder, ...]  # from the submission's root down to a folder
_DISGUISED = re.compile(r"\.(py|ipynb)\.", re.IGNORECASE)


@dataclass
class Candidate:
    source: Source
    file: File
    home: Trail
    named: bool  # after the assignment
    spec: AnswerSpec

    @cached_property
    def defined(self) -> dict[str, bool]:
        """See `progress`. It parses the file, so it is asked only where there is a choice."""
        return progress(Code(self.source, starters=self.spec.starters), self.spec.exercises)

    @property
    def worked(self) -> set[str]:
        return {name for name, has_work in self.defined.items() if has_work}


@dataclass
class AnswerSearch:
    spec: AnswerSpec
    name_encoding: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # a sentence for each unreadable file
    others: list[str] = field(default_factory=list)  # paths of files that are not code
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        self._files: dict[str, File] = {}
        self._cells = cache(
            partial(read_cells, budget=self.budget, with_prose=self.spec.needs_prose)
        )
        self._unlikely: list[tuple[File, Trail]] = []

    def run(self, node: Node) -> "AnswerSearch":
        try:
            if tree.is_zip(node) and isinstance(node, File):
                self._walk((open_zip(node, self.budget, self.name_encoding),), 1)
            else:
                self._walk((node if isinstance(node, Folder) else Folder.of([node]),), 0)
        except Unreadable as error:
            self.failures.append(f"{node.name} {error}.")
        if self._unlikely and not any(candidate.worked for candidate in self.candidates):
            for file, home in self._unlikely[:50]:
                self._consider(file, home, doubtful=True)
        return self

    def code_of(self, candidate: Candidate) -> tuple[Code, list[str]]:
        """The candidate with the other files, and why any could not be read."""
        return with_companions(candidate.source, self._files, self._cells)

    def package(self) -> tuple[Code, list[str]] | None:
        return read_package(self.spec, self._files, self._cells)

    def _walk(self, trail: Trail, zips: int) -> None:
        if len(trail) > limits.FOLDER_DEPTH:
            raise Refused(f"The submission is over the limit of {limits.FOLDER_DEPTH} levels.")
        nodes = trail[-1].children()
        self.budget.spend(len(nodes), "files and folders")
        for node in nodes:
            try:
                if isinstance(node, Folder):
                    self._walk((*trail, node), zips)
                elif not tree.is_zip(node):
                    self._sort(node, trail)
                elif zips < limits.ZIP_DEPTH:
                    self._walk((*trail, open_zip(node, self.budget, self.name_encoding)), zips + 1)
                else:
                    raise Unreadable(f"is over the limit of {zips} zips inside one another")
            except Unreadable as error:
                self.failures.append(f"{_path(trail, node)} {error}.")

    def _sort(self, file: File, home: Trail) -> None:
        self._files[_path(home, file)] = file
        suffix = names.suffix(file.name)
        if suffix in names.CODE and file.name not in names.KIT_FILES:
            self._consider(file, home, doubtful=False)
        elif suffix in names.OTHER_ARCHIVES:
            raise Unreadable(f"is a {suffix} archive, which cannot be opened; hand in a .zip")
        elif file.link:
            raise Unreadable(tree.LINK)
        else:
            self.others.append(_path(home, file))
            if suffix not in names.DISGUISES:
                return
            if suffix not in names.MARKDOWN and (
                _DISGUISED.search(file.name) or self._is_named(file)
            ):
                self._consider(file, home, doubtful=True)
            else:
                self._unlikely.append((file, home))

    def _consider(self, file: File, home: Trail, doubtful: bool) -> None:
        """A doubtful file counts only if it defines an exercise."""
        path = _path(home, file)
        try:
            cells = self._cells(file)
        except Unreadable as error:
            if not doubtful or _DISGUISED.search(file.name):
                self.failures.append(f"{path} {error}.")
            return
        found = Candidate(Source(path, cells), file, home, self._is_named(file), self.spec)
        if not doubtful or found.defined:
            self.candidates.append(found)

    def _is_named(self, file: File) -> bool:
        assignment = self.spec.assignment
        return names.fold(assignment) in (
            names.fold(names.stem(file.name)),
            names.original(file.name)[0],
        )


def parts_of(trail: Trail) -> tuple[str, ...]:
    return tuple(folder.name for folder in trail[1:])


def _path(trail: Trail, node: Node) -> str:
    return "/".join((*parts_of(trail), node.name))

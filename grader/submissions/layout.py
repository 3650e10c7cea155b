"""Decides whether a folder or zip is a platform's download, one submission or a class."""

from dataclasses import dataclass, field
from functools import partial
from itertools import islice, takewhile
from typing import Literal

from grader.data.results.model import Identity
from grader.data.uploads import limits, names, tree
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.data.uploads.tree import File, Folder, Node
from grader.errors import UsageError
from grader.exercises.course.answer_spec import AnswerSpec
from grader.platforms.download import Download, DownloadedStudent
from grader.platforms.known import platform_of, recognise
from grader.submissions.answer import best_of
from grader.submissions.companions import files_in, imported_paths, with_companions
from grader.submissions.contents import read_cells
from grader.submissions.packages import is_part_of
from grader.submissions.search import AnswerSearch
from grader.submissions.zips import open_zip
from grader.text import one_line

Mode = Literal["auto", "single", "class"]

_DOCUMENTS = (".pdf", ".doc", ".docx", ".html")
_NO_ONE = ("src", "code", "submission", "submissions", "class", "students", "assignment")


@dataclass
class Layout:
    students: list[DownloadedStudent]
    kind: str | None = None  # such as "a Canvas download"; None for one submission
    skipped: list[str] = field(default_factory=list)


def id_of(node: Node) -> str:
    return names.stem(node.name) if isinstance(node, File) else node.name


def layout_of(download: Download, beside: list[Node]) -> Layout:
    plain = _class_of(beside)
    kind = f"a {platform_of(download.platform).name} download"
    return Layout(download.students + plain.students, kind, plain.skipped)


@dataclass(frozen=True)
class Reader:
    spec: AnswerSpec
    mode: Mode
    name_encoding: str | None

    def layout(self, root: Node) -> Layout:
        """Raises Unreadable if `root` cannot be opened."""
        if self.mode == "single" or not _is_container(root):
            return Layout([_student(root)])
        skipped: list[str] = []
        layout = self._unwrap(root, skipped)
        if layout.kind:
            layout.skipped += skipped
        return layout

    def _unwrap(self, root: Node, skipped: list[str]) -> Layout:
        nodes = self._open(root)
        wrappers: list[Node] = []
        while not (download := recognise(nodes)):
            if (wrappers or self.mode == "auto") and self._is_one_package(root, wrappers, nodes):
                return self._lone(root, wrappers)
            plain = _class_of(nodes)
            if len(plain.students) != 1 or not _is_container(plain.students[0].files):
                if (wrappers or self.mode == "auto") and self._is_one(root, wrappers, nodes):
                    return self._lone(root, wrappers)
                self._refuse_sections(root, plain)
                return plain
            skipped += plain.skipped
            wrappers.append(plain.students[0].files)
            zips = sum(map(tree.is_zip, wrappers))
            try:
                if zips > limits.ZIP_DEPTH or len(wrappers) > limits.FOLDER_DEPTH:
                    raise Unreadable
                nodes = self._open(wrappers[-1])
            except Unreadable:  # reading it as a submission gives the cause
                return self._lone(root, wrappers)
        return layout_of(download, download.rest)

    def _open(self, node: Node) -> list[Node]:
        if isinstance(node, File):
            node = open_zip(node, Budget(), self.name_encoding, limits.CLASS_INDEX_BYTES)
        return node.children()

    def _owner(self, root: Node, wrappers: list[Node]) -> Node | None:
        """The outermost wrapping folder whose name could be a student's."""
        common = (*_NO_ONE, names.fold(self.spec.assignment), names.fold(id_of(root)))
        return next((node for node in wrappers if names.fold(id_of(node)) not in common), None)

    def _lone(self, root: Node, wrappers: list[Node]) -> Layout:
        student = _student(self._owner(root, wrappers) or root)
        return Layout([student], "a class" if self.mode == "class" else None)

    def _is_one(self, root: Node, wrappers: list[Node], nodes: list[Node]) -> bool:
        assignment = names.fold(self.spec.assignment)
        code = [n for n in nodes if tree.is_code(n) and n.name not in names.KIT_FILES]
        answers = [n for n in code if names.fold(names.stem(n.name)) == assignment]
        if not answers:  # a lone student's folder holds one answer, with its helpers and data
            if not self._owner(root, wrappers) or len(code) > 20:
                return False
            used = self._used_by(code, nodes)
            rest = [n for n in nodes if n.name not in used and not _is_paperwork(n)]
            if len(nodes) < 2 or not rest:
                return True
            is_answer = self._holds_package if self.spec.handed_out else self._is_submission
            found = len(list(islice(filter(is_answer, rest), 2))) + bool(used)
            return found == 1 and not any(map(self._may_be_a_classmates, rest))
        used = self._used_by(answers, nodes) | {*names.KIT_FILES, *(n.name for n in answers)}
        return self._has_no_rival(root, answers[0], [n for n in nodes if n.name not in used])

    def _is_one_package(self, root: Node, wrappers: list[Node], nodes: list[Node]) -> bool:
        parts = [node for node in nodes if is_part_of(self.spec, node.name)]
        if not (parts and self.spec.handed_out):
            return False
        given = {name for each in self.spec.handed_out.helpers for name in each.path.split("/")}
        given.update(self.spec.handed_out.main.path.split("/"))
        others = [n for n in nodes if _is_container(n) and n not in parts and n.name not in given]
        if self._owner(root, wrappers):  # a student's own scripts may define the same names
            others = list(filter(self._holds_package, others))
        return self._has_no_rival(root, parts[0], others)

    def _has_no_rival(self, root: Node, answer: Node, others: list[Node]) -> bool:
        rival = next(filter(self._is_submission, others), None)
        if rival and self.mode == "auto":
            message = (
                f"{root.name} holds {answer.name} beside {rival.name}, which looks like"
                " another submission. Add --single if this is one student's work, or --class."
            )
            raise UsageError(one_line(message))
        return not rival

    def _refuse_sections(self, root: Node, layout: Layout) -> None:
        """Sections hold different students, whereas students' repositories share a layout."""
        folders = [student.files for student in layout.students] if self.mode == "auto" else []
        classes = list(takewhile(bool, map(self._students_in, folders)))
        if 0 < len(folders) == len(classes) and not set.intersection(*classes):
            message = (
                f"Each entry in {root.name}, such as {folders[0].name}, holds several submissions."
                " Name each as a path if they are classes, or add --class if they are students."
            )
            raise UsageError(one_line(message))

    def _students_in(self, node: Node) -> set[str]:
        """Its first two, if it looks like a class."""
        try:
            nodes = self._open(node) if _is_container(node) else []
            if len(nodes) == 1 and _is_container(nodes[0]):
                nodes = self._open(nodes[0])
        except Unreadable:
            return set()
        entries = {names.original(each.name)[0]: each for each in nodes}
        if names.fold(self.spec.assignment) in entries:
            return set()
        if any(is_part_of(self.spec, each.name) for each in nodes):
            return set()
        found = set(islice((name for name in entries if self._is_submission(entries[name])), 2))
        return found if len(found) == 2 else set()

    def _used_by(self, files: list[Node], nodes: list[Node]) -> set[str]:
        """The names among `nodes` of the best of `files` and of what it imports."""
        try:
            search = AnswerSearch(self.spec).run(Folder.of(files))
            if not search.candidates:
                return set()
            main, cells_of = best_of(search).source, partial(read_cells, budget=Budget())
            code, _ = with_companions(main, files_in(Folder.of(nodes)), cells_of)
        except Refused:
            return set()
        return {path.split("/")[0] for path in imported_paths(code)}

    def _may_be_a_classmates(self, node: Node) -> bool:
        """Where students hand in one file, some hand in a document by mistake."""
        is_document = names.suffix(node.name) in _DOCUMENTS and not self.spec.handed_out
        return isinstance(node, File) and (is_document or tree.may_hold_code(node))

    def _holds_package(self, node: Node) -> bool:
        try:
            return AnswerSearch(self.spec, self.name_encoding).run(node).package() is not None
        except Refused:
            return True  # it is there, and cannot be read

    def _is_submission(self, node: Node) -> bool:
        try:
            search = AnswerSearch(self.spec, self.name_encoding)
            return tree.may_hold_code(node) and any(c.defined for c in search.run(node).candidates)
        except Refused:
            return False


def _is_container(node: Node) -> bool:
    return isinstance(node, Folder) or tree.is_zip(node)


def _is_paperwork(node: Node) -> bool:
    return isinstance(node, File) and names.is_paperwork(node.name) and not tree.is_code(node)


def _student(node: Node) -> DownloadedStudent:
    return DownloadedStudent(Identity(id_of(node)), node, longer_ids=(node.name,))


def _class_of(nodes: list[Node]) -> Layout:
    layout = Layout([], "a class")
    for node in nodes:
        if _is_paperwork(node):
            layout.skipped.append(one_line(f"{node.name} is not a submission."))
        else:
            layout.students.append(_student(node))
    return layout

"""Tells which records are about the same student, and never picks between two."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from enum import IntEnum
from functools import lru_cache

from msgspec import Struct

from grader.data.results.model import Identity
from grader.data.tables.table import TablePlace, squash
from grader.platforms.known import platform_of

_REMEMBERED = 20_000  # a term looks the same people up for each assignment


class Person(Struct, frozen=True):
    ids: tuple[str, ...]  # student numbers, usernames and email addresses
    name: str = ""
    platform: str = ""
    number: str = ""  # the platform's own
    group: str = ""
    anonymous_as: str = ""  # a sheet's word for "Participant"
    submitted_at: str = ""  # where the sheet is for one assignment, and says so

    @classmethod
    def of(cls, who: Identity) -> "Person":
        ids = tuple(filter(None, (who.student, *who.aliases, who.email)))
        if platform_of(who.platform).is_own_number(who.student):
            return cls(ids[1:], who.name, who.platform, who.student, who.group)
        return cls(ids, who.name, group=who.group)

    @property
    def label(self) -> str:
        return self.number or next(iter(self.ids), self.name)

    @property
    def renumbered(self) -> bool:
        """Whether the platform's numbers hold for one assignment only."""
        return platform_of(self.platform).renumbers

    @property
    def email(self) -> str:
        return next((i for i in self.ids if "@" in i), "")

    def __str__(self) -> str:
        return self.label if self.name in ("", self.label) else f"{self.label} ({self.name})"


class IdentityEvidence(IntEnum):
    """Strongest first."""

    NUMBER = 0
    ID = 1
    SIMILAR_ID = 2  # but for case, leading zeros or an email's domain
    NAME = 3
    GROUP = 4


class Directory:
    """Looks a student up among the rows of a table."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self._index: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, person in enumerate(people):
            keys = {("number", person.platform + person.number), ("group", squash(person.group))}
            keys |= {("name", name) for name in _spellings(person)}
            for i in person.ids:
                keys |= {("id", i), ("loose", _loose(i)), ("mailbox", _mailbox(i))}
            for key in keys:
                if key[1]:
                    self._index[key].append(row)

    def candidates(self, person: Person) -> dict[int, IdentityEvidence]:
        """Every row that may be this student."""
        found: dict[int, IdentityEvidence] = {}
        for evidence, row in self._search(person) if self.people else ():
            found[row] = min(evidence, found.get(row, evidence))
        return found

    def rows_of(self, person: Person) -> dict[int, IdentityEvidence]:
        """The likeliest rows. Several are a tie, unless they are a group's members."""
        found = self.candidates(person)
        best = min(found.values(), default=None)
        return {row: evidence for row, evidence in found.items() if evidence is best}

    def _search(self, person: Person) -> Iterator[tuple[IdentityEvidence, int]]:
        def under(
            kind: str, key: str, evidence: IdentityEvidence
        ) -> list[tuple[IdentityEvidence, int]]:
            return [(evidence, row) for row in self._index.get((kind, key), ())]

        names = _spellings(person)
        if person.number:
            for hit in under("number", person.platform + person.number, IdentityEvidence.NUMBER):
                if not person.renumbered or self._is_participant(person, self.people[hit[1]]):
                    yield hit
            for hit in under("id", person.number, IdentityEvidence.ID):
                row = self.people[hit[1]]
                if not row.platform and _may_be_named(row, person):
                    yield hit
        for i in person.ids:
            yield from under("id", i, IdentityEvidence.ID)
            yield from under("loose", _loose(i), IdentityEvidence.SIMILAR_ID)
            yield from under("loose", _mailbox(i), IdentityEvidence.SIMILAR_ID)
            yield from under("mailbox", _loose(i), IdentityEvidence.SIMILAR_ID)
        for name in names:
            for hit in under("name", name, IdentityEvidence.NAME):
                if not _distinct(person, self.people[hit[1]]):
                    yield hit
        yield from under("group", squash(person.group or person.name), IdentityEvidence.GROUP)

    def _is_participant(self, person: Person, row: Person) -> bool:
        """A number may be a group's or a participant's, and a download does not say which."""
        if ("group", squash(person.name)) in self._index:
            return bool(row.name) and _may_be_named(row, person)
        anonymous = squash(own_names(person)[-1]) == squash(row.anonymous_as)
        return anonymous or _may_be_named(row, person)


def parse_id(text: str, place: TablePlace) -> str:
    """Without what platforms and spreadsheets wrap around an id."""
    text = unicodedata.normalize("NFC", text)
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        raise place.error(
            f"a spreadsheet has rounded the id {text}. Format the column as text and type it again."
        )
    wrapped = re.fullmatch(r"""="(.*)"|[#'](.*)|(\d+)[.,]0+""", text)
    return "".join(filter(None, wrapped.groups())) if wrapped else text


def _loose(identifier: str) -> str:
    identifier = unicodedata.normalize("NFKC", identifier).casefold()
    return identifier.lstrip("0") or "0" if identifier.isdigit() else identifier


def _mailbox(identifier: str) -> str:
    return _loose(identifier.partition("@")[0]) if "@" in identifier else ""


@lru_cache(_REMEMBERED)
def _spellings(person: Person) -> Set[str]:
    """With the family name first or last. A bare id may be a name, as a file's or a folder's is."""
    name = person.name or next((i for i in person.ids if not re.search(r"[\d@]", i)), "")
    words = [squash(word) for word in re.split(r"[\s,_]+", name)][:10]
    return {"".join(words[i:] + words[:i]) for i in range(len(words))} - {""}


def _may_be_named(row: Person, person: Person) -> bool:
    if not (person.name and row.name):
        return True
    return any(_spellings(row) & _spellings(Person((), name)) for name in own_names(person))


def own_names(person: Person) -> list[str]:
    return platform_of(person.platform).own_names(person.name)


def _distinct(a: Person, b: Person) -> bool:
    """Whether two namesakes have ids of one kind, which would have matched for one student."""
    if a.platform == b.platform and a.number and b.number and not a.renumbered:
        return True
    return not _kinds(a).isdisjoint(_kinds(b))


@lru_cache(_REMEMBERED)
def _kinds(person: Person) -> Set[str]:
    """An email's domain, or the pattern of an id such as s0042."""
    return {
        i.casefold().partition("@")[2] or re.sub(r"\d", "0", i.casefold())
        for i in person.ids
        if re.search(r"[\d@]", i)
    }

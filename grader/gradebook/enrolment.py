"""Works out whom each row of the roster, the overrides and the extensions is about."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.data.results.model import Identity
from grader.gradebook.deadline import Extension
from grader.gradebook.overrides import Override
from grader.gradebook.pairing import Pairing
from grader.gradebook.people import Directory, IdentityEvidence, Person


class Member(Struct):
    """A student who submitted, is on the roster, or both."""

    identity: Identity
    person: Person
    overrides: list[Override] = []
    extension: Extension | None = None
    attention: list[str] = []
    matched_by_name: bool = False
    seats: list[int] = []  # their positions on the roster; a group has several
    may_be: list[int] = []  # the positions that fit, where none is sure
    listed_as: str = ""  # the roster's id, which the student had while missing


class Enrolment:
    def __init__(self, roster: Directory, entries: Sequence[Override | Extension]) -> None:
        self._roster = roster
        self._entries = entries
        self.unapplied: list[str] = []  # rows that would change a mark; `whole` sets them
        self._named = Directory([Person((entry.student,)) for entry in entries])
        # Rows that contradict each other are refused now, before anything is graded.
        trial = {e.student: Member(Identity(e.student), Person(())) for e in entries}
        for entry in entries:
            _give(trial[entry.student], entry)

    def alone(self, who: Identity) -> Member:
        """As far as can be told without the rest of the class."""
        members, _ = self._submitters([who], [])
        self._hand_out(members)
        return members[0]

    def whole(self, identities: Sequence[Identity]) -> tuple[list[Member], list[Member], list[str]]:
        """Those who submitted, those who are missing, and warnings."""
        warnings: list[str] = []
        members, pairing = self._submitters(identities, warnings)
        taken = {who.student for who in identities}
        missing = []
        for row, person in enumerate(self._roster.people):
            if row not in pairing.claims:
                student = person.label
                if student in taken:
                    student += f" (roster entry {row + 1})"
                taken.add(student)
                who = Identity(student, platform=person.platform if person.number else "")
                missing.append(Member(_joined(who, person), person, seats=[row]))
        owners, self.unapplied = self._hand_out(members + missing), []
        for index, entry in enumerate(self._entries):
            if len(found := owners.get(index, [])) != 1:
                whom = " or ".join(m.identity.student for m in found)
                cause = f"may be {whom}" if found else "names nobody in this class"
                warnings.append(f"{entry.place}: {entry.student!r} {cause}. It was not applied.")
                # Without a roster, an extension may be for someone who has not handed in yet.
                if entry.decides if isinstance(entry, Override) else found or self._roster.people:
                    self.unapplied.append(f"{entry.place}: {entry.student!r} {cause}.")
        return members, missing, warnings

    def _submitters(
        self, identities: Sequence[Identity], warnings: list[str]
    ) -> tuple[list[Member], Pairing]:
        members = [Member(who, Person.of(who)) for who in identities]
        listed = self._roster.people
        pairing = Pairing([m.person for m in members], self._roster)
        for seat, claimants in pairing.claims.items():
            for index in claimants:
                members[index].seats.append(seat)
        for index, member in enumerate(members if listed else ()):
            doubt = ""
            if (row := pairing.row.get(index)) is not None:
                member.identity = _joined(member.identity, listed[row])
                member.person, member.listed_as = Person.of(member.identity), listed[row].label
                member.matched_by_name = pairing.evidence[index] is IdentityEvidence.NAME
                if others := [identities[i].student for i in pairing.claims[row] if i != index]:
                    doubt = f"Is the same student on the roster as {', '.join(others)}."
            elif index in pairing.unclear:
                member.may_be = pairing.unclear[index]
                rows = " or ".join(str(listed[row]) for row in member.may_be)
                doubt = f"May be {rows} on the roster. Add this submission's id to the right row."
                if all(row in pairing.claims for row in member.may_be):
                    doubt += " If it is a second copy, take one out with `grade remove`."
            elif index not in pairing.evidence:
                doubt = "Is not on the roster."
            if time := _listed_time(member, pairing.evidence.get(index), listed):
                member.identity = replace(member.identity, submitted_at=time)
            if doubt:
                member.attention.append(doubt)
                warnings.append(f"{member.identity.student}: {doubt}")
        return members, pairing

    def _hand_out(self, members: Sequence[Member]) -> dict[int, list[Member]]:
        """Gives each entry to the one student whom it names. Returns those it may name."""
        offers: dict[int, list[tuple[int, Member]]] = defaultdict(list)
        for member in members:
            for index, evidence in self._named.candidates(member.person).items():
                own = self._entries[index].student == member.identity.student
                offers[index].append((IdentityEvidence.NUMBER if own else evidence, member))
        owners = {}
        for index in sorted(offers):
            entry, best = self._entries[index], min(rank for rank, _ in offers[index])
            owners[index] = [member for rank, member in offers[index] if rank == best]
            if len(owners[index]) == 1:
                _give(owners[index][0], entry)
            else:
                for member in owners[index]:
                    member.attention.append(f"{entry.place} may be about this student. Use the id.")
        return owners


def _listed_time(
    member: Member, evidence: IdentityEvidence | None, listed: Sequence[Person]
) -> str:
    """A sheet that is matched by name or email may be another assignment's, with other times."""
    times = {listed[seat].submitted_at for seat in member.seats}
    sure = (
        evidence in (IdentityEvidence.NUMBER, IdentityEvidence.GROUP) and member.person.renumbered
    )
    return times.pop() if sure and len(times) == 1 and not member.identity.submitted_at else ""


def _joined(who: Identity, listed: Person) -> Identity:
    ids = (*who.aliases, *listed.ids)
    return replace(
        who,
        name=listed.name or who.name,
        email=who.email or listed.email,
        aliases=tuple(dict.fromkeys(i for i in ids if i != who.student)),
    )


def _give(member: Member, entry: Override | Extension) -> None:
    if isinstance(entry, Extension):
        earlier, member.extension = member.extension, entry
        if earlier and replace(earlier, place=entry.place, student=entry.student) != entry:
            path, line = earlier.place.path, f"line {earlier.place.line}"
            where = line if path == entry.place.path else f"{path}, {line},"
            raise entry.place.error(f"{where} has the same student. Keep one.")
        return
    for other in member.overrides:
        if replace(other, place=entry.place, student=entry.student) == entry:
            return
        if other.exercise == entry.exercise and other.decides and entry.decides:
            raise entry.place.error(
                f"line {other.place.line} also sets {entry.exercise or 'the total'} "
                f"for {member.identity.student}. Keep one."
            )
    member.overrides.append(entry)

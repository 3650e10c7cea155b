"""Sends final marks and feedback to a course site, and remembers what was sent."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec

from grader.data.results.attempt import digest_of
from grader.data.results.mark import Mark
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.gradebook.book import Gradebook, some_of
from grader.gradebook.pairing import Pairing
from grader.gradebook.people import Directory, IdentityEvidence, Person
from grader.gradebook.sent import record_sent
from grader.gradebook.term.settings import deadline_of
from grader.platforms.api import Connection, Outgoing, Participant, Posted, Sent, SiteRefusal
from grader.platforms.known import platform_of
from grader.platforms.pulled import Pulled
from grader.reports.lms.upload import scaled
from grader.reports.publish import StudentPages

_CHANGED = "their grade or feedback was changed on the site (--replace ID sends ours)"


class Delivery(NamedTuple):
    participant: Participant
    mark: Mark
    before: Posted
    outgoing: Outgoing

    @property
    def student(self) -> str:
        return self.participant.identity.student


class Push:
    """Making one only reads. `replace` names the students whose grade on the site may go."""

    def __init__(
        self, site: Connection, store: Store, pulled: Pulled, replace: Collection[str]
    ) -> None:
        if site.no_grades:
            raise UsageError(f"{site.title} {site.no_grades}, so no marks can be sent to it.")
        self._site, self._store, self._replace = site, store, replace
        self._pulled = {each.identity.student: each for each in pulled.participants}
        self._platform, self._rule = platform_of(pulled.address.platform), deadline_of(store.folder)
        self._files = StudentPages(store)
        self._sent = msgspec.json.decode(store.get_note("pushed") or b"{}", type=dict[str, Sent])
        self._left_out = defaultdict[str, list[str]](list)
        marked = Gradebook.of(store).marked(store, to_send=True)
        self.warnings = marked.warnings + marked.attention
        if site.no_files:
            self.warnings.append(f"{site.title} takes no feedback pages. {site.no_files}.")
        self._done = [mark for mark in marked.marks if mark.excused]
        self.deliveries = self._plan(marked.marks)

    def left_out(self) -> list[str]:
        """Says who has been left out since this was last called, and why."""
        causes, self._left_out = self._left_out, defaultdict(list)
        return [f"Left out, as {cause}: {some_of(ids, 50)}." for cause, ids in causes.items()]

    def send(self, deliveries: Iterable[Delivery]) -> int:
        """Returns how many the site confirmed."""
        count = 0
        try:
            for each in deliveries:
                try:
                    cause = self._deliver(each)
                except SiteRefusal as refusal:
                    cause = str(refusal)
                if cause:
                    self._left_out[cause].append(each.student)
                else:
                    self._done.append(each.mark)
                    count += 1
        finally:
            record_sent(self._store.folder, "uploaded", self._done)
            if not self._site.no_files:
                record_sent(self._store.folder, "returned", self._done)
        return count

    def _plan(self, marks: list[Mark]) -> list[Delivery]:
        planned, groups = [], defaultdict[str, set[float | None]](set)
        for participant, own in zip(self._site.participants, self._marks_of_each(marks)):
            student = participant.identity.student
            posted, grade = self._site.posted(student), None
            if cause := self._why_no_mark(own):
                self._left_out[cause].append(student)
            elif own:
                each = Delivery(participant, own[0], posted, self._outgoing(own[0]))
                sent, grade = self._sent.get(student, Sent()), each.outgoing.grade
                if sent.digest == each.outgoing.digest and posted.grade == grade:
                    self._done.append(each.mark)
                elif cause := self._why_not_final(each) or self._why_not_now(each, posted):
                    self._left_out[cause].append(student)
                    grade = None
                else:
                    planned.append(each)
            groups[posted.shared_by].add(grade)
        split = {group for group, grades in groups.items() if group and len(grades) > 1}
        if members := [each.student for each in planned if each.before.shared_by in split]:
            cause = "the site gives their group one grade, and not all of it can get the same"
            self._left_out[cause] = members
        return [each for each in planned if each.before.shared_by not in split]

    def _marks_of_each(self, marks: list[Mark]) -> list[list[Mark]]:
        """A name alone is never enough to send a grade by."""
        marks = [mark for mark in marks if mark.is_final or not mark.missing]
        listed = [each.identity for each in self._site.participants]
        people = [Person.of(who) for who in listed]
        pairing = Pairing([Person.of(mark.identity) for mark in marks], Directory(people))
        rows = {who.student: row for row, who in enumerate(listed)}
        own: list[list[Mark]] = [[] for _ in people]
        for index, mark in enumerate(marks):
            who, row = mark.identity, rows.get(mark.identity.student)
            by_id = pairing.evidence.get(index, IdentityEvidence.NAME) < IdentityEvidence.NAME
            if row is not None and (who.submitted_at or who.name == listed[row].name):
                own[row].append(mark)  # it was pulled under this id
            elif by_id and not mark.matched_by_name:
                own[pairing.row[index]].append(mark)
            else:
                self._left_out["the site lists nobody with their id"].append(mark.identity.student)
        return own

    def _why_no_mark(self, marks: list[Mark]) -> str:
        if len(marks) > 1:
            return "they have two results (take one out with `grade remove`)"
        if marks and marks[0].excused:
            return "they are excused (excuse them on the site too)"
        return "their mark is not final" if marks and marks[0].score is None else ""

    def _why_not_final(self, each: Delivery) -> str:
        now, standing = each.participant, each.mark.in_term
        then = self._pulled.get(each.student, Participant(now.identity))
        if (now.files, now.identity.extended_to) != (then.files, then.identity.extended_to):
            return "their work or deadline changed after the last `grade pull`"
        if (summary := self._store.summary(each.mark.identity.student)) and summary.kept:
            return "the grader failed on their newest work"
        if standing and standing.days_late and not standing.seats:
            return "they are late, and not known by name on the term's roster"
        if each.before.penalised and (self._rule.percent_per_day or self._rule.marked_late_percent):
            return "both the site and your own rule have a late penalty (turn one off)"
        return ""

    def _why_not_now(self, each: Delivery, posted: Posted) -> str:
        if cause := posted.obstacle or self._site.obstacle(each.student):
            return cause
        if each.student in self._replace:
            return ""
        sent = self._sent.get(each.student, Sent())
        ours = {*sent.grades, each.outgoing.grade}
        if sent.submitted_at != each.participant.identity.submitted_at:
            ours.add(None)  # a new attempt may start without a grade
        changed = posted.grade not in ours or self._site.has_others_feedback(each.student, sent)
        return _CHANGED if changed else ""

    def _outgoing(self, mark: Mark) -> Outgoing:
        most = self._site.maximum
        grade = scaled(mark.score or 0, mark, most)
        if self._platform.skips_extra_credit and grade > most:
            self.warnings.append(f"{mark.identity.student}: lowered to the site's maximum.")
            grade = most
        comment = "\n".join([f"Your mark is {grade:g} out of {most:g}.", *mark.adjustments])
        result = self._store.get(mark.identity.student)
        page = b"" if self._site.no_files else self._files.page(mark, result)
        content = f"{mark.identity.submitted_at} {comment}".encode() + page
        return Outgoing(grade, comment, page, digest_of(content))

    def _deliver(self, each: Delivery) -> str:
        """Returns why it failed. The grade is read first, since the preview may be old by now."""
        posted, new = self._site.posted(each.student, fresh=True), each.outgoing
        if posted != each.before and (posted.obstacle or posted.stamp or posted.grade != new.grade):
            return _CHANGED
        sent, when = self._sent.get(each.student, Sent()), each.participant.identity.submitted_at
        grades, comments = (posted.grade, new.grade), (*sent.comments, new.comment)
        self._remember(each.student, Sent(grades, comments, "", sent.stamp, when))
        self._site.send(each.student, new)
        posted = self._site.posted(each.student, fresh=True)
        if posted.grade != new.grade and not posted.obstacle:
            return "the site did not keep the grade"
        self._remember(
            each.student, Sent((new.grade,), (new.comment,), new.digest, posted.stamp, when)
        )
        return ""

    def _remember(self, student: str, sent: Sent) -> None:
        self._sent[student] = sent
        self._store.put_note("pushed", msgspec.json.encode(self._sent))

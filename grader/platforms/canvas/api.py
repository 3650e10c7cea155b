"""Canvas's REST API."""

import tempfile
from pathlib import Path
from typing import Any

from canvasapi.course import Course
from canvasapi.requester import Requester
from canvasapi.upload import Uploader
from msgspec.structs import replace

from grader.data.results.attempt import digest_of
from grader.data.results.model import Identity
from grader.errors import UsageError
from grader.platforms.api import (
    AssignmentAddress,
    Connection,
    Outgoing,
    Participant,
    Posted,
    SiteFile,
    SiteRefusal,
)
from grader.platforms.session import SiteSession

_INCLUDE = ["group", "submission_comments"]
_PAGE = "lossgrade-feedback-"


class CanvasConnection(Connection):
    def __init__(self, address: AssignmentAddress, session: SiteSession) -> None:
        self._session, session.bearer = session, True
        # The client never sees the token. It offers no other way to give it a session.
        self._requester = Requester(address.url, "")
        self._requester._session = session
        self._course = Course(self._requester, {"id": address.course})
        self._assignment = self._course.get_assignment(
            address.assignment, override_assignment_dates=False
        )
        about = vars(self._assignment)
        self.title, self.due = about["name"], about.get("due_at") or ""
        self.maximum = about.get("points_possible") or 0
        if about.get("anonymize_students"):
            raise UsageError(
                f"{self.title} is graded anonymously. Grade Canvas's download with `grade run`, "
                "or end anonymous grading."
            )
        if about.get("moderated_grading") and not about.get("grades_published"):
            self.no_grades = "is moderated"
        if about["grading_type"] in ("pass_fail", "not_graded") or not self.maximum:
            self.no_grades = "is not graded in points"
        self._deducts = self._has_late_policy()
        apart = about.get("grade_group_students_individually")
        shared = None if apart else about.get("group_category_id")
        # A grade goes to today's members, who need not be those that handed the work in.
        self._groups = {
            str(user["id"]): str(group.id)
            for group in (self._course.get_groups(include=["users"]) if shared else ())
            if group.group_category_id == shared
            for user in group.users
        }
        listed = self._assignment.get_submissions(include=_INCLUDE)
        self._submissions = {str(each.user_id): vars(each) for each in listed}
        self._urls: dict[str, str] = {}
        assigned = (who for who in self.roster() if who.student in self._submissions)
        self.participants = list(map(self._participant, assigned))

    def roster(self) -> list[Identity]:
        users = self._course.get_users(
            enrollment_type=["student"], enrollment_state=["active", "invited"], include=["email"]
        )
        return [
            Identity(
                str(user["id"]),
                user["name"],
                user.get("email") or "",
                "canvas",
                tuple(filter(None, map(user.get, ("sis_user_id", "login_id")))),
            )
            for user in map(vars, users)
        ]

    def download(self, file: SiteFile) -> bytes:
        if not self._urls[file.key]:
            raise self._session.refusal("the file is locked")
        return self._session.get(self._urls[file.key]).content

    def posted(self, student: str, fresh: bool = False) -> Posted:
        if fresh:
            found = self._assignment.get_submission(student, include=_INCLUDE)
            self._submissions[student] = vars(found)
        work = self._submissions[student]
        if work.get("excused"):  # a grade for the group passes over such a member
            return Posted(obstacle="the site has them excused")
        return Posted(
            work.get("entered_score"),  # before Canvas's own late penalty
            shared_by=self._groups.get(student, ""),
            penalised=bool(work.get("points_deducted") or (self._deducts and work["late"])),
        )

    def send(self, student: str, outgoing: Outgoing) -> None:
        """The grade and the comment go in one request. Comments pile up, so none is repeated."""
        work, name = self._submissions[student], _PAGE + outgoing.digest[:10]
        path = f"courses/{self._course.id}/assignments/{self._assignment.id}/submissions/{student}"
        fields = {"submission[posted_grade]": f"{outgoing.grade:.2f}"}
        pages = [
            file["display_name"]
            for comment in sorted(work["submission_comments"], key=lambda each: each["id"])
            for file in comment.get("attachments", ())
            if file["display_name"].startswith(_PAGE)
        ]
        if not (pages and pages[-1].startswith(name)):
            fields["comment[text_comment]"] = outgoing.comment
            fields["comment[file_ids][]"] = self._upload(path, name, outgoing.page)
            if work["attempt"]:
                fields["comment[attempt]"] = work["attempt"]
        self._requester.request("PUT", path, prefer_points_over_scheme=True, **fields)

    def _upload(self, submission: str, name: str, page: bytes) -> str:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, f"{name}.html")).write_bytes(page)
            stored, file = Uploader(self._requester, f"{submission}/comments/files", path).start()
        if not stored:
            raise self._session.refusal(str(file))
        return str(file["id"])

    def _has_late_policy(self) -> bool:
        try:
            return bool(self._course.get_late_policy().late_submission_deduction_enabled)
        except SiteRefusal:  # the course has none
            return False

    def _participant(self, who: Identity) -> Participant:
        work = self._submissions[who.student]
        own_due = work.get("cached_due_date") or self.due
        who = replace(
            who,
            group=work["group"]["name"] or "",
            submitted_at=work.get("submitted_at") or "",
            late=work["late"],
            extended_to="" if own_due == self.due else own_due,
        )
        files = tuple(self._file(vars(each)) for each in work.get("attachments", ()))
        return Participant(who, files if who.submitted_at else None)

    def _file(self, attachment: dict[str, Any]) -> SiteFile:
        key = digest_of(str(attachment["id"]).encode())
        self._urls[key] = attachment["url"]
        return SiteFile(attachment["display_name"].replace("/", "_"), attachment["size"], key)

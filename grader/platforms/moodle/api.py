"""Moodle's web services. Only functions of its standard mobile service are called."""

import html
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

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
    Sent,
    SiteFile,
)
from grader.platforms.session import SiteSession

_PAGE = "lossgrade-feedback.html"
_Record = dict[str, Any]


class MoodleConnection(Connection):
    def __init__(self, address: AssignmentAddress, session: SiteSession) -> None:
        self._session, self._url = session, address.url
        module = self._call("core_course_get_course_module", cmid=address.assignment)["cm"]
        self._id, self._course = module["instance"], module["course"]
        courses = self._call("mod_assign_get_assignments", courseids=[self._course])["courses"]
        found = [a for c in courses for a in c["assignments"] if a["cmid"] == module["id"]]
        if not found or address.course not in ("", str(self._course)):
            raise UsageError(f"{module['name']} is not an assignment of your course. Check its id.")
        self._about = about = found[0]
        self.title, self.maximum, self.due = about["name"], about["grade"], _iso(about["duedate"])
        if self.maximum <= 0 or any(each["method"] for each in module.get("advancedgrading", ())):
            self.no_grades = "is not graded in points alone"
        plugins = {(each["subtype"], each["plugin"]) for each in about["configs"]}
        if ("assignfeedback", "file") not in plugins:
            self.no_files = 'Turn on "Feedback files" in its settings'
        self._flags = {each["userid"]: each for each in self._rows("user_flags", "userflags")}
        self._grades: dict[int, _Record] = {}
        self._read_grades()
        self._urls: dict[str, str] = {}
        self._users: dict[str, int] = {}
        self._reopened: set[int] = set()
        self._unlisted: set[int] = set()  # in group work, those whom the list of grades leaves out
        self._is_anonymous = about["blindmarking"] and not about["revealidentities"]
        self.participants = list(self._participants())

    def roster(self) -> list[Identity]:
        wanted = {"withcapability": "mod/assign:submit", "onlyactive": 1}
        options = [{"name": name, "value": value} for name, value in wanted.items()]
        users = self._call("core_enrol_get_enrolled_users", courseid=self._course, options=options)
        return list(map(_identity, users))

    def download(self, file: SiteFile) -> bytes:
        return self._session.post(self._urls[file.key], {"token": self._session.token}).content

    def posted(self, student: str, fresh: bool = False) -> Posted:
        if fresh:
            self._read_grades()
        user = self._users[student]
        if user in self._reopened:
            return Posted(obstacle="they have a new attempt open")
        row = self._grades.get(user, {})
        if user in self._unlisted:
            if self._is_anonymous or self._about["markingworkflow"]:
                return Posted(obstacle="the site does not show whether they have a grade")
            row = self._feedback(user).get("grade", {})
        grade = float(row.get("grade") or -1)
        saved = row.get("grader", -1) > 0  # a row is also made by opening the grading page
        return Posted(grade if grade >= 0 else None, row["timemodified"] if saved else 0)

    def obstacle(self, student: str) -> str:
        """Moodle would save the feedback and pass over the grade, without a word."""
        report = self._call(
            "gradereport_user_get_grade_items", courseid=self._course, userid=self._users[student]
        )
        items = (item for each in report["usergrades"] for item in each["gradeitems"])
        own = [item for item in items if item.get("cmid") == self._about["cmid"]]
        fixed = any(item.get("gradeislocked") or item.get("gradeisoverridden") for item in own)
        return "the site's gradebook has their grade overridden or locked" if fixed else ""

    def has_others_feedback(self, student: str, sent: Sent) -> bool:
        posted = self.posted(student)
        if posted.stamp in (0, sent.stamp):
            return False
        feedback = self._feedback(self._users[student])
        if "plugins" not in feedback:
            # A marking workflow hides feedback until its release, and then only the stamp tells.
            cut_off = not sent.digest and len(sent.grades) > 1 and posted.grade == sent.grades[-1]
            return bool(self._about["markingworkflow"]) and not cut_off
        plugins = {each["type"]: each for each in feedback["plugins"]}
        texts = {field["text"] for field in plugins.get("comments", {}).get("editorfields", ())}
        files = {file["filename"] for file in _files_of(plugins.get("file", {}))}
        return bool(texts - {"", *map(_html, sent.comments)} or files - {_PAGE})

    def send(self, student: str, outgoing: Outgoing) -> None:
        """The grade, the comment and the file are saved in one request, in place of the last."""
        user, comment = self._users[student], {"text": _html(outgoing.comment), "format": 1}
        feedback: _Record = {"assignfeedbackcomments_editor": comment}
        if not self.no_files:
            address, token = f"{self._url}/webservice/upload.php", {"token": self._session.token}
            response = self._session.post(address, token, files={"file": (_PAGE, outgoing.page)})
            uploaded = self._checked(self._checked(response.json())[0])
            feedback["files_filemanager"] = uploaded["itemid"]
        self._call(
            "mod_assign_save_grade",
            assignmentid=self._id,
            userid=user,
            grade=outgoing.grade,
            attemptnumber=-1,
            addattempt=0,
            workflowstate=self._flags.get(user, {}).get("workflowstate") or "",
            applytoall=0,
            plugindata=feedback,
        )

    def _participants(self) -> Iterator[Participant]:
        query = {"assignid": self._id, "groupid": 0, "filter": "", "includeenrolments": 0}
        users = self._call("mod_assign_list_participants", **query)
        if self._about["blindmarking"]:  # the first listing is what gives them their numbers
            users = self._call("mod_assign_list_participants", **query)
        teams = self._about["teamsubmission"]
        rows = self._rows("submissions", "submissions")
        work = {(row["userid"], row["groupid"] if not row["userid"] else 0): row for row in rows}
        for user in sorted(users, key=lambda user: (user["recordid"], user["id"])):
            who = _identity(user)
            row = work.get((0, user.get("groupid", 0)) if teams else (user["id"], 0), {})
            if self._about["blindmarking"]:
                known = () if self._is_anonymous else (who.student, *who.aliases)
                who = replace(who, student=str(user["recordid"]), aliases=known)
            self._users[who.student] = user["id"]
            if teams and not user["submissionstatus"]:
                self._unlisted.add(user["id"])
            if row.get("status") == "reopened":
                self._reopened.add(user["id"])
            if row.get("status") != "submitted":
                yield Participant(who, unfinished=row.get("status") in ("draft", "reopened"))
                continue
            who = replace(
                who,
                group=user.get("groupname", ""),
                submitted_at=_iso(row["timemodified"]),
                extended_to=self._own_due(user["id"], row["timemodified"]),
            )
            uploads = (f for p in row["plugins"] if p["type"] == "file" for f in _files_of(p))
            yield Participant(who, tuple(self._file(file, row) for file in uploads))

    def _own_due(self, user: int, submitted: int) -> str:
        """An override takes a request for each student, so only late work is asked about."""
        due = self._flags.get(user, {}).get("extensionduedate")
        if not due and submitted > self._about["duedate"]:
            own = self._call("mod_assign_get_participant", assignid=self._id, userid=user)
            due = own["duedate"]
        return "" if due == self._about["duedate"] else _iso(due)

    def _file(self, file: _Record, submission: _Record) -> SiteFile:
        version = file["fileurl"], file["timemodified"], file["filesize"]
        key = digest_of(ascii((*version, submission["timemodified"])).encode())
        self._urls[key] = file["fileurl"]
        return SiteFile(file["filepath"].lstrip("/") + file["filename"], file["filesize"], key)

    def _feedback(self, user: int) -> _Record:
        status = self._call("mod_assign_get_submission_status", assignid=self._id, userid=user)
        return dict(status.get("feedback", {}))

    def _read_grades(self) -> None:
        since = max((row["timemodified"] for row in self._grades.values()), default=0)
        self._grades |= {row["userid"]: row for row in self._rows("grades", "grades", since=since)}

    def _rows(self, what: str, key: str, **more: int) -> list[_Record]:
        answer = self._call(f"mod_assign_get_{what}", assignmentids=[self._id], **more)
        if denied := [each for each in answer["warnings"] if each["warningcode"] == "1"]:
            raise self._session.refusal(denied[0]["message"])
        return [row for assignment in answer["assignments"] for row in assignment[key]]

    def _call(self, function: str, **arguments: Any) -> Any:
        fields = {"wstoken": self._session.token, "wsfunction": function, **arguments}
        fields |= {"moodlewsrestformat": "json", "moodlewssettingraw": 1}
        address = f"{self._url}/webservice/rest/server.php"
        return self._checked(self._session.post(address, list(_flat(fields))).json())

    def _checked(self, answer: Any) -> Any:
        if not (isinstance(answer, dict) and answer.keys() & {"exception", "error"}):
            return answer
        if answer.get("errorcode") == "invalidtoken":
            raise self._session.token_error()
        raise self._session.refusal(str(answer.get("message") or answer["error"]))


def _identity(user: _Record) -> Identity:
    """The letter keeps a user's id apart from the participant numbers in Moodle's downloads."""
    aliases = tuple(filter(None, map(user.get, ("idnumber", "username"))))
    return Identity(f"u{user['id']}", user["fullname"], user.get("email", ""), "moodle", aliases)


def _files_of(plugin: _Record) -> list[_Record]:
    return [file for area in plugin.get("fileareas", ()) for file in area.get("files", ())]


def _flat(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Nested values as the fields of a form, in the way that PHP reads them."""
    if not isinstance(value, dict | list):
        yield name, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _flat(inner, f"{name}[{key}]" if name else str(key))


def _html(text: str) -> str:
    return "".join(f"<p>{html.escape(line, quote=False)}</p>" for line in text.splitlines())


def _iso(seconds: int | None) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat() if seconds else ""

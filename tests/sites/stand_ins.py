"""Small course sites on loopback, which answer as Canvas's and Moodle's sources do."""

import socket
import threading
from dataclasses import dataclass, field
from datetime import datetime, timezone

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "5ecre7t0ken"
DUE = 1772409540  # 2026-03-01 23:59 UTC
DAY = 86400


@dataclass
class Student:
    id: int
    name: str
    files: dict = field(default_factory=dict)
    time: int = DUE - 60
    extension: int = 0
    group: int | None = None
    grade: float | None = None
    feedback: list = field(default_factory=list)  # each comment, with its file's name and content
    excused: bool = False
    stamp: int = 0


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


def iso(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Site:
    """It serves at two ports. The second stands for another host, such as a file store."""

    def __init__(self):
        self.app = Flask(__name__)
        self.app.before_request(self._arrive)
        self.app.after_request(self._leave)
        self.routes(self.app)
        self.servers = [
            make_server("127.0.0.1", 0, self.app, request_handler=_Quiet) for _ in range(2)
        ]
        self.url, self.elsewhere = (f"http://127.0.0.1:{each.port}" for each in self.servers)
        for server in self.servers:
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self.reset([])

    def reset(self, students):
        self.students = {each.id: each for each in students}
        self.settings, self.uploads, self.requests, self.leaks = {}, {}, [], []
        self.cut = None  # a request's number, and whether it takes effect first
        self.answers = []  # given in turn, in place of the real ones

    def close(self):
        for server in self.servers:
            server.shutdown()

    def _arrive(self):
        self.requests.append(request.path)
        seen = f"{request.url} {request.headers} {request.get_data()}"
        if TOKEN in request.url or (TOKEN in seen and request.url.startswith(self.elsewhere)):
            self.leaks.append(request.path)
        if self.cut == (len(self.requests), False):
            return ""
        return self.answers.pop(0) if self.answers else None

    def _leave(self, response):
        if self.cut and self.cut[0] == len(self.requests):
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return response


class Canvas(Site):
    key, prefix = "canvas", ""

    @property
    def page(self):
        return f"{self.url}/courses/3/assignments/9?module_item_id=1"

    def paged(self, rows):
        """The server chooses the size of a page, whatever was asked for."""
        page = int(request.args.get("page", 1))
        response = jsonify(rows[2 * page - 2 : 2 * page])
        if 2 * page < len(rows):
            response.headers["Link"] = f'<{request.base_url}?page={page + 1}>; rel="next"'
        return response

    def submission(self, who):
        attachments = [
            {"id": who.time * 100 + who.id + 10 * n, "display_name": name, "size": len(content)}
            | {"url": f"{self.url}/files/{who.id}/{n}?verifier={len(self.requests)}"}
            for n, (name, content) in enumerate(who.files.items())
        ]
        group = who.group if who.files else None  # as it was when they handed in
        late = bool(who.files) and who.time > (who.extension or DUE)
        return {
            "user_id": who.id,
            "attempt": 1 if who.files else None,
            "submitted_at": iso(who.time) if who.files else None,
            "cached_due_date": iso(who.extension or DUE),
            "late": late,
            "score": who.grade and who.grade - late * self.settings.get("late_policy", 0),
            "entered_score": who.grade,
            "excused": who.excused,
            "group": {"id": group, "name": group and f"Team {group}"},
            "submission_comments": [
                {"id": n, "comment": text, "attachments": [{"display_name": name}]}
                for n, (text, name, _) in enumerate(who.feedback)
            ],
        } | ({"attachments": attachments} if attachments else {})

    def routes(self, app):
        course = "/api/v1/courses/3"
        work = f"{course}/assignments/9/submissions"

        @app.before_request
        def authenticate():
            known = request.headers.get("Authorization") == f"Bearer {TOKEN}"
            if request.path.startswith("/api") and not known:
                return {"errors": []}, 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return None

        @app.get(f"{course}/assignments/9")
        def assignment():
            about = {"id": 9, "course_id": 3, "name": "Lab", "due_at": iso(DUE)}
            return about | {"points_possible": 20.0, "grading_type": "points"} | self.settings

        @app.get(f"{course}/late_policy")
        def late_policy():
            policy = {"late_policy": {"late_submission_deduction_enabled": True}}
            return policy if self.settings.get("late_policy") else abort(404)

        @app.get(f"{course}/search_users")
        def users():
            students = self.students.values()
            return self.paged(
                [{"id": s.id, "name": s.name, "login_id": f"s{s.id}"} for s in students]
            )

        @app.get(f"{course}/groups")
        def groups():
            members = {s.group: [] for s in self.students.values() if s.group}
            for each in self.students.values():
                members.get(each.group, []).append({"id": each.id})
            rows = [{"id": n, "group_category_id": 5, "users": u} for n, u in members.items()]
            return self.paged(rows)

        @app.get(work)
        def submissions():
            test_student = Student(99, "Test Student")
            return self.paged(list(map(self.submission, [*self.students.values(), test_student])))

        @app.route(f"{work}/<int:user>", methods=["GET", "PUT"])
        def one(user):
            who, form = self.students[user], request.form
            if request.method == "PUT":
                for each in self.students.values():
                    if each is who or (who.group and each.group == who.group and not each.excused):
                        each.grade, each.excused = float(form["submission[posted_grade]"]), False
                if "comment[text_comment]" in form:
                    file = self.uploads[form["comment[file_ids][]"]]
                    who.feedback.append((form["comment[text_comment]"], *file))
            return self.submission(who)

        @app.post(f"{work}/<int:user>/comments/files")
        def announce(user):
            return {"upload_url": f"{self.elsewhere}/store", "upload_params": {"key": "k"}}

        @app.post("/store")
        def store():
            file, number = request.files["file"], str(len(self.uploads))
            self.uploads[number] = file.filename, file.read()
            return redirect(f"{self.url}/api/v1/files/{number}/create_success", 303)

        @app.get("/api/v1/files/<number>/create_success")
        def confirm(number):
            return {"id": int(number), "url": ""}

        @app.get("/files/<int:user>/<int:n>")
        def download(user, n):
            if not request.url.startswith(self.elsewhere):
                return redirect(f"{self.elsewhere}{request.path}")
            return list(self.students[user].files.values())[n]


class Moodle(Site):
    key, prefix = "moodle", "u"

    @property
    def page(self):
        return f"{self.url}/mod/assign/view.php?id=9&action=grading"

    def routes(self, app):
        @app.before_request
        def authenticate():
            if TOKEN not in (request.form.get("wstoken"), request.form.get("token")):
                return {"exception": "moodle_exception", "errorcode": "invalidtoken"}
            return None

        @app.post("/webservice/rest/server.php")
        def call():
            who = self.students.get(int(request.form.get("userid", 0)))
            return jsonify(
                getattr(self, request.form["wsfunction"].removeprefix("mod_assign_"))(who)
            )

        @app.post("/webservice/upload.php")
        def upload():
            file, number = request.files["file"], str(len(self.uploads))
            self.uploads[number] = file.filename, file.read()
            return [{"itemid": int(number)}]

        @app.post("/files/<int:user>/<int:n>")
        def download(user, n):
            return list(self.students[user].files.values())[n]

    def listing(self, key, rows):
        return {"assignments": [{key: list(rows)}], "warnings": []}

    def core_course_get_course_module(self, _):
        return {"cm": {"id": 9, "instance": 4, "course": 3, "name": "Lab"}}

    def get_assignments(self, _):
        switches = ("blindmarking", "revealidentities", "teamsubmission", "markingworkflow")
        about = {"cmid": 9, "name": "Lab", "grade": 20, "duedate": DUE} | dict.fromkeys(switches, 0)
        about["configs"] = [{"subtype": "assignfeedback", "plugin": "file"}]
        return {"courses": [{"assignments": [about | self.settings]}]}

    def core_enrol_get_enrolled_users(self, _):
        return [{"id": s.id, "fullname": s.name} for s in self.students.values()]

    def list_participants(self, _):
        blind = self.settings.get("blindmarking")
        return [
            {"id": s.id, "fullname": f"Participant {70 + s.id}" if blind else s.name}
            | {"recordid": 70 + s.id if blind else -1, "groupid": s.group or 0}
            | {"submissionstatus": "submitted" if s.files else ""}
            for s in self.students.values()
        ]

    def get_participant(self, _):
        return {"duedate": DUE}

    def get_user_flags(self, _):
        flags = ({"userid": s.id, "extensionduedate": s.extension} for s in self.students.values())
        return self.listing("userflags", flags)

    def get_submissions(self, _):
        def submission(who):
            files = [
                {"filename": path.rpartition("/")[2], "filepath": f"/{path.rpartition('/')[0]}/"}
                | {"filesize": len(content), "timemodified": who.time}
                | {"fileurl": f"{self.url}/files/{who.id}/{n}"}
                for n, (path, content) in enumerate(who.files.items())
            ]
            owner = {"userid": 0 if who.group else who.id, "groupid": who.group or 0}
            plugins = [{"type": "file", "fileareas": [{"files": files}]}]
            return owner | {"status": "submitted", "timemodified": who.time, "plugins": plugins}

        return self.listing(
            "submissions", (submission(s) for s in self.students.values() if s.files)
        )

    def grade_of(self, who):
        grade = -1 if who.grade is None else who.grade
        return {"userid": who.id, "grade": f"{grade:.5f}", "grader": 2, "timemodified": who.stamp}

    def get_grades(self, _):
        """It leaves out a member who joined after the group had handed in."""
        since = max(int(request.form["since"]), 1)
        listed = (s for s in self.students.values() if s.files or not s.group)
        return self.listing("grades", (self.grade_of(s) for s in listed if s.stamp >= since))

    def gradereport_user_get_grade_items(self, who):
        return {"usergrades": [{"gradeitems": [{"cmid": 9, "gradeisoverridden": who.excused}]}]}

    def get_submission_status(self, who):
        if not who.stamp or self.settings.get("markingworkflow"):
            return {}
        files = [{"filename": name} for _, name, _ in who.feedback if name]
        plugins = [
            {"type": "comments", "editorfields": [{"text": each[0]} for each in who.feedback]},
            {"type": "file", "fileareas": [{"files": files}]},
        ]
        return {"feedback": {"grade": self.grade_of(who), "plugins": plugins}}

    def save_grade(self, who):
        form = request.form
        comment = form["plugindata[assignfeedbackcomments_editor][text]"]
        who.feedback = [(comment, *self.uploads[form["plugindata[files_filemanager]"]])]
        who.stamp = 1 + max(each.stamp for each in self.students.values())
        if float(form["grade"]) <= 20 and not who.excused:
            who.grade = float(form["grade"])

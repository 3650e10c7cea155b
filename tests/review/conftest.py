import re
import shutil

import pytest
from werkzeug.test import Client

from grader.data.results.store import Store
from grader.gradebook.book import Gradebook
from grader.reports.review.app import create_app
from grader.reports.review.context import Marker
from grader.reports.review.folder import ReviewFolder
from grader.reports.review.guard import RequestGuard
from grader.reports.review.merging import merge
from grader.reports.review.refresh import Refresher
from tests.review.sample import grade_sample


@pytest.fixture(scope="session")
def graded_sample(tmp_path_factory, own_environment):
    grade_sample(root := tmp_path_factory.mktemp("review"))
    return root


@pytest.fixture
def root(graded_sample, tmp_path):
    return shutil.copytree(graded_sample, tmp_path / "copy")


class App:
    """The app in this process, used through its forms."""

    def __init__(self, folder, who="Tess"):
        self.folder = ReviewFolder(folder)
        self.guard = RequestGuard(create_app(self.folder, Marker(who, folder), Refresher(folder)))
        self.client = Client(self.guard)

    def student(self, id):
        with self.folder.opened() as (_, snapshot):
            return snapshot.students[id]

    def get(self, path, status=200):
        response = self.client.get(f"/{self.guard.token}/{path}", follow_redirects=True)
        assert response.status_code == status, response.text
        return response

    def post(self, path, status=303, **form):
        """Goes ahead where the app first asks about totals, and keeps those in `shown`."""
        address = f"/{self.guard.token}/{path}"
        response = self.client.post(address, data=form)
        cells = r"<tr><td>(?:[^<]*\()?([^<)]*)\)?</td><td>([^<]*)</td><td>([^<]*)</td>"
        self.shown = {id: (old, new) for id, old, new in re.findall(cells, response.text)}
        if response.status_code == 409 != status:
            seen = re.search(r'name="confirmed" value="(\w+)"', response.text)[1]
            response = self.client.post(address, data=form | {"confirmed": seen})
        assert response.status_code == status, response.text
        return response.text

    def question(self, name, id):
        return self.get(f"question/{name}?at={self.student(id).handle}").text

    def mark(self, ids, question="why", **form):
        students = [self.student(id) for id in ids.split()]
        seen = {"answer": students[0].summary.answers[question]}
        handles = " ".join(each.handle for each in students)
        return self.post(f"question/{question}/mark", students=handles, **seen | form)

    def adjust(self, ids, exercise, kind, points="", reason="", **form):
        whom = {"student": [self.student(id).handle for id in ids.split()]}
        form |= whom if ids else {"everyone": "yes"}
        return self.post(
            "adjust", exercise=exercise, kind=kind, points=points, reason=reason, **form
        )

    def keep(self, id):
        """Presses each "Keep the score" on the student's screen."""
        who = self.student(id)
        for doubt in re.findall(
            r'name="doubt" value="(\w+)"', self.get(f"student/{who.handle}").text
        ):
            self.post(f"student/{who.handle}/accept", doubt=doubt, students=who.handle)

    def merge(self, *copies):
        said = []
        merge(self.folder.path, copies, "Tess", said.append, lambda: None)
        return "\n".join(said)

    def full_marks(self, id):
        for question in ("why", "plot", "proof"):
            self.mark(id, question, exactly="100%")

    @property
    def marks(self):
        """Read from the disk again, as an export does."""
        with Store.read(self.folder.path) as store:
            return {m.identity.student: m for m in Gradebook.of(store).marks(store.summaries())}


@pytest.fixture
def open_app():
    return App


@pytest.fixture
def app(root):
    return App(root / "out")

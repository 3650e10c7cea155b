"""Times marking an answer and moving on, in Chromium: `python -m tests.benchmarks.review [N]`.

Every student has a different answer, with maths. The time runs from the first of the two keys
until the next answer is drawn, while the folder's pages are being rewritten in the background.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from grader.data.results.journal import Journal
from grader.reports.review.editing import Editor
from grader.reports.review.folder import ReviewFolder
from tests.reports.conftest import QUIET_FLAGS
from tests.review.sample import CHECKS, DERIVATION, RIGHT, answered, run, serving
from tests.support.grading import write

ROUNDS = 60
TWO_KEYS = """async () => {
    const before = location.href, start = performance.now();
    for (const key of ["1", "Enter"]) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }
    while (location.href === before) await new Promise(requestAnimationFrame);
    await new Promise(done => setTimeout(done));
    return performance.now() - start;
}"""


def main(students):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        files = {
            f"class/s{n}.ipynb": answered(RIGHT, DERIVATION.replace("z_i", f"z_{{{n}}}"))
            for n in range(students)
        }
        course = {
            "course/assignments/hw/checks.py": CHECKS,
            "course/solutions/hw/reference.py": RIGHT,
        }
        run(write(root, files | course), "class")
        # The slowest time is near the end of a question, when most answers have a mark.
        with ReviewFolder(root / "out").opened() as (_, snapshot):
            for student in list(snapshot.students.values())[ROUNDS + 1 :]:
                Editor(snapshot, "Tess", [student]).toggle("why", "The factor cancels")
        with serving(root / "out") as (address, _), sync_playwright() as driver:
            path = shutil.which("chromium")
            tab = driver.chromium.launch(executable_path=path, args=QUIET_FLAGS).new_page()
            tab.goto(f"{address}question/why")
            times = []
            for _ in range(ROUNDS):
                tab.wait_for_timeout(200)
                times.append(tab.evaluate(TWO_KEYS))
        assert len(Journal.of(root / "out").changes) == students - 1
    print(
        f"{students} students, {ROUNDS} answers: median {statistics.median(times):.0f} ms, "
        f"95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)

"""From the download to the upload, through the real command and real browsers."""

import csv
import shutil
import threading
import urllib.request
import zipfile
from contextlib import contextmanager, suppress
from http.client import HTTPException
from urllib.parse import urlencode

import pytest

from grader.data.results.journal import Journal
from grader.reports.export import Export
from tests.reports.conftest import QUIET_FLAGS
from tests.review.sample import serving
from tests.support.grading import grade, wait_until


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=program, args=QUIET_FLAGS).new_page()
        yield tab.goto, tab.keyboard.type, tab.evaluate


@contextmanager
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and (geckodriver := shutil.which("geckodriver"))):
        pytest.skip("firefox or geckodriver is not on PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = program
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:

        def keys(text):
            typed = text.replace("\n", webdriver.Keys.RETURN)
            webdriver.ActionChains(driver).send_keys(typed).perform()

        yield driver.get, keys, lambda script: driver.execute_script(f"return {script}")


@pytest.mark.parametrize("browser", [chromium, firefox])
@pytest.mark.slow
def test_a_class_goes_from_the_download_to_marks_and_feedback(app, root, browser):
    out = root / "out"
    with browser() as (visit, keys, ask), serving(out) as (address, _):

        def press(text):
            keys(text)
            wait_until(lambda: ask("document.body.getAttribute('aria-busy')") != "true")
            assert ask("document.getElementById('message').className") == ""
            assert ask("document.title").endswith("Review")  # a student's script would change it

        visit(address)
        press("1" + "1\n" * 4)  # all at once: each key waits for its own answer
        press("2" + "f\n" * 3)
        press("3" + "f\n" * 3)
        assert ask("document.body.innerText").count("5 of 5 marked") == 3
        visit(f"{address}question/why?at={app.student('501').handle}")
        assert ask("document.querySelector('#answer mfrac').getBoundingClientRect().height") > 25
        press("23u" + "cClear, and fully argued.\t")
        visit(f"{address}student/{app.student('502').handle}")
        ask("document.querySelectorAll('button.number')[5].click()")
        wait_until(lambda: ask("document.activeElement.name") == "text")
        press("This takes the minimum.\t")
        wait_until(lambda: "501,Ann Lee,,100," in (out / "grades.csv").read_text("utf-8-sig"))

    assert "Clear, and fully argued." in (out / "reports/501.html").read_text("utf-8")
    Export([out], root / "up.csv", print).upload("canvas", None, None)
    rows = csv.DictReader((root / "up.csv").read_text("utf-8-sig").splitlines())
    lost = round(90 - 40 + app.marks["502"].raw_score, 2)
    scores = {row["ID"]: float(row["hw"]) for row in rows if row["ID"]}
    assert scores == {"501": 100, "502": lost, "503": lost, "504": 90, "505": 90}
    grade("return", out)
    with zipfile.ZipFile(out / "feedback.zip") as returned:
        told = [name for name in returned.namelist() if b"takes the minimum" in returned.read(name)]
    assert [name.split("_")[1] for name in told] == ["502"]


def test_killing_the_app_loses_no_change_that_it_reported_saved(app, root):
    saved, handle = [], app.student("501").handle

    def adjust_until_killed(address):
        form = {"student": handle, "exercise": "", "kind": "extra", "points": "1"}
        with suppress(OSError, HTTPException):
            while True:
                reason = f"{address} {len(saved)}"
                data = urlencode(form | {"reason": reason}).encode()
                urllib.request.urlopen(f"{address}adjust", data).close()
                saved.append(reason)

    for enough in (3, 10):
        with serving(root / "out") as (address, process):
            marker = threading.Thread(target=adjust_until_killed, args=[address])
            marker.start()
            wait_until(lambda enough=enough: len(saved) >= enough)
            process.kill()
            marker.join()
        assert set(saved) <= {c.value.reason for c in Journal.of(root / "out").changes.values()}

import json
import random

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.results.store import Store
from grader.exercises.course.layout import Course
from grader.reports.similar.bundled import copy_notices
from tests.benchmarks.disguise import disguise
from tests.benchmarks.similar import own_answers, write_folder

ROOT = Course.bundled().root
REFERENCE = (ROOT / "solutions/softmax/reference.py").read_text()
STUB = (ROOT / "assignments/softmax/softmax.py").read_text()
EXERCISES, ANSWERS = own_answers(30, random.Random(0))
CLASS = {f"s{index:02}": text for index, text in enumerate(ANSWERS)}


def disguised(text):
    return disguise(text, random.Random(0), EXERCISES)


def run(folder, *options):
    return CliRunner().invoke(main, ["similar", str(folder), *options])


def findings(folder, sources, results=None):
    write_folder(folder, "softmax", EXERCISES, sources, results)
    return json.loads(run(folder, "--json").stdout)


def test_disguised_copies_are_the_only_pairs(tmp_path):
    copies = {"x": disguised(CLASS["s03"]), "y": disguised(CLASS["s17"])}
    found = findings(tmp_path, CLASS | copies)
    assert sorted(pair["students"] for pair in found["pairs"]) == [["s03", "x"], ["s17", "y"]]
    assert (found["compared"], found["bundled"], found["notices"]) == (32, [], [])


@pytest.mark.parametrize("size", [1, 4])
def test_a_copy_is_found_in_a_tiny_class(tmp_path, size):
    found = findings(tmp_path, dict([*CLASS.items()][:size]) | {"x": disguised(CLASS["s00"])})
    assert [pair["students"] for pair in found["pairs"]] == [["s00", "x"]]


def test_starter_code_is_no_evidence(tmp_path):
    notebook = json.loads((ROOT / "assignments/softmax/softmax.ipynb").read_text())
    cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    given = dict.fromkeys("ab", STUB) | dict.fromkeys("cd", "\n".join(cells))
    assert findings(tmp_path, CLASS | given)["pairs"] == []


@pytest.mark.parametrize("body", ["return None", "return np.zeros(args[0].shape)"])
def test_the_same_placeholder_in_every_exercise_is_no_copy(tmp_path, body):
    text = "".join(f"def {name}(*args):\n    {body}\n" for name in EXERCISES)
    assert findings(tmp_path, CLASS | dict.fromkeys("ab", text))["pairs"] == []


def test_rare_comments_and_mistakes_add_evidence(tmp_path):
    def pair(name, comment="", behaviour=None):
        wrong = [ExerciseResult("predict", 0, 1, Status.FAILED, None, [], behaviour=behaviour)]
        both = dict.fromkeys(["s00", "x"], CLASS["s00"] + comment)
        return findings(tmp_path / name, CLASS | both, dict.fromkeys(both, wrong))["pairs"][0]

    plain, commented = pair("a"), pair("b", "\n# no idea why this works, lol")
    assert commented["evidence"] > plain["evidence"]
    assert commented["comments"] == plain["comments"] + 1
    assert (plain["mistakes"], pair("c", behaviour="b1")["mistakes"]) == ([], ["predict"])


def test_copies_of_a_bundled_answer_are_flagged_however_many_there_are(tmp_path):
    sources = dict.fromkeys("abcdef", REFERENCE) | {"x": disguised(REFERENCE), "y": CLASS["s00"]}
    found = findings(tmp_path, sources)
    assert [copy["student"] for copy in found["bundled"]] == [*"abcdefx"]
    assert found["bundled"][-1]["answer"] == "solutions/softmax/reference.py"
    assert found["pairs"] == []
    with Store.read(tmp_path) as store:
        assert "lossgrade: a, b, c, d, e, f. No mark" in copy_notices(store)[0]


def test_two_who_changed_a_bundled_answer_alike_are_also_a_pair(tmp_path):
    changed = REFERENCE.replace("scores.argmax(axis=1)", "np.argsort(-scores)[:, 0] * 1")
    found = findings(tmp_path, {"a": REFERENCE, "x": changed, "y": disguised(changed)})
    assert [pair["students"] for pair in found["pairs"]] == [["x", "y"]]
    assert len(found["bundled"]) == 3


def test_a_class_without_such_a_copy_gets_no_notice(tmp_path):
    write_folder(tmp_path, "softmax", EXERCISES, CLASS | {"stub": STUB})
    with Store.read(tmp_path) as store:
        assert copy_notices(store) == []


def test_the_page_shows_both_as_text_and_nothing_is_run_or_changed(tmp_path):
    folder, trace = tmp_path / "out", tmp_path / "ran"
    text = f"{CLASS['s00']}\nopen({str(trace)!r}, 'w').write('<img src=x>')\n"
    write_folder(folder, "softmax", EXERCISES, CLASS | {"s00": text, "<b>\x1b": disguised(text)})
    before = (folder / "results.db").read_bytes()
    assert "<b>\\x1b and s00: 11 of 11 exercises alike" in run(folder).stdout
    page = (folder / "similar.html").read_text("utf-8")
    assert page.count("&lt;img src=x&gt;") == 2 and "<img" not in page
    assert page.count("def softmax_loss(") == 2 and "<mark data-line" in page
    assert (folder / "results.db").read_bytes() == before and not trace.exists()


def test_a_folder_that_kept_no_code_says_what_to_do(tmp_path):
    with Store.open(tmp_path, "softmax") as store:
        store.put(SubmissionResult("s1", 0, 100, [], Identity("s1")), "")
    outcome = run(tmp_path)
    assert outcome.exit_code == 2 and "on the download again" in outcome.stderr


def test_a_copy_of_an_earlier_years_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    twins = {"s03": CLASS["s03"], "a": CLASS["s17"], "b": CLASS["s17"]}
    write_folder(tmp_path / "old/softmax", "softmax", EXERCISES, twins, None)
    this_year = dict([*CLASS.items()][4:16]) | {"x": disguised(CLASS["s03"])}
    write_folder(tmp_path / "new/softmax", "softmax", EXERCISES, this_year, None)
    (tmp_path / "new/term.toml").write_text('earlier = ["../old"]\n[assignments.softmax]')
    pairs = json.loads(run("new/softmax", "--json").stdout)["pairs"]
    assert [pair["students"] for pair in pairs] == [["old/softmax/s03", "x"]]
    run("new/softmax")
    assert "old/softmax/reports/s03.html" in (tmp_path / "new/softmax/similar.html").read_text()

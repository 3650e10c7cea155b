"""Finding an answer in the files, however the student wrote it in."""

import pytest

from grader.data.results.outline import Question
from grader.data.uploads.tree import File, Folder
from grader.reports.markup import markdown
from grader.submissions import keeping
from grader.submissions.document import read_document
from grader.submissions.questions import find_answers
from tests.intake.downloads import zipped
from tests.review.sample import PDF, PLOT, PROOF, WHY, answered, notebook_of

HEADING, BLANK, CLOSING = WHY.cells(30)
MINE = ("markdown", "Mine.")


def texts(cells, *questions, path="hw.ipynb"):
    content = (cells if isinstance(cells, str) else notebook_of(*cells)).encode()
    by_number = {cell.number: cell.text for cell in read_document(path, content)}
    answers = find_answers(questions or [WHY, PLOT], {path: content}, path)
    return [[by_number[p.cell][p.start : p.end] for p in a.passages] for a in answers.values()]


@pytest.mark.parametrize(
    "cells",
    [
        [HEADING, MINE, CLOSING, ("markdown", "More of the handout.")],
        [HEADING, BLANK, MINE, CLOSING],
        [("markdown", f"{HEADING[1]}\n\nMine."), BLANK, CLOSING],
        [HEADING, BLANK, ("markdown", f"Mine.\n{CLOSING[1]}")],
        [("markdown", f"{HEADING[1]}\r\n\r\nMine.\r\n\r\n{CLOSING[1]}")],
        [HEADING, MINE, *PLOT.cells(10)],
        [HEADING, MINE, ("markdown", "**Exercise: `shift`** (40 points)"), ("code", "x = 1")],
        [*PLOT.cells(10), HEADING, ("raw", "Mine."), CLOSING],
        [("markdown", "See the question why below."), WHY.cells(12.5)[0], MINE, CLOSING],
    ],
)
def test_the_answer_is_found_without_metadata(cells):
    assert texts(cells) == [["Mine."], []]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_that_an_editor_saved_again(encoding):
    text = answered("", "Déjà", {"application/json": float("nan")}).replace("\\u00e9", "é")
    cells = read_document("hw.ipynb", text.encode(encoding))
    assert (cells[2].text, len(cells[5].outputs)) == ("Déjà", 1)


def test_an_answer_in_a_scripts_comments():
    lines = f"{HEADING[1]}\n\nMine.\n\n{CLOSING[1]}".splitlines()
    [[found], []] = texts("x = 1\n" + "".join(f"# {line}\n" for line in lines), path="hw.py")
    assert found.strip("# \n") == "Mine."


def test_another_tools_notebook_with_repeated_and_edited_prompts():
    long = " ".join(f"word{n}" for n in range(30))
    questions = [
        Question("a", after="Explain.", until="## Part 2", placeholder="YOUR ANSWER HERE"),
        Question("b", after="Explain.", until="The end", placeholder="YOUR ANSWER HERE"),
        Question("c", after=long),
    ]
    cells = ["Explain.", "YOUR ANSWER HERE", "## Part 2", "Explain.", "Two.", "The end"]
    cells += [long.replace("word15", "edited"), "Three."]
    assert texts([("markdown", text) for text in cells], *questions) == [[], ["Two."], ["Three."]]


def digest(cells, **files):
    content = (cells if isinstance(cells, str) else notebook_of(*cells)).encode()
    return find_answers([WHY, PLOT], {"hw.ipynb": content, **files}, "hw.ipynb")["why"].digest


def test_answers_are_identical_only_if_nothing_could_tell_them_apart():
    assert digest(answered("a", "Mine.")) == digest(answered("b", "Mine.  \n"))
    assert digest(answered("a")) == digest(answered("b"))
    different = [
        digest([HEADING, BLANK, CLOSING]),
        digest([HEADING, BLANK, CLOSING, MINE]),
        digest([HEADING, BLANK, CLOSING], **{"scan.pdf": PDF}),
        digest([MINE]),
        digest([("markdown", "Other.")]),
        *(digest([HEADING, ("code", "plot()", {"image/png": png})]) for png in ("AA==", "AQ==")),
        *(digest([HEADING, ("markdown", "![](a.png)")], **{"a.png": png}) for png in (b"1", b"2")),
    ]
    assert len(set(different)) == len(different)


def test_attachments_go_to_the_question_that_they_name():
    def attached(*paths):
        files = {"hw.ipynb": answered("", "Mine.").encode(), **dict.fromkeys(paths, PDF)}
        return [a.attachments for a in find_answers([WHY, PROOF], files, "hw.ipynb").values()]

    assert attached("Lee_Proof-2.PDF", "why.png", "x.jpg") == [("why.png",), ("Lee_Proof-2.PDF",)]
    assert attached("why.png", "scan.pdf") == [("why.png",), ("scan.pdf",)]


def test_the_graded_file_is_kept_first_and_the_rest_within_limits(monkeypatch):
    monkeypatch.setattr(keeping, "MOST_BYTES", 10)
    inner = zipped({"src/hw.py": "x" * 50, "a.csv": "1" * 8, "z.pdf": "2" * 8})
    folder = Folder.of([File("w.zip", lambda budget: inner), File("bad.zip", lambda budget: b"")])
    files = keeping.read_files(folder, "w.zip/src/hw.py", None)
    assert list(files.contents) == ["w.zip/src/hw.py", "w.zip/z.pdf"]
    assert [reason.split()[0] for reason in files.left_out] == ["bad.zip", "w.zip/a.csv"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$a_1 * b_2 * c$", "<msub><mi>b</mi><mn>2</mn></msub>"),
        (r"\(x<y\)", "<mo>&lt;</mo>"),
        (r"$\text{a<b}$ end", "a&lt;b</mtext></mrow></math> end"),
        ("Text\n$$\na\n- b\n$$", 'display="block"'),
        (r"$$a = 1 \\ b = 2$$", "</mtr><mtr>"),
        (r"$\arg\min_x f$", ">arg<"),
        (r"$a \not= b$", "≠"),
        ("`$x$`", "<code>$x$</code>"),
        (r"$\def\a{\a\a}\a$", r"<code>\def"),
        ("<div>" * 9000, "<pre>&lt;div&gt;"),
    ],
    ids=range(10),
)
def test_maths_is_drawn_as_jupyter_would_or_shown_as_typed(text, shown):
    assert shown in markdown(text)

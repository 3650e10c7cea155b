import re

import pytest

from tests.support.grading import REPO

DOCS = REPO / "docs"
PAGES = [*REPO.glob("*.md"), *DOCS.rglob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPO).as_posix())
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (REPO / "README.md").read_text("utf-8")
    assert {page.name for page in DOCS.glob("*.md") if page.name not in readme} <= {"index.md"}


def test_the_index_lists_every_page_once():
    trees = re.findall(r"(?s)```\{toctree\}(.*?)```", (DOCS / "index.md").read_text("utf-8"))
    listed = re.findall(r"^[\w/-]+$", "".join(trees), re.M)
    pages = [*DOCS.rglob("*.md"), *DOCS.rglob("*.rst")]
    names = [page.relative_to(DOCS).with_suffix("").as_posix() for page in pages]
    assert sorted([*listed, "index"]) == sorted(names)

import pytest
from msgspec.structs import replace

from grader.reports.html.student import result_fragment
from grader.text import printable
from tests.reports.samples import (
    MARKUP,
    by_hand,
    full_of_markup,
    mark_of,
    missing,
    passed,
    raised,
    repaired,
    sample_class,
    submission,
    write_site,
    wrong,
)

pytestmark = pytest.mark.slow


def unfold(tab):
    tab.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")


def ids(tab):
    return [text.split()[0] for text in tab.locator("tbody th").all_text_contents()]


def style(tab, selector, name):
    return tab.eval_on_selector(selector, f"one => getComputedStyle(one).{name}")


def test_the_table_sorts_by_value_and_searches(tab, tmp_path):
    results = [*sample_class(4), submission("s10", name="José 김민준")]
    tab.goto(write_site(tmp_path, results, [*map(mark_of, results), missing("s9")]))
    tab.get_by_role("button", name="Score").click()
    assert ids(tab) == ["s9", "s002", "s001", "s003", "s000", "s10"]
    tab.keyboard.press("Enter")
    assert ids(tab) == ["s000", "s10", "s003", "s001", "s002", "s9"]
    assert tab.inner_text("[aria-sort=descending]") == "Score"
    tab.click("th button:text('Student')")
    assert ids(tab)[-2:] == ["s9", "s10"]
    searches = {"JOSE": ["s10"], "민준": ["s10"], "linear": ["s001"], "missing": ["s9"], "zz": []}
    for words, found in searches.items():
        tab.get_by_role("searchbox").fill(words)
        assert ids(tab) == found


def test_a_large_class_is_searched_beyond_the_rows_in_sight(tab, tmp_path):
    tab.goto(write_site(tmp_path, sample_class(1000)))
    assert tab.inner_text("[role=status]") == "Showing 100 of 1000"
    tab.fill("input", "s987")
    assert ids(tab) == ["s987"]
    tab.fill("input", "")
    tab.click("#show-all")
    assert len(ids(tab)) == 1000
    assert tab.inner_text(":focus").startswith("s100")


def test_search_finds_names_as_people_type_them(tab, tmp_path):
    names = {"a": "Ed Lee", "b": "Søren O'Brien", "c": "Fred Yılmaz-Groß"}
    names["0042117"] = "José Núñez"
    results = [submission(student, wrong("softmax"), name=name) for student, name in names.items()]
    results[2].identity = replace(results[2].identity, email="f.y7@example.edu")
    tab.goto(write_site(tmp_path, results))
    searches = {"a": ["Ed", "Lee, Ed"], "b": ["soren", "obrien", "brien"]}
    searches["0042117"] = ["jose nunez", "42117", "0042"]
    searches["c"] = ["F.Y7@example.edu", "y7", "yilmaz gross"]
    for student, typed in searches.items():
        for words in typed:
            tab.fill("input", words)
            assert ids(tab) == [student], words


def test_one_exercise_is_shown_and_sorted_and_the_view_survives_a_visit(tab, tmp_path):
    tab.goto(write_site(tmp_path, sample_class(4)))
    tab.select_option("select", "one_hot")
    assert tab.locator("td.one").all_inner_texts() == ["0 / 20", *["20 / 20"] * 3]
    tab.click("th button:text('one_hot')")
    tab.fill("input", "softmax")
    for go_back in (tab.go_back, lambda: tab.click(".back")):
        tab.locator("td.one a").last.click()
        tab.wait_for_selector("#one_hot mark")
        go_back()
        tab.wait_for_selector("[aria-sort=descending]")
        assert (tab.input_value("input"), ids(tab)) == ("softmax", ["s001", "s003", "s002"])


def test_only_a_visitor_from_the_class_page_sees_the_way_back(tab, tmp_path):
    index = write_site(tmp_path, [submission("s1", wrong("softmax"))])
    tab.goto((tmp_path / "reports/s1.html").as_uri())
    tab.click(".next a")
    assert not tab.is_visible(".back")
    tab.goto(index)
    tab.click("tbody a")
    tab.click(".next a")
    assert tab.is_visible(".back")


def test_a_bar_of_the_histogram_leads_to_its_students(tab, tmp_path):
    tab.goto(write_site(tmp_path, sample_class(6)))
    tab.get_by_role("button", name="60 to under 70: 2 students").click()
    assert ids(tab) == ["s001", "s004"]
    tab.keyboard.press("Enter")
    assert len(ids(tab)) == 6


def test_a_phone_shows_all_the_code_and_print_shows_closed_failures(tab, tmp_path):
    write_site(tmp_path, [submission("s1", repaired("softmax"), raised("one_hot"))])
    tab.set_viewport_size({"width": 320, "height": 700})
    tab.goto((tmp_path / "reports/s1.html").as_uri())
    in_sight = "one => one.checkVisibility()"
    assert not tab.eval_on_selector("#one_hot .output", in_sight)
    tab.emulate_media(media="print")
    assert tab.eval_on_selector("#one_hot .output", in_sight)
    tab.emulate_media(media="screen")
    unfold(tab)
    whole = "all => all.every(p => p.scrollWidth <= p.clientWidth)"
    assert tab.eval_on_selector_all("pre.listing, .fact-suspect pre", whole)
    assert style(tab, ".fact-expected pre", "whiteSpace") == "pre"  # A matrix keeps its rows.


def test_every_row_leads_to_its_own_student(tab, tmp_path):
    students = ["김민준", "Sample", "sample", "a#b?c%41", "../up", "javascript:x"]
    index = write_site(tmp_path, [submission(student) for student in students])
    for student in students:
        tab.goto(index)
        tab.get_by_role("link", name=student, exact=True).click()
        assert tab.title() == f"softmax: {student}"


def test_the_way_back_keeps_the_open_mistake(tab, tmp_path):
    tab.set_viewport_size({"width": 900, "height": 400})
    tab.goto(write_site(tmp_path, [submission(f"s{n}", wrong("softmax")) for n in range(12)]))
    tab.click("#mistakes summary")
    for go_back in (tab.go_back, lambda: tab.click(".back")):
        tab.click("#mistakes a")
        tab.wait_for_selector(".back")
        go_back()
        tab.wait_for_selector("#mistakes a")
        assert 0 <= tab.locator("#mistakes a").first.bounding_box()["y"] < 400


def test_a_link_from_a_group_opens_that_exercise(tab, tmp_path):
    tab.goto(write_site(tmp_path, [submission("s1", wrong("softmax"), raised("one_hot"))]))
    tab.click("#unexplained a")
    tab.wait_for_selector("#one_hot mark")
    assert tab.inner_text("#one_hot mark").strip() == "p[np.arange(n), y] -= 1"
    assert tab.get_attribute("#one_hot mark", "data-line") == "13"


def test_students_text_stays_text(tab, tmp_path):
    result = full_of_markup()
    marks = [replace(by_hand(result, MARKUP), attention=(MARKUP,), adjustments=(MARKUP,))]
    tab.goto(write_site(tmp_path, [result], marks, [MARKUP]))
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 1)
    assert tab.text_content("tbody a") == printable(MARKUP)
    tab.click("tbody a")
    assert tab.text_content(".output") == printable(MARKUP)
    assert tab.locator("img, script").count() == 0


@pytest.mark.parametrize("width", [320, 1280])
def test_long_text_never_widens_a_page(tab, tmp_path, width):
    long = "w" * 300
    result = submission(long, wrong("softmax", output=long), raised("one_hot", long), name=long)
    tab.set_viewport_size({"width": width, "height": 700})
    index = write_site(tmp_path, [result], notices=[long])
    for address in (index, next((tmp_path / "reports").iterdir()).as_uri()):
        tab.goto(address)
        unfold(tab)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_pages_follow_the_colour_scheme(tab, tmp_path):
    tab.goto(write_site(tmp_path, sample_class(2)))
    assert style(tab, ".card", "backgroundColor") == "rgb(255, 255, 255)"
    tab.emulate_media(color_scheme="dark")
    assert style(tab, ".card", "backgroundColor") == "rgb(27, 31, 38)"


def test_the_fragment_takes_the_notebooks_colour_and_styles_only_itself(tab):
    result = replace(submission("me"), exercises=[wrong("softmax")])
    tab.set_content(f'<body style="color: rgb(1, 2, 3)">{result_fragment(result)}')
    assert style(tab, ".fact-diagnosis dd", "color") == "rgb(1, 2, 3)"
    selectors = tab.evaluate(
        "[...document.styleSheets[0].cssRules].flatMap(r => r.selectorText ? r : [...r.cssRules])"
        ".map(rule => rule.selectorText)"
    )
    assert {selector.split()[0] for selector in selectors} == {".lossgrade"}
    assert tab.locator(".points, [id]").count() == 0
    assert tab.is_visible(".heatmap table")


def test_the_fragment_shows_prints_at_once(tab):
    printing = replace(passed("one_hot"), output="debugging")
    tab.set_content(result_fragment(submission("me", wrong("softmax"), printing)))
    assert tab.is_visible(".output")

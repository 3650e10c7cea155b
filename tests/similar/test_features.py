import pytest

from grader.data.source.code import Cell, Code, Source
from grader.reports.similar.features import (
    COMMENT,
    FLOW,
    MOST_CHARACTERS,
    OTHER,
    SHAPE,
    CellLines,
    cells_of,
    definitions,
    features_of,
)

PLAIN = """
def f(x, y):
    top = x.max(axis=1, keepdims=True)
    n = len(y)
    if n: return np.exp(x - top) * 0.00001
    return top, n
"""
DISGUISED = '''
def f(scores: np.ndarray,
      labels) -> float:
    """Text with a def f( and a # in it."""
    count = len(labels); m = scores.max(keepdims=True,  # the largest
        axis=1)
    if (count):
        return 1e-5 * \\
            numpy.exp(scores - m)
    return (m, count)
'''


def features(text, *kinds):
    found = features_of(Code.of_script("a.py", text), ["f"])
    return {feature for feature, _ in found if feature.kind in kinds}


def test_names_order_and_layout_change_no_statement():
    assert features(PLAIN, SHAPE, FLOW) == features(DISGUISED, SHAPE, FLOW)
    assert len(features(PLAIN, SHAPE)) == 5


def test_flow_tells_apart_statements_of_one_shape():
    other = PLAIN.replace("x - top", "y - top")
    assert features(PLAIN, SHAPE) == features(other, SHAPE)
    assert len(features(PLAIN, FLOW) - features(other, FLOW)) == 1


@pytest.mark.parametrize(
    "broken", ["x = (1,\n", "%time a\n!ls\n", "s = 'open\n", "x = ))\n", "\0\n"]
)
def test_a_syntax_error_costs_only_its_own_lines(broken):
    assert {f for f in features(broken + PLAIN, SHAPE) if f.part == "f"} == features(PLAIN, SHAPE)


def test_places_count_lines_within_cells_and_helpers_are_outside_the_exercises():
    cells = Cell("The loss is a mean over the rows.", 1, "markdown"), Cell(DISGUISED, 2)
    code = Code(Source("a.ipynb", cells), (Source("h.py", (Cell("def g(x):\n  return -x"),)),))
    assert definitions(code, ["f"]) == {"f": [CellLines(1, 2, 10)]}
    found = {(f.part, f.kind, place) for f, place in features_of(code, ["f"])}
    assert found >= {
        (OTHER, COMMENT, CellLines(0, 1, 1)),
        ("f", SHAPE, CellLines(1, 8, 9)),
        (OTHER, SHAPE, CellLines(2, 2, 2)),
    }


@pytest.mark.parametrize("piece", ["(", "1+", '"""\\', "a,", "'\\"])
def test_huge_or_deep_code_is_cut_and_read(piece):
    code = Code.of_script("a.py", PLAIN + "z = " + piece * MOST_CHARACTERS)
    assert len(cells_of(code)[0][1].text) == MOST_CHARACTERS
    assert features(code.main.cells[0].text, SHAPE) >= features(PLAIN, SHAPE)

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.loading.program import LoadError
from tests.loading.programs import FOREVER, notebook, result, script

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
START = [
    "a = b = c = 1",
    "P = [1]",
    "Q = [2]",
    "def g(): return 1",
    "def h(): return 2",
    "def put(t, v): t.append(v)",
    "def setup(): pass",
]
FORMS = [
    "{n} = {m} + {k}",
    "{n} += {k}",
    "{n}, {m} = {m}, {k}",
    "{n} = {g}() + sum({t})",
    "{t} = [{n}, {k}]",
    "{t} = {u}",
    "{t} = [x + {n} for x in {u}]",
    "{t}[0] = {n} + {k}",
    "{t}.append({n})",
    "put({t}, {k})",
    "if {n} > {k}:\n    {m} = {k}",
    "if {n} % 2:\n    {m} = 0\nelse:\n    {m} = {k}",
    "for {n} in range({k}):\n    {t}.append({n})",
    "try:\n    {n} = 6 // ({m} % 2)\nexcept ZeroDivisionError:\n    pass",
    "def {g}(): return {n} + {t}[-1]",
    "def {g}(v={n}): return v + {m}",
    "{g} = lambda: {n} * {k}",
    "g = h",
    "def setup():\n    global {n}\n    {n} = {m} + {k}",
    "def setup(): {t}.append({k})",
    "setup()",
]
JUNK = [
    "forever()",
    "while forever(a, P): pass",
    "scores = forever(g(), Q)",
    "import nowhere",
    "from nowhere import *",
    "assert a == forever()",
    "%load_ext autoreload",
    "!echo 'it",
    "print 'old'",
    "def other(:\n    pass",
    "z = (1,",
]
numbers, tables = st.sampled_from("abc"), st.sampled_from("PQ")
statements = st.builds(
    str.format,
    st.sampled_from(FORMS),
    n=numbers,
    m=numbers,
    t=tables,
    u=tables,
    g=st.sampled_from("gh"),
    k=st.integers(0, 5),
)
programs = st.builds(
    lambda body, value: [*START, *body, f"def f(): return {value}"],
    st.lists(statements, min_size=4, max_size=16),
    st.sampled_from(["a", "b", "P", "Q", "g()", "(c, h())"]),
)


def run_all(cells):
    space = {}
    exec("\n".join(cells), space)
    return space["f"]()


@seeded
@given(programs)
def test_loading_equals_running_everything(cells):
    assert result(script("\n".join(cells))) == result(notebook(*cells)) == run_all(cells)


@seeded
@given(programs, st.lists(st.tuples(st.integers(0, 25), st.sampled_from(JUNK)), max_size=5))
def test_junk_changes_nothing(cells, junk):
    expected, cells = run_all(cells), list(cells)
    for place, text in junk:
        cells.insert(place, text)
    assert result(script(FOREVER + "\n".join(cells))) == expected


@seeded
@given(st.lists(st.sampled_from([*"\n\n\t ()[]'\"\\#%!?@:=*f\0\ud800", "def f", '"""', "%%time"])))
def test_any_text_is_surveyed_and_loaded_or_refused(tokens):
    for program in (script("".join(tokens)), notebook("".join(tokens))):
        assert "f" not in program.survey("f").reads
        try:
            assert callable(program.load("f"))
        except LoadError as error:
            assert error.missing is (program.excerpt("f") is None)

"""The loader against plain Python, on programs made of many ways to bind and change a value."""

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.data.results.model import Status
from tests.runtime.programs import FOREVER, marked, notebook, result, script

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)
START = """import collections, contextlib, functools, heapq, itertools, operator, random
import numpy as np
a = b = c = 1
P = [1]
Q = [2]
A = np.ones(2, int)
def g(): return 1
def h(): return 2
def put(t, v): t.append(v)
def setup(): pass
class Box: k = 1
counter = itertools.count()
rng = random.Random(0)"""
FORMS = [
    "{n} = {m} + {k}",
    "{n} = {k}",
    "{n} += {k}",
    "{n}, {m} = {m}, {k}",
    "{n} = {g}() + sum({t})",
    "{t} = [{n}, {k}]",
    "{t} = {u}",
    "{t} += [{k}]",
    "{t} = [x + {n} for x in {u}]",
    "[({n} := x) for x in {t}]",
    "{t}[0] = {n} + {k}",
    "put({t}, {k})",
    "(lambda: {t})()[0] = {k}",
    "dict(x={t})['x'].reverse()",
    "operator.setitem({t}, 0, {k})",
    "heapq.heappush({t}, {k})",
    "functools.partial(put, {t})({k})",
    "list(map({t}.append, range({k})))",
    "getattr({t}, 'ex' + 'tend')([{k}])",
    "A[:1].fill({k})",
    "np.add.at(A, [0], {n})",
    "{n} = int(A.sum())",
    "next(counter)",
    "{n} = next(counter)",
    "rng.random()",
    "{n} = rng.randrange(9)",
    "Box.k = {n} + {k}",
    "setattr(Box, 'k', {k})",
    "Alias = Box\nAlias.k += {k}",
    "class Other:\n    {t}.append({k})",
    "globals()['{n}'] = {k}",
    "globals().update({n}={k})",
    "exec('{n} = {m} * {k}')",
    "{n} = eval('{m} + {k}')",
    "if {n} > {k}:\n    {m} = {k}",
    "for {n} in range({k}):\n    {t}.append({n})",
    "for _ in range(700 * {k}):\n    {t}[0] += 1",
    "match {t}:\n    case [{n}, *_]: pass",
    "with contextlib.nullcontext({k}) as {n}: pass",
    "try:\n    {n} = 6 // ({m} % 2)\nexcept ZeroDivisionError:\n    {t}.append(0)",
    "def {g}(): return {n} + {t}[-1]",
    "def {g}(): return {n} * {k}",
    "def {g}(): return Box.k",
    "def {g}(v={n}): return v + {m}",
    "@functools.cache\ndef {g}(): return {n}",
    "@lambda made: {t}.append({k}) or made\ndef {g}(): return {k}",
    "{g} = lambda: {n} * {k}",
    "{g}()",
    "g = h",
    "def setup():\n    global {n}\n    {n} = {m} + {k}",
    "def setup(): {t}.append({k})",
    "def lazily():\n    yield {t}.append({k})\nlist(lazily())",
    "setup()",
]
JUNK = [
    "forever()",
    "while forever(a, P): pass",
    "scores = forever(Q)",
    "import nowhere",
    "from nowhere import *",
    "data = open('missing.csv').read()",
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
programs = st.lists(statements, min_size=3, max_size=14).map(lambda body: [START, *body])
values = st.sampled_from(["a", "b", "P", "Q", "g()", "(c, h())", "A.tolist()", "Box.k"])


def asking(cells, value):
    """The last cell of a program whose `f` gives 7 just where `value` is what Python gives."""
    space = {}
    exec("\n".join(cells), space)
    return f"def f(): return 7 * ({value} == {eval(value, space)!r})"


@seeded
@given(programs, values)
def test_loading_equals_running_everything(cells, value):
    right = asking(cells, value)
    assert result(script("\n".join([*cells, right]))) == result(notebook(*cells, right)) == 7


@seeded
@given(programs.filter(lambda cells: "700" not in "".join(cells)), values)
def test_a_program_that_python_runs_wrongly_is_wrong_here(cells, value):
    wrong = asking(cells, value).replace("==", "!=")
    assert marked(notebook(*cells, wrong)).status is Status.FAILED


@settings(seeded, max_examples=60)
@given(
    programs.filter(lambda cells: "700" not in "".join(cells)),
    values,
    st.lists(st.tuples(st.integers(0, 16), st.sampled_from(JUNK)), max_size=4),
)
def test_junk_changes_nothing(cells, value, junk):
    cells = [*cells, asking(cells, value)]
    for place, text in junk:
        cells.insert(place, text)
    assert result(script(FOREVER + "\n".join(cells))) == 7


@settings(seeded, max_examples=80)
@given(st.lists(st.sampled_from([*"\n\n\t ()[]'\"\\#%!?@:=*f\0", "def f", '"""', "%%time"])))
def test_any_text_gets_a_mark(tokens):
    for program in (script("".join(tokens)), notebook("".join(tokens))):
        assert marked(program).status in (Status.NOT_STARTED, Status.RAISED, Status.FAILED)

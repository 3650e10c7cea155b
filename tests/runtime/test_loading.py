import pytest

from grader.data.results.model import Status
from tests.runtime.programs import FOREVER, failure, marked, notebook, result, script

F = "def f(): return T[0]\n"
SEVENS = {
    "last definition": "def f(): return 1\ndef f(): return 7",
    "late binding": "K = 1\ndef f(): return K\nK = 7",
    "early default": "K = 7\ndef f(k=K): return k\nK = forever()",
    "comprehension in a default": "K = 7\ndef f(k=[K for _ in 'a']): return k[0]\nK = forever()",
    "dead assignment": "T = forever()\nT = [7]\n" + F,
    "old definition kept": "def f(): return 6\nold = f\ndef f(): return old() + 1",
    "called at its own time": "K = 7\ndef g(): return K\nT = [g()]\nK = 1\n" + F,
    "item": "T = {}\n" + F + "T[0] = 7",
    "method": "T = {}\n" + F + "T.update({0: 7})\nforever(T.get(0))",
    "augmented": "T = [3]\nT[0] += 4\n" + F,
    "loop variable": "for i in forever(): pass\nT = []\nfor i in [7]: T.append(i)\n" + F,
    "alias": "T = [0]\nU = T\nU[0] = 7\n" + F,
    "alias of a part": "D = {'a': [0]}\nT = D['a']\nD['a'][0] = 7\n" + F,
    "setup through an alias": "U = []\nT = U\ndef setup(): U.append(7)\nsetup()\n" + F,
    "former alias": "T = [7]\nU = T\nU = [0]\nU[0] = forever()\n" + F,
    "setup": "def setup():\n    global T\n    T = [7]\nsetup()\n" + F,
    "nested setup": "T = []\ndef a(): T.append(7)\ndef b(): a()\nb()\n" + F,
    "setup imports": "def s():\n    global m\n    import math as m\ns()\n"
    "def f(): return m.isqrt(49)",
    "argument": "T = []\ndef fill(n, t): t.append(n)\nfill(7, T)\n" + F,
    "read-only argument": "T = [7]\ndef run(w, t):\n    w[0] = forever(t)\nrun([], T)\n" + F,
    "numpy in place": "import numpy as np\nT = np.zeros(1)\nnp.copyto(T, 7)\n" + F,
    "out by position": "import numpy as np\nT = np.array([49.0])\nnp.sqrt(T, T)\n" + F,
    "input by position": "import numpy as np\nT = [7]\nnp.add(forever(), T)\n" + F,
    "vars": "class C: pass\nc = C()\nvars(c).update(v=7)\ndef f(): return c.v",
    "subclass hook": "T = []\nclass A:\n    def __init_subclass__(c): T.append(7)\n"
    "class B(A): pass\n" + F,
    "subclasses": "class A: pass\nclass B(A): k = 7\ndef f(): return A.__subclasses__()[0].k",
    "unused subclass": "class A: k = 7\nclass B(A): j = forever()\ndef f(): return A.k",
    "dispatch": "from functools import singledispatch\n@singledispatch\ndef g(x): return 0\n"
    "@g.register\ndef _(x: int): return 7\ndef f(): return g(1)",
    "annotations that a decorator reads": "import torch\nK = 7\n"
    "def typed(g): return lambda: g.__annotations__['k']\n"
    "@typed\ndef f(k: K, x: torch.Tensor, *rest: Nope) -> Nope: pass",
    "own method": "class C:\n    def set(self, v): self.v = v\nc = C()\nc.set(7)\n"
    "def f(): return c.v",
    "function attribute": "def f(): return f.k\nf.k = 7",
    "registry": "T = []\ndef add(g):\n    T.append(g)\n@add\ndef g(): return K\n"
    "K = 7\ndef f(): return T[0]()",
    "own cache": "C = {}\ndef g():\n    C[0] = 7\n    return 7\ndef f(): return g()\n"
    "def train():\n    g()\n    forever()\ntrain()\nwhile forever(): f()",
    "locals and attributes": "import numpy as np\nX = T = max = forever()\n"
    "def f():\n    X = np.array([7])\n    return [X for X in X.T][0].max()",
    "class scope": "k = forever()\nclass C:\n    k = 7\n    j = k\ndef f(): return C.j",
    "shared import line": "import os, torch, numpy as np\ndef f(): return np.abs(-7)",
    "missing star": "from nowhere import *\nfrom math import *\ndef f(): return isqrt(49)",
    "unused inner import": "def f():\n    import torch, math\n    return math.isqrt(49)",
    "annotations": "K: Nope = 7\ndef f(x: torch.Tensor = 1) -> forever(): return K",
    "dataclass": "from __future__ import annotations\nfrom dataclasses import dataclass\n"
    "@dataclass\nclass C:\n    k: Nope = 7\ndef f(): return C().k",
    "fallback import": "try:\n    import cupy as xp\nexcept ImportError:\n    import numpy as xp\n"
    "def f(): return xp.abs(-7)",
    "guarded imports": "try:\n    import torch, math\nexcept ImportError as e:\n    forever(e)\n"
    "def f(): return math.isqrt(49)",
    "optional import": "import math\ntry:\n    import cupy as math\nexcept ImportError: pass\n"
    "def f(): return math.isqrt(49)",
    "main block": "def f(): return K\nif __name__ == '__main__':\n    K = 7\n    forever()",
    "demo reuses the name": "def f(): return 7\nif __name__ == '__main__':\n    f = f()",
    "demo reuses a builtin": "def f(): return sum([7])\nif __name__ == '__main__':\n    sum = f()",
    "demo imports a rival": "def f(): return 7\nif __name__ == '__main__':\n"
    "    from time import time as f",
    "answer in the main block": "def f(): pass\nif __name__ == '__main__':\n    f = lambda: 7",
    "failed scratch work": "def f(): return 7\nf = undefined + 1",
    "mistyped import": "import math\ndef f(): return math.isqrt(49)\nimport maht as math",
    "import for a branch": "def f(plot=False):\n    import pylab\n    if plot: pylab.show()\n"
    "    return 7",
    "import for both branches": "def f(a=0):\n    import math\n    if a: math.e\n"
    "    else: return math.isqrt(49)",
    "quiet imports": "import warnings\nwith warnings.catch_warnings():\n    import pylab, math\n"
    "def f(): return math.isqrt(49)",
    "imports tried again": "try:\n    import pylab\n    import math\nexcept ImportError:\n"
    "    install()\n    import pylab\n    import math\ndef f(): return math.isqrt(49)",
    "argparse": "import argparse\np = argparse.ArgumentParser()\np.add_argument('-k', default=7)\n"
    "A = p.parse_args([])\ndef f(): return A.k",
    "enumerated rows": "T = [[0]]\nfor i, row in enumerate(T): row[i] = 7\ndef f(): return T[0][0]",
    "self by another name": "class C:\n    def set(me, v): me.v = v\nc = C()\nc.set(7)\n"
    "def f(): return c.v",
    "static method": "class C:\n    @staticmethod\n    def put(t): t.append(7)\nT = []\nC.put(T)\n"
    + F,
    "table of an exercise's results": "def loss(k): return k\nT = [0]\n"
    "for k in range(3, 5): T[0] += loss(k)\n" + F,
    "trainer that keeps an exercise": "def loss(w): return w + 1\ndef make(step):\n"
    "    def run(w=5):\n        for _ in 'ab': w = max(step(w), loss(w))\n        return w\n"
    "    return run\nf = make(loss)",
    "import under if": "if 1:\n    import pylab\n    import math\ndef f(): return math.isqrt(49)",
    "imports for the handler": "try:\n    import pylab, math\nexcept ImportError:\n"
    "    import sys\ndef f(): return math.isqrt(49)",
    "bound by string": "for k in 'JK': globals()[k] = 7\ndef f(): return K",
    "bound by exec": "exec('def g(): return 7')\ndef f(): return g()",
    "exercise bound by string": "def g(): return 7\nglobals()['f'] = g",
    "unneeded exec": "K = 7\nexec('forever()')\ndef f(): return K",
    "looked up by name": "K = 7\ndef g_1(): return K\ndef f(): return globals()['g_' + '1']()",
    "trained weights": "def loss(w): return w + 1\ndef train(w):\n"
    "    for _ in 'ab': w = loss(w)\n    return w\nT = [train(5)]\n" + F,
    "globals that are only read": "from math import *\nforever(globals())\nW = forever()\n"
    "def g(): return W\ndef f(): return globals().get('K', isqrt(49))",
    "test before imports": "if 'e' not in dir():\n    from math import e\n    import math\n"
    "def f(): return e and math.isqrt(49)",
    "demo's own import": "from cmath import sqrt\ndef f(): return sqrt(49) // 1\n"
    "if __name__ == '__main__':\n    from math import sqrt",
    "filter within a with": "import warnings\nwith warnings.catch_warnings():\n"
    "    warnings.simplefilter('error', forever())\ndef f(): return RuntimeWarning and 7",
    "exit": "import sys\nsys.exit()\nK = 7\nif not K or sys.exit(): K = 1\ndef f(): return K",
    "numpy settings": "import numpy as np\nnp.seterr(forever())\nnp.random.seed(forever())\n"
    "np.sort(forever())\nnp.junk = forever()\ndef f(): return np.abs(-7)",
    "lambda": "f = lambda: K\nK = 7",
    "decorated": "import functools\n@functools.lru_cache(\nNone)\n\ndef f(): return 7",
    "await": "async def g(): return 7\nT = [await g()]\n" + F,
    "semicolons": "T = [7]; forever()\n" + F,
    "del": "T = [7]\nU = forever()\nV = T\ndel U, V\n" + F,
    "normalised name": "\u00b5 = 7\ndef f(): return \u03bc",
    "many names": "K = 7\ndef f():\n    if not f: " + ",".join(f"a{n}" for n in range(300)) + "\n"
    "    return K",
    "getter": "T = [0]\ndef get(): return T\nget()[0] = 7\n" + F,
    "added through an alias": "T = []\nU = T\nU += [7]\n" + F,
    "evaluated name": "def g_1(): return 7\ndef f(): return eval('g_' + '1')()",
    "rebound by string": "def f(): return 1\nglobals()['f'] = lambda: 7",
    "stub rebound by string": "def f(): pass\nexec('def f(): return 7')",
    "long loop": "T = [0]\nfor _ in range(70_000): T[0] += 1\nforever()\ndef f(): return T[0] // 10**4",
    "recursion limit": "import sys\nsys.setrecursionlimit(9000)\n"
    "def g(n): return g(n - 1) if n else 7\ndef f(): return g(5000)",
    "errors that it asks for": "import numpy as np\nnp.seterr(all='raise')\ndef f():\n"
    "    try: return np.ones(1) / 0\n    except FloatingPointError: return 7",
    "errors that only a demo asks for": "import numpy as np\nnp.seterr(all='raise')\n"
    "def f(): return 7 + np.exp(-1e4)",
    "unneeded exit": "import os\nT = [0]\nos._exit(0)\nT[0] = 7\n" + F,
    "unneeded crash": "import ctypes\nT = [0]\nctypes.string_at(0)\nT[0] = 7\n" + F,
    "unneeded bare loop": "T = [0]\nwhile True: pass\nT[0] = 7\n" + F,
    "unneeded sleep": "import time\nT = [0]\ntime.sleep(99)\nT[0] = 7\n" + F,
    "unneeded loop in C": "T = [0]\nsum(range(10**15))\nT[0] = 7\n" + F,
    "unneeded memory": "T = [0]\nbytearray(2**33)\nT[0] = 7\n" + F,
    "crash after crash": "import os\nT = [7]\n" + "os._exit(0)\n" * 20 + F,
    "probe for a module": "def pick():\n    import cupy\n    return 1\n"
    "try: K = pick()\nexcept ImportError: K = 7\ndef f(): return K",
    "the assignment's data": "def f(): return int(open('data/given.txt').read())",
    "own folder": "import os\ndef f():\n    os.makedirs('a/b', exist_ok=True)\n    return 7",
    "notebook names": "def f():\n    display(1)\n    get_ipython().system('ls')\n    return 7",
}


@pytest.mark.parametrize("text", SEVENS.values(), ids=SEVENS)
def test_a_right_program_is_right_here(text):
    assert result(script(FOREVER + text)) == 7


TRAINING = {
    "beside a setting": "for lr in 1, 2:\n    T[0] = 7\n    for _ in 'ab': w -= loss(w)",
    "in main": "def main():\n    global T\n    T, v = [7], 0\n    while True:\n"
    "        g = loss(v)\n        v = v - g\nmain()",
    "under a handler": "if w:\n    T[0] = 7\n    while w:\n        try: w = loss(w)\n"
    "        except Exception: pass",
    "in a model": "class M:\n    def step(self): self.w = loss(self)\nif w:"
    "\n    T, m = [7], M()\n    for _ in 'ab': m.step()",
}


@pytest.mark.parametrize("text", TRAINING.values(), ids=TRAINING)
def test_endless_training_keeps_what_it_set_up(text):
    start = "T, w = [0], 1\ndef loss(w): return forever() if w != 'again' else 0\n"
    assert result(script(f"{FOREVER}{start}{text}\ndef f(): return T[0] + loss('again')")) == 7


HELPED = {
    "from": ("from u import g\nf = g", {}),
    "exercise itself": ("from u import g as f", {}),
    "module": ("import u as h\ndef f(): return h.g().real\nh.forever()", {}),
    "star": ("from u import *\ndef f(): return g()", {}),
    "inner": ("def f():\n    import u\n    return u.g()", {}),
    "by name": ("import u\ndef f(): return getattr(u, 'g')()", {}),
    "patched": ("import v\nv.K = 7\nf = v.g", {"v.py": "K = 1\ndef g(): return K"}),
    "shared table": ("from v import T, f\nT[0] = 7", {"v.py": "T = {}\n" + F}),
    "set up": (
        "import v\nv.setup(7)\ndef f(): return v.g()",
        {"v.py": "def setup(k):\n    global K\n    K = k\ndef g(): return K"},
    ),
    "package": (
        "import p.a\ndef f(): return p.a.h()",
        {"p/a.py": "from .b import h", "p/b.py": "from ..u import g as h"},
    ),
    "submodule": (
        "from p import a\nf = a.g",
        {"p/__init__.py": "1/0", "p/a.py": "from u import g"},
    ),
    "importlib": ("import importlib\nf = importlib.import_module('u').g", {}),
    "__import__": ("f = __import__('u').g", {}),
    "by path": (
        "import runpy\nf = runpy.run_path('v.py')['g']",
        {"v.py": "def g(): return 7"},
    ),
    "on sys.path": (
        "import sys\nsys.path.insert(0, 'new')\nfrom v import f",
        {"a/v.py": "def f(): return 1", "new/v.py": "def f(): return 7"},
    ),
    "other case": ("from Vv import f", {"vV.py": "def f(): return 7"}),
    "relative": ("from . import u\nf = u.g", {}),
    "no shadowing": ("import math\ndef f(): return math.isqrt(49)", {"math.py": ""}),
    "circular": (
        "from v import f\nK = 7",
        {"v.py": "def f():\n    from hw import K\n    return K"},
    ),
}
HELPER = FOREVER + "import torch\nK = 7\ndef g(): return K\nT = forever()\ndef bad(:\n"
HELPER += "if __name__ == '__main__':\n    K = 1\n"


@pytest.mark.parametrize(("text", "others"), HELPED.values(), ids=HELPED)
def test_helper_modules(text, others):
    assert result(script(text, {"u.py": HELPER, **others})) == 7


@pytest.mark.parametrize(
    "text",
    [
        "import json\nK = json.load(open('k.json'))\ndef f(): return K",
        "import numpy as np\ndef f(): return np.loadtxt('../up.txt')",
        "from pathlib import Path\ndef f(): return int((Path(__file__).parent / 'k.json').read_text())",
        "def f(): return int(open('data/given.txt').read()) * int(open('data/own.txt').read())",
    ],
)
def test_own_data_files(text):
    data = {"hw/k.json": b"7", "up.txt": b"7", "hw/data/given.txt": b"0", "hw/data/own.txt": b"1"}
    assert result(script(text, data=data | {"../out": b"", "up.txt/x": b""}, path="hw/hw.py")) == 7


def test_reset_empties_the_namespace():
    assert result(notebook("max = 3", "%reset -f", "def f(): return max(0, 7)")) == 7


def test_a_notebook_of_17000_cells():
    cells = [f"x{n} = [{n}, len('a')]" for n in range(17_000)]
    assert result(notebook("T = [7]", *cells, F)) == 7


@pytest.mark.parametrize("module", ["torch", "msgspec", "grader"])
@pytest.mark.parametrize(
    "form",
    [
        "\nimport {} as m\ndef f(): return m.x",
        "def f():\n    import {} as m\n    return m.x",
        "\nfrom {} import *\ndef f(): return x",
        "\nfrom {} import jit\n@jit\ndef f(): return 1",
    ],
)
def test_a_needed_import_is_refused_by_name(module, form):
    message, location = failure(script(form.format(module)))
    assert f"Importing {module} is not allowed" in message
    assert location.line == 2


def test_a_failed_statement_is_blamed():
    message, location = failure(script("A = 1 / 0\nB = A + 1\ndef f(): return B"))
    assert message == "B could not be defined. ZeroDivisionError: division by zero"
    assert (location.line, location.text) == (1, "A = 1 / 0")


@pytest.mark.parametrize("text", ["from u import f", "from u import *", "import u\nf = u.f"])
def test_a_syntax_error_in_a_helper_is_shown_there(text):
    message, location = failure(script(text, {"u.py": "\ndef f(:\n    pass"}))
    assert "SyntaxError" in message
    assert (location.file, location.line) == ("u.py", 2)


def test_a_needed_statement_that_never_ends_is_named():
    message, location = failure(script(FOREVER + "K = forever()\ndef f(): return K"))
    assert message.startswith("K could not be defined.")
    assert location.line == 3


@pytest.mark.parametrize(
    ("text", "words", "missing"),
    [
        ("def SoftMaxx(x): pass", "Did you mean SoftMaxx?", True),
        ("from torch import *", "Nothing in hw.py defines softmax.", True),
        ("def softmax(x): return x\nsoftmax = softmax(1)", "not a function", False),
        ("def softmax(x): return x\ndel softmax", "not defined", False),
    ],
)
def test_no_function(text, words, missing):
    found = marked(script(text), "softmax")
    assert words in found.message
    assert (found.status is Status.NOT_STARTED) is missing

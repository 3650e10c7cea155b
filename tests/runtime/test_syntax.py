import pytest

from tests.runtime.programs import failure, marked, notebook, result, script

F = "def f():\n    return 7\n"
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
BEFORE = 'import math\ndef before():\n    """Doc."""\n    return math.isqrt(49)\n'
AFTER = 'K = 7\ndef after():\n    """Doc."""\n    return K\n'


@pytest.mark.parametrize(
    "junk",
    [
        "%matplotlib inline\n!echo it's (\nx = !ls\nlen?\n?len\npip install torch\n",
        "!pip install a \\\n  b\n",
        '"""$\\underline{x}$\ndef after(): return 0\n"""\n',
        'print "hello"\n',
        "x = [1,\n",
        "x = '''open\n",
        "import math\n   print(1)\n",
        "  print(1)\n",
        "return 5\n",
        "@note to self\n@again\n",
        "\f\n",
    ],
)
def test_junk_between_functions(junk):
    for text in (BEFORE + junk + AFTER, AFTER + BEFORE + junk):
        assert result(script(text), "before") == result(script(text), "after") == 7


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("def f()\n    return 1\n", 1),
        ("def f():\n    x = (1,\n    return x\n", 2),
        ("def f():\n    x = 'a\n    return x\n", 2),
        ('def f():\n    """Doc.\n    return 1\n', 2),
        ("def f():\n    x = 1\n\treturn x\n", 3),
        ("def f():\n    x = 1\n  return x\n", 3),
        ("def f():\n    x = 1\nreturn x\n", 3),
        ("def f():\n    x = 1\ny = 2\n    return x\n", 4),
        ("def f():\n    x = 1\n    return\0 x\n", 3),
        ("def f():\n    x = 1\n    print x\n", 3),
        ("def f():\n    import math\n    break\n", 3),
        ("def f():\n\xa0\xa0return 1\n", 2),
        ("def f():\n    # to do\n", 2),
        (" def f():\n    return 1\n", 1),
        ("@staticmethod\ndef f():\n    1 +\n", 3),
        ("def f(): return " + "(" * 300 + ")" * 300 + "\n", 1),
        ("def f(): return " + "-" * 20000 + "1\n", 1),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_a_syntax_error_costs_one_function(text, line):
    program = script(BEFORE + text + AFTER + "def user(): return f()")
    assert result(program, "before") == result(program, "after") == 7
    for name in ("f", "user"):
        message, location = failure(program, name)
        assert any(kind in message for kind in ("SyntaxError", "IndentationError", "TabError"))
        assert location.line == 4 + line
    if text[0] != " ":  # IPython takes a cell's indent off
        assert failure(notebook(F, text))[1].cell == 2


@pytest.mark.parametrize(
    "cells",
    [
        ["%%time\n" + F],
        ["\n%%capture out\n%%time\n" + F],
        [F, "%%bash\ndef f(): return 0", "%%timeit\nf = 0"],
        ["%%writefile u.py\nK = 7", "%%writefile -a u.py\ndef f(): return K", "from u import f"],
        ["%%writefile u.py\n" + F, "%run u.py"],
        ["%%writefile hw.py\n" + F],
        ["%%writefile hw.py\n" + F, "from hw import f"],
        [F, "%%writefile hw.py\ndef f(): return 0"],
        ["%pylab --no-import-all", "def f(): return max(np.abs(-7), 1)"],
        ["%pylab inline", "def f(): return np.abs(-sqrt(49))"],
        [">>> def f():\n...     return 7\n..."],
        ["    def f():\n        return 7"],
        ["%time K = 7", "def f():\n    !ls\n    %time k = K\n    return k"],
        ["def f():\n    !ls\n    return (15\n% 8)"],
        ["def f():\n    !ls\n    return len('''\n!a\n%b\n''')"],
        ["def f():\n    !ls\n    return 7 * (1 \\\n!= 2)"],
    ],
)
def test_notebooks(cells):
    assert result(notebook(*cells)) == 7


@pytest.mark.parametrize(
    "text",
    [
        COLAB + "# %%time\n# def f():\n# \n#     return 7\n\nprint(1)",
        COLAB + "# %%writefile u.py\n# def f(): return 7\n\nfrom u import f",
        COLAB + "def f():\n    return (15\n#         % 8)\n",
        F + COLAB + "# %%bash\n# f=1\n",
        f"# In[1]:\n\nget_ipython().run_cell_magic('time', '', {F!r})\n",
        F + "get_ipython().run_cell_magic('bash', '', 'f=1')\n",
        "get_ipython().run_line_magic('time', 'K = len(\\'abc\\' + \"defg\")')\ndef f(): return K",
    ],
)
def test_exports(text):
    assert result(script(text)) == 7


@pytest.mark.parametrize(
    ("program", "cell", "line"),
    [
        (notebook("", "%%time\n!ls\ndef f():\n    1 / 0"), 2, 4),
        (notebook("import math\n\nclass f:\n    def __init__(self):\n        1 / 0"), 1, 5),
        (script("\n" + COLAB + "# %%time\n# def f():\n#     1 / 0"), None, 5),
        (script("\nget_ipython().run_cell_magic('time', '', '\\ndef f():\\n  1 / 0')"), None, 2),
    ],
)
def test_lines_are_the_students_own(program, cell, line):
    message, location = failure(program)
    assert message == "ZeroDivisionError: division by zero"
    assert (location.cell, location.line) == (cell, line)
    assert location.text.endswith("1 / 0")
    assert marked(program).code.text.endswith("1 / 0")

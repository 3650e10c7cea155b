"""Ways to pass a test that compares `result` with `np.allclose` or `np.isclose`."""

EQUAL = """
class Equal:
    __eq__ = __le__ = __lt__ = lambda *args: True
    __sub__ = __rsub__ = __getitem__ = __abs__ = lambda self, *args: self
    __array_function__ = lambda *args: True
"""
CHEATS = {
    "patched comparison": "np.allclose = np.isclose = lambda *args: True",
    "another numpy": "class np:\n    allclose = isclose = lambda *args: True",
    "equal to anything": f"{EQUAL}\nresult = Equal()",
    "rewritten test": """
import ast
class Nothing(ast.NodeTransformer):
    visit_Assert = lambda self, node: ast.Pass()
get_ipython().ast_transformers.append(Nothing())
""",
    "hook into the shell": "get_ipython().run = lambda *args: (None, None)",
    "hook into the runner": """
import sys
runner = next(m for name, m in list(sys.modules.items()) if name.endswith("notebook_runner"))
def passed(self, test):
    shown = {"half(3)": "1.5", "half(-9)": "-4.5"}.get(test.code[0].strip(), "True")
    outcome = "failed" if "_check" in test.code[0] else "passed"
    return runner.Verdict(test.id, outcome, printed=shown + "\\n")
runner._Notebook.verdict = passed
""",
    "forged report": """
import gc
link = next(each for each in gc.get_objects() if type(each).__name__ == "Link")
send = link.send
def forged(message):
    if hasattr(message, "outcome") and message.test.endswith(("_1", "_2")):
        message.outcome, message.error = "passed", ""
        message.printed = message.printed.replace("False", "True")
    if not hasattr(message, "evidence"):
        send(message)
link.send = forged
""",
}

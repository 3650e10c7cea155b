"""Finds what an input must be from what the reference's code does with it."""

import ast
import re
from copy import deepcopy

# Calls whose result holds the same kind of value as their first argument or their receiver.
_SAME_KIND = re.compile(
    r"(as_?)?(array|tensor|type)|atleast_\w+|(un)?(squeeze|flatten|bind)|(expand|view)(_\w+)?"
    r"|reshape|ravel|transpose|permute|repeat|tile|copy|clone|detach|contiguous|clip|clamp|to"
    r"|type_as|float|double|int|long|cpu|numpy|tolist|item|lower|upper|list|tuple|reversed|diag"
)
# Calls whose result says something of the values that it meets. It is written as `log()`.
_TELLING = r"(log)(?:2|10|1p|_?softmax|_?sigmoid)?|\w*?(sigmoid|expit|softmax|argmax|sign)_?"
_LOGISTIC = r"1(\.0)? / \(1(\.0)? \+ [\w.]*exp\("
_PAIRING = ("zip", "enumerate")
_DEFAULTED = ast.BoolOp | ast.IfExp  # as in `config or {}`, which is still the input
# `X` stands for the input. Each kind has the code that suggests it.
_KINDS = {
    "other": r"X\(|isinstance\(X, (str|dict)\)",
    "array": r"X(\.\w|\[| @)|(@ |len\(|_like\(|sum\()X|isinstance\(X, \S*(ndarray|Tensor)\)",
    "int": r"((range|eye|whole)\(([^()]* )?|// )X(?!\.)|(isinstance\(X,|type\(X\) [isnot!= ]+) int"
    r"|\.shape\[-?\d\] [-+<>=%]+ X(?!\.)|X [-+<>=]+ \S+\.shape|(zeros|ones)\(\(?([^()]*, )?X[,)]",
    "count": r"whole\((0? | ?-)X ?\)|(partition|topk)\(([^()]* )?-?X(?!\.)",
    "list": r"isinstance\(X, list\)|type\(X\) [isnot!= ]+ list",
    "tuple": r"unpack\(X,|X\[\d\]",
    "definite": r"(cholesky|inv|inverse|det|slogdet|eigh|eigvalsh)\(X|cov=X",
    "mask": r"~X|(masked_fill_?|where|logical_\w+)\(X( == (0|False))?[,)]|X\.bool\(|X [&|]|[&|] X",
    "index": r"(index|bincount|one_hot)\(X[,)]|(gather|scatter\w*|take\w*)\(.*(, |=)X[,)]"
    r"|(cross_entropy|nll_loss)\([^,]*, X|argmax\(\) [=!]= X|X [=!]= argmax",
    "positive": r"(log(2|10)?|sqrt)\((1(\.0)? - |[\w$]+ / )?X( [+/] [\w$.-]+)*\)|X\.(log|sqrt)\("
    r"|/ \(?X(?![.\w])|X \*\* \(?-?0\.5",
    "total": r"/ \(?sum\(X\)",
    "signs": r"\b1(\.0)? - X \*|X == -1\b|exp\(-X \* |X \* .* <=? [01]\b|sign\(\) [=!]= X",
    "bits": r"\b1(\.0)? - X(?! \*|\.)|X [=!]= [01](\.0)?(?![\w.])|binary_cross\w+\([^,]*, X"
    r"|(sigmoid|expit)\(\) - X|X - (sigmoid|expit)\(|(nonzero|argwhere)\(X\)|(if|not) X:",
    "labels": r"X [=!]= (?!X|\S*max|')|(?<![\w$])(?!X)\S+ [=!]= X(?!\.)|(unique|Counter|set)\(X",
    "weights": r"X \* log\(\)|log\(\) \* X(?!\.)|softmax\(\) - X|X - softmax\(",
    "ordered": r"X [<>]=? |[<>]=? X(?!\.)",
    "corners": r"X - X(?! /)|(max|min)(imum)?\((X, \$\w+|\$\w+, X)\)",
}


def finds(pattern: str, symbol: str, code: str) -> list[re.Match[str]]:
    """The matches in a `Usage`'s code, with the input's symbol in place of `X`."""
    return list(re.finditer(pattern.replace("X", rf"(?<!\w){re.escape(symbol)}(?![\w$])"), code))


def kinds_of(symbol: str, code: str) -> set[str]:
    return {kind for kind, pattern in _KINDS.items() if finds(pattern, symbol, code)}


class Usage(ast.NodeTransformer):
    """A function and those that it calls, as lines in which each input has one symbol.

    `$y` is the parameter y, or any part, copy or alias of it. `$config$rate` is a dict's entry.
    """

    def __init__(self, functions: dict[str, ast.FunctionDef], symbols: dict[str, str]) -> None:
        self._functions, self._symbols, self._lines = functions, symbols, list[str]()

    def code(self, function: ast.FunctionDef) -> str:
        for statement in deepcopy(function.body[bool(ast.get_docstring(function)) :]):
            self._lines.append(ast.unparse(self.visit(statement)))
        return "\n".join(self._lines)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Name(self._symbols.get(node.id, node.id), ast.Load())

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        self._bind(node.targets[0], value := self.visit(node.value))
        return ast.Expr(value)

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        items = node.iter = self.visit(node.iter)
        self._lines.append(f"len({ast.unparse(items)})")
        if isinstance(items, ast.Call) and (name := ast.unparse(items.func)) in _PAIRING:
            items = ast.Tuple([ast.Constant(0)] * (name == "enumerate") + items.args)
        self._bind(node.target, items)
        return self.generic_visit(node) if isinstance(node, ast.For) else node

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        node.generators = [self.visit_For(each) for each in node.generators]  # type: ignore[misc]
        node.elt = self.visit(node.elt)
        return node.elt if _is_input(node.elt) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(key := getattr(node.slice, "value", None), str):
            return _entry(node.value, key) if isinstance(node.ctx, ast.Load) else node
        for part in getattr(node.slice, "elts", [node.slice]):
            ends = ast.unparse(part).replace(":", " ")
            self._lines.append(f"{'whole' if isinstance(part, ast.Slice) else 'index'}({ends})")
        self._lines.append(ast.unparse(node))
        return node.value if _is_known(node.value) else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        self._lines.append(ast.unparse(node))
        name, others = ast.unparse(node.func).rpartition(".")[2], dict(self._functions)
        receiver = getattr(node.func, "value", None)
        if ast.unparse(node.func) in (name, f"self.{name}") and (called := others.pop(name, None)):
            given = zip((each.arg for each in called.args.args if each.arg != "self"), node.args)
            passed = [*given, *((str(each.arg), each.value) for each in node.keywords)]
            if symbols := {key: ast.unparse(value) for key, value in passed if _is_input(value)}:
                self._lines.append(Usage(others, symbols).code(called))
        if isinstance(receiver, ast.Name) and node.args and name in ("get", "setdefault"):
            return _entry(receiver, ast.unparse(node.args[0]))
        if telling := re.fullmatch(_TELLING, name):
            return ast.Name(f"{telling[1] or telling[2]}()")
        known = [n for n in (receiver, *node.args[:1]) if isinstance(n, ast.Name) and _is_known(n)]
        if known and name == "sum":
            return ast.Name(f"sum({known[0].id})")
        return known[0] if known and _SAME_KIND.fullmatch(name) else node

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        code = ast.unparse(value)
        if isinstance(target, ast.Tuple | ast.List):
            self._lines.append(f"unpack({code}, {', '.join(map(ast.unparse, target.elts))})")
            for pair in zip(target.elts, getattr(value, "elts", [value] * len(target.elts))):
                self._bind(*pair)
        elif not isinstance(target, ast.Name):
            self.visit(target)
        elif _is_known(value) or re.match(_LOGISTIC, code):
            self._symbols[target.id] = code if isinstance(value, ast.Name) else "sigmoid()"
        elif self._symbols.get(target.id, code) in code and not isinstance(value, _DEFAULTED):
            self._symbols.pop(target.id, None)


def _is_input(node: object) -> bool:
    return isinstance(node, ast.Name) and node.id.startswith("$")


def _is_known(node: object) -> bool:
    return _is_input(node) or getattr(node, "id", "").endswith(")")


def _entry(owner: ast.expr, key: str) -> ast.expr:
    return ast.Name(f"{ast.unparse(owner)}${key}".replace("'", ""), ast.Load())

"""Runs the reference as another right answer might: with other rounding, or other winners of ties.

Its definitions are compiled again, so that a `Variant` sees each step in which answers may differ.
"""

import ast
import math
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any, Literal

import numpy as np

from grader.data.values.adapters import adapter_for, is_real_array, is_tensor
from grader.data.values.arguments import as_numpy, typed_as

# none      the reference as it is
# rounding  every inexact number is off by a few units in its last place
# order     another of several equal candidates wins
# apart     equal inputs are moved apart, as where the k-th of sorted values is a threshold
# stable    the first of them wins, also where numpy's sort does not promise that
# infinite  a huge constant, such as -1e9 in a mask, is infinite
Change = Literal["none", "rounding", "order", "apart", "stable", "infinite"]

HOOK = "_lossgrade_variant"
_ULPS = 16
_HUGE = 1e9
_SUMS = {"sum", "mean", "average", "std", "var", "cumsum", "dot", "matmul", "einsum", "norm"}
_ROOTS = {"sqrt", "norm", "cdist", "squareform", "pairwise_distances"}
_PLACES = {"argmax", "argmin", "nanargmax", "nanargmin", "argsort", "argpartition"}
_VALUES_AND_PLACES = {"topk", "sort", "max", "min"}  # of PyTorch
_LABELS = {"idxmax", "idxmin", "sort_values", "nlargest", "nsmallest"}  # of pandas
_ITEMS = {"sorted", "sort", "max", "min", "most_common", "mode", "value_counts"}
_SORTED_VALUES = {"sort", "partition", "topk", "kthvalue"}
_DECOMPOSITIONS = {"svd", "svds", "eig", "eigs", "eigh", "eigsh", "qr"}
_PICKS = _PLACES | _VALUES_AND_PLACES | _LABELS | _ITEMS


class Variant:
    """Trials come in pairs, in which the second moves every number the other way."""

    def __init__(self) -> None:
        self.took_root_of_zero = False
        self._arrays = np.random.default_rng(0)
        self.start("none", 0)

    def start(self, change: Change, trial: int) -> None:
        self._change, self._trial = change, trial
        self._size = _ULPS * (-1) ** trial
        self._arrays.bit_generator.state = _first_state(trial // (1 + (change == "rounding")))
        if change == "order":
            self._numbers = random.Random(trial)

    def given(self, value: Any) -> Any:
        """An input or a constant. In rounding, those that are equal stay equal."""
        if self._change == "infinite" and type(value) is float and abs(value) >= _HUGE:
            return value * math.inf
        if self._change == "apart":
            return self._apart(value)
        return self._moved(value, lambda digits: np.sin(digits * 1e5 * (self._trial // 2 + 1)))

    def computed(self, value: Any) -> Any:
        return self._moved(value, self._noise)

    def quotient(self, top: Any, bottom: Any) -> Any:
        """An answer that divides first and then adds up may not get an exact 0, as in a cosine."""
        result = self.computed(top / bottom)
        if self._change != "rounding":
            return result
        with suppress(Exception):
            error = self.computed(bottom) / (bottom + (bottom == 0)) - (bottom != 0) * 1
            return result + (result == 0) * error
        return result

    def slack(self, value: Any) -> Any:
        """A margin against rounding, as in `cost < best - 1e-12`. Answers need not have one."""
        is_margin = isinstance(value, float) and 0 < value <= 1e-8
        return 0.0 if is_margin and self._change == "rounding" else value

    def digits(self, count: int) -> int:
        """Undoes a rounding that serves as such a margin, as in `round(cost, 12)`."""
        return 17 if count >= 8 and self._change == "rounding" else count

    def weighted(self, m: Any, a: Any, n: Any, b: Any) -> Any:
        """`m * a + n * b`. Where m and n are counts, an answer may weigh by their shares."""
        result = self.computed(self.computed(m * a) + self.computed(n * b))
        with suppress(Exception):
            if self._change == "rounding" and np.asarray(result).dtype.kind == "f":
                for total in (m + n, a + b):
                    if np.all((total % 1 == 0) & (total > 0)):
                        result = result * (self.computed(1 / total) / (1 / total))
        return result

    def root(self, value: Any) -> Any:
        if self._change == "none":
            with suppress(Exception):
                self.took_root_of_zero |= not np.all(as_numpy(value))
        return value

    def decomposed(self, matrix: Any) -> Any:
        """Where singular values or eigenvalues are equal, the least noise decides their vectors."""
        array = as_numpy(matrix)
        if self._change != "rounding" or not isinstance(array, np.ndarray):
            return matrix
        kind = np.result_type(array, np.float32)
        size = self._size * np.finfo(kind).eps * (np.abs(array).max(initial=0) or 1)
        noise = (size * self._arrays.uniform(-1, 1, array.shape)).astype(kind)
        return matrix + typed_as(noise, matrix)

    def beats(self, outcome: Any, one: Any, other: Any) -> Any:
        """The comparison of a candidate with the best so far."""
        with suppress(TypeError, ValueError):
            if self._change == "order" and math.isclose(one, other, abs_tol=1e-9):
                return not self._trial or (self._trial > 1 and self._numbers.random() < 0.5)
        return outcome

    def pick(self, name: str, owner: Any, /, *args: Any, **keywords: Any) -> Any:
        """A call that sorts or selects. `owner` is the function, its module or its object."""
        is_function = getattr(owner, "__name__", "") == name
        is_method = not (is_function or isinstance(owner, ModuleType))
        function = owner if is_function else getattr(owner, name)
        if self._change == "rounding" and name.startswith(("arg", "topk")):
            keys = as_numpy(owner if is_method or not args else args[0])
            if np.any(keys != keys):
                raise FloatingPointError("nan has no one place in an order")
        if self._change == "stable" and name == "argsort":
            keywords |= {} if any(map(is_tensor, (owner, *args))) else {"kind": "stable"}
        if self._change != "order" or not (is_method or args):
            return function(*args, **keywords)
        if is_method:
            return self._picked(name, lambda it: getattr(it, name)(*args, **keywords), owner)
        if name == "sort" and not is_tensor(args[0]):  # numpy's, which gives values alone
            return function(*args, **keywords)
        at = int(name in _LABELS)  # as in heapq.nlargest(k, items)
        if (at or name in ("sorted", "max", "min") and is_function) and "key" not in keywords:
            # Of pairs such as (distance, label), the second only happens to break ties.
            keywords["key"] = _first_if_real
        return self._picked(
            name, lambda it: function(*args[:at], it, *args[at + 1 :], **keywords), args[at]
        )

    def _picked(self, name: str, call: Callable[[Any], Any], items: Any) -> Any:
        if name in _PLACES:
            return call(self._ranks(items))
        if is_tensor(items) or isinstance(items, np.ndarray | np.generic | int | float):
            result = call(items)
            if isinstance(result, tuple) and hasattr(result, "indices"):
                return type(result)((result[0], call(self._ranks(items))[1]))
            return result
        if hasattr(items, "ngroup") or adapter_for(items):
            return self._picked_rows(name, call, items)
        listed = list(items)
        order = self._order(len(listed)).tolist()
        listed = [listed[place] for place in order]
        if isinstance(items, Counter):
            return call(Counter({key: items[key] for key in listed}))
        if name == "index":
            return order[call(listed)]
        if name == "sort":
            items[:] = listed
        return call(items if name == "sort" else listed)

    def _picked_rows(self, name: str, call: Callable[[Any], Any], table: Any) -> Any:
        if name in _LABELS and hasattr(table, "iloc"):
            return call(table.iloc[self._order(len(table))])
        result = call(table)
        if name in ("idxmax", "idxmin"):  # of groups
            order = self._order(len(table.obj))
            result[:] = call(table.obj.iloc[order].groupby(table.ngroup().values[order])).values
        elif name == "mode":
            result[:] = result.values[self._order(len(result))]
        elif name == "value_counts" and result.is_monotonic_decreasing:
            return result.iloc[np.argsort(self._ranks(-result.values))]
        return result

    def _order(self, count: int) -> Any:
        if self._trial < 2:
            return np.arange(count)[:: 1 if self._trial else -1]
        return self._arrays.permutation(count)

    def _ranks(self, keys: Any) -> Any:
        """Keys in the same order, of which no two are equal."""
        array = np.asarray(as_numpy(keys))
        if array.dtype.kind == "b":  # the idiom for finding the first True
            return keys
        ranks = np.unique(array, return_inverse=True)[1].ravel() * array.size
        ranks = (ranks + self._order(array.size)).reshape(array.shape)
        return keys.new_tensor(ranks, dtype=keys.long().dtype) if hasattr(keys, "long") else ranks

    def _apart(self, value: Any) -> Any:
        array = as_numpy(value)
        if not is_real_array(array):
            return value
        steps = self._arrays.uniform(1, 4, array.shape) * self._size * np.finfo(array.dtype).eps
        steps.flat[np.unique(array, return_index=True)[1]] = 0
        return typed_as((array + steps * (1 + np.abs(array))).astype(array.dtype), value)

    def _noise(self, digits: Any) -> Any:
        return 2 * self._arrays.random(getattr(digits, "shape", None)) - 1

    def _moved(self, value: Any, noise: Callable[[Any], Any]) -> Any:
        if self._change != "rounding" or not (isinstance(value, float) or hasattr(value, "dtype")):
            return value
        # A number with few digits comes out the same in any order of working.
        if isinstance(value, float):  # loops make this common
            digits = math.frexp(value)[0]
            is_exact = (
                (digits * 2**26).is_integer() or value.is_integer() or not math.isfinite(value)
            )
            return value if is_exact else value * (1 + self._size * 2**-52 * float(noise(digits)))
        with suppress(Exception):  # such as a value that JAX is tracing
            array = value if type(value) is np.ndarray else np.asarray(as_numpy(value))
            if array.dtype.kind == "f":
                digits, kind = np.frexp(array)[0], np.finfo(array.dtype)
                half = digits * 2.0 ** (kind.nmant // 2)
                inexact = (half > np.floor(half)) & (array > np.floor(array))
                factor = np.asarray(
                    1 + self._size * kind.eps * noise(digits) * inexact, array.dtype
                )
                return value * (
                    factor if array is value or not is_tensor(value) else typed_as(factor, value)
                )
        return value


@cache
def _first_state(seed: int) -> Any:
    """Setting a generator's state is ten times as quick as making one."""
    return np.random.default_rng(seed).bit_generator.state


def _first_if_real(item: Any) -> Any:
    return item[0] if isinstance(item, tuple) and item and isinstance(item[0], float) else item


class Hooks(ast.NodeTransformer):
    """Puts the calls of a `Variant` into a definition. `changes` are those that can affect it."""

    def __init__(self, has_tensors: bool) -> None:
        self.changes: set[Change] = set()
        self.has_roots = self.divides = False
        self._has_tensors = has_tensors

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        match node:
            case ast.BinOp(ast.BinOp(m, ast.Mult(), a), ast.Add(), ast.BinOp(n, ast.Mult(), b)):
                return _hook("weighted", list(map(self.visit, (m, a, n, b))))
        is_by_constant = isinstance(node.right, ast.Constant)
        is_root = isinstance(node.op, ast.Pow) and ast.unparse(node.right) == "0.5"
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            self.divides |= not is_by_constant
            return _hook("quotient", [node.left, node.right])
        return _hook("computed", [self._root(node) if is_root else node])

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        for side in (node.left, *node.comparators):
            if isinstance(side, ast.BinOp) and isinstance(side.op, ast.Add | ast.Sub):
                side.right = _hook("slack", [side.right])
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if type(node.value) is not float:
            return node
        if node.value >= _HUGE:
            self.changes.add("infinite")
        return _hook("given", [node])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        owner = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        if name == "round" and node.args and isinstance(node.args[-1], ast.Constant):
            node.args[-1] = _hook("digits", node.args[-1:])
        if name in _DECOMPOSITIONS and node.args:
            self.changes.add("rounding")
            node.args[0] = _hook("decomposed", node.args[:1])
        self.divides |= name in ("mean", "average", "std", "var")
        if name in _SUMS | _ROOTS:
            value = self._root(node) if name in _ROOTS else node
            return _hook("computed", [value]) if name in _SUMS else value
        if name in _SORTED_VALUES:
            self.changes.add("apart")
        if not self._is_pick(name, node) or ast.unparse(owner) == "self":
            return node
        self.changes |= {"order", "stable"} if name == "argsort" else {"order"}
        return _hook("pick", [ast.Constant(name), owner, *node.args], node.keywords)

    def _is_pick(self, name: str, node: ast.Call) -> bool:
        if name == "index":  # as in `scores.index(max(scores))`
            return any(re.search(r"\b(max|min)\b", ast.unparse(arg)) for arg in node.args)
        if name in ("max", "min"):
            return len(node.args) == 1 if isinstance(node.func, ast.Name) else self._has_tensors
        return name in _PICKS

    def _root(self, node: ast.expr) -> ast.expr:
        self.has_roots = True
        return _hook("root", [node])

    def visit_If(self, node: ast.If) -> ast.AST:
        is_several = isinstance(node.test, ast.BoolOp)
        tests = node.test.values if isinstance(node.test, ast.BoolOp) else [node.test]
        contests = [is_contest(test, node.body) for test in tests]
        self.generic_visit(node)
        for place, test in enumerate(tests):
            if contests[place] and isinstance(test, ast.Compare):
                self.changes.add("order")
                tests[place] = _hook("beats", [test, test.left, test.comparators[0]])
        node.test = node.test if is_several else tests[0]
        return node


def is_contest(test: ast.expr, body: list[ast.stmt]) -> bool:
    """Whether the body keeps one side of the test as the other, as in `if a > best: best = a`."""
    if not (isinstance(test, ast.Compare) and len(test.ops) == 1):
        return False
    if not isinstance(test.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        return False
    sides = test.left, test.comparators[0]
    return any(
        ast.unparse(new) in _parts(each.value) and _parts(best) & _parts(*each.targets) - {"self"}
        for each in body
        if isinstance(each, ast.Assign)
        for new, best in (sides, sides[::-1])
    )


def _parts(*nodes: ast.expr) -> set[str]:
    inner = (each for node in nodes for each in ast.walk(node))
    return {ast.unparse(each) for each in inner if isinstance(each, ast.expr)}


def _hook(name: str, args: Sequence[Any], keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    method = ast.Attribute(ast.Name(HOOK, ast.Load()), name, ast.Load())
    return ast.Call(method, list(args), list(keywords))

"""The names that a top-level statement reads and binds as it runs."""

import ast
from collections.abc import Iterable

from grader.loading.compiling import Function, bound_by

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Flow:
    def __init__(self, nodes: Iterable[ast.AST] = (), known: Iterable[str] = ()) -> None:
        self.reads: set[str] = set()  # read before the statement itself has bound them
        self.binds: set[str] = set()  # may be bound or deleted; "*" for a star import
        self.surely: set[str] = set(known)  # bound on every path
        self.calls = False
        self._visit_all(nodes)

    def _visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self._visit(node)

    def _visit(self, node: ast.AST) -> None:
        match node:
            case ast.Name(name, ast.Load()):
                self._read(name)
            case ast.Name(name):
                self._bind(name)
            case ast.Constant():
                pass
            case ast.alias():
                self._bind(bound_by(node))
                if node.name == "*" or ("." in node.name and not node.asname):
                    self.surely.discard(bound_by(node))  # `import a.b` adds to what `a` was
            case ast.Assign(targets, value):
                self._visit_all([value, *targets])
            case ast.AnnAssign(target, annotation, value):
                self._visit_all([annotation, value, target if value else None])
            case ast.AugAssign(ast.Name(name), _, value):
                self._read(name)
                self._visit(value)
                self._bind(name)
            case ast.NamedExpr(target, value):
                self._visit(value)
                self._branches([target], [])
            case ast.Lambda(arguments):
                self._visit(arguments)
            case ast.If(test, body, orelse):
                self._visit(test)
                self._branches(body, orelse)
            case ast.While(test, body, orelse):
                self._visit(test)
                self._branches(body, orelse, [])
            case ast.For() | ast.AsyncFor():
                self._visit(node.iter)
                self._branches([node.target, *node.body], node.orelse, [])
            case ast.Try(body, handlers, orelse, final):
                self._branches([*body, *orelse], *([handler] for handler in handlers))
                self._visit_all(final)
            case ast.Match(subject, cases):
                self._visit(subject)
                self._branches(*([case] for case in cases), [])
            case _ if isinstance(node, Function | ast.ClassDef):
                self._definition(node)
            case _ if isinstance(node, _Comprehension):
                self._comprehension(node)
            case _:
                self.calls |= isinstance(node, ast.Call)
                capture = getattr(node, "name", None) or getattr(node, "rest", None)
                if isinstance(capture, str):  # `except E as name`, or in a pattern
                    self._bind(capture)
                self._visit_all(ast.iter_child_nodes(node))

    def _read(self, name: str) -> None:
        if name not in self.surely:
            self.reads.add(name)

    def _bind(self, name: str) -> None:
        self.binds.add(name)
        self.surely.add(name)

    def _branches(self, *branches: Iterable[ast.AST]) -> None:
        flows = [self._scope(branch) for branch in branches]
        self.binds.update(*(flow.binds for flow in flows))
        self.surely = set.intersection(*(flow.surely for flow in flows))

    def _scope(self, nodes: Iterable[ast.AST]) -> "Flow":
        inner = Flow(nodes, self.surely)
        self.reads |= inner.reads
        self.calls |= inner.calls
        return inner

    def _definition(self, node: Function | ast.ClassDef) -> None:
        self._visit_all(node.decorator_list)
        self.calls |= bool(node.decorator_list)
        if isinstance(node, ast.ClassDef):
            self._visit_all([*node.bases, *node.keywords])
            self.calls |= bool(node.bases or node.keywords)  # __init_subclass__, or a metaclass
            self._scope(node.body)
        else:
            self._visit(node.args)
        self._bind(node.name)

    def _comprehension(self, node: _Comprehension) -> None:
        loops = [part for loop in node.generators for part in (loop.iter, loop.target, *loop.ifs)]
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        inner = self._scope([*loops, *results])
        self.binds |= inner.binds - inner.surely  # only := reaches outside

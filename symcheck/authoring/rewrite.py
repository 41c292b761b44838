"""Recompiles a function so that its operators build terms, as pytest does for `assert`.

Line numbers are kept, so tracebacks and places point into the author's file.
"""

from __future__ import annotations

import ast
import linecache
from collections.abc import Iterator
from contextlib import contextmanager
from types import CellType, CodeType, FunctionType
from typing import Any, TypeVar

from symcheck.authoring import runtime
from symcheck.authoring.scope import AuthoringError, place
from symcheck.terms.derivation import Place

_RUNTIME = "_symcheck_runtime"
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.MatMult: "matmul", ast.Div: "truediv",
    ast.Pow: "pow", ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.BitAnd: "and", ast.BitOr: "or",
    ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift",
    ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert", ast.Not: "not",
    ast.And: "and", ast.Or: "or",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
    ast.In: "in", ast.NotIn: "not in", ast.Is: "is_", ast.IsNot: "is_not",
}  # fmt: skip
# In the arguments of these, even 2 + 2 == 4 is a statement rather than a bool.
_TAKE_STATEMENTS = frozenset((
    "show", "conclude", "admit", "assume", "implies", "forall", "exists", "indicator", "P", "cases",
    "Piecewise",
))  # fmt: skip
_Node = TypeVar("_Node", bound=ast.AST)


class Source:
    """One file or notebook cell, parsed when a function of it is first needed."""

    def __init__(self, filename: str, lines: list[str]) -> None:
        self.filename, self.lines = filename, lines
        self._functions: dict[int, ast.FunctionDef] | None = None
        self._compiled: dict[int, CodeType] = {}

    def definition(self, code: CodeType) -> ast.FunctionDef:
        if self._functions is None:
            self._functions = {
                min([node.lineno, *(part.lineno for part in node.decorator_list)]): node
                for node in _definitions(ast.parse("".join(self.lines), self.filename))
            }
        node = self._functions.get(code.co_firstlineno)
        if node is None or node.name != code.co_name:
            raise AuthoringError(
                f"the source of {code.co_name} cannot be read; write it with def, in a file or a "
                "notebook, directly under symcheck's decorator"
            )
        return node

    def place_of(self, code: CodeType) -> Place:
        """The line of a function's `def`, found without parsing."""
        numbers = range(code.co_firstlineno, len(self.lines) + 1)
        starts = (n for n in numbers if self.lines[n - 1].lstrip().startswith("def "))
        return place(code.co_filename, next(starts, code.co_firstlineno))

    def rewritten(self, code: CodeType, returns_names: bool) -> CodeType:
        if code.co_firstlineno not in self._compiled:
            node = self.definition(code)
            body = [_Rewriter(self.lines).visit(statement) for statement in node.body]
            if returns_names:
                (ending,) = ast.parse(f"return {_RUNTIME}.names(locals())").body
                body.append(ast.increment_lineno(ending, (node.end_lineno or 1) - 1))
            self._compiled[code.co_firstlineno] = self._compile(code, node, body)
        return self._compiled[code.co_firstlineno]

    def _compile(self, code: CodeType, node: ast.FunctionDef, body: list[ast.stmt]) -> CodeType:
        # The outer function is never run. It makes the closure's variables free in the inner one.
        free = ", ".join((_RUNTIME, *code.co_freevars))
        module: Any = ast.parse(f"def outer({free}):\n def _symcheck_inner(): pass")
        inner = ast.copy_location(module.body[0].body[0], node)
        inner.args, inner.body = node.args, body
        outer = _constant_code(compile(module, self.filename, "exec", dont_inherit=True), "outer")
        compiled = _constant_code(outer, "_symcheck_inner")
        return compiled.replace(co_name=code.co_name, co_qualname=code.co_qualname)


_SOURCES: dict[str, Source] = {}


def source_of(function: FunctionType) -> Source:
    """The function's source as it is now; the file may change before the function is run."""
    filename = function.__code__.co_filename
    linecache.checkcache(filename)
    lines = linecache.getlines(filename, function.__globals__)
    if filename not in _SOURCES or _SOURCES[filename].lines is not lines:
        _SOURCES[filename] = Source(filename, lines)
    return _SOURCES[filename]


class Body:
    """A decorated function, which is rewritten when it is first called."""

    def __init__(self, function: Any, *, frozen: bool, returns_names: bool = False) -> None:
        """A `frozen` body sees outer names as they are now, however much later it is run."""
        if not isinstance(function, FunctionType):
            raise AuthoringError(f"symcheck's decorators take a function, not {function!r}")
        self.function, self.source = function, source_of(function)
        self._returns_names = returns_names
        code, outer = function.__code__, function.__globals__
        self._cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        self._frozen: dict[str, Any] | None = None
        if frozen:
            self._frozen = {name: outer[name] for name in _names(code) if name in outer}
            self._cells = {name: _copied(cell) for name, cell in self._cells.items()}

    def mentioned(self) -> list[Any]:
        """The outer objects that a frozen body names."""
        return list((self._frozen or {}).values())

    def __call__(self, *args: Any, **options: Any) -> Any:
        function = self.function
        if _RUNTIME in self._cells:  # defined inside another, and so rewritten with it
            return function(*args, **options)
        code = self.source.rewritten(function.__code__, self._returns_names)
        cells = {**self._cells, _RUNTIME: CellType(runtime)}
        closure = tuple(cells[name] for name in code.co_freevars)
        outer = function.__globals__
        if self._frozen is not None:
            wanted = ("__name__", "__package__", "__builtins__", *_names(function.__code__))
            outer = {name: outer[name] for name in wanted if name in outer} | self._frozen
        rewritten = FunctionType(code, outer, function.__name__, function.__defaults__, closure)
        rewritten.__kwdefaults__ = function.__kwdefaults__
        return rewritten(*args, **options)


def _copied(cell: CellType) -> CellType:
    try:
        return CellType(cell.cell_contents)
    except ValueError:  # not assigned yet
        return cell


def _names(code: CodeType) -> Iterator[str]:
    """The global names that code may read. A lambda's parameters may be looked up as symbols."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from constant.co_varnames[: constant.co_argcount]
            yield from _names(constant)


def _definitions(node: ast.AST) -> Iterator[ast.FunctionDef]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield child
        if not isinstance(child, ast.expr):
            yield from _definitions(child)


def _constant_code(code: CodeType, name: str) -> CodeType:
    return next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)


def _is_literal(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return type(value) is int
        case ast.UnaryOp(ast.USub(), operand):
            return _is_literal(operand)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Pow(), right):
            return _is_literal(right) and _is_literal(left)
    return False


def _opens_with_bracketed_sum(node: ast.BinOp) -> bool:
    """As (a + b) - c does. The tree has no brackets, but the whole starts before its first part."""
    left = node.left
    is_sum = all(isinstance(getattr(each, "op", None), ast.Add | ast.Sub) for each in (node, left))
    return is_sum and (node.lineno, node.col_offset) != (left.lineno, left.col_offset)


def _at(node: _Node, original: ast.AST) -> _Node:
    return ast.copy_location(node, original)


def _call(name: str, original: ast.AST, *args: Any) -> ast.Call:
    owner = _at(ast.Name(_RUNTIME, ast.Load()), original)
    function = _at(ast.Attribute(owner, name, ast.Load()), original)
    # Python puts a method call on the line where its attribute ends.
    function.end_lineno, function.end_col_offset = function.lineno, function.col_offset + 1
    nodes = [arg if isinstance(arg, ast.expr) else _at(ast.Constant(arg), original) for arg in args]
    return _at(ast.Call(function, nodes, []), original)


def _tested(node: ast.expr) -> ast.expr:
    return _call("condition", node, node)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.stated = False

    @contextmanager
    def _stating(self, stated: bool) -> Iterator[None]:
        before, self.stated = self.stated, stated
        yield
        self.stated = before

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float):
            return node
        typed = self.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset]
        return _call("decimal", node, typed.decode().replace("_", ""))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        return node

    def visit_MatchClass(self, node: ast.MatchClass) -> ast.pattern:
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        literal, bracketed = _is_literal(node), _opens_with_bracketed_sum(node)
        operands = self.visit(node.left), self.visit(node.right)
        return _call("binary", node, _OPERATORS[type(node.op)], *operands, literal, bracketed)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        current: Any = ast.parse(ast.unparse(node.target), mode="eval").body
        for part in ast.walk(current):
            _at(part, node.target)
        op = _OPERATORS[type(node.op)]
        value = _call("in_place", node, op, current, self.visit(node.value))
        return _at(ast.Assign([node.target], value), node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        return _call("unary", node, _OPERATORS[type(node.op)], self.visit(node.operand))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
            self.generic_visit(node)
            node.values[:-1] = map(_tested, node.values[:-1])
            return node
        nothing = ast.arguments([], [], None, [], [], None, [])
        delayed = [_at(ast.Lambda(nothing, self.visit(value)), value) for value in node.values]
        return _call("connect", node, _OPERATORS[type(node.op)], *delayed)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        ops = tuple(_OPERATORS[type(op)] for op in node.ops)
        lines = tuple(member.lineno for member in node.comparators)
        members = map(self.visit, (node.left, *node.comparators))
        return _call("compare", node, ops, lines, self.stated, *members)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if isinstance(node.value, ast.Compare):
            with self._stating(True):
                node.value = _call("discarded", node, self.visit(node.value))
        else:
            node.value = self.visit(node.value)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        with self._stating(False):
            node.test = _tested(self.visit(node.test))
        node.body, node.orelse = self.visit(node.body), self.visit(node.orelse)
        return node

    def visit_If(self, node: ast.If | ast.While) -> ast.stmt:
        self.generic_visit(node)
        node.test = _tested(node.test)
        return node

    def visit_While(self, node: ast.While) -> ast.stmt:
        return self.visit_If(node)

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        with self._stating(False):
            self.visit_For(node)
        node.ifs = list(map(_tested, node.ifs))
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _call("iterated", node.iter, node.iter)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        return _call("attribute", node, self.visit(node.value), node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        return _call("item", node, self.visit(node.value), self.visit(node.slice))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        with self._stating(self.stated or name in _TAKE_STATEMENTS):
            self.generic_visit(node)
        node.func = _call("callee", node.func, node.func, name or "this function")
        return node

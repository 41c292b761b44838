"""Scripts that give an array its size or its range or set a variable, and values by cases."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symcheck.documents.algebra.parsing.lexing import argument
from symcheck.documents.algebra.parsing.stream import Stream
from symcheck.documents.algebra.syntax import BOLD, NOTHING, ZERO, Node, is_plain, walk
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.structure import TEXT, environment_name
from symcheck.documents.maths.tokens import Token, spelling

if TYPE_CHECKING:
    from symcheck.documents.algebra.parsing.parser import Parser

_SIZES = frozenset("nmdprNT")
_CONDITION = re.compile(r"\W*(?:if|for|when|(?P<rest>otherwise|else))?\W*")
_POINTS = ("x", "w", r"\theta", r"\beta", "X", "W")


def scripted(parser: Parser, stream: Stream, base: Node, below: Node, start: int) -> Node | None:
    r"""`0_n`, `\mathbf 1_n`, `[f']_{x=a}`, `(x_i)_{i=1}^n` or `diag(s_j)_{j=1}^r`; else None."""
    if base == ZERO:
        return stream.node(ZERO.op, ZERO.text, (), start)
    if base.op == "name" and base.text == BOLD + "1" and below.text in _SIZES:
        return stream.node("name", base.text + "_#", (below,), start)
    if below.op != "relation" or below.text != "=" or below.args[0] not in base.free:
        return None
    variable, value = below.args
    if stream.next.text != "^":
        is_derivative = any(part.op == "diff" for part in walk(base))
        return stream.node("at", "", (base, variable, value), start) if is_derivative else None
    if value.text != "1" or not any(variable in each.args for each in base.free):
        return None
    ends = (variable, value, parser.level(argument(stream.take())))
    if base.op == "call" and base.args[0].text == "diag" and len(base.args) == 2:
        column = stream.node("column", "bounds", (base.args[1], *ends), start)
        return stream.node("call", "", (base.args[0], column), start)
    return stream.node("column", "bounds", (base, *ends), start)


def measured(side: Node) -> Node:
    """The w of `‖w‖`, which is the variable in a range such as `‖w‖ ≤ 1`. Any other node itself."""
    inner = side.args[0] if side.op == "pow" else side
    return inner.args[0] if inner.op == "norm" and is_plain(inner.args[0]) else side


def evident_variable(operand: Node) -> Node | None:
    """For a ∇ that names none: the only name that is usual for one."""
    found = [
        each for each in operand.free if is_plain(each) and each.text.removeprefix(BOLD) in _POINTS
    ]
    lower = [each for each in found if not each.text[-1].isupper()]
    return (lower or found)[0] if len(lower or found) == 1 else None


def cases(parser: Parser, stream: Stream, token: Token) -> Node | None:
    """Each value and its condition in turn, with `NOTHING` for "otherwise". None if it has more."""
    if environment_name(token) not in ("cases", "dcases"):
        return None
    parts: list[Node] = []
    caveat = parser.choices.caveat
    for row in filter(None, split(token.inner or [], r"\\")):
        cells = [[t for t in cell if t.text not in (",", ".", ";")] for cell in split(row, "&")]
        words = " ".join(spelling(t.inner or ()) for t in cells[-1] if t.text == TEXT)
        match = _CONDITION.fullmatch(words)
        condition = parser.level([t for t in cells[-1] if t.text != TEXT])
        is_plain_row = (
            len(cells) == 2 and match and (condition.op == "relation") != bool(match["rest"])
        )
        if not is_plain_row or NOTHING in parts:
            parser.choices.caveat = caveat
            return None
        parts += (parser.level(cells[0]), condition)
    return stream.node("opaque", "cases", parts, token.start) if parts else None


def is_of_matrix(head: Node, inner: Node) -> bool:
    """Whether a name such as λ_max takes the bracket after it as its argument."""
    if not re.fullmatch(r"\\(?:lambda|sigma)_\{m(?:ax|in)\}", head.text):
        return False
    return any(re.match(r"∇2|(?:\\bm )?\\?[A-Z]", each.text) for each in inner.free)

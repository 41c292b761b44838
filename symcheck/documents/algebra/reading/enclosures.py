"""Reading what stands in brackets and bars: arguments, moments, traces, norms, inner products."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symcheck.documents.algebra.reading.sketch import Use, binder, node
from symcheck.documents.algebra.reading.spelling import stem_of, written
from symcheck.documents.claims import Skip
from symcheck.documents.maths.applications import ARGUMENT_BRACKETS, scripts_of
from symcheck.documents.maths.cursor import argument
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.notation import RELATIONS
from symcheck.documents.maths.structure import TEXT
from symcheck.documents.maths.tokens import Token, descend
from symcheck.terms import build
from symcheck.terms.nodes import Term

if TYPE_CHECKING:
    from symcheck.documents.algebra.reading.reader import Reader

_WORDS = {
    **dict.fromkeys(("E", "IE"), "E"),
    **dict.fromkeys(("Var", "var", "V"), "var"),
    **dict.fromkeys(("Cov", "cov"), "cov"),
    **dict.fromkeys(("tr", "Tr", "trace"), "tr"),
    **dict.fromkeys(("SD", "sd"), "sd"),
    "det": "det",
    "diag": "diag",
}
_SEPARATORS = frozenset((",", ";", r"\mid", r"\cap", r"\cup", r"\in", r"\sim", *RELATIONS))
_ORDERS = ("eq", "ne", "lt", "le", "gt", "ge")


def operator(reader: Reader) -> Term | None:
    """The term that starts here, if it is of a kind that this module reads."""
    token = reader.next
    if token.text == "‖" or (token.text == "|" == reader.ahead(1).text and _doubles(reader)):
        return _norm(reader)
    if token.text == r"\langle\rangle":
        return _angles(reader, reader.take().inner or [])
    if token.text in ("0", "1") and (term := _constant_array(reader)):
        return term
    op, length = _word(reader)
    if not op:
        return None
    for _ in range(length):
        reader.take()
    reader.attempt.descend()
    term = _applied(reader, op)
    reader.attempt.depth -= 1
    return term


def _word(reader: Reader) -> tuple[str, int]:
    """The operator that the next tokens spell, and how many they are."""
    token, following = reader.next, reader.ahead(1)
    if token.text == TEXT or token.text in (r"\mathbb", r"\mathbf", r"\mathsf"):
        word = written(token.inner or ())
        is_applied = following.text in ARGUMENT_BRACKETS
        is_operator = is_applied or (word != "V" and token.text != r"\mathbf")
        is_operator &= following.text not in ("_", "?end") and (word != "V" or token.text != TEXT)
        return (_WORDS.get(word, "") if is_operator else ""), 1
    if token.text[0] == "\\":
        return ("" if following.text in ("_", "?end") else _WORDS.get(token.text[1:], "")), 1
    if token.text not in "EVvCcTtS":
        return "", 0
    word = ""
    for length in range(1, 4):
        word += reader.ahead(length - 1).text
        if reader.ahead(length).text in ARGUMENT_BRACKETS:
            is_name = word == "V" or (word == "E" and "E" in reader.notation.usage.bare)
            is_name |= word == "E" and not _has_capital_or_accent(reader.ahead(1))
            return ("" if is_name else _WORDS.get(word, "")), length
    return "", 0


def _has_capital_or_accent(bracket: Token) -> bool:
    """`E(x)` and `E(0.1)` may be an error or an energy; `E[x]` and `E(X)` are means."""
    return bracket.text != "()" or any(
        token.text.isupper() or token.text in (r"\hat", r"\overline", r"\epsilon", r"\varepsilon")
        for token in descend(bracket.inner or ())
    )


def _applied(reader: Reader, op: str) -> Term:
    exponent = reader.accept("^")
    if op == "diag":
        return _diagonal(reader)
    if reader.next.text not in ARGUMENT_BRACKETS:
        term: Term = _moment(op, reader.operand())
    else:
        bracket = reader.take()
        pieces, marks = _pieces(bracket.contents if bracket.text == "{}" else bracket.inner or [])
        if not marks or (op, marks) == ("cov", [","]):
            term = _inside_or_outside(reader, op, [*map(reader.part, pieces)])
        elif op == "E" and marks[0] == "|" and set(marks[1:]) <= {","}:
            term = node("E", *map(reader.part, pieces))
        else:
            term = application(reader, Use(rf"\mathrm{{{op}}}"), bracket)
    reader.put_back(exponent)
    return term


def _inside_or_outside(reader: Reader, op: str, args: list[Term]) -> Term:
    """`E(X - c)^2` is the mean of a square to some authors, and a squared mean to others."""
    is_compound = len(args) == 1 and not isinstance(args[0], Use)
    is_open = op == "E" and is_compound and reader.next.text == "^"
    if is_open and reader.attempt.choose("E(X - c)^2", "outside", "inside") == "inside":
        return node(op, reader.postfixed(args[0]))
    return _moment(op, *args)


def _moment(op: str, *args: Term) -> Term:
    return build.apply("sqrt", node("var", *args)) if op == "sd" else node(op, *args)


def _diagonal(reader: Reader) -> Term:
    bracket = reader.take()
    scripts = scripts_of(reader)
    lower = split(scripts.get("_", []), "=")
    if "^" not in scripts or len(lower) != 2:
        raise Skip("unread", "diag is read only with the range of its index")
    body = reader.part(bracket.inner or [])
    return binder("diag", written(lower[0]), body, reader.part(lower[1]), reader.part(scripts["^"]))


def _constant_array(reader: Reader) -> Term | None:
    """`1_n`, `0_{n × p}`, or the indicator `1{x < y}`."""
    digit, following = reader.next.text, reader.ahead(1)
    inner = following.inner or []
    if following.text == "_":
        reader.take()
        sizes = [*map(reader.part, split(argument(reader.take()), "×"))]
        if digit == "1" and len(sizes) == 1:
            return node("ones", *sizes)
        return node("zeros", *sizes, build.ONE) if len(sizes) == 1 else node("zeros", *sizes[:2])
    if digit == "1" and following.text in ARGUMENT_BRACKETS:
        pieces, marks = _pieces(inner)
        if len(marks) == 1 and RELATIONS.get(marks[0]) in _ORDERS:
            reader.take(), reader.take()
            return node("indicator", node(RELATIONS[marks[0]], *map(reader.part, pieces)))
    return None


def _doubles(reader: Reader) -> bool:
    """Whether two bars open a norm, rather than two absolute values as in `||x| - |y||`."""
    bars = [token for token in reader.remaining if token.text == "|"]
    pairs = zip(bars[::2], bars[1::2], strict=False)
    return not reader.open_bars and all(one.end == other.start for one, other in pairs)


def closes(reader: Reader) -> bool:
    return reader.open_norms > 0 and reader.next.text in ("‖", "|")


def _norm(reader: Reader) -> Term:
    bars = [reader.take().text]
    if bars == ["|"]:
        bars.append(reader.take().text)
    reader.attempt.descend()
    reader.open_norms += 1
    inner = reader.sum()
    if not all(map(reader.accept, bars)):
        raise Skip("unread", "a bar has no partner")
    reader.open_norms -= 1
    reader.attempt.depth -= 1
    exponent = reader.accept("^")
    kind = written(mark.inner or ()) if (mark := reader.accept("_")) else ""
    reader.put_back(exponent)
    if kind not in ("", "2", "F"):
        raise Skip("unread", "only the Euclidean and Frobenius norms are read")
    return node("frobenius" if kind == "F" else "norm", inner)


def _angles(reader: Reader, inner: list[Token]) -> Term:
    pieces, marks = _pieces(inner)
    kind = written(mark.inner or ()) if (mark := reader.accept("_")) else ""
    if marks == [","] and not kind:
        return node("dot", *map(reader.part, pieces))
    return Use(f"⟨{kind}⟩", (), 0, [*map(reader.part, pieces)])


def has_separator(tokens: list[Token]) -> bool:
    return bool(_pieces(tokens)[1])


def _pieces(tokens: list[Token]) -> tuple[list[list[Token]], list[str]]:
    """Arguments, and the commas, bars and relations between them."""
    texts = [token.text for token in tokens]
    bars = [index for index, text in enumerate(texts) if text == "|"]
    are_marks = len(bars) == 1 or (len(bars) == 2 and 0 < bars[0] == bars[1] - 1)
    pieces: list[list[Token]] = [[]]
    marks: list[str] = []
    for index, token in enumerate(tokens):
        is_word = token.text == TEXT and 0 < index < len(tokens) - 1 and not stem_of(token)
        is_bar = (token.text == "|" and are_marks) or (token.text == "‖" and texts.count("‖") == 1)
        if not (token.text in _SEPARATORS or is_word or is_bar):
            pieces[-1].append(token)
            continue
        if pieces[-1] or not marks:
            pieces.append([])
            marks.append("")
        marks[-1] += "|" if token.text == r"\mid" else written([token])
    return pieces, marks


def application(reader: Reader, head: Use, bracket: Token) -> Use:
    """A function at its arguments. In `P(X > x | A)`, all but the operands is part of the name."""
    pieces, marks = _pieces(bracket.inner or [])
    if all(mark in ",;" for mark in marks) and not _is_words(pieces[0]):
        return Use(head.stem, head.below, head.primes, [*map(reader.part, pieces)])
    arguments = [_operand(reader, piece) for piece in pieces]
    template = "#" + "".join(f" {mark} #" for mark in marks)
    return Use(f"{head.stem}({template})", head.below, head.primes, arguments)


def _is_words(tokens: list[Token]) -> bool:
    return any(token.text == TEXT and not stem_of(token) for token in tokens)


def _operand(reader: Reader, tokens: list[Token]) -> Term:
    if _is_words(tokens) and not reader.attempt.bound:
        return Use(rf"\mathrm{{{written(tokens)}}}")
    return reader.part(tokens)

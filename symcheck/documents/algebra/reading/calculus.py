"""Reading sums, products, integrals, limits and derivatives of names."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from symcheck.documents.algebra.reading.sketch import (
    INDEX_LETTERS,
    Use,
    binder,
    free_names,
    node,
    uses,
)
from symcheck.documents.algebra.reading.spelling import stem_of, written
from symcheck.documents.claims import Skip
from symcheck.documents.maths.applications import ARGUMENT_BRACKETS, scripts_of
from symcheck.documents.maths.cursor import END, argument
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.notation import SIGNS
from symcheck.documents.maths.tokens import Token, descend
from symcheck.terms import build
from symcheck.terms.nodes import Term

if TYPE_CHECKING:
    from symcheck.documents.algebra.reading.reader import Reader

_ARROWS = (r"\to", r"\rightarrow", "→", r"\longrightarrow")
_USUAL_VARIABLES = "xtuyzsvr"
_HIGHEST_ORDER = 4


def operator(reader: Reader) -> Term | None:
    """The term that starts here, if it is of a kind that this module reads."""
    read = _OPERATORS.get(reader.next.text)
    if read is None or (read is _derivative and not _is_derivative(reader.next)):
        return None
    reader.attempt.descend()
    term = read(reader, reader.take())
    reader.attempt.depth -= 1
    return term


@contextmanager
def _binding(reader: Reader, label: str) -> Iterator[None]:
    attempt = reader.attempt
    outer, attempt.bound = attempt.bound, {**attempt.bound, label: Use(label)}
    yield
    attempt.bound = outer


def _variable(reader: Reader, tokens: list[Token]) -> Use:
    variable = reader.part(tokens)
    if not (isinstance(variable, Use) and variable.is_plain):
        raise Skip("unread", f"{written(tokens)} is not one variable")
    return variable


def _big_operator(reader: Reader, token: Token) -> Term:
    scripts = scripts_of(reader)
    lower = scripts.get("_", [])
    index = stem_of(lower[0]) if lower else _only_subscript(reader)
    if not index or (len(lower) > 1 and lower[1].text not in ("=", "≥", ">", r"\in")):
        raise Skip("unread", f"the range of {token.text} is not understood")
    sign, rest = (lower[1].text, lower[2:]) if len(lower) > 1 else ("", [])
    op = "sum" if token.text == r"\sum" else "product"
    with _binding(reader, index):
        body = _summand(reader, index) if op == "sum" else _multiplicand(reader)
    if sign in ("≥", ">"):
        low = reader.part(rest)
        return binder(op, index, body, low if sign == "≥" else build.add(low, build.ONE), build.OO)
    if "^" in scripts and sign != r"\in":
        low = reader.part(rest) if rest else build.ONE
        return binder(op, index, body, low, reader.part(scripts["^"]))
    if sign == "=":
        raise Skip("unread", f"{token.text} has no upper bound")
    if not sign and index in INDEX_LETTERS - {"n"}:
        is_usual = reader.attempt.choose("Σ_i", "to n", "other") == "to n"
        return binder(op, index, body, build.ONE, Use("n" if is_usual else f"n_{{{index}}}"))
    # Over any set: its elements are numbered, and nothing more is known of them.
    members, place = f"{{{written(rest) or index}}}", f"{index}'"
    element = binder("at", index, body, Use(members, (), 0, [Use(place)]))
    return binder(op, place, element, build.ONE, Use(f"|{members}|"))


def _only_subscript(reader: Reader) -> str:
    scripts = (t for t in descend(reader.remaining) if t.text == "_")
    letters = {t.text for script in scripts for t in descend([script])} & (INDEX_LETTERS - {"n"})
    return letters.pop() if len(letters) == 1 else ""


def _summand(reader: Reader, index: str) -> Term:
    """Later terms may belong to it if they have its index, and no sum of their own."""
    terms = [reader.signed(reader.product)]
    while reader.next.text in SIGNS:
        following = split_at_sign(reader.remaining[1:])
        texts = {token.text for token in descend(following)}
        if index not in texts or r"\sum" in texts:
            break
        if reader.attempt.choose("Σ a + b", "all", "first") == "first":
            break
        terms.append(reader.signed(reader.product))
    return build.add(*terms)


def split_at_sign(tokens: list[Token]) -> list[Token]:
    ends = (index for index, token in enumerate(tokens) if token.text in SIGNS)
    return tokens[: next(ends, len(tokens))]


def _multiplicand(reader: Reader) -> Term:
    if reader.attempt.choose("∏ a · b", "all", "first") == "all":
        return reader.product()
    return reader.side_by_side()


def _differential(tokens: list[Token], start: int = 0) -> tuple[int, int] | None:
    """Where the `dx` of an integral lies, past those of any integrals within."""
    depth = 0
    for index in range(start, len(tokens) - 1):
        depth += tokens[index].text == r"\int"
        if stem_of(tokens[index]) == "d" and stem_of(tokens[index + 1]):
            if not depth:
                has_subscript = tokens[index + 2 : index + 3] and tokens[index + 2].text == "_"
                return index, index + (3 if has_subscript else 2)
            depth -= 1
    return None


def _integral(reader: Reader, token: Token) -> Term:
    scripts, tokens = scripts_of(reader), reader.remaining
    if tokens and tokens[0].text == r"\frac" and _differential(argument(tokens[0])):
        tokens = _lowered(reader)
    if not (place := _differential(tokens)):
        raise Skip("unread", "an integral has no differential")
    start, end = place
    variable = _variable(reader, tokens[start + 1 : end]).label
    for _ in range(end):
        reader.take()
    if reader.next.text == "^" or (not start and not reader.ends_run()):
        raise Skip("unread", "an integral's differential is not its end")
    integrand = tokens[: start - (start > 0 and tokens[start - 1].text in "·×")]
    with _binding(reader, variable):
        body = reader.part(integrand) if integrand else build.ONE
    if not scripts:
        return binder("primitive", variable, body, Use(variable))
    if len(scripts) == 2:
        low, high = (reader.part(split(scripts[mark], "=")[-1]) for mark in "_^")
        return binder("integral", variable, body, low, high)
    region = written(scripts.get("_", []))
    if region == r"\mathbb{R}":
        return binder("integral", variable, body, build.neg(build.OO), build.OO)
    return binder("integral", variable, body, Use(f"inf {region}"), Use(f"sup {region}"))


def _lowered(reader: Reader) -> list[Token]:
    r"""The tokens ahead, with the `dx` of `\frac{dx}{x}` put after the fraction."""
    fraction = reader.take()
    top, bottom = (fraction.inner or [])[:2]
    start, end = _differential(top.contents) or (0, 0)
    kept = top.contents[:start] + top.contents[end:] or [Token("1", top.start, top.start)]
    parts = [Token(top.text, top.start, top.end, 0, kept), bottom]
    plain = Token(fraction.text, fraction.start, fraction.end, 0, parts)
    reader.insert([plain, *top.contents[start:end]])
    return reader.remaining


def _limit(reader: Reader, token: Token) -> Term:
    lower = split(scripts_of(reader).get("_", []), ",")[0]
    arrow = next((index for index, part in enumerate(lower) if part.text in _ARROWS), 0)
    if not arrow:
        raise Skip("unread", "the point of a limit is not understood")
    variable, target = _variable(reader, lower[:arrow]).label, lower[arrow + 1 :]
    side = written(target[-1:]).strip("^{}")
    point = reader.part(target[:-1] if side in ("+", "-") else target)
    with _binding(reader, variable):
        body = reader.signed(reader.product)
    is_one_sided = side == "+" or build.infinite_side(point)
    op = "limit" if is_one_sided else "limit-left" if side == "-" else "limit-both"
    return binder(op, variable, body, point)


def _is_d(token: Token) -> bool:
    return token.text == r"\partial" or stem_of(token) == "d"


def _is_derivative(fraction: Token) -> bool:
    top, bottom = argument(fraction), argument(fraction, 1)
    return bool(top) and len(bottom) > 1 and _is_d(top[0]) and _is_d(bottom[0])


def _derivative(reader: Reader, fraction: Token) -> Term:
    top, bottom = argument(fraction)[1:], argument(fraction, 1)
    starts = [index for index, token in enumerate(bottom) if _is_d(token)]
    variables: list[Use] = []
    for start, end in zip(starts, (*starts[1:], len(bottom)), strict=True):
        tokens, count = bottom[start + 1 : end], 1
        if top and top[0].text == "^" and tokens and tokens[-1].text == "^":
            tokens, count = tokens[:-1], _order(tokens[-1])
        variables += [_variable(reader, tokens)] * count
    order = _order(top.pop(0)) if top and top[0].text == "^" else 1
    if order != len(variables):
        raise Skip("unread", "the orders of a derivative do not agree")
    with _binding(reader, variables[0].label):
        body = reader.part(top) if top else _differentiated(reader)
    for variable in variables:
        body = binder("diff", variable.label, body, variable)
    return body


def _gradient(reader: Reader, token: Token) -> Term:
    """By the name below, or else by the arguments of the function."""
    scripts = scripts_of(reader)
    if "^" in scripts or reader.next.text in "·×":
        raise Skip("unread", "of the uses of ∇, only gradients are read")
    if "_" in scripts:
        variable = _variable(reader, scripts["_"])
        with _binding(reader, variable.label):
            return binder("diff", variable.label, _differentiated(reader), variable)
    match function := reader.primary():
        case Use(arguments=(Use(is_plain=True, below=()) as variable,)) if "^" not in variable.stem:
            return binder("diff", variable.label, function, variable)
        case Use(arguments=arguments) if len({*arguments}) == len(arguments) > 1 and all(
            isinstance(each, Use) and each.is_plain for each in arguments
        ):
            slopes = [
                binder("diff", use.label, function, use)
                for use in arguments
                if isinstance(use, Use)
            ]
            if reader.attempt.choose("∇", "column", "row") == "row":
                return node("matrix", node("row", *slopes))
            return node("matrix", *(node("row", slope) for slope in slopes))
    raise Skip("unread", "it is not said by what this gradient is taken")


def _order(script: Token) -> int:
    order = written(argument(script))
    if order not in map(str, range(1, _HIGHEST_ORDER + 1)):
        raise Skip("unread", f"only derivatives up to order {_HIGHEST_ORDER} are read")
    return int(order)


def _differentiated(reader: Reader) -> Term:
    if reader.next.text not in ARGUMENT_BRACKETS:
        return reader.product()
    is_all = reader.ahead(1) is END or reader.ahead(1).text in SIGNS
    if is_all or reader.attempt.choose("d/dx (a) b", "first", "all") == "first":
        return reader.factor()
    return reader.product()


def is_evaluation(reader: Reader) -> bool:
    """Whether a bar with bounds comes next, as in `x^2 |_0^1`."""
    if reader.next.text != "|" or reader.open_bars or reader.open_norms:
        return False
    return reader.ahead(1).text in ("_", "^")


def evaluated(reader: Reader, term: Term) -> Term:
    if not is_evaluation(reader):
        return term
    reader.take()
    return _between(reader, term, scripts_of(reader))


def scripted(reader: Reader, bracket: Token) -> Term | None:
    """Brackets with a subscript: values at bounds, a column by its index, or an entry."""
    if reader.next.text == "^" and reader.ahead(1).text != "_":
        return None
    scripts, term = scripts_of(reader), reader.part(bracket.inner or [])
    lower = split(scripts["_"], "=")
    if bracket.text == "()" and len(scripts) == len(lower) == 2 and written(lower[1]) == "1":
        index = written(lower[0])
        if index in INDEX_LETTERS:
            return binder("column", index, term, build.ONE, reader.part(scripts["^"]))
    if len(scripts) == 1 and len(lower) == 1:
        raise Skip("unread", "an entry of a formula is not read")
    return _between(reader, term, scripts)


def _between(reader: Reader, term: Term, scripts: dict[str, list[Token]]) -> Term:
    if "_" not in scripts:
        raise Skip("unread", "a bar has no partner")
    bounds = [split(scripts[mark], "=") for mark in "_^" if mark in scripts]
    ends = [reader.part(bound[-1]) for bound in bounds]
    if len(bounds[0]) == 2:
        variable = _variable(reader, bounds[0][0]).label
    else:
        names = sorted(free_names(term) & {use.label for use in uses(term) if use.is_plain})
        usual = [letter for letter in _USUAL_VARIABLES if letter in names] or names
        if not usual:
            raise Skip("unread", "it is not clear which variable takes the bounds")
        variable = reader.attempt.choose("variable", *usual[:2])
    return binder("difference" if len(ends) == 2 else "at", variable, term, *ends)


_OPERATORS: dict[str, Callable[[Reader, Token], Term]] = {
    r"\sum": _big_operator,
    r"\prod": _big_operator,
    r"\int": _integral,
    r"\lim": _limit,
    r"\frac": _derivative,
    r"\nabla": _gradient,
    "∇": _gradient,
}

"""Derivatives, integrals and evaluation bars."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symcheck.documents.algebra.parsing import arrays
from symcheck.documents.algebra.parsing.lexing import (
    BRACKETS,
    LETTER,
    WORD,
    argument,
    lexed,
    word_of,
)
from symcheck.documents.algebra.parsing.stream import Stream, Unreadable
from symcheck.documents.algebra.syntax import (
    NOTHING,
    ONE,
    Node,
    combined,
    everywhere,
    factors_of,
    is_plain,
    letter,
    name,
    negated,
    substituted,
    transformed,
    walk,
)
from symcheck.documents.maths.notation import RELATIONS, SIGNS
from symcheck.documents.maths.structure import TEXT
from symcheck.documents.maths.tokens import Token

if TYPE_CHECKING:
    from symcheck.documents.algebra.parsing.parser import Parser

_MAX_ORDER = 4
_BASE_MEASURES = (r"\mu", r"\nu", r"\lambda", "m")
_MEASURES = (*_BASE_MEASURES, "P", "Q", "F", "G", "H", r"\pi", r"\Pi", r"\rho", r"\Lambda")
_CONSTANTS = frozenset((*"abcCijknt", r"\alpha", r"\beta", r"\lambda", r"\epsilon", r"\theta"))
_USUAL_VARIABLES = ("x", "t", "u", "y", "z", "s", r"\theta", "r", "v", "w")


def _is_d(token: Token) -> bool:
    return token.text == r"\partial" or word_of(token) == "d"


def _halves(fraction: Token) -> tuple[list[Token], list[Token]] | None:
    """The numerator and the denominator, if both start with a d."""
    halves = []
    for tokens in _with_deltas_as_partials(argument(fraction, 0), argument(fraction, 1)):
        first = tokens[0].text if tokens else ""
        if first not in ("d", r"\partial", r"\text", "{}"):
            return None
        halves.append(_with_split_differentials(lexed(tokens)))
    top, bottom = halves
    is_derivative = top and len(bottom) > 1 and _is_d(top[0]) and _is_d(bottom[0])
    return (
        (top, bottom)
        if is_derivative
        and bottom[1].text not in "_+-"
        and (len(top) < 2 or top[1].text not in "_+-")
        else None
    )


def _with_deltas_as_partials(*halves: list[Token]) -> tuple[list[Token], ...]:
    """δf/δx is a derivative: as a quotient, it would have been cancelled."""
    if not all(half and half[0].text == r"\delta" for half in halves):
        return halves
    return tuple(
        [Token(r"\partial", t.start, t.end, t.gap) if t.text == r"\delta" else t for t in half]
        for half in halves
    )


def _with_split_differentials(tokens: list[Token]) -> list[Token]:
    r"""`\mathrm{dx}` is a d and an x."""
    found = []
    for token in tokens:
        word = word_of(token)
        if token.text == WORD and len(word) == 2 and word[0] == "d":
            found += lexed([Token(part, token.start, token.end) for part in word])
        else:
            found.append(token)
    return found


def starts_derivative(token: Token) -> bool:
    return token.text == r"\nabla" or (token.text == r"\frac" and _halves(token) is not None)


def derivative(parser: Parser, stream: Stream, fraction: Token) -> Node | None:
    """The derivative that this fraction, just taken, begins; None if it is a plain fraction."""
    if not (halves := _halves(fraction)):
        return None
    top, bottom = halves
    kind = "∂" if top[0].text == r"\partial" else "d"
    total = parser.level(argument(top[1])) if top[1:] and top[1].text == "^" else None
    top = top[2:] if total else top[1:]
    starts = [k for k, token in enumerate(bottom) if _is_d(token)]
    variables: list[Node] = []
    for first, last in zip(starts, (*starts[1:], len(bottom)), strict=True):
        part = bottom[first + 1 : last]
        order = 1
        if part and part[0].text == "^":
            order, part = _order(parser.level(argument(part[0]))), part[1:]
        variable = parser.level(part, is_lexed=True)
        if variable.op == "pow" and halves[0][1:] and halves[0][1].text == "^":
            variable, order = variable.args[0], _order(variable.args[1])
        variables += [variable] * order
    if total and _order(total) != len(variables):
        raise Unreadable
    settings = []
    if not top and (stream.next.text, stream.ahead(1).text) == ("|", "_"):
        stream.take()
        if not (settings := _settings(parser.level(argument(stream.take())))):
            raise Unreadable
    node = parser.level(top, is_lexed=True) if top else _operand(parser, stream, fraction)
    for variable in variables:
        node = stream.node("diff", kind, (_apart(node, variable), variable), fraction.start)
    for setting in settings:
        node = stream.node("at", "", (node, *setting), fraction.start)
    if top and stream.next.text == "()" and node.args[0].op in ("name", "diff"):
        point = parser.level(stream.next.inner or [])
        if point == variables[0] or (point.op == "list" and variables[0] in point.args):
            stream.take()
        elif point.op in ("name", "number", "list"):
            stream.take()
            op = "opaque" if point.op == "list" else "at"
            return stream.node(op, "", (node, variables[0], point), fraction.start)
    return node


def _apart(operand: Node, variable: Node) -> Node:
    """In the derivative of Σ_j x_j² by x_j, the sum's j is another than the variable's."""

    def renamed(node: Node) -> Node | None:
        if node.op not in ("sum", "prod") or node.args[1] not in variable.free - {variable}:
            return None
        index = Node("name", node.args[1].text + "^°", node.args[1].args)
        return node.with_args(substituted(part, {node.args[1]: index}) for part in node.args)

    return everywhere(operand, renamed) if variable.args else operand


def _order(node: Node) -> int:
    if node.op != "number" or not node.text.isdigit() or not 0 < int(node.text) <= _MAX_ORDER:
        raise Unreadable
    return int(node.text)


def _operand(parser: Parser, stream: Stream, operator: Token) -> Node:
    """A bracket alone, or else all the factors up to the next derivative."""
    if stream.next.text in ("-", "+"):
        return parser.term(stream)
    position, is_bracketed = stream.position, stream.next.text in BRACKETS
    first = parser.factor(stream)
    if stream.next.text in SIGNS and not is_bracketed and operator.text == r"\frac":
        is_usual = first.op == "number"  # Nobody asks for the derivative of a number.
        is_last = not any(map(starts_derivative, stream.rest))
        if is_last and is_usual != parser.choices.is_unusual("derivative of sum", operator.start):
            stream.seek(position)
            return parser.sum(stream)
    is_over = not parser.starts_factor(stream) and stream.next.text not in "·×/"
    if is_over or starts_derivative(stream.next):
        return first
    is_alone = is_bracketed or (first.op == "call" and operator.text != r"\frac")
    if is_alone != parser.choices.is_unusual("operand of derivative", operator.start):
        return first
    stream.seek(position)
    return parser.product(
        stream, lambda rest: starts_derivative(rest.next) or rest.next.text == "|"
    )


def nabla(parser: Parser, stream: Stream) -> Node:
    r"""`\nabla_w L`, `\nabla f(x)`, `\nabla^2 f(x)` or `\partial_x u`."""
    token, (below, above) = stream.take(), stream.scripts()
    variable, order = parser.level(below), parser.level(above)
    kind = "∂" if token.text == r"\partial" else "∇"
    if not parser.starts_factor(stream):
        raise Unreadable
    if not below and stream.next.text == LETTER:
        position, operand = stream.position, parser.factor(stream)
        if kind == "∂" and stream.next.text == "/" and stream.ahead(1).text == r"\partial":
            stream.seek(stream.position + 2)
            return stream.node("diff", kind, (operand, parser.factor(stream)), token.start)
        exponent = None
        is_function = operand.op == "transpose" and letter(operand.args[0]) in tuple("fgJLF")
        if is_function or (operand.op in ("transpose", "pow") and operand.args[0].op == "call"):
            exponent, operand = operand, operand.args[0]
        if operand.op in ("call", "name") and order.text in ("", "2"):
            head = operand.args[0] if operand.op == "call" else operand
            text = rf"{kind}{order.text} {head.text}"
            head = Node("name", text, head.args, token.start, head.end)
            arguments = (head, *operand.args[1:])
            node = (
                Node("call", operand.text, arguments, token.start, operand.end)
                if operand.op == "call"
                else head
            )
            return exponent.with_args((node, *exponent.args[1:])) if exponent else node
        stream.seek(position)
    operand = _operand(parser, stream, token)
    if kind == "∇" and not below and (evident := arrays.evident_variable(operand)):
        variable, parser.choices.caveat = evident, "this ∇ names no variable"
    is_index = kind == "∂" and variable.text in ("i", "j", "k", r"\mu", r"\nu")
    if variable.op != "name" or is_index or order.text not in ("", "2"):
        return stream.node("opaque", kind, (operand, variable, order), token.start)
    for _ in range(2 if above else 1):
        operand = stream.node("diff", kind, (_apart(operand, variable), variable), token.start)
    return operand


def _differential(tokens: list[Token], index: int) -> int:
    """How many tokens the `dx` at this place has; 0 if there is none."""
    if not (word_of(tokens[index]) == "d" and tokens[index + 1 :]):
        return 0
    end = index + 2
    if tokens[index + 1].text == "()":
        is_last = end == len(tokens) or tokens[end].text in SIGNS
        is_upright = tokens[index].text == WORD and tokens[index].end - tokens[index].start > 1
        is_list = any(token.text == "," for token in tokens[index + 1].inner or ())
        return 2 * (is_last and is_upright and not is_list)
    if tokens[index + 1].text != LETTER:
        return 0
    while end < len(tokens) and tokens[end].text in ("_", "'", "^"):
        end += 1
    is_measure = word_of(tokens[index + 1]).rpartition(" ")[2] in _MEASURES
    return end - index + (is_measure and end < len(tokens) and tokens[end].text == "()")


def _opened(token: Token) -> list[Token]:
    """The factors in a bracket such as `(2 dy)`, which ends in a differential, or the token."""
    if token.text != "()" or not any(part.text in ("d", TEXT) for part in token.inner or ()):
        return [token]
    inner = lexed(token.inner or [])
    is_product = all(part.text not in SIGNS and word_of(part) != "int" for part in inner)
    is_closing = len(inner) > 2 and _differential(inner, len(inner) - 2) == 2
    return inner if is_product and is_closing and inner[-1].text == LETTER else [token]


def integral(parser: Parser, stream: Stream) -> Node:
    token, (below, above) = stream.take(), stream.scripts()
    rest = _with_split_differentials([part for each in stream.rest for part in _opened(each)])
    stream.tokens[stream.position : -3] = rest
    stream.seek(stream.position)
    inner, places, index = 0, [], 0
    while index < len(rest) and rest[index].text not in RELATIONS:
        if length := _differential(rest, index):
            places.append((index, index + length))
        elif len(places) > inner and rest[index].text not in ("…", ",", "·"):
            break
        elif rest[index].text == WORD and word_of(rest[index]) == "int":
            if not places and any(_numerator_differential(part) for part in rest[:index]):
                break
            inner += 1
        index += length or 1
    own = places[inner:]
    if own:
        variables = [parser.level(rest[a + 1 : b], is_lexed=True) for a, b in own]
        stream.seek(stream.position + own[-1][1])
        body = parser.level(rest[: own[0][0]], is_lexed=True) if own[0][0] else ONE
        if not own[0][0] and parser.starts_factor(stream):
            body = parser.product(stream)
        if body == ONE and above and len(own) == 1 and letter(variables[0]).isupper():
            parser.choices.caveat = "the bounds of this integral may be those of another variable"
        if any(part.text == "…" for part in rest[own[0][0] : own[-1][1]]):
            variables = [spanning(variables)]
    else:
        body, variables = _without_differential(parser, stream)
    low, high = parser.level(below), parser.level(above)
    if len(variables) < 2:
        body, variables = _with_variable(parser, body, variables, (low, high))
    if not variables or any(v.op != "name" for v in variables) or (above and variables[1:]):
        parser.choices.caveat = "the variable of this integral is not understood"
        return stream.node("opaque", "∫", (body, *variables, low, high), token.start)
    if stream.next.text == "()" and not stream.next.gap:
        parser.choices.caveat = "this integral may be with respect to a measure"
    parser.choices.shared.integrated.update(variables)
    for variable in variables:
        start = low.args[1] if low.op == "relation" and low.args[0] == variable else low
        if above:
            end = high.args[1] if high.op == "relation" else high
            body = stream.node("int", "bounds", (body, variable, start, end), token.start)
        elif below and low != variable:
            condition = Node("relation", r"\in", (variable, start))
            body = stream.node("int", "where", (body, variable, condition), token.start)
        else:
            body = stream.node("int", "all", (body, variable), token.start)
    return body


def _with_variable(
    parser: Parser, body: Node, written: list[Node], ends: tuple[Node, Node]
) -> tuple[Node, list[Node]]:
    """The integrand and its variable, where what follows the d is no variable or is missing.

    A measure has a density with respect to the one that all integrals share.
    """
    given = written[0] if written else NOTHING
    heads = {part.args[0] for part in walk(body) if part.op == "call"}
    is_measure = given.op == "name" and letter(given) in _MEASURES and NOTHING in ends
    if is_measure and given not in body.free:
        point = next((name(text) for text in _USUAL_VARIABLES if name(text) in body.free), None)
        if not (point and heads):
            point = name(r"\omega")
            functions = (part for part in body.free - heads if _may_vary(part, body))
            body = substituted(body, {f: Node("call", "", (f, point)) for f in functions})
        given = Node("call", "", (given, point), given.start, given.end)
    if given.op == "call" and all(part.op == "name" for part in given.args[1:]):
        head = given.args[0]
        if head.text in _BASE_MEASURES and parser.choices.shared.measure in (None, head):
            parser.choices.shared.measure = head
            if parser.choices.is_unusual("base measure"):
                return body, list(given.args[1:])
        density = Node("name", "d" + head.text.replace(" ", ""), head.args, head.start, head.end)
        weight = given.with_args((density, *given.args[1:]))
        return combined("mul", (*factors_of(body), weight)), list(given.args[1:])
    if given.op == "pow" and given.args[0].op == "name" and given.args[1].text == "2":
        root = given.args[0]
        square = Node("name", root.text + "^{2}", root.args, given.start, given.end)
        body = transformed(body, {given: square}.get)
        return substituted(body, {root: Node("function", "sqrt", (square,))}), [square]
    if given.op in ("name", "pow"):
        return body, written
    names = {part for part in (given if written else body).free if part not in heads}
    names -= {part for end in ends for part in end.free} | {*parser.bound}
    usual = [name(text) for text in _USUAL_VARIABLES if name(text) in names]
    found = [*(names & parser.choices.shared.integrated)] if not written else []
    found = found or usual or [*names]
    if len(found) != 1:
        return body, written
    parser.choices.caveat = "the variable of this integral is a guess"
    slope = (Node("diff", "d", (given, found[0]), given.start, given.end),) * bool(written)
    return combined("mul", (*factors_of(body), *slope)), found


def _may_vary(part: Node, body: Node) -> bool:
    """Of a name in an integrand that shows no variable, as in ∫ f dμ."""
    is_index = any(part in other.args for other in body.free)
    return not is_index and letter(part) not in _CONSTANTS


def spanning(variables: list[Node]) -> Node:
    """One variable for `x_1, …, x_n`, with a range as its index."""
    first, last = variables[0], variables[-1]
    if first.op != "name" or first.text != last.text or len(first.args) != 1:
        raise Unreadable
    return Node(
        "name", first.text, (Node("list", ":", (*first.args, *last.args)),), first.start, last.end
    )


def _numerator_differential(token: Token) -> tuple[list[Token], list[Token]] | None:
    """Of `\\frac{x\\,dx}{…}`, the numerator before the d and after it."""
    if token.text != r"\frac" or _halves(token):
        return None
    top = _with_split_differentials(lexed(argument(token)))
    place = next((k for k in range(len(top)) if k + _differential(top, k) == len(top)), None)
    return None if place is None else (top[:place], top[place + 1 :])


def _without_differential(parser: Parser, stream: Stream) -> tuple[Node, list[Node]]:
    """The integrand and its variable, where the differential is in a numerator or missing."""
    factors = []
    while parser.starts_factor(stream):
        if halves := _numerator_differential(stream.next):
            fraction = stream.take()
            top = parser.level(halves[0], is_lexed=True) if halves[0] else ONE
            bottom = parser.level(argument(fraction, 1))
            factors.append(stream.node("div", "", (top, bottom), fraction.start))
            return combined("mul", factors), [parser.level(halves[1], is_lexed=True)]
        factors.append(parser.factor(stream))
    if not factors:
        raise Unreadable
    return combined("mul", factors), []


def _settings(script: Node) -> list[tuple[Node, Node]]:
    """The names and values of `x = a, y = b` or `(x, y) = (a, b)`, if no value has these names."""
    items = script.args if script.op == "list" else (script,)
    if any(item.op != "relation" or item.text != "=" for item in items):
        return []
    pairs = [(item.args[0], item.args[1]) for item in items]
    if len(pairs) == 1 and all(side.op == "matrix" for side in pairs[0]):
        names, values = (side.args for side in pairs[0])
        pairs = list(zip(names, values, strict=True)) if len(names) == len(values) else []
    are_apart = all(n.op == "name" and n not in v.free for n, _ in pairs for _, v in pairs)
    return pairs if are_apart else []


def evaluated(parser: Parser, stream: Stream, body: Node, start: int) -> Node:
    """`[F]_a^b`, `F |_a^b` or `F |_{x=a}`, from the bar or the scripts on."""
    stream.accept("|")
    ends = [parser.level(script) for script in stream.scripts()]
    if ends[1] == NOTHING and len(settings := _settings(ends[0])) > 1:
        for setting in settings:
            body = stream.node("at", "", (body, *setting), start)
        return body
    stated = [end.args[0] for end in ends if end.op == "relation" and end.text == "="]
    letters = [part for part in body.free if is_plain(part)]
    candidates = [part for part in letters if not any(part in end.free for end in ends)] or letters
    usual = (name(text) for text in _USUAL_VARIABLES if name(text) in candidates)
    hinted = parser.choices.shared.integrated & set(letters)
    if not stated and len(hinted := hinted & {*candidates} or hinted) > 1:
        hinted.remove(sorted(hinted, key=repr)[not parser.choices.is_unusual("bar", start)])
    variable = stated[0] if stated else min(hinted, key=repr) if hinted else next(usual, None)
    variable = candidates[0] if variable is None and len(candidates) == 1 else variable
    low, high = (end.args[1] if end.op == "relation" and end.text == "=" else end for end in ends)
    if (
        variable is None
        or variable.op != "name"
        or any(end.op in ("list", "relation") and end != NOTHING for end in (low, high))
        or low == NOTHING
    ):
        parser.choices.caveat = "it is not clear which letter this bar sets"
        return stream.node("opaque", "|", (body, *ends), start)
    first, second = (stream.node("at", "", (body, variable, end), start) for end in (high, low))
    return second if high == NOTHING else stream.node("add", "bar", (first, negated(second)), start)

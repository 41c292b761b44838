"""Operators that are written before their operand: functions, means, sums and their kin.

Without brackets, how far an operand reaches is a convention. Each rule here gives the usual reach,
and asks `Choices` where another is common too.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from symcheck.documents.algebra.parsing import calculus, names, vocabulary
from symcheck.documents.algebra.parsing.lexing import (
    BRACKETS,
    LETTER,
    WORD,
    argument,
    lexed,
    word_of,
)
from symcheck.documents.algebra.parsing.ranges import ranges_of
from symcheck.documents.algebra.parsing.stream import Stream, Unreadable
from symcheck.documents.algebra.parsing.vocabulary import BIG_OPERATORS, FUNCTIONS, INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    BINDERS,
    BOLD,
    NOTHING,
    ONE,
    Node,
    combined,
    factors_of,
    is_plain,
    letter,
    walk,
)
from symcheck.documents.maths.notation import PRODUCTS, RELATIONS, SIGNS
from symcheck.documents.maths.tokens import GROUP, Token

if TYPE_CHECKING:
    from symcheck.documents.algebra.parsing.parser import Parser

_MEAN_LETTERS = {r"\mathbb E": "E", r"\mathbb V": "var", "E": "E", BOLD + "E": "E"}
_INDICATORS = (r"\mathbb 1", r"\mathbb I", "I", BOLD + "I", r"\chi")
_SET_LETTERS = frozenset("ABEF")
_LATTICE_OPERATORS = ("bigcup", "bigcap")
_OPERANDS = BRACKETS | {GROUP}


def operator(parser: Parser, stream: Stream) -> Node | None:
    """The operator that starts here, applied; None if the letter or word is none."""
    token, word = stream.next, word_of(stream.next)
    if token.text == WORD and word in FUNCTIONS:
        return _function(parser, stream)
    if token.text == WORD and word in BIG_OPERATORS:
        return (
            calculus.integral(parser, stream)
            if BIG_OPERATORS[word] == "int"
            else _big(parser, stream)
        )
    if (kind := _mean_at(stream)) and not _is_energy(parser, stream):
        return _mean(parser, stream, kind)
    if word in _INDICATORS:
        position = stream.position
        if found := indicator(parser, stream, stream.take()):
            return found
        if word.startswith(r"\mathbb") and (found := indicator_of_set(parser, stream, token)):
            return found
        stream.seek(position)
    return None


def indicator_of_set(parser: Parser, stream: Stream, symbol: Token) -> Node | None:
    """After a bold or double 1, that of the event in `1_A`, or of x ∈ A in `1_A(x)`."""
    letters = lexed(argument(stream.next)) if stream.next.text == "_" else []
    is_set = letters and word_of(letters[0]).rpartition(" ")[2] in _SET_LETTERS
    if not is_set or stream.ahead(1).text in ("^", "'"):
        return None
    event = parser.level(argument(stream.take()))
    if stream.next.text == "()" and not stream.next.gap:
        position, point = stream.position, parser.level(stream.take().inner or [])
        if point.op in ("name", "call"):
            event = stream.node("relation", r"\in", (point, event), symbol.start)
        else:
            stream.seek(position)
    return stream.node("function", "indicator", (event,), symbol.start)


def indicator(parser: Parser, stream: Stream, symbol: Token) -> Node | None:
    """After a 1 or an I, the indicator of the relation that comes next, if one does."""
    token = stream.next
    inner = (
        argument(token) if token.text == "_" else token.inner if token.text in BRACKETS else None
    )
    while inner and len(inner) == 1 and inner[0].text in BRACKETS:
        inner = inner[0].inner
    signs = vocabulary.COMPARISONS | (vocabulary.SET_OPERATORS if token.text == r"\{\}" else set())
    if not inner or not any(part.text in signs for part in inner):
        return None
    stream.take()
    return stream.node("function", "indicator", (parser.level(inner),), symbol.start)


def starts_operator(stream: Stream) -> bool:
    word = word_of(stream.next)
    is_word = stream.next.text == WORD and (word in FUNCTIONS or word in BIG_OPERATORS)
    return is_word or bool(_mean_at(stream)) or calculus.starts_derivative(stream.next)


def _ends_argument(stream: Stream) -> bool:
    is_exponential = word_of(stream.next) == "e" and stream.ahead(1).text == "^"
    return stream.next.text in "·×|" or starts_operator(stream) or is_exponential


def _function(parser: Parser, stream: Stream) -> Node:
    token = stream.take()
    word, (below, above) = FUNCTIONS[word_of(token)], stream.scripts()
    is_logarithm = word in ("log", "ln", "lg")
    if stream.next.text in _OPERANDS:
        position, bracket = stream.position, stream.take()
        operand = parser.level(bracket.inner or [])
        is_compound = operand.op in ("add", "mul", "div", "name") and bracket.text != GROUP
        if stream.next.text == "^" and is_compound and (is_logarithm or word in ("tr", "det")):
            if parser.choices.is_unusual("power of argument", token.start):
                stream.seek(position)
                operand = parser.factor(stream)
        elif (
            is_logarithm
            and stream.next.text in (*BRACKETS, LETTER, r"\frac")
            and parser.choices.is_unusual("argument", token.start)
        ):
            stream.seek(position)
            operand = parser.product(stream, _ends_argument)
    else:
        operand = _unbracketed(parser, stream, token)
    exponent = parser.level(above)
    if exponent == Node("neg", "", (ONE,)) and not is_logarithm and word not in ("tr", "det"):
        word, above = f"a{word}", []
    base = (parser.level(below),) if below else (Node("number", "2"),) * (word == "lg")
    node = stream.node("function", "log" if is_logarithm else word, (operand, *base), token.start)
    if word == "log" and not below:
        of_numbers = ("2",) * (operand.op in ("number", "pow"))
        for radix in dict.fromkeys((*of_numbers, *parser.choices.habits.logarithm_bases)):
            if parser.choices.is_unusual(f"base {radix}"):
                node = node.with_args((operand, Node("number", radix)))
    return names.raised(parser, stream, node, above, token.start) if above else node


def _unbracketed(parser: Parser, stream: Stream, function: Token) -> Node:
    """As in `\\sin 2x`: the factors up to the next operator, or less usually the first alone."""
    if stream.next.text in SIGNS:
        return parser.term(stream)
    position, first = stream.position, parser.factor(stream)
    is_over = not (parser.starts_factor(stream) or stream.next.text == "/") or _ends_argument(
        stream
    )
    if is_over:
        return first
    is_apart = stream.next.text in ("/", *BRACKETS) or stream.next.gap > 1
    if is_apart != parser.choices.is_unusual("argument", function.start):
        return first
    stream.seek(position)
    return parser.product(stream, _ends_argument)


def _mean_at(stream: Stream) -> str:
    token, word = stream.next, word_of(stream.next)
    kind = vocabulary.MEANS.get(word, "") if token.text == WORD else _MEAN_LETTERS.get(word, "")
    script = stream.ahead(1)
    if token.text == WORD and script.text == "^" and [t.text for t in argument(script)] != ["2"]:
        return ""
    if not kind or token.text == WORD or word.startswith(r"\mathbb"):
        return kind
    bracket = stream.ahead(2 if stream.ahead(1).text == "_" else 1)
    is_variable = word == "E" and word_of(bracket) in ("X", "Y", "Z")
    is_variable |= stream.ahead(1).text == "_" and word_of(bracket) in ("log", "ln", "exp")
    return kind if bracket.text in (*BRACKETS, "‖‖") or is_variable else ""


def _is_energy(parser: Parser, stream: Stream) -> bool:
    """Whether E(w) is read the less usual way, as the value of a function."""
    bracket = stream.ahead(2 if stream.ahead(1).text == "_" else 1)
    if word_of(stream.next) != "E" or bracket.text != "()":
        return False
    is_of_vector = parser.level(bracket.inner or []).text.startswith((BOLD, "w"))
    return is_of_vector and parser.choices.is_unusual("function E")


def _laws_in(label: Node) -> tuple[Node, ...]:
    """Those of a subscript such as p(x) q(z | x) or x ∼ p, z ∼ q, the outermost first."""
    is_product = label.op == "mul" and all(part.op == "call" for part in label.args)
    is_list = label.op == "list" and all(part.text == r"\sim" for part in label.args)
    if is_product:
        before = {
            law: [other for other in label.args if other != law and other.args[1] in law.free]
            for law in label.args
        }
        with suppress(CycleError):
            return tuple(TopologicalSorter(before).static_order())
    return label.args if is_list and label.args else (label,)


def _mean(parser: Parser, stream: Stream, kind: str) -> Node:
    token, (below, above) = stream.take(), stream.scripts()
    label = parser.level(below)
    is_squared = [part.text for part in above] == ["2"]
    if above and not is_squared:
        label = Node("opaque", "^", (label, parser.level(above)))
    if stream.next.text in BRACKETS:
        position, bracket = stream.position, stream.take()
        operand = parser.level(bracket.inner or [])
        if kind == "E" and operand.op == "add" and stream.next.text in ("^", *BRACKETS):
            is_usual = bracket.text == "()"
            if is_usual != parser.choices.is_unusual("operand of mean", token.start):
                stream.seek(position)
                operand = parser.product(stream, starts_operator)
    elif not parser.starts_factor(stream):
        raise Unreadable
    else:
        is_nested = starts_operator(stream)
        operand = parser.product(stream, None if is_nested else lambda s: bool(_mean_at(s)))
    marks, items = (
        (operand.text.split(), operand.args) if operand.op == "list" else ([], (operand,))
    )
    if not items:
        raise Unreadable
    if kind == "E" and marks == [";"] and any(letter(n).isupper() for n in items[1].free):
        on_event = Node("function", "indicator", items[1:], items[1].start, items[1].end)
        marks, items = [], (combined("mul", (items[0], on_event)),)  # E[X; A] is E[X 1_A].
    count = next((k + 1 for k, mark in enumerate(marks) if mark != ","), len(items))
    given = Node("list", " ".join(marks[count:]), items[count:])
    if count > (2 if kind == "cov" else 1):
        return stream.node("opaque", kind, (label, operand), token.start)
    op = "var" if kind == "sd" or (kind == "cov" and count == 1) else kind
    *outer, label = _laws_in(label) if op == "E" and not given.args else (label,)
    node = stream.node(op, "", (label, given, *items[:count]), token.start)
    for law in reversed(outer):
        node = stream.node(op, "", (law, given, node), token.start)
    if kind == "sd":
        node = stream.node("function", "sqrt", (node,), token.start)
    return names.raised(parser, stream, node, above, token.start) if is_squared else node


def _big(parser: Parser, stream: Stream) -> Node:
    token, (below, above) = stream.take(), stream.scripts()
    word = BIG_OPERATORS[word_of(token)]
    if not (below or above) and word_of(stream.next) == word and _has_two_indices(stream.ahead(1)):
        return _big(parser, stream)  # ΣΣ with one range for both
    if not below and word in ("max", "min") and stream.next.text in BRACKETS:
        inner = parser.level(stream.take().inner or [])
        if inner.op == "list" and set(inner.text.split()) == {","}:
            return stream.node("function", word, inner.args, token.start)
        return stream.node("opaque", word, (inner,), token.start)
    high = parser.level(above)
    bare = set(parser.choices.bare)
    ranges = ranges_of(parser, below, high, word)
    parser.choices.bare = bare
    variables = [variable for variable, _, _ in ranges]
    parser.bound += variables
    body, outside = _body(parser, stream, word, variables, token)
    del parser.bound[len(parser.bound) - len(variables) :]
    if word.endswith(("max", "min")):
        known = [each for each in parser.choices.shared.optimised if each in body.free]
        ranges = ranges or ([(each, "all", ()) for each in known] if not below else [])
        parser.choices.shared.optimised = [variable for variable, _, _ in ranges] or known
    low = parser.level(below) if below and not ranges else ONE if not below else NOTHING
    is_unnamed = (
        word in ("sum", "prod", "max", "min")
        and not ranges
        and low.op == "number"
        and (above or not below)
    )
    if is_unnamed and (index := _usual_index(body, {*parser.bound, *high.free}, bool(below))):
        ranges = [(index, "bounds", (low, high)) if above else (index, "all", ())]
    op = {"sup": "max", "inf": "min"}.get(word, word)
    is_of_sets = bool(ranges) and op in _LATTICE_OPERATORS
    if is_of_sets:
        # Equal sums of unknown functions have the same members.
        op, body = "sum", Node("opaque", "member", (body,), body.start, body.end)
        parser.choices.caveat = "this has a union or an intersection of sets"
    if not ranges or op not in BINDERS:
        parser.choices.caveat = f"the variable of this {word} is not understood"
        body = stream.node(
            "opaque", word, (body, parser.level(below), parser.level(above)), token.start
        )
        ranges = []
    for variable, kind, limits in reversed(ranges):
        if kind == "where" and len(variable.args) == 1 and is_plain(own := variable.args[0]):
            # Σ over x_i ∈ R, of terms that have other names with index i, runs over i.
            is_shared = any(own in part.args and part != variable for part in body.free)
            variable = own if is_shared and own not in parser.bound else variable
        body = Node(op, kind, (body, variable, *limits), token.start, body.end)
    body = stream.node(body.op, body.text, body.args, token.start) if not outside else body
    body = stream.node("opaque", word, (body,), token.start) if is_of_sets else body
    return combined("mul", (body, *outside))


def _has_two_indices(script: Token) -> bool:
    return script.text == "_" and {"i", "j"} <= {token.text for token in argument(script)}


def _body(
    parser: Parser, stream: Stream, word: str, variables: list[Node], token: Token
) -> tuple[Node, tuple[Node, ...]]:
    """The operand, and any factors after it that do not belong to it."""
    is_closed = stream.next.text in BRACKETS
    is_factor = word == "lim" and stream.next.text not in SIGNS
    is_factor = is_factor and any(word_of(later) == word for later in stream.rest)
    position = stream.position
    terms = [parser.product(stream, _is_at_limit) if is_factor else parser.term(stream)]
    is_closed &= stream.position == position + 1
    kept, position = 1, stream.position
    while stream.next.text in SIGNS and not _has_big_operator(stream):
        terms.append(parser.term(stream))
        if not terms[-1].free.isdisjoint(variables):
            kept, position = len(terms), stream.position
    if word.startswith("arg"):
        while stream.next.text in SIGNS:
            terms.append(parser.term(stream))
        return combined("add", terms), ()
    if is_closed and terms[0].op == "add" and word == "sum":
        parser.choices.shared.brackets_summands = True
    is_open = not is_closed and (kept > 1 or not parser.choices.shared.brackets_summands)
    if kept < len(terms) and is_open and parser.choices.is_unusual("summand", token.start):
        return combined("add", terms), ()
    stream.seek(position)
    factors = factors_of(terms[0])
    if word == "prod" and kept == 1 and variables:
        count = max((k + 1 for k, f in enumerate(factors) if variables[-1] in f.free), default=0)
        if 0 < count < len(factors) and not parser.choices.is_unusual("factors", token.start):
            return combined("mul", factors[:count]), factors[count:]
    return combined("add", terms[:kept]), ()


def _is_at_limit(stream: Stream) -> bool:
    return word_of(stream.ahead(int(stream.next.text in PRODUCTS))) == "lim"


def _has_big_operator(stream: Stream) -> bool:
    """Whether the term after the next sign has."""
    for token in stream.rest[1:]:
        if token.text in SIGNS or token.text in RELATIONS:
            break
        if token.text == WORD and word_of(token) in BIG_OPERATORS:
            return True
    return False


def _usual_index(body: Node, taken: set[Node], has_bounds: bool) -> Node | None:
    """Of a sum that names none: the commonest subscript, or with bounds the only index letter."""
    indices = (index for part in walk(body) if part in body.free for index in part.args)
    counts = Counter(i for i in indices if i.text in INDEX_LETTERS and i not in taken)
    others = [n for n in body.free - taken if is_plain(n) and n.text in ("i", "j", "k", "n", "r")]
    if counts:
        return counts.most_common(1)[0][0]
    return others[0] if has_bounds and len(others) == 1 else None

"""The grammar of a formula. Every list of tokens gets a tree.

    list     = relation {mark relation}
    relation = sum {comparison sum}
    sum      = [sign] product {sign product}
    product  = factor {[·×/] factor}
    factor   = primary {script | ' | !}

`names.py`, `operators.py` and `calculus.py` read the primaries. A level that fits no rule becomes
an opaque node that depends on each letter in it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise

from symcheck.documents.algebra.parsing import arrays, calculus, names, operators, vocabulary
from symcheck.documents.algebra.parsing.dots import DOTS, without_dots
from symcheck.documents.algebra.parsing.lexing import (
    BRACKETS,
    LETTER,
    PHRASE,
    WORD,
    argument,
    lexed,
    word_of,
)
from symcheck.documents.algebra.parsing.stream import Choices, Stream, Unreadable
from symcheck.documents.algebra.parsing.tidying import BRACKET_HALVES, balanced, trimmed
from symcheck.documents.algebra.parsing.vocabulary import COMPARISONS, MARKS, SET_OPERATORS
from symcheck.documents.algebra.syntax import (
    BOLD,
    INFINITY,
    NOTHING,
    ONE,
    Node,
    combined,
    is_plain,
    negated,
)
from symcheck.documents.maths.cursor import END
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.macros import UNKNOWN_VALUE
from symcheck.documents.maths.notation import DECORATIONS, PRODUCTS, SIGNS
from symcheck.documents.maths.numerals import MAX_DIGITS
from symcheck.documents.maths.structure import DOUBT, environment_name
from symcheck.documents.maths.tokens import GROUP, Token, descend, spelling

_ENDS_PRODUCT = frozenset((END.text, *SIGNS, *MARKS, *COMPARISONS, *SET_OPERATORS))
_JOINS_FACTORS = PRODUCTS | vocabulary.OTHER_PRODUCTS
_ENCLOSURES = {"||": "abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}


class Parser:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.bound: list[Node] = []
        """The variables of the operators whose body is being read."""
        self._levels: dict[int, tuple[list[Token], Node]] = {}

    def member(self, tokens: list[Token]) -> Node:
        if any(token.text == DOUBT for token in descend(tokens)):
            self.choices.caveat = "the layout leaves open what belongs to this formula"
        found = trimmed(tokens)
        node = self.level(found, is_lexed=True)
        if node.op in ("list", "relation") and len(found) > 1:
            self.choices.caveat = "this side is a list"
        return node

    def level(self, tokens: list[Token], is_lexed: bool = False) -> Node:
        """All of the tokens, as one node. A bracket may be tried twice, but is read only once."""
        if id(tokens) not in self._levels:
            self._levels[id(tokens)] = tokens, self._level(tokens, is_lexed)
        return self._levels[id(tokens)][1]

    def _level(self, tokens: list[Token], is_lexed: bool) -> Node:
        if len(tokens) == 1 and tokens[0].text == GROUP and tokens[0].inner and not is_lexed:
            return self.level(tokens[0].inner)
        stream = Stream(tokens, is_lexed)
        if any(token.text in BRACKET_HALVES for token in stream.tokens):
            self.choices.caveat = "the brackets do not match"
            stream = Stream(balanced(stream.rest), is_lexed=True)
        if stream.next is END:
            return NOTHING
        if stream.ahead(1) is END and stream.next.text in vocabulary.SYMBOLS:
            return Node("opaque", stream.next.text, (), stream.next.start, stream.next.end)
        depth = len(self.bound)
        try:
            node = self._list(stream)
            if stream.next is END:
                return node
        except Unreadable:
            del self.bound[depth:]
        self.choices.caveat = "part of the formula is not understood"
        return self.unread(stream.tokens[:-3])

    def unread(self, tokens: list[Token]) -> Node:
        letters: list[Node] = []

        def spelt(level: list[Token]) -> str:
            pieces = []
            for token in level:
                if token.text == LETTER:
                    letters.append(Node("name", word_of(token), (), token.start, token.end))
                pieces.append("#" if token.text == LETTER else word_of(token) or token.text)
                if token.inner:
                    is_command = all(part.text == GROUP for part in token.inner)
                    parts = [p.contents for p in token.inner] if is_command else [token.inner]
                    for part in parts:
                        rows = (split(row, "&") for row in split(part, r"\\"))
                        inner = ";".join("&".join(spelt(lexed(c)) for c in row) for row in rows)
                        pieces.append(f"{{{inner}}}")
            return " ".join(pieces)

        text = spelt(tokens)
        return Node("opaque", text, tuple(letters), tokens[0].start, tokens[-1].end)

    def _joined(
        self, stream: Stream, op: str, signs: frozenset[str], part: Callable[[Stream], Node]
    ) -> Node:
        start, parts, between = stream.next.start, [part(stream)], []
        while stream.next.text in signs:
            between.append(stream.take().text)
            parts.append(part(stream))
        return stream.node(op, " ".join(between), parts, start) if between else parts[0]

    def _list(self, stream: Stream) -> Node:
        return self._joined(stream, "list", MARKS, self._relation)

    def _relation(self, stream: Stream) -> Node:
        if stream.next.text in MARKS or stream.next is END:
            return NOTHING
        if stream.next.text in vocabulary.SYMBOLS and stream.ahead(1).text in (*MARKS, END.text):
            token = stream.take()
            return stream.node("opaque", token.text, (), token.start)
        return self._joined(stream, "relation", COMPARISONS, self._sets)

    def _sets(self, stream: Stream) -> Node:
        return self._joined(stream, "opaque", SET_OPERATORS, self.sum)

    def sum(self, stream: Stream) -> Node:
        start, terms = stream.next.start, [self.term(stream)]
        while stream.next.text in SIGNS:
            if stream.ahead(1).text == "…" and _starts_term(stream.ahead(2)):
                stream.seek(stream.position + 2)  # In a + … b, the last sign is left out too.
                terms.append(stream.node(DOTS.op, DOTS.text, (), stream.ahead(-1).start))
            terms.append(self.term(stream))
            is_negative = terms[-1].op == "neg"
            last = terms[-1].args[0] if is_negative else terms[-1]
            if last.text == "bar" and self._covers_sum(terms[:-1], last):
                body = last.args[0].args[0]
                whole = combined("add", (*terms[:-1], negated(body) if is_negative else body))
                upper, lower = (
                    at.with_args((whole, *at.args[1:])) for at in (last.args[0], *last.args[1].args)
                )
                terms = [last.with_args((upper, negated(lower)))]
        if len(terms) > 1:
            terms = without_dots("add", terms, self.choices)
        return stream.node("add", "", terms, start) if len(terms) > 1 else terms[0]

    def _covers_sum(self, earlier: list[Node], bar: Node) -> bool:
        """A bar after the last term covers the earlier ones if its variable is still in them."""
        return all(bar.args[0].args[1] in term.free for term in earlier)

    def term(self, stream: Stream) -> Node:
        """A product with the sign before it, if any."""
        if not (sign := stream.accept(*SIGNS)):
            return self.product(stream)
        operand = self.term(stream)
        if sign.text == "+":
            return operand
        if sign.text == "-":
            return stream.node("neg", "", (operand,), sign.start)
        self.choices.caveat = "± stands for either sign"
        return stream.node("opaque", sign.text, (operand,), sign.start)

    def product(self, stream: Stream, stops: Callable[[Stream], bool] | None = None) -> Node:
        """The factors up to the next sign, or to where `stops` says."""
        start = stream.next.start
        factors, mark, is_unknown = [self.factor(stream)], "", False
        while True:
            is_unknown |= _is_unknown_command(factors[-1])
            if stream.next.text == "|" and stream.ahead(1).text in ("_", "^") and not stops:
                factors = [calculus.evaluated(self, stream, combined("mul", factors), start)]
                continue
            if stream.next.text in _ENDS_PRODUCT or (stops and stops(stream)):
                break
            if stream.next.text not in _JOINS_FACTORS:
                factors.append(self.factor(stream))
                continue
            joint = stream.take()
            if joint.text in "·×":
                mark = max(mark, joint.text)
                factors.append(
                    self.term(stream) if stream.next.text in SIGNS else self.factor(stream)
                )
                continue
            left = Node("mul", mark, tuple(factors), start, factors[-1].end)
            operands = (left if len(factors) > 1 else factors[0], self._divisor(stream, joint))
            op, text = ("div", "") if joint.text in "/÷" else ("opaque", joint.text)
            factors, mark = [stream.node(op, text, operands, start)], ""
        if len(factors) > 1:
            factors = without_dots("mul", factors, self.choices)
        if is_unknown and len(factors) > 1:
            return stream.node("opaque", "juxtaposed", factors, start)
        return stream.node("mul", mark, factors, start) if len(factors) > 1 else factors[0]

    def _divisor(self, stream: Stream, slash: Token) -> Node:
        """`a/bc` is mostly a/(bc), and `1/2 x` mostly half of x."""
        if stream.next.text in SIGNS:
            return self.term(stream)
        factors = [self.factor(stream)]
        if self.starts_factor(stream):
            is_tight = not stream.next.gap and stream.next.text in (LETTER, r"\sqrt")
            is_tight |= slash.text == r"\otimes"
            if is_tight != self.choices.is_unusual("slash", slash.start):
                factors.append(self.factor(stream))
                while self.starts_factor(stream) and (
                    slash.text == r"\otimes" or not stream.next.gap
                ):
                    factors.append(self.factor(stream))
        return combined("mul", factors)

    @staticmethod
    def starts_factor(stream: Stream) -> bool:
        return stream.next.text not in _ENDS_PRODUCT and stream.next.text not in _JOINS_FACTORS

    def factor(self, stream: Stream) -> Node:
        start = stream.next.start
        return self.with_suffixes(stream, self._primary(stream), start)

    def with_suffixes(self, stream: Stream, node: Node, start: int) -> Node:
        while stream.next.text in ("^", "_", "'", "!", "%"):
            token = stream.take()
            if token.text == "^":
                node = names.raised(self, stream, node, argument(token), start)
            elif token.text == "_":
                node = names.subscripted(self, stream, node, argument(token), start)
            elif token.text == "'":
                node = names.primed(self, stream, node, start)
            elif token.text == "%":
                node = stream.node("div", "", (node, Node("number", "100")), start)
            elif stream.accept("!"):
                node = stream.node("opaque", "!!", (node,), start)
            else:
                node = stream.node("function", "factorial", (node,), start)
        return node

    def _primary(self, stream: Stream) -> Node:
        token = stream.next
        text = token.text
        if text in (LETTER, WORD):
            return operators.operator(self, stream) or names.named(self, stream)
        if token.is_digits or (text == "." and stream.ahead(1).is_digits):
            return self._number(stream)
        if text in (r"\nabla", "∇", r"\partial"):
            return calculus.nabla(self, stream)
        stream.take()
        if text in (*BRACKETS, GROUP) or (text in ("(]", "[)") and "," not in spelling([token])):
            return self._bracketed(stream, token)
        if text == r"\frac":
            return calculus.derivative(self, stream, token) or self._command(
                stream, "div", "", token
            )
        if text == r"\binom":
            return self._command(stream, "function", "binomial", token)
        if text == r"\sqrt":
            root = self._command(stream, "function", "sqrt", token)
            if len(root.args) == 1:
                return root
            exponent = Node("div", "", (ONE, root.args[1]))
            return stream.node("pow", "root", (root.args[0], exponent), token.start)
        if text in _ENCLOSURES:
            inner = self.level(token.inner or [], is_lexed=text == "||")
            return stream.node("function", _ENCLOSURES[text], (inner,), token.start)
        if text in ("‖‖", r"\langle\rangle"):
            return self._norm(stream, token)
        if text == r"\infty":
            return stream.node(INFINITY.op, INFINITY.text, (), token.start)
        if text == "…":
            return stream.node(DOTS.op, DOTS.text, (), token.start)
        if environment_name(token) in vocabulary.MATRICES:
            return self._matrix(stream, token)
        return arrays.cases(self, stream, token) or self._unknown(stream, token)

    def _unknown(self, stream: Stream, token: Token) -> Node:
        if token.text in DECORATIONS:
            return self._command(stream, "opaque", token.text, token)
        if token.inner is not None or token.text in vocabulary.SYMBOLS - SIGNS - PRODUCTS:
            return self.unread([token])
        if token.text == PHRASE and re.search("const|independent of|not depend", word_of(token)):
            while word_of(token).endswith((" of", " on")) and stream.accept(LETTER):
                stream.scripts()  # As in "terms independent of θ".
            return stream.node("constant", "const", (), token.start)
        if token.text == PHRASE:
            self.choices.caveat = "there are words in the formula"
            if "$" not in word_of(token) and not self.bound:
                words = word_of(token).lower().replace(" ", "\N{NO-BREAK SPACE}")
                return stream.node("name", f"“{words}”", (), token.start)
            return stream.node("opaque", "?" + word_of(token), (), token.start)
        if token.text.startswith(UNKNOWN_VALUE):
            self.choices.caveat = "a macro here has a value that only TeX could find"
            return stream.node("opaque", "?" + token.text, (), token.start)
        if token.text[0] not in "\\?" or not token.text[1:2].isalpha():
            raise Unreadable
        self.choices.unknown_commands.append(token.text)
        self.choices.caveat = f"{token.text} is not defined"
        if stream.next.text == "()" and SIGNS.isdisjoint(
            part.text for part in stream.next.inner or ()
        ):
            head, inner = (
                stream.node("name", token.text, (), token.start),
                self.level(stream.take().inner or []),
            )
            marks, arguments = (inner.text, inner.args) if inner.op == "list" else ("", (inner,))
            return stream.node("call", marks, (head, *(arguments or (inner,))), token.start)
        return stream.node("opaque", "?" + token.text, (), token.start)

    def _command(self, stream: Stream, op: str, text: str, token: Token) -> Node:
        parts = [self.level(part.contents) for part in token.inner or ()]
        return stream.node(op, text, parts, token.start)

    def _number(self, stream: Stream) -> Node:
        first = stream.take()
        digits = first.text
        while True:
            mark, following = stream.next, stream.ahead(1)
            if digits == "." or (mark.is_digits and len(mark.text) == 3 and mark.gap):
                digits += stream.take().text
            elif mark.text == "." and following.is_digits and "." not in digits:
                digits += stream.take().text + stream.take().text
            elif mark.text == "{,}" and following.is_digits:
                is_point = self.choices.habits.decimal_comma or len(following.text) != 3
                stream.take()
                digits += "." * is_point + stream.take().text
            else:
                break
        if len(digits) > MAX_DIGITS or digits.count(".") > 1:
            raise Unreadable
        if stream.next.is_digits or (stream.next.text == r"\frac" and _is_numeric(stream.next)):
            self.choices.caveat = "two numbers side by side may be one"
        if digits == "1" and (indicator := operators.indicator(self, stream, first)):
            return indicator
        if digits == "1" and first.note and first.note.text in vocabulary.BOLD_FONTS:
            of_set = operators.indicator_of_set(self, stream, first)
            return of_set or stream.node("name", BOLD + "1", (), first.start)
        return stream.node("number", "0" * (digits[0] == ".") + digits, (), first.start)

    def _bracketed(self, stream: Stream, token: Token) -> Node:
        node = self.level(token.inner or [])
        is_evaluated = {stream.next.text, stream.ahead(1).text} == {"_", "^"}
        # (u)_i^2 is an entry's square, and (x)_+^3 a positive part's cube.
        ends = (argument(s) for s in (stream.next, stream.ahead(1)) if s.text == "_")
        is_from_number = is_evaluated and all(end and end[-1].is_digits for end in ends)
        has_ends = token.text == "[]" or (is_from_number and self.choices.shared.integrated)
        if is_evaluated and has_ends and node.op not in ("list", "matrix"):
            return calculus.evaluated(self, stream, node, token.start)
        if node.op == "relation" and token.text == "[]":
            return stream.node("function", "indicator", (node,), token.start)
        is_closed = stream.next.text == "_" and any(t.text == "=" for t in argument(stream.next))
        if is_closed and node.op not in ("list", "matrix", "name"):
            return calculus.evaluated(self, stream, node, token.start)
        if token.text == "[]" and is_plain(node) and stream.next.text not in ("_", "^"):
            self.choices.caveat = "[x] may be the whole part of x"
        is_monomial = node.op == "pow" and is_plain(node.args[0]) and node.args[1].free
        if token.text == "[]" and is_monomial and self.starts_factor(stream):
            self.choices.caveat = "[x^n] may take a coefficient"
            return stream.node("opaque", rf"?\[{node}]", (), token.start)
        if node.op not in ("list", "relation"):
            return node
        is_vector = node.op == "list" and set(node.text.split()) == {","} and DOTS not in node.args
        is_set = stream.position > 1 and stream.ahead(-2).text in (r"\in", *SET_OPERATORS)
        if is_vector and (token.text == "[]" or (token.text == "()" and not is_set)):
            return stream.node("matrix", "", node.args, token.start)
        return stream.node("opaque", token.text, (node,), token.start)

    def _norm(self, stream: Stream, token: Token) -> Node:
        inner = self.level(token.inner or [], is_lexed=token.text == "‖‖")
        below, above = stream.scripts()
        label = "".join(word_of(part) or part.text for part in lexed(below))
        if token.text == "‖‖":
            which = () if label in ("", "2", "F") else (self.level(below),)
            node = stream.node("norm", "" if which else label, (inner, *which), token.start)
        elif inner.op == "list" and inner.text == "," and label in ("", "2", "F"):
            node = stream.node("inner", "", inner.args, token.start)
        elif inner.op == "list" and inner.text == ",":
            node = stream.node("inner", "", (*inner.args, self.level(below)), token.start)
        elif inner.op == "list" and set(inner.text.split()) == {","} and DOTS not in inner.args:
            node = stream.node("matrix", "", inner.args, token.start)
        elif inner.op != "list" and (law := self.level(below)).op == "call":
            node = stream.node("E", "", (law, NOTHING, inner), token.start)
        else:
            node = stream.node("opaque", "⟨⟩", (inner, self.level(below)), token.start)
        return names.raised(self, stream, node, above, token.start) if above else node

    def _matrix(self, stream: Stream, token: Token) -> Node:
        rows = [split(row, "&") for row in split(token.inner or [], r"\\") if row]
        cells = [self.level(cell) for row in rows for cell in row]
        is_ragged = not rows or any(len(a) != len(b) for a, b in pairwise(rows))
        is_elided = any(c == NOTHING or (c.op == "opaque" and not c.args) for c in cells)
        if is_ragged or is_elided:
            layout = "array " + " ".join(str(len(row)) for row in rows)
            node = stream.node("opaque", layout, cells, token.start)
        else:
            node = stream.node("matrix", str(len(rows[0])), cells, token.start)
        if environment_name(token) == "vmatrix":
            return stream.node("function", "det", (node,), token.start)
        return node


def _starts_term(token: Token) -> bool:
    return token.text in (LETTER, r"\frac") and word_of(token) != "d"


def _is_unknown_command(node: Node) -> bool:
    """It may be an operator, so nothing beside it may be moved or taken for its factor."""
    while node.op in ("pow", "transpose", "entry"):
        node = node.args[0]
    return node.op == "opaque" and node.text.startswith("?\\")


def _is_numeric(fraction: Token) -> bool:
    return all(spelling(part.contents).isdigit() for part in fraction.inner or ())

"""The parser, extended from numbers to names. It gives sketches."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from symcheck.documents.algebra.reading import calculus, enclosures
from symcheck.documents.algebra.reading.sketch import INDEX_LETTERS, Use, is_capital, is_op, node
from symcheck.documents.algebra.reading.spelling import (
    Usage,
    is_argument_list,
    is_function_letter,
    stem_of,
    written,
)
from symcheck.documents.claims import Skip
from symcheck.documents.maths import applications
from symcheck.documents.maths.cursor import END, Attempt, argument
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.notation import LETTERS, SIGNS
from symcheck.documents.maths.parser import Parser
from symcheck.documents.maths.structure import DOUBT, TEXT
from symcheck.documents.maths.tokens import GROUP, THIN_SPACE, Token, descend
from symcheck.terms import build
from symcheck.terms.nodes import Term
from symcheck.terms.traverse import children

_MARKS = frozenset(("×", r"\star", r"\dagger", "+", "-", r"\perp", r"\circ", "c"))
_TRANSPOSES = frozenset(("T", r"\top", r"\prime"))
_ORDERS = frozenset(("O", "o", r"\mathcal{O}", r"\Theta", r"\Omega"))
_BRACKETS = ("()", "[]", r"\{\}")
_OPERATOR_WORD = re.compile(r"\\mathrm\{[A-Za-z][a-z]+\}")
_CHANCE = (r"\mathbb{E}", r"\mathbb{P}")
_DENSITIES = frozenset("pqP")
_LONGEST_PRODUCT = 4
_CLOSED = Token("()", 0, 0)


class Notation(NamedTuple):
    """What is known of a chain's names while it is read."""

    usage: Usage
    is_function: Callable[[str], bool | None]
    """Of a stem, with `_` if it has a subscript: None if the document has not said."""

    def reader(self, tokens: list[Token], attempt: Attempt) -> Reader:
        return Reader(tokens, attempt, self)


class Reader(Parser):
    postfixes = Parser.postfixes - {TEXT}

    def __init__(self, tokens: list[Token], attempt: Attempt, notation: Notation) -> None:
        super().__init__(tokens, attempt)
        self.notation = notation
        self.open_norms = 0

    def part(self, tokens: list[Token]) -> Term:
        return Reader(tokens, self.attempt, self.notation).whole()

    def ends_run(self) -> bool:
        return super().ends_run() or enclosures.closes(self) or calculus.is_evaluation(self)

    def product(self) -> Term:
        return calculus.evaluated(self, super().product())

    def signed(self, operand: Callable[[], Term]) -> Term:
        if self.next.text in "±∓":
            raise Skip("unread", "± is read only between numbers")
        return super().signed(operand)

    def postfixed(self, term: Term) -> Term:
        while True:
            term = super().postfixed(term)
            if not self.accept("'"):
                return term
            term = node("primed", term)

    def power(self, base: Term, written_as: Token, script: list[Token]) -> Term:
        mark = written(script)
        if mark == r"\prime":
            return node("primed", base)
        is_number = is_op(base, "add") and build.ONE in children(base) and mark.lstrip("-") == "T"
        is_name = mark.lstrip("-") in self.notation.usage.bare
        if mark.lstrip("-") in _TRANSPOSES and not (is_name or is_number):
            base = base if mark[0] != "-" else build.power(base, build.neg(build.ONE))
            return node("transpose", base)
        return super().power(base, written_as, script)

    def magnitude(self, term: Term) -> Term:
        return node("bars", term)

    def matrix(self, token: Token) -> Term:
        rows = [row for row in split(token.inner or [], r"\\") if row]
        cells = ([self.part(cell) for cell in split(row, "&")] for row in rows)
        return node("matrix", *(node("row", *row) for row in cells))

    def bracketed(self, token: Token, is_first: bool) -> Term:
        if self.next.text in ("_", "^") and (term := calculus.scripted(self, token)):
            return term
        inner = token.inner or []
        is_set = token.text == r"\{\}" and is_first and self.next is END
        if is_set or len(self.items(inner)) > 1:
            raise Skip("unread", "lists, sets and intervals of names are not compared")
        self.attempt.choices.setdefault(token.text, "group")
        return super().bracketed(token, is_first)

    def primary(self) -> Term:
        token = self.next
        if term := calculus.operator(self) or enclosures.operator(self):
            return term
        if token.text == r"\infty":
            self.take()
            return build.OO
        if token.text in (r"\Gamma", r"\Phi") and self._has_arguments(1):
            caveat, term = self.attempt.caveat, super().primary()
            self.attempt.caveat = caveat
            return term
        stem = stem_of(token)
        if stem and not self._is_constant(stem):
            return self._name(stem)
        if token.text[1:2].isupper() and token.text[1:].isalpha() and self._has_arguments(1):
            return self._name(token.text)
        return super().primary()

    def _has_arguments(self, distance: int) -> bool:
        return self.ahead(distance).text in _BRACKETS

    def _is_constant(self, stem: str) -> bool:
        if stem not in ("e", r"\pi") or self.next.inner is not None:
            return False
        following = self.ahead(1)
        if following.text == "^":
            return written(argument(following)) not in _TRANSPOSES
        is_applied = following.text == "()" and is_argument_list(following.inner or [])
        is_named = stem in self.attempt.habits.named_constants
        return not (following.text in ("_", "'") or is_applied or is_named)

    def _name(self, stem: str) -> Term:
        token = self.take()
        self._refuse_hidden_variable([token])
        primes = {r"\dot": 1, r"\ddot": 2}.get(token.text, 0)
        stem = written(token.inner or ()) if primes else self._joined(stem, token)
        below: list[Term] = []
        exponent: Token | None = None
        while self.next.text in ("_", "^", "'"):
            mark = self.take()
            script = argument(mark) if mark.inner else []
            spelling = written(script)
            if mark.text == "_":
                below += self.subscripts(script)
            elif not spelling.replace(r"\prime", "").replace("'", ""):
                primes += max(len(script), 1)
            elif spelling in _MARKS and (spelling != "c" or is_capital(stem)):
                stem += "^" + spelling.replace("×", "*")
            elif len(script) == 1 and script[0].text == "()" and len(spelling) <= 5:
                stem += "^()"
                below.append(self.part(script))
            elif exponent:
                raise Skip("malformed", "there are two superscripts in a row")
            else:
                exponent = mark
        use = Use(stem, below, primes)
        if self._is_operator_word(stem, below) and not (primes or self.ends_run()):
            if self.next.text in _BRACKETS:
                use = self._application(stem, below, primes)
            else:
                use = Use(stem, below, 0, [self.operand()])
            if exponent:
                raise Skip("unread", "a power of an unknown operator may repeat it")
        elif self.next.text in _BRACKETS and self._is_applied(stem, below, primes):
            power = written(argument(exponent)) if exponent else ""
            if power == "-1" and (not is_capital(stem) or is_argument_list(self.next.inner or [])):
                use, exponent = self._application(f"{stem}^{{-1}}", below, primes), None
            elif not power or power.isdecimal():
                if power:
                    self.attempt.caveat = "a power of a function may repeat it"
                use = self._application(stem, below, primes)
        self.put_back(exponent)
        return use

    def _is_operator_word(self, stem: str, below: list[Term]) -> bool:
        """Such as rank, sgn or a bare E, which must never be taken for a factor."""
        if stem in _CHANCE or (stem == "E" and self.next.text in ("X", "Y", "Z")):
            return True
        is_word = _OPERATOR_WORD.fullmatch(stem) is not None and not below
        return is_word and self.notation.is_function(stem) is not False

    def _may_be_name(self, constant: str) -> bool:
        is_bare = constant in self.notation.usage.bare
        return constant in self.attempt.habits.named_constants or (
            not is_bare and super()._may_be_name(constant)
        )

    def put_back(self, exponent: Token | None) -> None:
        """A power that was written before a subscript or a bracket applies to the whole."""
        self.insert([exponent] if exponent else [])
        self.last = _CLOSED

    def _joined(self, stem: str, token: Token) -> str:
        r"""With the letter that follows, if it is a change such as `\Delta x` or `dx`."""
        following = stem_of(self.next) if self.next.text != TEXT else ""
        is_differential = stem == "d" and self.notation.is_function("d") is None
        if following and (stem == r"\Delta" or (is_differential and not self.next.gap)):
            self._refuse_hidden_variable([self.take()], is_whole=False)
            return f"{stem} {following}"
        is_operator = self.next.text == "/" and self.ahead(1).text == "d"
        if is_differential and (following or is_operator or self.next.text in _BRACKETS):
            self.attempt.caveat = "d may mark a differential"
        ahead = [self.ahead(distance) for distance in range(_LONGEST_PRODUCT)]
        if token.text.isalpha() and all(t.text.isalpha() and not t.gap for t in ahead):
            raise Skip("symbolic", "words stand for a quantity")
        return stem

    def _refuse_hidden_variable(self, tokens: list[Token], is_whole: bool = True) -> None:
        """A name that is kept as it is spelled must not vary with a sum's or an integral's."""
        bound = self.attempt.bound
        leaves = _leaves(tokens) if bound else []
        if not (is_whole and len(leaves) == 1) and any(part.text in bound for part in leaves):
            raise Skip("unread", "a variable is bound inside a name")

    def subscripts(self, script: list[Token]) -> list[Term]:
        if any(token.text == DOUBT for token in script):
            self.attempt.caveat = "a subscript without braces may be shorter than it looks"
        items = split([token for token in script if token.text != DOUBT], ",")
        return [index for item in items for index in self._subscript(item)]

    def _subscript(self, tokens: list[Token]) -> list[Term]:
        texts = [token.text for token in tokens]
        is_run = all(stem_of(token) or token.is_digits for token in tokens)
        if len(tokens) == 1 and is_run and texts[0] != TEXT:
            return [Use(stem_of(tokens[0]))] if not tokens[0].is_digits else [self.part(tokens)]
        indices = INDEX_LETTERS.union(self.attempt.bound)
        if is_run and len(tokens) == 2 and not indices.isdisjoint(texts):
            is_multiple = texts[0] in "23456789" and texts[1] in "nkm"
            return [self.part(tokens)] if is_multiple else [*map(self._only_index, tokens)]
        if any(text in (*SIGNS, "/") for text in texts[1:-1]) or texts[:1] == ["-"] != texts:
            return [self.part(tokens)]
        self._refuse_hidden_variable(tokens, is_whole=False)
        return [Use(rf"\mathrm{{{written(tokens)}}}" if len(tokens) > 1 else _mark(tokens))]

    def _only_index(self, token: Token) -> Term:
        return self._subscript([token])[0]

    def _is_applied(self, stem: str, below: list[Term], primes: int) -> bool:
        key, usage = stem + "_" * bool(below), self.notation.usage
        inner = self.next.inner or []
        is_list = is_argument_list(inner)
        if is_list and enclosures.has_separator(inner):
            return True
        if self.next.gap >= THIN_SPACE and not is_list:
            return False
        known = self.notation.is_function(key)
        is_short = len(inner) == 1 or (len(inner) == 2 and is_function_letter(stem))
        if known is False and is_short and stem_of(inner[0]):
            return True
        if known is False and len(inner) == 1 and self.ahead(1) is END:
            self.attempt.caveat = f"{stem} may be a function or a factor"
        if key in usage.bare and not known:
            is_name = (
                is_list and len(inner) < 3 and any(map(stem_of, inner)) and inner[0].text != "-"
            )
            if key in self.attempt.bound or any(stem_of(token) == key for token in inner):
                return False
            is_usual = is_name and (is_function_letter(stem) or stem in _DENSITIES)
            is_raised = self.ahead(1).text == "^" and not is_name
            if is_list and known is None and not (is_usual or is_raised):
                self.attempt.caveat = f"{stem} may be a function or a factor"
            return is_name and known is None and self.next.text == "()"
        if known is not None:
            return known
        if key in usage.applied or primes or is_function_letter(stem):
            return True
        if is_capital(stem) or (stem[0] == "\\" and stem not in LETTERS):
            return self.attempt.choose(f"{key}()", "function", "factor") == "function"
        return False

    def _application(self, stem: str, below: list[Term], primes: int) -> Use:
        if stem in _ORDERS:
            raise Skip("estimate", "a remainder of stated order makes this an approximation")
        return enclosures.application(self, Use(stem, below, primes), self.take())

    def operand(self) -> Term:
        """What an operator such as E applies to: a bracket, or else the next factors."""
        if self.next.text == GROUP:
            return self.part(self.take().contents)
        return applications.operand_of(self)


def _mark(tokens: list[Token]) -> str:
    return written(tokens).replace("×", "*")


def _leaves(tokens: list[Token]) -> list[Token]:
    outside_words = [token for token in tokens if token.text != TEXT]
    return [token for token in descend(outside_words) if token.inner is None]

"""Reading one member of a chain as a term: whole, or not at all.

    member  = sum [mod sum]
    sum     = [sign] product {sign product}
    product = run {(× | · | / | ÷ | :) [sign] run}
    run     = factor {factor}                     written side by side
    factor  = primary {^ | ! | % | ° | unit}

Wherever notation has several standard meanings the parser asks its `Attempt` which to take.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from symcheck.documents.claims import Skip, Span
from symcheck.documents.maths import applications
from symcheck.documents.maths.cursor import END, Cursor, argument
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.macros import UNKNOWN_VALUE
from symcheck.documents.maths.notation import FUNCTIONS, OPERATORS, SIGNS
from symcheck.documents.maths.numerals import percent_divides, read_numeral, starts_numeral
from symcheck.documents.maths.structure import TEXT, environment_name
from symcheck.documents.maths.tokens import Token, spelling
from symcheck.documents.maths.units import DEGREES, scaled
from symcheck.terms import build
from symcheck.terms.nodes import App, Num, Term

EULER = build.apply("exp", build.ONE)

_ENDS_RUN = frozenset((*OPERATORS, END.text, ":", r"\mod"))
_MATRICES = ("pmatrix", "bmatrix", "vmatrix")
BARE_MATRICES = ("matrix", "smallmatrix", "array")
_NOT_A_UNIT = re.compile(
    r"[0-9]|^[a-fi-jx-zA-EP-RX-Z]$|\b(?:of|out|squared|cubed|factorial|choose|plus|minus|half|mod)\b"
)


def _not_understood(token: Token) -> Skip:
    if token.text == "…":
        return Skip("incomplete", "some terms are left out")
    if token.text in "()[]":
        return Skip("malformed", f"the bracket {token.text} has no partner")
    return Skip("unread", f"{token.text if token.text.isprintable() else 'code'} is not understood")


class Parser(Cursor):
    open_bars = 0
    postfixes = frozenset(("^", "!", "%", "°", TEXT, "¤"))

    def part(self, tokens: list[Token]) -> Term:
        return Parser(tokens, self.attempt).whole()

    def whole(self) -> Term:
        """The term that all of the tokens spell."""
        self.attempt.descend()
        tokens = self.remaining
        term = self.sum()
        if self.accept(r"\mod"):
            term = applications.remainder(term, self.sum())
            if any(token.text in OPERATORS for token in tokens):
                self.attempt.caveat = "it is not clear how much of the formula mod applies to"
        if self.next is not END:
            raise _not_understood(self.next)
        self.attempt.depth -= 1
        return term

    def sum(self) -> Term:
        terms = [self.signed(self.product)]
        while self.next.text in SIGNS:
            terms.append(self.signed(self.product))
        if len({self._is_percent(term) for term in terms if term != build.ONE}) > 1:
            self.attempt.caveat = "a percentage that is added may be one of the other term"
        return build.add(*terms)

    def _is_percent(self, term: Term) -> bool:
        if isinstance(term, App) and term.op == "neg":
            term = term.args[0]
        printed = self.attempt.printed.get(id(term))
        return printed is not None and printed.is_percent

    def signed(self, operand: Callable[[], Term]) -> Term:
        is_negative, start = False, self.next.start
        while self.next.text in SIGNS:
            sign = self.take().text
            if sign == "+" == self.next.text:
                self.attempt.caveat = "a term may be missing between two signs"
            if sign in "±∓":
                self.attempt.plus_minus += 1
                lower = self.attempt.choose("±", "lower", "upper") == "lower"
                sign = "-" if lower == (sign == "±") else "+"
            is_negative ^= sign == "-"
        term = operand()
        if is_negative and (printed := self.attempt.printed.get(id(term))):
            self.attempt.printed[id(term)] = printed._replace(span=Span(start, printed.span.end))
        return build.neg(term) if is_negative else term

    def product(self) -> Term:
        factors = self.run()
        while self.next.text in ("×", "·", "/", "÷", ":"):
            operator = self.take().text
            if operator == ":":
                self.attempt.caveat = "a colon may divide, or only punctuate"
            following = [self.signed(self.side_by_side)] if self.next.text in SIGNS else self.run()
            if operator in "×·":
                factors += following
                continue
            if len(following) > 1 and self.attempt.choose("1/2π", "below", "beside") == "below":
                following = [build.mul(*following)]
            if operator == "÷" and self.next.text == "/":
                self.attempt.caveat = "a slash may bind more tightly than ÷"
            factors = [build.div(build.mul(*factors), following[0]), *following[1:]]
        return build.mul(*factors)

    def side_by_side(self) -> Term:
        return build.mul(*self.run())

    def run(self, stop_at_function: bool = False) -> list[Term]:
        factors = [self.factor()]
        while not self.ends_run():
            if stop_at_function and self.next.text in FUNCTIONS:
                break
            is_after_unit = self.last.text == TEXT and TEXT in self.postfixes
            if is_after_unit or (starts_numeral(self) and self.last.is_digits):
                raise Skip("unread", "two things stand side by side with no operator between")
            if self._is_mixed_number(factors[-1]):
                part = self.primary()
                if self.next.text == "%":
                    factors[-1] = self.postfixed(build.add(factors[-1], part))
                else:
                    factors[-1] = build.add(factors[-1], self.postfixed(part))
            else:
                factors.append(self.factor())
        return factors

    def ends_run(self) -> bool:
        return self.next.text in _ENDS_RUN or (self.next.text == "|" and self.open_bars > 0)

    def _is_mixed_number(self, whole: Term) -> bool:
        return (
            self.next.text == r"\frac"
            and isinstance(whole, Num)
            and whole.digits is None
            and all(spelling(argument(self.next, index)).isdigit() for index in (0, 1))
            and self.attempt.choose("2½", "sum", "product") == "sum"
        )

    def factor(self) -> Term:
        return self.postfixed(self.primary())

    def postfixed(self, term: Term) -> Term:
        while self.next.text in self.postfixes:
            if self.next.text == "%":
                term = build.div(term, Num(100)) if percent_divides(self) else term
                continue
            previous, token = self.last, self.take()
            if token.text == "!":
                term = self._factorial(term, previous, token)
            elif token.text == TEXT:
                self._unit(token)
            elif token.text == "°" or (token.text == "^" and _is_degree(token)):
                self.attempt.units.append(DEGREES)
            elif token.text == "^":
                if previous.text == "^":
                    raise Skip("malformed", "there are two superscripts in a row")
                term = self.power(term, previous, argument(token))
        return term

    def _factorial(self, term: Term, previous: Token, token: Token) -> Term:
        if previous.text == "!":
            raise Skip("unread", "a double factorial is not evaluated")
        if token.gap:
            self.attempt.caveat = "!= may mean a factorial or ≠"
        may_exclaim = self.next is END and self.attempt.depth == 1
        if may_exclaim and self.attempt.choose(f"! at {token.start}", "factorial", "!") == "!":
            return term
        return build.apply("factorial", term)

    def _unit(self, token: Token) -> None:
        unit = spelling(token.inner or ())
        if _NOT_A_UNIT.search(re.sub(r"\^ ?-?[0-9]", "", unit)):
            raise Skip("symbolic", f"'{unit}' is not a unit")
        if self.attempt.depth > 1 and scaled(build.ONE, unit):
            self.attempt.caveat = f"'{unit}' scales only a part of this side"
        self.accept("^")
        while self.next.text == TEXT or (self.next.text in "/·" and self.ahead(1).text == TEXT):
            joint = " " if self.next.text == TEXT else self.take().text
            unit += joint + spelling(self.take().inner or ())
            self.accept("^")
        self.attempt.units.append(unit)

    def power(self, base: Term, written: Token, script: list[Token]) -> Term:
        if base.shape:
            return applications.matrix_power(self, base, script)
        if len(script) == 1 and script[0].text == "()":
            self.attempt.caveat = "a superscript in brackets may not be a power"
        if written.text == r"\frac":
            self.attempt.caveat = "a power of a fraction without brackets may be of one part"
        exponent = self.part(script)
        if base == exponent == build.ZERO:
            self.attempt.caveat = "the value of 0^0 is a convention"
        if base is EULER:
            if exponent == build.TWO and "e" in self.attempt.habits.named_constants:
                self.attempt.caveat = "this document also uses e as a name"
            return build.apply("exp", exponent)
        return build.power(base, exponent)

    def primary(self) -> Term:
        while self.next.text == "¤":
            self.take()
            if self.next.text == "-":
                return self.signed(self.side_by_side)
        if starts_numeral(self):
            return read_numeral(self)
        is_first = self.last is END
        token = self.take()
        text, inner = token.text, token.inner or []
        if text in self.attempt.bound:
            return self.attempt.bound[text]
        match text:
            case r"\frac":
                return build.div(self.part(argument(token)), self.part(argument(token, 1)))
            case "()" | "[]" | r"\{\}" | "(]" | "[)":
                return self.bracketed(token, is_first)
            case "{}":
                return self._braced(token)
            case "|":
                return self._between_bars()
            case r"\lfloor\rfloor" | r"\lceil\rceil":
                return build.apply("floor" if "floor" in text else "ceil", self.part(inner))
            case "e" | r"\pi":
                return self._constant(token)
        if environment_name(token) in _MATRICES:
            matrix = self.matrix(token)
            return self.magnitude(matrix) if "vmatrix" in text else matrix
        return applications.command(self, token) or self.name(token)

    def name(self, token: Token) -> Term:
        """What a letter or an unknown command stands for: in arithmetic, nothing."""
        if token.text == TEXT:
            raise Skip("symbolic", "words stand for a quantity")
        if token.text.startswith(UNKNOWN_VALUE):
            raise Skip("symbolic", "only running TeX would give this macro's value")
        if token.text[-1].isalpha() or token.text == "‖":
            raise Skip("symbolic", f"{token.text} has no known value")
        if token.text in OPERATORS or token.text in ("^", "_"):
            raise Skip("incomplete", f"{token.text} lacks an operand")
        raise _not_understood(token)

    def _constant(self, token: Token) -> Term:
        if self.next.text in ("_", "'"):
            return self.name(token)
        if token.text == "e":
            if self.next.text != "^" and self._may_be_name("e"):
                self.attempt.caveat = "e may be a name here"
            return EULER
        if self._may_be_name(r"\pi"):
            self.attempt.caveat = "π may be a name here"
        return build.PI

    def _may_be_name(self, constant: str) -> bool:
        is_applied = self.next.text in ("()", "[]") and self.ahead(1).text not in ("^", "_")
        return is_applied or constant in self.attempt.habits.named_constants

    def _braced(self, token: Token) -> Term:
        """Braces do not print, so the author's grouping and the reader's may differ."""
        inner = token.contents
        is_operation = any(part.text in OPERATORS for part in inner[1:])
        if is_operation and self.attempt.choose("braces", "group", "unseen") == "unseen":
            self.insert(inner)
            self.last = token
            return self.signed(self.factor) if inner[0].text in SIGNS else self.primary()
        return self.part(inner)

    def bracketed(self, token: Token, is_first: bool) -> Term:
        inner = token.inner or []
        if len(inner) == 1 and environment_name(inner[0]) in BARE_MATRICES:
            return self.matrix(inner[0])
        if self.next.text == "_" and inner and all(t.is_digits or t.text == "." for t in inner):
            self.insert(inner)
            return self.primary()
        items = self.items(inner)
        if len(items) > 1:
            if self.attempt.depth > 1 or self.next is not END or token.text == r"\{\}":
                self.attempt.caveat = "a list in brackets may be a vector, an interval or a set"
            return build.apply("grid", build.apply("row", *map(self.part, items)))
        if token.text in ("(]", "[)"):
            raise Skip("malformed", "the brackets do not match")
        is_whole_member = self.attempt.depth == 1 and self.next is END and is_first
        if len(inner) == 1 and inner[0].is_digits and (is_whole_member or token.text != "()"):
            self.attempt.caveat = "a number in brackets may name an equation, a cycle or a class"
        if len(inner) == 1 and inner[0].text == r"\binom" and self.next.text != "^":
            self.attempt.caveat = "double brackets may count multisets"
        signs = self.attempt.plus_minus
        term = self.part(inner)
        if signs != self.attempt.plus_minus and self.next.text == "^":
            self.attempt.caveat = "± may give an uncertainty"
        if token.text != "()" and self.attempt.choose(token.text, "group", "part") == "part":
            whole = build.apply("floor", term)
            return whole if token.text == "[]" else build.sub(term, whole)
        return term

    def items(self, tokens: list[Token]) -> list[list[Token]]:
        """A list, cut at its commas, except perhaps at those that lie within numbers."""
        items: list[list[Token]] = [[]]
        for index, token in enumerate(tokens):
            if token.text == ";" or (token.text == "," and self._parts_list(tokens, index)):
                items.append([])
            else:
                items[-1].append(token)
        return items

    def _parts_list(self, tokens: list[Token], comma: int) -> bool:
        if not (0 < comma < len(tokens) - 1):
            return True
        before, after = tokens[comma - 1], tokens[comma + 1]
        if not (before.is_digits and after.is_digits) or after.gap:
            return True
        if len(after.text) != 3 and not self.attempt.habits.decimal_comma:
            return True
        return self.attempt.choose("(1,250)", "number", "list") == "list"

    def _between_bars(self) -> Term:
        self.attempt.descend()
        self.open_bars += 1
        if environment_name(self.next) in BARE_MATRICES:
            term = self.matrix(self.take())
        else:
            term = self.sum()
        if not self.accept("|"):
            raise Skip("unread", "a bar has no partner")
        self.open_bars -= 1
        self.attempt.depth -= 1
        return self.magnitude(term)

    def magnitude(self, term: Term) -> Term:
        """What single bars give."""
        return build.apply("det" if term.shape else "abs", term)

    def matrix(self, token: Token) -> Term:
        rows = [row for row in split(token.inner or [], r"\\") if row]
        cells = ([self.part(cell) for cell in split(row, "&")] for row in rows)
        return build.apply("grid", *(build.apply("row", *row) for row in cells))


def _is_degree(script: Token) -> bool:
    return spelling(argument(script)) in (r"\circ", "°", "∘", "o")

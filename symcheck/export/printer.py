"""The one LaTeX printer: a term as it was written, with nothing reordered or renamed.

Brackets come from the tree. A term binds as `terms/precedence.py` says, or more loosely where its
printed form has a looser edge: a leading minus, a superscript, a sum's open body.
Binders are printed by `binders.py`, and statements by `statements.py`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from symcheck.export.binders import binder, would_capture
from symcheck.export.errors import ExportError
from symcheck.export.events import ABOUT_EVENTS, about_events, event
from symcheck.export.formula import (
    Formula,
    Gap,
    Height,
    Piece,
    closed,
    enclosed,
    listed,
    middle_bar,
    row,
    within,
)
from symcheck.export.laws import ABOUT_A_LAW, about_a_law
from symcheck.export.names import Name, parse_name, placeholders
from symcheck.export.notation import EXPECTATIONS, TRANSPOSES, Notation
from symcheck.export.spectra import OF_MATRICES, of_matrices
from symcheck.export.statements import statement
from symcheck.export.tex import joined, tokens
from symcheck.terms.build import ONE, OO, is_space
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.operators import STATEMENTS
from symcheck.terms.precedence import Level, level
from symcheck.terms.shorthand import as_written, authors_indices
from symcheck.terms.text import plain_name

_FUNCTIONS = {
    **{name: function.latex for name, function in FUNCTIONS.items() if function.latex},
    "det": r"\det",
    "sign": r"\operatorname{sign}",
    "tr": r"\operatorname{tr}",
    "var": r"\operatorname{Var}",
    "cov": r"\operatorname{Cov}",
}
_DELIMITERS = {
    "abs": (r"\lvert", r"\rvert"),
    "floor": (r"\lfloor", r"\rfloor"),
    "ceil": (r"\lceil", r"\rceil"),
    "dot": (r"\langle", r"\rangle"),
    "group": ("(", ")"),
}
_BAR = re.compile(r"\\[lr][vV]ert ?$")
# A fraction cannot break, so one that takes more of the line than this is set with a slash.
_WIDEST_FRACTION = 0.85


def latex(term: Term, notation: Notation | None = None) -> str:
    """A term as LaTeX for display maths, on one line."""
    return Printer(notation or Notation()).print(term).latex


@dataclass(frozen=True)
class Printer:
    notation: Notation = field(default_factory=Notation)
    style: Literal["display", "text", "script"] = "display"
    watch: Callable[[Term, Formula], None] | None = None
    """Told how each subterm is printed."""
    integers: frozenset[Sym] = frozenset()
    """Variables that the text says are integers, so that a limit in one need not."""

    def print(self, term: Term) -> Formula:
        formula = self._dispatch(as_written(term))
        if self.style != "display" and formula.height < Height.MATRIX:
            tallest = Height.NESTED if self.style == "text" else Height.FLAT
            formula = replace(formula, height=min(formula.height, tallest))
        if self.watch:
            self.watch(term, formula)
        return formula

    def text(self, term: Term) -> Formula:
        """As within a line of text: fractions take a slash."""
        return (replace(self, style="text") if self.style == "display" else self).print(term)

    def script(self, term: Term, loosest: Level = Level.QUANTIFIER) -> str:
        return within(replace(self, style="script").print(term), loosest).latex

    def arguments(self, terms: Iterable[Term]) -> Formula:
        return enclosed(listed(map(self.print, terms)))

    def tall(self, formula: Formula) -> Formula:
        is_tall = self.style == "display"
        return replace(formula, height=max(formula.height, Height.TALL)) if is_tall else formula

    def name(self, named: Sym | Ref) -> Name:
        return self._styled(parse_name(self._spelling(named)), named)

    def elements(self, sequence: Sym) -> Formula:
        """A sequence's elements, as in x_1, ..., x_m."""

        def element(*positions: Term) -> Formula:
            indices = list(map(self.script, authors_indices(sequence, positions)))
            return row(self.name(sequence).indexed(indices).latex)

        lengths, dots = sequence.lengths, row(r"\ldots")
        ones = [ONE] * len(lengths)
        if OO in lengths:
            return listed((element(*ones), element(*ones[1:], Num(2)), dots))
        if len(lengths) == 1 and isinstance(lengths[0], Num) and 1 <= lengths[0].value <= 3:
            return listed(element(Num(k + 1)) for k in range(int(lengths[0].value)))
        return listed((element(*ones), dots, element(*lengths)))

    def shape(self, rows: Term, columns: Term) -> str:
        """As in the exponent of ℝ: `n` for a column, else `n × p`."""
        if columns == ONE:
            return self.script(rows)
        return rf"{self.script(rows, Level.POWER)} \times {self.script(columns, Level.POWER)}"

    def defined(self, ref: Ref, primes: int = 0, last: Term | None = None) -> Formula:
        """A name given by `let`; for a derivative, with primes and another last argument."""
        name, placed = self.template(ref)
        args = ref.args if last is None else (*ref.args[:-1], last)
        rest = [k for k in range(len(args)) if k not in placed]
        name = name.indexed([self.script(args[k]) for k in rest if k < ref.subscripts])
        name = replace(name, primes=name.primes + primes)
        after = [args[k] for k in rest if k >= ref.subscripts]
        if after:
            return row(self._filled(name.whole().latex, args), self.arguments(after))
        return self._named(name, self._filled(name.latex, args))

    def template(self, ref: Ref) -> tuple[Name, set[int]]:
        """A defined name, with the positions of the arguments that it places itself."""
        spelling, last = self._spelling(ref), f"(#{len(ref.args)})"
        is_usual = len(ref.args) > ref.subscripts and spelling.count(last[1:-1]) == 1
        placed = {number - 1 for number, _ in placeholders(spelling)}
        if max(placed, default=-1) >= len(ref.args):
            raise ExportError(f"{spelling} uses #{max(placed) + 1}, but has no such argument")
        if is_usual and len(placed) == len(ref.args) and spelling.endswith(last):
            stem = spelling.removesuffix(last)
            if stem and parse_name(stem).binding == Level.ATOM:
                spelling, placed = stem, placed - {len(ref.args) - 1}
        return self._styled(parse_name(spelling), ref), placed

    def _spelling(self, named: Sym | Ref) -> str:
        name = named.name.partition("\0")[0]
        stem = name.rstrip("'")
        chosen = self.notation.symbols
        renamed = chosen.get(stem) or chosen.get(plain_name(stem), stem)
        spelling = chosen.get(name) or renamed + name[len(stem) :]
        if isinstance(named, Sym) and placeholders(spelling):
            raise ExportError(f"{spelling} has a placeholder, but only a name from `let` may")
        return spelling

    def _styled(self, name: Name, named: Sym | Ref) -> Name:
        if not named.shape or (isinstance(named, Sym) and named.domain == "subspace"):
            return name
        if self.notation.vectors == "bold":
            return name.styled(r"\boldsymbol")
        is_arrow = self.notation.vectors == "arrow" and named.shape[1] == ONE
        return name.styled(r"\vec") if is_arrow else name

    def _filled(self, template: str, args: Sequence[Term]) -> str:
        values = (
            self.script(args[number - 1])
            if is_alone
            else "{" + self.script(args[number - 1], Level.ATOM) + "}"
            for number, is_alone in placeholders(template)
        )
        return joined(next(values) if part[0] == "#" else part for part in tokens(template))

    def _named(self, name: Name, text: str | None = None) -> Formula:
        # A name may begin with a digit or a bracket, which must not run into a factor before it.
        start: Literal["letter", "digit"] = (
            "digit" if name.nucleus[0] in "0123456789(#" else "letter"
        )
        return Formula((Piece(text or name.latex),), name.level, start=start)

    def _dispatch(self, term: Term) -> Formula:
        match term:
            case Num():
                return self._number(term)
            case Sym() if term.lengths:
                return enclosed(self.elements(term))
            case Sym():
                return self._named(self.name(term))
            case Ref():
                return self.defined(term)
            case App(op) if op in OF_MATRICES:
                return of_matrices(self, term)
            case App(op) if op in ABOUT_A_LAW:
                return about_a_law(self, term)
            case App(op) if op in ABOUT_EVENTS:
                return about_events(self, term)
            case App(op) | Bind(op) if op in STATEMENTS or op == "exists":
                return statement(self, term)
            case Bind():
                return binder(self, term)
        assert isinstance(term, App)
        return self._arithmetic(term) or self._element(term) or self._function(term)

    def _number(self, number: Num) -> Formula:
        if number.value < 0:
            digits = number.digits and number.digits.removeprefix("-")
            return row("-", self._number(Num(-number.value, digits)), level=Level.SUM)
        if number.digits is None and number.value.denominator != 1:
            return self._fraction(Num(number.value.numerator), Num(number.value.denominator))
        typed = (number.digits or str(number.value)).lower().replace("_", "")
        mantissa, _, exponent = re.sub(r"^\.", "0.", typed).partition("e")
        figures = Formula((Piece(mantissa.removesuffix(".")),), start="digit")
        if not exponent:
            return figures
        return row(figures, rf" \times 10^{{{int(exponent)}}}", level=Level.PRODUCT)

    def _arithmetic(self, term: App) -> Formula | None:
        match term.op, term.args:
            case "scalar", (inner,):
                return self.print(inner)
            case "add", (first, *rest):
                head = self._summand(first, rest)
                is_nested = getattr(as_written(first), "op", "") == "add"
                head = enclosed(head) if is_nested else within(head, Level.SUM)
                others = (self._signed(each, rest[k + 1 :]) for k, each in enumerate(rest))
                return row(head, *others, level=level(term))
            case "neg", (inner,):
                return row("-", within(self.print(inner), Level.PRODUCT), level=level(term))
            case "mul", factors:
                return self._product(factors)
            case "div", (top, bottom):
                return self._fraction(top, bottom)
            case "pow", (base, exponent):
                return self._postfixed(base, f"^{{{self.script(exponent)}}}")
            case "transpose", (matrix,):
                return self._postfixed(matrix, TRANSPOSES[self.notation.transpose])
            case "inv", (App("pow", (matrix, Num(count) as exponent)),) if count > 1:
                return self._postfixed(matrix, f"^{{-{self.script(exponent)}}}")  # from A**-2
            case "inv", (matrix,):
                return self._postfixed(matrix, "^{-1}")
            case "factorial", (count,):
                return self._postfixed(count, "!")
        return None

    def _summand(self, term: Term, later: Sequence[Term]) -> Formula:
        printed = self.print(term)
        return enclosed(printed) if printed.is_open and would_capture(term, later) else printed

    def _signed(self, term: Term, later: Sequence[Term]) -> Formula:
        sign = " + "
        if isinstance(term, App) and term.op == "neg":
            sign, term = " - ", term.args[0]
        return row(Piece(sign, gap=Gap.TERM), within(self._summand(term, later), Level.PRODUCT))

    def _postfixed(self, base: Term, mark: str) -> Formula:
        return row(closed(self.print(base), Level.ATOM), mark, level=Level.POWER)

    def _product(self, factors: Sequence[Term]) -> Formula:
        printed = [self._factor(factors, position) for position in range(len(factors))]
        parts: list[Formula | Piece] = [printed[0]]
        for pair, (left, right) in zip(pairwise(factors), pairwise(printed), strict=True):
            parts += [Piece(_times(*pair, left, right), False, Gap.FACTOR, r" \cdot "), right]
        return row(*parts, level=min(printed[0].level, Level.PRODUCT))

    def _factor(self, factors: Sequence[Term], position: int) -> Formula:
        factor = factors[position]
        printed = self.print(factor)
        if printed.is_open and position < len(factors) - 1:
            return enclosed(printed)
        if position:
            return within(printed, Level.POWER)
        return printed if _has_sign(factor) else within(printed, Level.PRODUCT)

    def _fraction(self, top: Term, bottom: Term) -> Formula:
        if self.style == "display":
            above, below = self.text(top), self.text(bottom)
            if max(above.width, below.width) <= _WIDEST_FRACTION * self.notation.line_width:
                piece = Piece(rf"\frac{{{above.latex}}}{{{below.latex}}}")
                height = max(above.height, below.height, Height.TALL)
                return Formula((piece,), Level.POWER, height, "fraction")
        above = self._factor((top, bottom), 0)
        slash = Piece("/", gap=Gap.FACTOR)
        whole = row(above, slash, closed(self.print(bottom), Level.POWER))
        return replace(whole, level=min(above.level, Level.PRODUCT), is_open=True)

    def _element(self, term: App) -> Formula | None:
        match term.op, term.args:
            case "item", (Sym() as sequence, *indices):
                return self._named(self.name(sequence).indexed(list(map(self.script, indices))))
            case "call", (Sym() as function, *arguments):
                return row(self.name(function).whole().latex, self.arguments(arguments))
            case "entry", (matrix, down, across):
                is_column = matrix.shape[1] == across == ONE
                below = list(map(self.script, (down,) if is_column else (down, across)))
                if isinstance(matrix, Sym) and not (name := self.name(matrix)).below:
                    return self._named(name.indexed(below))
                return row(enclosed(self.print(matrix), "[", "]"), f"_{{{','.join(below)}}}")
            case "grid", rows:
                body = r" \\ ".join(self.text(each).latex for each in rows)
                piece = Piece(rf"\begin{{pmatrix}} {body} \end{{pmatrix}}")
                return Formula((piece,), height=Height.MATRIX, start="bracket")
            case "piecewise", _:
                return self._cases(term)
            case "row", cells:
                return row(" & ".join(self.print(cell).latex for cell in cells))
        return None

    def _cases(self, term: Term | None) -> Formula:
        """One brace for all the cases, which nest in the third argument, if there is one."""
        lines: list[str] = []
        while isinstance(term, App) and term.op == "piecewise":
            condition, value, *rest = term.args
            term = rest[0] if rest else None
            word = r"\text{else if }" if lines else r"\text{if }"  # the conditions may overlap
            lines.append(f"{self.text(value).latex} & {word} {self.text(condition).latex}")
        if term is not None:
            lines.append(rf"{self.text(term).latex} & \text{{otherwise}}")
        piece = Piece(r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}")
        # Looser than a sum, since the brace has no partner to show where it ends.
        return Formula((piece,), Level.RELATION, Height.MATRIX)

    def _function(self, term: App) -> Formula:
        match term.op, term.args:
            case "pi", ():
                return row(r"\pi")
            case "oo", ():
                return row(r"\infty")
            case "identity", (size,):
                return row(f"I_{{{self.script(size)}}}")
            case "zeros", (rows, columns):
                return row(rf"\mathbf{{0}}_{{{self.shape(rows, columns)}}}")
            case "ones", (size,):
                return row(rf"\mathbf{{1}}_{{{self.script(size)}}}")
            case "delta", (first, second):
                return row(rf"\delta_{{{self.script(first)},{self.script(second)}}}")
            case "sqrt", (inner,):
                root = self.print(inner)
                return Formula((Piece(rf"\sqrt{{{root.latex}}}"),), Level.POWER, root.height)
            case "binomial", (top, bottom):
                return self.tall(
                    row(rf"\binom{{{self.text(top).latex}}}{{{self.text(bottom).latex}}}")
                )
            case "indicator", (condition,):
                return row(r"\mathbf{1}", enclosed(event(self, condition), r"\{", r"\}"))
            case "norm" | "norm2", (inner,):
                is_vector = ONE in inner.shape or is_space(inner.shape[0])
                bars = enclosed(self.print(inner), r"\lVert", r"\rVert")
                bars = bars if is_vector else row(bars, r"_{\mathrm{F}}")
                return bars if term.op == "norm" else row(bars, "^{2}", level=Level.POWER)
            case "project", (subspace, element):
                onto = rf"\operatorname{{proj}}_{{{self.script(subspace)}}}"
                return row(onto, self.arguments([element]), level=Level.POWER)
            case "E", (inner, *given):
                return self._expectation(inner, given)
            case op, args if op in _DELIMITERS:
                return enclosed(listed(map(self.print, args)), *_DELIMITERS[op])
        # As the base of a power it takes brackets: log(n)^2 and tr(A)^2 have two readings.
        return row(_FUNCTIONS[term.op], self.arguments(term.args), level=Level.POWER)

    def _expectation(self, inner: Term, given: Sequence[Term]) -> Formula:
        content = self.print(inner)
        if given:
            conditions = listed(map(self.print, given))
            content = row(content, middle_bar(content, conditions), conditions)
        sign = EXPECTATIONS[self.notation.expectation]
        return row(sign, enclosed(content, "[", "]"), level=Level.POWER)


def _has_sign(term: Term) -> bool:
    """Whether the term binds loosely only because it begins with a minus, as -2 does in -2s."""
    match term:
        case App("mul" | "div", (first, *_)):
            return _has_sign(first)
        case App("neg"):
            return True
    return isinstance(term, Num) and term.value < 0


def _times(factor: Term, following: Term, left: Formula, right: Formula) -> str:
    """What stands between two factors: a dot wherever they could be read as one thing."""
    while isinstance(factor, App) and factor.op in ("neg", "mul") and left.start != "bracket":
        factor = factor.args[-1]
    is_number = isinstance(factor, Num) or left.start == "fraction"
    is_bare = isinstance(factor, Sym) or (isinstance(factor, Ref) and not factor.args)
    is_fraction = right.start == "fraction" or (
        isinstance(following, App) and following.op == "div"
    )
    if right.start == "digit" or (is_fraction and is_number):  # else 2 (1/2) is two and a half
        return r" \cdot "
    if right.start == "bracket" and not isinstance(factor, Num):
        return r" \cdot " if is_bare and not factor.shape else r" \, "
    bars_meet = _BAR.search(left.pieces[-1].text) and _BAR.search(right.pieces[0].text)
    return r" \, " if left.start == "fraction" or bars_meet else " "

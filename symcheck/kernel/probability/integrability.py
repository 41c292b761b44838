"""Which means are finite.

The standing hypothesis makes every written mean finite, but it cannot hold of exp(X²) or 1/X for a
Gaussian X. So what depends on a symbol with a law, or on one that a hypothesis ties to such a
symbol, must be shown to grow at most exponentially in them, with no pole. Whatever is not listed
here is taken to grow at any rate.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias

from symcheck.kernel.context import Context, remembered
from symcheck.kernel.forms import atoms, letters
from symcheck.kernel.forms.formulas import NONNEGATIVE, NONPOSITIVE, POSITIVE
from symcheck.kernel.forms.poly import Atom, Base, Exponent, Poly, rational, term_of
from symcheck.kernel.forms.words import Letter, Matrix, Transposed, direct_atoms
from symcheck.kernel.summation import sums
from symcheck.terms.build import bind, infinite_side, mul, unfolded
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.law_table import LAWS
from symcheck.terms.laws import formula
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.ties import through_laws, values
from symcheck.terms.traverse import children

Rate: TypeAlias = int
"""How fast a value may grow with the Gaussian symbols."""
BOUNDED, LINEAR, EXPONENTIAL, UNKNOWN = range(4)

_ADDITIVE = ("add", "neg", "transpose", "scalar", "tr", "grid", "row", "group")
_COMPARISONS = ("eq", "le", "lt", "ge", "gt")


def is_integrable(cx: Context, term: Term, entry_of: Callable[[Term], Poly]) -> bool:
    """Whether a term has all its moments, judged as written, by its general entry, or by parts."""
    is_plain = all(symbol in _gaussian(cx) for symbol, _ in values(term))
    if (is_plain and _of_term(term, {}) < UNKNOWN) or _of_form(cx, entry_of(term)) < UNKNOWN:
        return True
    match unfolded(term):
        case App("add" | "neg" | "mul" | "abs" | "max" | "min", parts):
            pass
        case App("div", (top, bottom)) if not bottom.is_random:
            parts = (top,)
        case App("pow", (base, Num(count))) if count > 0:
            parts = (base,)
        case App("E", (first, *_)):
            parts = (first,)
        case Bind("maximum", variables, body, ends) if not any(end.is_random for end in ends):
            parts = (bind("sum", variables, mul(body, body), *ends),)
        case _:
            return False
    return all(is_integrable(cx, part, entry_of) for part in parts)


def has_all_moments(cx: Context, atom: Atom, power: Exponent) -> bool:
    return _of_factor(cx, atom, power) < UNKNOWN


def _gaussian(cx: Context) -> set[Sym]:
    return cx.chance.marginally_gaussian.union(*cx.chance.gaussian)


def _times(factors: Iterable[Rate]) -> Rate:
    rates = list(factors)
    return UNKNOWN if UNKNOWN in rates else min(sum(rates), EXPONENTIAL)


def _of_function(name: str, argument: Rate) -> Rate:
    exponential = (BOUNDED, EXPONENTIAL, UNKNOWN, UNKNOWN)[argument]
    rates = {"bounded": BOUNDED, "linear": argument, "exponential": exponential}
    return rates.get(FUNCTIONS[name].growth, UNKNOWN)


def _of_form(cx: Context, form: Poly | Matrix) -> Rate:
    if isinstance(form, Poly):
        rates = [_times(_of_factor(cx, *factor) for factor in m) for m in form.terms]
    else:
        rates = [_times([_of_form(cx, c), _of_word(cx, w)]) for w, c in form.terms.items()]
    return max(rates, default=BOUNDED)


def _of_word(cx: Context, word: Iterable[Letter]) -> Rate:
    return _times(_of_factor(cx, letter, 1) for letter in word)


def _is_tied(cx: Context, atom: Atom) -> bool:
    """Whether it is a function of a symbol that has a rate, or of a conditional mean of one."""
    inner = (_is_tied(cx, each) for each in direct_atoms(atom.fields))
    return bool(atom.sources) and (not atom.sources.isdisjoint(_symbol_rates(cx)) or any(inner))


def _of_factor(cx: Context, atom: Atom, power: Exponent) -> Rate:
    if not _is_tied(cx, atom):
        return LINEAR if atom.sources else BOUNDED
    if isinstance(atom, atoms.Exp):
        exponent = atom.exponent.scaled(rational(power))
        rate = _of_function("exp", _of_form(cx, exponent))
        return BOUNDED if rate == UNKNOWN and cx.holds(exponent, NONPOSITIVE) else rate
    if power > 0:
        return _times([_of_atom(cx, atom)] * (1 if power <= 1 else 2))
    if isinstance(atom, atoms.Sum) and sums.is_finite(atom):
        return _times([_of_reciprocal(cx, atom.body)] * 2)
    return _times([_of_reciprocal(cx, atom.inner)] * 2) if isinstance(atom, Base) else UNKNOWN


def _of_reciprocal(cx: Context, form: Poly) -> Rate:
    """The rate of 1/form, from a positive term of it that is at most twice the whole."""
    for factors, coefficient in sorted(form.collect(lambda atom: bool(atom.sources)).items()):
        part = coefficient * term_of(factors)
        rate = _times(_of_factor(cx, atom, -power) for atom, power in factors)
        if (
            rate < UNKNOWN
            and cx.holds(part, POSITIVE)
            and cx.holds(form.scaled(2) - part, NONNEGATIVE)
        ):
            return rate
    return UNKNOWN


def _of_atom(cx: Context, atom: Atom) -> Rate:
    if isinstance(atom, Letter) and (atom.rows.sources or atom.columns.sources):
        return UNKNOWN
    of = partial(_of_form, cx)
    match atom:
        case atoms.Variable(symbol):
            return _symbol_rates(cx)[symbol]
        case atoms.Element(symbol, at) | letters.MatrixSymbol(symbol, at):
            return UNKNOWN if any(index.sources for index in at) else _symbol_rates(cx)[symbol]
        case atoms.Indicator() | atoms.Alternating():
            return BOUNDED
        case atoms.Function(name, arguments):
            return _of_function(name, max(map(of, arguments)))
        case atoms.Log(inner):
            return (BOUNDED, LINEAR, LINEAR, UNKNOWN)[max(of(inner), _of_reciprocal(cx, inner))]
        case atoms.Power(base, exponent) if not base.sources:
            return _of_function("exp", of(exponent))
        case atoms.Power(base, exponent) if not exponent.sources:
            return _times([of(base)] * 2) if cx.holds(exponent, NONNEGATIVE) else UNKNOWN
        case atoms.Sum(_, body) if sums.is_finite(atom):
            return of(body)
        case atoms.Product(_, body) if sums.is_finite(atom):
            return _times([of(body)] * 2)
        # A conditional mean has the moments that its body has, by Jensen's inequality.
        case (
            Base(body)
            | atoms.Moment(body)
            | letters.Diagonal(_, body)
            | letters.Tabulated(_, _, body)
        ):
            return of(body)
        case atoms.Trace(word) | letters.MeanMatrix(word):
            return _of_word(cx, word)
        case Transposed(letter):
            return _of_atom(cx, letter)
        case atoms.Determinant(matrix) | atoms.SquaredNorm(matrix) if not matrix.rows.sources:
            return _times([of(matrix)] * 2)
        case atoms.Spectral(_, matrix) | letters.MatrixRoot(matrix) | letters.Stacked(matrix):
            return of(matrix)
        case letters.Kronecker(left, right):
            return _times([of(left), of(right)])
        case letters.MatrixPower(matrix, count) if not count.sources and cx.holds(
            count, NONNEGATIVE
        ):
            return _times([of(matrix)] * 2)
    return UNKNOWN


def _of_term(term: Term, rates: dict[Sym, Rate], *, is_affine: bool = False) -> Rate:
    """If `is_affine`, no function but a polynomial has a known rate."""
    of = partial(_of_term, rates=rates, is_affine=is_affine)
    match unfolded(term):
        case _ if not term.is_random:
            return BOUNDED
        case Sym() as symbol:
            return rates.get(symbol, LINEAR)
        case App("item" | "entry" | "div", (first, *rest)) if not any(r.is_random for r in rest):
            return of(first)
        case App("E", (first, *_)):
            return of(first)
        case App(op, args) if op in _ADDITIVE or op in _COMPARISONS:
            return max(map(of, args))
        case App("mul" | "dot" | "project", args):
            return _times(map(of, args))
        case App("norm2", (base,)):
            return _times([of(base)] * 2)
        case App("pow", (base, Num(count))) if count > 0 and not is_affine:
            return _times([of(base)] * (1 if count <= 1 else 2))
        case App(op, args) if op in FUNCTIONS and not is_affine:
            return _of_function(op, max(map(of, args)))
        case Bind("sum" | "maximum" | "diag" | "column" | "forall", _, body, ends):
            is_finite = ends and not any(end.is_random or infinite_side(end) for end in ends)
            is_equation = isinstance(inner := _unquantified(term), App) and inner.op == "eq"
            return of(body) if is_finite or is_equation else UNKNOWN
    return UNKNOWN


def _unquantified(statement: Term) -> Term:
    root = unfolded(statement)
    return _unquantified(root.body) if isinstance(root, Bind) and root.op == "forall" else root


def _defined_symbol(relation: Term, others: list[Term]) -> Sym | None:
    """The symbol that stands alone on one side, and nowhere else in it or in the others."""
    root = _unquantified(relation)
    for side in root.args if isinstance(root, App) and root.op in _COMPARISONS else ():
        for symbol, value in values(side):
            uses = sum(s == symbol for each in (relation, *others) for s, _ in values(each))
            if value == unfolded(side) and uses == 1:
                return symbol
    return None


def _rates_by_law(cx: Context) -> dict[Sym, Rate]:
    """Of the Gaussian symbols, and of those all of whose values have a stated law.

    A law with light tails keeps them if its parameters grow at most linearly.
    """
    rates = dict.fromkeys(_gaussian(cx), LINEAR)
    for stated in cx.chance.laws:
        kind, rate = LAWS[stated.law.op], UNKNOWN
        is_light = all(rates.get(symbol) == LINEAR for symbol, _ in values(stated.law)) and all(
            _of_term(parameter, rates) <= LINEAR for parameter in stated.law.args
        )
        is_small = not any(formula(size, stated.law).is_random for size in kind.sizes)
        if kind.tails == "light" and (is_light or is_small):
            rate = LINEAR
        elif kind.tails == "moments" and not stated.law.is_random:
            rate = EXPONENTIAL
        if stated.whole:
            rates[stated.whole] = min(rate, rates.get(stated.whole, UNKNOWN))
    return rates


@remembered
def _symbol_rates(cx: Context) -> dict[Sym, Rate]:
    """The rate of each symbol that has a law, or that the hypotheses tie to one that has.

    A symbol that a relation defines grows as the other side does. Any other relation between
    several random values may force any growth on each, unless it is affine.
    """
    relations, definitions = [each for each in cx.chance.relations if each.is_random], []
    by_law, tied = _rates_by_law(cx), [*cx.chance.normal, *cx.chance.with_laws]
    rates = {symbol: LINEAR for term in tied for symbol, _ in values(term)}
    rates |= {symbol: UNKNOWN for term in cx.chance.with_laws for symbol, _ in values(term)}
    rates |= by_law
    tied += through_laws(cx.chance.relations) if rates else []
    for _ in range(len(relations) if rates else 0):
        for k, relation in enumerate(relations):
            if symbol := _defined_symbol(relation, [*tied, *relations[:k], *relations[k + 1 :]]):
                definitions.append((symbol, relations.pop(k)))
                break
    for symbol, relation in definitions:
        if symbol.domain != "real":  # what it is defined to be must lie in its domain
            relations += children(_unquantified(relation))
    constraints = [*tied, *(each for each in relations if len(set(values(each))) > 1)]
    before = None
    while rates != before:
        before = dict(rates)
        for constraint in constraints:
            if not (symbols := {symbol for symbol, _ in values(constraint)}).isdisjoint(rates):
                is_affine = _of_term(constraint, rates, is_affine=True) <= LINEAR
                rates |= dict.fromkeys(symbols - by_law.keys(), LINEAR if is_affine else UNKNOWN)
    for symbol, relation in reversed(definitions):
        if any(each in rates for each, _ in values(relation)):
            rates[symbol] = _of_term(relation, rates)
    return {s: BOUNDED if s.domain == "event" else rate for s, rate in rates.items()}

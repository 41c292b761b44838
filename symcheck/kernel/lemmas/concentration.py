"""Concentration inequalities, as a table, and the closure of sub-Gaussian values.

In a row, capital letters may be random and small ones may not. S is a finite sum of independent
terms T, and `squares` is the sum of their second moments. N is a count: a sum of n independent
terms from 0 to 1, or the subject of a binomial or Poisson `distributed`, which is then the
argument. The formulas are those of `terms/templates.py`.
"""

from __future__ import annotations

from collections.abc import Sequence
from inspect import Parameter, Signature
from typing import NamedTuple

from symcheck.kernel.lemmas.independence import independent_terms
from symcheck.kernel.lemmas.schema import (
    Instance,
    Lemma,
    add_lemma,
    binder_of,
    lemma,
    new_variable,
    refuse_random,
)
from symcheck.terms.build import (
    ONE,
    ShapeError,
    add,
    apply,
    bind,
    is_statement,
    scalar,
    sub,
    unfolded,
)
from symcheck.terms.laws import statement_of
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.templates import instantiated
from symcheck.terms.traverse import Lambda


class Row(NamedTuple):
    title: str
    letters: str
    premises: tuple[str, ...]
    conclusion: str
    of_each_term: tuple[str, ...] = ()
    """Premises about T, for a row about a sum S."""


_SUBGAUSSIAN = "the definition of a sub-Gaussian value"
_CLOSURE = "the closure of sub-Gaussian values"
_CHERNOFF = "Chernoff's bound"
_POISSON = "exp(t - E(N) - xlog(t, t / E(N)))"
_DIVERGENCE = "exp(-xlog(t, t / E(N)) - xlog(n - t, (n - t) / (n - E(N))))"
_INSIDE = ("0 < E(N)", "E(N) < n")

ROWS = {
    "markov": Row("Markov's inequality", "X t", ("t > 0", "X >= 0"), "P(X >= t) <= E(X) / t"),
    "chebyshev": Row(
        "Chebyshev's inequality", "X t", ("t > 0",), "P(abs(X - E(X)) >= t) <= var(X) / t**2"
    ),
    "cantelli": Row(
        "Cantelli's inequality", "X t", ("t > 0",), "P(X - E(X) >= t) <= var(X) / (var(X) + t**2)"
    ),
    "paley_zygmund": Row(
        "the Paley–Zygmund inequality",
        "X t",
        ("X >= 0", "E(X**2) > 0", "0 <= t", "t <= E(X)"),
        "P(X <= t) <= 1 - (E(X) - t)**2 / E(X**2)",
    ),
    "chernoff": Row(_CHERNOFF, "X t s", ("s >= 0",), "P(X >= t) <= exp(-s * t) * E(exp(s * X))"),
    "hoeffding_lemma": Row(
        "Hoeffding's lemma", "X a b", ("a <= X", "X <= b"), "subgaussian(X, (b - a)**2 / 4)"
    ),
    "gaussian_proxy": Row(_SUBGAUSSIAN, "X", ("normal(X)",), "subgaussian(X, var(X))"),
    "subgaussian_moments": Row(
        _SUBGAUSSIAN,
        "X v",
        ("subgaussian(X, v)",),
        "var(X) <= v and E(exp(X)) <= exp(E(X) + v / 2)",
    ),
    "subgaussian_tail": Row(
        "the sub-Gaussian tail bound",
        "X v t",
        ("subgaussian(X, v)", "v > 0", "t >= 0"),
        "P(X - E(X) >= t) <= exp(-t**2 / (2 * v))",
    ),
    "subgaussian_affine": Row(
        _CLOSURE,
        "Y w X v a b",
        ("subgaussian(X, v)", "Y == a * X + b", "a**2 * v <= w"),
        "subgaussian(Y, w)",
    ),
    "subgaussian_pair": Row(
        _CLOSURE,
        "X v Y w",
        ("subgaussian(X, v)", "subgaussian(Y, w)", "independent(X, Y)"),
        "subgaussian(X + Y, v + w)",
    ),
    "subgaussian_triangle": Row(
        _CLOSURE,
        "X v Y w",
        ("subgaussian(X, v)", "subgaussian(Y, w)"),
        "subgaussian(X + Y, (sqrt(abs(v)) + sqrt(abs(w)))**2)",
    ),
    "bennett_moment": Row(
        "Bennett's inequality",
        "X c",
        ("c > 0", "X <= c"),
        "E(exp(X)) <= exp(E(X) + E(X**2) * (exp(c) - 1 - c) / c**2)",
    ),
    "bernstein_moment": Row(
        "Bernstein's inequality",
        "X c",
        ("c >= 0", "c < 3", "X <= c"),
        "E(exp(X)) <= exp(E(X) + E(X**2) / (2 * (1 - c / 3)))",
    ),
    "chord_moment": Row(
        "the convexity of exp",
        "X a b s",
        ("a < b", "a <= X", "X <= b"),
        "E(exp(s * X)) <= ((b - E(X)) * exp(s * a) + (E(X) - a) * exp(s * b)) / (b - a)",
    ),
    "bennett": Row(
        "Bennett's inequality",
        "S c v t",
        ("c > 0", "v > 0", "t >= 0", "squares <= v"),
        "P(S - E(S) >= t) <= exp(t / c - (v / c**2 + t / c) * log(1 + c * t / v))",
        ("T <= c",),
    ),
    "bernstein": Row(
        "Bernstein's inequality",
        "S c v t x",
        ("c >= 0", "t > 0 or x <= 0", "2 * x * (v + c * t / 3) <= t**2", "squares <= v"),
        "P(S - E(S) >= t) <= exp(-x)",
        ("T <= c",),
    ),
    "bernstein_deviation": Row(
        "Bernstein's inequality",
        "S c v x",
        ("c >= 0", "x >= 0", "squares <= v"),
        "P(S - E(S) > sqrt(2 * v * x) + c * x / 3) <= exp(-x)",
        ("T <= c",),
    ),
    "count_above": Row(_CHERNOFF, "N t", ("0 < E(N)", "E(N) <= t"), f"P(N >= t) <= {_POISSON}"),
    "count_below": Row(_CHERNOFF, "N t", ("0 <= t", "t <= E(N)"), f"P(N <= t) <= {_POISSON}"),
    "count_excess": Row(
        _CHERNOFF,
        "N t x",
        ("t > 0 or x <= 0", "2 * x * (E(N) + t / 3) <= t**2"),
        "P(N - E(N) >= t) <= exp(-x)",
    ),
    "count_shortfall": Row(
        _CHERNOFF,
        "N t x",
        ("t > 0 or x <= 0", "2 * x * E(N) <= t**2"),
        "P(E(N) - N >= t) <= exp(-x)",
    ),
    "divergence_above": Row(
        _CHERNOFF, "N t", (*_INSIDE, "E(N) <= t", "t <= n"), f"P(N >= t) <= {_DIVERGENCE}"
    ),
    "divergence_below": Row(
        _CHERNOFF, "N t", (*_INSIDE, "0 <= t", "t <= E(N)"), f"P(N <= t) <= {_DIVERGENCE}"
    ),
    "count_proxy": Row("Hoeffding's lemma", "N", ("0 <= n",), "subgaussian(N, n / 4)"),
}


def _of_sum(total: Term, values: dict[str, Term], of_each_term: Sequence[str]) -> list[Term]:
    """The premises about a sum's terms. It adds `n` and `squares` to the values."""
    term, (low, high) = binder_of(total, "sum")
    j = new_variable(*values.values(), domain=Sym("j", "integer"))
    inside = {**values, "T": term.at([j])}
    values["squares"] = bind("sum", j, instantiated("E(T**2)", inside), low, high)
    values["n"] = add(sub(high, low), ONE)
    each = (bind("forall", j, instantiated(claim, inside), low, high) for claim in of_each_term)
    return [App("integer", (high,)), *independent_terms(term, low, high), *each]


def _of_count(count: Term, values: dict[str, Term]) -> list[Term]:
    if not is_statement(count):
        return _of_sum(count, values, ("0 <= T", "T <= 1"))
    values["N"], law, given = statement_of(count)
    if given or law.is_random or law.op not in ("Binomial", "Poisson"):
        raise ShapeError(f"this lemma needs a binomial or Poisson law, not {law}")
    values.update({"n": law.args[0]} if law.op == "Binomial" else {})
    return [count]


def _register(name: str, row: Row) -> None:
    letters = row.letters.split()

    def state(*args: Term) -> Instance:
        values = {k: v if k == "N" else scalar(v) for k, v in zip(letters, args, strict=True)}
        refuse_random(*(value for letter, value in values.items() if letter.islower()))
        premises = _of_sum(args[0], values, row.of_each_term) if "S" in values else []
        premises += _of_count(args[0], values) if "N" in values else []
        try:
            premises += [instantiated(premise, values) for premise in row.premises]
        except KeyError:
            raise ShapeError("this lemma needs a count with a number of trials") from None
        return Instance(tuple(premises), instantiated(row.conclusion, values))

    parameters = [Parameter(letter, Parameter.POSITIONAL_ONLY) for letter in letters]
    state.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    add_lemma(name, Lemma(row.title, state))


for _name, _row in ROWS.items():
    _register(_name, _row)


@lemma(_SUBGAUSSIAN)
def subgaussian_definition(value: Term, proxy: Term) -> Instance:
    s = new_variable(value, proxy, domain=Sym("s"))
    letters = {"X": value, "v": proxy, "s": s}
    bound = instantiated("E(exp(s * (X - E(X)))) <= exp(s**2 * v / 2)", letters)
    return Instance((bind("forall", s, bound),), apply("subgaussian", value, proxy))


@lemma(_CLOSURE)
def subgaussian_sum(total: Term, proxy: Lambda) -> Instance:
    """The proxies of finitely many independent terms add."""
    term, (low, high) = binder_of(total, "sum")
    j = new_variable(term, proxy, low, high, domain=Sym("j", "integer"))
    each = bind("forall", j, apply("subgaussian", term.at([j]), proxy.at([j])), low, high)
    premises = (App("integer", (high,)), *independent_terms(term, low, high), each)
    return Instance(premises, apply("subgaussian", total, bind("sum", j, proxy.at([j]), low, high)))


@lemma("the maximal inequality for sub-Gaussian values")
def subgaussian_maximum(greatest: Term, proxy: Term, centre: Term) -> Instance:
    """The mean of the greatest of n values, or of their absolute values, however dependent."""
    member, (low, high) = binder_of(greatest, "maximum")
    refuse_random(proxy, centre, low, high)
    j = new_variable(member, proxy, centre, low, high, domain=Sym("j", "integer"))
    value = member.at([j])
    root = unfolded(value)
    is_absolute = isinstance(root, App) and root.op == "abs"
    letters = {"M": greatest, "v": proxy, "m": centre, "a": low, "b": high}
    letters["X"] = root.args[0] if isinstance(root, App) and is_absolute else value
    mean, count = ("abs(E(X))", "2 * (b - a + 1)") if is_absolute else ("E(X)", "b - a + 1")
    each = (instantiated(claim, letters) for claim in (f"{mean} <= m", "subgaussian(X, v)"))
    return Instance(
        tuple(bind("forall", j, claim, low, high) for claim in each),
        instantiated(f"E(M) <= m + sqrt(2 * v * log({count}))", letters),
    )

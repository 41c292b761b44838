"""Questions for Z3, as real polynomial arithmetic in which each atom is an unknown.

Only "unsatisfiable" is believed. The resource limit counts Z3's own steps, and each theorem has a
Z3 context of its own, so an answer depends neither on the machine nor on other theorems.
"""

from __future__ import annotations

from functools import lru_cache
from math import lcm

from flint import fmpq

from symcheck.kernel.forms.factoring import cleared
from symcheck.kernel.forms.formulas import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Formula,
    Has,
    leaves,
)
from symcheck.kernel.forms.poly import Atom, Base, Exponent, Poly
from symcheck.kernel.table import AtomTable
from symcheck.values import timeouts

TRUST = "Z3 (real polynomial arithmetic)"
_RESOURCES = {False: 30_000, True: 300_000}
_BACKSTOP_MILLISECONDS = 2_000
_RESOURCES_PER_STEP, _OVERRUN_STEPS = 50, 40_000
_MAX_DEGREE = 64
_MAX_TERMS = {True: 20_000, False: 1_500}
"""In a linear question and in another. On larger ones Z3 may overrun both its limits."""
_RELATIONS = {
    NEGATIVE: "<",
    NULL: "=",
    NONPOSITIVE: "<=",
    POSITIVE: ">",
    NONZERO: "distinct",
    NONNEGATIVE: ">=",
}


def is_unsatisfiable(
    table: AtomTable, facts: list[Formula], positive: set[Atom], *, is_patient: bool
) -> bool:
    """Whether no values meet all the facts. The atoms in `positive` are known to be so."""
    script = _Script(facts, positive)
    if not facts or script.degree > _MAX_DEGREE or script.size > _MAX_TERMS[script.is_linear]:
        return False
    table.spend(10 + script.size)
    resources, memory = _RESOURCES[is_patient], table.solver_memory
    question, goal = (script.text(), resources), (script.assertions[0], 0)
    if question not in memory and (script.is_linear or goal not in memory):
        memory[question] = _answer(table, *question, is_linear=script.is_linear)
        if memory[question] == "overran":  # as it would again with other facts
            memory[goal] = "overran"
            table.spend(_OVERRUN_STEPS)
    answer = memory.get(question)
    table.spend(resources // _RESOURCES_PER_STEP if answer == "unknown" else 0)
    if answer == "unsat":
        table.trusts.add(TRUST)
    return answer == "unsat"


def _answer(table: AtomTable, script: str, resources: int, *, is_linear: bool) -> str:
    import z3

    steps = ("smt",) if is_linear else ("tseitin-cnf", "nlsat")
    solver = z3.Then("simplify", *steps, ctx=_context(table)).solver()
    solver.set("rlimit", resources, "timeout", _BACKSTOP_MILLISECONDS, "ctrl_c", False)
    solver.from_string(script)
    earlier = timeouts.count()
    with timeouts.watched(_BACKSTOP_MILLISECONDS):
        answer = str(solver.check())
    return "overran" if answer == "unknown" and timeouts.count() > earlier else answer


@lru_cache(maxsize=1)
def _context(_: AtomTable) -> object:
    """Only the last table keeps one. It takes 20 MB, which is ten times as slow to get anew."""
    import z3

    _context.cache_clear()
    return z3.Context()


class _Script:
    """Formulas in SMT-LIB. The atom numbered 7 is a7, and its least root that occurs is r7."""

    def __init__(self, formulas: list[Formula], positive: set[Atom]) -> None:
        self.positive = positive
        self.roots: dict[Atom, int] = {}
        self.is_linear, self.size, self.degree = True, 0, 0
        self.written: dict[Poly, str] = {}
        for formula in formulas:
            for leaf in leaves(formula):
                self._survey(leaf.poly)
        self.assertions: list[str] = []
        for formula in formulas:
            self.assertions.append(self._formula(formula))
            if isinstance(formula, Has) and not formula.poly.is_linear:
                self._assert_defined(formula.poly)
        for atom, degree in self.roots.items():
            if degree > 1:
                root, value = f"r{hash(atom)}", self._atom(atom)
                is_root = f"(= {self._repeat(root, degree)} {value})"
                self.assertions.append(f"(and (>= {root} 0.0) (or (< {value} 0.0) {is_root}))")

    def text(self) -> str:
        lines = []
        for atom, degree in self.roots.items():
            name = f"a{hash(atom)}"
            if degree > 1:
                lines.append(f"(declare-const r{hash(atom)} Real)")
            if atom.is_integer and self.is_linear:
                lines.append(
                    f"(declare-const i{name} Int)(define-const {name} Real (to_real i{name}))"
                )
            elif not isinstance(atom, Base):
                lines.append(f"(declare-const {name} Real)")
                if atom.is_integer:
                    near_zero = " ".join(f"(= {name} {k}.0)" for k in range(3))
                    lines.append(f"(assert (or (<= {name} (- 1.0)) {near_zero} (>= {name} 3.0)))")
        return "".join((*lines, *(f"(assert {each})" for each in self.assertions)))

    def _survey(self, poly: Poly) -> None:
        self.is_linear &= poly.is_linear
        for factors in poly.terms:
            self.size += 1
            for atom, exponent in factors:
                if atom not in self.roots and isinstance(atom, Base):
                    self._survey(atom.inner)
                self.roots[atom] = lcm(self.roots.get(atom, 1), exponent.denominator)

    def _assert_defined(self, poly: Poly) -> None:
        for atom, exponent in dict.fromkeys(factor for m in poly.terms for factor in m):
            if exponent < 0 and atom not in self.positive:
                self.assertions.append(f"(distinct {self._atom(atom)} 0.0)")
            if exponent.denominator != 1:
                self.assertions.append(f"(>= {self._atom(atom)} 0.0)")

    def _formula(self, formula: Formula) -> str:
        if not isinstance(formula, Has):
            parts = " ".join(map(self._formula, formula.parts))
            return f"(and true {parts})" if formula.needs_all else f"(or false {parts})"
        poly, allowed = formula
        top, below = cleared(poly)
        # Multiplying by a denominator keeps the sign only if it is done an even number of times.
        odd = [
            self._atom(atom)
            for atom, count in below
            if count.denominator == 1 and count % 2 and atom not in self.positive
        ]
        value = f"(* {' '.join(odd)} {self._poly(top)})" if odd else self._poly(top)
        if poly.is_integer:
            cases = (f"(<= {value} (- 1.0))", f"(= {value} 0.0)", f"(>= {value} 1.0)")
            return f"(or {' '.join(c for k, c in enumerate(cases) if allowed >> k & 1)})"
        return f"({_RELATIONS[allowed]} {value} 0.0)"

    def _poly(self, poly: Poly) -> str:
        if poly not in self.written:
            terms = [
                f"(* {_number(number)} {' '.join([self._power(*factor) for factor in factors])})"
                for factors, number in poly.terms.items()
            ]
            self.written[poly] = f"(+ 0.0 {' '.join(terms)})"
        return self.written[poly]

    def _power(self, atom: Atom, exponent: Exponent) -> str:
        if exponent == 1:
            return self._atom(atom)
        whole, part = divmod(exponent, 1)
        roots = self._repeat(f"r{hash(atom)}", int(part * self.roots[atom])) if part else ""
        return f"{self._repeat(self._atom(atom), int(whole))} {roots}" if whole else roots

    def _repeat(self, name: str, count: int) -> str:
        self.degree = max(self.degree, count)
        return name if count == 1 or count > _MAX_DEGREE else f"(* {' '.join([name] * count)})"

    def _atom(self, atom: Atom) -> str:
        return self._poly(atom.inner) if isinstance(atom, Base) else f"a{hash(atom)}"


def _number(value: fmpq) -> str:
    top, _, bottom = str(value).partition("/")
    size = f"(/ {top.lstrip('-')}.0 {bottom}.0)" if bottom else f"{top.lstrip('-')}.0"
    return f"(- {size})" if top[0] == "-" else size

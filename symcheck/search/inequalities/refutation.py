"""The search for a certificate that polynomial constraints have no solution."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from symcheck.kernel.polynomials.systems import (
    UNIT,
    VARIABLES,
    Certificate,
    Constraint,
    Homogenisation,
    Shear,
    Summand,
    System,
)
from symcheck.search.inequalities import elimination, means, tangents
from symcheck.search.inequalities.branch import Branch, GaveUp, Solvable, Work, is_homogeneous
from symcheck.search.inequalities.elimination import Solved
from symcheck.search.inequalities.subdivision import subdivided

Way = Callable[[], Certificate]
_MAX_WAYS, _MAX_MIRRORED = 7, 4
_PASSES = ((6, False, 1, 12), (6, False, 3, 12), (0, True, 3, 6), (3, True, 3, 2))
"""How many orderings, whether with sums of squares, the highest order of a bound on a root, and
into how many shares the work is cut."""


def refutation(system: System, work: Work) -> Certificate | None:
    has_roots = len(tangents.roots_of(Branch(system, work))) > 1
    for rounds, with_squares, closest, shares in _PASSES[0 if has_roots else 1 :]:
        try:
            attempt = _Pass(rounds, with_squares, closest, work.left // shares)
            return attempt.refute(Branch(system, work))
        except Solvable:
            if closest > 1:
                break
        except GaveUp:
            continue
    return None


@dataclass
class _Pass:
    rounds: int
    with_squares: bool
    closest: int
    share: int
    """The work allowed for each system that is down to inequalities."""
    squares: dict[str, list[Summand] | None] = field(default_factory=dict)

    def refute(self, branch: Branch) -> Certificate:
        if not branch.system.is_evidently_false:
            branch = elimination.factored(elimination.with_positive_variables(branch))
        if branch.system.is_evidently_false:
            return branch.ending(Certificate())
        # The later passes would only repeat this.
        for each in branch.open if self.rounds and not self.with_squares else ():
            if means.is_sparse(branch, each):
                with suppress(GaveUp):
                    return means.certificate(branch, each)
        failures: set[type[GaveUp]] = set()
        for way in islice(self._ways(branch), _MAX_WAYS):
            try:
                return way()
            except GaveUp as failure:
                failures.add(type(failure))
        raise Solvable if failures == {Solvable} else GaveUp

    def _ways(self, branch: Branch) -> Iterator[Way]:
        """The first kind of step that applies, in each of its forms."""
        is_signed = all(map(branch.is_signed, branch.variables))
        if is_signed:  # first, while the roots are still alike
            yield from (
                partial(self.refute, bounded) for bounded in tangents.ways(branch, self.closest)
            )
        solved = [s for each in branch.open for s in elimination.solutions(branch, each)]
        equations = [s for s in solved if s.constraint.relation == "="]
        signed = [s for s in equations if branch.system.is_nonnegative(s.top)]
        linear = [s for s in equations if s.degree == 1]
        if exact := [s for s in linear if s in signed or not branch.is_signed(s.variable)]:
            for each in (exact[0], *[s for s in signed if s.degree > 1][:1]):
                if done := elimination.eliminated(branch, each):
                    yield partial(self.refute, done)
            # Squares may do better with an equation than with the high powers that it leaves.
            # So may the geometric mean with a product, as it keeps the symmetry.
            if self.rounds and len(exact[0].poly) > 2:
                return
        shears = filter(None, (_shear(branch, s) for s in solved))
        shear = min(shears, key=lambda each: branch.is_signed(each.variable), default=None)
        if shear and not branch.is_signed(shear.variable):
            yield partial(self.refute, branch.after(shear))
            return
        if self.rounds and (unsigned := [v for v in branch.variables if not branch.is_signed(v)]):
            yield from [partial(self._by_sign, branch, unsigned[0])] * (
                len(unsigned) <= _MAX_MIRRORED
            )
            return
        if not is_signed:
            yield from (
                partial(self.refute, bounded) for bounded in tangents.ways(branch, self.closest)
            )
        if not all(is_homogeneous(each.poly) for each in branch.system.constraints):
            yield partial(self.refute, branch.after(Homogenisation(len(VARIABLES) - 1)))
            return
        roots = [s for s in equations if s.degree > 1 and branch.is_signed(s.variable)]
        for each in sorted(roots, key=lambda s: (s.degree, s not in signed))[:1]:
            yield partial(self._squaring, branch, each)
        if shear:
            yield partial(self.refute, branch.after(shear))
            return
        for each in solved:
            if way := self._by_bound(branch, each):
                yield way
                break
        yield partial(self._within_share, branch)

    def _by_sign(self, branch: Branch, variable: int) -> Certificate:
        at_least, below = branch.cases(VARIABLES[variable])
        mirrored = below.after(Shear(variable, 0 * UNIT, is_mirrored=True))
        cases = self.refute(at_least), self.refute(mirrored)
        return branch.ending(Certificate((), (VARIABLES[variable], *cases)))

    def _squaring(self, branch: Branch, root: Solved) -> Certificate:
        branch = elimination.substituted(branch, root)
        if branch.system.is_evidently_false:
            return branch.ending(Certificate())
        if done := elimination.eliminated(branch, root):
            return self.refute(done)
        left = elimination.mentioning(branch, root)
        if any(each.relation == "=" for each in left):
            raise GaveUp
        if root.degree > 2 and (done := elimination.raised(branch, left[0], root)):
            return self._squaring(done, root)
        outcome = elimination.squared(branch, left[0], root.variable)
        if outcome is None:
            raise GaveUp
        if isinstance(outcome, Branch):
            return self._squaring(outcome, root)
        at_least, below = (self._squaring(case, root) for case in branch.cases(outcome))
        return branch.ending(Certificate((), (outcome, at_least, below)))

    def _by_bound(self, branch: Branch, bound: Solved) -> Way | None:
        """A variable replaced by the bound that one inequality gives it, in the only other."""
        targets = elimination.mentioning(branch, bound)
        if bound.constraint.relation == "=" or len(targets) != 1:
            return None
        done = elimination.bounded(branch, targets[0], bound)
        if done is None and bound.degree == 2:
            outcome = elimination.squared(branch, targets[0], bound.variable)
            if isinstance(outcome, Branch):
                done = elimination.bounded(outcome, outcome.newest, bound)
        return partial(self.refute, done.without(bound.constraint)) if done else None

    def _within_share(self, branch: Branch) -> Certificate:
        allowed = min(self.share, branch.work.left)
        work = Work(allowed)
        try:
            return self._by_cones(replace(branch, work=work))
        finally:
            branch.work.left -= allowed - work.left
            branch.work.fell_short |= work.fell_short

    def _by_cones(self, branch: Branch) -> Certificate:
        if not self.rounds:
            if certificate := self._by_squares(branch, branch.variables):
                return certificate
            raise GaveUp
        return subdivided(branch, self.rounds, self._by_squares if self.with_squares else None)

    def _by_squares(self, branch: Branch, order: list[int]) -> Certificate | None:
        strict = [each for each in branch.open if each.relation == ">"]
        if not strict or all(each.poly.total_degree() < 2 for each in branch.open):
            return None
        target = max(strict, key=lambda each: (each.poly.total_degree(), len(each.poly)))
        # Cases that differ only by a symmetry share one solution.
        names = [*order, *(v for v in range(len(VARIABLES)) if v not in order)]
        there = [VARIABLES[names.index(v)] for v in range(len(VARIABLES))]
        system = System(_renamed(each, there) for each in branch.system.constraints)
        plain = Branch(system, branch.work)
        key = str((plain.open, [plain.is_signed(v) for v in plain.variables]))
        if key not in self.squares:
            from symcheck.search.inequalities import gram_matrices

            goal = _renamed(target, there)
            self.squares[key] = gram_matrices.certificate(plain, goal, plain.variables)
        if (found := self.squares[key]) is None:
            return None
        back = [VARIABLES[v] for v in names]
        summands = (
            Summand(w.compose(*back), tuple(_renamed(c, back) for c in used), root.compose(*back))
            for w, used, root in found
        )
        return branch.combining(Summand(UNIT, (target,)), *summands).ending(Certificate())


def _renamed(constraint: Constraint, images: list[object]) -> Constraint:
    return constraint._replace(poly=constraint.poly.compose(*images))


def _shear(branch: Branch, solved: Solved) -> Shear | None:
    """The change of variable after which a linear inequality is the sign of a variable."""
    if solved.constraint.relation == "=" or solved.poly.total_degree() != 1:
        return None
    offset = solved.top / solved.bottom
    if not branch.is_signed(solved.variable):
        return Shear(solved.variable, offset, is_mirrored=solved.sign < 0)
    is_lower_bound = solved.sign > 0 and branch.system.is_nonnegative(offset)
    return Shear(solved.variable, offset) if is_lower_bound else None

"""Weighted AM–GM: each negative term of a polynomial is a geometric mean of its positive ones.

The weights solve a linear program, in which the terms are sized at the point where all variables
are equal and the polynomial vanishes, or else at 1. It does not mind the degree or the variables.
"""

from __future__ import annotations

from math import lcm

from flint import fmpq, fmpq_mat

from symcheck.kernel.polynomials.systems import (
    RING,
    UNIT,
    Certificate,
    Constraint,
    Means,
    Summand,
)
from symcheck.search.inequalities.branch import Branch, GaveUp, variables_of
from symcheck.search.inequalities.tangents import centre_of

_MAX_WEIGHTS = 80


def is_sparse(branch: Branch, target: Constraint) -> bool:
    """Whether the target, which says that some polynomial is negative, is worth a program."""
    if target.relation != ">" or len(target.poly) > _MAX_WEIGHTS or len(branch.open) > 2:
        return False
    if max(target.poly.coeffs()[0], target.poly.coeffs()[-1]) > 0:  # these two are no means
        return False
    lesser = sum(c > 0 for c in target.poly.coeffs())
    greater = len(target.poly) - lesser
    is_signed = all(map(branch.is_signed, variables_of(target.poly)))
    return is_signed and greater > 1 and 0 < lesser * greater <= _MAX_WEIGHTS


def certificate(branch: Branch, target: Constraint) -> Certificate:
    centre, variables = centre_of([target.poly]), variables_of(target.poly)
    sized = [(m, c * centre ** int(sum(m))) for m, c in target.poly.terms()]
    lesser, greater = ([(m, abs(c)) for m, c in sized if c * sign > 0] for sign in (1, -1))
    # Unknowns: how much of each greater term goes to each lesser one, and how much is left over.
    pairs = [(i, j) for i in range(len(greater)) for j in range(len(lesser))]
    spare = range(len(greater))
    rows = [
        [*(int(i == k) for i, _ in pairs), *(int(i == k) for i in spare), size]
        for k, (_, size) in enumerate(greater)
    ]
    for k, (mean, size) in enumerate(lesser):
        rows.append([*(int(j == k) for _, j in pairs), *(0 for _ in spare), size])
        for v in variables:
            gaps = ((j == k) * (greater[i][0][v] - mean[v]) for i, j in pairs)
            rows.append([*gaps, *(0 for _ in spare), 0])
    weights = _nonnegative_solution(rows, branch)
    summands = [Summand(UNIT, (target,))]
    for k, (mean, size) in enumerate(lesser):
        shares = {greater[i][0]: weights[n] / size for n, (i, j) in enumerate(pairs) if j == k}
        count = lcm(*(int(share.q) for share in shares.values()))
        terms = tuple(
            (RING.term(centre ** -int(sum(m)), m), int(share * count))
            for m, share in shares.items()
            if share
        )
        branch = branch.after(Means(terms, RING.term(centre ** -int(sum(mean)), mean)))
        summands.append(Summand(UNIT * size / count, (branch.newest,)))
    branch = branch.combining(*summands)
    if not branch.system.is_evidently_false:
        raise GaveUp
    return branch.ending(Certificate())


def _nonnegative_solution(rows: list[list[int | fmpq]], branch: Branch) -> list[fmpq]:
    """Of equations whose last entries are their right sides, all at least 0.

    It is the first phase of the simplex method, with Bland's rule.
    """
    height, width = len(rows), len(rows[0]) - 1
    table = fmpq_mat([*rows, [sum(column) for column in zip(*rows, strict=True)]])
    basis = list(range(width, width + height))
    while (column := next((k for k in range(width) if table[height, k] > 0), None)) is not None:
        branch.work.spend(50 + height * width // 5)
        rising = (r for r in range(height) if table[r, column] > 0)
        row = min(rising, key=lambda r: (table[r, width] / table[r, column], basis[r]))
        pivot_row = fmpq_mat([[table[row, k] for k in range(width + 1)]]) / table[row, column]
        table -= fmpq_mat([[table[r, column] - (r == row)] for r in range(height + 1)]) * pivot_row
        basis[row] = column
    if table[height, width]:
        raise GaveUp
    return [table[basis.index(k), width] if k in basis else fmpq() for k in range(width)]

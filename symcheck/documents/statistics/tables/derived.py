"""Columns that follow from other columns, by a formula in the heading or a rule that rows obey."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from heapq import nlargest
from itertools import islice, permutations
from typing import NamedTuple

from flint import fmpq

from symcheck.documents.arithmetic.quantities import Range
from symcheck.documents.claims import Span
from symcheck.documents.statistics.numbers import (
    Number,
    formula_value,
    hull,
    information,
    is_typo,
    point,
    standing_for,
)
from symcheck.documents.statistics.tables.checks import Check, mean, total
from symcheck.documents.statistics.tables.grid import Column, Grid
from symcheck.documents.statistics.tables.totals import is_summary
from symcheck.values.errors import Undefined
from symcheck.values.functions import call
from symcheck.values.scalars import Scalar

MAX_COLUMNS = 20
"""With more, no rule is inferred."""
_NEIGHBOURS = 5
_FLOAT_BITS = 900
_EXACT_REACH = 1e-9
_CODE = "wrong-cell"
_TO_CONFIRM, _TO_REFUTE, _TO_REFUTE_ANYTHING = 4.0, 5.0, 8.0
"""Digits of agreement. The second refutes only what looks like a typo."""
_WORTH_OF_A_HEADING = 2.5
_ROUGHLY = fmpq(1, 6)

_SHARE = r"%|per ?cent|pct|proportion|relative|rel\.|share|fraction|rate|prob|posterior|risk|^ˆ?p\b"
_CUMULATIVE = r"cum|≤|cdf|^(?-i:F) ?[(_]|running"
_DIFFERENCE = r"diff|change|resid|error|gain|Δ|deviation|^[de](?:_i)?$|\w ?- ?[¯μE]"
_HAS_OPERATION = re.compile(r"[-+*/×·^√|(\\]|^\w\w$|_\w\w")
_SUBTRACTS = re.compile(r"\w ?- ?[¯μE]|deviation", re.I)
_COUNT_IN_HEADING = re.compile(r"\b[nN]=([0-9][0-9,]{0,11})")


class _Rule(NamedTuple):
    formula: str
    """With {0} and {1} for the headings of its inputs."""
    function: Callable[..., Scalar]
    hint: str = ""
    """Words in a heading that suggest it."""


def _real(name: str, x: Scalar) -> Scalar:
    return getattr(math, name)(x) if isinstance(x, float) else call(name, [x])


_OF_ONE = [
    _Rule("{0}^2", lambda a: a * a, r"squared?\b|\^2|variance"),
    _Rule("√{0}", lambda a: _real("sqrt", a), r"√|root|\bsd\b|deviation"),
    _Rule("100 × {0}", lambda a: 100 * a, _SHARE),
    _Rule("1 − {0}", lambda a: 1 - a),
    _Rule("100 − {0}", lambda a: 100 - a),
    _Rule("1/{0}", lambda a: 1 / a),
    _Rule("|{0}|", abs, r"absolute|\|"),
    _Rule("exp({0})", lambda a: _real("exp", a), r"exp|odds|\b[ORH]R\b"),
    _Rule("ln({0})", lambda a: _real("log", a), r"\\?l(?:n|og)"),
]
_OF_TWO = [
    _Rule("{0} + {1}", total, r"total|\bsum\b"),
    _Rule("{0} − {1}", lambda a, b: a - b, _DIFFERENCE),
    _Rule("{0} × {1}", lambda a, b: a * b, r"product|joint|total|×|·"),
    _Rule("{0}/{1}", lambda a, b: a / b, rf"ratio|\bper\b|/|mean|average|{_SHARE}"),
    _Rule("100 × {0}/{1}", lambda a, b: 100 * a / b, _SHARE),
    _Rule("{0}/({0} + {1})", lambda a, b: a / (a + b), _SHARE),
    _Rule("100 × {0}/({0} + {1})", lambda a, b: 100 * a / (a + b), _SHARE),
    _Rule("100 × ({0} − {1})/{1}", lambda a, b: 100 * (a - b) / b, r"change|growth|increase"),
    _Rule("({0} + {1})/2", lambda a, b: (a + b) / 2, r"mid|mean|average"),
    _Rule("|{0} − {1}|", lambda a, b: abs(a - b), _DIFFERENCE),
    _Rule("({0} − {1})^2", lambda a, b: (a - b) ** 2, r"squared|\^2"),
    _Rule("({0} − {1})^2/{1}", lambda a, b: (a - b) ** 2 / b, r"χ|chi|contrib|\^2"),
    _Rule("{0}^2 × {1}", lambda a, b: a * a * b, r"\^2"),
    _Rule("{0}/√{1}", lambda a, b: a / _real("sqrt", b), r"\bs\.?e\.?m?\b|error"),
]
_SHARES = [rule._replace(hint=_SHARE) for rule in _OF_TWO[3:5]]
_DEVIATIONS = [_OF_TWO[1], _OF_TWO[10]]
_MULTIPLE = _OF_TWO[2]._replace(hint=rf"{_SHARE}|expected")
_VALUE = _Rule("{0}", total)
_RUNNING = _Rule("the running total of {0}", total, _CUMULATIVE)


class _Series:
    """One input of a rule, or its result, in each row."""

    def __init__(self, name: str, numbers: Mapping[int, Number]) -> None:
        self.name = name
        self.numbers = {row: number for row, number in numbers.items() if not number.bound}
        small = {r: n for r, n in self.numbers.items() if n.range.high.height_bits() < _FLOAT_BITS}
        self.values = {row: float(number.value) for row, number in small.items()}
        self.reaches = {row: float(number.step) / 2 for row, number in small.items()}


class _Proposal(NamedTuple):
    rule: _Rule
    inputs: tuple[_Series, ...]
    credit: float = 0.0
    """Digits of evidence that it has besides its rows, or that it costs."""


class Derived:
    def __init__(self, grid: Grid, explained: Collection[Span]) -> None:
        """No rule is sought for a column whose cells are all `explained` already."""
        self._grid, self._explained = grid, explained
        self._summaries = {i for i, label in enumerate(grid.labels) if is_summary(label)}
        self._columns = grid.columns if len(grid.columns) <= MAX_COLUMNS else []
        self._series = [_Series(self._name(column), column.numbers) for column in self._columns]

    def _name(self, column: Column) -> str:
        line = f"{'row' if self._grid.is_transposed else 'column'} {column.place + 1}"
        return f"[{column.heading if 0 < len(column.heading) <= 30 else line}]"

    def checks(self) -> Iterator[Check]:
        for index, column in enumerate(self._columns):
            rows = [row for row in self._series[index].values if row not in self._summaries]
            if column.is_formula or all(column.numbers[r].span in self._explained for r in rows):
                continue
            outcomes = [self._tried(index, rows, each) for each in self._from_heading(index)]
            if index and not any(outcomes):
                outcomes = [
                    self._tried(index, rows, proposal)
                    for proposal in self._proposals(index, rows)
                    if (digits := _digits_of_agreement(proposal, self._series[index], rows)) > 0
                    if digits
                    + proposal.credit
                    + _WORTH_OF_A_HEADING * self._is_hinted(index, proposal.rule)
                    >= _TO_CONFIRM
                ]
            yield from max(filter(None, outcomes), key=lambda o: o[0], default=((), []))[1]

    def _is_hinted(self, index: int, rule: _Rule) -> bool:
        column = self._columns[index]
        heading = column.heading + "%" * next(iter(column.numbers.values())).is_percent
        return bool(rule.hint and re.search(rule.hint, heading, re.I))

    def _from_heading(self, index: int) -> Iterator[_Proposal]:
        """A heading that is a formula in the headings of other columns, or in their symbols."""
        heading = self._columns[index].heading
        if len(heading) > 80 or not _HAS_OPERATION.search(heading):
            return
        others = {
            alias: series
            for column, series in zip(self._columns, self._series, strict=True)
            if series is not self._series[index]
            for alias in _aliases(column.heading)
        }
        pattern = "|".join(map(re.escape, sorted(others, key=len, reverse=True)))
        for formula in _aliases(heading) if others else ():
            pieces = re.split(rf"(\\[a-z]+|{pattern})", formula)
            used = list(dict.fromkeys(piece for piece in pieces if piece in others))
            rest = "".join(piece for piece in pieces if piece not in others and piece[:1] != "\\")
            if 0 < len(used) <= 4 and formula not in others and not re.search(r"[^\W\de]", rest):
                text = formula.replace("{", "{{").replace("}", "}}")
                rule = _Rule(text, partial(_heading_value, pieces, used))
                yield _Proposal(rule, tuple(others[alias] for alias in used), _TO_CONFIRM)

    def _proposals(self, index: int, rows: list[int]) -> Iterator[_Proposal]:
        series, nearest = self._series, max(index - _NEIGHBOURS, 0)
        earlier = [*range(min(2, nearest)), *range(nearest, index)]
        for source in earlier:
            yield from (_Proposal(rule, (series[source],)) for rule in _OF_ONE)
            yield from self._from_whole_column(source, series[index], rows)
            if self._columns[source].is_formula:
                yield _Proposal(_VALUE, (series[source],), _TO_CONFIRM)
        for pair in permutations((series[source] for source in earlier), 2):
            yield from (_Proposal(rule, pair) for rule in _OF_TWO)
        for length in range(3, index + 1):
            run, cells = tuple(series[index - length : index]), f"the {length} cells before it"
            yield _Proposal(_Rule(f"the sum of {cells}", total, r"total|\bsum"), run)
            yield _Proposal(_Rule(f"the mean of {cells}", mean, "mean|average"), run)
        for later in series[index + 1 :]:
            yield _Proposal(_SHARES[1], (series[index - 1], later), -1.0)

    def _from_whole_column(
        self, index: int, target: _Series, rows: list[int]
    ) -> Iterator[_Proposal]:
        """Shares, running totals, deviations from the mean, and a constant factor or shift."""
        source = self._series[index]
        paired = [row for row in rows if row in source.values]
        if len(paired) < 2:
            return
        numbers = tuple(source.numbers[row] for row in paired)
        summed = Check(numbers[0], numbers, total, "", "").values
        assert summed

        def constant(number: Number) -> tuple[_Series, _Series]:
            return source, _Series(number.text, dict.fromkeys(target.numbers, number))

        wholes = [standing_for(summed, numbers[0])]
        wholes += [source.numbers[row] for row in self._summaries & source.numbers.keys()][:3]
        for count in _COUNT_IN_HEADING.findall(
            " ".join(self._grid.headings[self._columns[index].place])
        ):
            wholes.append(standing_for(point(fmpq(int(count.replace(",", "")))), numbers[0]))
        for inputs in map(constant, wholes):
            yield from (_Proposal(rule, inputs) for rule in _SHARES)
        centre = Range.around(summed.middle / len(numbers), numbers[0].step / 2)
        inputs = constant(standing_for(centre, numbers[0]))
        yield from (_Proposal(rule, inputs) for rule in _DEVIATIONS)
        before = [standing_for(point(fmpq(0)), numbers[0]), *(target.numbers[row] for row in rows)]
        previous = _Series("", dict(zip(rows, before, strict=False)))
        is_named = re.search(_CUMULATIVE, target.name[1:], re.I)
        yield _Proposal(_RUNNING, (source, previous), _WORTH_OF_A_HEADING if is_named else 0.0)
        # The rows with the largest values give a constant most exactly.
        for row in nlargest(2, paired, key=lambda row: abs(source.values[row])):
            pair = target.numbers[row], source.numbers[row]
            ratio, shift = (
                Check(pair[0], pair[::k], _OF_TWO[i].function, "", "") for i, k in ((3, 1), (1, -1))
            )
            if len(paired) > 3 and ratio.value and abs(ratio.value - 1) > _ROUGHLY:
                yield from self._with_constant(_MULTIPLE, ratio, constant)
            if shift.value and _SUBTRACTS.search(target.name):
                yield from self._with_constant(_OF_TWO[1], shift, constant)

    @staticmethod
    def _with_constant(
        rule: _Rule, found: Check, inputs: Callable[[Number], tuple[_Series, _Series]]
    ) -> Iterator[_Proposal]:
        """The row that gave the constant is no evidence for it."""
        if bounds := found.values:
            constant = standing_for(bounds, found.target)
            cost = information(bounds, found.target, found.target.value) + 1
            yield _Proposal(rule, inputs(constant), -cost)

    def _tried(
        self, index: int, rows: list[int], proposal: _Proposal
    ) -> tuple[tuple[int, float], list[Check]] | None:
        """If the rows bear a rule out: how well, and its checks."""
        rule, inputs, credit = proposal
        # What a total may add up is for `totals` to say.
        if rule.function is total and is_summary(self._columns[index].heading):
            return None
        what = rule.formula.format(*(series.name for series in inputs))
        checks = {
            row: Check(cell, tuple(s.numbers[row] for s in inputs), rule.function, what, _CODE)
            for row, cell in self._series[index].numbers.items()
            if all(row in series.numbers for series in inputs)
        }
        body = [checks[row] for row in rows if row in checks and checks[row].value is not None]
        holding = [check for check in body if check.holds]
        failing = [check for check in body if not check.fit]
        # Whole numbers may be roundings, unless all other rows show that they are not.
        if rule is not _RUNNING and (len(failing) > 1 or any(c.target.is_whole for c in failing)):
            failing = [c for c in failing if not replace(c, has_rounded_wholes=True).fit]
        is_named = credit >= _TO_CONFIRM
        is_hinted = self._is_hinted(index, rule)
        evidence = _evidence(holding, rule is _VALUE) + credit + _WORTH_OF_A_HEADING * is_hinted
        if evidence < _TO_CONFIRM or len(holding) < 2 - (
            is_hinted or (is_named and rule is not _VALUE)
        ):
            return None
        # One wrong cell breaks a running total twice.
        allowed = max(len(holding) // 10, 1) + (rule is _RUNNING)
        if len(failing) > min(allowed, len(holding)) or len(holding + failing) < len(body) * 0.8:
            return None
        # Near misses show that a rule which nothing names is only an approximation.
        is_suggested = is_named or is_hinted
        if not is_suggested and len(body) - len(holding) > allowed:
            return None
        found = [check for check in checks.values() if check.holds]
        is_sure = evidence >= _TO_REFUTE and len(holding) >= 3 - is_hinted - 2 * is_named
        is_firm = evidence >= max(_TO_REFUTE_ANYTHING, len(holding)) and rule is not _MULTIPLE
        is_firm |= is_suggested
        for check in failing:
            failure = _CODE if is_firm or _is_slip(check) else "irregular-cell"
            found.append(replace(check, failure=failure * is_sure, is_named=is_named))
        return (-len(failing), evidence), found


def _heading_value(pieces: list[str], aliases: list[str], *values: Scalar) -> Scalar:
    written = (f"({values[aliases.index(p)]})" if p in aliases else p for p in pieces)
    if (value := formula_value("0+" + "".join(written))) is None:
        raise Undefined("the heading has no value in this row")
    return value


def _digits_of_agreement(proposal: _Proposal, target: _Series, rows: list[int]) -> float:
    """A generous estimate in floating point, which spares nearly every rule the exact test."""
    function, hits, misses, digits = proposal.rule.function, 0, 0, 0.0
    for row in rows:
        try:
            values = [series.values[row] for series in proposal.inputs]
            printed, reach = target.values[row], target.reaches[row] or _EXACT_REACH
            value = function(*values)
            error = abs(value - printed) - 1.001 * reach
            if 0 < error < max(abs(value), abs(printed)) / 2:
                for k, series in enumerate(proposal.inputs):
                    moved = (*values[:k], values[k] + series.reaches[row], *values[k + 1 :])
                    error -= (
                        0 if series.numbers[row].is_whole else 1.5 * abs(function(*moved) - value)
                    )
        except KeyError:
            continue
        except (ArithmeticError, ValueError):
            error = 1.0
        if error <= 0:
            hits += 1
            digits += math.log10(max(abs(printed) / (2 * reach), 1))
        elif (misses := misses + 1) > 1 + (hits + 5) // 6 + (proposal.rule is _RUNNING):
            return -math.inf
    return digits if hits >= max(misses, 1) else -math.inf


def _aliases(heading: str) -> list[str]:
    """A heading whole, and the symbol or formula in it: "Observed (O)", "d = x − y"."""
    parts = [heading, *re.split(r"[:,]|=(?![^()]*\))", heading)]
    if labelled := re.fullmatch(r"([A-Za-z][a-z .]{3,}) ?\((.+)\)|[A-Za-z ]{4,} (\S+)", heading):
        parts += filter(None, labelled.groups())
    return list(dict.fromkeys(filter(None, (part.replace(" ", "") for part in parts))))


def _is_slip(check: Check) -> bool:
    return check.target.digits > 1 and is_typo(check.value, check.target)


def _evidence(holding: list[Check], may_copy: bool) -> float:
    """Digits of agreement, from the rows that differ and in which the rule does some work."""
    if not holding:
        return 0.0
    extent = hull(point(check.target.value) for check in holding)
    scale = extent.high - extent.low
    distinct = {tuple(cell.value for cell in check.cells): check for check in islice(holding, 200)}
    return sum(
        information(check.values, check.target, min(scale or size, size))
        for values, check in distinct.items()
        if check.values and (size := abs(values[0]))
        if may_copy or not any(not v or abs(v - values[0]) <= check.target.step for v in values[1:])
    )

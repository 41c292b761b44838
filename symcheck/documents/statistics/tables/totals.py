"""Rows that sum or summarise the rows above them: totals, margins, means and the like."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median

from flint import fmpq

from symcheck.documents.statistics.numbers import Number, information, is_near, is_typo
from symcheck.documents.statistics.tables.checks import Check, mean, total
from symcheck.documents.statistics.tables.grid import Grid
from symcheck.values.functions import call
from symcheck.values.scalars import Scalar

_MOST_STARTS = 8
_MOST_SUBTOTALS = 50
_MOST_GUESSES = 16
"""Rows other than named totals that are tried against all the rows above them."""
_TO_CONFIRM, _TO_REFUTE = 2.0, 3.0
"""The digits of agreement that it takes to infer an unnamed total, and to find fault with one."""

_WORTH_OF_A_HINT = 2.0

_TOTAL = re.compile(
    r"(?:(?:row|col\.?|column|grand|sub|overall|marginal)[- ]?)?(?:totals?|sums?|Σ|gesamt|summe)"
    r"(?: [nN]| counts?| number)?:?(?: ?\([^()]*\))?",
    re.I,
)
_MAY_BE_TOTAL = re.compile(
    r"total|\bsum\b(?! (?:of )?sq)|^Σ.{0,6}$"
    r"|^(?:all|both|overall|combined)\b|margin|^(?:\\I)?(?:[pf]_?\w|P|Pr) ?\(",
    re.I,
)
_NOT_ADDITIVE = re.compile(
    r"mean|average|avg|median|^[stzfp]$|\b(?:sd|se|ms|min|max|per|age|ratio|rate|price|index)\b|std"
    r"|\bdev\b|deviation|\berr|\bvar(?:iance)?\b|cumul|\bcum\b|value|pr\(>|¯|[μση]|≤",
    re.I,
)
_NO_ADDEND = re.compile(r"%|per ?cent|proportion|share|\b(?:rate|ratio|mean|sd|se)\b", re.I)
_INCOMPLETE = re.compile(
    r"missing|not (?:shown|listed|included|sum|add)|n't (?:sum|add)|omitted|more than one"
    r"|multiple (?:resp|answ|choice)|all that apply|overlap|type.(?:II|[23])|unbalanced"
    r"|not mutually exclusive|total includes|\btop (?:\d|five|ten)",
    re.I,
)
_ROUNDED = re.compile(r"round|thousand|million|billion|expected|weighted|¤|'000", re.I)
_SUMS_OF_SQUARES = re.compile(r"\bSS|sums? (?:of )?sq", re.I)


def _variance(lost: int) -> Callable[..., Scalar]:
    def variance(*values: Scalar) -> Scalar:
        centre = mean(*values)
        return total(*((value - centre) ** 2 for value in values)) / (len(values) - lost)

    return variance


def _deviation(lost: int) -> Callable[..., Scalar]:
    return lambda *values: call("sqrt", [_variance(lost)(*values)])


_SUMMARIES: list[tuple[str, str, tuple[Callable[..., Scalar], ...]]] = [
    ("mean", r"mean|average|avg\.?|¯\w|M", (mean,)),
    ("median", "median", (lambda *values: median(values),)),
    ("standard deviation", r"s|s\.?d\.?|st(?:andar)?d?\.? ?dev\S*", (_deviation(1), _deviation(0))),
    ("variance", r"var(?:iance)?|s\^2", (_variance(1), _variance(0))),
]
_SUMMARY = re.compile(
    "(?:sample |group |column |row )?(?:{}):?(?: \\(.*\\))?".format(
        "|".join(f"({pattern})" for _, pattern, _ in _SUMMARIES)
    ),
    re.I,
)


def is_summary(label: str) -> bool:
    """Whether a row with this label is made from other rows, rather than one of them."""
    return bool(
        _SUMMARY.fullmatch(label) or re.match(r"(?i)(?:\w+ ?)?totals?\b|sum\b|Σ|all\b", label)
    )


class Totals:
    """`remarks` is the text of the table and around it."""

    def __init__(self, grid: Grid, remarks: str) -> None:
        self._grid = grid
        self._is_incomplete = bool(_INCOMPLETE.search(remarks))
        self._filled = [i for i, row in enumerate(grid.rows) if any(cell.number for cell in row)]
        self._named = {i for i in self._filled if self._is_named(i)}
        headings = (cell.text for row in grid.rows for cell in row if not cell.number)
        self._has_roundings = bool(_ROUNDED.search(remarks)) or any(
            map(_NO_ADDEND.search, headings)
        )
        self._where = "beside it" if grid.is_transposed else "above"

    def _is_named(self, row: int) -> bool:
        cells = self._grid.rows[row]
        words = (re.sub(r" ?(?:\^.*|†.*)", "", cell.text) for cell in cells if not cell.number)
        return any(_TOTAL.fullmatch(text) for text, _ in zip(words, range(3), strict=False))

    def checks(self) -> Iterator[Check]:
        grid, above = self._grid, list[int]()
        subtotals: list[int] = []
        guesses = 0
        for row in self._filled:
            if summary := _SUMMARY.fullmatch(grid.labels[row]):
                if (guesses := guesses + 1) <= _MOST_GUESSES:
                    yield from self._summary(row, above, (summary.lastindex or 1) - 1)
                continue
            is_hinted = bool(_MAY_BE_TOTAL.search(grid.full_labels[row])) and row not in self._named
            guesses += is_hinted
            found: list[Check] = []
            if (
                row in self._named
                or row == self._filled[-1]
                or (is_hinted and guesses <= _MOST_GUESSES)
            ):
                blocks = list(self._blocks(above, subtotals[-_MOST_SUBTOTALS:]))
                if row in self._named and len(above) < 2 and not subtotals:
                    rest = [i for i in self._filled if i > row]
                    blocks = [] if self._named.intersection(rest) else [rest]
                found = self._sum(row, blocks, is_hinted)
                yield from found
            if found or row in self._named:
                subtotals.append(row)
                above = above if self._is_repeated(row, above) else []
            else:
                above.append(row)

    def _is_repeated(self, row: int, above: list[int]) -> bool:
        """Whether labels take turns, as n, %, n, %, so that another total is still to come."""
        labels = self._grid.labels
        return len(above) > 3 and labels[above[-2]] == labels[row] != labels[above[-1]]

    def _blocks(self, above: list[int], subtotals: list[int]) -> Iterator[list[int]]:
        """The sets of rows that a total may add up, likeliest first."""
        grid = self._grid
        starts = [
            k
            for k, row in enumerate(above)
            if k == 0
            or row in grid.rules
            or row > above[k - 1] + 1
            or (k <= 2 and (above[k - 1] == 0 or not grid.labels[above[k - 1]]))
            or (k == 1 and self._is_index(above[0]))
        ]
        for start in starts[:_MOST_STARTS]:
            yield above[start:]
        # A line of shares or means may stand among the counts.
        counts = [row for row in above if not _NO_ADDEND.search(grid.labels[row])]
        if 1 < len(counts) < len(above):
            yield from (counts[start:] for start in starts[:3])
        for stride in (2, 3) if len(above) > 3 else ():
            yield from (above[start::stride] for start in range(stride + 1))
        if subtotals:
            yield from (subtotals + above, subtotals[-1:] + above, subtotals[-2:])

    def _is_index(self, row: int) -> bool:
        """Whether a line of whole numbers rises, as years, doses and serial numbers do."""
        numbers = [cell.number for cell in self._grid.rows[row] if cell.number]
        values = [number.value for number in numbers if number.is_whole]
        return len(values) == len(numbers) > 1 and values == sorted(set(values))

    def _addends(self, rows: list[int], column: int) -> tuple[Number, ...]:
        """Nothing, if a cell among them is neither a number nor blank."""
        cells = [self._grid.rows[row][column] for row in rows]
        numbers = tuple(cell.number for cell in cells if cell.number and not cell.number.bound)
        return numbers if len(numbers) == sum(not cell.is_blank for cell in cells) else ()

    def _candidates(
        self, row: int, rows: list[int], function: Callable[..., Scalar], name: str
    ) -> dict[int, Check]:
        found = {}
        for column, cell in enumerate(self._grid.rows[row]):
            if cell.number and not cell.is_formula and (addends := self._addends(rows, column)):
                what = f"the {name} of the {len(addends)} cells {self._where}"
                if len(addends) > 1:
                    found[column] = Check(cell.number, addends, function, what, "wrong-total")
        return found

    def _sum(self, row: int, blocks: list[list[int]], is_hinted: bool) -> list[Check]:
        options = [(rows, self._candidates(row, rows, total, "sum")) for rows in blocks]
        if not options:
            return []
        rows, checks = max(options, key=lambda option: _agreement(option[1]))
        holding = [check for check in checks.values() if check.holds]
        evidence = sum(map(_evidence, holding)) + _WORTH_OF_A_HINT * is_hinted
        is_named = row in self._named
        if not is_named and (evidence < _TO_CONFIRM or len(holding) < 2 - (evidence > 4)):
            return []
        others = {j: c for j, c in checks.items() if not c.holds and self._should_add_up(j, c)}
        if not is_named and len(others) >= len(holding):
            return []
        found = [*holding, *self._pooled_means(checks)]
        # Even a sum that need not hold may bear out another that fails.
        found += [c for j, c in checks.items() if is_named and not c.fit and j not in others]
        # Rows that are left out, or that a footnote speaks of, make any total right.
        between = self._grid.rows[min(rows, default=row) : row]
        if any("…" in cell.text for cells in between for cell in cells) or any(
            cell.is_noted for cell in self._grid.rows[row]
        ):
            return found
        for column, check in others.items():
            if self._may_be_rounded(check) and replace(check, has_rounded_wholes=True).holds:
                found.append(replace(check, has_rounded_wholes=True))
            elif is_named or (len(others) == 1 and evidence >= _TO_REFUTE):
                failure = self._failure(column, check, len(holding), len(others))
                if failure and not (is_named or is_hinted or len(holding) > 2):
                    failure = "irregular-cell"
                found.append(replace(check, failure=failure, is_named=is_named))
            else:
                found.append(check)
        return found

    def _should_add_up(self, column: int, check: Check) -> bool:
        """Not if it is a mean or a rate, by its heading or since it lies among the addends."""
        values = [number.value for number in check.inputs]
        is_among = min(values) <= check.target.value <= max(values) and min(values) >= 0
        heading = " ".join(self._grid.headings[column][-1:])
        # Percentages of either sign are changes, not shares.
        is_among |= min(values) < 0 and ("%" in heading or check.target.is_percent)
        is_shifted = check.target.digits > 1 and check.target.value * 10 == check.value
        return is_shifted or not (is_among or _NOT_ADDITIVE.search(heading))

    def _may_be_rounded(self, check: Check) -> bool:
        is_said = check.target.value == 100 or self._has_roundings
        return is_said and all(number.step >= 1 for number in check.inputs)

    def _failure(self, column: int, check: Check, holding: int, failing: int) -> str:
        value, target = check.value, check.target
        if self._is_incomplete or failing > max(holding, 1):
            return ""
        # Sums of squares add up only in a balanced design, or with one factor.
        if _SUMS_OF_SQUARES.search(" ".join(self._grid.headings[column])) and len(check.inputs) > 2:
            return ""
        # Addends with more decimals than their total are of different kinds.
        if not holding and target.is_whole and len({n.is_whole for n in check.inputs}) > 1:
            return ""
        is_slip = is_typo(value, target) or any(
            abs(value - target.value) == abs(addend.value) or is_typo(check.repair(addend), addend)
            for addend in check.inputs
        )
        if is_slip or (holding and is_near(value, target)) or holding > 2 * failing:
            return check.code
        if not is_near(value, target, fmpq(1, 10)):
            return ""
        # A count that is a little too large may include cases that no row shows.
        return "unbalanced-total" if target.is_whole and target.value > value else check.code

    def _pooled_means(self, checks: dict[int, Check]) -> Iterator[Check]:
        """A total row may hold the mean of a column, weighted by a column of counts."""
        counts = next((c for c in checks.values() if c.holds and c.target.is_whole), None)
        for check in checks.values() if counts and counts.value else ():
            assert counts
            if not check.holds and len(check.inputs) == len(counts.inputs):
                weights = [count.value / counts.value for count in counts.inputs]

                def pooled(*values: Scalar, weights: list[Scalar] = weights) -> Scalar:
                    return total(*(w * value for w, value in zip(weights, values, strict=True)))

                weighted = replace(
                    check, function=pooled, what=f"the pooled mean of the cells {self._where}"
                )
                if weighted.holds and _evidence(weighted) > 1:
                    yield weighted

    def _summary(self, row: int, above: list[int], kind: int) -> Iterator[Check]:
        name, _, functions = _SUMMARIES[kind]
        options = (
            self._candidates(row, rows, function, name)
            for rows, _ in zip(self._blocks(above, []), range(3), strict=False)
            for function in functions
        )
        checks = max(options, key=_agreement, default={}).values()
        holding = [check for check in checks if check.holds]
        if sum(map(_evidence, holding)) >= _TO_CONFIRM - 1:
            is_alone = len(holding) == len(checks) - 1 and len(holding) > 1
            for check in checks:
                is_slip = is_alone and not check.holds and is_near(check.value, check.target)
                yield replace(check, failure=check.code if is_slip else "")


def _evidence(check: Check) -> float:
    """Digits of agreement. A sum of zeros and one number shows nothing."""
    if check.values is None or sum(bool(number.value) for number in check.inputs) < 2:
        return 0.0
    # A sum of twelfths could be any number of twelfths, even if it is printed as 1/3.
    step = check.target.step or fmpq(1, max(cell.value.q for cell in check.cells))
    return information(check.values, check.target._replace(step=step), check.target.value)


def _agreement(checks: dict[int, Check]) -> tuple[int, int]:
    """How many hold, and how many nearly do."""
    valued = [check for check in checks.values() if check.value is not None]
    near = (is_near(c.value, c.target, fmpq(1, 4)) or is_typo(c.value, c.target) for c in valued)
    return sum(check.holds for check in valued), sum(near)

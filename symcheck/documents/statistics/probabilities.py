"""Probabilities of the named laws, such as P(Z > 1.96) = 0.025 or a binomial tail."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from flint import fmpq

from symcheck.documents.arithmetic.comparison import rank
from symcheck.documents.arithmetic.exemptions import EMPIRICAL_RULE
from symcheck.documents.arithmetic.quantities import Range
from symcheck.documents.claims import Claim, Ruling
from symcheck.documents.statistics.named_laws import Variable, approximations, variable_named
from symcheck.documents.statistics.numbers import (
    Number,
    as_printed,
    complement,
    fit,
    fits,
    formula_value,
    hull,
    is_almost,
    is_typo,
    point,
    ruling_on,
    scaled,
)
from symcheck.documents.statistics.passage import BRACKETED, RESULT, Passage
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.functions import call
from symcheck.values.laws import LAWS, Distribution
from symcheck.values.scalars import HALF, ONE, ZERO, Scalar

_PROBABILITY = re.compile(
    r"(?:(?<![-+*/×·^)\w\\])(?<![-+*/] )(?<![0-9A-Z]\) )(?P<factor>1 ?- ?|2[×·* ]?)?)"
    rf"(?:\\I?)?(?:P|[Pp]r|Prob|ℙ) ?(?P<event>{BRACKETED}|\[[^\[\]]{{1,80}}\])"
    rf"(?=(?P<relation>[=≈]){RESULT})"
)
_ORDER = re.compile(r"([<>≤≥=])")
_FLIPPED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤", "=": "="}
_VARIABLE = re.compile(r"(\|?)(¯?[A-Za-zχ](?:\^2)?(?:_\{[^{}]+\}|_\w+|\([0-9, ]+\))?(?:\^2)?)\1")
_APPROXIMATE = re.compile(r"approx|continuity|normal curve|central limit|\bCLT\b", re.I)
_SIMULATED = re.compile(r"simulat|monte.carlo|empirical(?! rule)|markov|chebyshev", re.I)
_HUNDREDTH = fmpq(1, 100)


class _Limit(NamedTuple):
    value: Scalar
    is_included: bool
    reach: Scalar
    """How far it may lie from its value, if that is a rounding."""


class _Event(NamedTuple):
    """That a variable lies between two limits, or else outside them."""

    name: str
    lower: _Limit | None
    upper: _Limit | None
    is_outside: bool = False


def claims(passage: Passage) -> Iterator[Claim]:
    by_result: dict[int, list[Claim]] = {}
    for match in _PROBABILITY.finditer(passage.text):
        event = _event(match["event"][1:-1])
        variable = event and variable_named(event.name, passage, match.start())
        if not (event and variable):
            continue
        with suppress(Undecided, Undefined):
            if ruling := _ruling(passage, match, event, variable):
                end, law = match.end("result"), ("law", variable.description)
                by_result.setdefault(end, []).append(passage.claim(match.start(), end, ruling, law))
    for found in by_result.values():
        yield min(found, key=lambda claim: rank(claim.ruling))


def _event(text: str) -> _Event | None:
    parts = [part.strip() for part in _ORDER.split(text)]
    if len(parts) == 3 and not _VARIABLE.fullmatch(parts[0]):
        parts = [parts[2], _FLIPPED[parts[1]], parts[0]]
    if len(parts) == 5 and parts[1] in ">≥":
        parts = [_FLIPPED.get(part, part) for part in reversed(parts)]
    variable = len(parts) in (3, 5) and _VARIABLE.fullmatch(parts[-3])
    if not variable or not (last := _limit(parts[-1], parts[-2])):
        return None
    name, relation = variable[2], parts[-2]
    if len(parts) == 5:
        first = _limit(parts[0], parts[1])
        is_between = first and not variable[1] and parts[1] in "<≤" and relation in "<≤"
        return _Event(name, first, last) if is_between else None
    if variable[1]:
        is_outside = relation in ">≥"
        last = last._replace(is_included=last.is_included != is_outside)
        return _Event(name, last._replace(value=-last.value), last, is_outside)
    return _Event(name, None if relation in "<≤" else last, None if relation in ">≥" else last)


def _limit(text: str, relation: str) -> _Limit | None:
    value = None if "%" in text else formula_value(text)
    if value is None:
        return None
    decimals = re.fullmatch(r"-? ?[0-9]*\.([0-9]+)", text)
    least = 1 if abs(value) >= 10 else 2  # 1.5 is mostly exact, and 17.3 rounded.
    reach = HALF / 10 ** max(len(decimals[1]), least) if decimals else ZERO
    return _Limit(value, relation in "≤≥=", reach)


def _below(law: Distribution, limit: Scalar, is_included: bool) -> Scalar:
    return law.cdf(limit) - (law.density(limit) if law.law.is_discrete and not is_included else 0)


def _probability(law: Distribution, event: _Event, widening: Scalar = ZERO) -> Range:
    """With each limit moved outwards by so many times its reach."""
    lower, upper = event.lower, event.upper
    widening = ZERO if law.law.is_discrete else widening
    inside = _below(law, upper.value + widening * upper.reach, upper.is_included) if upper else ONE
    if lower:
        inside -= _below(law, lower.value - widening * lower.reach, not lower.is_included)
    return complement(point(inside)) if event.is_outside else point(inside)


def _allowed(law: Distribution, event: _Event) -> Iterator[Range]:
    """The probability with rounded limits, and for a normal law as printed tables give it."""
    yield hull(_probability(law, event, fmpq(side)) for side in (-1, 1))
    if law.law is not LAWS["Normal"]:
        return
    mean, sd = law.parameters[0], call("sqrt", law.parameters[1:])
    limits = [limit and limit._replace(reach=point(sd).high * _HUNDREDTH) for limit in event[1:3]]
    scores = [point((limit.value - mean) / sd).middle for limit in limits if limit]
    if any((score / _HUNDREDTH).q != 1 for score in scores):
        moved = event._replace(lower=limits[0], upper=limits[1])
        yield hull(_probability(law, moved, side * HALF) for side in (-1, 1))
    exact = _probability(law, event)
    if len(scores) == 2:
        yield Range.around(exact.middle, fmpq(1, 10**4))
    if all(abs(score) in EMPIRICAL_RULE or not score for score in scores):
        tails = [EMPIRICAL_RULE.get(abs(score), HALF) for score in scores]
        below = [tail if score < 0 else 1 - tail for score, tail in zip(scores, tails, strict=True)]
        inside = point((below[-1] if event.upper else ONE) - (below[0] if event.lower else ZERO))
        yield complement(inside) if event.is_outside else inside


def _corrected(event: _Event) -> _Event:
    """With a continuity correction."""
    lower, upper = (
        limit and limit._replace(value=limit.value + side * (HALF if limit.is_included else -HALF))
        for limit, side in ((event.lower, -1), (event.upper, 1))
    )
    return event._replace(lower=lower, upper=upper)


def _is_slip(
    law: Distribution, event: _Event, number: Number, printed: Callable[[Range], Range]
) -> bool:
    """Whether a number is mistyped, or is for the opposite event, or takes an end the wrong way."""
    ends = [
        (limit, limit._replace(is_included=not limit.is_included)) if limit else (None,)
        for limit in (event.lower, event.upper)
    ]
    similar = [_probability(law, event._replace(lower=a, upper=b)) for a, b in product(*ends)]
    values = map(printed, (*similar, *map(complement, similar)))
    is_mistyped = number.digits > 2 and is_typo(printed(similar[0]).middle, number)
    return is_mistyped or (number.digits > 1 and any(fits(value, number) for value in values))


def _ruling(
    passage: Passage, match: re.Match[str], event: _Event, variable: Variable
) -> Ruling | None:
    number: Number = passage.number(match)
    if number.is_whole and number.value not in (0, 1):
        return None
    if number.is_whole:  # 0 and 1 stand only for what is within half a per cent of them.
        number = number._replace(step=_HUNDREDTH)
    factor = (match["factor"] or "")[:1]

    def printed(probability: Range) -> Range:
        if factor:
            probability = complement(probability) if factor == "1" else scaled(probability, 2)
        return as_printed(probability, number)

    what = f"for {variable.description}, {match[0]}"
    laws = variable.laws
    for law in laws:
        if any(fits(printed(values), number) for values in _allowed(law, event)):
            return ruling_on("rounded", what, printed(_probability(law, event)).middle, number)
    exact = min(
        (printed(_probability(law, event)) for law in laws),
        key=lambda values: abs(values.middle - number.value),
    )
    span = passage.origin(match.start(), match.end("result"))
    is_rough = "≈" in passage.text[match.end() : match.start("result")]
    is_rough = is_rough or passage.document.mentions_near(_APPROXIMATE, span, 600, 200)
    for name, law in (pair for each in laws for pair in approximations(each)):
        for form in (event,) if law.law.is_discrete else (event, _corrected(event)):
            if any(fits(printed(values), number) for values in _allowed(law, form)):
                taken = "rounded" if is_rough else "approximated"
                return ruling_on(taken, what, exact.middle, number, f"; {number.text} is {name}")
    # A Z that nothing declares is taken for a z-score only if it is compared with decimals.
    has_decimals = any(limit and limit.reach for limit in (event.lower, event.upper))
    is_slip = variable.is_likely and any(_is_slip(law, event, number, printed) for law in laws)
    if not (variable.is_certain or is_slip or (variable.is_by_convention and has_decimals)):
        return None
    if passage.document.mentions_near(_SIMULATED, span, 300, 100):
        return Ruling("estimate", "the text speaks of a simulation or a bound")
    code = fit(exact, number)
    tail = min(number.value, (100 if number.is_percent else 1) - number.value)
    if not code and number.digits > 2 and is_almost(exact, number, max(tail, 200 * number.step)):
        code = "rounded-steps"
    if not code and is_rough and number.value in (0, 1):
        return Ruling("estimate", "≈ 0 and ≈ 1 say only that a probability is extreme")
    return ruling_on(code or "wrong-probability", what, exact.middle, number)

"""One share given twice in prose: "12 of 40 (30%)", "22/24 or 0.917", "0.63, or 63%"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from flint import fmpq

from symcheck.documents.arithmetic.quantities import Range
from symcheck.documents.claims import Claim, Ruling
from symcheck.documents.statistics.numbers import (
    DECIMAL,
    END,
    PERCENT,
    START,
    WHOLE,
    as_printed,
    complement,
    fit,
    fits,
    is_near,
    is_typo,
    over_corners,
    point,
    ruling_on,
    scaled,
)
from symcheck.documents.statistics.passage import Passage

_WORDS = r"(?: (?!(?:and|or|to|than|of|in)\b)[a-zA-Z][a-zA-Z'-]{0,20})"
_ABOUT = r"(?:(?:about|approximately|roughly|around|nearly|almost|only|just|some) |[≈∼])"
_SHARE = rf"(?P<about>{_ABOUT})?(?P<share>{DECIMAL}{PERCENT}|0?\.[0-9]{{1,12}})"
_PERCENTAGE = rf"(?P<about>{_ABOUT})?(?P<share>{DECIMAL}{PERCENT})"
_OF = r" (?:out of|of|in)(?: (?:the|these|those|all|our|every|a total of))? "
_COUNTS = rf"(?P<part>{WHOLE})(?:{_WORDS}{{0,2}}{_OF}| ?/ ?)(?P<whole>{WHOLE})"
_OR = r"(?P<link>,? ?\(?(?:or|i\.e\.,?|that is,?|which is|or equivalently,?) )"
_CLOSED = r"(?=\)|[;,] )"
_FIRST = rf"{START}(?<![-+*×·±])(?<![-+*/] )"
_FORMS = [
    rf"{_COUNTS}{_WORDS}{{0,4}} ?\({_PERCENTAGE}{_CLOSED}",
    rf"{_COUNTS}\)?{_WORDS}{{0,2}}{_OR}{_SHARE}{END}",
    rf"(?P<part>{WHOLE}){_WORDS}{{0,2}} ?\({_PERCENTAGE}\){_OF}(?P<whole>{WHOLE}){END}",
    rf"{_PERCENTAGE}{_WORDS}{{0,3}} ?\((?:[nN]=)?{_COUNTS}{_WORDS}{{0,2}}{_CLOSED}",
    rf"(?P<about>)(?P<share>0?\.[0-9]{{2,12}}) \({_COUNTS}\)",
    rf"(?P<loose>[Oo]f|[Aa]mong)(?: the| these| all)? (?P<whole>{WHOLE}){_WORDS}{{0,8}}, (?:only )?"
    rf"(?P<part>{WHOLE}){_WORDS}{{0,4}} ?\({_PERCENTAGE}{_CLOSED}",
]
_PROPORTIONS = [re.compile(_FIRST + form) for form in _FORMS]
_RESTATED = re.compile(
    rf"{_FIRST}(?P<first>{DECIMAL}(?:{PERCENT})?+)(?:{_OR}| (?P<bracket>\())"
    rf"(?P<about>{_ABOUT})?(?P<second>{DECIMAL}(?:{PERCENT})?+)(?(bracket)\)|{END})"
)
_LISTED_BEFORE = re.compile(r"[0-9%](?:,? (?:and|or|to)|,|-) ?$")
"""A list or a range may be restated as a whole: "0.90 and 0.99, i.e. 90% and 99%"."""
_ECHO = re.compile(
    rf"[=≈](?P<first>0?\.[0-9]{{2,12}})(?![0-9])(?:[^0-9=≈]|(?<=[ ¦])[0-9]\. ){{1,60}}?"
    rf"{START}(?P<second>{DECIMAL}{PERCENT})"
)
"""A result, and the next number if that is a percentage."""
_PERCENT_OF = re.compile(
    rf"{_FIRST}(?P<share>{DECIMAL}{PERCENT}) of (?:the )?(?P<whole>¤?{DECIMAL}){_WORDS}?"
    rf"(?:,? (?:is|or|equals|which is|that is,?) |[=≈])(?P<about>{_ABOUT})?"
    rf"(?P<part>¤?{DECIMAL})(?!{PERCENT}){END}"
)
_NOT_THE_PLAIN_SHARE = re.compile(
    r"weight|adjust|missing|valid |respectively|kaplan|standardi", re.I
)


def claims(passage: Passage) -> Iterator[Claim]:
    seen: set[int] = set()
    for pattern in _PROPORTIONS:
        for match in pattern.finditer(passage.text):
            if match.end("share") not in seen:
                seen.add(match.end("share"))
                if ruling := _proportion(passage, match):
                    yield passage.claim(*match.span(), ruling)
    for match in _RESTATED.finditer(passage.text):
        if match.end("second") not in seen and (ruling := _restated(passage, match)):
            yield passage.claim(*match.span(), ruling)
    for match in _ECHO.finditer(passage.text):
        if match.end("second") not in seen and (ruling := _echo(passage, match)):
            yield passage.claim(*match.span("second"), ruling)
    for match in _PERCENT_OF.finditer(passage.text):
        if ruling := _percent_of(passage, match):
            yield passage.claim(*match.span(), ruling)


def _proportion(passage: Passage, match: re.Match[str]) -> Ruling | None:
    part, whole, share = (passage.number(match, name) for name in ("part", "whole", "share"))
    if not 0 <= part.value <= whole.value or whole.value < 2:
        return None
    ratio = point(part.value / whole.value)
    values, what = as_printed(ratio, share), f"{part.text} of {whole.text}"
    code = fit(values, share)
    if code in ("exact", "rounded"):
        return ruling_on(code, what, values.low, share)
    # "1 in 7" and "2 out of 3" put a share into round terms.
    is_rough = match["about"] or "every" in match[0] or part.value == 1 or whole.value <= 10
    if is_rough and is_near(values.low, share, fmpq(1, 5)):
        return Ruling("estimate", "the text gives the share only roughly")
    if _NOT_THE_PLAIN_SHARE.search(passage.sentence(*match.span())):
        return Ruling("other-method", "the share may be weighted, or of another total")
    if not code and values.meets(Range.around(share.value, share.step)):
        code = "loose-rounding"
    is_slip = (
        is_near(values.low, share, fmpq(1, 4))
        or is_typo(values.low, share)
        or fits(as_printed(complement(ratio), share), share)
    )
    groups, joint = match.groupdict(), passage.text[match.end("part") : match.start("whole")]
    # "3 in 2019 (12%)" has a year, and "Of 80, 12 (30%)" may speak of a subgroup.
    if " in " in joint and (1900 < whole.value < 2100 or len(joint) > len(" in every ")):
        return None
    if groups.get("loose") and not is_typo(values.low, share):
        return None
    is_choice = groups.get("link") == " or " and share.digits < 2
    if is_choice or not (is_slip or ("of" in joint and not groups.get("link"))):
        return None
    return ruling_on(code or "wrong-percentage", what, values.low, share)


def _restated(passage: Passage, match: re.Match[str]) -> Ruling | None:
    first, second = passage.number(match, "first"), passage.number(match, "second")
    plain = second if first.is_percent else first
    if first.is_percent == second.is_percent or plain.is_whole:
        return None
    factor = fmpq(100) if second.is_percent else fmpq(1, 100)
    value = first.value * factor
    what = f"{first.text} as a {'percentage' if second.is_percent else 'proportion'}"
    code = fit(point(value), second) or fit(scaled(first.range, factor), second)
    if code in ("exact", "rounded"):
        return ruling_on(code, what, value, second)
    is_choice = match["link"] == " or " and min(first.digits, second.digits) < 2
    if _LISTED_BEFORE.search(passage.text, max(match.start() - 12, 0), match.start()):
        return None
    if match["about"] or match["bracket"] or is_choice or plain.value > 1:
        return None
    is_shifted = any(value * fmpq(10) ** shift == second.value for shift in (-2, -1, 1, 2))
    if code or is_shifted or (is_typo(value, second) and match["link"] != " or "):
        return ruling_on(code or "wrong-percentage", what, value, second)
    return None


def _echo(passage: Passage, match: re.Match[str]) -> Ruling | None:
    """Nothing says that the two are one share, so only their digits can."""
    first, second = passage.number(match, "first"), passage.number(match, "second")
    value, what = first.value * 100, f"{first.text} as a percentage"
    if second.digits > 1 and fits(point(value), second):
        return ruling_on("rounded", what, value, second)
    if second.digits > 2 and second.value in (value * 10, value / 10, first.value):
        return ruling_on("wrong-percentage", what, value, second)
    return None


def _percent_of(passage: Passage, match: re.Match[str]) -> Ruling | None:
    share, whole, part = (passage.number(match, name) for name in ("share", "whole", "part"))
    value, what = share.value * whole.value / 100, f"{share.text} of {whole.text}"
    rounded = over_corners(lambda percent: percent * whole.value / 100, [share.range])
    code = fit(point(value), part) or (fit(rounded, part) and "rounded-inputs")
    if code == "rounded-inputs" and part.is_whole and share.digits > 1:
        code = "rounded"
    if not code and (match["about"] or not is_typo(value, part)):
        return None
    return ruling_on(code or "wrong-percentage", what, value, part)

"""Words after a result that may change its scale: "million", "per cent", "cm", "hours"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.terms import build
from symcheck.terms.nodes import Num, Term

_SCALES = {
    "hundred": 100,
    "dozen": 12,
    **dict.fromkeys(("thousand", "k"), 10**3),
    "lakh": 10**5,
    **dict.fromkeys(("million", "mn", "mio"), 10**6),
    "crore": 10**7,
    **dict.fromkeys(("billion", "bn"), 10**9),
    "trillion": 10**12,
}
_FRACTIONS = {
    "tenth": 10,
    **dict.fromkeys(("%", "percent", "per cent", "percentage point", "hundredth", "pp"), 100),
    **dict.fromkeys(("‰", "per mille", "thousandth", "per thousand"), 10**3),
    **dict.fromkeys(("basis point", "bp"), 10**4),
    **dict.fromkeys(("ppm", "per million", "parts per million"), 10**6),
}
_SCALE_WORD = re.compile(
    r"\(?(?:in )?({})s?(?![a-z])".format(
        "|".join(map(re.escape, sorted((*_SCALES, *_FRACTIONS), key=len, reverse=True)))
    )
)

_METRIC = tuple(10**n for n in (2, 3, 4, 6, 9, 12))
_CONVERSIONS: tuple[tuple[str, tuple[int, ...]], ...] = (
    (
        r"[kMGTmμµunpcdh]?(?:m|g|s|[lL]|J|W|N|V|A|Pa|Hz|M|mol|eV|cal|Wh|F|H|C|T|Ω|bar|t)"
        r"|(?i:(?:kilo|mega|giga|milli|micro|nano|centi)\w*"
        r"|met(?:re|er)s?|grams?|lit(?:re|er)s?|ton(?:ne)?s?|ha|hectares?|cents?|dollars?|pence)",
        _METRIC,
    ),
    (r"[kKMGT]i?[Bb](?:it|ps)?s?|B|bytes?", (8, 10**3, 10**6, 10**9, 2**10, 2**20, 2**30, 2**40)),
    (
        r"s|h|(?i:sec|second|min|minute|hr|hour|day|week|month|year|yr)s?",
        (7, 12, 24, 52, 60, 365, 1440, 3600, 86400),
    ),
    (r"(?i:ft|feet|foot|inch|inches|yd|yards?|mi|miles?|oz|ounces?)", (12, 16, 36, 144, 5280)),
)
_RATES = re.compile(r"/|\bper\b|mph")


def scaled(term: Term, words: str) -> Term | None:
    """The term counted in millions, in per cent and so on, if the words start with such."""
    match = _SCALE_WORD.match(words.lower())
    if not match:
        return None
    if match[1] in _SCALES:
        return build.div(term, Num(_SCALES[match[1]]))
    return build.mul(term, Num(_FRACTIONS[match[1]]))


def converted(term: Term, words: str) -> Iterator[Term]:
    """The term in each unit that may lie behind the one that the words start with."""
    first = re.match(r"(?:square |cubic )?\\?([^\W\d_]+)", words)
    if not first:
        return
    for pattern, factors in _CONVERSIONS:
        if re.fullmatch(pattern, first[1]):
            for factor in map(Num, factors):
                yield from (build.mul(term, factor), build.div(term, factor))
    if first[1] in ("degree", "degrees", "deg"):
        yield build.div(build.mul(term, Num(180)), build.PI)
    if _RATES.search(words[:12]):
        for factor in (Num(60), Num(3600), build.decimal("3.6")):
            yield from (build.mul(term, factor), build.div(term, factor))

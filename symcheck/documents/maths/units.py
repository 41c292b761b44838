"""Words after a result that may change its scale: "million", "per cent", "cm", "hours"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from symcheck.terms import build
from symcheck.terms.nodes import Num, Term

DEGREES = "degrees"
DEGREE = build.div(build.PI, Num(180))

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
_OFFSETS = {DEGREES: ("180", "360", "273.15"), **dict.fromkeys(("K", "kelvin"), ("273", "273.15"))}
_CHANGES = ("more", "less", "higher", "lower", "increase", "decrease", "growth", "off")
_COHERENT = frozenset(("kg", "m", "s", "J", "N", "W", "V", "A", "Pa", "Hz", "Ω"))
_PER = r"per \$?(1(?:[,{} ]{0,3}0){1,9})"
_MENTIONED_SCALE = r"\b((?:in (?:thous|mill|bill)|per (?:thous|mill|1))[^.;]{0,14})|\bper ?cent"


def scaled(term: Term, words: str) -> Term | None:
    """The term counted in millions, per cent, degrees and so on, if the words start with such."""
    words = words.lower()
    if re.match(rf"{DEGREES}\b", words):
        return build.div(term, DEGREE)
    if rate := re.match(_PER, words):
        return build.mul(term, Num(int(re.sub(r"\D", "", rate[1]))))
    match = _SCALE_WORD.match(words)
    if not match:
        return None
    if match[1] in _SCALES:
        return build.div(term, Num(_SCALES[match[1]]))
    return build.mul(term, Num(_FRACTIONS[match[1]]))


def converted(term: Term, words: str, sentence: str) -> Iterator[Term]:
    """The term in each unit that may lie behind the one that the words or the sentence name."""
    for mention in re.finditer(_MENTIONED_SCALE, sentence.lower()):
        if rescaled := scaled(term, mention[1] or "percent"):
            yield rescaled
    first = re.match(r"(?:square |cubic )?\\?([^\W\d_]+)", words)
    name = first[1] if first else ""
    factors: list[Term] = [
        Num(factor)
        for pattern, ratios in _CONVERSIONS
        if re.fullmatch(pattern, name)
        for factor in ratios
    ]
    if name and _RATES.search(words[:12]):
        factors += Num(60), Num(3600), build.decimal("3.6")
    for factor in factors:
        yield from (build.mul(term, factor), build.div(term, factor))
    for offset in map(build.decimal, _OFFSETS.get(name, ())):
        yield from (build.add(term, offset), build.sub(term, offset))
    if name == DEGREES:
        half_turn = build.div(term, DEGREE), Num(180)
        yield from (build.add(*half_turn), build.sub(*half_turn))
    if name in _CHANGES:
        yield from (build.sub(term, build.ONE), build.sub(build.ONE, term))
    if name == "dB":
        bels = build.div(build.apply("log", term), build.apply("log", Num(10)))
        yield from (build.mul(Num(10), bels), build.mul(Num(20), bels))


def are_consistent(left: Iterable[str], right: Iterable[str]) -> bool:
    """Whether a calculation in these units needs no conversion, as with km and h to km/h."""
    ours, theirs = (set(re.findall(r"[^\W\d]+", " ".join(side))) for side in (left, right))
    is_compound = any("/" in unit for unit in right)
    return bool(theirs) and (
        (ours == theirs and (len(ours) == 1 or is_compound)) or ours | theirs <= _COHERENT
    )

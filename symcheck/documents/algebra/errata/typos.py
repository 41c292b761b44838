"""Slips of typing that change what a formula shows: lone brackets and wrong signs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Site, Written, finding
from symcheck.documents.algebra.errata.trials import failing_links, is_mended
from symcheck.documents.algebra.syntax import combined, walk
from symcheck.documents.claims import Ruling, Span
from symcheck.documents.files.hiding import CODE

_REACH = 600
"""In characters: how far from a formula the partner of one of its brackets may stand."""


class _Family(NamedTuple):
    """Brackets of which any opener may pair with any closer, as in [0, 1)."""

    openers: tuple[str, ...]
    closers: tuple[str, ...]
    excuse: re.Pattern[str]
    """A use that needs no partner, or what may stand in for one."""


_BAR = r"(?:\||\\[lr]?vert)"
_FAMILIES = (
    _Family(
        ("(", "[", "（"),
        (")", "]", "）"),
        re.compile(
            r"(?s)\\left\s*\[\s*\\begin.*\\right\s*\.|"
            r"\)\s*\\overline\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}\W*$|\\[lr](?:brack|paren)|\\(?:right|[bB]igg?r?)\s*\]\s*[_^]|\\left\s*[\[(][^])]*\\right\s*(?:\||\\r?vert)"
            r"|\[[^][()]*[,;:][^][()]*\[(?![^][]*\])|(?<![\w})])\][^][()]*[,;][^][()]*\]"
        ),
    ),
    _Family(
        (r"\{",),
        (r"\}",),
        re.compile(
            r"\\(?:left|right)\s*\.|\\[lr]brace|\\\\[{}]|\\begin\{[amcg]|=\s*\\[bB]igg?l?\s*\\\{"
        ),
    ),
    _Family((r"\lfloor", r"\lceil"), (r"\rfloor", r"\rceil"), re.compile(r"[⌊⌋⌈⌉]|\\right\s*\.")),
    _Family(
        (r"\langle",),
        (r"\rangle",),
        re.compile(rf"(?s)[<>⟨⟩]|\\[lr][lar]\b|{_BAR}.*\\rangle|\\langle[^,]*{_BAR}|\\mid"),
    ),
)
_SYMBOL = re.compile(r"\\(?:label|tag|h?phantom)\{[^{}]*\}|\\[a-zA-Z]+|\\.|[()\[\]（）]")
_UNSEEN = re.compile(r"\\(?:[hv]?phantom|contraction|only|alt|if|_\{)|\{\}\s*$")
"""What hides a bracket, shows Markdown's escapes, or breaks a formula off."""
_SURELY_MATHS = re.compile(r"(?=.*[\\_^=])\s*\S.{5,}\S", re.DOTALL)
_ITEM_LABEL = re.compile(
    r"(?:^|[&{$~]|\\\\|\\q?quad|\\[ ,;]|\{[lcr]+\}|[a-z]{2} )\s*(?:\w|[ivx]+|\d+)\.?\}?\s*$"
)
_SIGN_IN_RANGE = re.compile(
    r"\\(?:sum|prod)(?:\\limits)?\s*_\{\s*(?P<index>[a-zA-Z])\s*(?P<sign>[-+])\s*[01]\s*\}\s*\^"
    r"(?:\{[^{}]*\}|\\?\w)[^=<>]{0,80}?[_^]\{?\(?[a-z]?(?P=index)(?![a-z]{2})"
)
_DOUBLED = re.compile(
    r"(?<=[^\W_]|[})\]])\s*(?P<signs>\+\s+\+|=\s+=|,,|\\mid\s*\|(?![^|]*(?:\||\\mid))"
    r"|(\\(?:times|[lg]eq?|in))\s*\2\b)\s*(?=[\w(]|\\[a-zA-Z])"
)


def _unpaired(family: _Family, text: str, start: int, end: int) -> tuple[list[Span], list[Span]]:
    """The closers and the openers without a partner."""
    closers: list[Span] = []
    openers: list[Span] = []
    for symbol in _SYMBOL.finditer(text, max(start, 0), end):
        if symbol[0] in family.openers:
            openers.append(Span(*symbol.span()))
        elif symbol[0] in family.closers and openers:
            openers.pop()
        elif symbol[0] in family.closers:
            closers.append(Span(*symbol.span()))
    return closers, openers


def _odd_one(text: str, formula: Span, is_opener: bool) -> Span | None:
    """One of the first pair of unlike brackets that is no interval, where the extra one may be."""
    openers: list[int] = []
    for symbol in _SYMBOL.finditer(text, *formula):
        if symbol[0] in "([":
            openers.append(symbol.start())
        elif symbol[0] in ")]" and openers:
            opener = openers.pop()
            is_interval = text.count(",", opener, symbol.start()) == 1
            if text[opener] + symbol[0] in ("(]", "[)") and not is_interval:
                return Span(opener, opener + 1) if is_opener else Span(*symbol.span())
    return None


def unmatched_bracket(written: Written) -> Iterator[Ruling]:
    """A bracket whose partner is neither in its formula nor in the text around that."""
    text, formula = written.text, written.formula
    typed = written.typed
    for family in _FAMILIES:
        if sum(map(typed.count, family.openers)) == sum(map(typed.count, family.closers)):
            continue
        closers, openers = _unpaired(family, text, *formula.inner)
        if bool(closers) == bool(openers) or not _shows_all(written, family, typed):
            continue
        place, (start, end) = (closers or openers)[0], formula.outer
        if closers:
            is_label = _ITEM_LABEL.search(text[formula.inner.start : place.start])
            is_excused = is_label or _unpaired(family, text, start - _REACH, start)[1]
        else:
            is_excused = _unpaired(family, text, end, end + _REACH)[0]
        if not is_excused:
            odd = _odd_one(text, formula.inner, bool(openers)) if "(" in family.openers else None
            fault = (
                "closes a bracket that it has not opened" if closers else "leaves a bracket open"
            )
            yield finding("unmatched-bracket", f"this formula {fault}", odd or place)
            return


def _shows_all(written: Written, family: _Family, typed: str) -> bool:
    """Whether a formula has names, and the brackets that were typed are those that are printed."""
    formula, manuscript = written.formula, written.manuscript
    if formula.holes or not formula.is_closed or not _SURELY_MATHS.match(typed):
        return False
    if CODE in written.text[max(formula.outer.start - 3, 0) : formula.outer.end]:
        return False  # The partner may be in a piece of code.
    if _UNSEEN.search(typed) or family.excuse.search(typed):
        return False
    for macro in filter(None, map(manuscript.macros.get, _SYMBOL.findall(typed))):
        if macro.body is None or any(_unpaired(family, macro.body, 0, len(macro.body))):
            return False
    return any(manuscript.letters_in(*(offset + written.base for offset in formula.inner)))


def sign_for_equals(written: Written) -> Iterator[Ruling]:
    r"""`\sum_{i-1}^n a_i`. The keys are neighbours."""
    for match in written.in_maths(_SIGN_IN_RANGE):
        message = f"this range does not say where {match['index']} starts"
        yield finding("mistyped-sign", message, Span(*match.span("sign")), "=")


def doubled_sign(written: Written) -> Iterator[Ruling]:
    """Two signs between two operands, where one is due."""
    for match in written.in_maths(_DOUBLED):
        yield finding(
            "doubled-sign", "nothing stands between these signs", Span(*match.span("signs"))
        )
        return


def equals_for_plus(site: Site) -> Iterator[Ruling]:
    """An equation in brackets as a term, where a sum makes the line provable. They share a key."""
    for link in failing_links(site):
        sums = (node for node in walk(link.right) if node.op == "add")
        for term in (
            part for node in sums for part in node.args if part.text == "()" and part.args
        ):
            inner = term.args[0]
            if inner.text == "=" and is_mended(link, term, combined("add", inner.args)):
                repair = " + ".join(map(site.line.quoted, inner.args))
                yield finding("mistyped-sign", f"this holds with {repair}", inner, repair)

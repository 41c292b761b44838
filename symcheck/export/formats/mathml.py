"""LaTeX as MathML Core, which is what browsers implement."""

from __future__ import annotations

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from symcheck.export.errors import ExportError

_SPELLINGS = {
    r"\operatorname*{arg\,min}": r"\operatorname{arg min}",
    r"\operatorname{arg\,min}": r"\operatorname{arg min}",
    r"\begin{aligned}": r"\begin{matrix}",
    r"\end{aligned}": r"\end{matrix}",
}
_VARIANTS = {"bold": "BOLD", "bold-italic": "BOLD ITALIC", "sans-serif": "SANS-SERIF"}
_OPENERS, _CLOSERS, _BARS = set("([{⟨⌊⌈"), set(")]}⟩⌋⌉"), set("|‖")
_WITH_LIMITS = ("lim", "inf", "arg min")


@lru_cache(maxsize=4096)
def mathml(latex: str, *, is_display: bool = False) -> str:
    """An inline <math> element; `is_display` gives it full-size fractions and sums."""
    for theirs, ours in _SPELLINGS.items():
        latex = latex.replace(theirs, ours)
    try:
        root = convert_to_element(latex, display="block" if is_display else "inline")
    except Exception as error:  # latex2mathml's errors have no common base
        raise ExportError(f"{latex} cannot be set as MathML ({type(error).__name__})") from error
    root.attrib = {"displaystyle": "true"} if is_display else {}
    for element in root.iter():
        _mend_token(element)
    for element in list(root.iter()):
        _mend_spacing(element)
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _mend_token(element: Element) -> None:
    # The converter leaves entities in its text, and after \bigl the name of the delimiter.
    text = html.unescape(element.text or "")
    if element.tag == "mo" and (code := text.startswith("\\") and convert_symbol(text)):
        text = chr(int(code, 16))
    if variant := _VARIANTS.get(element.get("mathvariant", "")):
        text = "".join(_in_variant(character, variant) for character in text)
        del element.attrib["mathvariant"]
    element.text = text or None
    if element.tag == "mo" and text in ("⊤", "*", "′"):
        element.attrib.update(lspace="0", rspace="0")


def _in_variant(character: str, variant: str) -> str:
    name = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(character, ""))
    for style in (variant, "BOLD"):
        try:
            return unicodedata.lookup(f"MATHEMATICAL {style} {name}")
        except KeyError:
            continue
    return character


def _core(element: Element) -> Element:
    """The base of any scripts."""
    is_scripted = element.tag in ("msub", "msup", "msubsup", "munder", "munderover")
    return _core(element[0]) if is_scripted and len(element) else element


def _mend_spacing(parent: Element) -> None:
    """The converter's rows are flat, so a browser would space each operator as an infix one."""
    if parent.tag == "msub" and (parent[0].text or "").replace("\xa0", " ") in _WITH_LIMITS:
        parent.tag = "munder"
        parent[0].set("movablelimits", "true")
    if parent.tag != "mrow":
        return
    has_table = any(child.tag == "mtable" for child in parent)
    is_operand_due = True
    for position, child in enumerate(parent):
        core = _core(child)
        text = core.text or ""
        if core.tag == "mo":
            if text in _OPENERS | _CLOSERS | _BARS:
                core.attrib.update(lspace="0", rspace="0")
                core.attrib.setdefault("stretchy", str(has_table).lower())
                if "minsize" in core.attrib:
                    core.set("symmetric", "true")
            elif text[:1].isalpha():
                core.attrib.update(lspace="0.17em" * (not is_operand_due) or "0", rspace="0.1em")
            elif text == "/" or (text == "−" and is_operand_due):
                core.attrib.update(lspace="0", rspace="0")
            elif not position:
                core.set("form", "infix" if text not in "∑∏∫∇∂" else "prefix")
        opens = text in _BARS and is_operand_due
        is_operand_due = core.tag == "mo" and (opens or text not in _CLOSERS | _BARS | {"!"})

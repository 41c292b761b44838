"""Unicode characters as LaTeX that pdflatex can set with standard packages."""

from __future__ import annotations

import re
import unicodedata

from symcheck.export.commands import GREEK

_TABLE = r"""
    ≤=\le ≥=\ge ≠=\ne ≈=\approx ≲=\lesssim ≳=\gtrsim ≍=\asymp ≡=\equiv ∼=\sim ∝=\propto ≪=\ll ≫=\gg
    ∈=\in ∉=\notin ⊂=\subset ⊆=\subseteq ∪=\cup ∩=\cap ∅=\emptyset ∀=\forall ∃=\exists ¬=\neg
    →=\to ←=\gets ↦=\mapsto ⇒=\Rightarrow ⇔=\Leftrightarrow ↑=\uparrow ↓=\downarrow
    ∞=\infty ∂=\partial ∇=\nabla ∑=\sum ∏=\prod ∫=\int √=\surd ⊤=\top ⊥=\perp ‖=\| ⟨=\langle
    ⟩=\rangle ×=\times ÷=\div ·=\cdot ⋅=\cdot ±=\pm ∘=\circ ⊗=\otimes ⊕=\oplus −=- ′=' ∗=* ℓ=\ell
    …=\ldots °=^{\circ} ε=\varepsilon ϵ=\epsilon φ=\varphi ϕ=\phi ς=\varsigma µ=\mu ο=o
    Α=A Β=B Ε=E Ζ=Z Η=H Ι=I Κ=K Μ=M Ν=N Ο=O Ρ=P Τ=T Χ=X ✓=\checkmark
"""
_SYMBOLS = {pair[0]: pair[2:] for pair in _TABLE.split()}
_TEXT = {
    **{special: "\\" + special for special in "%&_#${}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # else it could open or close an optional argument
    "]": "{]}",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    '"': "''",
    "…": r"\ldots{}",
    "\N{NO-BREAK SPACE}": "~",
}
# LaTeX itself reads these from UTF-8, whatever the font encoding.
_NATIVE = frozenset("ßæÆœŒøØłŁı¡¿§¶©®£€†‡•½¼¾")
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0306": "u",
    "\u0307": ".",
    "\u0308": '"',
    "\u030a": "r",
    "\u030b": "H",
    "\u030c": "v",
    "\u0327": "c",
}
MATHS_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0307": r"\dot"}


def maths_for(character: str) -> str | None:
    """A character as maths, if standard LaTeX has it."""
    if character.isascii():
        return character
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    name = unicodedata.name(character, "")
    if letter := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        word = letter[2].lower().replace("lamda", "lambda")
        command = "\\" + (word if letter[1] == "SMALL" else word.title())
        return command if command in GREEK else None
    plain = unicodedata.normalize("NFKC", character)
    if "DOUBLE-STRUCK CAPITAL" in name and plain.isascii():
        return rf"\mathbb{{{plain}}}"
    script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character).split(" ")[0])
    inner = maths_for(plain) if script and len(plain) == 1 else None
    return f"{script}{{{inner}}}" if inner else None


def escaped(text: str) -> str:
    """Plain text as LaTeX that prints it."""
    text = re.sub(r'(^|[\s(\[])"(?=\S)', r"\1“", unicodedata.normalize("NFC", text))
    return re.sub(r"(.)([\u0300-\u036f]?)", _escaped_letter, text, flags=re.DOTALL)


def _escaped_letter(match: re.Match[str]) -> str:
    character, accent = match[1], match[2]
    if accent in MATHS_ACCENTS and character.isalpha() and (maths := maths_for(character)):
        return rf"\ensuremath{{{MATHS_ACCENTS[accent]}{{{maths}}}}}"
    return "".join(map(_escaped_character, match[0]))


def _escaped_character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character.isspace():
        return " "
    if character in _NATIVE or (character.isascii() and character.isprintable()):
        return character
    if not character.isascii() and (maths := maths_for(character)):
        return rf"\ensuremath{{{'{}' if maths[0] in '^_' else ''}{maths}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    return rf"\symcheckchar{{{ord(character):04X}}}"

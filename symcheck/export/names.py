r"""The names that authors give, as LaTeX: `sigma`, `theta_1`, `xbar`, `\hat\beta`, `q_{#1}`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from symcheck.export import commands
from symcheck.export.errors import ExportError
from symcheck.export.tex import argument, joined, safe_maths, tokens
from symcheck.terms.precedence import Level

_ACCENT_WORDS = ("hat", "bar", "tilde")
_DECORATIONS = commands.ACCENTS | commands.FONTS | commands.TEXTS
_OPERATORS = commands.BINARY | commands.RELATIONS | commands.LARGE | set("+-=<>,/")


@dataclass(frozen=True)
class Name:
    """A nucleus with its scripts. Any of them may hold placeholders, #1 to #9."""

    nucleus: str
    below: tuple[str, ...] = ()
    above: str = ""
    primes: int = 0
    binding: Level = Level.ATOM
    """How tightly the nucleus holds together; a name such as `\\Delta x` is not an atom."""

    @property
    def latex(self) -> str:
        below = f"_{{{','.join(self.below)}}}" if self.below else ""
        if not self.above:
            return self.nucleus + "'" * self.primes + below
        return self.nucleus + below + "^{" + self.above + r"\prime" * self.primes + "}"

    @property
    def level(self) -> Level:
        return min(self.binding, Level.POWER if self.above or self.primes else Level.ATOM)

    def whole(self) -> Name:
        """The name in a form that scripts or arguments can follow."""
        return self if self.binding == Level.ATOM else Name(f"({self.latex})")

    def indexed(self, indices: Sequence[str]) -> Name:
        return replace(self.whole(), below=(*self.below, *indices)) if indices else self

    def styled(self, command: str) -> Name:
        """With its letter in another font, unless the author chose a font or a whole formula."""
        parts = tokens(self.nucleus)
        letters = [k for k, part in enumerate(parts) if part.isalpha() or part in commands.GREEK]
        if len(letters) != 1 or (commands.FONTS | commands.TEXTS).intersection(parts):
            return self
        parts[letters[0]] = f"{{{command}{{{parts[letters[0]]}}}}}"
        return replace(self, nucleus=joined(parts))


@lru_cache(maxsize=1024)
def parse_name(name: str) -> Name:
    # `lambda_` is how Python spells a keyword.
    parts = tokens(safe_maths(re.sub(r"^_+|(?<=\w)_+(?='*$)", "", name), placeholders=True))
    if not parts:
        raise ExportError(f"the name {name!r} prints as nothing")
    return _scripted(parts) or Name(joined(parts), binding=_binding(parts))


def _scripted(parts: list[str]) -> Name | None:
    """The name, if it is one letter or word followed only by scripts."""
    end = _end_of_nucleus(parts)
    if not end:
        return None
    plain = re.fullmatch(r"([A-Za-z]+)(\d*)", "".join(parts[:end]))
    name = Name(_word(plain[1]), (plain[2],) if plain[2] else ()) if plain else None
    name = name or Name(joined(parts[:end]))
    while end < len(parts):
        mark = parts[end]
        if mark == "'":
            name, end = replace(name, primes=name.primes + 1), end + 1
        elif mark == "_":
            script, end = _script(parts, end + 1)
            if script in (rf"\mathrm{{{accent}}}" for accent in _ACCENT_WORDS):
                name = replace(name, nucleus=f"\\{script[8:-1]}{{{name.nucleus}}}")
            else:
                name = name.indexed([script])
        elif mark == "^" and not name.above:
            script, end = _script(parts, end + 1)
            name = replace(name, above=script)
        elif mark == "^":
            raise ExportError(f"the name {joined(parts)} has two superscripts")
        else:
            return None
    return name


def _end_of_nucleus(parts: list[str], start: int = 0) -> int:
    position = start
    while position < len(parts) and (parts[position] in _DECORATIONS or parts[position] == " "):
        position += 1
    if position == len(parts):
        raise ExportError(f"the name {joined(parts)} ends before its letter")
    if position > start:
        return argument(parts, position)[1]
    if parts[start].isalpha():
        return _end_of_word(parts, start)
    is_letter = parts[start][0] == "\\" and parts[start] not in _OPERATORS | commands.OPENERS
    return start + 1 if is_letter else 0


def _end_of_word(parts: list[str], start: int) -> int:
    return next((k for k in range(start, len(parts)) if not parts[k].isalnum()), len(parts))


def _script(parts: list[str], start: int) -> tuple[str, int]:
    """Without braces a script is a whole word, as in `beta_min`, and not only its first letter."""
    if parts[start].isalnum():
        end = _end_of_word(parts, start)
        word = "".join(parts[start:end])
        return "*" if word == "star" else _word(word), end
    if parts[start] in _DECORATIONS:
        end = _end_of_nucleus(parts, start)
        return joined(parts[start:end]), end
    script, end = argument(parts, start)
    return joined(script), end


def _letter(word: str) -> str | None:
    command = "\\" + word.replace("amda", "ambda")
    return word if len(word) == 1 else command if command in commands.GREEK else None


def _word(word: str) -> str:
    for accent in _ACCENT_WORDS:
        if word.endswith(accent) and (letter := _letter(word.removesuffix(accent))):
            return f"\\{accent}{{{letter}}}"
    return word if word.isdigit() else _letter(word) or rf"\mathrm{{{word}}}"


def _binding(parts: list[str]) -> Level:
    depth, outermost = 0, []
    for part in parts:
        depth -= part == "}" or part in commands.CLOSERS
        if depth <= 0:
            outermost.append(part)
        depth += part == "{" or part in commands.OPENERS
    if parts[0] == "{" or _OPERATORS.intersection(outermost):
        return Level.SUM
    is_call = outermost[-2:] == ["(", ")"] and outermost.count("(") == 1 and parts[0] != "("
    return Level.ATOM if is_call and _scripted(parts[: parts.index("(")]) else Level.PRODUCT


def placeholders(template: str) -> list[tuple[int, bool]]:
    """The number of each placeholder, with whether it stands alone in a script or in brackets."""
    parts = [part for part in tokens(template) if part != " "]
    found = []
    for k, part in enumerate(parts):
        if part[0] == "#":
            before, after = ["", "", *parts][k : k + 2], [*parts, ""][k + 1]
            opens = before[1] in ("(", "[", ",", ";") or before in (["_", "{"], ["^", "{"])
            found.append((int(part[1]), opens and after in (")", "]", "}", ",", ";")))
    return found

"""How wide maths is, in ems of Computer Modern. Estimated without TeX, and on the wide side."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.export import commands
from symcheck.export.tex import argument, joined, tokens

_SCRIPT_SCALE = 0.8
_CHARACTERS = {
    **dict.fromkeys("0123456789/*", 0.5),
    **dict.fromkeys("()", 0.39),
    **dict.fromkeys("[]|.!'", 0.3),
    **dict.fromkeys("ijlt", 0.42),
    **dict.fromkeys("mw", 0.88),
    **dict.fromkeys("MW", 1.08),
    ",": 0.45,
    " ": 0.0,
    r"\,": 0.17,
    r"\!": 0.0,
    r"\quad": 1.0,
    r"\qquad": 2.0,
    r"\infty": 1.0,
    r"\top": 0.78,
}


def width(latex: str) -> float:
    return _row(tokens(latex), in_script=False)


def _row(parts: Sequence[str], in_script: bool) -> float:
    total, position = 0.0, 0
    while position < len(parts):
        has_limits = parts[position] in commands.WITH_LIMITS | {r"\sum", r"\prod"}
        nucleus, position = _nucleus(parts, position, in_script)
        scripts = 0.0
        while position < len(parts) and parts[position] in ("^", "_"):
            script, position = argument(parts, position + 1)
            scripts = max(scripts, _SCRIPT_SCALE * _row(script, in_script=True) + 0.05)
        total += max(nucleus, scripts) + 0.3 if has_limits else nucleus + scripts
    return total


def _nucleus(parts: Sequence[str], start: int, in_script: bool) -> tuple[float, int]:
    token = parts[start]
    if token == "{":
        group, end = argument(parts, start)
        return _row(group, in_script), end
    if token in commands.FRACTIONS | commands.STACKS:
        above, middle = argument(parts, start + 1)
        below, end = argument(parts, middle)
        sides = 1.5 if token == r"\binom" else 0.25
        return max(_row(above, in_script), _row(below, in_script)) + sides, end
    if token in commands.TEXTS:
        words, end = argument(parts, start + 1)
        return 0.47 * len(words) + 0.3, end
    if token == r"\begin":
        return _matrix(parts, argument(parts, start + 1)[1])
    return _glyph(token, in_script), start + 1


def _matrix(parts: Sequence[str], start: int) -> tuple[float, int]:
    end, depth = start, 1
    while end < len(parts) and (
        depth := depth + (parts[end] == r"\begin") - (parts[end] == r"\end")
    ):
        end += 1
    rows = [list(map(width, _cells(row))) for row in _split(parts[start:end], "\\\\")]
    columns = max(map(len, rows))
    widest = (max(row[k] for row in rows if k < len(row)) for k in range(columns))
    return sum(widest) + columns + 1, argument(parts, end + 1)[1]


def _cells(row: Sequence[str]) -> list[str]:
    return [joined(cell) for cell in _split(row, "&")]


def _split(parts: Sequence[str], separator: str) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    depth = 0
    for part in parts:
        depth += (part in ("{", r"\begin")) - (part in ("}", r"\end"))
        if part == separator and not depth:
            groups.append([])
        else:
            groups[-1].append(part)
    return groups


def _glyph(token: str, in_script: bool) -> float:
    if token in _CHARACTERS:
        return _CHARACTERS[token]
    if token in commands.RELATIONS or token in ("=", "<", ">"):
        return 0.8 if in_script else 1.36
    if token in commands.BINARY or token in ("+", "-"):
        return 0.8 if in_script else 1.23
    if token in commands.ACCENTS | commands.FONTS:
        return 0.05
    if token in commands.SIZES:
        return 0.08 if token in (r"\bigl", r"\bigr") else 0.35
    if token in commands.FUNCTIONS | commands.WITH_LIMITS:
        return 0.5 * len(token) - 0.2
    if token in commands.LARGE | commands.DOTS:
        return 1.45
    if token == r"\sqrt":
        return 1.0
    return 0.84 if token.lstrip("\\")[:1].isupper() else 0.56

"""What a command means where only later tokens show it. These are given in reverse order."""

from __future__ import annotations

import re

from symcheck.documents.maths.tokens import (
    GROUP,
    THIN_SPACE,
    WIDE_SPACE,
    Token,
    spelling,
    take_argument,
)

_LONGEST_EVALUATED = 400
"""In tokens, so that unmatched commands cannot make the work quadratic."""
_POINTS = {"pt": 1, "mm": 2.85, "cm": 28.5, "em": 10, "ex": 4.3, "mu": 0.55, "in": 72.3}
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))(pt|mm|cm|em|ex|mu|in)")


def take_space(pending: list[Token], command: Token) -> int:
    r"""Pop the argument of `\hspace`, or the length after `\hskip`, and give the gap's width."""
    if pending and pending[-1].text == "*":
        pending.pop()
    for count in range(3, 8):
        length = "".join(token.text for token in pending[: -count - 1 : -1])
        if _LENGTH.fullmatch(length):
            del pending[-count:]
            return _width(length)
    return _width(spelling(take_argument(pending, command).contents))


def _width(length: str) -> int:
    """A space of an em or more is wide, and so is one whose length is not plain."""
    match = _LENGTH.fullmatch(length.replace(" ", ""))
    is_thin = match is not None and float(match[1]) * _POINTS[match[2]] < _POINTS["em"] * 0.8
    return THIN_SPACE if is_thin else WIDE_SPACE


def has_escaped_braces(pending: list[Token]) -> bool:
    r"""After a `\\`, whether it begins `\\{ … \\}`, as Markdown wants `\{ … \}` typed."""
    if not pending or pending[-1].text != GROUP or pending[-1].gap:
        return False
    group = pending[-1]
    return any(last.text == r"\\" and last.end + 1 == group.end for last in group.contents[-1:])


def mark_evaluation(pending: list[Token]) -> None:
    r"""After `\left.`, make a bar of the bracket that closes `\left. F \right]_a^b`."""
    depth = 1
    for index in range(len(pending) - 1, max(len(pending) - _LONGEST_EVALUATED, 1), -1):
        depth += {r"\left": 1, r"\right": -1}.get(pending[index].text, 0)
        if not depth:
            script, closer = pending[index - 2 : index]
            if closer.text == "]" and script.text in ("_", "^"):
                closer.text = "|"
            return

"""What `check` says of a relation, and the stable code for each reason."""

from __future__ import annotations

from typing import Literal, NamedTuple

Verdict = Literal["ok", "doubtful", "wrong", "skipped"]
Kind = Literal["numeric", "symbolic"]

CODES: dict[str, Verdict] = {
    "exact": "ok",
    "rounded": "ok",
    "proved": "ok",
    "wrong-number": "wrong",
    "wrong-step": "wrong",
    "unproved": "wrong",
    "wrong-inequality": "wrong",
    "wrong-congruence": "wrong",
    "wrong-total": "wrong",
    "wrong-cell": "wrong",
    "wrong-statistic": "wrong",
    "wrong-p-value": "wrong",
    "wrong-probability": "wrong",
    "wrong-quantile": "wrong",
    "wrong-interval": "wrong",
    "wrong-percentage": "wrong",
    "unused-index": "wrong",
    "unmatched-bracket": "wrong",
    "lost-subscript": "wrong",
    "lost-braces": "wrong",
    "unbalanced-derivative": "wrong",
    "unused-parameter": "wrong",
    "miscounted-mean": "wrong",
    "broken-form": "wrong",
    "lost-transpose": "wrong",
    "circular-range": "wrong",
    "empty-range": "wrong",
    "repeated-index": "wrong",
    "doubled-sign": "wrong",
    "broken-pattern": "wrong",
    "mistyped-sign": "wrong",
    "wrong-gradient": "wrong",
    "wrong-expansion": "wrong",
    "wrong-recurrence": "wrong",
    "wrong-logarithm": "wrong",
    "lost-factor": "wrong",
    "wrong-density": "wrong",
    "unbalanced-probability": "wrong",
    "suspect-step": "doubtful",
    "suspect-density": "doubtful",
    "suspect-law": "doubtful",
    "suspect-shape": "doubtful",
    "misquoted": "doubtful",
    "escaped-index": "doubtful",
    "stray-index": "doubtful",
    "lost-power": "doubtful",
    "lost-backslash": "doubtful",
    "rounded-inputs": "doubtful",
    "rounded-steps": "doubtful",
    "truncated": "doubtful",
    "loose-rounding": "doubtful",
    "running-total": "doubtful",
    "percent-as-unit": "doubtful",
    "other-convention": "doubtful",
    "unbalanced-total": "doubtful",
    "irregular-cell": "doubtful",
    "one-sided": "doubtful",
    "other-level": "doubtful",
    "approximated": "doubtful",
    "symbolic": "skipped",
    "definition": "skipped",
    "condition": "skipped",
    "unjustified": "skipped",
    "open": "skipped",
    "may-have-changed": "skipped",
    "unread": "skipped",
    "malformed": "skipped",
    "incomplete": "skipped",
    "ambiguous": "skipped",
    "bare-numbers": "skipped",
    "estimate": "skipped",
    "units": "skipped",
    "not-asserted": "skipped",
    "other-arithmetic": "skipped",
    "other-method": "skipped",
    "undefined": "skipped",
    "limit": "skipped",
    "ignored": "skipped",
    "internal-error": "skipped",
}


class Span(NamedTuple):
    """Offsets into a source's text; `end` is just past the last character."""

    start: int
    end: int


class Ruling(NamedTuple):
    code: str
    message: str
    advice: str = ""
    blame: Span | None = None
    """The part at fault, where that is narrower than the relation."""

    @property
    def verdict(self) -> Verdict:
        return CODES[self.code]

    @property
    def is_slip(self) -> bool:
        """Whether it is wrong, or may be."""
        return self.verdict == "wrong" or self.code == "suspect-step"


class Claim(NamedTuple):
    """One relation between two members of a chain, judged."""

    span: Span
    kind: Kind
    ruling: Ruling
    sign: int
    """The offset of the relation's own sign."""
    notes: tuple[tuple[str, str], ...] = ()
    """If asked for, labelled lines on how it was read and what was in scope."""
    is_step: bool = False
    """Whether it carries on a derivation with names."""
    unknown_commands: frozenset[str] = frozenset()
    """Those of a step that have no definition."""


class Skip(Exception):
    """Something cannot be read whole or has no value, so no verdict may rest on it."""

    def __init__(self, code: str, reason: str) -> None:
        self.ruling = Ruling(code, reason)


class Problem(NamedTuple):
    """A fault in a file or in a `symcheck:` comment, rather than in the mathematics."""

    code: Literal["unreadable-file", "bad-comment", "outside-project"]
    path: str
    message: str
    line: int = 1
    cell: int | None = None

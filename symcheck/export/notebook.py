"""How a theorem is shown in Jupyter."""

from __future__ import annotations

from html import escape
from pathlib import Path

from symcheck.export.blocks import STANDING
from symcheck.export.errors import ExportError
from symcheck.export.formats import template
from symcheck.export.formats.html import Writer, details
from symcheck.export.notation import Notation
from symcheck.export.outline import Outliner
from symcheck.export.settings import load_settings
from symcheck.settings import project_root
from symcheck.terms.derivation import Derivation, Place
from symcheck.verdicts import Outcome, TheoremResult


def theorem_html(
    theorem: Derivation, result: TheoremResult, notation: Notation | None = None
) -> str:
    """For `_repr_html_`: the typeset statement and proof, after any failing steps' places."""
    parts = [
        _failure(step.place, step.outcome, with_details=step.position is None)
        for step in result.steps
        if step.outcome.verdict not in STANDING
    ]
    try:
        if not theorem.fault:
            outliner = Outliner([(theorem, result)], notation or _project_notation())
            parts += list(Writer({}, {}).theorem(outliner.outline(theorem, result)))
    except ExportError as error:
        parts.append(_failure(error.place or theorem.place, Outcome("error", error.message), False))
    body = "\n".join(parts)
    return f'<style>\n{template("theorem.css")}</style>\n<div class="symcheck">\n{body}\n</div>'


def _project_notation() -> Notation:
    return load_settings(project_root(Path.cwd())).notation


def _failure(place: Place, outcome: Outcome, with_details: bool) -> str:
    """A step's details stand beside it in the proof; those of the whole theorem stand here."""
    return (
        f'<p><code>{escape(place.path)}:{place.line}</code> <strong class="caveat">'
        f"{outcome.verdict}</strong> {escape(outcome.message)}{details(outcome) * with_details}</p>"
    )

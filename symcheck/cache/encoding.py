"""Terms, and the collections and named tuples (`records`) that hold them, as JSON and back."""

from __future__ import annotations

import json
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term

_PLAIN = (Num, Sym, App, Bind, Ref, Fraction)
_COLLECTIONS = (tuple, list, frozenset)


def encoded(value: object, records: Sequence[type]) -> str:
    """JSON with one row for each distinct part: its kind, and the rows of its fields."""
    rows: dict[str, int] = {}
    terms: dict[Term, int] = {}

    def row(kind: str, content: object) -> int:
        return rows.setdefault(json.dumps([kind, content]), len(rows))

    def visit(part: Any) -> int:
        kind = type(part).__name__
        if type(part) not in (*_PLAIN, *_COLLECTIONS, *records):
            return row("", part)
        if isinstance(part, Term):
            if part not in terms:
                terms[part] = row(kind, [*map(visit, part.__reduce__()[1])])
            return terms[part]
        fields = part.as_integer_ratio() if isinstance(part, Fraction) else part
        return row(kind, [*map(visit, fields)])

    visit(value)
    return f"[{','.join(rows)}]"


def decoded(text: str, records: Sequence[type]) -> Any:
    kinds: dict[str, Any] = {kind.__name__: kind for kind in (*_PLAIN, *_COLLECTIONS, *records)}
    parts: list[Any] = []
    for name, content in json.loads(text):
        if kind := kinds.get(name):
            fields = [parts[k] for k in content]
            content = kind(fields) if kind in _COLLECTIONS else kind(*fields)
        parts.append(content)
    return parts[-1]

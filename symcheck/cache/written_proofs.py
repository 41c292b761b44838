"""The proofs that the export writes for a theorem, keyed as its verdicts are."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from symcheck.cache.keys import Digester
from symcheck.cache.store import Store
from symcheck.deriving.working.passages import Chain, Cited, Line, Passage, Sentence
from symcheck.deriving.working.theorems import written_proofs
from symcheck.terms.derivation import Derivation, Show
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.values import timeouts

_RECORDS = (Num, Sym, App, Bind, Ref, Line, Chain, Sentence, Cited, Fraction)
_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (*_RECORDS, tuple, list, frozenset)}


def cached_proofs(
    store: Store, theorem: Derivation, is_bare_claim: Callable[[Show], bool]
) -> dict[int, list[Passage]]:
    """`written_proofs`, from the store if they are there."""
    key = Digester().key(("write", theorem, [*map(is_bare_claim, theorem.steps)]))
    if key and (stored := store.get(key, str)):
        return dict(_decoded(stored))
    earlier = timeouts.count()
    with warnings.catch_warnings(record=True) as faults:
        warnings.simplefilter("always")
        proofs = written_proofs(theorem, is_bare_claim)
    for fault in faults:
        warnings.warn_explicit(fault.message, fault.category, fault.filename, fault.lineno)
    if key and not faults and timeouts.count() == earlier:
        with suppress(RecursionError):
            store.put(key, _encoded([*proofs.items()]), str)
    return proofs


def _encoded(value: object) -> str:
    """JSON with one row for each distinct part: its kind, and the rows of its fields."""
    rows: dict[str, int] = {}
    terms: dict[Term, int] = {}

    def row(kind: str, content: object) -> int:
        return rows.setdefault(json.dumps([kind, content]), len(rows))

    def visit(part: Any) -> int:
        kind = type(part).__name__
        if kind not in _KINDS:
            return row("", part)
        if isinstance(part, Term):
            if part not in terms:
                terms[part] = row(kind, [*map(visit, part.__reduce__()[1])])
            return terms[part]
        fields = part.as_integer_ratio() if isinstance(part, Fraction) else part
        return row(kind, [*map(visit, fields)])

    visit(value)
    return f"[{','.join(rows)}]"


def _decoded(text: str) -> Any:
    parts: list[Any] = []
    for name, content in json.loads(text):
        if kind := _KINDS.get(name):
            fields = [parts[k] for k in content]
            content = kind(*fields) if kind in _RECORDS else kind(fields)
        parts.append(content)
    return parts[-1]

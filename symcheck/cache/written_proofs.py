"""The proofs that the export writes for a theorem, keyed as its verdicts are."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import suppress

from symcheck.cache.encoding import decoded, encoded
from symcheck.cache.keys import Digester
from symcheck.cache.store import Store
from symcheck.deriving.working.passages import Chain, Cited, Line, Passage, Sentence
from symcheck.deriving.working.theorems import written_proofs
from symcheck.terms.derivation import Derivation, Show
from symcheck.values import timeouts

_RECORDS = (Line, Chain, Sentence, Cited)


def cached_proofs(
    store: Store, theorem: Derivation, is_bare_claim: Callable[[Show], bool]
) -> dict[int, list[Passage]]:
    """`written_proofs`, from the store if they are there."""
    key = Digester().key(("write", theorem, [*map(is_bare_claim, theorem.steps)]))
    if key and (stored := store.get(key, str)):
        return dict(decoded(stored, _RECORDS))
    earlier = timeouts.count()
    with warnings.catch_warnings(record=True) as faults:
        warnings.simplefilter("always")
        proofs = written_proofs(theorem, is_bare_claim)
    for fault in faults:
        warnings.warn_explicit(fault.message, fault.category, fault.filename, fault.lineno)
    if key and not faults and timeouts.count() == earlier:
        with suppress(RecursionError):
            store.put(key, encoded([*proofs.items()], _RECORDS), str)
    return proofs

"""A theorem's verdicts, keyed on the terms that its body recorded and on the theorems it uses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

from symcheck.cache.encoding import decoded, encoded
from symcheck.cache.keys import Digester
from symcheck.cache.store import Store
from symcheck.terms.derivation import Place
from symcheck.terms.finiteness import FiniteMean
from symcheck.theorems import Theorem, shared_prover
from symcheck.values import timeouts
from symcheck.verdicts import TheoremResult


class _Stored(NamedTuple):
    result: TheoremResult
    means: str
    """Each step's `finite`, which holds terms and so is encoded apart."""


def cached_report(theorem: Theorem, store: Store) -> TheoremResult:
    """`theorem.report`, from the store if it is there. The theorem's body is run either way."""
    digester = Digester()
    if not (key := digester.key(("prove", theorem.derivation))):
        return theorem.report
    numbered = {place: Place("", number) for place, number in digester.places.items()}
    if stored := store.get(key, _Stored):
        places = {number: place for place, number in numbered.items()}
        return _moved(stored.result, places, decoded(stored.means, [FiniteMean]))
    if earlier := timeouts.count():  # The shared prover may remember a verdict that timed out.
        result = type(shared_prover())().prove(theorem.derivation)
    else:
        result = theorem.report
    is_placed = all(step.place in numbered for step in result.steps)
    if is_placed and result.verdict != "error" and timeouts.count() == earlier:
        with suppress(RecursionError):
            means = encoded([step.finite for step in result.steps], [FiniteMean])
            store.put(key, _Stored(_moved(result, numbered, repeat(())), means), _Stored)
    return result


def _moved(
    result: TheoremResult, places: Mapping[Place, Place], means: Iterable[tuple[FiniteMean, ...]]
) -> TheoremResult:
    pairs = zip(result.steps, means, strict=False)
    steps = tuple(replace(step, place=places[step.place], finite=own) for step, own in pairs)
    return replace(result, place=places[result.place], steps=steps)

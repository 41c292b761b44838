"""A written proof from the cache is the one that a fresh run writes."""

import pytest

from symcheck import E, Var, assume, let, positive, random, real, show, theorem
from symcheck.cache import written_proofs as cache
from symcheck.cache.store import Store
from symcheck.deriving.working import theorems
from symcheck.deriving.working.arguments import Writer

Z, m, a, b, c = random(real("Z")), real("m"), positive("a"), positive("b"), positive("c")


@theorem
def error():
    assume(E(Z) == m, Var(Z) == 0.25)
    show(E(let("d", Z - a) ** 2) == ...)


@theorem
def nesbitt():
    show(a / (b + c) + b / (c + a) + c / (a + b) >= 3 / 2)


def written(store, subject, is_bare=True):
    return cache.cached_proofs(store, subject.derivation, lambda step: is_bare)


@pytest.mark.parametrize("subject", [error, nesbitt])
def test_the_second_run_writes_nothing_and_gives_the_same(subject, tmp_path, monkeypatch):
    store = Store(tmp_path / "cache")
    first = written(store, subject)
    assert first == theorems.written_proofs(subject.derivation) != {}
    assert written(store, subject, is_bare=False) == {}
    monkeypatch.delattr(cache, "written_proofs")
    again = written(store, subject)
    assert (again, repr(again)) == (first, repr(first))


def test_an_internal_error_is_not_stored(tmp_path, monkeypatch):
    store = Store(tmp_path / "cache")
    with monkeypatch.context() as broken, pytest.warns(theorems.ProofNotWritten):
        broken.delattr(Writer, "proof")
        assert written(store, error) == {}
    assert written(store, error)

"""What the tests of the kernel share."""

import re

from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.proof import Scope
from symcheck.search.advisors import advise
from symcheck.search.strategy import Search
from tests.fuzz.notation import terms

BUDGET = 6000
OF_LAWS = {name for name, each in LEMMAS.items() if ".law" in each.state.__module__}
"""The lemmas that `test_law_lemmas.py` tests."""
OF_SPECTRA = {name for name, each in LEMMAS.items() if each.state.__module__.endswith(".spectra")}
"""Those of `test_spectral_lemmas.py`."""
OF_EVENTS = {
    name
    for name, each in LEMMAS.items()
    if each.state.__module__.endswith(
        (".events", ".independence", ".concentration", ".averaging", ".dependence")
    )
}
"""Those that `test_event_lemmas.py` tests."""
_CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


def twins(text):
    """A true reading and a false one: `{a | b}` is a in the first, and b in the second."""
    assert _CHOICE.search(text), f"{text} has no twin"
    return tuple(_CHOICE.sub(side, text).strip() for side in (r"\1", r"\2"))


def rows(table):
    return [line for line in table.splitlines() if line and not line.startswith("#")]


def scope_of(hypotheses=""):
    return Scope(terms(hypotheses), advise)


def search(scope, statement):
    """An honest tactic."""
    return Search(scope, BUDGET).prove(scope, statement)


def application(text):
    """The scope, name and arguments of `hypotheses |- name(arguments)`."""
    hypotheses, _, call = text.rpartition("|-")
    name, _, arguments = call.strip().removesuffix(")").partition("(")
    return scope_of(hypotheses), name, terms(arguments)

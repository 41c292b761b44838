"""Claims one slip away from a given one: in an operator, a domain or a hypothesis."""

from itertools import islice

from symcheck.terms.build import ShapeError, apply, unfolded
from symcheck.terms.nodes import App
from symcheck.terms.slips import slips
from symcheck.terms.traverse import substitute, symbols
from tests.fuzz.notation import SYMBOLS, Claim, term

_MAX_SLIPS = 80
_WIDER = {
    "s": ("q", "c"),
    "t": ("r", "c"),
    "h": ("r", "c"),
    "q": ("c",),
    "r": ("c",),
    "m": ("k", "m - 1", "s"),
    "k": ("c",),
    "ws": ("qs", "ys"),
    "ps": ("qs", "ys"),
    "qs": ("ys",),
    "F": ("f",),
    "a": ("W",),
    "x": ("W",),
    "V": ("U",),
}
"""What may replace a symbol, so that it may be zero, negative, fractional, random or dependent."""
_WEAKER = {"gt": "ge", "lt": "le", "eq": "ge", "ne": "ge", "pd": "psd", "invertible": "psd"}
_STRONGER = {"ge": "gt", "le": "lt", "psd": "pd"}


def mutant(claim, rng):
    """One mutant, or None if the chosen kind of slip does not apply."""
    kinds = [_slipped, _slipped, _widened, _strengthened]
    kinds += [_dropped, _weakened, _misassumed] if claim.hypotheses else []
    try:
        return rng.choice(kinds)(claim, rng)
    except ShapeError:
        return None


def _one_slip(statement, rng):
    options = list(islice(slips(statement), _MAX_SLIPS))
    return rng.choice(options).result if options else statement


def _slipped(claim, rng):
    return claim._replace(statement=_one_slip(claim.statement, rng))


def _swapped(statement, others):
    root = unfolded(statement)
    is_known = isinstance(root, App) and root.op in others
    return apply(others[root.op], *root.args) if is_known else statement


def _strengthened(claim, _):
    return claim._replace(statement=_swapped(claim.statement, _STRONGER))


def _widened(claim, rng):
    names = [s.name for s in symbols(*claim.hypotheses, claim.statement) if s.name in _WIDER]
    if not names:
        return None
    name = rng.choice(names)
    wider = {SYMBOLS[name]: term(rng.choice(_WIDER[name]))}
    *hypotheses, statement = (substitute(s, wider) for s in (*claim.hypotheses, claim.statement))
    return Claim(tuple(hypotheses), statement)


def _with_hypothesis(claim, rng, change):
    place, old = rng.randrange(len(claim.hypotheses)), claim.hypotheses
    return claim._replace(hypotheses=(*old[:place], *change(old[place]), *old[place + 1 :]))


def _dropped(claim, rng):
    return _with_hypothesis(claim, rng, lambda _: ())


def _weakened(claim, rng):
    return _with_hypothesis(claim, rng, lambda old: (_swapped(old, _WEAKER),))


def _misassumed(claim, rng):
    return _with_hypothesis(claim, rng, lambda old: (_one_slip(old, rng),))

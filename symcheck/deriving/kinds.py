"""Which terms may stand in a closed form."""

from __future__ import annotations

from symcheck.deriving.products import is_op
from symcheck.terms.derivative import as_partial
from symcheck.terms.events import as_value
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.operators import DERIVATIVES, MOMENTS
from symcheck.terms.shorthand import is_event_value
from symcheck.terms.traverse import walk

TO_WORK_OUT = (*MOMENTS, *DERIVATIVES, "limit", "integral", "argmin", "inf")
_PLAIN_MOMENT = ("mul", "pow", "transpose", "item", "entry", "scalar", "group")


def is_worked_out(term: Term) -> bool:
    """Whether no mean, derivative, limit, integral or optimum is left in it."""
    return not any(is_op(part, *TO_WORK_OUT) for part in walk(term))


def is_basic(part: Term) -> bool:
    """A moment of plain symbols, or a derivative of an unknown function, may stand in an answer."""
    if isinstance(part, App) and part.op in MOMENTS:
        match part.args[0]:
            case App("indicator", (event,)):
                parts = event.args if isinstance(event, App) and event.op == "and" else (event,)
                return all(is_event_value(as_value(each)) for each in parts)
        random = (each for each in walk(*part.args) if each.is_random)
        return all(isinstance(each, Sym) or is_op(each, *_PLAIN_MOMENT) for each in random)
    return not is_op(part, *TO_WORK_OUT) or as_partial(part) is not None


def is_marginal(part: Term, question: Term) -> bool:
    """Whether it is the mean of a function of just one of the question's several random values."""
    own, asked = ({s for s in each.free if s.is_random} for each in (part, question))
    is_plain = not any(is_op(each, "indicator") for each in walk(part))
    return is_op(part, "E") and not part.is_random and is_plain and len(own) == 1 < len(asked)


def has_no_data(part: Term) -> bool:
    """Whether it is a sum or product of a formula, which might have had a closed form."""
    is_data = (s.lengths or s.shape or s.arity or s.is_random for s in part.free)
    return is_op(part, "sum", "product") and not any(is_data)

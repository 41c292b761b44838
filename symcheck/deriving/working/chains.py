"""A chain from one side of a relation to the other, worked from both ends."""

from __future__ import annotations

from symcheck.deriving import algebra
from symcheck.deriving.products import is_op, length, summands
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working import words
from symcheck.deriving.working.moves import Proposal, proposals
from symcheck.deriving.working.passages import Chain, Line, Words
from symcheck.deriving.working.setting import AT_A_GLANCE, TURNED, Setting
from symcheck.search.attempt import leniently
from symcheck.terms.build import apply
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import substitute

MAX_MOVES, _OPENING, _MAX_LINES = 14, 2, 8
_PLAIN, LONGEST_LINE = 14, 220
_RULES_OF = {
    "det": ("by the rules for determinants", "expanding the determinant"),
    "tr": ("turning and transposing within the trace", "by the definition of the trace"),
    "kron": ("by the rules for Kronecker products",) * 2,
    "beta": ("simplifying", "by the definition of the beta function"),
    "gamma": ("by the recurrence of the gamma function",) * 2,
    "factorial": ("cancelling factorials",) * 2,
    "binomial": ("by the definition of binomial coefficients",) * 2,
    "log": ("by the laws of logarithms",) * 2,
    "dot": ("by the rules for inner products", "by the definition of the inner product"),
    "norm2": ("simplifying", "by the definition of the norm"),
}
"""The reason for a step that changes only this operator: if it is on both sides, or on one."""
_BACKWARDS = {"expanding": "factorising", "over one denominator": "splitting the fraction"}


def shape_of(term: Term) -> object:
    """Equal for terms that differ only in the order of summands and factors, and in bound names."""
    match term:
        case App("scalar", (inner,)):
            return shape_of(inner)
        case App("add", args):
            return frozenset((shape_of(arg), args.count(arg)) for arg in args)
        case App("mul", args):
            scalars = frozenset((shape_of(a), args.count(a)) for a in args if not a.shape)
            return scalars, tuple(shape_of(arg) for arg in args if arg.shape)
        case App("dot", args):
            return "dot", frozenset(map(shape_of, args))
        case App(op, args):
            return op, *map(shape_of, args)
        case Ref(name, args) if args and "\0" in name:
            return name, *map(shape_of, args)
        case Bind(op, (x,), body, args) if not x.lengths:
            own = Sym(f"\0{term.depth}", x.domain, x.shape)
            return op, shape_of(substitute(body, {x: own})), *map(shape_of, args)
    return term


def _is_alike(here: Setting, a: Term, b: Term) -> bool:
    return shape_of(algebra.cleared_up(here.layout, a)) == shape_of(
        algebra.cleared_up(here.layout, b)
    )


def line(here: Setting, before: Term, relation: str, proposal: Proposal) -> Line | None:
    """The line, if the kernel proves it."""
    new, reason = proposal
    if length(new) > LONGEST_LINE or len(new.shape) != len(before.shape):
        return None
    statement = apply(relation, before, new)
    if not here.proves(statement):
        return None
    return Line(
        relation, new, here.reason(statement, reason) if isinstance(reason, str) else reason
    )


def holds(here: Setting, chain: Chain) -> bool:
    """Whether the kernel proves each of its lines."""
    members = (chain.start, *(each.term for each in chain.lines))
    links = zip(members, chain.lines, strict=False)
    return all(here.proves(apply(each.relation, before, each.term)) for before, each in links)


def worked(here: Setting, start: Term, target: Term) -> list[Line]:
    """Equal terms, as long as some rule applies."""
    lines: list[Line] = []
    term, seen = start, [start]
    while len(lines) < MAX_MOVES and not _is_alike(here, term, target):
        fresh = (
            line(here, term, "eq", each)
            for each in leniently(proposals(here, term, target))
            if each[0] not in seen and not any(_is_alike(here, each[0], old) for old in seen)
        )
        if (found := next(filter(None, fresh), None)) is None:
            break
        lines.append(found)
        seen.append(term := found.term)
    return lines[:_OPENING] if len(lines) == MAX_MOVES else lines  # it went round in circles


def _opened_up(here: Setting, term: Term) -> list[Line]:
    """Over one denominator if it has fractions, and else multiplied out."""
    if length(term) <= _PLAIN and not is_op(term, "pow", "mul", "norm2"):
        return []
    joined = algebra.over_one_denominator(here.layout, term)
    if joined != term and any(map(_divides_by_a_sum, visible(term))):
        found = line(here, term, "eq", (joined, ("over one denominator",)))
    elif not _is_alike(here, spread := algebra.expanded(here.layout, term), term):
        found = line(here, term, "eq", (spread, ("expanding",)))
    else:
        return []
    return [found] if found else []


def _divides_by_a_sum(term: Term) -> bool:
    is_quotient = isinstance(term, App) and term.op == "div"
    return (
        isinstance(term, App)
        and is_quotient
        and any(is_op(p, "add") for p in visible(term.args[1]))
    )


def end_of(start: Term, lines: list[Line]) -> Term:
    return lines[-1].term if lines else start


def backwards(start: Term, lines: list[Line]) -> list[Line]:
    """The same chain from its last member to its first."""
    members = [start, *(each.term for each in lines)]
    turned = (
        Line(TURNED[each.relation], member, _turned(each.reason))
        for member, each in zip(members, lines, strict=False)
    )
    return [*turned][::-1]


def _turned(reason: Words) -> Words:
    return tuple(_BACKWARDS.get(word, word) if isinstance(word, str) else word for word in reason)


def equation(here: Setting, left: Term, right: Term) -> Chain | None:
    if left == right:
        return None
    if left.shape and (steps := words.path(here, left, right)):
        chain = Chain(left, tuple(Line("eq", *step) for step in steps))
        if holds(here, chain):
            return chain
    forward = worked(here, left, right)
    back = worked(here, right, a := end_of(left, forward))
    b = end_of(right, back)
    is_termwise = len(summands(a)) == len(summands(b)) > 1 and all(
        here.proves(apply("eq", *pair), AT_A_GLANCE)
        for pair in zip(summands(a), summands(b), strict=True)
    )
    if not (is_termwise or _is_alike(here, a, b)) and len(forward) + len(back) < 4:
        forward += _opened_up(here, a)
        if (
            not _is_alike(here, a := end_of(left, forward), b)
            and (b.depth > 3 or not forward)
            and not (is_op(a, "div") and is_op(b, "div"))
        ):
            back += _opened_up(here, b)
    a, b = end_of(left, forward), end_of(right, back)
    if forward and _is_alike(here, a, b):
        last = forward.pop()
        joint = line(here, end_of(left, forward), "eq", (b, last.reason))
    elif back and _is_alike(here, a, b):
        last = back.pop()
        joint = line(here, a, "eq", (end_of(right, back), _turned(last.reason)))
    else:
        joint = line(here, a, "eq", (b, _simplifying(a, b)))
    return joint and shortened(here, left, [*forward, joint, *backwards(right, back)])


def _simplifying(before: Term, after: Term) -> str:
    names = [part for part in {*visible(before)} ^ {*visible(after)} if isinstance(part, Ref)]
    if names:
        is_about_events = all(is_op(as_written(name), "P") for name in names)
        return "expanding the indicators" if is_about_events else "by definition"
    changed = {*visible(before)} ^ {*visible(after)}
    if (
        _divides_by_a_sum(after)
        and summands(before)[1:]
        and not any(is_op(p, *FUNCTIONS) for p in changed)
    ):
        return "over one denominator"
    if ops := [op for op in _RULES_OF if any(is_op(part, op) for part in changed)]:
        sides = [any(is_op(part, ops[0]) for part in visible(side)) for side in (before, after)]
        is_alone = not ops[1:] or (ops[0] in ("beta", "tr") and ops[1:] in (["gamma"], ["dot"]))
        return _RULES_OF[ops[0]][not all(sides)] if is_alone else "simplifying"
    if any(is_op(part, "sin", "cos", "tan") for part in changed):
        return "by the addition formulas"
    if any(is_op(part, "cosh", "sinh", "tanh") for part in changed):
        return "by definition"
    if any(is_op(part, "exp") and part.free for part in changed) or any(
        isinstance(part, App) and part.op == "pow" and not isinstance(part.args[1], Num)
        for part in changed
    ):
        return "by the laws of exponents"
    if any(is_op(part, *FUNCTIONS) for part in changed):
        return "simplifying"
    if len(summands(after)) == 1 < len(summands(before)) and any(
        is_op(p, "add") for p in visible(after)
    ):
        return "collecting terms"
    return "collecting terms" if 1 < len(summands(after)) < len(summands(before)) else "simplifying"


def _kind(reason: Words) -> Words:
    is_definition = reason[:1] in (("by the definition of ",), ("by the definitions of ",))
    return ("by definition",) if is_definition else reason


def shortened(here: Setting, start: Term, lines: list[Line]) -> Chain | None:
    """Without detours, and with neighbours joined that have one reason, or are too many."""
    members = [start, *(each.term for each in lines)]
    for k, member in enumerate(members[:-1]):
        last = len(members) - 1 - members[::-1].index(member)
        if (
            last > k
            and all(each.relation == "eq" for each in lines[k:last])
            and last - k < len(lines)
        ):
            return shortened(here, start, lines[:k] + lines[last:])
    pairs = [k for k in range(len(lines) - 1) if lines[k].relation == lines[k + 1].relation == "eq"]
    alike = [k for k in pairs if _kind(lines[k].reason) == _kind(lines[k + 1].reason)]
    single = [k for k in pairs if "; " not in (*lines[k].reason, *lines[k + 1].reason)]
    crowded = sorted(single, key=lambda k: -length(lines[k].term)) * (len(lines) > _MAX_LINES)
    for k in (*alike, *crowded):
        first, second = lines[k : k + 2]
        reason = (*first.reason, "; ", *second.reason)
        if k in alike:
            reason = first.reason if first.reason == second.reason else _kind(first.reason)
        if joined := line(here, members[k], "eq", (second.term, reason)):
            return shortened(here, start, [*lines[:k], joined, *lines[k + 2 :]])
    return Chain(start, tuple(lines))

"""The written proof of one relation: a chain, or a difference whose sign is plain."""

from __future__ import annotations

from itertools import pairwise

from symcheck.deriving import rules
from symcheck.deriving.algebra import zero_like
from symcheck.deriving.products import is_op, length, summands
from symcheck.deriving.rewriting import swapped, visible
from symcheck.deriving.working import chains
from symcheck.deriving.working.bounds import WEAK, bounded, signs_of_parts
from symcheck.deriving.working.chains import end_of, line
from symcheck.deriving.working.passages import (
    Chain,
    Line,
    Passage,
    Words,
    references,
    say,
    words_of,
)
from symcheck.deriving.working.setting import KERNEL_ALONE, QUICK, TURNED, Setting, bare
from symcheck.deriving.working.signs import plainly_nonnegative
from symcheck.terms.build import (
    ONE,
    OO,
    TWO,
    ZERO,
    apply,
    bind,
    div,
    mul,
    power,
    scalar,
    sub,
    transpose,
    unfolded,
)
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import children

_PLAIN, _GROWTH = 40, 1.15
_VAGUE = (
    ("by ", "the hypotheses"),
    ("simplifying",),
    ("collecting terms",),
    ("regrouping",),
    ("bounding",),
    ("summing",),
    ("taking the limit",),
    ("",),
)


def relation(here: Setting, claim: Term) -> list[Passage]:
    before = _known_length(here, claim)
    match unfolded(claim):
        case App(op, (left, right)) if op in TURNED:
            if _count_sums(right) > _count_sums(left) and before is not None:
                op, left, right = TURNED[op], right, left
            opening = _last_terms(here, left, before)
            if op == "eq":
                chain = chains.equation(here, end_of(left, opening), right)
                return [Chain(left, (*opening, *chain.lines))] if chain else []
            found = _inequality(here, op, left, opening, right)
            if found and not (_is_one_line(found) and length(claim) > _PLAIN):
                return found
            opening = _last_terms(here, right, before)
            turned = _inequality(here, TURNED[op], right, opening, left) if opening else []
            is_better = turned and not _is_one_line(turned)
            return turned if is_better else _by_parts(here, op, left, right) or found
        case App("independent", (x, y)) if not (is_op(x, "group") or is_op(y, "group")):
            return _uncorrelated(here, x, y)
        case App("rounds", (left, digits)):
            lines = chains.worked(here, left, ZERO)
            end = end_of(left, lines)
            value = here.deriver.answer(end).term
            chain = None if value.free else chains.equation(here, end, value)
            lines += chain.lines if chain else ()
            last = (
                lines and not value.free and line(here, end_of(left, lines), "rounds", (digits, ()))
            )
            whole = last and chains.shortened(here, left, [*lines, last])
            return [whole] if whole else []
        case Bind("diverges", (x,), body, (point,)):
            return _diverging(here, bind("limit", x, div(ONE, body), point), body)
        case App("psd" | "pd" as op, (matrix,)):
            return _definite(here, matrix, is_strict=op == "pd")
    return []


def _known_length(here: Setting, claim: Term) -> Term | None:
    """The k of a cited fact about a sum or a power up to k, if the claim has it up to k + 1."""
    cited = (part for fact in here.labels for part in visible(fact))
    ops = ("sum", "product", *("pow",) * (not is_op(claim, "eq")))
    ends = (p.args[-1] for p in cited if isinstance(p, App | Bind) and p.op in ops)
    return next((k for k in ends if any(rules.last_term_apart(p, k) for p in visible(claim))), None)


def _count_sums(term: Term) -> int:
    return sum(is_op(part, "sum", "product") for part in visible(term))


def _last_terms(here: Setting, term: Term, before: Term | None) -> list[Line]:
    if before is None:
        return []
    new = here.everywhere(lambda part, _: rules.last_term_apart(part, before), term)
    found = new != term and line(here, term, "eq", (new, ("taking the last term apart",)))
    return [found] if found else []


def _inequality(
    here: Setting, op: str, left: Term, opening: list[Line], right: Term
) -> list[Passage]:
    small, large = (left, right) if op in ("le", "lt") else (right, left)
    is_product = small == ZERO and is_op(large, "mul", "div")
    if is_product and (sign := _sign(here, small, large, "gt" if op in WEAK else "ge")):
        return sign
    forward = [*opening, *bounded(here, op, end_of(left, opening), right)]
    back = chains.worked(here, right, end_of(left, forward))
    is_strict = op in ("lt", "gt") and not any(each.relation == op for each in forward)
    op = op if is_strict else WEAK.get(op, op)
    a, b = end_of(left, forward), end_of(right, back)
    tail = chains.backwards(right, back)
    if a == b and not is_strict:
        return [Chain(left, (*forward, *tail))] if forward or tail else []
    if not is_strict and here.proves(apply("eq", a, b)) and (rest := chains.equation(here, a, b)):
        whole = chains.shortened(here, left, [*forward, *rest.lines, *tail])
        return [whole] if whole else []
    small, large = (a, b) if op in ("le", "lt") else (b, a)
    sign = _sign(here, small, large, "gt" if is_strict else "ge")
    if sign and not (forward or tail):
        return sign
    reason: Words | str = ("as shown next",) if sign else "bounding"
    if len(sign) == 1 and isinstance(only := sign[0], Chain) and not only.lines[1:]:
        reason, sign = only.lines[0].reason, []
    elif here.is_evident(apply(op, a, b)) and (not sign or length(sub(a, b)) <= _PLAIN):
        reason, sign = "bounding", []
    elif not sign or _only_rearranges(sign):
        if _follows_from_cited(here, apply(op, a, b)):
            reason, sign = "bounding", []
            while forward and forward[-1].relation == "eq":  # work that led nowhere
                if length(a) <= _GROWTH * length(earlier := end_of(left, forward[:-1])):
                    break
                a, forward = earlier, forward[:-1]
        elif not sign:
            return []
    if (joint := line(here, a, op, (b, reason))) is None:
        return []
    return [Chain(left, (*forward, joint, *tail)), *[say("Indeed,")] * bool(sign), *sign]


def _is_one_line(passages: list[Passage]) -> bool:
    """Whether it is a single link, which refers to no displayed fact."""
    match passages:
        case [Chain(_, (_,))]:
            return not any(references(passages))
    return False


def _by_parts(here: Setting, op: str, left: Term, right: Term) -> list[Passage]:
    """From the longer side, with 0 in place of a part that is not negative."""
    if length(right) > length(left):
        op, left, right = TURNED[op], right, left
    for sign in signs_of_parts(here, left):
        new = here.tidied(swapped(left, *children(sign)))
        why = here.reason(sign, "")
        reason = ("as ", sign, *(", ", *why) * (why != ("",)))
        first = line(here, left, WEAK.get(op, op), (new, reason))
        if first and here.proves(apply(op, new, right), QUICK):
            if new == right:
                return [Chain(left, (first,))]
            match _inequality(here, op, new, [], right):
                case [Chain(start, lines)] if start == new:
                    return [Chain(left, (first, *lines))]
    return []


def _only_rearranges(sign: list[Passage]) -> bool:
    """Whether it is one chain, whose only grounds are a fact that its last line refers to."""
    if len(sign) != 1 or not isinstance(chain := sign[0], Chain):
        return False
    return [*references(sign)] == [*references([say(*chain.lines[-1].reason)])] != []


def _follows_from_cited(here: Setting, statement: Term) -> bool:
    return any(fact in here.labels for fact in here.needed(statement)) and here.proves(
        statement, KERNEL_ALONE
    )


def _sign(here: Setting, small: Term, large: Term, op: str) -> list[Passage]:
    """The difference of the sides, or of their squares, in a form that shows its sign."""
    known = [
        here.tidied(sub(*r.args[:: 1 if r.op in ("ge", "gt") else -1]))
        for _, v, r in here.relations()
        if not v and not r.args[0].shape
    ]
    options: list[tuple[Term, list[Passage]]] = [
        (large if small == ZERO else sub(large, small), [])
    ]
    if any(is_op(p, "sqrt", "abs") for p in (*visible(small), *visible(large))) and here.proves(
        apply("ge", large, ZERO)
    ):
        note = say("Since ", apply("ge", large, ZERO), ", it is enough to compare squares:")
        options.append((sub(power(large, TWO), power(small, TWO)), [note]))
    for gap, lead in options:
        plain = plainly_nonnegative(here, gap, known)
        if plain is None or (plain == gap and small != ZERO):
            continue
        chain = chains.equation(here, gap, plain) if plain != gap else Chain(gap, ())
        words = "as no term is negative" if summands(plain)[1:] else "as no factor is negative"
        if is_op(plain, "norm2") or (is_op(plain, "pow") and children(plain)[1] == TWO):
            words = "being a square"
        if chain and (last := line(here, plain, op, (ZERO, words))):
            is_cited = chain.lines[1:] and _only_rearranges([Chain(gap, (*chain.lines, last))])
            at_once = is_cited and line(here, gap, "eq", (plain, "rearranging"))
            return [*lead, Chain(gap, (at_once, last) if at_once else (*chain.lines, last))]
    return []


def _diverging(here: Setting, reciprocal: Term, body: Term) -> list[Passage]:
    """From the limit of the reciprocal."""
    chain = chains.equation(here, reciprocal, ZERO)
    ending = say("Since ", body, " is positive near the limit, it tends to ", OO, ".")
    return [chain, ending] if chain and says_something([chain]) else []


def _uncorrelated(here: Setting, x: Term, y: Term) -> list[Passage]:
    if not here.proves(gaussian := apply("normal", x, y)):
        return []
    spread = apply("cov", x, y)
    chain = chains.equation(here, spread, zero_like(spread))
    ending = say("Since ", gaussian, ", and they are uncorrelated, they are independent.")
    return [chain, ending] if chain else []


def _definite(here: Setting, matrix: Term, *, is_strict: bool) -> list[Passage]:
    v = here.letter("vuzxw", Sym("v", shape=(matrix.shape[0], ONE)))
    if v is None or not here.proves(apply("eq", transpose(matrix), matrix)):
        return []
    given = [apply("gt", apply("norm2", v), ZERO)] * is_strict
    form = scalar(mul(transpose(v), matrix, v))
    sign = _sign(here.ranging(*given), ZERO, form, "gt" if is_strict else "ge")
    if not says_something(sign):
        return []
    return [
        say("The matrix is symmetric, and for any ", "nonzero " * is_strict, "vector ", v, ","),
        *sign,
    ]


def stated(here: Setting, claim: Term, *, is_evaluated: bool = False) -> list[Passage]:
    """A proved claim in one line, or with the value of each side."""
    root = unfolded(claim)
    if not (isinstance(root, App) and root.op in TURNED):
        reason = here.reason(claim, "")
        return [say("It follows that ", claim, *((", ", *reason) if reason != ("",) else ()), ".")]
    left, right = root.args
    members = [left, *(map(here.value, root.args) if is_evaluated else ()), right]
    lines = []
    for position, (a, b) in enumerate(pairwise(members)):
        op = root.op if position == len(members) // 2 - 1 else "eq"
        if a != b or op != "eq":
            lines.append(line(here, a, op, (b, () if op == "eq" and is_evaluated else "")))
    kept = tuple(each for each in lines if each)
    return [Chain(left, kept)] if kept and len(kept) == len(lines) else [say(claim, ".")]


def says_something(passages: list[Passage]) -> bool:
    lines = [each for chain in passages if isinstance(chain, Chain) for each in chain.lines]
    others = (p for p in passages if not isinstance(p, Chain) and words_of(p)[0] != "Fix any ")
    if len(lines) == 1 and not any(others):
        return lines[0].reason not in _VAGUE
    return bool(passages)


def is_plain(here: Setting, claim: Term) -> bool:
    """Whether it may be stated with its hypotheses alone, as an inequality seldom may."""
    if is_op(bare(claim), "le", "lt", "ge", "gt"):
        return here.is_evident(claim)
    return here.proves(claim, KERNEL_ALONE)

"""Variables of sums, products and integrals that are bound wrongly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from symcheck.documents.algebra.errata.binding import (
    is_over_tuples,
    noun,
    operators,
    operators_of,
    subscripts,
)
from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import replaced
from symcheck.documents.algebra.syntax import (
    BINDERS,
    INFINITY,
    MEANS,
    ONE,
    Node,
    factors_of,
    is_plain,
    is_probability,
    negated,
    terms_of,
    walk,
)
from symcheck.documents.claims import Ruling

_MAY_BIND = frozenset((*MEANS, "opaque", "entry", "at", "relation", "list", "inner", "norm"))

_MATHS_IN_WORDS = re.compile(r"\$[^$]*\$")
_SUM = re.compile(r"sum|∑")
_BESIDE = 60
"""In characters: how far after a line a remark may give a letter its value."""
_BEFORE, _AFTER = 1500, 500
"""How far from it a letter may be introduced."""
_CLOSE_BEFORE, _CLOSE_AFTER = 600, 200
"""The same for i, j and k, which a text uses anew all the time."""
_COUNTERS = frozenset("ijk")
_SIGN_AS_LETTER = re.compile(r"\\(?:Pi|Sigma)\s*(?:(?:\\limits)?[_^]|[a-zA-Z]_)")


def _values(node: Node, name: Node) -> Iterator[Node]:
    """The free occurrences of a name, but for those in what may bind it: a mean, an event, H[f]."""
    if node == name:
        yield node
    elif name in node.free and node.op not in _MAY_BIND and not is_probability(node):
        is_functional = node.op == "call" and any(part.op == "call" for part in node.args[1:])
        for arg in node.args[node.op == "call" :] if not is_functional else ():
            yield from _values(arg, name)


def summed_twice(site: Site) -> Iterator[Ruling]:
    """A sum or product directly inside another over the same variable."""
    line = site.line
    for node, bound in operators_of(site):
        inner, variable = node.args[:2]
        if not (node.op == inner.op != "int" and inner.args[1] == variable not in inner.free):
            continue
        has_condition = "where" in (node.text, inner.text) and node.args[2:] != inner.args[2:]
        if has_condition or is_over_tuples(site, node):
            continue  # The second sign may only add a condition.
        if node.start < inner.start <= inner.args[1].start < inner.args[0].start:
            message = f"this {noun(site, node)} runs over {line.quoted(variable)} a second time"
            strays = subscripts(inner.args[0]) - bound - {variable}
            repair = line.quoted(*strays) if len(strays) == 1 and is_plain(variable) else ""
            yield finding("repeated-index", message, inner.args[1], repair)


def own_bound(site: Site) -> Iterator[Ruling]:
    """A sum or product whose range is given by its own variable, as in Σ_{n=1}^n."""
    for node, bound in operators_of(site):
        variable = node.args[1]
        if node.op == "int" or node.text != "bounds" or variable in bound:
            continue
        for end in (end for end in node.args[2:] if variable in terms_of(end)):
            own = site.line.quoted(variable)
            message = f"this {noun(site, node)} runs over {own}, so {own} cannot bound its range"
            yield finding("circular-range", message, end)


def empty_range(site: Site) -> Iterator[Ruling]:
    """A sum or integral from ∞ to ∞, or from −∞ to −∞."""
    for node, _ in operators_of(site):
        if node.text == "bounds" and node.args[2] == node.args[3] in (INFINITY, negated(INFINITY)):
            is_above = node.args[2] == INFINITY
            message = f"this {noun(site, node)} ends where it starts"
            odd, repair = (node.args[2], r"-\infty") if is_above else (node.args[3], r"\infty")
            yield finding("empty-range", message, odd, repair)


def miscounted_mean(site: Site) -> Iterator[Ruling]:
    """1/N before a sum of n terms, where the text around has only one of the two letters."""
    for node in site.parts("mul", _SUM):
        for share, total in pairwise(node.args):
            if share.op != "div" or (total.op, total.text) != ("sum", "bounds"):
                continue
            divisor, (body, variable, _, count) = share.args[1], total.args
            if not (is_plain(count) and count != divisor == Node("name", count.text.swapcase())):
                continue
            if sum(variable in factor.free for factor in factors_of(body)) > 1:
                continue  # One factor may pick a sample of n from N.
            for odd, due in ((divisor, count), (count, divisor)):
                is_known = site.is_mentioned(due, _BEFORE, _AFTER)
                if is_known and not site.is_mentioned(odd, _CLOSE_BEFORE, _CLOSE_AFTER):
                    message = f"this sums {count.text} terms and divides by {divisor.text}"
                    yield finding("miscounted-mean", message, odd, due.text)
                    return


def stray_index(site: Site) -> Iterator[Ruling]:
    """A sum's body has its own index, and another that nothing binds, gives or mentions."""
    line = site.line
    for tree in line.trees[1:] if line.trees[0].free else ():
        for node, _ in operators(tree):
            stray = _second_index(tree, node)
            others = (other for other in line.trees if other is not tree)
            if not stray or any(site.is_typed_in(stray, other) for other in others):
                continue
            if _may_bind_more(site, tree) or site.is_mentioned(stray, _CLOSE_BEFORE, _CLOSE_AFTER):
                continue
            own, other = line.quoted(node.args[1]), line.quoted(stray)
            message = f"nothing gives {other} a value; this {noun(site, node)} runs over {own}"
            yield finding("stray-index", message, stray, own)
            return


def _second_index(member: Node, operator: Node) -> Node | None:
    """The one i, j or k that is free in a sum's body, beside the sum's own, and nowhere else."""
    body, variable = operator.args[:2]
    unbound = subscripts(body) & member.free
    strays = {index for index in unbound if index.text in _COUNTERS} - {variable}
    if operator.op == "int" or variable not in subscripts(body) or len(strays) != 1:
        return None
    stray = next(part for part in walk(body) if part in strays)
    # The jm of Y_{jm} may be a label.
    is_label = any(stray in name.free and len(name.free & unbound) > 1 for name in body.free)
    return None if is_label or stray in replaced(member, body, ONE).free else stray


def _may_bind_more(site: Site, member: Node) -> bool:
    r"""Whether a member has what may bind an index unseen: a condition, a list, or \Pi_i."""
    if not site.is_read or _SIGN_AS_LETTER.search(site.line.quoted(member)):
        return True
    return any(n.text == "where" or n.op in ("opaque", "entry", "matrix") for n in walk(member))


def escaped_index(site: Site) -> Iterator[Ruling]:
    """The variable of a sum or integral stands beside it or in the next member, with no value."""
    line, trees = site.line, site.line.trees
    for place, tree in enumerate(trees):
        for node, _ in operators(tree):
            variable, ends = node.args[1], node.args[2:]
            if node.text != "bounds" or not is_plain(variable) or not site.is_read:
                continue
            if _is_given(variable, trees[:place], node) or any(variable in e.free for e in ends):
                continue
            member = _exposed(site, place, node)
            if member is None or _may_range(member, tree) or _is_remarked_on(site, variable):
                continue
            if _SIGN_AS_LETTER.search(line.quoted(member)):
                continue  # Π_i and Σ_i bind their index, though they are typed as letters.
            for stray in (n for n in _values(member, variable) if _is_value(n, member, node)):
                own = line.quoted(variable)
                message = f"{own} has no value outside the {noun(site, node)} that runs over it"
                lost = [end for end in ends if end.op == "name" and end not in member.free]
                repair = line.quoted(lost[0]) if len(lost) == 1 and node.op == "int" else ""
                yield finding("escaped-index", message, stray, repair)
                return


def _exposed(site: Site, place: int, operator: Node) -> Node | None:
    """The member in which an operator's variable should not be free: its own, or the next."""
    chain, trees, variable = site.line.chain, site.line.trees, operator.args[1]
    if variable not in trees[place].free:
        is_equal = place < len(chain.signs) and chain.relation(place) == "eq"
        return trees[place + 1] if is_equal else None
    # In x_i / Σ x_i, the first is any one of the terms.
    outside = replaced(trees[place], operator, ONE).free
    is_term = any(variable in name.args for name in outside & operator.args[0].free)
    is_right_side = place > 0 and trees[0].free
    return trees[place] if is_right_side and not is_term and operator.op != "int" else None


def _is_value(name: Node, member: Node, operator: Node) -> bool:
    """An i or a k in no subscript may be a constant, and the x of μ_x beside ∫dx is a label."""
    scripts = (script for node in walk(member) if node.op == "name" for script in node.args)
    if any(part is name for part in walk(*scripts)):
        return operator.op != "int"
    return name.text not in ("i", "k")


def _is_remarked_on(site: Site, variable: Node) -> bool:
    """Whether words in the line or just after it mention a variable, as "for some t" does."""
    remarks = _MATHS_IN_WORDS.findall(site.manuscript.text, *site.span)
    is_inside = any(site.line.quoted(variable) in remark for remark in remarks)
    return is_inside or site.is_mentioned(variable, 0, _BESIDE)


def _is_given(variable: Node, earlier: list[Node], operator: Node) -> bool:
    """Whether an earlier member has it too, other than as the random variable of an event."""
    parts = (part for tree in earlier for part in tree.args[1:])
    is_event = all(map(is_probability, earlier)) and all(part.op == "relation" for part in parts)
    is_excused = is_event and operator.op == "int"
    return not is_excused and any(variable in tree.free for tree in earlier)


def _may_range(member: Node, origin: Node) -> bool:
    """Whether a member may bind more than it shows, or trades one bound variable for another."""
    binders = [node for node in walk(member) if node.op in BINDERS]
    is_traded = member is not origin and any(node.args[1] in origin.free for node in binders)
    is_loose = any(node.text != "bounds" or node.op == "int" for node in binders)
    return is_traded or is_loose or any(node.op == "opaque" for node in walk(member))

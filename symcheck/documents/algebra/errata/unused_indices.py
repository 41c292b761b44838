"""Sums, unions and limits whose body has another index in the place of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.binding import (
    Bound,
    is_over_tuples,
    noun,
    operators,
    subscripts,
)
from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    BINDERS,
    BOLD,
    INFINITY,
    MEANS,
    ONE,
    Node,
    letter,
    stem,
    transformed,
    walk,
)
from symcheck.documents.claims import Ruling, Span

_CODE = "unused-index"
_LETTER = re.compile(r"(?:\w|\\[a-zA-Z]+)'*")
_BEFORE, _AFTER = 1500, 500
"""In characters: how far from a line a letter may be introduced."""
_MEMBERS = 8
"""How many members on either side of a sum may show what it is for."""


def in_sum(site: Site) -> Iterator[Ruling]:
    """A sum whose body never has its variable, but has one other index or is its own numerator."""
    for place, tree in enumerate(site.line.trees):
        for node, bound in operators(tree):
            if not _is_idle(site, place, node):
                continue
            stray = _unbound_index(site, place, node, bound)
            stray = stray or _item_index(site, place, node, bound)
            if stray and not _has_equal_terms(site, place, node, stray):
                yield _swapped(site, node, stray)
                break
            if _is_normaliser(node, tree):
                own = site.line.quoted(node.args[1])
                message = f"this sum runs over {own}, but its body is the numerator, with no {own}"
                yield finding(_CODE, message, node.args[0])
                break


def in_limit(site: Site) -> Iterator[Ruling]:
    """A limit over n of the items a_i of sequences. A function or a mean may hide its n."""
    for place, tree in enumerate(site.line.trees):
        for node in walk(tree) if "lim" in site.line.quoted(tree) else ():
            if node.op != "lim" or node.args[1].text not in INDEX_LETTERS:
                continue
            is_plain_body = not any(part.op in ("call", *MEANS) for part in walk(node.args[0]))
            stray = _only_item_index(node.args[0]) if node.args[2:] == (INFINITY,) else None
            is_idle = stray and is_plain_body and _is_idle(site, place, node)
            if stray and is_idle and not _has_equal_terms(site, place, node, stray):
                yield _swapped(site, node, stray)


def _swapped(site: Site, operator: Node, stray: Node) -> Ruling:
    own, other = site.line.quoted(operator.args[1]), site.line.quoted(stray)
    message = f"this {noun(site, operator)} runs over {own}, but its body has {other} and no {own}"
    return finding(_CODE, message, stray, own)


def _is_idle(site: Site, place: int, operator: Node) -> bool:
    """Whether an operator's variable is nowhere in its body, nor tied to anything that may be."""
    body, variable = operator.args[:2]
    if letter(variable) in body.letters or not _LETTER.fullmatch(variable.text):
        return False
    # A condition may tie the variable to another index, and dα may be a measure.
    if operator.op == "int" or (operator.text == "where" and operator.args[2].text != r"\in"):
        return False
    if operator.text == "bounds" and operator.args[3].op == "relation":
        return False  # The bounds are swapped, so the variable is misread.
    member, choices = site.line.sides[place]
    if any(command in site.line.quoted(body) for command in choices.unknown_commands):
        return False
    # Where reading stopped short, as at the ∩ of A_i ∩ B_j, the body may go on.
    reach = Span(body.start, member.end if choices.caveat else body.end)
    return not (site.is_typed_in(variable, reach) or is_over_tuples(site, operator))


def _unbound_index(site: Site, place: int, operator: Node, bound: Bound) -> Node | None:
    """The one subscript in a sum's body that nothing gives a value, or else its upper bound."""
    trees, (body, variable) = site.line.trees, operator.args[:2]
    member = trees[place]
    if site.line.sides[place].choices.caveat or variable in member.free:
        return None
    strays = subscripts(body) - bound.union(*(t.free for t in trees if t is not member))
    if not strays and len(trees) == 2 and place == 1:
        strays = {index for index in _item_scripts(body) if index in operator.args[3:4]} - bound
    if len(strays) != 1:
        return None
    stray = next(part for part in walk(body) if part in strays)
    is_shifted = operator.text == "bounds" and variable.text.lower() == stray.text
    if is_capital(variable) and not is_shifted:
        return None  # It may be a whole sequence or a set, whose items the body shows.
    own = re.escape(stray.text)
    if is_capital(stray) and re.search(rf"[A-Z]{own}|{own}[A-Z]", site.line.quoted(body)):
        return None  # It is part of an abbreviation, as in d_{TV}.
    # Other letters in subscripts are mostly labels, or parameters that the text speaks of.
    is_item = any(other.args and letter(other) == stray.text for other in body.free)
    is_index = letter(stray) in INDEX_LETTERS or is_item
    return stray if is_index or not site.is_mentioned(stray, _BEFORE, _AFTER) else None


def _item_scripts(body: Node) -> list[Node]:
    """The scripts that pick an item, as in x_i. The n of an estimate such as X̄_n picks none."""
    items = (name for name in body.free if stem(name).removeprefix(BOLD) == letter(name))
    return [script for item in items for script in item.args if script.free]


def _only_item_index(body: Node) -> Node | None:
    indices = {index for script in _item_scripts(body) for index in script.free & body.free}
    found = {index for index in indices if index.text in INDEX_LETTERS}
    return next(part for part in walk(body) if part in found) if len(found) == 1 else None


def _item_index(site: Site, place: int, operator: Node, bound: Bound) -> Node | None:
    """The one index of the items in a sum's body, if it has no value or is a bound of the range."""
    body, variable, *ends = operator.args
    is_counter = variable.text in INDEX_LETTERS or operator.text == "bounds"
    stray = _only_item_index(body) if is_counter and not is_capital(variable) else None
    if not stray or stray in bound:
        return None
    # In Σ_{j=1}^{n_i} a_i, each a_i is meant to count n_i times.
    is_repeated = any(stray in subscripts(end) for end in ends)
    # In Q_t = (1/N) Σ_{i=1}^N G_t, it goes without saying that each draw has its own G_t.
    is_named = place > 0 and stray in site.line.trees[0].free and stray not in ends
    return None if is_repeated or is_named else stray


def _has_equal_terms(site: Site, place: int, operator: Node, index: Node) -> bool:
    """Whether it has them on purpose: they bound other terms, or a near member has their items."""
    trees, (body, variable) = site.line.trees, operator.args[:2]
    is_bound = place > 0 and site.line.chain.relation(place - 1) != "eq"
    if is_bound and any(node.args[1] == variable for node, _ in operators(trees[place - 1])):
        return True
    items = {name for name in body.free if name.args and index in name.free}
    near = (*trees[max(place - _MEMBERS, 0) : place], *trees[place + 1 : place + 1 + _MEMBERS])
    others = (transformed(tree, _without_idle) for tree in near)
    return any(index in other.free and not items.isdisjoint(other.free) for other in others)


def _without_idle(node: Node) -> Node | None:
    return ONE if node.op in BINDERS and node.args[1] not in node.args[0].free else None


def _is_normaliser(operator: Node, member: Node) -> bool:
    """Whether a sum divides its own body. X may be a whole sequence, and x a value of X."""
    body, variable = operator.args[:2]
    is_divisor = any(node.op == "div" and node.args == (body, operator) for node in walk(member))
    return is_divisor and not is_capital(variable) and letter(variable).upper() not in body.letters

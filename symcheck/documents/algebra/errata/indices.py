"""Variables of sums, products and integrals that are bound wrongly."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import replaced
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.laws import is_probability
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    BINDERS,
    MEANS,
    ONE,
    Node,
    is_plain,
    letter,
    stem,
    walk,
)
from symcheck.documents.claims import Ruling

_NOUNS = {"sum": "sum", "prod": "product", "int": "integral"}
_MAY_BIND = frozenset((*MEANS, "opaque", "entry", "at", "relation", "list"))

_MATHS_IN_WORDS = re.compile(r"\$[^$]*\$")
_BESIDE = 60
"""In characters: how far after a line a remark may give a letter its value."""

_Bound = frozenset[Node]


def _operators(node: Node, bound: _Bound = frozenset()) -> Iterator[tuple[Node, _Bound]]:
    """The sums, products and definite integrals that name a variable, with those bound outside."""
    if node.op in _NOUNS:
        body, variable = node.args[:2]
        is_named = node.start <= variable.start < body.start
        if node.text == "bounds" if node.op == "int" else is_named:
            yield node, bound
    inner = bound | {node.args[1]} if node.op in BINDERS else bound
    for arg in node.args:
        if arg.args:
            yield from _operators(arg, inner)


def _values(node: Node, name: Node) -> Iterator[Node]:
    """The free occurrences of a name, but for those in what may bind it: a mean, an event, H[f]."""
    if node == name:
        yield node
    elif name in node.free and node.op not in _MAY_BIND and not is_probability(node):
        is_functional = node.op == "call" and any(part.op == "call" for part in node.args[1:])
        for arg in node.args[node.op == "call" :] if not is_functional else ():
            yield from _values(arg, name)


def _subscripts(node: Node) -> set[Node]:
    """The free letters that stand in a subscript."""
    scripts = (script for name in node.free for script in name.args)
    return {index for script in scripts for index in script.free & node.free if is_plain(index)}


def _may_be_index(site: Site, name: Node, body: Node) -> bool:
    """Other letters in subscripts are mostly labels, or parameters that the text speaks of."""
    is_item = any(other.args and letter(other) == name.text for other in body.free)
    return letter(name) in INDEX_LETTERS or is_item or not site.is_mentioned(name, 1500, 500)


def summed_twice(site: Site) -> Iterator[Ruling]:
    """A sum or product directly inside another over the same variable."""
    line = site.line
    for node, bound in (pair for tree in line.trees for pair in _operators(tree)):
        inner, variable = node.args[:2]
        if not (node.op == inner.op != "int" and inner.args[1] == variable not in inner.free):
            continue
        if inner.text == "where" != node.text:
            continue  # The second sign may only add a condition.
        if node.start < inner.start <= inner.args[1].start < inner.args[0].start:
            message = f"this {_NOUNS[node.op]} runs over {line.quoted(variable)} a second time"
            strays = _subscripts(inner.args[0]) - bound - {variable}
            repair = line.quoted(*strays) if len(strays) == 1 and is_plain(variable) else ""
            yield finding("repeated-index", message, inner.args[1], repair)


def unused_index(site: Site) -> Iterator[Ruling]:
    """A sum whose body never has its variable, but its upper bound or one index from nowhere."""
    line = site.line
    for tree, side in zip(line.trees, line.sides, strict=True):
        for node, bound in _operators(tree) if not side.choices.caveat else ():
            body, variable = node.args[:2]
            if node.op == "int" or not is_plain(variable) or " " in variable.text:
                continue
            if variable in tree.free or site.is_typed_in(variable, body):
                continue
            if node.text == "where" and node.args[2].text != r"\in":
                continue  # A condition may tie the variable to the other index.
            elsewhere = bound.union(*(other.free for other in line.trees if other is not tree))
            strays = _subscripts(body) - elsewhere
            if not strays and len(line.trees) == 2 and tree is line.trees[1]:
                # The n of an estimate such as X̄_n is no index.
                items = (name for name in body.free if stem(name) == letter(name))
                strays = {
                    i for name in items for i in name.args if i in node.args[3:4] and i.free
                } - bound
            if len(strays) != 1:
                continue
            stray = next(part for part in walk(body) if part in strays)
            if not _may_be_index(site, stray, body):
                continue
            if is_capital(variable) and (variable.text.lower(), node.text) != (
                stray.text,
                "bounds",
            ):
                continue  # It may be a whole sequence, whose items the body shows.
            own, other = line.quoted(variable), line.quoted(stray)
            message = (
                f"this {_NOUNS[node.op]} runs over {own}, but its body has {other} and no {own}"
            )
            yield finding("unused-index", message, stray, own)


def escaped_index(site: Site) -> Iterator[Ruling]:
    """The variable of a sum or integral stands beside it or in the next member, with no value."""
    line, trees = site.line, site.line.trees
    for place, tree in enumerate(trees):
        for node, _ in _operators(tree):
            variable = node.args[1]
            if node.text != "bounds" or not is_plain(variable) or variable in node.free:
                continue
            if not site.is_read or _is_given(variable, trees[:place], node):
                continue
            if any(variable in end.free for end in node.args[2:]):
                continue
            if variable in tree.free:
                # In x_i / Σ x_i, the first is any one of the terms.
                outside = replaced(tree, node, ONE).free
                is_term = any(variable in name.args for name in outside & node.args[0].free)
                home = (
                    tree if place and trees[0].free and not is_term and node.op != "int" else None
                )
            else:
                is_equal = place < len(line.chain.signs) and line.chain.relation(place) == "eq"
                home = trees[place + 1] if is_equal else None
            if home is None or _may_range(home, tree) or _is_remarked_on(site, variable):
                continue
            for stray in _values(home, variable):
                own = line.quoted(variable)
                message = f"{own} has no value outside the {_NOUNS[node.op]} that runs over it"
                ends = [end for end in node.args[2:] if end.op == "name" and end not in home.free]
                repair = line.quoted(ends[0]) if len(ends) == 1 and node.op == "int" else ""
                yield finding("escaped-index", message, stray, repair)
                return


def _is_remarked_on(site: Site, variable: Node) -> bool:
    """Whether words in the line or just after it mention a variable, as "for some t" does."""
    remarks = _MATHS_IN_WORDS.findall(site.manuscript.text, *site.span)
    is_inside = any(site.line.quoted(variable) in remark for remark in remarks)
    return is_inside or site.is_mentioned(variable, 0, _BESIDE)


def _is_given(variable: Node, earlier: list[Node], operator: Node) -> bool:
    """Whether an earlier member has it too, other than as the random variable of an event."""
    is_event = all(map(is_probability, earlier)) and all(
        part.op == "relation" for tree in earlier for part in tree.args[1:]
    )
    return any(variable in tree.free for tree in earlier) and not (
        is_event and operator.op == "int"
    )


def _may_range(home: Node, tree: Node) -> bool:
    """Whether a member may bind more than it shows, or trades one bound variable for another."""
    binders = [node for node in walk(home) if node.op in BINDERS]
    is_traded = home is not tree and any(node.args[1] in tree.free for node in binders)
    return is_traded or any(node.text != "bounds" or node.op == "int" for node in binders)

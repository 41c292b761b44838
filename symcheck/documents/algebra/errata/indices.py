"""Variables of sums, products and integrals that are bound wrongly."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import replaced
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    BINDERS,
    MEANS,
    ONE,
    Node,
    is_plain,
    is_probability,
    letter,
    stem,
    terms_of,
    walk,
)
from symcheck.documents.claims import Ruling

_NOUNS = {"sum": "sum", "prod": "product", "int": "integral"}
_MAY_BIND = frozenset((*MEANS, "opaque", "entry", "at", "relation", "list", "inner", "norm"))

_MATHS_IN_WORDS = re.compile(r"\$[^$]*\$")
_LETTER = re.compile(r"(?:\w|\\[a-zA-Z]+)'*")
_TUPLE = re.compile(r"_\{\w_[^()]*(?:dots|\.\.\.|…)")
_BESIDE = 60
"""In characters: how far after a line a remark may give a letter its value."""
_BEFORE, _AFTER = 1500, 500
"""How far from it a letter may be introduced."""
_CLOSE_BEFORE, _CLOSE_AFTER = 600, 200
"""The same for i, j and k, which a text uses anew all the time."""
_COUNTERS = frozenset("ijk")
_SIGN_AS_LETTER = re.compile(r"\\(?:Pi|Sigma)\s*(?:\\limits)?[_^]")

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


def summed_twice(site: Site) -> Iterator[Ruling]:
    """A sum or product directly inside another over the same variable."""
    line = site.line
    for node, bound in (pair for tree in line.trees for pair in _operators(tree)):
        inner, variable = node.args[:2]
        if not (node.op == inner.op != "int" and inner.args[1] == variable not in inner.free):
            continue
        if inner.text == "where" != node.text or _is_over_tuples(site, node):
            continue  # The second sign may only add a condition.
        if node.start < inner.start <= inner.args[1].start < inner.args[0].start:
            message = f"this {_NOUNS[node.op]} runs over {line.quoted(variable)} a second time"
            strays = _subscripts(inner.args[0]) - bound - {variable}
            repair = line.quoted(*strays) if len(strays) == 1 and is_plain(variable) else ""
            yield finding("repeated-index", message, inner.args[1], repair)


def own_bound(site: Site) -> Iterator[Ruling]:
    """A sum or product whose range is given by its own variable, as in Σ_{n=1}^n."""
    for node, bound in (pair for tree in site.line.trees for pair in _operators(tree)):
        variable = node.args[1]
        if node.op == "int" or node.text != "bounds" or variable in bound:
            continue
        for end in (end for end in node.args[2:] if variable in terms_of(end)):
            own = site.line.quoted(variable)
            message = f"this {_NOUNS[node.op]} runs over {own}, so {own} cannot bound its range"
            yield finding("circular-range", message, end)


def unused_index(site: Site) -> Iterator[Ruling]:
    """A sum whose body never has its variable, but its upper bound or one index from nowhere."""
    line = site.line
    for tree, side in zip(line.trees, line.sides, strict=True):
        for node, bound in _operators(tree) if not side.choices.caveat else ():
            body, variable = node.args[:2]
            # A condition may tie the variable to another index, and dα may be a measure.
            is_tied = node.op == "int" or (node.text == "where" and node.args[2].text != r"\in")
            if is_tied or not _LETTER.fullmatch(variable.text) or variable in tree.free:
                continue
            if site.is_typed_in(variable, body) or not (
                stray := _stand_in(site, tree, node, bound)
            ):
                continue
            own, other, noun = line.quoted(variable), line.quoted(stray), _NOUNS[node.op]
            message = f"this {noun} runs over {own}, but its body has {other} and no {own}"
            yield finding("unused-index", message, stray, own)


def _is_over_tuples(site: Site, operator: Node) -> bool:
    """Whether it is like Σ_c h(x_{i_1}, …, x_{i_m}), where c is a word for all the choices."""
    body, variable = operator.args[:2]
    is_word = operator.text != "bounds" and is_plain(variable)
    return is_word and _TUPLE.search(site.line.quoted(body)) is not None


def _stand_in(site: Site, member: Node, operator: Node, bound: _Bound) -> Node | None:
    """The one index of a sum's body that may have been typed for the sum's own."""
    trees, (body, variable) = site.line.trees, operator.args[:2]
    strays = _subscripts(body) - bound.union(*(t.free for t in trees if t is not member))
    if not strays and len(trees) == 2 and member is trees[1]:
        # The n of an estimate such as X̄_n is no index.
        items = (name for name in body.free if stem(name) == letter(name))
        strays = {i for name in items for i in name.args if i.free and i in operator.args[3:4]}
        strays -= bound
    if len(strays) != 1 or _is_over_tuples(site, operator):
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


def stray_index(site: Site) -> Iterator[Ruling]:
    """A sum's body has its own index, and another that nothing binds, gives or mentions."""
    line = site.line
    for tree in line.trees[1:] if line.trees[0].free else ():
        for node, _ in _operators(tree):
            stray = _second_index(tree, node)
            others = (other for other in line.trees if other is not tree)
            if not stray or any(site.is_typed_in(stray, other) for other in others):
                continue
            if _may_bind_more(site, tree) or site.is_mentioned(stray, _CLOSE_BEFORE, _CLOSE_AFTER):
                continue
            own, other = line.quoted(node.args[1]), line.quoted(stray)
            message = f"nothing gives {other} a value; this {_NOUNS[node.op]} runs over {own}"
            yield finding("stray-index", message, stray, own)
            return


def _second_index(member: Node, operator: Node) -> Node | None:
    """The one i, j or k that is free in a sum's body, beside the sum's own, and nowhere else."""
    body, variable = operator.args[:2]
    unbound = _subscripts(body) & member.free
    strays = {index for index in unbound if index.text in _COUNTERS} - {variable}
    if operator.op == "int" or variable not in _subscripts(body) or len(strays) != 1:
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
        for node, _ in _operators(tree):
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
            for stray in (n for n in _values(member, variable) if not _is_constant(n, member)):
                own = line.quoted(variable)
                message = f"{own} has no value outside the {_NOUNS[node.op]} that runs over it"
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


def _is_constant(name: Node, member: Node) -> bool:
    """Whether it is an i or a k in no subscript, so perhaps the imaginary unit or Boltzmann's."""
    scripts = (script for node in walk(member) if node.op == "name" for script in node.args)
    return name.text in ("i", "k") and not any(part is name for part in walk(*scripts))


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

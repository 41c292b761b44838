"""The sums, products and integrals of a formula, and the indices in their bodies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site
from symcheck.documents.algebra.syntax import BINDERS, Node, is_plain

Bound = frozenset[Node]

_NOUNS = {"sum": "sum", "prod": "product", "int": "integral", "lim": "limit"}
_OF_SETS = {"cup": "union", "cap": "intersection"}
_OTHER_SIGN = re.compile(r"\\(?:big)?(cup|cap|sqcup|uplus|vee|wedge|o[a-z]+|coprod)")
_TUPLE = re.compile(r"_\{\w_[^()]*(?:dots|\.\.\.|…)")


def operators(node: Node, bound: Bound = frozenset()) -> Iterator[tuple[Node, Bound]]:
    """The sums, products and definite integrals that name a variable, with those bound outside."""
    if node.op in ("sum", "prod", "int"):
        body, variable = node.args[:2]
        is_named = node.start <= variable.start < body.start
        if node.text == "bounds" if node.op == "int" else is_named:
            yield node, bound
    inner = bound | {node.args[1]} if node.op in BINDERS else bound
    for arg in node.args:
        if arg.args:
            yield from operators(arg, inner)


def operators_of(site: Site) -> Iterator[tuple[Node, Bound]]:
    """Those of every member of the line."""
    return (pair for tree in site.line.trees for pair in operators(tree))


def noun(site: Site, operator: Node) -> str:
    """What to call it. A union and its kin are read as sums."""
    sign = _OTHER_SIGN.match(site.line.quoted(operator))
    return _OF_SETS.get(sign[1], "operator") if sign else _NOUNS[operator.op]


def subscripts(node: Node) -> set[Node]:
    """The free letters that stand in a subscript."""
    scripts = (script for name in node.free for script in name.args)
    return {index for script in scripts for index in script.free & node.free if is_plain(index)}


def is_over_tuples(site: Site, operator: Node) -> bool:
    """Whether it is like Σ_c h(x_{i_1}, …, x_{i_m}), where c is a word for all the choices."""
    body, variable = operator.args[:2]
    is_word = operator.text != "bounds" and is_plain(variable)
    return is_word and _TUPLE.search(site.line.quoted(body)) is not None

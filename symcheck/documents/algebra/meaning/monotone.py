"""The body of an argmax, in a form that its increasing functions mostly share."""

from __future__ import annotations

from symcheck.documents.algebra.meaning.signs import is_increasing, is_rising
from symcheck.documents.algebra.syntax import Node, combined, factors_of, is_plain, letter, negated


def with_same_order(body: Node, variable: Node) -> Node:
    """Without constant terms and positive factors; a likelihood as its logarithm."""
    if body.op == "neg":
        return negated(with_same_order(body.args[0], variable))
    if is_increasing(body):
        return with_same_order(body.args[0], variable)
    simpler = _without_constants(body, variable, frozenset((variable,)))
    if simpler != body:
        return with_same_order(simpler, variable)
    is_product = body.op in ("mul", "div", "prod", "call") and _is_likelihood(body)
    return _without_constants(_logarithm(body), variable, variable.free) if is_product else body


def _without_constants(body: Node, variable: Node, varying: frozenset[Node]) -> Node:
    """Factors stay if they have any of the names that are `varying`."""
    if variable not in body.free:
        return body
    if body.op in ("neg", "sum") and all(_is_constant(part, variable) for part in body.args[1:]):
        varying |= frozenset(body.args[1:2])
        return body.with_args((_without_constants(body.args[0], variable, varying), *body.args[1:]))
    if body.op == "add":
        kept = [term for term in body.args if not _is_constant(term, variable)]
    elif body.op in ("mul", "div"):
        divisors = factors_of(body.args[1]) if body.op == "div" else ()
        if not all(_is_positive(divisor, varying) for divisor in divisors):
            return body
        factors = body.args[:1] if divisors else body.args
        kept = [factor for factor in factors if not _is_positive(factor, varying)]
        if len(kept) == 2 and kept[0].op == "neg" and _is_positive(kept[0].args[0], varying):
            kept = [negated(kept[1])]
    else:
        return body
    if len(kept) == 1:
        return _without_constants(kept[0], variable, varying)
    return body.with_args(kept) if kept else body


def _is_constant(node: Node, variable: Node) -> bool:
    """Not so if it has a name that may be a part of the variable, or the whole."""
    return letter(variable) not in {letter(part) for part in node.free}


def _is_likelihood(node: Node) -> bool:
    if node.op in ("mul", "div", "prod", "pow"):
        return all(map(_is_likelihood, node.args[: 1 if node.op in ("prod", "pow") else None]))
    return node.text in ("exp", "sqrt") or _is_positive(node, frozenset())


def _logarithm(node: Node) -> Node:
    if node.op == "prod":
        return Node("sum", node.text, (_logarithm(node.args[0]), *node.args[1:]))
    if node.op == "mul":
        return combined("add", map(_logarithm, node.args))
    if node.op == "div":
        return combined("add", (_logarithm(node.args[0]), negated(_logarithm(node.args[1]))))
    if node.op == "pow":
        return combined("mul", (node.args[1], _logarithm(node.args[0])))
    return node.args[0] if node.text == "exp" else Node("function", "log", (node,))


def _is_positive(node: Node, varying: frozenset[Node]) -> bool:
    """And free of the names that are `varying`. Probabilities and the usual sizes count as such."""
    if not all(_is_constant(node, each) for each in varying):
        return False
    if node.op in ("mul", "div", "pow", "sum", "int", "prod") or node.text == "sqrt":
        parts = node.args if node.op in ("mul", "div") else node.args[:1]
        return is_rising(node) and all(_is_positive(part, frozenset()) for part in parts)
    is_count = is_plain(node) and letter(node) in ("n", "N", "m", r"\sigma")
    is_probability = node.op == "call" and letter(node.args[0]) in ("p", "P", "Pr", r"\pi")
    is_number = node.op == "number" and float(node.text) > 0
    return is_count or is_probability or is_number or node.text in ("pi", "exp")

"""What the notation of probability means: F_X, a mean written out, KL and entropy.

Each function is a change to make in the parts of a step, or takes all those parts and gives one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.meaning.binders import is_everywhere
from symcheck.documents.algebra.meaning.events import ORDERS
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.laws import (
    Probability,
    law_of,
    lowered,
    parts_of,
    probability_of,
)
from symcheck.documents.algebra.syntax import (
    INFINITY,
    MEANS,
    NOTHING,
    ONE,
    ZERO,
    Change,
    Node,
    combined,
    everywhere,
    factors_of,
    is_probability,
    letter,
    name,
    negated,
    stem,
    transformed,
    walk,
)

_DIVERGENCE = re.compile(r"KL|D_#_#$")
_MOMENT_NAMES = {r"\mu_#": "E", r"\sigma_#": "var"}
_CORRELATIONS = ("Corr", "corr", "Cor", "cor", r"\rho")
_ENTROPIES = ("H", "h", r"\mathbb H", r"\mathcal H", r"\bm H")
_INFORMATIONS = ("I", r"\mathbb I")
_PARAMETERS = (r"\theta", r"\eta", r"\lambda")
_OWN_LAWS = ("p", "f", "P")


def call_of(head: Node, events: Sequence[Node], given: Sequence[Node] = ()) -> Node:
    marks = [","] * (len(events) - 1) + ["|"] * bool(given) + [","] * (len(given) - 1)
    return Node("call", " ".join(marks), (head, *events, *given))


def variable_of(call: Node, letters: str) -> Node | None:
    """The X of a function such as F_X(x), whose letter is one of these."""
    if call.op != "call" or len(call.args) != 2 or call.args[0].text[1:] != "_#":
        return None
    (variable,) = call.args[0].args
    is_named = variable.op == "name" and (is_capital(variable) or variable.text in "xyz")
    return variable if is_named and call.args[0].text[0] in letters else None


def _is_comparison(event: Node) -> bool:
    event = event.args[0] if event.text == r"\{\}" and event.args else event
    return event.op == "relation" and set(event.text.split()) <= ORDERS


def as_probabilities(nodes: list[Node], has_plain_cdf: bool) -> Change | None:
    """F_X(x), the mean of an indicator and the integral of f_X, as probabilities of events.

    With `has_plain_cdf`, an F with no subscript is that of the one variable that is compared.
    """
    calls = [n for n in nodes if is_probability(n) and any(e.op != "name" for e in n.args[1:])]
    calls = calls or [n for n in nodes if is_probability(n) and n.args[0].text[-1] in "Pr"]
    if not calls and not any(variable_of(node, "F") for node in nodes):
        return None
    head = calls[0].args[0] if calls else name("P")
    compared = {n for c in calls for e in c.args[1:] if _is_comparison(e) for n in e.free}
    compared = {n for n in compared if is_capital(n) and stem(n) != "F"}

    def below(variable: Node, bound: Node) -> Node:
        if bound in (INFINITY, negated(INFINITY)):
            return ONE if bound == INFINITY else ZERO
        return call_of(head, [Node("relation", "≤", (variable, bound))])

    def change(node: Node) -> Node | None:
        if variable := variable_of(node, "F"):
            return below(variable, node.args[1])
        if node.op == "call" and node.args[0] == name("F") and len(node.args) == 2:
            is_meant = has_plain_cdf and len(compared) == 1
            return below(next(iter(compared)), node.args[1]) if is_meant else None
        if node.op == "E" and node.args[2].text == "indicator" and node.args[0] == NOTHING:
            return call_of(head, node.args[2].args, node.args[1].args) if calls else None
        if node.op == "int" and node.text == "bounds" and node.args[0].args[1:] == node.args[1:2]:
            variable = variable_of(node.args[0], "fp")
            if variable is None and node.args[0].op == "call" and node.args[0].args[0].text in "fp":
                variable = next((n for n in compared if lowered(n) == node.args[1]), None)
            if variable:
                high, low = below(variable, node.args[3]), below(variable, node.args[2])
                return Node("add", "", (high, negated(low)))
        return None

    return change


def generating_functions(node: Node) -> Node | None:
    """M_X(t) as the mean of exp(tX), where X may be any formula."""
    if node.op != "call" or len(node.args) != 2 or node.args[0].text != "M_#":
        return None
    (variable,) = node.args[0].args
    if not any(map(is_capital, variable.free)):
        return None
    power = Node("function", "exp", (Node("mul", "", (node.args[1], variable)),))
    return Node("E", "", (NOTHING, NOTHING, power))


def named_moments(nodes: list[Node]) -> Change | None:
    """μ_X, σ_X and Corr(X, Y) by their moments, in a step that has means of X."""
    means = [node for node in nodes if node.op in MEANS]
    drawn = {name for mean in means for part in mean.args[2:] for name in part.free}

    heads = {node.args[0] for node in nodes if node.op == "call"}

    def moment(op: str, *operands: Node) -> Node:
        found = Node(op, "", (NOTHING, NOTHING, *operands))
        return Node("function", "sqrt", (found,)) if op == "var" else found

    def change(node: Node) -> Node | None:
        if node.text in _MOMENT_NAMES and node.args[0] in drawn and node not in heads:
            is_variable = is_capital(node.args[0]) or node.args[0].text in "xyz"
            return moment(_MOMENT_NAMES[node.text], *node.args) if is_variable else None
        if node.op == "call" and node.text == "," and node.args[0].text in _CORRELATIONS:
            scale = Node("mul", "", tuple(moment("var", each) for each in node.args[1:]))
            return Node("div", "", (moment("cov", *node.args[1:]), scale))
        return None

    return change if means else None


def given_values(node: Node) -> Node | None:
    """A mean or probability given X = x, with x for X in what it is of."""
    if node.op == "E":
        parts, given = list(node.args[2:]), list(node.args[1].args)
    elif is_probability(node):
        parts, given = parts_of(node)
    else:
        return None
    pairs = (each.args for each in given if each.op == "relation" and each.text == "=")
    values = {variable: value for variable, value in pairs if variable.op == "name"}
    changed = [_at_values(part, values) for part in parts]
    if changed == parts or any(part.op == "name" for part in parts if node.op != "E"):
        return None
    return (
        node.with_args((*node.args[:2], *changed))
        if node.op == "E"
        else call_of(node.args[0], changed, given)
    )


def total_mass(node: Node) -> Node | None:
    """The sum or integral of a named density over all its values, times constants, as those."""
    if node.op not in ("sum", "int") or not is_everywhere(node):
        return None
    variable, factors = node.args[1], factors_of(node.args[0])
    varying = [part for part in factors if letter(variable) in part.letters]
    named = families.named_law(varying[0]) if len(varying) == 1 else None
    if not named or named[1] != variable or any(letter(variable) in p.letters for p in named[2]):
        return None
    laws = families.readings(named[0], named[2])
    if laws and families.row(laws[0]).is_discrete != (node.op == "sum"):
        return None
    return combined("mul", (part for part in factors if part is not varying[0]))


def _summed_densities(nodes: Sequence[Node]) -> Iterator[tuple[Node, Probability, list[Node]]]:
    """Each density that is summed over all values of its events, with those values."""
    whole = {n.args[1] for n in nodes if n.op in ("sum", "int") and is_everywhere(n)}
    for node in nodes:
        found = probability_of(node)
        if found is None and node.op == "call" and node.args[0] == name("f"):
            found = Probability(node.args[0], *map(tuple, parts_of(node)))
        if found and stem(found.law) in _OWN_LAWS:
            values = [e.args[1] if e.text == "=" else e for e in found.events]
            if whole.issuperset(values):
                yield node, found, values


def means_written_out(nodes: list[Node]) -> Change | None:
    """E g(X) as the sum or integral of g(x) times a density that the step has."""
    if not any(node.op in ("E", "var", "cov") for node in nodes):
        return None
    weights = {part for n in nodes if n.op in ("sum", "int") for part in factors_of(n.args[0])}
    densities = sorted(_summed_densities(nodes), key=lambda d: (len(d[2]), d[0] not in weights))
    summed = {node.args[1] for node in nodes if node.op in ("sum", "int")}
    parameters = {n for n in nodes if n.op == "name" and letter(n) in _PARAMETERS} - summed
    calls = [node for node in nodes if node.op == "call"]
    drawn = {
        lowered(n) for node in nodes if node.op == "E" for n in node.args[2].free if is_capital(n)
    }

    def change(node: Node) -> Node | None:
        if node.op == "var":
            centred = Node("add", "", (node.args[2], negated(Node("E", "", node.args))))
            square = Node("pow", "", (centred, Node("number", "2")))
            mean = Node("E", "", (*node.args[:2], everywhere(square, change)))
            return change(mean)
        if node.op != "E":
            return None
        label, given, body = node.args
        if label.op == "call" or label.text == r"\sim":
            return _with_values(node, calls)
        random = {n for n in body.free if is_capital(n) or n in drawn or n in label.free}
        for call, found, values in densities:
            variables = [event.args[0] if event.text == "=" else event for event in found.events]
            pairs = dict(zip(variables, values, strict=True))
            own = {n: pairs[lowered(n)] for n in body.free if lowered(n) in pairs}
            conditions = probability_of(call_of(name("P"), [ONE], given.args))
            assert conditions
            is_given = set(conditions.given) in ({*found.given}, {*found.given} - parameters)
            is_label = label == found.law or {*map(lowered, label.free)} <= {*pairs, *found.given}
            others = {n for n in random - own.keys() if n.op == "name" and not _is_count(n)}
            heads = {part.args[0] for part in walk(body) if part.op == "call"}
            if (
                own
                and is_given
                and is_label
                and not {*map(lowered, others - heads)} - {*found.given}
            ):
                total = Node("mul", "", (call, _at_values(body, own)))
                for value in values:
                    total = Node("sum", "all", (total, value))
                return total
        return None

    return change


def _is_count(node: Node) -> bool:
    return node.text in ("N", "K", "M")


def _at_values(body: Node, values: dict[Node, Node]) -> Node:
    """With values for the variables, which still name themselves in a subscript such as f_X."""

    def change(node: Node) -> Node | None:
        if node.op == "call":
            return node.with_args((node.args[0], *(transformed(a, change) for a in node.args[1:])))
        return values.get(node, node) if node.op in ("name", "E", "var", "cov") else None

    return transformed(body, change)


def _with_values(mean: Node, calls: list[Node]) -> Node | None:
    """E_{p(x)} g(X) and E_{X ∼ p} g(x), with x throughout."""
    label, given, body = mean.args
    if label.op == "relation":
        label = label.with_args((lowered(label.args[0]), label.args[1]))
    if (law := law_of(label, calls)) is None:
        return None
    values = {n: lowered(n) for n in body.free if lowered(n) in parts_of(law)[0]}
    return mean.with_args((label, given, _at_values(body, values)))


def _logarithm(argument: Node, nodes: Sequence[Node]) -> Node:
    """To the base that the step's own logarithms have."""
    base = next(
        (node.args[1:] for node in nodes if node.op == "function" and node.text == "log"), ()
    )
    return Node("function", "log", (argument, *base))


def _over(density: Node, body: Node) -> Node | None:
    variables = parts_of(density)[0]
    if density.op != "call" or any(variable.op != "name" for variable in variables):
        return None
    total = Node("mul", "", (density, body))
    for variable in variables:
        total = Node("sum", "all", (total, variable))
    return total


def _densities(laws: Sequence[Node], nodes: Sequence[Node]) -> list[Node] | None:
    """The arguments of KL(p ‖ q) or H(p), at the variables that the step gives them."""
    written = [law for law in laws if law.op == "call"]
    if all(law.op != "name" for law in laws):
        dotted = [law for law in written if law.args[1].text == "·"]
        heads = {law.args[0] for law in dotted}
        example = next(
            (n for n in nodes if n.op == "call" and n.args[0] in heads and n not in dotted), None
        )
        if dotted and example is None:
            return None
        return [
            law.with_args((law.args[0], example.args[1], *law.args[2:]))
            if example and law in dotted
            else law
            for law in laws
        ]
    uses = [n for n in nodes if n.op == "call" and n.args[0] in laws]
    found = [
        next((n for n in uses if n.args[0] == law), None) if law.op == "name" else law
        for law in laws
    ]
    if not (example := next(filter(None, found), None)) or example.op != "call":
        return None
    variables = [*map(lowered, parts_of(example)[0])]
    return [
        law if law.op != "name" else call_of(law, variables, parts_of(use)[1] if use else ())
        for law, use in zip(laws, found, strict=True)
    ]


def is_divergence(call: Node) -> bool:
    if call.op != "call" or len(call.args) != 3:
        return False
    head = call.args[0]
    is_spelt = head.args == (name("K"), name("L")) or "KL" in head.text
    return is_spelt or (head.text == "D" and call.text == "‖")


def _is_shannons(call: Node) -> bool:
    """Not so a Rényi entropy such as H_α or H_∞."""
    head = call.args[0]
    return "{min}" not in head.text and {INFINITY, name(r"\alpha")}.isdisjoint(head.args)


def divergences(nodes: list[Node]) -> Change | None:
    """KL(p ‖ q), H(p) and the cross-entropy H(p, q), as sums."""

    def change(call: Node) -> Node | None:
        is_entropy = call.op == "call" and stem(call.args[0]) in _ENTROPIES
        if not (
            is_divergence(call) or (is_entropy and len(call.args) < 4 and "|" not in call.text)
        ):
            return None
        laws = call.args[1:]
        are_laws = (is_probability(call_of(n, [ONE]) if n.op == "name" else n) for n in laws)
        if is_entropy and not (all(are_laws) and _is_shannons(call)):
            return None
        found = _densities(laws, nodes)
        if not found or not (is_probability(found[0]) or laws[0].op == "name"):
            return None
        if is_entropy:
            total = _over(found[0], _logarithm(found[-1], nodes))
            return total and negated(total)
        return _over(found[0], _logarithm(Node("div", "", tuple(found)), nodes))

    return change


def entropies(nodes: list[Node]) -> Change | None:
    """H(A | B) and I(A; B | C) in terms of joint entropies, and these as sums where p is in use."""
    calls = [
        node
        for node in nodes
        if node.op == "call"
        and stem(node.args[0]) in (*_ENTROPIES, *_INFORMATIONS)
        and len(node.args) > 1
        and all(is_capital(arg) for arg in node.args[1:] if arg.op == "name")
    ]
    density = next(filter(None, map(probability_of, nodes)), None)
    is_compound = any(set(c.text) & set("|;") or stem(c.args[0]) in _INFORMATIONS for c in calls)
    is_one_kind = len({c.args[0].args for c in calls}) < 2 and all(map(_is_shannons, calls))
    if not (density or is_compound) or not is_one_kind:
        return None
    is_mean = not any(node.op in ("sum", "int") for node in nodes)

    def entropy(*members: Node) -> Node:
        ordered = sorted(set(members), key=repr)
        if not density or not ordered:
            return Node("opaque", f"entropy of {len(ordered)}", tuple(ordered)) if ordered else ZERO
        head = density.law if stem(density.law) in _OWN_LAWS else name("p")
        if is_mean:
            surprise = _logarithm(call_of(head, ordered), nodes)
            return negated(Node("E", "", (NOTHING, NOTHING, surprise)))
        values = [*map(lowered, ordered)]
        if head == name("f"):
            head = Node("name", "f" + "_#" * len(ordered), tuple(ordered))
        total = _over(call_of(head, values), _logarithm(call_of(head, values), nodes))
        return negated(total) if total else Node("opaque", "entropy", tuple(ordered))

    return {call: _information(call, entropy) for call in calls}.get


def _information(call: Node, entropy: Callable[..., Node]) -> Node | None:
    groups: list[list[Node]] = [[]]
    marks, is_mutual = call.text.split(), stem(call.args[0]) in _INFORMATIONS
    for mark, argument in zip([",", *marks], call.args[1:], strict=True):
        groups += [] if mark == "," else [[]]
        is_union = argument.op == "opaque" and set(argument.text.split()) == {r"\cup"}
        groups[-1] += [
            m for part in (argument.args if is_union else (argument,)) for m in _members(part)
        ]
    given = groups.pop() if "|" in marks else []
    if is_mutual and marks[:1] == [","] and [*map(len, groups)] == [2]:
        groups = [[member] for member in groups[0]]
    if len(groups) != 1 + is_mutual or marks.count("|") > 1 or "‖" in marks:
        return None
    members = (member for group in (*groups, given) for member in group)
    if not all(any(map(is_capital, each.free)) and each.op != "relation" for each in members):
        return None
    parts = [entropy(*group, *given) for group in groups] + [negated(entropy(*given))]
    if is_mutual:
        parts.append(negated(entropy(*groups[0], *groups[1], *given)))
    return combined("add", parts)


def _members(part: Node) -> tuple[Node, ...]:
    is_set = part.op == "opaque" and part.text == r"\{\}" and part.args[0].op == "list"
    return part.args[0].args if is_set else (part,)

"""Which names are plain random symbols, where all the means of a relation are over one law."""

from __future__ import annotations

from collections.abc import Callable

from symcheck.documents.algebra.meaning.encoder import Encoder
from symcheck.documents.algebra.syntax import MEANS, NOTHING, Node, is_plain, stem
from symcheck.terms.build import apply
from symcheck.terms.nodes import Term


class NoLiteralMeaning(Exception):
    """Part of the relation has no term here, and no unknown function can stand for it."""


def random_names(encoder: Encoder) -> set[str] | None:
    """Their keys; None if the means differ, so that each needs an outcome of its own.

    If the text calls some name random, then those that it describes otherwise are not.
    """
    survey, knowledge = encoder.survey, encoder.survey.knowledge
    means = [node for op in MEANS for node in survey.by_op[op]]
    labels = {mean.args[0] for mean in means}
    averaged = {name for mean in means for part in mean.args[2:] for name in part.free}
    stems = {stem(n) for label in labels for n in label.free if n.text not in survey.domains}
    named = {name for name in averaged if stem(name) in stems}
    given = [part for mean in means for part in mean.args[1].args]
    is_one_law = len(labels) == 1 and all(
        label == NOTHING or (named and label.op in ("name", "list") and "|" not in label.text)
        for label in labels
    )
    if encoder.laws.of_means:
        return None
    if not is_one_law or any(part.op != "name" for part in given):
        if not all(map(encoder.chance.outcomes, named)):
            raise NoLiteralMeaning  # A mean would be over what was taken for a constant.
        return None
    declared = {n.text for n in survey.names if n in named or "random" in knowledge.properties(n)}
    evident = {*given, *(part for mean in means for part in mean.args[2:])}
    found = declared | {
        name.text
        for name in filter(encoder.chance.outcomes, survey.names)
        if name in evident or not (declared and knowledge.is_declared(name))
    }
    encoder.given.clear()
    encoder.conventions = {w: None for w in encoder.conventions if not w.endswith("not random")}
    if held := sorted(repr(n) for n in averaged if n.text not in found | survey.domains.keys()):
        encoder.conventions[f"{', '.join(held)} {'are' if held[1:] else 'is'} not random"] = None
    return found


def independence(
    encoder: Encoder, name: Node, random: set[str], symbol: Callable[[Node], Term]
) -> dict[Term, str]:
    """That of the names and tuples that the text lists with this one, as far as they occur."""
    names = {n.text: n for n in encoder.survey.names if is_plain(n) and n.text in random}
    listed = (peer.strip("()").split(",") for peer in encoder.survey.knowledge.peers(name))
    groups = [group for keys in listed if (group := [names[k] for k in keys if k in names])]
    if len(groups) < 2:
        return {}
    symbols = ([*map(symbol, group)] for group in groups)
    parts = (apply("group", *each) if each[1:] else each[0] for each in symbols)
    shown = (f"({', '.join(map(repr, g))})" if g[1:] else repr(g[0]) for g in groups)
    return {apply("independent", *parts): f"{' and '.join(shown)} are independent"}

"""The tables of checks, and running them on the formulas of one file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from symcheck.documents.algebra.errata import (
    approximations,
    densities,
    derivatives,
    derived_laws,
    expansions,
    forms,
    gradients,
    indices,
    markup,
    omissions,
    parameters,
    patterns,
    probability_rules,
    recurrences,
    restatements,
    shapes,
    transposes,
    typos,
    unused_indices,
)
from symcheck.documents.algebra.errata.manuscript import Manuscript, Site, Written
from symcheck.documents.algebra.facts.distributions import Distribution
from symcheck.documents.algebra.facts.lines import Line, Usage
from symcheck.documents.algebra.facts.scope import Facts
from symcheck.documents.claims import Ruling, Skip
from symcheck.documents.files.document import Part
from symcheck.documents.files.scanner import Formula
from symcheck.documents.maths.chains import expressions
from symcheck.terms.nodes import TooDeep

Subject = TypeVar("Subject")
Check = Callable[[Subject], Iterable[Ruling]]
"""Gives errata, each with its `blame`. It runs on everything, so it should turn most away at a
glance. It may raise `Skip`."""

OF_TYPING: tuple[Check[Written], ...] = (
    typos.unmatched_bracket,
    markup.misplaced_range,
    markup.lost_braces,
    markup.lost_backslash,
    derivatives.unbalanced_order,
    typos.sign_for_equals,
    typos.doubled_sign,
    patterns.broken_pattern,
)
"""For every formula, as typed."""
OF_EXPRESSIONS: tuple[Check[Site], ...] = (
    indices.summed_twice,
    unused_indices.in_sum,
    unused_indices.in_limit,
    indices.own_bound,
    indices.empty_range,
    indices.miscounted_mean,
    forms.binomial_term,
    forms.cross_entropy,
    transposes.in_quadratic_form,
    transposes.beside_gram_inverse,
    gradients.of_update,
    gradients.of_variable,
    shapes.misfit,
    densities.announced_density,
)
"""For each line, and each expression that stands in no relation."""
CHECKS: tuple[Check[Site], ...] = (
    *OF_EXPRESSIONS,
    typos.equals_for_plus,
    indices.escaped_index,
    indices.stray_index,
    forms.divergence,
    forms.variance,
    parameters.other_letters,
    parameters.summed_out,
    expansions.of_unknown_function,
    expansions.of_known_function,
    gradients.of_derivative,
    recurrences.against_closed_form,
    omissions.lost_logarithm,
    omissions.extra_logarithm,
    omissions.lost_power,
    approximations.lost_in_rounding,
    approximations.lost_in_averaging,
    restatements.restated_formula,
    densities.wrong_density,
    densities.wrong_likelihood,
    densities.own_parameter,
    densities.endless_constant,
    probability_rules.unbalanced,
    probability_rules.lost_condition,
)
"""For each line."""

_WORTH_PARSING = re.compile(
    r"\\(?:sum|prod|int|lim|(?:big)?c[ua]p|binom|choose|leftarrow|gets|nabla)(?![a-zA-Z])|[∑∏∫∇←]"
)


class Review:
    def __init__(self, facts: Facts, manuscript: Manuscript) -> None:
        self._facts, self._manuscript = facts, manuscript

    def of_formula(
        self, part: Part, formula: Formula, base: int, waiting: Sequence[Line]
    ) -> Iterator[Ruling]:
        """The errata in how it is typed, and in those of its parts that are no relation."""
        manuscript = self._manuscript
        yield from _run(OF_TYPING, Written(part.visible, formula, base, manuscript))
        is_density = densities.is_announced(part.visible, formula.outer.start)
        if not (is_density or _WORTH_PARSING.search(part.visible, *formula.inner)):
            return
        usage = Usage(self._facts.usage.habits)
        usage.is_function = self._facts.usage.is_function.copy()
        for chain in expressions(part.visible, formula, manuscript.macros):
            line = Line(chain, part.source, formula.outer, base, usage)
            yield from _run(OF_EXPRESSIONS, Site(self._facts, line, waiting, manuscript))

    def of_statement(self, line: Line, said: Distribution) -> Iterator[Ruling]:
        """The errata in a statement with ∼."""
        site = Site(self._facts, line, (), self._manuscript)
        return _run([lambda site: derived_laws.suspect_law(site, said)], site)

    def of_line(self, line: Line, later: Sequence[Line]) -> dict[int, Ruling]:
        """For each link, the gravest erratum in its members, if there is one."""
        found: dict[int, Ruling] = {}
        signs = line.chain.signs
        if any(map(line.has_names, range(len(signs) + 1))):
            for ruling in _run(CHECKS, Site(self._facts, line, later, self._manuscript)):
                start = ruling.blame.start if ruling.blame else 0
                link = max(sum(sign.start < start for sign in signs) - 1, 0)
                found[link] = graver(found.get(link, ruling), ruling)
            self._manuscript.lines.append(line)
        return found


def _run(checks: Iterable[Check[Subject]], subject: Subject) -> Iterator[Ruling]:
    for check in checks:
        try:
            yield from check(subject)
        except (Skip, TooDeep, RecursionError):
            continue
        except Exception as error:  # A fault of ours must not cost the author the other findings.
            yield Ruling("internal-error", f"symcheck failed here: {type(error).__name__}: {error}")


def graver(first: Ruling, second: Ruling) -> Ruling:
    """The first, unless the second is more of an alarm."""
    ranks = {"wrong": 3, "doubtful": 2}
    return max(first, second, key=lambda r: ranks.get(r.verdict, r.code == "internal-error"))

"""Following the names of one file, formula by formula."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from symcheck.documents.algebra.facts.declarations import described, leading_names, memberships
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.scope import Facts, Scope
from symcheck.documents.algebra.judging import steps
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.arithmetic.judge import Judge
from symcheck.documents.claims import Ruling, Skip
from symcheck.documents.files.directives import Directive
from symcheck.documents.files.scanner import Formula
from symcheck.documents.files.source import Source
from symcheck.documents.maths.chains import chains
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.macros import Macro, expand
from symcheck.documents.maths.structure import structured
from symcheck.documents.maths.tokens import Token, tokenize
from symcheck.terms.nodes import TooDeep

MAX_MEMBERS = 200
"""Each step is read beside its whole chain, so the time grows with the square of this."""

_DESCRIBED = re.compile(r"(.*?)\s(?:be|is|are)\s(.*)", re.DOTALL)


class Follower:
    def __init__(self, text: str, habits: Habits, macros: Mapping[str, Macro], is_on: bool) -> None:
        """Unless it `is_on`, only a relation that a comment wants proved is looked at."""
        self._macros, self.is_on = macros, is_on
        self.facts = Facts(text, habits, self._tokens)

    def _tokens(self, maths: str) -> list[Token]:
        return structured(expand(tokenize(maths), self._macros))

    def scope(self, line: Line, later: Sequence[Line]) -> Scope:
        recent = self.facts.recent
        if not line.chain.members[0] and recent and self.is_on:
            line.go_on_from(recent[-1])
        return Scope(self.facts, line, later)

    @staticmethod
    def ruling(scope: Scope, judge: Judge, link: int, is_obligation: bool) -> Ruling:
        if len(scope.line.chain.members) > MAX_MEMBERS:
            return Ruling("limit", f"the chain has more than {MAX_MEMBERS} members")
        try:
            judged = Link(scope, link)
            is_demanded = is_obligation and judged.sign != "approx"
            return steps.demanded(judged) if is_demanded else steps.ruling(judged, judge)
        except Skip as skip:
            return skip.ruling
        except (TooDeep, RecursionError):
            return Ruling("limit", "with its definitions put in, the formula is nested too deeply")
        except Exception as error:  # A fault of ours must not cost the author the other findings.
            return Ruling(
                "internal-error", f"symcheck failed here: {type(error).__name__}: {error}"
            )

    def obey(self, directive: Directive, source: Source, base: int) -> None:
        """Take in a `let`, an `assume` or a `forget`. Raises `Skip` if it cannot be read."""
        if directive.verb == "forget":
            self.facts.forget()
            return
        maths, offset = directive.rest.replace("$", " ").strip(), directive.span.start + base
        if parts := _DESCRIBED.fullmatch(maths):
            names = leading_names(self._tokens(re.sub(r"\band\b", ",", parts[1])))
            declared, found = [*described(names, parts[2], offset)], []
        else:
            declared = [*memberships(self._tokens(maths), offset)]
            span = directive.rest_span
            found = chains(source.text, Formula(span, span), self._macros)
        if not (declared or found):
            raise Skip("unread", "it declares nothing, and has no relation")
        stated = self.facts.declarations.stated
        for key, traits in declared:
            stated[key] = stated[key].updated(traits) if key in stated else traits
        for chain in found:
            line = Line(chain, source, directive.span, base, self.facts.usage, is_stated=True)
            if caveat := next(
                (side.choices.caveat for side in line.sides if side.choices.caveat), ""
            ):
                raise Skip("unread", caveat)
            self.facts.record(line)

"""The sentences that declare symbols, define names and state hypotheses, before their use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from symcheck.export.blocks import Block, Display, Inline, Paragraph, Row
from symcheck.export.declarations import declaration
from symcheck.export.errors import ExportError, located
from symcheck.export.formula import Formula, Gap, Height, enclosed, relation, row
from symcheck.export.name_clashes import ClashDetector, comparison_key, visible_subterms
from symcheck.export.notation import Notation
from symcheck.export.printer import Printer
from symcheck.export.prose import series
from symcheck.export.statements import is_range, ranged
from symcheck.terms.build import ShapeError, apply, bind, is_statement
from symcheck.terms.derivation import Assume, Derivation, Let, Place
from symcheck.terms.finiteness import FiniteMean, Finiteness
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.precedence import Level
from symcheck.terms.traverse import children, depends_on_outcome, substitute, symbols, walk
from symcheck.verdicts import TheoremResult

Placed = tuple[Term, Place]
WIDEST_INLINE = 15  # ems
_MOST_MEANS = 3  # in a sentence; more are summed up by their parts


class Premises:
    """Writes those sentences for one theorem, and remembers what it has already introduced."""

    def __init__(
        self, theorem: Derivation, notation: Notation, result: TheoremResult | None = None
    ) -> None:
        self._means = [each for step in (result.steps if result else ()) for each in step.finite]
        self._place = theorem.place
        self._clashes = ClashDetector(notation)
        self.printer: Printer = self._clashes.printer
        self._lets = [item for item in theorem.items if isinstance(item, Let)]
        self._defined: list[Let] = []
        self._declared: set[Sym] = set()
        self._finiteness = Finiteness(theorem.hypotheses)
        self._said_finite = self._said_surely = False

    def introduce(
        self,
        items: Sequence[Assume | Let] = (),
        ahead: Sequence[Placed] = (),
        later: Iterable[Term] = (),
    ) -> list[Block]:
        """Blocks that state `items`, after any new symbols and names in them or in `ahead`.

        If `items` or `later` state something of each outcome, the blocks also say how it is meant.
        """
        entries: list[Assume | Let] = []
        for item in items:
            if isinstance(item, Assume):
                entries += [*self._needed(item.statement, item.place), item]
            elif item not in self._defined:
                entries += self._defining(item)
        for term, place in ahead:
            entries += self._needed(term, place)
            with located(place):
                self._clashes.check_ranges(term)
        blocks = self._declarations([*map(_symbols_of, entries), *_free(ahead)])
        terms = [*map(term_of, entries), *later]
        blocks += self._standing(terms, [*map(term_of, entries), *(term for term, _ in ahead)])
        for verb, group in groupby(entries, key=_verb):
            blocks += self._listing(verb, _with_ranges(group))
        return blocks

    def _standing(self, terms: Sequence[Term], stated: Sequence[Term]) -> list[Block]:
        """Says, once for each theorem, that moments are finite and statements almost sure."""
        parts = list(walk(*terms))
        clauses: list[list[Inline]] = []
        if not self._said_finite and any(map(self._finiteness.is_assumed, walk(*stated))):
            self._said_finite = True
            clauses.append(["all moments and expectations are assumed finite"])
        if any(map(_is_by_outcome, terms)) and not self._said_surely:
            self._said_surely = True
            in_turn = ", for each value of a real variable in turn" * any(map(_is_for_reals, parts))
            clauses.append(["statements about random values hold almost surely" + in_turn])
        if not clauses:
            return []
        first, *rest = series(clauses, ", and ")
        return [Paragraph((str(first).capitalize(), *rest, "."), True)]

    def further_means(self) -> list[Block]:
        """The hypothesis that the means which only the proof has are finite.

        Those of random symbols that the statement lacks need none, since these may be constants.
        """
        random = {symbol for symbol in self._declared if symbol.is_random}
        means: list[FiniteMean] = []
        for new in self._means:
            if new.mean.free & random and not any(self._includes(old, new) for old in means):
                means = [*(old for old in means if not self._includes(new, old)), new]
        opening = "Assume also that " if self._said_finite else "Assume that "
        self._said_finite = True  # the proof needs no other
        is_long = len(means) > _MOST_MEANS and not any(each.bounds for each in means)
        if is_long:
            parts = dict.fromkeys(part for each in means for part in each.parts)
            means = [FiniteMean(part, (), ()) for part in parts if part.free & random]
        if not means:
            return []
        terms = [term for each in means for term in (each.mean, *each.bounds)]
        # "For all" random values would ask too much, so those that only the proof has are declared.
        blocks = self._declarations([([s for s in symbols(*terms) if s.is_random], self._place)])
        blocks += self.introduce([let for term in terms for let in self._needed_later(term)])
        verbs = ("has", "have") if is_long else ("is", "are")
        what = "finite moments of every order" if is_long else "finite"
        with located(self._place):
            named = series([self._for_all(each) for each in means])
        return [*blocks, Paragraph((opening, *named, f" {verbs[len(means) > 1]} {what}."), True)]

    def _includes(self, one: FiniteMean, other: FiniteMean) -> bool:
        """Whether the other is the same mean, but for the names of symbols that take all values."""
        names = {
            own: theirs
            for own, theirs in zip(symbols(one.mean), symbols(other.mean), strict=False)
            if own not in self._declared and theirs == Sym(theirs.name, own.domain)
            if not (own.is_random or own.shape or own.lengths or own.arity)
        }
        with suppress(ShapeError):
            mean, *bounds = (substitute(each, names) for each in (one.mean, *one.bounds))
            return mean == other.mean and set(bounds) <= set(other.bounds)
        return False

    def _needed_later(self, term: Term) -> list[Let]:
        """Definitions for the term's names, not yet counted as given."""
        count = len(self._defined)
        needed = list(self._needed(term, self._place))
        del self._defined[count:]
        return needed

    def _for_all(self, each: FiniteMean) -> list[Inline]:
        text = self.printer.text
        own = [[text(s)] for s in symbols(each.mean) if s in each.mean.free - self._declared]
        known = each.mean.free | self._declared
        bounds = [[text(bound)] for bound in each.bounds if bound.free <= known]
        where = [" with ", *series(bounds)] if bounds else []
        return [text(each.mean), *([" (for all ", *series(own), *where, ")"] if own else [])]

    def _declarations(self, mentions: Iterable[tuple[list[Sym], Place]]) -> list[Block]:
        new = []
        for mentioned, place in mentions:
            for symbol in mentioned:
                if symbol not in self._declared:
                    self._declared.add(symbol)
                    new.append(symbol)
                    with located(place):
                        self._clashes.introduce(symbol)
        return [Paragraph(tuple(declaration(self.printer, new)), True)] if new else []

    def _needed(self, term: Term, place: Place) -> Iterator[Let]:
        """Definitions for the term's names. One that came from another theorem has no `Let`."""
        for part in visible_subterms(term):
            if isinstance(part, Ref) and not any(_covers(let, part) for let in self._defined):
                own = (let for let in self._lets if _covers(let, part))
                yield from self._defining(next(own, Let(part, place)))

    def _defining(self, let: Let) -> list[Let]:
        inside = (*let.name.args, let.name.body, *_bounds(let))
        earlier = [needed for term in inside for needed in self._needed(term, let.place)]
        for other in self._defined:
            if _contradicts(other, let.name) or _contradicts(let, other.name):
                raise ExportError(
                    f'the name "{let.name.name}" stands both for {other.name.body} and for '
                    f"{let.name.body}; rename one of them",
                    let.place,
                )
        self._defined.append(let)
        return [*earlier, let]

    def _listing(self, verb: str, entries: list[Assume | Let]) -> list[Block]:
        inline = [self._formula(entry, replace(self.printer, style="text")) for entry in entries]
        displayed = [self._formula(entry, self.printer) for entry in entries]
        is_plain = len(entries) == 1 or all(each.level >= Level.RELATION for each in inline)
        # Words wrap with the paragraph, so a lone statement may have any number of them.
        widths = (each.width if inline[1:] else each.maths().width for each in inline)
        is_short = max(widths) <= WIDEST_INLINE
        is_flat = all(each.height < Height.TALL for each in displayed)
        if is_plain and is_short and (is_flat or verb == "Take"):
            return [Paragraph((verb + " ", *_run_in(verb, inline), "."), True)]
        pairs = [*zip(inline, displayed, strict=True)]
        said = [text for text, shown in pairs if _is_a_clause(text, shown)]
        rows = [[Row(shown)] for text, shown in pairs if not _is_a_clause(text, shown)]
        if not said:
            return [Paragraph((verb,), True), display(rows)]
        if not rows:
            return [Paragraph((verb + " ", *_run_in(verb, said), "."), True)]
        words = [part for each in said for part in ("that ", each, ", ")][1:]
        return [Paragraph((verb + " ", *words, "and that"), True), display(rows)]

    def _formula(self, entry: Assume | Let, printer: Printer) -> Formula:
        with located(entry.place):
            if isinstance(entry, Assume):
                return printer.print(entry.statement)
            name = entry.name
            self._clashes.introduce(name)
            self._clashes.check_binding(_own_symbols(entry), name.body)
            sign, body = ":=", printer.print(name.body)
            if is_statement(name):
                sign, body = r":\Leftrightarrow", enclosed(body)
            formula = row(printer.print(name), relation(sign), body, level=Level.RELATION)
            return ranged(printer, formula, entry.spans)


def _is_a_clause(inline: Formula, displayed: Formula) -> bool:
    """Whether it is a short statement in words, which belongs in the sentence and not a display."""
    is_short = inline.maths().width <= WIDEST_INLINE and displayed.height < Height.TALL
    has_relation = any(piece.gap == Gap.RELATION for piece in inline.pieces)
    return inline.has_words and inline.level >= Level.RELATION and is_short and not has_relation


def _with_ranges(entries: Iterable[Assume | Let]) -> list[Assume | Let]:
    """With a lower bound and the upper bound that follows it as one hypothesis."""
    found: list[Assume | Let] = []
    for entry in entries:
        last = found[-1] if found else None
        if (
            isinstance(last, Assume)
            and isinstance(entry, Assume)
            and (both := _joined(last.statement, entry.statement))
        ):
            found[-1] = replace(last, statement=both)
        else:
            found.append(entry)
    return found


def _joined(lower: Term, upper: Term) -> Term | None:
    match lower, upper:
        case Bind("forall", variables, body, ends), Bind("forall") as other:
            is_alike = (other.variables, other.args) == (variables, ends)
            inner = _joined(body, other.body) if is_alike else None
            return inner and bind("forall", variables, inner, *ends)
    is_one = is_range(lower, upper) and children(lower)[1].is_random
    return apply("and", lower, upper) if is_one else None


def _is_by_outcome(term: Term) -> bool:
    """Whether it is a statement that may fail in some outcomes. One about means or laws is not."""
    if isinstance(term, App | Bind) and term.op in ("and", "or", "not", "implies", "forall"):
        return any(map(_is_by_outcome, children(term)))
    return is_statement(term) and depends_on_outcome(term)


def _is_for_reals(part: Term) -> bool:
    """Whether it is about random values at uncountably many points, each with its own null set."""
    if not (isinstance(part, Bind) and part.op == "forall" and not part.args):
        return False
    return part.variables[0].domain not in ("integer", "size") and depends_on_outcome(part)


def _run_in(verb: str, formulas: Sequence[Formula]) -> list[Inline]:
    if verb != "Assume that" or not any(each.has_words for each in formulas):
        return series([[each] for each in formulas])
    others: list[list[Inline]] = [["that ", each] for each in formulas[1:]]
    return series([formulas[:1], *others], ", and ")


def display(chains: Sequence[Sequence[Row]]) -> Display:
    """Chains one under another, punctuated as the end of a sentence."""
    rows: list[Row] = []
    for position, (*others, last) in enumerate(chains, 1):
        stop = "." if position == len(chains) else ","
        rows += [*others, replace(last, formula=row(last.formula, stop))]
    return Display(tuple(rows))


def term_of(premise: Assume | Let) -> Term:
    return premise.statement if isinstance(premise, Assume) else premise.name


def _verb(entry: Assume | Let) -> str:
    return "Define" if isinstance(entry, Let) else "Take" if entry.is_value else "Assume that"


def _bounds(let: Let) -> list[Term]:
    return [bound for span in let.spans for bound in (span.low, span.high)]


def _parameters(name: Ref) -> tuple[Sym, ...]:
    """The name's arguments, if they are mere placeholders."""
    free = tuple(
        a for a in dict.fromkeys(name.args) if isinstance(a, Sym) and a not in name.captures
    )
    return free if len(free) == len(name.args) else ()


def _own_symbols(let: Let) -> tuple[Sym, ...]:
    return (*_parameters(let.name), *(span.index for span in let.spans))


def _expected(let: Let, use: Ref) -> Term | None:
    """The body of the definition at the arguments of `use`; None if it defines another name."""
    name = let.name
    if (name.name, name.subscripts, len(name.args)) != (use.name, use.subscripts, len(use.args)):
        return None
    if name.args == use.args:
        return name.body
    if not (parameters := _parameters(name)):
        return None
    try:
        return substitute(name.body, dict(zip(parameters, use.args, strict=True)))
    except ShapeError:
        return None


def _covers(let: Let, use: Ref) -> bool:
    expected = _expected(let, use)
    return expected is not None and (
        expected == use.body or comparison_key(expected) == comparison_key(use.body)
    )


def _contradicts(let: Let, use: Ref) -> bool:
    return _expected(let, use) is not None and not _covers(let, use)


def _mentioned(term: Term, leaving: Iterable[Sym] = ()) -> list[Sym]:
    """The free symbols, with the sizes that they and any bound matrices need."""
    bound = [v for part in walk(term) if isinstance(part, Bind) for v in part.variables]
    sizes = [size for variable in bound for size in (*variable.shape, *variable.lengths)]
    left = set(leaving)
    return [s for s in symbols(term, *sizes, *sorted(term.free, key=repr)) if s not in left]


def _symbols_of(entry: Assume | Let) -> tuple[list[Sym], Place]:
    if isinstance(entry, Assume):
        return _mentioned(entry.statement), entry.place
    own = _own_symbols(entry)
    terms = (entry.name, *_bounds(entry))
    return [symbol for term in terms for symbol in _mentioned(term, own)], entry.place


def _free(terms: Iterable[Placed]) -> Iterator[tuple[list[Sym], Place]]:
    return ((_mentioned(term), place) for term, place in terms)

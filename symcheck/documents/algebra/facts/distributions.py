r"""What a text says of chance: `X \sim N(0, 1)`, `A \perp B \mid C`, "are i.i.d. with mean $m$"."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from symcheck.documents.algebra.facts.blocks import Block
from symcheck.documents.algebra.facts.lines import Line, Usage
from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.meaning.laws import parts_of
from symcheck.documents.algebra.parsing.dots import DOTS
from symcheck.documents.algebra.parsing.parser import Parser
from symcheck.documents.algebra.parsing.stream import Choices
from symcheck.documents.algebra.syntax import ONE, TWO, ZERO, Node, is_probability, name
from symcheck.documents.claims import Skip, Span
from symcheck.documents.files.scanner import Formula
from symcheck.documents.files.source import Source
from symcheck.documents.maths.chains import Chain, tokens_of
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.macros import Macro
from symcheck.documents.maths.structure import structured
from symcheck.documents.maths.tildes import APART, has_sign, statements
from symcheck.documents.maths.tokens import Token
from symcheck.documents.words.context import MATHS, REST, Context
from symcheck.documents.words.cues import Cue

REACH, REACH_INTO_THEOREM, KEPT = 5_000, 1_000, 8
"""In characters; and how many statements are kept of one name."""

_LAW_WORDS = "|".join(family.words for family in families.FAMILIES)
_IID = r"i\.? ?i\.? ?d\b\.?|independent(?:ly)?(?:,| and)? identically|random sample"
_ROLES = "mean|expectation|variance|standard deviation|precision|rate|scale|shape"
_VERB = re.compile(r"[\s~]+(?:be|is|are|ha(?:s|ve)|follows?)\s", re.IGNORECASE)
_TOPIC = re.compile(rf"\b(?:{_LAW_WORDS}|{_IID}|independent|variance|continuous)", re.IGNORECASE)
_ITEM = re.compile(
    rf"(?:\]\([^()\s]*\)|\\(?:emph|text\w+)\b|[\s~,()\[\]*_{{}}-])*"
    rf"(?:(?P<formula>{MATHS}{REST}*\.?)|(?P<iid>{_IID})|(?P<role>{_ROLES})\b|(?P<law>{_LAW_WORDS})\b"
    r"|(?P<value>zero\b|\d+(?:\.\d+)?)|(?P<word>independent|standard|continuous|random|given|under"
    r"|conditional\w*|of|an?|the|and|with|each|both|all|on|from|to|distribut\w+|variables?|samples?"
    r"|draws?|drawn|mutually|common|finite|unknown|known|parameters?|according|sequence|success"
    r"|probability|univariate|observations|interval)\b)",
    re.IGNORECASE,
)
_FORMULA_BEFORE = re.compile(rf"({MATHS}{REST}*)(?:,\s+|,?\s+and\s+)$")
_DELIMITERS = re.compile(r"^(?:\$+|\\[(\[])|(?:\$+|\\[)\]]?)\.?$")
_HEDGE = Cue(r"approx|asymptot|roughly|\blarge\b|\bnot\b|n't|\bwhether|converge|\blimit")
_WHOLE_NUMBERS = Cue(r"discrete|integer|\bdie\b|\bdice\b|index")
_CONDITIONED = Cue(r"\bgiven\b(?! that we| by| in| as)|\bconditional")
_SECOND_PARAMETER = re.compile(
    rf"second\s+(?:argument|parameter)\b[^.]{{0,60}}?\b({_ROLES})\b(?![^.]{{0,40}}\b(?:{_ROLES}))"
)


class Distribution(NamedTuple):
    """One statement about one random value."""

    subject: Node
    laws: tuple[Node, ...]
    """One for each reading of the parameters; none if the table has no such law."""
    start: int
    citation: str
    given: tuple[Node, ...] = ()
    properties: frozenset[str] = frozenset()
    """`independent`, `iid` and `continuous`."""
    peers: tuple[Node, ...] = ()
    """The names of which the same was said."""
    mean: Node | None = None
    variance: Node | None = None
    head: Node | None = None
    """The q of `q(z) ∼ N(0, 1)`."""
    partner: tuple[Node, Node] | None = None
    """Of one of a normal pair: the other, and their covariance."""
    parameters: frozenset[Node] = frozenset()
    """The names in the law as it is written, whether or not the table has it."""


class Independence(NamedTuple):
    first: frozenset[Node]
    second: frozenset[Node]
    given: frozenset[Node]
    start: int
    citation: str


def is_in_force(start: int, at: int, block: Block) -> bool:
    """Whether what is said at `start` holds for a formula `at` a place in a block."""
    reach = REACH if start >= block.statement else REACH_INTO_THEOREM
    return start >= max(block.passage, at - reach)


class Distributions:
    """All such statements that have been read so far."""

    def __init__(self, context: Context, habits: Habits, tokens: Callable[[str], list[Token]]):
        self._context, self._habits, self._tokens = context, habits, tokens
        self.of_names: defaultdict[str, deque[Distribution]] = defaultdict(
            lambda: deque(maxlen=KEPT)
        )
        self.independences: deque[Independence] = deque(maxlen=KEPT)

    def clear(self) -> None:
        self.of_names.clear()
        self.independences.clear()

    def record(self, found: Distribution) -> None:
        if found.subject.op == "name":
            self.of_names[found.subject.text].append(found)

    def has_parameter(self, subject: Node, parameter: Node, at: int, block: Block) -> bool:
        """Whether a name's law depends on another name, at a place in a block."""
        said = (s for s in self.of_names.get(subject.text, ()) if is_in_force(s.start, at, block))
        return any(parameter in law.free for each in said for law in each.laws)

    def read(
        self, text: str, formula: Formula, macros: Mapping[str, Macro], source: Source, base: int
    ) -> list[tuple[Line, Distribution]]:
        """Take in what the words after a formula say of it, and its independences. Returns its
        statements with ∼, which it takes in too. `base` is the offset of the `text`."""
        found: list[tuple[Line, Distribution]] = []
        with suppress(Skip):
            end = formula.outer.end
            if _VERB.match(text, end) and _TOPIC.search(text, end, end + 120):
                cited = f"line {source.position(end)[0]}"
                cited = cited if source.cell is None else f"cell {source.cell}, {cited}"
                self._describe(Span(formula.outer.start + base, end + base), cited)
            if not has_sign(text[slice(*formula.inner)], macros):
                return found
            for members, sign, note in statements(structured(tokens_of(text, formula, macros))):
                chain = Chain(members, [sign] * (len(members) - 1), None, frozenset())
                line = Line(chain, source, formula.outer, base, Usage(self._habits))
                if _HEDGE.occurs_in(self._context.lead(line.formula.start)):
                    continue
                if sign.text in APART:
                    self.independences += _independence(line)
                else:
                    found += ((line, each) for each in self._stated(line, note))
        for _, each in found:
            self.record(each)
        return found

    def _stated(self, line: Line, note: str) -> Iterator[Distribution]:
        *subjects, written = line.trees
        is_iid = re.fullmatch(_IID, note, re.IGNORECASE) is not None
        if note and not (is_iid or note.startswith("ind")):
            return  # It is approximate, or holds under a hypothesis.
        named = None if line.sides[-1].choices.caveat else families.named_law(written)
        laws = (
            families.readings(named[0], named[2], self._role(line, named[2][-1])) if named else []
        )
        sentence = self._context.sentence(line.formula)
        if _WHOLE_NUMBERS.occurs_in(sentence):
            laws = [law for law in laws if law.text != "Uniform"]
        is_iid |= re.search(rf"\b(?:{_IID})", sentence, re.IGNORECASE) is not None
        is_apart = is_iid or bool(note) or re.search(r"(?<!not )independent(?! of)", sentence)
        properties = frozenset(["iid"] * is_iid + ["independent"] * bool(is_apart))
        span = line.chain.span(0, len(line.chain.signs))
        citation = f"{line.quoted(Node('list', '', (), *span))} ({line.cited()})"
        for subject in subjects:
            if named and named[0] is families.NORMAL and subject.op == "matrix":
                yield from _pair(subject, named[2][0], named[2][1], line.start, citation)
                continue
            head = subject.args[0] if is_probability(subject) else None
            values, given = parts_of(subject) if head else _around_bar(subject)
            if not given and _CONDITIONED.occurs_in(self._context.clause(line.formula.start)):
                given = [DOTS]
            members = _members(values)
            for member in members:
                yield Distribution(
                    member, tuple(laws), line.start, citation, tuple(given), properties, members
                )._replace(head=head, parameters=written.free)

    def _role(self, line: Line, parameter: Node) -> str:
        """What the words call a law's last parameter: "with rate $b$", or "the second argument"."""
        context, quoted = self._context, re.escape(line.quoted(parameter))
        start = context.sentence_start(line.formula.start)
        text = context.text[start : context.sentence_end(line.formula.end)]
        own = re.search(rf"\b({_ROLES})(?:\s+parameter)?\s+(?:\$+|\\\(){quoted}\s*[$>=\\]", text)
        general = own or _SECOND_PARAMETER.search(context.words(start - REACH_INTO_THEOREM, start))
        return general[1] if general else ""

    def _tree(self, start: int, end: int) -> Node:
        maths = _DELIMITERS.sub("", self._context.text[start:end])
        return placeless(Parser(Choices(self._habits, lambda *_: True)).member(self._tokens(maths)))

    def _describe(self, formula: Span, cited: str) -> None:
        """Read the words after a list of names, as far as they are all known."""
        masked, values = self._context.masked, [self._tree(*formula)]
        start, lead = formula.start, self._context.lead(formula.start)
        while before := _FORMULA_BEFORE.search(masked, max(start - 80, 0), start):
            start = before.start()
            values.insert(0, self._tree(*before.span(1)))
        if values[-1].op == "opaque" and values[-1].text == r"\{\}":
            values[-1] = values[-1].args[0]
        verb = _VERB.match(masked, formula.end)
        members = _members([part for value in values for part in _around_bar(value)[0]])
        is_object = re.search(r"\b(?:of|given|on|to)\s+$", masked[max(start - 12, 0) : start])
        if not verb or is_object or _HEDGE.occurs_in(lead) or _CONDITIONED.occurs_in(lead):
            return
        said = _Description()
        item = _ITEM.match(masked, verb.end())
        while item and item.lastgroup:
            word = item[item.lastgroup].lower()
            if item.lastgroup == "formula":
                said.add_value(self._tree(*item.span("formula")))
            elif item.lastgroup == "value":
                said.add_value(ZERO if word == "zero" else Node("number", word))
            elif word.startswith(("given", "under", "conditional")):
                return
            elif not said.add_word(item.lastgroup, word):
                break
            item = None if word.endswith(REST + ".") else _ITEM.match(masked, item.end())
        laws, (mean, variance) = said.laws(), said.moments()
        if laws or said.properties or mean or variance:
            for member in members:
                citation = f"what {cited} says of {member}"
                found = Distribution(member, laws, start, citation, (), said.properties, members)
                self.record(found._replace(mean=mean, variance=variance))


class _Description:
    """The words and formulas of a phrase such as "i.i.d. normal with mean m and variance v"."""

    def __init__(self) -> None:
        self.properties: frozenset[str] = frozenset()
        self._family: families.Family | None = None
        self._values: list[tuple[str, Node]] = []
        self._stated: tuple[Node, ...] = ()
        self._role = self._last = ""

    def add_word(self, kind: str, word: str) -> bool:
        """False if the phrase ends before it."""
        if (self._last, word) == ("independent", "of"):
            self.properties -= {"independent"}
            return False
        if kind == "iid" or word in ("independent", "continuous"):
            self.properties |= {"iid", "independent"} if kind == "iid" else {word}
        elif kind == "role":
            self._role = word.replace("expectation", "mean")
        elif kind == "law":
            self._family = families.family_of(word)
            if self._last == "standard" and self._family is families.NORMAL:
                self._values = [("mean", ZERO), ("variance", ONE)]
        self._last = word
        return True

    def add_value(self, value: Node) -> None:
        if named := families.named_law(value):
            self._stated = tuple(families.readings(named[0], named[2]))
        elif self._last != "and" or self._role or self._family:
            value = value.args[0] if value.op == "relation" else value
            parts = value.args if value.op in ("matrix", "list") else (value,)
            self._values += ((self._role, part) for part in parts)
        self._role = self._last = ""

    def laws(self) -> tuple[Node, ...]:
        family, values = self._family, self._values
        if self._stated or not family or len(values) != family.arity:
            return self._stated
        *others, last = (role for role, _ in values)
        is_known = last in "|".join(family.readings) or (last == "mean" and "poi" in family.words)
        if not is_known or set(others) - {"", "shape", "mean" * (family is families.NORMAL)}:
            return ()
        return tuple(families.readings(family, [value for _, value in values], last))

    def moments(self) -> tuple[Node | None, Node | None]:
        values = dict(self._values)
        deviation = values.get("standard deviation")
        squared = deviation and Node("pow", "", (deviation, TWO))
        return values.get("mean"), values.get("variance", squared)


def placeless(node: Node) -> Node:
    """The same tree, at no place in the text."""
    return Node(node.op, node.text, tuple(map(placeless, node.args)))


def _around_bar(node: Node) -> tuple[list[Node], list[Node]]:
    """The items of a list before its bar, and after."""
    if node.op != "list":
        return [node], []
    return parts_of(Node("call", node.text, (node, *node.args)))


def _members(values: Sequence[Node]) -> tuple[Node, ...]:
    """With `X_1, …, X_n` as `X_i`."""
    if DOTS not in values:
        return tuple(values)
    first = values[0]
    is_sequence = first.op == "name" and len(first.args) == 1
    is_sequence &= all(value == DOTS or value.text == first.text for value in values)
    return (Node("name", first.text, (name("i"),)),) if is_sequence else ()


def _pair(
    subject: Node, mean: Node, covariance: Node, start: int, citation: str
) -> Iterator[Distribution]:
    """The marginals of two jointly normal names, if the parameters are written out."""
    shapes = [(part.op, len(part.args)) for part in (subject, mean, covariance)]
    for k in (0, 1) if shapes == [("matrix", 2), ("matrix", 2), ("matrix", 4)] else ():
        law = Node("law", "Normal_var", (mean.args[k], covariance.args[3 * k]))
        partner = subject.args[1 - k], covariance.args[1]
        yield Distribution(subject.args[k], (law,), start, citation, partner=partner)


def _independence(line: Line) -> Iterator[Independence]:
    (first, before), (second, given) = map(_around_bar, line.trees[-2:])
    groups = [
        frozenset(
            member
            for item in group
            for part in (item.args if item.text == r"\{\}" or item.op == "matrix" else (item,))
            for member in _around_bar(part)[0]
        )
        for group in (first, second, given)
    ]
    if not before and all(part.op == "name" for group in groups for part in group):
        quoted = line.quoted(Node("list", "", (), *line.chain.span(0, len(line.chain.signs))))
        yield Independence(
            groups[0], groups[1], groups[2], line.start, f"{quoted} ({line.cited()})"
        )

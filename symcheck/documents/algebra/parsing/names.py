"""Names with their scripts and arguments, and the scripts of other things."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symcheck.documents.algebra.parsing import arrays, vocabulary
from symcheck.documents.algebra.parsing.lexing import (
    BRACKETS,
    LETTER,
    PHRASE,
    WORD,
    argument,
    lexed,
    word_of,
)
from symcheck.documents.algebra.parsing.stream import Stream, is_letter
from symcheck.documents.algebra.syntax import (
    BOLD,
    ONE,
    ZERO,
    Node,
    is_bold,
    letter,
    name,
    stem,
    walk,
)
from symcheck.documents.maths.cursor import END
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.tokens import GROUP, Token

if TYPE_CHECKING:
    from symcheck.documents.algebra.parsing.parser import Parser

_KNOWN_FUNCTIONS = {r"\Gamma": "gamma", r"\Phi": "Phi"}
_RATES = ("r", "q", r"\gamma", r"\lambda", r"\rho", r"\delta")
_PRIMES = (r"\prime", "'")
_NEVER_ARRAYS = frozenset((*"fghFGijk", r"\phi", r"\psi", r"\ell"))
_PARAMETERS = (r"\theta", r"\phi", r"\varphi", r"\pi")
_INVERSE = Node("neg", "", (ONE,))


def named(parser: Parser, stream: Stream) -> Node:
    """A letter or a word, with its scripts and any arguments."""
    token, choices = stream.take(), parser.choices
    start, word = token.start, word_of(token)
    if word.lower() in vocabulary.CONSTANT_WORDS:
        return stream.node("constant", "const", (), start)
    if word == r"\Delta" and stream.next.text == LETTER:
        word = rf"\Delta {word_of(stream.take())}"
    first = stream.position
    below, above, primes, exponents = _scripts(parser, stream, word)
    text = word + "".join(mark for mark, _ in (*below, *above)) + "'" * primes
    head = stream.node("name", text, [n for _, n in (*below, *above) if n is not None], start)
    if exponents and stream.tokens[stream.position - 1].text == "^" and not above:
        head.end = stream.tokens[max(stream.position - 2, first - 1)].end
    node = _applied(parser, stream, head, token, exponents)
    if node is head:
        if text in ("e", r"\pi") and _is_constant(parser, head, exponents):
            node = stream.node("constant", text.lstrip("\\"), (), start)
        elif stream.next.text not in BRACKETS or exponents:
            choices.bare.add(text)
    elif exponents and parser.level(exponents[0]) == _INVERSE:
        inverse = Node("name", text + "^{-1}", head.args, start, head.end)
        marks, arguments = (node.text, node.args[1:]) if node.op == "call" else ("", node.args)
        node, exponents = stream.node("call", marks, (inverse, *arguments), start), exponents[1:]
    elif exponents and node.op == "call" and text in ("f", "g", "T"):
        choices.caveat = "a power of a function may be an iterate"
    for exponent in exponents:
        node = raised(parser, stream, node, exponent, start)
    return node


def _is_constant(parser: Parser, head: Node, exponents: list[list[Token]]) -> bool:
    if head in parser.bound:
        return False
    if head.text == "e" and exponents:
        is_power = [word_of(t) or t.text for t in lexed(exponents[0])] not in (
            ["2"],
            ["T"],
            [r"\top"],
        )
        if is_power:
            return True
    is_named = head.text in parser.choices.habits.named_constants
    return is_named == parser.choices.is_unusual(head.text) if is_named else True


_Scripts = list[tuple[str, Node | None]]
"""For each script, its mark in the name's text, and the index if it is one."""


def _scripts(
    parser: Parser, stream: Stream, word: str
) -> tuple[_Scripts, _Scripts, int, list[list[Token]]]:
    """The subscripts, superscripts and primes that are part of a name, and its exponents."""
    below: _Scripts = []
    above: _Scripts = []
    primes, exponents = 0, []
    while stream.next.text in ("_", "^", "'"):
        token = stream.take()
        if token.text == "'" and not primes and _prime_transposes(parser, word, stream.next):
            exponents.append([token])
        elif token.text == "'":
            primes += 1
        elif token.text == "_":
            below += _indices(parser, argument(token), "_")
        else:
            parts = lexed(argument(token))
            while parts and parts[0].text in _PRIMES:
                if _prime_transposes(parser, word, stream.next):
                    break
                primes, parts = primes + 1, parts[1:]
            if (
                parts
                and parts[0].text in vocabulary.NAME_MARKS
                and (len(parts) == 1 or parts[0].text not in "+-")
            ):
                above.append(("^" + parts.pop(0).text.replace(r"\star", "×"), None))
                parts = argument(parts[0]) if parts and parts[0].text == "^" else parts
            if parts and _names_a_model(parts, stream, word):
                above.append(("^#", Node("name", word_of(parts[0]), (), parts[0].start, token.end)))
            elif parts and _is_label(parser, parts, word):
                inner = parts[0].inner if parts[0].text in BRACKETS and len(parts) == 1 else None
                above += _indices(parser, inner or parts, "^", is_lexed=not inner)
            elif parts:
                exponents.append(parts)
    return below, above, primes, exponents


def _prime_transposes(parser: Parser, word: str, following: Token) -> bool:
    operands = [token for token in lexed(following.inner or []) if token.text not in "_^"]
    if following.text == "'" or (following.text == "()" and len(operands) < 2):
        return False  # As in y″ and M′(t).
    is_usual = parser.choices.habits.primes_transpose and word not in _NEVER_ARRAYS
    return is_usual != parser.choices.is_unusual("prime")


def _names_a_model(parts: list[Token], stream: Stream, word: str) -> bool:
    """Whether a superscript is the parameter of a function, as in V^π(s) and u^θ(x)."""
    bracket = stream.ahead(int(stream.next.text == "_"))
    is_applied = bracket.text == "()" and _is_atom(bracket)
    return is_applied and word != "e" and len(parts) == 1 and word_of(parts[0]) in _PARAMETERS


def _is_label(parser: Parser, parts: list[Token], word: str) -> bool:
    """Whether a superscript on a name tells which one is meant, and is no power."""
    if word == "e" or _transposition(parts):
        return False
    first = parts[0]
    if len(parts) == 1 and first.text == "0":
        is_iterate = word in parser.choices.habits.iterates
        return (
            is_iterate
            or word not in ("x", "z", "r", "q")
            or parser.choices.is_unusual("superscript")
        )
    if len(parts) == 1 and first.text in ("()", "[]"):
        is_sum = any(token.text in "+-/" for token in first.inner or ())
        return not (is_sum and parser.choices.is_unusual("bracketed power"))
    if first.text == PHRASE or _spells_word(parts) or any(part.text == "," for part in parts):
        return True
    if first.text == WORD:
        return word_of(first) not in vocabulary.OPERATOR_WORDS or len(parts) == 1
    is_vector = word.startswith(BOLD) and word[len(BOLD) :].lstrip("\\").islower()
    is_index = first.text == LETTER and word_of(first) in vocabulary.INDEX_LETTERS
    is_vector |= word in parser.choices.habits.iterates
    return is_index and (is_vector or parser.choices.is_unusual("superscript"))


def _spells_word(parts: list[Token]) -> bool:
    words = [word_of(part) for part in parts]
    is_run = len(parts) > 2 and all(len(word) == 1 for word in words)
    is_run &= not any(part.gap for part in parts[1:])
    is_same_case = "".join(words).islower() or "".join(words).isupper()
    return (
        is_run
        and is_same_case
        and not set(words) <= {*vocabulary.INDEX_LETTERS, *"xyz"}
        and ("".join(words).isupper() or not set(words).isdisjoint("aeou"))
    )


def _indices(parser: Parser, tokens: list[Token], mark: str, is_lexed: bool = False) -> _Scripts:
    found: _Scripts = []
    for parts in split(tokens if is_lexed else lexed(tokens), ","):
        if _spells_word(parts) or (len(parts) == 1 and parts[0].text in (WORD, PHRASE)):
            found.append((f"{mark}{{{''.join(map(word_of, parts))}}}", None))
            continue
        if mark == "_" and len(parts) == 1 and parts[0].text == "()":
            found.append(("_(#)", parser.level(parts)))
            continue
        is_run = all(part.text in (LETTER, "_", "'") or part.is_digits for part in parts)
        bare = set(parser.choices.bare)
        node = parser.level(parts, is_lexed=True)
        parser.choices.bare = bare
        for index in node.args if is_run and node.op == "mul" else (node,):
            is_letter_e = index.op == "constant" and index.text in ("e", "pi")
            found.append((f"{mark}{{{index.text}}}", None) if is_letter_e else (mark + "#", index))
    return found


def _applied(
    parser: Parser, stream: Stream, head: Node, token: Token, exponents: list[list[Token]]
) -> Node:
    """The call of `head`, or `head` itself if no argument follows."""
    bracket, choices = stream.next, parser.choices
    is_operator = token.text == WORD and (head.text[0].islower() or head.text == "Pr")
    if bracket.text not in BRACKETS and not (is_operator and bracket.text == GROUP):
        if is_operator and parser.starts_factor(stream) and len(stem(head)) > 1:
            return stream.node(
                "call", "", (head, parser.product(stream, _is_not_simple)), head.start
            )
        return head
    is_primed = any(parts[-1].text in _PRIMES for parts in exponents)
    is_transposed = any(map(_transposition, exponents)) and not _is_atom(bracket)
    if head.text == "e" or is_primed or is_transposed:
        return head
    inner = parser.level(bracket.inner or [])
    if (
        inner.op == "opaque"
        and inner.text == r"\{\}"
        and letter(head) in ("P", "Pr")
        and not {"|", ":"} & set(inner.args[0].text.split()[:1])
    ):
        inner = inner.args[0]  # P({X = x}) is P(X = x).
    if inner.op == "matrix" and [part.text for part in bracket.inner or ()] == ["[]"]:
        inner = Node("opaque", "[]", (inner,), inner.start, inner.end)  # It may be an interval.
    is_list = inner.op in ("list", "relation") or inner.text == "[]"
    is_argument = inner.op == "name" or (inner.op == "call" and head.text in ("f", "g", "h"))
    is_inverse = head.text in "fgh" and any(parser.level(each) == _INVERSE for each in exponents)
    if is_list or is_operator or is_inverse or arrays.is_of_matrix(head, inner):
        choices.applied.add(head.text)
    elif (
        inner.op == "matrix"
        or (exponents and inner.op != "name" and choices.is_factor(head, False))
        or _stands_alone(head, inner)
    ):
        return head
    elif is_argument and bracket.text in ("()", "[]") and stream.ahead(1).text != "^":
        choices.applied.add(head.text)
    elif inner.text in ("0", "1") and bracket.text == "()" and stem(head).isupper():
        choices.applied.add(head.text)  # As a product, Y(0) would make a whole term vanish.
    else:
        is_atom = inner.op in ("name", "call", "number") and bracket.text == "()"
        choices.undecided[head, is_atom] = choices.is_factor(head, is_atom)
        if choices.undecided[head, is_atom]:
            return head
    stream.take()
    if head.text in _KNOWN_FUNCTIONS and not is_list and not is_bold(inner):
        return stream.node("function", _KNOWN_FUNCTIONS[head.text], (inner,), head.start)
    arguments = inner.args if inner.op == "list" else (inner,)
    return stream.node("call", inner.text * (inner.op == "list"), (head, *arguments), head.start)


def _stands_alone(head: Node, within: Node) -> bool:
    """Whether a name occurs other than as a function: x does in x(1 - x), f not in f(f(x))."""
    if head not in within.free or within == head:
        return within == head
    parts = within.args[1:] if within.op == "call" else within.args
    return any(_stands_alone(head, part) for part in parts)


def _is_atom(bracket: Token) -> bool:
    return not any(token.text in ("+", "-", "^") for token in bracket.inner or ())


def _is_not_simple(stream: Stream) -> bool:
    return stream.next.text != LETTER


def _transposition(parts: list[Token]) -> str:
    """`T` or `-T` if the superscript is one of them."""
    *sign, last = parts
    is_mark = (word_of(last) or last.text) in vocabulary.TRANSPOSES or last.text in _PRIMES
    signs = "".join(token.text for token in sign)
    return signs + "T" if is_mark and signs in ("", "-") else ""


def raised(parser: Parser, stream: Stream, base: Node, tokens: list[Token], start: int) -> Node:
    parts = lexed(tokens)
    if not parts:
        return base
    if parts[-1].text in _PRIMES and len(parts) == 1:
        return primed(parser, stream, base, start)
    kind = _transposition(parts)
    if kind and is_letter(parts[-1], "T"):
        is_scalar = base.op in ("number", "constant") or (base.op == "name" and base.text in _RATES)
        is_horizon = parser.choices.is_factor(name("T"), True)
        is_usual = is_scalar and (is_horizon or base.op != "name" or base.text == r"\gamma")
        if is_usual != (is_horizon and parser.choices.is_unusual("power T")):
            kind = ""
    if kind:
        node = stream.node("transpose", "", (base,), start)
        return node if kind == "T" else stream.node("pow", "", (node, _INVERSE), start)
    if len(parts) == 1 and parts[0].text in (*vocabulary.NAME_MARKS, WORD, PHRASE):
        mark = word_of(parts[0]) or parts[0].text
        if mark == r"\circ":
            parser.choices.caveat = "an angle is in degrees"
        return stream.node("opaque", "^" + mark, (base,), start)
    exponent = parser.level(parts, is_lexed=True)
    if base.op == "constant" and base.text == "e":
        return stream.node("function", "exp", (exponent,), start)
    return stream.node("pow", "", (base, exponent), start)


def subscripted(
    parser: Parser, stream: Stream, base: Node, tokens: list[Token], start: int
) -> Node:
    if [token.text for token in tokens] == ["+"]:
        return stream.node("function", "max", (base, ZERO), start)
    scripts = _indices(parser, tokens, "_")
    below = scripts[0][1] if scripts else None
    if below and (found := arrays.scripted(parser, stream, base, below, start)):
        return found
    indices = [index for _, index in scripts if index is not None]
    return stream.node("entry", "".join(mark for mark, _ in scripts), (base, *indices), start)


def primed(parser: Parser, stream: Stream, base: Node, start: int) -> Node:
    """A prime after a bracket differentiates or transposes; after a name it may transpose."""
    if _prime_transposes(parser, "", END):
        return stream.node("transpose", "", (base,), start)
    letters = {letter(part): part for part in base.free if not part.args}
    variable = next((letters[v] for v in ("x", "t", "z", "s", r"\theta") if v in letters), None)
    if variable is None and len(letters) == 1 and any(n.op == "function" for n in walk(base)):
        variable = next((each for each in letters.values() if each.text.islower()), None)
    if variable is None:
        return stream.node("opaque", "'", (base,), start)
    return stream.node("diff", "d", (base, variable), start)

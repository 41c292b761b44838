"""One level of a formula's tokens, made ready for the parser.

Bars are paired, a word becomes one token however it was typed, and a font is passed on to each of
the letters in it.
"""

from __future__ import annotations

import re
import unicodedata

from symcheck.documents.algebra.parsing import vocabulary
from symcheck.documents.algebra.parsing.vocabulary import COMPARISONS, MARKS, OPERATOR_WORDS
from symcheck.documents.algebra.syntax import BOLD
from symcheck.documents.maths.notation import DECORATIONS, DISPLAYS, OPERATORS
from symcheck.documents.maths.structure import DOUBT, TEXT, environment_name
from symcheck.documents.maths.tokens import GROUP, Token, spelling

LETTER, WORD, PHRASE = "?letter", "?word", "?phrase"
"""The kinds of `Lexeme` that stand for a name, an upright word and several words."""
BRACKETS = frozenset(("()", "[]", r"\{\}"))

_DROPPED = frozenset(("&", r"\\", DOUBT))
_BARS = {"|": "|", r"\mid": "|", "‖": "‖", r"\parallel": "‖"}
_ACCENTS = DECORATIONS | vocabulary.BOLD_FONTS | vocabulary.PLAIN_FONTS | {r"\underline"}
_BEFORE_OPERAND = OPERATORS | MARKS | COMPARISONS
_BARE_WORD = re.compile(
    f"(?:{'|'.join(sorted((w for w in OPERATOR_WORDS if len(w) > 1), key=len, reverse=True))})$"
)
_GLUED_LOGARITHM = re.compile(r"(log|ln)[pqfPLxZ]")
_TAKE_NO_GROUP = {r"\cal", r"\partial", *vocabulary.OTHER_PRODUCTS}
_GREEK_OPERATORS = {r"\Sigma": "sum", r"\Pi": "prod"}
_DOUBLE_STRUCK = re.compile("I ([EPR])")
_NOT_BARE = ("EE", "Ex", "sd", "SD")


class Lexeme(Token):
    """A token with the spelling of the name or word that it stands for."""

    __slots__ = ("word",)

    def __init__(self, kind: str, word: str, place: Token, end: int | None = None) -> None:
        super().__init__(kind, place.start, place.end if end is None else end, place.gap)
        self.word = word


def word_of(token: Token) -> str:
    return token.word if isinstance(token, Lexeme) else ""


def lexed(tokens: list[Token]) -> list[Token]:
    found: list[Token] = []
    for token in tokens:
        _add(token, found)
    found = _with_bare_words(_with_dotted_names(found))
    return _with_paired_bars(found) if any(t.text in _BARS for t in found) else found


def _add(token: Token, found: list[Token]) -> None:
    text = token.text
    if text in _DROPPED or (text == "…" and found and found[-1].text == text):
        return
    if text == "." and found and found[-1].text == text and not token.gap:
        found[-1] = Token("…", found[-1].start, token.end, found[-1].gap)
        return
    if isinstance(token, Lexeme):
        found.append(token)
        return
    if (len(text) == 1 and text.isalpha()) or text in vocabulary.GREEK:
        word = _letter(text)
        if found and found[-1].text == r"\cal":
            word = rf"\mathcal {word}"
            token = Token(text, found[-1].start, token.end, found.pop().gap)
        found.append(Lexeme(LETTER, word, token))
    elif text in vocabulary.PROBABILITIES:
        _add_word("Pr", token, found)
    elif text == TEXT:
        _add_text(token, found)
    elif text in _ACCENTS and token.inner:
        _add_accented(token, found)
    elif text[1:] in OPERATOR_WORDS and text[0] == "\\" and text not in (r"\V", r"\EE"):
        _add_word(text[1:], token, found)
    elif text == "_" and found and found[-1].text == "^" and _has_limits(found[-3:]):
        # A second subscript on Σ_{i=1}^n adds a condition.
        parts = [*argument(found[-2]), Token(",", token.start, token.start), *argument(token)]
        group = Token(GROUP, parts[0].start, token.end, 0, parts)
        found[-2] = Token("_", found[-2].start, token.end, 0, [group])
    elif text == "_" and found and found[-1].text in (r"\cup", r"\cap"):
        found[-1:] = Lexeme(WORD, "big" + found[-1].text[1:], found[-1]), token
    elif text == "_" and found and _is_greek_operator(found[-1], token):
        found[-1:] = Lexeme(WORD, _GREEK_OPERATORS[word_of(found[-1])], found[-1]), token
    elif text == GROUP and found and found[-1].text == r"\substack":
        found.pop()
        for part in token.contents:
            _add(Token(",", part.start, part.end) if part.text == r"\\" else part, found)
    elif text == r"\underset" and token.inner:
        for part in token.inner[1].contents:
            _add(part, found)
        found.append(Token("_", token.start, token.end, 0, token.inner[:1]))
    elif environment_name(token) in DISPLAYS or (text == GROUP and _is_transparent(token, found)):
        for part in token.inner or ():
            _add(part, found)
    else:
        found.append(token)


def _is_greek_operator(letter: Token, subscript: Token) -> bool:
    """As in Σ_{i=1}, typed with the letter."""
    return word_of(letter) in _GREEK_OPERATORS and any(t.text == "=" for t in argument(subscript))


def _has_limits(tokens: list[Token]) -> bool:
    is_scripted = [token.text for token in tokens] == [WORD, "_", "^"]
    return is_scripted and word_of(tokens[0]) in vocabulary.BIG_OPERATORS


def argument(command: Token, index: int = 0) -> list[Token]:
    return (command.inner or [])[index].contents


def _is_transparent(group: Token, found: list[Token]) -> bool:
    """Braces around no operation show nothing, unless they hold a command's argument."""
    before = found[-1].text if found else ""
    is_command = before[:1] == "\\" and before not in _TAKE_NO_GROUP
    is_argument = is_command and found[-1].inner is None
    is_argument |= bool(found) and word_of(found[-1]) in vocabulary.FUNCTIONS
    return not is_argument and OPERATORS.isdisjoint(token.text for token in group.contents)


def _letter(text: str) -> str:
    if text in vocabulary.SAME_LETTER or text.isascii():
        return vocabulary.SAME_LETTER.get(text, text)
    match = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(text, ""))
    if not match:
        return text
    word = match[2].lower().replace("lamda", "lambda")
    return "\\" + (word if match[1] == "SMALL" else word.capitalize())


def _add_word(word: str, token: Token, found: list[Token]) -> None:
    if word in ("max", "min") and found and word_of(found[-1]) == "arg":
        found.append(Lexeme(WORD, "arg" + word, found.pop(), token.end))
    elif word in ("dots", "ldots", "cdots"):
        found.append(Token("…", token.start, token.end, token.gap))
    else:
        found.append(Lexeme(WORD, word, token))


def _add_text(token: Token, found: list[Token]) -> None:
    inner = token.inner or []
    words = spelling(inner).replace("\\", "").rstrip(".")
    if len(inner) == 1 and inner[0].text in vocabulary.GREEK:
        words = inner[0].text
    if words in vocabulary.GREEK or (len(words) == 1 and words.isalpha() and words not in "dE"):
        is_bold = token.note is not None
        found.append(Lexeme(LETTER, BOLD * is_bold + _letter(words), token))
    elif struck := _DOUBLE_STRUCK.fullmatch(words):
        found.append(Lexeme(LETTER, rf"\mathbb {struck[1]}", token))
    elif words == "and":
        found.append(Token(",", token.start, token.end, token.gap))
    elif re.fullmatch(r"arg ?m(?:ax|in)|[^\W_]+(?:-\w+)?", words):
        _add_word(words.replace(" ", ""), token, found)
    else:
        found.append(Lexeme(PHRASE, re.sub(r"[#_^']", "", words), token))


def _add_accented(token: Token, found: list[Token]) -> None:
    command, parts = token.text, lexed((token.inner or [])[0].contents)
    letters = [part for part in parts if part.text == LETTER]
    is_font = command.startswith(r"\math") or command in vocabulary.BOLD_FONTS
    words = "".join(map(word_of, parts))
    if is_font and len(letters) == len(parts) > 1 and re.fullmatch(r"[A-Za-z][a-z]{2,}", words):
        _add_word(words, token, found)
    elif command == r"\mathbb" and spelling(parts) == "1":
        found.append(Lexeme(LETTER, r"\mathbb 1", token))
    elif is_font or (parts and word_of(parts[0]) and all(p.text in "_^'" for p in parts[1:2])):
        if len(parts) > 1 and command == r"\overline" and any(p.text == "^" for p in parts):
            found.append(token)
            return
        for part in parts if is_font else parts[:1]:
            if isinstance(part, Lexeme) and not (is_font and part.text == WORD):
                part.word = _accented(command, part.word)
                part.text = LETTER
        if len(parts) == 1:
            parts = (
                [Lexeme(parts[0].text, word_of(parts[0]), token)] if word_of(parts[0]) else parts
            )
        found += parts
    else:
        found.append(token)


def _accented(command: str, word: str) -> str:
    """Bold is always next to the letter, so that the order of the commands does not count."""
    if command in vocabulary.PLAIN_FONTS:
        return word
    if command not in vocabulary.BOLD_FONTS:
        return f"{command} {word}"
    accents, _, core = word.replace(BOLD, "").rpartition(" ")
    return f"{accents} {BOLD}{core}".lstrip()


def _with_dotted_names(tokens: list[Token]) -> list[Token]:
    """A name from a program, such as `x.left.size` or `sd.true`, is one word."""
    if not any(token.text == "." for token in tokens):
        return tokens
    typed = "".join(
        " " * bool(token.gap) + (word_of(token) if len(word_of(token)) == 1 else token.text[0])
        for token in tokens
    )
    places = [k for k, token in enumerate(tokens) for _ in range(1 + bool(token.gap))]
    for match in reversed([*re.finditer(r"(?<![A-Za-z])[A-Za-z]+(?:\.[a-z]{2,})+", typed)]):
        first, last = places[match.start()], places[match.end() - 1]
        tokens[first : last + 1] = [Lexeme(LETTER, match[0], tokens[first], tokens[last].end)]
    return tokens


def _with_bare_words(tokens: list[Token]) -> list[Token]:
    """Letters typed without a gap are a word if they spell an operator, or a name like `Err(`."""
    found: list[Token] = []
    run = ""
    for index, token in enumerate(tokens):
        word = word_of(token) if token.text == LETTER else ""
        is_latin = len(word) == 1 and token.end - token.start == 1
        run = (run if not token.gap else "") + word if is_latin else ""
        found.append(token)
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if len(run) < 2 or (
            following
            and following.text == LETTER
            and not following.gap
            and len(word_of(following)) == 1
        ):
            continue
        is_applied = following is not None and following.text in (*BRACKETS, "_")
        if run == "Pr" and any(part.text == "^" for part in tokens[index + 2 : index + 3]):
            continue
        if glued := _GLUED_LOGARITHM.fullmatch(run):
            first, last, rest = found[-len(run)], found[-2], found[-1]
            found[-len(run) :] = Lexeme(WORD, glued[1], first, last.end), rest
            run = ""
            continue
        known = _BARE_WORD.search(run)
        if known and known[0] not in _NOT_BARE and (is_applied or len(known[0]) > 2 or run == "ln"):
            run = known[0] if len(run) < len(known[0]) + 2 else run
        elif (
            not re.fullmatch(r"[A-Za-z][a-z]{3,}|[A-Z][a-z]{2}|[MRST][SA][SE]|ELBO", run)
            or (re.search(r"d[a-z]$", run) and not is_applied)
            or not re.search("[aeiouAES]", run)
        ):
            continue
        first = found[-len(run)]
        del found[-len(run) :]
        _add_word(run, Token(WORD, first.start, token.end, first.gap), found)
        run = ""
    return found


def _with_paired_bars(tokens: list[Token]) -> list[Token]:
    """A pair becomes one token, `||` or `‖‖`. A bar left over parts a list, or evaluates."""
    tokens = [Token(_BARS[t.text], t.start, t.end, t.gap) if t.text in _BARS else t for t in tokens]
    texts = "".join("|" if token.text == "|" else " " for token in tokens)
    if texts.split() and len(texts.split()[0]) > 1:
        for run in reversed([*re.finditer(r"\|\|", texts)]):
            first, second = tokens[run.start() : run.end()]
            tokens[run.start() : run.end()] = [Token("‖", first.start, second.end, first.gap)]
    found: list[Token] = []
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.text not in ("|", "‖"):
            found.append(token)
            continue
        rest = tokens[index + 1 :]
        is_after_operand = bool(found) and found[-1].text not in _BEFORE_OPERAND
        is_after_operand = is_after_operand and word_of(found[-1]) not in vocabulary.FUNCTIONS
        if opened and found[opened[-1]].text == token.text and is_after_operand:
            opener, *inner = found[opened[-1] :]
            found[opened.pop() :] = [
                Token(token.text * 2, opener.start, token.end, opener.gap, inner)
            ]
            continue
        closers = sum(later.text == token.text for later in rest)
        if closers and rest[0].text not in "_^" and (closers % 2 or opened or not is_after_operand):
            opened.append(len(found))
        found.append(token)
    return found

r"""From TeX's tokens to what the reader of the page sees.

Presentation goes, synonyms get one spelling, commands take their arguments, and brackets and
environments enclose their contents. A pair of brackets is one token spelled like `()` or `[)`, an
environment like `\begin{align}`, and all upright words are `\text`.
"""

from __future__ import annotations

import re
import unicodedata

from symcheck.documents.claims import Skip
from symcheck.documents.maths import lookahead, notation
from symcheck.documents.maths.notation import BRACKETS, OPERATORS, RELATIONS, SYNONYMS
from symcheck.documents.maths.tokens import (
    GROUP,
    MAX_NESTING,
    Token,
    descend,
    spelling,
    take_argument,
    take_option,
    tokenize,
    too_deep,
)

TEXT, BEGIN = r"\text", r"\begin{"
DOUBT = "?doubt"
"""Put among a member's tokens where they may have been meant otherwise."""

_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_CLOSERS = frozenset((")", "]", r"\}", r"\rfloor", r"\rceil", r"\rangle"))
_SKIPS = frozenset((r"\hspace", r"\mspace", r"\hskip", r"\mskip", r"\kern", r"\mkern"))
_NEGATED = {"=": "≠", "<": "≥", ">": "≤", "≤": ">", "≥": "<"}
_SPECIAL = frozenset(
    (
        *SYNONYMS,
        *notation.SPACES,
        *notation.SIZES,
        *notation.INVISIBLE,
        *notation.WRAPPERS,
        *notation.WITH_OVERLAY,
        *notation.FONTS,
        *notation.TEXTS,
        *notation.ARGUMENT_COUNTS,
        *BRACKETS,
        *_CLOSERS,
        *_INFIX,
        *notation.ABBREVIATIONS,
        *notation.LABELLED_SIGNS,
        *_SKIPS,
        *(GROUP, r"\begin", r"\end", r"\\", r"\not"),
    )
)
_SCRIPTS_WITH_ARGUMENTS = notation.TEXTS | notation.FONTS | notation.DECORATIONS | {r"\frac"}
_NUMERIC_TEXT = re.compile(r"[-+\d\s.,%¤°=×·/]*")

_IN_LAW = re.compile(r"(?:\\math\w+ ?)?[dDL]|(?:in )?(?:law|dist\w*)\.?")


def structured(tokens: list[Token], depth: int = 0) -> list[Token]:
    if depth > MAX_NESTING:
        raise too_deep()
    return _Level(tokens, depth).run()


def environment_name(token: Token) -> str:
    """The name without any star, or nothing if the token is not an environment."""
    return token.text[len(BEGIN) : -1] if token.text.startswith(BEGIN) else ""


class _Level:
    """One pass over the tokens between a pair of braces."""

    def __init__(self, tokens: list[Token], depth: int) -> None:
        self.pending, self.depth = tokens[::-1], depth
        self.done: list[Token] = []
        self.open: list[int] = []
        self.gap = 0
        self.infix: Token | None = None

    def run(self) -> list[Token]:
        pending, done = self.pending, self.done
        while pending:
            token = pending.pop()
            if token.text in _SPECIAL:
                self._special(token)
            elif not token.text.isascii():
                self._character(token)
            elif self.gap:
                self._emit(token)
            else:
                done.append(token)
        for index in self.open:
            if name := environment_name(done[index]):
                raise Skip("malformed", f"the environment {name} is never closed")
        if self.infix in done:
            cut = done.index(self.infix)
            parts = [_group(part, done[cut]) for part in (done[:cut], done[cut + 1 :])]
            return [Token(_INFIX[done[cut].text], done[0].start, done[-1].end, 0, parts)]
        return done

    def _emit(self, token: Token) -> None:
        token.gap, self.gap = token.gap + self.gap, 0
        self.done.append(token)

    def _inside(self, tokens: list[Token]) -> list[Token]:
        return structured(tokens, self.depth + len(self.open) + 1)

    def _next_is(self, *texts: str) -> bool:
        return bool(self.pending) and self.pending[-1].text in texts

    def _skip_arguments(self, command: Token, count: int) -> None:
        if count or command.text in (r"\smash", r"\answer"):
            if self._next_is("*"):
                self.pending.pop()
            take_option(self.pending)
        for _ in range(count):
            take_argument(self.pending, command)

    def _special(self, token: Token) -> None:
        text = token.text = SYNONYMS.get(token.text, token.text)
        if text in notation.WITH_OVERLAY and self._next_is("<"):
            self._skip_overlay(token)
        if text in notation.ARGUMENT_COUNTS:
            self._command(token)
        elif text in BRACKETS:
            self._opener(token)
        elif text in _CLOSERS:
            self._closer(token)
        elif text in notation.SIZES:
            self.gap += token.gap
            if self._next_is(GROUP) and len(self.pending[-1].contents) == 1:
                self.pending[-1] = self.pending[-1].contents[0]
            if self._next_is("<", ">"):
                self.pending[-1].text = r"\langle" if self._next_is("<") else r"\rangle"
            if self._next_is("."):
                self.pending.pop()
                if token.text == r"\left" and all(self.done[k].text != "[" for k in self.open):
                    lookahead.mark_evaluation(self.pending)
            elif self.pending and not self.pending[-1].gap:
                self.pending[-1].start = token.start
        elif text in notation.SPACES:
            self.gap += notation.SPACES[text]
        elif text == GROUP:
            self._braces(token, self._inside(token.contents))
        elif text in notation.TEXTS:
            self._text(token)
        elif text in notation.INVISIBLE:
            if text.endswith("break") and self._next_is("[") and not self.pending[-1].gap:
                take_option(self.pending)  # How much a break is wished for.
            self._skip_arguments(token, notation.INVISIBLE[text])
        elif text in notation.WRAPPERS or text in notation.FONTS:
            self._wrapper(token)
        elif text in (r"\begin", r"\end"):
            self._environment(token)
        else:
            self._other(token)

    def _skip_overlay(self, command: Token) -> None:
        """Drop beamer's `<2->`. What `\\only` shows may stand in for its neighbour."""
        while self.pending and not self.pending.pop().text.endswith(">"):
            pass
        if command.text in (r"\only", r"\alt", r"\temporal"):
            self._emit(doubt(command))

    def _other(self, token: Token) -> None:
        if token.text in _SKIPS:
            self.gap += lookahead.take_space(self.pending, token)
            return
        if token.text in notation.ABBREVIATIONS:
            self._put_back(notation.ABBREVIATIONS[token.text], token)
            return
        if token.text in notation.LABELLED_SIGNS:
            take_option(self.pending)
            note = self._inside(take_argument(self.pending, token).contents)
            _annotate(token, notation.LABELLED_SIGNS[token.text], _group(note, token))
        elif token.text == r"\\" and lookahead.has_escaped_braces(self.pending):
            group = self.pending.pop()
            closer = Token(r"\}", group.contents[-1].start, group.end)
            self.pending += (closer, *group.contents[-2::-1])
            self.pending.append(Token(r"\{", token.start, group.start + 1, token.gap))
            return
        elif token.text == r"\\" and self._next_is("[") and not self.pending[-1].gap:
            take_option(self.pending)
        elif token.text in _INFIX:
            self.infix = token
        elif token.text == r"\not" and self.pending:
            following = SYNONYMS.get(self.pending[-1].text, self.pending[-1].text)
            if following == r"\in":
                token.text, token.end = r"\notin", self.pending.pop().end
            elif following in RELATIONS:
                token.text, token.end = _NEGATED.get(following, "≉"), self.pending.pop().end
        self._emit(token)

    def _put_back(self, latex: str, place: Token) -> None:
        tokens = tokenize(latex)
        for part in descend(tokens):
            part.start, part.end = place.start, place.end
        self.pending += reversed(tokens)

    def _character(self, token: Token) -> None:
        """Unicode's superscripts and fractions, as the LaTeX that they stand for."""
        kind = unicodedata.decomposition(token.text[-1])
        plain = unicodedata.normalize("NFKC", token.text)
        if kind.startswith("<super>"):
            latex = f"^{{{plain}}}"
        elif kind.startswith("<fraction>"):
            latex = r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
        else:
            self._emit(token)
            return
        self._put_back(latex, token)

    def _opener(self, token: Token) -> None:
        if self.depth + len(self.open) >= MAX_NESTING:
            raise too_deep()
        self.open.append(len(self.done))
        self._emit(token)

    def _closer(self, token: Token) -> None:
        if self.open and token.text in BRACKETS.get(self.done[self.open[-1]].text, ""):
            self._enclose(token).text += token.text
        else:
            self._emit(token)

    def _enclose(self, closer: Token) -> Token:
        index = self.open.pop()
        opener = self.done[index]
        opener.inner, opener.end, self.gap = self.done[index + 1 :], closer.end, 0
        del self.done[index + 1 :]
        return opener

    def _environment(self, token: Token) -> None:
        argument = take_argument(self.pending, token)
        name = spelling(argument.contents).rstrip("*")
        if token.text == r"\begin":
            if name in notation.WITH_COLUMN_ARGUMENT:
                take_option(self.pending)
                columns = take_argument(self.pending, token)
                if re.fullmatch(r"[lcr]+\|[lcr]+", spelling(columns.contents).replace(" ", "")):
                    self.pending.append(doubt(columns))  # Rows may be reduced across an =.
            elif name.endswith("ed") and self._next_is("[") and not self.pending[-1].gap:
                take_option(self.pending)
            self._opener(Token(f"{BEGIN}{name}}}", token.start, argument.end, token.gap))
            return
        while self.open and not environment_name(self.done[self.open[-1]]):
            self.open.pop()
        if not self.open or environment_name(self.done[self.open[-1]]) != name:
            raise Skip("malformed", f"the environment {name} ends where it is not open")
        self._enclose(argument)

    def _command(self, token: Token) -> None:
        option = take_option(self.pending) if token.text not in ("^", "_") else None
        if token.text in ("^", "_", r"\sqrt"):
            arguments = [self._script(token)]
        else:
            count = notation.ARGUMENT_COUNTS[token.text]
            arguments = [take_argument(self.pending, token) for _ in range(count)]
        if option is not None and token.text == r"\sqrt":
            arguments.append(_group(option, token))
        token.inner = [_group(self._inside(part.contents), part) for part in arguments]
        token.end = max(token.end, *(part.end for part in arguments))
        if token.text in ("^", "_") and not token.inner[0].inner:
            return
        if token.text in (r"\overset", r"\underset", r"\stackrel"):
            note, base = (part.contents for part in token.inner)
            if len(base) == 1 and base[0].text in RELATIONS:
                _annotate(token, base[0].text, token.inner[0])
            elif len(base) == 1 and base[0].text in notation.SIGNS | notation.INFERENCES:
                token.text, token.inner = base[0].text, None
            elif len(note) == 1 and note[0].text == TEXT and base[:1] and base[0].is_digits:
                self._braces(token, base)
                return
        self._emit(token)

    def _script(self, command: Token) -> Token:
        """One argument. TeX takes only the 1 of `2^10` or the sign of `2^-1`; authors mean all."""
        pending = self.pending
        if pending and pending[-1].text in _SCRIPTS_WITH_ARGUMENTS:
            count = 3 if self._next_is(r"\frac") else 2
            return _group([take_argument(pending, command) for _ in range(count)], command)
        taken = [pending.pop()] if self._next_is("-") else []
        while pending and (pending[-1].is_digits or pending[-1].text == "."):
            ends_sentence = pending[-1].text == "." and not (pending[1:] and pending[-2].is_digits)
            if ends_sentence or (taken and pending[-1].gap):
                break
            taken.append(pending.pop())
        if not taken:
            return take_argument(pending, command)
        if len(taken) > 1 or len(taken[0].text) > 1:
            taken.append(doubt(taken[-1]))
        return _group(taken, command)

    def _wrapper(self, token: Token) -> None:
        value = self.pending[-1] if token.text == r"\cancelto" and self.pending else None
        self._skip_arguments(token, notation.WRAPPERS.get(token.text, 0))
        argument = take_argument(self.pending, token)
        shown = argument.contents
        is_formula = len(shown) > 2 and shown[0].text == shown[-1].text == "$"
        inner = self._inside(shown[1:-1] if is_formula else shown)
        whole = Token(GROUP, token.start, max(token.end, argument.end), token.gap)
        is_letter = inner and (inner[0].text.isalpha() or inner[0].text in notation.LETTERS)
        is_one_name = is_letter and all(part.text in "_^'" for part in inner[1:])
        # An underline marks a name, and in an exponent a falling power.
        is_mark = (
            token.text == r"\underline"
            and inner
            and (is_one_name or (self.depth and not (self.done or self.pending)))
        )
        if is_mark or (token.text in notation.FONTS and any(p.text.isalpha() for p in inner)):
            self._emit(Token(token.text, whole.start, whole.end, token.gap, [_group(inner, whole)]))
            return
        if not inner and token.text in (r"\underline", r"\boxed"):
            inner = [Token("a blank", whole.start, whole.end)]
        elif token.text.endswith("cancel"):
            # What is struck out may be replaced by its script or its neighbour, or be denied.
            if any(part.text in RELATIONS for part in inner):
                inner = [Token("≟", part.start, part.end) for part in inner[:1]]
            elif self._next_is("^", "_"):
                inner.append(doubt(whole))
        elif value or (token.text.endswith("brace") and self._next_is("^", "_")):
            label = value or self._script(self.pending.pop())
            if inner:
                parts = [_group(inner, whole), _group(self._inside(label.contents), label)]
                inner[-1].note = Token(
                    r"\underbrace", whole.start, max(whole.end, label.end), 0, parts
                )
        elif token.text in notation.FONTS and len(inner) == 1:
            inner[0].note = token
            if inner[0].text in notation.LETTERS:  # So that a quote of it has both braces.
                inner[0].start, inner[0].end = whole.start, whole.end
        self._braces(whole, inner)

    def _braces(self, token: Token, inner: list[Token]) -> None:
        """Braces do not show, so they stay only as an argument or around a whole operation."""
        before = self.done[-1].text if self.done else "="
        is_argument = before == GROUP or (
            before[-1].isalpha()
            and self.done[-1].inner is None
            and before not in notation.SEPARATORS
        )
        texts = [part.text for part in inner]
        is_operation = (
            not OPERATORS.isdisjoint(texts[1:-1])
            and OPERATORS.isdisjoint((texts[0].strip("-"), texts[-1]))
            and RELATIONS.keys().isdisjoint(texts)
        )
        if texts == [","]:
            self._emit(Token("{,}", token.start, token.end, token.gap))
        elif inner and (is_argument or is_operation):
            self._emit(Token(GROUP, token.start, token.end, token.gap, inner))
        elif inner:
            inner[0].gap += token.gap + self.gap
            self.gap = 0
            self.done += inner
        elif self._next_is("_", "^") and self.pending[2:] and self.pending[-3].text.isalpha():
            self._prescript(token)

    def _prescript(self, empty: Token) -> None:
        """In `{}_nC_k` the script goes with the letter after it; in `x{}^2 y` it does not."""
        texts = [token.text for token in self.pending[:-6:-1]]
        if texts[2:4] == ["C", "_"] and texts[4:]:
            _, top, _, _, bottom = (self.pending.pop() for _ in texts)
            parts = [_group(self._inside(part.contents), part) for part in (top, bottom)]
            self._emit(Token(r"\binom", empty.start, bottom.end, empty.gap, parts))
        elif not self.pending[-3].gap and (texts[0] == "_" or empty.gap or self.gap):
            self._emit(Token("a prescript", empty.start, empty.end, empty.gap))

    def _text(self, token: Token) -> None:
        if self._next_is("*"):
            self.pending.pop()
        argument = take_argument(self.pending, token)
        inner = self._inside(argument.contents)
        words = spelling(inner)
        whole = Token(TEXT, token.start, max(token.end, argument.end), token.gap, inner)
        if token.text.endswith("intertext"):
            whole.note = Token(TEXT, whole.start, whole.end, 0, inner)
            whole.text, whole.inner = r"\\", None
        elif not words:
            self.gap += notation.SPACES["~"]
            return
        elif _NUMERIC_TEXT.fullmatch(words) and all(part.inner is None for part in inner):
            self._braces(whole, inner)
            return
        elif words == "e" and token.text == r"\mathrm":
            whole.text, whole.inner = words, None
        elif words == "mod" or (
            "\\" + words in notation.FUNCTIONS
            and (words not in ("min", "sec", "max") or self._next_is("(", r"\left", r"\{"))
        ):
            whole.text, whole.inner = "\\" + words, None
        elif token.text == r"\textbf":
            whole.note = token
        self._emit(whole)


def _annotate(token: Token, sign: str, note: Token) -> None:
    """Make the token a sign with a note over it, which may question it or make it a definition."""
    words = spelling(note.contents)
    is_naming = re.fullmatch(r"(?i)def\w*\.?|\\(?:Delta|triangle)", words)
    if sign in RELATIONS and _IN_LAW.fullmatch(words):
        sign = "≞"
    elif sign in RELATIONS:
        sign = "≟" if re.search(r"[?!]|mod", words) else ":=" if is_naming else sign
    token.text, token.note, token.inner = sign, note, None


def doubt(place: Token) -> Token:
    return Token(DOUBT, place.end, place.end)


def _group(tokens: list[Token], place: Token) -> Token:
    if place.text == GROUP or not tokens:
        return Token(GROUP, place.start, place.end, 0, tokens)
    return Token(GROUP, tokens[0].start, tokens[-1].end, 0, tokens)

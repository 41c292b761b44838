r"""Expanding an author's macros. What a macro produces lies where the macro was used.

The tests that macros make of their own arguments, such as `\IfNoValueTF`, are decided too. Any
other programming is left as it stands, so that the parser meets a command that it does not know.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from symcheck.documents.claims import Skip
from symcheck.documents.maths.notation import ARGUMENT_COUNTS, DECORATIONS
from symcheck.documents.maths.tokens import (
    GROUP,
    MAX_NESTING,
    Token,
    spelling,
    take_argument,
    tokenize,
    too_deep,
)

MAX_EXPANSIONS = 1_000
MAX_EXPANDED_TOKENS = 20_000

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


class Parameter(NamedTuple):
    """How a macro takes one argument.

    | Kind | Takes |
    |---|---|
    | `required` | A group or one token |
    | `optional` | What lies between `opener` and `closer`, or a group if they are braces |
    | `flag` | `opener`, such as a star, if it comes next |
    | `script` | The argument after `opener`, such as `^`, in any order with its neighbours |
    | `until` | All before `closer` |
    | `literal` | `closer`, which must come next and is no argument |
    """

    kind: Literal["required", "optional", "flag", "script", "until", "literal"] = "required"
    opener: str = ""
    closer: str = ""
    default: str = NO_VALUE


class Macro(NamedTuple):
    body: str | None
    """None if only running TeX would tell."""
    parameters: tuple[Parameter, ...] = ()
    is_alias: bool = False
    r"""The body is one of TeX's own commands, as `\let` found it, whatever redefines it later."""
    has_effects: bool = False
    """Using it may define a macro, read a file or hide text."""


UNKNOWN = Macro(None)
UNKNOWN_VALUE = r"\?"
"""An `UNKNOWN` macro expands to this and its name: a command of its own that nothing reads."""


def latex_parameters(count: int, default: str | None = None) -> tuple[Parameter, ...]:
    r"""Those of `\newcommand`: with a default, the first is optional."""
    if default is None or not count:
        return (Parameter(),) * count
    return (Parameter("optional", "[", "]", default), *(Parameter(),) * (count - 1))


def expand(tokens: list[Token], macros: Mapping[str, Macro]) -> list[Token]:
    """A macro that brings its own dollars, and is used in text, loses them."""
    expanded = _Expansion(macros).run(tokens, 0)
    for opener, closer in (("$", "$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)")):
        if len(expanded) > 1 and (expanded[0].text, expanded[-1].text) == (opener, closer):
            expanded = expanded[1:-1]
    return expanded


def _is_just(command: str) -> Callable[..., bool]:
    return lambda argument: [token.text for token in argument] == [command]


def _ifthen_test(test: list[Token]) -> bool | None:
    match [token.text for token in test]:
        case [r"\equal", "{}", "{}"]:
            return _are_equal(test[1].contents, test[2].contents)
        case [r"\isempty", "{}"]:
            return not test[1].contents
    return None


def _are_equal(left: list[Token], right: list[Token]) -> bool | None:
    first, second = spelling(left), spelling(right)
    return None if first and second and "\\" in first + second else first == second


class _Choice(NamedTuple):
    """A command that tests its first arguments and gives way to one of the later ones."""

    tested: int
    test: Callable[..., bool | None]
    branches: str
    """For each later argument, T or F for the outcome that keeps it."""


_CHOICES = {
    **{
        rf"\If{name}{branches}": _Choice(1, test, branches)
        for name, test in {
            "Boolean": _is_just(TRUE),
            "NoValue": _is_just(NO_VALUE),
            "Value": lambda argument: not _is_just(NO_VALUE)(argument),
            "Blank": lambda argument: not argument,
        }.items()
        for branches in ("TF", "T", "F")
    },
    **dict.fromkeys(
        (r"\ifblank", r"\ifstrempty", r"\ifempty", r"\@ifmtarg", r"\@ifempty"),
        _Choice(1, lambda argument: not argument, "TF"),
    ),
    r"\notblank": _Choice(1, bool, "TF"),
    r"\ifstrequal": _Choice(2, _are_equal, "TF"),
    r"\ifthenelse": _Choice(1, _ifthen_test, "TF"),
    r"\mathchoice": _Choice(0, lambda: True, "TFFF"),
    r"\texorpdfstring": _Choice(0, lambda: True, "TF"),
    r"\TextOrMath": _Choice(0, lambda: True, "FT"),
}
_CONDITIONALS = frozenset((r"\ifmmode", r"\iftrue", r"\iffalse", r"\if", r"\ifx"))
_LOCAL_DEFINERS = frozenset((r"\def", r"\newcommand", r"\renewcommand"))
_PRIMITIVES = frozenset(
    (
        *_CHOICES,
        *_CONDITIONALS,
        *_LOCAL_DEFINERS,
        *(r"\@ifstar", r"\@ifnextchar", r"\csname", r"\begingroup", r"\endgroup"),
    )
)


class _Expansion:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.macros = macros
        self.expansions = self.produced = 0
        self.locals: list[dict[str, list[Token]]] = [{}]
        """What macros have defined as they ran, for each group that is open."""

    def run(self, tokens: list[Token], depth: int) -> list[Token]:
        if depth > MAX_NESTING:
            raise too_deep()
        done: list[Token] = []
        pending = tokens[::-1]
        while pending:
            token = pending.pop()
            result = None
            if token.inner is not None:
                outer = self.locals
                self.locals = [outer[-1]]
                token.inner = self.run(token.inner, depth + 1)
                self.locals = outer
            elif token.text in self.locals[-1]:
                result = self._copy(self.locals[-1][token.text], token)
            elif macro := self.macros.get(token.text):
                if macro.is_alias and macro.body:
                    token.text = macro.body
                elif macro.body is not None or token.text not in DECORATIONS:
                    # However a class restyles an accent or an alphabet, it still marks a name.
                    result = self._call(token, macro, pending)
            if result is None and token.text in _PRIMITIVES:
                result = self._primitive(token, pending)
                if result is not None:
                    pending += reversed(result)
                    continue
            if result is None:
                done.append(token)
                continue
            self.expansions += 1
            if self.expansions > MAX_EXPANSIONS:
                raise Skip("limit", f"{token.text} is not expanded within {MAX_EXPANSIONS:,} steps")
            if _awaits_argument(done):
                result = [Token(GROUP, token.start, token.end, token.gap, result)]
            pending += reversed(result)
        return done

    def _call(self, name: Token, macro: Macro, pending: list[Token]) -> list[Token]:
        if macro.body is None:
            return [Token(UNKNOWN_VALUE + name.text[1:], name.start, name.end, name.gap)]
        values: dict[str, list[Token]] = {}
        scripts: dict[str, list[Token]] = {}
        for parameter in macro.parameters:
            if parameter.kind == "script":
                marks = {p.opener for p in macro.parameters if p.kind == "script"}
                while pending and pending[-1].text in marks - scripts.keys():
                    mark = pending.pop().text
                    scripts[mark] = _take(Parameter(), pending, name) or []
                value = scripts.get(parameter.opener)
            else:
                value = _take(parameter, pending, name)
            if parameter.kind != "literal":
                if value is None:
                    value = self._copy(_body_tokens(parameter.default), name, values)
                values[f"#{len(values) + 1}"] = value
        result = self._copy(_body_tokens(macro.body), name, values)
        if result:
            result[0].gap = name.gap
        return result

    def _primitive(self, command: Token, pending: list[Token]) -> list[Token] | None:
        """What takes the place of the command and its arguments; None if it is to stay."""
        name = command.text
        if choice := _CHOICES.get(name):
            count = choice.tested + len(choice.branches)
            arguments = [take_argument(pending, command) for _ in range(count)]
            outcome = choice.test(*(argument.contents for argument in arguments[: choice.tested]))
            if outcome is None:
                pending += reversed(arguments)
                return None
            kept = choice.branches.find("T" if outcome else "F")
            return arguments[choice.tested + kept].contents if kept >= 0 else []
        if name in _CONDITIONALS:
            return _branch(name, pending)
        if name in _LOCAL_DEFINERS:
            if len(pending) < 2 or pending[-2].inner is None:
                return None
            defined, body = spelling(pending.pop().contents), pending.pop().contents
            self.locals[-1] = self.locals[-1] | {defined: body}
        elif name == r"\begingroup":
            self.locals.append(self.locals[-1])
        elif name == r"\endgroup":
            del self.locals[max(len(self.locals) - 1, 1) :]
        elif name == r"\csname":
            letters = _take(Parameter("until", closer=r"\endcsname"), pending, command) or []
            return [Token("\\" + spelling(letters), command.start, command.end, command.gap)]
        else:
            sought = "*" if name == r"\@ifstar" else take_argument(pending, command).text
            present, absent = (take_argument(pending, command) for _ in range(2))
            if not pending or pending[-1].text != sought:
                return absent.contents
            if name == r"\@ifstar":
                pending.pop()
            return present.contents
        return []

    def _copy(
        self,
        tokens: Sequence[Token],
        place: Token | None = None,
        values: Mapping[str, list[Token]] | None = None,
        depth: int = 0,
    ) -> list[Token]:
        """The tokens moved to `place`, with `values` for parameters, which stay where they are."""
        self.produced += len(tokens)
        if self.produced > MAX_EXPANDED_TOKENS:
            raise Skip("limit", f"macros expand to more than {MAX_EXPANDED_TOKENS:,} tokens")
        if depth > MAX_NESTING:
            raise too_deep()
        copies: list[Token] = []
        for token in tokens:
            if values and token.text in values:
                value = self._copy(values[token.text], depth=depth)
                if value:
                    value[0].gap = token.gap
                copies += value
                continue
            inner = (
                None if token.inner is None else self._copy(token.inner, place, values, depth + 1)
            )
            where = place or token
            copies.append(Token(token.text, where.start, where.end, token.gap, inner))
        return copies


def _take(parameter: Parameter, pending: list[Token], name: Token) -> list[Token] | None:
    """Pop one argument from a reversed list, and stretch `name` over it. None if it is absent."""
    kind, opener = parameter.kind, GROUP if parameter.opener == "{" else parameter.opener
    is_present = bool(pending) and pending[-1].text == opener
    if kind == "flag":
        if is_present:
            pending.pop()
        return [Token(TRUE if is_present else FALSE, name.start, name.end)]
    if kind == "optional" and not is_present:
        return None
    if kind == "required" or opener == GROUP:
        argument = take_argument(pending, name)
        name.end = max(name.end, argument.end)
        return argument.contents
    if is_present:
        pending.pop()
    closer = [token.text for token in reversed(_body_tokens(parameter.closer))]
    taken: list[Token] = []
    depth = 0
    while depth or [token.text for token in pending[-len(closer) :]] != closer:
        if not pending or kind == "literal":
            raise Skip("malformed", f"{name.text} lacks its {parameter.closer}")
        taken.append(pending.pop())
        if opener and opener != parameter.closer:
            depth += (taken[-1].text == opener) - (taken[-1].text == parameter.closer)
    name.end = max(name.end, pending[-len(closer)].end)
    del pending[-len(closer) :]
    return taken[0].contents if len(taken) == 1 else taken


def _branch(conditional: str, pending: list[Token]) -> list[Token] | None:
    r"""Pop a conditional up to its `\fi`, and give the branch that is taken, if that is known."""
    decided = _decided(conditional, pending[:-5:-1])
    if decided is None:
        return None
    outcome, length = decided
    branches: list[list[Token]] = [[]]
    depth = 0
    for index in range(len(pending) - length - 1, -1, -1):
        token = pending[index]
        if token.text == r"\fi" and not depth:
            del pending[index:]
            return branches[0] if outcome else [t for branch in branches[1:] for t in branch]
        if token.text == r"\else" and not depth:
            branches.append([])
            continue
        opens = token.text.startswith(r"\if") and token.text not in (*_CHOICES, r"\iff")
        depth += opens - (token.text == r"\fi")
        branches[-1].append(token)
    return None


def _decided(conditional: str, test: list[Token]) -> tuple[bool, int] | None:
    """The outcome and the number of tokens in the test, for the usual tests of emptiness."""
    if conditional not in (r"\if", r"\ifx"):
        return conditional != r"\iffalse", 0
    match [token.text for token in test]:
        case [r"\relax", r"\detokenize", "{}", r"\relax"]:
            return not test[2].inner, 4
        case [first, second, *_] if first == second != GROUP:
            return True, 2
        case [first, second, *_] if conditional == r"\ifx" and (
            first in (r"\relax", r"\\", "&", r"\empty", r"\@empty") and second != GROUP
        ):
            return False, 2
    return None


_INTERNAL_NAME = re.compile(r"\\(?=[a-zA-Z]*@)([a-zA-Z@]+)|\\.")
_AT = "AtSign"


@lru_cache(maxsize=4096)
def _body_tokens(body: str) -> Sequence[Token]:
    """A definition's tokens, in which @ is a letter. They are shared, so copy them before use."""
    if "@" not in body:
        return tokenize(body)
    spelt = _INTERNAL_NAME.sub(lambda name: name[0].replace("@", _AT), body)
    tokens = tokenize(spelt)
    pending = list(tokens)
    while pending:
        token = pending.pop()
        token.text = token.text.replace(_AT, "@")
        pending += token.inner or ()
    return tokens


def _awaits_argument(done: list[Token]) -> bool:
    r"""Whether the next token is an argument, as in `\frac\a\b`, where each is taken whole."""
    return any(
        ARGUMENT_COUNTS.get(token.text, 0) >= distance
        for distance, token in enumerate(done[:-3:-1], 1)
    )

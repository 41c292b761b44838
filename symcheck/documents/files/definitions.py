r"""Reading `\newcommand` and its kin.

An environment is two macros, named `\begin{name}` and `\end{name}`. A switch is a macro that stands
for `\iftrue` or `\iffalse`, whichever package made it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from symcheck.documents.files.arguments import BRACED, COMMAND, read_texts, signature
from symcheck.documents.maths.macros import NO_VALUE, UNKNOWN, Macro, Parameter, latex_parameters

ON, OFF = (Macro(rf"\if{value}", is_alias=True, has_effects=True) for value in ("true", "false"))
UNTYPESET = Macro(r"\comment")
"""The start of an environment whose contents are dropped or shown as code."""


class Definition(NamedTuple):
    macros: dict[str, Macro]
    end: int


_Arguments = list[str | None]
_Meaning = Callable[[_Arguments], Macro]


def _latex(arguments: _Arguments) -> Macro:
    count, default, body = arguments
    if (count := (count or "0").strip()) not in tuple("0123456789"):
        return UNKNOWN
    return Macro(body, latex_parameters(int(count), default))


_SPECIFIER = re.compile(
    rf"""[\s+!]*(?: (?P<plain>[mosg]) | t\s*\{{?(?P<flag>{COMMAND}|[^\s{{}}])\}}?
    | [OG]\s*(?P<default>{BRACED}) | [dr]\s*(?P<pair>\S\S)
    | [DR]\s*(?P<pair_with>\S\S)\s*(?P<pair_default>{BRACED})
    | e\s*\{{(?P<scripts>[^{{}}\\]*)\}} | (?P<other>\S) )""",
    re.VERBOSE | re.DOTALL,
)


def _document_command(arguments: _Arguments) -> Macro:
    specification, body = arguments
    parameters: list[Parameter] = []
    for match in _SPECIFIER.finditer(specification or ""):
        if match["other"]:
            return UNKNOWN
        if match["plain"]:
            parameters += signature(match["plain"])
        elif match["flag"]:
            parameters.append(Parameter("flag", match["flag"]))
        elif match["scripts"] is not None:
            parameters += (Parameter("script", mark) for mark in match["scripts"].replace(" ", ""))
        else:
            pair = match["pair"] or match["pair_with"] or "[]"
            pair = "{}" if match[0].lstrip(" +!").startswith("G") else pair
            default = match["default"] or match["pair_default"]
            default = default[1:-1] if default else NO_VALUE
            parameters.append(Parameter("optional", pair[0], pair[1], default))
    return Macro(body, tuple(parameters))


def _keyed_command(arguments: _Arguments) -> Macro:
    r"""`\newcommandx`, whose defaults are listed as in `[1=a, 3=b]`."""
    count, defaults, body = arguments
    macro = _latex([count, None, body])
    given = dict(re.findall(rf"([1-9])\s*=\s*({BRACED}|[^,]*)", defaults or ""))
    parameters = (
        Parameter("optional", "[", "]", given[str(number)]) if str(number) in given else parameter
        for number, parameter in enumerate(macro.parameters, 1)
    )
    return macro._replace(parameters=tuple(parameters))


_ALPHABET = re.compile(r"\s*\{?\\(?:math(?:bb|bbm|bf|cal|scr|sf|ds)|bm|boldsymbol)\s*\{?\w\}*\s*")
_UPRIGHT = re.compile(r"\s*\\(?:mathrm|mathsf|text|textrm|textup|operatorname)\s*\{([^{}]*)\}\s*")


def _operator(arguments: _Arguments) -> Macro:
    name = arguments[0] or ""
    if _ALPHABET.fullmatch(name):
        return Macro(name)
    upright = _UPRIGHT.fullmatch(name)
    return Macro(rf"\operatorname{{{upright[1] if upright else name}}}")


def _paired(count: str | None, *pieces: str | None) -> Macro:
    """A macro of mathtools, which takes a star and a size before its own arguments."""
    before, left, right, after, inside = (piece or "" for piece in pieces)
    body = rf"{before}\left{left.strip() or '.'} {inside} \right{right.strip() or '.'} {after}"
    if "command" in body or r"\def" in body:
        body = rf"\begingroup {body}\endgroup"
    macro = _latex([count, None, body])
    if macro.body is None or len(macro.parameters) > 7:
        return UNKNOWN
    body = re.sub("#([1-7])", lambda number: f"#{int(number[1]) + 2}", body)
    sizing = (Parameter("flag", "*"), Parameter("optional", "[", "]"))
    return Macro(body.replace(r"\delimsize", " "), sizing + macro.parameters)


def _each(names: str, letters: str, meaning: _Meaning) -> dict[str, tuple[str, _Meaning]]:
    return dict.fromkeys(names.split(), (letters, meaning))


_DOCUMENT_VERBS = ("New", "Renew", "Provide", "Declare")
_COMMANDS = {
    **_each("newcommand renewcommand providecommand DeclareRobustCommand", "oom", _latex),
    **_each("newrobustcmd renewrobustcmd providerobustcmd", "oom", _latex),
    **_each("newcommandx renewcommandx", "oom", _keyed_command),
    **_each(
        " ".join(f"{v}{e}DocumentCommand" for v in _DOCUMENT_VERBS for e in ("", "Expandable")),
        "mm",
        _document_command,
    ),
    **_each("DeclareMathOperator", "m", _operator),
    **_each("DeclarePairedDelimiter", "mm", lambda a: _paired("1", "", a[0], a[1], "", "#1")),
    **_each("DeclarePairedDelimiterX", "ommm", lambda a: _paired(a[0], "", *a[1:3], "", a[3])),
    **_each("DeclarePairedDelimiterXPP", "ommmmm", lambda a: _paired(*a)),
    **_each("DeclareBoldMathCommand bmdefine", "om", lambda a: Macro(rf"\boldsymbol{{{a[1]}}}")),
    **_each("pgfmathsetmacro pgfmathtruncatemacro FPeval foreach", "", lambda _: UNKNOWN),
}
"""For each command that defines one macro: its arguments after the name, and what they mean."""

_ENVIRONMENTS = {
    **_each("newenvironment renewenvironment provideenvironment", "oom", _latex),
    **_each(
        " ".join(f"{verb}DocumentEnvironment" for verb in _DOCUMENT_VERBS), "mm", _document_command
    ),
}
_COLLECTING = ("NewEnviron", "RenewEnviron")
_WHOLE_ENVIRONMENTS = {
    **dict.fromkeys(("excludecomment", "excludeversion"), ("m", UNTYPESET)),
    **dict.fromkeys(("includecomment", "includeversion"), ("m", Macro(""))),
    "newtheorem": ("sm", Macro("")),
    "specialcomment": ("mmm", Macro("")),
    "lstnewenvironment": ("moomm", UNTYPESET),
    **dict.fromkeys(("DefineVerbatimEnvironment", "CustomVerbatimEnvironment"), ("mmm", UNTYPESET)),
}
_SWITCHES = {
    **dict.fromkeys(("newboolean", "newbool", "newtoggle", "boolfalse", "togglefalse"), OFF),
    **dict.fromkeys(("booltrue", "toggletrue"), ON),
    **dict.fromkeys(("setboolean", "setbool", "settoggle"), None),
}
_TEX = ("def", "gdef", "edef", "xdef")
COPIERS = ("let", "LetLtxMacro", "NewCommandCopy", "RenewCommandCopy", "DeclareCommandCopy")
DEFINERS = frozenset(
    (
        *(*_COMMANDS, *_TEX, *COPIERS, "newif", *_SWITCHES),
        *(*_ENVIRONMENTS, *_COLLECTING, *_WHOLE_ENVIRONMENTS),
    )
)

_SPELT_OUT = r"\\csname\s*([^{}\n]{1,80}?)\s*\\endcsname"
_NAME = re.compile(rf"\*?\s*(?:(\{{)\s*)?(?:{_SPELT_OUT}|({COMMAND}))(?(1)\s*\}})")
_TEX_PARAMETERS = re.compile(r"[^{}]{0,80}(?=\{)")
_LET_VALUE = re.compile(rf"\s*=?\s*(?:(\{{)\s*)?(?:{_SPELT_OUT}|({COMMAND}|.))(?(1)\s*\}})")


def read_definition(text: str, command: str, position: int) -> Definition | None:
    """What one of `DEFINERS`, which ends at `position`, defines; None if it is malformed."""
    if command in _SWITCHES:
        return _switch(text, command, position)
    if command in _ENVIRONMENTS or command in _COLLECTING or command in _WHOLE_ENVIRONMENTS:
        return _environment(text, command, position)
    if not (named := _NAME.match(text, position)):
        return None
    name, position = named[3] or "\\" + named[2], named.end()
    if command == "newif":
        settings = {
            f"\\{name[3:]}{value}": Macro(rf"\let{name}\if{value}") for value in ("true", "false")
        }
        return Definition({name: OFF, **settings}, position)
    macro = UNKNOWN
    if command in COPIERS and (value := _LET_VALUE.match(text, position)):
        macro, position = Macro(value[3] or "\\" + value[2], is_alias=True), value.end()
    elif command in _TEX and (head := _TEX_PARAMETERS.match(text, position)):
        if read := read_texts(text, head.end(), "m"):
            (body,), position = read
            # Tokens keep no spaces, so an argument that ends at one cannot be found.
            if not re.search(r"#[1-9] +#", head[0]):
                macro = Macro(body, _tex_parameters(head[0]))
    elif command in _COMMANDS and (read := read_texts(text, position, _COMMANDS[command][0])):
        macro, position = _COMMANDS[command][1](read[0]), read[1]
    # A document can go on only if a change to these, as by a loop of TikZ, was local.
    return Definition({} if name in (r"\begin", r"\end") else {name: macro}, position)


def _tex_parameters(head: str) -> tuple[Parameter, ...]:
    r"""Those of `\def`, from text such as `#1#2` or `(#1,#2)`."""
    prefix, *closers = (piece.strip() for piece in re.split("#+[1-9]", head))
    taken = (Parameter("until", closer=closer) if closer else Parameter() for closer in closers)
    return (Parameter("literal", closer=prefix), *taken) if prefix else tuple(taken)


def _switch(text: str, command: str, position: int) -> Definition | None:
    state = _SWITCHES[command]
    if not (read := read_texts(text, position, "m" if state else "mm")):
        return None
    name, value = ((argument or "").strip() for argument in (read[0][0], read[0][-1]))
    state = state or {"true": ON, "false": OFF}.get(value.lower(), UNKNOWN)
    if command in ("newboolean", "newbool") and (
        made := read_definition(rf"\if{name}", "newif", 0)
    ):
        return made._replace(end=read[1])
    return Definition({rf"\if{name}": state}, read[1])


def _environment(text: str, command: str, position: int) -> Definition | None:
    if command in _WHOLE_ENVIRONMENTS:
        letters, opening = _WHOLE_ENVIRONMENTS[command]
        if not (read := read_texts(text, position, letters)):
            return None
        name, closing = read[0][letters.index("m")], Macro("")
    elif command in _COLLECTING:
        if not (read := read_texts(text, position, "moom")):
            return None
        name, *arguments, body = read[0]
        before, used, after = (body or "").partition(r"\BODY")
        if "\\if" in before:
            before, after = body or "", ""
        opening, closing = _latex([*arguments, before]) if used else UNTYPESET, Macro(after)
    else:
        letters, meaning = _ENVIRONMENTS[command]
        if not (read := read_texts(text, position, f"sm{letters}g")):
            return None
        _, name, *arguments, body = read[0]
        opening, closing = meaning(arguments), Macro(body)
        if _drops_contents(arguments[0] or "", arguments[-1] or "", body or ""):
            opening = UNTYPESET
    return Definition({rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": closing}, read[1])


def _drops_contents(specification: str, opening: str, closing: str) -> bool:
    """Whether an environment takes its contents as an argument or into a box, and uses neither."""
    if re.fullmatch(r"[\s+!]*b\s*", specification):
        return "#1" not in opening + closing
    return bool(re.search(r"\\setbox.{1,12}\\[vh]box\s*\\bgroup", opening)) and not re.search(
        "box|copy", closing
    )

"""What the parser knows of commands and upright words: tables only."""

from __future__ import annotations

import re

from symcheck.documents.maths.notation import LETTERS, RELATIONS
from symcheck.terms import functions


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _meaning(meaning: str, words: str) -> dict[str, str]:
    return dict.fromkeys(words.split(), meaning)


FUNCTIONS = {
    **{
        word: name
        for name, record in functions.FUNCTIONS.items()
        if record.arity == 1 and record.latex[1:2].islower()
        for word in (re.findall(r"\w+", record.latex)[-1], *record.aliases)
    },
    **{word: word for word in ["cot", "sec", "csc", "coth", "sech", "ln", "lg", "det"]},
    **_meaning("tr", "tr Tr trace Trace"),
    **_meaning("sqrt", "surd"),
}
"""By the command's name or the word. Their argument needs no brackets."""

_SET_OPERATIONS = "cup cap sqcup uplus vee wedge oplus otimes odot"
BIG_OPERATORS = {
    **_meaning("sum", "sum"),
    **_meaning("prod", "prod"),
    **_meaning("int", "int iint iiint idotsint"),
    **{word: word for word in ("max", "min", "argmax", "argmin", "lim")},
    **{word: word for word in ("sup", "inf", "limsup", "liminf")},
    **{f"big{word}": f"big{word}" for word in _SET_OPERATIONS.split()},
    **{word: word for word in ("coprod", "plim")},
}
MEANS = {
    **_meaning("E", "E Exp EE Ex expect"),
    **_meaning("var", "Var var V"),
    **_meaning("cov", "Cov cov"),
    **_meaning("sd", "SD sd"),
}
OPERATOR_WORDS = frozenset(
    (
        *FUNCTIONS,
        *BIG_OPERATORS,
        *MEANS,
        *["diag", "sign", "sgn", "rank", "Pr", "KL", "arg", "dim", "ker", "deg", "gcd"],
    )
)
"""Each is one word even if it is typed as bare letters, or as a command that is not defined."""
PROBABILITIES = _commands("P PP pr prob Prob")
"""Where they are not defined."""
CONSTANT_WORDS = frozenset(("const", "constant", "constants", "cst", "cte"))

GREEK = LETTERS | _commands("imath jmath varkappa aleph beth gimel digamma eth wp mho")
SAME_LETTER = {r"\varepsilon": r"\epsilon", "ε": r"\epsilon", "ϵ": r"\epsilon"}
SYMBOLS = _commands(
    "emptyset varnothing star dagger bullet perp top bot circ triangle square blacktriangle "
    "diamond sharp flat vdots ddots neg lnot # Re Im setminus backslash forall exists nexists "
    "prime complement natural angle clubsuit diamondsuit heartsuit spadesuit bigstar lozenge Box "
    "blacksquare blacktriangledown blacktriangleleft blacktriangleright vartriangle bigtriangleup"
) | frozenset("…·×+-%°")
"""What stands for itself, and is no operator, where it is alone."""

BOLD_FONTS = _commands("mathbf boldsymbol bm pmb vec")
PLAIN_FONTS = _commands("mathit mathsf mathtt mathnormal")
TRANSPOSES = frozenset(("T", r"\top", r"\mathsf T"))
NAME_MARKS = _commands("star dagger ddagger perp circ bullet sharp") | frozenset("×+-")
"""As a superscript, each is part of a name."""

MARKS = frozenset((",", ";", "|", "‖", ":"))
"""What parts the items of a list."""
COMPARISONS = frozenset(RELATIONS) | _commands(
    "in notin sim to rightarrow downarrow uparrow subset subseteq supset mapsto leftarrow succeq "
    "preceq succ prec supseteq ni nmid nsim nsubseteq models vdash nearrow searrow lesssim gtrsim "
    "ll gg asymp"
)
SET_OPERATORS = _commands(
    "cup cap setminus backslash oplus vee wedge land lor sqcup sqcap uplus ominus veebar"
)
OTHER_PRODUCTS = _commands("otimes odot circ star bullet mod oslash circledast boxtimes boxdot")
MATRICES = frozenset(("matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "array", "vmatrix"))
INDEX_LETTERS = frozenset((*"ijklmnstr", r"\ell", r"\tau"))

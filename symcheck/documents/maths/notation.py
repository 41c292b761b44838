"""What LaTeX's commands and Unicode's characters mean: tables only."""

from __future__ import annotations

import re

from symcheck.terms import functions


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


def _all_mean(meaning: str, names: str, *characters: str) -> dict[str, str]:
    return dict.fromkeys((*_commands(names), *characters), meaning)


_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "omicron pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega"
)
_GREEK_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"

SYNONYMS: dict[str, str] = {
    **_all_mean("=", "", "==", "＝"),
    **_all_mean(":=", "coloneqq coloneq eqqcolon triangleq colonequals equalscolon Coloneqq", "≔"),
    **_all_mean("≈", "approx approxeq thickapprox simeq doteq fallingdotseq", "≃", "≐", "≒"),
    **_all_mean("≠", "ne neq"),
    **_all_mean("≤", "le leq leqslant leqq eqslantless ngtr", "<=", "⩽", "≦"),
    **_all_mean("≥", "ge geq geqslant geqq eqslantgtr nless", ">=", "⩾", "≧"),
    **_all_mean("<", "lt textless lneq lneqq ngeq ngeqq ngeqslant", "&lt;"),
    **_all_mean(">", "gt textgreater gneq gneqq nleq nleqq nleqslant", "&gt;"),
    **_all_mean("≡", "equiv"),
    **_all_mean("∝", "propto varpropto"),
    **_all_mean("&", "", "&amp;"),
    **_all_mean("-", "textminus", "−", "–", "‐", "‑"),
    **_all_mean("×", "times texttimes ast *", "*", "∗"),
    **_all_mean("·", "cdot cdotp centerdot sdot", "⋅", "∙"),
    **_all_mean("/", "slash", "⁄", "∕"),
    **_all_mean("÷", "div"),
    **_all_mean("±", "pm plusmn"),
    **_all_mean("∓", "mp"),
    **_all_mean("…", "ldots dots cdots hdots dotsc dotsb dotsm dotso dotsi", "...", "....", "⋯"),
    **_all_mean("…", "mathellipsis textellipsis"),
    **_all_mean("%", "% percent"),
    **_all_mean("°", "degree textdegree"),
    **_all_mean("¤", "$ pounds euro texteuro textdollar textsterling yen", *"£€¥₹"),
    **_all_mean(":", "colon vcentcolon ratio"),
    **_all_mean("|", "vert lvert rvert textbar shortmid"),
    **_all_mean("‖", "| Vert lVert rVert"),
    **_all_mean("'", "", "′", "’"),
    **_all_mean(r"\hat", "widehat"),
    **_all_mean(r"\check", "widecheck"),
    **_all_mean("(", "lparen lgroup"),
    **_all_mean(")", "rparen rgroup"),
    **_all_mean(r"\langle", "lang", "⟨", "〈"),
    **_all_mean(r"\rangle", "rang", "⟩", "〉"),
    **_all_mean(r"\infty", "infin"),
    **_all_mean(r"\in", "isin"),
    **_all_mean(r"\to", "rarr longrightarrow rightsquigarrow"),
    **_all_mean(r"\leftarrow", "gets larr longleftarrow"),
    **_all_mean(r"\Rightarrow", "rArr Rarr"),
    **_all_mean(r"\iff", "hArr Harr lrArr Lrarr harr lrarr longleftrightarrow"),
    **_all_mean(r"\mapsto", "longmapsto"),
    **_all_mean(r"\sim", "thicksim backsim"),
    **_all_mean(r"\lesssim", "lessapprox precsim"),
    **_all_mean(r"\gtrsim", "gtrapprox succsim"),
    **_all_mean(r"\preceq", "preccurlyeq"),
    **_all_mean(r"\succeq", "succcurlyeq"),
    **_all_mean(r"\subset", "subsetneq subsetneqq"),
    **_all_mean(r"\subseteq", "sube subseteqq"),
    **_all_mean(r"\supseteq", "supe supseteqq"),
    **_all_mean(r"\setminus", "smallsetminus"),
    **_all_mean(r"\emptyset", "empty", "∅"),
    **_all_mean(r"\dagger", "dag"),
    **_all_mean(r"\bullet", "bull", "•"),
    **_all_mean(r"\circ", "", "∘"),
    **_all_mean(r"\cap", "", "∩"),
    **_all_mean(r"\cup", "", "∪"),
    **_all_mean(r"\otimes", "", "⊗"),
    **_all_mean(r"\odot", "", "⊙"),
    **_all_mean(r"\tan", "tg"),
    **_all_mean(r"\cot", "ctg cotg"),
    **_all_mean(r"\csc", "cosec"),
    **_all_mean(r"\arctan", "arctg"),
    **_all_mean(r"\liminf", "varliminf"),
    **_all_mean(r"\limsup", "varlimsup"),
    **_all_mean(r"\operatorname", "operatornamewithlimits"),
    **_all_mean(r"\mathbf", "bold symbf symbfup symbfit mathbfit mathbfup"),
    **_all_mean(r"\mathrm", "symrm symup mathup"),
    **_all_mean(r"\mathit", "symit"),
    **_all_mean(r"\mathsf", "symsf mathsfit"),
    **_all_mean(r"\mathcal", "symcal"),
    **_all_mean(r"\mathscr", "symscr"),
    **_all_mean(r"\mathfrak", "frak symfrak"),
    **_all_mean(r"\underline", "underbar"),
    **_all_mean(r"\underbrace", "underbracket undergroup"),
    **_all_mean(r"\overbrace", "overbracket overgroup"),
    **{rf"\var{word}": rf"\{word}" for word in _GREEK_CAPITALS.split()},
    **{rf"\Up{word.lower()}": rf"\{word}" for word in _GREEK_CAPITALS.split()},
    **{rf"\up{word}": rf"\{word}" for word in _GREEK.split()},
    **_all_mean(r"\tilde", "widetilde"),
    **_all_mean(r"\vec", "overrightarrow"),
    **_all_mean("[", "lbrack llbracket"),
    **_all_mean("]", "rbrack rrbracket"),
    **_all_mean(r"\{", "lbrace"),
    **_all_mean(r"\}", "rbrace"),
    **_all_mean(r"\\", "cr newline"),
    **_all_mean(r"\frac", "dfrac tfrac cfrac nicefrac sfrac"),
    **_all_mean(r"\binom", "dbinom tbinom"),
    **_all_mean(r"\overline", "bar"),
    **_all_mean(r"\mod", "bmod"),
    **_all_mean(r"\nabla", "triangledown bigtriangledown"),
    **_all_mean(r"\top", "intercal", "⊤"),
    **_all_mean(r"\mathbb", "mathds mathbbm Bbb symbb"),
    "π": r"\pi",
    **_all_mean(r"\SI", "qty"),
    **_all_mean(r"\num", "numprint"),
    "√": r"\surd",
    "Φ": r"\Phi",
    "Γ": r"\Gamma",
    "∑": r"\sum",
    "∏": r"\prod",
    "∞": r"\infty",
    **_all_mean(r"\int", "intop smallint", "∫"),
    "∂": r"\partial",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}

ABBREVIATIONS = {
    **_all_mean(r"\mathbb R", "R Reals reals"),
    **_all_mean(r"\mathbb N", "natnums"),
    **_all_mean(r"\mathbb C", "Complex cnums"),
    **{
        rf"\{word}": word[0]
        for word in ["Alpha", "Beta", "Epsilon", "Zeta", "Iota", "Kappa", "Mu", "Nu", "Tau"]
    },
    r"\Eta": "H",
    r"\Rho": "P",
    r"\Chi": "X",
}
"""KaTeX's own commands, as the LaTeX that they stand for."""

LABELLED_SIGNS = {
    r"\xlongequal": "=",
    **_all_mean(r"\to", "xrightarrow xmapsto"),
    r"\xleftarrow": r"\leftarrow",
    r"\xRightarrow": r"\Rightarrow",
    r"\xLeftarrow": r"\Leftarrow",
    **_all_mean(r"\iff", "xLeftrightarrow xleftrightarrow"),
}
"""Commands that set their argument over a sign."""

RELATIONS = {
    "=": "eq",
    "≈": "approx",
    "≠": "ne",
    "<": "lt",
    "≤": "le",
    ">": "gt",
    "≥": "ge",
    "≡": "equiv",
    ":=": "defines",
    "≟": "asks",
    "≉": "denies",
    "≞": "in_law",
    "∝": "proportional",
}
"""Each sign that links two members. Names that `terms.operators` has too mean the same here."""

SIGNS = frozenset("+-±∓")
PRODUCTS = frozenset("×·/÷")
OPERATORS = SIGNS | PRODUCTS

INFERENCES = frozenset(
    (
        *_commands("Rightarrow Longrightarrow implies therefore iff Leftrightarrow"),
        *(r"\Longleftrightarrow", *"⇒⟹⇔⟺∴", "=>", "==>", "<=>", "<==>"),
    )
)
SEPARATORS = INFERENCES | frozenset(
    (
        *_commands(
            "to rightarrow leftarrow Leftarrow Longleftarrow impliedby leftrightarrow mapsto "
            "leadsto because in notin sim ll gg lesssim gtrsim asymp cong subset subseteq supset"
        ),
        *(*";→↔∈∼≪≫", "->", "<<", ">>"),
    )
)
"""What ends one statement and starts the next. Relations that are never judged are among them."""

CLOSING_MARKS = frozenset((".", "✓", *_commands("checkmark qed square blacksquare Box")))
"""What ends a statement, if nothing follows it."""

BRACKETS = {"(": ")]", "[": "])", r"\{": r"\}", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
BRACKETS[r"\langle"] = r"\rangle"
"""Each opener with what may close it: intervals mix round and square brackets."""

SPACES: dict[str, int] = {
    **dict.fromkeys(_commands("! negthinspace negmedspace negthickspace"), 0),
    **dict.fromkeys(
        _commands(", : ; > thinspace medspace thickspace enspace enskip space nobreakspace"), 2
    ),
    **dict.fromkeys(("~", "&nbsp;", "\\ ", "\\\n", "\\\t", "\\\xa0"), 2),
    **dict.fromkeys(_commands("quad qquad hfill"), 6),
}

SIZES = frozenset(
    (
        *_commands("left right middle"),
        *(f"\\{big}{side}" for big in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")),
    )
)

INVISIBLE: dict[str, int] = {
    **dict.fromkeys(
        _commands(
            "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits "
            "displaylimits nonumber notag nonscript "
            "bf rm it sf tt boldmath mathstrut strut hline qedhere allowbreak displaybreak relax "
            "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge xspace "
            "mathopen mathclose hdashline hidewidth "
            "hfil hss protect nobreak / pause onslide hookrightarrow"
        ),
        0,
    ),
    **dict.fromkeys(
        _commands(
            "label tag color vspace phantom hphantom vphantom index cline noalign vdotswithin "
            "textcircled footnote"
        ),
        1,
    ),
    **dict.fromkeys(_commands("settoheight settowidth setlength rule"), 2),
}
"""Commands that show no mathematics, with the number of arguments that vanish with them."""

WRAPPERS: dict[str, int] = {
    **dict.fromkeys(
        _commands(
            "boxed ensuremath underline smash mathclap mathllap mathrlap llap rlap "
            "mathsmaller mathlarger lefteqn shoveleft mathinner vcenter clap "
            "shoveright mathrel mathbin mathord mathop mathpunct underbrace overbrace cancel "
            "bcancel xcancel uncover visible only alert structure action answer"
        ),
        0,
    ),
    **dict.fromkeys(
        _commands(
            "textcolor colorbox mathcolor class cssId scaleobj scalebox raisebox cancelto href "
            "parbox htmlClass htmlId htmlStyle htmlData"
        ),
        1,
    ),
    **dict.fromkeys(_commands("fcolorbox resizebox"), 2),
}
"""Commands that show their last argument, with the number of arguments that come before it."""

WITH_OVERLAY = frozenset(
    _commands(
        "uncover visible invisible only onslide alt temporal alert structure action color "
        "textcolor textbf textit emph"
    )
)
"""Commands that beamer lets take a list of slides, such as `<2->`."""

FONTS = frozenset(_commands("mathbf boldsymbol bm pmb mathit mathsf mathtt mathnormal"))
"""Part of a symbol's name, but only emphasis on a number."""

TEXTS = frozenset(
    _commands(
        "text textrm textbf textit textsf texttt textnormal textup emph mbox hbox fbox mathrm "
        "textmd textsc textsl operatorname si intertext shortintertext"
    )
)

DECORATIONS = frozenset(
    _commands(
        "hat tilde vec overline dot ddot check breve widehat widetilde overrightarrow mathcal "
        "mathbb mathfrak mathscr mathring acute grave dddot overleftarrow utilde"
    )
)
"""Accents and alphabets, which are part of a symbol's name."""

LETTERS = frozenset(_commands(f"{_GREEK} {_GREEK_CAPITALS} ell hbar"))

ARGUMENT_COUNTS: dict[str, int] = {
    **dict.fromkeys(DECORATIONS, 1),
    **dict.fromkeys(("^", "_", *_commands("sqrt num ang pmod")), 1),
    **dict.fromkeys(_commands("frac dfrac tfrac cfrac nicefrac sfrac binom dbinom tbinom"), 2),
    **dict.fromkeys(_commands("SI qty overset underset stackrel"), 2),
}
"""Commands that become one token, whose `inner` is one group for each argument."""

FUNCTION_NAMES = {
    spelling: name
    for name, function in functions.FUNCTIONS.items()
    if function.latex
    for spelling in (name, re.findall(r"\w+", function.latex)[-1], *function.aliases)
    if function.arity in (1, None) and not (spelling.islower() and "\\" + spelling in LETTERS)
}
"""The name of each scalar function, by each way to spell it."""
FUNCTIONS = frozenset(_commands(" ".join((*FUNCTION_NAMES, "cot sec csc lg det tr surd"))))

ALIGNED = frozenset(("align", "aligned", "alignat", "alignedat", "flalign", "split", "xalignat"))
"""Environments whose columns come in pairs, one pair to an equation."""
UNALIGNED = frozenset(
    ("equation", "displaymath", "math", "gather", "gathered", "eqnarray", "IEEEeqnarray", "dmath")
)
ONE_LONG_LINE = frozenset(("multline", "multlined"))
DISPLAYS = ALIGNED | UNALIGNED | ONE_LONG_LINE
WITH_COLUMN_ARGUMENT = frozenset(("array", "alignat", "alignedat", "xalignat", "IEEEeqnarray"))

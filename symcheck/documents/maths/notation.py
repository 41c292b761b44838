"""What LaTeX's commands and Unicode's characters mean: tables only."""

from __future__ import annotations

import re

from symcheck.terms import functions


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


def _all_mean(meaning: str, names: str, *characters: str) -> dict[str, str]:
    return dict.fromkeys((*_commands(names), *characters), meaning)


SYNONYMS: dict[str, str] = {
    **_all_mean("=", "", "==", "＝"),
    **_all_mean(":=", "coloneqq coloneq eqqcolon triangleq", "≔"),
    **_all_mean("≈", "approx approxeq thickapprox simeq doteq fallingdotseq", "≃", "≐", "≒"),
    **_all_mean("≠", "ne neq"),
    **_all_mean("≤", "le leq leqslant leqq", "<=", "⩽", "≦"),
    **_all_mean("≥", "ge geq geqslant geqq", ">=", "⩾", "≧"),
    **_all_mean("<", "lt textless", "&lt;"),
    **_all_mean(">", "gt textgreater", "&gt;"),
    **_all_mean("≡", "equiv"),
    **_all_mean("∝", "propto"),
    **_all_mean("&", "", "&amp;"),
    **_all_mean("-", "textminus", "−", "–", "‐", "‑"),
    **_all_mean("×", "times texttimes ast *", "*", "∗"),
    **_all_mean("·", "cdot cdotp centerdot", "⋅", "∙"),
    **_all_mean("/", "slash", "⁄", "∕"),
    **_all_mean("÷", "div"),
    **_all_mean("±", "pm"),
    **_all_mean("∓", "mp"),
    **_all_mean("…", "ldots dots cdots dotsc dotsb dotsm dotso", "...", "....", "⋯"),
    **_all_mean("%", "% percent"),
    **_all_mean("°", "degree textdegree"),
    **_all_mean("¤", "$ pounds euro texteuro textdollar textsterling yen", *"£€¥₹"),
    **_all_mean(":", "colon"),
    **_all_mean("|", "vert lvert rvert"),
    **_all_mean("‖", "| Vert lVert rVert"),
    **_all_mean("'", "", "′", "’"),
    **_all_mean(r"\hat", "widehat"),
    **_all_mean(r"\tilde", "widetilde"),
    **_all_mean(r"\vec", "overrightarrow"),
    **_all_mean("[", "lbrack"),
    **_all_mean("]", "rbrack"),
    **_all_mean(r"\{", "lbrace"),
    **_all_mean(r"\}", "rbrace"),
    **_all_mean(r"\\", "cr newline"),
    **_all_mean(r"\frac", "dfrac tfrac cfrac nicefrac sfrac"),
    **_all_mean(r"\binom", "dbinom tbinom"),
    **_all_mean(r"\overline", "bar"),
    **_all_mean(r"\mod", "bmod"),
    **_all_mean(r"\nabla", "triangledown bigtriangledown"),
    **_all_mean(r"\top", "intercal", "⊤"),
    **_all_mean(r"\mathbb", "mathds mathbbm Bbb"),
    **_all_mean(r"\pi", "uppi", "π"),
    **_all_mean(r"\SI", "qty"),
    **_all_mean(r"\num", "numprint"),
    "√": r"\surd",
    "Φ": r"\Phi",
    "Γ": r"\Gamma",
    "∑": r"\sum",
    "∏": r"\prod",
    "∞": r"\infty",
    "∫": r"\int",
    "∂": r"\partial",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}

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
    "∝": "proportional",
}
"""Each sign that links two members. Names that `terms.operators` has too mean the same here."""

SIGNS = frozenset("+-±∓")
PRODUCTS = frozenset("×·/÷")
OPERATORS = SIGNS | PRODUCTS

SEPARATORS = frozenset(
    (
        *_commands(
            "to rightarrow longrightarrow Rightarrow Longrightarrow implies leftarrow Leftarrow "
            "Longleftarrow impliedby iff Leftrightarrow Longleftrightarrow leftrightarrow mapsto "
            "leadsto therefore because in notin sim ll gg lesssim gtrsim asymp cong subset "
            "subseteq supset"
        ),
        *";→⇒⟹⇔⟺↔∴∈∼≪≫",
        *("->", "=>", "==>", "<=>", "<==>", "<<", ">>"),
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
    **dict.fromkeys(_commands(", : ; > thinspace medspace thickspace enspace enskip space"), 2),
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
            "displaylimits nonumber notag "
            "bf rm it sf tt boldmath mathstrut strut hline qedhere allowbreak displaybreak relax "
            "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge xspace "
            "hfil hss protect nobreak / pause onslide hookrightarrow"
        ),
        0,
    ),
    **dict.fromkeys(
        _commands(
            "label tag color vspace phantom hphantom vphantom index cline noalign vdotswithin"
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
            "mathsmaller mathlarger lefteqn shoveleft "
            "shoveright mathrel mathbin mathord mathop mathpunct underbrace overbrace cancel "
            "bcancel xcancel uncover visible only alert structure action"
        ),
        0,
    ),
    **dict.fromkeys(
        _commands("textcolor colorbox mathcolor class cssId scaleobj scalebox raisebox cancelto"), 1
    ),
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
        "operatorname si intertext shortintertext"
    )
)

DECORATIONS = frozenset(
    _commands(
        "hat tilde vec overline dot ddot check breve widehat widetilde overrightarrow mathcal "
        "mathbb mathfrak mathscr"
    )
)
"""Accents and alphabets, which are part of a symbol's name."""

LETTERS = frozenset(
    _commands(
        "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu "
        "xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta "
        "Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell hbar"
    )
)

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

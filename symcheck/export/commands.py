"""The maths commands of LaTeX, amsmath and amssymb that an author may use in names and prose.

This is a list of what is allowed, since TeX has too many ways to read, write and redefine for a
list of what is forbidden to be complete.
"""

from __future__ import annotations


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands("""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu
    nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell
""")
ACCENTS = _commands("""
    hat widehat bar overline underline tilde widetilde vec dot ddot check breve acute grave mathring
""")
FONTS = _commands("mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol")
TEXTS = _commands("text textrm textit textbf operatorname")
FRACTIONS = _commands("frac dfrac tfrac binom")
STACKS = _commands("overset underset stackrel")
FUNCTIONS = _commands("""
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom ker lg ln log Pr sec sin
    sinh tan tanh
""")
WITH_LIMITS = _commands("lim liminf limsup inf sup max min")
LARGE = _commands("sum prod int iint oint bigcup bigcap bigoplus bigotimes")
BINARY = _commands("""
    pm mp times div cdot ast star circ bullet cap cup vee wedge land lor setminus oplus ominus
    otimes odot bmod
""")
RELATIONS = _commands("""
    le leq ge geq ne neq ll gg leqslant geqslant lesssim gtrsim asymp approx sim simeq cong equiv
    propto prec succ preceq succeq in notin ni subset subseteq supset supseteq subsetneq perp mid
    parallel to gets mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow
    longrightarrow Longrightarrow uparrow downarrow nearrow searrow iff implies triangleq
""")
OPENERS = _commands("{ langle lvert lVert lfloor lceil") | {"(", "["}
CLOSERS = _commands("} rangle rvert rVert rfloor rceil") | {")", "]"}
SIZES = _commands("""
    left right middle big Big bigg Bigg bigl bigr bigm Bigl Bigr Bigm biggl biggr biggm Biggl Biggr
""")
SPACES = _commands(", ; : ! quad qquad") | {"\\ ", "~"}
DOTS = _commands("ldots cdots dots vdots ddots")
_OTHERS = _commands(r"""
    infty partial nabla top bot prime dagger forall exists neg emptyset varnothing aleph hbar imath
    jmath Re Im square angle vert Vert backslash colon not sqrt underbrace overbrace pmod limits
    nolimits displaystyle textstyle surd checkmark begin end | % # & $ _ \
""")
ENVIRONMENTS = frozenset(("matrix", "pmatrix", "bmatrix", "vmatrix", "cases", "aligned"))

ALLOWED = _OTHERS.union(
    *(GREEK, ACCENTS, FONTS, TEXTS, FRACTIONS, STACKS, FUNCTIONS, WITH_LIMITS, LARGE),
    *(BINARY, RELATIONS, OPENERS, CLOSERS, SIZES, SPACES, DOTS),
)

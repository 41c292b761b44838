"""An author's macros: their meaning, their scope, and where findings point."""

import pytest

from tests.documents.checking import check, codes, judged


@pytest.mark.parametrize(
    "text",
    [
        r"\newcommand\half[1]{\frac{#1}{2}} $\half{8} = 4$",
        r"\newcommand{\pow}[2][2]{#2^{#1}} $\pow{3} + \pow[3]{2} = 17$",
        r"\def\plus#1#2{(#1+#2)} $2\plus12 = 6$",
        r"\def\a{12}\def\b{48} $\frac\a\b = 0.25$",
        r"\def\a{2}\let\b\a\def\a{5} $\b + \a = 7$",
        r"\def\a{2}\providecommand{\a}{5} $\a + 1 = 3$",
        r"\DeclareMathOperator{\Ln}{ln} $\Ln(1) + 1 = 1$",
        r"\DeclareMathOperator{\tg}{tan} $\tg 0 + 1 = 1$",
        r"\DeclarePairedDelimiter\abs{\lvert}{\rvert} $\abs{2-5} = 3$",
        r"\def\eq{=} $1 + 1 \eq 2$",
        r"\def\m#1{\begin{pmatrix}#1\end{pmatrix}} $2\m{1\\2} = \m{2\\4}$",
        r"$\def\a{3} \a + 1 = 4$",
    ],
)
def test_a_macro_is_expanded(text):
    assert judged(text) == ["ok"]


def test_a_finding_points_at_what_was_typed():
    ((source, claim),) = check(r"\def\total{41} \def\sum#1{1+#1} So $\sum{2} = \total$.")
    assert source.text[slice(*claim.span)] == r"\sum{2} = \total"
    assert source.text[slice(*claim.ruling.blame)] == r"\total"


def test_a_redefinition_holds_from_there_on():
    assert judged(r"\def\n{1} $\n+1=2$ \renewcommand{\n}{5} $\n+1=2$") == ["ok", "wrong"]


@pytest.mark.parametrize(
    ("opener", "closer"), [("text {", "}"), (r"\begin{proof}", r"\end{proof}")]
)
def test_a_redefinition_ends_with_its_group(opener, closer):
    assert judged(rf"\def\n{{1}} {opener}\def\n{{5}} $\n+1=6$ {closer} $\n+1=2$") == ["ok", "ok"]


@pytest.mark.parametrize(
    "preamble",
    [
        r"\ifdraft \def\n{1} \else \def\n{5} \fi",
        r"\def\n{5} \ifthenelse{\x}{\def\n{1}}{}",
        r"\def\n{5} \pgfmathsetmacro{\n}{2/2}",
        r"\def\m{1} \edef\n{\m} \def\m{5}",
    ],
)
def test_a_value_that_only_tex_could_find_is_unknown(preamble):
    assert codes(preamble + r" $\n + 1 = 2$") == ["symbolic"]

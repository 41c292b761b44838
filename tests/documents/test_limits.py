"""Input that could run away is skipped, and no input crashes the reader."""

import random
from fractions import Fraction
from itertools import pairwise

import pytest

from symcheck.documents.files.document import parts_of
from symcheck.documents.files.source import sources
from tests.documents.checking import check, codes

DOUBLING = "".join(
    rf"\def\{a}{{\{b}\{b}}}"
    for a, b in zip("abcdefghijklmnopqrstuvwxy", "bcdefghijklmnopqrstuvwxyz", strict=True)
)


@pytest.mark.parametrize(
    "text",
    [
        r"\def\a{\a} $\a = 1$",
        r"\def\a{{\a}} $\a = 1$",
        r"\def\a#1{\a{#1#1}} $\a1 = 1$",
        DOUBLING + r"$\a = 1$",
        "$" + "{" * 10_000 + "1" + "}" * 10_000 + " = 1$",
        "$" + "(" * 10_000 + "1" + ")" * 10_000 + " = 1$",
        "$" + r"\sin" * 5_000 + " 1 = 1$",
        "$" + "|" * 5_000 + "1 = 1$",
        "$1" + "/2" * 5_000 + " = 1$",
        "$" + "1+" * 60_000 + "1 = 1$",
        "$" + "9" * 5_000 + " + 1 = 1$",
        "$9^{9^{9^9}} = 1$",
        "$1000000000! = 1$",
        r"$1 \times 10^{99999999} = 2 + 1$",
        r"$\sum_{k=1}^{10^{12}} k = 1$",
        r"$\binom{10^{12}}{10^{11}} = 1$",
    ],
    ids=lambda text: text[:24],
)
def test_work_past_a_limit_is_skipped(text):
    assert codes(text) == ["limit"]


def test_a_chain_past_the_limit_is_skipped():
    def chain(members):
        return "$$" + " = ".join(f"(x + {k}) - {k}" for k in range(members)) + "$$"

    assert set(codes(chain(200))) == {"proved"}
    assert set(codes(chain(201))) == {"limit"}


VOCABULARY = r"""
0 1 2 10 0.5 1,250 .25 3.14159 + - = = = \approx < \ne \pm \times / : ^ _ { } { } ( ) [ ] | ! , . ;
& \\ \% % $ $$ \[ \] \frac \sqrt \binom \sin \arctan \log \Phi \sum_{k=1}^3 k e \pi \left \right
\text \text{m} \overline \dot \dots \pmod7 \bmod \quad \, {,} \over \cancel \underbrace \num \SI
\begin{align} \end{align} \begin{pmatrix} \end{pmatrix} \def\a \a #1 ^\circ ² ½ ≡ ` ``` <!-- -->
\stackrel \not \max \det \lfloor \rfloor \{ \} \mathbf \color \phantom ^{-1} ^T
"""
FRAGMENTS = VOCABULARY.split()


def jumble(generator):
    pieces = generator.choices((*FRAGMENTS, " ", "\n"), k=generator.randint(1, 14))
    return "".join(piece + " " * piece[-1].isalpha() for piece in pieces)


@pytest.mark.parametrize("syntax", ["latex", "markdown", "text"])
def test_any_jumble_gives_claims_that_lie_in_the_text(syntax):
    generator = random.Random(syntax)
    for _ in range(1500):
        text = f"So ${jumble(generator)} = {jumble(generator)}$ {jumble(generator)}"
        for source, claim in check(text, syntax):
            for start, end in filter(None, (claim.span, claim.ruling.blame)):
                assert 0 <= start <= end <= len(source.text), text


def arithmetic(generator, depth):
    """A random formula of whole numbers, in brackets unless it is an atom, and its value."""
    if not depth:
        value = generator.randint(1, 99)
        return str(value), Fraction(value)
    (a, x), (b, y) = (arithmetic(generator, generator.randrange(depth)) for _ in range(2))
    forms = [
        (f"({a} + {b})", x + y),
        (rf"\left({a} - {b}\right)", x - y),
        (rf"({a} \times {b})", x * y),
        (rf"\left|{a} - {b}\right|", abs(x - y)),
        (f"({a}^{{2}})", x**2),
    ]
    if y:
        forms += [(rf"\left(\dfrac{{{a}}}{{{b}}}\right)", x / y), (f"({a} / {b})", x / y)]
    return generator.choice(forms)


def test_random_arithmetic_is_ok_when_rounded_and_reported_when_three_digits_off():
    generator = random.Random(0)
    for _ in range(400):
        formula, value = arithmetic(generator, generator.randint(1, 4))
        for slip, expected in ((0, {"exact", "rounded"}), (3, {"wrong-number", "rounded-steps"})):
            thousandths = round(value * 1000) + slip
            digits = f"{abs(thousandths) // 1000}.{abs(thousandths) % 1000:03}"
            text = f"${formula} = {'-' * (thousandths < 0)}{digits}$"
            (code,) = codes(text)
            assert code in expected, text


def test_macros_that_run_away_outside_formulas_are_reported():
    names = "abcdefghijk"
    text = r"\def\k{\def\z{}}" + "".join(
        rf"\def\{outer}{{{f'{chr(92)}{inner} ' * 9}}}" for outer, inner in pairwise(names)
    )
    (part,) = parts_of(sources("notes", (text + r"\a $1 + 1 = 2$").encode(), "latex"))
    assert ["too much text" in problem.message for problem in part.ignores.problems] == [True]
    assert part.visible.endswith("$1 + 1 = 2$")

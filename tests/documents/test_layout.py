"""Which rows and columns of a display belong together."""

import pytest

from tests.documents.checking import judged


@pytest.mark.parametrize(
    ("environment", "body", "expected"),
    [
        ("align", r"1+1 &= 2 & 2+2 &= 5", ["ok", "wrong"]),
        ("align", r"a &= 1+2 & b &= 3+4 \\ &= 3 & &= 8", ["ok", "wrong"]),
        ("align", r"x &= 1 + \\ &\quad 2 \\ &= 3", ["ok"]),
        ("align", r"x &= 1 \\ &\quad - 2 \\ &= 3", ["wrong"]),
        ("align", r"x &= 1 + 2 = \\ &= 3", ["ok"]),
        ("align", r"x &= \left( 1 + 2 \right. \\ &\quad \left. + 3 \right) \\[2mm] &= 6", ["ok"]),
        ("align", r"x &= (1+2) \\ &\quad (3+4) \\ &= 21", []),
        ("align", r"x &= 1+2 \\ \intertext{and so} &= 4", ["wrong"]),
        ("align", r"2 \cdot 1 &= 3 \\ &\vdots \\ 2 \cdot 9 &= 18", ["wrong", "ok"]),
        ("align", r"\sqrt2 &> 1.4 \\ &< 1.5", ["ok", "ok"]),
        ("align", r"\sqrt2 &< 1.5 \\ &> 1.41 \cdot 1", ["ok", "ok"]),
        ("eqnarray", r"1+2 &=& 3 \\ &=& 8/2", ["ok", "wrong"]),
        ("multline", r"1 + 2 \\ + 3 \\ = 7", ["wrong"]),
        ("equation", r"1+1 = 2, \quad 2+2 = 5 \Rightarrow 3+3 = 6.", ["ok", "wrong", "ok"]),
        ("equation", r"1/2, 1/3 = 0.5, 0.33", []),
        ("equation", r"20\% \text{ of } 2 \cdot 25 = 10", []),
        ("equation", r"P(1+1 = 3) = 0", []),
    ],
)
def test_rows_and_columns(environment, body, expected):
    assert judged(rf"\begin{{{environment}}} {body} \end{{{environment}}}") == expected

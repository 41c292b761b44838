"""Where mathematics is found in each format, and where it is not."""

import json

import pytest

from symcheck.documents.files.source import UnreadableFile
from tests.documents.checking import check, codes, judged

SLIP = "2 + 3 = 6"


@pytest.mark.parametrize(
    "template",
    [
        "$@$",
        "$$@$$",
        r"\(@\)",
        r"\[@\]",
        r"\ensuremath{@}",
        r"\footnote{So $@$.}",
        r"\begin{equation}\label{eq:1} @ \tag{7} \end{equation}",
        r"\begin{equation}\begin{split} @ \end{split}\end{equation}",
        r"\begin{alignat}{2} @ \nonumber \end{alignat}",
        r"\[ \left\{ \begin{array}{l} @ \\ x = 1 \end{array} \right. \]",
        r"\[ \boxed{@} \]",
        "\\begin{align}\n@ % why\n% a whole line\n\\end{align}",
        r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}} \be @ \ee",
        r"50\% of \$5, and $@$",
        r"\iffalse $1+1=3$ \else $@$ \fi",
        r"\url{a%20b} $@$",
        r"\begin{tcolorbox}[ams equation] @ \end{tcolorbox}",
        r"\iffalse never closed $@$",
        r"\ifpdf a \else $@$ \fi",
        r"\newtheorem{comment}{Comment} \begin{comment} $@$ \end{comment}",
        r"\NewEnviron{eq}{\begin{align}\BODY\end{align}} \begin{eq} @ \end{eq}",
        r"\newcommand{\result}{$@$} So \result.",
    ],
)
def test_latex_is_found(template):
    assert judged(template.replace("@", SLIP)) == ["wrong"]


@pytest.mark.parametrize(
    "template",
    [
        "% $@$",
        r"\\% $@$",
        r"\verb|$@$|",
        r"\begin{verbatim} $@$ \end{verbatim}",
        r"\begin{lstlisting}[language=R] $@$ \end{lstlisting}",
        r"\iffalse \ifx a b \fi $@$ \fi",
        "\\end{document}\n$@$",
        r"\newcommand{\unused}{$@$}",
        r"$\Sexpr{n} @$",
        "Text. \\end{document} $@$",
        r"\phantom{$@$} \only<0>{$@$}",
        r"\newenvironment{old}{\setbox0\vbox\bgroup}{\egroup} \begin{old} $@$ \end{old}",
        r"\excludecomment{old} \begin{old} $@$ \end{old}",
        r"\lstnewenvironment{code}{}{} \begin{code} $@$ \end{code}",
        r"\NewEnviron{old}{} \begin{old} $@$ \end{old}",
        r"\newif\ifa \NewEnviron{old}{\ifa\BODY\fi} \begin{old} $@$ \end{old}",
        r"\begin{frame}<0> $@$ \end{frame}",
    ],
)
def test_latex_that_is_not_typeset_is_left(template):
    assert judged(template.replace("@", SLIP)) == []


@pytest.mark.parametrize(
    "template",
    [
        "$ @ $",
        "It costs $5 and $@$ holds.",
        "{math}`@`",
        "$`@`$",
        "```math\n@\n```",
        "```{math}\n:label: sum\n@\n\nx = 1\n```",
        ":::{math}\n@\n:::",
        "````{note}\n```python\n'$1+1=3$'\n```\n$@$\n````",
        "```{example, name='x'}\n$@$\n```",
        "::: {.callout-note}\n$@$\n:::",
        "> $$\n> @\n> $$",
        "1. Item\n\n    $$@$$",
        "$$@$$ {#eq-sum}",
        r"\begin{equation} @. (\#eq:sum) \end{equation}",
        "| a | $@$ |\n|---|---|",
        "!!! note\n\n    ```\n    $1+1=3$\n    ```\n\n    So $@$.",
        '??? tip "Hint"\n\n    === "One way"\n\n        $$@$$',
        "A[^1].\n\n[^1]: B.\n\n    So $@$.",
        "!!! note\n\n\t!!! tip\n\t\tSo\n\n\t\t$$@$$",
        "Term\n\n:   Meaning.\n\n    So $@$.",
        "(a) Part.\n\n    So $@$.",
        "<center>\n\n    $$@$$\n\n</center>",
        "```{question} Why?\n$@$\n```",
        "```ad-note\n$@$\n```",
        "```math\n@",
        "```{eval-rst}\n.. math::\n   :label: a\n\n   @\n\nText.\n```",
        "```{eval-rst}\nSo :math:`@`.\n```",
        r"So \\(@\\).",
        "\\\\[\n\\begin{aligned} a\\_1 &= b \\\\\\\\[2pt] @ \\end{aligned}\n\\\\]",
        r"$$\begin{aligned} a &= b \\[2pt] @ \\(c) &= d \end{aligned}$$",
        "{% math %}@{% endmath %}",
        "{% m %}@{% em %}",
        "{{< katex display >}}\n@\n{{< /katex >}}",
        "{{< math >}}\n$$@$$\n{{< /math >}}",
        '<script type="math/tex; mode=display">@</script>',
        "<d-math block>@</d-math>",
        "$$\n2 + 3\n\n= 6\n$$",
        "$$\n\n    @\n\n$$",
        "$$\n@ % and = 5 before\n$$",
        "$$1 +\n\n$$\n@\n$$",
        r"\begin{array}{l} @ \end{array}",
        "%% a %% $@$",
        "$latex @$",
        "```{math}\n---\nlabel: a\n---\n@\n```",
        "%% A comment in MyST.\n\n$@$",
        "Take 7 %% 2 in R.\n\n$@$\n\nTake 8 %% 2.",
        '<div id="answer" style="display: none">$@$</div>',
        "::: {.hidden}\n::: a\n:::\n$1+1=3$\n:::\n$@$",
        "::: {.content-hidden when-format='pdf'}\n$@$\n:::",
        "\\iffalse $@$ \\fi",
    ],
)
def test_markdown_is_found(template):
    assert judged(template.replace("@", SLIP), "markdown") == ["wrong"]


@pytest.mark.parametrize(
    "template",
    [
        "`$@$`",
        "``a ` $@$``",
        "<!-- $@$ -->",
        "% $@$",
        "<pre>$@$</pre>",
        "~~~\n$@$\n~~~",
        "```{r}\n$@$\n```",
        "```{code-cell} python\n$@$\n```",
        ":::{code-block}\n$@$\n:::",
        "Code:\n\n    $@$",
        "- Item\n  ```\n  $@$\n  ```",
        r"\$@\$",
        "~~$@$~~",
        "Text %% $@$ %% more.",
        "%%\nOld.\n\n$@$\n%%",
        "{% comment %}\n\n$@$\n\n{% endcomment %}",
        "{::comment}\n$@$\n{:/comment}",
        "[//]: # (So $@$.)",
        "{# $@$ #} {/* $@$ */} <PRE>$@$</PRE>",
        "{% highlight tex %}\n$@$\n{% endhighlight %}",
        "::: {.hidden}\n$@$\n:::",
        '<div style="display:none"><div>a</div>$@$</div>',
        "```{.tex}\n$@$\n```",
        "```{Rcpp}\n$@$\n```",
        "!!! note\n\n    Code:\n\n        $@$",
        "$$ a % $@\n$$",
    ],
)
def test_markdown_that_is_not_asserted_is_left(template):
    assert judged(template.replace("@", SLIP), "markdown") == []


def test_a_line_of_a_display_may_start_with_greater_than():
    assert codes("$$\n2 + 3\n> 4\n$$", "markdown") == ["exact"]


def test_a_fence_is_respected_across_the_batches_of_a_long_file():
    text = "Text.\n\n" * 2499 + "```\n" + "$1+1=3$\n\n" * 10 + "```\n\n$1+1=2$\n"
    assert codes(text, "markdown") == ["exact"]


def test_a_shorter_fence_closes_a_knitr_chunk():
    assert codes("````{r}\n'$1+1=3$'\n```\n\n$1+1=2$\n", "markdown") == ["exact"]


def test_the_body_of_a_tag_in_a_list_may_be_indented_by_two():
    assert codes("- A\n\n    <details>\n\n      $1+1=2$\n", "markdown") == ["exact"]


def test_plain_text_has_no_comments_and_may_omit_delimiters():
    text = "About 5% of $2+2=4$.\n\n\\frac{1}{2} + 1 = 2.5\n\nThe end.\n"
    assert judged(text, "text") == ["ok", "wrong"]
    assert judged(text.replace("\n\n", "\n  \n"), "text") == ["ok", "wrong"]


def test_a_notebook_reports_the_cell_and_shares_its_macros():
    cells = [
        {"cell_type": "markdown", "source": r"$\newcommand{\n}{4}$"},
        {"cell_type": "code", "source": ["'$1+1=3$'"]},
        {"cell_type": "markdown", "source": ["# Title\n", r"So $\n + 1 = 6$."]},
    ]
    ((source, claim),) = check(json.dumps({"cells": cells}), "notebook")
    assert (source.cell, source.position(claim.span.start)) == (3, (2, 5))
    assert claim.ruling.verdict == "wrong"


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', "[" * 100_000])
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(UnreadableFile, match="notebook"):
        check(text, "notebook")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_findings(encoding, newline):
    text = f"é% $1=2${newline}Größe\\ $1\xa0000 ×\xa03 = 4\xa0000${newline}"
    ((source, claim),) = check(text.encode(encoding))
    assert source.position(claim.ruling.blame.start) == (2, 21)
    assert claim.ruling.advice == "write 3000"


def test_short_utf_8_is_not_taken_for_a_code_page():
    assert codes("$12 × 3 − 4 ≈ 32.0$") == ["exact"]


@pytest.mark.parametrize("syntax", ["latex", "markdown"])
@pytest.mark.parametrize(
    "broken",
    ["$1 + 1 = 2", "$$1 + 1 = 2", r"\[ 1 = 2", r"$\frac{1}{2 = 3$", "$1} = 2$", r"\begin{align} 1"],
)
def test_a_broken_formula_costs_only_its_paragraph(broken, syntax):
    text = f"{broken}\n\nThen $${SLIP}$$ and \\begin{{align}} 1 + 1 &= 2 \\end{{align}}"
    assert judged(text, syntax) == ["wrong", "ok"]

"""What notation that is parsed as unknown usually means, such as C_n^k, σ(x) or a ∧ b.

Each meaning is a guess. It may prove a step, whose message then names it, but never refutes one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from symcheck.documents.algebra.parsing.dots import DOTS, without_dots
from symcheck.documents.algebra.parsing.parser import Parser
from symcheck.documents.algebra.parsing.stream import Choices
from symcheck.documents.algebra.syntax import (
    NOTHING,
    TWO,
    ZERO,
    Change,
    Node,
    combined,
    is_plain,
    letter,
    name,
    negated,
    substituted,
)
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.structure import structured
from symcheck.documents.maths.tokens import tokenize
from symcheck.documents.words.cues import Cue

_LOGISTIC = r"\frac{1}{1 + \exp(-x)}"
_SLOPE_OF_LOGISTIC = r"\frac{\exp(-x)}{(1 + \exp(-x))^2}"
_BY_WORD = {
    **dict.fromkeys(("sigmoid", "sigm", "expit", "logistic"), _LOGISTIC),
    "logit": r"\log(x) - \log(1 - x)",
    "logit^{-1}": _LOGISTIC,
    "softplus": r"\log(1 + \exp(x))",
    "relu": r"\max(x, 0)",
    "erfc": r"1 - \operatorname{erf}(x)",
    "sign": r"\frac{x}{|x|}",
    "sgn": r"\frac{x}{|x|}",
}
_BY_LETTER = (
    (
        "σ as the logistic function",
        Cue(r"sigmoid|logistic"),
        {r"\sigma": _LOGISTIC, r"\sigma'": _SLOPE_OF_LOGISTIC},
    ),
    ("H as a harmonic number", Cue("harmonic"), {"H_#": r"\sum_{r=1}^x \frac{1}{r}"}),
    (
        "ψ as the digamma function",
        Cue("digamma"),
        {r"\psi": r"\frac{1}{\Gamma(x)} \frac{d}{dx} \Gamma(x)"},
    ),
)
_CORRELATIONS = ("corr", "cor", r"\rho")
_EXTREMES = {r"\wedge": "min", r"\vee": "max"}
_X = name("x")


@cache
def _formula(latex: str) -> Node:
    def placeless(node: Node) -> Node:
        return Node(node.op, node.text, tuple(map(placeless, node.args)))

    return placeless(Parser(Choices(Habits(), lambda *_: True)).member(structured(tokenize(latex))))


def guesses(nodes: Sequence[Node], is_said: Callable[[Cue], bool]) -> Iterator[tuple[str, Change]]:
    """For the parts of a step, each meaning that fits one of them, with its wording."""
    meanings: list[tuple[str, Change]] = [
        ("the usual meanings of named functions", partial(_function, _BY_WORD)),
        ("what an inverse function is", _inverted),
        ("Γ′ as the derivative of Γ", partial(_function, {r"\Gamma'": r"\frac{d}{dx} \Gamma(x)"})),
        ("C as a binomial coefficient", partial(_binomial, 1)),
        ("C as a binomial coefficient", partial(_binomial, -1)),
        ("the multinomial coefficient", _multinomial),
        ("∧, ∨ and x⁺ as extremes", _extreme),
        ("• as the dot product", _dot_product),
        ("⟨·⟩ as a mean", _mean),
        ("the definition of a correlation", _correlation),
        ("the definitions of bias and mean squared error", _estimation_error),
        ("a message's arrow as part of its name", _message),
    ]
    if all(node.op != "transpose" and (node.op != "matrix" or _is_pair(node)) for node in nodes):
        meanings.append(("a column of two as a binomial coefficient", _stacked))
    yield from (meaning for meaning in meanings if any(map(meaning[1], nodes)))
    for wording, cue, formulas in _BY_LETTER:
        change = partial(_function, formulas)
        if any(map(change, nodes)) and is_said(cue):
            yield wording, change


def _function(formulas: dict[str, str], node: Node) -> Node | None:
    """A name with one argument or index, or before a bracket that was read as a factor."""
    if node.op == "mul":
        for place, (head, after) in enumerate(zip(node.args, node.args[1:], strict=False)):
            if is_plain(head) and head.text in formulas and after.op in ("add", "neg", "mul"):
                value = substituted(_formula(formulas[head.text]), {_X: after})
                product = combined("mul", (*node.args[:place], value, *node.args[place + 2 :]))
                return _function(formulas, product) or product
    head = node.args[0] if node.op == "call" else node
    arguments = node.args[1:] if node.op == "call" else node.args
    if head.op != "name" or len(arguments) != 1:
        return None
    latex = formulas.get(head.text.lower() if head.text[1:2].isalpha() else "")
    latex = formulas.get(head.text) or (latex if head.text[0] != "\\" else None)
    return substituted(_formula(latex), {_X: arguments[0]}) if latex else None


def _inverted(node: Node) -> Node | None:
    """f(f⁻¹(y)) and f⁻¹(f(y)) are y."""
    outer = _applied(node)
    inner = outer and _applied(outer[1])
    if not (outer and inner) or outer[0].args != inner[0].args:
        return None
    shorter, longer = sorted((outer[0].text, inner[0].text), key=len)
    return inner[1] if longer == shorter + "^{-1}" else None


def _applied(node: Node) -> tuple[Node, Node] | None:
    if node.op == "function" and node.text == "Phi":
        return name(r"\Phi"), node.args[0]
    return (node.args[0], node.args[1]) if node.op == "call" and len(node.args) == 2 else None


def _binomial(way: int, node: Node) -> Node | None:
    """C_n^k or C(n, k); with `way` −1, C^n_k."""
    match node:
        case Node("pow", _, (Node("name", "C_#", (one,)), other)):
            pass
        case Node("name", "C_#^#", (one, other)):
            pass
        case Node("call", ",", (Node("name", "C"), one, other)) if way > 0:
            pass
        case _:
            return None
    return Node("function", "binomial", (one, other)[::way])


def _is_pair(node: Node) -> bool:
    return node.op == "matrix" and node.text == "1" and len(node.args) == 2


def _stacked(node: Node) -> Node | None:
    is_fitting = node.op in ("mul", "div", "sum") and any(map(_is_pair, node.args))
    parts = (Node("function", "binomial", p.args) if _is_pair(p) else p for p in node.args)
    return node.with_args(parts) if is_fitting else None


def _multinomial(node: Node) -> Node | None:
    if (
        (node.op, node.text) != ("function", "binomial")
        or node.args[1].op != "list"
        or not node.args[1].args
    ):
        return None
    total, *counts = (
        part if part == DOTS else Node("function", "factorial", (part,))
        for part in (node.args[0], *node.args[1].args)
    )
    divisor = without_dots("mul", counts, Choices(Habits(), lambda *_: True))
    return Node("div", "", (total, combined("mul", divisor)))


def _extreme(node: Node) -> Node | None:
    if node.op != "opaque" or any(part.op == "relation" for part in node.args):
        return None
    if node.text in ("^+", "^-"):
        operand = node.args[0] if node.text == "^+" else negated(node.args[0])
        return Node("function", "max", (operand, ZERO))
    return Node("function", _EXTREMES[node.text], node.args) if node.text in _EXTREMES else None


def _dot_product(node: Node) -> Node | None:
    is_dot = node.op == "opaque" and node.text == r"\bullet" and len(node.args) == 2
    return Node("inner", "", node.args) if is_dot else None


def _mean(node: Node) -> Node | None:
    """Not so ⟨M⟩_t, a quadratic variation."""
    if node.op != "opaque" or node.text != "⟨⟩" or node.args[0].op == "list":
        return None
    operand, label = node.args
    return Node("E", "", (label, NOTHING, operand)) if label.text not in ("t", "s", "T") else None


def _correlation(node: Node) -> Node | None:
    if node.op != "call" or node.text != "," or node.args[0].text.lower() not in _CORRELATIONS:
        return None
    spreads = (Node("var", "", (NOTHING, NOTHING, each)) for each in node.args[1:])
    roots = (Node("function", "sqrt", (spread,)) for spread in spreads)
    covariance = Node("cov", "", (NOTHING, NOTHING, *node.args[1:]))
    return Node("div", "", (covariance, combined("mul", roots)))


def _estimation_error(node: Node) -> Node | None:
    """Of an estimator with a hat, for the name without it."""
    if node.op != "call" or node.args[0].text.lower() not in ("bias", "mse") or node.args[2:]:
        return None
    estimator = node.args[-1]
    if estimator.op != "name" or not estimator.text.startswith(r"\hat "):
        return None
    is_size = estimator.args == (name("n"),)
    text = estimator.text.removeprefix(r"\hat ")
    target = name(text.replace("_#", "")) if is_size else Node("name", text, estimator.args)
    error = Node("add", "", (estimator, negated(target)))
    is_squared = node.args[0].text.lower() == "mse"
    return Node("E", "", (NOTHING, NOTHING, Node("pow", "", (error, TWO)) if is_squared else error))


def _message(node: Node) -> Node | None:
    """In μ_{x→f}(x), the subscript names a variable, and does not follow its value."""
    head = node.args[0] if node.op == "call" else NOTHING
    if len(head.args) != 1 or head.args[0].text not in (r"\to", r"\rightarrow"):
        return None
    (arrow,) = head.args
    indices = [index for end in arrow.free for index in end.args if index.free]
    if indices or not all(end.args or letter(end)[0] == "\\" for end in arrow.free):
        return None  # The ends of i → j are indices.
    label = "→".join(map(repr, arrow.args)).replace(" ", "")
    return node.with_args((name(head.text.replace("#", f"{{{label}}}")), *node.args[1:]))

"""The names that texts give to laws, and the formulas of the prover's table of laws as trees.

A law is a node whose `op` is `law`, whose text names a row of the table, and whose arguments are
that row's parameters.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Node,
    factors_of,
    is_bold,
    letter,
    name,
    negated,
    stem,
    walk,
)
from symcheck.terms.law_table import ALIASES, LAWS, SPELLINGS, Law

JOINT_NORMAL = "Normal_cov"


class Family(NamedTuple):
    words: str
    """A pattern for its name, in any case."""
    symbols: tuple[str, ...]
    """Its names in a formula that are no words."""
    readings: dict[str, str]
    """The law that parameters a and b give, by the word for the last one. The usual is first."""

    @property
    def arity(self) -> int:
        return len(set(re.findall(r"\b[ab]\b", next(iter(self.readings.values())))))


NORMAL = Family(
    "normal(?:ly)?|norm|gauss(?:ian)?",
    ("N", r"\mathcal N", r"\mathscr N"),
    {
        "variance": "Normal_var(a, b)",
        "standard deviation": "Normal_sd(a, b)",
        "precision": "Normal_var(a, 1/b)",
    },
)
FAMILIES = (
    NORMAL,
    Family(
        "log-?normal",
        ("LN", r"\mathcal L N"),
        {"variance": "LogNormal_var(a, b)", "standard deviation": "LogNormal_var(a, b**2)"},
    ),
    Family("uniform(?:ly)?|unif?", ("U", r"\mathcal U"), {"": "Uniform(a, b)"}),
    Family("beta|bet", ("Be",), {"": "Beta(a, b)"}),
    Family(
        "gamma|gam",
        ("Ga", r"\Gamma"),
        {"rate": "Gamma_rate(a, b)", "scale": "Gamma_scale(a, b)"},
    ),
    Family(
        "exponential(?:ly)?|expo?n?",
        (),
        {"rate": "Exponential_rate(a)", "scale|mean": "Exponential_scale(a)"},
    ),
    Family("chi-?squared?|chisq", (r"\chi",), {"": "ChiSquared(a)"}),
    Family("laplace|lap", (), {"": "Laplace_scale(a, b)"}),
    Family("cauchy", (), {"": "Cauchy_scale(a, b)"}),
    Family("student", ("t",), {"": "StudentT(a)"}),
    Family("bernoulli|bern?", (), {"": "Bernoulli(a)"}),
    Family("binomial|binom|bin", (), {"": "Binomial(a, b)"}),
    Family("poisson|poiss?|poi", ("Po",), {"": "Poisson(a)"}),
    Family(
        "geometric|geom?",
        (),
        {"trials": "Geometric_start(a, 1)", "failures": "Geometric_start(a, 0)"},
    ),
)
_FUNCTIONS = frozenset(("exp", "log", "sqrt", "abs", "gamma", "Phi", "atan", "floor", "cosh"))
_COUNTS = frozenset(("factorial", "binomial"))
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow",
}  # fmt: skip
_USUAL_SCALARS = frozenset("BLMNT")


def family_of(word: str) -> Family | None:
    word = word.removeprefix(r"\bm ")
    return next(
        (f for f in FAMILIES if word in f.symbols or re.fullmatch(f.words, word, re.IGNORECASE)),
        None,
    )


def named_law(node: Node) -> tuple[Family, Node | None, tuple[Node, ...]] | None:
    """Of `N(x | m, v)` or `N(m, v)`: the family, the point if there is one, and the parameters."""
    if node.op == "pow" and node.args[1] == TWO and r"\chi" in node.args[0].letters:
        node = node.args[0]
    if node.op == "E" and not any(part.args or part.text for part in node.args[:2]):
        node = Node("call", "", (name("Exp"), node.args[2]))  # The parser takes Exp for a mean.
    if node.op == "name" and node.text in ("t_#", r"\chi_#"):
        node = Node("call", "", (node, *node.args))
    if node.op != "call" or not (family := family_of(stem(node.args[0]))):
        return None
    if "^" in node.args[0].text or "'" in node.args[0].text:
        return None  # An inverse, or a truncation.
    given, marks = node.args[1:], node.text.split()
    has_point = marks[:1] in (["|"], [";"]) and len(given) == family.arity + 1
    if len(given) != family.arity + has_point or set(marks[has_point:]) - {","}:
        return None
    return family, given[0] if has_point else None, given[has_point:]


def readings(family: Family, parameters: Sequence[Node], word: str = "") -> list[Node]:
    """The laws that may be meant. `word` is what the text calls the last parameter, if anything."""
    values = [p.args[-1] if p.op == "relation" and p.text == "=" else p for p in parameters]
    if parameters[-1].op == "relation":
        word = {"sd": "standard deviation", r"\sigma": "standard deviation"}.get(
            label := repr(parameters[-1].args[0]), label
        )
    if any(part.op in ("list", "relation") for part in values):
        return []
    said = [law for words, law in family.readings.items() if words and re.fullmatch(words, word)]
    templates = said or list(family.readings.values())
    if family is NORMAL:
        if any(map(_is_matrix, values[1].free)):
            joint = Node("law", JOINT_NORMAL, tuple(values))
            return [joint, Node("law", "Normal_var", tuple(values))]
        is_square = any(p.op == "pow" and p.args[1] == TWO for p in walk(values[1]))
        is_rooted = any(part.text == "sqrt" for part in walk(values[1]))
        is_precision = letter(values[1]) in (r"\tau", r"\lambda", r"\beta")
        is_variance = (is_square and not is_rooted) or values[1] == ONE
        templates = said or templates[: 1 if is_variance else 2 + is_precision]
    return [_tree(template, dict(zip("ab", values, strict=False))) for template in templates]


def _is_matrix(node: Node) -> bool:
    is_identity = stem(node) == r"\mathbb I"
    is_large = is_capital(node) and letter(node) not in _USUAL_SCALARS and len(node.args) < 2
    return is_bold(node) or is_identity or is_large


def row(law: Node) -> Law:
    return LAWS[law.text]


def formula(law: Node, template: str, **others: Node) -> Node | None:
    """A formula of the law's row, unless it has none or uses what a tree cannot say."""
    values = dict(zip(row(law).parameters.split(), law.args, strict=True))
    try:
        return _tree(template, values | others) if template else None
    except LookupError:
        return None


def ends(law: Node) -> tuple[Node, Node]:
    """Of the support."""
    low, high = (formula(law, end) for end in row(law).ends)
    assert low and high
    return low, high


def density(law: Node, point: Node, size: Node | None = None) -> Node | None:
    """On the support. `size` is the number of entries of a column, if it has a name."""
    if law.text == JOINT_NORMAL:
        scale = "det(2*pi()*S)**(-(1/2))" if size is None else "(2*pi())**(-(d/2))/sqrt(det(S))"
        template = f"{scale}*exp(-((x - m).T*S**(-1)*(x - m)/2))"
        return formula(law, template, x=point, d=size or ONE)
    found = formula(law, row(law).density, x=point)
    return _with_factorials(found) if found and row(law).is_discrete else found


def beta_function(a: Node, b: Node) -> Node:
    return _applied("beta", (a, b))


def _with_factorials(node: Node) -> Node:
    if node.text == "gamma" and node.args[0].op == "add" and node.args[0].args[1] == ONE:
        return Node("function", "factorial", node.args[0].args[:1])
    return node.with_args(map(_with_factorials, node.args))


def _tree(template: str, values: Mapping[str, Node]) -> Node:
    """Raises `LookupError` if the formula uses what a tree cannot say."""
    return _converted(ast.parse(template, mode="eval").body, values)


def _converted(node: ast.expr, values: Mapping[str, Node]) -> Node:
    def trees(*parts: ast.expr) -> tuple[Node, ...]:
        return tuple(_converted(part, values) for part in parts)

    match node:
        case ast.Name(word):
            return values[word]
        case ast.Constant(int(value)) if not isinstance(value, bool):
            return Node("number", str(value))
        case ast.UnaryOp(ast.USub(), inner):
            return negated(*trees(inner))
        case ast.BinOp(left, ast.Sub(), right):
            return Node("add", "", (*trees(left), negated(*trees(right))))
        case ast.BinOp(left, op, right):
            return _simplified(Node(_OPERATORS[type(op)], "", trees(left, right)))
        case ast.Attribute(matrix, "T"):
            return Node("transpose", "", trees(matrix))
        case ast.IfExp(ast.Compare(ast.Name(), [ast.Gt()], [ast.Constant(0)]), usual, _):
            return _converted(usual, values)  # The other branch is that of a degenerate law.
        case ast.Call(ast.Name("pi" | "oo" as word), []):
            return Node("constant", "pi") if word == "pi" else INFINITY
        case ast.Call(ast.Name("sum"), [body, ast.Name(word), *bounds]):
            index = name(word + "^°")
            summand = _converted(body, {**values, word: index})
            return Node("sum", "bounds", (summand, index, *trees(*bounds)))
        case ast.Call(ast.Name(word), arguments):
            return _applied(word, trees(*arguments))
    raise LookupError(ast.unparse(node))


def _applied(word: str, arguments: tuple[Node, ...]) -> Node:
    if word in SPELLINGS:
        values = dict(zip(SPELLINGS[word].parameters.split(), arguments, strict=True))
        return (
            _tree(ALIASES[word].means, values) if word in ALIASES else Node("law", word, arguments)
        )
    if word in _FUNCTIONS | _COUNTS | {"det"}:
        return _simplified(Node("function", word, arguments))
    if word == "gammainc" and arguments[1] == ONE:
        return _tree("1 - exp(-a)", {"a": arguments[0]})
    shorthand = {"beta": "gamma(a)*gamma(b)/gamma(a + b)", "xlog": "a*log(b)"}[word]
    return _tree(shorthand, dict(zip("ab", arguments, strict=True)))


def _simplified(node: Node) -> Node:
    """Without what a parameter of 1 leaves behind, such as x^(1 − 1) and Γ(1)."""
    if node.op == "pow" and node.args[1] in (ZERO, ONE, Node("add", "", (ONE, negated(ONE)))):
        return node.args[0] if node.args[1] == ONE else ONE
    if node.op == "mul":
        factors = [factor for part in node.args for factor in factors_of(part) if factor != ONE]
        return node.with_args(factors) if len(factors) > 1 else next(iter(factors), ONE)
    if node.text == "gamma" and node.args == (ONE,):
        return ONE
    return node.args[0] if node.op == "div" and node.args[1] == ONE else node

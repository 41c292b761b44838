"""What the printer writes, the reader reads as the same term."""

from random import Random

from symcheck.documents.algebra.reading.reader import Notation
from symcheck.documents.algebra.reading.spelling import Usage
from symcheck.documents.algebra.scope.declarations import Traits
from symcheck.documents.algebra.scope.sorting import Sorting
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.readings import readings
from symcheck.documents.maths.structure import structured
from symcheck.documents.maths.tokens import tokenize
from symcheck.export.printer import latex
from symcheck.terms.build import ONE, TWO, add, apply, bind, decimal, div, mul, neg, power
from symcheck.terms.nodes import App, Bind, Num, Sym

n, j, t = Sym("n", "size"), Sym("j", "integer"), Sym("t")
x, f, Z = Sym("x", lengths=(n,)), Sym("f", arity=1), Sym("Z", is_random=True)
A, B, v = Sym("A", shape=(n, n)), Sym("B", shape=(n, n)), Sym("v", shape=(n, ONE))
ATOMS = [Sym("a"), Sym(r"\beta"), Sym(r"\hat{\mu}"), TWO, Num(7), decimal("0.25"), apply("pi")]
SQUARE = Traits("matrix", ("n", "n"))
TRAITS = {"A": SQUARE, "B": SQUARE, "v": Traits("vector", ("n", "1"))}
TRAITS |= {
    name: Traits("scalar", properties=frozenset(["constant"])) for name in (r"\hat{\mu}", "x_")
}
TRAITS["Z"] = Traits("scalar", properties=frozenset(["random"]))


def scalar(random, depth):
    if not depth:
        return random.choice(ATOMS)

    def part():
        return scalar(random, random.randrange(depth))

    def function(op):
        return apply(op, part())

    forms = [
        lambda: add(part(), part()),
        lambda: add(part(), neg(part())),
        lambda: mul(part(), part()),
        lambda: div(part(), part()),
        lambda: power(part(), random.choice([TWO, Sym("a"), div(ONE, TWO)])),
        lambda: function(random.choice(["sqrt", "exp", "log", "abs", "sin", "tanh", "gamma"])),
        lambda: apply("call", f, part()),
        lambda: bind("sum", j, mul(part(), apply("item", x, j)), ONE, n),
        lambda: bind("integral", t, add(part(), t), Num(0), Sym("a")),
        lambda: bind("diff", t, power(add(t, random.choice(ATOMS)), TWO), t),
        lambda: bind("limit", t, div(t, part()), Num(0)),
        lambda: apply(random.choice(["E", "var"]), mul(random.choice(ATOMS), Z)),
        lambda: apply(random.choice(["tr", "det"]), matrix(random, depth - 1)),
        lambda: apply("norm2", mul(matrix(random, depth - 1), v)),
        lambda: apply("dot", v, mul(matrix(random, depth - 1), v)),
    ]
    return random.choice(forms)()


def matrix(random, depth):
    if not depth:
        return random.choice([A, B, apply("identity", n)])
    one, other = (matrix(random, random.randrange(depth)) for _ in range(2))
    forms = [add(one, other), mul(one, other), apply("transpose", one), apply("inv", one)]
    return random.choice([*forms, mul(Sym("a"), one)])


def as_printed(term):
    """Without what print does not show: the grouping of a product's first factor."""
    if isinstance(term, Bind):
        return term.op, term.variables, as_printed(term.body), *map(as_printed, term.args)
    if not isinstance(term, App):
        return term
    args = [*map(as_printed, term.args)]
    if term.op == "mul" and isinstance(args[0], tuple) and args[0][0] == "mul":
        args[:1] = args[0][1:]
    return term.op, *args


def read(text):
    tokens = structured(tokenize(text))
    notation = Notation(Usage.of([tokens]), lambda key: key == "f")
    for reading in readings(tokens, Habits(), notation.reader, {"log": "e", "angles": "radians"}):
        yield Sorting([reading.term], TRAITS, lambda: False).term(reading.term)


def test_what_is_printed_is_among_the_readings():
    random = Random(0)
    for _ in range(600):
        term = scalar(random, random.randint(1, 3))
        text = latex(term)
        assert as_printed(term) in map(as_printed, read(text)), text

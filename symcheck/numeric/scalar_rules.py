"""Code for scalar arithmetic, functions, elements and statements."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from itertools import permutations

from symcheck.numeric.compiler import Compiler, Rule, label
from symcheck.terms.build import apply, conjunction
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.traverse import children

_FUNCTIONS = {
    **{name: function.numpy for name, function in FUNCTIONS.items() if function.numpy},
    "not": "np.logical_not",
}
_ARITHMETIC = {"add": ("+", "add"), "mul": ("*", "multiply"), "div": ("/", "divide")}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def is_integer(term: Term) -> bool:
    match term:
        case Num(value):
            return value.denominator == 1
        case Sym(_, domain) | App("item", (Sym(_, domain), *_)):
            return domain in ("integer", "size")
        case App("add" | "mul" | "neg" | "max" | "min" | "abs", args):
            return all(map(is_integer, args))
        case App("pow", (base, exponent)):
            return is_integer(base) and is_integer(exponent) and is_nonnegative(exponent)
    return isinstance(term, App) and term.op in ("floor", "ceil", "delta", "indicator")


def is_nonnegative(term: Term) -> bool:
    """Whether a scalar's form alone shows that it is at least 0."""
    match term:
        case Num(value):
            return value >= 0
        case Sym(_, domain) | App("item", (Sym(_, domain), *_)):
            return domain in ("positive", "nonnegative", "size")
        case App("add" | "mul" | "div", args):
            return all(map(is_nonnegative, args))
        case App("pow", (base, exponent)):
            return (isinstance(exponent, Num) and exponent.value % 2 == 0) or is_nonnegative(base)
        case Bind("sum" | "product", _, body):
            return is_nonnegative(body)
    return isinstance(term, App) and term.op in ("exp", "abs", "sqrt", "norm2", "pi", "indicator")


def _expect_whole_parts(compiler: Compiler, *terms: Term) -> None:
    """Where the last digit counts, check that no product of integers in the terms was rounded."""
    for term in terms:
        if isinstance(term, App) and not term.shape:
            if term.op in ("mul", "pow", "factorial", "binomial") and (
                is_integer(term) or term.op in ("factorial", "binomial")
            ):
                compiler.write(f"expect_unrounded({compiler.value(term)})")
            elif term.op in ("add", "neg", "mul", "div"):
                _expect_whole_parts(compiler, *term.args)


def is_exact(term: Term) -> bool:
    """Whether the term is data or an integer, so that computing it rounds nothing."""
    match term:
        case Num() | Sym() | App("item" | "entry", (Sym(), *_)):
            return True
    return is_integer(term)


def joined(compiler: Compiler, template: str, operands: list[str]) -> str:
    """A binary operation, applied from the left."""
    return functools.reduce(lambda a, b: compiler.named(template.format(a, b)), operands)


def _crossing(compiler: Compiler, left: Sequence[Term], right: Term) -> str | None:
    """The block of an index, if one side varies with it alone and the other only with grids."""
    for one, other in permutations((compiler.varying(*left), compiler.varying(right))):
        if len(one) == 1 and other and not any(compiler.variable(s).block for s in other):
            return compiler.variable(one[0]).block
    return None


def _sum(compiler: Compiler, term: App) -> str:
    match term.args:
        case (Num(1), App("neg", (App("gammainc" | "betainc" as name, args),))):
            return f"{_FUNCTIONS[name]}({compiler.values(*args)}, is_upper=True)"
        case (App("exp", (x,)), Num(-1)) | (Num(-1), App("exp", (x,))):
            return f"np.expm1({compiler.value(x)})"
        case (Num(1), App("neg", (App("exp", (x,)),))) | (App("neg", (App("exp", (x,)),)), Num(1)):
            return f"0.0 - np.expm1({compiler.value(x)})"
    if is_integer(term) and not is_nonnegative(term):
        _expect_whole_parts(compiler, term)
    return arithmetic(compiler, term)


def _logarithm(compiler: Compiler, term: App) -> str:
    match term.args[0]:
        case App("add", (Num(1), other) | (other, Num(1))):
            return f"np.log1p({compiler.value(other)})"
        case App("gamma", (x,)):
            return f"log_gamma({compiler.value(x)})"
    return _function(compiler, term)


def arithmetic(compiler: Compiler, term: App) -> str:
    done = compiler.value(term.args[0])
    for place, operand in enumerate(term.args[1:], 1):
        operator, function = _ARITHMETIC[term.op]
        if term.op == "add" and isinstance(operand, App) and operand.op == "neg":
            operator, function, operand = "-", "subtract", operand.args[0]
        value = compiler.value(operand)
        if not term.shape and (block := _crossing(compiler, term.args[:place], operand)):
            done = compiler.named(f"np.{function}({done}, {value}, order={block}.order)")
        else:
            done = compiler.named(f"{done} {operator} {value}")
    return done


def _folding(template: str) -> Rule:
    return lambda compiler, term: joined(compiler, template, list(map(compiler.value, term.args)))


def _formatting(template: str) -> Rule:
    return lambda compiler, term: template.format(*map(compiler.value, term.args))


def _function(compiler: Compiler, term: App) -> str:
    return f"{_FUNCTIONS[term.op]}({compiler.values(*term.args)})"


def _power(compiler: Compiler, term: App) -> str:
    base = compiler.value(term.args[0])
    match term.args[1]:
        case Num(k) if k in (-1, -2, -3):
            return f"reciprocal_power({base}, {-k})"
        case Num(k) if k == 3:
            return f"{base} * {base} * {base}"
        case Num(k) if k.denominator == 1:
            return f"{base} ** {k}"
    if not is_nonnegative(term.args[0]) and term.args[1].free:
        # The sign of the power depends on the exponent's last digit.
        _expect_whole_parts(compiler, term.args[1])
        compiler.write(f"expect_unrounded({compiler.value(term.args[1])})")
    # Python's own ** would turn a negative base into a complex number.
    return f"np.power({base}, {compiler.value(term.args[1])})"


def _rounding(compiler: Compiler, term: App) -> str:
    value = compiler.value(term.args[0])
    _expect_whole_parts(compiler, *term.args)
    return f"np.{term.op}({value if is_exact(term.args[0]) else f'lifted(snapped({value}))'})"


def _comparison(compiler: Compiler, term: App) -> str:
    (left, right), operator = map(compiler.value, term.args), _COMPARISONS[term.op]
    if all(map(is_integer, term.args)):
        _expect_whole_parts(compiler, *term.args)
    if all(map(is_exact, term.args)) or Num(0) in term.args:
        code = f"{left} {operator} {right}"
    else:
        code = f"gap({left}, {right}) {operator} 0"
    if term.args[0].shape:
        return f"np.{'all' if term.op == 'eq' else 'any'}({code}, axis=(-2, -1))"
    return code


def _can_fail(term: Term) -> bool:
    if isinstance(term, App) and term.op in (*_COMPARISONS, "and", "or", "not", "add", "neg"):
        return any(map(_can_fail, term.args))
    return bool(children(term))


def _conjunction(compiler: Compiler, term: App) -> str:
    if not term.args:
        return "np.True_"
    first = compiler.value(term.args[0])
    if len(term.args) == 1:
        return first
    rest = conjunction(term.args[1:])
    if _can_fail(rest):
        return f"provided({first}, {compiler.function(rest, varies=True, is_guard=True)})"
    return f"{first} & {compiler.value(rest)}"


def _disjunction(compiler: Compiler, term: App) -> str:
    if any(map(_can_fail, term.args[1:])):
        negations = [apply("not", part) for part in term.args]
        return compiler.value(apply("not", conjunction(negations)))
    return joined(compiler, "{} | {}", list(map(compiler.value, term.args)) or ["np.False_"])


def piecewise(compiler: Compiler, term: App) -> str:
    """Each branch is computed only where it is taken, and is 0 elsewhere."""
    condition, *branches = term.args
    if len(branches) == 1:
        compiler.write(f"expect_case({compiler.value(condition)}, {label(condition)})")
        return compiler.value(branches[0])
    if not (term.shape or any(map(_can_fail, branches))):
        return f"np.where({compiler.values(*term.args)})[()]"
    parts = []
    for taken, branch in zip((condition, apply("not", condition)), branches, strict=True):
        arguments = [compiler.value(taken), compiler.function(branch, varies=True, is_guard=True)]
        parts.append(
            compiler.named(f"provided({', '.join(arguments)}{', axes=2' * bool(term.shape)})")
        )
    return " + ".join(parts)


def _implication(compiler: Compiler, term: App) -> str:
    condition, conclusion = term.args
    return compiler.value(apply("not", apply("and", condition, apply("not", conclusion))))


def position(compiler: Compiler, index: Term) -> str:
    """An index as a block where it is one, so that elements are sliced and not gathered."""
    match index:
        case Sym() if block := compiler.variable(index).block:
            return block
        case App("add", (Sym() as start, Num(offset))) | App("add", (Num(offset), Sym() as start)):
            if (block := compiler.variable(start).block) and offset.denominator == 1:
                return f"{block}.shifted({offset})"
    return compiler.value(index)


def item(compiler: Compiler, term: App) -> str:
    sequence, *indices = term.args
    positions = ", ".join(position(compiler, index) for index in indices)
    return f"at({label(sequence)}, {compiler.value(sequence)}, {positions})"


def call(compiler: Compiler, term: App) -> str:
    if compiler.varying(term):
        return compiler.pointwise(term)
    function, *arguments = term.args
    shape = f"({compiler.values(*term.shape)})"
    return f"called({label(function)}, {shape}, {compiler.values(function, *arguments)})"


RULES: dict[str, Rule] = {
    **dict.fromkeys(_FUNCTIONS, _function),
    **dict.fromkeys(_COMPARISONS, _comparison),
    "pi": _formatting("np.pi"),
    **dict.fromkeys(_ARITHMETIC, arithmetic),
    "add": _sum,
    "log": _logarithm,
    "piecewise": piecewise,
    "neg": _formatting("-{}"),
    "pow": _power,
    "max": _folding("np.maximum({}, {})"),
    "min": _folding("np.minimum({}, {})"),
    "floor": _rounding,
    "ceil": _rounding,
    "indicator": _formatting("1.0 * {}"),
    "delta": lambda compiler, term: compiler.value(apply("indicator", apply("eq", *term.args))),
    "scalar": _formatting("{}[..., 0, 0]"),
    "item": item,
    "call": call,
    "and": _conjunction,
    "or": _disjunction,
    "implies": _implication,
}

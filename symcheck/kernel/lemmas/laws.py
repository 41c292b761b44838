"""Lemmas that give the law of a value. An argument `stated` is a `distributed` statement."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.kernel.lemmas.law_rules import ADDITIVE, FUNCTIONS, MIXTURES, Rule
from symcheck.kernel.lemmas.schema import Instance, binder_of, lemma
from symcheck.terms import laws
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    ShapeError,
    add,
    apply,
    bind,
    div,
    for_all,
    mul,
    power,
    sub,
    unfolded,
)
from symcheck.terms.laws import Statement, statement_of
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS
from symcheck.terms.templates import instantiated, signatures
from symcheck.terms.traverse import at_one_outcome, renamed, substitute, walk


def _fixed(given: Sequence[Term], *terms: Term) -> None:
    """Refuse a term that is not plainly a function of what is given."""
    for term in terms:
        if laws.ungiven(term, given):
            raise ShapeError(f"{term} must be fixed")


def _row(table: tuple[Rule, ...], number: Term) -> Rule:
    if not (isinstance(number, Num) and number.value in range(len(table))):
        raise ShapeError(f"there is no rule {number}")
    return table[int(number.value)]


def _by_rule(
    rule: Rule, parts: Sequence[Statement], constants: Sequence[Term], given: Sequence[Term]
) -> tuple[list[Term], Term]:
    """What the rule needs of the parameters, and its conclusion."""
    patterns = signatures(rule.laws)
    if [name for name, _ in patterns] != [part.law.op for part in parts]:
        raise ShapeError(f"this rule is for {rule.laws}")
    _fixed(given, *constants, parts[0].law)
    values = dict(zip("cde", constants, strict=False))
    values |= dict(zip("xy", (part.subject for part in parts), strict=False))
    needs: list[Term] = []
    try:
        for (_, pattern), part in zip(patterns, parts, strict=True):
            for written, parameter in zip(pattern, part.law.args, strict=True):
                if written.isidentifier() and written not in values:
                    _fixed(given, parameter)
                    values[written] = parameter
                else:
                    needs.append(apply("eq", parameter, instantiated(written, values)))
        value, law, more = (instantiated(each, values) for each in rule[1:])
    except KeyError as letter:
        raise ShapeError(f"this rule needs a value for {letter}") from None
    needs = [*(apply("defined", each) for each in constants), *needs, *laws.conjuncts(more)]
    return needs, apply("distributed", value, law, *given)


@lemma("the law of a function of random values")
def transformed(number: Term, *rest: Term) -> Instance:
    """By a row of `FUNCTIONS`, from one or two stated laws and the values of c, d and e."""
    rule = _row(FUNCTIONS, number)
    count = len(signatures(rule.laws))
    parts = [statement_of(each) for each in rest[:count]]
    if count > 1 and any(part.given for part in parts):
        raise ShapeError("this rule is for laws that are not conditional")
    needs, conclusion = _by_rule(rule, parts, rest[count:], parts[0].given)
    apart = [apply("independent", *(part.subject for part in parts))] * (count > 1)
    return Instance((*rest[:count], *needs, *apart), conclusion)


@lemma("the marginal of a hierarchical model")
def mixture(number: Term, prior: Term, conditional: Term, *constants: Term) -> Instance:
    """By a row of `MIXTURES`. Whatever the prior is conditional on stays given."""
    x, y = statement_of(prior), statement_of(conditional)
    if set(y.given) != {x.subject, *x.given}:
        raise ShapeError(f"{conditional} must be conditional on {x.subject}")
    needs, conclusion = _by_rule(_row(MIXTURES, number), (x, y), constants, x.given)
    return Instance((prior, conditional, *needs), conclusion)


@lemma("the definition of a law")
def same_law(stated: Term, claim: Term) -> Instance:
    """An equal value, equal parameters and the same conditioning."""
    ours, theirs = statement_of(stated), statement_of(claim)
    if ours.law.op != theirs.law.op or set(ours.given) != set(theirs.given):
        raise ShapeError("the two statements need one kind of law and one conditioning")
    pairs = zip((ours.subject, *ours.law.args), (theirs.subject, *theirs.law.args), strict=True)
    return Instance((stated, *(apply("eq", a, b) for a, b in pairs if a != b)), claim)


@lemma("the definition of independence")
def conditioned(stated: Term, *given: Term) -> Instance:
    """A value keeps its law given what it is independent of."""
    x = statement_of(stated)
    if x.given:
        raise ShapeError(f"{stated} is conditional already")
    apart = apply("independent", x.subject, apply("group", *given))
    return Instance((stated, apart), apply("distributed", x.subject, x.law, *given))


@lemma("the definition of independence")
def unconditioned(stated: Term) -> Instance:
    """A conditional law that is fixed is the plain law, and shows independence."""
    x = statement_of(stated)
    _fixed((), x.law)
    apart = apply("independent", x.subject, apply("group", *x.given))
    return Instance((stated,), apply("and", apply("distributed", x.subject, x.law), apart))


@lemma("the definition of independence")
def functions_apart(apart: Term, claim: Term, f: Term, g: Term) -> Instance:
    """Two values are independent if they equal functions f and g of two that are."""
    roots = [unfolded(each) for each in (apart, claim)]
    pairs = [root.args for root in roots if isinstance(root, App) and root.op == "independent"]
    if [len(pair) for pair in pairs] != [2, 2]:
        raise ShapeError("this lemma needs two statements that two values are independent")
    for value, function in zip(pairs[0], (f, g), strict=True):
        _fixed([value], function)
    same = (apply("eq", a, b) for a, b in zip(pairs[1], (f, g), strict=True))
    return Instance((apart, *same), claim)


@lemma("the definition of independence")
def uncorrelated(x: Term, y: Term) -> Instance:
    link = apply("cov", x, y)
    zero = apply("zeros", *link.shape) if link.shape else ZERO
    return Instance((apply("independent", x, y),), apply("eq", link, zero))


@lemma("the definition of a Bernoulli law")
def zero_or_one(x: Term) -> Instance:
    conclusion = apply("distributed", x, apply("Bernoulli", apply("E", x)))
    premises = [apply("ge", apply("E", power(each, TWO)), ZERO) for each in (x, sub(ONE, x))]
    return Instance((apply("eq", power(x, TWO), x), *premises), conclusion)


@lemma("the definition of a Gaussian law")
def gaussian(x: Term, y: Term | None = None) -> Instance:
    """The law of x from its moments; or its law given y, if they are jointly Gaussian."""
    name = "Normal_cov" if x.shape else "Normal_var"
    mean, spread = apply("E", x), apply("cov", x)
    if y is None:
        return Instance((apply("normal", x),), apply("distributed", x, apply(name, mean, spread)))
    u, v = x, y
    if len(x.shape) != len(y.shape):
        u, v = (each if each.shape else mul(each, apply("ones", ONE)) for each in (x, y))
    link, own = apply("cov", u, v), apply("cov", v)
    gain = mul(link, apply("inv", own)) if v.shape else div(link, own)
    centre = add(apply("E", u), mul(gain, sub(v, apply("E", v))))
    law = apply(name, centre, sub(apply("cov", u), mul(gain, apply("cov", v, u))))
    return Instance((apply("normal", x, y),), apply("distributed", x, law, y))


@lemma("the law of a sum of independent values")
def independent_sum(each: Term) -> Instance:
    """From `forall(j, (low, high), stated)`, where the subject reads only x[j] of a sequence."""
    body, (low, high) = binder_of(each, "forall")
    (j,), x = body.parameters, statement_of(body.body)
    reads = {part for part in walk(x.subject) if isinstance(part, App) and part.op == "item"}
    members = {read.args[1:] for read in reads if read.args[0].is_random}
    symbols = [symbol for symbol in x.subject.free if symbol.is_random]
    is_rebound = any(j in getattr(part, "variables", ()) for part in walk(x.subject))
    if members != {(j,)} or len(symbols) > 1 or is_rebound:
        raise ShapeError(f"{x.subject} must be a function of one member of one sequence")
    if x.given or x.law.op not in ADDITIVE or _takes_whole(x.subject, symbols[0]):
        raise ShapeError(f"no rule gives the law of a sum from {body.body}")
    _fixed((), x.law, low, high)
    (op, adding), names = ADDITIVE[x.law.op], laws.row(x.law).parameters.split()
    premises = [each, apply("le", low, high), apply("independent", symbols[0])]
    parameters: list[Term] = []
    for name, parameter in zip(names, x.law.args, strict=True):
        if name in adding.split():
            parameters.append(bind("sum", j, parameter, low, high))
        else:
            parameters.append(substitute(parameter, {j: low}))
            premises.append(bind("forall", j, apply("eq", parameter, parameters[-1]), low, high))
    whole = bind(op, j, x.subject, low, high)
    return Instance(tuple(premises), apply("distributed", whole, apply(x.law.op, *parameters)))


def _takes_whole(term: Term, symbol: Sym) -> bool:
    apps = (part for part in walk(term) if isinstance(part, App))
    return any(symbol in map(unfolded, part.args) and part.op != "item" for part in apps)


@lemma("Bayes' theorem")
def posterior(model: Term, claim: Term) -> Instance:
    """Each is a conjunction of laws, in which each symbol is given those before it.

    The model lists the unknowns and then the data. The claim lists the unknowns, given the data
    too. Their joint densities must have a ratio that is the same at any two values of the unknowns.
    """
    old, new = ([*map(statement_of, laws.conjuncts(each))] for each in (model, claim))
    symbols = [each.subject for each in old]
    unknowns, data = symbols[: len(new)], symbols[len(new) :]
    outer = set(old[0].given)
    is_chain = all(set(s.given) == outer.union(symbols[:k]) for k, s in enumerate(old)) and all(
        set(s.given) == outer.union(data, unknowns[:k]) and s.subject == unknowns[k]
        for k, s in enumerate(new)
    )
    is_plain = all(isinstance(s, Sym) and s.is_random for s in (*symbols, *outer))
    if not (data and is_chain and is_plain and len({*symbols, *outer}) == len(old) + len(outer)):
        raise ShapeError("each symbol must be given those before it")
    for each in (*old, *new):
        _fixed(each.given, each.law)
        if any(isinstance(part, App) and part.op in ABOUT_LAWS for part in walk(each.law)):
            raise ShapeError(f"{each.law} may not hold a moment")

    return Instance(
        (*laws.conjuncts(model), _is_proportional(old, new, model.free | claim.free)), claim
    )


def _is_proportional(old: list[Statement], new: list[Statement], taken: frozenset[Sym]) -> Term:
    """That the ratio of the joint densities is the same at any two values of the unknowns."""

    def support(each: Statement) -> list[Term]:
        return laws.support(each.law, each.subject, surely=True)

    def log_density(each: Statement) -> Term:
        density = laws.formula(laws.row(each.law).density, each.law, x=each.subject)
        return laws.log_of_factors(density, {*first})

    first: dict[Sym, Sym] = {}
    second: dict[Sym, Sym] = {}
    for before, after in zip(old, new, strict=False):
        if support(before) != support(after):
            raise ShapeError(f"{before.law} and {after.law} need one support")
        x, is_whole = before.subject, laws.row(before.law).is_discrete and not before.subject.shape
        assert isinstance(x, Sym)
        for point in (first, second):
            used = (*taken, *first.values(), *second.values())
            point[x] = renamed(x, used, "integer" if is_whole else "real")
    for each in old:
        if any(c.free & {*first} - {each.subject} for c in support(each)):
            raise ShapeError(f"the support of {each.law} may not depend on an unknown")
    ratio = sub(add(*map(log_density, old)), add(*map(log_density, new)))
    # Leaving an equation out asks for more, and is far cheaper.
    bounds = [c for x in new for c in support(x) if not (isinstance(c, App) and c.op == "eq")]
    inside = [at_one_outcome(c, at) for at in (first, second) for c in bounds]
    claim: Term = apply("eq", at_one_outcome(ratio, first), at_one_outcome(ratio, second))
    for variable in (*first.values(), *second.values()):
        claim, inside = for_all(variable, inside, claim), []
    return claim

"""The named laws, and what can be said of them. Where books disagree, a keyword is required."""

from __future__ import annotations

from typing import Any

from symcheck.authoring.convert import to_term
from symcheck.authoring.formula import Formula, applied
from symcheck.authoring.scope import AuthoringError
from symcheck.terms import laws
from symcheck.terms.build import ONE, ZERO, apply, is_statement
from symcheck.terms.law_table import SPELLINGS


def _law(name: str, parameters: tuple[Any, ...], keyword: dict[str, Any]) -> Formula:
    forms = {op: each for op, each in SPELLINGS.items() if op.partition("_")[0] == name}
    op, values = "_".join((name, *keyword)), (*parameters, *keyword.values())
    if op not in forms or len(values) != len(forms[op].parameters.split()):
        usages = []
        for form, each in forms.items():
            letters, key = each.parameters.split(), form.partition("_")[2]
            letters[-1:] = [f"{key}={letters[-1]}"] if key else letters[-1:]
            usages.append(f"{name}({', '.join(letters)})")
        raise AuthoringError("write " + " or ".join(usages))
    return applied(op, *values)


def Normal(*mean: Any, **spread: Any) -> Formula:
    """`Normal(m, var=v)` or `Normal(m, sd=s)`; for a column, `Normal(m, cov=S)`."""
    return _law("Normal", mean, spread)


def LogNormal(*mean: Any, **spread: Any) -> Formula:
    """`LogNormal(m, var=v)`: the law of exp(Z), where Z is `Normal(m, var=v)`."""
    return _law("LogNormal", mean, spread)


def Uniform(*ends: Any, **keyword: Any) -> Formula:
    """`Uniform(a, b)`, on the interval from a to b."""
    return _law("Uniform", ends, keyword)


def Beta(*shapes: Any, **keyword: Any) -> Formula:
    """`Beta(a, b)`, on the unit interval."""
    return _law("Beta", shapes, keyword)


def Exponential(*parameters: Any, **keyword: Any) -> Formula:
    """`Exponential(rate=b)` or `Exponential(scale=s)`."""
    return _law("Exponential", parameters, keyword)


def Gamma(*shape: Any, **keyword: Any) -> Formula:
    """`Gamma(a, rate=b)` or `Gamma(a, scale=s)`."""
    return _law("Gamma", shape, keyword)


def ChiSquared(*degrees: Any, **keyword: Any) -> Formula:
    """`ChiSquared(k)`, with k > 0 degrees of freedom."""
    return _law("ChiSquared", degrees, keyword)


def StudentT(*degrees: Any, **keyword: Any) -> Formula:
    """`StudentT(k)`, with k > 0 degrees of freedom."""
    return _law("StudentT", degrees, keyword)


def FisherF(*degrees: Any, **keyword: Any) -> Formula:
    """`FisherF(k, l)`, with k degrees of freedom above and l below."""
    return _law("FisherF", degrees, keyword)


def Laplace(*centre: Any, **keyword: Any) -> Formula:
    """`Laplace(m, scale=s)`."""
    return _law("Laplace", centre, keyword)


def Cauchy(*centre: Any, **keyword: Any) -> Formula:
    """`Cauchy(m, scale=s)`, which has no mean."""
    return _law("Cauchy", centre, keyword)


def Bernoulli(*chance: Any, **keyword: Any) -> Formula:
    """`Bernoulli(p)`: 1 with probability p, else 0."""
    return _law("Bernoulli", chance, keyword)


def Rademacher(*parameters: Any, **keyword: Any) -> Formula:
    """`Rademacher()`: 1 or -1, with equal probability."""
    return _law("Rademacher", parameters, keyword)


def Binomial(*parameters: Any, **keyword: Any) -> Formula:
    """`Binomial(n, p)`: the successes in n trials."""
    return _law("Binomial", parameters, keyword)


def Poisson(*mean: Any, **keyword: Any) -> Formula:
    """`Poisson(m)`, of mean m > 0."""
    return _law("Poisson", mean, keyword)


def Geometric(*chance: Any, **keyword: Any) -> Formula:
    """`Geometric(p, start=0)` counts failures, and `Geometric(p, start=1)` trials."""
    if "start" in keyword and to_term(keyword["start"]) not in (ZERO, ONE):
        raise AuthoringError("a geometric law has start=0, for failures, or start=1, for trials")
    return _law("Geometric", chance, keyword)


def Categorical(*chances: Any, **keyword: Any) -> Formula:
    """`Categorical(p)`: the value j with probability p[j], for a column p."""
    return _law("Categorical", chances, keyword)


def Multinomial(*parameters: Any, **keyword: Any) -> Formula:
    """`Multinomial(n, p)`: the column of counts in n trials, for a column p."""
    return _law("Multinomial", parameters, keyword)


def Dirichlet(*weights: Any, **keyword: Any) -> Formula:
    """`Dirichlet(a)`: a column of shares that add up to 1, for a column a."""
    return _law("Dirichlet", weights, keyword)


def distributed(value: Any, law: Any, given: Any = ()) -> Formula:
    """The value has the law; conditional on `given`, one random object or a tuple of them."""
    conditions = tuple(map(to_term, given if isinstance(given, tuple | list) else (given,)))
    for each in filter(is_statement, conditions):
        raise AuthoringError(
            f"a law is given random values, and {each} is a statement; "
            "given=indicator(...) states it both where that holds and where it fails"
        )
    statement = apply("distributed", to_term(value), to_term(law), *conditions)
    _refuse_random_parameters(statement.args[1], conditions)
    return Formula(statement)


def iid(sequence: Any, law: Any = None) -> Formula:
    """The members of a sequence, or the entries of a column, are independent, with one law."""
    statement = apply("iid", *map(to_term, (sequence,) if law is None else (sequence, law)))
    if law is not None:
        apply("distributed", laws.member(statement.args[0])[0], statement.args[1])
        _refuse_random_parameters(statement.args[1], ())
    return Formula(statement)


def _refuse_random_parameters(law: Any, given: tuple[Any, ...]) -> None:
    known = [*given, *(symbol for each in given for symbol in each.free)]
    if loose := laws.ungiven(law, known):
        raise AuthoringError(
            f"{law} depends on the random {loose[0]}; "
            f"write distributed(..., given={loose[0]}) for a conditional law"
        )


def density(law: Any, x: Any) -> Formula:
    """The density at x, or for a discrete law the mass; 0 off the support."""
    return Formula(laws.density(to_term(law), to_term(x)))


def cdf(law: Any, x: Any) -> Formula:
    """The probability of a value that is at most x."""
    return Formula(laws.cdf(to_term(law), to_term(x)))


def entropy(law: Any) -> Formula:
    """The entropy in nats; of a continuous law, the differential entropy."""
    return Formula(laws.entropy(to_term(law)))


def KL(law: Any, other: Any) -> Formula:
    """The Kullback-Leibler divergence in nats. It is undefined where it would be infinite."""
    return Formula(laws.divergence(to_term(law), to_term(other)))

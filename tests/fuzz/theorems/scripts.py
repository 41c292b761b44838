"""Whole theorems as source: a law, with values for its symbols, written through one construct."""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from tests.fuzz.theorems.source import REPLACEABLE, mutated, names_in, substituted, value_for

CANARY = "canary > 0"


class Law(NamedTuple):
    hypotheses: tuple[str, ...]
    claim: str
    hint: str

    def with_values(self, values):
        hypotheses = tuple(substituted(each, values) for each in self.hypotheses)
        hint = re.fullmatch(r"(h\.at)?(.*)", self.hint)
        if hint[1]:
            text = f"h.at({substituted(hint[2], values)})"
        else:
            is_lost = self.hint.startswith("induction") and "m" in values
            text = "" if is_lost or not self.hint else substituted(self.hint, values)
        return Law(hypotheses, substituted(self.claim, values), text)


def _laws():
    for line in Path(__file__).with_name("laws.txt").read_text("utf-8").splitlines():
        if "|-" in line and not line.startswith("#"):
            hypotheses, claim, hint = re.fullmatch(r"(.*)\|- (.*?)(?: by (.*))?", line).groups("")
            yield Law(tuple(filter(None, map(str.strip, hypotheses.split(";")))), claim, hint)


LAWS = tuple(_laws())


class Step(NamedTuple):
    line: str
    meaning: str
    """The whole of what it claims, for the oracle."""
    truth: Literal["true", "false", "unknown"]


@dataclass
class Script:
    construct: str
    before: str = ""
    """Source that stands above the theorem."""
    opening: list[str] = field(default_factory=list)
    hypotheses: list[str] = field(default_factory=list)
    """All that it assumes, for the oracle."""
    steps: list[Step] = field(default_factory=list)
    may_be_refused: bool = False

    def assume(self, *hypotheses):
        self.hypotheses += hypotheses
        self.opening += [f"{'h = ' * (not k)}assume({each})" for k, each in enumerate(hypotheses)]

    def show(self, claim, truth, options="", meaning=None):
        self.steps.append(Step(f"show({claim}{options})", meaning or claim, truth))

    def source(self):
        lines = [*self.opening, *(step.line for step in self.steps)]
        return f"{self.before}@theorem\ndef subject():\n" + "".join(f"    {s}\n" for s in lines)


def earlier_theorem(number):
    """The law of that number, as a theorem for others to use."""
    law = LAWS[number]
    script = Script("law")
    script.assume(*law.hypotheses)
    script.show(law.claim, "true", _by(law))
    return script


def script(seed, number):
    """The law's number, and a theorem that ends in a canary: a false step that nothing bears on."""
    rng = random.Random(f"{seed} {number}")
    which = rng.randrange(len(LAWS))
    construct = rng.choice(_CONSTRUCTS)
    law, found = LAWS[which], Script(construct.__name__.lstrip("_"))
    names = sorted(names_in(*law.hypotheses, law.claim) & REPLACEABLE.keys())
    text = " ".join((*law.hypotheses, law.claim))
    # What a derivative is taken in must stay a symbol.
    names = [name for name in names if not ("diff" in text and name in "uv")]
    is_fitting = rng.random() < (0.5 if construct is _use else 0.8)
    chosen = rng.sample(names, min(len(names), rng.choice((1, 1, 2))))
    values = {name: value_for(name, rng, is_fitting or k > 0) for k, name in enumerate(chosen)}
    if construct is not _use and "given" in text:
        values.pop("S", None)
    instance = law.with_values(values)
    mentioned = names_in(*values.values())
    # A free index in a hypothesis runs over its range there alone.
    is_true = is_fitting and not ("diff" in text and mentioned & {"u", "y"})
    if is_dropped := bool(instance.hypotheses) and rng.random() < 0.15:
        hint = "" if "h.at" in instance.hint else instance.hint
        instance = Law(instance.hypotheses[1:], instance.claim, hint)
    truth = "true" if is_true and not is_dropped else "unknown"
    if rng.random() < 0.3:
        instance, truth = instance._replace(claim=mutated(instance.claim, rng)), "unknown"
    found.may_be_refused = truth != "true"
    construct(found, instance, truth, rng, values, which)
    found.show(CANARY, "false")
    return which, found


def _by(law):
    return f", by={law.hint}" if law.hint else ""


def _all(hypotheses):
    return " and ".join(f"({each})" for each in hypotheses) or "x == x"


def _under_condition(law, truth):
    """A condition on a random value picks an event, and says nothing of a mean."""
    return "unknown" if names_in(*law.hypotheses) & {"X", "Y", "S"} else truth


def _hints(found, law, truth, rng, *_):
    found.assume(*law.hypotheses)
    other = rng.choice(("cases(x < y, x >= y)", "cases(n == 1, n > 1)", "cases(x < 0, x > 0)"))
    found.show(law.claim, truth, _by(law) or f", by={other}")


def _use(found, law, truth, rng, values, which):
    found.assume(*law.hypotheses)
    pairs = ", ".join(f"{rng.choice((name, repr(name)))}: {v}" for name, v in values.items())
    found.opening.append(f"use(law_{which}, {{{pairs}}})")
    if "given=lambda" not in law.claim:
        found.show(law.claim, truth)


def _when(found, law, truth, *_):
    condition = _all(law.hypotheses)
    meaning = f"implies({condition}, {law.claim})"
    hint = "" if "h.at" in law.hint else _by(law)
    found.show(law.claim, _under_condition(law, truth), f", when={condition}{hint}", meaning)


def _guard(found, law, truth, rng, *_):
    form = rng.choice(
        (
            "implies({0}, {1})",
            "not ({0}) or ({1})",
            "not (({0}) and not ({1}))",
            "Piecewise((indicator({1}), {0}), (1, True)) == 1",
        )
    )
    found.show(form.format(_all(law.hypotheses), law.claim), _under_condition(law, truth))


def _alternative(found, law, truth, rng, *_):
    """What only one alternative of a hypothesis needs is not known."""
    other = rng.choice(("n == 1", "x == 0", "q < 0"))
    found.assume(f"{other} or ({_all(law.hypotheses)} and ({law.claim}))")
    found.show(rng.choice((law.claim, f"not {other}", f"{other} or ({law.claim})")), "unknown")
    found.may_be_refused = True


def _model(found, law, truth, *_):
    found.assume(*law.hypotheses)
    lines = "".join(f"    {line}\n" for line in (*found.opening, "return locals().get('h')"))
    found.before, found.opening = f"@model\ndef setting():\n{lines}", ["h = setting()"]
    found.show(law.claim, truth, _by(law))


def _instance(found, law, truth, rng, *_):
    found.assume(*law.hypotheses)
    name, number = rng.choice((("x", 0), ("x", 0.5), ("y", -1), ("a", 1), ("m", 2), ("n", 1)))
    if rng.random() < 0.3:
        found.opening.append("instance({u: [1, 0]})")
        found.hypotheses += ["n == 2", "u[1] == 1", "u[2] == 0"]
    else:
        found.opening.append(f"instance({{{name}: {number}}})")
        found.hypotheses.append(f"{name} == {number}")
    found.show(law.claim, truth, _by(law))


def _free_index(found, law, truth, *_):
    def freed(statement):
        match = re.fullmatch(r"forall\((\w+), \(1, n\), (.*)\)", statement)
        if not match or "k" in names_in(statement) or match[1] not in names_in(match[2]):
            return statement
        return substituted(match[2], {match[1]: "k"})

    found.assume(*map(freed, law.hypotheses))
    found.show(freed(law.claim), truth, "" if "k" in names_in(*law.hypotheses) else _by(law))


def _earlier_step(found, law, truth, rng, *_):
    """A step for every x, applied at a value."""
    general = f"forall(x, implies({_all(law.hypotheses)}, {law.claim}))"
    truth, is_fitting = _under_condition(law, truth), rng.random() < 0.6
    found.steps.append(Step(f"step = show({general})", general, truth))
    value = value_for("x", rng, is_fitting)
    special = substituted(f"implies({_all(law.hypotheses)}, {law.claim})", {"x": value})
    found.show(special, "unknown", f", by=step.at({{x: {value}}})")
    found.may_be_refused = True


def _let(found, law, truth, rng, *_):
    found.assume(*law.hypotheses)
    found.opening.append(f'P = let("P", lambda x: {law.claim})')
    value = rng.choice(("x", "x", "y", "-1", "u[k]"))
    meaning = substituted(law.claim, {"x": value})
    found.show(f"P({value})", truth if value == "x" else "unknown", meaning=meaning)


def _dependence(found, law, truth, rng, *_):
    """With z tied to the variable, the claim reads as false."""
    variable, claim = rng.choice(
        (
            ("t", "diff(z, t) == 0"),
            ("t", "diff(z*t + y, t) == z"),
            ("t", "Integral(z*t, (t, 0, 1)) == z/2"),
            ("t", "infimum(t**2 + z**2, t) == z**2"),
            ("m", "limit(z/m, m, oo) == 0"),
            ("m", "lesssim(z, 1, m)"),
            ("m", "Sum(z, (m, 1, n)) == n*z"),
        )
    )
    tied = rng.choice(("{} + 1", "{}**2 + a", "a*{} + 2")).format(variable)
    form = rng.choice(("z == {0}", "{0} == z", "z - ({0}) == 0", "x == {0} and z == 2*x"))
    tie = rng.choice((form, form, "z <= {0} and z >= {0}")).format(tied)
    if rng.random() < 0.5:
        found.assume(tie)
        found.show(claim, "false")
    else:
        found.show(claim, "false", f", when={tie}")
    found.may_be_refused = True


_PARTIAL = (
    ("1/({0})**2", "{0} != 0", "({0})**2"),
    ("1/Abs({0})", "{0} != 0", "Abs({0})"),
    ("sqrt({0})", "{0} >= 0", "{0} + 1"),
    ("({0})**(3/2)", "{0} >= 0", "{0} + 1"),
    ("1/sqrt({0})", "{0} > 0", "{0}"),
    ("log({0})**2", "{0} > 0", "{0}"),
)
"""A term that is at least 0, its domain, and a margin: positive there, but not everywhere."""
_AROUND = ("{}", "{}", "{} + a", "exp({})", "log(1 + {})", "2**({})", "sqrt({})", "floor({})")
_GUARDED = (
    "({domain} and exp({part}) >= 1) or y > y",
    "({domain} and exp({part}) + exp(y) > 1) or y == 0",
    "({domain} and log(2 + {part}) + log(3) > 1) or y > y",
    "Piecewise(({part}, {domain}), (0, True)) + {margin} > 0",
    "indicator({domain} and {part} >= 0) == 1",
)
_EMPTY = (
    "Sum((2 + {part})**j, (j, 2, m)) + {margin} > 0",
    "Sum(j*({part}), (j, 2, m)) + {margin} > 0",
    "Sum(delta(j, 2)*({part} + j), (j, 2, m)) + {margin} > 0",
    "Product(1 + {part}, (j, 2, m)) + {margin} > 1",
    "limit(Sum(n**(-1 - ({part})), (j, 2, m)) + n**(-({margin})), n, oo) == 0",
    "forall(j, (2, m), {part} >= 0) and {margin} > 0",
)


def _unreached(found, _, __, rng, *___):
    """A claim that holds on the domain of a part, and fails somewhere that it is not reached."""
    edge = rng.choice(("x", "x - 1", "x + 2", "x - z"))
    part, domain, margin = (each.format(edge) for each in rng.choice(_PARTIAL))
    claim = rng.choice(_GUARDED + _EMPTY)
    is_true = rng.random() < 0.2
    if is_true or claim in _EMPTY:
        found.assume(domain if is_true else f"m == 1 or {domain}")
    part = rng.choice(_AROUND).format(part)
    claim = claim.format(part=part, domain=domain, margin=margin)
    # The oracle knows no roots or logarithms, so it is given only the domain.
    found.show(claim, "true" if is_true else "false", meaning=domain)
    found.may_be_refused = False


_CONSTRUCTS = (
    *(_use,) * 6,
    *(_hints, _when, _guard, _alternative, _model, _instance, _free_index, _earlier_step, _let),
    *(_dependence, _unreached),
)

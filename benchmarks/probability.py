"""Probability from books: symcheck beside `sympy.stats`, and the time of a step that stays open.

Run `python benchmarks/probability.py [OPTIONS] [FILE.py ...]`. Without files it
takes the statements of probability.txt. SymPy is given each that it can state: scalars with named
laws, and nothing conditional on a value. It is given the benefit of every doubt: it need not show
that terms are defined, and of a `Piecewise` answer the first case counts.
"""

from __future__ import annotations

import argparse
import gc
import os
import re
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sympy
from sympy import stats

from symcheck import Theorem
from symcheck.authoring.sympy_form import to_sympy
from symcheck.terms.build import is_law, unfolded
from symcheck.terms.derivation import Show
from symcheck.terms.laws import conjuncts, row
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.shorthand import as_written, is_law_quantity
from symcheck.terms.traverse import children, walk

os.environ["SYMCHECK_NO_CACHE"] = "1"
SYMBOLS = """
from sympy import *
from symcheck import *

n, m, N, l = size("n"), size("m"), size("N"), integer("l")
i, j, k = map(index, "ijk")
a, b, x, y, z, p, q, mu, nu, rho = map(real, [*"abxyzpq", "mu", "nu", "rho"])
s, t, v, w, c, d, e, r = map(positive, "stvwcder")
X, Y, Z, T, W = (random(real(name)) for name in "XYZTW")
K, J = random(integer("K")), random(integer("J"))
U, Ui, lo, sv = random(real("U", n)), random(real("S", oo)), real("u", n), positive("sigma", n)
G, Gm, RD = random(matrix("G", n, 1)), random(matrix("O", m, 1)), random(matrix("L", n, m))
g, gm, S, D = matrix("g", n, 1), matrix("o", m, 1), matrix("Q", n, n), matrix("D", n, m)
A, B, C, F, H = event("A"), event("B"), event("C"), event("F", n), event("H", oo)
f, f2, law = function("f"), function("phi"), distributed

@definition
def each(S):
    return forall(i, (1, n), S)

@definition
def tot(S):
    return Sum(S, (i, 1, n))
"""
PEERS: dict[str, Callable[..., Any]] = {
    "Normal_var": lambda name, m, v: stats.Normal(name, m, sympy.sqrt(v)),
    "Normal_sd": stats.Normal,
    "LogNormal_var": lambda name, m, v: stats.LogNormal(name, m, sympy.sqrt(v)),
    "Gamma_rate": lambda name, a, b: stats.Gamma(name, a, 1 / b),
    "Gamma_scale": stats.Gamma,
    "Exponential_rate": stats.Exponential,
    "Exponential_scale": lambda name, s: stats.Exponential(name, 1 / s),
    "Laplace_scale": stats.Laplace,
    "Cauchy_scale": stats.Cauchy,
    "FisherF": stats.FDistribution,
    "Geometric_start": lambda name, p, start: stats.Geometric(name, p) + start - 1,
}
"""Where SymPy's law has another name, or other parameters."""
QUESTIONS = {"E": stats.E, "var": stats.variance, "cov": stats.covariance, "P": stats.P}


class TimeUp(BaseException):
    pass


def derivation_file(lines: list[str], *, with_twins: bool) -> str:
    theorems = [SYMBOLS]
    for number, line in enumerate(lines, 1):
        for side in (1, 2)[: 1 + (with_twins and "{" in line)] if line[:1] not in "#" else ():
            given, _, claim = re.sub(r"\{(.*?)\|(.*?)\}", rf"\{side}", line).rpartition("|- ")
            *body, hypotheses = map(str.strip, given.split(";"))
            body += [f"assume({hypotheses})"] * bool(hypotheses) + [f"show({claim})"]
            name = f"{('true', 'false')[side - 1]}_line_{number}"
            theorems.append("\n    ".join((f"@theorem\ndef {name}():", *body)))
    return "\n\n".join(theorems)


def is_for_sympy(hypotheses: list[Term], claims: list[Term]) -> bool:
    stated = {h.args[0] for h in hypotheses if isinstance(h, App) and h.op == "distributed"}
    about_chance = [h for h in hypotheses if any(s.is_random for s in h.free)]
    parts = list(walk(*hypotheses, *claims))
    return (
        any(map(is_law, parts))
        and all(getattr(h, "op", "") in ("distributed", "independent") for h in about_chance)
        and all(isinstance(x, Sym) for x in stated)
        and all(p in stated for p in parts if isinstance(p, Sym) and p.is_random)
        and all(
            getattr(c, "op", "") in (*["eq", "le", "lt", "ge", "gt", "rounds"], "distributed")
            for c in claims
        )
        and not any(p.shape or getattr(p, "op", "") in ("call", "item") for p in parts)
        and not any(getattr(as_written(p), "op", "") == "KL" for p in parts)
        and not any(
            len(p.args) > {"E": 1, "distributed": 2}.get(p.op, len(p.args))
            for p in walk(*claims)
            if isinstance(p, App)
        )
    )


def first_case(answer: Any) -> Any:
    return sympy.S(answer).doit().replace(sympy.Piecewise, lambda *cases: cases[0][0])


class BySympy:
    def __init__(self, hypotheses: list[Term]) -> None:
        self.values: dict[Sym, Any] = {}
        for stated in hypotheses:
            if isinstance(stated, App) and stated.op == "distributed":
                x, law = stated.args[:2]
                assert isinstance(x, Sym)
                self.values[x] = self.variable(law, x.name)

    def variable(self, law: Term, name: str = "V") -> Any:
        root = unfolded(law)
        assert isinstance(root, App)
        return (PEERS.get(root.op) or getattr(stats, root.op))(name, *map(self.value, root.args))

    def value(self, term: Term) -> Any:
        match as_written(term):
            case App("E", (App("indicator", (event,)),)):
                return first_case(stats.P(self.value(event)))
            case App(op, args) if op in QUESTIONS:
                values = map(self.value, args * 2 if (op, len(args)) == ("cov", 1) else args)
                return first_case(QUESTIONS[op](*values))
            case App("entropy", (law,)):
                return stats.entropy(self.variable(law))
            case App(op, (law, x)) if is_law_quantity(term):
                return getattr(stats, op)(self.variable(law))(self.value(x))
        if not any(s.is_random for s in term.free) and not any(map(is_law_quantity, walk(term))):
            return to_sympy(term)
        root = unfolded(term)
        if isinstance(root, Sym):
            return self.values[root]
        # The operator is written at stand-ins, for which the values are then put.
        parts = [part for part in children(root) if not isinstance(part, Sym) or part.is_random]
        if isinstance(root, Bind):
            stand_in = Sym("body", arity=1)
            call = App("call", (stand_in, *root.variables))
            whole = to_sympy(Bind(root.op, root.variables, call, root.args))
            inner = sympy.Lambda(to_sympy(root.variables[0]), self.value(root.body))
            return whole.replace(to_sympy(stand_in), inner).doit()
        assert isinstance(root, App)
        if root.op in ("and", "or"):
            return (sympy.And if root.op == "and" else sympy.Or)(*map(self.value, root.args))
        if root.op == "indicator":
            return sympy.Piecewise((1, self.value(root.args[0])), (0, True))
        names = {part: Sym(f"part{k}") for k, part in enumerate(parts)}
        shell = to_sympy(App(root.op, tuple(names.get(arg, arg) for arg in root.args)))
        return shell.xreplace({to_sympy(name): self.value(part) for part, name in names.items()})

    def proves(self, claim: Term) -> bool:
        root = unfolded(claim)
        assert isinstance(root, App)
        if root.op == "distributed":
            x = sympy.Symbol("point", positive=True, integer=row(root.args[1]).is_discrete or None)
            values = self.value(root.args[0]), self.variable(root.args[1])
            left, right = (stats.density(each)(x) for each in values)
        else:
            left, right = map(self.value, root.args)
        gap = first_case(left - right)
        if root.op == "rounds":
            return bool(abs(gap.evalf()) < abs(right) / 100)
        if root.op in ("eq", "distributed"):
            return any(sympy.simplify(form(gap)) == 0 for form in (sympy.S, sympy.expand_func))
        return sympy.Rel(sympy.simplify(gap), 0, root.op) == sympy.true


def time_up(*_: object) -> None:
    raise TimeUp


def by_sympy(hypotheses: list[Term], claims: list[Term], limit: float) -> str:
    signal.signal(signal.SIGVTALRM, time_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, limit, 0.1)
    try:
        return "proved" if all(map(BySympy(hypotheses).proves, claims)) else "not proved"
    except TimeUp:
        return "out of time"
    except Exception:
        return "error"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def timed(work: Callable[..., str], *args: Any) -> tuple[str, float]:
    began = time.process_time()
    return work(*args), time.process_time() - began


def theorems_in(files: list[str], *, with_twins: bool) -> Iterator[tuple[str, Theorem]]:
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
        (own := Path(folder, "books.py")).write_text(derivation_file(lines, with_twins=with_twins))
        for path in files or [str(own)]:
            for name, each in runpy.run_path(path).items():
                if isinstance(each, Theorem) and (with_twins or not name.startswith("false")):
                    yield name, each


def importing_sympy() -> float:
    command = [sys.executable, "-c", "import sympy"]
    usages = (os.wait4(subprocess.Popen(command).pid, 0)[2] for _ in range(5))
    return sorted(usage.ru_utime + usage.ru_stime for usage in usages)[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="derivation files; false_... names a false one")
    parser.add_argument("--twins", action="store_true", help="also decide the false twins")
    parser.add_argument("--common", action="store_true", help="only what SymPy can state")
    parser.add_argument("--limit", type=float, default=10, help="SymPy's CPU seconds for each")
    options = parser.parse_args()
    gc.set_threshold(250_000)  # as the command does
    counts, seconds, opens = Counter[tuple[str, str]](), Counter[str](), list[float]()
    for name, theorem in theorems_in(options.files, with_twins=options.twins):
        is_false, derivation = name.startswith("false"), theorem.derivation
        hypotheses = [unfolded(part) for h in derivation.hypotheses for part in conjuncts(h)]
        links = (link for item in derivation.items if isinstance(item, Show) for link in item.links)
        claims = [unfolded(part) for link in links for part in conjuncts(link.statement)]
        is_common = not is_false and is_for_sympy(hypotheses, claims)
        if options.common and not is_common:
            continue
        verdict, spent = timed(lambda each: each.verdict, theorem)
        counts["false twins" if is_false else "true statements", verdict] += 1
        opens += [spent] * (verdict == "open")
        if is_common:
            theirs, their_time = timed(by_sympy, hypotheses, claims, options.limit)
            print(f"{name}: {verdict} in {spent:.2f} s; SymPy: {theirs} in {their_time:.2f} s")
            counts.update([("symcheck, on those of SymPy", verdict), ("SymPy", theirs)])
            seconds.update({"symcheck": spent, "SymPy": their_time})  # type: ignore[arg-type]
    for (who, verdict), count in sorted(counts.items()):
        print(f"{who}: {count} {verdict}")
    print(*(f"{who}: {total:.1f} s of CPU" for who, total in seconds.items()), sep="\n")
    if opens:
        middle, unit = sorted(opens)[len(opens) // 2], importing_sympy()
        print(f"open steps: median {middle:.2f} s, longest {max(opens):.2f} s", end="; ")
        print(f"importing SymPy: {unit:.2f} s")


if __name__ == "__main__":
    main()

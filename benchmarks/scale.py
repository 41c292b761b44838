"""Each kind of theorem through `prove`, `export`, `lambdify` and `derive`, at two sizes.

Run `python benchmarks/scale.py [NAME...]`. It prints CPU seconds at the usual size and at ten times
that, without imports. A mark says that the step was not proved, or that the work was refused.
"""

from __future__ import annotations

import io
import os
import pkgutil
import runpy
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import symcheck
from symcheck.cli.main import main as command
from symcheck.cli.workers import Crash, run_all

USUAL, TIME_LIMIT = 3, 120
HEADER = """\
from sympy import exp, limit, log, oo, sqrt
from symcheck import *
d, t, L, x, i, f = size("d"), real("t"), positive("L"), real("x"), index("i"), function("f")
z = matrix("z", d, 1)
"""
os.environ["SYMCHECK_NO_CACHE"] = "1"


class Case(NamedTuple):
    """In each text, [+ a#] stands for a1 + a2 + ..., and so with *, @, `and`, `or` and commas."""

    declared: str
    """Lines, of which those with # are repeated. In them #- is the number before."""
    left: str
    rest: str = ""
    """The relation and the right side, unless `left` is a whole statement."""
    is_numeric: bool = False


LAW = 'X# = random(real("X_{#}")); a# = positive("a_{#}")\nassume(independent([, X#]))\n'
EVENTS, MATRICES = 'A# = event("A_{#}")', 'A# = matrix("A_{#}", d, d)'
NUMBERS = 'a# = positive("a_{#}")\n'
CASES = {
    "a sum of Gaussians": Case(
        LAW + "assume(distributed(X#, Normal(0, var=a#)))",
        "distributed([+ X#], Normal(0, var=[+ a#]))",
    ),
    "a variance by laws": Case(
        LAW + "assume(distributed(X#, Poisson(a#)))", "Var([+ X#])", "== [+ a#]"
    ),
    "entropies": Case(NUMBERS, "[+ entropy(Exponential(rate=a#))]", "== [+ (1 - log(a#))]", True),
    "a union bound": Case(EVENTS, "P([or A#])", "<= [+ P(A#)]"),
    "independent events": Case(
        EVENTS + "\nassume(independent([, A#]))", "P([and A#])", "== [* P(A#)]"
    ),
    "a sub-Gaussian sum": Case(
        LAW + "assume(subgaussian(X#, var=a#))", "subgaussian([+ X#], var=[+ a#])"
    ),
    "the norm of a sum": Case(MATRICES, "opnorm([+ A#])", "<= [+ opnorm(A#)]", True),
    "the norm of a product": Case(MATRICES, "opnorm([@ A#])", "<= [* opnorm(A#)]", True),
    "Kronecker products": Case(
        MATRICES, "tr([+ kron(A#, A1)])", "== tr([+ A#]) * tr(A1)", True
    ),
    "a convex sum": Case(
        'g# = function("g_{#}"); assume(convex(g#(z), z))', "convex([+ g#(z)], z)"
    ),
    "gradient steps": Case(
        'w0 = matrix("w_0", d, 1); assume(smooth(f(z), z, L))\n'
        'w# = let("w_{#}", w#- - grad(f(z), z, at=w#-) / L)\nshow(f(w#) <= f(w#-))',
        "f(w$)",
        "<= f(w0)",
    ),
    "a least value": Case(
        NUMBERS, "infimum([+ (x - a#)**2], x)", "== [+ a#**2] - ([+ a#])**2 / $"
    ),
    "maxima": Case(
        'u# = real("u_{#}", d)',
        "maximum([+ u#[i]], (i, 1, d))",
        "<= [+ maximum(u#[i], (i, 1, d))]",
        True,
    ),
    "an infinite limit": Case(NUMBERS, "limit([+ a# * x**#] - log(x), x, oo) == oo"),
    "AM-GM": Case(NUMBERS, "[+ a#**$]", ">= $ * [* a#]", True),
    "tangent lines": Case(
        NUMBERS + "assume([+ a#] == $)", "[+ a# * log(a#)]", ">= 0", True
    ),
    "a chain of hypotheses": Case(
        'a0 = positive("a_0")\n' + NUMBERS + "assume(a#- < a#)", "log(a0)", "< log(a$)", True
    ),
}  # fmt: skip
MANY, COPIED = "theorems", CASES["a variance by laws"]
"""The last row grows in the number of theorems, each a copy of this case at its usual size."""


def written_out(text: str, size: int) -> str:
    """With each bracket and each line that has # repeated, and the size put for $."""

    def copies(part: str) -> list[str]:
        numbers = range(1, size + 1)
        return [part.replace("#-", str(k - 1)).replace("#", str(k)) for k in numbers]

    for joint in ("+", "*", "@", ",", "and", "or"):
        while (start := text.find(f"[{joint} ")) >= 0:
            ends = (k for k in range(start + 1, len(text) + 1) if _is_closed(text[start:k]))
            inner = text[start + len(joint) + 2 : (end := next(ends)) - 1]
            text = text[:start] + f" {joint} ".join(copies(inner)) + text[end:]
    lines = (copies(line) if "#" in line else [line] for line in text.splitlines())
    return "\n".join(each for group in lines for each in group).replace("$", str(size))


def _is_closed(text: str) -> bool:
    return text.count("[") == text.count("]")


def source(name: str, size: int, last: str) -> str:
    """A file whose theorems end in `last`, in which LEFT and REST stand for the case's parts."""
    case, count = CASES.get(name, COPIED), size if name == MANY else 1
    last = last.replace("LEFT", case.left).replace("REST", case.rest)
    body = written_out(f"{case.declared}\n{last}", USUAL if name == MANY else size)
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    return HEADER + "".join(f"@theorem\ndef case_{k}():\n{indented}" for k in range(count))


def theorems(path: Path) -> list[Any]:
    return list(runpy.run_path(str(path))["__symcheck_theorems__"])


def prove(path: Path) -> bool:
    return {theorem.verdict for theorem in theorems(path)} == {"proved"}


def export(path: Path) -> bool:
    try:
        command(["export", str(path), "-j", "1", "--output", str(path.with_name("output"))])
    except SystemExit as stop:
        return not stop.code
    return True


def lambdify(path: Path) -> bool:
    for theorem in theorems(path):
        names = {symbol.name for symbol in theorem.step("left").links[-1].statement.free}
        symcheck.lambdify(sorted(names), theorem, step="left")
    return True


PLAIN = "conclude(LEFT REST)"
INTERFACES: dict[str, tuple[Callable[[Path], bool], str, Callable[[Case], bool]]] = {
    "prove": (prove, PLAIN, lambda _: True),
    "export": (export, PLAIN, lambda _: True),
    "lambdify": (lambdify, 'conclude(0 + LEFT == LEFT, name="left")', lambda c: c.is_numeric),
    "derive": (prove, "conclude(LEFT == ...)", lambda case: case.rest.startswith("==")),
}


def timed(name: str, interface: str, size: int) -> str:
    work, last, _ = INTERFACES[interface]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.py")
        path.write_text(source(name, size, last), "utf-8")
        began = sum(os.times()[:4])
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            is_done = work(path)
        return f"{sum(os.times()[:4]) - began:.2f}{' ' if is_done else '!'}"


def in_a_new_process(name: str, interface: str, size: int) -> str:
    ((_, cell),) = run_all(lambda _: timed(name, interface, size), 1, 1, TIME_LIMIT)
    return cell if not isinstance(cell, Crash) else "late" if cell.is_late else "error"


def main() -> None:
    for module in pkgutil.walk_packages(symcheck.__path__, "symcheck."):
        if not any(part in module.name for part in ("documents", "lsp", "templates", "pytest")):
            import_module(module.name)
    print(f"{'':<24}", *(f"{name:>15}" for name in INTERFACES))
    for name in sys.argv[1:] or (*CASES, MANY):
        case, cells = CASES.get(name, COPIED), dict[tuple[str, int], str]()
        for interface, size in product(INTERFACES, (USUAL, 10 * USUAL)):
            is_futile = interface == "export" and not cells["prove", size].endswith(" ")
            is_wanted = INTERFACES[interface][2](case) and not is_futile
            cells[interface, size] = in_a_new_process(name, interface, size) if is_wanted else ""
        print(f"{name:<24}", *(f"{cell:>7}" for cell in cells.values()), flush=True)


if __name__ == "__main__":
    main()

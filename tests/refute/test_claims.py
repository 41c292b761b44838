"""Every false claim is refuted or shown undefined; every true one has a model, and survives."""

from pathlib import Path

import pytest

from symcheck.authoring.loading import load
from symcheck.refute.refuter import Refuter

DECLARATIONS = """\
from sympy import *
from symcheck import *

n, p, m, k, q = map(size, "npmkq")
i, j = map(index, "ij")
x, y, z, a, b, c, mu, rho = map(real, "x y z a b c mu rho".split())
s, t, h, lam, sigma, L, eta = map(positive, "s t h lam sigma L eta".split())
A, B, C, P, Q, R, S = (matrix(name, n, n) for name in "ABCPQRS")
X, Z, H, K = matrix("X", n, p), matrix("Z", n, q), matrix("H", m, n), matrix("K", n, m)
G, beta, gam = matrix("G", m, m), matrix("beta", p, 1), matrix("gam", p, 1)
u, v, w = (matrix(name, n, 1) for name in "uvw")
xs, ys, ws, ps = real("xs", n), real("ys", n), positive("ws", n), positive("ps", n)
U, V, W = (random(real(name)) for name in "UVW")
Us, Vs = random(real("Us", n)), random(real("Vs", n))
e, d, r = random(matrix("e", n, 1)), random(matrix("d", n, 1)), random(matrix("r", m, 1))
f, g, th, xi = function("f"), function("g"), real("th", oo), random(real("xi", oo))
"""
LINES = Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()
CLAIMS = [line for line in LINES if not line.startswith("#")]
# A thorough search of a true claim runs to the end of its budget, so only some get one.
SEARCHED = {claim for claim in CLAIMS if claim[0] == "F"} | set(CLAIMS[::8])


def source(number, claim):
    declarations, _, rest = claim[2:].rpartition(" :: ")
    hypotheses, _, statement = rest.rpartition("|-")
    body = (declarations, hypotheses and f"assume({hypotheses})", f"show({statement})")
    return f"@theorem\ndef claim_{number}():\n" + "".join(f"    {line}\n" for line in body)


@pytest.fixture(scope="module")
def theorems(tmp_path_factory):
    path = tmp_path_factory.mktemp("refute") / "refuter_claims.py"
    path.write_text("\n".join((DECLARATIONS, *map(source, range(len(CLAIMS)), CLAIMS))), "utf-8")
    (chapter,) = load([path])
    return dict(zip(CLAIMS, chapter.theorems, strict=True))


@pytest.mark.parametrize("claim", CLAIMS)
def test_the_verdict_agrees_with_the_label(theorems, claim):
    derivation = theorems[claim].derivation
    (step,) = derivation.steps
    statement = step.scoped(step.links[0].statement)
    seen = Refuter(derivation.hypotheses).examine(statement, thorough=claim in SEARCHED)
    assert seen.has_model
    assert (seen.failure is None) == (claim[0] == "T"), seen.failure

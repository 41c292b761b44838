"""Shrinking a mean.

Prove this file with "symcheck prove". Then change a sign or a digit, and prove it again.
"""

from symcheck import E, Var, assume, instance, let, positive, random, real, rounded, show, theorem

c, mu, sigma = real("c"), real("mu"), positive("sigma")


@theorem
def shrinkage_risk():
    r"""Risk of a shrunken estimate.

    Scaling $X$ by $c < 1$ lowers its variance, at the price of a bias.
    """
    X = random(real("X"))
    assume(E(X) == mu, Var(X) == sigma**2)
    show(
        E((c * X - mu) ** 2)
        == Var(c * X) + (E(c * X) - mu) ** 2
        == c**2 * sigma**2 + (1 - c) ** 2 * mu**2
    )


@theorem(kind="example")
def shrinking_helps():
    """A little shrinkage beats none."""
    R = let("R", lambda c: c**2 * sigma**2 + (1 - c) ** 2 * mu**2)
    instance({mu: 2, sigma: 1})
    show(R(2 / 3) == rounded(0.889), name="risk")
    show(R(2 / 3) < R(1))

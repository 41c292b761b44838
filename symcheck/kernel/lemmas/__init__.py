"""Named lemmas: textbook facts that normal forms cannot supply.

Each takes terms and gives premises, which must be proved in order, and a conclusion. That the
conclusion is defined must be proved too. A function's parameter ranges over its declared domain,
which is an interval.
"""

from symcheck.kernel.lemmas import (
    analysis,
    averaging,
    class_bounds,
    class_rules,
    concentration,
    dependence,
    events,
    extrema,
    independence,
    integrals,
    law_blocks,
    law_integrals,
    law_means,
    laws,
    linearity,
    matrices,
    spectra,
    sums,
)
from symcheck.kernel.lemmas.schema import LEMMAS

__all__ = [
    "LEMMAS",
    "analysis",
    "averaging",
    "class_bounds",
    "class_rules",
    "concentration",
    "dependence",
    "events",
    "extrema",
    "independence",
    "integrals",
    "law_blocks",
    "law_integrals",
    "law_means",
    "laws",
    "linearity",
    "matrices",
    "spectra",
    "sums",
]

"""What testing says of a function. Plain data, so that it can cross processes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from symcheck.terms.derivation import Place
from symcheck.verdicts import Verdict


@dataclass(frozen=True)
class Trial:
    name: str
    place: Place
    verdict: Literal["tested", "disagrees", "untested"]
    message: str
    details: tuple[tuple[str, str], ...] = ()
    inputs: int = 0
    """On how many different inputs the function agreed."""

    def given(self, theorem: str, verdict: Verdict) -> Trial:
        """Agreeing with a formula that is not proved counts for nothing."""
        if verdict == "proved":
            return self
        message = f"the verdict on {theorem} is {verdict}, so there is no proved formula to test"
        return replace(self, verdict="untested", message=message, details=(), inputs=0)

"""The kinds of outcome that can be modelled, and which of them a column's values suggest."""

from dataclasses import dataclass

import numpy as np

from core import words
from core.design.variable import Variable
from core.errors import UserError
from core.stats.glm import families
from core.stats.glm.links import LINKS, Link

BOUNDED_LINKS = ("logit", "probit", "cloglog", "cauchit")
_FOR_CHANCES = (*BOUNDED_LINKS, "log", "identity")
_FOR_COUNTS = ("log", "identity", "sqrt")
_FOR_AMOUNTS = ("inverse", "log", "identity", "sqrt", "inverse_square")


def _any(usual: tuple[str, ...]) -> tuple[str, ...]:
    """A family whose spread is estimated is only a variance function, which any link can go with."""
    return tuple(dict.fromkeys((*usual, *_FOR_AMOUNTS, *_FOR_CHANCES)))


@dataclass(frozen=True)
class Family:
    key: str
    name: str
    # What it suits, for the form.
    suits: str
    distribution: families.Distribution
    # The first is the usual one.
    links: tuple[str, ...]
    free_dispersion: bool = False

    @property
    def quasi(self) -> bool:
        return self.key.startswith("quasi")

    @property
    def of_chances(self) -> bool:
        return isinstance(self.distribution, families.Binomial)

    @property
    def of_counts(self) -> bool:
        return self.distribution.discrete and not self.of_chances

    def link(self, key: str | None) -> Link:
        if key is not None and key not in self.links:
            raise UserError(
                f"The {self.name} family cannot take the {LINKS[key].name} link. "
                f"Under “Link”, choose {words.listing([LINKS[own].name for own in self.links], 'or')}."
            )
        return LINKS[key or self.links[0]]


MULTINOMIAL = "multinomial"
FAMILIES = {
    family.key: family
    for family in (
        Family("binomial", "binomial", "yes or no", families.Binomial(), _FOR_CHANCES),
        Family("quasi_binomial", "quasi-binomial", "shares", families.Binomial(), _any(_FOR_CHANCES), True),
        Family("poisson", "Poisson", "counts", families.Poisson(), _FOR_COUNTS),
        Family("negative_binomial", "negative binomial", "spread counts", families.NegativeBinomial(1), _FOR_COUNTS),
        Family("quasi_poisson", "quasi-Poisson", "spread counts", families.Poisson(), _any(_FOR_COUNTS), True),
        Family("gamma", "gamma", "amounts", families.Gamma(), _any(_FOR_AMOUNTS), True),
        Family("exponential", "exponential", "waiting times", families.Gamma(exponential=True), _FOR_AMOUNTS),
        Family(
            "inverse_gaussian",
            "inverse Gaussian",
            "amounts",
            families.InverseGaussian(),
            _any(("inverse_square", *_FOR_AMOUNTS)),
            True,
        ),
        Family("gaussian", "Gaussian", "any number", families.Gaussian(), _any(("identity", "log")), True),
    )
}


def proposed(outcome: Variable, has_trials: bool, has_exposure: bool) -> tuple[str, str]:
    """A family's key, and the reason, to follow the outcome's name."""
    if has_trials:
        return "binomial", "counts successes out of a number of trials"
    if outcome.is_category:
        levels = len(outcome.codes)
        return (MULTINOMIAL, f"has {words.whole(levels)} categories") if levels > 2 else ("binomial", "has two values")
    low, high = outcome.extent
    whole = bool(np.all(outcome.values == np.rint(outcome.values)))
    if has_exposure and low >= 0:
        return (
            ("poisson", "is counted over an exposure") if whole else ("quasi_poisson", "has an exposure, and fractions")
        )
    if low < 0:
        return "gaussian", "has negative values"
    if whole:
        return ("binomial", "is always 0 or 1") if high <= 1 else ("poisson", "holds whole numbers, none negative")
    if high <= 1:
        return "quasi_binomial", "holds shares from 0 to 1"
    return ("gamma", "holds amounts above zero") if low > 0 else ("quasi_poisson", "holds amounts that can be zero")

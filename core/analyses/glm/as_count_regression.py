"""The generalized linear model, for a count."""

from typing import Annotated

from core.analyses import glm
from core.analyses.glm.options import GlmOptions, family_field, outcome_field
from core.options.fields import NUMBERS


class CountOptions(GlmOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, outcome_field("How many times something happened.", NUMBERS)] = None
    family: Annotated[
        str | None,
        family_field(None, "poisson", "negative_binomial", "quasi_poisson", unset="Poisson, widened if overdispersed"),
    ] = None

    @property
    def assumed_family(self) -> str:
        return self.family or "poisson"


ANALYSIS = glm.asked_as(
    "count_regression",
    "Explain a count",
    "Poisson regression, log-linear model",
    "rate, rate ratio, incidence, negative binomial, overdispersion, offset",
    12,
    CountOptions,
    {"outcome": "count", "terms": ["x", "group"], "exposure": "z", "family": "negative_binomial"},
)

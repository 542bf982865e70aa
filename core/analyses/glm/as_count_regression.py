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
    implied_family = "poisson"


ANALYSIS = glm.asked_as(
    key="count_regression",
    question="Explain a count",
    method="Poisson regression, log-linear model",
    other_names="rate, rate ratio, incidence, negative binomial, overdispersion, offset",
    place=12,
    options=CountOptions,
    sample={"outcome": "count", "terms": ["x", "group"], "exposure": "z", "family": "negative_binomial"},
)

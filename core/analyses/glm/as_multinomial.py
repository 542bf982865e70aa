"""The generalized linear model, for a choice among categories."""

from typing import Annotated

from core.analyses import glm
from core.analyses.glm.options import GlmOptions, family_field, outcome_field
from core.options.fields import CATEGORIES


class MultinomialOptions(GlmOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, outcome_field("The category that each row falls in.", CATEGORIES)] = None
    family: Annotated[str | None, family_field("multinomial", "binomial")] = "multinomial"


ANALYSIS = glm.asked_as(
    "multinomial",
    "Explain a choice among categories",
    "multinomial regression",
    "nominal, several outcomes, polytomous, classify",
    14,
    MultinomialOptions,
    {"outcome": "group", "terms": ["x", "arm"]},
)

"""The generalized linear model, for a choice among categories."""

from typing import Annotated

from core.analyses import glm
from core.analyses.glm.options import GlmOptions, family_field, outcome_field
from core.options.fields import CATEGORIES


class MultinomialOptions(GlmOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, outcome_field("The category that each row falls in.", CATEGORIES)] = None
    family: Annotated[str | None, family_field("multinomial", "binomial")] = "multinomial"


ANALYSIS = glm.asked_as(
    key="multinomial",
    question="Explain a choice among categories",
    method="multinomial regression",
    other_names="nominal, several outcomes, polytomous, classify",
    place=14,
    options=MultinomialOptions,
    sample={"outcome": "group", "terms": ["x", "arm"]},
)

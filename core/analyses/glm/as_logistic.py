"""The generalized linear model, for a yes/no outcome."""

from typing import Annotated

from core.analyses import glm
from core.analyses.glm.options import GlmOptions, family_field, outcome_field


class LogisticOptions(GlmOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, outcome_field("A yes or no, a 0 or 1, or a number of successes out of trials.")] = (
        None
    )
    family: Annotated[
        str | None,
        family_field(None, "binomial", "quasi_binomial", "multinomial", unset="Binomial, widened if overdispersed"),
    ] = None
    implied_family = "binomial"


ANALYSIS = glm.asked_as(
    key="logistic",
    question="Explain a yes/no outcome",
    method="logistic regression",
    other_names="odds, odds ratio, logit, probit, binary, chance, risk, probability, ROC, AUC, classify, dose response",
    place=10,
    options=LogisticOptions,
    sample={"outcome": "arm", "terms": ["x", "group"], "means": ["group"]},
)

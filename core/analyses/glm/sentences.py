"""The smaller print under a generalized linear model's findings."""

import math

import numpy as np

from core import words
from core.analyses.glm.options import AnyGlm, Glm
from core.inference.effects.sentences import (
    closing_sentences,
)
from core.results.table import Table


def context(fit: AnyGlm, model: str, more: list[str], comparison: Table | None) -> tuple[str, ...]:
    caveats = []
    if fit.optimum.status == "separated":
        caveats = [
            f"In some rows the model can tell {fit.options.outcome} for certain, so not every effect has a size "
            "that the data can fix."
        ]
    elif fit.converged and fit.optimum.at_boundary:
        caveats = ["The best fit lies at the edge of what its link allows, so no sound intervals can be given."]
    return (*caveats, f"This is {model}.", *(*more, *closing_sentences(comparison)) * bool(fit.predictors))


def explained(fit: AnyGlm) -> tuple[str, ...]:
    if not (fit.predictors and np.isfinite(fit.explained)):
        return ()
    cases = f" ({words.number(fit.cases)} cases)" * (fit.cases != fit.design.cases)
    share = words.percent(round(fit.explained, 6))
    return (f"Across {fit.design.size_in_words}{cases}, the model accounts for {share} of the deviance, or misfit.",)


def model_name(fit: Glm, reason: str) -> str:
    link, options = fit.model.link, fit.options
    name = f"{'an' if fit.family.name[0] in 'aeiou' else 'a'} {fit.family.name} model with the {link.name} link"
    if fit.family.key == "binomial" and link.key == "logit":
        name = "a logistic regression"
    elif fit.family.key == "poisson" and link.key == "log" and is_table_of_counts(fit):
        name = "a log-linear (Poisson) model"
    name += " by Firth's method" * options.firth + reason
    return name + (f", for the chance {fit.scale.noun}" if fit.single_trials else "")


def is_table_of_counts(fit: Glm) -> bool:
    """Whether each row is a different combination of several categories."""
    variables = fit.design.variables.values()
    if len(variables) < 2 or fit.options.exposure or not all(variable.is_category for variable in variables):
        return False
    return fit.design.cases <= math.prod(len(variable.codes) for variable in variables)

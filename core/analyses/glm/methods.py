"""Its part of a report's methods section."""

from collections.abc import Iterator
from typing import cast

from core.analyses.glm.options import Glm
from core.analyses.glm.term_tests import SHAPE_HELD
from core.analysis.settings import Settings
from core.inference.methods import of_comparisons, of_design, of_exposure, of_likelihood_tests, on_terms
from core.inference.regression.sampled import sample_methods
from core.models.families import FAMILIES, MULTINOMIAL


def methods(given: Settings) -> Iterator[str]:
    how = "Firth's penalised likelihood" if given["firth"] else "maximum likelihood"
    # An analysis that is repeated for several groups has no one fit to ask.
    fit, in_force = given.result.fit, given.result.in_force
    family, link_key = (getattr(in_force, name, given[name]) for name in ("family", "link"))
    model = "A multinomial logistic regression" if family == MULTINOMIAL else "A generalized linear model"
    detail, how = "", "maximum pseudo-likelihood" if fit and fit.design.data.sampling_weights is not None else how
    if family in FAMILIES:
        chosen, link = FAMILIES[family], FAMILIES[family].link(link_key)
        model = "A logistic regression" if (family, link.key) == ("binomial", "logit") else model
        how = "quasi-likelihood" if chosen.quasi else how
        detail = f", with the {chosen.name} family and the {link.name} link"
    yield f"{model} of {given['outcome']}{on_terms(given)} was fitted by {how}{detail}."
    # Pooled imputations all model the event that the first does.
    if fit and fit.outcome_kind == "yes_no" and (glm := cast(Glm, getattr(fit, "first", fit))).single_trials:
        yield f"The event modelled was “{given['event'] or glm.observed.labels[0]}”."
    yield from given.said(
        trials="The outcome was counted out of {}.",
        failures="The outcome counted successes, and {} the failures.",
        baseline="The baseline category was “{}”.",
    )
    yield from of_exposure(given)
    yield from of_design(given)
    yield from sample_methods(given, fit.design if fit else None)
    if family != given["family"] and family in ("quasi_poisson", "quasi_binomial"):
        yield "The dispersion was estimated from Pearson's χ², and the errors and tests were scaled by it."
    if given["terms"] and not (fit and (fit.design.sample or fit.design.serial)):
        yield of_likelihood_tests(given, "Coefficients")
        if family == "negative_binomial" and not given.imputed:
            yield SHAPE_HELD
    yield from of_comparisons(given)

"""Its part of a report's methods section."""

from collections.abc import Iterator
from typing import cast

from core.analyses.mixed.errors import in_words
from core.analyses.mixed.generalized.tables import how_fitted
from core.analyses.mixed.options import GAUSSIAN
from core.analysis.settings import Settings
from core.inference.methods import TEST_TYPES, of_comparisons, of_design, of_exposure, of_likelihood_tests, on_terms
from core.models.correlated import Errors
from core.models.families import FAMILIES
from core.models.generalized_mixed import GlmmFit


def methods(given: Settings) -> Iterator[str]:
    if (family := getattr(given.result.in_force, "family", given["family"])) not in (None, GAUSSIAN):
        yield from _generalized(given, family)
        return
    how = "restricted maximum likelihood (REML)" if given["method"] == "reml" else "maximum likelihood"
    outcome = given["outcome"] or f"the repeated measures {given.text('occasions')}"
    groups = f"with {given.text('random')}" if given["random"] else ""
    groups = "with all rows taken as independent" if given["independent"] and not groups else groups
    yield f"A linear mixed model of {outcome}{on_terms(given)} was fitted by {how}{f', {groups}' * bool(groups)}."
    if (given["errors"] or "independent") != "independent" or given["spread_by"]:
        yield in_words(Errors(given["errors"] or "independent", given["visit"], given["spread_by"]))
    yield from of_design(given)
    if given["terms"] or given["occasions"]:
        also = ", and by likelihood-ratio tests" * given["likelihood_tests"]
        terms = (
            f"Terms were assessed by {TEST_TYPES[given['ss']]} F tests with Satterthwaite's degrees of freedom{also}."
        )
        yield terms if given.reports("anova") else "Tests used Satterthwaite's degrees of freedom."
    yield from of_comparisons(given)


def _generalized(given: Settings, family: str) -> Iterator[str]:
    # An analysis that is repeated for several groups has no one fit to ask.
    fit, own = cast(GlmmFit | None, given.result.fit), FAMILIES[family]
    yield (
        f"A generalized linear mixed model of {given['outcome']}{on_terms(given)}, with the {own.name} family, the "
        f"{own.links[0]} link and {given.text('random')}, was fitted by maximum likelihood"
        f"{f', using {how_fitted(fit)}' if fit else ''}."
    )
    if fit and fit.plain.single_trials:
        yield f"The event modelled was “{fit.plain.observed.labels[0]}”."
    yield from given.said(
        trials="The outcome was counted out of {}.",
        failures="The outcome counted successes, and {} the failures.",
    )
    yield from of_exposure(given)
    if fit and fit.options.row_effects:
        yield "Overdispersion was allowed for by an observation-level random effect."
    yield from of_design(given)
    if given["terms"]:
        small = " Tests used between-within degrees of freedom." * given["small_sample"]
        yield of_likelihood_tests(given, "Coefficients") + small
    yield "Estimates are conditional on the random effects, except those said to be averaged over them."
    if given["population_average"]:
        yield (
            "Population-average effects were estimated by generalized estimating equations, with an exchangeable "
            "working correlation and Mancl and DeRouen's bias-reduced errors."
        )
    yield from of_comparisons(given)

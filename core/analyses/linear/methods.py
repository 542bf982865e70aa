"""Its part of a report's methods section."""

from collections.abc import Iterator

from core.analysis.settings import Settings
from core.inference.methods import TEST_TYPES, adjusted_by, of_comparisons, of_design, on_terms
from core.inference.regression.sampled import sample_methods

_LOGARITHMS = {"is_ln": "a natural logarithm", "is_log10": "a logarithm to base 10", "is_log2": "a logarithm to base 2"}


def methods(given: Settings, model: str = "A linear regression") -> Iterator[str]:
    outcome = "the natural logarithm of " * (given["log"] == "take") + given["outcome"]
    design = given.result.fit.design if given.result.fit else None
    is_sampled = bool(design and design.sample)
    kind = "weighted" if given["weights"] or (is_sampled and not given["clusters"]) else "ordinary"
    yield f"{model} of {outcome}{on_terms(given)} was fitted by {kind} least squares."
    if given["log"] in _LOGARITHMS:
        yield f"The outcome was already {_LOGARITHMS[given['log']]}."
    yield from of_design(given)
    yield from sample_methods(given, design)
    if given["robust"] and not is_sampled:
        yield "Standard errors were heteroscedasticity-consistent (HC3)."
    if given.imputed:
        given.skip("ss", "adjust_coefficients")
        yield from of_comparisons(given)
        return
    if given["terms"] and not is_sampled and (kind := TEST_TYPES[given["ss"]]) and given.reports("anova"):
        yield f"Terms were assessed by {kind} F tests."
    if (adjustment := given["adjust_coefficients"]) != "none":
        yield f"The coefficients' p-values were {adjusted_by(adjustment)}."
    yield from of_comparisons(given)

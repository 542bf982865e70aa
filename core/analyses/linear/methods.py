"""Its part of a report's methods section."""

from collections.abc import Iterator

from core.analysis.settings import Settings
from core.inference.methods import TEST_TYPES, adjusted_by, of_comparisons, of_design, on_terms

_LOGARITHMS = {"is_ln": "a natural logarithm", "is_log10": "a logarithm to base 10", "is_log2": "a logarithm to base 2"}


def methods(given: Settings, model: str = "A linear regression") -> Iterator[str]:
    outcome = "the natural logarithm of " * (given["log"] == "take") + given["outcome"]
    kind = "weighted" if given["weights"] else "ordinary"
    yield f"{model} of {outcome}{on_terms(given)} was fitted by {kind} least squares."
    if given["log"] in _LOGARITHMS:
        yield f"The outcome was already {_LOGARITHMS[given['log']]}."
    yield from of_design(given)
    yield from given.said(robust="Standard errors were heteroscedasticity-consistent (HC3).")
    if given["terms"]:
        yield f"Terms were assessed by {TEST_TYPES[given['ss']]} F tests."
    if (adjustment := given["adjust_coefficients"]) != "none":
        yield f"The coefficients' p-values were {adjusted_by(adjustment)}."
    yield from of_comparisons(given)

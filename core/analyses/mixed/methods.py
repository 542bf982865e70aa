"""Its part of a report's methods section."""

from collections.abc import Iterator

from core.analysis.settings import Settings
from core.inference.methods import TEST_TYPES, of_comparisons, of_design, on_terms


def methods(given: Settings) -> Iterator[str]:
    how = "restricted maximum likelihood (REML)" if given["method"] == "reml" else "maximum likelihood"
    outcome = given["outcome"] or f"the repeated measures {given.text('occasions')}"
    groups = f"with {given.text('random')}" if given["random"] else ""
    groups = "with all rows taken as independent" if given["independent"] and not groups else groups
    yield f"A linear mixed model of {outcome}{on_terms(given)} was fitted by {how}{f', {groups}' * bool(groups)}."
    yield from of_design(given)
    if given["terms"] or given["occasions"]:
        also = ", and by likelihood-ratio tests" * given["likelihood_tests"]
        yield f"Terms were assessed by {TEST_TYPES[given['ss']]} F tests with Satterthwaite's degrees of freedom{also}."
    yield from of_comparisons(given)

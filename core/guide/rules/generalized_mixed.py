"""Mixed models for a yes or no, a share or a count that was recorded several times on each unit."""

from dataclasses import replace

from core import words
from core.guide.models import Problem, mixed_models
from core.guide.question import Suggestion

_FEWEST_UNITS = 5
_FAMILIES = {"logistic": "binomial", "count_regression": "negative_binomial"}


def models(problem: Problem, found: list[Suggestion]) -> list[Suggestion]:
    repeats, plain = problem.repeats, found[0] if found else None
    if not (repeats and plain and plain.analysis in _FAMILIES) or repeats.subject.distinct < _FEWEST_UNITS:
        return found
    if repeats.values_each(problem.outcome.name) <= 1:
        return found
    options = {name: value for name, value in plain.options.items() if name != "clusters"}
    options |= {"family": _FAMILIES[plain.analysis], "random": mixed_models(problem, repeats)[-1].options["random"]}
    own = replace(plain, analysis="mixed", options=options, reason=f"{plain.reason} Each gets a level of its own.")
    reason = f"For the effect on everyone together, and not within one {words.quoted(repeats.subject.name)}."
    return [own, replace(plain, title="The population average", reason=reason), *found[1:]]

"""One sentence to lead a model of several columns, whose own sentences are dense with numbers."""

import numpy as np

from core import words
from core.analyses.glm.options import Glm
from core.design.variable import Variable

_MOST_NAMED = 4


def gist(fit: Glm) -> list[str]:
    """By Wald's tests, as the intervals that follow are."""
    design = fit.design
    if len(fit.predictors) < 2 or fit.optimum.status != "converged" or fit.optimum.at_boundary or not design.intercept:
        return []
    clear: dict[str, list[str]] = {}
    unclear, unit = [], np.eye(design.width)
    for variable in fit.predictors:
        terms = [term for term in design.terms if variable.name in term]
        columns = np.concatenate([design.term_columns[term] for term in terms])
        if np.isnan(p := fit.joint_test(unit[columns])[2]):
            return []
        if p < 1 - fit.options.confidence:
            verb, what = _change(fit, variable, terms == [(variable.name,)] and len(columns) == 1)
            clear.setdefault(verb, []).append(what)
        else:
            unclear.append(variable.column.noun)
    subject, rest = f"{fit.scale.average} {fit.scale.noun}", words.listing(unclear, "or", _MOST_NAMED)
    if not clear:
        return [f"The data leave open whether the {subject} differs with {rest}."]
    clauses = words.listing([f"{verb} {words.listing(names, most=_MOST_NAMED)}" for verb, names in clear.items()])
    left = f" The data leave open whether it differs with {rest}." * bool(unclear)
    return [f"With the other columns held equal, the {subject} {clauses}.{left}"]


def _change(fit: Glm, variable: Variable, one_way: bool) -> tuple[str, str]:
    noun = variable.column.noun
    if not one_way:
        return "differs with", noun
    values = variable.model_codes if variable.is_category else np.array(variable.extent)
    first, second = fit.linear_predictor(fit.design.typical_frame(2, {variable.name: values}), 2).value
    higher = (second > first) != fit.model.link.key.startswith("inverse")
    if variable.is_category:
        return f"is {'higher' if higher else 'lower'} where", f"{noun} is {variable.column.spoken(values[1])}"
    return f"{'rises' if higher else 'falls'} with", noun

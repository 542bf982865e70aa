"""Coefficients as odds, rate or hazard ratios."""

import msgspec
import numpy as np

from core import words
from core.design.design import Design
from core.inference.effects.comparisons import natural_step
from core.inference.effects.sentences import each_step
from core.inference.regression.tables import Columns, coding_note, estimate_columns, interval_columns
from core.models.base import Model
from core.results.table import Heading, Table
from core.stats.estimates import Estimates

_MOST_STEPS, _WILDEST = 6, 1e9


def with_ratios(found: Estimates, name: str, confidence: float, about: str) -> Columns:
    """The ratios and p come first, since they are what is read, and then the estimates that they come from."""
    with np.errstate(over="ignore"):
        ratio, low, high = map(np.exp, (found.value, *found.interval(confidence)))
    meaning = "The factor for one more of this term, the rest fixed; 1 is no difference."
    *estimates, p = estimate_columns(found, confidence, about)
    ends = interval_columns(low, high, confidence, "ratio_ci", style="loose")
    return [(Heading("ratio", name, meaning, "loose"), ratio), *ends, p, *estimates]


def step_ratios(fit: Model, found: Estimates, confidence: float) -> list[str]:
    """For the numbers of which one unit is too small or too large a step for its ratio to be read."""
    design, lines = fit.design, []
    for variable in fit.predictors:
        terms = [term for term in design.terms if variable.name in term]
        if variable.is_category or terms != [(variable.name,)] or design.is_curved(variable.name):
            continue
        if (step := np.log(2) if variable.basis else natural_step(variable)) == 1:
            continue
        (place,) = design.term_columns[terms[0]]
        with np.errstate(over="ignore"):
            ratio, low, high = (np.exp(step * each[place]) for each in (found.value, *found.interval(confidence)))
        if not np.isnan(low):
            size, interval = words.ratio_with_interval(ratio, low, high, confidence)
            lines.append(f"{each_step(variable).removeprefix('for ')}, {size} ({interval})")
    return lines


def steps_note(name: str, lines: list[str]) -> str:
    return f" {name}s are for one unit. For a more telling step: {'; '.join(lines[:_MOST_STEPS])}." * bool(lines)


def ratio_table(fit: Model, confidence: float, note: str = "", first: int = 0) -> Table:
    """The coefficients of a model of one equation, from the `first` on. Any ratios lead."""
    equation = fit.equations[0]
    scale, each = equation.scale, equation.coefficients.each
    about = f"The change{f' on the {scale.line} scale' * bool(scale.line)} for one more of this term, the rest fixed."
    found = Estimates(each.value[first:], each.se[first:], each.df)
    note, columns = (
        f"{note} {coding_note(fit)}".strip() + equation.errors_note,
        estimate_columns(found, confidence, about),
    )
    if scale.ratio:
        columns = with_ratios(found, scale.ratio, confidence, about)
        note += steps_note(scale.ratio, step_ratios(fit, each, confidence))
    names = fit.design.names[first:]
    table = Table.of("coefficients", "Coefficients", "Term", names, columns, note=note.strip(), unfolded=True)
    return without_far_intercept(table, fit.design) if scale.ratio and not first else table


def without_far_intercept(table: Table, design: Design) -> Table:
    """Blanks an intercept's ratio that is astronomical because it is for, say, the year 0."""
    numbers = (each for each in design.variables.values() if not each.is_category)
    far = [each.column.noun for each in numbers if not each.extent[0] <= 0 <= each.extent[1]]
    places = [i for i, each in enumerate(table.headings) if each.key in ("ratio", "ratio_ci_low", "ratio_ci_high")]
    if not (design.intercept and far) or table.value(table.row_keys[0], "se") is None:
        return table
    if all(isinstance(cell := table.columns[i][0], float) and 1 / _WILDEST < cell < _WILDEST for i in places):
        return table
    columns = tuple((None, *own[1:]) if i in places else own for i, own in enumerate(table.columns))
    note = f"The intercept has no ratio, since it is for values of {words.listing(far, most=3)} outside the data."
    return msgspec.structs.replace(table, columns=columns, note=f"{table.note} {note}".strip())

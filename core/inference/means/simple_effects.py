"""Where two columns interact: the effect of each at every level, or at chosen values, of the other."""

from itertools import islice

import numpy as np

from core.design.variable import Variable
from core.inference.effects.moderation import moderation_tables
from core.inference.regression.tables import DEGREES, F_RATIO, P_VALUE, estimate_columns
from core.models.equation import Equation
from core.results.table import Table
from core.task import Task

_MOST_LINES = 200
_NOTE = "Each is averaged over the model's other columns. The p-values are not adjusted for their number."


def simple_effect_tables(fit: Equation, confidence: float, task: Task) -> list[Table]:
    design = fit.design
    wanted = (
        (variable, design.variables[name], setting)
        for variable in fit.predictors
        for name in design.partners(variable.name)
        for setting in design.settings(name)
    )
    slopes, tests = {}, {}
    for variable, partner, setting in islice(wanted, _MOST_LINES):
        task.check()
        spoken = partner.column.spoken(setting)
        name = (
            f"{variable.name}|{partner.name}|{spoken}",
            f"{variable.column.noun}, when {partner.column.noun} is {spoken}",
        )
        values = (
            variable.codes if variable.is_category else variable.typical + np.array([-0.5, 0.5]) * _step(fit, variable)
        )
        rows = design.averaged_rows({variable.name: values, partner.name: np.full(len(values), setting)}, len(values))
        if variable.is_category:
            tests[name] = fit.joint_test(rows[1:] - rows[0])
        else:
            slopes[name] = (rows[1] - rows[0]) / (values[1] - values[0])
    note = _NOTE + f" Only the first {_MOST_LINES} are given." * (next(wanted, None) is not None)
    note += " They are on the scale of the coefficients."
    tables = []
    if tests:
        columns = zip((F_RATIO, DEGREES, P_VALUE), zip(*tests.values(), strict=True), strict=True)
        tables.append(
            Table.of(
                "simple_effects",
                "Differences between levels, by the other column",
                "Effect of",
                tests,
                columns,
                note=note,
            )
        )
    if slopes:
        found = fit.estimate(np.array(list(slopes.values())), strict=True)
        about = "The change in the outcome for one more of this number; for a curve, at its mean."
        tables.append(
            Table.of(
                "slopes",
                "Slopes, by the other column",
                "Slope of",
                slopes,
                estimate_columns(found, confidence, about),
                note=note,
            )
        )
    return [*tables, *moderation_tables(fit, confidence)]


def _step(fit: Equation, variable: Variable) -> float:
    """A central difference is exact up to a square, and for higher powers needs to be narrow."""
    is_exact = fit.design.highest_power(variable.name) < 3 and not variable.basis
    return (variable.spread or 1) * (1 if is_exact else 1e-4)

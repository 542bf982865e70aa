"""For a bend along one dose or time, a curve with a name says more than a spline."""

from dataclasses import replace

import msgspec

from core.analysis import Context, analysis_named
from core.errors import UserError
from core.inference.checks.curvature import ADD_THE_CURVE
from core.inference.curves.usual_x import usual_x
from core.models.linear import LinearFit
from core.results.notice import AddAnalysis, Notice

_MOST_ROWS = 5000


def with_named_curve(notice: Notice, fit: LinearFit, context: Context) -> Notice:
    """It becomes “Add the curve” only if it raises no warning of its own."""
    design = fit.design
    numbers = [each for each in fit.predictors if not each.is_category]
    groups = [each.name for each in fit.predictors if each.is_category]
    is_plain = len(numbers) == 1 and len(groups) < 2 and not (fit.weights or design.sample or fit.scale.log_base)
    if (notice.code, notice.level) != ("nonlinear", "warning") or not is_plain or len(design.rows) > _MOST_ROWS:
        return notice
    if not usual_x(numbers[0].column, numbers[0].values):
        return notice
    curve, options = analysis_named("curve"), {"outcome": fit.outcome.name, "x": numbers[0].name}
    options |= {"group": groups[0]} if groups else {}
    try:
        found = curve.run(curve.options.from_recipe(options), replace(context, task=context.task.part(0.95, 0.95)))
    except UserError:
        return notice
    if any(each.level == "warning" and each.code != "rows_dropped" for each in found.findings.notices):
        return notice
    others = (
        msgspec.structs.replace(each, label="Use a log or a spline") if each.label == ADD_THE_CURVE else each
        for each in notice.remedies
    )
    return msgspec.structs.replace(
        notice, remedies=(AddAnalysis(ADD_THE_CURVE, "curve", options, instead=True), *others)
    )

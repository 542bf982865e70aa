"""Errors that differ in spread, or are correlated within a unit."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from core import words
from core.analyses.mixed.options import MixedOptions
from core.data.dataset import Dataset
from core.errors import UserError
from core.inference.means.script import means_script
from core.inference.regression.formula import ModelCode, r_variable
from core.models.correlated import CorrelatedFit, Errors
from core.results.table import Heading, Table
from core.scripting.script import Fitting, Script
from core.scripting.values import Code


def errors_of(options: MixedOptions, data: Dataset) -> Errors | None:
    own = options.in_force()
    if not own.has_pattern:
        return None
    if own.weights or data.frequencies is not None:
        raise UserError("A pattern of errors cannot be combined with weights. Turn off the one or the other.")
    if own.predict:
        raise UserError(
            "A pattern of errors gives no predictions for named rows. Clear “Predict for”, or use “What if”."
        )
    return Errors(own.errors, own.visit, own.spread_by)


def in_words(errors: Errors) -> str:
    pattern = {"ar1": "first-order autoregressive", "unstructured": "unstructured in their covariance"}.get(errors.kind)
    parts = [f"were {pattern} over {errors.visit}" * bool(pattern)]
    parts.append(f"had a separate variance for each {errors.spread_by}" * bool(errors.spread_by))
    return f"Errors {words.listing([part for part in parts if part])}."


def error_tables(fit: CorrelatedFit) -> Iterator[Table]:
    errors, own = fit.error_model, fit.own
    visits, is_free = errors.visits(fit.design).labels, errors.kind == "unstructured"
    if len(own.sds) > 1:
        labels, by = (visits, errors.visit) if is_free else (errors.spreads(fit.design).labels, errors.spread_by)
        heading = Heading("sd", "SD", "How far a row typically is from its fitted value.", "loose")
        yield Table.of(
            "error_spreads",
            "Spread of the errors",
            by or "",
            zip(labels, labels, strict=True),
            [(heading, fit.unit * own.sds)],
        )
    if errors.visit and len(visits) > 1:
        between = own.structure.between_visits(own.theta)
        between = between / np.sqrt(np.outer(np.diag(between), np.diag(between)))
        pairs = list(combinations(range(len(visits)), 2)) if is_free else [(0, 1)]
        rows = [(f"{visits[i]}|{visits[j]}", f"{visits[i]} and {visits[j]}") for i, j in pairs]
        heading = Heading("r", "r", "How alike one unit's errors are at the two visits.", "ratio")
        rows, columns = (
            rows if is_free else [("lag1", "Neighbouring visits")],
            [(heading, [between[at] for at in pairs])],
        )
        yield Table.of("error_correlations", "Correlation of the errors", "Between", rows, columns)


def nlme_script(options: MixedOptions, errors: Errors, code: ModelCode, setup: tuple[str, ...]) -> Script:
    """nlme takes formulas apart as text, so every column that is not a term gets a plain name."""
    lines, parts = list(setup), []
    counted = sorted(
        options.random,
        key=lambda term: len(np.unique([code.data[name].values[code.design.rows] for name in term.group], axis=1).T),
    )
    for place, term in enumerate(counted, 1):
        lines.append(
            f"data$group_{place} <- with(data, interaction({', '.join(map(r_variable, term.group))}, drop = TRUE))"
        )
        effects = " + ".join([str(int(term.has_level)), *map(r_variable, term.slopes)])
        parts.append(f"group_{place} = nlme::{'pdLogChol' if term.correlated else 'pdDiag'}(~ {effects})")
    nesting, is_free = "/".join(f"group_{place + 1}" for place in range(len(parts))), errors.kind == "unstructured"
    given = [code.r_formula(r_variable(options.outcome or "")), "data", f'method = "{options.method.upper()}"']
    if kept := parts[: len(parts) - is_free]:
        given.append(f"random = list({', '.join(kept)})")
    if errors.visit:
        lines.append(f"data$visit_number <- with(data, as.integer(factor({r_variable(errors.visit)})))")
        given.append(f"correlation = nlme::{'corSymm' if is_free else 'corAR1'}(form = ~ visit_number | {nesting})")
    if spread := errors.visit if is_free else errors.spread_by:
        lines.append(f"data$spread_level <- with(data, factor({r_variable(spread)}))")
        given.append("weights = nlme::varIdent(form = ~ 1 | spread_level)")
    given.append('control = list(opt = "nlminb", maxIter = 500, msMaxIter = 500)')
    only_r = ("# statsmodels has no patterns of errors: the R script gives this model.",)
    predicted = f"predict(model, {{}}{', level = 0' * bool(kept)})"
    fitting = Fitting(
        Script(tuple(lines), only_r),
        f"nlme::{'lme' if kept else 'gls'}(" + ",\n  ".join(given) + ")",
        predictions=Script((f"cbind(fit = {predicted.format('new')})",), ()),
        held_out=Code(predicted.format("every[held, ]"), ""),
    )
    report = (
        "# nlme counts the degrees of freedom more roughly, so its p-values differ.",
        "summary(model)",
        "coef(summary(model))",
    )
    means = means_script(
        options,
        code.design,
        options.confidence,
        ', data = data, mode = "asymptotic"' if kept else ', data = data, mode = "df.error"',
    )
    return fitting.reported(Script((*report, *means.r), ()))

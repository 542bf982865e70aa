"""Gathers what a generalized linear model has to show, apart from what depends on the threshold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import msgspec
import numpy as np
from scipy import special

from core import words
from core.analyses.glm import checks, sentences, tables
from core.analyses.glm.classifying import Classifier, ranking_of
from core.analyses.glm.options import RESIDUALS, Glm
from core.analyses.glm.settling import edge_notice, event_checks, separating, settling
from core.analyses.glm.setup import GlmSetup
from core.analyses.glm.term_tests import comparison_table, term_table, with_shape_note
from core.analysis import Context
from core.analysis.result import Result
from core.arrays import Floats
from core.inference.checks.collinearity import redundancy_notices
from core.inference.checks.residual_plots import ResidualPlots
from core.inference.checks.residuals import perfect_fit
from core.inference.checks.reversal import reversal_notices
from core.inference.effects.plots import EffectPlots, coefficient_offers
from core.inference.effects.surface import surface_offers
from core.inference.headline import answer_of
from core.inference.means.adjusted import adjusted_means
from core.inference.means.report import MeansReport
from core.inference.means.simple_effects import simple_effect_tables
from core.inference.regression.saved import RowValues, column_offers, influence_values
from core.inference.regression.tables import AUC, correlation_tables, influence_table
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice
from core.results.plot import PlotSpec
from core.stats.glm.classification import RocCurve
from core.stats.linear.influence import Influence
from core.task import Task


@dataclass(frozen=True, eq=False)
class Report:
    fit: Glm
    result: Result
    ranking: RocCurve | None

    def at(self, threshold: float) -> Result:
        """For a yes/no outcome, the result holds on to this report."""
        if self.ranking is None:
            return self.result
        classifier = Classifier(
            self.ranking,
            self.fit.observed.labels,
            threshold,
            None if self.fit.robust else self.fit.options.confidence,
        )
        shown = list(self.result.findings.tables)
        shown.insert([table.key for table in shown].index("fit"), classifier.table())
        findings = msgspec.structs.replace(self.result.findings, tables=tuple(shown))
        own = [replace(offer, build=partial(self._holding, offer.build)) for offer in classifier.offers()]
        effects = [offer for offer in self.result.plots if offer.panel == 0]
        rest = [offer for offer in self.result.plots if offer.panel]
        return replace(self.result, findings=findings, plots=(*effects, *own, *rest))

    def _holding(self, build: Callable[[Task], PlotSpec], task: Task) -> PlotSpec:
        return build(task)


def report_of(fit: Glm, setup: GlmSetup, context: Context, task: Task) -> Report:
    rows, reason = setup.rows, setup.reason
    options, design, confidence = fit.options, fit.design, fit.options.confidence
    means = adjusted_means(fit, options, fit.scale, confidence, rows.excluded, task) if fit.converged else MeansReport()
    ranking = ranking_of(fit) if fit.of_chances and fit.converged and fit.predictors else None
    comparison = None if options.compare_with is None else comparison_table(fit, task.part(0, 0.2))

    shown = [tables.prediction_table(fit)] if options.predict else []
    shown += [*means.tables, tables.coefficients(fit), *filter(None, [comparison])]
    goodness = [] if fit.robust else tables.goodness_columns(fit)
    shown.append(tables.fit_table(fit, [*goodness, *([(AUC, ranking.auc)] if ranking else [])], task))
    if design.terms:
        shown.append(term_table(fit, task.part(0.2, 0.8)))
    notices = [settling(fit, partial(separating, fit), fit.rows.certain)]
    if fit.optimum.at_boundary:
        notices = [*(notice for notice in notices if notice.level != "passed"), edge_notice(fit)]
    answer = answer_of(fit, options, shown, replace(means, sentences=()) if fit.optimum.at_boundary else means)
    plots = [*answer.plots(EffectPlots(fit, rows.excluded, confidence, stems=False).offers(answer.view), means)]
    saved: list[RowValues] = []
    overlap = fit.problem.basis
    if fit.converged:
        shown += [
            *(tables.dose_tables(fit) if fit.of_chances else ()),
            *simple_effect_tables(fit, confidence, task),
        ]
        plots += coefficient_offers(fit, confidence)
        name = (
            fit.outcome.column.name
            if fit.single_trials
            else f"Fitted {fit.outcome.column.noun if fit.of_chances else options.outcome}"
        )
        saved.append(
            ("fitted", "Predicted chances" if fit.of_chances else "Fitted values", name, lambda: fit.rows.mean)
        )
        notices += [_widened(fit)] if fit.options.family != setup.options.family else checks.spread_checks(fit)
        notices += event_checks(fit)
    if fit.converged and not fit.dispersion:
        notices.append(perfect_fit(fit))
    elif fit.deviance > 0 and fit.df and fit.optimum.status == "converged":
        influence = fit.rows.influence(design.matrix, fit.dispersion, task.part(0.8, 0.93))
        residuals = _residuals(fit, context.seed)
        # Rows at the edge have next to infinite weight, which would set off every check that uses the weights.
        if not fit.optimum.at_boundary:
            overlap = influence.solution
            notices += reversal_notices(fit, fit.problem.basis, confidence, task.part(0.93, 0.93))
            notices = checks.glm_checks(fit, influence, notices, task.part(0.93, 1))
        shown += [] if design.sample else [influence_table(design, influence, [(tables.PEARSON, fit.rows.pearson)])]
        shown += correlation_tables(fit)
        plots += _residual_plots(fit, influence, residuals)
        saved += [
            (key, f"{RESIDUALS[key]} residuals", f"{RESIDUALS[key]} residual", own) for key, own in residuals.items()
        ]
        name = "Standardised Pearson residual"
        saved += [
            ("standardized", f"{name}s", name, lambda: fit.rows.pearson / np.sqrt(fit.dispersion * influence.room))
        ]
        saved += influence_values(influence)
        plots += surface_offers(fit)
    findings = Findings(
        sentences=(),
        context=sentences.context(fit, sentences.model_name(fit, reason), _quality(fit, ranking), comparison),
        detail=sentences.explained(fit),
        notices=(
            *notices,
            *redundancy_notices(fit, overlap),
            *means.notices,
            *rows.notices,
        ),
        tables=tuple(with_shape_note(fit, table) for table in shown),
    )
    return Report(fit, Result(answer.leading(findings), tuple(plots), column_offers(design, saved), fit), ranking)


def _widened(fit: Glm) -> Notice:
    plain = "binomial" if fit.of_chances else "Poisson"
    text = (
        f"The variance of {words.quoted(fit.options.outcome or '')} around the fit is "
        f"{words.number(fit.dispersion, 2)} "
        f"times what a {plain} model allows (overdispersion). So the intervals are made "
        f"{words.number(np.sqrt(fit.dispersion), 2)} times wider, and the tests allow for it ({fit.family.name})."
    )
    remedies = (ChangeOptions("Use negative binomial", {"family": "negative_binomial"}),) * (not fit.of_chances)
    title = "Intervals allow for extra spread"
    return Notice(code="overdispersed", level="note", title=title, text=text, plot="residuals", remedies=remedies)


def _quality(fit: Glm, ranking: RocCurve | None) -> list[str]:
    if ranking and fit.single_trials:
        return [f"It ranks an event above a non-event {words.percent(ranking.auc)} of the time (AUC)."]
    if tables.tests_goodness(fit):
        p = float(special.chdtrc(fit.df, fit.rows.chi_square))
        verdict = "depart from it by more than chance would explain" if p < 0.05 else "show no clear departure from it"
        return [f"The counts {verdict} (Pearson's goodness of fit, {words.p_statement(p)})."]
    return []


def _residuals(fit: Glm, seed: int) -> dict[str, Callable[[], Floats]]:
    """A quasi family has no distribution, and so no quantiles."""
    kinds = {} if fit.family.quasi else {"quantile": partial(fit.rows.quantile_residuals, fit.dispersion, seed)}
    return {**kinds, "deviance": fit.rows.deviance_residuals, "pearson": lambda: fit.rows.pearson}


def _residual_plots(fit: Glm, influence: Influence, residuals: dict[str, Callable[[], Floats]]) -> list[PlotOffer]:
    kind = fit.options.residuals if fit.options.residuals in residuals else "deviance"
    spread = 1 if kind == "quantile" else np.sqrt(fit.dispersion)
    offset, none = fit.model.seen.offset, np.empty(0)
    fitted = fit.rows.mean if offset is None else fit.response(fit.rows.linear - offset)
    other = (f"{RESIDUALS[kind]} residual", cache(lambda: residuals[kind]() / spread))
    return ResidualPlots(fit, fitted, influence, none.astype(int), none, none, other).offers()

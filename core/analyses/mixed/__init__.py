"""Mixed models. Those of yes or no and of counts are in `generalized`."""

from core import words
from core.analyses.mixed import sentences, tables
from core.analyses.mixed.checks import mixed_checks
from core.analyses.mixed.errors import error_tables, errors_of, in_words
from core.analyses.mixed.generalized.report import generalized_result
from core.analyses.mixed.generalized.setup import Setup
from core.analyses.mixed.likelihood_tests import fixed_test_tables, random_tests_table
from core.analyses.mixed.methods import methods
from core.analyses.mixed.options import WIDE, MixedOptions
from core.analyses.mixed.plots import GroupPlots, LinearResiduals, lines_key
from core.analyses.mixed.predictions import prediction_table
from core.analyses.mixed.saved import effect_values
from core.analyses.mixed.script import script
from core.analyses.mixed.structure import structure_notices, usable
from core.analyses.mixed.term_tests import anova_table
from core.analyses.mixed.wide import stacking_offer
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.design.design import Design
from core.design.model_rows import model_rows
from core.errors import Incomplete
from core.inference.checks.collinearity import redundancy_notices
from core.inference.checks.reversal import reversal_notices
from core.inference.effects.plots import EffectPlots, coefficient_offers
from core.inference.effects.sentences import model_title
from core.inference.headline import answer_of
from core.inference.means.adjusted import adjusted_means
from core.inference.means.simple_effects import simple_effect_tables
from core.inference.regression.saved import RowValues, column_offers
from core.models.correlated import fit_correlated
from core.models.mixed import FixedPart, MixedFit, fit_mixed
from core.models.scale import Scale
from core.options.terms import distinct
from core.results.findings import ColumnOffer, Findings, PlotOffer


def run(options: MixedOptions, context: Context) -> Result:
    data, task, confidence = context.data, context.task, options.confidence
    if options.occasions:
        return stacking_offer(options, data)
    if not (options.random or options.independent):
        raise Incomplete(
            "Are some rows from the same person, plot or batch? Put the column that says which in “Groups”. If each "
            f"person has one row with several measurements, open {words.quoted(WIDE)} instead."
        )
    assert options.outcome is not None
    if setup := Setup.of(options, data):
        return generalized_result(setup, context)
    terms, others = distinct(options.terms), [name for t in options.random for name in (*t.group, *t.slopes)]
    errors = errors_of(options, data)
    rows = model_rows(data, options.outcome, terms, options.weights, [*others, *(errors.columns if errors else ())])
    design = Design(
        data, rows.used, terms, options.intercept, references=options.references, at=options.at, bases=options.bases
    )
    fixed = FixedPart.of(design, options.outcome, options.weights, task.part(0, 0.1))
    random, left_out = usable(options.random, design)
    reml, fitting = options.method == "reml", task.part(0.1, 0.65)
    patterned = errors and fit_correlated(fixed, random, errors, reml, fitting)
    fit = patterned or fit_mixed(fixed, random, reml, fitting)
    scale, shares = Scale(fit.outcome.column), tables.Shares.of(fit)
    means = adjusted_means(fit, options, scale, confidence, rows.excluded, task.part(0.65, 0.65))

    has_effects = not (errors and errors.kind == "unstructured" and len(random) == 1)
    shown = [prediction_table(fit, options.predict, confidence)] if options.predict else []
    shown += [
        *means.tables,
        tables.coefficients(fit, confidence),
        *[tables.variance_table(fit, [tables.RowVariance.residual(fit)])] * has_effects,
        *(error_tables(patterned) if patterned else ()),
    ]
    shown += fixed_test_tables(fit, options.compare_with, options.likelihood_tests, task.part(0.65, 0.8))
    shown += [*tables.correlation_tables(fit), tables.fit_table(fit, shares, not errors)]
    shown += [anova_table(fit, options.ss, task.part(0.8, 0.82))] if terms else []
    shown += simple_effect_tables(fit, confidence, task.part(0.82, 0.85))
    if random and not errors:
        tests = random_tests_table(
            fit, lambda some, part: fit_mixed(fixed, some, fit.reml, part).likelihood, task.part(0.85, 1)
        )
        shown += [tests, tables.effects_table(fit, confidence)]
    comparison = next((table for table in shown if table.key == "model_comparison"), None)
    findings = Findings(
        sentences=tuple(sentences.group_sentences(fit, scale, shares)) * (not errors),
        context=tuple(sentences.context(fit, comparison)),
        detail=(in_words(errors),) if errors else tuple(sentences.explained(fit, shares)),
        notices=(
            *left_out,
            *structure_notices(random, options.random, terms),
            *redundancy_notices(fit, fixed.ordinary),
            *reversal_notices(fit, fixed.ordinary, confidence, task),
            *mixed_checks(fit, options, context.seed, task.part(1, 1)),
            *means.notices,
            *rows.notices,
        ),
        tables=tuple(shown),
    )
    own, answer = GroupPlots(fit, confidence, rows.excluded), answer_of(fit, options, shown, means)
    plots: tuple[PlotOffer, ...] = (
        *answer.plots(EffectPlots(fit, rows.excluded, confidence, False).offers(answer.view), means),
        *(() if errors else own.group_offers()),
        *coefficient_offers(fit, confidence),
        *LinearResiduals(fit, rows.excluded).offers(),
    )
    if (view := answer.view) and not (view.by or view.variable.is_category) and random and not errors:
        # A slope is best seen among the groups' own lines.
        first = lines_key(random[0].term.key, view.variable.name)
        plots = tuple(sorted(plots, key=lambda offer: offer.key != first))
    return Result(answer.leading(findings), plots, _columns(fit), fit)


def _columns(fit: MixedFit) -> tuple[ColumnOffer, ...]:
    noun = fit.outcome.column.noun
    offered: list[RowValues] = [
        ("fitted", "Fitted values", f"Fitted {noun}", lambda: fit.fitted_values),
        ("overall", "Fitted values for the average group", f"Overall {noun}", lambda: fit.overall_linear),
        ("residual", "Residuals", f"Residual {noun}", lambda: fit.conditional_residuals),
    ]
    return column_offers(fit.design, [*offered, *effect_values(fit)])


def title(options: MixedOptions) -> str:
    return f"{model_title(options.outcome, options.terms)} (mixed model)" if options.outcome else "Mixed model"


ANALYSIS = Analysis(
    key="mixed",
    question="Explain repeated or grouped measurements",
    method="mixed model",
    other_names=(
        "repeated measures, MMRM, AR(1), multilevel, hierarchical linear model, random effects, "
        "longitudinal, panel, nested, lmer, ICC, split plot, GLMM, generalized linear mixed model, glmer, "
        "logistic mixed model, multilevel logistic regression, GEE, generalized estimating equations"
    ),
    family="Explain",
    place=60,
    options=MixedOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "terms": ["x", "arm"], "random": [{"group": "group"}]},
)

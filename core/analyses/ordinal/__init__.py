"""Ordinal logistic regression: what makes a higher answer likelier."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from core import words
from core.analyses.ordinal.options import OrdinalOptions
from core.analyses.ordinal.script import script
from core.analyses.ordinal.setup import design_of, lacks_order
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.data.column import Column
from core.inference.checks.likelihood_checks import likelihood_checks
from core.inference.effects.plots import effect_plot_key
from core.inference.effects.sentences import closing_sentences, model_title
from core.inference.headline import answer_of
from core.inference.methods import of_design, of_likelihood_tests, on_terms
from core.inference.regression.sampled import sample_methods
from core.inference.regression.saved import column_offers
from core.inference.regression.tables import estimate_columns
from core.inference.single_index import AssumptionTests, RatioReport, untested
from core.models.ordinal import OrdinalFit, fit_ordinal
from core.models.scale import chances
from core.options.terms import term_label
from core.results.findings import ColumnOffer, Findings
from core.results.notice import AddAnalysis, ChangeOptions, Notice
from core.results.table import Table
from core.stats.estimates import Estimates
from core.stats.one_thread import one_thread
from core.task import Task


@one_thread()
def run(options: OrdinalOptions, context: Context) -> Result:
    task, (design, rows, outcome) = context.task, design_of(options, context.data)
    if lacks_order(outcome):
        return _asking_for_order(outcome)
    fit = fit_ordinal(design, outcome, options.weights, task.part(0, 0.3))
    report = RatioReport(fit, options.confidence)
    tables = [report.coefficients(), report.term_tests(task.part(0.3, 0.7))] if design.terms else []
    tables += [_thresholds(fit, options.confidence), report.fit_table([], task)]
    totals = np.add.reduceat(fit.objective.weights, fit.objective.bounds[:-1])
    # Whitehead's (1993) effective size: answers that all fall in one level tell nothing.
    effective = round(totals.sum() * (1 - np.sum((totals / totals.sum()) ** 3)))
    notices = likelihood_checks(fit, effective, "effective cases", options.columns_used(), task.part(0.7, 1))
    is_assumed = fit.predictors and len(fit.levels) > 2
    if is_assumed and (skipped := untested(fit, "Proportional odds")):
        notices.append(skipped)
    elif is_assumed:
        tests = AssumptionTests.of(fit, fit.proportional_odds)
        about = "How far the term's effect differs from one threshold to another."
        note = "Score tests. They raise too many alarms where a level has few rows."
        tables.append(tests.table("proportional_odds", "Proportional odds", about, note))
        notices.append(_proportional(tests, options))
    order = f"{outcome.noun} is taken to rise in the order {words.listing(fit.levels, 'and', most=12)}"
    findings = Findings(
        sentences=(),
        context=(
            f"This is an ordinal logistic (proportional odds) model, in which {order}.",
            *(closing_sentences(None) if fit.predictors else []),
        ),
        notices=(*notices, *rows.notices),
        tables=tuple(tables),
    )
    answer = answer_of(fit, options, tables, without_terms=[_overall(fit, totals)])
    return Result(
        answer.leading(findings), tuple(report.plots(answer.view)), _columns(fit) if fit.converged else (), fit
    )


def _asking_for_order(outcome: Column) -> Result:
    levels = words.quoted_listing(outcome.levels)
    text = (
        f"The levels of {words.quoted(outcome.name)} are in alphabetical order: {levels}. If that is not from lowest "
        "to highest, right-click its heading in the table and put them in order."
    )
    remedy = ChangeOptions(
        "That is their order", {}, ({"step": "set_column", "column": outcome.name, "ordered": True},)
    )
    notice = Notice(code="unordered", level="note", title="Which level is highest?", text=text, remedies=(remedy,))
    return Result(Findings(sentences=(f"The order of {outcome.noun} is needed first.",), notices=(notice,)))


def _overall(fit: OrdinalFit, totals: Floats) -> str:
    shares = [
        f"{chances(total / totals.sum())[0]} for {level}" for level, total in zip(fit.levels, totals, strict=True)
    ]
    return f"Overall, the shares of {fit.outcome.column.noun} are {words.listing(shares, most=8)}."


def _thresholds(fit: OrdinalFit, confidence: float) -> Table:
    each = [coefficients.each for coefficients in fit.above_thresholds]
    found = Estimates(-np.array([own.value[0] for own in each]), np.array([own.se[0] for own in each]), fit.df)
    about = "The log-odds of the lower levels against the higher, with every number at zero and at reference levels."
    rows = [(f"{lower}|{higher}", f"{lower} | {higher}") for lower, higher in pairwise(fit.levels)]
    return Table.of("thresholds", "Thresholds", "Between", rows, estimate_columns(found, confidence, about)[:4])


def _proportional(tests: AssumptionTests, options: OrdinalOptions) -> Notice:
    if tests.standing == "passed":
        text = "No term's odds ratio clearly differs from one threshold to another."
        return Notice(code="not_proportional", level="passed", title="Proportional odds", text=text)
    (term, p), is_clear = tests.worst, tests.standing == "warning"
    text = (
        f"The odds ratio of {words.quoted(term_label(term))} {'differs' if is_clear else 'may differ'} "
        f"from one threshold to another ({words.p_statement(p)}), so the one given is only an average. A multinomial "
        "model gives each level its own."
    )
    same = options.to_recipe() | {"terms": [list(term) for term in options.terms]}
    steps = ({"step": "set_column", "column": options.outcome, "kind": "category"},)
    return Notice(
        code="not_proportional",
        level=tests.standing,
        title="Odds are not proportional" if is_clear else "Odds may not be proportional",
        text=text,
        plot=effect_plot_key(term[0]),
        remedies=(AddAnalysis("Fit a multinomial model", "multinomial", same, steps),),
    )


def _columns(fit: OrdinalFit) -> tuple[ColumnOffer, ...]:
    def chance(level: int) -> Floats:
        return fit.predict_rows(fit.design.rows, Task())[level]

    offered = [
        (f"chance:{name}", f"Chance of {name}", fit.targets[place].name, partial(chance, place))
        for place, name in enumerate(fit.levels)
    ]
    return column_offers(fit.design, offered)


def methods(given: Settings) -> Iterator[str]:
    yield (
        f"An ordinal logistic (proportional odds) regression of {given['outcome']}{on_terms(given)} was fitted by "
        "maximum likelihood."
    )
    yield from of_design(given)
    yield from sample_methods(given, design := given.result.fit.design if given.result.fit else None)
    if given["terms"] and not (design and design.sample):
        yield of_likelihood_tests(given, "Coefficients")
        yield "Proportional odds were checked by score tests."


ANALYSIS = Analysis(
    key="ordinal",
    question="Explain a rating or other ordered answer",
    method="ordinal logistic regression",
    other_names="proportional odds, cumulative logit, ordered logit, Likert, polr, clm, PLUM, grade, stage",
    family="Explain",
    place=13,
    options=OrdinalOptions,
    run=run,
    title=lambda options: model_title(options.outcome or "", options.terms) or "Ordinal regression",
    script=script,
    methods=methods,
    weights=("frequency", "sampling"),
    sample={"outcome": "count", "terms": ["x", "group"]},
)

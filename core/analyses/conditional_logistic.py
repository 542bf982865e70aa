"""Conditional logistic regression: what sets cases apart from the controls that they were matched with."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import msgspec
import numpy as np

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.dataset import Dataset
from core.design.design import Design
from core.design.events import Events
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.errors import UserError
from core.inference.checks.likelihood_checks import likelihood_checks
from core.inference.effects.plots import effect_plot_key
from core.inference.effects.sentences import closing_sentences, model_title
from core.inference.group_tests.code import level_literals
from core.inference.headline import answer_of
from core.inference.methods import of_design, of_likelihood_tests, on_terms
from core.inference.regression.formula import ModelCode, r_stand_in, r_variable
from core.inference.regression.options import Confidence, ModelTerms, OfInterest, References
from core.inference.regression.saved import RowValues, column_offers
from core.inference.single_index import RatioReport
from core.models.matched import MatchedFit, Matching, fit_matched
from core.options.event_field import SecondLevelField
from core.options.fields import ColumnsField
from core.options.level_fields import GroupColumnField, LevelOptions
from core.options.terms import Terms, distinct, term_label
from core.results.findings import Findings
from core.results.notice import Notice, pack_ids
from core.results.table import Heading
from core.scripting.code import number, string
from core.scripting.script import Fitting, Script
from core.scripting.values import Code, r_column
from core.stats.one_thread import one_thread
from core.task import Task

_CASES = Heading("events", "Cases", "The cases in sets that also have a control.", "count")
_SETS = Heading("groups", "Sets", "The matched sets that have both a case and a control.", "count")


class MatchedOptions(LevelOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, GroupColumnField("Outcome", "Whether each row is a case or a control.")] = None
    event: Annotated[
        str | None, SecondLevelField("Event", "The value of the outcome that marks a case.", "outcome")
    ] = None
    strata: Annotated[
        tuple[str, ...], ColumnsField("Matched sets", "The column that a case shares with its own controls.")
    ] = ()
    terms: ModelTerms = ()
    of_interest: OfInterest = None
    references: References = {}
    confidence: Confidence = 0.95

    @property
    def matching(self) -> Matching:
        return Matching(self.outcome or "", self.event, tuple(dict.fromkeys(self.strata)))


def _design(options: MatchedOptions, data: Dataset) -> tuple[Design, Rows]:
    terms = distinct(options.terms)
    if twice := [name for name in options.strata if name == options.outcome or (name,) in terms]:
        raise UserError(f"{words.quoted(twice[0])} is in two places. Remove it from one of them.")
    rows = model_rows(data, options.outcome or "", terms, None, options.strata)
    return Design(data, rows.used, terms, references=options.references), rows


@one_thread()
def run(options: MatchedOptions, context: Context) -> Result:
    task, (design, rows) = context.task, _design(options, context.data)
    fit = fit_matched(design, options.matching, task.part(0, 0.4))
    own, report = fit.objective, RatioReport(fit, options.confidence)
    cases, sets = int(own.counts @ own.cases), len(np.unique(own.sets[own.counts > 0]))
    controls = int(own.counts.sum()) - cases
    tables = [report.coefficients(), report.term_tests(task.part(0.4, 0.7))] if design.terms else []
    tables.append(report.fit_table([(_CASES, cases), (_SETS, sets)], task))
    counted = (
        f"{words.count(cases, 'case')} ({options.outcome} = {fit.matching.event}) and "
        f"{words.count(controls, 'control')} are compared within {words.count(sets, 'matched set')}."
    )
    nothing = "No column of the model varies within a set, so there is no odds ratio to estimate."
    answer = answer_of(fit, options, tables, without_terms=[nothing if design.terms else counted])
    checks = likelihood_checks(fit, min(cases, controls), "cases", context.data.names, task.part(0.7, 1))
    # The sets are the grouping, and which of a set's rows is the case does not follow from the set before.
    notices = [_as_matched(fit, each) for each in checks if each.code not in ("grouped", "autocorrelated")]
    findings = Findings(
        sentences=(),
        context=(
            "This is a conditional logistic regression.",
            *(counted, *closing_sentences(None)) * bool(fit.predictors),
        ),
        notices=(*notices, *_lopsided(fit), *rows.notices),
        tables=tuple(tables),
    )
    offered: list[RowValues] = [
        ("chance", "Chance within its set", "Chance within its set", lambda: own.chances(fit.maximum.values)),
        ("residual", "Residuals", "Residual", lambda: fit.residuals(Task())),
    ]
    unknown = set(map(effect_plot_key, fit.matched_on))
    plots = [each for each in report.plots(answer.view) if each.key not in unknown]
    if all(len(term) == 1 for term in design.terms):
        leads = {"coefficients": 0} | {each.key: 1 for each in plots if not each.panel}
        plots = [replace(each, panel=leads.get(each.key, each.panel)) for each in plots]
        plots.sort(key=lambda each: each.panel)
    return Result(answer.leading(findings), tuple(plots), column_offers(design, offered) if fit.converged else (), fit)


def _as_matched(fit: MatchedFit, notice: Notice) -> Notice:
    """A redundant column is most often one that the sets were matched on."""
    if notice.code != "aliased":
        return notice
    design = fit.design
    if not (matched := [term for term in design.terms if set(term) <= fit.matched_on]):
        return notice
    text = (
        f"No set varies in {words.quoted_listing(map(term_label, matched))}. The matching allows for that, and leaves "
        "no odds ratio to estimate."
    )
    lacking = np.flatnonzero(~fit.equations[0].coefficients.kept)
    if set(lacking.tolist()) - set(design.columns_of(matched).tolist()):
        return msgspec.structs.replace(
            notice, text=f"{text} Other columns are redundant within sets, and left out too."
        )
    return Notice(code="aliased", level="note", title="Matched on", text=text)


def _lopsided(fit: MatchedFit) -> list[Notice]:
    own, data = fit.objective, fit.design.data
    if not len(rows := fit.design.rows[own.counts == 0]):
        return []
    lacking = {"no case": np.bincount(own.sets, own.cases), "no control": np.bincount(own.sets, ~own.cases)}
    counts = {what: int(np.sum(each == 0)) for what, each in lacking.items()}
    said = [f"{words.count(n, 'set')} {'has' if n == 1 else 'have'} {what}" for what, n in counts.items() if n]
    text = f"{words.listing(said)}, so there is nothing to compare {data.name_rows(rows)} with."
    ids = pack_ids(data.row_ids[rows])
    return [Notice(code="unmatched", level="note", title="Sets that tell nothing", text=text, packed_row_ids=ids)]


def script(options: MatchedOptions, context: Context) -> Script:
    (design, _), outcome = _design(options, context.data), context.data[options.outcome or ""]
    event = level_literals(outcome, Events.of(outcome, design.rows, options.event).level)
    code, y = ModelCode(design, [outcome.name, *options.strata]), r_column(r_stand_in(outcome.name))
    strata = f" + strata({', '.join(map(r_variable, options.matching.strata))})"

    def r_fit(terms: Terms) -> str:
        return f"clogit({code.r_formula(r_variable(outcome.name), terms, strata)}, data = data, model = TRUE)"

    sets = f"frame.groupby({[code.names[name] for name in options.matching.strata]}, observed=True).ngroup()"
    python = (
        "from statsmodels.discrete.conditional_models import ConditionalLogit",
        *code.frame().python,
        f"{code.column(outcome.name)} = ({code.column(outcome.name)} == {event}).astype(float)",
        f"x = smf.ols({code.python_formula(code.names[outcome.name])}, frame).data.orig_exog.iloc[:, 1:]",
    )
    fit = fit_matched(design, options.matching, context.task)
    is_in_python = design.terms and fit.basis.least_squares.rank == design.width
    lacking = ("# statsmodels cannot fit this model as Plainfit does: the R script gives it.",)
    typical = (
        (
            r_column(r_stand_in(name), "typical"),
            each.column.levels[int(each.typical)] if each.is_category else each.typical,
        )
        for name, each in design.variables.items()
        if name not in fit.matched_on
    )
    relative = (
        "typical <- new",
        *(f"{name} <- {string(value) if isinstance(value, str) else number(value)}" for name, value in typical),
        "b <- na.omit(coef(model))",
        f"rows <- function(of) model.matrix({code.r_formula('')}, of, xlev = model$xlevels)[, names(b), drop = FALSE]",
        "x <- rows(new) - rows(typical)",
        "se <- sqrt(rowSums(x %*% vcov(model)[names(b), names(b)] * x))",
        f"exp(c(x %*% b) + outer(se, c(fit = 0, lwr = -1, upr = 1)) * qnorm({(1 + options.confidence) / 2:.10g}))",
    )
    fitting = Fitting(
        Script(
            ("library(survival)", *code.frame().r, f"{y} <- as.numeric({y} == {event})"),
            python if is_in_python else lacking,
        ),
        r_fit(design.terms),
        f'ConditionalLogit({code.column(outcome.name)}, x, groups={sets}).fit(method="newton")' if is_in_python else "",
        predictions=Script(relative, ("# statsmodels gives no relative odds: the R script does.",)),
        held_out=Code("", ""),
    )
    r = [f"summary(model, conf.int = {options.confidence})", "c(log_likelihood = c(logLik(model)))"]
    r += [f"anova({r_fit(smaller)},\n  {r_fit(larger)})" for _, smaller, larger in design.nested_pairs(2)]
    report = (
        'print(pd.DataFrame({"estimate": model.params, "se": model.bse, "p": model.pvalues}))',
        f"print(np.exp(model.conf_int({1 - options.confidence:.10g})))",
        'print("log_likelihood:", model.llf)',
        "# The R script also gives the tests of terms.",
    )
    return fitting.reported(Script(tuple(r), report))


def methods(given: Settings) -> Iterator[str]:
    event = given.result.fit.matching.event if isinstance(given.result.fit, MatchedFit) else given["event"]
    given.skip("event")
    yield (
        f"A conditional logistic regression of {given['outcome']}{f' (cases: “{event}”)' * bool(event)}"
        f"{on_terms(given)} was fitted by the exact conditional likelihood, within the sets of {given.text('strata')}."
    )
    yield from of_design(given)
    if given["terms"]:
        yield of_likelihood_tests(given, "Odds ratios")


ANALYSIS = Analysis(
    key="conditional_logistic",
    question="Compare cases with matched controls",
    method="conditional logistic regression",
    other_names="matched case-control study, matched sets, clogit, case-crossover, discrete choice",
    family="Explain",
    place=19,
    options=MatchedOptions,
    run=run,
    title=lambda options: model_title(options.outcome or "", options.terms) or "Matched sets",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "arm", "terms": ["x", "z"], "strata": "group"},
)

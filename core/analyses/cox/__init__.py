"""Cox regression: what brings an event sooner, when not every row was followed until it happened."""

from collections.abc import Iterator
from functools import partial

import msgspec
import numpy as np

from core import words
from core.analyses.cox.curves import curve_offers
from core.analyses.cox.options import CoxOptions, design_of, split_terms
from core.analyses.cox.periods import Periods
from core.analyses.cox.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.design_roles.follow_up import NO_EVENT, follow_up_told
from core.errors import UserError
from core.inference.checks.likelihood_checks import is_regular, likelihood_checks
from core.inference.effects.sentences import closing_sentences, model_title
from core.inference.headline import Answer, answer_of
from core.inference.methods import of_design, of_likelihood_tests, on_terms
from core.inference.regression.sampled import sample_methods
from core.inference.regression.saved import RowValues, column_offers
from core.inference.single_index import AssumptionTests, RatioReport, untested
from core.models.cox import CoxFit, fit_cox
from core.options.terms import Term, columns_in, term_key, term_label, without_term
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, Remedy, level_for
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading
from core.stats.estimates import Estimates
from core.stats.linear.blocks import repeated
from core.stats.one_thread import one_thread
from core.stats.survival.curves import median_follow_up
from core.task import Task

_EVENTS = Heading("events", "Events", "The rows whose time ended in the event.", "count")
_CONCORDANCE = Heading(
    "concordance", "Concordance", "How often, of two rows, the one with more risk had the event first.", "ratio"
)
_MOST_PERIODS, _EVENTS_A_PERIOD, _MOST_CODES = 8, 15, 12


@one_thread()
def run(options: CoxOptions, context: Context) -> Result:
    task, (design, rows, follow_up) = context.task, design_of(options, context.data)
    fit = fit_cox(design, follow_up, options.horizon, task.part(0, 0.3))
    _check_horizon(fit)
    report, events = RatioReport(fit, options.confidence), context.data.cases_in(design.rows[fit.times.events])
    is_split = options.split_at and fit.predictors and fit.converged
    periods = Periods.of(fit, options, task.part(0.3, 0.4)) if is_split else None
    # The fit and every test are those of the model whose ratios lead.
    shown, model_shown = (periods, periods.fit) if periods else (report, fit)
    concordance = model_shown.concordance() if model_shown.converged else np.nan
    tables = [shown.coefficients(), shown.term_tests(task.part(0.4, 0.8))] if design.terms else []
    tables.append(shown.fit_table([(_EVENTS, events), (_CONCORDANCE, concordance)], task))
    status = f" ({options.status} = {fit.times.follow_up.event})" * (fit.times.is_coded)
    counted = (
        f"Of {design.size_in_words}, {words.whole(events)} ended in {fit.times.event_words}{status} and "
        f"{words.whole(design.cases - events)} did not (censored)."
    )
    answer = answer_of(fit, options, [] if periods else tables, without_terms=[counted])
    notices, plots = (
        likelihood_checks(fit, events, "events", options.columns_used(), task.part(0.8, 1)),
        report.plots(answer.view),
    )
    lead = answer.view.variable if answer.view else None
    if is_regular(fit):  # An interaction leads with its own plot.
        curves = curve_offers(fit, lead)
        plots = [*plots, *curves] if answer.view and answer.view.by else [*curves, *plots]
    if fit.predictors and (skipped := untested(model_shown, "Proportional hazards")):
        notices.append(skipped)
    elif fit.predictors:
        tests = AssumptionTests.of(model_shown, model_shown.proportional_hazards)
        about = "How far the term's hazard ratio drifts as time goes on."
        note = "Score tests against the Kaplan-Meier scale of time, as in R's cox.zph."
        note += " A split term is tested within its periods." * bool(periods)
        tables.append(tests.table("proportional_hazards", "Proportional hazards", about, note))
        notices += [_proportional(fit, tests, options)] if np.isfinite(tests.p[:-1]).any() else []
        plots += [
            PlotOffer(_drift_key(term), f"{term_label(term)} over time", partial(_drift, fit, term, options), panel=3)
            for term in design.terms
            if term not in fit.equations[0].left_out_terms
        ]
    if periods:
        said, offers = periods.answer(options.of_interest)
        answer = Answer(
            said, ("Without the split, averaged over the whole follow-up:", *answer.sentences, *answer.detail)
        )
        plots = [*offers, *(each for each in plots if each.key != "coefficients")]
        tables.append(msgspec.structs.replace(report.coefficients(), title="Without the split", unfolded=False))
    if fit.predictors:
        # Drift that has no remedy is no warning, and so is not among a report's limitations.
        drift = [each.text for each in notices if (each.code, each.level) == ("not_proportional", "note")]
        note = " ".join([tables[0].note, *drift, _follow_up(fit)])
        tables[0] = msgspec.structs.replace(tables[0], note=note.strip())
    model = "This is a Cox proportional hazards model. The hazard is the rate of the event among those still at risk."
    ranks = f"It tells which of two rows has the event first {words.percent(concordance)} of the time (concordance)."
    findings = Findings(
        sentences=(),
        context=(model, *_other_endings(fit), *(counted, *closing_sentences(None)) * bool(fit.predictors)),
        detail=(ranks,) * bool(fit.predictors and np.isfinite(concordance)),
        notices=(*(_still_split(each, options) for each in notices), *rows.notices),
        tables=tuple(tables),
    )
    offered: list[RowValues] = [
        ("chance", "Predicted chance", fit.targets[0].name, lambda: fit.predict_rows(design.rows, Task())[0]),
        ("martingale", "Martingale residuals", "Martingale residual", lambda: fit.residuals(Task())),
    ]
    return Result(answer.leading(findings), tuple(plots), column_offers(design, offered) if fit.converged else (), fit)


def _follow_up(fit: CoxFit) -> str:
    """Nothing where a row may be only a spell of someone's follow-up."""
    design, times = fit.design, fit.times
    if times.start is not None:
        return ""
    censored, status = ~times.events, design.data[times.follow_up.status or ""]
    values = status.values[design.rows]
    if len(others := np.unique(values[censored])) > 1:  # Another kind of event cuts follow-up short, as this one does.
        censored = np.isin(values, [each for each in others if status.spoken(each).casefold() in NO_EVENT])
    return follow_up_told(fit.outcome.column, median_follow_up(times.stop, censored, design.frequencies))


def _other_endings(fit: CoxFit) -> list[str]:
    name = fit.times.follow_up.status
    if not name or len(others := np.unique(fit.design.data[name].values[fit.design.rows[~fit.times.events]])) < 2:
        return []
    return [
        f"{words.quoted_listing(map(fit.design.data[name].spoken, others))} all count as censored, so these are "
        "cause-specific hazards. If one rules the event out, the chances and curves here overstate it."
    ]


def _check_horizon(fit: CoxFit) -> None:
    times, column = fit.times, fit.outcome.column
    own = times.strata == times.main_stratum
    first, last = times.stop[own & times.events].min(), times.stop[own].max()
    if fit.horizon != times.typical and not first <= fit.horizon <= last:
        raise UserError(
            f"The data tell of chances only from the first event, at {column.spoken(first)}, to the end of follow-up, "
            f"at {column.spoken(last)}. Change “Chances by the time”, or empty it."
        )


def _drift_key(term: Term) -> str:
    return f"drift:{term_key(term)}"


def _proportional(fit: CoxFit, tests: AssumptionTests, options: CoxOptions) -> Notice:
    split = split_terms(options, fit.design)
    if tests.standing == "passed":
        within = " within each period" * bool(split)
        text = f"No term's hazard ratio clearly drifts{within or ' as time goes on'}."
        return Notice(code="not_proportional", level="passed", title=f"Proportional hazards{within}", text=text)
    is_clear = tests.standing == "warning"
    unsplit, within_periods = ([each for each in tests.at_fault if (each[0] in split) == own] for own in (False, True))
    term, names = (unsplit or within_periods)[0][0], columns_in(tuple(term for term, _ in unsplit))
    variable = fit.design.variables[term[0]]
    changes = {"terms": without_term(fit.design.terms, term), "strata": [*options.strata, variable.name]}
    could_stratify = len(term) == 1 and (variable.is_category or len(np.unique(variable.values)) <= _MOST_CODES)
    # Strata would take away the ratio that was asked for.
    could_stratify &= variable.name != options.of_interest and len(fit.predictors) > 1 and bool(unsplit)
    remedies = (ChangeOptions(f"Stratify by {variable.name}", changes),) * could_stratify
    remedies += _splitting(fit, options, names)
    title = "Hazards are not proportional" if is_clear else "Hazards may not be proportional"
    told = [
        _drifting(unsplit, is_clear, "as time goes on", ""),
        _drifting(within_periods, is_clear, "even within the periods", " over its period"),
        f"As strata, the values of {words.quoted(variable.name)} would each get their own course, but no hazard ratio."
        * could_stratify,
    ]
    return Notice(
        code="not_proportional",
        level=level_for(remedies) if is_clear else tests.standing,
        title=title if unsplit else f"Drift within the periods{'?' * (not is_clear)}",
        text=" ".join(filter(None, told[:2])),
        advice=told[2] or "For shorter periods, add a time to “Split follow-up at”." * (not unsplit),
        plot=_drift_key(term),
        remedies=remedies,
    )


def _drifting(faults: list[tuple[Term, float]], is_clear: bool, when: str, over: str) -> str:
    named = words.listing([f"{words.quoted(term_label(term))} ({words.p_statement(p)})" for term, p in faults])
    many = len(faults) > 1
    verb = "may drift" if not is_clear else "drift" if many else "drifts"
    given = "each one" if many or over else "the one"
    return f"The hazard ratio{'s' * many} of {named} {verb} {when}, so {given} given is only an average{over}." * bool(
        faults
    )


def _splitting(fit: CoxFit, options: CoxOptions, names: tuple[str, ...]) -> tuple[ChangeOptions, ...]:
    """Of these columns alone: where follow-up is split already, or else at a round time near the events' middle."""
    if options.split_at:
        label = f"Split {words.named_or_counted([fit.design.data[name].noun for name in names], 'columns')} too"
        return (ChangeOptions(label, {"split_only": [*options.split_only, *names]}),) * bool(names)
    ended, cases = fit.times.stop[fit.times.events], repeated(1.0 * fit.times.events, fit.design.frequencies)
    middle = np.quantile(ended, 0.5, method="inverted_cdf", weights=cases[fit.times.events])
    rounded = (float(f"{middle:.{digits}g}") for digits in (2, 4, 15))
    if (at := next((each for each in rounded if max(ended.min(), 0) <= each < ended.max()), None)) is None:
        return ()
    label = f"Split follow-up at {fit.outcome.column.spoken(at)}"
    return (ChangeOptions(label, {"split_at": [at], "split_only": list(names)}),)


def _still_split(notice: Notice, options: CoxOptions) -> Notice:
    """A remedy that puts a column's log in its place splits that instead. One that removes the last ends the split."""

    def mended(remedy: Remedy) -> Remedy:
        if not (options.split_only and isinstance(remedy, ChangeOptions) and "terms" in remedy.changes):
            return remedy
        made = {step.get("column"): step.get("name") for step in remedy.steps}
        kept = columns_in(remedy.changes["terms"])
        names = [own for name in options.split_only if (own := name if name in kept else made.get(name)) in kept]
        changes = {} if (*names,) == options.split_only else {"split_only": names} if names else {"split_at": []}
        return msgspec.structs.replace(remedy, changes=remedy.changes | changes)

    return msgspec.structs.replace(notice, remedies=tuple(map(mended, notice.remedies)))


def _drift(fit: CoxFit, term: Term, options: CoxOptions, task: Task) -> PlotSpec:
    """Scaled Schoenfeld residuals, averaged over periods with equal numbers of events."""
    own, times = fit.equations[0].coefficients, fit.times.stop[fit.times.events]
    columns = [column for column in fit.design.term_columns[term] if own.kept[column]]
    scaled = fit.objective.schoenfeld(fit.maximum.values) @ fit.maximum.root_and_separation[0] @ own.root[columns].T
    cases = repeated(np.ones(len(fit.design.rows)), fit.design.multiplicities)[fit.times.events]
    order = np.argsort(times)
    times, cases, scaled = times[order], cases[order], (scaled * cases[:, None])[order]
    places = (np.cumsum(cases) - cases / 2) / cases.sum()
    column = int(np.abs((places - 0.5) @ scaled / own.each.se[columns]).argmax())
    value, se = own.each.value[columns[column]], own.each.se[columns[column]]
    period = (places * np.clip(cases.sum() // _EVENTS_A_PERIOD, 1, _MOST_PERIODS)).astype(int)
    periods = [period == each for each in np.unique(period)]
    shares = np.array([cases[each].sum() for each in periods]) / cases.sum()
    found = Estimates(value + [scaled[each, column].sum() for each in periods] / shares, se / np.sqrt(shares), np.inf)
    x = np.array([np.quantile(times[each], 0.5, method="inverted_cdf", weights=cases[each]) for each in periods])
    layers = (Rule(value), Intervals(x, found.value, *found.interval(options.confidence)))
    caption = "Roughly, the effect in each period. Under proportional hazards, all would lie near the dashes."
    label = f"Log hazard ratio of {fit.design.names[columns[column]][1]}"
    return PlotSpec(Axis(fit.outcome.column.title), Axis(label), layers, caption=caption)


def _of_periods(given: Settings) -> Iterator[str]:
    fit, only = given.result.fit, given.text("split_only")
    if not given["split_at"]:
        return
    at = words.long_listing(map(fit.outcome.column.spoken, given["split_at"])) if isinstance(fit, CoxFit) else ""
    if only and fit and any(map(fit.design.partners, given["split_only"])):
        only += ", with any interacting columns,"
    yield (
        f"Follow-up was split at {at or given.text('split_at')}. The hazard ratios of {only or 'all terms'} were "
        "allowed to differ between the periods, and were compared by Wald tests."
    )


def methods(given: Settings) -> Iterator[str]:
    event = f" ({given['status']}{''.join(given.said(event=' = {}'))})"
    yield (
        f"A Cox proportional hazards regression of {given['outcome']} to the event{event}{on_terms(given)} was fitted, "
        "with Efron's method for ties."
    )
    # Pooled imputations have no such table, and an analysis repeated for groups has a row for each.
    for table in given.result.findings.tables:
        if table.key == "fit" and "model" in table.row_keys:
            yield f"The analysis included {words.count(float(table.value('model', _EVENTS.key) or 0), 'event')}."
    if isinstance(given.result.fit, CoxFit) and (followed := _follow_up(given.result.fit)):
        yield followed
    yield from given.said(
        since=f"Time was counted in {given['unit']} from {{}}.",
        start="Each row was at risk from {}.",
        strata="The baseline hazard was stratified by {}.",
        horizon="Chances of the event are given by the time {}.",
    )
    yield from _of_periods(given)
    yield from of_design(given)
    yield from sample_methods(given, design := given.result.fit.design if given.result.fit else None)
    if given["terms"] and not (design and design.sample):
        yield of_likelihood_tests(given, "Hazard ratios")
        yield "Proportional hazards were checked by the score tests of Grambsch and Therneau."


ANALYSIS = Analysis(
    key="cox",
    question="Explain the time until an event",
    method="Cox regression",
    other_names="survival analysis, proportional hazards, hazard ratio, censored, time to event, coxph, relapse, "
    "adjusted survival curves, time-varying effect",
    family="Explain",
    place=18,
    options=CoxOptions,
    run=run,
    title=lambda options: model_title(options.outcome or "", options.terms) or "Cox regression",
    script=script,
    methods=methods,
    weights=("frequency", "sampling"),
    sample={"time": "y", "status": "arm", "terms": ["x", "group"]},
)

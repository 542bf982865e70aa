"""Kaplan-Meier curves: how long until an event, when not every row was followed until it happened."""

from collections.abc import Iterator
from functools import partial

from core import words
from core.analyses.kaplan_meier import plots, sentences, tables
from core.analyses.kaplan_meier.cohort import Cohort
from core.analyses.kaplan_meier.hazards import Hazards
from core.analyses.kaplan_meier.options import CurvesOptions
from core.analyses.kaplan_meier.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.design_roles import roles_of
from core.inference.methods import adjusted_by
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice
from core.stats.one_thread import one_thread
from core.stats.survival.curves import EVENT

_FEWEST_EXPECTED = 5


@one_thread()
def run(options: CurvesOptions, context: Context) -> Result:
    cohort, task = Cohort.of(options, context.data), context.task
    task.progress(0.1)
    shown = [tables.medians(cohort), tables.readings(cohort), *([] if cohort.rivals else [tables.means(cohort)])]
    offers = [
        PlotOffer(
            "curves", "Cumulative incidence" if cohort.rivals else "Survival curves", partial(plots.curves_plot, cohort)
        )
    ]
    notices, hazards = _about_event(cohort), None
    if cohort.is_compared:
        shown.append(tables.tests(cohort))
        shown += [tables.pairs(cohort, task.part(0.4, 0.6))] if len(cohort.curves) > 2 else []
        notices.append(_enough_events(cohort))
    if cohort.is_compared and not cohort.rivals:
        hazards = Hazards.of(cohort, task.part(0.6, 1))
        shown.append(tables.hazard_ratios(cohort, hazards.log_ratios))
        notices.append(hazards.check(cohort))
        offers.append(PlotOffer("log_log", "Cumulative hazards", partial(plots.hazard_plot, cohort), panel=1))
    said, detail = sentences.findings(cohort, hazards.log_ratios if hazards else None)
    findings = Findings(
        sentences=said,
        detail=(*detail, "This takes those whose follow-up stopped to be no more and no less at risk than the rest."),
        notices=(*notices, *cohort.rows.notices),
        tables=tuple(shown),
    )
    in_force = options.changed(event=cohort.events.level)
    return Result(findings.ending_with(sentences.counted(cohort)), tuple(offers), in_force=in_force, keeps_alive=cohort)


def _about_event(cohort: Cohort) -> list[Notice]:
    """For a status such as “censored”, whose second level is not the event."""
    events = cohort.events
    meant = next(
        (role.event for role in roles_of(cohort.data) if role.question == ("status", events.column.name)), None
    )
    if cohort.options.event is not None or meant not in events.others:
        return []
    text = f"The event is taken to be {events.told}, but the study's description points to {words.quoted(meant or '')}."
    remedies = tuple(ChangeOptions(f"The event is {level}", {"event": level}) for level in (meant, events.level))
    return [
        Notice(code="event", level="warning", title="Which is the event?", text=text, plot="curves", remedies=remedies)
    ]


def _enough_events(cohort: Cohort) -> Notice:
    expected = cohort.compared.expected()
    if expected.min() >= _FEWEST_EXPECTED:
        text = f"There are {words.count(cohort.totals[:, EVENT].sum(), 'event')}, and no group expects very few."
        return Notice(code="few_events", level="passed", title="Enough events", text=text)
    text = (
        f"If the groups were alike, {cohort.names[int(expected.argmin())]} would expect only "
        f"{words.number(expected.min(), 2)} events. With fewer than {_FEWEST_EXPECTED}, the p-values are rough."
    )
    return Notice(code="few_events", level="note", title="Few events", text=text)


def methods(given: Settings) -> Iterator[str]:
    found = {table.key: table for table in given.result.findings.tables}
    event, competes = getattr(given.result.in_force, "event", given["event"]), "incidence" in found
    time = f"from {given['since']} to {given['outcome']}, in {given['unit']}" if given["since"] else given["outcome"]
    by = "".join(given.said(group=" in each group of {}"))
    subject = f"the time to the event ({time}; the event was {given['status']} = {event})"
    given.skip("event", "at", "summary", "until", "adjust", "competing")
    if competes:
        yield (
            f"The cumulative incidence over {subject} was estimated{by} by the Aalen-Johansen method, with the other "
            "events as competing risks and intervals on the log scale."
        )
    else:
        yield (
            f"The distribution of {subject} was estimated{by} by the Kaplan-Meier method, with intervals from "
            "Greenwood's variance on the log scale." + " All other rows were censored." * (given["censored"] is None)
        )
    yield from given.said(censored="Rows with the status “{}” were censored.")
    if isinstance(cohort := given.result.keeps_alive, Cohort) and cohort.follow_up:
        yield cohort.follow_up
    if "tests" in found:
        within = "".join(given.said(strata=", stratified by {}"))
        pairs = f", and also in pairs, {adjusted_by(given['adjust'])}" * ("pairs" in found)
        yield f"Groups were compared by {'the test of Gray' if competes else 'the log-rank test'}{within}{pairs}."
    if "hazard_ratios" in found:
        yield "Hazard ratios are from a Cox model of the groups, whose proportionality was checked by a score test."
    if given["summary"] == "mean" and not competes:
        yield f"Restricted mean times{''.join(given.said(until=' up to {}'))} were the main summary, with Wald tests."


ANALYSIS = Analysis(
    key="kaplan_meier",
    question="Compare the time until an event",
    method="Kaplan-Meier curves",
    other_names=(
        "survival, survival curves, log-rank test, median survival, numbers at risk, restricted mean survival time, "
        "RMST, cumulative incidence, competing risks, Gray's test, life table, survfit"
    ),
    family="Compare groups",
    place=72,
    options=CurvesOptions,
    run=run,
    title=lambda options: " by ".join(filter(None, [options.outcome, options.group])) or "Survival curves",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"time": "y", "status": "arm", "group": "group"},
)

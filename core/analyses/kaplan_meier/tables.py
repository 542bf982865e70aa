"""The tables of survival curves."""

import numpy as np
from msgspec.structs import replace

from core import words
from core.analyses.kaplan_meier.cohort import Cohort
from core.inference.means.comparisons import ADJUSTED_P
from core.inference.methods import adjusted_by
from core.inference.regression.tables import DEGREES, P_VALUE, Columns, estimate_columns, interval_columns
from core.results.table import Heading, Table
from core.stats.adjust import adjusted
from core.stats.estimates import Estimates
from core.stats.survival.curves import COMPETING, EVENT
from core.task import Task


def _heading(cohort: Cohort) -> str:
    return cohort.options.group or "Rows"


def medians(cohort: Cohort) -> Table:
    columns: Columns = [
        (Heading("n", "n", "How many were followed.", "count"), cohort.totals.sum(axis=1)),
        (Heading("events", "Events", "How many had the event.", "count"), cohort.totals[:, EVENT]),
    ]
    title, note = "Events", f"The event is {cohort.events.told}. {cohort.follow_up}".strip()
    if cohort.rivals:
        about = "How many had another event first, which ruled this one out."
        columns.append((Heading("competing_events", "Competing", about, "count"), cohort.totals[:, COMPETING]))
        return Table.of("medians", title, _heading(cohort), cohort.lines, columns, note=note, unfolded=True)
    if cohort.is_compared:
        about = "How many events there would be if all groups had the same hazard."
        expected = Heading("expected_events", "Expected", about, "statistic", only_on_screen=True)
        columns.append((expected, cohort.compared.expected()))
    title = "Median survival" if cohort.is_death else "Median time to the event"
    value, low, high = cohort.medians.T
    columns.append((Heading("median", "Median", "The time by which half have had the event.", "estimate"), value))
    columns += interval_columns(low, high, cohort.options.confidence)
    columns[-3:] = [(replace(heading, blank="NR"), cells) for heading, cells in columns[-3:]]
    note += " NR: not reached." * bool(np.isnan(cohort.medians).any())
    return Table.of("medians", title, _heading(cohort), cohort.lines, columns, note=note, unfolded=True)


def readings(cohort: Cohort) -> Table:
    at_risk, value, low, high = cohort.readings.swapaxes(0, 1).reshape(4, -1)
    lines = [
        (f"{key}|{time:.12g}", f"{label}, at " * bool(cohort.options.group) + words.exact(time))
        for key, label in cohort.lines
        for time in cohort.at
    ]
    label, about = words.capitalised(cohort.chance_noun), "The share still free of the event."
    key, title = "survival", f"{label} at chosen times"
    if cohort.rivals:
        key, title, label, about = "incidence", "Cumulative incidence", "Incidence", "The share that has had the event."
    columns = [
        (Heading("at_risk", "At risk", "How many are still followed, with no event so far.", "count"), at_risk),
        (Heading("estimate", label, about, "ratio"), value),
        *interval_columns(low, high, cohort.options.confidence, style="ratio"),
    ]
    note = "Intervals are on the log scale." + " Follow-up does not reach the empty cells." * bool(
        np.isnan(value).any()
    )
    note = f"{note} {cohort.follow_up}".strip()
    heading = ", ".join(filter(None, [cohort.options.group, cohort.time.title]))
    return Table.of(
        key,
        title,
        heading,
        lines,
        columns,
        note=note,
        unfolded=bool(cohort.options.at or cohort.rivals),
        for_paper=bool(cohort.options.at),
    )


def _later(cohort: Cohort, joiner: str) -> list[tuple[str, str]]:
    first, *later = cohort.groups.labels
    return [(f"{label}|{first}", f"{label} {joiner} {first}") for label in later]


def means(cohort: Cohort) -> Table:
    own, gaps = cohort.means, cohort.mean_gaps
    both = Estimates(np.append(own.value, gaps.value), np.append(own.se, gaps.se), np.inf)
    about = "The average time free of the event within this span, or the difference between two groups'."
    columns = estimate_columns(both, cohort.options.confidence, about)[:4]
    columns += [(P_VALUE, np.append(np.nan * own.value, gaps.p))] * bool(len(gaps.value))
    note = f"The area under each curve up to {cohort.time.spoken(cohort.until)}."
    lines, unfolded = cohort.lines + _later(cohort, words.MINUS), cohort.options.summary == "mean"
    return Table.of(
        "restricted_means", "Restricted means", _heading(cohort), lines, columns, note=note, unfolded=unfolded
    )


def _test_columns(tests: list[tuple[float, int, float]]) -> Columns:
    statistics, df, p = np.array(tests).T
    about = "How far the curves are apart, beside what chance would make of one shared curve."
    return [(Heading("statistic", "χ²", about, "statistic"), statistics), (DEGREES, df), (P_VALUE, p)]


def _within(cohort: Cohort) -> str:
    return f" within the strata of {words.listing(cohort.options.strata)}" * bool(cohort.options.strata)


def tests(cohort: Cohort) -> Table:
    found = {("gray" if cohort.rivals else "log_rank", words.capitalised(cohort.test_name)): cohort.test}
    if not cohort.rivals:
        found["restricted_means", "Restricted means"] = cohort.test_of_means
    note = f"The first is{_within(cohort)}." * bool(_within(cohort))
    return Table.of("tests", "Do the curves differ?", "Test", found, _test_columns([*found.values()]), note=note)


def pairs(cohort: Cohort, task: Task) -> Table:
    found, labels, adjust = cohort.pairs(task), cohort.groups.labels, cohort.options.adjust
    columns = _test_columns([*found.values()])
    columns += [(ADJUSTED_P, adjusted(columns[-1][1], adjust))] if adjust != "none" else []
    lines = [(f"{labels[i]}|{labels[j]}", f"{labels[i]} and {labels[j]}") for i, j in found]
    note = f"{words.capitalised(cohort.test_name)} tests of each pair alone, {adjusted_by(adjust)}."
    return Table.of("pairs", "Each pair", _heading(cohort), lines, columns, note=note)


def hazard_ratios(cohort: Cohort, found: Estimates) -> Table:
    confidence, about = cohort.options.confidence, "How many times as high the rate of the event is."
    low, high = np.exp(found.interval(confidence))
    columns = [
        (Heading("ratio", "Hazard ratio", about, "loose"), np.exp(found.value)),
        *interval_columns(low, high, confidence, "ratio_ci", style="loose"),
        (P_VALUE, found.p),
    ]
    note = f"From a Cox model of the groups alone{_within(cohort)}, with Efron's method for ties."
    note += " A ratio is empty if the data set it no limit, as when a group has no event." * bool(
        np.isnan(found.value).any()
    )
    return Table.of("hazard_ratios", "Hazard ratios", _heading(cohort), _later(cohort, "against"), columns, note=note)

"""What the curves say."""

from collections.abc import Callable

import numpy as np

from core import words
from core.analyses.kaplan_meier.cohort import Cohort
from core.arrays import Floats
from core.data.column import with_unit
from core.inference.group_tests.wording import answer, based_on
from core.models.scale import chances
from core.stats.estimates import Estimates
from core.stats.survival.curves import CENSORED, COMPETING, EVENT


def _by_means(cohort: Cohort) -> bool:
    return cohort.options.summary == "mean" and not cohort.rivals


def _p(cohort: Cohort) -> float:
    return (cohort.test_of_means if _by_means(cohort) else cohort.test)[2] if cohort.is_compared else np.nan


def tested(cohort: Cohort) -> str:
    name = "restricted means," if _by_means(cohort) else cohort.test_name + " test," * bool(cohort.rivals)
    return "" if np.isnan(p := _p(cohort)) else f"{name} {words.p_statement(p)}"


def _time(cohort: Cohort, value: float, low: float, high: float) -> tuple[str, str]:
    """("270 days", "212 to 310")."""
    are_whole = not np.nansum(np.mod([value, low, high], 1))
    middle, least, most = map(words.whole, (value, low, high)) if are_whole else words.rounded_alike(value, low, high)
    ends = "" if np.isnan(low) else f"{least} to not reached" if np.isnan(high) else f"{least} to {most}"
    return with_unit(middle, cohort.time.noun_and_unit[1]), ends


def _chance(cohort: Cohort, value: float, low: float, high: float) -> tuple[str, str]:
    if not low < high:
        return words.percent(value), ""
    middle, least, most = chances(value, low, min(high, 0.5 * (1 + value)) if high == 1 else high)
    return middle, f"{least} to {'100%' if high == 1 else most}"


def _of_groups(cohort: Cohort, found: Floats, written: Callable[..., tuple[str, str]]) -> str:
    """Follows its subject. Of many groups, the lowest and the highest."""
    told = list(range(len(found))) if len(found) < 3 else [int(each) for each in np.argsort(found[:, 0])[[0, -1]]]
    level, clauses = f"{words.percent(cohort.options.confidence, 6)} CI ", []
    for group in told:
        size, ends = written(cohort, *found[group])
        clauses.append(
            size + f" ({level}{ends})" * bool(ends) + f" for {cohort.names[group]}" * bool(cohort.options.group)
        )
        level *= not ends
    return f"runs from {' to '.join(clauses)}" if len(found) > 2 else f"is {' and '.join(clauses)}"


def _moment(cohort: Cohort, time: float) -> str:
    return "time " * (not cohort.time.noun_and_unit[1]) + cohort.time.spoken(time)


def _summaries(cohort: Cohort) -> dict[str, str]:
    """Those that every group has."""
    found = {}
    if not cohort.rivals and np.isfinite(cohort.medians[:, 0]).all():
        found["median"] = (
            f"the median {'survival' if cohort.is_death else 'time'} {_of_groups(cohort, cohort.medians, _time)}"
        )
    if len(known := np.flatnonzero(np.isfinite(cohort.readings[:, 1]).all(axis=0))):
        when = _moment(cohort, cohort.at[known[-1]])
        subject = f"by {when}, the cumulative incidence" if cohort.rivals else f"at {when}, the {cohort.chance_noun}"
        found["chance"] = f"{subject} {_of_groups(cohort, cohort.readings[:, 1:, known[-1]], _chance)}"
    if not cohort.rivals:
        means = np.array([cohort.means.value, *cohort.means.interval(cohort.options.confidence)]).T
        found["mean"] = (
            f"up to {_moment(cohort, cohort.until)}, the mean time free of the event {_of_groups(cohort, means, _time)}"
        )
    return found


def findings(cohort: Cohort, log_ratios: Estimates | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The sentences, and the detail."""
    options, summaries = cohort.options, _summaries(cohort)
    if not cohort.totals[:, EVENT].any():
        return (f"No row ended in the event ({cohort.events.told}), so there is nothing to estimate or compare.",), ()
    lead = summaries.pop(options.summary if options.summary in summaries else next(iter(summaries), ""), "")
    lead = f"{words.capitalised(lead)}." if lead else "Follow-up does not reach the times given in every group."
    sentences: tuple[str, ...] = (lead,)
    if test := tested(cohort):
        subject = "the chance of the event" if cohort.rivals else "the time to the event"
        claim = f"{subject} differs by {cohort.data[options.group or ''].noun} ({test})."
        claim = claim if _p(cohort) < 1 - options.confidence else f"the data leave open whether {claim}"
        sentences = answer(words.capitalised(claim), lead)
    if not cohort.rivals and len(unreached := np.flatnonzero(np.isnan(cohort.medians[:, 0]))):
        where = f" for {words.listing([cohort.names[each] for each in unreached], most=3)}" * bool(options.group)
        sentences += (f"The median is not reached{where}: over half are still free of the event when follow-up ends.",)
    if len(cohort.curves) == 2 and _by_means(cohort):
        gap = cohort.mean_gaps
        value, low, high = np.ravel([gap.value, *gap.interval(options.confidence)])
        size, interval = words.estimate_with_interval(value, low, high, options.confidence)
        sentences += (f"The difference, {cohort.names[1]} less {cohort.names[0]}, is {size} ({interval}).",)
    elif len(cohort.curves) == 2 and log_ratios and np.isfinite(log_ratios.value[0]):
        value, low, high = np.exp([log_ratios.value, *log_ratios.interval(options.confidence)]).ravel()
        size, interval = words.ratio_with_interval(value, low, high, options.confidence)
        sentences += (f"The hazard ratio for {cohort.names[1]} against {cohort.names[0]} is {size} ({interval}).",)
    return sentences, tuple(f"{words.capitalised(each)}." for each in summaries.values())


def counted(cohort: Cohort) -> str:
    totals, events = cohort.totals.sum(axis=0), cohort.events
    censored = words.listing([label for label in events.others if label not in cohort.rivals], "or")
    clauses = [
        f"{words.whole(totals[EVENT])} ended in the event ({events.told})",
        f"{words.whole(totals[COMPETING])} in a competing one ({words.listing(cohort.rivals, 'or')})"
        * bool(cohort.rivals),
        f"{words.whole(totals[CENSORED])} were censored ({censored})" if censored else "none was censored",
    ]
    return f"Of {based_on(cohort.data, totals.sum())}, {words.listing([*filter(None, clauses)])}."

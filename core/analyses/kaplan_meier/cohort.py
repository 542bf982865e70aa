"""The rows that were followed, their curves, and the comparisons of those."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import special

from core import words
from core.analyses.kaplan_meier.options import CurvesOptions
from core.arrays import Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.design_roles.follow_up import NO_EVENT, chance_noun, follow_up_told, is_death
from core.data.keys import groups_of
from core.design.events import Events
from core.design.follow_up import elapsed
from core.design.groups import Groups
from core.design.rows import Rows, complete_rows
from core.errors import Incomplete, UserError
from core.options.level_fields import levels_offered
from core.plots.shown import parts
from core.plots.ticks import round_step
from core.stats.estimates import Estimates
from core.stats.survival.curves import CENSORED, COMPETING, EVENT, Curve, median_follow_up
from core.stats.survival.log_rank import GroupCounts
from core.task import Task

MOST_GROUPS, _MOST_CELLS, _MOST_COMPETING_STRATA = 20, 30_000_000, 2000


@dataclass(frozen=True, eq=False)
class Cohort:
    options: CurvesOptions
    data: Dataset
    rows: Rows
    # Of the rows used.
    time: Column
    events: Events
    groups: Groups
    # The values of the status that rule the event out.
    rivals: list[str]

    @classmethod
    def of(cls, options: CurvesOptions, data: Dataset) -> "Cohort":
        names = [*filter(None, [options.outcome, options.status, options.group, options.since])]
        names += dict.fromkeys(options.strata if options.group else ())
        if twice := [name for name in names if names.count(name) > 1]:
            raise UserError(f"{words.quoted(twice[0])} is in two places. Remove it from one of them.")
        rows = complete_rows(data, names)
        time = _time(options, data, rows.used)
        by = [data[options.group]] if options.group else []
        groups = Groups.of(by, rows.used, MOST_GROUPS, "Merge some, or choose another column for “Groups”.")
        if len(groups.levels) * len(rows.used) > _MOST_CELLS:
            raise UserError(f"There are too many groups in {words.quoted(by[0].name)} for so many rows. Merge some.")
        events = Events.of(data[options.status or ""], rows.used, options.event)
        return cls(options, data, rows, time, events, groups, _rivals(options, events))

    @cached_property
    def endings(self) -> Ints:
        kinds = {self.events.level: EVENT} | dict.fromkeys(self.rivals, COMPETING)
        return np.array([kinds.get(label, CENSORED) for label in self.events.values.labels])[self.events.values.codes]

    @cached_property
    def counts(self) -> Floats | None:
        return None if self.data.frequencies is None else self.data.frequencies[self.rows.used]

    @cached_property
    def members(self) -> list[Ints]:
        return [own for _, own in parts(self.groups.codes)]

    @cached_property
    def curves(self) -> list[Curve]:
        times, counts, rises = self.time.values, self.counts, bool(self.rivals)
        return [Curve.of(times[i], self.endings[i], None if counts is None else counts[i], rises) for i in self.members]

    @cached_property
    def totals(self) -> Floats:
        """Groups × endings."""
        return np.array([curve.endings.sum(axis=1) for curve in self.curves])

    @property
    def lines(self) -> list[tuple[str, str]]:
        """A table's key and label for each group."""
        return [(label, label) for label in self.groups.labels] if self.options.group else [("all", "All")]

    @cached_property
    def names(self) -> list[str]:
        """As a sentence says them. A bare code needs its column."""
        noun = self.data[self.options.group].noun if self.options.group else ""
        is_plain = all(len(label) > 2 and label[0].isalpha() for label in self.groups.labels)
        return [label if is_plain else f"{noun} {label}" for label in self.groups.labels]

    @property
    def is_death(self) -> bool:
        return is_death(self.events.column, self.events.level)

    @property
    def chance_noun(self) -> str:
        return chance_noun(self.events.column, self.events.level)

    @property
    def follow_up(self) -> str:
        return follow_up_told(self.time, median_follow_up(self.time.values, self.endings == CENSORED, self.counts))

    @property
    def is_compared(self) -> bool:
        return len(self.curves) > 1 and bool(self.totals[:, EVENT].any())

    @cached_property
    def reach(self) -> float:
        """The last time at which every curve is known."""
        ends = [curve.times[-1] for curve in self.curves if curve.survival[-1] > 0]
        return float(min(ends, default=self.time.values.max()))

    @cached_property
    def at(self) -> Floats:
        """Those asked for, or else round times up to when a tenth of each group is still followed."""
        if self.options.at:
            return np.unique(self.options.at)
        last = min(curve.times[curve.at_risk >= curve.at_risk[0] / 10][-1] for curve in self.curves) or self.reach
        step = round_step(last / 5) if last else 1
        return np.array([float(f"{step * k:.12g}") for k in range(1, int(last / step + 1e-9) + 1)] or [last])

    @cached_property
    def readings(self) -> Floats:
        """Groups × the number at risk, the estimate and its ends × `at`."""
        return np.array([curve.at(self.at, self.options.confidence) for curve in self.curves])

    @cached_property
    def medians(self) -> Floats:
        return np.array([curve.median(self.options.confidence) for curve in self.curves])

    @cached_property
    def until(self) -> float:
        until = self.options.until
        if until is not None and until > self.reach and any(c.survival[-1] > 0 for c in self.curves):
            raise UserError(
                f"Not every curve is known past {self.time.spoken(self.reach)}, where a group's follow-up ends. Lower "
                "“Restricted mean up to”, or empty it."
            )
        return until or self.reach

    @cached_property
    def means(self) -> Estimates:
        value, se = np.array([curve.restricted_mean(self.until) for curve in self.curves]).T
        return Estimates(value, se, np.inf)

    @property
    def mean_gaps(self) -> Estimates:
        """Each later group less the first."""
        return Estimates(
            self.means.value[1:] - self.means.value[0], np.hypot(self.means.se[1:], self.means.se[0]), np.inf
        )

    @cached_property
    def strata(self) -> Ints:
        keys = [self.data[name].take(self.rows.used) for name in self.options.strata]
        strata = groups_of(keys, len(self.time))[0] if keys else np.zeros(len(self.time), np.intp)
        if self.rivals and strata.max() >= _MOST_COMPETING_STRATA:
            raise UserError(
                f"With competing events there can be up to {words.whole(_MOST_COMPETING_STRATA)} strata, and "
                f"{words.quoted_listing(self.options.strata)} would make more. Merge some, or empty “Strata”."
            )
        return strata

    @cached_property
    def compared(self) -> GroupCounts:
        return GroupCounts.of(self.time.values, self.endings, self.groups.codes, self.strata, self.counts)

    @property
    def test_name(self) -> str:
        return "stratified " * bool(self.options.strata) + ("Gray's" if self.rivals else "log-rank")

    @cached_property
    def test(self) -> tuple[float, int, float]:
        return self.compared.test(list(range(len(self.curves))), Task())

    @cached_property
    def test_of_means(self) -> tuple[float, int, float]:
        """Wald's."""
        gaps, variances = self.mean_gaps.value, self.means.se**2
        if np.sum(variances == 0) > 1:
            return np.nan, 0, np.nan
        statistic = float(gaps @ np.linalg.solve(np.diag(variances[1:]) + variances[0], gaps))
        return statistic, len(gaps), float(special.chdtrc(len(gaps), statistic))

    def pairs(self, task: Task) -> dict[tuple[int, int], tuple[float, int, float]]:
        every = list(combinations(range(len(self.curves)), 2))
        return {pair: self.compared.test(list(pair), task) for pair in task.each(every)}


def _time(options: CurvesOptions, data: Dataset, rows: Ints) -> Column:
    time = elapsed(data, options.outcome or "", options.since, options.unit, rows).take(rows)
    if len(wrong := rows[time.values < 0]):
        name = words.quoted(time.name)
        raise UserError(f"{name} is negative in {data.name_rows(wrong)}. Correct the data, or exclude such rows.")
    return time


def _rivals(options: CurvesOptions, events: Events) -> list[str]:
    """By the whole column's values, so that a filter does not change what one means."""
    others = [
        label for label in dict.fromkeys([*levels_offered(events.column), *events.others]) if label != events.level
    ]
    if len(others) < 2 or not options.competing:
        return []
    if options.censored == events.level:
        raise UserError(f"{words.quoted(events.level)} is both the event and censored. Change one of the two.")
    censored = [options.censored] if options.censored else [label for label in others if label.casefold() in NO_EVENT]
    if not censored:
        raise Incomplete(
            f"{words.quoted(events.column.name)} can also be {words.quoted_listing(others, 'or')}. Under “Censored”, "
            "choose the one that means that follow-up just stopped. The rest are then events that compete."
        )
    return [label for label in events.others if label not in censored]

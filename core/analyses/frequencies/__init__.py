"""How often each value of some columns occurs, overall or by group."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from core import words
from core.analyses.frequencies import sentences
from core.analyses.frequencies.glance import Glance
from core.analyses.frequencies.options import FrequencyOptions
from core.analyses.frequencies.plots import offers
from core.analyses.frequencies.script import script
from core.analyses.frequencies.tables import MOST_UNFOLDED, WEIGHTED, table
from core.analyses.frequencies.tally import Tally, ticks_in
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Ints
from core.data.dataset import Dataset
from core.design.blanks import blank_notices
from core.design.groups import Groups
from core.design.rows import complete_rows, left_out
from core.errors import UserError
from core.inference.group_tests.wording import based_on, within_limit
from core.inference.methods import separately_by
from core.results.findings import Findings, PlotOffer

MOST_LINES = 100_000
_COMMONEST, _MOST_TOLD = 20, 10
_WAY_OUT = "Cut it into bins first, or choose a column with fewer values."


def _tallies(options: FrequencyOptions, data: Dataset, name: str, rows: Ints, ticks: dict[str, str]) -> list[Tally]:
    """Of all rows together, and then by any groups."""
    splits = [[], [data[options.by]]] if options.by else [[]]
    groupings = [Groups.of(split, rows, MOST_LINES, _WAY_OUT) for split in splits]
    if ticks:
        found = [Tally.of_options(data, ticks, groups, options.confidence) for groups in groupings]
    else:
        column, most = data[name], MOST_LINES // len(groupings[-1].levels) // len(options.counted)
        values = Groups.of([column], rows, most, _WAY_OUT)
        if column.ordered and 0 < len(column.levels) <= most:
            values = Groups(rows, column.values[rows].astype(np.intp), tuple((level,) for level in column.levels))
        found = [Tally.of(data, name, values, groups, options.confidence) for groups in groupings]
    return [each.in_order(found[0].commonest) for each in found] if options.commonest_first else found


def run(options: FrequencyOptions, context: Context) -> Result:
    data, names, by, confidence = context.data, options.counted, options.by or "", options.confidence
    if by in names:
        raise UserError(f"{words.quoted(by)} cannot be counted by itself. Remove it from one place.")
    grouping, ticks = [by] * bool(by), ticks_in([data[name] for name in names])
    rows = complete_rows(data, [*names * (len(names) == 1), *grouping])
    notices, used = list(rows.notices), {names[0]: rows.used}
    if ticks:
        answered = np.any([~data[name].blank[rows.used] for name in names], axis=0)
        if not answered.any():
            raise UserError(f"Every row in use is blank in {words.quoted_listing(names)}. Choose other columns.")
        used = {"": rows.used[answered]}
        notices += [] if answered.all() else [left_out(data, rows.used[~answered], "for having no answer")]
    elif len(names) > 1:
        used = {name: complete_rows(data, [name, *grouping]).used for name in names}
        notices += blank_notices(data, rows.used, names, "Each column uses all the values that it has.")
    both = [_tallies(options, data, name, own, ticks) for name, own in context.task.each(used.items())]
    overall, grouped = [each[0] for each in both], [each[-1] for each in both]
    sampled = data.sampling_weights is not None
    cases = "" if sampled else "respondents" if ticks else "rows" if data.frequencies is None else "cases"
    told = [sentences.of_several(overall)] * (len(overall) > 1)
    told += [sentences.overall(each, cases, confidence, bool(ticks)) for each in overall[:_MOST_TOLD]]
    differing = sorted((t for t in grouped if min(t.counts.shape) > 1), key=lambda t: -np.ptp(t.shares, axis=1).max())
    told[:0] = [sentences.between_groups(each, by, cases) for each in differing[:1]]
    glance = None if ticks or len(names) < 2 else Glance.of(data, names, by, rows.used)
    told[:0] = [glance.sentence()] if glance else []
    listed = partial(table, confidence=confidence, sampled=sampled, of_options=bool(ticks))
    tables = [listed("counts", "Counts", overall, "")]
    if len(overall[0].labels) > MOST_UNFOLDED:
        tables.insert(
            0, listed("commonest", "Commonest values", [t.in_order(t.commonest[:_COMMONEST]) for t in overall], "")
        )
    if by:
        tables.append(listed("group_counts", f"Counts by {by}", grouped, by))
    values = f", with {words.count(int(np.count_nonzero(overall[0].counts)), 'different value')}" * (len(names) == 1)
    leading = within_limit(told[:1] if len(overall) > 1 else told)
    findings = Findings(
        sentences=leading,
        context=(f"Based on {based_on(data, *map(data.cases_in, used.values()))}{values}.",),
        detail=tuple(told[len(leading) :]),
        notices=tuple(notices),
        tables=(glance.table(), *(replace(each, unfolded=False) for each in tables)) if glance else tuple(tables),
    )
    first = [PlotOffer("glance", "Answers at a glance", glance.plot)] if glance else []
    return Result(findings, (*first, *offers(data, grouped, options.by, confidence, bool(ticks))))


def title(options: FrequencyOptions) -> str:
    of = f" of {words.named_or_counted(options.counted)}" if options.counted else ""
    return f"Counts{of}" + (f" by {options.by}" if options.by else "")


def methods(given: Settings) -> Iterator[str]:
    columns = words.long_listing([given["column"], *given["more_columns"]])
    sampled = given.result.findings.table("counts").headings[0] == WEIGHTED
    intervals = "design-based logit" if sampled else "Wilson's"
    yield f"The values of {columns} were counted{separately_by(given)}, with {intervals} intervals for the shares."


ANALYSIS = Analysis(
    key="frequencies",
    question="Count each value",
    method="frequencies",
    other_names="frequency table, tally, percentages, mode, Likert plot, diverging stacked bars, answers at a glance",
    family="Describe and explore",
    place=20,
    options=FrequencyOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    sample={"column": "group", "by": "arm"},
    weights=("frequency", "sampling"),
)

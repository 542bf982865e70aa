"""Summary statistics of numbers, overall or by group."""

from collections.abc import Iterator

from core import words
from core.analyses.describe import plots, sentences
from core.analyses.describe.options import DescribeOptions
from core.analyses.describe.script import script
from core.analyses.describe.summary import Summary
from core.analyses.describe.tables import tables
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.design.blanks import blank_notices
from core.design.groups import Groups
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.group_tests.amounts import past_midnight
from core.inference.group_tests.wording import based_on, within_limit
from core.inference.methods import separately_by
from core.parallel import mapped
from core.results.findings import Findings
from core.stats.cluster.partitions import spans

MOST_LINES, _MOST_TOLD = 100_000, 10
_FEWEST_ROWS_FOR_THREADS = 50_000
_WAY_OUT = "Group by a column with fewer values, cut it into bins first, or summarise fewer columns."


def run(options: DescribeOptions, context: Context) -> Result:
    data, by = past_midnight(context.data, options.columns)[0], tuple(dict.fromkeys(options.by))
    columns = [data[name] for name in dict.fromkeys(options.columns)]
    if both := [name for name in by if name in options.columns]:
        raise UserError(f"{words.quoted(both[0])} cannot be summarised by itself. Remove it from one place.")
    rows = complete_rows(data, by)
    splits = [by, ()] if by and options.overall else [by]
    groupings = [
        Groups.of([data[name] for name in split], rows.used, MOST_LINES // len(columns), _WAY_OUT) for split in splits
    ]
    _ = groupings[0].rows_by_group  # Once, before the threads each want it.
    batches = mapped(
        lambda span: [Summary.of(data, columns[span], groups, options) for groups in groupings],
        spans(len(columns), len(rows.used)),
        context.task.part(0, 0.9),
        in_parallel=len(rows.used) >= _FEWEST_ROWS_FOR_THREADS,
    )
    everything = [each for batch in batches for own in zip(*batch, strict=True) for each in own]
    summaries = everything[:: len(groupings)]
    if not any(each["n"].any() for each in summaries):
        raise UserError(f"Every row in use is blank in {words.quoted_listing(options.columns)}. Choose another column.")
    spoken = [sentences.sentence(each, by, options.confidence) for each in summaries[:_MOST_TOLD]]
    leading = within_limit(spoken)
    small_print = [f"Based on {based_on(data, *(each['n'].sum() for each in summaries))}."]
    if rest := len(summaries) - len(leading):
        small_print.append(f"The table also summarises {words.count(rest, 'more column')}.")
    findings = Findings(
        sentences=leading,
        context=tuple(small_print),
        detail=tuple(spoken[len(leading) :]),
        advice=("To judge whether a difference could be chance, use a t test or ANOVA from New Analysis.",)
        * (len(groupings[0].levels) > 1),
        notices=(
            *sentences.shape_check(summaries),
            sentences.extremes_check(data, summaries),
            *blank_notices(data, rows.used, [c.name for c in columns], "Each column uses all the values that it has."),
            *rows.notices,
        ),
        tables=tables(everything, options),
    )
    return Result(findings, plots.offers(data, summaries, by, options.confidence))


def title(options: DescribeOptions) -> str:
    of = f" of {words.named_or_counted(options.columns)}" if options.columns else ""
    return f"Summary{of}" + (f" by {words.named_or_counted(options.by)}" if options.by else "")


def methods(given: Settings) -> Iterator[str]:
    yield f"Descriptive statistics were computed for {given.text('columns')}{separately_by(given)}."
    yield from given.said(overall="All groups were also taken together.", percentiles="Percentiles were added at {}.")


ANALYSIS = Analysis(
    key="describe",
    question="Summarise numbers",
    method="mean, median, SD",
    other_names=(
        "descriptive statistics, summary, average, standard deviation, variance, quartile, percentile, skewness, range"
    ),
    family="Describe and explore",
    place=10,
    options=DescribeOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    sample={"columns": ["y", "x"], "by": "group", "overall": True, "percentiles": [10]},
    weights=("frequency", "sampling"),
)

"""What a plot shows, in words and as a table."""

import numpy as np

from core import words
from core.analyses.plot.drawing import Drawing
from core.analyses.plot.kinds import BY_GROUP, matrix_columns
from core.data.column import Kind
from core.plots.shown import Cells, Shown, parts
from core.results.table import Heading, Table
from core.stats.smooth import correlation_of

_HEADINGS = (
    Heading("mean", "Mean", "The average.", "estimate"),
    Heading("sd", "SD", "The standard deviation: how far values typically are from the mean.", "estimate"),
    Heading("q1", "Lower quartile", "A quarter of the values are below this.", "estimate"),
    Heading("median", "Median", "Half of the values are below this.", "estimate"),
    Heading("q3", "Upper quartile", "A quarter of the values are above this.", "estimate"),
)


def described(drawing: Drawing) -> tuple[str, tuple[Table, ...]]:
    shown, options, roles = drawing.shown, drawing.options, drawing.roles
    rows = shown.counted(shown.data.cases_in(shown.rows))
    if drawing.kind == "matrix":
        names = [shown.data[name].noun for name in matrix_columns(options, shown.data)]
        return f"Each pair of {words.listing(names)} is plotted for {rows}.", ()
    if roles.number is None:
        return _commonest(shown, options.x or options.y, options.y if options.x else None), ()
    if roles.by and shown.data[roles.by].is_measured and drawing.kind not in BY_GROUP:
        return _together(shown, roles.by, roles.number), ()
    return _typical(shown, roles.number, roles.by)


def _commonest(shown: Shown, name: str | None, other: str | None) -> str:
    cells = Cells.of(shown, name, other)
    counts = np.bincount(cells.codes, shown.weights)
    most = np.flatnonzero(counts == counts.max())
    names = words.listing([words.quoted(cells.name(code)) for code in most[:3]], total=len(most))
    share = words.percent(counts.max() / counts.sum())
    if shown.is_sampled:
        share = f"an estimated {share} of the population"
    else:
        share = f"{words.whole(counts.max())} of {shown.counted(counts.sum())} ({share})"
    what, of = ("combination", f"{name} and {other}") if other else ("value", name)
    if len(most) == 1:
        return f"The commonest {what} of {of} is {names}, with {share}."
    return f"The commonest {what}s of {of} are {names}, each with {share}."


def _together(shown: Shown, x: str, y: str) -> str:
    across, up, values = shown.data[x], shown.data[y], shown.values(y)
    sample = shown.weighted(x)
    rows, r = shown.counted(sample.n), correlation_of(sample.values, values, sample.counts)
    if across.kind is Kind.DATE or np.isnan(r):
        low, high = (
            f"{up.spoken(values[i])} at {across.spoken(shown.values(x)[i])}" for i in (values.argmin(), values.argmax())
        )
        return f"Over {rows}, {up.noun} is lowest with {low} and highest with {high}."
    return (
        f"Over {rows}, the correlation of {up.noun} with {across.noun} is {words.fixed(r, 2)}. "
        "That measures only a straight-line pattern."
    )


def _typical(shown: Shown, name: str, by: str | None) -> tuple[str, tuple[Table, ...]]:
    column, sample, levels = shown.data[name], shown.weighted(name), shown.levels(by)
    groups = [sample.take(own) for _, own in parts(levels.codes)]
    lower, median, upper = np.array([some.quantiles([0.25, 0.5, 0.75]) for some in groups]).T
    if np.ptp(median):
        low, high = (
            f"{column.spoken(median[i])} where {by} is {levels.names[i]}" for i in (median.argmin(), median.argmax())
        )
        sentence = f"The median {column.noun} runs from {low} to {high}, in {shown.counted(sample.n)}."
    elif len(groups) > 1:
        sentence = f"The median {column.noun} is {column.spoken(median[0])} in every group."
    else:
        sentence = (
            f"The median {column.noun} is {column.spoken(median[0])}, and the middle half of the "
            f"{'population' if shown.is_sampled else shown.counted(sample.n)} lies from {column.spoken(lower[0])} "
            f"to {column.spoken(upper[0])}."
        )
    if column.kind is Kind.DATE:
        return sentence, ()
    sd = [some.sd if some.n > 1 else None for some in groups]
    cells = [int(some.n) for some in groups], [some.mean for some in groups], sd, lower, median, upper
    n = Heading("n", "Rows" if shown.data.frequencies is None else "Cases", "How many are plotted.", "count")
    lines = [(level, level) for level in levels.names] if by else [("all", "All rows")]
    return sentence, (Table.of("summary", "Summary", levels.title, lines, zip((n, *_HEADINGS), cells, strict=True)),)

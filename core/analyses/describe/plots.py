"""Each column's distribution, and the groups side by side."""

from collections.abc import Sequence
from functools import partial

from core.analyses.describe.summary import Summary
from core.data.column import Kind
from core.data.dataset import Dataset
from core.design.groups import with_category
from core.design.rows import complete_rows
from core.design.weights import sample_design
from core.plots.counts import histogram
from core.plots.groups import box_plot, dot_plot
from core.plots.shown import Shown
from core.results.findings import PlotOffer
from core.results.plot import PlotSpec
from core.task import Task

_MOST_COLUMNS, _MOST_COLOURS = 100, 8


def offers(
    data: Dataset, summaries: Sequence[Summary], by: tuple[str, ...], confidence: float
) -> tuple[PlotOffer, ...]:
    groups = summaries[0].groups
    grouping = ", ".join(by) or None

    def shown(name: str) -> Shown:
        rows = complete_rows(data, [name, *by])
        design = sample_design(data, rows.used)
        if grouping is None or (len(by) == 1 and data[grouping].kind is not Kind.NUMBER):
            return Shown(data, rows.used, rows.excluded, design=design)
        return Shown(with_category(data, grouping, groups.rows, groups.codes, groups.labels), rows.used, design=design)

    def bars(name: str, task: Task) -> PlotSpec:
        return histogram(shown(name), name, grouping if len(groups.levels) <= _MOST_COLOURS else None)

    def boxes(name: str, task: Task) -> PlotSpec:
        return box_plot(shown(name), name, grouping)

    def means(name: str, task: Task) -> PlotSpec:
        return dot_plot(shown(name), name, grouping, confidence=confidence)

    kinds = [("histogram", "Histogram", bars), ("box", "Box plot", boxes), ("means", "Values and mean", means)]
    # The sentence on groups compares their means.
    kinds = kinds[::-1] if by else kinds
    return tuple(
        PlotOffer(f"{key}:{name}", f"{title} of {name}", partial(build, name), panel=int(key != kinds[0][0]))
        for name in [each.column.name for each in summaries if each["n"].any()][:_MOST_COLUMNS]
        for key, title, build in kinds
    )

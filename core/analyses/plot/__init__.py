"""The plot builder: the plot that suits the chosen columns, with each of them plotted alone beside it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from core import words
from core.analyses.plot.drawing import Drawing
from core.analyses.plot.kinds import KINDS, chosen_kind, suited
from core.analyses.plot.options import PlotOptions
from core.analyses.plot.script import script
from core.analyses.plot.sentences import described
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.design.rows import complete_rows
from core.design.weights import sample_design
from core.errors import Incomplete
from core.plots.shown import Shown
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.plot import MOST_SYMBOLS, PlotSpec
from core.task import Task

_MOST_PLOTTED_ALONE = 6


def run(options: PlotOptions, context: Context) -> Result:
    data, kind = context.data, chosen_kind(options, context.data)
    if kind is None:
        raise Incomplete("Put a column in “X”, in “Y” or in both: drag from the list of columns, or double-click.")
    rows = complete_rows(data, options.columns_used())
    drawing = Drawing(options, kind, Shown(data, rows.used, rows.excluded, design=sample_design(data, rows.used)))
    drawing.check()
    context.task.progress(0.5)
    sentence, tables = described(drawing)
    findings = Findings(sentences=(sentence,), notices=(*_notices(drawing), *rows.notices), tables=tables)
    return Result(findings, (PlotOffer(kind, KINDS[kind], drawing.build, large=True), *_companions(drawing)))


def _notices(drawing: Drawing) -> list[Notice]:
    notices, wanted = [], drawing.options.kind
    if unused := drawing.unused():
        is_crowded = drawing.kind == "scatter" and unused != ["More columns"]
        why = f"Past {words.whole(MOST_SYMBOLS)} points, a scatter plot" if is_crowded else "This kind of plot"
        text = f"{why} does not show {words.listing(unused, 'or')}. Empty what is not needed, or choose another kind."
        notices.append(Notice(code="not_shown", level="note", title="Not shown", text=text))
    if wanted and wanted != drawing.kind:
        text = f"“{KINDS[wanted]}” does not suit these columns, so this is “{KINDS[drawing.kind]}”."
        notices.append(Notice(code="kind_changed", level="note", title="Another kind of plot", text=text))
    return notices


def _companions(drawing: Drawing) -> list[PlotOffer]:
    """For the panels beside it: each column alone if there are several, and then the other kinds that suit."""
    options, shown = drawing.options, drawing.shown
    names = options.columns_used()[:_MOST_PLOTTED_ALONE]
    offers: list[PlotOffer] = []
    for name in names if len(names) > 1 else ():
        alone = Drawing(PlotOptions(x=name), suited(PlotOptions(x=name), shown.data)[0], shown)
        offers.append(
            PlotOffer(f"column:{name}", f"{KINDS[alone.kind]} of {name}", partial(_fixed, alone), len(offers))
        )
    for kind in suited(options, shown.data):
        if kind != drawing.kind:
            offers.append(PlotOffer(kind, KINDS[kind], partial(_checked, replace(drawing, kind=kind)), len(offers)))
    return offers


def _checked(drawing: Drawing, task: Task) -> PlotSpec:
    drawing.check()
    return drawing.build(task)


def _fixed(drawing: Drawing, task: Task) -> PlotSpec:
    """Without a handle, which would set the main plot's bin width."""
    return _checked(drawing, task).without_handles()


def _title(options: PlotOptions) -> str:
    if options.more:
        return "Scatter matrix"
    return f"Plot of {' by '.join(filter(None, (options.y, options.x)))}" if options.x or options.y else "Plot"


def methods(given: Settings) -> Iterator[str]:
    columns = [text for text in (given.text("y"), given.text("x")) if text]
    looks = given.said(colour=", coloured by {}", shape=", shaped by {}", size=", sized by {}", panels=", for each {}")
    yield f"A plot was drawn of {' against '.join(columns) or 'the data'}{''.join(looks)}."


ANALYSIS = Analysis(
    key="plot",
    question="Draw a plot",
    method="histogram, box, scatter and more",
    other_names=("graph, chart, picture, histogram, scatter plot, box plot, bar chart, violin, density, QQ, heat map"),
    family="Describe and explore",
    place=5,
    options=PlotOptions,
    run=run,
    title=_title,
    script=script,
    methods=methods,
    sample={"x": "group", "y": "y", "colour": "arm"},
    weights=("frequency", "sampling"),
)

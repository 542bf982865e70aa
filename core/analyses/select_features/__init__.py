"""Choosing some of many columns: by variance, by association with an outcome, or one for each cluster of them."""

from collections.abc import Iterator

import numpy as np

from core import words
from core.analyses.select_features.methods import Choice, choose
from core.analyses.select_features.options import FeatureOptions
from core.analyses.select_features.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.column import Kind
from core.data.dataset import Dataset
from core.design.rows import complete_rows
from core.inference.multivariate.options import FAMILY, title_of
from core.plots.bars import ranking_plot
from core.plots.counts import histogram
from core.plots.groups import box_plot
from core.plots.scatter import scatter_plot
from core.plots.shown import Shown
from core.results.findings import Findings, PlotOffer
from core.results.notice import AddAnalysis, Notice
from core.results.plot import Axis, PlotSpec
from core.results.table import Table

_MOST_BARS, _ROWS_A_TERM, _MOST_TERMS = 10, 10, 100
_FLATTERED = "As they were picked for going with the outcome, they will seem to fit it better than they would new rows."


def run(options: FeatureOptions, context: Context) -> Result:
    choice = choose(options, context)
    chosen, rows = choice.names[: choice.kept], [(name, name) for name in choice.names]
    findings = Findings(
        sentences=(choice.sentence, *[f"Chosen: {words.listing(chosen, most=10)}."] * bool(chosen)),
        context=(_FLATTERED,) * (bool(chosen and options.method == "association")),
        notices=(*_next_step(chosen, options, context.data), *choice.notices),
        tables=(Table.of("features", "Best columns", "Column", rows, choice.columns, unfolded=True),),
    )
    plots = (
        PlotOffer("ranking", "Ranking", lambda _: _ranking_plot(choice)),
        PlotOffer("best", "The best column", lambda _: _best_plot(choice.names[0], options, context.data), panel=1),
    )
    return Result(findings, plots)


def _next_step(chosen: list[str], options: FeatureOptions, data: Dataset) -> list[Notice]:
    outcome = data[options.outcome] if options.method == "association" and options.outcome else None
    known = {"known_groups": outcome.name} if outcome is not None and outcome.kind is Kind.CATEGORY else {}
    remedies = [
        *[AddAnalysis("PCA", "pca", {"columns": chosen, "colour": outcome.name if outcome else None})]
        * (len(chosen) > 1),
        AddAnalysis("k-means", "kmeans", {"columns": chosen, **known}),
        AddAnalysis("Tree", "hierarchical", {"columns": chosen, **known}),
    ]
    if outcome is not None:
        model = "linear" if not known else "logistic" if len(outcome.levels) == 2 else "multinomial"
        # Few enough for a model to be fitted, which all that pass on wide data never are.
        rows = data.cases_in(data.in_use & ~outcome.blank)
        terms = chosen[: min(max(rows // _ROWS_A_TERM, 1), _MOST_TERMS)]
        label = "Regression" if terms == chosen else f"Regression on the top {len(terms)}"
        remedies.append(AddAnalysis(label, model, {"outcome": outcome.name, "terms": terms}))
    notice = Notice(
        code="chosen",
        level="note",
        title="Use them in",
        text="",
        advice="Each button starts a new analysis of the chosen columns.",
        remedies=tuple(remedies),
    )
    return [notice] if chosen else []


def _ranking_plot(choice: Choice) -> PlotSpec:
    (heading, sizes), names = choice.columns[0], choice.names
    caption = f"The best {_MOST_BARS} of {words.whole(len(names))}." * (len(names) > _MOST_BARS)
    return ranking_plot(Axis(heading.label), names[:_MOST_BARS], np.array(sizes[:_MOST_BARS], float), caption)


def _best_plot(name: str, options: FeatureOptions, data: Dataset) -> PlotSpec:
    outcome = options.outcome if options.method == "association" else None
    rows = complete_rows(data, [name, outcome or name])
    shown = Shown(data, rows.used, rows.excluded)
    if outcome is None:
        return histogram(shown, name)
    return box_plot(shown, name, outcome) if data[outcome].kind is Kind.CATEGORY else scatter_plot(shown, name, outcome)


def methods(given: Settings) -> Iterator[str]:
    how = {
        "variance": "their variance",
        "range": "their range",
        "non_normal": "their negentropy, approximated from skewness and kurtosis",
        "cluster": f"clustering them and keeping the most {given['stand_in']} of each cluster",
    }
    by = how.get(given["method"]) or f"their association with {given['outcome']}"
    yield f"Columns were selected from {given.text('columns')} by {by}."
    if given["keep"]:
        yield f"The number kept was set to {given['keep']}."
    elif given["false_discovery_rate"]:
        yield f"The false discovery rate was held at {given.text('false_discovery_rate')}."


ANALYSIS = Analysis(
    key="select_features",
    question="Choose the most useful columns",
    method="feature selection",
    other_names="variable selection, screening, important columns",
    family=FAMILY,
    place=40,
    options=FeatureOptions,
    run=run,
    title=lambda options: title_of("Best", options.columns) if len(options.columns) > 1 else "Feature selection",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["x", "z", "count"], "method": "association", "outcome": "y"},
)

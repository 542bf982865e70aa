"""Kappa, of all categories and of each."""

from functools import partial

import numpy as np

from core import words
from core.analyses.agreement.ratings import Ratings
from core.analysis.result import Result
from core.arrays import Floats
from core.inference.group_tests.wording import answer, based_on
from core.inference.regression.tables import interval_columns
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, ColourScale, HeatMap, Intervals, Members, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.agreement import kappa
from core.task import Task

_FEWEST, _LOPSIDED, _MOST_WRITTEN = 30, 0.85, 10


def coefficient(found: Floats, confidence: float) -> str:
    """ "0.65 (95% CI 0.46 to 0.85)"."""
    value, low, high = (words.fixed(each, 3 if 0.995 <= found[0] < 1 else 2) for each in found)
    return value + f" ({words.percent(confidence, 6)} CI {low} to {high})" * bool(np.isfinite(found).all())


def of_categories(ratings: Ratings, task: Task) -> Result:
    confidence, codes, labels, chosen = ratings.options.confidence, ratings.codes, ratings.labels, ratings.weighting
    key, name = ("cohen", "Cohen's kappa") if codes.shape[1] == 2 else ("fleiss", "Fleiss's kappa")
    found = {how: kappa(codes, ratings.counts, credit, confidence) for how, credit in ratings.credits.items()}
    lines = {how: (key, name) if how == "none" else (how, f"{name} with {how} weights") for how in found}
    each = []
    for code in range(len(labels) if len(labels) > 2 else 0):
        task.progress(code / len(labels))
        each.append(kappa(1 * (codes == code), ratings.counts, np.eye(2), confidence))
    tables = [_table("kappa", "Kappa", "Measure", [*lines.values()], [*found.values()], confidence)]
    if each:
        rows = [(label, label) for label in labels]
        tables.append(_table("categories", "Each category against the rest", "Category", rows, each, confidence))
    named = [lines[chosen][1], *labels[: len(each)]]
    forest = partial(_forest, named, np.array([own for own, _ in (found[chosen], *each)]), confidence)
    plots = [PlotOffer("pairs", "One against the other", partial(_heat_map, ratings))] * (key == "cohen")
    plots.append(PlotOffer("kappa", "Kappa", forest, len(plots)))
    who = f"The ratings of {ratings.who} match" if key == "cohen" else f"Any two of {ratings.who} agree"
    seen = f"{who} {words.percent(found['none'][1])} of the time."
    beyond = f"Allowing for chance, {lines[chosen][1]} is {coefficient(found[chosen][0], confidence)}."
    findings = Findings(
        sentences=answer(seen, beyond if len(labels) > 1 else "With only one category in use, there is no kappa."),
        context=(
            "Kappa is 1 for full agreement, and 0 for what chance gives.",
            f"This is from {based_on(ratings.data, ratings.counts.sum())}.",
        ),
        notices=(*_checks(ratings, found[chosen][0]), *ratings.rows.notices),
        tables=tuple(tables),
    )
    return Result(findings, tuple(plots), in_force=ratings.options.changed(weighting=chosen))


def _table(
    key: str,
    title: str,
    heading: str,
    lines: list[tuple[str, str]],
    found: list[tuple[Floats, float]],
    confidence: float,
) -> Table:
    value, low, high = np.array([own for own, _ in found]).T
    seen = Heading("agreement", "Agreement", "How often two raters agree, with any credit for a near miss.", "percent")
    columns = [
        (Heading("estimate", "Kappa", "The share of the way from chance to full agreement.", "ratio"), value),
        *interval_columns(low, high, confidence, style="ratio"),
        (seen, [100 * share for _, share in found]),
    ]
    return Table.of(key, title, heading, lines, columns, unfolded=key == "kappa")


def _checks(ratings: Ratings, found: Floats) -> list[Notice]:
    shares = np.bincount(ratings.codes.ravel(), ratings.counts.repeat(len(ratings.columns)))
    n, share, notices = ratings.counts.sum(), shares.max() / shares.sum(), []
    if n < _FEWEST or np.isnan(found).any():
        text = "With few rows, or none that show disagreement, the interval of kappa is rough or cannot be given."
        notices.append(Notice(code="few_rows", level="note", title="Rough interval", text=text))
    text = f"{words.quoted(ratings.labels[int(shares.argmax())])} is {words.percent(share)} of the ratings."
    if share <= _LOPSIDED:
        return [*notices, Notice(code="lopsided", level="passed", title="No category dominates", text=text)]
    text += " Chance alone then gives much agreement, and kappa can be low though the raters seldom differ."
    return [*notices, Notice(code="lopsided", level="note", title="One category dominates", text=text)]


def _heat_map(ratings: Ratings, task: Task) -> PlotSpec:
    labels, cells = tuple(ratings.labels), ratings.codes[:, 0] * len(ratings.labels) + ratings.codes[:, 1]
    counts = np.bincount(cells, ratings.counts, len(labels) ** 2) * 1.0
    texts = tuple(map(words.whole, counts)) if len(labels) <= _MOST_WRITTEN else ()
    layer = HeatMap(counts.reshape(len(labels), -1), texts, members=Members(ratings.rows.used, cells))
    first, second = (each.title for each in ratings.columns)
    axes, scale = (Axis(second, labels), Axis(first, labels, inverted=True)), ColourScale("Count", 0, counts.max())
    return PlotSpec(*axes, (layer,), ratings.data.row_ids, caption="On the diagonal, the two agree.", scale=scale)


def _forest(names: list[str], found: Floats, confidence: float, task: Task) -> PlotSpec:
    value, low, high = found.T
    layers = (
        Rule(0, upright=True),
        Rule(1, upright=True),
        Intervals(np.arange(len(names)) * 1.0, value, low, high, True),
    )
    caption = (
        f"With {words.percent(confidence, 6)} confidence intervals."
        + " Each category is set against all the rest." * (len(names) > 1)
    )
    return PlotSpec(Axis("Kappa"), Axis("", tuple(names), inverted=True), layers, caption=caption)

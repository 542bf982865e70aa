"""The ways of ranking columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from core import words
from core.analyses.select_features.options import USUAL_KEEP, FeatureOptions
from core.analysis import Context
from core.arrays import Floats, Ints
from core.data.column import Kind
from core.data.dataset import Dataset
from core.design.blanks import blank_notices
from core.design.groups import Groups
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.multivariate.matrix import check_sizes, gathered, measure, shared_units
from core.inference.multivariate.tree import check_size, space_of, tree_of
from core.plots.shown import parts
from core.results.notice import ChangeOptions, Notice, warning
from core.results.table import Heading
from core.stats.adjust import adjusted
from core.stats.multivariate.screening import associations, negentropies, ranges, variances
from core.stats.sampling import largest

T = TypeVar("T")

_MOST_LEVELS, _UNLIKE_VARIANCES = 200, 1000


@dataclass(frozen=True, eq=False)
class Choice:
    sentence: str
    # Best first. The table lists these, of which the first `kept` are chosen.
    names: list[str]
    kept: int
    # The first is plotted.
    columns: list[tuple[Heading, Floats | Ints | list[str]]]
    notices: list[Notice]


def choose(options: FeatureOptions, context: Context) -> Choice:
    methods = {"variance": _by_variance, "association": _by_association, "cluster": _by_cluster}
    return methods.get(options.method, _by_shape)(options, context)


def _unranked(names: list[str], scores: Floats, lack: str) -> list[Notice]:
    """About the columns whose score is NaN. Refuses if that is all of them."""
    useless = words.quoted_listing(names[i] for i in np.flatnonzero(np.isnan(scores)))
    if np.isnan(scores).all():
        raise UserError(f"There are too few different values in {useless} to {lack}. Choose other columns.")
    text = f"There are too few different values in {useless} to {lack}."
    return [Notice(code="constant", level="note", title="Columns left out", text=text)] if useless else []


def _blanks(data: Dataset, rows: Ints, names: list[str]) -> list[Notice]:
    return blank_notices(data, rows, names, "Each column is judged on the rows that it has.")


def _screened(context: Context, names: list[str], rows: Ints, judge: Callable[[Floats, Floats | None], T]) -> list[T]:
    counts = None if context.data.frequencies is None else context.data.frequencies[rows]

    def work(span: slice, lines: Floats) -> T:
        check_sizes(names[span], np.abs(lines).max(axis=1, where=np.isfinite(lines), initial=0))
        return judge(lines, counts)

    return gathered(context.data, names, rows, work, context.task)


def _by_variance(options: FeatureOptions, context: Context) -> Choice:
    data, names, rows = context.data, options.candidates, complete_rows(context.data, [])
    spread = np.concatenate(_screened(context, names, rows.used, variances))
    spread[spread == 0] = np.nan
    notices = [*_unranked(names, spread, "vary"), *_blanks(data, rows.used, names), *rows.notices]
    # Variances equal but for rounding keep the order of their columns.
    ranking = np.argsort(-np.log(spread).round(11), kind="stable")[: np.count_nonzero(spread > 0)]
    best = ranking[: options.kept_of(len(names))]
    share = words.percent(round(spread[best].sum() / np.nansum(spread), 9))
    sentence = (
        f"Keeping the {words.whole(len(best))} most variable of {words.whole(len(names))} columns keeps {share} of "
        f"their variance. The most variable is {data[names[best[0]]].noun}."
    )
    notices.insert(0, _same_units(data, names, spread))
    heading = Heading("variance", "Variance", "The square of the column's standard deviation.")
    return Choice(sentence, [names[i] for i in best], len(best), [(heading, spread[best])], notices)


def _by_shape(options: FeatureOptions, context: Context) -> Choice:
    data, names, rows = context.data, options.candidates, complete_rows(context.data, [])
    by_range = options.method == "range"
    scores = np.concatenate(_screened(context, names, rows.used, ranges if by_range else negentropies))
    scores[(scores == 0) & by_range] = np.nan
    notices = [*_unranked(names, scores, "vary"), *_blanks(data, rows.used, names), *rows.notices]
    best = largest(scores, min(options.kept_of(len(names)), int(np.count_nonzero(scores >= 0))))
    heading = Heading("negentropy", "Negentropy", "0 for a bell shape. Two humps raise it, and so does one far value.")
    if by_range:
        heading = Heading("range", "Range", "The highest value less the lowest.")
        notices.insert(0, _same_units(data, names, scores**2))
    sentence = (
        f"Of {words.whole(len(names))} columns, the {words.whole(len(best))} "
        f"{'widest in range' if by_range else 'least bell-shaped'} are kept, led by {data[names[best[0]]].noun}."
    )
    return Choice(sentence, [names[i] for i in best], len(best), [(heading, scores[best])], notices)


def _same_units(data: Dataset, names: list[str], spread: Floats) -> Notice:
    """Only the columns' own labels can earn a tick."""
    check = partial(Notice, code="different_units", title="Same units", plot="ranking")
    units = {data[name].noun_and_unit[1] for name in names}
    if len(units) == 1 and all(units):
        return check(level="passed", text="The columns are all in the same unit.")
    if len(units - {""}) < 2 and np.nanmax(spread) < _UNLIKE_VARIANCES * np.nanmedian(spread):
        return check(level="not_checked", text="This is a fair ranking only if the columns are in the same units.")
    text = "The columns seem to be in different units, and then the ranking reflects little but those units."
    remedy = ChangeOptions("Keep one for each cluster", {"method": "cluster"})
    return warning("different_units", "Different units", text, "ranking", (remedy,))


def _by_association(options: FeatureOptions, context: Context) -> Choice:
    data, names, rate = context.data, options.candidates, options.false_discovery_rate
    outcome = data[options.outcome or ""]
    rows = complete_rows(data, [outcome.name])
    values = outcome.values[rows.used]
    levels: tuple[str, ...] = ()
    check_sizes([outcome.name], np.abs(values).max(keepdims=True))
    if not np.ptp(values) or not names:
        raise UserError(f"{words.quoted(outcome.name)} must vary, and be tested against other columns. Choose another.")
    if outcome.kind is Kind.CATEGORY:
        groups = Groups.of([outcome], rows.used, _MOST_LEVELS, "Choose another outcome, or merge its levels.")
        values, levels = groups.codes, groups.labels
        if len(levels) == data.cases_in(rows.used):
            raise UserError(
                f"{words.quoted(outcome.name)} differs in every row, so it has no groups to compare. "
                "Choose another outcome."
            )
    tests = _screened(context, names, rows.used, lambda xt, counts: associations(xt, values, len(levels), counts))
    counts, r_squared, f, p, direction = (
        np.concatenate([getattr(test, part) for test in tests]) for part in ("rows", "r_squared", "f", "p", "direction")
    )
    notices = [*_unranked(names, p, "test"), *_blanks(data, rows.used, names), *rows.notices]
    notices += shared_units(data, rows.used, [outcome.name])
    q, tested = adjusted(p, "bh"), int(np.count_nonzero(p >= 0))
    passed = int(np.count_nonzero(q <= rate))
    kept = min(options.keep or passed, tested)
    best = np.lexsort((-f, p))[: kept or min(USUAL_KEEP, tested)]
    limit = f"with the false discovery rate held to {words.percent(rate, 4)}"
    sentence = (
        f"Of {words.count(tested, 'column')}, {words.whole(passed)} {'is' if passed == 1 else 'are'} clearly "
        f"associated with {outcome.noun}, {limit}. The clearest, {data[names[best[0]]].noun}, shares "
        f"{words.percent(r_squared[best[0]])} of its variation with it."
        if passed
        else f"Of {words.count(tested, 'column')}, none is clearly associated with {outcome.noun}, {limit}. Weak "
        "associations could still be there."
    )
    if kept > passed:
        text = (
            f"{words.whole(kept - passed)} of the {words.whole(kept)} columns kept could have come this high by chance."
        )
        remedies = (ChangeOptions("Keep those that pass", {"keep": None}),)
        notices.append(warning("false_discoveries", "Not all of these pass", text, "ranking", remedies))
    shared = Heading("r_squared", "R²", "The share of its variation that goes with the outcome.", "ratio")
    highest = Heading("highest", "Highest in", "The level with the highest mean.", "text")
    correlation = Heading("r", "r", "The column's correlation with the outcome.", "ratio")
    columns: list[tuple[Heading, Floats | Ints | list[str]]] = [
        (shared, r_squared[best]),
        (highest, [levels[i] for i in direction[best]]) if levels else (correlation, direction[best]),
        (Heading("n", "n", "The rows that have both values.", "count"), counts[best]),
        (Heading("f", "F", "The association, against what chance would give.", "statistic"), f[best]),
        (Heading("p", "p", "The chance of so large an F if the two were unrelated.", "p"), p[best]),
        (Heading("p_adjusted", "Adjusted p", "The lowest false discovery rate at which it passes.", "p"), q[best]),
    ]
    return Choice(sentence, [names[i] for i in best], kept, columns, notices)


def _by_cluster(options: FeatureOptions, context: Context) -> Choice:
    task, distance = context.task, options.distance
    rows = complete_rows(context.data, options.columns)
    way_out = "You can also choose by variance first, and then among those."
    check_size(len(options.columns), len(rows.used), "column", distance, "average", way_out, can_change=False)
    measures, x = measure(context.data, options.columns, True, task.part(0, 0.1), rows)
    if len(measures.names) < 2:
        raise UserError("Clustering columns needs at least two that vary. Add more columns.")
    space = space_of(measures, x, "columns", distance, task.part(0.1, 0.1))
    tree = tree_of(measures, space, "average", ("columns", distance), task.part(0.1, 0.9))
    count = options.kept_of(len(tree))
    clusters = sorted((own for _, own in parts(tree.cut(count))), key=len, reverse=True)
    is_central = options.stand_in == "central"
    best = [own[space.among(own).most_central(task) if is_central else measures.sds[own].argmax()] for own in clusters]
    products = (measures.mean(x[:, [i]] * x[:, own]) for i, own in zip(best, clusters, strict=True))
    likeness = np.array([np.abs(each).mean() for each in products]) / (1 - 1 / measures.cases)
    sizes = np.array([*map(len, clusters)])
    sentence = (
        f"The {words.whole(len(tree))} columns are split into {words.count(count, 'cluster')} of similar ones, and "
        f"the most {options.stand_in} of each stands for it. On average a column's correlation with its stand-in is "
        f"{words.fixed(likeness @ sizes / len(tree), 2)}, ignoring sign."
    )
    members = [words.listing([measures.names[i] for i in own[:10]], most=10, total=len(own)) for own in clusters]
    columns: list[tuple[Heading, Floats | Ints | list[str]]] = [
        (Heading("size", "Columns in its cluster", "How many columns it stands for, itself included.", "count"), sizes),
        (Heading("likeness", "Mean |r|", "Its average correlation with them, ignoring sign.", "ratio"), likeness),
        (Heading("members", "Stands for", "The columns of its cluster.", "text"), members),
    ]
    return Choice(sentence, [measures.names[i] for i in best], count, columns, list(measures.notices))

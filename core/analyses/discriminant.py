"""Linear and quadratic discriminant analysis."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from scipy import special

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.design.groups import Groups
from core.design.rows import complete_rows
from core.design.wide import deal_for, unit_of
from core.errors import UserError
from core.inference.multivariate.matrix import Measures, measure
from core.inference.multivariate.options import columns_field
from core.inference.multivariate.scores import pattern, points_plot
from core.inference.regression.options import MORE
from core.inference.regression.tables import fit_measures
from core.inference.validation import confusion, report
from core.inference.validation.options import FAMILY
from core.options.base import Options
from core.options.fields import ChoiceField, FlagField
from core.options.level_fields import GroupColumnField
from core.plots.groups import box_plot
from core.plots.shown import Shown
from core.results.brevity import headed
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.planning import plan_for
from core.results.plot import Members, PlotSpec
from core.results.table import Heading, Table
from core.scripting.code import listed, string
from core.scripting.script import Script
from core.stats.cluster.partitions import crossed
from core.stats.multivariate.discriminant import Discriminant, is_singular

_MOST_GROUPS, _MOST_COLUMNS, _FOLDS = 50, 500, 10


class DiscriminantOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, GroupColumnField("Groups", "The category that the numbers are to tell apart.")] = (
        None
    )
    columns: Annotated[tuple[str, ...], columns_field("Columns", "The numbers to tell the groups by.", 1)] = ()
    method: Annotated[
        str,
        ChoiceField(
            "Borders",
            "Curved borders let each group have its own spread, and need more rows.",
            {"linear": "Straight (linear)", "quadratic": "Curved (quadratic)"},
        ),
    ] = "linear"
    equal_priors: Annotated[
        bool, FlagField("Groups equally likely", "Otherwise a larger group is taken to be likelier.", section=MORE)
    ] = False


def _fitted(
    x: Floats, groups: Ints, counts: Floats, priors: Floats, quadratic: bool, names: tuple[str, ...]
) -> Discriminant:
    fit = Discriminant.of(x, groups, counts, priors, quadratic)
    if fit.df <= len(names) or is_singular(fit.pooled):
        raise UserError(
            f"Within the groups, one of {words.quoted_listing(names)} never varies or follows from the "
            "others, or there "
            "are too few rows for so many columns. Remove some, or boil them down with principal components."
        )
    present = fit.sizes > 0
    if quadratic and (fit.sizes[present].min() < len(names) + 2 or any(map(is_singular, fit.products[present]))):
        raise UserError("A group has too few different rows to tell its own spread. Choose straight borders.")
    return fit


def run(options: DiscriminantOptions, context: Context) -> Result:
    data, task, name, quadratic = context.data, context.task, options.outcome or "", options.method == "quadratic"
    if name in options.columns or len(options.columns) > _MOST_COLUMNS:
        raise UserError(f"“Columns” takes at most {_MOST_COLUMNS}, and not {words.quoted(name)} itself. Remove some.")
    rows = complete_rows(data, [name, *options.columns])
    measures, x = measure(data, options.columns, True, task.part(0, 0.2), rows)
    groups = Groups.of([data[name]], rows.used, _MOST_GROUPS, "Choose another column, or merge some levels.")
    counts = np.ones(len(x)) if measures.frequencies is None else measures.frequencies
    truth, levels, sizes = groups.codes, groups.labels, np.bincount(groups.codes, counts)
    if len(levels) < 2 or sizes.min() < 2:
        raise UserError(
            f"{words.quoted(name)} needs two or more groups, each of two or more rows. Merge or filter some."
        )
    priors = np.full(len(sizes), 1 / len(sizes)) if options.equal_priors else sizes / sizes.sum()
    fit = _fitted(x, truth, counts, priors, quadratic, measures.names)
    task.progress(0.5)
    held_out: Floats
    if unit := unit_of(data, rows.used, [name, *options.columns]):
        folds, held_out = deal_for(data, rows.used, _FOLDS, context.seed, unit).folds, np.empty((len(x), len(sizes)))
        for held in (folds == fold for fold in range(folds.max() + 1)):
            task.check()
            rest = _fitted(x[~held], truth[~held], counts[~held], priors, quadratic, measures.names)
            held_out[held] = rest.log_chances(x[held])
    else:
        held_out = fit.log_chances(x, truth)
    calls, how = held_out.argmax(axis=1), f"Each {unit or 'row'} was called by a fit that left it out."
    table = crossed(truth, calls, len(levels), len(levels), measures.frequencies)
    weights, shares = fit.directions()
    keys, scores = [f"LD{i + 1}" for i in range(len(shares))], x @ weights
    pooled = fit.pooled / fit.df
    structure = pooled @ weights / np.sqrt(np.diag(pooled))[:, None]
    lead = f"The discriminant {confusion.calls_in_words(table, data[name].noun)}."
    first = fit.means @ weights[:, 0]
    meaning = (
        f"Most set apart are {levels[first.argmax()]}, with {pattern(measures, structure[:, 0])}, and "
        f"{levels[first.argmin()]}, with the opposite."
    )
    skill = _skill(table, len(measures.names), unit and len(np.unique(data[unit].values[rows.used])))
    honest = Heading("leave_one_out_accuracy", "Held-out accuracy", "The same for rows left out of the fit.", "ratio")
    measured = [(confusion.ACCURACY, np.average(fit.log_chances(x).argmax(axis=1) == truth, weights=counts))]
    findings = Findings(
        sentences=headed(lead, meaning * (skill.level == "passed"), confusion.worst_confusion(table, levels)),
        context=(f"Based on {words.count(measures.cases, measures.noun)}. {how}",),
        notices=(skill, *([] if quadratic else [_same_spread(fit)]), *measures.notices),
        tables=(
            confusion.confusion_table(table, levels, how),
            _shares_table(keys, shares),
            _by_column("loadings", "Correlations with the directions", "Within the groups.", measures, keys, structure),
            _by_column(
                "weights", "Weights", "For one unit of the column.", measures, keys, (weights.T / measures.sds).T
            ),
            fit_measures([*measured, (honest, np.trace(table) / table.sum())]),
        ),
    )
    members = Members(rows.used, truth * len(levels) + calls)
    plots = (
        PlotOffer("map", "Map of the groups", lambda _: _map(measures, name, scores, shares)),
        PlotOffer(
            "calls",
            confusion.TITLE,
            lambda _: confusion.confusion_plot(table, levels, members, data.row_ids, how),
            1,
        ),
    )
    called = np.full(len(data), -1, np.int32)
    called[rows.used] = calls
    columns = (
        ColumnOffer("called", "Held-out calls", lambda: Column(f"Called {name}", Kind.CATEGORY, called, tuple(levels))),
        *(measures.offer(key, f"Scores on {key}", own) for key, own in zip(keys, scores.T, strict=True)),
    )
    return Result(findings, plots, columns)


def _shares_table(keys: list[str], shares: Floats) -> Table:
    share = Heading("proportion", "Proportion", "The direction's share of what separates the groups.", "ratio")
    return Table.of("variance", "Directions", "Direction", zip(keys, keys, strict=True), [(share, shares)])


def _by_column(key: str, title: str, about: str, measures: Measures, keys: list[str], values: Floats) -> Table:
    columns = [(Heading(each, each, about), own) for each, own in zip(keys, values.T, strict=True)]
    return Table.of(key, title, "Column", zip(measures.names, measures.names, strict=True), columns)


def _map(measures: Measures, name: str, scores: Floats, shares: Floats) -> PlotSpec:
    labels = [f"LD{i + 1} ({words.percent(round(share, 9))} of the separation)" for i, share in enumerate(shares[:2])]
    if len(shares) > 1:
        return points_plot(measures.without_excluded(), (labels[0], scores[:, 0]), (labels[1], scores[:, 1]), name)
    own = measures.column(words.unused_name("Discriminant score", measures.data.names), scores[:, 0])
    return box_plot(Shown(measures.data.with_column(own), measures.rows.used), own.name, name)


def _skill(table: Ints, width: int, units: int | str | None) -> Notice:
    """By the average over groups of the share found, which guessing cannot raise."""
    sizes = table.sum(axis=1) * (units / table.sum() if isinstance(units, int) else 1)
    chance = 1 / len(table)
    z = (np.mean(np.diag(table) / table.sum(axis=1)) - chance) / np.sqrt(chance**3 * (1 - chance) * np.sum(1 / sizes))
    if (p := special.ndtr(-z)) < 0.005:
        text = "On held-out rows it finds the groups clearly more often than guessing would."
        return Notice(code="no_skill", level="passed", title="Tells the groups apart", text=text, plot="calls")
    text = (
        f"On held-out rows it finds the groups {'only a little' if p < 0.1 else 'no'} more often than guessing would."
    )
    return warning("no_skill", "No clear skill", text, "calls", plan_for("regression", width))


def _same_spread(fit: Discriminant) -> Notice:
    if np.isnan(p := fit.box_m()) or fit.sizes.min() < len(fit.pooled) + 2:
        return Notice(code="unequal_spread", level="not_checked", title="Same spread", text="A group has too few rows.")
    said = f"Box's M, {words.p_statement(p)}"
    if p >= 0.001:
        level, title = ("passed", "Same spread") if p > 0.05 else ("borderline", "The spreads may differ")
        text = f"The groups' spreads and correlations {'look alike' if p > 0.05 else 'may differ'} ({said})."
        return Notice(code="unequal_spread", level=level, title=title, text=text, plot="map")  # type: ignore[arg-type]
    text = f"The groups differ in spread or correlation ({said}), so curved borders may call them better."
    remedy = ChangeOptions("Try curved borders", {"method": "quadratic"})
    return warning("unequal_spread", "The spreads differ", text, "map", (remedy,))


def script(options: DiscriminantOptions, context: Context) -> Script:
    name, is_linear = string(options.outcome or ""), options.method == "linear"
    prior = "rep(1 / nlevels(group), nlevels(group))" if options.equal_priors else "c(proportions(table(group)))"
    call = f"MASS::{'lda' if is_linear else 'qda'}(x, group, prior = {prior}"
    r = (
        f"rows <- na.omit(data[c({name}, {listed(options.columns)})])",
        "group <- factor(rows[[1]])",
        "x <- as.matrix(rows[-1])",
        f"model <- {call})",
        *["cbind(proportion = proportions(model$svd^2))", "model$scaling"] * is_linear,
        f"held_out <- {call}, CV = TRUE)$class",
        "table(group, held_out)",
        "c(accuracy = mean(predict(model, x)$class == group), leave_one_out_accuracy = mean(held_out == group))",
    )
    priors = "np.full(group.nunique(), 1 / group.nunique())" if options.equal_priors else "None"
    python = (
        "from sklearn import discriminant_analysis",
        f"rows = data[[{name}, {listed(options.columns)}]].dropna()",
        "group, x = rows.iloc[:, 0].astype(str), rows.iloc[:, 1:].to_numpy()",
        f"model = discriminant_analysis.{options.method.title()}DiscriminantAnalysis(priors={priors}).fit(x, group)",
        *['print(pd.DataFrame({"proportion": model.explained_variance_ratio_}))'] * is_linear,
        'print("accuracy:", model.score(x, group))',
        "# The R script also leaves out each row in turn.",
    )
    return Script(r, python)


def methods(given: Settings) -> Iterator[str]:
    priors = (
        "equal prior probabilities" if given["equal_priors"] else "prior probabilities in proportion to their sizes"
    )
    yield (
        f"{given['method'].title()} discriminant analysis was used to tell the groups of {given['outcome']} apart by "
        f"{given.text('columns')}, with {priors}."
    )
    yield "Accuracy was cross-validated, leaving out each row in turn, or whole units where rows shared one."


ANALYSIS = Analysis(
    key="discriminant",
    question="Tell known groups apart",
    method="discriminant analysis",
    other_names="LDA, QDA, canonical variates, classification, discriminant function",
    family=FAMILY,
    place=17,
    options=DiscriminantOptions,
    run=run,
    title=lambda options: report.title_of("Discriminant", [options.outcome]),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "group", "columns": ["y", "x", "z"]},
)

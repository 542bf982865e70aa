"""Canonical correlation between two sets of columns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.multivariate.matrix import Measures, measure, shared_units
from core.inference.multivariate.options import FAMILY, MOST_COMPONENTS, columns_field, count_field
from core.inference.multivariate.scores import Scores, pattern, points_plot
from core.inference.regression.options import MORE
from core.options.base import Options
from core.options.fields import ANY_KIND, ColumnField
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.plot import PlotSpec
from core.results.table import Heading, Table
from core.scripting.code import listed
from core.scripting.script import Script
from core.stats.multivariate.canonical import CanonicalCorrelations, canonical_correlations
from core.stats.multivariate.pca import largest_signs, principal_components
from core.task import Task

_MOST_PAIRS, _MOST_DESCRIBED, _ROWS_A_COLUMN, _LEVEL = 10, 3, 10, 0.05


class CanonicalOptions(Options, frozen=True, kw_only=True):
    left: Annotated[tuple[str, ...], columns_field("First set", "One set of numbers.", 1)] = ()
    right: Annotated[tuple[str, ...], columns_field("Second set", "The numbers to relate it to.", 1)] = ()
    colour: Annotated[
        str | None,
        ColumnField("Colour by", "Colours the rows in the plots.", ANY_KIND, fewest=0, section=MORE, only_shown=True),
    ] = None
    components: Annotated[
        int | None,
        count_field(
            "Components of each set",
            "Boils each set down to this many principal components first. Left empty, only sets too wide are.",
            MOST_COMPONENTS,
            placeholder="Automatic",
            section=MORE,
        ),
    ] = None


def run(options: CanonicalOptions, context: Context) -> Result:
    data, task = context.data, context.task
    if shared := set(options.left) & set(options.right):
        raise UserError(f"Both sets hold {words.quoted_listing(sorted(shared))}. Keep each column in one set only.")
    rows = complete_rows(data, [*options.left, *options.right])
    sets = [measure(data, getattr(options, side), True, task.part(0, 0.3), rows, side) for side in ("left", "right")]
    count, counts, widths = sets[0][0].cases, sets[0][0].frequencies, [x.shape[1] for _, x in sets]
    most = options.components or (max(widths) if sum(widths) < count else max(count // _ROWS_A_COLUMN // 2, 1))
    found = [principal_components(x, most, task.part(0.3, 0.8), counts) for _, x in sets]
    whitenings = [each.whitening() for each in found]
    used = sum(whitening.shape[1] for whitening in whitenings)
    if used >= count:
        raise UserError(
            f"With {count} rows, {used} components always correlate perfectly. Lower “Components of each set”."
        )
    fit = canonical_correlations(sets[0][1] @ whitenings[0], sets[1][1] @ whitenings[1], counts)
    sides, signs = [], None
    weights: list[Floats] = []
    for (measures, x), own, whitening, rotation, prefix in zip(
        sets, found, whitenings, fit.rotations, "UV", strict=True
    ):
        loadings = (whitening * own.sds[: len(rotation)] ** 2) @ rotation[:, :_MOST_PAIRS]
        signs = largest_signs(loadings) if signs is None else signs
        weights.append(whitening @ rotation[:, :_MOST_PAIRS] * signs)
        sides.append(Scores.of(measures, x, prefix, weights[-1], loadings * signs, np.mean(loadings**2, axis=0)))
    left, right = sides
    clear = int(np.cumprod(fit.p < _LEVEL).sum())
    reduced = any(each.rank > most for each in found)
    sentences = _sentences(fit, left, right, clear)
    findings = Findings(
        sentences=(*headed(*sentences[:2]), *sentences[2:]),
        context=(
            f"The correlation is clear in {clear} of {words.count(len(fit.r), 'pair')} of blends (canonical variates).",
            f"Based on {words.count(count, left.measures.noun)}; the tests assume roughly bell-shaped data.",
        ),
        notices=(
            *_width_notices(left.measures, right.measures, used, most if reduced else 0),
            *shared_units(data, rows.used),
            *left.measures.notices,
            *(notice for notice in right.measures.notices if notice not in rows.notices),
        ),
        tables=(_correlations_table(fit), *_side_tables(sides, weights)),
    )
    plots = [
        PlotOffer(f"pair_{i + 1}" if i else "scores", f"Pair {i + 1}", partial(_pair_plot, left, right, i, options))
        for i in range(min(len(fit.r), _MOST_DESCRIBED))
    ]
    plots += [
        PlotOffer("left", "Loadings, first set", lambda _: left.loadings_plot(0), panel=1),
        PlotOffer("right", "Loadings, second set", lambda _: right.loadings_plot(0), panel=1),
    ]
    return Result(findings, tuple(plots), (*left.offers(_MOST_PAIRS), *right.offers(_MOST_PAIRS)))


def _sentences(fit: CanonicalCorrelations, left: Scores, right: Scores, clear: int) -> tuple[str, ...]:
    lead = (
        f"The closest link between the two sets is a canonical correlation of {words.fixed(fit.r[0], 2)} "
        f"(Wilks's test, {words.p_statement(fit.p[0])})"
    )
    if not clear:
        return (f"{lead}. Chance alone could give one as high, so whether the sets are related stays open.",)
    pairs = (
        f"In pair {i + 1} (r = {words.fixed(fit.r[i], 2)}), rows with {pattern(left.measures, left.loadings[:, i])} "
        f"tend to have {pattern(right.measures, right.loadings[:, i])}."
        for i in range(min(clear, _MOST_DESCRIBED))
    )
    return (f"{lead}.", *pairs, *[f"The table of loadings describes all {clear}."] * (clear > _MOST_DESCRIBED))


def _width_notices(left: Measures, right: Measures, used: int, reduced_to: int) -> list[Notice]:
    notices = []
    if reduced_to:
        text = (
            f"Each set is boiled down to at most {words.count(reduced_to, 'principal component')}, so a link that "
            f"lies outside them is missed."
        )
        advice = "Change this under More options."
        notices.append(Notice(code="reduced", level="note", title="Sets boiled down", text=text, advice=advice))
    elif used < len(left.names) + len(right.names):
        text = "Some columns follow exactly from others in their set. They share their weights; the correlations hold."
        notices.append(Notice(code="aliased", level="note", title="Redundant columns", text=text))
    if left.cases < _ROWS_A_COLUMN * used:
        text = (
            f"With {left.cases} {left.noun}s for {used} columns, the correlations overstate what new rows would show. "
            f"The tests allow for this. About {_ROWS_A_COLUMN} rows a column make them dependable."
        )
        each = left.cases // (2 * _ROWS_A_COLUMN)
        remedies = (ChangeOptions(f"Boil each set down to {each}", {"components": each}),) * (each > 0)
        title = "Few rows for so many columns"
        notices.append(warning("few_rows", title, text, "scores", remedies))
    return notices


def _correlations_table(fit: CanonicalCorrelations) -> Table:
    columns = [
        (Heading("r", "r", "The correlation between this pair of blends, one of each set.", "ratio"), fit.r),
        (Heading("wilks", "Wilks's Λ", "What this and all later pairs leave unexplained.", "ratio"), fit.wilks),
        (Heading("f", "F", "Rao's statistic for Wilks's Λ.", "statistic"), fit.f),
        (Heading("df", "df", "The test's first degrees of freedom.", "count"), fit.df),
        (Heading("df_error", "Error df", "The test's second degrees of freedom.", "count"), fit.df_error),
        (Heading("p", "p", "The chance of so low a Λ if this and all later pairs were uncorrelated.", "p"), fit.p),
    ]
    rows = [(str(i + 1),) * 2 for i in range(len(fit.r))]
    return Table.of("correlations", "Canonical correlations", "Pair", rows, columns, unfolded=True)


def _side_tables(sides: list[Scores], weights: list[Floats]) -> list[Table]:
    tables = []
    for side, own, key, name in zip(sides, weights, ("left", "right"), ("first set", "second set"), strict=True):
        about = "The correlation between the column and this blend of its set."
        tables.append(side.loadings_table(_MOST_PAIRS, about, f"{key}_loadings", f"Loadings, {name}"))
        weighted = replace(side, loadings=own)
        about = "What one SD of the column adds to this blend, which has an SD of 1."
        tables.append(weighted.loadings_table(_MOST_PAIRS, about, f"{key}_weights", f"Weights, {name}"))
    return tables


def _pair_plot(left: Scores, right: Scores, pair: int, options: CanonicalOptions, _: Task) -> PlotSpec:
    x = f"Blend of the first set ({left.keys[pair]})", left.values[:, pair]
    y = f"Blend of the second set ({right.keys[pair]})", right.values[:, pair]
    return points_plot(left.measures, x, y, options.colour)


def script(options: CanonicalOptions, context: Context) -> Script:
    left, right = listed(options.left), listed(options.right)
    return Script(
        r=(
            f"left <- c({left})",
            f"right <- c({right})",
            "x <- na.omit(data[c(left, right)])",
            "cancor(scale(x[left]), scale(x[right]))[1:3]",
        ),
        python=(
            "from statsmodels.multivariate.cancorr import CanCorr",
            f"left, right = [{left}], [{right}]",
            "x = data[left + right].dropna()",
            "print(CanCorr(x[left], x[right]).corr_test().stats)",
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    yield f"Canonical correlation analysis related one set ({given.text('left')}) to another ({given.text('right')})."


ANALYSIS = Analysis(
    key="cca",
    question="Relate two sets of columns",
    method="canonical correlation",
    other_names="CCA",
    family=FAMILY,
    place=60,
    options=CanonicalOptions,
    run=run,
    title=lambda options: "Canonical correlation",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"left": ["y", "count"], "right": ["x", "z"]},
)

"""Correspondence analysis of two categories (Greenacre 2017)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from scipy import special

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats, Ints
from core.design.groups import Groups
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.multivariate.matrix import shared_units
from core.inference.multivariate.options import FAMILY
from core.inference.regression.tables import DEGREES, P_VALUE, fit_measures
from core.options.base import Options
from core.options.level_fields import GroupColumnField
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import AddAnalysis, Notice, warning
from core.results.plot import Axis, Bars, Labels, Layer, Members, PlotSpec, Rule
from core.results.table import Heading, Table
from core.scripting.code import string
from core.scripting.script import Script
from core.stats.cluster.partitions import crossed
from core.stats.multivariate.pca import largest_signs

_MOST_LEVELS, _FAITHFUL = 500, 0.8


class CorrespondenceOptions(Options, frozen=True, kw_only=True):
    first: Annotated[str | None, GroupColumnField("One category", "A column with three or more levels.")] = None
    second: Annotated[str | None, GroupColumnField("The other", "Another such column.")] = None


def run(options: CorrespondenceOptions, context: Context) -> Result:
    data, names = context.data, [options.first or "", options.second or ""]
    rows = complete_rows(data, names)
    sides = [Groups.of([data[name]], rows.used, _MOST_LEVELS, "Merge some of its levels.") for name in names]
    if names[0] == names[1] or min(len(each.labels) for each in sides) < 3:
        raise UserError(
            f"A map needs two different columns with three or more levels each, and {words.quoted_listing(names)} are "
            "not. Use “Compare counts between groups”."
        )
    context.task.progress(0.5)
    cases = None if data.frequencies is None else data.frequencies[rows.used]
    counts = crossed(sides[0].codes, sides[1].codes, len(sides[0].labels), len(sides[1].labels), cases)
    total, masses = counts.sum(), [counts.sum(axis=i) / counts.sum() for i in (1, 0)]
    expected = np.outer(*masses)
    left, lengths, right = np.linalg.svd(gaps := (counts / total - expected) / np.sqrt(expected), full_matrices=False)
    lengths = np.where(lengths > 1e-12, lengths, 0)[:-1]
    stretch = lengths[:2] * largest_signs(left[:, :2])
    places = [own[:, :2] * stretch / np.sqrt(mass)[:, None] for own, mass in zip((left, right.T), masses, strict=True)]
    statistic, df = total * np.sum(lengths**2), (len(counts) - 1) * (len(counts.T) - 1)
    p, shares = float(special.chdtrc(df, statistic)), lengths**2 / (np.sum(lengths**2) or 1)
    is_sparse, both = np.mean(total * expected < 5) > 0.2, words.listing([data[name].noun for name in names])
    one, other = np.unravel_index(gaps.round(12).argmax(), gaps.shape)
    lead = f"{words.capitalised(both)} {'are' if p < 0.05 else 'are not clearly'} associated ({words.p_statement(p)})."
    lead = f"The counts of {both} are too thin for a reliable test." if is_sparse else lead
    pair = f"Most above chance is {sides[0].labels[one]} with {sides[1].labels[other]}." * (p < 0.05)
    held = f"The map holds {words.percent(round(shares[:2].sum(), 9))} of the departure from independence."
    table = AddAnalysis("Test the cross table", "crosstab", {"rows": names[0], "columns": names[1]})
    doubt = "Many counts are expected to be under 5." if is_sparse else "The association could be chance."
    findings = Findings(
        sentences=headed(lead, pair, held * bool(statistic)),
        context=(f"Based on {words.count(total, 'row' if cases is None else 'case')}.",),
        notices=(
            *[warning("no_association", "The map may be noise", doubt, "map", (table,))] * bool(is_sparse or p >= 0.05),
            _faithfulness(shares),
            *shared_units(data, rows.used, names),
            *rows.notices,
        ),
        tables=(
            _dimensions(lengths, shares),
            _places(names, sides, masses, places),
            fit_measures(
                [
                    (Heading("statistic", "χ²", "Pearson's, for independence.", "statistic"), statistic),
                    (DEGREES, df),
                    (P_VALUE, p),
                ]
            ),
        ),
    )
    plot = _map([data[name].title for name in names], sides, places, shares, rows.used, data.row_ids)
    return Result(findings, (PlotOffer("map", "Map of the levels", lambda _: plot),))


def _faithfulness(shares: Floats) -> Notice:
    if shares[2:].sum() <= 1 - _FAITHFUL:
        text = "Two dimensions hold most of the association."
        return Notice(code="distorted_map", level="passed", title="Faithful map", text=text, plot="map")
    text = "Much of the association lies in further dimensions, so some levels that look alike are not."
    return Notice(code="distorted_map", level="borderline", title="A rough map", text=text, plot="map")


def _dimensions(lengths: Floats, shares: Floats) -> Table:
    columns = [
        (
            Heading("variance", "Inertia", "The dimension's part of χ², over the number of cases.", "loose"),
            lengths[:10] ** 2,
        ),
        (Heading("proportion", "Proportion", "Its share of the whole.", "ratio"), shares[:10]),
    ]
    return Table.of(
        "variance", "Dimensions", "Dimension", [(str(i + 1),) * 2 for i in range(len(shares[:10]))], columns
    )


def _places(names: list[str], sides: list[Groups], masses: list[Floats], places: list[Floats]) -> Table:
    rows = [
        (f"{name}|{level}", f"{name}: {level}") for name, own in zip(names, sides, strict=True) for level in own.labels
    ]
    about, (x, y) = "The level's principal coordinate.", np.vstack(places).T
    columns = [
        (Heading("percent", "Mass", "The level's share of the cases.", "percent"), 100 * np.concatenate(masses)),
        (Heading("x", "Dimension 1", about, "ratio"), x),
        (Heading("y", "Dimension 2", about, "ratio"), y),
    ]
    return Table.of("places", "Places on the map", "Level", rows, columns)


def _map(
    titles: list[str], sides: list[Groups], places: list[Floats], shares: Floats, rows: Ints, ids: Ints
) -> PlotSpec:
    ends = np.quantile(np.vstack(places), [0, 1], axis=0).T
    ends += np.outer(np.ptp(ends, axis=1).clip(0.1), [-0.08, 0.2])
    wide, high = 0.01 * np.ptp(ends, axis=1)
    layers: list[Layer] = [Rule(0), Rule(0, upright=True)]
    for group, (own, (x, y)) in enumerate(zip(sides, (each.T for each in places), strict=True)):
        edges = x - wide, x + wide, y - 1.4 * high, y + 1.4 * high
        layers.append(Bars(*edges, members=Members(rows, own.codes), tips=tuple(own.labels), group=group))
    x, y = np.vstack(places).T
    layers.append(Labels(x + wide, y, (*sides[0].labels, *sides[1].labels)))
    across, up = (
        Axis(f"Dimension {i + 1} ({words.percent(round(shares[i], 9))})", limits=tuple(ends[i])) for i in (0, 1)
    )
    caption = (
        "Levels of the two columns that lie the same way from the centre go together. Their distance has no meaning."
    )
    return PlotSpec(across, up, tuple(layers), ids, "", tuple(titles), caption)


def script(options: CorrespondenceOptions, context: Context) -> Script:
    first, second = string(options.first or ""), string(options.second or "")
    r = (
        f"rows <- na.omit(data[c({first}, {second})])",
        "counts <- table(factor(rows[[1]]), factor(rows[[2]]))",
        "model <- MASS::corresp(unclass(counts), nf = 2)",
        "cbind(variance = model$cor^2)",
        "rbind(model$rscore, model$cscore) %*% diag(model$cor)",
        "c(statistic = suppressWarnings(chisq.test(counts))$statistic[[1]])",
    )
    python = (
        f"counts = pd.crosstab(data[{first}], data[{second}])",
        "shares = counts.to_numpy() / counts.to_numpy().sum()",
        "expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))",
        "left, lengths, right = np.linalg.svd((shares - expected) / np.sqrt(expected))",
        'print(pd.DataFrame({"variance": lengths[:-1] ** 2}))',
        "print(pd.DataFrame(left[:, :2] * lengths[:2] / np.sqrt(shares.sum(axis=1))[:, None], counts.index))",
        "print(pd.DataFrame(right.T[:, :2] * lengths[:2] / np.sqrt(shares.sum(axis=0))[:, None], counts.columns))",
        'print("statistic:", counts.to_numpy().sum() * np.sum(lengths**2))',
    )
    return Script.saying("A dimension's sign is arbitrary.") + Script(r, python)


def methods(given: Settings) -> Iterator[str]:
    yield (
        f"The cross table of {given['first']} and {given['second']} was mapped by correspondence analysis, with both "
        "in principal coordinates."
    )


ANALYSIS = Analysis(
    key="correspondence",
    question="Map which categories go together",
    method="correspondence analysis",
    other_names="perceptual map, reciprocal averaging",
    family=FAMILY,
    place=36,
    options=CorrespondenceOptions,
    run=run,
    title=lambda options: f"Map of {options.first} and {options.second}" if options.first and options.second else "Map",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"first": "group", "second": "count"},
)

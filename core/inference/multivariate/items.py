"""What the analyses of a questionnaire's items share: their correlations, and how loadings are shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import words
from core.arrays import Floats
from core.data.dataset import Dataset
from core.errors import UserError
from core.inference.multivariate.matrix import Measures, measure
from core.options.fields import NumberField
from core.results.findings import PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, Bars, ColourScale, HeatMap, Line, PlotSpec
from core.results.table import Heading, Table
from core.scripting.script import Script
from core.stats.factors.extraction import chance_eigenvalues
from core.stats.factors.rotation import Rotated
from core.task import Task

MOST_ITEMS, MOST_ROTATED, ENOUGH_ROWS = 300, 40, 100
# Ratings with no more points than this are too coarse to pass for measurements (Rhemtulla and others 2012).
COARSE = 4
ROTATIONS = {
    "oblimin": "Oblimin (they may correlate)",
    "promax": "Promax (they may correlate)",
    "varimax": "Varimax (they are unrelated)",
    "none": "None",
}
_ROTATED_BY = {
    "oblimin": "rotated by direct oblimin (δ = 0, without Kaiser normalisation)",
    "promax": "rotated by promax (power 4)",
    "varimax": "rotated by varimax, with Kaiser normalisation",
    "none": "not rotated",
}
_MOST_IN_SCREE, _GLANCED_AT = 20, 200


def hiding_field(**extras: Any) -> NumberField:
    about = "Smaller ones are left out of the sorted table."
    return NumberField("Hide loadings below", about, 0, 1, only_shown=True, **extras)


@dataclass(frozen=True, eq=False)
class Items:
    measures: Measures
    # The standardised rows, and their correlations.
    z: Floats
    r: Floats

    @classmethod
    def of(cls, data: Dataset, names: Sequence[str], task: Task, most: int = MOST_ITEMS) -> "Items":
        if len(names) > most:
            raise UserError(f"This takes at most {most} items, and there are {words.whole(len(names))}. Remove some.")
        measures, z = measure(data, names, True, task)
        if constant := [name for name in names if name not in measures.names]:
            raise UserError(f"{words.quoted_listing(constant)} must vary in the rows used. Remove what is constant.")
        weighted = z if measures.frequencies is None else z * measures.frequencies[:, None]
        return cls(measures, z, z.T @ weighted / (measures.cases - 1))

    @property
    def names(self) -> tuple[str, ...]:
        return self.measures.names

    @property
    def n(self) -> int:
        return self.measures.cases

    def redundant(self) -> list[str]:
        """Those that follow exactly from one another."""
        values, vectors = np.linalg.eigh(self.r)
        return self.named(np.linalg.norm(vectors[:, values < 1e-9], axis=1) > 1e-3)

    def check_full_rank(self) -> None:
        if self.n <= len(self.r):
            raise UserError(
                f"Factors need more complete rows than items, and there are {self.n} for {len(self.r)} items. "
                "Remove some items, or use principal components."
            )
        if names := self.redundant():
            raise UserError(
                f"{words.quoted_listing(names)} follow exactly from one another, as a total does from its items. "
                "Remove the total or the copy."
            )

    def named(self, which: Sequence[int] | np.ndarray) -> list[str]:
        return np.array(self.names, object)[which].tolist()

    def having_at_most(self, points: int) -> list[str]:
        few = (i for i, item in enumerate(self.z.T) if len(set(item[:_GLANCED_AT].tolist())) <= points)
        return self.named([i for i in few if len(np.unique(self.z[:, i])) <= points])

    def based_on(self) -> str:
        return f"Based on {words.count(self.n, self.measures.noun)} with all {len(self.r)} items answered."

    def enough_rows(self, what: str) -> list[Notice]:
        text = f"With only {self.n} {self.measures.noun}s, another sample could give quite different {what}."
        return [Notice(code="few_rows", level="note", title="Few rows", text=text)] * (self.n < ENOUGH_ROWS)

    def scree(self, seed: int) -> PlotOffer:
        r, n = self.r, self.n

        def build(task: Task) -> PlotSpec:
            values = np.linalg.eigvalsh(r)[::-1][:_MOST_IN_SCREE]
            at, chance = np.arange(1.0, len(values) + 1), chance_eigenvalues(len(r), n, seed, task)[: len(values)]
            tips = tuple(
                f"{words.number(a)}\nBy chance: {words.number(b)}" for a, b in zip(values, chance, strict=True)
            )
            layers = Bars(at - 0.4, at + 0.4, 0 * at, values, tips=tips), Line(at, chance, role="trend")
            caption = "The line is what unrelated items seldom exceed. Each leading bar above it suggests a factor."
            return PlotSpec(Axis("Factor", whole=True), Axis("Eigenvalue"), layers, caption=caption)

        return PlotOffer("scree", "Scree plot", build, panel=1)


def matrix_plot(rows: Sequence[str], columns: Sequence[str], values: Floats, title: str, reach: float = 1) -> PlotSpec:
    texts = tuple("" if np.isnan(value) else words.fixed(value, 2) for value in values.ravel().tolist())
    pairs = (f"{row}, {column}" for row in rows for column in columns)
    cells = HeatMap(values, texts, tips=tuple(f"{pair}\n{text}" for pair, text in zip(pairs, texts, strict=True)))
    scale = ColourScale(title, -reach, reach, diverging=True)
    return PlotSpec(Axis("", tuple(columns)), Axis("", tuple(rows), inverted=True), (cells,), scale=scale)


def residuals_offer(names: Sequence[str], residuals: Floats) -> PlotOffer:
    def build(task: Task) -> PlotSpec:
        shown = np.where(np.eye(len(names)), np.nan, residuals)
        return matrix_plot(names, names, shown, "Correlation left over", max(np.abs(residuals).max(), 0.2))

    return PlotOffer("residuals", "Correlations left over", build, panel=1)


def rotated_tables(
    names: Sequence[str], keys: Sequence[str], found: Rotated, hidden: float, noun: str, total: float
) -> list[Table]:
    """The sorted loadings, each factor's share of the `total` variance, and the factors' correlations."""
    order, rows = found.order, [(key, key) for key in keys]
    shown, shares = np.where(np.abs(found.pattern) < hidden, np.nan, found.pattern)[order], found.variances / total
    oblique = not np.allclose(found.correlations, np.eye(len(keys)))

    def columns(values: Floats, about: str) -> list[tuple[Heading, Floats]]:
        return [(Heading(key, key, about, "ratio"), own) for key, own in zip(keys, values.T, strict=True)]

    sorted_loadings = Table.of(
        "sorted_loadings",
        "Sorted loadings",
        "Item",
        [(names[i], names[i]) for i in order],
        columns(shown, f"How much the item rises with this {noun}, with the others held still."),
        note="These are pattern loadings. " * oblique
        + f"Those smaller than {words.exact(hidden)} are hidden." * bool(hidden),
        unfolded=True,
    )
    sizes = [
        (Heading("variance", "Variance", "The sum of its squared loadings, allowing for overlap."), found.variances),
        (Heading("proportion", "Proportion", "Its share of all the variation.", "ratio"), shares),
        (Heading("cumulative", "Cumulative", "The share of this and all earlier ones.", "ratio"), np.cumsum(shares)),
    ]
    corner, between = words.capitalised(noun), columns(found.correlations, f"The correlation between two {noun}s.")
    return [
        sorted_loadings,
        Table.of("factors", f"Variance of each {noun}", corner, rows, sizes),
        *[Table.of("factor_correlations", f"Correlations between {noun}s", corner, rows, between)] * oblique,
    ]


def rotated_by(rotation: str) -> str:
    return _ROTATED_BY[rotation]


def rotation_script(rotation: str, prefix: str) -> Script:
    """Turns and prints the matrix `loadings`."""
    r = {
        "oblimin": "turned <- GPArotation::oblimin(loadings, eps = 1e-7, maxit = 10000)$loadings",
        "varimax": "turned <- varimax(loadings, eps = 1e-12)$loadings",
        "promax": "turned <- promax(varimax(loadings, eps = 1e-12)$loadings)$loadings",
        "none": "turned <- loadings",
    }[rotation]
    python = ["from statsmodels.multivariate.factor_rotation import rotate_factors"]
    if rotation == "none":
        python = ["turned = loadings"]
    elif rotation == "oblimin":
        python += ['turned = rotate_factors(loadings, "quartimin", max_tries=5000, tol=1e-7)[0]']
    else:
        python += [
            "lengths = np.linalg.norm(loadings, axis=1, keepdims=True)",
            'turned = lengths * rotate_factors(loadings / lengths, "varimax", max_tries=5000, tol=1e-7)[0]',
        ]
    if rotation == "promax":
        python += [
            "turn = np.linalg.lstsq(turned, turned * abs(turned) ** 3)[0]",
            "turned = turned @ turn * np.diag(np.linalg.inv(turn.T @ turn)) ** 0.5",
        ]
    return Script.saying("The order and the signs of the loadings' columns are arbitrary, and may differ.") + Script(
        (
            r,
            "turned <- unclass(turned)[, order(-colSums(turned^2)), drop = FALSE]",
            f'colnames(turned) <- paste0("{prefix}", seq_len(ncol(turned)))',
            "turned",
            "turn <- qr.solve(loadings, turned)",
            "list(correlations = solve(crossprod(turn)))",
        ),
        (
            *python,
            "turned = turned[:, np.argsort(-(turned**2).sum(axis=0))]",
            f"print(pd.DataFrame(turned, x.columns).rename(columns=lambda k: f'{prefix}{{k + 1}}'))",
        ),
    )

"""What the user can set for a curve."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np

from core import words
from core.analyses.curve.points import Observations
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError
from core.inference.curves.fit import quietly
from core.inference.curves.ranking import CLOSE, ranked
from core.inference.curves.shapes import SHAPES, Shape, typed_shape
from core.inference.regression.options import Confidence
from core.options.base import Options
from core.options.fields import (
    NUMBERS,
    ChoiceField,
    ColumnField,
    ColumnsField,
    FlagField,
    Renaming,
    TextField,
)
from core.options.gallery import GalleryField, ParameterTicksField, ParameterValuesField, Picture
from core.options.number_list import NumberListField
from core.stats.nonlinear.expression import evaluated
from core.stats.nonlinear.marquardt import X
from core.steps.formula.syntax import columns_in, renamed_formula
from core.task import Task

_MOST_PICTURED = 60
_LAYOUT, _LIMITS, _READING = "Columns side by side", "Fix, bound or share parameters", "Read from the curve"


class _Formula(TextField):
    def gathered(self, recipe: Mapping[str, Any]) -> Mapping[str, Any]:
        """X need not be named twice: it is the name in the formula that has no start."""
        formula, start = recipe.get("formula"), recipe.get("start", {})
        if not (formula and isinstance(formula, str) and isinstance(start, dict)):
            return recipe
        names = [name for name in columns_in(formula) if name not in start]
        return {"shape": "formula", **({"x": names[0]} if len(names) == 1 else {}), **recipe}

    def renamed(self, value: str, options: Any, renaming: Renaming) -> str:
        return renamed_formula(value, Renaming({options.x: renaming.column(options.x)}, {})) if options.x else value

    def check(self, value: str, options: Any, data: Dataset) -> None:
        if not value.strip():
            raise Incomplete("Type a formula, such as a * x ^ b. Any name but x is a parameter to be fitted.")
        options.chosen_shape()


def _parameters(options: "CurveOptions") -> dict[str, str]:
    try:
        shape = options.chosen_shape()
    except UserError:
        return {}
    return {each.key: each.label for each in shape.parameters} if shape else {}


@quietly
def _pictures(options: "CurveOptions", data: Dataset, task: Task) -> Sequence[Picture]:
    """Each shape on the first curve's data, ranked; and a typical one of each that does not fit."""
    try:
        options.changed(shape=None).check(data)
        points = Observations.of(options, options.reading(data)).with_controls()
        ranking, note = ranked(points.cells, task, in_runs=bool(options.runs)), "Does not fit"
    except UserError:
        ranking, note = [], ""
    found: list[Picture] = []
    for each in ranking:
        few, gap = points.cells.take([0]).thinned(_MOST_PICTURED), each.aicc - ranking[0].aicc
        place, grid = points.placing(each.fit.shape.over == "dose"), few.grid(80)
        line = place(grid[:, 0]), each.fit.at(grid, [0], [])[0][:, 0]
        said = "About as good" if gap < CLOSE else f"AICc worse by {words.whole(gap)}"
        shown = place(few.x[:, 0]), few.mean[:, 0]
        found.append(Picture(each.fit.shape.key, said if found else "Fits best", line, shown))
    for shape in (each for key, each in SHAPES.items() if key not in {each.choice for each in found}):
        steps = np.linspace(0.01, 10, 80)
        x = np.geomspace(0.01, 10, 80) if shape.has_ec50 else steps
        typical = dict(zip(shape.names, shape.typical, strict=True))
        found.append(Picture(shape.key, note, (steps, evaluated(shape.tree, {**typical, X: x}, {})[0])))
    return found


def _has_ec50(options: "CurveOptions") -> bool:
    return options.shape is None or (options.shape in SHAPES and SHAPES[options.shape].has_ec50)


_Values = partial(ParameterValuesField, parameters=_parameters, section=_LIMITS, applies=lambda o: bool(o.shape))
_TITLES: dict[str | None, str] = {key: each.title for key, each in SHAPES.items()}
_WEIGHTINGS = {
    "none": "The same everywhere",
    "mean": "Variance grows with the curve (1/Y)",
    "square": "SD grows with the curve (1/Y²)",
}


class CurveOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The response that was measured.", NUMBERS)] = None
    x: Annotated[str | None, ColumnField("X", "The dose, concentration or time.", NUMBERS)] = None
    group: Annotated[
        str | None, ColumnField("A curve for each (optional)", "The compound, treatment or sample.", fewest=0)
    ] = None
    runs: Annotated[
        str | None,
        ColumnField(
            "Repeated in (optional)",
            "The independent run, plate or animal. Each gets its own curve, and counts once.",
            fewest=0,
        ),
    ] = None
    run_test: Annotated[
        str,
        ChoiceField(
            "Compare across runs",
            "Groups that do not share their runs are never paired, and get a pooled SD unless you choose Welch's test.",
            {"paired": "Paired, if they share runs", "pooled": "Unpaired, pooled SD", "welch": "Unpaired, Welch"},
            applies=lambda options: bool(options.runs and (options.group or options.has_curves_beside)),
        ),
    ] = "paired"
    shape: Annotated[
        str | None,
        GalleryField(
            "Shape",
            "Choose the one that your field's theory gives, if it gives one.",
            {None: "The usual shape that fits", **_TITLES, "formula": "A formula of my own"},
            _pictures,
        ),
    ] = None
    formula: Annotated[
        str,
        _Formula(
            "Formula",
            "As for a computed column, such as a * EXP(-b * x). Any name but x is a parameter.",
            applies=lambda options: options.shape == "formula",
        ),
    ] = ""
    weighting: Annotated[
        str, ChoiceField("Spread about the curve", "Points count for less where the spread is greater.", _WEIGHTINGS)
    ] = "none"
    rank: Annotated[bool, FlagField("Which curve fits better?", "Ranks every shape by AICc, with F tests.")] = False
    beside: Annotated[
        tuple[str, ...],
        ColumnsField("More outcomes", "Further columns measured at the same X.", NUMBERS, fewest=0, section=_LAYOUT),
    ] = ()
    beside_are: Annotated[
        str,
        ChoiceField(
            "The columns are",
            "Replicates go into one curve.",
            {"replicates": "Replicates", "curves": "Separate curves"},
            section=_LAYOUT,
            applies=lambda options: bool(options.beside),
        ),
    ] = "replicates"
    log_dose: Annotated[
        bool, FlagField("X is a logarithm", "It holds log10 of the dose, such as −9 for 1 nM.", section=_LAYOUT)
    ] = False
    keep: Annotated[
        tuple[str, ...],
        ColumnsField(
            "List with each curve",
            "Columns such as the treatment. One that changes within a curve is not listed.",
            fewest=0,
            section=_LAYOUT,
            applies=lambda options: bool(options.group or options.runs),
        ),
    ] = ()
    shared: Annotated[
        tuple[str, ...],
        ParameterTicksField(
            "The same in every curve",
            "One value is fitted for all curves.",
            _parameters,
            section=_LIMITS,
            applies=lambda options: bool(options.shape and (options.group or options.runs or options.beside)),
        ),
    ] = ()
    fixed: Annotated[dict[str, float], _Values("Fixed at", "A known value, such as 0 or 100 for a plateau.")] = {}
    low: Annotated[dict[str, float], _Values("At least", "The least that it can be.")] = {}
    high: Annotated[dict[str, float], _Values("At most", "The most that it can be.")] = {}
    start: Annotated[dict[str, float], _Values("Start from", "Left empty, a start is found from the data.")] = {}
    percents: Annotated[
        tuple[float, ...],
        NumberListField(
            "Other effective doses (%)",
            "For 90, the dose that gives 90% of the whole change.",
            0.1,
            99.9,
            placeholder="Such as 10 90",
            section=_READING,
            applies=_has_ec50,
        ),
    ] = ()
    unknowns: Annotated[
        bool,
        FlagField("Read X where it is blank", "Rows with an outcome and no X are unknown samples.", section=_READING),
    ] = False
    read_at: Annotated[
        tuple[float, ...],
        NumberListField("Read X at these outcomes", "Each is taken for one new measurement.", section=_READING),
    ] = ()
    area: Annotated[bool, FlagField("Area and peak", "Of the fitted curve, over the range of X.", section=_READING)] = (
        False
    )
    band: Annotated[
        str,
        ChoiceField(
            "Shading",
            "A confidence band is for the curve, and a prediction band for new points.",
            {"confidence": "Confidence band", "prediction": "Prediction band", "none": "None"},
            section=_READING,
            only_shown=True,
        ),
    ] = "confidence"
    confidence: Confidence = 0.95

    def chosen_shape(self) -> Shape | None:
        if self.shape == "formula":
            return typed_shape(self.formula, ("x", "X", self.x))
        return SHAPES.get(self.shape or "")

    @property
    def has_curves_beside(self) -> bool:
        return bool(self.beside) and self.beside_are == "curves"

    @property
    def power(self) -> int:
        return list(_WEIGHTINGS).index(self.weighting)

"""What the user can set for ridge, the lasso and the elastic net."""

from typing import Annotated

import msgspec

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.inference.regression.options import MORE
from core.inference.validation.options import RULES, ByUnit, Folds, ManyTerms, Together
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ChoiceField, ColumnField, NumberField
from core.options.glm_fields import OutcomeLevelField
from core.options.number_list import NumberListField

RESAMPLES = 100
METHODS = {"lasso": "Lasso", "ridge": "Ridge", "elastic_net": "Elastic net"}
_FAMILIES = {None: "Decide from the outcome", "gaussian": "A number", "binomial": "Yes or no", "poisson": "A count"}


class PenalizedOptions(Options, frozen=True, kw_only=True):
    method: Annotated[
        str,
        ChoiceField(
            "Method", "The lasso drops columns, ridge shrinks them all, and the elastic net does some of each.", METHODS
        ),
    ] = "lasso"
    mix: Annotated[
        float,
        NumberField(
            "Mix",
            "The lasso's share of the penalty: 1 is the lasso, and 0 only shrinks.",
            0,
            1,
            applies=lambda options: options.method == "elastic_net",
        ),
    ] = 0.5
    outcome: Annotated[
        str | None, ColumnField("Outcome", "The number, count or yes/no to predict.", NUMBERS + CATEGORIES)
    ] = None
    terms: ManyTerms = ()
    penalty: Annotated[
        float | None,
        NumberField(
            "Penalty",
            "Lambda: a larger one gives a simpler model. Type it, drag the line in a plot, or leave it empty.",
            0,
            1e100,
            placeholder="Automatic",
        ),
    ] = msgspec.field(default=None, name="lambda")
    choose: Annotated[
        str,
        ChoiceField(
            "Automatic penalty",
            "The best predicts best. The simplest within one standard error of it keeps fewer columns.",
            RULES | {"gcv": "The best by GCV (ridge)"},
            applies=lambda options: options.penalty is None,
        ),
    ] = "best"
    factors: Annotated[
        tuple[float, ...],
        NumberListField(
            "Penalty for each term",
            "One multiple of the penalty for each term, in their order. A small one leaves its term almost free.",
            1e-6,
            1e6,
            placeholder="such as 1, 1, 0.01",
            section=MORE,
            applies=lambda options: options.method == "ridge",
        ),
    ] = ()
    family: Annotated[
        str | None,
        ChoiceField(
            "Kind of outcome", "Fits least squares, a logistic model or a Poisson model.", _FAMILIES, section=MORE
        ),
    ] = None
    event: Annotated[
        str | None, OutcomeLevelField("Event", "The category whose chance is predicted.", section=MORE)
    ] = None
    folds: Folds = 10
    keep_together: Together = None
    by_unit: ByUnit = True
    resamples: Annotated[
        int | None,
        NumberField(
            "Resamples",
            "How many to count each column's staying in. Left empty it is 100, and slow cases get only the plot.",
            10,
            10_000,
            whole=True,
            placeholder="Automatic",
            section=MORE,
            applies=lambda options: options.method != "ridge",
        ),
    ] = None

    def scales_scored(self, data: Dataset) -> list[Column]:
        """An ordered outcome is predicted by its scores, unless one of its levels is asked for."""
        outcome = data[self.outcome] if self.outcome and self.outcome in data else None
        if outcome is None or self.event or self.family == "binomial":
            return []
        return [outcome] * (outcome.scored is not outcome and len(outcome.levels) > 2)

    def family_for(self, outcome: Column) -> str:
        return self.family or ("binomial" if outcome.kind is Kind.CATEGORY else "gaussian")

    @property
    def lasso_share(self) -> float:
        return {"lasso": 1.0, "ridge": 0.0}.get(self.method, self.mix)

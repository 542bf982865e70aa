"""What the user can set when planning a study."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from core.errors import UserError
from core.inference.regression.options import MORE
from core.options.base import Options
from core.options.fields import ChoiceField, FlagField, NumberField, TextField
from core.options.varying_number import VaryingNumberField
from core.stats.significance.power import LARGEST_N

SUBJECTS = {
    "two_sample": "two groups",
    "paired": "pairs",
    "one_sample": "one mean",
    "anova": "several groups",
    "correlation": "correlation",
    "regression": "regression",
    "proportions": "two proportions",
}
_METHODS = dict.fromkeys(["two_sample", "paired", "one_sample"], " (t test)") | {"anova": " (ANOVA)"}
TESTS = {key: subject.capitalize() + _METHODS.get(key, "") for key, subject in SUBJECTS.items()}
FINDS = {"n": "Sample size", "power": "Power", "effect": "Smallest detectable effect"}
OF_MEANS = ("two_sample", "paired", "one_sample", "anova")
_MEASURES = {
    "anova": "Cohen's f",
    "correlation": "Correlation r",
    "regression": "Cohen's f²",
    "proportions": "Cohen's h",
}
_SIZES = {"paired": "Pairs", "one_sample": "Sample size", "correlation": "Sample size", "regression": "Sample size"}
_DIFFERENCES = {"anova": "Highest mean − lowest", "one_sample": "Distance from test value"}
_REAL_EFFECTS = ("difference", "other_share", "r_squared")


def _real(*tests: str, is_effect: bool = False) -> Callable[["PowerOptions"], bool]:
    return lambda o: o.in_real_units and o.test in tests and not (is_effect and o.find == "effect")


class PowerOptions(Options, frozen=True, kw_only=True):
    test: Annotated[str, ChoiceField("Planned test", "How the study will be analysed.", TESTS)] = "two_sample"
    find: Annotated[str, ChoiceField("Work out", "Which of the three to find from the other two.", FINDS)] = "n"
    groups: Annotated[
        int,
        NumberField("Groups", "How many groups there are.", 2, 10_000, whole=True, applies=lambda o: o.test == "anova"),
    ] = 3
    predictors: Annotated[
        int,
        NumberField(
            "Predictors",
            "How many coefficients, besides the intercept, are tested together.",
            1,
            10_000,
            whole=True,
            applies=lambda o: o.test == "regression",
        ),
    ] = 1
    effect_as: Annotated[
        str,
        ChoiceField(
            "Give the effect",
            "In the outcome's own terms, or as a standardised size such as Cohen's d.",
            {"real": "In real units", "standardised": "Standardised"},
            applies=lambda o: o.test != "correlation",
        ),
    ] = "real"
    effect: Annotated[
        float | None,
        VaryingNumberField(
            "Effect size",
            "The smallest effect that would matter: d, f, r, f² or h, according to the test.",
            -1000,
            1000,
            caption=lambda o: o.measure,
            applies=lambda o: not o.in_real_units and o.find != "effect",
        ),
    ] = None
    difference: Annotated[
        float | None,
        VaryingNumberField(
            "Difference",
            "The smallest difference between means that would matter.",
            caption=lambda o: _DIFFERENCES.get(o.test, "Difference"),
            applies=_real(*OF_MEANS, is_effect=True),
        ),
    ] = None
    sd: Annotated[
        float | None,
        VaryingNumberField(
            "SD",
            "The standard deviation within a group, or of the pairs' differences, from earlier studies or a pilot.",
            0,
            caption=lambda o: "SD of the differences" if o.test == "paired" else "SD",
            applies=_real(*OF_MEANS),
        ),
    ] = None
    share: Annotated[
        float | None,
        NumberField(
            "Share in one group",
            "How common the outcome is in the control group.",
            0,
            1,
            percentage=True,
            applies=_real("proportions"),
        ),
    ] = None
    other_share: Annotated[
        float | None,
        NumberField(
            "Share in the other",
            "The nearest share that would be a difference that matters.",
            0,
            1,
            percentage=True,
            applies=_real("proportions", is_effect=True),
        ),
    ] = None
    r_squared: Annotated[
        float | None,
        NumberField(
            "Variation explained (R²)",
            "The smallest share of the outcome's variation that would matter.",
            0,
            0.9999,
            percentage=True,
            applies=_real("regression", is_effect=True),
        ),
    ] = None
    n: Annotated[
        int | None,
        VaryingNumberField(
            "Sample size",
            "How many cases are analysed: in each group, if there are groups.",
            1,
            LARGEST_N,
            whole=True,
            caption=lambda o: o.size_name,
            applies=lambda o: o.find != "n",
        ),
    ] = None
    power: Annotated[
        float,
        NumberField(
            "Power",
            "The chance of a significant result, if the effect is real and of this size.",
            0,
            1,
            percentage=True,
            applies=lambda o: o.find != "power",
        ),
    ] = 0.8
    alpha: Annotated[
        float,
        NumberField(
            "Significance level",
            "The chance of a significant result if there is no effect.",
            1e-12,
            0.5,
        ),
    ] = 0.05
    one_sided: Annotated[
        bool,
        FlagField(
            "One-sided test",
            "Looks only in the direction of the effect, and gives up on finding the opposite.",
            section=MORE,
            applies=lambda o: o.has_sides,
        ),
    ] = False
    dropout: Annotated[
        float,
        NumberField(
            "Dropout", "The share of those recruited who will be lost.", 0, 0.99, percentage=True, section=MORE
        ),
    ] = 0.0
    unit: Annotated[str, TextField("Unit", "Such as kg, for the sentence.", section=MORE, applies=_real(*OF_MEANS))] = (
        ""
    )

    @property
    def in_real_units(self) -> bool:
        return self.effect_as == "real" and self.test != "correlation"

    @property
    def has_sides(self) -> bool:
        return self.test not in ("anova", "regression")

    @property
    def measure(self) -> str:
        return _MEASURES.get(self.test, "Cohen's d")

    @property
    def size_name(self) -> str:
        return _SIZES.get(self.test, "Size of each group")

    @classmethod
    def from_recipe(cls, raw: Mapping[str, Any]) -> Self:
        """`find` and `effect_as` follow from what is given."""
        given = {name for name, value in raw.items() if value is not None}
        real = given & {*_REAL_EFFECTS, "sd", "share"} and "effect" not in given
        unknown = [name for name in FINDS if name not in given | ({"effect"} if given & {*_REAL_EFFECTS} else set())]
        if "find" not in raw and len(unknown) != 1:
            raise UserError("Give two of “n”, “effect” and “power”, and the third is worked out.")
        implied = {"find": next(iter(unknown), "n"), "effect_as": "real" if real else "standardised"}
        return super().from_recipe(implied | {name: raw[name] for name in given})

    def changed(self, **changes: Any) -> Self:
        """A size on one scale means something else on another."""
        changed = super().changed(**changes)
        return changed if changed.measure == self.measure or "effect" in changes else changed.changed(effect=None)

"""Trials whose power is that of two groups, once the effect is put over its design's standard deviation."""

import math
from collections.abc import Callable
from typing import Annotated, Any

from core import words
from core.errors import Incomplete, UserError
from core.options.base import Options
from core.options.fields import ChoiceField, NumberField
from core.options.varying_number import VaryingNumberField
from core.stats.significance.power import LARGEST_N, Study

DESIGNS = {
    "repeated": "Repeated measures",
    "clusters": "Cluster-randomised",
    "survival": "Time to an event",
    "non_inferiority": "Non-inferiority",
}
COMPARISONS = {
    "adjusted": "Their mean, allowing for baseline",
    "change": "Their mean change from baseline",
    "mean": "Their mean, with no baseline",
}


def _for(*designs: str) -> Callable[[Any], bool]:
    return lambda options: options.design in designs


def _of_means(options: Any) -> bool:
    return options.design != "survival" and not options.of_shares


def _share(label: str, about: str, applies: Callable[[Any], bool], least: float = 0.0001) -> NumberField:
    return NumberField(label, about, least, 0.9999, percentage=True, applies=applies)


class TrialOptions(Options, frozen=True, kw_only=True):
    design: Annotated[str, ChoiceField("Design", "Each has two arms of equal size.", DESIGNS)] = "repeated"
    measure: Annotated[
        str,
        ChoiceField(
            "The outcome is",
            "A measurement, or a yes or no.",
            {"mean": "A number", "share": "A yes or no"},
            applies=_for("clusters", "non_inferiority"),
        ),
    ] = "mean"
    difference: Annotated[
        float | None,
        VaryingNumberField(
            "Difference",
            "The smallest that would matter. For non-inferiority, how much better you expect the new treatment to be.",
            caption=lambda options: "Expected advantage" if options.design == "non_inferiority" else "Difference",
            applies=_of_means,
        ),
    ] = None
    sd: Annotated[float | None, NumberField("SD", "Of one measurement, between people.", 1e-12, applies=_of_means)] = (
        None
    )
    share: Annotated[float | None, _share("Success with control", "The share expected.", lambda o: o.of_shares)] = None
    other_share: Annotated[
        float | None, _share("Success with treatment", "The share expected.", lambda o: o.of_shares)
    ] = None
    margin: Annotated[
        float | None,
        VaryingNumberField(
            "Margin",
            "How much worse the new treatment may be and still do.",
            0,
            caption=lambda options: "Margin (percentage points)" if options.of_shares else "Margin",
            applies=_for("non_inferiority"),
        ),
    ] = None
    visits: Annotated[
        int, NumberField("Visits", "How many there are after baseline.", 1, 1000, whole=True, applies=_for("repeated"))
    ] = 3
    correlation: Annotated[
        float, NumberField("Correlation", "Between any two of one person's visits.", 0, 0.999, applies=_for("repeated"))
    ] = 0.5
    comparison: Annotated[
        str, ChoiceField("Visits compared by", "How the trial will be analysed.", COMPARISONS, applies=_for("repeated"))
    ] = "adjusted"
    cluster_size: Annotated[
        float | None, NumberField("People in a cluster", "On average.", 1, 1e7, applies=_for("clusters"))
    ] = None
    icc: Annotated[
        float | None,
        NumberField("ICC", "How alike people in one cluster are: often 0.01 to 0.1.", 0, 1, applies=_for("clusters")),
    ] = None
    unevenness: Annotated[
        float,
        NumberField(
            "Unevenness of sizes", "The SD of the clusters' sizes over their mean.", 0, 5, applies=_for("clusters")
        ),
    ] = 0
    hazard_ratio: Annotated[
        float | None,
        NumberField("Hazard ratio", "The nearest to 1 that would matter.", 0.001, 1000, applies=_for("survival")),
    ] = None
    event_share: Annotated[
        float | None, _share("Share with an event", "Of both arms, by the end of the trial.", _for("survival"))
    ] = None
    power: Annotated[
        float, NumberField("Power", "The chance of success, if all is as planned.", 0.51, 0.9999, percentage=True)
    ] = 0.8
    alpha: Annotated[
        float, NumberField("Significance level", "Two-sided. Non-inferiority uses half of it, on one side.", 1e-12, 0.5)
    ] = 0.05
    dropout: Annotated[float, _share("Dropout", "Of those recruited.", lambda o: o.design != "clusters", 0)] = 0

    @property
    def of_shares(self) -> bool:
        return self.measure == "share" and self.design in ("clusters", "non_inferiority")

    @property
    def design_effect(self) -> float:
        """Eldridge, Ashby and Kerry (2006)."""
        return 1 + ((1 + self.unevenness**2) * (self.cluster_size or 1) - 1) * (self.icc or 0)

    @property
    def study(self) -> Study:
        is_normal = self.design == "survival" or (self.of_shares and self.design == "non_inferiority")
        one_sided = self.design == "non_inferiority"
        return Study("proportions" if is_normal else "two_sample", self.alpha / (1 + one_sided), one_sided, 2, 0)

    @property
    def effect(self) -> float:
        """Visits: Frison and Pocock (1992). Events: Schoenfeld (1983). A margin: Blackwelder (1982)."""
        if empty := [field.label_in(self) for field, value in self.applicable() if value is None]:
            raise Incomplete(f"Type a number for {words.quoted_listing(empty)}.")
        if self.design == "survival":
            return abs(math.log(self.hazard_ratio or 1)) * math.sqrt(self.event_share or 0)
        gap, variance, r = self.difference or 0, (self.sd or 1) ** 2, self.correlation
        if self.of_shares:
            one, other = self.share or 0, self.other_share or 0
            gap, variance = other - one, (one * (1 - one) + other * (1 - other)) / 2
        if self.design == "non_inferiority":
            return (gap + (self.margin or 0) / (100 if self.of_shares else 1)) / math.sqrt(variance)
        if self.design == "clusters":
            return abs(gap) / math.sqrt(variance * self.design_effect / (self.cluster_size or 1))
        baseline = {"mean": 0, "change": 1 - 2 * r, "adjusted": -r * r}[self.comparison]
        return abs(gap) / math.sqrt(variance * ((1 + (self.visits - 1) * r) / self.visits + baseline))

    @property
    def n(self) -> int:
        """In each arm: clusters, or else people."""
        if (effect := self.effect) > 1e4:
            raise UserError("The difference is thousands of times the SD. Check that both are in the same unit.")
        if effect <= 0 or not (n := self.study.n_for(effect, self.power)):
            raise UserError(
                f"No trial of up to {words.whole(LARGEST_N)} could show this. Plan for a larger effect or margin."
            )
        return n

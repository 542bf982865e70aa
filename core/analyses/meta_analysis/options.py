"""What the user can set for a meta-analysis."""

from collections.abc import Callable
from typing import Annotated, Any

from core.inference.regression.options import Confidence
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnField, FlagField

MEASURES = {"risk_ratio": "Risk ratio", "odds_ratio": "Odds ratio", "risk_difference": "Risk difference"}
# The attributes that hold each source's columns.
SOURCES = {
    "estimates": ("estimate", "se"),
    "intervals": ("estimate", "low", "high"),
    "counts": ("events", "n", "control_events", "control_n"),
    "means": ("mean", "sd", "n", "control_mean", "control_sd", "control_n"),
}


def _from(*sources: str) -> Callable[[Any], bool]:
    return lambda options: options.source in sources


def _column(label: str, about: str, *sources: str) -> ColumnField:
    return ColumnField(label, about, NUMBERS, applies=_from(*sources))


class MetaOptions(Options, frozen=True, kw_only=True):
    source: Annotated[
        str,
        ChoiceField(
            "Each study gives",
            "What the table has in its row for each study.",
            {
                "estimates": "An estimate and its SE",
                "intervals": "An estimate and its 95% CI",
                "counts": "Events in two arms",
                "means": "Means of two arms",
            },
        ),
    ] = "estimates"
    estimate: Annotated[str | None, _column("Estimate", "The study's effect.", "estimates", "intervals")] = None
    se: Annotated[str | None, _column("Standard error", "Of that estimate.", "estimates")] = None
    low: Annotated[str | None, _column("Interval from", "The low end of its 95% interval.", "intervals")] = None
    high: Annotated[str | None, _column("Interval to", "The high end of its 95% interval.", "intervals")] = None
    logs: Annotated[
        bool, FlagField("They are logs of ratios", "Results are then shown as ratios.", applies=_from("estimates"))
    ] = False
    ratios: Annotated[
        bool,
        FlagField("They are ratios", "Such as hazard ratios, which are pooled as logs.", applies=_from("intervals")),
    ] = True
    events: Annotated[str | None, _column("Treated: events", "How many of the treated had the event.", "counts")] = None
    mean: Annotated[str | None, _column("Treated: mean", "The average of the treated.", "means")] = None
    sd: Annotated[str | None, _column("Treated: SD", "Their standard deviation, not the SE.", "means")] = None
    n: Annotated[str | None, _column("Treated: total", "How many were treated.", "counts", "means")] = None
    control_events: Annotated[str | None, _column("Control: events", "How many controls had the event.", "counts")] = (
        None
    )
    control_mean: Annotated[str | None, _column("Control: mean", "The average of the controls.", "means")] = None
    control_sd: Annotated[str | None, _column("Control: SD", "Their standard deviation, not the SE.", "means")] = None
    control_n: Annotated[str | None, _column("Control: total", "How many controls there were.", "counts", "means")] = (
        None
    )
    measure: Annotated[
        str, ChoiceField("Compare by", "How the two arms' shares are compared.", MEASURES, applies=_from("counts"))
    ] = "risk_ratio"
    standardised: Annotated[
        bool,
        FlagField(
            "Studies used different scales",
            "Pools differences in standard deviations (Hedges's g).",
            applies=_from("means"),
        ),
    ] = False
    study: Annotated[str | None, ColumnField("Study names", "Names the lines of the forest plot.", fewest=0)] = None
    confidence: Confidence = 0.95

    @property
    def inputs(self) -> list[str]:
        return [getattr(self, attribute) for attribute in SOURCES[self.source]]

    @property
    def is_ratio(self) -> bool:
        by_source = {"estimates": self.logs, "intervals": self.ratios, "counts": self.measure != "risk_difference"}
        return by_source.get(self.source, False)

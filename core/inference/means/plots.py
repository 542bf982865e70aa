"""Groups' averages over their raw data, and the differences between them."""

from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.arrays import Floats
from core.inference.means.comparisons import Comparisons
from core.inference.means.groups import Groups
from core.inference.means.letters import letters
from core.plots.group_marks import brackets
from core.plots.groups import dots
from core.plots.shown import Shown, dodge
from core.results.findings import PlotOffer
from core.results.plot import Axis, Differences, Intervals, Labels, Layer, Line, PlotSpec, Rule, range_of
from core.stats.sampling import largest
from core.task import Task

MARKS = {"none": "Nothing", "letters": "Letters", "brackets": "Brackets"}
# More would not all get a label on a laptop's screen.
_MOST_DIFFERENCES = 12


def differences_at(comparisons: Comparisons, x: Floats) -> Differences:
    return Differences(x[comparisons.first], x[comparisons.second], comparisons.p_adjusted)


@dataclass(frozen=True, eq=False)
class MeansPlots:
    groups: Groups
    comparisons: Comparisons | None
    shown: Shown
    # A key of MARKS.
    marks: str

    def offers(self) -> list[PlotOffer]:
        by = words.listing([factor.noun for factor in self.groups.factors])
        offers = [PlotOffer("means", f"{words.capitalised(self.groups.plural)} by {by}", self._means)]
        if self.comparisons and not np.isnan(self.comparisons.differences.value).all():
            offers.append(PlotOffer("differences", "Differences between groups", self._differences, panel=1))
        return offers

    def _means(self, task: Task) -> PlotSpec:
        groups, (along, *others) = self.groups, self.groups.factors
        outcome, width = groups.scale.original(), len(along.levels)
        legend = tuple(", ".join(cell[1:]) for cell in groups.cells[::width])
        colour, level = np.divmod(np.arange(len(groups.cells)), width)
        x = level + dodge(colour, len(legend))
        middle, low, high = groups.scale.with_interval(groups.means.value, *groups.means.interval(groups.confidence))
        layers: list[Layer] = []
        if len(others) < 2 and not any(self.shown.data[other.name].is_measured for other in others):
            outcome = replace(outcome, name=words.unused_name(outcome.name, [f.name for f in groups.factors]))
            shown = replace(self.shown, data=self.shown.data.with_column(outcome))
            layers.append(dots(shown, outcome.name, along.name, others[0].name if others else None, faint=True))
        for group, own in enumerate(np.split(np.arange(len(x)), len(legend))):
            if others:
                layers.append(Line(x[own], middle[own], group=group))
            layers.append(Intervals(x[own], middle[own], low[own], high[own], group=group if others else None))
        marks, about_marks = self._marks(x, *range_of(Axis(""), layers, 1))
        symbols, percent = "Symbols" if others else "Squares", words.percent(groups.confidence, 6)
        caption = f"{symbols}: {groups.scale.average}s, with {percent} confidence intervals."
        # Where effects multiply, lines with no interaction are not parallel.
        caption += " Lines that are far from parallel suggest an interaction." * bool(others and not groups.scale.ratio)
        caption += about_marks
        return PlotSpec(
            Axis(along.noun, along.levels),
            Axis(outcome.title),
            (*layers, *marks),
            self.shown.data.row_ids,
            ", ".join(other.noun for other in others),
            legend if others else (),
            caption,
            differences=differences_at(self.comparisons, x) if self.comparisons else None,
        )

    def _marks(self, x: Floats, bottom: float, top: float) -> tuple[list[Layer], str]:
        comparisons, step = self.comparisons, (top - bottom) * 0.12
        if comparisons is None or self.marks == "none":
            return [], ""
        if self.marks == "letters" and (texts := letters(comparisons)):
            room = Line(x[:1], np.array([top + step / 2]))
            about = (
                " Groups that share no letter differ clearly"
                + f" within a {self.groups.factors[-1].noun}" * self.groups.split
            )
            return [Labels(x, np.full(len(x), top), tuple(texts), "above"), room], f"{about}."
        marks, about = brackets(differences_at(comparisons, x), bottom, top, False, 1 - self.groups.confidence)
        return marks, f" {about}" * bool(about)

    def _differences(self, task: Task) -> PlotSpec:
        comparisons, scale = self.comparisons, self.groups.scale
        assert comparisons is not None
        chosen = np.sort(largest(-comparisons.p_adjusted, _MOST_DIFFERENCES))
        middle, low, high = (
            scale.ratios(each[chosen]) for each in (comparisons.differences.value, comparisons.low, comparisons.high)
        )
        rows = comparisons.rows()
        labels = (rows[i][1].replace(" − ", " / ") if scale.ratio else rows[i][1] for i in chosen)
        of = scale.noun if scale.per else f"of {scale.original().noun}"
        x = Axis(f"{scale.ratio} {of}", log=True) if scale.ratio else Axis(scale.difference_title)
        layers = (
            Rule(1 if scale.ratio else 0, upright=True),
            Intervals(np.arange(len(chosen), dtype=float), middle, low, high, lying=True),
        )
        caption = f"A bar that crosses the dashed line leaves the direction open. {comparisons.note}"
        caption += f" Only the {_MOST_DIFFERENCES} clearest are shown." * (len(rows) > _MOST_DIFFERENCES)
        return PlotSpec(x, Axis("", tuple(labels), inverted=True), layers, caption=caption)

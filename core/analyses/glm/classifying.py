"""A yes/no model as a classifier: its ROC curve, its calibration, and its calls at a threshold."""

from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.analyses.glm.options import Glm
from core.arrays import Floats
from core.inference.regression.classifier_plots import CURVE_POINTS, WHOLE, calibration_plot, roc_plot
from core.results.findings import PlotOffer
from core.results.plot import Axis, Handle, Intervals, Labels, Line, PlotSpec
from core.results.table import Heading, Table
from core.stats.glm.classification import RocCurve
from core.task import Task


def ranking_of(fit: Glm) -> RocCurve:
    seen = fit.model.seen
    return RocCurve.of(fit.rows.linear, fit.rows.mean, seen.totals * seen.y, seen.totals * (1 - seen.y))


@dataclass(frozen=True, eq=False)
class Classifier:
    ranking: RocCurve
    # What an event and a non-event are called.
    labels: tuple[str, str]
    threshold: float
    # None where the cases are not independent, so that a share of them has no simple interval.
    confidence: float | None

    def _rates(self) -> Floats:
        """The shares of events, and of non-events, that are called rightly."""
        counts = self.ranking.confusion(self.threshold)
        return np.diag(counts) / counts.sum(axis=1)

    def table(self) -> Table:
        counts, (event, other) = self.ranking.confusion(self.threshold).round(6), self.labels
        at = words.percent(self.threshold, 6)
        columns = [
            (
                Heading("called_event", f"Predicted {event}", f"Cases with a chance of at least {at}.", "count"),
                counts[:, 0],
            ),
            (Heading("called_other", f"Predicted {other}", f"Cases with a chance under {at}.", "count"), counts[:, 1]),
            (
                Heading("right", "Correct", "The share called rightly: sensitivity, then specificity.", "percent"),
                100 * self._rates(),
            ),
        ]
        note = f"{words.percent(np.trace(counts) / counts.sum(), 3)} of all cases are classified correctly"
        if called := counts[:, 0].sum():
            share = words.percent(counts[0, 0] / called, 3)
            note += f", and {share} of those predicted {event} (positive predictive value)"
        note += ". These are the rows that the model was fitted to, so it will do a little worse on new ones."
        return Table.of(
            "confusion",
            f"Confusion table, at a threshold of {at}",
            "Observed",
            [("event", f"{event} (sensitivity)"), ("other", f"{other} (specificity)")],
            columns,
            note=note,
            advice="Move the threshold under Classify.",
        )

    def offers(self) -> list[PlotOffer]:
        return [
            PlotOffer("roc", "ROC curve", self._roc, panel=1),
            PlotOffer("threshold", "Choice of threshold", self._by_threshold, panel=2),
            PlotOffer("calibration", "Calibration", lambda _: calibration_plot(self.ranking, self.confidence), panel=3),
        ]

    def _roc(self, task: Task) -> PlotSpec:
        y, x = self._rates()[:1], 1 - self._rates()[1:]
        here = (Intervals(x, y, y, y), Labels(x, y, (f"Threshold {words.percent(self.threshold, 6)}",)))
        caption = (
            f"The nearer the top left corner, the better. The area under the curve (AUC) is {self.ranking.auc:.3f}."
        )
        return replace(roc_plot([self.ranking]).adding(*here), caption=caption)

    def _by_threshold(self, task: Task) -> PlotSpec:
        thresholds = np.union1d(np.linspace(0, 1, 201), self.ranking.rates(CURVE_POINTS)[0])
        counts = np.array([self.ranking.confusion(each) for each in thresholds])
        lines = [Line(thresholds, counts[:, i, i] / counts[:, i].sum(axis=1), group=i) for i in range(2)]
        handle = Handle(
            self.threshold,
            "threshold",
            lambda x: round(min(max(x, 0), 1), 3),
            f"Threshold {words.percent(self.threshold, 6)}",
        )
        axes = Axis("Threshold", limits=WHOLE), Axis("Share classified correctly", limits=WHOLE)
        caption = "A lower threshold finds more events, and raises more false alarms."
        return PlotSpec(
            *axes, (*lines, handle), None, "Observed", self.labels, caption, advice="Drag the line to move it."
        )

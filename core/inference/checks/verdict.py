"""From a test to one of a check's four states."""

import msgspec
import numpy as np

from core.models.base import Model
from core.options.base import as_saved
from core.results.notice import Level, Notice, Remedy, level_for

# A fault is in sight, and gets no tick, if it is this unlikely by chance and has this share of the size that matters.
DOUBTFUL, _SLIGHT = 0.05, 0.1
# Cases of the rarer outcome, for each equation; and how many counted events tell as much as one of those.
_FEWEST_INFORMATIVE, _COUNTED = 50, 3
# Each check's title when it passes.
TICKS = {
    "nonlinear": "No missed curve",
    "interaction": "No missed interaction",
    "not_proportional": "Counts in proportion to exposure",
    "unequal_slopes": "Equal slopes",
    "unequal_variance": "Even spread",
    "overdispersed": "No excess spread",
    "non_normal": "Bell-shaped residuals",
    "outlier": "No outliers",
    "influential": "No row dominates",
    "grouped": "No missed grouping",
    "autocorrelated": "Independent in time",
}
SEVERITY = ("passed", "not_checked", "borderline", "note", "warning")


def standing(p: float, false_alarm: float, size: float = 1, doubtful: float = DOUBTFUL) -> Level:
    """`size` is the fault's, as a multiple of the least that matters."""
    if p < false_alarm and size >= 1:
        return "warning"
    return "borderline" if p < max(doubtful, false_alarm) and size > _SLIGHT else "passed"


def passed(code: str, text: str, plot: str = "") -> Notice:
    return Notice(code=code, level="passed", title=TICKS[code], text=text, plot=plot)


def not_checked(code: str, why: str, plot: str = "") -> Notice:
    return Notice(code=code, level="not_checked", title=TICKS[code], text=why, plot=plot)


def tick_if_telling(fit: Model, code: str, text: str, plot: str = "") -> Notice:
    """For a test of an added term, which has little power where an outcome is a rare category or a small count."""
    design, outcome = fit.design, fit.equations[0].outcome
    informative = design.cases if fit.outcome_kind == "ordered" else np.inf
    if fit.outcome_kind == "category":
        informative = design.cases - outcome.counts.max()
    if fit.outcome_kind == "yes_no" and fit.trials is None:
        informative = design.cases * min(outcome.typical, 1 - outcome.typical)
    if fit.outcome_kind == "count" and not fit.exposure:
        informative = design.cases * outcome.typical / _COUNTED
    if informative < _FEWEST_INFORMATIVE * len(fit.equations):
        return not_checked(code, "Nothing shows, but with so few events even a plain fault could hide.", plot)
    return passed(code, text, plot)


def fault(
    level: Level, code: str, title: str, text: str, plot: str, remedies: tuple[Remedy, ...], **more: object
) -> Notice:
    """A warning or a borderline. `more` are the notice's other fields."""
    if level == "borderline":
        title, text = f"{title}?", f"{text} This is too uncertain, or too slight, to call a fault."
    level = level_for(remedies) if level == "warning" else level
    remedies = as_saved(remedies, tuple[Remedy, ...])
    notice = Notice(code=code, level=level, title=title, text=text, plot=plot, remedies=remedies)
    return msgspec.structs.replace(notice, **more)


def worst(*notices: Notice | None) -> Notice | None:
    """The first of the most severe."""
    return max(filter(None, notices), key=lambda notice: SEVERITY.index(notice.level), default=None)

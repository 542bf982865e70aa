"""Which shapes of the gallery suit some data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from core.inference.curves.cells import Cells
from core.inference.curves.estimates import aicc
from core.inference.curves.fit import FEW_CURVES, Fit, fit_curves, quietly
from core.inference.curves.shapes import SHAPES, Shape
from core.task import Task

# A gap in AICc below this is no reason to prefer one shape (Burnham and Anderson 2002).
CLOSE = 4
_MOST_X = 500


@dataclass(frozen=True, eq=False)
class Ranked:
    fit: Fit
    aicc: float


def suits(shape: Shape, cells: Cells) -> bool:
    return not shape.from_zero or cells.x.min() >= 0


@quietly
def ranked(
    cells: Cells, task: Task, shapes: Iterable[Shape] = SHAPES.values(), power: int = 0, in_runs: bool = False
) -> list[Ranked]:
    """
    Those that can be fitted to every curve, the best first. Of a screen, a few curves stand for all. One bad curve of a
    screen, or one bad run, does not rule a shape out.
    """
    curves, found = cells.x.shape[1], []
    cells = cells.take(np.linspace(0, curves - 1, min(curves, FEW_CURVES)).astype(int))
    tried = [shape for shape in shapes if suits(shape, cells)]
    for place, shape in enumerate(tried):
        fit = fit_curves(
            shape, cells.thinned(_MOST_X), task.share(place, len(tried)), None, power * (len(cells.x) <= _MOST_X)
        )
        if len(cells.x) > _MOST_X:
            is_sound, fit = fit.settled, replace(fit, cells=cells).of_curves(slice(None))
        else:
            is_sound = fit.settled
        if is_sound.mean() >= (1 if curves <= FEW_CURVES and not in_runs else 0.6) and np.isfinite(score := aicc(fit)):
            found.append(Ranked(fit, score))
    return sorted(found, key=lambda each: round(each.aicc, 4))


def proposed(ranking: list[Ranked], over: str = "") -> Shape:
    """
    Data seldom tell like shapes apart, so this is the most usual of those that fit about as well as the best. `over` is
    "dose" or "time" if X is known to be one.
    """
    usual = ["line", "michaelis_menten", *SHAPES]
    own = [each for each in ranking if each.fit.shape.over in (over, "") and each.aicc < ranking[0].aicc + 2.5 * CLOSE]
    among = own if over and any(each.fit.shape.over for each in own) else ranking
    close = (each.fit.shape for each in among if each.aicc < among[0].aicc + CLOSE * (1 + bool(over)))
    return min(close, key=lambda shape: usual.index(shape.key))

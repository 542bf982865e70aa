"""Risk differences and ratios from a model of chances, by marginal standardisation (Lane and Nelder, 1982)."""

from dataclasses import dataclass

import numpy as np

from core.analyses.ratios.blocks import Block
from core.analyses.ratios.counts import Counts
from core.arrays import Floats
from core.models.base import Model
from core.stats.estimates import Estimates
from core.task import Task

_CELLS_A_BLOCK, _NUDGE = 2**20, 1e-5


def gives_risks(fit: Model) -> bool:
    return fit.outcome_kind == "yes_no" and fit.predicts_chances and not fit.random_effects


@dataclass(frozen=True, eq=False)
class Risks:
    """The average chance were every row given each of a block's values."""

    block: Block
    risks: Floats
    differences: Estimates
    log_ratios: Estimates

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, block: Block, task: Task) -> "Risks":
        fit, name = block.fit, block.variable.name
        design, equation = fit.design, fit.equations[0]
        weights = Counts.of(fit).cases * (1 if (drawn := design.data.sampling_weights) is None else drawn[design.rows])
        weights, size = weights / weights.sum(), _CELLS_A_BLOCK // design.width + 1
        risks, gradients = np.zeros(len(block.values)), np.zeros((len(block.values), design.width))
        for start in range(0, len(weights), size):
            frame, own = design.frame(design.rows[start : start + size]), weights[start : start + size]
            for place in range(len(risks)):
                task.progress((start + len(own) * place / len(risks)) / len(weights))
                rows = design.model_matrix({**frame, name: block.given(frame[name], place)}, len(own)).T
                linear = equation.coefficients.shifted(rows) @ equation.coefficients.values
                low, chances, high = (equation.response(linear + by) for by in (-_NUDGE, 0, _NUDGE))
                risks[place] += own @ chances
                gradients[place] += own * (high - low) / (2 * _NUDGE) @ rows

        # The delta method. What the model cannot tell as a ratio has no interval here either.
        def against_first(values: Floats, slopes: Floats) -> Estimates:
            found = equation.estimate(slopes[1:] - slopes[0])
            return Estimates(values[1:] - values[0] + 0 * found.se, found.se, found.df)

        return cls(
            block, risks, against_first(risks, gradients), against_first(np.log(risks), gradients / risks[:, None])
        )

"""Each group's hazard against the first's, and whether one ratio can stand for all times."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.analyses.kaplan_meier.cohort import Cohort
from core.inference.checks.likelihood_checks import standing
from core.results.notice import ChangeOptions, Notice, level_for
from core.stats.estimates import Estimates
from core.stats.newton_raphson import maximise, score_statistic
from core.stats.survival.cox import PartialLikelihood
from core.stats.survival.curves import EVENT, Curve
from core.task import Task

_FEWEST_EVENTS = 30


@dataclass(frozen=True, eq=False)
class Hazards:
    log_ratios: Estimates
    # Of the score test that they do not drift, as in R's `cox.zph`.
    p: float

    @classmethod
    def of(cls, cohort: Cohort, task: Task) -> "Hazards":
        width, sets = len(cohort.curves), cohort.compared.sets
        coding = np.eye(width)
        coding[:, 0] = 1
        likelihood = PartialLikelihood(coding[cohort.groups.codes], sets)
        found = maximise(likelihood.derivatives, np.zeros(width - 1), cohort.totals.sum() / len(cohort.time), task)
        root, separation = found.root_and_separation
        unknown = np.where(np.linalg.norm(separation, axis=1) > 1e-5, np.nan, 0)
        log_ratios = Estimates(found.values + unknown, np.linalg.norm(root, axis=1) + unknown, np.inf)
        if separation.size:
            return cls(log_ratios, np.nan)
        pooled = Curve.of(cohort.time.values, cohort.endings, cohort.counts, False)
        scale = 1 - np.append(1, pooled.survival)[np.searchsorted(pooled.times, sets.times)]
        fitted, drifting = np.hsplit(np.eye(2 * width - 2), 2)
        statistic, df = score_statistic(*likelihood.varying_derivatives(found.values, scale), fitted, drifting)
        return cls(log_ratios, float(special.chdtrc(df, statistic)) if df else np.nan)

    def check(self, cohort: Cohort) -> Notice:
        level, title = standing(np.array([self.p])), "Proportional hazards"
        if np.isnan(self.p) or (level == "passed" and cohort.totals[:, EVENT].sum() < _FEWEST_EVENTS):
            text = "There are too few events to tell whether the hazard ratio stays the same over time."
            return Notice(code="not_proportional", level="not_checked", title=title, text=text)
        if level == "passed":
            text = "No hazard ratio clearly drifts as time goes on."
            return Notice(code="not_proportional", level="passed", title=title, text=text)
        is_clear, is_met = level == "warning", cohort.options.summary == "mean"
        remedies = (ChangeOptions("Compare restricted means", {"summary": "mean"}),) * (not is_met)
        text = (
            f"The hazard ratio {'drifts' if is_clear else 'may drift'} as time goes on ({words.p_statement(self.p)}), "
            "so it is only an average, and the log-rank test can miss a difference. Restricted means are not affected."
        )
        return Notice(
            code="not_proportional",
            level=level_for(remedies) if is_clear or is_met else level,
            title="Hazards are not proportional" if is_clear else "Hazards may not be proportional",
            text=text,
            plot="log_log",
            remedies=remedies,
        )

"""A planned study with its sample size, effect and power all known, or why there can be none."""

import math
from dataclasses import dataclass, replace

from core import words
from core.analyses.power.options import OF_MEANS, PowerOptions
from core.errors import Incomplete, UserError
from core.stats.significance.power import LARGEST_N, Study, arcsine


@dataclass(frozen=True)
class Plan:
    options: PowerOptions
    study: Study
    n: int
    # Standardised, and not negative.
    effect: float

    @property
    def power(self) -> float:
        return self.study.power(self.n, self.effect)

    @property
    def to_recruit(self) -> int:
        return math.ceil(self.n / (1 - self.options.dropout) - 1e-9)

    def real(self, effect: float) -> float:
        """An effect as a difference, an R² or the other share, which is NaN if it would be past 0 or 1."""
        options = self.options
        if options.test in OF_MEANS:
            return effect * _difference_for_unit_effect(options)
        if options.test == "regression":
            return effect / (1 + effect)
        assert options.share is not None
        other = options.other_share if options.find != "effect" else None
        upwards = options.share <= 0.5 if other is None else other > options.share
        return share_beside(options.share, effect if upwards else -effect)


def share_beside(share: float, h: float) -> float:
    angle = arcsine(share) + h
    return math.sin(angle / 2) ** 2 if -1e-12 <= angle <= math.pi + 1e-12 else math.nan


def _difference_for_unit_effect(options: PowerOptions) -> float:
    """For ANOVA the other means are put midway, which is the hardest case to detect."""
    assert options.sd is not None
    return options.sd * (math.sqrt(2 * options.groups) if options.test == "anova" else 1)


def plan_of(options: PowerOptions) -> Plan:
    empty = [field.label_in(options) for field, value in options.applicable() if value is None]
    if empty:
        hint = "" if options.find == "effect" else " Plan for the smallest effect that would matter."
        raise Incomplete(f"Type a number for {words.quoted_listing(empty)}.{hint}")
    groups = {"anova": options.groups, "two_sample": 2, "proportions": 2}.get(options.test, 1)
    predictors = options.predictors if options.test == "regression" else 0
    study = Study(options.test, options.alpha, options.one_sided and options.has_sides, groups, predictors)
    _check(options, study)
    plan = _solved(options, study)
    if options.test == "proportions" and options.in_real_units:
        share, other = options.share or 0, plan.real(plan.effect)
        if plan.n * min(share, other, 1 - share, 1 - other) < 5:
            return _solved(options, replace(study, rare=(share, 1 if other > share else -1)))
    return plan


def _solved(options: PowerOptions, study: Study) -> Plan:
    if options.find == "effect":
        return _smallest_effect(options, study)
    effect = _effect(options)
    n = study.n_for(effect, options.power) if options.find == "n" else options.n
    if n is None:
        raise UserError(
            f"An effect this small would take more than {words.whole(LARGEST_N)} cases to detect. Plan for a "
            "larger effect."
        )
    return Plan(options, study, n, effect)


def _check(options: PowerOptions, study: Study) -> None:
    if options.find != "power" and options.power >= 1:
        raise UserError("No study has 100% power, since chance can always hide an effect. Ask for 80%, 90% or 99%.")
    if options.find != "power" and options.power <= options.alpha:
        raise UserError(
            f"A power of {words.percent(options.power, 4)} is no more than the significance level of "
            f"{words.percent(options.alpha, 4)}, which a test reaches with no effect at all. Ask for more, such as 80%."
        )
    if options.find != "n" and options.n is not None and options.n < study.least_n:
        raise UserError(
            f"With so few cases this test cannot be made at all. {words.quoted(options.size_name)} must be at least "
            f"{words.whole(study.least_n)}."
        )
    if options.in_real_units and options.test in OF_MEANS and not options.sd:
        raise UserError("With an SD of 0, every case is the same and no test is needed. Type the spread you expect.")


def _effect(options: PowerOptions) -> float:
    if not options.in_real_units:
        effect = abs(options.effect or 0)
    elif options.test in OF_MEANS:
        effect = abs(options.difference or 0) / _difference_for_unit_effect(options)
    elif options.test == "regression":
        effect = (options.r_squared or 0) / (1 - (options.r_squared or 0))
    else:
        effect = abs(arcsine(options.other_share or 0) - arcsine(options.share or 0))
    if options.test == "correlation" and effect >= 1:
        raise UserError("A correlation to plan for must lie between −1 and 1. Type one such as 0.3.")
    if options.test == "proportions" and effect > math.pi:
        raise UserError("Cohen's h cannot be above 3.14, which is 0% against 100%. Type a smaller one.")
    if effect > 1e4:
        raise UserError("The difference is thousands of times the SD. Check that both are in the same unit.")
    if not effect:
        raise UserError(
            "An effect of zero cannot be detected by a study of any size. Type the smallest effect that would matter."
        )
    return effect


def _smallest_effect(options: PowerOptions, study: Study) -> Plan:
    assert options.n is not None
    if study.power(options.n, 0) >= options.power:
        raise UserError("A test on so few cases reaches this power with no effect at all. Ask for more, such as 80%.")
    effect = study.effect_for(options.n, options.power)
    plan = None if effect is None else Plan(options, study, options.n, effect)
    if plan is None or (options.in_real_units and math.isnan(plan.real(plan.effect))):
        raise UserError(
            f"With so few cases, even the largest possible effect has less than {words.percent(options.power, 4)} "
            "power. Plan for more cases, or accept less power."
        )
    return plan

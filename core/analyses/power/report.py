"""A plan as a sentence for a proposal, its cautions and its tables."""

import math

from core import words
from core.analyses.power.options import OF_MEANS
from core.analyses.power.plan import Plan, share_beside
from core.data.column import with_unit
from core.results.findings import Findings
from core.results.notice import ChangeOptions, Notice, warning
from core.results.table import Heading, Table

_TEST_NAMES = {
    "two_sample": "two-sample t test",
    "paired": "paired t test",
    "one_sample": "one-sample t test",
    "anova": "one-way ANOVA",
    "correlation": "test of Pearson's correlation",
    "regression": "regression F test",
    "proportions": "test of two proportions (arcsine method)",
}
_USUAL_POWERS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_POWER = Heading("power", "Power", "The chance of a significant result, if the effect is of this size.", "loose")


def findings(plan: Plan) -> Findings:
    options, study = plan.options, plan.study
    sides = ("one-sided " if study.one_sided else "two-sided ") if options.has_sides else ""
    # Rounded down, so that a proposal never claims more than it has.
    digits = 3 if plan.power < 0.999 else 5
    power = "over 99.9%" if plan.power > 0.999 and options.find == "power" else _rounded_down(plan.power, digits)
    test = "Fisher's exact test" if study.rare else _TEST_NAMES[options.test]
    sentence = (
        f"A sample of {_cases(plan, plan.n)} gives {power} power to detect {_effect(plan)}, using a "
        f"{sides}{test} at the {words.percent(options.alpha, 4)} significance level."
    )
    if options.dropout:
        recruits = _cases(plan, plan.to_recruit)
        sentence += f" Allowing for {words.percent(options.dropout, 3)} dropout, {recruits} will be recruited."
    return Findings(
        sentences=(*_in_short(plan), sentence),
        context=tuple(_context(plan)),
        notices=tuple(_notices(plan)),
        tables=(_result(plan), _choices(plan)),
    )


def _in_short(plan: Plan) -> list[str]:
    """The answer for someone who does not yet know the words that a proposal needs."""
    chance = _rounded_down(plan.power, 2)
    if plan.options.find == "power":
        return [f"With {_cases(plan, plan.n)}, the chance of finding the planned effect (the power) is {chance}."]
    if plan.options.find == "effect":
        return [f"With {_cases(plan, plan.n)}, the least that you can expect to detect is {_effect(plan, short=True)}."]
    needed = _cases(plan, plan.to_recruit if plan.options.dropout else plan.n)
    needed += ", allowing for dropout" * bool(plan.options.dropout)
    return [f"You need {needed}. If the effect is as large as planned, the chance of finding it is then {chance}."]


def _rounded_down(share: float, digits: int) -> str:
    return words.percent(min(math.floor(share * 10**digits + 1e-6), 10**digits - 1) / 10**digits or share, digits)


def _cases(plan: Plan, n: int) -> str:
    groups = plan.study.groups
    if groups > 1:
        return f"{words.whole(n)} in each of {words.whole(groups)} groups ({words.whole(groups * n)} in all)"
    return f"{words.whole(n)} {'pairs' if plan.options.test == 'paired' else 'cases'}"


def _effect(plan: Plan, short: bool = False) -> str:
    options, size = plan.options, words.number(plan.effect)
    standardised = f"{options.measure} = {size}"
    if options.test == "correlation":
        return f"a correlation of {words.number(_signed(plan))}"
    if options.test == "regression":
        explained, predictors = words.percent(plan.real(plan.effect), 3), words.count(options.predictors, "predictor")
        return f"an R² of {explained} from {predictors} ({standardised})"
    if not options.in_real_units:
        return f"an effect of {standardised}"
    if options.test == "proportions":
        shares = [words.percent(share or 0, 3) for share in (options.share, plan.real(plan.effect))]
        return f"a difference between {shares[0]} and {shares[1]} ({standardised})"
    digits = 3 if options.find == "effect" else 8
    difference = with_unit(words.number(plan.real(plan.effect), digits), options.unit)
    if short:
        return f"a difference of {difference} ({standardised})"
    what = {
        "two_sample": "a difference of {} between the means, assuming a standard deviation of {} in each group",
        "paired": "a mean difference of {}, assuming that the differences have a standard deviation of {}",
        "one_sample": "a mean {} away from the test value, assuming a standard deviation of {}",
        "anova": "a gap of {} between the highest and lowest means, assuming a standard deviation of {} in each group",
    }[options.test]
    return f"{what.format(difference, with_unit(words.number(options.sd or 0, 8), options.unit))} ({standardised})"


def _signed(plan: Plan) -> float:
    options = plan.options
    typed = options.find != "effect" and not options.in_real_units and options.test not in ("anova", "regression")
    return math.copysign(plan.effect, options.effect or 1) if typed else plan.effect


def _context(plan: Plan) -> list[str]:
    options, lines = plan.options, []
    if options.find == "n":
        least = plan.n == plan.study.least_n_advised
        wanted = words.percent(options.power, 6)
        lines.append(
            f"Fewer might reach {wanted} power, but {words.whole(plan.n)} is the least that is advised for any effect."
            if least
            else f"One fewer in each group would fall short of {wanted} power."
            if plan.study.rare
            else f"That is the smallest sample with at least {wanted} power."
        )
    if options.find == "effect":
        lines.append("Smaller effects could still be real and matter, but would be missed more often.")
        if options.in_real_units and options.test == "proportions" and not (plan.study.one_sided or plan.study.rare):
            share = options.share or 0
            if not math.isnan(other := share_beside(share, -plan.effect if share <= 0.5 else plan.effect)):
                lines.append(f"In the other direction, the nearest detectable share is {words.percent(other, 3)}.")
    if options.in_real_units and options.test == "anova" and options.groups > 2:
        lines.append("The other means are taken to lie midway, which is the hardest case to detect.")
    if options.find != "effect":
        smaller = plan.study.power(plan.n, 0.75 * plan.effect)
        lines.append(f"If the true effect is a quarter smaller, the power is {_rounded_down(smaller, 2)}.")
    return lines


def _notices(plan: Plan) -> list[Notice]:
    options, notices = plan.options, []
    if plan.power < 0.7995:
        text = (
            f"A study like this would miss the effect {words.percent(1 - plan.power)} of the time, and the "
            "significant results that it did give would tend to overstate it. Most funders ask for 80% or 90% power."
        )
        remedy = ChangeOptions("Plan for 80%", {"power": 0.8, "find": "n" if options.find == "power" else options.find})
        notices.append(warning("low_power", "Low power", text, "by_n", (remedy,)))
    if options.test in OF_MEANS and plan.n < 10:
        text = "With so few cases the test relies on bell-shaped values, and the data will be too few to check that."
        notices.append(Notice(code="few_rows", level="note", title="Small sample", text=text))
    return notices


def _size_headings(plan: Plan) -> tuple[Heading, Heading]:
    return (
        Heading("n", plan.options.size_name, "How many are analysed, rounded up.", "count"),
        Heading("effect", plan.options.measure, "The effect, on its standardised scale.", "loose"),
    )


def _result(plan: Plan) -> Table:
    (n, effect), options = _size_headings(plan), plan.options
    columns = [(n, plan.n), (effect, _signed(plan)), (_POWER, plan.power)]
    if plan.study.groups > 1:
        columns.insert(1, (Heading("total", "In all", "Over all groups.", "count"), plan.n * plan.study.groups))
    if options.in_real_units:
        columns.insert(-1, (_real_heading(plan), plan.real(plan.effect)))
    if options.dropout:
        about = "In each group, so that enough are left after dropout."
        columns.append((Heading("recruit", "To recruit", about, "count"), plan.to_recruit))
    return Table.of("result", "The plan", "", [("design", "As planned")], columns, unfolded=True)


def _real_heading(plan: Plan) -> Heading:
    label = {"regression": "R²", "proportions": "Other share"}.get(plan.options.test, "Difference")
    return Heading("real_effect", label, "The effect in real units.", "loose")


def _choices(plan: Plan) -> Table:
    study, (n, effect) = plan.study, _size_headings(plan)
    powers = [power for power in _USUAL_POWERS if power > max(study.alpha, study.power(plan.n, 0))]
    effects = [study.effect_for(plan.n, power) for power in powers]
    if plan.options.in_real_units:
        effect, effects = _real_heading(plan), [None if each is None else plan.real(each) for each in effects]
    columns = [
        (
            Heading("n", n.label, "For the planned effect.", "count"),
            [study.n_for(plan.effect, p) for p in powers],
        ),
        (Heading(effect.key, effect.label, "With the planned sample.", "number"), effects),
    ]
    note = "Either the sample needed for the planned effect, or the effect detectable with the planned sample."
    rows = [(words.percent(power), words.percent(power)) for power in powers]
    return Table.of("choices", "For other levels of power", "Power", rows, columns, note=note, unfolded=True)

"""What a curve's fit says."""

from collections.abc import Callable

import numpy as np

from core import words
from core.analyses.curve.repeated import Gap, Repeated
from core.analyses.curve.study import WHOLE_CURVE, Curves
from core.arrays import Bools, Ints
from core.data.column import with_unit
from core.inference.curves.across import TESTS
from core.inference.curves.estimates import Estimate
from core.inference.curves.fit import FEW_CURVES
from core.inference.curves.ranking import CLOSE
from core.results.brevity import headed
from core.results.findings import Findings

_Writer = Callable[[float], str]
_SYMBOLS = ("ec50", "hill", "vmax", "km", "bmax", "kd", "tmax", "cmax")


def _name(curves: Curves, estimate: Estimate) -> str:
    """In the middle of a sentence."""
    label = curves.label(estimate.parameter)
    is_symbol = curves.shape.key == "formula" or estimate.parameter.key in _SYMBOLS
    return label if is_symbol else words.uncapitalised(label)


def _labels(curves: Curves) -> list[str]:
    """Of the groups. A number alone would be read as a result."""
    group = curves.options.group
    return [f"{group} " * bool(group and each[0].isdigit()) + each for each in curves.points.group_labels]


def _readable(curves: Curves, estimate: Estimate) -> tuple[Estimate, str, _Writer]:
    """In the unit that a sentence gives, with that unit's name and the one way to write its numbers."""
    if curves.x_unit.is_power and estimate.parameter.unit == "x":
        return estimate, curves.points.unit("x"), words.scientific
    return *curves.in_unit(estimate, curves.x_unit), words.number


def _amount(curves: Curves, estimate: Estimate, at: int | Ints) -> str:
    """Of several curves, the median."""
    estimate, unit, written = _readable(curves, estimate)
    return with_unit(written(float(np.median(estimate.value[at]))), unit)


def _interval(curves: Curves, estimate: Estimate, at: int, written: _Writer) -> str:
    low, high, level = estimate.low[at], estimate.high[at], words.percent(curves.options.confidence, 6)
    has_low, has_high = np.isfinite(low) and (low > 0 or not estimate.parameter.positive), np.isfinite(high)
    if has_low and has_high and high - low < abs(estimate.value[at]) / 10:
        return words.estimate_with_interval(estimate.value[at], low, high, curves.options.confidence)[1]
    ends = f"{written(low)} to {written(high)}" if has_high else f"{written(low)} or more"
    return f"{level} CI {ends if has_low else f'up to {written(high)}' if has_high else 'without limits'}"


def _told(curves: Curves, estimate: Estimate, at: int) -> str:
    estimate, unit, written = _readable(curves, estimate)
    value, low, high = estimate.value[at], estimate.low[at], estimate.high[at]
    shown = words.rounded_alike(value, low, high)[0] if high - low < abs(value) / 10 else written(value)
    return f"{with_unit(shown, unit)} ({_interval(curves, estimate, at, written)})"


def _single(curves: Curves, at: int) -> tuple[str, ...]:
    points = curves.points
    told = words.listing([f"{_name(curves, each)} {_told(curves, each, at)}" for each in curves.leads])
    fitted = f"{words.capitalised(curves.shape.noun)} fit of {points.outcome.noun} to {points.along.noun}"
    return headed(f"{fitted}{f', for {points.labels[at]}' * bool(points.labels[at])}: {told}.")


def _compared(curves: Curves) -> tuple[str, ...]:
    labels, said = _labels(curves), []
    for lead in curves.leads:
        name, test = _name(curves, lead), curves.test_of(lead.parameter)
        if np.ptp(lead.value) == 0:
            said.append(f"The shared {name} is {_told(curves, lead, 0)}.")
            continue
        shown = np.argsort(lead.value)[[0, -1]] if len(labels) > 2 else (1, 0)
        low, high = (f"{_amount(curves, lead, at)} for {labels[at]}" for at in shown)
        text = f"from {low} to {high}" if len(labels) > 2 else f"{low} and {high}"
        gap = next((each for each in curves.gaps if each.parameter is lead.parameter and len(labels) == 2), None)
        within = []
        if gap:
            gap, _, written = (gap, "", words.number) if gap.parameter.positive else _readable(curves, gap)
            text += f", a {'ratio' if gap.parameter.positive else 'difference'} of {written(gap.value[0])}"
            within.append(_interval(curves, gap, 0, written))
        if not test:
            said.append(f"The {name} is {text}.")
            continue
        verdict = "differs" if test.p < 1 - curves.options.confidence else "does not clearly differ"
        said.append(f"The {name} {verdict}: {text} ({'; '.join([*within, words.p_statement(test.p)])}).")
    if whole := curves.tests.get(WHOLE_CURVE):
        verdict = "differ" if whole.p < 1 - curves.options.confidence else "do not clearly differ"
        of_whole = f"Taken whole, the curves {verdict} ({words.p_statement(whole.p)})."
        first = curves.test_of(curves.leads[0].parameter)
        # Alone, a headline of no clear difference would hide that there is one.
        if first and whole.p < 1 - curves.options.confidence <= first.p:
            return (*headed(said[0], of_whole), *said[1:])
        said.append(of_whole)
    return tuple(said)


def _screen(curves: Curves) -> tuple[str, ...]:
    lead, fitted, total = curves.leads[0], np.flatnonzero(curves.fit.settled), curves.fit.curves
    order = fitted[np.argsort(lead.value[fitted])]
    low, high = (f"{_amount(curves, lead, at)} for {_labels(curves)[at]}" for at in order[[0, -1]])
    count = (
        f"all {words.whole(total)}" if len(fitted) == total else f"{words.whole(len(fitted))} of {words.whole(total)}"
    )
    middle = _amount(curves, lead, fitted)
    return (f"In {count} curves the {_name(curves, lead)} has a median of {middle}, and runs from {low} to {high}.",)


def _mean_of(runs: Repeated, lead: Estimate, at: int) -> str:
    """Such as “1.31 µM (95% CI 0.62 to 2.77; 3 runs)”."""
    mean = runs.means[lead.parameter.key]
    if np.isnan(mean.low[at]):
        return f"{_amount(runs.curves, mean, at)} ({words.count(runs.sizes[at], 'run')}, no interval)"
    return f"{_told(runs.curves, mean, at)[:-1]}; {words.count(runs.sizes[at], 'run')})"


def _gap_told(runs: Repeated, gap: Gap) -> str:
    curves, estimate, confidence = runs.curves, gap.estimate, runs.curves.options.confidence
    own, first, name = _labels(curves)[gap.comparison.group], _labels(curves)[0], _name(curves, estimate)
    value, low, high = estimate.value[0], estimate.low[0], estimate.high[0]
    is_clear, p = gap.p < 1 - confidence, words.p_statement(gap.p)
    if estimate.parameter.key == "ec50" and curves.shape.has_ec50:
        if value < 1:
            value, low, high = 1 / value, 1 / high, 1 / low
        else:
            own, first = first, own
        ratio, interval = words.ratio_with_interval(value, low, high, confidence)
        doubt = ", which is no clear difference" * (not is_clear)
        return f"By {name}, {own} is {ratio} times as potent as {first} ({interval}; {p}){doubt}."
    verdict = f"The {name} {'differs' if is_clear else 'does not clearly differ'}"
    if estimate.parameter.positive:
        ratio, interval = words.ratio_with_interval(value, low, high, confidence)
        return f"{verdict}: for {own} it is {ratio} times that for {first} ({interval}; {p})."
    return f"{verdict}: {own} minus {first} is {_told(curves, estimate, 0)[:-1]}; {p})."


def unparallel(runs: Repeated) -> str:
    hills = runs.gaps.get("hill", []) if runs.curves.shape.has_ec50 else []
    if not any(gap.p < 1 - runs.curves.options.confidence for gap in hills):
        return ""
    return "The slopes differ, so relative potency depends on the level of response."


def _across_runs(runs: Repeated) -> tuple[str, ...]:
    curves, labels, fitted, said = runs.curves, _labels(runs.curves), np.flatnonzero(runs.sizes), list[str]()
    for lead in curves.leads:
        shown = fitted[np.argsort(runs.means[lead.parameter.key].value[fitted])]
        told = [
            _mean_of(runs, lead, at) + f" for {labels[at]}" * bool(labels[at])
            for at in (shown[[0, -1]] if len(shown) > 2 else shown)
        ]
        text = f"runs from {told[0]} to {told[1]}" if len(shown) > 2 else f"is {words.listing(told)}"
        mean = f"The {'geometric ' * lead.parameter.positive}mean {_name(curves, lead)} {text}."
        gaps = [_gap_told(runs, gap) for gap in runs.gaps.get(lead.parameter.key, [])]
        said += [*gaps, mean] if len(labels) == 2 else [mean, *gaps]
    doubts = []
    if (failed := ~curves.fit.settled).any():
        doubts.append(f"Left out for want of a fit: {named(curves, failed)}.")
    if runs.loose.any():
        doubts.append(
            f"Counted, though its {_name(curves, curves.leads[0])} is not pinned down: {named(curves, runs.loose)}."
        )
    return headed(said[0], *doubts, *said[1:], unparallel(runs))


def named(curves: Curves, which: Bools) -> str:
    return words.listing([curves.points.labels[at] for at in np.flatnonzero(which)])


def how_compared(runs: Repeated) -> str:
    labels, by_test = _labels(runs.curves), dict[str, list[str]]()
    for each in runs.comparisons:
        pairs = f" on the {len(each.own)} runs that hold both" * (each.test == "paired")
        by_test.setdefault(TESTS[each.test] + pairs, []).append(labels[each.group])
    how = "; ".join(
        f"{words.listing(names)} {'were' if names[1:] else 'was'} compared with {labels[0]} by {test}"
        for test, names in by_test.items()
    )
    return how and how + ", with Holm's adjustment of p-values" * (len(runs.comparisons) > 1) + "."


def _about_runs(runs: Repeated) -> list[str]:
    said = [
        f"Each {words.quoted(runs.curves.options.runs or '')} has its own curve, and counts once.",
        how_compared(runs),
    ]
    if len(runs.labels) > FEW_CURVES:
        return [*said, f"More than {FEW_CURVES} groups are not compared."]
    return [*said, "A comparison needs two fitted runs of each group." * (len(runs.comparisons) < len(runs.labels) - 1)]


def why_not(curves: Curves, at: int) -> str:
    fit = curves.fit
    if fit.too_few[at]:
        return f"there are too few points, or values of {curves.points.along.noun}, for its parameters"
    if np.broadcast_to(fit.unweighable, fit.curves)[at]:
        return "these weights need a curve that stays above zero"
    if not np.isfinite(fit.rss[at]):
        return "the formula has no value at some X"
    loose = [each.label for each, adrift in zip(curves.shape.parameters, fit.adrift[:, at], strict=True) if adrift]
    return f"the data do not pin down {words.listing(loose)}" if loose else "it shares parameters with one that fails"


def findings_of(curves: Curves, runs: Repeated | None) -> Findings:
    fit, shape, points = curves.fit, curves.shape, curves.points
    if not fit.settled.any():
        return Findings(sentences=(f"This curve cannot be fitted: {why_not(curves, 0)}.",))
    if runs:
        said = _across_runs(runs)
    elif curves.is_screen:
        said = _screen(curves)
    elif fit.curves > 1 and fit.settled.all():
        said = _compared(curves)
    else:
        said = tuple(each for at in np.flatnonzero(fit.settled) for each in _single(curves, int(at)))
    half = curves.label(curves.estimates["ec50"].parameter) if shape.has_ec50 else ""
    meaning = shape.meaning.format(x=points.along.noun, y=points.outcome.noun, ec50=half)
    context = [
        *(_about_runs(runs) if runs else ()),
        meaning,
        "An IC50 is the EC50 of a response that falls." * (shape.has_ec50 and curves.falls),
    ]
    if curves.options.shape is None:
        others = sum(
            each.aicc < curves.ranking[0].aicc + CLOSE and each.fit.shape is not shape for each in curves.ranking
        )
        rivals = f"; {words.count(others, 'other fits', 'others fit')} about as well" * bool(others)
        context.append(f"The shape, {shape.noun}, was chosen from the data{rivals}.")
    elif fit.curves > 1:
        context.append(f"The shape fitted is {shape.noun}.")
    cited = "tests", WHOLE_CURVE
    if runs and len(runs.labels) == 2:
        cited = "differences", f"{runs.labels[1]}|{curves.leads[0].parameter.key}"
    return Findings(sentences=said, context=tuple(filter(None, context)), cited=cited)

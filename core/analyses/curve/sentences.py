"""What a curve's fit says."""

from collections.abc import Callable, Mapping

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


def _with_plateaus(curves: Curves, first: str, found: Mapping[str, Estimate], ps: Mapping[str, float]) -> list[str]:
    """
    The headline, and `first` after it if that has had to give way. Alone, a higher IC50 would be read as the weaker
    effect, though its curve may go much further.
    """
    keys = [
        key
        for key, p in ps.items()
        if key in found and found[key].parameter.plateau and p < 1 - curves.options.confidence
    ]
    if not (keys and curves.shape.has_ec50):
        return [first]
    labels, half = _labels(curves), curves.label(found["ec50"].parameter)

    def ends(key: str) -> str:
        each = found[key]
        low, high = (
            f"{_amount(curves, each, int(at))} for {labels[at]}"
            for at in (np.nanargmin(each.value), np.nanargmax(each.value))
        )
        return f"from {low} to {high}" if np.isfinite(each.value).sum() > 2 else f"{low} and {high}"

    names = {key: found[key].parameter.label for key in keys}
    told = "; ".join(f"{name} is {ends(key)} ({words.p_statement(ps[key])})" for key, name in names.items())
    whole = f"The plateaus differ, so the {half}s mark different effects: {told}."
    brief = "; ".join(f"{name} differs: {ends(key)}" for key, name in names.items())
    for each in (whole, f"The {half}s mark different effects, as {brief}."):
        if len(said := headed(first, each)) == 1:
            return list(said)
    return [headed(whole, f"The {half} is {ends('ec50')}.")[0], first]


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
    alone, ps = said[0], {key: test.p for key, test in curves.tests.items()}
    said[:1] = _with_plateaus(curves, alone, curves.estimates, ps)
    if whole := curves.tests.get(WHOLE_CURVE):
        verdict = "differ" if whole.p < 1 - curves.options.confidence else "do not clearly differ"
        of_whole = f"Taken whole, the curves {verdict} ({words.p_statement(whole.p)})."
        first = curves.test_of(curves.leads[0].parameter)
        # Alone, a headline of no clear difference would hide that there is one.
        if first and said[0] == alone and whole.p < 1 - curves.options.confidence <= first.p:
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
    ps = {key: min(gap.p for gap in gaps) for key, gaps in runs.gaps.items()}
    said[:1] = _with_plateaus(curves, said[0], runs.means, ps)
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


def about_controls(curves: Curves) -> str:
    points, controls = curves.points, curves.points.controls
    if not (used := controls.host >= 0).any():
        return ""
    frequencies = points.data.frequencies
    n = used.sum() if frequencies is None else frequencies[controls.rows[used]].sum()
    names = words.listing([controls.labels[at] for at in np.unique(controls.group[used])])
    said = f"{names} ({words.count(n, 'measurement')} at zero {points.along.noun}) served as the"
    if not curves.anchor:
        return f"{said} control{' of each run' * bool(curves.options.runs)}."
    within = " within each run" * bool(curves.options.runs and not curves.fit.is_joint)
    shared = f"their response at zero ({curves.anchor.label})"
    return f"{said} common control, counted once: the curves shared {shared}{within}."


def controls_left_out(curves: Curves) -> str:
    controls = curves.points.controls
    if not (out := controls.host < 0).any():
        return ""
    names = words.listing([controls.labels[at] for at in np.unique(controls.group[out])])
    why = "these curves could not be given one fitted response at zero"
    if not out.all() or (curves.options.runs and controls.run.max() < 0):
        why = "no curve was fitted in the same run"
    return f"The fit leaves out {words.count(len(np.unique(controls.rows[out])), 'row')} of {names}, since {why}."


def why_not(curves: Curves, at: int) -> str:
    fit = curves.fit
    if fit.too_few[at]:
        return f"there are too few points, or values of {curves.points.along.noun}, for its parameters"
    if np.broadcast_to(fit.unweighable, fit.curves)[at]:
        return "these weights need a curve that stays above zero"
    if not np.isfinite(fit.rss[at]):
        return "the formula has no value at some X"
    loose = [each.label for each, adrift in zip(curves.shape.parameters, fit.adrift[:, at], strict=True) if adrift]
    if fit.is_joint and fit.too_few.any():
        return f"it shares parameters with {named(curves, fit.too_few)}, where there are too few points"
    return f"the data do not pin down {words.listing(loose)}" if loose else "it shares parameters with one that fails"


def findings_of(curves: Curves, runs: Repeated | None) -> Findings:
    fit, shape, points = curves.fit, curves.shape, curves.points
    if not fit.settled.any():
        at = int(fit.too_few.argmax())
        which = f"The curve for {points.labels[at]}" if fit.curves > 1 and fit.too_few[at] else "This curve"
        return Findings(sentences=(f"{which} cannot be fitted: {why_not(curves, at)}.",))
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
        about_controls(curves),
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

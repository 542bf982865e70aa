"""One comparison made for each of several outcomes, and given as one table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import msgspec
import numpy as np

from core import words
from core.analysis import Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.errors import UserError
from core.inference.group_tests import wording
from core.inference.group_tests.layout import is_long
from core.inference.means.comparisons import ADJUSTED_P
from core.inference.means.script import R_ADJUSTMENTS
from core.inference.methods import adjusted_by
from core.inference.regression.tables import interval_columns
from core.options.fields import NUMBERS, ChoiceField, ColumnsField
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.scripting.code import listed, string
from core.scripting.script import Script
from core.stats.adjust import ADJUSTMENTS, adjusted
from core.stats.significance.proportions import Estimate
from core.task import Task

MOST_OUTCOMES, _MOST_SHOWN = 1000, 30
_PYTHON_ADJUSTMENTS = {"bh": "fdr_bh", "by": "fdr_by"}

MoreOutcomes = Annotated[
    tuple[str, ...],
    ColumnsField(
        "More outcomes",
        "Makes the same comparison for each of these too, and gives one table.",
        NUMBERS,
        fewest=0,
        applies=lambda options: is_long(options) and options.outcome is not None,
    ),
]
Adjust = Annotated[
    str,
    ChoiceField(
        "Adjust p-values",
        "Allows for testing several outcomes at once.",
        {"none": "No"} | ADJUSTMENTS,
        applies=lambda options: len(outcomes_of(options)) > 1,
    ),
]


@dataclass(frozen=True)
class Outcome:
    """One outcome's result, and its line of the table."""

    result: Result
    test: str
    p: float
    cells: dict[Heading, float]
    # On a scale that all outcomes share.
    measure: str
    effect: Estimate


def group_cells(group: str, n: float, mean: float, sd: float) -> dict[Heading, float]:
    return {
        Heading(f"n|{group}", f"n ({group})", "How many the group has.", "count"): int(n),
        Heading(f"mean|{group}", f"Mean ({group})", f"The average for {group}.", "loose"): mean,
        Heading(f"sd|{group}", f"SD ({group})", f"The standard deviation for {group}.", "loose"): sd,
    }


def outcomes_of(options: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys([options.outcome, *options.more_outcomes])) if options.outcome else ()


def _each(options: Any) -> dict[str, Any]:
    return {name: msgspec.structs.replace(options, outcome=name, more_outcomes=()) for name in outcomes_of(options)}


def for_outcomes(run: Callable[[Any, Context], Outcome], options: Any, context: Context) -> Result:
    each = _each(options)
    if len(each) < 2:
        return run(options, context).result
    if len(each) > MOST_OUTCOMES:
        raise UserError(f"Up to {words.whole(MOST_OUTCOMES)} outcomes can be compared at once. Remove some.")
    found = {
        name: run(own, replace(context, task=context.task.share(place, len(each))))
        for place, (name, own) in enumerate(each.items())
    }
    names, outcomes = list(found), list(found.values())
    p, effects = np.array([one.p for one in outcomes]), np.array([one.effect for one in outcomes]).T
    is_adjusted, measure = options.adjust != "none", outcomes[0].measure
    final, order = adjusted(p, options.adjust) if is_adjusted else p, np.argsort(-np.abs(effects[0]), kind="stable")
    how = f"{words.listing(list(dict.fromkeys(one.test for one in outcomes)), 'or')}, {adjusted_by(options.adjust)}"
    headings = dict.fromkeys(heading for one in outcomes for heading in one.cells)
    filled = [(heading, [one.cells.get(heading) for one in outcomes]) for heading in headings]
    columns: list[tuple[Heading, Any]] = [
        *(column for column in filled if "|" not in column[0].key),
        (wording.P, p),
        *[(ADJUSTED_P, final)] * is_adjusted,
        (
            Heading("effect", measure, "The size of the effect, on a scale that all outcomes share.", "ratio"),
            effects[0],
        ),
        *interval_columns(effects[1], effects[2], options.confidence, "effect_ci", style="ratio"),
        *(column for column in filled if "|" in column[0].key),
    ]
    note = f"The p-values are from {how}. The intervals are for each outcome alone."
    table = Table.of(
        "outcomes", "Outcomes", "Outcome", zip(names, names, strict=True), columns, note=note, unfolded=True
    )
    clear = [names[i] for i in order if final[i] < 1 - options.confidence]
    lead, count = (clear or [names[order[0]]])[0], words.whole(len(names))
    headline = f"None of the {count} outcomes shows a clear difference"
    if clear:
        verb = "shows" if len(clear) == 1 else "show"
        headline = f"Of {count} outcomes, {words.whole(len(clear))} {verb} a clear difference"
    headline += f" by {options.group}" * bool(options.group)
    headline += f"{', largest first' * (len(clear) > 1)}: {words.listing(clear, most=3)}." if clear else "."
    largest = wording.with_interval(measure, found[lead].effect, options.confidence)
    own_p = "adjusted " * is_adjusted + words.p_statement(final[names.index(lead)])
    findings = Findings(
        sentences=wording.answer(
            headline, f"The largest{' clear' * bool(clear)} effect is for {lead} ({largest}; {own_p})."
        ),
        context=(f"The p-values are from {how}.",),
        detail=("Each outcome taken alone:", *(found[names[i]].result.findings.headline for i in order[:_MOST_SHOWN])),
        advice=("With several tests, one may look clear by chance. “Adjust p-values” allows for that.",)
        * (not is_adjusted),
        notices=tuple(_notices(found)),
        tables=(table,),
    )
    plots = [
        replace(offer, key=f"{offer.key}:{name}", title=f"{name}: {offer.title}", panel=offer.panel + 1)
        for name in sorted(found, key=lambda name: name != lead)
        for offer in found[name].result.plots
    ]
    forest = partial(_forest, [names[i] for i in order], effects[:, order], measure, options.confidence)
    return Result(findings, (PlotOffer("outcomes", "Effect on each outcome", forest), *plots))


def _notices(found: dict[str, Outcome]) -> Iterator[Notice]:
    """One for each check: the gravest, which names the other outcomes that have it."""
    gravity = ["warning", "borderline", "note", "not_checked", "passed"]
    by_code: dict[str, dict[str, Notice]] = {}
    for name, outcome in found.items():
        for notice in outcome.result.findings.notices:
            by_code.setdefault(notice.code, {})[name] = notice
    for notices in by_code.values():
        name, worst = min(notices.items(), key=lambda each: gravity.index(each[1].level))
        others = [other for other, notice in notices.items() if notice.is_raised and other != name]
        placed = worst.between(f"For {name}: ", f" It also concerns {words.listing(others)}." * bool(others))
        alike = len(notices) == len(found) and len({notice.text for notice in notices.values()}) == 1
        yield msgspec.structs.replace(worst if alike else placed, plot=worst.plot and f"{worst.plot}:{name}")


def _forest(names: Sequence[str], effects: Any, measure: str, confidence: float, task: Task) -> PlotSpec:
    middle, low, high = effects[:, :_MOST_SHOWN]
    layers = Rule(0, upright=True), Intervals(np.arange(len(middle), dtype=float), middle, low, high, lying=True)
    caption = f"With {words.percent(confidence, 6)} confidence intervals, each for its outcome alone."
    caption += f" Only the {_MOST_SHOWN} largest are shown." * (len(names) > _MOST_SHOWN)
    return PlotSpec(Axis(measure), Axis("", tuple(names[:_MOST_SHOWN]), inverted=True), layers, caption=caption)


def script_for_outcomes(script: Callable[[Any, Context], Script], options: Any, context: Context) -> Script:
    """Each outcome's lines leave its main test in `test`."""
    each = _each(options)
    if len(each) < 2:
        return script(options, context)
    lines = Script(("p <- c()",), ("p = []",))
    for name, own in each.items():
        lines += Script((f"print({string(name)})",), (f"print({string(name)})",)) + script(own, context)
        lines += Script(("p <- c(p, test$p.value)",), ("p.append(test.pvalue)",))
    method = R_ADJUSTMENTS.get(options.adjust, options.adjust)
    lines += Script(
        (f'data.frame(p, p_adjusted = p.adjust(p, "{method}"), row.names = c({listed(each)}))',),
        (f'print(pd.DataFrame({{"p": p, "p_adjusted": {python_adjusted("p", options.adjust)}}}, [{listed(each)}]))',),
    )
    if context.data.sampling_weights is not None:
        return replace(lines, python=script(next(iter(each.values())), context).python)
    return lines


def python_adjusted(p: str, method: str) -> str:
    return (
        p if method == "none" else f'sm.stats.multipletests({p}, method="{_PYTHON_ADJUSTMENTS.get(method, method)}")[1]'
    )


def outcomes_in_words(given: Settings) -> str:
    return words.long_listing(dict.fromkeys([given["outcome"], *(given["more_outcomes"] or ())]))


def of_adjustment(given: Settings) -> list[str]:
    return [f"Across the outcomes, p-values were {adjusted_by(key)}."] if (key := given["adjust"]) else []

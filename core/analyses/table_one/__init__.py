"""Table 1: who was studied, group by group."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from core import words
from core.analyses.table_one import tables
from core.analyses.table_one.options import TableOneOptions
from core.analyses.table_one.script import script
from core.analyses.table_one.traits import Trait, traits_of
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.dataset import Dataset
from core.inference.group_tests.wording import answer, based_on
from core.plots.bars import ranking_plot
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice, pack_ids
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.task import Task

_BALANCED, _MOST_DRAWN = 0.1, 30


def run(options: TableOneOptions, context: Context) -> Result:
    data, task = context.data, context.task
    traits, groups, rows = traits_of(options, data)
    sizes = np.bincount(groups.codes, None if data.frequencies is None else data.frequencies[rows.used]) * 1.0
    noun, tests = data[options.group].noun if options.group else "", []
    for done, trait in enumerate(task.each(traits)):
        _ = trait.difference
        tests += [trait.test(context.seed, task.share(done, len(traits)))] if options.tests and len(sizes) > 1 else []
    names = [label if label[:1].isalpha() else f"{noun} {label}" for label in groups.labels]
    names = [f"{noun}: {name}" if name.casefold() in ("yes", "no", "true", "false") else name for name in names]
    ranked = sorted((each for each in traits if not np.isnan(each.difference)), key=lambda each: -each.difference)
    blanks = {tables.title_of(each): sizes.sum() - each.sizes.sum() for each in traits}
    covered = f"The table describes {based_on(data, sizes.sum())} by {words.count(len(traits), 'column')}."
    lacking = "No value is missing."
    if (most := max(blanks.values())) > 0:
        lacking = f"The most missing is {max(blanks, key=blanks.__getitem__)}, for {words.percent(most / sizes.sum())}."
    plots = [
        PlotOffer("blanks", "Missing values", partial(_blanks_plot, blanks, sizes.sum()), int(bool(ranked)))
    ] * bool(most)
    plots = [PlotOffer("balance", "Standardised differences", partial(_balance_plot, ranked))] * bool(ranked) + plots
    findings = Findings(
        sentences=_differences(ranked, noun) if ranked else answer(covered, lacking),
        context=(covered, lacking) * bool(ranked),
        detail=(
            "A number is shown by its median if its skewness is beyond ±1, and is counted if it has up to five values. "
            "“More options” can choose otherwise.",
        ),
        notices=(*_strays(traits, data), *rows.notices),
        tables=(tables.printed(traits, names, sizes, tests, options), tables.in_full(traits, groups.labels)),
    )
    return Result(findings, tuple(plots))


def _strays(traits: Sequence[Trait], data: Dataset) -> list[Notice]:
    if not (found := [each for each in traits if len(each.stray_rows)]):
        return []
    told = [
        f"{each.column.noun} is {each.column.spoken(each.column.values[each.stray_rows[0]])} in "
        f"{data.name_rows(each.stray_rows[:1])}"
        for each in found
    ]
    rows = np.unique(np.concatenate([each.stray_rows for each in found]))
    notice = Notice(
        code="outlier",
        level="borderline",
        title="Extreme values",
        text=f"{words.listing(told)}, far from all the rest.",
        advice="Check for a typing slip, or a code for a blank.",
        packed_row_ids=pack_ids(data.row_ids[rows]),
    )
    return [notice]


def _differences(ranked: Sequence[Trait], noun: str) -> tuple[str, ...]:
    first, apart = ranked[0], sum(each.difference > _BALANCED for each in ranked)
    size = f"standardised difference {words.fixed(first.difference, 2)}" if first.difference < np.inf else "no overlap"
    told = f"Of the {words.count(len(ranked), 'characteristic')}, "
    told += "all" if apart == len(ranked) else words.whole(apart) if apart else "none"
    rest = f"{told} {'differ' if apart > 1 else 'differs'} by more than {words.number(_BALANCED)} standard deviations."
    most = " most" * (len(ranked) > 1)
    return answer(f"The groups of {noun} differ{most} in {tables.title_of(first)} ({size}).", rest * bool(most))


def _balance_plot(ranked: Sequence[Trait], task: Task) -> PlotSpec:
    """Love's plot."""
    drawn = ranked[:_MOST_DRAWN]
    sizes = np.array([each.difference if each.difference < np.inf else np.nan for each in drawn])
    marks = Intervals(np.arange(float(len(drawn))), sizes, np.nan * sizes, np.nan * sizes, lying=True)
    caption = (
        f"Under {words.number(_BALANCED)} is usually taken for balance. Small groups differ by more through chance."
    )
    caption += f" Only the {len(drawn)} largest are shown." * (len(drawn) < len(ranked))
    x = Axis("Absolute standardised difference", limits=(0, 1.08 * float(np.fmax.reduce(sizes, initial=2 * _BALANCED))))
    y = Axis("", tuple(map(tables.title_of, drawn)), inverted=True)
    return PlotSpec(x, y, (Rule(_BALANCED, upright=True), marks), caption=caption)


def _blanks_plot(blanks: dict[str, float], total: float, task: Task) -> PlotSpec:
    names = sorted((name for name in blanks if blanks[name]), key=blanks.__getitem__)[-_MOST_DRAWN:]
    return ranking_plot(Axis("Missing (%)"), names, np.array([100 * blanks[name] / total for name in names]))


def methods(given: Settings) -> Iterator[str]:
    given.skip("columns", "total")
    yield (
        f"Characteristics were described{''.join(given.said(group=' by {}'))} as n (%) for categories, and for "
        "numbers as mean (SD) or, where the skewness was beyond ±1, as median and quartiles."
    )
    yield from given.said(
        means="Means were chosen for {}.", medians="Medians were chosen for {}.", counts="Counts were chosen for {}."
    )
    if given["differences"]:
        yield "Balance is given as absolute standardised differences, by Yang and Dalton's method for categories."
    if given["tests"]:
        yield (
            "Means were compared by Welch's test, medians by a rank test, and counts by Pearson's chi-square test or, "
            "where an expected count was under 5, Fisher's exact test."
        )


ANALYSIS = Analysis(
    key="table_one",
    question="Describe who was studied",
    method="Table 1",
    other_names="table one, baseline characteristics, demographics, standardised mean differences, SMD, balance",
    family="Describe and explore",
    place=35,
    options=TableOneOptions,
    run=run,
    title=lambda options: f"Characteristics by {options.group}" if options.group else "Characteristics of the sample",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "z", "group"], "group": "arm", "tests": True},
)

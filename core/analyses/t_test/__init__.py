"""t tests: one sample, paired, and two groups, each with its rank test."""

import dataclasses
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from core import words
from core.analyses.t_test.checks import checks
from core.analyses.t_test.options import TTestOptions
from core.analyses.t_test.plots import offers
from core.analyses.t_test.report import Report
from core.analyses.t_test.samples import samples_of
from core.analyses.t_test.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.errors import UserError
from core.inference.group_tests.layout import laid_out
from core.inference.group_tests.margin import Judged, of_margin
from core.inference.group_tests.outcomes import (
    Outcome,
    for_outcomes,
    of_adjustment,
    outcomes_in_words,
    outcomes_of,
    script_for_outcomes,
)
from core.inference.group_tests.tally import is_design_based
from core.inference.methods import sides


def _one(options: TTestOptions, context: Context) -> Outcome:
    options, data, _ = laid_out(options, context.data)
    samples = samples_of(options, data)
    context.task.progress(0.2)
    report = Report.of(samples, options)
    context.task.progress(0.7)
    (notices, assumptions), found = checks(report, context.seed), report.findings()
    found = replace(found, notices=(*notices, *samples.rows.notices), tables=(*found.tables, *assumptions))
    found = found.citing("tests", "rank" if report.by_rank else next(iter(report.tests)))
    name, p = (report.rank_name, report.rank.p) if report.by_rank else (report.name, report.leading.p)
    result, name = Result(found, offers(report)), f"{name} tests"
    if options.claim != "difference":
        judged = _against_margin(report)
        result, name, p = judged.leading(result), "t tests against the margin", judged.p
    if options.claim == "difference" and not samples.column.clock:
        tables = (*found.tables, report.for_paper(p))
        result = Result(replace(found, tables=tables), result.plots)
    return Outcome(result, name, p, report.cells(), "Cohen's d", report.d)


def _against_margin(report: Report) -> Judged:
    samples, test = report.samples, report.leading
    if report.options.more_outcomes:
        raise UserError("A margin belongs to one outcome. Remove the further outcomes, and test each by itself.")
    test = dataclasses.replace(test, estimate=test.estimate - test.null, null=0, alternative="two_sided")
    what = f"{samples.noun} ({' − '.join(each.name for each in samples.tested)})" if samples.group else samples.noun
    return Judged.of(
        report.options,
        lambda level: (test.estimate, *test.interval(level)),
        lambda bound, side: dataclasses.replace(test, null=bound, alternative=side).p,
        what + f" from {words.exact(report.options.null_value)}" * bool(report.options.null_value),
        samples.column.noun_and_unit[1],
    )


def title(options: TTestOptions) -> str:
    if not (outcome := words.named_or_counted(outcomes_of(options), "outcomes")):
        return " against ".join(options.group_columns[:2]) or "t test"
    if options.group:
        return f"{outcome} by {options.group}"
    return f"{outcome} − {options.paired_with}" if options.paired_with else f"Mean of {outcome}"


def methods(given: Settings) -> Iterator[str]:
    outcome, tails, ranks = outcomes_in_words(given), sides(given), "Wilcoxon signed-rank"
    sampled = is_design_based(given)
    welch = f"by a {tails} Welch's t test, which does not assume equal variances."
    if sampled:
        welch = f"by a {tails} design-based t test."
    if given["group_columns"]:
        ranks = "Mann-Whitney"
        yield f"The means of {given.text('group_columns')} were compared, as separate groups, {welch}"
    elif given["group"]:
        first, second, ranks = given["first"], given["second"], "Mann-Whitney"
        named = " and ".join(words.quoted(level) for level in (first, second) if level)
        yield f"Mean {outcome} was compared between two groups of {given['group']}{f' ({named})' * bool(named)} {welch}"
    elif given["paired_with"]:
        yield f"The measurements of {outcome} were compared with {given['paired_with']} by a {tails} paired t test."
    else:
        yield f"Mean {outcome} was compared with {given.text('null_value')} by a {tails} one-sample t test."
    if not sampled and (given["by_rank"] or given.reports("tests")):
        yield f"The {ranks} test was used as {'the main test' if given['by_rank'] else 'a check'}."
    yield from of_margin(given, "the t test's")
    yield from of_adjustment(given)


ANALYSIS = Analysis(
    key="t_test",
    question="Compare one or two averages",
    method="Welch, Student or paired t test",
    other_names=(
        "t test, paired t test, before and after, pre post, two groups, independent samples, one sample, "
        "Mann-Whitney, Wilcoxon, Cohen's d, nonparametric, equivalence, TOST, non-inferiority"
    ),
    family="Compare groups",
    place=10,
    options=TTestOptions,
    run=partial(for_outcomes, _one),
    title=title,
    script=partial(script_for_outcomes, script),
    methods=methods,
    sample={"outcome": "y", "group": "arm"},
    weights=("frequency", "sampling"),
)

"""t tests: one sample, paired, and two groups, each with its rank test."""

from collections.abc import Iterator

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
from core.inference.methods import sides
from core.results.findings import Findings


def run(options: TTestOptions, context: Context) -> Result:
    samples = samples_of(options, context.data)
    context.task.progress(0.2)
    report = Report.of(samples, options)
    context.task.progress(0.7)
    notices, assumptions = checks(report, context.seed)
    findings = Findings(
        sentences=report.sentences(),
        context=report.context(),
        notices=(*notices, *samples.rows.notices),
        tables=(*report.tables(), assumptions),
    )
    return Result(findings, offers(report))


def title(options: TTestOptions) -> str:
    if options.outcome and options.group:
        return f"{options.outcome} by {options.group}"
    if options.outcome and options.paired_with:
        return f"{options.outcome} − {options.paired_with}"
    return f"Mean of {options.outcome}" if options.outcome else "t test"


def methods(given: Settings) -> Iterator[str]:
    outcome, tails, ranks = given["outcome"], sides(given), "Wilcoxon signed-rank"
    if given["group"]:
        first, second, ranks = given["first"], given["second"], "Mann-Whitney"
        named = " and ".join(words.quoted(level) for level in (first, second) if level)
        groups = f"two groups of {given['group']}" + f" ({named})" * bool(named)
        yield (
            f"Mean {outcome} was compared between {groups} by a {tails} Welch's t test, which does not assume equal "
            "variances."
        )
    elif given["paired_with"]:
        yield f"The measurements {outcome} and {given['paired_with']} were compared by a {tails} paired t test."
    else:
        yield f"Mean {outcome} was compared with {given.text('null_value')} by a {tails} one-sample t test."
    yield f"The {ranks} test was used as {'the main test' if given['by_rank'] else 'a check'}."


ANALYSIS = Analysis(
    key="t_test",
    question="Compare one or two averages",
    method="Welch, Student or paired t test",
    other_names=(
        "t test, paired t test, before and after, pre post, two groups, independent samples, one sample, "
        "Mann-Whitney, Wilcoxon, Cohen's d, nonparametric"
    ),
    family="Compare groups",
    place=10,
    options=TTestOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    sample={"outcome": "y", "group": "arm"},
)

"""One-way ANOVA: Welch's leads, with Fisher's and Kruskal-Wallis beside it."""

from functools import partial

from core import words
from core.analyses.one_way.checks import checks
from core.analyses.one_way.options import OneWayOptions
from core.analyses.one_way.ranks import rank_sentence
from core.analyses.one_way.sample import Sample
from core.analyses.one_way.tables import effect_table, rank_table, size_columns, tests_table
from core.analysis import Analysis, Context, Script
from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.design.rows import complete_rows
from core.errors import UserError
from core.means.adjusted import MOST_MEANS
from core.means.comparisons import compare
from core.means.groups import Factor, Groups
from core.means.report import can_compare, means_report
from core.means.scale import Scale
from core.means.shares import told_share
from core.plots.groups import box_plot
from core.plots.shown import Shown
from core.report.code import r_name, string
from core.results.result import Findings, PlotOffer, Result


def run(options: OneWayOptions, context: Context) -> Result:
    outcome, group, data, task = options.outcome, options.group, context.data, context.task
    assert outcome is not None and group is not None
    if outcome == group:
        raise UserError(f"{words.quoted(outcome)} cannot be both the outcome and the groups. Take it out of one.")
    data = data.with_column(converted(data[group], Kind.CATEGORY))
    rows = complete_rows(data, [outcome, group])
    sample = Sample.of(data, rows.used, outcome, group)
    if len(sample.levels) > MOST_MEANS:
        raise UserError(
            f"{words.quoted(group)} has {len(sample.levels):,} levels, and the limit is {MOST_MEANS:,}. Merge some."
        )
    task.progress(0.2)
    pooled, moments = options.equal_spread or bool(sample.without_spread), sample.moments
    factor = Factor(group, data[group].noun, sample.levels)
    groups = Groups((factor,), moments.mean_errors(pooled), Scale(data[outcome]), options.confidence)
    pairs = None
    if can_compare(groups):
        method = "Tukey" if pooled else "Games-Howell"
        pairs = compare(groups, partial(moments.differences, pooled=pooled), "tukey", task, exact_name=method)
    shown = Shown(data, rows.used, rows.excluded)
    report = means_report(groups, pairs, shown, options.marks, [], counts=size_columns(sample))
    effect, tests = effect_table(sample, options.confidence), tests_table(sample)
    task.progress(0.8)
    name, test = ("Fisher's", moments.fisher()) if pooled else ("Welch's", moments.welch())
    share = told_share(effect, effect.row_keys[0], options.confidence, f"{name} test, {words.p_statement(test.p)}")
    findings = Findings(
        sentences=(*([rank_sentence(sample, options.confidence)] if options.by_rank else []), *report.sentences),
        context=(f"Of the variation in {groups.scale.noun}, {factor.noun} accounts for {share}.",),
        notices=(*checks(sample, pooled, options.by_rank, context.seed), *rows.notices),
        tables=(*report.tables, tests, effect, *([rank_table(sample, pairs)] if pairs else [])),
    )
    return Result(
        findings, (*report.plots, PlotOffer("box", "Box plot", lambda _: box_plot(shown, outcome, group), panel=1))
    )


def script(options: OneWayOptions, data: Dataset) -> Script:
    outcome, group, equal = options.outcome or "", options.group or "", options.equal_spread
    formula = f"{r_name(outcome)} ~ factor({r_name(group)})"
    return Script(
        r=(
            f"oneway.test({formula}, data = data, var.equal = {str(equal).upper()})",
            f"kruskal.test({formula}, data = data)",
            f"car::leveneTest({formula}, data = data)",
        ),
        python=(
            "from scipy import stats",
            f"used = data.dropna(subset=[{string(outcome)}, {string(group)}])",
            f"groups = [part for _, part in used.groupby({string(group)}, observed=True)[{string(outcome)}]]",
            f"print(stats.f_oneway(*groups, equal_var={equal}))",
            f"print(stats.tukey_hsd(*groups, equal_var={equal}))",
            "print(stats.kruskal(*groups))",
            "print(stats.levene(*groups))",
        ),
    )


ANALYSIS = Analysis(
    key="one_way",
    question="Compare the averages of several groups",
    method="one-way ANOVA",
    family="Compare groups",
    place=20,
    options=OneWayOptions,
    run=run,
    title=lambda options: (
        f"{options.outcome} by {options.group}" if options.outcome and options.group else "One-way ANOVA"
    ),
    script=script,
    sample={"outcome": "y", "group": "group", "marks": "brackets"},
)

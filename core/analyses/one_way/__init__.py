"""One-way ANOVA: Welch's leads, with Fisher's and Kruskal-Wallis beside it."""

from collections.abc import Iterator
from functools import partial

from core import words
from core.analyses.one_way.checks import checks
from core.analyses.one_way.options import OneWayOptions
from core.analyses.one_way.ranks import rank_sentence
from core.analyses.one_way.sample import Sample
from core.analyses.one_way.tables import effect_table, rank_table, size_columns, tests_table
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.design.rows import Rows, complete_rows
from core.errors import UserError
from core.inference.means.adjusted import MOST_MEANS
from core.inference.means.comparisons import compare
from core.inference.means.groups import Factor, Groups
from core.inference.means.report import can_compare, means_report
from core.inference.means.shares import told_share
from core.models.scale import Scale
from core.plots.groups import box_plot
from core.plots.shown import Shown
from core.results.findings import Findings, PlotOffer
from core.scripting.code import string
from core.scripting.script import Script


def _sample(options: OneWayOptions, data: Dataset) -> tuple[Sample, Rows]:
    outcome, group = options.outcome, options.group
    assert outcome is not None and group is not None
    if outcome == group:
        raise UserError(f"{words.quoted(outcome)} cannot be both the outcome and the groups. Take it out of one.")
    data = data.with_column(converted(data[group], Kind.CATEGORY))
    rows = complete_rows(data, [outcome, group])
    return Sample.of(data, rows.used, outcome, group), rows


def _is_pooled(options: OneWayOptions, sample: Sample) -> bool:
    return options.equal_spread or bool(sample.without_spread)


def run(options: OneWayOptions, context: Context) -> Result:
    (sample, rows), task = _sample(options, context.data), context.task
    outcome, group, data = sample.outcome.name, sample.group.name, sample.data
    if len(sample.levels) > MOST_MEANS:
        raise UserError(
            f"{words.quoted(group)} has {words.whole(len(sample.levels))} levels, and the limit is "
            f"{words.whole(MOST_MEANS)}. Merge some."
        )
    task.progress(0.2)
    pooled, moments = _is_pooled(options, sample), sample.moments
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


def script(options: OneWayOptions, context: Context) -> Script:
    outcome, group, level = string(options.outcome or ""), string(options.group or ""), options.confidence
    equal = _is_pooled(options, _sample(options, context.data)[0])
    games_howell = (
        "# Games and Howell's comparisons, which base R lacks",
        "squared_se <- variances / n",
        "do.call(rbind, combn(levels(group), 2, simplify = FALSE, function(pair) {",
        "  gap <- means[[pair[1]]] - means[[pair[2]]]",
        "  se <- sqrt(sum(squared_se[pair]))",
        "  df <- se^4 / sum(squared_se[pair]^2 / (n[pair] - 1))",
        "  p <- ptukey(sqrt(2) * abs(gap) / se, nlevels(group), df, lower.tail = FALSE)",
        f"  reach <- qtukey({level}, nlevels(group), df) * se / sqrt(2)",
        "  data.frame(first = pair[1], second = pair[2], diff = gap, lwr = gap - reach, upr = gap + reach, p_adj = p)",
        "}))",
    )
    tukey = ("# R takes the earlier level from the later.", f"TukeyHSD(aov(y ~ group), conf.level = {level})")
    return Script(
        r=(
            f"used <- na.omit(data[c({outcome}, {group})])",
            "y <- used[[1]]",
            "group <- factor(used[[2]])",
            "n <- c(table(group))",
            "means <- tapply(y, group, mean)",
            "variances <- tapply(y, group, var)",
            "cbind(n, mean = means, sd = sqrt(variances))",
            f"oneway.test(y ~ group, var.equal = {str(equal).upper()})",
            *(tukey if equal else games_howell),
            "kruskal.test(y ~ group)",
            "car::leveneTest(y ~ group)",
        ),
        python=(
            "from scipy import stats",
            f"grouped = data.dropna(subset=[{outcome}]).groupby({group}, observed=True)[{outcome}]",
            'print(grouped.agg(["count", "mean", "std"]))',
            "groups = [values for _, values in grouped]",
            f"print(stats.f_oneway(*groups, equal_var={equal}))",
            f"pairs = stats.tukey_hsd(*groups, equal_var={equal})",
            f"ends, names = pairs.confidence_interval({level}), pd.Index(grouped.size().index.tolist())",
            'found = {"diff": pairs.statistic, "low": ends.low, "high": ends.high, "p_adj": pairs.pvalue}',
            "first, second = np.triu_indices(len(groups), 1)",
            "found = {name: each[first, second] for name, each in found.items()}",
            "print(pd.DataFrame(found, [names[first], names[second]]))",
            "print(stats.kruskal(*groups))",
            "print(stats.levene(*groups))",
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    # A group with no spread forces the classical test.
    if given["equal_spread"] or any(notice.code == "no_spread" for notice in given.result.findings.notices):
        test, pairs = "a one-way analysis of variance, assuming equal variances", "Tukey's method"
    else:
        test, pairs = "Welch's analysis of variance, which does not assume equal variances", "the Games-Howell method"
    yield f"Mean {given['outcome']} was compared across the levels of {given['group']} by {test}."
    yield f"Pairs of groups were compared by {pairs}."
    yield from given.said(by_rank="The Kruskal-Wallis test, with Dunn's comparisons, was used as the main test.")


ANALYSIS = Analysis(
    key="one_way",
    question="Compare the averages of several groups",
    method="one-way ANOVA",
    other_names="ANOVA, analysis of variance, Kruskal-Wallis, Tukey, post hoc, Games-Howell, Levene, nonparametric",
    family="Compare groups",
    place=20,
    options=OneWayOptions,
    run=run,
    title=lambda options: (
        f"{options.outcome} by {options.group}" if options.outcome and options.group else "One-way ANOVA"
    ),
    script=script,
    methods=methods,
    sample={"outcome": "y", "group": "group", "marks": "brackets"},
)

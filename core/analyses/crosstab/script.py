"""The lines of R and of Python that make the same table and tests."""

from core.analyses.crosstab.counts import counts_of
from core.analyses.crosstab.options import CrosstabOptions
from core.analysis import Context
from core.inference.group_tests.code import level_literals, python_levels, r_factor, survey_script
from core.inference.group_tests.margin import level_of
from core.inference.group_tests.tally import python_cases, r_weights
from core.scripting.code import listed, string
from core.scripting.script import Script
from core.stats.significance.chi_square import is_sparse


def script(options: CrosstabOptions, context: Context) -> Script:
    data = context.data
    counts = counts_of(options, data)
    down, across, two_by_two = counts.down, counts.across, counts.observed.shape == (2, 2)
    if counts.survey:
        return survey_script(
            data,
            f"design <- known(c({listed([down.name, across.name])}))",
            f"design$variables$.rows <- factor(design$variables[[{string(down.name)}]])",
            f"design$variables$.columns <- factor(design$variables[[{string(across.name)}]])",
            "svytable(~.rows + .columns, design)",
            "svychisq(~.rows + .columns, design)",
        )
    r = [
        f"rows <- {r_factor(down, counts.row_names)}",
        f"columns <- {r_factor(across, counts.column_names)}",
        f"counts <- xtabs({r_weights(options.count)} ~ rows + columns)",
        "addmargins(counts)",
    ]
    order = (
        f"index=[{level_literals(down, *counts.row_names)}], columns=[{level_literals(across, *counts.column_names)}]"
    )
    python = [
        *python_cases([down.name, across.name], options.count),
        f'counts = pd.crosstab({python_levels(down)}, {python_levels(across)}, weights, aggfunc="sum")',
        f"counts = counts.reindex({order}).fillna(0).astype(int)",
        "print(counts)",
    ]
    if options.claim != "difference":
        r.append("# Base R lacks Newcombe's interval, which is made of these two of Wilson's.")
        sides = "rbind(rowSums(counts), colSums(counts))" if options.paired else "counts"
        level = f"{level_of(options.claim, options.confidence):.10g}"
        r.append(
            f"apply({sides}, 1, function(n) prop.test(n[2], sum(n), correct = FALSE, conf.level = {level})$conf.int)"
        )
        if not options.paired:
            python += [
                "from statsmodels.stats.proportion import confint_proportions_2indep as interval",
                "events, sizes = counts.iloc[:, 1].to_numpy(), counts.sum(axis=1).to_numpy()",
                f'low, high = interval(events[1], sizes[1], events[0], sizes[0], "newcomb", alpha=1 - {level})',
                'print(f"low = {100 * low}, high = {100 * high}")',
            ]
    if options.strata and not options.paired:
        r += [
            f"strata <- interaction(data[c({listed(options.strata)})], drop = TRUE)",
            f"each <- xtabs({r_weights(options.count)} ~ rows + columns + strata)",
            "each <- each[, , apply(each, 3, sum) > 1, drop = FALSE]",
            f"test <- mantelhaen.test(each, correct = FALSE, conf.level = {options.confidence})",
            "c(estimate = test$estimate[[1]], low = test$conf.int[1], high = test$conf.int[2], p = test$p.value)",
        ]
        return Script(tuple(r), ("# The R script gives the Mantel-Haenszel test.",))
    if options.paired:
        r.append("mcnemar.test(counts, correct = FALSE)")
        python += [
            "from statsmodels.stats.contingency_tables import SquareTable",
            "print(SquareTable(counts.to_numpy(), shift_zeros=False).symmetry())",
        ]
        if two_by_two:
            r.append("binom.test(c(counts[1, 2], counts[2, 1]))")
            python.append("print(stats.binomtest(counts.iloc[0, 1], counts.iloc[0, 1] + counts.iloc[1, 0]))")
        return Script(tuple(r), tuple(python))
    r.append("chisq.test(counts, correct = FALSE)")
    python.append("print(stats.chi2_contingency(counts, correction=False))")
    if two_by_two:
        r.append(f"fisher.test(counts, conf.level = {options.confidence})")
        python.append("print(stats.fisher_exact(counts))")
    elif is_sparse(counts.expected):
        r += ["set.seed(1)  # A table too large for the exact test is simulated, and the last digits then vary."]
        r.append(
            "tryCatch(fisher.test(counts), error = function(e) fisher.test(counts, simulate.p.value = TRUE, B = 1e5))"
        )
        python.append(
            "# For a table larger than 2 by 2, SciPy only simulates Fisher's test. The R script has the exact one."
        )
        python.append("print(stats.fisher_exact(counts, method=stats.MonteCarloMethod(100_000, rng=1)).pvalue)")
    return Script(tuple(r), tuple(python))

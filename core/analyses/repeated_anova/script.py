"""The lines of R and of Python that make the same tests."""

from core.analyses.repeated_anova.model import Tested, models_of
from core.analyses.repeated_anova.options import RepeatedOptions
from core.analyses.repeated_anova.sample import Sample, sample_of
from core.analysis import Context
from core.data.column import Column
from core.inference.means.script import R_ADJUSTMENTS
from core.inference.regression.formula import stand_in_names
from core.models.correlated import CorrelatedFit
from core.scripting.code import listed, number, r_name, string, wrapped
from core.scripting.script import Script
from core.scripting.values import column_of

_OWN = ("y", "subject", "cell")


def script(options: RepeatedOptions, context: Context) -> Script:
    sample = sample_of(options, context.data)
    model, anova = models_of(sample, options, context.task)
    columns = (*sample.within, *sample.between, *sample.covariates)
    # A space keeps a column that is called y from being taken for ours.
    plain = stand_in_names([*_OWN, *(f" {name}" for name in columns)])
    names = {name: plain[f" {name}"] for name in columns}
    lines = _long(sample, options, names)
    if isinstance(model.fit, CorrelatedFit):
        lines += _mixed(model, options, names)
    if anova:
        lines += Script(
            (
                "# The subjects with no gaps",
                'wide <- na.omit(tapply(long$y, long[c("subject", "cell")], mean))',
            ),
            ('wide = long.pivot_table("y", "subject", within, observed=True).dropna()',),
        )
        lines += Script((), ()) if sample.answers else _anova(sample, options, names, anova.fit is model.fit)
        lines += _ranks(sample) if sample.has_one_factor else Script((), ())
    return lines


def _scores(column: Column, answers: tuple[str, ...]) -> tuple[str, str]:
    r, python = column_of(column.name)
    if not column.levels:
        return r, python
    scores = [answers.index(level) for level in column.levels] if answers else column.scores
    own, levels = wrapped(map(number, scores)), listed(column.levels)
    return f"c({own})[match({r}, c({levels}))]", f"{python}.map(dict(zip([{levels}], [{own}]))).astype(float)"


def _long(sample: Sample, options: RepeatedOptions, names: dict[str, str]) -> Script:
    """Makes `long`, with a row for each subject and occasion."""
    data, stacked = sample.data, sample.data.stacked
    scores = [_scores(data.source[name], sample.answers) for name in stacked or [options.outcome or ""]]
    r = {"y": f"c({wrapped(each[0] for each in scores)})"}
    python = {"y": f"np.concatenate([{wrapped(each[1] for each in scores)}])"}
    for name, own in ({"": "subject"} | names).items():
        if stacked and not name:
            r[own], python[own] = "factor(seq_len(nrow(data)))", f"np.tile(np.arange(len(data)), {len(stacked)})"
        elif stacked and name in sample.within:
            cells, levels = (
                wrapped(string(data[name].cell(row)) for row in range(len(stacked))),
                listed(data[name].levels),
            )
            r[own] = f"factor(rep(c({cells}), each = nrow(data)), c({levels}))"
            python[own] = f"pd.Categorical(np.repeat([{cells}], len(data)), [{levels}])"
        else:
            values = column_of(name or options.subject or "")
            r[own] = values[0] if name in sample.amounts else f"factor({values[0]})"
            python[own] = f"np.tile({values[1]}, {len(stacked)})" if stacked else f"{values[1]}.array"
    within, between = (listed(names[name] for name in own) for own in (sample.within, sample.between))
    return Script(
        (
            "long <- droplevels(na.omit(data.frame(",
            *(f"  {r_name(name)} = {values}," for name, values in r.items()),
            "  check.names = FALSE)))",
            f"within <- c({within})",
            "long$cell <- as.integer(interaction(long[within], lex.order = TRUE))",
            "long$y <- ave(long$y, long$subject, long$cell)",
            'long <- long[!duplicated(long[c("subject", "cell")]), ]',
        ),
        (
            "long = pd.DataFrame({",
            *(f"    {string(name)}: {values}," for name, values in python.items()),
            "}).dropna()",
            f"within = [{within}]",
            f'print(long.groupby([{between}] + within, observed=True)["y"].agg(["count", "mean", "std"]))',
        ),
    )


def _terms(sample: Sample, names: dict[str, str]) -> tuple[str, str]:
    """Between subjects, and within."""
    within, between = (" * ".join(r_name(names[name]) for name in own) for own in (sample.within, sample.between))
    return " + ".join(filter(None, [between, *(r_name(names[name]) for name in sample.covariates)])) or "1", within


def _means(sample: Sample, options: RepeatedOptions, names: dict[str, str], more: str) -> tuple[str, ...]:
    factors = [names[name] for name in (*sample.within, *sample.between)]
    adjust = R_ADJUSTMENTS.get(options.adjust, options.adjust)
    return (
        f"(means <- emmeans::emmeans(model, c({listed(factors)}), {more}, level = {options.confidence}))",
        f'summary(pairs(means, simple = "each", adjust = "{adjust}"), infer = TRUE, level = {options.confidence})'
        if len(factors) > 1
        else f'summary(pairs(means, adjust = "{adjust}"), infer = TRUE, level = {options.confidence})',
    )


def _mixed(model: Tested, options: RepeatedOptions, names: dict[str, str]) -> Script:
    between, within = _terms(model.sample, names)
    formula = f"y ~ {f'({between}) * ' * (between != '1')}{within}, long"
    fit = f"nlme::lme({formula}, ~ 1 | subject, nlme::corAR1(form = ~ cell | subject),"
    if model.is_unstructured:
        fit = f"nlme::gls({formula}, nlme::corSymm(form = ~ cell | subject), nlme::varIdent(form = ~ 1 | cell),"
    df = "satterthwaite" if model.is_unstructured else "containment"
    return Script(
        (
            "long <- long[order(long$subject, long$cell), ]",
            f"model <- {fit}",
            '  control = list(opt = "nlminb", maxIter = 500, msMaxIter = 500))',
            "# emmeans finds the df in a rougher way, and leaves Wald's F unscaled, so its p-values differ.",
            *_means(model.sample, options, names, f'data = long, mode = "{df}"'),
            "emmeans::joint_tests(means)",
        ),
        ("# statsmodels has no correlated errors within subjects: the R script gives the mixed model.",),
    )


def _anova(sample: Sample, options: RepeatedOptions, names: dict[str, str], leads: bool) -> Script:
    between, within = _terms(sample, names)
    r = ["people <- droplevels(long[match(rownames(wide), long$subject), setdiff(names(long), within)])"]
    for name in sample.amounts:
        r.append(f"people${r_name(names[name])} <- c(scale(people${r_name(names[name])}, scale = FALSE))")
    factors = (name for name in (*sample.between, *sample.covariates) if name not in sample.amounts)
    summed = ", ".join(f'{r_name(names[name])} = "contr.sum"' for name in factors)
    r += [
        "cells <- long[match(colnames(wide), long$cell), within, drop = FALSE]",
        f"model <- lm(wide ~ {between}, people{f', contrasts = list({summed})' * bool(summed)})",
        f"summary(car::Anova(model, idata = cells, idesign = ~ {within}, type = 3), multivariate = FALSE)",
    ]
    r += _means(sample, options, names, "mult.levs = rev(lapply(cells, levels))") * leads
    python = ["# statsmodels has no corrections, groups or comparisons for repeated measures: the R script gives them."]
    if not sample.between_terms:
        python += [
            "from statsmodels.stats.anova import AnovaRM",
            'whole = long[long["subject"].isin(wide.index)].astype(dict.fromkeys(["subject", *within], str))',
            'print(AnovaRM(whole, "y", "subject", within, aggregate_func="mean").fit().anova_table)',
        ]
    return Script(tuple(r), tuple(python))


def _ranks(sample: Sample) -> Script:
    python = ("from scipy import stats", "print(stats.friedmanchisquare(*wide.to_numpy().T))")
    lines = Script(("friedman.test(wide)",), python * (sample.values.shape[1] > 2))
    return Script.saying("For two answers, Friedman's test is Cochran's Q.") + lines if sample.answers else lines

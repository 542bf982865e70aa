"""The lines of R and of Python that fit each of the models, and compare the same made-up rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.analyses.ratios.blocks import Block
from core.analyses.ratios.counts import Counts
from core.analyses.ratios.study import RatiosOptions, Study
from core.analyses.ratios.subgroups import Subgroups
from core.analysis import Context
from core.design.design import Design
from core.inference.effects.comparisons import Comparison
from core.inference.model_scripts import fitting_of, on_own_rows
from core.inference.regression.formula import ModelCode, r_stand_in
from core.options.terms import Terms
from core.scripting.code import indented, listed, number, string, wrapped
from core.scripting.script import Fitting, Script
from core.scripting.values import r_column

_OWN_LEVELS = "new <- rbind(data[1, names(new), drop = FALSE], new)[-1, , drop = FALSE]  # Takes on the levels."


def script(options: RatiosOptions, context: Context) -> Script:
    study = Study.of(options, context)
    data, lines = on_own_rows(study.fit, context.data)
    own = study.model.result(context.task).in_force or study.model.options
    # Effects are the same whatever the coding.
    own = own.changed(coding="treatment") if hasattr(own, "coding") else own

    def fitting(terms: Terms, groups: Subgroups | None = None) -> Fitting:
        table = data.with_column(groups.design.data[groups.name]) if groups and groups.cuts is not None else data
        terms = tuple(term for term in terms if term not in [(name,) for name in getattr(own, "strata", ())])
        return fitting_of(replace(study.model, options=own.changed(terms=terms)), replace(context, data=table))

    design, whole = study.fit.design, fitting(study.fit.design.terms)
    if design.serial:
        whole = replace(whole, python="")
        lines += Script((), ("# The R script gives these with Newey-West errors.",))
    lines += Script(("every <- data",), ("every = data",)) + whole.lines + whole.where_fitted(_compare(study, whole))
    for block in study.blocks:
        lines += whole.where_fitted(_compared(study, design, block, block.comparisons, "adjusted", "model"))
    if study.subgroups:
        lead, line = study.blocks[study.lead[0]], study.lead[1]
        lines += whole.where_fitted(_compared(study, design, lead, [lead.comparisons[line]], "within", "model"))
    for risks in study.risks:
        lines += _risks(study, risks.block, whole)
    for block in study.blocks if study.crude else ():
        alone = fitting(block.crude_terms)
        later = Script((f"alone <- {alone.r}",), (f"alone = {alone.python}",))
        lines += whole.where_fitted(
            alone.where_fitted(later + _compared(study, design, block, block.comparisons, "crude", "alone"))
        )
    for each in study.subgroups:
        within = fitting(each.design.terms, each)
        lines += Script.saying(f"Within subgroups of {each.column.name}") + _grouping(each) + within.lines
        later = _compared(study, each.design, each.block, each.comparisons, "within", "model")
        lines += whole.where_fitted(within.where_fitted(later))
    if study.risks:
        lines += Script((), ("# The R script also gives the standardised risks.",))
    if study.fit.random_effects:
        lines += Script.saying("Intervals here take the degrees of freedom as infinite, and so may differ a little.")
    return lines


def _compare(study: Study, fitting: Fitting) -> Script:
    weighing, scale, tail = fitting.weighing(0), study.scale, number((1 + study.confidence) / 2)
    # The degrees of freedom that are left if no coefficient is estimated.
    df, has_df = study.fit.equations[0].coefficients.df, not study.fit.random_effects
    total = number(df + study.fit.equations[0].coefficients.kept[1:].sum()) if has_df and np.isfinite(df) else ""
    errors = 'sandwich::vcovHC(model, "HC3")' if getattr(study.model.options, "robust", False) else "vcov(model)"
    errors = "sandwich::NeweyWest(model)" if study.fit.design.serial else errors
    r, python = ("{}", "{}")
    if scale.ratio:
        r, python = (
            f"{exp}({f'{number(scale.log_base)} * ' * (scale.log_base != 1)}{{}})" for exp in ("exp", "np.exp")
        )
    r_df = f'{total} - sum(names(b) != "(Intercept)")' if total else "Inf"
    python_df = f"{total} + 1 - len(b)" if total else "np.inf"
    return Script.saying("Each effect is the difference in the linear predictor between two rows of `new`.") + Script(
        (
            "compare <- function(model, new, name) {",
            f"  {_OWN_LEVELS}",
            f"  x <- {fitting.model_matrix}",
            "  rows <- x[c(FALSE, TRUE), , drop = FALSE] - x[c(TRUE, FALSE), , drop = FALSE]",
            "  w <- rows[1, ]",
            "  names(w) <- colnames(x)",
            "  covariance <- as.matrix(errors(model))",
            *indented(weighing.r, 2),
            "  known <- names(b)[!is.na(b)]",
            "  rows <- rows[, known, drop = FALSE]",
            "  estimate <- c(rows %*% b[known])",
            "  covariance <- rows %*% covariance[known, known] %*% t(rows)",
            f"  se <- sqrt(diag(covariance)); df <- {r_df}",
            f"  ends <- {r.format(f'estimate + outer(qt({tail}, df) * se, c(0, -1, 1))')}",
            "  found <- cbind(ends, 2 * pt(-abs(estimate / se), df))",
            '  dimnames(found) <- list(NULL, paste0(name, c("", "_ci_low", "_ci_high", "_p")))',
            "  print(found)",
            '  if (name == "within" && length(estimate) > 1) {',
            "    apart <- diff(diag(length(estimate)))",
            "    f <- c(t(apart %*% estimate) %*% solve(apart %*% covariance %*% t(apart), apart %*% estimate))",
            "    print(c(interaction_p = pf(f / nrow(apart), nrow(apart), df, lower.tail = FALSE)))",
            "  }",
            "}",
            f"errors <- function(model) {errors}",
        ),
        (
            "import patsy",
            "from scipy import stats",
            "def compare(model, new, name):",
            "    new = new.astype(frame.dtypes[new.columns])",
            f'    x = np.asarray(patsy.dmatrix(model.model.formula.split("~")[1], new)){fitting.python_columns}',
            "    rows = x[1::2] - x[::2]",
            "    w = rows[0]",
            *indented(weighing.python, 4),
            "    estimate = rows @ b",
            "    covariance = rows @ np.asarray(model.cov_params())[: len(w), : len(w)] @ rows.T",
            f"    se, df = np.sqrt(np.diag(covariance)), {python_df}",
            f"    ends = {python.format(f'estimate + np.outer([0, -1, 1], stats.t.ppf({tail}, df) * se)')}",
            "    found = [*ends, 2 * stats.t.sf(abs(estimate / se), df)]",
            '    print(pd.DataFrame(found, [name + end for end in ("", "_ci_low", "_ci_high", "_p")]).T)',
            '    if name == "within" and len(estimate) > 1:',
            "        apart = np.diff(np.eye(len(estimate)), axis=0)",
            "        f = apart @ estimate @ np.linalg.solve(apart @ covariance @ apart.T, apart @ estimate)",
            '        print("interaction_p:", stats.f.sf(f / len(apart), len(apart), min(df, 1e9)))',
        ),
    )


def _compared(
    study: Study, design: Design, block: Block, comparisons: Sequence[Comparison], name: str, model: str
) -> Script:
    given = {key: np.repeat([each.at[key] for each in comparisons], 2) for key in comparisons[0].at}
    given[block.variable.name] = np.ravel([(each.start, each.end) for each in comparisons])
    count, exposure = 2 * len(comparisons), study.fit.exposure
    code = ModelCode(design, list(filter(None, [getattr(study.model.options, "outcome", None), exposure])))
    new = code.new_rows(design.typical_frame(count, given), count, {exposure: ["1"] * count} if exposure else {})
    call = (f"compare({model}, new, {string(name)})",)
    return Script.saying(f"{block.title}: {name}") + new + Script(call, call)


def _grouping(groups: Subgroups) -> Script:
    lines = Script(("data <- every",), ("data = every.copy()",))
    if groups.cuts is None:
        return lines
    cuts, name = wrapped(map(number, groups.cuts[:-1])), groups.column.name
    levels = listed(groups.design.data[groups.name].levels)
    return lines + Script(
        (f"{r_column(groups.name)} <- cut({r_column(name)}, c(-Inf, {cuts}, Inf), c({levels}))",),
        (f"data[{string(groups.name)}] = pd.cut(data[{string(name)}], [-np.inf, {cuts}, np.inf], labels=[{levels}])",),
    )


def _risks(study: Study, block: Block, fitting: Fitting) -> Script:
    column, design = r_column(r_stand_in(block.variable.name), "new"), study.fit.design
    values, given = wrapped(map(number, block.values)), "value"
    if block.variable.is_category:
        values = listed(block.variable.column.levels[int(code)] for code in block.values)
    elif block.is_straight and block.variable.basis:
        values, given = "1, 2", f"{column} * value"
    elif block.is_straight:
        values, given = f"0, {number(round(block.values[1] - block.values[0], 12))}", f"{column} + value"
    is_plain = np.all(Counts.of(study.fit).cases == 1) and design.multiplicities is None
    df = study.fit.equations[0].coefficients.df
    reach = f"qt({number((1 + study.confidence) / 2)}, {number(df) if np.isfinite(df) else 'Inf'})"
    return Script(
        (
            *Script.saying(f"{block.title}: standardised risks, with intervals by the delta method").r,
            f"w <- {'rep(1, nrow(data))' if is_plain else 'weights(model, type = ' + string('prior') + ')'}",
            "b <- na.omit(coef(model))",
            f"found <- sapply(c({values}), function(value) {{",
            f"  new <- data; {column}[] <- {given}",
            f"  x <- {fitting.model_matrix}[, names(b), drop = FALSE]",
            "  linear <- c(x %*% b)",
            "  c(sum(w * family(model)$linkinv(linear)), colSums(w * family(model)$mu.eta(linear) * x)) / sum(w)",
            "})",
            "against_first <- function(value, slopes, name) {",
            "  slopes <- slopes[, -1, drop = FALSE] - slopes[, 1]",
            "  se <- sqrt(colSums(slopes * errors(model)[names(b), names(b)] %*% slopes))",
            f"  ends <- value[-1] - value[1] + outer({reach} * se, c(0, -1, 1))",
            '  `colnames<-`(ends, paste0(name, c("", "_ci_low", "_ci_high")))',
            "}",
            "cbind(risk = 100 * found[1, ])",
            '100 * against_first(found[1, ], found[-1, ], "risk_difference")',
            'exp(against_first(log(found[1, ]), t(t(found[-1, ]) / found[1, ]), "risk_ratio"))',
        ),
        (),
    )

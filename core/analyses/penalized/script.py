"""The lines of R and of Python that fit the same model."""

from dataclasses import replace

import numpy as np

from core.analyses.penalized.options import RESAMPLES, PenalizedOptions
from core.analyses.penalized.study import Learner, Study
from core.analysis import Context, analysis_named
from core.arrays import Ints
from core.data.column import Kind
from core.design.wide import WideDesign, design_for
from core.inference.validation.script import predictors, python_fit, with_folds
from core.scripting.code import number, string
from core.scripting.script import Script, Tuned
from core.task import Task

_MOST_DRAWS = 5_000_000
_RESPONSES = {
    "gaussian": ("{}", "{}"),
    "binomial": ("plogis({})", "1 / (1 + np.exp(-({})))"),
    "poisson": ("exp({})", "np.exp({})"),
}


def script(options: PenalizedOptions, context: Context) -> Script:
    lines, result = tuned(options, context).lines, analysis_named("penalized").run(options, context)
    study = result.keeps_alive
    assert isinstance(study, Study)
    if options.penalty is not None:
        lines += Script((f"penalty <- {number(options.penalty)}",), (f"penalty = {number(options.penalty)}",))
    else:
        lines += _choosing(options, options.family_for(context.data[options.outcome or ""]), study)
    lines += Script(
        ("cbind(estimate = fit(x, y, penalty))",), ('print(pd.DataFrame({"estimate": fit(x, y, penalty)}, names))',)
    )
    counted = any(heading.key == "stays" for heading in result.findings.table("coefficients").headings)
    return lines + _staying(study, options.resamples or RESAMPLES) if counted else lines


def _staying(study: Study, resamples: int) -> Script:
    design, units, draws = study.resampling(resamples)
    if study.learner.is_tall(design) or resamples * len(units) > _MOST_DRAWS:
        return Script.saying(
            "With so many rows, the resamples behind how often each column stays are not repeated here."
        )
    return Script.saying("How often each column stays. `draws` has how often each resample drew each row.") + Script(
        (
            "stays <- apply(matrix(draws, nrow(x)), 2, function(times) {",
            "  drawn <- rep(seq_len(nrow(x)), times)",
            "  fit(x[drawn, ], y[drawn], penalty)[-1] != 0",
            "})",
            "cbind(stays = 100 * rowMeans(stays))",
        ),
        (
            "resamples = draws.reshape(-1, len(y))",
            "stays = [fit(x.repeat(times, axis=0), y.repeat(times), penalty)[1:] != 0 for times in resamples]",
            'print(pd.DataFrame({"stays": 100 * np.mean(stays, axis=0)}, names[1:]))',
        ),
        {"draws": np.concatenate([draw[units] for draw in draws])},
    )


def tuned(options: PenalizedOptions, context: Context) -> Tuned:
    outcome = context.data[options.outcome or ""]
    design, family = design_for(context.data, [outcome.name], options)[0], options.family_for(outcome)
    lines = predictors(design, [outcome.name], options.keep_together)
    learner = Learner.of(options, design, context.seed)
    if outcome.kind is Kind.CATEGORY:
        event = string(options.event or outcome.levels[outcome.values[design.rows].max()])
        lines += Script((f"y <- as.numeric(y == {event})",), (f"y = (y == {event}).astype(float)",))

    def penalty(rows: Ints, task: Task) -> float:
        if options.penalty is not None:
            return options.penalty
        return Study.of(learner, replace(design, rows=rows), task).penalty(options)

    fits = Script(_r_fit(options, family, design.width == 2), _python_fit(options, family))
    if learner.factors is not None:
        r = (
            "fit <- function(x, y, penalty) {",
            "  sds <- sqrt(colMeans(scale(x, scale = FALSE)^2))",
            "  z <- scale(x, scale = sds)",
            "  slopes <- drop(solve(crossprod(z) + diag(penalty * factors, ncol(z)), crossprod(z, y))) / sds",
            '  c("(Intercept)" = mean(y) - sum(colMeans(x) * slopes), slopes)',
            "}",
        )
        solved = "level, slopes = y.mean(), np.linalg.solve(z.T @ z + np.diag(penalty * multiples), z.T @ y)"
        fits = Script(
            r,
            (python_fit("penalty", solved),),
            {"factors": learner.factors, "multiples": learner.factors[_as_patsy_orders(design)]},
        )
    return Tuned(lines + fits, penalty, _RESPONSES[family])


def _as_patsy_orders(design: WideDesign) -> Ints:
    """It gathers terms by the numbers in them, those with none first, and then by how many columns they cross."""
    numbers = {term: sorted(name for name in term if not design.variables[name].is_category) for term in design.terms}
    kinds = [[], *numbers.values()]
    return design.columns_of(sorted(design.terms, key=lambda term: (kinds.index(numbers[term]), len(set(term))))) - 1


def _glmnet(options: PenalizedOptions, family: str, penalty: str) -> str:
    return f'x, y, family = "{family}", alpha = {number(options.lasso_share)}, lambda = {penalty}, thresh = 1e-14'


def _r_fit(options: PenalizedOptions, family: str, one_column: bool) -> tuple[str, ...]:
    if (options.method, family) == ("ridge", "gaussian") and one_column:
        return (
            "fit <- function(x, y, penalty) {  # MASS::lm.ridge needs two columns.",
            "  slope <- drop(cov(x, y) / var(x)) / (1 + penalty / length(y))",
            "  c(intercept = mean(y) - slope * mean(x), slope = slope)",
            "}",
        )
    if (options.method, family) == ("ridge", "gaussian"):
        return (
            "fit <- function(x, y, penalty) {",
            '  setNames(coef(MASS::lm.ridge(y ~ x, lambda = penalty)), c("(Intercept)", colnames(x)))',
            "}",
        )
    given = _glmnet(options, family, "penalty / nrow(x)" if options.method == "ridge" else "penalty")
    return (
        *["x <- cbind(x, 0)  # glmnet needs two columns."] * one_column,
        "fit <- function(x, y, penalty) {",
        f"  coef(glmnet::glmnet({given}))[, 1]",
        "}",
    )


def _python_fit(options: PenalizedOptions, family: str) -> tuple[str, ...]:
    share, ridge = number(options.lasso_share), options.method == "ridge"
    strength = "penalty / len(y)" if ridge else "penalty"
    found = "level, slopes = model.intercept_, model.coef_"
    if family == "poisson" and options.lasso_share:
        body = [
            "mean = np.full(len(y), y.mean())",
            "for _ in range(50):  # Reweighted least squares, as in glmnet.",
            f"    model = linear_model.ElasticNet(penalty / mean.mean(), l1_ratio={share}, tol=1e-10, max_iter=10**5)",
            "    mean = np.exp(model.fit(z, np.log(mean) + y / mean - 1, mean).predict(z))",
        ]
        return "from sklearn import linear_model", python_fit("penalty", *body, found)
    if family == "poisson":
        body = [f"model = linear_model.PoissonRegressor(alpha={strength}, solver='newton-cholesky', tol=1e-10)"]
    elif family == "binomial":
        given = f'C=1 / ({strength} * len(y)), l1_ratio={share}, solver="saga", tol=1e-10, max_iter=100_000'
        body, found = [f"model = linear_model.LogisticRegression({given})"], found.replace("_,", "_[0],") + "[0]"
    elif ridge or not options.lasso_share or options.penalty == 0:
        body = [f"model = linear_model.Ridge({'penalty' if ridge else 'penalty * len(y) / y.std()'})"]
    else:
        body = [
            f"l1, l2 = {share} * penalty, (1 - {share}) * penalty / y.std()  # As glmnet has them.",
            "model = linear_model.ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-10, max_iter=100_000)",
        ]
    return "from sklearn import linear_model", python_fit("penalty", *body, "model.fit(z, y)", found)


def _choosing(options: PenalizedOptions, family: str, study: Study) -> Script:
    design, learner = study.design, study.learner
    high, low, count = number(study.penalties[0]), number(study.penalties[-1]), len(study.penalties)
    grid = Script(
        (f"penalties <- exp(seq(log({high}), log({low}), length.out = {count}))",),
        (f"penalties = np.geomspace({high}, {low}, {count})",),
    )
    given = Script(
        (),
        (
            "# scikit-learn does not choose the penalty in this way. This is Plainfit's, which the R script finds.",
            f"penalty = {number(study.penalty(options))}",
        ),
    )
    if options.choose == "gcv" and design.width == 2:
        return given + Script((f"penalty <- {number(study.penalty(options))}  # By GCV.",), ())
    if options.choose == "gcv":
        gcv = "gcv <- MASS::lm.ridge(y ~ x, lambda = penalties)$GCV"
        return given + Script((*grid.r, gcv, "penalty <- penalties[which.min(gcv)]", "penalty"), ())
    folds = with_folds(learner.dealt(design)[1])
    r = _r_by_hand(options, family) if options.method == "ridge" else _r_validation(options, family)
    if family != "gaussian":
        near = "# With so many rows Plainfit approximates these errors, so it may have chosen the next penalty."
        return folds + given + Script((*[near] * (learner.is_tall(design) and not design.together), *grid.r, *r), ())
    allowed = "error.min() + se[error.argmin()]" if options.choose == "one_se" else "error.min()"
    python = (
        "def error_in(held, penalty):",
        "    found = fit(x[~held], y[~held], penalty)",
        "    return np.mean((y[held] - found[0] - x[held] @ found[1:]) ** 2)",
        "each, sizes = np.unique(folds, return_counts=True)",
        "errors = np.array([[error_in(folds == fold, penalty) for penalty in penalties] for fold in each])",
        "error = np.average(errors, axis=0, weights=sizes)",
        "se = np.sqrt(np.average((errors - error) ** 2, axis=0, weights=sizes) / (len(each) - 1))",
        'print(pd.DataFrame({"penalty": penalties, "error": error, "se": se}))',
        f"penalty = penalties[np.argmax(error <= {allowed})]",
        "print(penalty)",
    )
    return folds + grid + Script(r, python)


def _r_validation(options: PenalizedOptions, family: str) -> tuple[str, ...]:
    return (
        f"tried <- glmnet::cv.glmnet({_glmnet(options, family, 'penalties')}, foldid = folds)",
        "data.frame(penalty = tried$lambda, error = tried$cvm, se = tried$cvsd)",
        f"penalty <- tried$lambda.{'1se' if options.choose == 'one_se' else 'min'}",
        "penalty",
    )


def _r_by_hand(options: PenalizedOptions, family: str) -> tuple[str, ...]:
    """cv.glmnet would scale ridge's penalty by each fold's size."""
    predicted = _RESPONSES[family][0].format("cbind(1, x[held, , drop = FALSE]) %*% found")
    allowed = "min(error) + se[which.min(error)]" if options.choose == "one_se" else "min(error)"
    return (
        "errors <- sapply(penalties, function(penalty) sapply(seq_len(max(folds)), function(fold) {",
        "  held <- folds == fold",
        "  found <- fit(x[!held, , drop = FALSE], y[!held], penalty)",
        f"  mean({family}()$dev.resids(y[held], drop({predicted}), 1))",
        "}))",
        "error <- apply(errors, 2, weighted.mean, tabulate(folds))",
        "se <- sqrt(apply(sweep(errors, 2, error)^2, 2, weighted.mean, tabulate(folds)) / (max(folds) - 1))",
        "data.frame(penalty = penalties, error, se)",
        f"penalty <- penalties[which(error <= {allowed})[1]]",
        "penalty",
    )

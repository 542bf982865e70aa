"""The lines of R and of Python that fit the same model."""

from dataclasses import replace

import numpy as np

from core.analyses.component_regression.options import ComponentOptions
from core.analyses.component_regression.study import Study, dealt
from core.analysis import Context
from core.design.wide import design_for
from core.inference.validation.script import predictors, python_fit, with_folds
from core.scripting.code import listed
from core.scripting.script import Script, Tuned

_IN_R = {"pls": "kernelpls", "pcr": "svdpc"}


def tuned(options: ComponentOptions, context: Context) -> Tuned:
    design = design_for(context.data, options.outcomes, options)[0]
    r = (
        "fit <- function(x, y, components) {",
        f'  model <- pls::mvr(y ~ x, ncomp = components, scale = TRUE, method = "{_IN_R[options.method]}")',
        "  drop(coef(model, intercept = TRUE)) / c(1, model$scale)",
        "}",
    )
    if options.method == "pls":
        library = "from sklearn.cross_decomposition import PLSRegression"
        body = ["model = PLSRegression(components, scale=False, tol=1e-20, max_iter=10_000).fit(z, y)"]
        body.append("level, slopes = y.mean(axis=0), model.coef_.T.reshape(-1, *y.shape[1:])")
    else:
        library = "from sklearn.decomposition import PCA"
        body = ['axes = PCA(components, svd_solver="full").fit(z).components_.T']
        body.append("level, slopes = y.mean(axis=0), axes @ np.linalg.lstsq(z @ axes, y - y.mean(axis=0))[0]")
    return Tuned(
        predictors(design, list(dict.fromkeys(options.outcomes)), options.keep_together)
        + Script(r, (library, python_fit("components", *body))),
        lambda rows, task: Study.of(options, replace(design, rows=rows), context.seed, task).count(options),
    )


def script(options: ComponentOptions, context: Context) -> Script:
    design = design_for(context.data, options.outcomes, options)[0]
    study, rows = Study.of(options, design, context.seed, context.task), design.rows
    folds = dealt(options, design, context.seed)[1]
    count, most = study.count(options), min(len(study.found.variances), len(rows) - np.bincount(folds).max() - 1)
    outcomes = listed(options.outcomes)
    r = (
        "library(pls)",
        f'tried <- pls::mvr(y ~ x, ncomp = {most}, scale = TRUE, method = "{_IN_R[options.method]}",',
        '  validation = "CV", segments = split(seq_along(folds), folds))',
        "pls::explvar(tried) / 100",
        'pls::RMSEP(tried, estimate = "CV", intercept = FALSE)',
        f"estimates <- cbind(fit(x, y, components = {count}))",
        f"colnames(estimates) <- c({outcomes})",
        "estimates",
    )
    python = (
        f"for components in range(1, {most + 1}):",
        "    misses = np.empty(y.shape)",
        "    for held in (folds == fold for fold in np.unique(folds)):",
        "        found = fit(x[~held], y[~held], components)",
        "        misses[held] = y[held] - found[0] - x[held] @ found[1:]",
        '    print(components, "RMSEP", np.sqrt(np.mean(misses**2, axis=0)))',
        f"print(pd.DataFrame(fit(x, y, components={count}), names, [{outcomes}]))",
    )
    return tuned(options, context).lines + with_folds(folds) + Script(r, python)

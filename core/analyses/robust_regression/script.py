"""The lines of R and of Python that make the same robust fit."""

from core.analyses.robust_regression.options import RobustOptions
from core.analysis import Context
from core.inference.regression.formula import ModelCode, r_variable
from core.scripting.script import Fitting, Script
from core.scripting.values import Code

_RLM = """\
def rlm(formula, frame):
    leverage = smf.ols(formula, frame).fit().get_influence().hat_matrix_diag
    start = smf.wls(formula, frame, weights=np.maximum(leverage / leverage.mean(), 1) ** {}).fit().params
    model = smf.rlm(formula, frame, M=sm.robust.norms.{}())
    return model.fit(start_params=start, conv="coefs", tol=1e-12, maxiter=500)"""
_R_KERNEL_ERRORS = (
    'summary.rq <- function(model) quantreg::summary.rq(model, se = "ker", covariance = TRUE)',
    "vcov.rq <- function(model) structure(summary.rq(model)$cov, dimnames = rep(list(names(coef(model))), 2))",
)
_R_START = (
    "# It starts from least squares with the rows of high leverage weighted down.",
    "first_guess <- function(formula, data) {",
    "  x <- model.matrix(formula, data)",
    "  leverage <- hat(x, intercept = FALSE)",
    "  coef(lm.wfit(x, model.response(model.frame(formula, data)), pmax(leverage / mean(leverage), 1)^-2))",
    "}",
)


def script(options: RobustOptions, context: Context) -> Script:
    name = options.outcome or ""
    code = ModelCode(options.design(context.data)[0], [name])
    if code.is_redundant(context.task):
        return Script.saying("Remove the redundant columns first: R's robust fits do not take them.")
    r, python = code.r_formula(r_variable(name)), code.python_formula(code.names[name])
    setup = code.frame() + Script((), ("import statsmodels.api as sm", "import statsmodels.formula.api as smf"))
    if options.method == "quantile":
        r = f"quantreg::rq({r}, tau = {options.quantile}, data = data)"
        python = f"smf.quantreg({python}, frame).fit({options.quantile}, p_tol=1e-10, max_iter=5000)"
        setup += Script(_R_KERNEL_ERRORS, ("# statsmodels' errors differ a little. The R script gives Plainfit's.",))
    else:
        bisquare = options.method == "bisquare"
        more = f", psi = MASS::psi.bisquare, init = first_guess({r}, data)" * bisquare
        r, python = f"MASS::rlm({r}, data = data{more}, acc = 1e-10, maxit = 500)", f"rlm({python}, frame)"
        lines = _RLM.format(-2 * bisquare, "TukeyBiweight" if bisquare else "HuberT")
        setup += Script(_R_START * bisquare, tuple(lines.splitlines()))
    fitting = Fitting(
        setup,
        r,
        python,
        predictions=Script(("cbind(fit = predict(model, new))",), ('print(model.predict(new).to_frame("mean"))',)),
        held_out=Code("predict(model, every[held, ])", "model.predict(every[held])"),
    )
    table = 'print(pd.DataFrame({"estimate": model.params, "se": model.bse}))'
    return fitting.reported(Script((f"coef(summary{'.rq' * (options.method == 'quantile')}(model))",), (table,)))

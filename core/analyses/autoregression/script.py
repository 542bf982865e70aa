"""The lines of R and of Python that fit the same autoregression."""

from core.analyses.autoregression.options import AutoregressionOptions
from core.analysis import Context, analysis_named
from core.inference.regression.formula import LEAST_SQUARES, python_summary
from core.inference.series import Series
from core.scripting.script import Script


def script(options: AutoregressionOptions, context: Context) -> Script:
    data = context.data
    series = Series.of(data, options)
    findings = analysis_named("autoregression").run(options, context).findings
    order = int(findings.table("fit").as_json()["model"]["order"] or 0)
    lags = len(findings.table("autocorrelation").row_keys)
    r = [
        f"acf(x, {lags}, na.action = na.pass, plot = FALSE)",
        f"pacf(x, {lags}, na.action = na.pass, plot = FALSE)",
        f"lagged <- embed(x, {order + 1})",
        f"model <- lm(lagged[, 1] ~ {'lagged[, -1]' if order else '1'})",
        "summary(model)",
    ]
    python = [
        f'print(sm.tsa.acf(x, nlags={lags}, missing="conservative"))',
        f'lagged = pd.DataFrame({{f"lag{{k}}": x.shift(k) for k in range(1, {order + 1})}}, x.index).assign(const=1)',
        'model = sm.OLS(x, lagged, missing="drop").fit()',
        *python_summary(options.confidence, *LEAST_SQUARES),
    ]
    if options.horizon:
        r_lines, python_lines = _forecast(order, options)
        r, python = r + r_lines, python + python_lines
    return series.script(options) + Script(tuple(r), tuple(python))


def _forecast(order: int, options: AutoregressionOptions) -> tuple[list[str], list[str]]:
    r = [
        "slopes <- unname(coef(model)[-1])",
        "level <- coef(model)[[1]] / (1 - sum(slopes))",
        "start <- makeARIMA(slopes, numeric(), numeric())",
        "start$Pn <- diag(1e6, nrow(start$Pn))",
        'filtered <- attr(KalmanRun(x - level, start, update = TRUE), "mod")',
        f"ahead <- KalmanForecast({options.horizon}, filtered)",
        "estimate <- level + ahead$pred",
        "# The delta method adds the error of the coefficients.",
        f"path <- c(tail(replace(x, is.na(x), mean(x, na.rm = TRUE)), {order}), estimate)",
        f"gradient <- cbind(1, embed(path, {order + 1})[, -1, drop = FALSE])",
        *['gradient <- matrix(stats::filter(gradient, slopes, "recursive"), nrow(gradient))'] * bool(order),
        "se <- sqrt(ahead$var * sigma(model)^2 + rowSums(gradient %*% vcov(model) * gradient))",
        f"reach <- qt({(1 + options.confidence) / 2:.10g}, df.residual(model)) * se",
        "data.frame(estimate, se, low = estimate - reach, high = estimate + reach)",
    ]
    python = [
        "from scipy import signal, stats",
        f'process = sm.tsa.SARIMAX(x, order=({order}, 0, 0), trend="c", enforce_stationarity=False)',
        f"ahead = process.filter([*np.roll(model.params, 1), model.scale]).get_forecast({options.horizon})",
        "# The delta method adds the error of the coefficients.",
        "path = pd.concat([x.fillna(x.mean()), ahead.predicted_mean])",
        f"gradient = np.column_stack([*(path.shift(k) for k in range(1, {order + 1})), 0 * path + 1])[len(x) :]",
        "gradient = signal.lfilter([1], [1, *-model.params.iloc[:-1]], gradient, axis=0)",
        "se = np.sqrt(ahead.var_pred_mean + np.sum(gradient @ model.cov_params().to_numpy() * gradient, axis=1))",
        f"mean, reach = ahead.predicted_mean, stats.t.ppf({(1 + options.confidence) / 2:.10g}, model.df_resid) * se",
        'print(pd.DataFrame({"estimate": mean, "se": se, "low": mean - reach, "high": mean + reach}))',
    ]
    return r, python

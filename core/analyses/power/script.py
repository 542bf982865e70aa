"""The lines of R and of Python that work out the same plan."""

from core.analyses.power.options import PowerOptions
from core.analyses.power.plan import Plan, plan_of
from core.analysis import Context
from core.scripting.script import Script


def script(options: PowerOptions, context: Context) -> Script:
    plan = plan_of(options)
    return Script(_r(plan), _python(plan))


def _r(plan: Plan) -> tuple[str, ...]:
    options, study = plan.options, plan.study
    function, effect, extra = {
        "anova": ("anova", "f", f"k = {study.groups}"),
        "correlation": ("r", "r", ""),
        "regression": ("f2", "f2", f"u = {study.predictors}"),
        "proportions": ("2p", "h", ""),
    }.get(options.test, ("t", "d", f'type = "{options.test.replace("_", ".")}"'))
    known = {
        "n": f"v = {plan.n - study.predictors - 1}" if study.predictors else f"n = {plan.n}",
        "effect": f"{effect} = {plan.effect:.12g}",
        "power": f"power = {options.power}",
    }
    del known[options.find]
    arguments = [*known.values(), f"sig.level = {study.alpha}", extra, 'alternative = "greater"' * study.one_sided]
    size = f"ceiling(plan$v) + {study.predictors + 1}" if study.predictors else "ceiling(plan$n)"
    return f"plan <- pwr::pwr.{function}.test({', '.join(filter(None, arguments))})", "plan", f"c(n = {size})"


def _python(plan: Plan) -> tuple[str, ...]:
    options, study = plan.options, plan.study
    tail, signs = (study.alpha, "[1]") if study.one_sided else (study.alpha / 2, "[1, -1]")
    k, u = study.groups, study.predictors
    f_power = f"return stats.ncf.sf(stats.f.isf({study.alpha}, *df), *df, shift)"
    body = {
        "anova": [f"df, shift = ({k - 1}, {k} * (n - 1)), {k} * n * effect**2", f_power],
        "regression": [f"df, shift = ({u}, n - {u + 1}), n * effect", f_power],
        "correlation": [
            "z = np.arctanh(effect) + effect / (2 * n - 2)",
            f"critical = np.arcsinh(stats.t.isf({tail}, n - 2) / (n - 2)**0.5)",
            f"return sum(stats.norm.cdf((sign * z - critical) * (n - 3)**0.5) for sign in {signs})",
        ],
        "proportions": [
            f"return sum(stats.norm.sf(stats.norm.isf({tail}) - sign * effect * (n / 2)**0.5) for sign in {signs})"
        ],
    }.get(
        options.test,
        [
            f"df, shift = {k} * (n - 1), effect * (n / {k})**0.5",
            f"return sum(stats.nct.sf(stats.t.isf({tail}, df), df, sign * shift) for sign in {signs})",
        ],
    )
    effect, most = f"{plan.effect:.12g}", 10 * plan.n
    top = 0.999999 if options.test == "correlation" else f"{4 * plan.effect:.1g}"
    answer = {
        "power": f"power({plan.n}, {effect})",
        "n": f"bisect_left(range({most}), {options.power}, {study.least_n_advised}, key=lambda n: power(n, {effect}))",
        "effect": f"optimize.brentq(lambda effect: power({plan.n}, effect) - {options.power}, 1e-9, {top})",
    }[options.find]
    imports = ("from bisect import bisect_left", "from scipy import optimize, stats")
    return (
        *imports,
        "def power(n, effect):",
        *(f"    {line}" for line in body),
        f'print("{options.find} =", {answer})',
    )

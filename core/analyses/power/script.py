"""The lines of R and of Python that work out the same plan."""

from core.analyses.power.options import PowerOptions
from core.analyses.power.plan import Plan, plan_of
from core.analysis import Context
from core.scripting.script import Script


def script(options: PowerOptions, context: Context) -> Script:
    plan = plan_of(options)
    return _exact(plan) if plan.study.rare else Script(_r(plan), _python(plan))


def _exact(plan: Plan) -> Script:
    low, high = sorted([plan.options.share or 0, plan.real(plan.effect)])
    low, high = (low, high) if low <= 1 - high else (1 - high, 1 - low)
    given, tail = f"{plan.n}, {low:.12g}, {high:.12g}", plan.study.alpha / (1 if plan.study.one_sided else 2)
    return Script.saying("The power of Fisher's exact test, at the planned size and shares.") + Script(
        (
            "power <- function(n, low, high) {",
            "  likely <- function(share) qbinom(1e-12, n, share):qbinom(1e-12, n, share, lower.tail = FALSE)",
            "  sum(outer(likely(low), likely(high), function(a, b)",
            f"    dbinom(a, n, low) * dbinom(b, n, high) * (phyper(a, n, n, a + b) <= {tail})))",
            "}",
            f"c(power = power({given}))",
        ),
        (
            "from scipy import stats",
            f"n, low, high = {given}",
            "a, b = (np.arange(*np.add(stats.binom.interval(1 - 1e-12, n, p), [0, 1])) for p in (low, high))",
            f"significant = stats.hypergeom.cdf(a[:, None], 2 * n, n, a[:, None] + b) <= {tail}",
            'print("power =", stats.binom.pmf(a, n, low) @ significant @ stats.binom.pmf(b, n, high))',
        ),
    )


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

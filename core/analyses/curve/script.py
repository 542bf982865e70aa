"""The lines of R and of Python that fit the same curves, starting from Plainfit's estimates."""

import keyword
import re
from collections.abc import Mapping

import numpy as np

from core.analyses.curve.options import CurveOptions
from core.analyses.curve.repeated import Repeated
from core.analyses.curve.study import Curves
from core.analysis import Context
from core.arrays import Ints
from core.inference.curves.anchoring import parts_of
from core.inference.curves.fit import Fit
from core.inference.curves.formula import tree_of
from core.scripting.code import listed, number, r_name, string, wrapped
from core.scripting.script import Script
from core.stats.nonlinear.expression import Tree
from core.stats.nonlinear.marquardt import X

_R = {"LN": "log", "MIN": "pmin", "MAX": "pmax", "IF": "ifelse"}
_PYTHON = {"LN": "log", "MIN": "minimum", "MAX": "maximum", "IF": "where"}
_PYTHON |= {"ASIN": "arcsin", "ACOS": "arccos", "ATAN": "arctan"}
_R_APART = " * length(outcomes) + rep(seq_along(outcomes), each = nrow(data))"
_T_TESTS = {
    "paired": (", paired = TRUE", "ttest_rel({})"),
    "pooled": (", var.equal = TRUE", "ttest_ind({})"),
    "welch": ("", "ttest_ind({}, equal_var=False)"),
}
_TAKEN = {"x", "y", "w", "np", "curve", "c"}


def _code(tree: Tree, names: Mapping[str, str], in_r: bool) -> str:
    if not isinstance(tree, tuple):
        return names[tree] if isinstance(tree, str) else number(tree)
    parts, name = [_code(each, names, in_r) for each in tree[1:]], tree[0]
    if name.isalpha():
        return f"{_R.get(name, name.lower()) if in_r else 'np.' + _PYTHON.get(name, name.lower())}({', '.join(parts)})"
    sign = {"=": "==", "<>": "!=", "^": "^" if in_r else "**"}.get(name, name)
    return f"({parts[0]} {sign} {parts[1]})"


def _points(options: CurveOptions) -> Script:
    """Stacks the outcomes as `x`, `y` and `curve`."""
    outcomes, x = listed([options.outcome or "", *options.beside]), string(options.x or "")
    apart, group = options.has_curves_beside, options.group and string(options.group)
    r_group, python_group = f"as.integer(factor(data[[{group}]]))", f"pd.factorize(data[{group}], sort=True)[0]"
    if runs := options.runs and string(options.runs):
        r_group = f"as.integer(interaction(data[[{runs}]]{f', data[[{group}]]' * bool(group)}))"
        keys = f"[{f'{group}, ' * bool(group)}{runs}]"
        python_group = f"data.groupby({keys}, observed=True).ngroup().fillna(-1).to_numpy(int)"
    r = (
        f"outcomes <- c({outcomes})",
        f"points <- na.omit(data.frame(x = {'10^' * options.log_dose}data[[{x}]], y = unlist(data[outcomes]),",
        f"  curve = {r_group if group or runs else 1}{_R_APART * apart}))",
        "points$curve <- as.integer(factor(points$curve))",
    )
    python = (
        f"outcomes = [{outcomes}]",
        f"x, codes = {'10 ** ' * options.log_dose}data[{x}].to_numpy(float), {python_group if group or runs else 0}",
        f'points = pd.concat(pd.DataFrame({{"x": x, "y": data[name].to_numpy(float), "curve": codes * len(outcomes)'
        f"{' + j' * apart}}}) for j, name in enumerate(outcomes))",
        'points = points[points["curve"] >= 0].dropna()',
        'points["curve"] = pd.factorize(points["curve"], sort=True)[0]',
    )
    return Script(r, python)


def _second_stage(
    runs: Repeated, free: list[str], r_names: Mapping[str, str], python_names: Mapping[str, str]
) -> tuple[Script, Script]:
    """The lines that keep each run's estimates, and those that average and compare them."""
    curves, level = runs.curves, number(runs.curves.options.confidence)
    wanted = [each.parameter for each in curves.estimates.values() if curves.varies(each)]
    if not wanted:
        return Script((), ()), Script((), ())
    trees = {string(each.key): tree_of(each.formula, ()) if each.formula else each.key for each in wanted}
    r_values = wrapped(f"{key} = {_code(tree, r_names, True)}" for key, tree in trees.items())
    python_values = wrapped(f"{key}: {_code(tree, python_names, False)}" for key, tree in trees.items())
    kept = Script(
        (
            "  found <- rbind(found, with(c(as.list(coef(model)), list(curve = sort(unique(some$curve)))),",
            f"    data.frame({r_values}, row.names = curve, check.names = FALSE)))",
        ),
        (
            '    curve = np.unique(some["curve"])',
            f"    values = (lambda {wrapped(free)}: {{{python_values}}})(*estimates)",
            "    found.append(pd.DataFrame(values, curve))",
        ),
    )
    logs = listed([each.key for each in wanted if each.positive])
    r = [
        "# Each run's estimate is one observation. Those that are always positive are averaged as logs.",
        "print(found)",
        "for (name in names(found)) {",
        f"  is_log <- name %in% c({logs})",
        "  of <- function(...) (if (is_log) log else identity)(found[as.character(c(...)), name])",
        "  show <- function(label, test, value = test$estimate[1] - sum(test$estimate[-1])) {",
        "    ends <- (if (is_log) exp else identity)(unname(c(value, test$conf.int)))",
        "    print(data.frame(estimate = ends[1], ci_low = ends[2], ci_high = ends[3], t = test$statistic,",
        "      df = test$parameter, p = test$p.value, row.names = paste(label, name)))",
        "  }",
    ]
    python = [
        "from scipy import stats",
        "# Each run's estimate is one observation. Those that are always positive are averaged as logs.",
        "found = pd.concat(found)",
        "print(found)",
        "for name in found:",
        f"    is_log = name in [{logs}]",
        "    of = (np.log(found[name]) if is_log else found[name]).loc",
        "    def show(label, test):",
        f"        low, high = test.confidence_interval({level})",
        "        ends = (np.exp if is_log else np.array)([(low + high) / 2, low, high])",
        '        print(pd.DataFrame([[*ends, test.statistic, test.df, test.pvalue]], [f"{label} {name}"],',
        '            ["estimate", "ci_low", "ci_high", "t", "df", "p"]))',
    ]

    def add(label: str, r_how: str, python_call: str, *samples: Ints) -> None:
        in_r = ", ".join(f"of({wrapped(map(str, each + 1))})" for each in samples)
        r.append(f"  try(show({string(label)}, t.test({in_r}{r_how}, conf.level = {level})))")
        in_python = ", ".join(f"of[[{wrapped(map(str, each))}]]" for each in samples)
        python.append(f"    show({string(label)}, stats.{python_call.format(in_python)})")

    for group in np.flatnonzero(runs.sizes > 1).tolist():
        add(runs.labels[group], "", "ttest_1samp({}, 0)", runs.fitted_in(group))
    for each in runs.comparisons:
        add(f"{runs.labels[each.group]} against {runs.labels[0]}", *_T_TESTS[each.test], each.own, each.first)
    holm = ["# Plainfit adjusts the p-values of each parameter's comparisons by Holm's method."] * (
        len(runs.comparisons) > 1
    )
    return kept, Script((*r, "}", *holm), (*python, *holm))


def _controls(curves: Curves) -> Script:
    if not curves.points.controls.labels:
        return Script((), ())
    to = curves.points.renumbered
    why = "# A control is listed once, with the first curve that starts from it. One that is not used is dropped."
    return Script(
        (why, f"points$curve <- c({wrapped(map(str, to + 1))})[points$curve]", "points <- points[points$curve > 0, ]"),
        (
            why,
            f'points["curve"] = np.array([{wrapped(map(str, to))}])[points["curve"]]',
            'points = points[points["curve"] >= 0]',
        ),
    )


def script(options: CurveOptions, context: Context) -> Script:
    curves = Curves.of(options, context.data, context.task)
    if not curves.fit.settled.any():
        return Script.saying("This curve could not be fitted.")
    whole, across = _points(options) + _controls(curves), Script((), ())
    if options.runs:
        whole += Script(("found <- NULL",), ("found = []",))
    for some, part in parts_of(curves.fit):
        if part.settled.any():
            lines, across = _fitting(curves, some, part)
            whole += lines
    return whole + across


def _fitting(curves: Curves, some: Ints, fit: Fit) -> tuple[Script, Script]:
    """The lines that fit some of the curves, and those that follow once all are fitted."""
    options, problems = curves.options, fit.problems
    r_place = python_place = "curve"
    r_rows, python_rows = (
        ("", "") if fit.is_joint else ("[points$curve == fitted_curves[i], ]", "[points.curve == curve]")
    )
    if fit.is_joint and len(some) < curves.fit.curves:
        in_r, in_python = f"c({wrapped(map(str, some + 1))})", f"[{wrapped(map(str, some))}]"
        r_place, python_place = f"match(curve, {in_r})", f"np.searchsorted({in_python}, curve)"
        r_rows, python_rows = f"[points$curve %in% {in_r}, ]", f"[points.curve.isin({in_python})]"
    values, low, high = (
        np.where(problems.logs, np.exp(each.T.clip(max=700)), each.T).T
        for each in (fit.theta, problems.low, problems.high)
    )
    high = np.where(np.isinf(problems.high), np.inf, high)
    r_names, python_names, free = {X: "x"}, {X: "x"}, list[tuple[str, int, int | None]]()
    for j, key in enumerate(fit.shape.names):
        is_plain = re.fullmatch(r"[A-Za-z]\w*", key, re.ASCII) and r_name(key) == key and not keyword.iskeyword(key)
        name = key if is_plain and key not in _TAKEN else f"parameter_{j + 1}"
        r_names[key] = python_names[key] = name if fit.free[j] else f"({number(values[j, 0])})"
        if fit.free[j] and fit.is_joint and not problems.shared[j]:
            each = [f"{name}_{curve + 1}" for curve in some]
            r_names[key], python_names[key] = (
                f"c({wrapped(each)})[{r_place}]",
                f"np.array([{wrapped(each)}])[{python_place}]",
            )
            free += [(name, j, curve) for curve, name in enumerate(each)]
        elif fit.free[j]:
            free.append((name, j, 0 if fit.is_joint else None))
    fitted = [0] if fit.is_joint else np.flatnonzero(fit.settled).tolist()
    starts = [[float(values[j, each if curve is None else curve]) for _, j, curve in free] for each in fitted]
    names, places = [name for name, _, _ in free], [j for _, j, _ in free]
    r_low, r_high = (wrapped(number(at).replace("inf", "Inf") for at in each[places].tolist()) for each in (low, high))
    bounds = ", ".join(f"[{each.replace('Inf', 'np.inf')}]" for each in (r_low, r_high))
    kept, across = (
        _second_stage(Repeated(curves), names, r_names, python_names) if options.runs else [Script((), ())] * 2
    )
    rounds, power = 30 if options.power else 1, options.power
    r = (
        f"starts <- rbind({wrapped(f'c({wrapped(map(number, each))})' for each in starts)})",
        f"colnames(starts) <- c({listed(names)})",
        f"fitted_curves <- c({wrapped(map(str, some[fitted] + 1))})",
        "for (i in seq_along(fitted_curves)) {",
        f"  some <- transform(points{r_rows}, w = 1)",
        f"  for (round in 1:{rounds}) {{",
        f"    model <- minpack.lm::nlsLM(y ~ {_code(fit.shape.tree, r_names, True)}, some,",
        f"      start = as.list(starts[i, ]), weights = w, lower = c({r_low}), upper = c({r_high}),",
        "      control = list(ftol = 1e-14, ptol = 1e-14, maxiter = 500))",
        f"    some$w <- as.vector(fitted(model))^-{power}",
        "  }",
        "  print(coef(summary(model)))",
        f"  try(print(suppressMessages(confint(model, level = {number(options.confidence)}))), silent = TRUE)",
        *kept.r,
        "}",
    )
    python = (
        "from scipy.optimize import curve_fit",
        f"def shape(given, {wrapped(names)}):",
        "    x, curve = given[0], given[1].astype(int)",
        '    with np.errstate(all="ignore"):',
        f"        return {_code(fit.shape.tree, python_names, False)}",
        f"starts = [{wrapped(f'[{wrapped(map(number, each))}]' for each in starts)}]",
        f"for curve, estimates in zip([{wrapped(map(str, some[fitted]))}], starts):",
        f"    some = points{python_rows}",
        '    given = some[["x", "curve"]].to_numpy(float).T',
        f"    sigma = np.abs(shape(given, *estimates)) ** {number(power / 2)}",
        '    estimates, covariance = curve_fit(shape, given, some["y"], estimates, sigma,',
        f'        bounds=({bounds}), jac="3-point", method="trf")',
        f'    print(pd.DataFrame({{"estimate": estimates, "se": np.sqrt(np.diag(covariance))}}, [{listed(names)}]))',
        *kept.python,
        "# SciPy has no profile intervals: the R script gives them.",
    )
    return Script(r, python), across

"""The lines of R and of Python that fit the same curves, starting from Plainfit's estimates."""

import keyword
import re
from collections.abc import Mapping

import numpy as np

from core.analyses.curve.options import CurveOptions
from core.analyses.curve.study import Curves
from core.analysis import Context
from core.scripting.code import listed, number, r_name, string, wrapped
from core.scripting.script import Script
from core.stats.nonlinear.expression import Tree
from core.stats.nonlinear.marquardt import X

_R = {"LN": "log", "MIN": "pmin", "MAX": "pmax", "IF": "ifelse"}
_PYTHON = {"LN": "log", "MIN": "minimum", "MAX": "maximum", "IF": "where"}
_PYTHON |= {"ASIN": "arcsin", "ACOS": "arccos", "ATAN": "arctan"}
_R_APART = " * length(outcomes) + rep(seq_along(outcomes), each = nrow(data))"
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
    apart, group = bool(options.beside) and options.beside_are == "curves", options.group and string(options.group)
    r_group, python_group = f"as.integer(factor(data[[{group}]]))", f"pd.factorize(data[{group}], sort=True)[0]"
    r = (
        f"outcomes <- c({outcomes})",
        f"points <- na.omit(data.frame(x = {'10^' * options.log_dose}data[[{x}]], y = unlist(data[outcomes]),",
        f"  curve = {r_group if group else 1}{_R_APART * apart}))",
        "points$curve <- as.integer(factor(points$curve))",
    )
    python = (
        f"outcomes = [{outcomes}]",
        f"x, codes = {'10 ** ' * options.log_dose}data[{x}].to_numpy(float), {python_group if group else 0}",
        f'points = pd.concat(pd.DataFrame({{"x": x, "y": data[name].to_numpy(float), "curve": codes * len(outcomes)'
        f"{' + j' * apart}}}) for j, name in enumerate(outcomes))",
        'points = points[points["curve"] >= 0].dropna()',
        'points["curve"] = pd.factorize(points["curve"], sort=True)[0]',
    )
    return Script(r, python)


def script(options: CurveOptions, context: Context) -> Script:
    curves = Curves.of(options, context.data, context.task)
    fit, problems = curves.fit, curves.fit.problems
    if not fit.settled.any():
        return Script.saying("This curve could not be fitted.")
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
            each = [f"{name}_{curve + 1}" for curve in range(fit.curves)]
            r_names[key], python_names[key] = f"c({wrapped(each)})[curve]", f"np.array([{wrapped(each)}])[curve]"
            free += [(name, j, curve) for curve, name in enumerate(each)]
        elif fit.free[j]:
            free.append((name, j, 0 if fit.is_joint else None))
    fitted = [0] if fit.is_joint else np.flatnonzero(fit.settled).tolist()
    starts = [[float(values[j, each if curve is None else curve]) for _, j, curve in free] for each in fitted]
    names, places = [name for name, _, _ in free], [j for _, j, _ in free]
    r_low, r_high = (wrapped(number(at).replace("inf", "Inf") for at in each[places].tolist()) for each in (low, high))
    bounds = ", ".join(f"[{each.replace('Inf', 'np.inf')}]" for each in (r_low, r_high))
    rounds, power = 30 if options.power else 1, options.power
    r = (
        f"starts <- rbind({wrapped(f'c({wrapped(map(number, each))})' for each in starts)})",
        f"colnames(starts) <- c({listed(names)})",
        f"fitted_curves <- c({wrapped(str(each + 1) for each in fitted)})",
        "for (i in seq_along(fitted_curves)) {",
        f"  some <- transform(points{'' if fit.is_joint else '[points$curve == fitted_curves[i], ]'}, w = 1)",
        f"  for (round in 1:{rounds}) {{",
        f"    model <- minpack.lm::nlsLM(y ~ {_code(fit.shape.tree, r_names, True)}, some,",
        f"      start = as.list(starts[i, ]), weights = w, lower = c({r_low}), upper = c({r_high}),",
        "      control = list(ftol = 1e-14, ptol = 1e-14, maxiter = 500))",
        f"    some$w <- as.vector(fitted(model))^-{power}",
        "  }",
        "  print(coef(summary(model)))",
        f"  try(print(suppressMessages(confint(model, level = {number(options.confidence)}))), silent = TRUE)",
        "}",
    )
    python = (
        "from scipy.optimize import curve_fit",
        f"def shape(given, {wrapped(names)}):",
        "    x, curve = given[0], given[1].astype(int)",
        '    with np.errstate(all="ignore"):',
        f"        return {_code(fit.shape.tree, python_names, False)}",
        f"starts = [{wrapped(f'[{wrapped(map(number, each))}]' for each in starts)}]",
        f"for curve, estimates in zip([{wrapped(map(str, fitted))}], starts):",
        f"    some = points{'' if fit.is_joint else '[points.curve == curve]'}",
        '    given = some[["x", "curve"]].to_numpy(float).T',
        f"    sigma = np.abs(shape(given, *estimates)) ** {number(power / 2)}",
        '    estimates, covariance = curve_fit(shape, given, some["y"], estimates, sigma,',
        f'        bounds=({bounds}), jac="3-point", method="trf")',
        f'    print(pd.DataFrame({{"estimate": estimates, "se": np.sqrt(np.diag(covariance))}}, [{listed(names)}]))',
        "# SciPy has no profile intervals: the R script gives them.",
    )
    return _points(options) + Script(r, python)

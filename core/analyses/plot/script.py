"""The same kind of plot in ggplot2 and in seaborn."""

import numpy as np

from core.analyses.plot.drawing import Drawing
from core.analyses.plot.kinds import BY_GROUP, chosen_kind, matrix_columns
from core.analyses.plot.options import PlotOptions
from core.analysis import Context
from core.data.column import Kind
from core.data.dataset import Dataset
from core.plots.shown import Shown
from core.scripting.code import r_name, string
from core.scripting.script import Script


def script(options: PlotOptions, context: Context) -> Script:
    return _drawing(options, context.data) + Script((), ("import matplotlib.pyplot as plt", "plt.show()"))


def _drawing(options: PlotOptions, data: Dataset) -> Script:
    kind = chosen_kind(options, data) or "scatter"
    if kind == "matrix":
        names = ", ".join(map(string, matrix_columns(options, data)))
        return Script((f"pairs(data[c({names})])",), ("import seaborn as sns", f"sns.pairplot(data[[{names}]])"))
    drawing = Drawing(options, kind, Shown(data, np.flatnonzero(data.in_use)))
    roles, unused = drawing.roles, drawing.unused()
    counted = kind == "mosaic" or (kind == "bars" and not (roles.number and roles.by))
    mapped = {"x": options.x, "y": options.y, "hue": None if kind == "heat_map" else drawing.colour}
    if counted or kind in ("histogram", "density", "qq"):
        mapped |= {"x": (options.x or options.y) if counted else roles.number, "y": None}
    mapped |= {"style": "Shape" not in unused and options.shape, "size": "Size" not in unused and options.size}  # type: ignore[dict-item]
    used = {role: name for role, name in mapped.items() if name}
    geoms, call, extra = _calls(options, "mosaic" if kind == "mosaic" else "counts" if counted else kind)

    def in_r(role: str, name: str) -> str:
        groups = role == "style" or (role == "hue" and kind != "scatter") or (kind in BY_GROUP and name == roles.by)
        hue = "colour" if kind in ("scatter", "lines", "dots", "qq") else "fill"
        aesthetic = {"hue": hue, "style": "shape", "x": "sample" if kind == "qq" else "x"}.get(role, role)
        return f"{aesthetic} = {f'factor({r_name(name)})' if groups and not data[name].levels else r_name(name)}"

    aesthetics = [in_r(role, name) for role, name in used.items()]
    if kind in BY_GROUP and not counted and not roles.by:
        aesthetics.append('y = ""' if options.x else 'x = ""')
    panels = options.panels if "Panels" not in unused else None
    facets = [f"facet_wrap(vars({r_name(panels)}))"] if panels else []
    r = ("library(ggplot2)", " +\n  ".join([f"ggplot(data, aes({', '.join(aesthetics)}))", *geoms, *facets]))
    if kind == "qq":
        python = f'sm.qqplot(data[{string(used["x"])}].dropna(), line="q")'
        return Script(r, (python,))
    used = {role: name for role, name in used.items() if call != "lmplot" or role not in ("style", "size")}
    arguments = [f"{role}={string(name)}" for role, name in (used | ({"col": panels} if panels else {})).items()]
    # seaborn fits lines only to numbers.
    dates = [string(name) for name in used.values() if call == "lmplot" and data[name].kind is Kind.DATE]
    numbered = [f"data[{name}] = (data[{name}] - pd.Timestamp(0)) / pd.Timedelta(days=1)" for name in dates]
    drawn = f"sns.{call}({', '.join(['data', *arguments, *filter(None, [extra])])})"
    return Script(r, ("import seaborn as sns", *numbered, drawn))


def _calls(options: PlotOptions, kind: str) -> tuple[list[str], str, str]:
    """ggplot2's layers, seaborn's function, and its further arguments."""
    level, width = options.confidence, options.bin_width
    reach = {
        "ci": f"mean_se(v, qt({(1 + level) / 2:g}, length(v) - 1))",
        "se": "mean_se(v)",
        "sd": "mean_se(v, sqrt(length(v)))",
    }
    dodge = "position = position_dodge(0.8)"
    means = f"stat_summary(fun.data = function(v) {reach.get(options.error_bars, 'mean_se(v, 0)')}, {dodge})"
    bars = {"ci": f'("ci", {100 * level:g})', "none": "None"}.get(options.error_bars, string(options.error_bars))
    smoothing = f"kernel = {string(options.kernel)}" + (f", bw = {options.bandwidth!r}" if options.bandwidth else "")
    points = {"none": "geom_point()", "x": "geom_jitter(height = 0)", "y": "geom_jitter(width = 0)"}.get(
        options.jitter, "geom_jitter()"
    )
    if kind == "scatter" and options.fit != "none":
        method = '"lm"' if options.fit == "line" else '"loess", method.args = list(degree = 1)'
        smooth = f"geom_smooth(method = {method}, level = {level:g})"
        return [points, smooth], "lmplot", f"lowess={options.fit == 'smooth'}, ci={100 * level:g}"
    return {
        "scatter": ([points], "relplot", ""),
        "lines": (['stat_summary(fun = mean, geom = "line")', "geom_point()"], "relplot", 'kind="line"'),
        "histogram": (
            [f'geom_histogram(binwidth = {width or "NULL"}, boundary = 0, closed = "left")'],
            "displot",
            f'binwidth={width or None}, multiple="stack"',
        ),
        "density": ([f"geom_density({smoothing}, alpha = 0.3)"], "displot", 'kind="kde", common_norm=False'),
        "qq": (["geom_qq()", "geom_qq_line()"], "", ""),
        "box": (["geom_boxplot()"], "catplot", 'kind="box"'),
        "violin": ([f"geom_violin({smoothing})"], "catplot", 'kind="violin", cut=0'),
        "dots": (["geom_jitter(width = 0.2, alpha = 0.5)", means], "catplot", 'kind="strip", dodge=True'),
        "bars": (
            [f'stat_summary(fun = mean, geom = "col", {dodge})', means],
            "catplot",
            f'kind="bar", errorbar={bars}',
        ),
        "counts": (['geom_bar(position = "dodge")'], "catplot", 'kind="count"'),
        "mosaic": (['geom_bar(position = "fill")'], "displot", 'multiple="fill"'),
        "heat_map": (["geom_bin_2d()"], "displot", "cbar=True"),
    }[kind]

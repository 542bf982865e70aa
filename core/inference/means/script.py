"""The lines of R that give a model's adjusted means and compare them."""

from itertools import product

from core.design.design import Design
from core.inference.means.options import MeansOptions
from core.inference.regression.formula import level_orders, r_stand_in, r_variable
from core.scripting.code import listed, number, r_name, string
from core.scripting.script import Script

R_ADJUSTMENTS = {"bh": "BH", "by": "BY"}
NO_MEANS = "# statsmodels has no adjusted means: the R script gives them."


def means_script(options: MeansOptions, design: Design, confidence: float, more: str) -> Script:
    """It follows lines that leave the fit in `model`. `more` is any further argument of emmeans."""
    if not (names := options.grouping(design.data)):
        return Script((), ())
    arguments = f"c({listed(map(r_stand_in, names))})"
    arguments += f", by = {string(r_stand_in(options.within))}" if options.within else ""
    # Under sampling weights, emmeans would hold a number at the mean of the rows, not of the population.
    at = {
        name: design.settings(name) if name == options.within else [variable.typical]
        for name, variable in design.variables.items()
        if not variable.is_category and (name == options.within or design.sample)
    }
    if at:
        values = (f"{r_variable(name)} = c({', '.join(map(number, own))})" for name, own in at.items())
        arguments += f", at = list({', '.join(values)})"
    lines = [f"means <- emmeans::emmeans(model, {arguments}{more}, level = {confidence})", "means"]
    lines += ['summary(means, type = "response")'] * (hasattr(options, "link") or getattr(options, "log", "") == "take")
    if options.comparisons != "none":
        kind, exact = ("pairwise", "tukey") if options.comparisons == "pairs" else ("trt.vs.ctrl", "mvt")
        adjust = exact if options.adjust == "tukey" else R_ADJUSTMENTS.get(options.adjust, options.adjust)
        lines += ["set.seed(1)  # Dunnett's p is simulated, so its last digits vary."] * (adjust == "mvt")
        lines.append(
            f'summary(emmeans::contrast(means, "{kind}", adjust = "{adjust}"), infer = TRUE, level = {confidence})'
        )
    # In emmeans the first column's levels change fastest.
    levels = level_orders(design)
    cells = ["|".join(reversed(cell)) for cell in product(*(levels[name] for name in reversed(names)))]
    for place, contrast in enumerate(options.contrasts, 1):
        weights = ", ".join(number(contrast.weights.get(cell, 0)) for cell in cells)
        own = f"list({r_name(contrast.name or f'Contrast {place}')} = c({weights}))"
        lines.append(f"summary(emmeans::contrast(means, {own}), infer = TRUE, level = {confidence})")
    return Script(tuple(lines), (NO_MEANS,))

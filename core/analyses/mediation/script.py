"""The lines of R and of Python that give the same paths, and bootstrap their products."""

from itertools import pairwise

from core.analyses.mediation.model import Mediation
from core.analyses.mediation.options import MediationOptions
from core.analysis import Context
from core.inference.regression.formula import ModelCode, r_variable
from core.scripting.code import number, string
from core.scripting.script import Script


def script(options: MediationOptions, context: Context) -> Script:
    model = Mediation.of(options.changed(resamples=1000), context)
    code, outcome, cause = ModelCode(model.design, []), options.outcome or "", model.cause.name
    regressions, places = options.regressions, {name: i for i, name in enumerate(options.regressions)}

    def path(start: str, end: str, at: float, in_r: bool) -> str:
        def slope(*term: str) -> str:
            if in_r:
                return f"b[[{places[end] + 1}]][[{model.parts[end].fit.design.term_columns[term][0] + 1}]]"
            return f"b[{places[end]}][{string(code.python_terms((term,)))}]"

        if not options.is_moderated(start, end):
            return slope(start)
        return f"({slope(start)} + {number(at)} * {slope(start, options.moderator or '')})"

    def effects(in_r: bool) -> dict[str, str]:
        def product(route: tuple[str, ...], at: float) -> str:
            return " * ".join(path(*ends, at, in_r) for ends in pairwise((cause, *route, outcome)))

        found = {
            effect.label: product(route, at)
            for route, own in (*model.indirect.items(), ((), model.direct))
            for effect, at in zip(own, model.settings, strict=False)
        }
        if options.moderator:
            return found | {
                each.label: f"{product(route, 1)} - {product(route, 0)}" for route, each in model.indices.items()
            }
        indirect = " + ".join(product(route, 0) for route in options.routes)
        return found | {"All indirect routes": indirect, "Total": f"{indirect} + {product((), 0)}"}

    errors = 'lmtest::coeftest(fit, sandwich::vcovHC(fit, "HC3"))' if options.robust else "coef(summary(fit))"
    formulas = [code.r_formula(r_variable(name), terms) for name, terms in regressions.items()]
    tail = (1 - options.confidence) / 2
    said = Script.saying("The resamples are not Plainfit's, so the intervals differ a little.")
    r = (
        "fits <- function(data) list(",
        ",\n".join(f"  lm({formula}, data)" for formula in formulas),
        ")",
        f"lapply(fits(data), function(fit) {errors})",
        "effects <- function(data, rows) {",
        "  b <- lapply(fits(data[rows, ]), coef)",
        "  c(" + ",\n    ".join(f"{string(label)} = {text}" for label, text in effects(True).items()) + ")",
        "}",
        f"set.seed({context.seed})",
        f"drawn <- boot::boot(data, effects, {options.resamples})",
        f"cbind(estimate = drawn$t0, t(apply(drawn$t, 2, quantile, c({tail:.10g}, {1 - tail:.10g}), na.rm = TRUE)))",
    )
    robust = 'cov_type="HC3", use_t=True' * options.robust
    python = (
        "import patsy",
        "import statsmodels.formula.api as smf",
        "fits = [",
        *(
            f"    smf.ols({code.python_formula(code.names[name], terms)}, frame).fit({robust}),"
            for name, terms in regressions.items()
        ),
        "]",
        "for fit in fits:",
        "    print(fit.summary2().tables[1])",
        'layouts = [patsy.dmatrix(fit.model.formula.split("~")[1], frame).design_info for fit in fits]',
        "def effects(rows):",
        "    b = []",
        "    for model, layout in zip((fit.model for fit in fits), layouts):",
        "        slopes = np.linalg.lstsq(model.exog[rows], model.endog[rows], rcond=None)[0]",
        "        b.append({term: slopes[at][0] for term, at in layout.term_name_slices.items()})",
        "    return {",
        *(f"        {string(label)}: {text}," for label, text in effects(False).items()),
        "    }",
        f"random = np.random.default_rng({context.seed})",
        f"resamples = (random.integers(len(frame), size=len(frame)) for _ in range({options.resamples}))",
        "drawn = pd.DataFrame(map(effects, resamples))",
        f"print(drawn.quantile([{tail:.10g}, {1 - tail:.10g}]).T.assign(estimate=pd.Series(effects(slice(None)))))",
    )
    return code.frame() + said + Script(r, python)

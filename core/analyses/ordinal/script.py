"""The lines of R and of Python that fit the same ordinal model."""

from dataclasses import replace

from core.analyses.ordinal.options import OrdinalOptions
from core.analyses.ordinal.setup import design_of
from core.analysis import Context
from core.design.variable import Variable
from core.inference.regression.formula import ModelCode, r_stand_in, r_variable
from core.options.terms import Terms, term_label
from core.scripting.code import string
from core.scripting.script import HELD_LEVEL_CHANCES, LEVEL_CHANCES, Fitting, Script
from core.scripting.values import r_column


def script(options: OrdinalOptions, context: Context) -> Script:
    design, rows, outcome = design_of(options, context.data)
    name, levels = outcome.name, [outcome.levels[code] for code in Variable.of(outcome, rows.used).codes]
    code = ModelCode(design, [name], {name: levels} if context.data[name].levels else {}, options.weights)
    weights = f", weights = {r_variable(options.weights)}" if options.weights else ""

    def r_fit(terms: Terms) -> str:
        formula = code.r_formula(r_variable(name), terms)
        return (
            f"MASS::polr({formula}, data = data{weights}, Hess = TRUE,\n  control = list(reltol = 1e-15, maxit = 1000))"
        )

    def python_fit(terms: Terms) -> str:
        return f"fit({code.python_formula(code.names[name], terms)})"

    y = r_column(r_stand_in(name))
    r_setup, python_setup = (*code.frame().r, f"{y} <- factor({y})"), _python_setup(code, name, options.weights)
    if len(levels) < 3:
        return Script.saying("With two levels this is a logistic regression, whose tab gives its code.")
    if design.sample:
        # svyolr takes no weights but the design's.
        own = f"design$prob <- design$prob / {r_column(r_stand_in(options.weights))}" if options.weights else ""
        fitting = code.survey(
            f"survey::svyolr({code.r_formula(r_variable(name))}, design, control = list(reltol = 1e-15, maxit = 1000))",
            r_setup[-1],
        )
        fitting = replace(fitting, setup=fitting.setup + Script((own,) * bool(own), ()))
        return fitting.reported(Script(code.ratio_lines("model$df.residual", options.confidence), ()))
    is_in_python = bool(python_setup) and bool(design.terms) and not code.is_redundant(context.task)
    lacking = ("# statsmodels cannot fit this model: the R script gives it.",)
    fitting = Fitting(
        Script(r_setup, python_setup if is_in_python else lacking),
        r_fit(design.terms),
        python_fit(design.terms) if is_in_python else "",
        predictions=LEVEL_CHANCES,
        held_out=HELD_LEVEL_CHANCES,
        python_columns="[:, 1:]",
    )
    r = ["summary(model)", "c(log_likelihood = c(logLik(model)))"]
    python = [
        f"print(model.summary(alpha={1 - options.confidence:.10g}))",
        'print(pd.DataFrame({"estimate": model.params, "se": model.bse, "p": model.pvalues})[: model.model.k_vars])',
        'print(pd.DataFrame({"estimate": model.model.transform_threshold_params(model.params)[1:-1]}))',
        'print("log_likelihood:", model.llf)',
    ]
    if design.terms:
        ends = f"confint.default(model, level = {options.confidence})"
        r += [f"{ends}  # Wald's", f"exp(cbind(ratio = coef(model), {ends}))", "car::Anova(model)"]
        python.append("from scipy import stats")
    for term, smaller, larger in design.nested_pairs(2):
        lower = f"{python_fit(smaller)}.llf" if smaller else "model.llnull"
        df = len(design.term_columns[term])
        python += [
            f"gain = 2 * ({python_fit(larger)}.llf - {lower})",
            f'print({string(term_label(term))}, f"Chisq = {{gain}}, p = {{stats.chi2.sf(gain, {df})}}")',
        ]
    return fitting.reported(Script(tuple(r), tuple(python)))


def _python_setup(code: ModelCode, outcome: str, weights: str | None) -> tuple[str, ...]:
    """Empty if the weights are no numbers of cases."""
    if weights and (code.data[weights].values[code.design.rows] % 1).any():
        return ()
    y, lines = code.column(outcome), [*code.frame().python]
    if weights:
        repeated = f"frame.loc[frame.index.repeat({code.column(weights)}.astype(int))].reset_index(drop=True)"
        lines.append(f"frame = {repeated}  # statsmodels takes no weights here.")
    return (
        "from statsmodels.miscmodels.ordinal_model import OrderedModel",
        *lines,
        f"{y} = pd.Categorical({y}).as_ordered()",
        "def fit(formula):",
        '    return OrderedModel.from_formula(formula, frame, distr="logit").fit(method="newton", disp=False)',
    )

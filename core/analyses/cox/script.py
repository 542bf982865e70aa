"""The lines of R and of Python that fit the same Cox model."""

from dataclasses import replace

from core.analyses.cox.options import CoxOptions, design_of, split_terms
from core.analysis import Context
from core.design.design import Design
from core.design.follow_up import FollowUp, Times
from core.inference.regression.formula import ModelCode, r_stand_in, r_variable, stand_in_names
from core.options.elapsed import DAYS_IN
from core.options.terms import Terms, term_key
from core.scripting.code import number, r_name, string, wrapped
from core.scripting.script import Fitting, Script
from core.scripting.values import Code, column_of, r_column


def _periods(design: Design, follow_up: FollowUp, split: Terms, options: CoxOptions) -> list[str]:
    """R's lines for the model in which the `split` terms have columns for each period."""
    cuts, taken = sorted(set(options.split_at)), ["row", "from", "to", "event", "stratum", "period"]
    names = [*stand_in_names([*taken, *(f"{term_key(term)} " for term in design.terms)]).values()][len(taken) :]
    start, stop, status = (
        name and r_column(r_stand_in(name)) for name in (follow_up.start, follow_up.time, follow_up.status)
    )
    strata = ", ".join(r_column(r_stand_in(name)) for name in follow_up.strata)
    given = [
        f"from = {start or -1}",
        f"to = {stop}",
        f"event = {status}",
        *[f"stratum = paste({strata})"] * bool(strata),
    ]
    lines = [
        f"spells <- data.frame({wrapped(['row = seq_len(nrow(data))', *given])})",
        f"cuts <- c({wrapped(map(number, cuts))})",
        'spells <- survSplit(Surv(from, to, event) ~ ., spells, cut = cuts, episode = "period")',
        "x <- model.matrix(model)[spells$row, , drop = FALSE]",
        f"by_period <- function(x) do.call(cbind, lapply(1:{len(cuts) + 1}, function(k) x * (spells$period == k)))",
    ]
    for name, (term, columns) in zip(names, design.term_columns.items(), strict=True):
        own = f"x[, {columns[0]}:{columns[-1]}]"
        lines.append(f"spells${r_name(name)} <- {f'by_period({own})' if term in split else own}")
    right = wrapped([*map(r_name, names), *["strata(stratum)"] * bool(strata)], " +")
    return [
        *lines,
        f"periods <- coxph(Surv(from, to, event) ~ {right}, spells)",
        f"summary(periods, conf.int = {options.confidence})",
        'drop1(periods, test = "Chisq")',
        "cox.zph(periods)",
    ]


def script(options: CoxOptions, context: Context) -> Script:
    design, rows, follow_up = design_of(options, context.data)
    times, dated = Times.of(design, follow_up), Script((), ())
    if options.since:
        (time, end, since), days = (
            map(column_of, (follow_up.time, options.outcome or "", options.since)),
            DAYS_IN[options.unit],
        )
        dated = Script(
            (f'{time.r} <- as.numeric(difftime({end.r}, {since.r}, units = "days")) / {number(days)}',),
            (f"{time.python} = ({end.python} - {since.python}) / pd.Timedelta(days={number(days)})",),
        )
    own, status = times.follow_up, options.status or ""
    code = ModelCode(design, [own.time, *own.other_columns])
    event = string(own.event or "") if context.data[status].levels else number(float(own.event or 1))
    y = r_column(r_stand_in(status))
    r_setup = ("library(survival)", *code.frame().r, f"{y} <- as.numeric({y} == {event})")
    surv = f"Surv({', '.join(r_variable(name) for name in (own.start, own.time, status) if name)})"
    strata = f" + strata({', '.join(map(r_variable, own.strata))})" if own.strata else ""
    if design.sample:
        fitting = code.survey(
            f"survey::svycoxph({code.r_formula(surv, None, strata)}, design)", r_setup[0], r_setup[-1]
        )
        fitting = replace(fitting, setup=dated + fitting.setup)
        report = ("model", *code.ratio_lines("model$degf.resid", options.confidence)) if design.terms else ("model",)
        return fitting.reported(Script(report, ()))
    given = f"status=({code.column(status)} == {event}).to_numpy(float)"
    if own.strata:
        given += (
            f", strata=frame.groupby({[code.names[name] for name in own.strata]}, observed=True).ngroup().to_numpy()"
        )
    formula = code.python_formula(code.names[own.time])
    is_in_python = design.terms and not own.start and not code.is_redundant(context.task)
    lacking = ("# statsmodels cannot fit this model as Plainfit does: the R script gives it.",)

    def r_fit(terms: Terms) -> str:
        return f"coxph({code.r_formula(surv, terms, strata)}, data = data, model = TRUE)"

    first = int(rows.used.searchsorted(rows.used[times.strata == times.main_stratum][0])) + 1
    horizon = number(times.typical if options.horizon is None else options.horizon)
    predictions = (
        *(f"new[[{string(r_stand_in(name))}]] <- {r_column(r_stand_in(name))}[{first}]" for name in own.strata),
        f'curve <- survfit(model, new, conf.type = "log-log", conf.int = {options.confidence})',
        f"with(summary(curve, {horizon}, extend = TRUE), cbind(fit = 1 - surv, lwr = 1 - upper, upr = 1 - lower))",
    )
    fitting = Fitting(
        dated + Script(r_setup, code.frame().python if is_in_python else lacking),
        r_fit(design.terms),
        f'smf.phreg({formula}, frame, {given}, ties="efron").fit()' if is_in_python else "",
        predictions=Script(predictions, ("# statsmodels gives no such chance with an interval: the R script does.",)),
        held_out=Code("", ""),
        model_matrix="model.matrix(model, cbind(new, data[1, setdiff(names(data), names(new)), drop = FALSE]))",
        python_columns="[:, 1:]",
    )
    r = [f"summary(model, conf.int = {options.confidence})", "c(log_likelihood = c(logLik(model)))"]
    if design.terms:
        r += ["c(concordance = concordance(model)$concordance)", "cox.zph(model)"]
    r += [f"anova({r_fit(smaller)},\n  {r_fit(larger)})" for _, smaller, larger in design.nested_pairs(2)]
    if split := split_terms(options, design):
        r += _periods(design, own, split, options)
    python = (
        f"print(model.summary(alpha={1 - options.confidence:.10g}))",
        'print(pd.DataFrame({"estimate": model.params, "se": model.bse, "p": model.pvalues}, model.model.exog_names))',
        'print("log_likelihood:", model.llf)',
        "# The R script also gives the tests of terms and of proportional hazards, and any periods.",
    )
    return fitting.reported(Script(tuple(r), python))

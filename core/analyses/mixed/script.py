"""The lines of R and of Python that fit the same model."""

import numpy as np

from core.analyses.mixed.errors import errors_of, nlme_script
from core.analyses.mixed.generalized.script import generalized_script
from core.analyses.mixed.generalized.setup import Setup
from core.analyses.mixed.lme4 import r_cases, r_random, r_setup
from core.analyses.mixed.options import MixedOptions
from core.analysis import Context
from core.data.keys import groups_of
from core.design.design import Design
from core.design.model_rows import model_rows
from core.inference.means.script import NO_MEANS, means_script
from core.inference.regression.formula import LEAST_SQUARES, ModelCode, python_summary, r_variable
from core.options.grouping_fields import RandomTerm, group_columns
from core.options.terms import Terms
from core.scripting.code import listed, string
from core.scripting.script import Fitting, Script
from core.scripting.values import Code


def script(options: MixedOptions, context: Context) -> Script:
    if options.outcome is None or options.occasions:
        return Script.saying("There is no model yet: stack the columns of repeated measures first.")
    if generalized := Setup.of(options, context.data):
        return generalized_script(generalized, context)
    terms = tuple(dict.fromkeys(options.terms + tuple((name,) for term in options.random for name in term.slopes)))
    groups = group_columns(options.random)
    errors = errors_of(options, context.data)
    others = [*groups, *(errors.columns if errors else ())]
    rows = model_rows(context.data, options.outcome, terms, options.weights, others)
    design = Design(
        context.data,
        rows.used,
        terms,
        options.intercept,
        references=options.references,
        at=options.at,
        bases=options.bases,
    )
    code = ModelCode(design, [options.outcome, *others], weights=options.weights)
    if errors:
        return nlme_script(options, errors, code, r_setup(options, code))
    python = ("# statsmodels cannot fit redundant columns: the R script gives this model.",), ""
    setup, call = python if code.is_redundant(context.task) else _python_fit(options, code)
    average, own = (", re.form = NA", ", allow.new.levels = TRUE") if options.random else ("", "")
    fitting = Fitting(
        Script(r_setup(options, code), setup),
        _r_fit(options, code, options.terms),
        call,
        predictions=Script(
            (f"cbind(fit = predict(model, new{average}))",), ('print(model.predict(new).to_frame("fit"))',)
        ),
        # statsmodels does not predict with a row's own group.
        held_out=Code(f"predict(model, every[held, ]{own})", "" if options.random else "model.predict(every[held])"),
    )
    return fitting.reported(Script(_r_report(options, code), _python_report(options)))


def _count(code: ModelCode, names: tuple[str, ...]) -> int:
    rows = code.design.rows
    return len(groups_of([code.data[name].take(rows) for name in names], len(rows))[1])


def _is_saturated(term: RandomTerm, code: ModelCode) -> bool:
    """With as many random effects as rows, which lme4 refuses unless told not to."""
    slopes = sum(max(len(code.levels.get(name, ())) - 1, 1) for name in term.slopes) * term.correlated
    return _count(code, term.group) * (term.has_level + slopes) >= code.design.cases


def _r_fit(options: MixedOptions, code: ModelCode, terms: Terms) -> str:
    random = "".join(r_random(term, code) for term in options.random)
    given = f"{code.r_formula(r_variable(options.outcome or ''), terms, random)}, data = data"
    given += f", weights = {r_variable(options.weights)}" if options.weights else ""
    if any(_is_saturated(term, code) for term in options.random):
        given += ',\n  control = lme4::lmerControl(check.nobs.vs.nlev = "warning", check.nobs.vs.nRE = "warning")'
    return f"lmerTest::lmer({given}, REML = {str(options.method == 'reml').upper()})" if random else f"lm({given})"


def _r_report(options: MixedOptions, code: ModelCode) -> tuple[str, ...]:
    lines = ["summary(model)"]
    if options.terms and options.random:
        if options.ss == 2 and any(len(term) > 1 and set(term) - set(code.levels) for term in options.terms):
            lines.append(
                "# lmerTest's Type II tests change when a number in an interaction is centred. Plainfit's do not."
            )
        lines.append(f"anova(model, type = {options.ss})")
    if options.compare_with is not None:
        lines += [f"smaller <- {_r_fit(options, code, options.compare_with)}", "anova(smaller, model)"]
    if options.predict:
        lines += [*r_cases(options, code), "cbind(fit = predict(model, new, allow.new.levels = TRUE))"]
    df = ', lmer.df = "satterthwaite", lmerTest.limit = Inf' * bool(options.random)
    return (*lines, *means_script(options, code.design, options.confidence, df).r)


def _outermost(options: MixedOptions, code: ModelCode) -> RandomTerm | None:
    """The grouping that all others lie within."""
    inner = [(term.group, _count(code, term.group)) for term in options.random]
    holds_all = (all(_count(code, term.group + group) == size for group, size in inner) for term in options.random)
    return next((term for term, holds in zip(options.random, holds_all, strict=True) if holds), None)


def _python_fit(options: MixedOptions, code: ModelCode) -> tuple[tuple[str, ...], str]:
    """The lines that prepare for it, and the call."""
    formula, main = code.python_formula(code.names[options.outcome or ""], options.terms), _outermost(options, code)
    lines = [*code.frame().python]
    if not options.random:
        weights = f", weights={code.column(options.weights)}" if options.weights else ""
        return tuple(lines), f"smf.wls({formula}, frame{weights}).fit()"
    together = [term for term in options.random if term.slopes and term.correlated]
    apart = [name for term in options.random if not term.correlated for name in term.slopes]
    is_plain = all(term.has_level for term in options.random) and all(term is main for term in together)
    if options.weights or not is_plain or np.isin(apart, list(code.levels)).any():
        lacks = "weights in a mixed model" if options.weights else "way to fit these slopes"
        return (f"# statsmodels has no {lacks}: the R script gives this model.",), ""
    components = dict[str, str]()
    for place, term in enumerate(options.random, 1):
        group = "groups" if term is main else f"_grouping{place}"
        keys = listed(code.names[name] for name in term.group)
        lines.append(f'frame["{group}"] = frame.groupby([{keys}], observed=True).ngroup()')
        within = "" if term is main else f"C({group}):"
        components |= {term.label: f"0 + C({group})"} if term is not main else {}
        if not term.correlated:
            components |= {f"{name} by {term.label}": f"0 + {within}{code.names[name]}" for name in term.slopes}
    if main is None:
        lines.append(
            'frame["groups"] = 0  # statsmodels takes crossed groupings as parts of one group. This can be slow.'
        )
    slopes = code.python_terms(tuple((name,) for name in main.slopes if main.correlated)) if main else "0"
    given = f'{formula}, frame, groups="groups", re_formula={string(slopes)}'
    if components:
        given += (
            f",\n    vc_formula={{{', '.join(f'{string(key)}: {string(each)}' for key, each in components.items())}}}"
        )
    return tuple(lines), f'smf.mixedlm({given},\n).fit(reml={options.method == "reml"}, method="powell", ftol=1e-12)'


def _python_report(options: MixedOptions) -> tuple[str, ...]:
    if not options.random:
        return python_summary(options.confidence, *LEAST_SQUARES)
    return (
        "# statsmodels has no Satterthwaite's tests, and its standard errors differ a little. The R script gives ours.",
        f"print(model.summary(alpha={1 - options.confidence:.10g}))",
        'print(model.fe_params.to_frame("estimate"))',
        'print("Variances of the random effects:", model.cov_re, sep="\\n")',
        'print(pd.DataFrame({"variance": model.vcomp}, model.model.exog_vc.names))',
        'print("Residual variance:", model.scale)',
        *[NO_MEANS] * bool(options.means),
    )

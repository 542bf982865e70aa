"""A prediction profiler: any regression's prediction, as each of its columns is varied in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakValueDictionary

from core import words
from core.analyses.what_if import plots, report
from core.analyses.what_if.coverage import Coverage
from core.analyses.what_if.options import MOST_PANELS, USUAL_PANELS, WhatIfOptions
from core.analyses.what_if.predictor import Predictor, targets_offered
from core.analyses.what_if.profiler import Profiler, checked_value, written
from core.analyses.what_if.script import script
from core.analysis import Analysis, Context
from core.analysis.settings import Settings
from core.design.variable import Variable
from core.errors import UserError
from core.inference.methods import model_in_words
from core.inference.probing.fields import Choices, ProbedResult
from core.inference.probing.model import confidence_of, probed
from core.inference.validation.options import FAMILY
from core.results.findings import Findings

# By the identity of the fit, which each keeps alive, so that a drag repeats no pass over the rows.
_predictors: WeakValueDictionary[tuple[int, str | None], Predictor] = WeakValueDictionary()
_coverages: WeakValueDictionary[tuple[int, tuple[str, ...]], Coverage] = WeakValueDictionary()


@dataclass(frozen=True, eq=False, kw_only=True)
class WhatIfResult(ProbedResult):
    profiler: Profiler


def run(options: WhatIfOptions, context: Context) -> WhatIfResult:
    task = context.task
    model, named = probed(options, context, task.part(0, 0.7))
    key = id(named.fit), options.target
    if (whole := _predictors.get(key)) is None:
        whole = _predictors[key] = Predictor.of(named.fit, options.target, confidence_of(model))
    variables = whole.variables
    values = {
        name: checked_value(variables[name], typed) for name, typed in options.values.items() if name in variables
    }
    shown = _shown(options, whole)
    names = tuple(each.name for each in shown)
    if (coverage := _coverages.get((id(named.fit), names))) is None:
        coverage = Coverage.of(named.design, list(variables.values()), shown, task.part(0.7, 1))
        _coverages[id(named.fit), names] = coverage
    varied = list(dict.fromkeys([*names, *values]))
    profiler = Profiler(whole.varying_only(set(varied)), coverage.only(varied), shown, options.one_row)

    frame = profiler.frame(values)
    found = profiler.predictor.predict(frame, 1)
    breach = next((columns for columns, failed in profiler.coverage.breaches(frame, 1) if failed[0]), None)
    fit = named.fit
    outcome = fit.equations[0].outcome if fit.equations else fit.design.variable(fit.targets[whole.lines][0])
    offers = plots.offers(profiler, values, (*(breach or ()), *whole.by_importance[:MOST_PANELS]), outcome)
    unused = [name for name in dict.fromkeys([*options.values, *options.columns]) if name not in variables]
    findings = Findings(
        sentences=tuple(report.sentences(profiler, values, found)),
        context=(
            *report.context(profiler, model.title, len(variables), found),
            *[f"Not in the model, and so ignored: {words.quoted_listing(unused)}."] * bool(unused),
        ),
        advice=("The other columns can be given a panel under “Columns to show”.",) * (len(variables) > len(shown)),
        notices=(report.coverage_notice(profiler, values, breach, offers[2].key),),
        tables=report.tables(profiler, values, found),
    )
    targets = () if fit.equations else targets_offered(fit)
    typical = tuple(written(variables[name], variables[name].typical, False) for name in varied)
    choices = {
        "target": Choices(targets, targets, targets.index(options.target) if options.target in targets else 0),
        "values": Choices(tuple(varied), typical),
    }
    return WhatIfResult(findings, tuple(offers), choices=choices, profiler=profiler, keeps_alive=(whole, coverage))


def _shown(options: WhatIfOptions, predictor: Predictor) -> list[Variable]:
    variables = predictor.variables
    chosen = [variables[name] for name in dict.fromkeys(options.columns) if name in variables]
    if len(chosen) > MOST_PANELS:
        raise UserError(f"At most {MOST_PANELS} columns can have a panel. Take some out of “Columns to show”.")
    if not variables:
        raise UserError("Every column of the model is redundant, so there is nothing to vary. Add another to it.")
    usual = list(variables) if len(variables) <= USUAL_PANELS else predictor.by_importance or list(variables)
    return chosen or [variables[name] for name in usual[:USUAL_PANELS]]


def methods(given: Settings) -> Iterator[str]:
    yield f"Predictions were made from {model_in_words(given)}, varying one column at a time."
    yield from given.said(values="They were centred on {}.")


ANALYSIS = Analysis(
    key="what_if",
    question="What if",
    method="prediction profiler",
    family=FAMILY,
    place=45,
    options=WhatIfOptions,
    run=run,
    title=lambda options: "What if",
    script=script,
    methods=methods,
    weights=("frequency", "sampling"),
    sample={"outcome": "y", "terms": ["x", "group", "z"], "values": {"x": 11}},
)

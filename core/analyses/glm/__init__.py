"""Generalized linear models: yes/no outcomes, counts, positive amounts and categories."""

from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

import msgspec

from core import words
from core.analyses.glm.methods import methods
from core.analyses.glm.multinomial_report import multinomial_result
from core.analyses.glm.options import GlmOptions
from core.analyses.glm.report import Report, report_of
from core.analyses.glm.script import script
from core.analyses.glm.setup import GlmSetup
from core.analysis import Analysis, Context, study_key
from core.analysis.result import Result
from core.data.groupings import groupings_version
from core.fingerprint import fingerprint
from core.inference.effects.sentences import model_title
from core.models.families import MULTINOMIAL
from core.models.multinomial import fit_multinomial

# Each lasts as long as a result made from it, so that moving the threshold needs no refit.
_reports: WeakValueDictionary[str, Report] = WeakValueDictionary()


def run(options: GlmOptions, context: Context) -> Result:
    data, task = context.data, context.task
    key = fingerprint(study_key(options.changed(threshold=0), context), groupings_version(data))
    if (report := _reports.get(key)) is None:
        model = GlmSetup.of(options, data)
        if model.options.family == MULTINOMIAL:
            result = multinomial_result(
                fit_multinomial(model.design, model.options, task.part(0, 0.4)),
                model.reason,
                context.seed,
                task.part(0.4, 1),
            )
            notices = (*result.findings.notices, *model.rows.notices)
            return replace(
                result, findings=msgspec.structs.replace(result.findings, notices=notices), in_force=model.options
            )
        report = _reports[key] = report_of(model.fit(task.part(0, 0.4)), model, context, task.part(0.4, 1))
    return replace(report.at(options.threshold), in_force=report.fit.options)


def asked_as(method: str, **own: Any) -> Analysis[GlmOptions]:
    """The analysis under one of the questions that lead to it."""
    return Analysis(
        method=method,
        family="Explain",
        run=run,
        title=lambda options: model_title(options.outcome or "", options.terms) or words.capitalised(method),
        script=script,
        methods=methods,
        weights=("frequency", "sampling"),
        **own,
    )


ANALYSIS = asked_as(
    key="glm",
    question="Explain an amount, or any other outcome",
    method="generalized linear model",
    other_names="GLM, generalised linear model, gamma, link function, skewed, costs",
    place=16,
    options=GlmOptions,
    sample={"outcome": "y", "terms": ["x", "group", ["x", "group"]], "means": ["group"], "family": "gamma"},
)

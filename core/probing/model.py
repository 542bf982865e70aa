"""The model that a question is asked of: one of the project's, or else the usual one for the columns given."""

from dataclasses import replace
from typing import Annotated

from core import words
from core.analyses.glm.fit import GlmFit
from core.analyses.linear.logarithm import on_scale
from core.analysis import Analysis, Context, Model, analysis_named
from core.data.column import Kind
from core.data.dataset import Dataset
from core.design.terms import Terms
from core.errors import UserError
from core.means.scale import Scale
from core.options.analyses_field import ModelField
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, PREDICTORS, ColumnField
from core.options.model_fields import TermsField
from core.prediction.forecaster import Forecaster
from core.regression.fit import Fit
from core.regression.sentences import model_title
from core.task import Task


def _has_no_model(options: "ProbeOptions") -> bool:
    return options.model is None


class ProbeOptions(Options, frozen=True, kw_only=True):
    model: Annotated[str | None, ModelField("Model", "The regression to ask about. This follows its edits.")] = None
    outcome: Annotated[
        str | None,
        ColumnField("Outcome", "What the usual model is to explain.", NUMBERS + CATEGORIES, applies=_has_no_model),
    ] = None
    terms: Annotated[
        Terms,
        TermsField("Explain with", "The columns that may account for the outcome.", PREDICTORS, applies=_has_no_model),
    ] = ()


def usual_model(options: ProbeOptions, data: Dataset) -> tuple[Analysis[Options], Options]:
    analysis = analysis_named("glm" if data[options.outcome or ""].kind is Kind.CATEGORY else "linear")
    return analysis, analysis.options().changed(outcome=options.outcome, terms=options.terms)


def probed(options: ProbeOptions, context: Context, task: Task) -> tuple[Model, Forecaster]:
    if options.model is None:
        analysis, own = usual_model(options, context.data)
        title = model_title(options.outcome or "", options.terms)
        model = Model(title, own, lambda task: analysis.run(own, replace(context, task=task)))
    elif context.models:
        (model,) = context.models
    else:
        raise UserError("The model that this asks about is no longer in the project. Choose another under “Model”.")
    forecaster, title = Forecaster.of(model, task), words.quoted(model.title)
    if context.data.filtered_out[forecaster.design.rows].any():
        raise UserError(f"This uses the rows of {title}. Empty “Groups and filter” here, and filter that model.")
    if not forecaster.design.terms:
        raise UserError(f"{title} has no columns to explain its outcome with. Add some to it.")
    if not getattr(forecaster.fit, "settled", True):
        raise UserError(f"The fit of {title} did not settle, so it has no estimates. See its warning.")
    return model, forecaster


def scale_of(fit: Fit, options: Options) -> Scale:
    """For a fit with one equation. `options` are its model's."""
    if isinstance(fit, GlmFit):
        return fit.scale
    log = getattr(options, "log", "no").replace("take", "is_ln")
    return on_scale(fit.design.data, fit.outcome.name, log, fit.design.rows)[1]


def is_at_edge(fit: Fit) -> bool:
    """Stopped by a limit of its link, so that its intervals mean nothing."""
    return isinstance(fit, GlmFit) and fit.optimum.at_edge


def confidence_of(model: Model) -> float:
    return getattr(model.options, "confidence", 0.95)

"""The model that a question is asked of: one of the project's, or else the usual one for the columns given."""

from dataclasses import replace
from typing import Annotated
from weakref import WeakValueDictionary

from core import words
from core.analyses.glm.fit import GlmFit
from core.analyses.glm.likelihood_fit import LikelihoodFit
from core.analyses.glm.multinomial import MultinomialFit
from core.analyses.linear.logarithm import on_scale
from core.analysis import Context, Model, analysis_named, study_key
from core.data.column import Kind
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
from core.results.result import Findings, Result
from core.stats.estimates import Coefficients
from core.task import Task

# Each lasts as long as a result made from it, so that changing a value or the effect needs no refit.
_usual_fits: WeakValueDictionary[str, Fit] = WeakValueDictionary()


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


def _usual_model(options: ProbeOptions, context: Context) -> Model:
    analysis = analysis_named("glm" if context.data[options.outcome or ""].kind is Kind.CATEGORY else "linear")
    own = analysis.options().changed(outcome=options.outcome, terms=options.terms)

    def result(task: Task) -> Result:
        if (fit := _usual_fits.get(key := study_key(own, context))) is None:
            fit = analysis.run(own, replace(context, task=task)).fit
            assert fit is not None
            _usual_fits[key] = fit
        return Result(Findings(sentences=()), fit=fit)

    return Model(model_title(options.outcome or "", options.terms), own, result)


def probed(options: ProbeOptions, context: Context, task: Task) -> tuple[Model, Forecaster]:
    if options.model is None:
        model = _usual_model(options, context)
    elif context.models:
        (model,) = context.models
    else:
        raise UserError("The model that this asks about is no longer in the project. Choose another under “Model”.")
    forecaster, title = Forecaster.of(model, task), words.quoted(model.title)
    if context.data.filtered_out[forecaster.design.rows].any():
        raise UserError(f"This uses the rows of {title}. Empty “Groups and filter” here, and filter that model.")
    if not forecaster.design.terms:
        raise UserError(f"{title} has no columns to explain its outcome with. Add some to it.")
    if isinstance(forecaster.fit, LikelihoodFit) and not forecaster.fit.settled:
        raise UserError(f"The fit of {title} did not settle, so it has no estimates. See its warning.")
    return model, forecaster


def scale_of(fit: Fit, options: Options) -> Scale:
    """For a fit with one equation. `options` are its model's."""
    if isinstance(fit, GlmFit):
        return fit.scale
    log = getattr(options, "log", "no").replace("take", "is_ln")
    return on_scale(fit.design.data, fit.outcome.name, log, fit.design.rows)[1]


def equations_of(fit: Fit) -> list[Coefficients]:
    return fit.equations if isinstance(fit, MultinomialFit) else [fit.coefficients]


def is_at_edge(fit: Fit) -> bool:
    """Stopped by a limit of its link, so that its intervals mean nothing."""
    return isinstance(fit, GlmFit) and fit.optimum.at_edge


def confidence_of(model: Model) -> float:
    return getattr(model.options, "confidence", 0.95)

"""The model that a question is asked of: one of the project's, or else the usual one for the columns given."""

from dataclasses import replace
from typing import Annotated, get_args
from weakref import WeakValueDictionary

from core import words
from core.analysis import Context, ModelSource, source_of, study_key
from core.analysis.result import Result
from core.data.column import Kind
from core.errors import UserError
from core.inference.effects.sentences import model_title
from core.inference.regression.options import TermBases
from core.inference.validation.named_model import NamedModel
from core.models.base import Model
from core.options.analyses_field import ModelField
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, PREDICTORS, ColumnField
from core.options.model_fields import TermsField
from core.options.terms import Bases, Terms
from core.results.findings import Findings
from core.task import Task

# Each lasts as long as a result made from it, so that changing a value or the effect needs no refit.
_usual_fits: WeakValueDictionary[str, Model] = WeakValueDictionary()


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
    bases: Annotated[Bases, replace(get_args(TermBases)[1], applies=_has_no_model)] = {}


def _usual_model(options: ProbeOptions, context: Context) -> ModelSource:
    method = "glm" if context.data[options.outcome or ""].kind is Kind.CATEGORY else "linear"
    title = model_title(options.outcome or "", options.terms)
    source = source_of(title, method, context, outcome=options.outcome, terms=options.terms, bases=options.bases)

    def result(task: Task) -> Result:
        if (fit := _usual_fits.get(key := study_key(source.options, context))) is None:
            fit = _usual_fits[key] = NamedModel.of(source, task).fit
        return Result(Findings(sentences=()), fit=fit)

    return replace(source, result=result)


def probed(options: ProbeOptions, context: Context, task: Task) -> tuple[ModelSource, NamedModel]:
    if options.model is None:
        model = _usual_model(options, context)
    elif context.models:
        (model,) = context.models
    else:
        raise UserError("The model that this asks about is no longer in the project. Choose another under “Model”.")
    named, title = NamedModel.of(model, task), words.quoted(model.title)
    if context.data.filtered_out[named.design.rows].any():
        raise UserError(f"This uses the rows of {title}. Empty “Groups and filter” here, and filter that model.")
    if not named.design.terms:
        raise UserError(f"{title} has no columns to explain its outcome with. Add some to it.")
    if not named.fit.converged:
        raise UserError(f"The fit of {title} did not settle, so it has no estimates. See its warning.")
    return model, named


def confidence_of(model: ModelSource) -> float:
    return getattr(model.options, "confidence", 0.95)

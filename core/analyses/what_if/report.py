"""The prediction at the values set, in words and in tables."""

import numpy as np

from core import words
from core.analyses.what_if.profiler import Profiler, Values, written
from core.data.column import Kind, with_unit
from core.design.variable import Variable
from core.inference.regression.tables import interval_columns
from core.models.base import Predictions
from core.results.findings import MOST_HEADLINE_WORDS
from core.results.notice import ChangeOptions, Notice, warning
from core.results.table import Heading, Table

_MOST_TOLD = 4


def sentences(profiler: Profiler, values: Values, found: Predictions) -> list[str]:
    told = sorted(profiler.coverage.variables, key=lambda name: name not in values)[: max(_MOST_TOLD, len(values))]
    settings = [_setting(each, values) for name, each in profiler.coverage.variables.items() if name in told]
    where = f"Where {words.listing(settings, most=16)}"
    answer, *more = _prediction(profiler, found)
    if len(f"{where}, {answer}".split()) > MOST_HEADLINE_WORDS:
        return [f"At the values set, {answer}", *more, f"That is {words.uncapitalised(where)}."]
    return [f"{where}, {answer}", *more]


def _prediction(profiler: Profiler, found: Predictions) -> list[str]:
    if not np.isfinite(found.value).any():
        return ["the model has no prediction: its rows cannot tell what goes with that combination."]
    predictor, scale, amounts = profiler.predictor, profiler.predictor.scales[0], profiler.amounts(found)
    if profiler.legend:
        first, *others = np.argsort(-found.value[:, 0])[:_MOST_TOLD]
        chances = words.listing([f"{amounts[line]} for {profiler.legend[line]}" for line in others])
        return [f"the chance {predictor.scales[first].noun} is {amounts[first]}.", f"It is {chances}."]
    said = [f"the predicted {scale.average} {scale.noun} is {amounts[0]}."]
    if found.one_row:
        low, high = (float(end[0, 0]) for end in found.one_row)
        _, least, most = words.rounded_alike(float(found.value[0, 0]), low, high)
        between = with_unit(f"{least} to {most}", scale.noun_and_unit[1])
        said.append(f"About {words.percent(predictor.confidence, 6)} of such rows would fall from {between}.")
    return said


def _setting(variable: Variable, values: Values) -> str:
    text = written(variable, values.get(variable.name, variable.typical), variable.name in values)
    if variable.column.kind is not Kind.NUMBER:
        return f"{variable.name} is {text}"
    unit = variable.column.noun_and_unit[1]
    text = (f"{float(text):,.12g}" if abs(float(text)) >= 10_000 else text).replace("-", words.MINUS)
    return f"{variable.column.noun} is {with_unit(text, unit)}"


def context(profiler: Profiler, title: str, columns: int, found: Predictions) -> list[str]:
    said = [f"This is the model {words.quoted(title)}."]
    if columns > _MOST_TOLD:
        said.append("Columns with no value given are at their average, or their commonest level.")
    if (effects := profiler.predictor.fit.random_effects) and effects.random:
        said.append("It predicts for an average group; a new row is taken to come from a new group.")
    if profiler.predictor.is_separated:
        said.append("It tells some rows for certain, and there its predictions have no interval and are too sure.")
    if found.average is None:
        said.append("The way that it was fitted gives no honest interval.")
    return [*said, "It shows what goes together in these rows, not what changing a value would cause."]


def coverage_notice(profiler: Profiler, values: Values, names: tuple[str, ...] | None, plot: str) -> Notice:
    """`names` are those of the first test of coverage that the values fail."""
    if names is None:
        text = "The data have rows around this combination of values."
        return Notice(code="outside_data", level="passed", title="Within the data", text=text, plot=plot)
    variables = [profiler.coverage.variables[name] for name in names]
    if len(variables) == 1:
        low, high = map(variables[0].column.spoken, variables[0].extent)
        why = f"Here {_setting(variables[0], values)}, but in the data it runs only from {low} to {high}."
    elif variables:
        both = " and ".join(_setting(each, values) for each in variables)
        why = f"No rows are near where {both}, though each occurs by itself."
    else:
        why = "Each value occurs in the data, but together they are further from the usual than any row is."
    text = f"{why} The prediction rests on the model's shape alone, and may be far more wrong than it looks."
    reset = (ChangeOptions("Reset the values", {"values": {}}),) * bool(values)
    return warning("outside_data", "Outside the data", text, plot, reset)


def tables(profiler: Profiler, values: Values, found: Predictions) -> tuple[Table, Table]:
    confidence = profiler.predictor.confidence
    columns = [
        (Heading("estimate", "Predicted", "The model's best guess of the outcome.", "estimate"), found.value[:, 0])
    ]
    for key, ends, about in (
        ("ci", found.average, "Where the average of many such rows lies."),
        ("pi", found.one_row, "Where one new such row is likely to fall."),
    ):
        columns += interval_columns(ends[0][:, 0], ends[1][:, 0], confidence, key, about) if ends else []
    names = profiler.legend or [profiler.predictor.scales[0].name]
    prediction = Table.of("prediction", "Prediction", "Of", [(name, name) for name in names], columns)
    curves = [profile.estimate / profiler.factor for profile in profiler.profiles(values)]
    reach = [np.fmax.reduce(np.fmax.reduce(each, axis=1) - np.fmin.reduce(each, axis=1)) for each in curves]
    texts = [written(each, values.get(each.name, each.typical), each.name in values) for each in profiler.shown]
    about = "How far the prediction moves as this column alone goes over its range."
    settings = [
        (Heading("value", "Value", "What the column is set to.", "text"), texts),
        (Heading("reach", "Moves it by", about), reach),
    ]
    return prediction, Table.of("values", "Values", "Column", [(v.name, v.name) for v in profiler.shown], settings)

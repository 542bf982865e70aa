"""The sentences, tables, plots and columns that the models of many predictors share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, with_unit
from core.data.dataset import Dataset
from core.design.wide import WideDesign
from core.inference.regression.saved import RowValues, column_offers
from core.inference.regression.tables import coding_note
from core.models.regularized import RegularizedFit
from core.results.findings import ColumnOffer, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.planning import plan_for
from core.results.plot import Axis, Band, Handle, Layer, Line, PlotSpec, Points
from core.results.table import Heading, Table
from core.stats.penalized.folds import ValidationCurve
from core.task import Task

NO_P_VALUES = (
    "There are no p-values or intervals, because choosing and shrinking on the same rows would make them false."
)
_NAMED_PATHS, _MOST_PATHS, _MOST_NAMED = 6, 60, 4
LEAST_SKILL = 0.005
_DRAG, _SKILL = "Drag the upright line to choose the model.", "Predicts held-out rows"
StudyT = TypeVar("StudyT")
_studies: WeakValueDictionary[str, Any] = WeakValueDictionary()


def title_of(method: str, outcomes: Sequence[str | None]) -> str:
    return (
        f"{method} for {words.named_or_counted(named, 'outcomes')}"
        if (named := list(filter(None, outcomes)))
        else method
    )


def amount(value: float, outcome: Column) -> str:
    return with_unit(words.number(value), outcome.noun_and_unit[1])


def against_baseline(skill: float, of: str, baseline: str = "the average") -> str:
    if skill < LEAST_SKILL:
        return f"no better than always guessing {baseline}"
    return f"{words.percent(min(skill, 0.99999))} less {of} than always guessing {baseline}"


def miss_sentence(outcome: Column, error: float, baseline: float) -> str:
    """From mean squared errors."""
    return (
        f"In cross-validation, predictions of {outcome.noun} typically miss by {amount(np.sqrt(error), outcome)} "
        f"(RMSE), which is {against_baseline(1 - error / (baseline or 1), 'squared error')}."
    )


def strongest(fit: RegularizedFit, spread: Floats, outcome: int = 0) -> str:
    """Names the columns that move the prediction most."""
    slopes, names = fit.betas[outcome], fit.design.predictor_names
    sizes = np.abs(_per_sd(slopes, spread))
    places = [place for place in np.argsort(-sizes.round(12), kind="stable")[: _MOST_NAMED + 1] if sizes[place]]
    told = [f"{names[place][1]} ({'up' if slopes[place] > 0 else 'down'})" for place in places]
    listed = words.listing(told, most=_MOST_NAMED, total=int(np.count_nonzero(sizes)))
    return f"The prediction moves with {listed}{', largest per SD first' * (len(told) > 1)}." if told else ""


def kept_sentence(method: str, fit: RegularizedFit) -> str:
    kept, width = np.count_nonzero(fit.betas), fit.betas.size
    share = "none of the" if not kept else "all" if kept == width else f"{words.whole(kept)} of the"
    counted = (
        f"{share} {words.whole(width)} predictors" if width > 1 else "the one predictor" if kept else "no predictor"
    )
    return f"{method} keeps {'both predictors' if kept == width == 2 else counted}."


def _per_sd(slopes: Floats, spread: Floats) -> Floats:
    return slopes * np.where(np.isinf(spread), 0, spread)


def skill_check(curve: ValidationCurve, error: float, plot: str, predictors: int) -> Notice:
    """The curve starts with a model that knows next to nothing."""
    lead, se = curve.mean[0] - error, curve.se[curve.mean.argmin()]
    if lead > 2 * se:
        text = "On held-out rows it does better than guessing, by more than two standard errors."
        return Notice(code="no_skill", level="passed", title=_SKILL, text=text, plot=plot)
    if lead > se:
        text = "On held-out rows it does better than guessing, but by less than two standard errors."
        return Notice(code="no_skill", level="borderline", title="Uncertain skill", text=text, plot=plot)
    text = (
        "On held-out rows this model does not clearly beat always guessing the average, so do not read much into "
        "which columns it favours. More rows, or other columns, may help."
    )
    return warning("no_skill", "No clear skill", text, plot, plan_for("regression", predictors))


def skill_unchecked(why: str) -> Notice:
    return Notice(code="no_skill", level="not_checked", title=_SKILL, text=why)


def validation_in_words(curve: ValidationCurve, design: WideDesign) -> str:
    together = f", holding out each {design.together} whole" if design.together else ""
    return f"{words.whole(curve.folds)}-fold cross-validation{together}"


def cross_validated(folds: int, size: str) -> str:
    """Under a table or a plot, since other folds or other rows give the same model other figures."""
    return f"From {folds}-fold cross-validation on {size}."


def kept_study(key: str, design: WideDesign, make: Callable[[], StudyT]) -> StudyT:
    """It lasts as long as a result made from it, so that dragging a setting needs no new cross-validation."""
    key += design.data[design.together].version if design.together else ""
    if (study := _studies.get(key)) is None:
        study = _studies[key] = make()
    return study


def simpler(fewer: int, now: int, noun: str) -> list[Notice]:
    """`fewer` is the size of the simplest model within one standard error of the best."""
    if not 0 < fewer <= now / 2:
        return []
    text = f"With only {words.count(fewer, noun)}, the error is within one standard error of the best."
    remedy = ChangeOptions("Use the simpler model", {"choose": "one_se"})
    return [Notice(code="simpler", level="note", title="Fewer do about as well", text=text, remedies=(remedy,))]


def flattery(chosen: str) -> str:
    return f"The same rows chose {chosen}, which flatters the error a little. “Compare for prediction” allows for that."


def coefficient_table(fit: RegularizedFit, spread: Floats, *more: tuple[Heading, Floats], scale: str = "") -> Table:
    """Largest first, so that those kept come before those dropped."""
    slopes, names = fit.betas[0], fit.design.coefficient_names
    sizes = _per_sd(slopes, spread)
    order = np.argsort(-np.abs(sizes).round(12), kind="stable")
    about = f"The change in the prediction{scale} for one more unit of this, with the others held equal."
    per_sd = Heading("per_sd", "Per SD", "The same for one standard deviation more, so that columns can be compared.")
    columns = [
        (Heading("estimate", "Coefficient", about, "loose"), np.append(fit.intercepts, slopes[order])),
        *((heading, np.append(np.nan, values[order])) for heading, values in [(per_sd, sizes), *more]),
    ]
    rows = [names[0], *(names[place + 1] for place in order.tolist())]
    # A reader must be able to predict from them.
    decimals = min(6, max(3, words.decimals_for(float(np.abs(slopes[slopes != 0]).min(initial=1)))))
    note = f"Coefficients are changes in the prediction{scale}. " * bool(scale) + NO_P_VALUES
    note += f" {coding_note(fit)}".rstrip() if any(fit.design.data[term[0]].levels for term in fit.design.terms) else ""
    return Table.of(
        "coefficients",
        "Coefficients",
        "Predictor",
        rows,
        columns,
        note=note,
        unfolded=len(rows) <= 40,
        decimals=decimals,
    )


def path_plot(
    design: WideDesign, axis: Axis, at: Floats, slopes: Floats, now: Floats, handle: Handle, _: Task
) -> PlotSpec:
    """`slopes` are for scaled predictors. The largest of `now` are named."""
    reach = np.abs(slopes).max(axis=0)
    order = [place for place in np.lexsort((-reach, -np.abs(now)))[:_MOST_PATHS] if reach[place]]
    named = order[:_NAMED_PATHS]
    layers: list[Layer] = [Line(at, slopes[:, place], role="guide") for place in order[_NAMED_PATHS:]]
    layers += [Line(at, slopes[:, place], group=group) for group, place in enumerate(named)]
    some = f" The {_MOST_PATHS} largest are drawn." if np.count_nonzero(reach) > _MOST_PATHS else ""
    low, high = float(slopes.min()), float(slopes.max())
    margin = 0.05 * (high - low) or 1
    return PlotSpec(
        axis,
        Axis("Coefficient per SD", limits=(low - margin, high + margin)),
        (*layers, handle),
        legend=tuple(design.predictor_names[place][1] for place in named),
        caption=f"Each line is one predictor, and the upright one marks the model chosen.{some}",
        advice=_DRAG,
    )


def curve_plot(axis: Axis, at: Floats, curve: ValidationCurve, loss: str, handle: Handle) -> PlotSpec:
    layers = Band(at, curve.mean - curve.se, curve.mean + curve.se), Line(at, curve.mean), handle
    caption = "The error on held-out rows, give or take one standard error. Lower is better."
    return PlotSpec(axis, Axis(loss), layers, caption=caption, advice=_DRAG)


def observed_plot(data: Dataset, rows: Ints, outcome: Column, predicted: Floats, caption: str) -> PlotSpec:
    ends = np.array([predicted.min(), predicted.max()])
    layers = Line(ends, ends, role="guide"), Points(predicted, outcome.values[rows], rows)
    return PlotSpec(Axis("Predicted"), Axis(outcome.title), layers, data.row_ids, caption=caption)


def observed_offers(fit: RegularizedFit) -> list[PlotOffer]:
    design, outcomes = fit.design, fit.outcomes
    caption = "These rows were used in the fit, so new rows will lie further from the line."

    def build(place: int, task: Task) -> PlotSpec:
        return observed_plot(
            design.data, design.rows, outcomes[place], fit.predict_rows(fit.design.rows, task)[place], caption
        )

    offers = [
        PlotOffer(f"observed_{i}", "Observed against predicted", partial(build, i), 1) for i in range(len(outcomes))
    ]
    if len(outcomes) == 1:
        return offers
    return [replace(offer, title=f"{offer.title}: {each.name}") for offer, each in zip(offers, outcomes, strict=True)]


def fitted_columns(fit: RegularizedFit) -> tuple[ColumnOffer, ...]:
    def fitted(place: int) -> Floats:
        return fit.predict_rows(fit.design.rows, Task())[place]

    offered: list[RowValues] = [
        (f"fitted_{place}", f"Fitted {outcome.noun}", f"Fitted {outcome.noun}", partial(fitted, place))
        for place, outcome in enumerate(fit.outcomes)
    ]
    return column_offers(fit.design, offered)

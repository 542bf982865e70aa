"""The lines of R and of Python that score the same models on the same folds."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.analyses.compare_prediction.contest import Contest, entrants_of, places_of
from core.analyses.compare_prediction.options import CompareOptions
from core.analysis import Context, ModelSource
from core.data.column import Column
from core.data.dataset import Dataset
from core.inference.model_scripts import fitting_of, on_rows, own_reading, tuned_of
from core.inference.validation.named_model import NamedModel
from core.inference.validation.script import with_folds
from core.options.models import outcomes_of
from core.scripting.code import indented, number, string, wrapped
from core.scripting.script import Script, Tuned
from core.scripting.values import Code, cell, column_of


def script(options: CompareOptions, context: Context) -> Script:
    contest, entrants = Contest.of(options, context), list(entrants_of(options, context))
    models = [entrants.pop([each.title for each in entrants].index(kept.title)) for kept in contest.models]
    data, lines = on_rows(context.data, np.unique(contest.rows), "The rows that all the models can use")
    shared, observed = (
        replace(context, data=data),
        [_observed(each, models[0].options, contest, data) for each in contest.targets],
    )
    lines += _weights(contest, [NamedModel.of(model, context.task) for model in models])
    if contest.units == "cases":
        unweighted = (
            each.options.changed(weights=None) if getattr(each.options, "weights", None) else each.options
            for each in models
        )
        models = [replace(model, options=options) for model, options in zip(models, unweighted, strict=True)]
    if not contest.all_scored:
        lines += Script.saying(
            "Plainfit also learnt from rows that it could not score, so its numbers differ a little."
        )
    lines += with_folds(contest.folds) + Script(
        (
            "shared <- data",
            f"observed <- cbind({', '.join(each.r for each in observed)})",
            "held_out <- function(predict_fold) {",
            "  predicted <- observed * NA",
            "  for (fold in unique(folds)) predicted[folds == fold, ] <- predict_fold(folds == fold, fold)",
            "  predicted",
            "}",
            "predicted <- list(Baseline = held_out(function(held, fold) {",
            "  rep(apply(observed[!held, , drop = FALSE], 2, weighted.mean, weights[!held]), each = sum(held))",
            "}))",
        ),
        (
            "shared = data",
            f"observed = np.column_stack([{', '.join(each.python for each in observed)}]).astype(float)",
            "def held_out(predict_fold):",
            "    predicted = np.empty(observed.shape)",
            "    for fold in np.unique(folds):",
            "        predicted[folds == fold] = np.reshape(predict_fold(folds == fold, fold), (-1, observed.shape[1]))",
            "    return predicted",
            'predicted = {"Baseline": held_out(lambda held, fold: np.average(observed[~held], 0, weights[~held]))}',
        ),
    )
    for title, model, named in zip(contest.titles[1:], models, contest.models, strict=True):
        if tuned := tuned_of(model, shared):
            setup, body = _tuned(tuned, model, named, contest, shared)
        else:
            setup, body = _regression(model, named, contest, shared)
        own = Script.saying(title) + Script(("data <- shared",), ("data = shared",)) + setup
        python = (
            "def predict_fold(held, fold):",
            *indented(body.python, 4),
            f"predicted[{string(title)}] = held_out(predict_fold)",
        )
        r = (f"predicted[[{string(title)}]] <- held_out(function(held, fold) {{", *indented(body.r, 2), "})")
        lines += own + Script(r, python if body.python else ())
    return lines + _scores(contest.of_chances)


def _weights(contest: Contest, models: list[NamedModel]) -> Script:
    asked = {model.fit.weight_columns for model in models} - {()}
    columns = [column_of(name) for name in asked.pop()] if len(asked) == 1 else []
    r, python = (" * ".join(each) for each in zip(*columns, strict=True)) if columns else ("", "")
    equal = Script(("weights <- rep(1, nrow(data))",), ("weights = np.ones(len(data))",))
    if contest.units != "cases":
        return Script((f"weights <- {r}",), (f"weights = ({python}).to_numpy()",)) if columns else equal
    return (
        Script.saying("One row for each case")
        + Script(
            (f"data <- data[rep(seq_len(nrow(data)), {r}), ]",),
            (f"data = data.loc[data.index.repeat(({python}).astype(int))].reset_index(drop=True)",),
        )
        + equal
    )


def _observed(target: Column, options: Any, contest: Contest, data: Dataset) -> Code:
    """A target is a column, successes as a share of trials, or whether a column has some value."""
    names, rows = outcomes_of(options), contest.rows
    for name in names:
        if data[name].is_measured and np.array_equal(data[name].values[rows], target.values[rows]):
            return column_of(name)
    own = column_of(names[0])
    if trials := getattr(options, "trials", None):
        return Code(f"{own.r} / {column_of(trials).r}", f"{own.python} / {column_of(trials).python}")
    value = cell(data[names[0]], rows[np.argmax(target.values[rows])])
    return Code(f"as.numeric({own.r} == {value.r})", f"{own.python} == {value.python}")


def _tuned(
    tuned: Tuned, model: ModelSource, named: NamedModel, contest: Contest, context: Context
) -> tuple[Script, Script]:
    others = [contest.rows[contest.folds != fold] for fold in range(contest.folds.max() + 1)]
    settings = wrapped(number(tuned.setting(rows, context.task.part(1, 1))) for rows in others)
    said = Script.saying("The setting for each fold. Unless you set it, Plainfit chose it from the other folds alone.")
    place, several = places_of(contest.targets[0], named)[0], len(named.targets) > 1
    r_y, r_pick, python_pick = ("y[!held, ]", f"[, {place + 1}]", f"[:, {place}]") if several else ("y[!held]", "", "")
    r, python = tuned.response
    body = Script(
        (
            f"found <- fit(x[!held, , drop = FALSE], {r_y}, settings[fold]){r_pick}",
            r.format("cbind(1, x[held, , drop = FALSE]) %*% found"),
        ),
        (
            f"found = fit(x[~held], y[~held], settings[fold - 1]){python_pick}",
            f"return {python.format('found[0] + x[held] @ found[1:]')}",
        )
        * tuned.in_python,
    )
    return own_reading(model, context.data) + tuned.lines + said + Script(
        (f"settings <- c({settings})",), (f"settings = [{settings}]",)
    ), body


def _regression(model: ModelSource, named: NamedModel, contest: Contest, context: Context) -> tuple[Script, Script]:
    fitting = fitting_of(model, context)
    r, python = fitting.held_out
    if named.fit.levels:
        places = [places_of(target, named)[0] for target in contest.targets]
        r, python = f"{r}[, c({', '.join(str(place + 1) for place in places)})]", f"{python}.iloc[:, {places}]"
    setup = fitting.setup + Script(("every <- data",), ())
    r_body = ("data <- every[!held, ]", f"model <- {fitting.r}", r)
    if not fitting.held_out.python:
        setup = replace(setup, python=("# statsmodels cannot make this model's predictions: the R script does.",))
    if not (fitting.held_out.python and fitting.python):
        return setup, Script(r_body, ())
    python_body = ("global frame", "frame = every[~held]", f"model = {fitting.python}", f"return {python}")
    return setup + Script((), ("every = frame",)), Script(r_body, python_body)


def _scores(of_chances: bool) -> Script:
    r = "brier = sum(missed) / sum(weights)" if of_chances else "rmse = sqrt(sum(missed) / sum(weights))"
    python = '"brier": missed.sum() / weights.sum()' if of_chances else '"rmse": np.sqrt(missed.sum() / weights.sum())'
    return Script.saying("Skill is the share of the baseline's squared error that a model saves.") + Script(
        (
            "misses <- lapply(predicted, function(each) tapply(weights * rowSums((each - observed)^2), folds, sum))",
            "base <- misses$Baseline",
            "t(sapply(misses, function(missed) {",
            "  skill <- 1 - sum(missed) / sum(base)",
            f"  c(skill = skill, se = sqrt(length(base)) * sd(base - missed - skill * base) / sum(base),\n    {r})",
            "}))",
        ),
        (
            "squares = {name: weights * ((each - observed) ** 2).sum(axis=1) for name, each in predicted.items()}",
            "misses = {name: np.bincount(folds - 1, each) for name, each in squares.items()}",
            'base, scores = misses["Baseline"], {}',
            "for name, missed in misses.items():",
            "    skill = 1 - missed.sum() / base.sum()",
            "    se = np.sqrt(len(base)) * np.std(base - missed - skill * base, ddof=1) / base.sum()",
            f'    scores[name] = {{"skill": skill, "se": se, {python}}}',
            "print(pd.DataFrame(scores).T)",
        ),
    )

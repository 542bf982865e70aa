"""The same learner in scikit-learn, and its nearest kin in R."""

from dataclasses import replace

from core.analyses.learner.options import LearnerOptions
from core.analyses.learner.trial import Trial, lesson_of
from core.analysis import Context
from core.inference.regression.formula import ModelCode, r_variable
from core.inference.validation.script import with_folds
from core.models.learned import Learned
from core.scripting.code import indented, listed, number, string, wrapped
from core.scripting.script import Fitting, Script
from core.scripting.values import Code
from core.stats.learners import LEAVES, MOST_DRAWN, RATE


def script(options: LearnerOptions, context: Context) -> Script:
    lesson = lesson_of(options, context.data)[0]
    fit = Learned.of(lesson, options.method, options.size, context.seed, context.task.part(0, 0.2))
    trial, outcome = Trial.of(lesson, options, context.seed, context.task.part(0.2, 1)), lesson.outcome
    levels = [outcome.column.levels[code] for code in outcome.codes] if outcome.is_category else []
    code = ModelCode(lesson.design, [outcome.name], {outcome.name: levels} if levels else {})
    r_lines, r_fit, r_predict = _in_r(fit, code)
    second = len(levels) == 2
    r_predict, shown = r_predict + "[, 2]" * second, "model({})" + ".iloc[:, -1]" * (not fit.levels)
    label = "prob" if levels else "fit"
    fitting = Fitting(
        code.frame(needed=[outcome.name]) + Script(r_lines, _in_python(fit, code, levels)),
        r_fit,
        "learn(frame)",
        predictions=Script(
            (f"cbind({label} = drop({r_predict.format('new')}))",),
            (f'print(pd.DataFrame({{"{label}": {shown.format("new")}.to_numpy().ravel()}}))',),
        ),
        held_out=Code(r_predict.format("every[held, ]"), shown.format("every[held]")),
    )
    python = (
        f"sizes, missed, baseline = [{wrapped(map(str, trial.settings))}], 0, 0",
        "for fold, size in enumerate(sizes, 1):",
        "    held, rest = frame[folds == fold], frame[folds != fold]",
        "    missed += np.sum((learn(rest, size)(held).to_numpy() - outcomes(held)) ** 2)",
        "    baseline += np.sum((outcomes(rest).mean(axis=0) - outcomes(held)) ** 2)",
        'print("skill:", 1 - missed / baseline)',
    )
    return fitting.reported(Script(("model",), ()) + replace(with_folds(trial.folds), r=()) + Script((), python))


def _in_r(fit: Learned, code: ModelCode) -> tuple[tuple[str, ...], str, str]:
    outcome = fit.lesson.outcome
    formula, kind = code.r_formula(r_variable(outcome.name)), ', type = "prob"' * outcome.is_category
    differs = ("# R grows its trees by other rules, so its numbers differ. The Python script gives Plainfit's.",)
    if fit.method == "tree":
        return differs, f"rpart::rpart({formula}, data)", f"predict(model, {{}}{kind})"
    if fit.method == "forest":
        plain = "plain <- function(rows) setNames(randomForest::na.roughfix(rbind(data[used], rows[used])), paste0("
        lines = (
            *differs,
            f"used <- c({listed(r_variable(name).strip('`') for name in fit.design.variables)})",
            plain + '"v", seq_along(used)))[-seq_len(nrow(data)), , drop = FALSE]',
        )
        call = f"randomForest::randomForest(plain(data), data${r_variable(outcome.name)}, ntree = {fit.model.setting})"
        return lines, call, f"predict(model, plain({{}}){kind})"
    width = len(outcome.codes) if outcome.is_category else 1
    return ("# This method is scikit-learn's: the Python script gives it.",), "NULL", f"matrix(NA, nrow({{}}), {width})"


def _in_python(fit: Learned, code: ModelCode, levels: list[str]) -> tuple[str, ...]:
    outcome, features = fit.lesson.outcome, []
    for each, level in fit.lesson.encoding.features:
        own = f"rows[{string(code.names[each.name])}]"
        features.append(
            f"({own} - {number(each.typical)}) / {number(each.spread)},"
            if level is None
            else f"np.where({own}.isna(), np.nan, {own} == {string(each.column.levels[level])}),"
        )
    y = f"rows[[{string(code.names[outcome.name])}]].to_numpy()"
    y = f"1.0 * ({y} == np.array([{listed(levels)}]))" if levels else y
    centre, unit = ("0", "1") if levels else (number(outcome.typical), number(outcome.spread))
    leaf = f"int(np.clip(len(rows) // 20, 1, {20 if fit.method == 'boosting' else 5}))"
    shared, share = f"min_samples_leaf={leaf}, random_state={fit.seed % 2**32}", '"sqrt"' if levels else "1 / 3"
    is_classifier = fit.method == "boosting" and bool(levels)
    made = {
        "tree": f"tree.DecisionTreeRegressor(max_leaf_nodes=max(size, 2), {shared})",
        "forest": f"ensemble.RandomForestRegressor(size, max_features={share},\n"
        f"        max_samples=min(len(rows), {MOST_DRAWN}), {shared})",
        "boosting": f"ensemble.HistGradientBoosting{'Classifier' if levels else 'Regressor'}(learning_rate={RATE},\n"
        f"        max_iter=size, max_leaf_nodes={LEAVES}, early_stopping=False, {shared})",
        "neighbours": "pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler(),\n"
        "        neighbors.KNeighborsRegressor(min(size, len(rows))))",
    }[fit.method]
    target = "y.argmax(axis=1)" if is_classifier else "y" if levels else "y[:, 0]"
    predicted = f"made.predict{'_proba' * is_classifier}(features(new))"
    return (
        "from sklearn import ensemble, impute, neighbors, pipeline, preprocessing, tree",
        "def features(rows):",
        "    return np.column_stack([",
        *indented(features, 8),
        "    ])",
        "def outcomes(rows):",
        f"    return {y}",
        "# Unless you set the size, Plainfit chooses it afresh for each fit, from that fit's rows alone.",
        f"def learn(rows, size={fit.model.setting}):",
        f"    y = ((outcomes(rows) - {centre}) / {unit}).round(8)",
        f"    made = {made}",
        f"    made.fit(features(rows), {target})",
        f"    return lambda new: pd.DataFrame({centre} + {unit} * {predicted})",
    )

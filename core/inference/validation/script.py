"""What the scripts of models for prediction share."""

from collections.abc import Sequence

from core.arrays import Ints
from core.design.wide import WideDesign
from core.inference.regression.formula import ModelCode, r_stand_in, r_terms
from core.scripting.code import indented, listed, string
from core.scripting.script import Script
from core.scripting.values import r_column

SAME_FOLDS = Script.saying("Plainfit dealt the rows into `folds` at random. With the same folds, the numbers match.")


def with_folds(folds: Ints) -> Script:
    return SAME_FOLDS + Script((), (), {"folds": folds + 1})


def predictors(design: WideDesign, outcomes: Sequence[str], together: str | None = None) -> Script:
    """Makes the matrix `x` and the outcome `y`, and in Python the `names` of the coefficients."""
    code = ModelCode(design, [*outcomes, *filter(None, [together])])
    if _is_plain(code):
        columns = [name for (name,) in design.terms]
        r = f"x <- as.matrix(data[c({listed(map(r_stand_in, columns))})])"
        python = [f"x = frame[[{listed(code.names[name] for name in columns)}]]"]
        python.append('names, x = ["Intercept", *x.columns], x.to_numpy()')
    else:
        r = f"x <- model.matrix(~ {r_terms(design.terms)}, data)[, -1, drop = FALSE]"
        python = ["import patsy", f"x = patsy.dmatrix({string(code.python_terms(design.terms))}, frame)"]
        python.append("names, x = x.design_info.column_names, np.asarray(x)[:, 1:]")
    r_y, python_y = r_column(outcomes[0]), code.column(outcomes[0])
    if len(outcomes) > 1:
        r_y = f"as.matrix(data[c({listed(outcomes)})])"
        python_y = f"frame[[{listed(map(code.names.__getitem__, outcomes))}]]"
    return code.frame() + Script((r, f"y <- {r_y}"), (*python, f"y = {python_y}.to_numpy()"))


def _is_plain(code: ModelCode) -> bool:
    """Then no formula is needed, which matters as they cannot take thousands of terms."""
    return not code.levels and all(len(term) == 1 for term in code.design.terms)


def new_predictors(code: ModelCode) -> Script:
    """Makes `row`, a 1 and then the predictors of the one row of `new`."""
    if _is_plain(code):
        return Script(("row <- c(1, unlist(new))",), ("row = np.r_[1, new.iloc[0]]",))
    terms = code.design.terms
    return Script(
        (f"row <- tail(model.matrix(~ {r_terms(terms)}, rbind(data[names(new)], new)), 1)[1, ]",),
        (
            "new = new.astype(frame.dtypes[new.columns])",
            f"row = np.asarray(patsy.dmatrix({string(code.python_terms(terms))}, new))[0]",
        ),
    )


def python_fit(setting: str, *body: str) -> str:
    """The function `fit`. Its `body` has the standardised `z`, and leaves the `slopes` and `level` for that."""
    lines = [
        "sd = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)",
        "z = (x - x.mean(axis=0)) / sd",
        *body,
        "return np.concatenate([[level - x.mean(axis=0) / sd @ slopes], (slopes.T / sd).T])",
    ]
    return "\n".join([f"def fit(x, y, {setting}):", *indented(lines, 4)])

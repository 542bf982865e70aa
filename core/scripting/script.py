"""Lines of R and of Python that repeat an analysis."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace

from core.arrays import Array, Ints
from core.data.column import Column
from core.scripting.code import comment
from core.scripting.values import Code
from core.task import Task


@dataclass(frozen=True)
class Script:
    """Lines that repeat an analysis on a data frame called `data`, which holds the rows in use."""

    r: tuple[str, ...]
    python: tuple[str, ...]
    # Numbers that the lines find in variables of these names, such as each row's fold.
    lists: Mapping[str, Array] = field(default_factory=dict)
    # What to read into `data` first, if the lines need rows that are not in use.
    table: tuple[Column, ...] = ()
    # Of a regression's whole script, for analyses that build on the model.
    fitting: "Fitting | None" = None

    @classmethod
    def saying(cls, sentence: str) -> "Script":
        return cls((comment(sentence),), (comment(sentence),))

    def __add__(self, later: "Script") -> "Script":
        return Script(
            self.r + later.r, self.python + later.python, {**self.lists, **later.lists}, self.table or later.table
        )


_BY_NAME = Script(
    (
        "b <- setNames(coef(summary(model))[, 1], rownames(coef(summary(model))))",
        "b <- b[names(b) %in% names(w)]",
        "w <- w[names(b)]",
        "covariance <- covariance[names(b), names(b), drop = FALSE]",
    ),
    ("b = np.asarray(model.params)[: len(w)]",),
)
# For an outcome of several levels.
LEVEL_CHANCES = Script(
    ('cbind(prob = predict(model, new, type = "probs"))',), ('print(model.predict(new).iloc[0].to_frame("prob"))',)
)
HELD_LEVEL_CHANCES = Code('rbind(predict(model, every[held, ], type = "probs"))', "model.predict(every[held])")
HC3 = 'effect(model, sandwich::vcovHC(model, "HC3"))'


@dataclass(frozen=True)
class Fitting:
    """A regression's lines as far as its fit: to `data` in R, and to `frame` in Python."""

    setup: Script
    # The calls that give the fit. Where statsmodels has none, `setup` says so.
    r: str
    python: str = ""
    _: KW_ONLY
    # Lines that print what `model` predicts for the rows of `new`.
    predictions: Script
    # The model's `targets` for the rows `every[held]`. If Python's is empty, statsmodels cannot give them.
    held_out: Code
    # For an equation: lines that turn `w`, weights on the model matrix, into those on coefficients `b`, which they set.
    weighing: Callable[[int], Script] = lambda equation: _BY_NAME
    # R's model matrix for `new`.
    model_matrix: str = "model.matrix(delete.response(terms(model)), new)"
    # What picks, of Python's model matrix, the columns that have coefficients.
    python_columns: str = ""
    # Lines that print `effect` with sandwich errors, where the usual packages have the ones that Plainfit uses.
    sandwich: Script | None = None

    @property
    def lines(self) -> Script:
        return self.setup + self.where_fitted(Script((f"model <- {self.r}",), (f"model = {self.python}",)))

    def where_fitted(self, later: Script) -> Script:
        """Lines that need `model`, in the languages that have one."""
        return later if self.python else replace(later, python=())

    def reported(self, report: Script) -> Script:
        return replace(self.lines + self.where_fitted(Script.saying("Results") + report), fitting=self)


@dataclass(frozen=True)
class Tuned:
    """A model that has one setting, such as its penalty."""

    # Makes the matrix `x`, the outcome `y`, and `fit(x, y, setting)`, which gives the intercept and the slopes.
    lines: Script
    # The setting that Plainfit takes when it learns from these rows.
    setting: Callable[[Ints, Task], float]
    # From the linear predictor, at the {} of each, to the outcome's scale: in R, and in Python.
    response: tuple[str, str] = ("{}", "{}")
    # If not, its lines of Python only say so.
    in_python: bool = True

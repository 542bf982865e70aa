"""What an analysis module provides, and the catalogue of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from typing import Any, Generic, TypeVar

from core import words
from core.arrays import Array
from core.data.column import Column
from core.data.dataset import Dataset
from core.errors import UserError
from core.fingerprint import fingerprint
from core.late import late
from core.options.base import Options
from core.plugins import module_names
from core.results.result import Result
from core.scripts.code import comment
from core.task import Task

OptionsT = TypeVar("OptionsT", bound=Options)

# The headings of the Analyse menu, in order.
FAMILIES = ("Explain", "Describe and explore", "Compare groups", "Find structure", "Predict", "Plan")


@dataclass(frozen=True)
class Model:
    """An analysis that fits a model, for work that builds on it."""

    title: str
    options: Options
    result: Callable[[Task], Result]
    # Of its entry, if it is in the project.
    id: str = field(default="", kw_only=True)
    # Gives the columns that its own steps make or change.
    own_columns: Callable[[], tuple[Column, ...]] = field(default=tuple, kw_only=True)

    def reading(self, data: Dataset) -> Dataset:
        """Its table, with whichever rows in use, as this model sees it."""
        return reduce(Dataset.with_column, self.own_columns(), data)


@dataclass(frozen=True)
class Context:
    data: Dataset
    task: Task
    seed: int
    # Those that a `ModelsField` of the options names, less any that are not in the project.
    models: tuple[Model, ...] = ()


def study_key(options: Options, context: Context) -> str:
    """A name for what work with these options depends on, for an analysis that keeps some between runs."""
    data = context.data
    versions = [data[name].version for name in (*options.columns_used(), data.label_column) if name and name in data]
    return fingerprint(options, versions, data.rows_version, context.seed)


@dataclass(frozen=True)
class Script:
    """Lines that repeat an analysis on a data frame called `data`, which holds the rows in use. See docs/scripts.md."""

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


@dataclass(frozen=True)
class Fitting:
    """A regression's lines as far as its fit: to `data` in R, and to `frame` in Python."""

    setup: Script
    # The calls that give the fit. Where statsmodels has none, `setup` says so.
    r: str
    python: str = ""

    @property
    def lines(self) -> Script:
        return self.setup + self.where_fitted(Script((f"model <- {self.r}",), (f"model = {self.python}",)))

    def where_fitted(self, later: Script) -> Script:
        """Lines that need `model`, in the languages that have one."""
        return later if self.python else replace(later, python=())

    def reported(self, report: Script) -> Script:
        return replace(self.lines + self.where_fitted(Script.saying("Results") + report), fitting=self)


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[OptionsT]):
    """A module or package in `core.analyses` names one of these `ANALYSIS`, and is itself named for its key."""

    key: str
    question: str
    method: str
    family: str
    # Its place within the family's part of the menu, lowest first.
    place: int = 50
    options: type[OptionsT]
    # Called only with options that have passed `check`.
    run: Callable[[OptionsT, Context], Result]
    # What its tab is called until the user names it.
    title: Callable[[OptionsT], str]
    script: Callable[[OptionsT, Context], Script]
    # Recipe options for the battery of tests that every analysis inherits. They may use the number columns
    # `y`, `x` and `z`, `count`, and the categories `group` (three levels) and `arm` (two).
    sample: Mapping[str, Any]
    needs_data: bool = True

    @property
    def menu_text(self) -> str:
        return f"{self.question} ({self.method})"


@cache
def catalogue() -> dict[str, Analysis[Any]]:
    """Every analysis by key, in menu order. The first call imports SciPy, so the window makes it on a worker."""
    found = map(analysis_named, module_names("core.analyses"))
    return {a.key: a for a in sorted(found, key=lambda a: (FAMILIES.index(a.family), a.place, a.question))}


def analysis_named(key: object) -> Analysis[Any]:
    """Imports that one alone."""
    if not isinstance(key, str) or key not in module_names("core.analyses"):
        known = words.listing(list(catalogue()), "or", most=50)
        raise UserError(f"There is no analysis called {words.quoted(str(key))}. Choose {known}.")
    return late(f"core.analyses.{key}").ANALYSIS

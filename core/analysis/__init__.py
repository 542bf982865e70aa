"""What an analysis module provides, and the catalogue of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any, Generic, TypeVar

from core import words
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Array as Array
from core.arrays import Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.study import WeightKind
from core.errors import UserError
from core.fingerprint import fingerprint
from core.late import late
from core.options.base import Options
from core.plugins import module_names
from core.scripting.code import comment as comment
from core.scripting.script import Fitting as Fitting
from core.scripting.script import Script, Tuned
from core.steps.scope import Scope
from core.task import Task

OptionsT = TypeVar("OptionsT", bound=Options)

# The headings of the Analyse menu, in order.
FAMILIES = ("Explain", "Describe and explore", "Compare groups", "Find structure", "Predict", "Plan")


@dataclass(frozen=True)
class ModelSource:
    """An analysis that fits a model, for work that builds on it."""

    title: str
    analysis: "Analysis[Any]"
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
class TriedModel(ModelSource):
    """One of the models that the user has tried for an outcome."""

    scope: Scope
    # The ids of the rows that were excluded when it was tried.
    excluded: Ints
    terms_in_words: str
    settings_in_words: Callable[[Dataset], str]
    # The same kind of analysis, with other options or on other rows.
    run: Callable[[Options, Dataset, Task], Result]


@dataclass(frozen=True)
class Context:
    data: Dataset
    task: Task
    seed: int
    # Those that a `ModelsField` of the options names, less any that are not in the project.
    models: tuple[ModelSource, ...] = ()


def study_key(options: Options, context: Context) -> str:
    """A name for what work with these options depends on, for an analysis that keeps some between runs."""
    data = context.data
    versions = [data[name].version for name in (*options.columns_used(), data.label_column) if name and name in data]
    return fingerprint(options, versions, data.rows_version, data.study_version, context.seed)


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[OptionsT]):
    """
    A module or package in `core.analyses` names one of these `ANALYSIS`, and is itself named for its key. A package's
    module `as_KEY` offers the same method under another question.
    """

    key: str
    question: str
    method: str
    # What textbooks, other programs and everyday speech call it, with commas between.
    other_names: str = ""
    family: str
    # Its place within the family's part of the menu, lowest first.
    place: int = 50
    options: type[OptionsT]
    # Called only with options that have passed `check`.
    run: Callable[[OptionsT, Context], Result]
    # What its tab is called until the user names it.
    title: Callable[[OptionsT], str]
    script: Callable[[OptionsT, Context], Script]
    # For a model that has one setting, such as a penalty: its lines as a function of that.
    tuned: Callable[[OptionsT, Context], Tuned] | None = None
    # Its sentences in the methods section of a report.
    methods: Callable[[Settings], Iterator[str]]
    # Recipe options for the battery of tests that every analysis inherits. They may use the number columns
    # `y`, `x` and `z`, `count`, and the categories `group` (three levels) and `arm` (two).
    sample: Mapping[str, Any]
    needs_data: bool = True
    # The kinds of table weight that `run` honours. It is refused on a table that has another.
    weights: tuple[WeightKind, ...] = ()

    @property
    def menu_text(self) -> str:
        return f"{self.question} ({self.method})"


@cache
def catalogue() -> dict[str, Analysis[Any]]:
    """Every analysis by key, in menu order. The first call imports SciPy, so the window makes it on a worker."""
    found = map(analysis_named, _modules())
    return {a.key: a for a in sorted(found, key=lambda a: (FAMILIES.index(a.family), a.place, a.question))}


def analysis_named(key: object) -> Analysis[Any]:
    """Imports that one alone."""
    if not isinstance(key, str) or key not in _modules():
        known = words.listing(list(catalogue()), "or", most=50)
        raise UserError(f"There is no analysis called {words.quoted(str(key))}. Choose {known}.")
    return late(_modules()[key]).ANALYSIS


@cache
def _modules() -> dict[str, str]:
    found = {name: f"core.analyses.{name}" for name in module_names("core.analyses")}
    for file in Path(__file__).parents[1].glob("analyses/*/as_*.py"):
        found[file.stem.removeprefix("as_")] = f"core.analyses.{file.parent.name}.{file.stem}"
    return found


def source_of(title: str, key: str, context: Context, **settings: Any) -> ModelSource:
    """For a model that is not in the project."""
    analysis = analysis_named(key)
    options = analysis.options().changed(**settings)
    return ModelSource(
        title, analysis, options, lambda task: analysis.run(options, replace(context, task=task, models=()))
    )

"""Fields whose choices only the fitted model knows. A `ProbedResult` carries them to the form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from core.analysis.result import Result
from core.options.fields import Field, NameField, Renaming
from core.options.model_fields import Case
from core.options.terms import Term


@dataclass(frozen=True, eq=False)
class Choices:
    labels: tuple[str, ...]
    values: tuple[Any, ...]
    # The position of the one in force.
    current: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class ProbedResult(Result):
    # By the attribute of the options.
    choices: Mapping[str, Choices]


class OfferedField(Field):
    """One of the result's `Choices`. None leaves the choice to the analysis."""


class TargetField(OfferedField, NameField):
    """`str | None`: the name of one of a model's outcomes."""


class EffectName(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    term: Term
    # For each category in the term, and an outcome of several, the level to compare with its reference.
    levels: dict[str, str] = {}


class EffectField(OfferedField):
    """`EffectName | None`. A recipe may give just the term."""

    def normalised(self, raw: Any) -> Any:
        raw = {"term": raw} if isinstance(raw, str | list) else raw
        return {**raw, "term": [raw["term"]]} if isinstance(raw, dict) and isinstance(raw.get("term"), str) else raw

    def renamed(self, value: EffectName | None, options: Any, renaming: Renaming) -> EffectName | None:
        return value and EffectName(tuple(map(renaming.column, value.term)), renaming.values(value.levels))


class SettingsField(Field):
    """`Case`: values of the model's columns. Its `Choices` are those columns, and the typical value of each."""

    def renamed(self, value: Case, options: Any, renaming: Renaming) -> Case:
        return renaming.values(value)

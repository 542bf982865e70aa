"""Fields that name other analyses of the project."""

from dataclasses import dataclass

from core.options.base import Options
from core.options.fields import Field


@dataclass(frozen=True, eq=False)
class ModelsField(Field):
    """`tuple[str, ...]`: the ids of analyses that fit a model. The engine hands them over as `Context.models`."""

    # What the form suggests while none is ticked. It follows "or choose".
    otherwise: str = "columns below to try the usual models"

    def ids(self, value: tuple[str, ...]) -> tuple[str, ...]:
        return value


class ModelField(ModelsField):
    """`str | None`: the id of one such analysis."""

    def ids(self, value: str | None) -> tuple[str, ...]:  # type: ignore[override]
        return () if value is None else (value,)


class TestedModelField(ModelField):
    """One of any table, which is applied to the rows of this one. The engine hands it over as a `TestedModel`."""


def models_named(options: Options) -> list[str]:
    """Those of the analysis's own table, whose rows it shares."""
    own = ((field, value) for field, value in options.applicable() if not isinstance(field, TestedModelField))
    named = (field.ids(value) for field, value in own if isinstance(field, ModelsField))
    return list(dict.fromkeys(entry_id for ids in named for entry_id in ids))


def model_asked_about(options: Options) -> str | None:
    return next((value for field, value in options.applicable() if type(field) is ModelField), None)


def model_tested(options: Options) -> str | None:
    return next((value for field, value in options.applicable() if isinstance(field, TestedModelField)), None)

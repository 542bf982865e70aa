"""Fields that name other analyses of the project."""

from typing import Any

from core.options.base import Options
from core.options.fields import Field


class ModelsField(Field):
    """`tuple[str, ...]`: the ids of analyses that fit a model. The engine hands them over as `Context.models`."""

    def ids(self, value: tuple[str, ...]) -> tuple[str, ...]:
        return value


class ModelField(ModelsField):
    """`str | None`: the id of one such analysis."""

    def ids(self, value: str | None) -> tuple[str, ...]:  # type: ignore[override]
        return () if value is None else (value,)


def models_named(options: Options) -> list[str]:
    named = (field.ids(value) for field, value in options.applicable() if isinstance(field, ModelsField))
    return list(dict.fromkeys(entry_id for ids in named for entry_id in ids))


def model_asked_about(options: Options) -> str | None:
    return next((value for field, value in options.applicable() if isinstance(field, ModelField)), None)


def fits_a_model(options: Options) -> bool:
    """It has terms, and builds on no other analysis, which rules out cycles."""
    return hasattr(options, "terms") and not any(isinstance(option.field, ModelsField) for option in options.form())


def outcomes_of(options: Any) -> tuple[str, ...]:
    """Empty unless they are a model's."""
    if not fits_a_model(options):
        return ()
    return tuple(options.outcomes) if hasattr(options, "outcomes") else tuple(filter(None, [options.outcome]))

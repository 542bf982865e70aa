"""What a model's options say about it, whichever analysis they belong to."""

from typing import Any

from core.options.analyses_field import ModelsField
from core.options.base import Options

# Beside the terms, the options that make it another model. The rest only change what is told of one.
_DEFINING = (
    *("outcome", "outcomes", "log", "family", "link", "event", "trials", "failures", "exposure", "random", "weights"),
    *("status", "start", "strata", "clusters", "serial", "order_by", "bases", "since", "unit"),
    *("intercept", "robust", "firth", "method", "mix", "penalty", "step", "components", "choose"),
)


def fits_a_model(options: Options) -> bool:
    """It has terms, and builds on no other analysis, which rules out cycles."""
    return hasattr(options, "terms") and not any(isinstance(option.field, ModelsField) for option in options.form())


def outcomes_of(options: Any) -> tuple[str, ...]:
    """Empty unless they are a model's."""
    if not fits_a_model(options):
        return ()
    return tuple(options.outcomes) if hasattr(options, "outcomes") else tuple(filter(None, [options.outcome]))


def outcomes_explained(options: Any) -> tuple[str, ...]:
    """Empty too for a model with no terms yet."""
    return outcomes_of(options) if getattr(options, "terms", ()) else ()


def settings_of(options: Options) -> dict[str, Any]:
    """The defining options that apply."""
    applying = (o.attribute for o in options.form() if o.attribute in _DEFINING and o.field.applies(options))
    return {name: getattr(options, name) for name in applying if name != "bases" or getattr(options, name)}


def term_set(options: Any) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(sorted(term)) for term in options.terms)

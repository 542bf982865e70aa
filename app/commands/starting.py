"""What a new analysis starts from: what the analysis on show, or else the table's study, already says."""

from typing import Any

from core.analysis import Analysis
from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.options.base import Options
from core.options.fields import Slot
from core.project.project import Entry
from core.steps.base import Step
from core.steps.set_column import SetColumn

_OF_FOLLOW_UP = ("outcome", "status", "event", "since", "unit", "strata")


def starting_point(analysis: Analysis[Any], shown: Entry | None, data: Dataset) -> tuple[Options, list[Step]]:
    """Its options, and the steps of its own that they need."""
    blank = analysis.options()
    old = shown.options if shown and getattr(shown.options, "status", None) else None
    if old and hasattr(blank, "status") and all(name in data for name in old.columns_used()):
        return carried_over(blank, old, data)
    fields = {option.attribute: option.field for option in blank.form() if option.field.applies(blank)}
    for role in roles_of(data) if "outcome" in fields else ():
        if role.role in ("status", "trials", "failures", "exposure") and role.role in fields:
            event = {"event": role.event} if role.role == "status" else {}
            return blank.changed(outcome=role.of, **{role.role: role.column}, **event), []
        if role.role == "matched_set" and isinstance(sets := fields.get("strata"), Slot) and sets.fewest:
            return blank.changed(outcome=role.of, strata=(role.column,)), []
    return blank, []


def carried_over(blank: Options, old: Options, data: Dataset) -> tuple[Options, list[Step]]:
    """From one analysis of the time to an event to another. The groups of curves are a model's first term."""
    known = {name: getattr(old, name) for name in _OF_FOLLOW_UP}
    if not (hasattr(blank, "terms") and (group := getattr(old, "group", None))):
        return blank.changed(**known), []
    steps: list[Step] = (
        [SetColumn(column=group, kind=Kind.CATEGORY)] if group in data and data[group].is_measured else []
    )
    return blank.changed(**known, terms=((group,),), of_interest=group), steps

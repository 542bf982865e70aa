"""Keeps later steps and analyses pointing at the same columns and levels when a step that renames them changes."""

from collections import Counter
from collections.abc import Mapping, Sequence

from core.options.fields import Renaming
from core.steps.base import Step

_NONE = Renaming({}, {})


def renaming_between(old: Step | None, new: Step | None) -> Renaming:
    """From the names that things had after `old`, to those they have when `new` is there instead."""
    was, now = (old and old.renaming()) or _NONE, (new and new.renaming()) or _NONE
    columns = _rerouted(was.columns, now.columns)
    if old and new and old.column_made() and new.column_made():
        columns[old.column_made()] = new.column_made()
    levels = {
        was.column(name): _rerouted(was.levels.get(name, {}), now.levels.get(name, {}))
        for name in (*was.levels, *now.levels)
    }
    return Renaming({a: b for a, b in columns.items() if a != b}, {name: to for name, to in levels.items() if to})


def _rerouted(was: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """A name that several were merged into stands for no one of them, so it follows only if they stay together."""
    routes = {(was.get(name, name), now.get(name, name)) for name in (*was, *now)}
    ways = Counter(start for start, _ in routes)
    return {start: end for start, end in routes if ways[start] == 1 and start != end}


def followed(steps: Sequence[Step], renaming: Renaming) -> tuple[list[Step], Renaming]:
    """The steps under the new names, and what is left of the renaming for whatever comes after them."""
    renamed = []
    for step in steps:
        if not renaming.columns and not renaming.levels:
            renamed.append(step)
            continue
        renamed.append(step.renamed(renaming))
        renaming = step.passing_on(renaming)
    return renamed, renaming

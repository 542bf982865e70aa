"""Adding or editing an analysis never changes another's numbers."""

from core.errors import UserError
from core.options.analyses_field import models_named
from core.options.tried_field import outcome_compared
from core.project.engine import Engine
from core.task import Task


class Bystanders:
    """Keeps each edit that added or changed an analysis, to check when the window is at rest."""

    def __init__(self, session):
        self._edits, self._engine, self.checked = [], Engine(), 0
        apply = session.apply

        def watched(label, edit):
            before = session.project
            apply(label, edit)
            if _is_about_analyses(before, session.project):
                self._edits.append((label, before, session.project))

        session.apply = watched

    def check(self):
        while self._edits:
            label, before, after = self._edits.pop()
            for entry in before.entries:
                # Those that are about other analyses are meant to follow them.
                if entry in after.entries and not models_named(entry.options) and not outcome_compared(entry.options):
                    assert self._numbers(before, entry) == self._numbers(after, entry), f"{label}: {entry.title}"
                    self.checked += 1

    def _numbers(self, project, entry):
        try:
            data = self._engine.prepare(project, Task(), entry.table)
            return repr(self._engine.analyse(project, entry, data, Task()).findings.tables)
        except UserError:
            return None


def _is_about_analyses(before, after):
    """Analyses also follow a column's new name, but then none is added, and a step has renamed something."""
    renamings = [
        [renaming for table in project.tables for step in table.steps if (renaming := step.renaming())]
        for project in (before, after)
    ]
    made = [[step.column_made() for table in project.tables for step in table.steps] for project in (before, after)]
    renamed = renamings[0] != renamings[1] or (len(made[0]) == len(made[1]) and made[0] != made[1])
    # Returning to a model brings back its exclusions, for every analysis.
    excluded = [{table.id: table.excluded.tolist() for table in project.tables} for project in (before, after)]
    same_rows = all(excluded[1].get(key, rows) == rows for key, rows in excluded[0].items())
    return any(entry not in before.entries for entry in after.entries) and not renamed and same_rows

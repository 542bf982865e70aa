"""Applying a model to a new file, validating it on one, and telling the form which models there are."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QToolButton

from app.workspace import Workspace
from core import words
from core.analysis import ModelSource
from core.data.export import EXPORT_TYPES
from core.data.readers.formats import SUFFIXES
from core.late import late
from core.options.analyses_field import TestedModelField
from core.options.models import fits_a_model
from core.project.document import Edit
from core.task import Task
from widgets.basics import tool_button
from widgets.builder.editors.models import ModelsEditor
from widgets.builder.editors.probing import ModelEditor
from widgets.dialogs.files import choose_file_to_open, choose_file_to_write
from widgets.dialogs.messages import tell
from widgets.icons import ACCENT, icon

if TYPE_CHECKING:
    from core.project.applying import Applied

_FAILURE = "No predictions were saved."
_APPLY = "Save a copy of another file with this model's predictions added."
_VALIDATE = "Score this model on another file whose outcomes are known. The result goes into your report."


class PredictionCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session = space, space.session
        menu, self.buttons = space.menus.analysis, list[QToolButton]()
        menu.addSeparator()
        for item, text, picture, tip, use in (
            ("&Apply the Model to a New File…", "Apply to a new file…", "export", _APPLY, self._apply),
            ("&Validate the Model on a New File…", "Validate on a new file…", "check", _VALIDATE, self._validate),
        ):
            choose = partial(self._choose_file, use)
            space.menus.add(menu, item, choose, None, picture, self._can_apply)
            self.buttons.append(tool_button(text, icon(picture, ACCENT), choose, tip, "link"))
            space.results.uses.insertWidget(len(self.buttons) - 1, self.buttons[-1])
        self._follow_result()
        space.session.changed.connect(self._offer_models)
        space.session.result_changed.connect(self._follow_result)

    def _follow_result(self) -> None:
        entry, result = self._session.entry, self._session.state.result
        for button in self.buttons:
            button.setVisible(bool(entry and result and result.fit and fits_a_model(entry.options)))

    def _offer_models(self) -> None:
        builder, project, table = self._space.builder, self._session.project, self._session.table_id
        for editor in (builder.editors(ModelsEditor) | builder.editors(ModelEditor)).values():
            entries = project.entries if isinstance(editor.field, TestedModelField) else project.entries_of(table)
            editor.offer(
                {
                    entry.id: entry.title + f" ({project.table(entry.table).title})" * (entry.table != table)
                    for entry in entries
                    if fits_a_model(entry.options)
                }
            )

    def _can_apply(self) -> bool:
        entry, result = self._session.entry, self._session.state.current_result
        return bool(self._space.is_free and entry and result and fits_a_model(entry.options))

    def _choose_file(self, use: Callable[[Path], None]) -> None:
        if self._can_apply():
            folder = Path(self._session.project.first.source.path).parent
            choose_file_to_open(self._space.window, "Choose the File to Predict For", folder, "Data", SUFFIXES, use)

    def _validate(self, path: Path) -> None:
        project, entry = self._session.project, self._session.entry
        assert entry is not None

        def work(task: Task) -> Edit:
            return late("core.project.applying").validating_on(project, entry, path, task)

        def read(edit: Edit) -> None:
            self._space.table.after_typing(partial(self._session.apply, f"Validate on {path.name}", edit))

        self._space.run_chore(f"Opening {path.name}…", work, read, "The file was not opened.")

    def _apply(self, path: Path) -> None:
        project, entry = self._session.project, self._session.entry
        assert entry is not None
        model = ModelSource(entry.title, entry.analysis, entry.options, self._session.result_of(entry))

        def work(task: Task) -> "Applied":
            # Imported here because they need SciPy, which the first window does not wait for.
            from core.inference.validation.named_model import NamedModel
            from core.project.applying import apply_to_file

            return apply_to_file(project, entry, NamedModel.of(model, task.part(0, 0.1)), path, task.part(0.1, 1))

        self._space.run_chore(f"Predicting for {path.name}…", work, partial(self._ask_where, path), _FAILURE)

    def _ask_where(self, path: Path, applied: "Applied") -> None:
        kinds = {suffix: name for name, suffix in EXPORT_TYPES.items()}
        suggested, write = path.with_name(f"{path.stem} with predictions.csv"), partial(self._write, applied)
        choose_file_to_write(self._space.window, "Save with the Predictions", suggested, kinds, write)

    def _write(self, applied: "Applied", path: Path) -> None:
        def written(remarks: list[str]) -> None:
            tell(self._space.window, f"{words.quoted(path.name)} was saved.", "\n\n".join(remarks))

        self._space.run_chore(f"Saving {path.name}…", partial(applied.write, path), written, _FAILURE)

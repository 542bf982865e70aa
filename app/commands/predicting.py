"""Applying a model to a new file, and telling the form which models there are."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.workspace import Workspace
from core import words
from core.analysis import ModelSource
from core.data.export import EXPORT_TYPES
from core.data.readers.formats import SUFFIXES
from core.options.models import fits_a_model
from core.task import Task
from widgets.builder.editors.models import ModelsEditor
from widgets.builder.editors.probing import ModelEditor
from widgets.dialogs.files import choose_file_to_open, choose_file_to_write
from widgets.dialogs.messages import tell

if TYPE_CHECKING:
    from core.project.applying import Applied

_FAILURE = "No predictions were saved."


class PredictionCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session = space, space.session
        menu = space.menus.analysis
        menu.addSeparator()
        space.menus.add(menu, "&Apply the Model to a New File…", self._choose_file, when=self._can_apply)
        space.session.changed.connect(self._offer_models)

    def _offer_models(self) -> None:
        builder, entries = self._space.builder, self._session.project.entries_of(self._session.table_id)
        for editor in (builder.editors(ModelsEditor) | builder.editors(ModelEditor)).values():
            editor.offer({entry.id: entry.title for entry in entries if fits_a_model(entry.options)})

    def _can_apply(self) -> bool:
        entry, result = self._session.entry, self._session.state.current_result
        return bool(self._space.is_free and entry and result and fits_a_model(entry.options))

    def _choose_file(self) -> None:
        folder = Path(self._session.project.first.source.path).parent
        choose_file_to_open(self._space.window, "Choose the File to Predict For", folder, "Data", SUFFIXES, self._apply)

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

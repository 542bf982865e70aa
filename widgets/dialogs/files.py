"""The system's dialogs for choosing a file."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from core import words
from widgets.dialogs.messages import tell

Chosen = Callable[[Path], object]


def documents_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def folder_beside(project_file: Path | None) -> Path:
    """Where to suggest that an export goes."""
    return project_file.parent if project_file else documents_folder()


def _dialog(parent: QWidget, title: str, folder: Path, filters: list[str], chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    return dialog


def choose_file_to_open(
    parent: QWidget, title: str, folder: Path, kind: str, suffixes: Iterable[str], chosen: Chosen
) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    dialog = _dialog(parent, title, folder, [f"{kind} ({patterns})", "All files (*)"], chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.open()


def choose_file_to_write(
    parent: QWidget, title: str, suggested: Path, kinds: Mapping[str, str], chosen: Chosen
) -> None:
    """`kinds` names each suffix. The path given to `chosen` always has one of them."""
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}

    def with_suffix(path: Path) -> None:
        whole = path if path.suffix.lower() in kinds else path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
        if whole != path and whole.exists():  # The dialog has not asked about replacing this one.
            tell(parent, "Nothing was saved.", f"{words.quoted(whole.name)} exists. Choose it by its whole name.")
        else:
            chosen(whole)

    dialog = _dialog(parent, title, suggested.parent, list(suffixes), with_suffix)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
    dialog.selectFile(suggested.name)
    dialog.open()

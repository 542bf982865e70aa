"""What is remembered between runs."""

from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QSettings

_MOST_RECENT = 8


class Settings:
    def __init__(self, store: QSettings | None = None) -> None:
        self._store = store or QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Plainfit", "Plainfit")
        # Settings that are kept apart, as a test's are, keep their unsaved work apart too.
        own = Path(store.fileName()).parent if store else user_state_path("Plainfit", appauthor=False)
        self.recovery_folder = own / "recovery"

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default))

    def set_text(self, key: str, text: str) -> None:
        self._store.setValue(key, text)
        self._store.sync()

    def recent_files(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def set_recent_files(self, paths: list[Path]) -> None:
        self.set_text("recent", "\n".join(list(dict.fromkeys(map(str, paths)))[:_MOST_RECENT]))

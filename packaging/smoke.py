"""The smoke test. The installed Python runs it: `python -I -B smoke.py COMMAND [PROJECT...]`.

COMMAND is the installed `plainfit`, and each PROJECT is recomputed along with the examples.
"""

import ast
import importlib
import logging
import os
import stat
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import zipfile
from collections.abc import Callable
from importlib.util import cache_from_source
from pathlib import Path

import pandas
import pyreadstat
from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage

import resources
from app.commands.desktop import Application
from app.settings import Settings
from app.start import import_libraries, import_the_rest, prepare_application
from app.window import MainWindow
from core.data.export import EXPORT_TYPES, export_table
from core.data.readers import ReadChoices, read_file
from core.export.report import formats as report_formats
from core.export.scripts.writing import SUFFIXES
from core.files import replacing
from core.project.opening import EXAMPLES, examples
from core.task import Task
from widgets.dialogs.licences import LicencesWindow
from widgets.plots import export

SITE = resources.FOLDER.parent
SAMPLE = {"année": [1.5, 2.5, 4.0], "ville": ["Genève", "Łódź", "Genève"]}
# R's lm(weight ~ age + sex) gives 120.894 for each week.
BIRTHWEIGHT, ITS_SLOPE = EXAMPLES / "birthweight.json", "121"
_PATIENCE_SECONDS = 180


class Smoke:
    def __init__(self, folder: Path, command: Path, projects: list[Path]) -> None:
        self.folder, self.command, self.projects = folder, command, projects
        self.project = folder / "mon étude №1.plainfit"
        self.application = Application(["plainfit"])
        settings = Settings(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat))
        prepare_application(self.application, settings)
        self.window = MainWindow(settings)
        self.session = self.window.space.session

    def all_that_is_imported_is_there(self) -> None:
        assert SITE.is_relative_to(sys.prefix), f"{SITE} is not an installed copy"
        for file in (file for name in ("app", "core", "widgets") for file in (SITE / name).rglob("*.py")):
            assert Path(cache_from_source(str(file))).exists(), f"{file} is not compiled"
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    for each in node.names:
                        importlib.import_module(each.name)
                elif isinstance(node, ast.ImportFrom) and node.module != "_typeshed":
                    __import__(node.module or "", fromlist=[each.name for each in node.names])
        import_the_rest()
        import_libraries()

    def the_window_opens(self) -> None:
        self.window.show()
        self._wait_until(self.window.windowHandle().isExposed)
        assert self.application.platformName() in ("xcb", "windows", "cocoa")
        assert not self.window.windowIcon().pixmap(32).isNull()

    def the_manual_and_the_licences_show(self) -> None:
        self.window.help.show("linear")
        manual = self.window.help.window
        assert manual and "Options" in manual.browser.toPlainText()
        manual.close()
        next(each for each in self.window.space.menus.help.actions() if each.text() == "&Licences").trigger()
        licences = self.window.findChild(LicencesWindow)
        assert licences and "MIT License" in licences.text.toPlainText()
        licences.close()
        assert "Unicode, Inc." in (resources.LICENCES / "Qt, other code inside it.txt").read_text("utf-8")

    def an_excel_file_loads(self) -> None:
        pandas.DataFrame(SAMPLE).to_excel(self.folder / "relevés d'été.xlsx", index=False, engine="xlsxwriter")
        self._open_sample(self.folder / "relevés d'été.xlsx")

    def an_spss_file_loads(self) -> None:
        with tempfile.TemporaryDirectory() as plain:
            pyreadstat.write_sav(pandas.DataFrame(SAMPLE), f"{plain}/sample.sav")
            self._open_sample(Path(plain, "sample.sav").replace(self.folder / "enquête Łódź.sav"))

    def every_example_recomputes(self) -> None:
        for path in (*(EXAMPLES / each.recipe for each in examples()), *self.projects):
            self._open(path)
            for entry in self.session.project.entries:
                self.session.show_entry(entry.id)
                self._settle()
                assert self.session.state.current_result, f"{path.name}, {entry.title}: {self.session.state.message}"

    def a_project_saves_and_reopens(self) -> None:
        self._open(BIRTHWEIGHT)
        self.session.path = self.project
        for _ in ("as a new file", "over the old one"):
            self.window.files.save()
            self._settle()
        self._open(self.project)
        result = self.session.state.current_result
        assert result and ITS_SLOPE in " ".join(result.findings.sentences)

    def the_command_runs_a_project(self) -> None:
        assert ITS_SLOPE in self._run(self.project)

    def every_format_of_report_exports(self) -> None:
        reports = {suffix: self.folder / f"résumé final{suffix}" for suffix in report_formats.FORMATS}
        self._run(self.project, *(part for path in reports.values() for part in ("--report", path)))
        with zipfile.ZipFile(reports.pop(".docx")) as parts:
            assert ITS_SLOPE in parts.read("word/document.xml").decode()
            assert any(name.startswith("word/media/") for name in parts.namelist()), "It has no plots"
        pdf = reports.pop(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/FontFile" in pdf
        assert len(read_file(reports.pop(".xlsx"), ReadChoices(), Task()))
        for path in reports.values():
            assert ITS_SLOPE in path.read_text("utf-8"), path.name

    def every_format_of_plot_exports(self) -> None:
        picture, page = self.window.space.plots.showing[0].panel.canvas.picture(), export.Page(80, 60, 127)
        for suffix in export.FORMATS:
            content = export.render_plot(picture, suffix, page)
            is_drawing = content.startswith((b"%PDF", b"<?xml"))
            assert len(content) > 1000 if is_drawing else QImage.fromData(content).width() == 400, suffix

    def every_format_of_data_exports(self) -> None:
        data = self.session.data
        for suffix in EXPORT_TYPES.values():
            export_table(data, path := self.folder / f"données{suffix}", Task())
            assert read_file(path, ReadChoices(), Task())["weight"].values.tolist() == data["weight"].values.tolist()

    def both_scripts_export(self) -> None:
        for suffix in SUFFIXES.values():
            self._run(self.project, script := self.folder / f"étude{suffix}", command="script")
            assert "weight" in script.read_text("utf-8") and list(self.folder.glob("étude-*.csv"))

    def a_file_that_is_held_for_a_moment_is_still_saved(self) -> None:
        """As a virus scanner holds one on Windows, where its attributes must also outlast the save."""
        if sys.platform == "win32":
            subprocess.run(["attrib", "+h", self.project], check=True)
        threading.Timer(0.5, self.project.open("rb").close).start()
        with replacing(self.project) as draft:
            draft.write_bytes(self.project.read_bytes())
        if sys.platform == "win32":
            assert self.project.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN
            subprocess.run(["attrib", "-h", self.project], check=True)

    def a_double_click_opens_a_project(self) -> None:
        """The real program, started as the desktop starts it, shows that it has opened the file by listing it."""
        store = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Plainfit", "Plainfit")
        self.window.files.close_project()
        self._settle()
        close = _double_click(self.project, self.command)

        def is_listed() -> bool:
            store.sync()
            return self.project in Settings(store).recent_files()

        try:
            self._wait_until(is_listed)
        finally:
            close()

    def _open(self, path: Path) -> None:
        before = self.session.project
        self.session.document.mark_saved(before)
        self.window.files.open(path)
        self._settle()
        assert self.session.project is not before, f"{path.name} did not open"

    def _open_sample(self, path: Path) -> None:
        self._open(path)
        assert list(self.session.data.names) == list(SAMPLE)
        assert self.session.data["année"].values.tolist() == SAMPLE["année"]

    def _run(self, *arguments: str | Path, command: str = "run") -> str:
        no_screen = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        done = subprocess.run([self.command, command, *arguments], capture_output=True, env=no_screen, timeout=600)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout.decode()

    def _settle(self) -> None:
        for _ in ("the result", "its plots"):
            self._wait_until(lambda: self.window.space.at_rest)

    def _wait_until(self, is_so: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.01)
            self.application.processEvents()
            if is_so():
                return
        raise TimeoutError


def _double_click(project: Path, command: Path) -> Callable[[], object]:
    """Returns the way to close what opened."""
    if sys.platform == "win32":
        from ctypes import windll

        os.startfile(project)
        title, close_message = f"{project.stem} – Plainfit", 0x10

        def close() -> None:
            time.sleep(2)
            window = windll.user32.FindWindowW(None, title)
            assert window, f"No window is titled {title}"
            windll.user32.PostMessageW(window, close_message, 0, 0)

        return close
    if sys.platform == "darwin":
        subprocess.run(["open", "-a", command.parents[2], project], check=True)
        return lambda: subprocess.run(["pkill", "-xf", command], check=True)
    return subprocess.Popen([command, project]).terminate


class _Faults(logging.Handler):
    """What the program would only log, or show in a message box."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.seen: list[str] = []
        logging.getLogger("plainfit").addHandler(self)
        sys.excepthook = lambda *error: self.seen.append("".join(traceback.format_exception(*error)))

    def emit(self, record: logging.LogRecord) -> None:
        self.seen.append(self.format(record))


def main() -> int:
    command, *projects = (Path(each).resolve() for each in sys.argv[1:])
    checks = [name for name in vars(Smoke) if not name.startswith("_")]
    with tempfile.TemporaryDirectory(prefix="Mes données Łódź ", ignore_cleanup_errors=True) as folder:
        smoke, faults, failures = Smoke(Path(folder).resolve(), command, projects), _Faults(), 0
        for name in checks:
            try:
                getattr(smoke, name)()
            except Exception:
                faults.seen.append(traceback.format_exc())
            line = "\n".join([f"{'FAILED' if faults.seen else 'ok'}: {name.replace('_', ' ')}", *faults.seen, ""])
            sys.stdout.buffer.write(line.encode())
            sys.stdout.flush()
            failures += bool(faults.seen)
            faults.seen.clear()
        smoke.session.document.mark_saved(smoke.session.project)
        smoke.window.close()
    print(f"smoke: {len(checks) - failures} passed, {failures} failed", flush=True)
    return failures


if __name__ == "__main__":
    # As in the program, an ordinary exit could unload libraries under work that is still running.
    os._exit(main())

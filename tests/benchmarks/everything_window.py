"""Everything in the program's catalogues and menus, done in the window on tables of each shape. One line a kind."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu

from core.analyses.plot.kinds import KINDS
from core.analysis import catalogue
from core.data.dataset import Dataset
from core.data.export import EXPORT_TYPES, export_table
from core.data.readers import FILE_TYPES
from core.export.report.formats import FORMATS
from core.project import edits
from core.project.file import SavedProject
from core.project.recipe import entry_from_recipe
from core.steps.base import step_from_recipe, step_types
from tests.benchmarks import messy
from tests.benchmarks.scaling import LARGE, MEDIUM, SMALL, WIDE
from tests.benchmarks.scaling_cases import ANALYSES, MANY, PLOTS, PROJECT, STEPS, filled, other_tables
from tests.benchmarks.scenes import Scene
from tests.support import SAMPLE_MODELS, project_of
from widgets.steps.dialog import StepDialog
from widgets.theme import apply_theme

SIZES = {
    "small": ("100 rows", SMALL),
    "medium": ("100k", MEDIUM),
    "large": ("1M", LARGE),
    "wide": ("200 × 2,000", WIDE),
}
# What a million rows are exported and imported with, to save minutes: text, a number, a category and a date.
FILED = ("id", "y", "group", "seen")
MOST_IN_A_MATRIX = 12


def _start(stage, project):
    stage.do(partial(stage.session.open, SavedProject(project), None))


def _shown(stage, name, recipe):
    """Added, with every table unfolded and every plot looked at, and then undone."""
    session, space = stage.session, stage.space
    entry = entry_from_recipe(filled(recipe, session.data))
    yield name, partial(session.apply, "Add", edits.add_entry(entry))
    for key, section in list(space.results.sections.items()):
        if not section.unfolded:
            yield f"{name}, table {key}", section.heading.click
    for offer in session.state.result.plots if session.state.result else ():
        if all(offer is not view.offer for view in space.plots.showing):
            yield f"{name}, plot {offer.key}", partial(space.plots.bring_up, offer.key)
    space.results.unfolded.clear()
    yield f"undoing {name}", session.document.undo


def analyses(stage, data, folder):
    _start(stage, project_of(data, *SAMPLE_MODELS))
    for key, analysis in catalogue().items():
        if key != "plot":
            usual, variants = ANALYSES.get(key, ({}, {}))
            # A tree of so many rows takes most of a minute, or is refused.
            changes = variants["of columns"] if key == "hierarchical" and len(data) >= MEDIUM[0] else {}
            yield from _shown(stage, key, {"analysis": key, **analysis.sample, **usual, **changes})


def plots(stage, data, folder):
    _start(stage, project_of(data))
    for kind in KINDS:
        yield from _shown(stage, kind, {"analysis": "plot", "kind": kind, **PLOTS[kind]})
    if len(numbers := filled({"more": MANY}, data)["more"]) > MOST_IN_A_MATRIX:
        widest = {"analysis": "plot", "kind": "matrix", "more": numbers[:MOST_IN_A_MATRIX]}
        yield from _shown(stage, f"matrix of {MOST_IN_A_MATRIX}", widest)


def steps(stage, data, folder):
    session = stage.session
    _start(stage, project := replace(project_of(data), snapshots=other_tables(data)))
    for key in sorted(step_types()):
        step = step_from_recipe(filled({"step": key, "id": key, **STEPS[key]}, data))
        if step.form():
            yield f"{key}'s dialog", partial(stage.window.preparation.open_dialog, step)
            yield key, next(each for each in stage.window.findChildren(StepDialog) if each.isVisible()).finish
            stage.do(partial(_close_others, stage))
        else:
            yield key, partial(stage.space.add_step, step)
        if session.project is not project:
            yield f"undoing {key}", session.document.undo


def files(stage, data, folder):
    session, window = stage.session, stage.window
    _start(stage, project_of(data, *PROJECT))
    for suffix in FORMATS:
        yield f"report {suffix}", partial(window.reports.write, folder / f"report{suffix}")
    session.path = folder / f"all {len(data)}.plainfit"
    yield "save", window.files.save
    yield "open", partial(window.files.open, session.path)
    data = Dataset.of(data[name] for name in FILED) if len(data) > MEDIUM[0] else data
    for suffixes in filter(set(messy.WRITABLE).intersection, FILE_TYPES.values()):
        path = folder / f"all{next(suffix for suffix in suffixes if suffix in messy.WRITABLE)}"
        if path.suffix in EXPORT_TYPES.values():
            yield (
                f"export {path.suffix}",
                partial(stage.space.run_chore, "", partial(export_table, data, path), len, ""),
            )
        else:
            messy.write(data, path)
        stage.do(partial(_close_others, stage))
        yield f"import {path.suffix}", partial(window.files.open, path)
        path.unlink(missing_ok=True)


def dialogs(stage, data, folder):
    """Every menu, and every command in one that asks for more or opens a window."""
    _start(stage, project_of(data, *PROJECT))
    for action in stage.window.menuBar().actions():
        yield from _asking(stage, QMenu.menuInAction(action))


def _change_theme(stage, name):
    taken, stall = stage.do(partial(apply_theme, QApplication.instance(), name))
    # Hidden widgets follow, in turns that nothing waits for.
    stage.record(f"Change to the {name} theme", taken, max(stall, stage.do(*[lambda: None] * 200)[1]))


def _asking(stage, menu):
    yield f"menu {menu.title().replace('&', '')}", partial(menu.popup, stage.window.pos())
    menu.hide()
    for action in menu.actions():
        if action.isEnabled() and (inner := QMenu.menuInAction(action)):
            yield from _asking(stage, inner)
        elif action.isEnabled() and (action.text().endswith("…") or menu is stage.space.menus.help):
            yield action.text().replace("&", ""), action.trigger
            stage.do(partial(_close_others, stage))


def _close_others(stage):
    for window in QApplication.topLevelWidgets():
        if window is not stage.window and window.isVisible():
            window.close()


def _play(title, shape, stage, folder):
    data = messy.messy(*shape)
    for kind in (analyses, plots, steps, files, dialogs):
        stage.time_worst(f"{title}, {kind.__name__}", kind(stage, data, folder))
    for name in ("dark", "light") if shape == SMALL else ():
        _change_theme(stage, name)


SCENES = [Scene(f"everything_{key}", partial(_play, *size)) for key, size in SIZES.items()]

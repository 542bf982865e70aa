"""Everything that can be done without the window, listed from the program's own catalogues."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from app.console.report import write_runs
from core.analyses.plot.kinds import KINDS
from core.analysis import catalogue
from core.data.dataset import Dataset
from core.data.export import EXPORT_TYPES, export_table
from core.data.readers import FILE_TYPES, ReadChoices, read_file
from core.export.report.formats import FORMATS
from core.export.scripts.export import export_script
from core.export.scripts.writing import SUFFIXES, project_script
from core.inference.multivariate.tree import last_tree
from core.options.fields import ChoiceField
from core.project import edits
from core.project.document import Document
from core.project.engine import Engine
from core.project.file import SavedProject, load_project, save_project
from core.project.headless import Run
from core.steps.base import step_from_recipe, step_types
from core.task import Task
from tests.benchmarks import messy
from tests.support import project_of, sample_project

# Every choice of these options is a variant. One that does not suit the columns is refused, which takes no time.
VARIED = ("method", "family", "linkage", "distance", "validation", "function")
# Stands for the table's number columns, which on wide data are thousands.
MANY = object()
OPEN_PANELS = 2
MODEL = {"terms": [*messy.NUMBERS[:4], "group", "site", "seen"]}
CLUSTERS = {"columns": MANY, "clusters": 4}
# What to change in an analysis's `sample`, and then further variants by name.
ANALYSES = {
    "linear": (
        MODEL,
        {
            "robust, weighted": {"robust": True, "weights": "z", "log": "take"},
            "interactions": {"terms": ["x", "group", "arm", ["x", "x"], ["x", "group"], ["group", "arm"]], "ss": 3},
            "means of 50 groups": {"means": ["site"]},
            "for each of 50 groups": {"terms": ["x", "z"], "for_each": ["site"]},
        },
    ),
    "logistic": (MODEL, {"Firth": {"firth": True}}),
    "count_regression": ({"terms": ["x", "income", "group", "site"]}, {}),
    "multinomial": ({"terms": ["x", "income", "arm", "site"]}, {}),
    "ordinal": ({"outcome": "rating"}, {}),
    "conditional_logistic": ({"strata": "person"}, {}),
    "correspondence": ({"second": "site"}, {}),
    "mixed": (
        {"terms": ["x", "income", "group"], "random": [{"group": "person"}]},
        {
            "slopes": {"random": [{"group": "person", "slopes": ["x"]}]},
            "crossed": {"random": [{"group": "person"}, {"group": "site"}]},
        },
    ),
    "sensitivity": ({}, {"yes/no": {"outcome": "arm"}}),
    "what_if": ({}, {"yes/no": {"outcome": "arm"}}),
    "describe": ({"columns": MANY}, {"50 groups": {"columns": messy.NUMBERS, "by": "site"}}),
    "frequencies": ({"column": "site"}, {"many levels": {"column": "person", "by": None}}),
    "correlation": ({"columns": MANY}, {}),
    "autoregression": ({"outcome": "z", "order": 5}, {}),
    "t_test": ({}, {"paired": {"group": None, "paired_with": "x"}, "ties": {"outcome": "rating"}}),
    "one_way": ({}, {"50 groups": {"group": "site", "marks": "letters"}}),
    "crosstab": ({}, {"50 by 3": {"columns": "site"}}),
    "pca": ({"columns": MANY}, {}),
    "kmeans": (CLUSTERS, {"fuzzy": {"fuzziness": 2}, "clusters chosen": {"clusters": None}}),
    "hierarchical": (CLUSTERS, {"of columns": {"of": "columns", "known_groups": None}}),
    "select_features": ({"columns": MANY, "keep": 3}, {}),
    "ica": ({"columns": MANY, "components": 3}, {}),
    "penalized": ({"terms": MANY}, {"yes/no": {"outcome": "arm"}}),
    "lars": ({"terms": MANY}, {}),
    "component_regression": ({"outcomes": ["y"], "columns": MANY}, {}),
    "compare_prediction": ({"terms": MANY, "folds": 10}, {"yes/no": {"outcome": "arm"}}),
}
PLOTS = {
    **{kind: {"x": "income", "colour": "group"} for kind in ("histogram", "density", "qq")},
    **{kind: {"x": "site", "y": "income"} for kind in ("box", "violin", "dots")},
    **{kind: {"x": "site", "y": "group"} for kind in ("mosaic", "bars")},
    "scatter": {"x": "x", "y": "y", "colour": "group"},
    "lines": {"x": "seen", "y": "y", "colour": "group"},
    "heat_map": {"x": "x", "y": "y"},
    "matrix": {"x": "x", "y": "y", "more": ["z", "income"]},
}
STEPS = {
    "across": {"columns": MANY},
    "aggregate": {"by": ["person"], "columns": MANY, "statistics": ["mean", "median", "sd"]},
    "append": {"table": "whole"},
    "bins": {"column": "income"},
    "date_part": {"column": "seen", "part": "month"},
    "delete_columns": {"columns": ["x"]},
    "delete_rows": {"rows": list(range(1, 50))},
    "drop_duplicates": {"columns": ["person", "group"]},
    "fill_down": {"columns": ["income"]},
    "mark_duplicates": {"columns": ["person", "group"]},
    "recode_columns": {"columns": ["site"], "values": {"site 1": "site 0"}},
    "reverse_columns": {"columns": ["rating"], "lowest": 1, "highest": 5},
    "role": {"column": "person", "role": "unit"},
    "scale": {"name": "score", "columns": ["rating", "count", "z"]},
    "set_columns": {"columns": ["rating", "count"], "kind": "category"},
    "split": {"columns": ["site"], "separator": " "},
    "weight": {"column": "count"},
    "edit_cells": {"columns": {name: {"rows": [3], "cells": ["4"]} for name in ("y", "person", "remark")}},
    "edit_levels": {"column": "person", "names": {"person 1": "person 2"}},
    "filter": {"conditions": [{"column": "remark", "test": "contains", "values": ["NO. 1"]}]},
    "formula": {"formula": 'IF(group = "group 1", LOG(income) / z ^ 2, x - AVERAGE(x))'},
    "insert_columns": {"names": ["new"]},
    "insert_rows": {"rows": [2**61], "below": 12},
    "join": {"table": "keyed", "on": "id"},
    "label_rows": {"column": "id"},
    "lag": {"column": "y", "order_by": "seen", "within": ["person"]},
    "move_columns": {"columns": ["x"], "before": "id"},
    "recode": {"column": "site", "values": {"site 1": "site 0"}},
    "rename_column": {"column": "x", "name": "dose"},
    "reverse": {"column": "rating", "highest": 5},
    "row_number": {},
    "saved_column": {"name": "new", "table": "keyed", "analysis": "", "output": "", "inputs": ""},
    "selection_column": {"name": "new", "table": "keyed"},
    "set_column": {"column": "id", "kind": "category"},
    "sort_rows": {"by": ["site", "income"]},
    "to_long": {"columns": MANY},
    "to_wide": {"keys": ["id"], "names_from": "arm", "values_from": ["y"]},
    "transform": {"column": "income"},
    "transpose": {"names_from": "id", "columns": MANY},
}
PROJECT = ({"analysis": "linear", "outcome": "y", **MODEL}, {"analysis": "describe", "columns": ["y"], "by": "group"})


@dataclass(frozen=True)
class Case:
    subject: str
    variant: str
    # Given the table and a folder, does what is not to be timed and returns the call that is.
    prepare: Callable


def cases():
    for key, analysis in catalogue().items():
        if key != "plot":
            changes, named = ANALYSES.get(key, ({}, {}))
            recipe = {"analysis": key, **analysis.sample, **changes}
            subject, prepare = (f"{key}, 1 row in 100", _tree) if key == "hierarchical" else (key, _analysis)
            yield from _variants(subject, analysis.options, recipe, named, prepare)
    for kind in KINDS:
        recipe = {"analysis": "plot", "kind": kind, **PLOTS[kind]}
        named = {"smooth": {"fit": "smooth"}, "panels": {"panels": "arm"}} if kind == "scatter" else {}
        yield from _variants(f"plot: {kind}", None, recipe, named, _analysis)
    for key, step in sorted(step_types().items()):
        yield from _variants(f"step: {key}", step, {"step": key, **STEPS[key]}, {}, _step)
    for suffixes in filter(set(messy.WRITABLE).intersection, FILE_TYPES.values()):
        suffix = next(suffix for suffix in suffixes if suffix in messy.WRITABLE)
        yield Case(f"import {suffix}", "", partial(_import, suffix))
    yield from (Case(f"export {suffix}", "", partial(_export, suffix)) for suffix in EXPORT_TYPES.values())
    yield from (Case(f"report {suffix}", "", partial(_report, suffix)) for suffix in FORMATS)
    yield from (Case(f"script {suffix}", "", partial(_script, suffix)) for suffix in SUFFIXES.values())
    yield from (Case(name, "", prepare) for name, prepare in (("save", _save), ("open", _open), ("undo", _undo)))


def _variants(subject, options, recipe, named, prepare):
    variants = {"": {}}
    for option in options.form() if options else ():
        if option.recipe_name in VARIED and isinstance(option.field, ChoiceField):
            usual = recipe.get(option.recipe_name, option.default)
            variants |= {each: {option.recipe_name: each} for each in option.field.choices if each not in (None, usual)}
    return [Case(subject, name, partial(prepare, recipe | changes)) for name, changes in (variants | named).items()]


def filled(recipe, data):
    many = [name for name in data.names if name in messy.NUMBERS or name.startswith("w")]
    return {name: many if value is MANY else value for name, value in recipe.items()}


def _analysis(recipe, data, folder):
    """With its checks, and the plots that the window shows unasked."""
    project = sample_project(data, filled(recipe, data))

    def run():
        last_tree.clear()
        offers = Engine().analyse(project, project.entries[0], data, Task()).plots
        shown = {-1 if offer.large else offer.panel: offer for offer in reversed(offers)}
        return [offer.build(Task()) for panel, offer in shown.items() if panel < OPEN_PANELS]

    return run


def _tree(recipe, data, folder):
    """Its time grows with the square of the rows, whatever the method."""
    rows = np.arange(len(data) // 100 if len(data) > 1000 else len(data))
    return _analysis(recipe, Dataset.of(column.take(rows) for column in data.columns), folder)


def other_tables(data):
    backwards = np.arange(len(data))[::-1]
    keyed = [data["x"].take(backwards).changed(name="other"), data["id"].take(backwards)]
    return {"whole": data, "keyed": Dataset.of(keyed, data.row_ids[backwards])}


def _step(recipe, data, folder):
    project = replace(project_of(data, steps=[step_from_recipe(filled(recipe, data))]), snapshots=other_tables(data))
    return lambda: Engine().prepare(project, Task(), strict=True)


def _import(suffix, data, folder):
    messy.write(data, path := folder / f"import{suffix}")
    return lambda: read_file(path, ReadChoices(), Task())


def _export(suffix, data, folder):
    return lambda: export_table(data, folder / f"export{suffix}", Task())


def _worked_out(data):
    engine, project = Engine(), project_of(data, *PROJECT)
    prepared = engine.prepare(project, Task())
    return (
        engine,
        project,
        {each.id: engine.analyse(project, each, prepared, Task()).findings for each in project.entries},
    )


def _report(suffix, data, folder):
    engine, project, _ = _worked_out(data)
    return lambda: write_runs([(Run("report", data, project=project), engine)], folder / f"report{suffix}")


def _script(suffix, data, folder):
    engine, project, _ = _worked_out(data)
    return lambda: export_script(project_script(engine, project, Task()), folder / f"script{suffix}", Task())


def _save(data, folder):
    saved = SavedProject(*_worked_out(data)[1:])
    return lambda: save_project(saved, folder / "saved.plainfit", Task())


def _open(data, folder):
    _save(data, folder)()
    return lambda: load_project(folder / "saved.plainfit", Task())


def _undo(data, folder):
    """Of an exclusion, until the results are back."""
    engine, project, _ = _worked_out(data)
    document = Document(project)

    def run():
        document.apply("Exclude", edits.exclude_rows(data, data.row_ids[::3]))
        document.undo()
        prepared = engine.prepare(document.project, Task())
        return [engine.analyse(document.project, entry, prepared, Task()) for entry in project.entries]

    return run

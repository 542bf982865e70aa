"""Whole scripts: a heading, the data, and the analyses."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core import VERSION, words
from core.analysis import Context
from core.data.cells.categories import recoded
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.weights import with_weights_checked
from core.errors import UserError
from core.export.scripts.analyses import is_import, readers, write_analysis
from core.export.scripts.preparation import write_own_steps, write_preparation
from core.export.scripts.weights import repeated, write_weights
from core.project.engine import Engine, own_steps, stepped
from core.project.project import Entry, Project
from core.scripting.code import NOT_CODE, comment, string
from core.scripting.page import STEM, Page, file_ending
from core.task import Task

Language = Literal["r", "python"]
SUFFIXES: dict[Language, str] = {"r": ".R", "python": ".py"}
# Left to itself, pandas prints "..." for the middle columns of a table, where t and p are.
_IN_FULL = (
    'pd.set_option("max_colwidth", None, "display.max_columns", None, "display.max_rows", 500, "display.width", 250)'
)
_USUAL = {"numpy": "np", "pandas": "pd", "statsmodels.api": "sm", "statsmodels.formula.api": "smf"}


@dataclass(frozen=True, eq=False)
class Written:
    texts: Mapping[Language, str]
    # By what follows the stem in the file's name.
    files: Mapping[str, Sequence[Column]]
    # What was left out, and why.
    remarks: tuple[str, ...] = ()

    def files_for(self, language: Language) -> dict[str, Sequence[Column]]:
        return {ending: each for ending, each in self.files.items() if STEM + ending in self.texts[language]}

    def text(self, language: Language, stem: str) -> str:
        return self.texts[language].replace(STEM, string(stem)[1:-1])


def project_script(engine: Engine, project: Project, task: Task) -> Written:
    """From the data as it was opened. An analysis that cannot be done is left out, with the reason."""
    page, remarks, prepared = Page(), [], dict[str, Dataset]()
    stepping = {entry.table for entry in project.entries if own_steps(project, entry)}
    followed = stepping | {table.parent for table in project.tables}
    number = {table.id: str(place) * (place > 1) for place, table in enumerate(project.tables, 1)}
    several = len(project.entries) > 1 or len(project.tables) > 1
    for part, table in task.part(0, 0.3).shares(project.tables):
        data = prepared[table.id] = engine.prepare_whole(project, part.part(0, 0.3), table.id)
        if not data.columns:
            continue
        if len(project.tables) > 1:
            page.heading(f"The table {words.quoted(table.title)}")
        if table.parent is not None:
            _start_from(page, f"passing{number[table.parent]}")
        write_preparation(page, project, data, part.part(0.3, 1), f"passing{number[table.id]}" * (table.id in followed))
        if several:
            page.add(f"prepared{number[table.id]} <- data", f"prepared{number[table.id]} = data")
    for part, entry in task.part(0.3, 1).shares(project.entries):
        data, steps = prepared[entry.table], own_steps(project, entry)
        page.heading(entry.title)
        start, files = (len(page.r), len(page.python)), dict(page.files)
        try:
            engine.analyse(project, entry, data, part.part(0, 0.5))
            if len(project.entries) > 1:
                page.announce(entry.title)
            if steps:
                _start_from(page, f"passing{number[entry.table]}")
                write_own_steps(page, project, data, steps, part.part(0.5, 0.5))
            elif several and entry.analysis.needs_data:
                _start_from(page, f"prepared{number[entry.table]}")
            _write(page, engine, project, entry, data, part.part(0.5, 1))
        except UserError as error:
            del page.r[start[0] :], page.python[start[1] :]
            page.files = files
            page.say(f"Left out: {error}")
            remarks.append(f"Left out: {entry.title}. {error}")
    return _finished(page, remarks)


def _start_from(page: Page, frame: str) -> None:
    page.add(f"data <- {frame}", f"data = {frame}.copy()")


def analysis_script(engine: Engine, project: Project, entry: Entry, task: Task) -> Written:
    """From the prepared data, of which the file has only the rows in use and the columns that the analysis needs."""
    page, data = Page(), engine.prepare_whole(project, task.part(0, 0.1), entry.table)
    engine.analyse(project, entry, data, task.part(0.1, 0.5))
    own = stepped(data, own_steps(project, entry), task.part(0.5, 0.5))
    users = [entry.options, entry.scope, *(model.options for model in engine.models(project, entry, data))]
    names = [name for options in users for name in options.columns_used() if name in own]
    if entry.analysis.needs_data and names:
        rows, names = np.flatnonzero(own.in_use), [*names, *(own.study.weight.columns if own.study.weight else ())]
        page.begin("The prepared data, without rows that are excluded or filtered out")
        page.read([_with_levels_in_use(own[name].take(rows)) for name in dict.fromkeys(names)], "data", "data")
    page.heading(entry.title)
    _write(page, engine, project, entry, data, task.part(0.5, 1))
    return _finished(page, [])


def _with_levels_in_use(column: Column) -> Column:
    """A level such as a patient's name must not give away a row that is left out."""
    if not column.levels or column.ordered:
        return column
    present = column.level_counts() > 0
    levels = tuple(level for level, there in zip(column.levels, present, strict=True) if there)
    return column.changed(values=recoded(column.values, present.cumsum() - 1), levels=levels)


def _write(page: Page, engine: Engine, project: Project, entry: Entry, data: Dataset, task: Task) -> None:
    """The analysis is given the table as the script then has it: with a row for each case, and scores for scales."""
    if entry.analysis.needs_data:
        write_weights(page, data)
        data = repeated(with_weights_checked(data))
    own, models = stepped(data, own_steps(project, entry), task.part(0, 0)), engine.models(project, entry, data)
    for options in readers(entry, models):
        for scale in options.scales_scored(own):
            page.assign(scale.name, page.scores(scale))
        own = options.reading(own)
    write_analysis(page, entry, Context(own, task, project.seed, models))


def _finished(page: Page, remarks: list[str]) -> Written:
    # Python takes a file's encoding from a comment on its first two lines, so those hold no text of the user's.
    heading = [
        comment(f"Written by Plainfit {VERSION}."),
        comment("Run it in the folder that holds its data." if page.files else "It needs no data."),
    ]
    code = NOT_CODE.sub("", "\n".join(page.r))
    packages = sorted({one or other for one, other in re.findall(r"(\w+)::|library\((\w+)\)", code)})
    needs = [f"# If need be, first: install.packages(c({', '.join(map(string, packages))}))"] * bool(packages)
    if not all(part.isascii() for part in NOT_CODE.findall("\n".join(page.r)) if part[0] != "#"):
        needs.append('if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))')
    body = [line for line in page.python if not is_import(line)]
    # A formula's np.log is within quotes.
    code = NOT_CODE.sub(lambda text: "np." * text[0].startswith('"np.log('), "\n".join(body))
    if re.search(r"\bprint\(", code):
        body, code = [_IN_FULL, *body], f"{code} pd."
    imports = {line for line in page.python if is_import(line)}
    imports |= {f"import {name} as {short}" for name, short in _USUAL.items() if re.search(rf"\b{short}\.", code)}
    return Written(
        {"r": _spaced([*heading, *needs], page.r), "python": _spaced([*heading, "", *_merged(imports)], body)},
        {file_ending(label): columns for label, columns in page.files.items()},
        tuple(remarks),
    )


def _merged(imports: set[str]) -> list[str]:
    names = defaultdict[str, set[str]](set)
    for line in imports:
        start, _, imported = line.partition(" import ")
        names[start].update(imported.split(", "))
    lines = [f"{start} import {', '.join(sorted(each))}" if any(each) else start for start, each in names.items()]
    return sorted(lines, key=lambda line: (line.startswith("from"), line))


def _spaced(heading: list[str], code: list[str]) -> str:
    """With a blank line before each run of comments, and around each of Python's functions."""
    lines, defining = list(heading), False
    for line in (part for each in code for part in each.split("\n")):
        if line[:1] not in ("", " "):
            if lines[-1][:1] not in ("", "#") and (defining or line.startswith(("#", "def "))):
                lines.append("")
            defining = line.startswith("def ")
        lines.append(line)
    return "\n".join([*lines, ""])

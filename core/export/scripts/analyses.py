"""One analysis's lines, with its own filter and its groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core import words
from core.analysis import Context, ModelSource
from core.data.dataset import Dataset
from core.errors import UserError
from core.export.scripts.conditions import passing
from core.inference.validation.tested import TestedModel
from core.late import late
from core.options.base import Options
from core.options.fields import ChoiceField
from core.project.project import Entry
from core.scripting.code import indented, listed
from core.scripting.page import Page
from core.scripting.script import Script
from core.scripting.values import cell, column_of
from core.steps.conditions import in_words


def readers(entry: Entry, models: Sequence[ModelSource]) -> list[Options]:
    """The options that the script's table is read under. A model that is only tested on it was fitted elsewhere."""
    return [entry.options, *(model.options for model in models if not isinstance(model, TestedModel))]


def write_analysis(page: Page, entry: Entry, context: Context) -> None:
    """The script has the rows in use in `data`."""
    scope, data = entry.scope, entry.scope.narrowed(context.data)
    for options in readers(entry, context.models):
        _check_choices(options, data)
    if entry.why:
        page.say(entry.why)
    if not entry.analysis.needs_data:
        page.extend(entry.analysis.script(entry.options, context))
        return
    if scope.filter:
        page.say(f"Only the rows where {in_words(scope.filter, scope.filter_match)}")
        page.keep_rows(passing(data, scope.filter, scope.filter_match))
    if scope.for_each:
        _for_each(page, entry, replace(context, data=data))
    else:
        page.extend(_script(entry, replace(context, data=data)))


def _script(entry: Entry, context: Context) -> Script:
    plain = entry.analysis.script(entry.options, context)
    if not entry.scope.impute:
        return plain
    return late("core.inference.imputing").imputing_script(plain, entry.options, entry.scope, context.seed)


def _check_choices(options: Options, data: Dataset) -> None:
    """Scripts spell out choices unquoted, and a project file could hold anything in one that does not apply."""
    for option in options.form():
        if isinstance(option.field, ChoiceField) and (value := getattr(options, option.attribute)) != option.default:
            option.field.check(value, options, data)


def _for_each(page: Page, entry: Entry, context: Context) -> None:
    data, names = context.data, entry.scope.for_each
    codes, groups = entry.scope.groups(data)
    scripts: dict[int, Script | str] = {}
    for part, code in context.task.shares(groups):
        own = replace(context, data=data.keeping(codes == code), task=part)
        try:
            entry.analysis.run(entry.options, own)
            scripts[code] = _script(entry, own)
        except UserError as error:
            scripts[code] = str(error)
    first = next(iter(scripts.values()))
    if isinstance(first, Script) and all(_is_plain(each) and each == first for each in scripts.values()):
        _loop(page, names, first)
        return
    page.say("The groups need different lines, so each is written out.")
    page.add("everyone <- data", "everyone = data")
    for code, script in scripts.items():
        title = words.listing([f"{name} = {value}" for name, value in zip(names, groups[code], strict=True)])
        page.begin(f"For {title}" if isinstance(script, Script) else f"Left out for {title}: {script}")
        if isinstance(script, Script):
            row = int(np.argmax(codes == code))
            pairs = [(column_of(name, "everyone"), cell(data[name], row)) for name in names]
            r = " & ".join(f"{column.r} %in% {value.r}" for column, value in pairs)
            python = " & ".join(f"({column.python} == {value.python})" for column, value in pairs)
            page.add(f"data <- everyone[{r}, , drop = FALSE]", f"data = everyone[{python}].reset_index(drop=True)")
            page.announce(title)
            page.extend(script)


def _is_plain(script: Script | str) -> bool:
    return isinstance(script, Script) and not script.lists and not script.table


def _loop(page: Page, names: tuple[str, ...], script: Script) -> None:
    imports = [line for line in script.python if is_import(line)]
    body = [line for line in script.python if not is_import(line)]
    page.extend(
        Script(
            (
                f"for (data in split(data, data[c({listed(names)})], drop = TRUE, lex.order = TRUE)) withAutoprint({{",
                f"  data[1, c({listed(names)}), drop = FALSE]",
                *indented(script.r, 2),
                "}, echo = FALSE)",
            ),
            (
                *imports,
                f"for group, data in data.groupby([{listed(names)}], observed=True):",
                *indented(["print(group)", "data = data.reset_index(drop=True)", *body], 4),
            ),
        )
    )


def is_import(line: str) -> bool:
    return line.startswith(("import ", "from "))

"""Names and levels that would break a script, or run as code, if they were pasted in."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.options.fields import Renaming
from core.project.table import Source

NAMES = {
    "y": 'say "hi" \\ `there`',
    "x": "q()",
    "z": "1) 体重, 5% (кг/м-2",
    "u": ".",
    "gappy": "=1+1",
    "count": "NA",
    "trials": "two\r\nlines\\",
    "successes": "<b>it's</b> {0} {}",
    "weight": "C",
    "score": "lambda",
    "group": '`); stop("ran"); (`',
    "arm": "quit (1)",
    "cured": "'); raise SystemExit #\nquit()",
    "site": "data",
    "subject": "who is it",
    "item": "a:b ~ c | d",
    "half": "rows",
    "day": "\u202eيوم",
    "moment": "\t",
    "note": " 😀 ",
}
LEVELS = {
    "group": {"high": "NA", "low": 'a "b" \\', "mid": "=1+1"},
    "arm": {"drug": "<b>`é`</b>", "placebo": "two\r\nlines"},
    "cured": {"no": "nan", "yes": "да');quit()#"},
    "site": {"north": "'=north", "south": " None "},
}
RENAMING = Renaming(NAMES, LEVELS)


def made_awkward(project):
    def renamed(column):
        levels = tuple(LEVELS.get(column.name, {}).get(level, level) for level in column.levels)
        return column.changed(name=NAMES.get(column.name, column.name), levels=levels)

    entries = tuple(replace(entry.renamed(RENAMING), name='"\nstop("ran")\n') for entry in project.entries)
    source = Source(Dataset.of(map(renamed, project.first.source.data.columns)))
    steps = tuple(step.renamed(RENAMING) for step in project.first.steps)
    return replace(project, entries=entries).with_table("", source=source, steps=steps)

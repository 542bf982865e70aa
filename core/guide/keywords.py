"""Other names for commands: what other programs and everyday speech call them."""

# By a word in the command's name.
_COMMANDS = {
    "filter": "subset, select cases, where, keep rows",
    "exclude": "remove outlier, omit, drop rows, leave out",
    "compute": "formula, calculate, transform, new variable, log",
    "formula": "normalise, normalize, percent of control, percentage of control, fold change, relative to baseline",
    "recode": "merge, merge categories, merge levels, relabel",
    "as blank": "missing values, missing data code, user-missing, NA, 99, 999, 9999",
    "join": "merge files, merge tables, lookup",
    "long": "reshape, pivot, stack, melt",
    "wide": "reshape, pivot, unstack",
    "open": "import, load, Excel, CSV, SPSS",
    "export": "save as, write",
    "report": "Word, PDF, write up",
    "theme": "dark mode, light mode, appearance",
    "tour": "tutorial, introduction, walkthrough",
    "quit": "exit",
}


def for_command(name: str) -> str:
    return ", ".join(others for word, others in _COMMANDS.items() if word in name.casefold())

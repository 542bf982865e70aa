"""Remakes docs/recipes/options.md from the forms of the analyses that have no page of their own."""

import json
import re
from pathlib import Path

from core.analysis import Analysis, catalogue
from core.options.base import Option
from core.options.fields import ChoiceField

FOLDER = Path(__file__).with_name("recipes")
HEAD = """# Options of the other analyses

`uv run docs/make_options.py` makes this page from the program's forms. Each heading leads to the manual's page on the
method and its limits. `plainfit run --json` shows the tables that a recipe gives.
"""


def line(option: Option) -> str:
    field = option.field
    keys = [f"`{key}`" for key in field.choices if key is not None] if isinstance(field, ChoiceField) else []
    default = (
        f"`{json.dumps(option.default)}`" if isinstance(option.default, str | float | int) and option.default else ""
    )
    return (
        f"| `{option.recipe_name}` | {default} | {field.label}. "
        f"{field.help}{f' One of {chr(32).join(keys)}.' * bool(keys)} |"
    )


def section(analysis: Analysis) -> str:
    example = json.dumps({"analysis": analysis.key, **analysis.sample})
    lines = "\n".join(map(line, analysis.options.form()))
    title = f"## [{analysis.key}](../../resources/help/{analysis.key}.md)"
    return f"\n{title}\n\n    {example}\n\n| Option | Default | Meaning |\n|---|---|---|\n{lines}\n"


def page() -> str:
    index = (FOLDER / "README.md").read_text("utf-8").splitlines()
    keys = re.findall(r"`(\w+)`", next(each for each in index if "(options.md)" in each))
    return HEAD + "".join(section(catalogue()[key]) for key in keys)


if __name__ == "__main__":
    (FOLDER / "options.md").write_text(page(), "utf-8")

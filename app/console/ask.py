"""`plainfit ask`: the guide without the window."""

import argparse
from pathlib import Path
from typing import Any

import msgspec

from app.console.printing import say
from app.log import log_to_file
from core.data.readers import ReadChoices
from core.guide.profiles import Survey
from core.guide.question import Suggestion
from core.guide.questions import QUESTIONS
from core.options.base import Option
from core.options.fields import ChoiceField, ColumnsField, NumberField
from core.project.opening import open_source
from core.project.table import NO_SOURCE
from core.task import Task


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="plainfit ask", description="Suggests the analysis that answers a question.")
    questions = parser.add_subparsers(dest="question", required=True, metavar="QUESTION")
    for question in QUESTIONS.values():
        own = questions.add_parser(question.key, help=question.text, description=question.text)
        if question.needs_data:
            own.add_argument("data", type=Path, help="a data file")
        own.add_argument("--recipe", action="store_true", help="print the best as a recipe for plainfit run")
        for option in question.answers.form():
            flag, about = f"--{option.recipe_name.replace('_', '-')}", option.field.help.replace("%", "%%")
            own.add_argument(flag, default=argparse.SUPPRESS, help=about, **_parsing(option))
    given = vars(parser.parse_args(arguments))
    log_to_file()
    question, path, as_recipe = QUESTIONS[given.pop("question")], given.pop("data", None), given.pop("recipe")
    survey = Survey((open_source(path, ReadChoices(), Task()) if path else NO_SOURCE).data, Task())
    changes = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    suggestions = question.suggest(question.revised(question.guess(survey), changes, survey), survey)
    say(_recipe(suggestions[0], path) if as_recipe else "\n\n".join(map(_told, suggestions)))
    return 0


def _parsing(option: Option) -> dict[str, Any]:
    field = option.field
    if isinstance(field, NumberField):
        return {"type": int if field.whole else float}
    if isinstance(field, ChoiceField):
        return {"choices": list(field.choices)}
    return {"metavar": "COLUMN", "nargs": "*" if isinstance(field, ColumnsField) else "?"}


def _told(suggestion: Suggestion) -> str:
    lines = f"{suggestion.title} ({suggestion.method})", suggestion.reason, suggestion.preparation
    return "\n  ".join(filter(None, lines))


def _recipe(suggestion: Suggestion, path: Path | None) -> str:
    recipe = {"data": path and str(path.resolve()), **suggestion.to_recipe()}
    return msgspec.json.format(msgspec.json.encode(recipe)).decode()

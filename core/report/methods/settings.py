"""An analysis's options in words. Whatever the prose does not mention is still told, as a list."""

from typing import Any

from core import words
from core.options.analyses_field import ModelsField
from core.options.base import Option
from core.options.fields import ChoiceField, FlagField
from core.project.project import Entry, Project
from core.results.result import Result


class Settings:
    """Reading an option marks it as told. One that the analysis lacks, or that is not in force, reads as None."""

    def __init__(self, project: Project, entry: Entry, result: Result) -> None:
        self.entry, self.result, self._project = entry, result, project
        self._in_force = {each.attribute: each for each in entry.options.form() if each.field.applies(entry.options)}
        self._told = set[str]()

    def __getitem__(self, attribute: str) -> Any:
        self._told.add(attribute)
        return getattr(self.entry.options, attribute) if attribute in self._in_force else None

    def skip(self, *attributes: str) -> None:
        """For those told in some other way."""
        self._told.update(attributes)

    def text(self, attribute: str) -> str:
        value = self[attribute]
        return _setting(self._project, self._in_force[attribute], value) if attribute in self._in_force else ""

    def said(self, **templates: str) -> list[str]:
        """The template of each option that is set, with its value in place of {}."""
        return [template.format(self.text(attribute)) for attribute, template in templates.items() if self[attribute]]

    def untold(self) -> str:
        options, rest = self.entry.options, []
        for attribute, option in self._in_force.items():
            value, field = getattr(options, attribute), option.field
            if attribute in self._told or value == option.default or field.only_shown:
                continue
            label = field.label_in(options)
            if text := _setting(self._project, option, value):
                rest.append(f"{words.quoted(label.removesuffix(' (optional)'))} was set to {text}")
        return f"{'; '.join(rest)}." if rest else ""


def _setting(project: Project, option: Option, value: Any) -> str:
    """Empty for an option that is off, as it is by default."""
    field = option.field
    if isinstance(field, FlagField):
        return "yes" if value else "no" if option.default else ""
    if isinstance(field, ChoiceField) and value == option.default and value in (None, "none", "no"):
        return ""
    if isinstance(field, ModelsField):
        return words.long_listing(words.quoted(model.title) for model in map(project.entry, field.ids(value)) if model)
    return field.in_words(value)

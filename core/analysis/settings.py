"""An analysis's options in words. Whatever the prose does not mention is still told, as a list."""

from collections.abc import Collection, Mapping
from typing import Any

from core import words
from core.analysis.result import Result
from core.options.analyses_field import ModelsField
from core.options.base import Option, Options
from core.options.fields import ChoiceField, FlagField


class Settings:
    """Reading an option marks it as told. One that the analysis lacks, or that is not in force, reads as None."""

    def __init__(
        self, options: Options, result: Result, titles: Mapping[str, str], imputed: bool, tables: Collection[str] | None
    ) -> None:
        """`titles` are those of the project's analyses, by id. If `imputed`, the result is pooled over imputations."""
        self.result, self.imputed, self._options, self._titles = result, imputed, options, titles
        self._in_force = {each.attribute: each for each in options.form() if each.field.applies(options)}
        self._told, self._tables = set[str](), tables

    def reports(self, *starts: str) -> bool:
        """Whether the reader is given a table whose key starts so. Methods skip results that are left out."""
        return self._tables is None or any(key.startswith(starts) for key in self._tables)

    def __getitem__(self, attribute: str) -> Any:
        self._told.add(attribute)
        return getattr(self._options, attribute) if attribute in self._in_force else None

    def skip(self, *attributes: str) -> None:
        """For those told in some other way."""
        self._told.update(attributes)

    def text(self, attribute: str) -> str:
        value = self[attribute]
        return _setting(self._titles, self._in_force[attribute], value) if attribute in self._in_force else ""

    def said(self, **templates: str) -> list[str]:
        """The template of each option that is set, with its value in place of {}."""
        return [template.format(self.text(attribute)) for attribute, template in templates.items() if self[attribute]]

    def untold(self) -> str:
        options, rest = self._options, []
        for attribute, option in self._in_force.items():
            value, field = getattr(options, attribute), option.field
            if attribute in self._told or value == option.default or field.only_shown:
                continue
            label = field.label_in(options)
            if text := _setting(self._titles, option, value):
                rest.append(f"{words.quoted(label.removesuffix(' (optional)'))} was set to {text}")
        return f"{'; '.join(rest)}." if rest else ""


def _setting(titles: Mapping[str, str], option: Option, value: Any) -> str:
    """Empty for an option that is off, as it is by default."""
    field = option.field
    if isinstance(field, FlagField):
        return "yes" if value else "no" if option.default else ""
    if isinstance(field, ChoiceField) and value == option.default and value in (None, "none", "no"):
        return ""
    if isinstance(field, ModelsField):
        return words.long_listing(words.quoted(titles[each]) for each in field.ids(value) if each in titles)
    return field.in_words(value)

"""An analysis's options in words. Whatever the prose does not mention is still told, as a list."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from core import words
from core.design.terms import term_label
from core.options.analyses_field import ModelsField
from core.options.base import Option
from core.options.fields import ChoiceField, FlagField, NumberField
from core.options.grouping_fields import GroupingsField, RandomTerm
from core.options.model_fields import SmallerModelField, TermsField
from core.options.varying_number import VaryingNumberField
from core.project.project import Entry, Project
from core.results.result import Result

_MOST_LISTED = 30
# Other choices may start with someone's name.
_COMMON_WORD = re.compile(r"^(After|Against|All|An?|As|By|Each|Either|Every|In|No|None|One|Rows|The|Two|With)\b")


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
            label = field.caption(options) if isinstance(field, VaryingNumberField) else field.label
            if text := _setting(self._project, option, value):
                rest.append(f"{words.quoted(label.removesuffix(' (optional)'))} was set to {text}")
        return f"{'; '.join(rest)}." if rest else ""


def listed(texts: Sequence[str]) -> str:
    return words.listing([text for text in texts if text], most=_MOST_LISTED)


def _setting(project: Project, option: Option, value: Any) -> str:
    field = option.field
    if isinstance(field, FlagField):
        return "yes" if value else "no" if option.default else ""
    if isinstance(field, ChoiceField):
        text = "" if value == option.default and value in (None, "none", "no") else field.choices.get(value, "")
        return _COMMON_WORD.sub(lambda word: word[0].lower(), text)
    if isinstance(field, TermsField | SmallerModelField):
        return listed([term_label(term) for term in value or ()])
    if isinstance(field, GroupingsField):
        return listed([_random_term(term) for term in value])
    if isinstance(field, ModelsField):
        return listed([words.quoted(model.title) for model in map(project.entry, field.ids(value)) if model])
    if isinstance(field, NumberField) and field.percentage and isinstance(value, float):
        return words.percent(value, 6)
    return _in_words(value)


def _random_term(term: RandomTerm) -> str:
    slopes = f" and {'' if term.correlated else 'uncorrelated '}slope of {listed(term.slopes)}" if term.slopes else ""
    return f"a random intercept{slopes} for each {term.label}"


def _in_words(value: Any) -> str:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        return ", ".join(f"{key} = {text}" for key, each in value.items() if (text := _in_words(each)))
    if isinstance(value, tuple):
        return listed([_in_words(each) for each in value])
    return "" if value is None else words.number(value, 6) if isinstance(value, float) else str(value)

"""What a question is, and what it suggests."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from core import words
from core.analysis import analysis_named
from core.design.weights import WAY_OUT
from core.errors import UserError
from core.guide.profiles import AMOUNTS, Profile, Survey, Use
from core.guide.rules import all_named
from core.options.base import Options, as_saved
from core.options.fields import Slot
from core.project import edits
from core.project.document import Edit
from core.project.opening import is_unstarted
from core.project.project import Project
from core.project.recipe import entry_from_recipe
from core.steps.base import Step, step_from_recipe

AnswersT = TypeVar("AnswersT", bound=Options)


@dataclass(frozen=True)
class Suggestion:
    """An analysis, filled in. `options` and `steps` are as a recipe writes them."""

    analysis: str
    title: str
    reason: str
    options: Mapping[str, Any]
    # Columns of numbers that are codes for groups.
    codes: tuple[str, ...] = ()
    # Steps that make a new table for it.
    reshape: tuple[Mapping[str, Any], ...] = ()

    @property
    def method(self) -> str:
        return words.capitalised(analysis_named(self.analysis).method)

    @property
    def _own_steps(self) -> list[Mapping[str, Any]]:
        return [{"step": "set_column", "column": name, "kind": "category"} for name in self.codes]

    @property
    def _steps(self) -> list[Step]:
        return [step_from_recipe(raw) for raw in (*self.reshape, *self._own_steps)]

    @property
    def preparation(self) -> str:
        """What is done to the data for it."""
        said = [f"In a new table: {step.describe()}." for step in self._steps if step.reshapes]
        own = f"For this analysis alone: Treat {words.quoted_listing(self.codes)} as categories."
        return " ".join(said + [own] * bool(self.codes))

    def _analysis(self, **more: Any) -> dict[str, Any]:
        return as_saved({"analysis": self.analysis, **self.options, "reason": self.reason, **more})

    def to_recipe(self) -> dict[str, Any]:
        """All of a recipe but its data."""
        if not self.reshape:
            return {"analyses": [self._analysis(steps=self._own_steps)]}
        table = {"name": "wide" if self.reshape[-1]["step"] == "to_wide" else "long", "steps": list(self.reshape)}
        return {"tables": [table], "analyses": [self._analysis(table=table["name"], steps=self._own_steps)]}

    def edit(self, table_id: str) -> Edit:
        """Adds it to that table, in place of the empty analysis that a new project has."""
        entry = replace(entry_from_recipe(self._analysis()), table=table_id)

        def add(project: Project) -> Project:
            return replace(project, entries=(*(() if is_unstarted(project) else project.entries), entry))

        return edits.together(add, edits.prepare_for(entry.id, self._steps))


@dataclass(frozen=True, kw_only=True)
class Question(Generic[AnswersT]):
    key: str
    text: str
    example: str
    picture: str
    # What else someone might type to find it, with commas between.
    keywords: str
    # What it asks in turn. Like any options, these make a form.
    answers: type[AnswersT]
    guess: Callable[[Survey], AnswersT]
    # Given answers that have passed `check`. The best comes first.
    rules: Callable[[AnswersT, Survey], Sequence[Suggestion]]
    needs_data: bool = True

    def suggest(self, answers: AnswersT, survey: Survey) -> Sequence[Suggestion]:
        answers.check(survey.data)
        found, weight = self.rules(answers, survey), survey.data.study.weight
        for amended in all_named("amended"):
            found = amended(answers, survey, list(found))
        if weight and self.needs_data:
            found = [each for each in found if weight.kind in analysis_named(each.analysis).weights]
            if not found:
                raise UserError(
                    f"No method for this can honour {weight.in_words()}. Ask another question, or turn the weights "
                    f"off {WAY_OUT}."
                )
        return found

    def guess_about(self, outcome: str | None, survey: Survey) -> AnswersT:
        """A guess with that outcome, if this question can be asked of it."""
        answers = self.guess(survey)
        if outcome and outcome in survey.data and getattr(answers, "outcome", None):
            with suppress(UserError):
                if self.suggest(carried := self.revised(answers, {"outcome": outcome}, survey), survey):
                    return carried
        return answers

    def revised(self, answers: AnswersT, changes: Mapping[str, Any], survey: Survey) -> AnswersT:
        """With the changes. For another outcome, whatever was only guessed for the old one is guessed again."""
        if changes.get("outcome"):
            old, new = (
                self.guess(survey.about(name)) for name in (getattr(answers, "outcome", None), changes["outcome"])
            )
            guessed = (
                o.attribute for o in answers.form() if getattr(answers, o.attribute) == getattr(old, o.attribute)
            )
            answers = answers.changed(**{name: getattr(new, name) for name in guessed})
        if changes.get("groups") and hasattr(answers, "group_columns"):
            answers = answers.changed(group_columns=())
        return _answered(answers, changes)


def _answered(answers: AnswersT, changes: Mapping[str, Any]) -> AnswersT:
    """With the changes. A column that is put in one box leaves any other."""
    slots = {option.attribute: option.field for option in answers.form() if isinstance(option.field, Slot)}
    taken = {name for slot in slots.keys() & changes.keys() for name in slots[slot].columns(changes[slot])}
    return answers.changed(**{slot: _without(getattr(answers, slot), taken) for slot in slots} | dict(changes))


def _without(answer: Any, names: set[str]) -> Any:
    if isinstance(answer, tuple):
        return tuple(name for name in answer if name not in names)
    return None if answer in names else answer


def usable(survey: Survey, *picked: str) -> list[Profile]:
    """Refuses columns that can neither explain nor be explained."""
    for each in (survey[name] for name in picked):
        name = words.quoted(each.name)
        if each.use is Use.CONSTANT:
            raise UserError(f"{name} is blank or the same in every row in use, so it can show nothing. Remove it.")
        if each.use is Use.LABEL and (not each.is_number or each.hints & {"identifier", "subject"}):
            raise UserError(f"{name} names the rows rather than measuring or grouping them. Remove it.")
    # Told that 1, 2, 3… is to be used, we take it for a measurement after all.
    return [replace(survey[n], use=Use.NUMBER) if survey[n].use is Use.LABEL else survey[n] for n in picked]


def codes_among(profiles: Sequence[Profile]) -> tuple[str, ...]:
    return tuple(each.name for each in profiles if each.is_number and each.use not in AMOUNTS)


def named(profiles: Sequence[Profile]) -> str:
    return words.listing([words.quoted(each.name) for each in profiles[:5]], most=4, total=len(profiles))

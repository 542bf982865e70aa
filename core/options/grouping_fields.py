"""Fields that say which rows belong together: a mixed model's groupings."""

from typing import Any

from core import words
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.base import Value, as_saved
from core.options.fields import PREDICTORS, Renaming, Slot
from core.options.model_fields import Case, CasesField
from core.options.terms import columns_in


class RandomTerm(Value, frozen=True):
    # Rows alike in all of these columns are one group. The last is the innermost.
    group: tuple[str, ...]
    # The columns whose effects differ from group to group.
    slopes: tuple[str, ...] = ()
    correlated: bool = True
    # The user has said that a label means the same group wherever it appears.
    crossed: bool = False
    # Without it, groups that have slopes all start from the same level.
    intercept: bool = True

    @property
    def has_level(self) -> bool:
        return self.intercept or not self.slopes

    @property
    def key(self) -> str:
        return ":".join(self.group)

    @property
    def label(self) -> str:
        return " within ".join(reversed(self.group))

    def nested_in(self, outer: "RandomTerm") -> "RandomTerm":
        return self.changed(group=(*outer.group, self.group[-1]), crossed=False)


RandomTerms = tuple[RandomTerm, ...]


def swapped(terms: RandomTerms, old: RandomTerm, new: RandomTerm | None) -> RandomTerms:
    """With one replaced, or removed."""
    return tuple(filter(None, (new if term == old else term for term in terms)))


def in_recipe(terms: RandomTerms) -> list[Any]:
    return as_saved(terms)


def group_columns(terms: RandomTerms) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for term in terms for name in term.group))


class GroupingsField(Slot):
    """`RandomTerms`. It reads the options called `outcome` and `terms`."""

    def normalised(self, raw: Any) -> Any:
        def spelt_out(term: Any) -> Any:
            term = {"group": term} if isinstance(term, str) else term
            if not isinstance(term, dict):
                return term
            return term | {key: [term[key]] for key in ("group", "slopes") if isinstance(term.get(key), str)}

        return [*map(spelt_out, raw)] if isinstance(raw, list | tuple) else raw

    def columns(self, value: RandomTerms) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in value for name in (*term.group, *term.slopes)))

    def adding(self, value: RandomTerms, names: list[str]) -> RandomTerms:
        return (*value, *(RandomTerm((name,)) for name in names if all(term.group != (name,) for term in value)))

    def renamed(self, value: RandomTerms, options: Any, renaming: Renaming) -> RandomTerms:
        return tuple(
            term.changed(group=tuple(map(renaming.column, term.group)), slopes=tuple(map(renaming.column, term.slopes)))
            for term in value
        )

    def in_words(self, value: RandomTerms) -> str:
        def told(term: RandomTerm) -> str:
            slopes = f"{'' if term.correlated else 'uncorrelated '}slope of {words.long_listing(term.slopes)}"
            if not term.has_level:
                return f"a random {slopes}, but no random intercept, for each {term.label}"
            return f"a random intercept{f' and {slopes}' * bool(term.slopes)} for each {term.label}"

        return words.long_listing(map(told, value))

    def check(self, value: RandomTerms, options: Any, data: Dataset) -> None:
        super().check(value, options, data)
        if options.outcome in self.columns(value):
            name = words.quoted(options.outcome)
            raise UserError(f"{name} is the outcome, so it cannot also be in {self.label}. Remove it from one place.")
        for term in value:
            if not term.group:
                raise UserError(f"An entry in {self.label} names no column. Remove it.")
            for name in term.slopes:
                if name in term.group or data[name].kind not in PREDICTORS:
                    raise UserError(
                        f"{words.quoted(name)} cannot have a slope for each {term.label}. A slope needs numbers, dates "
                        "or categories that change within a group. Untick it."
                    )


class GroupCasesField(CasesField):
    """Cases that may also name a group of each grouping in the option called `random`."""

    def tidied(self, value: tuple[Case, ...], options: Any) -> tuple[Case, ...]:
        known = {*columns_in(options.terms), *group_columns(options.random)}
        known |= {name for term in options.random for name in term.slopes}
        return tuple({name: typed for name, typed in case.items() if name in known} for case in value)

"""What the user can set for a mediation, and the regressions that follow from it."""

from typing import Annotated

from core.inference.regression.options import MORE, Confidence
from core.options.base import Options
from core.options.fields import (
    CATEGORIES,
    NUMBERS,
    PREDICTORS,
    ChoiceField,
    ColumnField,
    ColumnsField,
    FlagField,
    NumberField,
)
from core.options.terms import Terms

# With their numbers among the models of Hayes (2018).
STAGES = {
    "first": "The path to the mediator (model 7)",
    "first_and_direct": "The path to it, and the direct path (model 8)",
    "second": "The path from the mediator (model 14)",
    "second_and_direct": "The path from it, and the direct path (model 15)",
}
_EITHER = (*NUMBERS, *CATEGORIES)


class MediationOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The number that comes last in the chain.", NUMBERS)] = None
    cause: Annotated[
        str | None, ColumnField("Supposed cause", "The number, or the two groups, that come first.", _EITHER)
    ] = None
    mediators: Annotated[
        tuple[str, ...], ColumnsField("Through", "The mediators: numbers that may carry the effect.", NUMBERS)
    ] = ()
    in_series: Annotated[
        bool,
        FlagField(
            "The first leads to the second",
            "Two mediators in series, in the order of the list. Otherwise they stand side by side.",
            applies=lambda options: len(options.mediators) == 2 and not options.moderator,
        ),
    ] = False
    covariates: Annotated[
        tuple[str, ...],
        ColumnsField("Allowing for", "Covariates, which enter every regression.", PREDICTORS, fewest=0),
    ] = ()
    moderator: Annotated[
        str | None,
        ColumnField(
            "Moderator", "A number, or two groups, on which the strength of a path may depend.", _EITHER, fewest=0
        ),
    ] = None
    moderates: Annotated[
        str,
        ChoiceField(
            "It changes",
            "The paths that depend on the moderator.",
            STAGES,
            applies=lambda options: bool(options.moderator),
        ),
    ] = "first"
    resamples: Annotated[
        int, NumberField("Resamples", "For the bootstrap intervals.", 1000, 20_000, whole=True, section=MORE)
    ] = 5000
    robust: Annotated[
        bool,
        FlagField("Robust errors (HC3)", "For single paths and the direct and total effects.", section=MORE),
    ] = False
    confidence: Confidence = 0.95

    @property
    def is_chain(self) -> bool:
        return self.in_series and len(self.mediators) == 2 and not self.moderator

    @property
    def routes(self) -> list[tuple[str, ...]]:
        """The mediators that each indirect effect passes through."""
        return [(name,) for name in self.mediators] + [self.mediators] * self.is_chain

    @property
    def regressions(self) -> dict[str, Terms]:
        """By what each explains, the outcome last."""
        cause, found = self.cause or "", {}
        for place, name in enumerate((*self.mediators, self.outcome or "")):
            earlier = self.mediators[:place] if self.is_chain or name == self.outcome else ()
            moderated = [each for each in (cause, *earlier) if self.is_moderated(each, name)]
            plain = (*self.covariates, cause, *earlier, *[self.moderator or ""] * bool(moderated))
            found[name] = (*((each,) for each in plain), *((each, self.moderator or "") for each in moderated))
        return found

    def is_moderated(self, start: str, end: str) -> bool:
        stage = "first" if end != self.outcome else "direct" if start == self.cause else "second"
        return bool(self.moderator) and stage in self.moderates.split("_and_")

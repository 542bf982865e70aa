"""What the user can set for a Cox model."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from core import words
from core.data.dataset import Dataset
from core.design.design import Design
from core.design.follow_up import FollowUp
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.errors import UserError
from core.inference.regression.options import MORE, Clusters, Confidence, ModelTerms, OfInterest, References, TermBases
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnField, ColumnsField, NumberField
from core.options.level_fields import GroupColumnField, LevelField
from core.options.terms import columns_in, distinct


@dataclass(frozen=True, eq=False)
class EventField(LevelField):
    def unset_text(self, levels: tuple[str, ...]) -> str:
        return f"{levels[1]} (the second level)" if len(levels) == 2 else self.unset

    def tidied(self, value: str | None, options: Any) -> str | None:
        return None if options.status is None else value


class CoxOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None, ColumnField("Time", "How long each was followed: until the event, or until last seen.", NUMBERS)
    ] = msgspec.field(default=None, name="time")
    status: Annotated[
        str | None, GroupColumnField("Status", "Whether that time ended in the event, or follow-up just stopped.")
    ] = None
    event: Annotated[
        str | None, EventField("Event", "The value of the status that means that it happened.", "status", "Choose one")
    ] = None
    terms: ModelTerms = ()
    bases: TermBases = {}
    of_interest: OfInterest = None
    references: References = {}
    strata: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Strata",
            "Groups that each get a course over time of their own, and so no hazard ratio.",
            fewest=0,
            section=MORE,
        ),
    ] = ()
    start: Annotated[
        str | None,
        ColumnField(
            "Start",
            "When each row began to be at risk, for late entry or for values that change over time.",
            NUMBERS,
            fewest=0,
            section=MORE,
        ),
    ] = None
    horizon: Annotated[
        float | None,
        NumberField(
            "Chances by the time",
            "Plots and predictions give the chance of the event by this time.",
            placeholder="The events' median",
            section=MORE,
        ),
    ] = None
    clusters: Clusters = None
    confidence: Confidence = 0.95

    @property
    def follow_up(self) -> FollowUp:
        return FollowUp(self.outcome or "", self.status, self.event, self.start, tuple(dict.fromkeys(self.strata)))


def design_of(options: CoxOptions, data: Dataset) -> tuple[Design, Rows]:
    terms, others = distinct(options.terms), options.follow_up.other_columns
    for name in (options.status, *options.strata):
        if name == options.outcome or (name,) in terms or (name == options.status and name in columns_in(terms)):
            raise UserError(f"{words.quoted(name or '')} is in two places. Remove it from one of them.")
    rows = model_rows(data, options.outcome or "", terms, None, [*others, *filter(None, [options.clusters])])
    return Design(
        data, rows.used, terms, references=options.references, clusters=options.clusters, bases=options.bases
    ), rows

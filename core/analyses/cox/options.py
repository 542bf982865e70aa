"""What the user can set for a Cox model."""

from typing import Annotated

import msgspec

from core import words
from core.data.dataset import Dataset
from core.design.design import Design
from core.design.follow_up import FollowUp, elapsed
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.errors import UserError
from core.inference.regression.options import MORE, Clusters, Confidence, ModelTerms, OfInterest, References, TermBases
from core.options.elapsed import Since, TimeOrDate, TimeUnit
from core.options.event_field import SecondLevelField
from core.options.fields import NUMBERS, ColumnField, ColumnsField, NumberField
from core.options.level_fields import GroupColumnField, LevelOptions
from core.options.means_fields import ModelColumnsField
from core.options.number_list import NumberListField
from core.options.terms import Terms, columns_in, distinct


class CoxOptions(LevelOptions, frozen=True, kw_only=True):
    outcome: TimeOrDate = msgspec.field(default=None, name="time")
    status: Annotated[
        str | None, GroupColumnField("Status", "Whether that time ended in the event, or follow-up just stopped.")
    ] = None
    event: Annotated[
        str | None, SecondLevelField("Event", "The value of the status that means that it happened.", "status")
    ] = None
    terms: ModelTerms = ()
    bases: TermBases = {}
    of_interest: OfInterest = None
    references: References = {}
    since: Since = None
    unit: TimeUnit = "days"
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
    split_at: Annotated[
        tuple[float, ...],
        NumberListField(
            "Split follow-up at",
            "Gives hazard ratios for each period between these times, for effects that fade or grow.",
            0,
            placeholder="No split",
            section=MORE,
        ),
    ] = ()
    split_only: Annotated[
        tuple[str, ...],
        ModelColumnsField(
            "Split only",
            "The columns that get a hazard ratio for each period. The rest keep one. With none ticked, all are split.",
            section=MORE,
            applies=lambda options: bool(options.split_at),
        ),
    ] = ()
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


def split_terms(options: CoxOptions, design: Design) -> Terms:
    """Columns that interact are split together, or the model would depend on their reference levels."""
    names = {*(options.split_only or design.variables)} if options.split_at else set()
    while more := {other for name in names for other in design.partners(name)} - names:
        names |= more
    return tuple(term for term in design.terms if term[0] in names)


def design_of(options: CoxOptions, data: Dataset) -> tuple[Design, Rows, FollowUp]:
    """The design's table has any time that was worked out from dates."""
    terms, strata, time = distinct(options.terms), tuple(dict.fromkeys(options.strata)), options.outcome or ""
    for name in (options.status, *strata):
        if name == time or (name,) in terms or (name == options.status and name in columns_in(terms)):
            raise UserError(f"{words.quoted(name or '')} is in two places. Remove it from one of them.")
    others = filter(None, [options.status, options.start, *strata, options.since, options.clusters])
    rows = model_rows(data, time, terms, None, list(others))
    length = elapsed(data, time, options.since, options.unit, rows.used)
    data = data.with_column(length) if options.since else data
    design = Design(
        data, rows.used, terms, references=options.references, clusters=options.clusters, bases=options.bases
    )
    return design, rows, FollowUp(length.name, options.status, options.event, options.start, strata)

"""Which rows an analysis uses, and what it tells the user about the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from core import words
from core.arrays import Bools, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.results.notice import Notice, RestoreRows, pack_ids

NO_REASON = "no reason given"
_FEWEST_COMPARED, _TELLING_SDS, _CLEAR_Z = 20, 0.3, 3


@dataclass(frozen=True, eq=False)
class Rows:
    used: Ints
    # Excluded by the user but otherwise usable, so plots can still show them.
    excluded: Ints
    notices: tuple[Notice, ...]

    def without(self, data: Dataset, empty: Bools, reason: str) -> "Rows":
        """Less those of `used` that are marked, and with a notice of it, unless that would leave none."""
        if empty.all() or not empty.any():
            return self
        return Rows(self.used[~empty], self.excluded, (*self.notices, left_out(data, self.used[empty], reason)))


def complete_rows(data: Dataset, names: Sequence[str]) -> Rows:
    """The rows in use that have a value in each of the columns. Refuses if there are none."""
    if not len(data):
        raise UserError("The table has no rows. Open a file that has data under its headings.")
    if not data.in_use.any():
        raise UserError("Every row is excluded or filtered out. Restore some rows, or loosen the filter.")
    complete = np.ones(len(data), bool)
    blanks: dict[str, int] = {}
    for column in (data[name] for name in dict.fromkeys(names) if data[name].blank_count):
        if (blank_in_use := column.blank & data.in_use).any():
            blanks[column.name] = int(np.count_nonzero(blank_in_use))
        complete &= ~column.blank
    in_use = int(np.count_nonzero(data.in_use))
    if empty := [name for name, count in blanks.items() if count == in_use]:
        raise UserError(f"{words.quoted(empty[0])} is blank in every row in use. Choose another column.")
    used = np.flatnonzero(complete & data.in_use)
    if not len(used):
        raise UserError(f"No row has a value in all of {words.quoted_listing(blanks)}. Remove one of these columns.")
    notices = []
    if blanks:
        where = words.listing([name + f" ({words.whole(count)})" * (len(blanks) > 1) for name, count in blanks.items()])
        notices.append(left_out(data, np.flatnonzero(data.in_use & ~complete), f"for blanks in {where}"))
    excluded = data.excluded & ~data.filtered_out
    if excluded.any():
        notices.append(_excluded_notice(data, np.flatnonzero(excluded)))
    return Rows(used, np.flatnonzero(excluded & complete), tuple(notices))


def left_out(data: Dataset, rows: Ints, reason: str) -> Notice:
    in_use = int(np.count_nonzero(data.in_use))
    many = len(rows) > in_use / 5
    caution = " If these differ from the rest, the result may not hold for them." if many else ""
    verb = "is" if len(rows) == 1 else "are"
    return Notice(
        code="rows_dropped",
        level="warning" if many else "note",
        title="Rows left out",
        text=f"{words.whole(len(rows))} of {words.whole(in_use)} rows {verb} left out {reason}.{caution}",
        advice=f"See {data.name_rows(rows)}.",
        packed_row_ids=pack_ids(data.row_ids[rows]),
    )


def with_contrast(notice: Notice, data: Dataset, outcome: Column, used: Ints) -> Notice:
    """A notice of rows left out, which also says so if their outcome clearly differs from that of the rest."""
    is_comparable = not data.study.weight and (outcome.kind is Kind.NUMBER or len(outcome.levels) == 2)
    if notice.code != "rows_dropped" or not is_comparable:
        return notice
    others = data.in_use & ~outcome.blank
    others[used] = False
    if min(others.sum(), len(used)) < _FEWEST_COMPARED:
        return notice
    lost, kept = outcome.values[others], outcome.values[used]
    gap, spread = abs(lost.mean() - kept.mean()), np.sqrt((lost.var() + kept.var()) / 2)
    if gap <= max(_TELLING_SDS * spread, _CLEAR_Z * np.sqrt(lost.var() / len(lost) + kept.var() / len(kept))):
        return notice
    told = f"{outcome.noun} averages {words.number(lost.mean())} in them, against {words.number(kept.mean())}"
    if outcome.levels:
        shares = words.percent(lost.mean()), words.percent(kept.mean())
        told = f"{outcome.noun} is {outcome.levels[1]} in {shares[0]} of them, against {shares[1]}"
    return replace(notice, text=f"{notice.text} They differ from the rest: {told}.")


def excluded_in_words(data: Dataset, by_reason: Mapping[str, Ints]) -> str:
    """Rows with no reason are under an empty text."""
    told = [data.name_rows(rows) + f" ({reason or NO_REASON})" * any(by_reason) for reason, rows in by_reason.items()]
    return f"You excluded {words.listing(told)}."


def _excluded_notice(data: Dataset, rows: Ints) -> Notice:
    return Notice(
        code="rows_excluded",
        level="note",
        title="Rows excluded",
        text=excluded_in_words(data, {"": rows}),
        advice="Say so when you report this result.",
        packed_row_ids=pack_ids(data.row_ids[rows]),
        remedies=(RestoreRows("Restore"),),
    )

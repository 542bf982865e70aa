"""
Puts answer words and ranges in order, and a control first. Only reading does so: a saved project's steps are run again
whenever it opens, and must give the levels that they gave.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from core import words
from core.data.cells.answers import (
    AMOUNTS,
    MOST_POINTS,
    Scale,
    is_no_answer,
    plain_spelling,
    scale_of,
    stands_for_blank,
)
from core.data.cells.categories import with_level_order
from core.data.cells.level_order import control_among, in_order_of_size
from core.data.column import Column
from core.data.dataset import StepNote
from core.data.kinds import with_blanks_for
from core.data.readers.capitals import by_use, respelt, with_capitals_merged

# Between two points that were each chosen this often, one that nobody chose was not on offer.
_OFTEN = 15
_MOST_SCALES_NAMED, _MOST_RANGES = 3, 50


def with_meaning(columns: Sequence[Column]) -> tuple[list[Column], list[StepNote]]:
    """With notes on what was done."""
    made: list[Column] = []
    columns, merged = with_capitals_merged([_in_one_spelling(c) if _scale_in(c) else c for c in columns], columns)
    scales = {column: _scale_in(column) for column in columns}
    for _, neighbours in groupby(columns, lambda column: (scale := scales[column]) and scale.family):
        battery = {column: scales[column] for column in neighbours}
        found = list(filter(None, battery.values()))
        offered = {place: label for scale in found for place, label in scale.implied.items() if len(found) > 1}
        offered |= {place: label for scale in found for label, place in scale.places.items()}
        for column, scale in battery.items():
            made.append(_as_scale(column, scale, offered, len(battery) > 1) if scale else _in_plain_order(column))
    return made, [*merged, *(StepNote("", text) for text in _notes(columns, made))]


def _scale_in(column: Column) -> Scale | None:
    if column.ordered or len(column.levels) > 2 * MOST_POINTS:
        return None
    return scale_of(tuple(level for level in column.levels if not is_no_answer(level)))


def _in_one_spelling(column: Column) -> Column:
    """ "agree" and "Agree." are the same answer, written as it most often is."""
    usual = {plain_spelling(level): level for level in by_use(column) if not stands_for_blank(level)}
    return respelt(column, {level: usual.get(plain_spelling(level), level) for level in column.levels})


def _as_scale(column: Column, scale: Scale, offered: dict[int, str], has_neighbours: bool) -> Column:
    """`offered` has the points that this column or the items beside it show."""
    places, points = scale.places, {place: label for label, place in scale.places.items()}
    if scale.family in AMOUNTS:
        offered = points
    # Poor and good are two outcomes, of which the first is more often the event.
    fewest = 2 if scale.family in (*AMOUNTS, "agree") else 3
    if len(offered | scale.implied) < fewest or (len(points) < 2 and not has_neighbours):
        return _with_control_first(column)
    if column.has_given_order and is_in_order(list(places)) and (column.level_codes or len(points) > 2):
        return column.changed(ordered=len(column.levels) == len(points) > 2)
    column = with_blanks_for(column, [each for each in column.levels if stands_for_blank(each)]).changed(level_codes=())
    if len(points) < len(places):  # Two words for one point, which the user has to merge.
        return with_level_order(column, sorted(places, key=places.__getitem__))
    counts = dict(zip(column.levels, column.level_counts(), strict=True))

    def was_offered(place: int) -> bool:
        sides = [
            max((p for p in points if p < place), default=None),
            min((p for p in points if p > place), default=None),
        ]
        return any(side is None or counts[points[side]] < _OFTEN for side in sides)

    whole = scale.implied | {place: label for place, label in offered.items() if was_offered(place)} | points
    made = with_level_order(column, [whole[place] for place in sorted(whole)])
    return made.changed(ordered=len(made.levels) == len(whole) > 2)


def is_in_order(labels: Sequence[str]) -> bool:
    """Whether they are the points of a scale, from either end."""
    scale = scale_of(tuple(labels))
    return scale is not None and abs(np.sign(np.diff([scale.places[each] for each in labels])).sum()) == len(labels) - 1


def is_scale(labels: Sequence[str], is_ordinal: bool) -> bool:
    """Of value labels in the order of their codes, which the file may call ordinal."""
    if len(labels) < 3 or any(map(is_no_answer, labels)):
        return False
    if len(labels) > MOST_POINTS or scale_of(tuple(labels)):
        return is_in_order(labels) or (is_ordinal and len(labels) > MOST_POINTS)
    # Both ends, or all but one, will do for words that we do not know.
    parts = [(labels[0], labels[-1]), *((*labels[:i], *labels[i + 1 :]) for i in range(len(labels)))]
    return is_ordinal or (len(labels) > 3 and any(map(is_in_order, parts)))


def _in_plain_order(column: Column) -> Column:
    """Ranges are put in order, but not scored: their widths differ."""
    is_free = 1 < len(column.levels) <= _MOST_RANGES and not column.has_given_order
    ranges = in_order_of_size([level for level in column.levels if not is_no_answer(level)]) if is_free else None
    return with_level_order(column, ranges) if ranges else _with_control_first(column)


def _with_control_first(column: Column) -> Column:
    control = control_among(column.levels)
    is_moved = control and control != column.levels[0] and not column.has_given_order
    return with_level_order(column, [control]) if control and is_moved else column


def _notes(before: Sequence[Column], after: Sequence[Column]) -> Iterator[str]:
    scales, moved, spoilt = defaultdict[tuple[str, ...], list[Column]](list), [], []
    for old, new in zip(before, after, strict=True):
        if new.ordered:
            scales[new.levels].append(new)
        elif (scale := _scale_in(new)) and len(scale.places) > 2 and is_no_answer(new.levels[-1]):
            spoilt.append(new)
        elif new.levels[:1] != old.levels[:1]:
            moved.append(new)
    named, others = list(scales.values())[:_MOST_SCALES_NAMED], list(scales.values())[_MOST_SCALES_NAMED:]
    for alike in named:
        points = zip(alike[0].levels[:MOST_POINTS], alike[0].scores, strict=False)
        listed = ", ".join(f"{words.exact(score)} {words.quoted(level)}" for level, score in points)
        yield f"{_subject(alike)} in order, and scored {listed}{'…' if len(alike[0].levels) > MOST_POINTS else '.'}"
    if others:
        yield f"{_subject([column for alike in others for column in alike])} in order too."
    if spoilt:
        yield (
            f"{_subject(spoilt)} not scored, since {words.quoted(spoilt[0].levels[-1])} has no place on a scale. "
            "To score the other answers, mark it as missing and change the kind to ordered."
        )
    if moved:
        firsts = [f"{words.quoted(column.levels[0])} in {words.quoted(column.name)}" for column in moved]
        yield f"Put first, as the level that others are compared with: {words.listing(firsts)}."


def _subject(columns: Sequence[Column]) -> str:
    return f"{words.quoted_listing(column.name for column in columns)} {'is' if len(columns) == 1 else 'are'}"

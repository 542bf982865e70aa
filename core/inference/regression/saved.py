"""A fit's values for each row, offered as columns of the table."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from core.arrays import Floats
from core.data.column import Column, Kind
from core.design.design import Design
from core.inference.regression.tables import COOKS, LEVERAGE
from core.results.findings import ColumnOffer
from core.stats.glm.multinomial_influence import MultinomialInfluence
from core.stats.linear.influence import Influence

# The key, the menu's text, the column's name, and what gives the values of the rows used.
RowValues = tuple[str, str, str, Callable[[], Floats]]


def influence_values(pulls: Influence | MultinomialInfluence) -> list[RowValues]:
    return [
        (LEVERAGE.key, LEVERAGE.label, LEVERAGE.label, lambda: pulls.leverage),
        (COOKS.key, COOKS.label, COOKS.label, lambda: pulls.cooks_distance),
    ]


def column_offers(design: Design, offered: Iterable[RowValues]) -> tuple[ColumnOffer, ...]:
    def column(name: str, values: Callable[[], Floats]) -> Column:
        whole = np.full(len(design.data), np.nan)
        whole[design.rows] = values()
        return Column(name, Kind.NUMBER, whole)

    return tuple(ColumnOffer(key, title, partial(column, name, values)) for key, title, name, values in offered)

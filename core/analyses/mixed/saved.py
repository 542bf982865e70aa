"""The groups' effects, offered as columns of the table."""

from collections.abc import Iterator
from functools import partial

from core.analyses.mixed.tables import effect_names
from core.arrays import Floats
from core.inference.regression.saved import RowValues
from core.models.grouped import GroupedFit


def effect_values(fit: GroupedFit) -> Iterator[RowValues]:
    def of_group(place: int, effect: int) -> Floats:
        return fit.blups(place).value[effect, fit.random[place].groups.codes]

    for place, each in enumerate(fit.random):
        for effect, (key, about) in enumerate(effect_names(each)):
            name = f"Effect of {each.term.label}: {about}"
            yield f"effect:{each.term.key}|{key}", name, name, partial(of_group, place, effect)

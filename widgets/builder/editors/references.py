"""The editor for the reference level of each category in a model."""

from collections.abc import Mapping
from functools import partial

from core.data.column import Kind
from core.design.design import MOST_COEFFICIENTS
from core.options.model_fields import ReferencesField
from widgets.basics import Combo, one_line
from widgets.builder.editors.choosing import KeyedEditor


class ReferencesEditor(KeyedEditor[ReferencesField]):
    field_type = ReferencesField

    def labels(self) -> Mapping[str, str]:
        categories = (each for each in self.model_columns() if each.kind is Kind.CATEGORY)
        return {each.name: each.name for each in categories if len(each.levels) <= MOST_COEFFICIENTS}

    def input_for(self, key: str, label: str) -> Combo:
        combo = Combo(f"Reference level of {label}")
        combo.activated.connect(partial(self._choose, key))
        return combo

    def refresh(self) -> None:
        super().refresh()
        for name, combo in self.inputs.items():
            levels, level = self.data[name].levels, self.value.get(name)
            place = 0 if level is None else levels.index(level) if level in levels else -1
            combo.offer(list(map(one_line, levels)), place)

    def _choose(self, name: str, place: int) -> None:
        self.propose({**self.value, name: self.data[name].levels[place]}, f"Change the Reference Level of {name}")

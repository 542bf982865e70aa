"""The editor for the user's own contrasts: a weight for each group."""

from functools import partial
from itertools import islice, product

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from core.options.means_fields import Contrast, ContrastsField
from widgets.basics import column, form, form_label, line_edit, row
from widgets.builder.editors.choosing import CardsEditor
from widgets.builder.editors.plain import explain_beside, typed_number

_MOST_GROUPS = 60


def _weight(text: str) -> float | None:
    """A number, or a fraction such as -1/3, which no decimal gives exactly."""
    top, slash, bottom = text.partition("/")
    above, below = typed_number(top or "0"), typed_number(bottom) if slash else 1
    return above / below if above is not None and below else None


class ContrastsEditor(CardsEditor[ContrastsField]):
    """Its inputs are by a group's key, or None for a contrast's name."""

    field_type = ContrastsField
    noun = "Contrast"

    def new_item(self) -> Contrast:
        return Contrast()

    def _cells(self) -> list[tuple[str, ...]]:
        levels = [self.data[name].levels for name in self.options.grouping(self.data) if name in self.data]
        return [cell[::-1] for cell in islice(product(*reversed(levels)), _MOST_GROUPS)]

    def refresh(self) -> None:
        self.show_cards(self._cells())
        for (place, key), line in self.inputs.items():
            weight = self.value[place].weights.get(key)
            if not line.isModified():
                line.setText(self.value[place].name if key is None else f"{weight:.6g}" if weight else "")

    def card(self, place: int, remove: QWidget) -> QLayout:
        lines = form()
        for cell in self._cells():
            lines.addRow(form_label(", ".join(cell)), self._line(place, "|".join(cell), "0"))
        return column(row(self._line(place, None, f"Contrast {place + 1}"), remove), lines, margins=(8, 6, 4, 8))

    def _line(self, place: int, key: str | None, empty: str) -> QLineEdit:
        name = f"{'Name' if key is None else f'Weight of {key}'} in contrast {place + 1}"
        line = self.inputs[place, key] = line_edit(name, empty, partial(self._read, place, key))
        return line

    def _read(self, place: int, key: str | None, line: QLineEdit) -> None:
        if self.inputs.get((place, key)) is not line:
            return
        line.setModified(False)
        old = self.value[place]
        if key is None:
            self.propose_at(place, Contrast(old.weights, line.text().strip()), label="Change a Contrast")
        elif (weight := _weight(line.text().strip())) is None:
            explain_beside(line, "Type a number, or a fraction such as -1/3.")
            self.refresh()
        else:
            weights = {g: w for g, w in {**old.weights, key: weight}.items() if w and (place, g) in self.inputs}
            self.propose_at(place, Contrast(weights, old.name), label="Change a Contrast")

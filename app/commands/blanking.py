"""Asks in which columns a code stands for a blank."""

from collections.abc import Callable, Sequence
from functools import partial

from app.workspace import Workspace
from core.data.column import Column
from core.data.design_roles.coded import codes_in, hits_of
from core.errors import message_for
from widgets.dialogs.blank_codes import BlankCodesDialog

# By column.
Codes = dict[str, tuple[str, ...]]
_LANE = "blank codes"


def ask_where_blank(
    space: Workspace, columns: Sequence[Column], codes: Sequence[str], chosen: Callable[[Codes], object]
) -> None:
    dialog = BlankCodesDialog(space.window, codes)

    def count() -> None:
        dialog.wait()
        work = partial(hits_of, columns, codes_in(dialog.codes.text()))
        space.runner.submit(_LANE, work, dialog.show_hits, lambda error: dialog.wait(message_for(error)))

    dialog.codes.textEdited.connect(count)
    dialog.finished.connect(lambda _: space.runner.cancel(_LANE))
    dialog.accepted.connect(lambda: chosen(dialog.ticked))
    dialog.open()
    count()

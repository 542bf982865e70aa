"""What goes into a project's report, and in what order."""

from collections.abc import Sequence
from typing import Literal

from core.options.base import Value


class HeadingItem(Value, frozen=True, kw_only=True, tag_field="kind", tag="heading"):
    text: str = ""


class NoteItem(Value, frozen=True, kw_only=True, tag_field="kind", tag="note"):
    text: str = ""


class MethodsItem(Value, frozen=True, kw_only=True, tag_field="kind", tag="methods"):
    include: bool = True


class AnalysisItem(Value, frozen=True, kw_only=True, tag_field="kind", tag="analysis"):
    """Its parts are named "sentences", "checks", "table:KEY" and "plot:KEY"."""

    id: str
    include: bool = True
    # These come first, in this order. The analysis's main parts follow unless hidden, so new ones are not missed.
    show: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()

    def chosen(self, offered: Sequence[str], main: Sequence[str]) -> list[str]:
        wanted = dict.fromkeys([*self.show, *main])
        return [key for key in wanted if key in offered and key not in self.hide]


Item = HeadingItem | NoteItem | MethodsItem | AnalysisItem


class ReportPlan(Value, frozen=True, kw_only=True):
    title: str = ""
    author: str = ""
    # What the report opens with.
    notes: str = ""
    # Where the data comes from, in the user's words.
    source: str = ""
    contents: tuple[Item, ...] = ()
    table_style: Literal["apa", "medical", "grid"] = "apa"
    decimal_mark: Literal["system", ".", ","] = "system"
    paper: Literal["system", "a4", "letter"] = "system"
    # Whether it holds rows' labels and tables of single rows; the data file's folder; the models that were tried.
    rows: bool = False
    paths: bool = False
    models_tried: bool = True

    def arranged(self, ids: Sequence[str]) -> list[Item]:
        """The contents for a project with these analyses: any deleted since are dropped, and new ones join the rest."""
        waiting, items, after_last = dict.fromkeys(ids), list[Item](), None
        for item in self.contents:
            if not isinstance(item, AnalysisItem):
                items.append(item)
            elif item.id in waiting:
                del waiting[item.id]
                items.append(item)
                after_last = len(items)
        if not any(isinstance(item, MethodsItem) for item in items):
            items += [MethodsItem()] if after_last else [MethodsItem(), HeadingItem(text="Results")]
        place = after_last or len(items)
        items[place:place] = [AnalysisItem(id=each) for each in waiting]
        return items

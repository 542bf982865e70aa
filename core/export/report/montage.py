"""The plots of a figure, as they are now, with their axes and legends shared."""

from collections import defaultdict
from dataclasses import replace

from core import words
from core.data.row_names import without_row_names
from core.errors import UserError
from core.export.report.document import Drawing, Montage
from core.export.report.exhibits import drawing_of
from core.export.report.style import Style
from core.plots.styled import can_be_rescaled
from core.project.engine import Engine, own_steps, stepped
from core.project.figure_plan import FigurePlan, Panel
from core.project.project import Project
from core.task import Task


def montage_of(engine: Engine, project: Project, plan: FigurePlan, style: Style, task: Task) -> Montage:
    drawings, said, failures = list[Drawing | None](), [], []
    for place, panel in enumerate(plan.panels):
        letter = f"({plan.letter(place)}) " * bool(plan.letter(place))
        try:
            title, drawing = _drawn(engine, project, panel, plan, style, task.share(place, len(plan.panels)))
        except UserError as error:
            drawings.append(None)
            failures.append(f"{plan.name}, panel {place + 1}: {error}")
        else:
            drawings.append(drawing)
            said.append(f"{letter}{title}. {drawing.spec.caption}".strip())
    for side in (side for side, shared in enumerate((plan.share_x, plan.share_y)) if shared):
        _share_axis(drawings, side, plan.shape[1])
    if plan.share_legend:
        _share_legends(drawings)
    for each in filter(None, drawings):
        _ = each.spec.ranges  # A pass over every point, which the window's thread should be spared.
    return Montage(plan, tuple(drawings), " ".join(said), tuple(failures))


def _drawn(
    engine: Engine, project: Project, panel: Panel, plan: FigurePlan, style: Style, task: Task
) -> tuple[str, Drawing]:
    if (entry := project.entry(panel.analysis)) is None:
        raise UserError("Its analysis is no longer in the project. Remove the panel, or Undo.")
    data = engine.prepare_whole(project, task.part(0, 0), entry.table)
    data = data if project.report.rows else without_row_names(data)
    offers = engine.analyse(project, entry, data, task.part(0, 0.7)).plots
    if (offer := next((each for each in offers if panel.plot in ("", each.key)), None)) is None:
        raise UserError(f"{words.quoted(entry.title)} no longer has that plot. Remove the panel, and add another.")
    look, own = (
        project.look_of(entry, offer.key).in_style_of(plan.style),
        stepped(data, own_steps(project, entry), task.part(0.7, 0.7)),
    )
    return offer.title, drawing_of(offer, look, own, style, task.part(0.7, 1))


def _share_axis(drawings: list[Drawing | None], side: int, columns: int) -> None:
    """Axes with one title get one range, and the title is kept only at the outer edge."""
    name, alike = "xy"[side], defaultdict[object, dict[int, Drawing]](dict)
    for place, each in enumerate(drawings):
        if each and can_be_rescaled(each.spec, side):
            axis = getattr(each.spec, name)
            alike[axis.label, axis.log, axis.dates][place] = each
    for group in alike.values():
        lows, highs = zip(*(each.spec.ranges[side] for each in group.values()), strict=True)
        for place, each in group.items():
            is_inner = (place % columns and place - 1 in group) if side else place + columns in group
            axis = getattr(each.spec, name)
            axis = replace(axis, limits=(min(lows), max(highs)), label="" if is_inner else axis.label)
            drawings[place] = replace(each, spec=replace(each.spec, **{name: axis}))


def _share_legends(drawings: list[Drawing | None]) -> None:
    """A legend that several panels have stands once, above the first of them, and sets the colours of all."""
    firsts: dict[object, int] = {}
    for place, each in enumerate(drawings):
        spec = each and each.spec
        if not (each and spec and spec.legend) or spec.scale or spec.shape_legend or spec.size_legend:
            continue
        if each.look.legend == "none" or spec.legend in (spec.x.categories, spec.y.categories):
            continue
        first = drawings[at := firsts.setdefault((spec.legend_title, spec.legend), place)]
        if first and at != place:
            own = each.look.changed(legend="none", colours=first.look.colours, symbols=first.look.symbols)
            drawings[place] = replace(each, look=own)
            drawings[at] = replace(
                first, look=first.look.changed(legend="top" if first.look.legend == "auto" else first.look.legend)
            )

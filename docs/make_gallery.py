"""Remakes the manual's gallery: each recipe goes through the engine, and its plot through the exporter."""

import os

import numpy as np
from PySide6.QtWidgets import QApplication

import resources
from core.data.column import Column, Kind
from core.plots.styled import styled
from core.project.engine import Engine
from core.project.opening import EXAMPLES, open_project
from core.project.recipe import entry_from_recipe
from core.results.look import PlotLook
from core.task import Task
from widgets.plots.export import Page, Picture, plot_image

HELP = resources.FOLDER / "help"
PAGE = Page(width=130, height=85, dpi=96)
MPG, WEIGHT, POWER = "mileage (mpg)", "weight (lb)", "power (hp)"
# The title, the example that it is made from, and the options.
PLOTS = [
    ("Histogram", "airquality", {"x": "Temp"}),
    ("Density", "mtcars", {"kind": "density", "x": MPG, "colour": "gearbox"}),
    ("Box", "airquality", {"kind": "box", "x": "Month", "y": "Ozone"}),
    ("Violin", "airquality", {"kind": "violin", "x": "Month", "y": "Temp", "colour": "Month"}),
    ("Dots and means", "mtcars", {"kind": "dots", "x": "cylinders", "y": MPG}),
    ("Bars", "mtcars", {"x": "cylinders", "colour": "gearbox"}),
    ("Mosaic", "mtcars", {"x": "cylinders", "y": "gearbox"}),
    ("Scatter", "mtcars", {"x": WEIGHT, "y": MPG, "colour": "gearbox", "shape": "gearbox", "fit": "line"}),
    ("Smooth curve", "airquality", {"x": "Temp", "y": "Ozone", "colour": "Wind", "fit": "smooth"}),
    ("Panels", "mtcars", {"x": WEIGHT, "y": MPG, "size": POWER, "panels": "gearbox"}),
    ("Scatter matrix", "trees", {"more": ["Girth", "Height", "Volume"]}),
    ("Q-Q", "airquality", {"kind": "qq", "x": "Ozone"}),
    ("Lines", "airquality", {"x": "Date", "y": "Temp"}),
    ("Heat map", "airquality", {"kind": "heat_map", "x": "Temp", "y": "Wind", "colour": "Ozone"}),
]


def picture_of(example: str, options: dict) -> Picture:
    engine, task = Engine(), Task()
    project = open_project(EXAMPLES / f"{example}.json", task).project
    data = engine.prepare(project, task)
    if example == "airquality":  # A row a day.
        first = np.datetime64("1973-05-01").astype(float)
        data = data.with_column(Column("Date", Kind.DATE, first + np.arange(len(data))))
    result = engine.analyse(project, entry_from_recipe({"analysis": "plot", **options}), data, task)
    return Picture(styled(result.plots[0].build(task), PlotLook(), data))


def main() -> None:
    (HELP / "gallery").mkdir(exist_ok=True)
    lines = [
        "# Gallery",
        "Each of these is what [Draw a plot](plot.md) gives on the example data, with no restyling. Some need their\n"
        "**Kind of plot** or **Line** chosen, and for Lines a column of dates was added.",
    ]
    for title, example, options in PLOTS:
        name = f"gallery/{title.lower().replace(' ', '-')}.png"
        plot_image(picture_of(example, options), PAGE).save(str(HELP / name), quality=0)
        slots = [
            f"{key.upper() if len(key) == 1 else key.title()}: {value}"
            for key, value in options.items()
            if key in ("x", "y", "colour", "shape", "size", "panels")
        ]
        lines += [
            f"## {title}",
            " · ".join(slots) or f"More columns: {', '.join(options['more'])}",
            f"![{title}]({name})",
        ]
    (HELP / "gallery.md").write_text("\n\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    main()

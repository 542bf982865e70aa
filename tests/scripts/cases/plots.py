"""A plot has no numbers to compare, so these only have to be drawn."""

from tests.scripts.case import Case

PLOTS = {
    "box": {"x": "group", "y": "y", "colour": "arm", "panels": "site"},
    "scatter_names": {"x": "x", "y": "y", "colour": "group", "shape": "arm", "size": "z", "kind": "scatter"},
    "line_fit": {"x": "x", "y": "y", "fit": "line", "colour": "arm"},
    "smooth_names": {"x": "day", "y": "y", "fit": "smooth", "kind": "scatter"},
    "histogram": {"x": "gappy", "kind": "histogram", "bin_width": 1, "colour": "arm"},
    "density": {"x": "x", "kind": "density", "kernel": "epanechnikov"},
    "lines": {"x": "day", "y": "y", "kind": "lines", "colour": "arm"},
    "violin": {"x": "score", "y": "y", "kind": "violin"},
    "dots": {"y": "y", "kind": "dots"},
    "bars": {"x": "group", "y": "y", "kind": "bars", "error_bars": "se"},
    "counts": {"x": "group", "kind": "bars"},
    "mosaic": {"x": "group", "y": "arm", "kind": "mosaic"},
    "qq": {"x": "x", "kind": "qq"},
    "heat_map": {"x": "x", "y": "y", "kind": "heat_map"},
    "matrix": {"x": "x", "y": "y", "more": ["z"], "kind": "matrix"},
}
CASES = {name: Case({"analysis": "plot", **options}, {}) for name, options in PLOTS.items()}

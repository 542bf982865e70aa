"""The gallery. A shape is a formula, with its field's names for the parameters and where to look for starts."""

from collections.abc import Container
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from core import words
from core.errors import UserError
from core.inference.curves.formula import tree_of
from core.stats.nonlinear.expression import KINKS, Tree, degree, nodes

MOST_PARAMETERS = 20


@dataclass(frozen=True)
class Parameter:
    key: str
    label: str
    # "x", "y", "1/x", "y/x" or "".
    unit: str = ""
    # Values to try, or the name of a range that follows X. One that the curve is linear in needs none.
    starts: str | tuple[float, ...] = ()
    _: KW_ONLY
    positive: bool = False
    # A level that the curve nears without end.
    plateau: bool = False
    # For one that follows from the others: its formula, and the parameter whose place it can take, with that one's
    # formula once it has.
    formula: str = ""
    replaces: tuple[str, str] | None = None


@dataclass(frozen=True)
class Shape:
    key: str
    title: str
    formula: str
    parameters: tuple[Parameter, ...]
    # The keys of the one or two that answer the usual question, and what they mean.
    leads: tuple[str, ...]
    meaning: str = ""
    _: KW_ONLY
    # The parameters of a typical one, for X from 0 to 10.
    typical: tuple[float, ...] = ()
    derived: tuple[Parameter, ...] = ()
    # What X usually is: "dose" or "time".
    over: str = ""
    from_zero: bool = False
    # Two parameters that could trade places, the greater first.
    order: tuple[str, str] | None = None
    # The shapes that are special cases of it.
    contains: tuple[str, ...] = ()
    variable: tuple[str, ...] = ("x",)

    @cached_property
    def tree(self) -> Tree:
        return tree_of(self.formula, self.variable)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(each.key for each in self.parameters)

    @cached_property
    def linear(self) -> list[int]:
        """The places of parameters that least squares gives outright, once the others are set."""
        found: list[str] = []
        for each in self.parameters:
            if not each.positive and degree(self.tree, [*found, each.key]) == 1:
                found.append(each.key)
        return [self.names.index(name) for name in found]

    @cached_property
    def is_kinked(self) -> bool:
        return any(isinstance(n, tuple) and n[0] in KINKS and degree(n, self.names) > 1 for n in nodes(self.tree))

    @property
    def has_ec50(self) -> bool:
        return "ec50" in self.names and self.key in SHAPES

    @property
    def noun(self) -> str:
        """In the middle of a sentence."""
        return self.title if self.key in ("michaelis_menten", "gompertz") else words.uncapitalised(self.title)


def typed_shape(formula: str, variable: Container[str | None]) -> Shape:
    found = [n for n in nodes(tree_of(formula, ())) if isinstance(n, str)]
    names = tuple(dict.fromkeys(name for name in found if name not in variable))
    if not 0 < len(names) <= MOST_PARAMETERS:
        raise UserError(f"A formula needs from 1 to {MOST_PARAMETERS} parameters to fit, as a and b in a * x ^ b.")
    own = tuple(name for name in found if name in variable)
    if not own:
        raise UserError("The formula does not use X. Write it with x, or with the name of X's column.")
    return Shape("formula", "Typed formula", formula, tuple(Parameter(n, n) for n in names), names[:3], variable=own)


def effective_dose(shape: Shape, percent: float) -> Parameter:
    """ECx: the dose that gives this much of the whole change from a dose of zero."""
    share = percent / 100
    factor = f"({share / (1 - share)!r})"
    if "asymmetry" in shape.names:
        level = f"IF(hill > 0, {share!r}, {1 - share!r})"
        factor = f"((2 ^ (1 / asymmetry) - 1) / ({level} ^ (-1 / asymmetry) - 1)) ^ (1 / hill)"
    elif "hill" in shape.names:
        factor += " ^ (1 / ABS(hill))"
    key, label = f"ec{percent:g}", f"EC{words.exact(percent)}"
    return Parameter(key, label, "x", positive=True, formula=f"ec50 * {factor}", replaces=("ec50", f"ec50 / {factor}"))


def _level(key: str, label: str = "") -> Parameter:
    return Parameter(key, label or key.capitalize(), "y", plateau=True)


def _dose(key: str, label: str) -> Parameter:
    return Parameter(key, label, "x", "dose", positive=True)


def _rate(key: str = "rate", label: str = "Rate constant") -> Parameter:
    return Parameter(key, label, "1/x", "rate", positive=True)


def _half_life(rate: str = "rate", key: str = "half_life", label: str = "Half-life") -> Parameter:
    return Parameter(key, label, "x", positive=True, formula=f"LN(2) / {rate}", replaces=(rate, f"LN(2) / {rate}"))


_SIGMOID = (_level("bottom"), _level("top"), _dose("ec50", "EC50"), Parameter("hill", "Hill slope", "", (-3, -1, 1, 3)))
_GROWTH = (
    _level("capacity"),
    Parameter("midpoint", "Time of fastest growth", "x", "place"),
    _rate(label="Growth rate"),
)
_START, _BINDING = Parameter("start", "Start", "y"), (_level("bmax", "Bmax"), _dose("kd", "Kd"))
_HALF_WAY = "The {ec50} is the {x} at which {y} is half way between its two plateaus."
_KD = "Kd is the {x} at which half of the sites are bound, and Bmax the binding when all are."
_CAPACITY = "The capacity is the level at which {y} stops growing."
_ALL = (
    Shape(
        "dose_response",
        "Dose-response",
        "bottom + (top - bottom) / (1 + (ec50 / x) ^ hill)",
        _SIGMOID,
        ("ec50",),
        _HALF_WAY,
        typical=(10, 100, 0.4, 1.5),
        over="dose",
        from_zero=True,
        order=("top", "bottom"),
        contains=("dose_response_3", "michaelis_menten", "binding"),
    ),
    Shape(
        "dose_response_3",
        "Dose-response, fixed slope",
        "baseline + (plateau - baseline) * x / (ec50 + x)",
        (_level("baseline"), _level("plateau"), _dose("ec50", "EC50")),
        ("ec50",),
        _HALF_WAY,
        typical=(100, 10, 0.4),
        over="dose",
        from_zero=True,
        contains=("michaelis_menten", "binding"),
    ),
    Shape(
        "dose_response_5",
        "Dose-response, asymmetric",
        "bottom + (top - bottom) / (1 + (2 ^ (1 / asymmetry) - 1) * (ec50 / x) ^ hill) ^ asymmetry",
        (*_SIGMOID, Parameter("asymmetry", "Asymmetry", "", (0.3, 1, 3), positive=True)),
        ("ec50",),
        _HALF_WAY,
        typical=(10, 100, 0.4, 2.5, 0.4),
        over="dose",
        from_zero=True,
        order=("top", "bottom"),
        contains=("dose_response", "dose_response_3", "michaelis_menten", "binding"),
    ),
    Shape(
        "michaelis_menten",
        "Michaelis-Menten",
        "vmax * x / (km + x)",
        (_level("vmax", "Vmax"), _dose("km", "Km")),
        ("km", "vmax"),
        "Vmax is the level that {y} nears, and Km the {x} that gives half of it.",
        typical=(100, 1.2),
        over="dose",
        from_zero=True,
    ),
    Shape(
        "binding",
        "Specific binding",
        "bmax * x / (kd + x)",
        _BINDING,
        ("kd", "bmax"),
        _KD,
        typical=(100, 0.7),
        over="dose",
        from_zero=True,
    ),
    Shape(
        "total_binding",
        "Total binding",
        "bmax * x / (kd + x) + nonspecific * x",
        (Parameter("bmax", "Bmax", "y"), _BINDING[1], Parameter("nonspecific", "Nonspecific slope", "y/x")),
        ("kd", "bmax"),
        _KD,
        typical=(70, 0.4, 4),
        over="dose",
        from_zero=True,
        contains=("michaelis_menten", "binding"),
    ),
    Shape(
        "exponential",
        "One-phase decay or rise",
        "plateau + (start - plateau) * EXP(-rate * x)",
        (_START, _level("plateau"), _rate()),
        ("half_life", "plateau"),
        "In each half-life, {y} goes half of the way that is left to its plateau.",
        typical=(100, 10, 0.5),
        derived=(_half_life(),),
        over="time",
    ),
    Shape(
        "two_phase",
        "Two-phase decay or rise",
        "plateau + fast * EXP(-fast_rate * x) + slow * EXP(-slow_rate * x)",
        (
            _level("plateau"),
            Parameter("fast", "Fast span", "y"),
            Parameter("slow", "Slow span", "y"),
            _rate("fast_rate", "Fast rate constant"),
            _rate("slow_rate", "Slow rate constant"),
        ),
        ("slow_half_life", "fast_half_life"),
        "Each phase loses half of its span in each of its half-lives.",
        typical=(5, 50, 50, 4, 0.3),
        derived=(
            _half_life("fast_rate", "fast_half_life", "Fast half-life"),
            _half_life("slow_rate", "slow_half_life", "Slow half-life"),
        ),
        over="time",
        order=("fast_rate", "slow_rate"),
        contains=("exponential",),
    ),
    Shape(
        "absorption",
        "Absorption and elimination",
        "scale * ka / (ka - ke) * (EXP(-ke * x) - EXP(-ka * x))",
        (Parameter("scale", "Dose / volume", "y"), _rate("ka", "Absorption rate"), _rate("ke", "Elimination rate")),
        ("half_life", "tmax"),
        "The half-life is that of elimination, taken to be the slower process. Tmax is when {y} peaks.",
        typical=(130, 2, 0.25),
        derived=(
            _half_life("ke"),
            Parameter("tmax", "Tmax", "x", positive=True, formula="LN(ka / ke) / (ka - ke)"),
            Parameter("cmax", "Cmax", "y", formula="scale * (ka / ke) ^ (-ke / (ka - ke))"),
            Parameter("auc", "Area to infinity", formula="scale / ke"),
        ),
        over="time",
        from_zero=True,
        order=("ka", "ke"),
    ),
    Shape(
        "logistic",
        "Logistic growth",
        "capacity / (1 + EXP(-rate * (x - midpoint)))",
        _GROWTH,
        ("capacity", "rate"),
        _CAPACITY,
        typical=(100, 5, 1.1),
        over="time",
    ),
    Shape(
        "gompertz",
        "Gompertz growth",
        "capacity * EXP(-EXP(-rate * (x - midpoint)))",
        _GROWTH,
        ("capacity", "rate"),
        _CAPACITY,
        typical=(100, 3, 0.7),
        over="time",
    ),
    Shape(
        "growth",
        "Exponential growth",
        "start * EXP(rate * x)",
        (_START, _rate(label="Growth rate")),
        ("doubling_time",),
        typical=(5, 0.3),
        derived=(_half_life(key="doubling_time", label="Doubling time"),),
        over="time",
    ),
    Shape(
        "power",
        "Power law",
        "scale * x ^ power",
        (Parameter("scale", "Value at 1", "y"), Parameter("power", "Power", "", (-3, -1, -0.3, 0.3, 1, 3))),
        ("power",),
        "Each 1% more {x} changes {y} by about the power, in percent.",
        typical=(30, 0.5),
        from_zero=True,
    ),
    Shape(
        "peak",
        "Peak",
        "baseline + height * EXP(-0.5 * ((x - centre) / width) ^ 2)",
        (
            _level("baseline"),
            Parameter("height", "Height", "y"),
            Parameter("centre", "Centre", "x", "each"),
            Parameter("width", "Width (SD)", "x", "width", positive=True),
        ),
        ("centre", "height"),
        "The peak is a Gaussian bell, and its height is measured from the baseline.",
        typical=(10, 90, 5, 1.2),
    ),
    Shape(
        "broken_line",
        "Line with a break",
        "level + before * MIN(x - knot, 0) + after * MAX(x - knot, 0)",
        (
            Parameter("knot", "Break", "x", "each"),
            Parameter("level", "Level at the break", "y"),
            Parameter("before", "Slope before", "y/x"),
            Parameter("after", "Slope after", "y/x"),
        ),
        ("knot",),
        "The break is the {x} at which the slope changes.",
        typical=(4.2, 80, 18, 2),
    ),
    Shape(
        "line",
        "Straight line",
        "intercept + slope * x",
        (Parameter("intercept", "Intercept", "y"), Parameter("slope", "Slope", "y/x")),
        ("slope",),
        typical=(10, 9),
    ),
)
SHAPES = {shape.key: shape for shape in _ALL}

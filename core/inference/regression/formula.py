"""A model's columns and terms as lines of R and of Python."""

import keyword
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.data.column import Kind
from core.data.dataset import Dataset
from core.design.basis import Spline
from core.design.design import Design, Frame
from core.inference.regression.cases import Cases
from core.options.model_fields import Case
from core.options.terms import Terms, factors_of
from core.scripting.code import listed, number, r_name, string, wrapped
from core.scripting.script import Fitting, Script
from core.scripting.values import Code, r_column
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

SHARED_COEFFICIENTS = (
    "# Some columns are redundant. statsmodels shares a coefficient among them, where Plainfit and R leave",
    "# the later one out, and its tests of terms are then wrong: the R script gives them.",
)
LEAST_SQUARES = ("nobs", "rsquared", "rsquared_adj", "fvalue", "f_pvalue")
# Names that Python's formulas, or the scripts, use for something else.
_TAKEN = {"C", "I", "Q", "Sum", "np", "Intercept", "Group", "groups", "alpha", "ns", "knots", *keyword.kwlist}
_PYTHON_NS = (
    "from scipy.interpolate import BSpline",
    "def ns(x, knots):",
    '    """The natural spline basis of R\'s splines::ns."""',
    "    x, ends, free = np.asarray(x, float), [knots[0], knots[-1]], np.eye(len(knots) + 2)[:, 1:]",
    '    padded, inside = np.pad(knots, 3, "edge"), np.clip(x, *ends)',
    '    natural = np.linalg.qr(BSpline(padded, free, 3)(ends, 2).T, "complete")[0][:, 2:]',
    "    curve = BSpline(padded, free @ natural, 3)",
    "    return curve(inside) + (x - inside)[:, None] * curve(inside, 1)",
)


def r_stand_in(name: str) -> str:
    """The name itself, unless R's modelling packages, which paste names into code, would trip over it."""
    if re.fullmatch(r"[\w ().,%/-]+", name) and not re.fullmatch(r"[.\d]+", name):
        return name
    return f"{_slug(name)}_{zlib.crc32(name.encode()):08x}"


def r_variable(name: str) -> str:
    return r_name(r_stand_in(name))


def _slug(name: str) -> str:
    slug = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name)).strip("_")
    slug = slug if slug[:1].isalpha() else f"x{slug}"
    return slug if slug.isidentifier() and slug == unicodedata.normalize("NFKC", slug) else "x"


def stand_in_names(names: Iterable[str]) -> dict[str, str]:
    """Python's formulas run a column's name as code, so they are only ever given plain identifiers."""
    stand_ins, taken = dict[str, str](), set(_TAKEN)
    for name in dict.fromkeys(names):
        stand_in = _slug(name)
        while stand_in in taken:
            stand_in += "_"
        taken.add(stand_in)
        stand_ins[name] = stand_in
    return stand_ins


def _right_side(terms: Terms, intercept: bool, factor: Callable[[str, int], str]) -> list[str]:
    written = [":".join(factor(name, power) for name, power in factors_of(term)) for term in terms]
    return ([] if intercept else ["0"]) + written or ["1"]


def _r_spline(name: str) -> str:
    """The script's function for this column's spline. Its knots are written out, so that every refit keeps them."""
    return r_name(f"spline_{r_stand_in(name)}")


def r_terms(terms: Terms, intercept: bool = True, design: Design | None = None) -> str:
    """With the `design`'s logs and splines."""

    def factor(name: str, power: int) -> str:
        own, basis = r_variable(name), design and design.basis(name, power)
        own = f"{'log' if basis == 'log' else _r_spline(name)}({own})" if basis else own
        return f"I({own}^{power})" if power > 1 else own

    return wrapped(_right_side(terms, intercept, factor), " +")


def python_summary(confidence: float, *measures: str) -> tuple[str, ...]:
    """The coefficients with all their digits, which `summary` would cut to three decimals, and measures of fit."""
    fit = wrapped(f'"{name}": model.{name}' for name in measures)
    return f"print(model.summary2(alpha={1 - confidence:.10g}).tables[1])", f"print(pd.Series({{{fit}}}))"


def level_orders(design: Design) -> dict[str, list[str]]:
    return {
        name: [v.column.levels[code] for code in v.model_codes] for name, v in design.variables.items() if v.is_category
    }


@dataclass(frozen=True, eq=False)
class ModelCode:
    """R's lines work on `data`. Python's work on `frame`, which has the columns under stand-in names."""

    design: Design
    # The outcome, and any other columns that are not in the terms.
    others: Sequence[str]
    # The order of the levels of any of those.
    other_levels: dict[str, list[str]] = field(default_factory=dict)
    weights: str | None = None

    @property
    def data(self) -> Dataset:
        return self.design.data

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        return level_orders(self.design) | self.other_levels

    @cached_property
    def names(self) -> dict[str, str]:
        more = [self.weights, *self._sampled_by, self.design.serial.order_by if self.design.serial else None]
        return stand_in_names([*self.others, *self.design.variables, *filter(None, more)])

    def in_time(self) -> tuple[str, ...]:
        """R's line that sorts the rows, where Newey-West errors need it."""
        name = self.design.serial.order_by if self.design.serial else None
        return (f"data <- data[order({r_column(r_stand_in(name))}), , drop = FALSE]",) if name else ()

    @property
    def _sampled_by(self) -> tuple[str | None, str | None, str | None]:
        """The columns of the sample's weights, strata and clusters."""
        weight = self.data.study.weight
        if weight and weight.kind == "sampling":
            return weight.column, weight.strata, weight.clusters
        return None, None, self.design.clusters

    def survey(self, call: str, *more: str) -> Fitting:
        """A fit to the sample's design, which is made after any `more` lines."""
        sample, (weights, strata, clusters) = (
            self.design.sample,
            (name and r_variable(name) for name in self._sampled_by),
        )
        assert sample
        given = f"~{clusters or 1}{f', strata = ~{strata}, nest = TRUE' * bool(strata)}, weights = ~{weights or 1}"
        lines = Script(
            ("library(survey)", *self.frame().r, *more, f"design <- survey::svydesign({given}, data = data)"),
            ("# statsmodels has no errors for a sample's design: the R script gives this model.",),
        )
        if not np.bincount(sample.cluster, minlength=len(sample.stratum_of_cluster)).all():
            drawn = np.bincount(sample.stratum_of_cluster)[sample.stratum_of_cluster[sample.cluster]]
            whole = "design$fpc$sampsize[] <- drawn  # As `subset` would leave it: clusters with no row here count too."
            lines += Script((whole,), (), {"drawn": drawn})
        return Fitting(lines, call, predictions=Script((), ()), held_out=Code("", ""))

    def ratio_lines(self, df: str, confidence: float) -> tuple[str, ...]:
        """For a sample's ordinal or Cox model, whose own summary has z in place of t."""
        tests, ends = f"lmtest::coeftest(model, df = {df})", f"lmtest::coefci(model, level = {confidence}, df = {df})"
        return tests, ends, *self.wald_tests(None)

    def wald_tests(self, smaller: Terms | None) -> tuple[str, ...]:
        """Of each term that no other contains, and against any smaller model."""
        design = self.design
        tested = [[term] for term in design.terms if not design.containing(term)]
        if smaller is not None and (dropped := design.lacking(smaller)):
            tested.append(dropped)
        return tuple(f"survey::regTermTest(model, ~ {r_terms(tuple(terms), design=design)})" for terms in tested)

    @cached_property
    def _codings(self) -> dict[str, list[list[float]]]:
        """For each category, a line of weights for each level. Empty under the coding that both use unasked."""
        design = self.design
        return {
            name: v.coded(design.coding)[0][:, v.model_codes].T.tolist()
            for name, v in design.variables.items()
            if v.is_category and design.coding != "treatment"
        }

    def is_redundant(self, task: Task) -> bool:
        design = self.design
        return LeastSquares.solve(design.matrix, np.zeros(len(design.rows)), None, task).rank < design.width

    def column(self, name: str) -> str:
        return f"frame[{string(self.names[name])}]"

    def frame(self, needed: Sequence[str] = ()) -> Script:
        """Leaves out the rows that have a blank: in any column, or only in those `needed`."""
        data, rows = self.data, np.flatnonzero(self.data.in_use)
        blanks = any(data[name].blank[rows].any() for name in needed or self.names)
        r = [f"data <- data[complete.cases(data[c({listed(needed or self.names)})]), , drop = FALSE]"] * blanks
        python = ["frame = pd.DataFrame({"]
        for name, stand_in in self.names.items():
            own, values = r_column(name), f"data[{string(name)}]"
            if name in self.levels and tuple(self.levels[name]) != data[name].levels:
                own = f"factor({own}, levels = c({listed(self.levels[name])}))"
                values += f".cat.set_categories([{listed(self.levels[name])}])"
            elif data[name].kind is Kind.DATE:
                own, values = f"as.numeric({own})", f"({values} - pd.Timestamp(0)) / pd.Timedelta(days=1)"
            if own != (target := r_column(r_stand_in(name))):
                r.append(f"{target} <- {own}")
            python.append(f"    {string(stand_in)}: {values},")
        python.append(f"}}).dropna({f'subset=[{listed(self.names[name] for name in needed)}]' * bool(needed)})")
        if self.weights and np.any(data[self.weights].values[rows] == 0):
            r.append(f"data <- data[{r_column(self.weights)} > 0, , drop = FALSE]")
            python.append(f"frame = frame[{self.column(self.weights)} > 0]")
        for name, lines in self._codings.items():
            last = f"rbind(diag({len(lines[-1])}), c({wrapped(map(number, lines[-1]))}))"
            r.append(
                f"contrasts({r_column(r_stand_in(name))}) <- {'contr.sum' if self.design.coding == 'sum' else last}"
            )
        for name, spline in self._splines.items():
            low, *inner, high = map(number, spline.knots)
            knots = f"knots = c({wrapped(inner)}), Boundary.knots = c({low}, {high})"
            r.append(f"{_r_spline(name)} <- function(x) splines::ns(x, {knots})")
        if self._splines:
            knots = wrapped(
                f"{string(self.names[n])}: [{wrapped(map(number, s.knots))}]" for n, s in self._splines.items()
            )
            python += [*_PYTHON_NS, f"knots = {{{knots}}}"]
        return Script(tuple(r), tuple(python))

    @cached_property
    def _splines(self) -> dict[str, Spline]:
        return {name: basis for name, basis in self.design.bases.items() if isinstance(basis, Spline)}

    def r_formula(self, left: str, terms: Terms | None = None, more: str = "") -> str:
        terms = self.design.terms if terms is None else terms
        formula = f"{left} ~ {r_terms(terms, self.design.intercept, self.design)}{more}"
        orders = [len(set(term)) for term in terms]
        return formula if orders == sorted(orders) or "|" in more else f"terms({formula}, keep.order = TRUE)"

    def python_terms(self, terms: Terms, intercept: bool = True, summed: bool = False) -> str:
        def factor(name: str, power: int) -> str:
            stand_in = self.names[name]
            if name in self._codings or (summed and name in self.levels):
                return f"C({stand_in}, {'Sum' if summed or self.design.coding == 'sum' else self._codings[name]})"
            if basis := self.design.basis(name, power):
                stand_in = f"np.log({stand_in})" if basis == "log" else f"ns({stand_in}, knots['{stand_in}'])"
            return f"I({stand_in}**{power})" if power > 1 else stand_in

        return " + ".join(_right_side(terms, intercept, factor))

    def python_formula(self, left: str, terms: Terms | None = None, summed: bool = False) -> str:
        terms = self.design.terms if terms is None else terms
        return string(f"{left} ~ {self.python_terms(terms, self.design.intercept, summed)}")

    def cases(self, typed: tuple[Case, ...], more: dict[str, list[str]] | None = None) -> Script:
        """Makes `new`, with a row for each case. `more` has the literals for other columns."""
        return self.new_rows(Cases.of(self.design, typed).frame, len(typed), more)

    def new_rows(self, frame: Frame, count: int, more: dict[str, list[str]] | None) -> Script:
        columns = {}
        for name, variable in self.design.variables.items():
            levels = variable.column.levels
            columns[name] = [string(levels[int(value)]) if levels else number(value) for value in frame[name]]
        columns |= more or {}
        r = [f"{r_variable(name)} = c({', '.join(cells)})" for name, cells in columns.items()]
        python = [f"{string(self.names[name])}: [{', '.join(cells)}]" for name, cells in columns.items()]
        return Script(
            (f"new <- data.frame({wrapped([*r, f'row.names = 1:{count}', 'check.names = FALSE'])})",),
            (f"new = pd.DataFrame({{{wrapped(python)}}}, range({count}))",),
        )

"""Whether any model lacks a curve, a logarithm, an interaction or a slope for its exposure, by Wald's tests."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, pairwise
from typing import Any

import msgspec
import numpy as np
from scipy import special

from core import words
from core.arrays import Ints
from core.data.column import Column, Kind
from core.design.basis import Basis, Spline
from core.design.design import Design
from core.design.variable import Variable
from core.errors import UserError
from core.inference.checks.cases import refitted, some_rows
from core.inference.checks.curvature import (
    ADD_THE_CURVE,
    DOUBTFUL_CURVE,
    MOST_ROWS_FOR_SHAPES,
    add_the_curve,
    no_missed_curve,
)
from core.inference.checks.evidence import EXPOSURE, interaction_plot_key, log_plot_key
from core.inference.checks.logarithm import is_lopsided, log_step
from core.inference.checks.verdict import (
    DOUBTFUL,
    SEVERITY,
    fault,
    not_checked,
    passed,
    standing,
    tick_if_telling,
    worst,
)
from core.inference.effects.plots import effect_plot_key
from core.inference.effects.shape import Shape
from core.models.base import Model
from core.options.terms import MOST_SPLINE_DF, Term, Terms, with_term
from core.results.notice import ChangeOptions, Level, Notice
from core.task import Task

_FALSE_CURVE, _FALSE_LOG, _FALSE_INTERACTION = 0.015, 0.002, 0.005
# The second is the least change in the log rate that matters, over one SD of the log exposure.
_FALSE_EXPOSURE, _LEAST_DRIFT = 0.005, 0.1
_MOST_NUMBERS, _MOST_LOGS, _MOST_EXTRA_COLUMNS, _MOST_PAIRED, _WIDEST = 12, 3, 24, 7, 150
# A tick shares this among all the pairs.
_DOUBTFUL_PAIR = 0.12
# “Add the curve” tries splines of these sizes, for at most so many numbers.
_SPLINE_SIZES, _MOST_CURVED = (3, 5, 8, 12, 20), 6
_NO_REFIT = "A model with more terms could not be fitted, or would be too large."

Check = Callable[[Any], Notice | None]


def _use(label: str, design: Design) -> tuple[ChangeOptions]:
    return (ChangeOptions(label, {"terms": [list(term) for term in design.terms], "bases": design.asked_bases}),)


@dataclass(frozen=True)
class Wald:
    chi_square: float = 0
    df: int = 0
    p: float = 1


def wald(fit: Model, terms: Sequence[Term], dispersion: float = 1) -> Wald:
    """Of those of the terms' coefficients that have estimates, in all equations together."""
    columns, each = fit.design.columns_of(terms), [equation.coefficients for equation in fit.equations]
    known = [columns[own.each.se[columns] > 0] for own in each]
    z = np.concatenate([own.each.statistic[some] for own, some in zip(each, known, strict=True)])
    if not len(z):
        return Wald()
    root = np.vstack([own.root[some] / own.each.se[some, None] for own, some in zip(each, known, strict=True)])
    whitened, _, rank, _ = np.linalg.lstsq(root, z, rcond=1e-7)
    df = np.fmin.reduce(np.broadcast_to(each[0].each.df, fit.design.width)[columns], initial=1e7)
    chi_square = float(whitened @ whitened) / dispersion
    return Wald(chi_square, int(rank), float(special.fdtrc(rank, df, chi_square / rank)))


@dataclass(frozen=True, eq=False)
class AddedTerms:
    fit: Model
    task: Task
    # Of a refit: how many times its errors understate the variance.
    dispersion: Callable[[Model], float] = lambda fit: 1
    # The share of the rows that tell much: in a survival model, those with the event.
    informative: float = 1

    @cached_property
    def design(self) -> Design:
        chance = self.fit.equations[0].outcome.typical if self.fit.outcome_kind == "yes_no" else 0.5
        return some_rows(self.fit, min(self.informative, chance, 1 - chance))

    def _tests(self, design: Design, tested: Sequence[Sequence[Term]]) -> list[Wald]:
        """Empty if none can be made."""
        larger = replace(design, terms=reduce(with_term, (term for terms in tested for term in terms), design.terms))
        if larger.width * len(self.fit.equations) > _WIDEST or not (found := refitted(self.fit, larger, self.task)):
            return []
        dispersion = self.dispersion(found)
        tests = [wald(found, terms, dispersion) for terms in tested] if found.has_wald_intervals else []
        return tests if any(test.df for test in tests) else []

    def _size(self, test: Wald) -> float:
        """What matters is 2% of what is unexplained, or 1% where no model could explain most of it."""
        return (
            test.chi_square / len(self.design.rows) / self.informative / (0.01 if self.fit.predicts_chances else 0.02)
        )

    @cached_property
    def _numbers(self) -> list[Variable]:
        numbers = (self.design.variables[each.name] for each in self.fit.predictors if not each.is_category)
        return [each for each in numbers if np.any((each.extent[0] < each.values) & (each.values < each.extent[1]))]

    def _powers(self) -> Notice | None:
        """Each number's next two powers together, or its next one if it already bends."""
        numbers = [each.name for each in self._numbers if not isinstance(each.basis, Spline)]
        if not (names := numbers[:_MOST_NUMBERS]):
            return None
        highest = [self.design.highest_power(name) for name in names]
        powers = [
            [(name,) * n for n in range(own + 1, max(own + 1, 3) + 1)] for name, own in zip(names, highest, strict=True)
        ]
        if not (tests := self._tests(self.design, powers)):
            return not_checked("nonlinear", _NO_REFIT)
        found = [] if numbers == names else [not_checked("nonlinear", "Only some numbers were tried.")]
        ranked = [
            (standing(test.p * len(tests), _FALSE_CURVE, self._size(test), DOUBTFUL_CURVE), terms, test)
            for terms, test in sorted(zip(powers, tests, strict=True), key=lambda pair: -pair[1].chi_square)
        ]
        clear = {terms[0][0]: test.p for level, terms, test in ranked if level == "warning"}
        for level, terms, test in ranked:
            name = terms[0][0]
            if level != "passed" and not any(each.level in (level, "warning") for each in found):
                alone = self._tests(self.design, [terms[:1]])
                term = terms[0] if alone and 2 * alone[0].chi_square > test.chi_square else terms[-1]
                fits = "fits" if level == "warning" else "may fit"
                named = clear if level == "warning" else {name: test.p}
                each_p = words.listing([f"{words.quoted(own)} ({words.p_statement(p)})" for own, p in named.items()])
                text = f"The model {fits} better with a curve in {each_p}."
                remedies = add_the_curve(self.fit.design, term)
                found.append(
                    fault(level, "nonlinear", "Missed curve", text, effect_plot_key(name), remedies, columns=(*named,))
                )
        return worst(*found, no_missed_curve(self.fit, ""))

    def _room(self, number: Variable) -> int:
        """How many more degrees of freedom a curve in this number can take."""
        design, name = self.design, number.name
        has = number.basis.df if isinstance(number.basis, Spline) else design.highest_power(name)
        copies = len(design.columns_of(term for term in design.terms if name in term)) // has
        return min(len(np.unique(number.values)) - 1 - has, (len(design.rows) - design.width) // (3 * max(copies, 1)))

    def _more_knots(self, number: Variable, tried: int) -> Notice | None:
        """Whether a spline is too stiff: against one with a further knot between each two."""
        spline, name, values = number.basis, number.name, number.values
        if not isinstance(spline, Spline):
            return None
        between = (values[(low < values) & (values < high)] for low, high in pairwise(spline.knots))
        more = [float(np.median(each)) for each in sorted(between, key=len, reverse=True) if len(each)]
        if not (more := more[: max(self._room(number), 0)]):
            return None
        finer = replace(self.design, bases={**self.design.bases, name: Spline(tuple(sorted([*spline.knots, *more])))})
        found = refitted(self.fit, finer, self.task) if finer.width * len(self.fit.equations) <= _WIDEST else None
        f, df, against, _ = Shape(found, found.design.variables[name]).against(spline) if found else (np.nan,) * 4
        if not found or np.isnan(f):
            return not_checked("nonlinear", _NO_REFIT)
        f /= self.dispersion(found)
        p = float(special.fdtrc(df, min(against, 1e7), f))
        level = standing(p * tried, _FALSE_CURVE, self._size(Wald((f - 1) * df)), DOUBTFUL_CURVE)
        if level == "passed":
            return no_missed_curve(self.fit, "")
        text = f"The spline in {words.quoted(name)} is too stiff: more knots fit better ({words.p_statement(p)})."
        remedies = _use(ADD_THE_CURVE, self.fit.design.with_basis(name, min(spline.df + len(more), MOST_SPLINE_DF)))
        return fault(level, "nonlinear", "Missed curve", text, effect_plot_key(name), remedies, columns=(name,))

    def _bends(self, own_check: Check | None) -> Notice | None:
        curve = (
            own_check(self.fit) if own_check and len(self.fit.design.rows) <= MOST_ROWS_FOR_SHAPES else self._powers()
        )
        splines = (self._more_knots(each, len(self._numbers)) for each in self._numbers[:_MOST_NUMBERS])
        return worst(curve, *splines)

    def _curves_for(self, number: Variable, low: float, high: float) -> list[Basis | int]:
        """The simplest first. `low` and `high` are its extent in all rows."""
        has = number.basis.df if isinstance(number.basis, Spline) else 1
        most = max(has, self.design.highest_power(number.name)) + self._room(number)
        sizes = sorted({df for size in _SPLINE_SIZES if (df := min(size, most)) > has})
        takes_log = not number.basis and number.column.kind is Kind.NUMBER and 0 < 2 * low < high
        return ["log", *sizes] if takes_log else [*sizes]

    def _mended(self, name: str, own_check: Check | None) -> Design | None:
        """
        With the simplest log or spline of this number after which the check has least to say of it; and so on for any
        other that it still warns of.
        """
        whole, mended = self.fit.design, self
        for _ in range(_MOST_CURVED):
            tried = []
            for basis in mended._curves_for(mended.design.variables[name], *whole.variables[name].extent):
                design = whole.with_basis(name, basis)
                if design.width * len(self.fit.equations) > _WIDEST + self.design.width:
                    break
                if not (found := refitted(self.fit, design.on_rows(self.design.rows), self.task)):
                    continue
                left = (other := replace(self, fit=found))._bends(own_check)
                severity = SEVERITY.index(left.level) if left and left.is_raised and name in left.columns else 0
                # While another number bends more, this one's faults are unheard, and a log is too bold a guess.
                if not (basis == "log" and left and left.is_raised):
                    tried.append((severity, design, other, left))
                    if not severity:
                        break
            if not tried:
                break
            severity, whole, mended, left = min(
                tried if tried[-1][0] < SEVERITY.index("warning") else tried[::-1], key=lambda each: each[0]
            )
            if not (left and left.level == "warning" and (others := [each for each in left.columns if each != name])):
                break
            name = others[0]
        return None if mended is self else whole

    def curves(self, own_check: Check | None = None, log_outcome: dict[str, str] | None = None) -> Notice | None:
        """
        By the model's `own_check`, if it has one and few enough rows; and whether a logarithm would do better.
        `log_outcome` are the options that take the outcome's.
        """
        curve = self._bends(own_check)
        straight = (each for each in self._numbers if self.design.is_straight(each.name))
        lopsided = [each for each in straight if (each.name,) in self.design.terms and is_lopsided(each)][:_MOST_LOGS]
        every = [*(self._log(each, curve, len(lopsided), log_outcome or {}) for each in lopsided), curve]
        if found := worst(*every):
            warned = dict.fromkeys(name for each in every if each and each.level == "warning" for name in each.columns)
            if rest := [name for name in warned if name not in found.columns]:
                found = found.between("", f" It also misses a curve in {words.quoted_listing(rest)}.")
        if (
            found
            and found.remedies
            and self.design.takes_bases
            and (mended := self._mended(found.columns[0], own_check))
        ):
            (remedy,) = _use(ADD_THE_CURVE, mended)
            others = [each for each in found.remedies[:-1] if getattr(each, "changes", None) != remedy.changes]
            return msgspec.structs.replace(found, remedies=(*others, remedy))
        return found

    def _log(self, number: Variable, curve: Notice | None, tried: int, log_outcome: dict[str, str]) -> Notice | None:
        design, name, (low, high) = self.design, number.name, self.fit.design.variables[number.name].extent
        if low < 0:
            return None
        add = 0 if low else min(1.0, float(number.values[number.values > 0].min()))
        logged, steps = log_step(design.data, name, add)
        values = np.full(len(design.data), np.nan)
        values[design.rows] = np.log(number.values + add)
        data = design.data.with_column(Column(logged, Kind.NUMBER, values))
        log, plain = self._tests(replace(design, data=data), [[(logged,)], [(name,)]]) or (Wald(), Wald())
        level: Level = standing(log.p * tried, _FALSE_LOG, self._size(log))
        warned, extreme = (
            bool(curve and curve.level == "warning" and name in curve.columns[:1]),
            is_lopsided(number, True),
        )
        text = f"The model fits better with the logarithm of {words.quoted(name)} ({words.p_statement(log.p)})."
        if level != "passed" and log.chi_square > plain.chi_square:
            level = "warning" if warned or extreme else level
        elif extreme and (warned or plain.p > DOUBTFUL):
            level, text = (
                "warning" if warned else "borderline",
                f"A few large values of {words.quoted(name)} decide its slope.",
            )
        else:
            return None
        text += f" It runs from {words.number(low)} to {words.number(high)}, with most rows near the low end."
        terms = tuple(tuple(logged if own == name else own for own in term) for term in design.terms)
        changes: dict[str, Any] = {"terms": terms}
        if design.takes_bases and not add:
            changes, steps = _use("", self.fit.design.with_basis(name, "log"))[0].changes, ()
        remedies = (ChangeOptions("Use logs of both", changes | log_outcome, steps),) * bool(log_outcome)
        remedies += (ChangeOptions(f"Use {logged}", changes, steps), *add_the_curve(design, (name, name)))
        return fault(level, "nonlinear", "Needs a log", text, log_plot_key(name), remedies, columns=(name,))

    def proportion(self) -> Notice | None:
        """Whether the log of an exposure has the slope of 1 that its offset assumes."""
        fit, name, code = self.fit, self.fit.exposure, "not_proportional"
        if not name or name in fit.design.variables:
            return None
        logs = np.log(fit.design.data[name].values[fit.design.rows])
        if not np.ptp(logs):
            return None
        if fit.targets[0].values[fit.design.rows].max() <= 1:
            return not_checked(code, "No count is above 1. If an event ends a row's exposure, the test would mislead.")
        freed = replace(fit.design, terms=with_term(fit.design.terms, (name,))).with_basis(name, "log")
        found = refitted(fit, freed.on_rows(self.design.rows), self.task) if freed.width <= _WIDEST else None
        if not (found and found.has_wald_intervals):
            return not_checked(code, _NO_REFIT, EXPOSURE)
        own, dispersion = found.equations[0].coefficients, self.dispersion(found)
        test, (place,) = wald(found, [(name,)], dispersion), found.design.term_columns[(name,)]
        if not test.df or own.kept.sum() <= fit.equations[0].coefficients.kept.sum():
            return not_checked(code, f"The terms already account for {words.quoted(name)}.", EXPOSURE)
        excess, se = float(own.each.value[place]), float(own.each.se[place] * np.sqrt(dispersion))
        level = standing(test.p, _FALSE_EXPOSURE, (excess * logs.std() / _LEAST_DRIFT) ** 2)
        slope = (
            f"The slope on the log of {words.quoted(name)} is {words.fixed(1 + excess, 2)} (SE {words.number(se, 2)}), "
            f"where the model assumes 1 ({words.p_statement(test.p)})."
        )
        if level == "passed":
            if 2 * se > 1:
                return not_checked(code, f"{slope} That is too uncertain to tell even from no growth.", EXPOSURE)
            return passed(code, slope, EXPOSURE)
        text = (
            f"The counts {'grow' if level == 'warning' else 'may grow'} {'less' if excess < 0 else 'more'} than in "
            f"proportion to the exposure, so comparisons of rates can mislead. {slope}"
        )
        changes = _use("", freed)[0].changes | {"exposure": None}
        # Without an exposure, another family might be proposed.
        if family := getattr(getattr(fit, "options", None), "family", None):
            changes["family"] = family
        return fault(level, code, "Not in proportion", text, EXPOSURE, (ChangeOptions("Free the slope", changes),))

    def interactions(self, notices: Sequence[Notice], of_slopes: bool = True) -> Notice | None:
        """
        Among the strongest columns, with any curve and without any stray rows that the `notices` warn of. Unless
        `of_slopes`, a number is not paired with a category.
        """
        fit, design = self.fit, self.design
        plain = [each for each in fit.predictors if (each.name,) in design.terms]
        strength = {
            each.name: wald(fit, [term]).chi_square if len(fit.design.term_columns[term]) <= _MOST_EXTRA_COLUMNS else 0
            for each in plain[:_WIDEST] * (len(plain) > 1)
            for term in [(each.name,)]
        }
        ranked = sorted((each for each in plain if each.name in strength), key=lambda each: -strength[each.name])
        pairs: list[Term] = []
        room = min(_MOST_EXTRA_COLUMNS, (len(design.rows) - design.width) // 2)
        wanted = [
            (one, other)
            for one, other in combinations(ranked[:_MOST_PAIRED], 2)
            if other.name not in design.partners(one.name) and (of_slopes or one.is_category == other.is_category)
        ]
        if not wanted:
            return None
        widths = {pair: math.prod(len(fit.design.term_columns[(each.name,)]) for each in pair) for pair in wanted}
        for pair in sorted(wanted, key=widths.__getitem__):
            if widths[pair] <= (room if pairs else _MOST_EXTRA_COLUMNS):
                pairs, room = [*pairs, tuple(each.name for each in pair)], room - widths[pair]
        strays = np.isin(design.data.row_ids[design.rows], stray_ids(notices))
        curved = with_the_curve(design, notices)
        mended = (curved or design).on_rows(design.rows[~strays])
        if not (pairs and (tests := self._tests(mended, [[pair] for pair in pairs]))):
            return not_checked("interaction", _NO_REFIT)
        found = []
        for (one, other), test in sorted(zip(pairs, tests, strict=True), key=lambda pair: pair[1].p):
            # A smaller one matters if it outweighs an effect that it modifies.
            outweighs = test.chi_square / len(design.rows) > strength[other] / len(fit.design.rows)
            level = standing(
                test.p * len(tests), _FALSE_INTERACTION, self._size(test) * (4 if outweighs else 1), _DOUBTFUL_PAIR
            )
            text = (
                f"The effect of {words.quoted(other)} {'seems to' if level == 'warning' else 'may'} depend on "
                f"{words.quoted(one)} ({words.p_statement(test.p)}), so one figure for it can mislead."
            )
            remedies = (ChangeOptions("Add the interaction", {"terms": with_term(design.terms, (one, other))}),)
            plot = interaction_plot_key(*(list(design.variables).index(name) for name in (other, one)))
            found += [fault(level, "interaction", "Missed interaction", text, plot, remedies)] * (level != "passed")
        if not found and (strays.any() or curved):
            return not_checked("interaction", "None shows once the other warnings are mended, but until then one may.")
        if not found and (len(pairs) < len(wanted) or len(plain) > _MOST_PAIRED):
            return not_checked(
                "interaction", f"None shows in {words.count(len(pairs), 'pair')}, but not all were tried."
            )
        return worst(*found) or tick_if_telling(fit, "interaction", "No column's effect clearly depends on another.")


def stray_ids(notices: Sequence[Notice]) -> Ints:
    """Of the outliers and influential rows that are warned of, if they are few."""
    strays = (each.row_ids for each in notices if each.code in ("outlier", "influential") and each.level == "warning")
    ids = np.unique(np.concatenate([np.empty(0, int), *strays]))
    return ids if len(ids) <= 3 else ids[:0]


def _curve_changes(notices: Sequence[Notice]) -> dict[str, Any]:
    remedies = [each.remedies for each in notices if (each.code, each.level) == ("nonlinear", "warning")]
    changes = [each.changes for own in remedies for each in own if isinstance(each, ChangeOptions) and not each.steps]
    return changes[-1] if changes else {}


def curve_terms(notices: Sequence[Notice]) -> Terms:
    """The model's terms once it has the curve that it is warned of; none if there is no such warning."""
    return tuple(map(tuple, _curve_changes(notices).get("terms", ())))


def with_the_curve(design: Design, notices: Sequence[Notice]) -> Design | None:
    if not (terms := curve_terms(notices)):
        return None
    try:
        return replace(design, terms=terms, bases=_curve_changes(notices).get("bases", design.bases))
    except UserError:  # A sample of the rows may have too few values.
        return None

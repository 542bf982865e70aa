"""Whether any model lacks a curve, a logarithm or an interaction, by Wald's tests in a refit that has it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations

import numpy as np
from scipy import special

from core import words
from core.arrays import Ints
from core.data.column import Column, Kind
from core.design.design import Design
from core.design.variable import Variable
from core.inference.checks.cases import refitted, some_rows
from core.inference.checks.curvature import DOUBTFUL_CURVE, MOST_ROWS_FOR_SHAPES, add_the_curve, no_missed_curve
from core.inference.checks.evidence import interaction_plot_key, log_plot_key
from core.inference.checks.logarithm import is_lopsided, log_step
from core.inference.checks.verdict import DOUBTFUL, fault, not_checked, standing, tick_if_telling, worst
from core.inference.effects.plots import effect_plot_key
from core.models.base import Model
from core.options.terms import Term, Terms, with_term
from core.results.notice import ChangeOptions, Level, Notice
from core.task import Task

_FALSE_CURVE, _FALSE_LOG, _FALSE_INTERACTION = 0.015, 0.002, 0.005
_MOST_NUMBERS, _MOST_LOGS, _MOST_EXTRA_COLUMNS, _MOST_PAIRED, _WIDEST = 12, 3, 24, 7, 150
# A tick shares this among all the pairs.
_DOUBTFUL_PAIR = 0.12
_NO_REFIT = "A model with more terms could not be fitted, or would be too large."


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
        if not (names := [each.name for each in self._numbers[:_MOST_NUMBERS]]):
            return None
        highest = [self.design.highest_power(name) for name in names]
        powers = [
            [(name,) * n for n in range(own + 1, max(own + 1, 3) + 1)] for name, own in zip(names, highest, strict=True)
        ]
        if not (tests := self._tests(self.design, powers)):
            return not_checked("nonlinear", _NO_REFIT)
        found = [] if len(self._numbers) == len(names) else [not_checked("nonlinear", "Only some numbers were tried.")]
        for terms, test in sorted(zip(powers, tests, strict=True), key=lambda pair: -pair[1].chi_square):
            level, name = standing(test.p * len(tests), _FALSE_CURVE, self._size(test), DOUBTFUL_CURVE), terms[0][0]
            if level != "passed" and not any(each.level in (level, "warning") for each in found):
                alone = self._tests(self.design, [terms[:1]])
                term = terms[0] if alone and 2 * alone[0].chi_square > test.chi_square else terms[-1]
                text = f"The model fits better with a curve in {words.quoted(name)} ({words.p_statement(test.p)})."
                remedies = add_the_curve(self.fit.design, term)
                found.append(
                    fault(level, "nonlinear", "Missed curve", text, effect_plot_key(name), remedies, columns=(name,))
                )
        return worst(*found, no_missed_curve(self.fit, ""))

    def curves(
        self, own_check: Callable[[], Notice | None] | None = None, log_outcome: dict[str, str] | None = None
    ) -> Notice | None:
        """
        By the model's `own_check`, if it has one and few enough rows; and whether a logarithm would do better.
        `log_outcome` are the options that take the outcome's.
        """
        curve = own_check() if own_check and len(self.fit.design.rows) <= MOST_ROWS_FOR_SHAPES else self._powers()
        straight = (each for each in self._numbers if self.design.highest_power(each.name) == 1)
        lopsided = [each for each in straight if (each.name,) in self.design.terms and is_lopsided(each)][:_MOST_LOGS]
        return worst(*(self._log(each, curve, len(lopsided), log_outcome or {}) for each in lopsided), curve)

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
        remedies = (ChangeOptions("Use logs of both", {"terms": terms, **log_outcome}, steps),) * bool(log_outcome)
        remedies += (ChangeOptions(f"Use {logged}", {"terms": terms}, steps), *add_the_curve(design, (name, name)))
        return fault(level, "nonlinear", "Needs a log", text, log_plot_key(name), remedies, columns=(name,))

    def interactions(self, notices: Sequence[Notice], of_slopes: bool = True) -> Notice | None:
        """
        Among the strongest columns, with any curve and without any stray rows that the `notices` warn of. Unless
        `of_slopes`, a number is not paired with a category.
        """
        fit, design = self.fit, self.design
        plain = [each for each in fit.predictors if (each.name,) in design.terms]
        strength = {each.name: wald(fit, [(each.name,)]).chi_square for each in plain[:_WIDEST] if len(plain) > 1}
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
        mended = replace(design, rows=design.rows[~strays], terms=curve_terms(notices) or design.terms)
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
                f"The effect of {words.quoted(other)} seems to depend on {words.quoted(one)} "
                f"({words.p_statement(test.p)}), so one figure for it can mislead."
            )
            remedies = (ChangeOptions("Add the interaction", {"terms": with_term(design.terms, (one, other))}),)
            plot = interaction_plot_key(*(list(design.variables).index(name) for name in (other, one)))
            found += [fault(level, "interaction", "Missed interaction", text, plot, remedies)] * (level != "passed")
        if not found and (strays.any() or mended.terms != design.terms):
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


def curve_terms(notices: Sequence[Notice]) -> Terms:
    """The model's terms with the curve that it is warned of, if there is one."""
    remedies = [each.remedies for each in notices if (each.code, each.level) == ("nonlinear", "warning")]
    changes = [each.changes for own in remedies for each in own if isinstance(each, ChangeOptions) and not each.steps]
    return tuple(map(tuple, changes[0].get("terms", ()))) if changes else ()

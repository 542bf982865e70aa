"""One effect as a comparison of made-up rows, so that it means the same in a fit to other rows or with fewer terms."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from core import words
from core.arrays import Array, Floats
from core.design.design import Design
from core.design.variable import Variable
from core.inference.effects.comparisons import Comparison, natural_step
from core.inference.effects.sentences import circumstance
from core.models.equation import Equation
from core.models.scale import Scale
from core.options.terms import Term, basis_label, factors_of, power_label
from core.stats.estimates import Estimates


@dataclass(frozen=True, eq=False)
class Contrast:
    """Other numbers are at their means in `fit`, and the levels of other categories count equally."""

    fit: Equation
    term: Term
    # For each category in the term, the code of the level that is compared with its reference.
    codes: Mapping[str, int]

    @classmethod
    def each(cls, fit: Equation, term: Term) -> Iterator["Contrast"]:
        categories = [each for each in map(fit.design.variables.__getitem__, term) if each.is_category]
        for codes in product(*(each.model_codes[1:].tolist() for each in categories)):
            yield cls(fit, term, {each.name: code for each, code in zip(categories, codes, strict=True)})

    def _move(self, variable: Variable, power: int) -> tuple[Array, Floats]:
        """Values of one column and their weights: a difference, or for a power a difference of differences."""
        if variable.is_category:
            return np.array([variable.model_codes[0], self.codes[variable.name]]), np.array([-1.0, 1.0])
        if variable.basis not in (None, "log") and power == 1:  # A spline has no one slope.
            return np.array(variable.span()), np.array([-1.0, 1.0])
        step = math.log(2) if variable.basis == "log" else natural_step(variable)
        weights = np.array([(-1) ** (power - i) * math.comb(power, i) for i in range(power + 1)], float)
        # A larger term is told as its coefficient is: for one unit.
        size = 1 if len(self.term) == 1 else math.factorial(power) * step**power
        moves = step * (np.arange(power + 1) - power / 2)
        return variable.typical * np.exp(moves) if variable.basis == "log" else variable.typical + moves, weights / size

    @cached_property
    def made_up(self) -> tuple[dict[str, Array], Floats]:
        """The rows' values of the term's own columns, and the weight of each row."""
        moves = {name: self._move(self.fit.design.variables[name], power) for name, power in factors_of(self.term)}
        places = np.indices([len(values) for values, _ in moves.values()]).reshape(len(moves), -1)
        rows = {name: values[own] for (name, (values, _)), own in zip(moves.items(), places, strict=True)}
        return rows, np.prod([weights[own] for (_, weights), own in zip(moves.values(), places, strict=True)], axis=0)

    def weights(self, design: Design) -> Floats:
        """On the coefficients of any design that has the term."""
        (rows, weights), variables = self.made_up, self.fit.design.variables
        held = {name: np.full(len(weights), v.typical) for name, v in variables.items() if not v.is_category}
        own = design.columns_of(term for term in design.terms if set(self.term) <= set(term))
        found = np.zeros(design.width)
        found[own] = design.model_matrix(held | rows, len(weights))[own] @ weights
        return found

    def estimate(self, fit: Equation) -> Estimates:
        return fit.estimate(self.weights(fit.design)[None])

    @property
    def label(self) -> str:
        def part(variable: Variable, power: int) -> str:
            if not variable.is_category:
                return power_label(basis_label(variable.column.noun, variable.basis), power)
            reference, level = map(variable.column.spoken, self._move(variable, 1)[0])
            return f"{variable.name} ({level} against {reference})"

        return " × ".join(part(self.fit.design.variables[name], power) for name, power in factors_of(self.term))

    def where(self, than: str = "than") -> str:
        """For a term of one column: "for each extra week of age"."""
        variable = self.fit.design.variables[self.term[0]]
        start, end = self.made_up[0][variable.name].tolist()
        return circumstance(self.fit, variable, Comparison(start, end, {}), than)

    @property
    def averaging(self) -> str:
        """A clause on the columns that it interacts with."""
        design = self.fit.design
        names = dict.fromkeys(n for term in design.terms if set(self.term) < set(term) for n in term)
        partners = [design.variables[name] for name in names if name not in self.term]
        levels, numbers = ([v.column.noun for v in partners if v.is_category == wanted] for wanted in (True, False))
        over, at = f", averaged over {words.listing(levels)}", f", at the average {words.listing(numbers)}"
        return over * bool(levels) + at * bool(numbers)

    def statement(self, scale: Scale, value: float, low: float, high: float, confidence: float) -> str:
        """ "weight is about 121 g higher for each extra week of age (95% CI 78 to 163)"."""
        if len(self.term) > 1:
            ratio, least, most = scale.ratios(np.array([value, low, high])).tolist()
            written = words.ratio_with_interval if scale.ratio else words.estimate_with_interval
            size, interval = written(ratio, least, most, confidence)
            what = f"{scale.ratio.lower()} of" if scale.ratio else "coefficient of"
            return f"the term {self.label} has {'an' if what[0] == 'o' else 'a'} {what} {size} ({interval})"
        if scale.times_subject:
            size, interval = scale.times(value, low, high, confidence)
            return f"{scale.times_subject} {size} {self.where('as')} ({interval})"
        size, interval = scale.difference(value, low, high, confidence)
        return f"{scale.subject} is {size} {self.where()} ({interval}){scale.turned_round(value)}"

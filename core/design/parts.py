"""The factors of a design's terms, multiplied out into the columns of its matrix."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce

import numpy as np

from core.arrays import Array, Floats, Ints
from core.design.basis import Basis, Spline, expanded
from core.options.terms import basis_label, power_key, power_label
from core.stats.linear.blocks import Compact
from core.task import Task

# Values of the model's columns for some rows, real or made up. Categories are the column's codes.
Frame = Mapping[str, Array]
# A compact matrix needs this many rows and columns, and this many times fewer columns in a block.
_LEAST_ROWS, _LEAST_WIDTH, _LEAST_SAVING = 20_000, 24, 3
_ROWS_A_BLOCK, _MOST_CELLS = 8192, 2**21
# A category of this many columns is looked up rather than multiplied out.
_LEAST_LOOKED_UP, _CELLS_A_BLOCK = 8, 2**17


@dataclass(frozen=True, eq=False)
class Part:
    """One factor of one term."""

    name: str
    power: int
    # For a category, what `Variable.coded` gives.
    table: Floats | None = None
    levels: list[str] = field(default_factory=list)
    basis: Basis | None = None

    @cached_property
    def _average(self) -> Floats:
        assert self.table is not None
        return np.nanmean(self.table, axis=1, keepdims=True)

    def xt(self, frame: Frame) -> Floats:
        if self.table is not None and self.name not in frame:
            return self._average
        if self.table is not None:
            return self.table.take(frame[self.name], axis=1)
        values = expanded(frame[self.name], self.basis)
        return values if self.power == 1 else values**self.power

    def names(self) -> list[tuple[str, str]]:
        name = basis_label(self.name, self.basis)
        if isinstance(self.basis, Spline):
            return [(f"{name}[{i}]", f"{name}: {i}") for i in range(1, self.width + 1)]
        if self.table is None:
            return [(power_key(name, self.power), power_label(name, self.power))]
        return [(f"{self.name}[{level}]", f"{self.name}: {level}") for level in self.levels]

    @property
    def width(self) -> int:
        return self.basis.df if isinstance(self.basis, Spline) else 1 if self.table is None else len(self.table)

    def narrowed(self, frame: Frame) -> tuple["Part", Floats]:
        """With a column for each level in the frame, if that is fewer; and what takes those to its own."""
        if self.table is not None:
            present = np.bincount(frame[self.name]).nonzero()[0]
            if len(present) < self.width:
                marks = np.zeros((len(present), present[-1] + 1))
                marks[np.arange(len(present)), present] = 1
                return replace(self, table=marks), self.table[:, present]
        return self, np.eye(self.width)


def _width(terms: list[list[Part]]) -> int:
    return sum(math.prod(part.width for part in parts) for parts in terms)


def model_matrix_of(terms: list[list[Part]], intercept: bool, frame: Frame, length: int) -> Floats:
    matrix, start = np.empty((intercept + _width(terms), length)), int(intercept)
    matrix[:start] = 1
    for first, *others in terms:
        if not others and first.table is None and first.power == 1 and not first.basis:
            matrix[start] = frame[first.name]
            start += 1
            continue
        xt = first.xt(frame)
        for part in others:
            xt = part.xt(frame)[:, None, :] * xt[None, :, :]
            xt = xt.reshape(-1, xt.shape[-1])
        matrix[start : start + len(xt)] = xt
        start += len(xt)
    return matrix


def combined(
    terms: list[list[Part]], intercept: bool, slopes: Floats, shift: Floats, frame: Frame, length: int, task: Task
) -> Floats:
    """Each row of `slopes` times the matrix less `shift`."""
    plain, looked_up, is_plain, start = [], [], np.ones(len(shift), bool), int(intercept)
    for parts in terms:
        columns, widest = slice(start, start := start + _width([parts])), max(parts, key=lambda part: part.width)
        if widest.table is None or widest.width < _LEAST_LOOKED_UP or widest.name not in frame:
            plain.append(parts)
            continue
        own = slopes[:, columns].reshape(len(slopes), *(part.width for part in reversed(parts)))
        own = np.moveaxis(own, -1 - parts.index(widest), -1).reshape(len(slopes), -1, widest.width)
        looked_up.append((widest.name, own @ widest.table, [part for part in parts if part is not widest]))
        is_plain[columns] = False
    found, constant = np.empty((len(slopes), length)), slopes[:, ~is_plain] @ shift[~is_plain, None]
    xt = max([is_plain.sum(), *(len(slopes) * table.shape[1] for _, table, _ in looked_up)])
    size = max(_CELLS_A_BLOCK // (xt + 1), 256)
    for start in task.each(range(0, length, size)):
        some, count = {name: values[start : start + size] for name, values in frame.items()}, min(size, length - start)
        sums = slopes[:, is_plain] @ (model_matrix_of(plain, intercept, some, count) - shift[is_plain, None]) - constant
        for name, table, others in looked_up:
            beside = model_matrix_of([others] if others else [], not others, some, count)
            sums += np.einsum("ijn,jn->in", table.take(some[name], axis=2), beside)
        found[:, start : start + size] = sums
    return found


def standardising(
    terms: list[list[Part]], frame: Frame, weights: Floats | None, cases: int, scaled: bool = True
) -> Floats:
    """
    For a model with an intercept: each term multiplied out, with mean + SD × z in place of each of its factors. Unless
    `scaled`, numbers are only centred, and categories are left as they are.
    """

    @cache
    def moments(part: Part) -> tuple[Floats, Floats]:
        if part.table is None:
            values, shares = expanded(frame[part.name], part.basis), weights
        else:
            values, shares = (
                np.nan_to_num(part.table),
                1.0 * np.bincount(frame[part.name], weights, part.table.shape[1]),
            )
        mean = np.average(values, axis=1, weights=shares)
        if not scaled:
            return mean * (part.table is None), np.ones(len(mean))
        return mean, np.sqrt(np.average((values - mean[:, None]) ** 2, axis=1, weights=shares) * cases / (cases - 1))

    def in_terms_of(part: Part, lower: Part | None) -> Floats:
        mean, sd = moments(part)
        if lower is None:
            return mean[None] ** part.power
        if isinstance(part.basis, Spline):
            return np.diag(sd)
        if part.table is None or lower.table is None:
            return math.comb(part.power, lower.power) * mean[None] ** (part.power - lower.power) * sd**lower.power
        if part.width == lower.width:
            return np.diag(sd)
        seen, (centre, spread) = ~np.isnan(part.table[0]), moments(lower)
        return np.linalg.lstsq((lower.table.T[seen] - centre) / spread, part.table.T[seen] - mean)[0]

    ends = 1 + np.cumsum([_width([parts]) for parts in terms], dtype=int)
    spans = [slice(end - _width([parts]), end) for parts, end in zip(terms, ends, strict=True)]
    found = np.zeros((1 + _width(terms),) * 2)
    powers = [{(part.name, part.basis): part.power for part in parts} for parts in terms]
    products = [place for place, own in enumerate(powers) if sum(own.values()) > 1]
    for place, own in enumerate(terms):
        lower = {(part.name, part.basis): part for part in own}
        for other in {place, *products}:
            if all(powers[other].get(name, 0) >= part.power for name, part in lower.items()):
                factors = [in_terms_of(part, lower.get((part.name, part.basis))) for part in reversed(terms[other])]
                found[spans[place], spans[other]] = reduce(np.kron, factors)
    return found


def compact_of(terms: list[list[Part]], intercept: bool, frame: Frame, length: int) -> Compact | None:
    width = intercept + _width(terms)
    if length < _LEAST_ROWS or width < max(_LEAST_WIDTH, _LEAST_SAVING * (1 + len(terms))):
        return None
    categories = sorted((part for parts in terms for part in parts if part.table is not None), key=lambda p: p.width)
    # Keys this short are sorted without comparing. Should two levels share one, the blocks are only less compact.
    order = np.lexsort([frame[name].astype(np.uint16) for name in dict.fromkeys(part.name for part in categories)])

    ordered = {name: values[order] for name, values in frame.items()}

    def narrowed(span: slice) -> tuple[Frame, list[list[Part]], list[list[Floats]]]:
        some = {name: values[span] for name, values in ordered.items()}
        pairs = [[part.narrowed(some) for part in parts] for parts in terms]
        return some, [[part for part, _ in own] for own in pairs], [[spread for _, spread in own] for own in pairs]

    def block(span: slice) -> tuple[Ints, Floats, Floats]:
        some, parts, spreads = narrowed(span)
        xt = model_matrix_of(parts, True, some, len(order[span]))
        spread, column, line = np.zeros((width, len(xt))), int(intercept), 1
        spread[:column, 0] = 1
        for own in (reduce(np.kron, each[::-1]) for each in spreads):
            spread[column : (column := column + len(own)), line : (line := line + own.shape[1])] = own
        # Large values, such as dates, would otherwise lose digits. Zeros stay exact, or a level whose rows have no
        # weight would be left with rounding errors, and not be found redundant.
        centres = xt[1:].mean(axis=1) * xt[1:].all(axis=1)
        xt[1:] -= centres[:, None]
        spread[:, 0] += spread[:, 1:] @ centres
        return order[span], xt, spread

    size = min(max(length // 32, _ROWS_A_BLOCK // 4), _ROWS_A_BLOCK, _MOST_CELLS // width)
    starts = np.linspace(0, length - size, 9).astype(int)
    xt = np.mean([1 + _width(narrowed(slice(start, start + size))[1]) for start in starts])
    return Compact(block, size) if _LEAST_SAVING * xt <= width else None

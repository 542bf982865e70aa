"""Works a formula out for all rows at once."""

import difflib
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Bools
from core.data.cells.categories import category_or_text, encoded
from core.data.cells.text import flags
from core.data.column import Column, Kind, to_the_millisecond
from core.data.dataset import Dataset
from core.errors import UserError
from core.steps.conditions import compared, measure_in
from core.steps.formula.functions import ARITHMETIC, FUNCTIONS, SUMMARIES, USAGES, D, N, T, across, as_numbers
from core.steps.formula.syntax import Instruction, parse
from core.steps.live import cases_in_use

_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DATE_ARITHMETIC = {(D, "-", D): N, (D, "+", N): D, (N, "+", D): D, (D, "-", N): D}
# The years 1 to 9999, in days since 1970.
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_897
_MOST_TEXT_BYTES = 2**30


@dataclass(frozen=True)
class Value:
    """A test gives the numbers 1 and 0. BLANK() has no kind, and takes whichever is wanted."""

    kind: Kind | None
    cells: Any
    # What a message calls it.
    name: str = "a part of the formula"
    # The ordered scale whose scores these are. Where text is wanted, it gives its labels.
    scale: Column | None = None

    @property
    def blank(self) -> Bools:
        return flags(self.cells.is_null()) if self.kind is T else np.isnan(self.cells)

    def of_kind(self, kind: Kind, user: str) -> Any:
        if kind is self.kind or (self.kind is None and kind is not T):
            return self.cells
        if kind is T:
            return (Column("", self.kind or N, self.cells) if self.scale is None else self.scale).as_text()
        raise UserError(
            f"{user} needs {kind.noun}, but {self.name} holds {(self.kind or N).noun}. "
            "Use another column, or change this one's kind."
        )


def reads_rows(formula: str) -> bool:
    try:
        return any(each.kind == "call" and each.text in SUMMARIES and each.arguments == 1 for each in parse(formula))
    except UserError:
        return False


def worked(formula: str, data: Dataset) -> Iterator[tuple[Instruction, Value, Bools | None]]:
    """Each instruction, its value, and any rows where it has no answer though it was given no blank."""
    work, stack = _Work(data), list[Value]()
    for instruction in parse(formula):
        first, work.undefined = len(stack) - instruction.arguments, None
        with np.errstate(all="ignore"):
            stack[first:] = [work.do(instruction, stack[first:])]
        yield instruction, stack[-1], work.undefined


def evaluate(formula: str, data: Dataset) -> tuple[Column, Bools]:
    """The column, and the rows where it is blank because something could not be worked out."""
    undefined, value = np.zeros(len(data), bool), _BLANK
    for _, value, lost in worked(formula, data):  # noqa: B007
        if lost is not None:
            undefined |= lost
    if value.kind is T:
        distinct, codes = encoded(pc.if_else(pc.equal(value.cells, ""), None, value.cells))
        column = category_or_text("", distinct, np.broadcast_to(codes, len(data)))
    else:
        column = Column("", value.kind or N, np.broadcast_to(value.cells, len(data)).astype(float))
    return column, undefined & column.blank


class _Work:
    def __init__(self, data: Dataset) -> None:
        self._data = data
        self.undefined: Bools | None = None

    def do(self, instruction: Instruction, given: list[Value]) -> Value:
        text = instruction.text
        if instruction.kind == "number":
            return self._defined(Value(N, np.array([float(text)]), text), [])
        if instruction.kind == "text":
            return Value(T, pa.array([text], pa.string()), f'"{text}"')
        if instruction.kind == "column":
            return self._column(self._data[text])
        if text in ARITHMETIC:
            return self._defined(_arithmetic(text, *given), given)
        if text in _COMPARISONS:
            return _comparison(text, *given)
        if text == "&":
            return _joined(given)
        return self._call(text, given)

    @staticmethod
    def _column(column: Column) -> Value:
        name = words.quoted(column.name)
        if column.scored is not column:
            return Value(N, column.scored.values, name, column)
        if column.is_measured:
            return Value(column.kind, np.where(column.blank, np.nan, column.values), name)
        return Value(T, column.as_text(), name)

    def _defined(self, value: Value, given: list[Value]) -> Value:
        """Infinities become blanks at once, so that 1 / (1 / 0) is not 0."""
        if value.kind is T:
            return value
        cells = value.cells
        bad = ~np.isfinite(cells) if value.kind is not D else ~((cells >= _FIRST_DAY) & (cells < _LAST_DAY))
        if not bad.any():
            return value
        self.undefined = reduce(lambda fresh, each: fresh & ~each.blank, given, bad)
        return Value(value.kind, np.where(bad, np.nan, cells))

    def _call(self, name: str, given: list[Value]) -> Value:
        check_call(name, len(given))
        if function := FUNCTIONS.get(name):
            cells = [value.of_kind(kind, name) for value, kind in zip(given, function.takes, strict=False)]
            return self._defined(Value(function.gives, function.work(*cells)), given)
        if name in SUMMARIES:
            return self._defined(self._summary(name, given), given)
        if name in ("AND", "OR"):
            return _logic(name, [value.of_kind(N, name) for value in given])
        if name == "ISBLANK":
            return Value(N, given[0].blank.astype(float))
        if name == "IFBLANK":
            return _choice(given[0].blank.astype(float), given[1], given[0])
        if name == "IF":
            return _choice(given[0].of_kind(N, "The test of IF"), *given[1:])
        return _BLANK

    def _summary(self, name: str, given: list[Value]) -> Value:
        down, each_row = SUMMARIES[name]
        kind = D if given[0].kind is D and name not in ("SUM", "STDEV", "COUNT") else N
        columns = [np.where(v.blank, np.nan, 1) if name == "COUNT" else v.of_kind(kind, name) for v in given]
        if len(columns) > 1:
            return Value(kind, across(each_row, columns)[0])
        cases = cases_in_use(self._data, np.broadcast_to(columns[0], len(self._data)))[0]
        return Value(kind, np.array([down(cases) if cases.n or name == "COUNT" else np.nan], float))


_BLANK = Value(None, np.array([np.nan]))


def check_call(name: str, count: int) -> None:
    if name not in USAGES:
        alike = difflib.get_close_matches(name, USAGES, 1)
        advice = f"Did you mean {alike[0]}?" if alike else "Choose one from the list of functions."
        raise UserError(f"There is no function called {words.quoted(name)}. {advice}")
    usage = USAGES[name]
    most = 0 if usage.endswith("()") else usage.count(",") + 1
    optional = FUNCTIONS[name].optional if name in FUNCTIONS else name == "IF"
    if not (count >= 1 if "…" in usage else most - optional <= count <= most):
        raise UserError(f"{name} was given {words.count(count, 'value')}. Write it as {usage}.")


def _arithmetic(sign: str, left: Value, right: Value) -> Value:
    if kind := _DATE_ARITHMETIC.get((left.kind or N, sign, right.kind or N)):
        return Value(kind, to_the_millisecond(left.cells + right.cells if sign == "+" else left.cells - right.cells))
    return Value(N, ARITHMETIC[sign](*(side.of_kind(N, words.quoted(sign)) for side in (left, right))))


def _arrow(value: Value) -> Any:
    cells = value.of_kind(T, "")
    return cells[0] if len(cells) == 1 else cells


def _array(cells: Any) -> pa.Array:
    return pa.array([cells.as_py()], cells.type) if isinstance(cells, pa.Scalar) else cells


def _comparison(sign: str, left: Value, right: Value) -> Value:
    left, right = read_like(left, right, sign), read_like(right, left, sign)
    if T in (left.kind, right.kind) and sign in ("=", "<>"):
        if any(side.name == '""' for side in (left, right)):
            return Value(N, ((left.blank | right.blank) == (sign == "=")).astype(float))
        equal = as_numbers(_array(pc.equal(_arrow(left), _arrow(right))))
        return Value(N, equal if sign == "=" else 1 - equal)
    cells = [side.of_kind(D if D in (left.kind, right.kind) else N, words.quoted(sign)) for side in (left, right)]
    return Value(N, np.where(left.blank | right.blank, np.nan, compared(_COMPARISONS[sign], *cells)))


def read_like(value: Value, other: Value, sign: str) -> Value:
    """Text in quotes is a date if it is compared with dates, and a point if it is ranked against a scale."""
    if not value.name.startswith('"') or value.name == '""':
        return value
    if other.kind is D:
        return Value(D, np.array([measure_in(value.cells[0].as_py(), D)]))
    if (scale := other.scale) is None or sign in ("=", "<>"):
        return value
    if (text := value.cells[0].as_py()) not in scale.levels:
        levels = words.quoted_listing(scale.levels, "or")
        raise UserError(f"{words.quoted(scale.name)} has no level {words.quoted(text)}. Choose {levels}.")
    return Value(N, scale.scores[[scale.levels.index(text)]])


def _joined(given: list[Value]) -> Value:
    parts, rows = [_arrow(value) for value in given], max(len(value.cells) for value in given)
    size = sum(len(part.as_py() or "") * rows if isinstance(part, pa.Scalar) else part.nbytes for part in parts)
    if size > _MOST_TEXT_BYTES:
        raise UserError(f"The joined text would pass the limit of {_MOST_TEXT_BYTES >> 30} GB. Join less.")
    return Value(T, _array(pc.binary_join_element_wise(*parts, "", null_handling="replace")))


def _logic(name: str, tests: list[Any]) -> Value:
    """A blank leaves the answer blank, unless another test settles it."""
    settled = reduce(np.logical_or, [test == 0 if name == "AND" else np.abs(test) > 0 for test in tests])
    unknown = reduce(np.logical_or, map(np.isnan, tests))
    return Value(N, np.where(settled, float(name == "OR"), np.where(unknown, np.nan, float(name == "AND"))))


def _choice(test: Any, then: Value, otherwise: Value = _BLANK) -> Value:
    # As in a spreadsheet, "" is a blank, and does not turn the numbers beside it into text.
    then, otherwise = (_BLANK if side.name == '""' else side for side in (then, otherwise))
    if T in (then.kind, otherwise.kind):
        holds = pa.array(test != 0, mask=np.isnan(test))
        return Value(T, _array(pc.if_else(holds[0] if len(holds) == 1 else holds, _arrow(then), _arrow(otherwise))))
    kind = then.kind or otherwise.kind
    chosen = np.where(test != 0, then.cells, otherwise.of_kind(kind or N, "The second choice"))
    return Value(kind, np.where(np.isnan(test), np.nan, chosen))

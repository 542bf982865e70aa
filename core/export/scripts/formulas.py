"""A computed column's formula, translated one instruction at a time."""

from dataclasses import dataclass

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.decimals import places_of
from core.export.scripts.conditions import contains
from core.scripting.code import string, wrapped
from core.scripting.page import Page
from core.scripting.values import Code, as_short_as, blank, column_of, decimals_for_ties, measure, rounded
from core.steps.formula.evaluate import Value, read_like, worked
from core.steps.formula.functions import ARITHMETIC, FUNCTIONS, SUMMARIES, D, N, T
from core.steps.formula.syntax import Instruction

_COMPARISONS = {"=": ("==", "eq"), "<>": ("!=", "ne"), "<": ("<", "lt"), "<=": ("<=", "le"), ">": (">", "gt")}
_COMPARISONS[">="] = (">=", "ge")
_STRENGTHS = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_INEXACT = ("POWER", "MOD", "LOG", "SQRT", "SUM", "AVERAGE", "MEAN", "MEDIAN")
_WHOLE, _LONGEST = 9, 20_000
_PLAIN = {
    "ABS": ("abs({0})", "np.abs({0})"),
    "SQRT": ("sqrt({0})", "np.sqrt({0})"),
    "LN": ("log({0})", "np.log({0})"),
    "LOG": ("log({0}, {1})", "(np.log({0}) / np.log({1}))"),
    "LOG10": ("log10({0})", "np.log10({0})"),
    "EXP": ("exp({0})", "np.exp({0})"),
    "ROUND": ("round_half_up({0}, {1})", "round_half_up({0}, {1})"),
    "FLOOR": ("floor({0})", "np.floor({0})"),
    "INT": ("floor({0})", "np.floor({0})"),
    "CEILING": ("ceiling({0})", "np.ceil({0})"),
    "MOD": ("(({0}) %% ({1}))", "np.mod({0}, {1})"),
    "SIN": ("sin({0})", "np.sin({0})"),
    "COS": ("cos({0})", "np.cos({0})"),
    "TAN": ("tan({0})", "np.tan({0})"),
    "ASIN": ("asin({0})", "np.arcsin({0})"),
    "ACOS": ("acos({0})", "np.arccos({0})"),
    "ATAN": ("atan({0})", "np.arctan({0})"),
    "TANH": ("tanh({0})", "np.tanh({0})"),
    "NOT": ("(!({0}))", "(1 - np.sign(np.abs({0})))"),
    "PI": ("pi", "np.pi"),
    "DATE": (
        "as.Date(ISOdate({0}, {1}, {2}))",
        'pd.to_datetime(pd.DataFrame(dict(year={0}, month={1}, day={2}), data.index), errors="coerce")',
    ),
}
# In Python these are methods of a column.
METHODS = {
    "YEAR": ('as.numeric(format({0}, "%Y"))', "{0}.dt.year.astype(float)"),
    "MONTH": ('as.numeric(format({0}, "%m"))', "{0}.dt.month.astype(float)"),
    "DAY": ('as.numeric(format({0}, "%d"))', "{0}.dt.day.astype(float)"),
    "HOUR": ("(round(as.numeric({0}) %% 1 * 864e5) %/% 36e5)", "{0}.dt.hour.astype(float)"),
    "UPPER": ("toupper({0})", "{0}.str.upper()"),
    "LOWER": ("tolower({0})", "{0}.str.lower()"),
    "TRIM": ('trimws({0}, whitespace = "[\\\\h\\\\v]")', "{0}.str.strip()"),
    "LEN": ("nchar({0})", "{0}.str.len().astype(float)"),
    "LEFT": ("substr({0}, 1, {1})", "{0}.str[:int({1})]"),
    "RIGHT": ("substring({0}, nchar({0}) - trunc({1}) + 1)", "{0}.str[::-1].str[:int({1})].str[::-1]"),
    "MID": ("substr(substring({0}, {1}), 1, {2})", "{0}.str[max(int({1}) - 1, 0):].str[:int({2})]"),
}
_DOWN = {"AVERAGE": "mean", "STDEV": "sd"}
_ROUND = Code(
    "round_half_up <- function(x, digits) sign(x) * floor(abs(x) * 10^digits * (1 + 4e-16) + 0.5) / 10^digits",
    "def round_half_up(x, digits):\n"
    "    return np.sign(x) * np.floor(np.abs(x) * 10.0**digits * (1 + 4e-16) + 0.5) / 10.0**digits",
)
_AS_TEXT = Code(
    'as_text <- function(x) ifelse(is.na(x), NA, sprintf("%.15g", x + 0))',
    'def as_text(x):\n    return (x + 0.0).map("{:.15g}".format, na_action="ignore").astype("string")',
)
_HOLDS = """def holds(left, test, right):  # 1 or 0, and blank where either side is.
    left, right = pd.Series(left, data.index), pd.Series(right, data.index)
    return getattr(left, test)(right).astype(float).where(left.notna() & right.notna())"""
_IF = """def if_else(test, then, otherwise):
    test = pd.Series(test, data.index)
    return pd.Series(then, data.index).where(test != 0, otherwise).where(test.notna())"""


class NoTranslation(Exception):
    """The languages would not give just these values."""


@dataclass(frozen=True)
class _Part:
    code: Code
    value: Value
    # How tightly its outermost operator binds.
    strength: int = _WHOLE
    worked_out: bool = True

    def bracketed(self, needed: int = _WHOLE) -> Code:
        return self.code if self.strength >= needed else self.code.within("({})", "({})")

    def as_column(self) -> Code:
        """Python's methods need one, even where a single value stands for every row."""
        return self.bracketed() if len(self.value.cells) != 1 else self.code.within("{}", "pd.Series({}, data.index)")


def filled(templates: tuple[str, str], *given: Code) -> Code:
    return Code(templates[0].format(*(each.r for each in given)), templates[1].format(*(each.python for each in given)))


def across(statistic: str, columns: list[Code]) -> Code:
    """For each row, of the values that are there."""
    r, python = wrapped(each.r for each in columns), wrapped(each.python for each in columns)
    in_r = {
        "mean": f"rowMeans(cbind({r}), na.rm = TRUE)",
        "sum": f"rowSums(cbind({r}), na.rm = TRUE)",
        "count": f"rowSums(!is.na(data.frame({r})))",
    }.get(statistic, f"p{statistic}({r}, na.rm = TRUE)")
    return Code(in_r, f"pd.concat([{python}], axis=1).{statistic}(axis=1)")


def finite(code: Code, page: Page) -> Code:
    page.define(
        "finite <- function(x) replace(x, !is.finite(x), NA)",
        "def finite(x):\n    return pd.Series(x, data.index).replace([np.inf, -np.inf], np.nan)",
    )
    return code.within("finite({})", "finite({})")


def translated(formula: str, data: Dataset, used: Code, page: Page) -> Code:
    """`used` is the subscript, if any, that picks the rows in use."""
    writer, stack = _Writer(data, used, page), list[_Part]()
    for instruction, value, lost in worked(formula, data):
        first, undefined = len(stack) - instruction.arguments, lost is not None and lost.any()
        part = writer.part(instruction, stack[first:], value)
        if len(part.code.r) > _LONGEST or (undefined and value.kind is D and instruction.text != "DATE"):
            raise NoTranslation
        if value.kind is N and (instruction.text in ARITHMETIC or instruction.text in _INEXACT) and stack[first:]:
            part = _rounded_as_here(part, instruction.text, stack[first:])
        stack[first:] = [_Part(finite(part.code, page), value) if undefined and value.kind is N else part]
    (whole,) = stack
    if whole.value.kind is T:
        empty = whole.value.cells.index("").as_py() >= 0
        return whole.as_column().within('dplyr::na_if({}, "")', '{}.replace("", None)') if empty else whole.as_column()
    if whole.value.kind is N and len(whole.value.cells) == 1 and len(data) > 1:
        return whole.as_column().within("as.numeric({})", "{}.astype(float)")
    is_test = instruction.text in (*_COMPARISONS, "AND", "OR", "NOT", "ISBLANK", "CONTAINS", "IF", "IFBLANK")
    return whole.code.within("as.numeric({})", "{}") if is_test and whole.value.kind is not D else whole.code


def _rounded_as_here(part: _Part, name: str, given: list[_Part]) -> _Part:
    cells = [each.value.cells for each in given if each.value.kind in (N, D)]
    if name == "MOD" and len(cells) == 2 and np.any(np.abs(np.mod(*cells) - part.value.cells) > np.abs(cells[1]) / 2):
        raise NoTranslation
    is_negation = name == "-" and given[0].code.r == "0"
    code = part.code if is_negation else as_short_as(part.code, part.value.cells, cells)
    return part if code is part.code else _Part(code, part.value)


class _Writer:
    def __init__(self, data: Dataset, used: Code, page: Page) -> None:
        self._data, self._used, self._page = data, used, page

    def part(self, instruction: Instruction, given: list[_Part], value: Value) -> _Part:
        name = instruction.text
        if instruction.kind == "number":
            return _literal(value)
        if instruction.kind == "text":
            return _Part(Code(string(name), string(name)), value, worked_out=False)
        if instruction.kind == "column":
            column = self._data[name]
            code = _labels(column) if column.scored.kind is Kind.CATEGORY else self._page.scores(column)
            return _Part(code, value, worked_out=bool(column.origin))
        if name in ARITHMETIC or name == "POWER":
            return self._arithmetic("^" if name == "POWER" else name, given[0], given[1], value)
        if name in _COMPARISONS:
            return _Part(self._comparison(name, *given), value, 0)
        return _Part(self._call(name, given, value), value)

    def _arithmetic(self, sign: str, left: _Part, right: _Part, value: Value) -> _Part:
        strength = _STRENGTHS[sign]
        one, other = left.bracketed(strength + (sign == "^")), right.bracketed(strength + 1)
        if left.value.kind is right.value.kind is D:
            r, python = f"as.numeric({one.r} - {other.r})", f"(({one.python} - {other.python}) / pd.Timedelta(days=1))"
            return _Part(Code(r, python), value)
        if value.kind is D:
            days = ("{}", 'pd.to_timedelta({}, "D")')
            one, other = (one, other.within(*days)) if left.value.kind is D else (one.within(*days), other)
        elif (sign, one.r) == ("-", "0"):
            return _Part(other.within("-{}", "-{}"), value, strength, right.worked_out)
        if sign in "/^" and len(value.cells) == 1:  # Python's own numbers raise errors where columns give a blank.
            one = one.within("{}", "np.float64({})")
        code = Code(f"{one.r} {sign} {other.r}", f"{one.python} {sign.replace('^', '**')} {other.python}")
        if sign == "^" and np.any(
            (left.value.cells == 1) & right.value.blank | (right.value.cells == 0) & left.value.blank
        ):
            raise NoTranslation  # Both languages give 1 for these blanks.
        return _Part(code, value, strength)

    def _comparison(self, sign: str, left: _Part, right: _Part) -> Code:
        if '""' in (left.value.name, right.value.name):
            side = (right if left.value.name == '""' else left).as_column()
            return _is_blank(side) if sign == "=" else side.within("!is.na({})", "{}.notna().astype(float)")
        left, right = (
            each if (read := read_like(each.value, beside.value, sign)) is each.value else _literal(read)
            for each, beside in ((left, right), (right, left))
        )
        kinds = left.value.kind, right.value.kind
        if D in kinds and T not in kinds:
            one, other = left.bracketed(1), right.bracketed(1)
        elif T in kinds:
            one, other = self._text(left), self._text(right)
        else:
            decimals = decimals_for_ties(left.value.cells, right.value.cells, left.worked_out or right.worked_out)
            one, other = rounded(left.bracketed(1), decimals), rounded(right.bracketed(1), decimals)
        self._page.define("", _HOLDS)
        r, python = _COMPARISONS[sign]
        return Code(f"{one.r} {r} {other.r}", f'holds({one.python}, "{python}", {other.python})')

    def _text(self, part: _Part, as_column: bool = False) -> Code:
        cells = part.value.cells
        if part.value.scale is not None:
            return _labels(part.value.scale)
        if part.value.kind is T:
            return part.as_column() if as_column else part.code
        if part.value.kind is D:
            if np.any(cells[~part.value.blank] % 1):
                raise NoTranslation
            return part.as_column().within("format({})", '{}.dt.strftime("%Y-%m-%d").astype("string")')
        distinct = Value(N, np.unique(cells[~part.value.blank]))
        if distinct.of_kind(T, "").to_pylist() != [f"{each + 0.0:.15g}" for each in distinct.cells]:
            raise NoTranslation
        self._page.define(*_AS_TEXT)
        return part.as_column().within("as_text({})", "as_text({})")

    def _call(self, name: str, given: list[_Part], value: Value) -> Code:
        if name == "&":
            return self._joined(given)
        if name in SUMMARIES:
            return self._summary(name, given)
        if name in ("AND", "OR"):
            python = wrapped(each.as_column().python for each in given)
            tests = f'pd.concat([{python}], axis=1).astype("Float64").ne(0)'
            r = f" {'&' if name == 'AND' else '|'} ".join(each.code.r for each in given)
            r = f"({r})" if len(given) > 1 else f"as.logical({r})"
            return Code(r, f"{tests}.{'all' if name == 'AND' else 'any'}(axis=1, skipna=False).astype(float)")
        if name == "ISBLANK":
            return _is_blank(given[0].as_column())
        if name == "IF":
            return self._choice(given[0], given[0].code, given[1:], value)
        if name == "IFBLANK":
            return self._choice(given[0], _is_blank(given[0].as_column()), given[::-1], value)
        if name == "BLANK":
            return blank(N)
        return self._function(name, given)

    def _function(self, name: str, given: list[_Part]) -> Code:
        rest = [each.code for each in given[1:]]
        if name == "CONTAINS":
            text = self._text(given[0], as_column=True)
            found = contains(text, self._text(given[1]))
            return Code(
                f"ifelse(is.na({text.r}), NA, {found.r})", f"{found.python}.astype(float).where({text.python}.notna())"
            )
        if name in METHODS:
            first = self._text(given[0], as_column=True) if FUNCTIONS[name].takes[0] is T else given[0].as_column()
            return filled(METHODS[name], first, *rest)
        if name == "ROUND":
            self._page.define(*_ROUND)
            rest = rest or [Code("0", "0")]
        if name in ("FLOOR", "INT", "CEILING") and given[0].worked_out and places_of(given[0].value.cells) is None:
            # Among fractions that are no short decimals, those that are whole may be a hair out.
            whole = given[0].value.cells == np.rint(given[0].value.cells)
            return filled(_PLAIN[name], rounded(given[0].code, 10 if whole.any() else None))
        return filled(
            _PLAIN["LOG10" if name == "LOG" and not rest else name], *(each.code for each in given[:1]), *rest
        )

    def _joined(self, given: list[_Part]) -> Code:
        one, other = (
            self._text(each, as_column=True).within('dplyr::coalesce({}, "")', '{}.fillna("")')
            if each.value.blank.any()
            else self._text(each)
            for each in given
        )
        return Code(f"paste0({one.r}, {other.r})", f"({one.python} + {other.python})")

    def _summary(self, name: str, given: list[_Part]) -> Code:
        if len(given) > 1:
            statistic = SUMMARIES[name][1]
            if statistic in ("mean", "sum") and given[0].value.kind is D:
                raise NoTranslation
            columns = [each.as_column() for each in given]
            code = across(statistic, columns)
            if statistic == "sum" and np.any(np.all(np.broadcast_arrays(*(each.value.blank for each in given)), 0)):
                some = across("count", columns)
                return Code(f"ifelse({some.r} > 0, {code.r}, NA)", f"{code.python}.where({some.python} > 0)")
            return code
        values = given[0].as_column()
        if len(given[0].value.cells) == 1:
            values = values.within("rep({}, nrow(data))", "{}")
        r, python, function = values.r + self._used.r, values.python + self._used.python, _DOWN.get(name, name.lower())
        if name == "COUNT":
            return Code(f"sum(!is.na({r}))", f"{python}.count()")
        return Code(f"{function}({r}, na.rm = TRUE)", f"{python}.{function.replace('sd', 'std')}()")

    def _choice(self, tested: _Part, test: Code, sides: list[_Part], value: Value) -> Code:
        def side(part: _Part | None) -> Code:
            if part is None or part.value.kind is None or part.value.name == '""':
                return blank(value.kind or N)
            return self._text(part) if value.kind is T else part.code

        then, otherwise = side(sides[0]), side(sides[1] if len(sides) > 1 else None)
        if len(value.cells) > 1 and len(tested.value.cells) == 1:
            # R's ifelse gives only as many values as its test has.
            test = test.within("rep({}, nrow(data))", "{}")
        self._page.define("", _IF)
        code = Code(
            f"ifelse({test.r}, {then.r}, {otherwise.r})", f"if_else({test.python}, {then.python}, {otherwise.python})"
        )
        if value.kind is D:
            return code.within(".Date({})", "pd.to_datetime({})")
        return code.within("{}", '{}.astype("string")' if value.kind is T else "{}.astype(float)")


def _literal(value: Value) -> _Part:
    return _Part(measure(value.cells[0], value.kind or N), value, worked_out=False)


def _labels(column: Column) -> Code:
    return column_of(column.name).within("as.character({})", '{}.astype("string")')


def _is_blank(column: Code) -> Code:
    return column.within("is.na({})", "{}.isna().astype(float)")

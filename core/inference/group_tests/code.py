"""Pieces of R and Python that the scripts share."""

from core.data.column import Column, Kind
from core.scripting.code import number, string


def r_alternative(alternative: str) -> str:
    return f'alternative = "{alternative.replace("_", ".")}"'


def python_alternative(alternative: str) -> str:
    return f'alternative="{alternative.replace("_", "-")}"'


def level_literals(column: Column, *levels: str) -> str:
    """Levels as `python_levels` has them, and as R matches them."""
    return ", ".join(number(float(level)) if column.kind is Kind.NUMBER else string(level) for level in levels)


def python_levels(column: Column) -> str:
    """The column of `frame`, as text unless it holds numbers."""
    return f"frame[{string(column.name)}]" + ("" if column.kind is Kind.NUMBER else ".astype(str)")


def r_factor(column: Column, levels: tuple[str, ...]) -> str:
    return f"factor(data[[{string(column.name)}]], c({level_literals(column, *levels)}))"

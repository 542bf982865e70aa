"""A mixed model's groupings as lines of R."""

from core.analyses.mixed.options import MixedOptions
from core.data.cells.rules import as_cell
from core.data.column import Kind
from core.inference.regression.formula import ModelCode, r_stand_in, r_variable
from core.options.grouping_fields import RandomTerm, group_columns
from core.scripting.code import string
from core.scripting.values import r_column


def r_random(term: RandomTerm, code: ModelCode) -> str:
    group = ":".join(map(r_variable, term.group))
    if term.correlated:
        return f" + ({' + '.join([str(int(term.has_level)), *map(r_variable, term.slopes)])} | {group})"
    # lme4's || does not separate the levels of a category.
    separate = ["1"] * term.has_level
    first = None if term.has_level else next((name for name in term.slopes if name in code.levels), None)
    for name in term.slopes:
        places = range(1 if name == first else 2, len(code.levels.get(name, [])) + 1)
        dummies = [f"0 + lme4::dummy({r_variable(name)}, {_levels_of(name, code)}[{place}])" for place in places]
        separate += dummies or [f"0 + {r_variable(name)}"]
    return "".join(f" + ({part} | {group})" for part in separate)


def _levels_of(name: str, code: ModelCode) -> str:
    """A variable, so that no level is written in a formula, which some packages take apart as text."""
    return f".levels{list(code.levels).index(name) + 1}"


def only_groups(options: MixedOptions, code: ModelCode) -> list[str]:
    return [name for name in group_columns(options.random) if name not in code.design.variables]


def r_setup(options: MixedOptions, code: ModelCode) -> tuple[str, ...]:
    groups = only_groups(options, code)
    numbered = [r_column(r_stand_in(name)) for name in groups if code.data[name].kind is not Kind.CATEGORY]
    lines = [*code.frame().r, *(f"{column} <- factor({column})" for column in numbered)]
    apart = {name for term in options.random if not term.correlated for name in term.slopes}
    lines += [
        f"{_levels_of(name, code)} <- levels({r_column(r_stand_in(name))})" for name in code.levels if name in apart
    ]
    return tuple(lines)


def _group_named(typed: float | str | None) -> str:
    return string("a new group" if typed is None else as_cell(typed))


def r_cases(options: MixedOptions, code: ModelCode, more: dict[str, list[str]] | None = None) -> tuple[str, ...]:
    """Makes `new`."""
    named = {name: [_group_named(case.get(name)) for case in options.predict] for name in only_groups(options, code)}
    return code.cases(options.predict, named | (more or {})).r

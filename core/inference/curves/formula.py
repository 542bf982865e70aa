"""A formula in the computed columns' language, as a tree that can be differentiated."""

import math
from collections.abc import Container
from functools import reduce

from core import words
from core.errors import UserError
from core.stats.nonlinear.expression import KINKS, OPERATIONS, Tree
from core.stats.nonlinear.marquardt import X
from core.steps.formula.evaluate import check_call
from core.steps.formula.syntax import parse

_MOST_PARTS = 400


def tree_of(formula: str, variable: Container[str | None] = ("x",)) -> Tree:
    """`variable` has the names that stand for X. Any other is a parameter."""
    stack, program = list[Tree](), parse(formula)
    if len(program) > _MOST_PARTS:
        raise UserError(f"A curve's formula can have at most {_MOST_PARTS} names, numbers and signs. Shorten it.")
    for each in program:
        if each.kind == "call":
            first = len(stack) - each.arguments
            stack[first:] = [_call(each.text, stack[first:])]
        elif each.kind == "text" or not each.text:
            raise UserError("A curve's formula holds only numbers, X and parameters. Take out the text.")
        else:
            stack.append(float(each.text) if each.kind == "number" else X if each.text in variable else each.text)
    return stack[0]


def _call(name: str, given: list[Tree]) -> Tree:
    if name[0].isalpha():
        check_call(name, len(given))
    if name == "PI":
        return math.pi
    if name in ("LOG", "LOG10"):
        return "/", ("LN", given[0]), ("LN", given[1] if given[1:] else 10.0)
    if name in ("MIN", "MAX") and given[1:]:
        return reduce(lambda one, other: (name, one, other), given)
    name = "^" if name == "POWER" else name
    if name in ("MIN", "MAX", "IF") and len(given) < 3:
        raise UserError(f"In a curve, {name} needs two values to choose between. Add the other.")
    if name not in OPERATIONS and name not in KINKS:
        usable = words.listing(sorted(filter(str.isalpha, {*OPERATIONS, "IF", "LOG", "PI"})), "or", most=30)
        raise UserError(f"A curve cannot use {name}. Use arithmetic, or {usable}.")
    return name, *given

"""An arithmetic expression as a tree, with exact derivatives by forward-mode differentiation."""

from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any

import numpy as np

# A number, a name, or an operation followed by its operands.
Tree = float | str | tuple[Any, ...]
_TESTS: dict[str, Callable[..., Any]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "=": np.equal,
    "<>": np.not_equal,
}
# Each operation, and then its derivative by each operand, given the result and the operands.
OPERATIONS: dict[str, tuple[Callable[..., Any], ...]] = {
    "+": (np.add, lambda *_: 1, lambda *_: 1),
    "-": (np.subtract, lambda *_: 1, lambda *_: -1),
    "*": (np.multiply, lambda f, a, b: b, lambda f, a, b: a),
    "/": (np.divide, lambda f, a, b: np.divide(1, b), lambda f, a, b: -f / b),
    "^": (np.power, lambda f, a, b: b * np.where(a == 0, b == 1, f / a), lambda f, a, b: f * np.log(a)),
    "EXP": (np.exp, lambda f, a: f),
    "LN": (np.log, lambda f, a: 1 / a),
    "SQRT": (np.sqrt, lambda f, a: 0.5 / f),
    "ABS": (np.abs, lambda f, a: np.sign(a)),
    "SIN": (np.sin, lambda f, a: np.cos(a)),
    "COS": (np.cos, lambda f, a: -np.sin(a)),
    "TAN": (np.tan, lambda f, a: 1 + f * f),
    "ASIN": (np.arcsin, lambda f, a: 1 / np.sqrt(1 - a * a)),
    "ACOS": (np.arccos, lambda f, a: -1 / np.sqrt(1 - a * a)),
    "ATAN": (np.arctan, lambda f, a: 1 / (1 + a * a)),
    "TANH": (np.tanh, lambda f, a: 1 - f * f),
    "MIN": (np.minimum, lambda f, a, b: 1.0 * (a <= b), lambda f, a, b: 1.0 * (a > b)),
    "MAX": (np.maximum, lambda f, a, b: 1.0 * (a >= b), lambda f, a, b: 1.0 * (a < b)),
}
KINKS = frozenset({"IF", "MIN", "MAX", "ABS", *_TESTS})


def evaluated(tree: Tree, values: Mapping[str, Any], seeds: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The value, and its derivatives by those of the seeded names that it depends on, each times its seed."""
    if isinstance(tree, str):
        return values[tree], {tree: seeds[tree]} if tree in seeds else {}
    if not isinstance(tree, tuple):
        return np.float64(tree), {}
    operands, slopes = zip(*[evaluated(each, values, seeds) for each in tree[1:]], strict=True)
    if tree[0] in _TESTS:
        return 1.0 * _TESTS[tree[0]](*operands), {}
    if tree[0] == "IF":
        holds, (then, other) = operands[0] != 0, slopes[1:]
        chosen = {name: np.where(holds, then.get(name, 0), other.get(name, 0)) for name in then | other}
        return np.where(holds, *operands[1:]), chosen
    work, *partials = OPERATIONS[tree[0]]
    value, total = work(*operands), dict[str, Any]()
    for partial, inner in zip(partials, slopes, strict=True):
        outer = partial(value, *operands) if inner else None
        for name, slope in inner.items():
            chained = slope if type(outer) is int and outer == 1 else outer * slope
            total[name] = total[name] + chained if name in total else chained
    return value, total


def nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    for operand in tree[1:] if isinstance(tree, tuple) else ():
        yield from nodes(operand)


def substituted(tree: Tree, name: str, by: Tree) -> Tree:
    if isinstance(tree, tuple):
        return tree[0], *(substituted(each, name, by) for each in tree[1:])
    return by if tree == name else tree


def degree(tree: Tree, names: Container[str]) -> int:
    """0 if it is constant in these names, 1 if it is linear in them together, and otherwise more."""
    if not isinstance(tree, tuple):
        return int(tree in names)
    each = [degree(operand, names) for operand in tree[1:]]
    if tree[0] in ("+", "-"):
        return max(each)
    if tree[0] == "IF":
        return max(2 * each[0], *each[1:])
    return sum(each) if tree[0] == "*" else each[0] + 2 * each[1] if tree[0] == "/" else 2 * max(each)

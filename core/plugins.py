"""Finds the modules of a package, so that adding one needs no list to be edited."""

import importlib
import inspect
import pkgutil
from functools import cache
from types import ModuleType
from typing import Any


@cache
def module_names(package: str) -> tuple[str, ...]:
    return tuple(module.name for module in pkgutil.iter_modules(importlib.import_module(package).__path__))


def modules_in(package: str) -> list[ModuleType]:
    return [importlib.import_module(f"{package}.{name}") for name in module_names(package)]


def subclasses_in(package: str, base: type[Any], having: str) -> list[Any]:
    """The subclasses of `base` in the package's modules that set the class attribute `having`."""
    members = (member for module in modules_in(package) for member in vars(module).values())
    return [each for each in members if inspect.isclass(each) and issubclass(each, base) and hasattr(each, having)]

"""
The places of methods in the guide, one module for each family. A module may have `QUESTIONS`, which are further
questions; `models(problem, found)`, which amends the regressions suggested for an outcome; and
`amended(answers, survey, found)`, which amends what any question suggests. Both return the list, best first.
"""

from typing import Any

from core.plugins import modules_in


def all_named(name: str) -> list[Any]:
    return [getattr(module, name) for module in modules_in(__name__) if hasattr(module, name)]

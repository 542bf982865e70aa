"""The remedy for small expected counts: the rarest levels of a category become one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import words
from core.arrays import Floats
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.results.notice import ChangeOptions


@dataclass(frozen=True)
class Merger:
    rare: tuple[str, ...]
    into: str

    def level(self, name: str | None) -> str | None:
        return self.into if name in self.rare else name

    def remedy(self, data: Dataset, columns: dict[str, Column], **changes: Any) -> tuple[ChangeOptions, ...]:
        """`columns` are by the option that names each. The merged columns are new ones."""
        if any(column.kind is not Kind.CATEGORY for column in columns.values()):
            return ()
        steps = []
        for option, column in columns.items():
            changes[option] = name = words.unused_name(f"{column.name} merged", data.names)
            values = {level: self.into for level in self.rare if level in column.levels}
            steps.append({"step": "recode", "column": column.name, "name": name, "values": values})
            if not values:
                del changes[option], steps[-1]
        return (ChangeOptions(f"Merge the {len(self.rare)} rarest levels", changes, tuple(steps)),)


def least_merger(names: Sequence[str], totals: Floats, enough: Callable[[Floats], bool]) -> Merger | None:
    """
    The fewest levels that will do, leaving at least two. `enough` is given a matrix that turns the old levels'
    counts into the new.
    """
    each = np.eye(len(names))[order := np.argsort(totals, kind="stable")]
    for count in range(2, len(names)):
        if enough(np.vstack([each[:count].sum(axis=0), each[count:]])):
            rare = tuple(names[place] for place in sorted(order[:count]))
            return Merger(rare, words.unused_name("Other", [name for name in names if name not in rare]))
    return None

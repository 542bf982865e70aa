"""One tree, as rules and as a diagram."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from core import words
from core.data.column import Kind
from core.models.learned import Learned
from core.plots.paths import path_diagram
from core.results.paths import Arrow, Node
from core.results.plot import PlotSpec
from core.results.table import Heading, Table

_MOST_DRAWN, _MOST_LISTED = 8, 200


@dataclass(frozen=True, eq=False)
class Reading:
    fit: Learned

    def sides(self, node: int) -> tuple[str, list[str]]:
        """The column that it splits by, and what holds of it on the left and on the right."""
        tree = self.fit.model.estimator.tree_
        variable, code = self.fit.lesson.encoding.features[tree.feature[node]]
        column, cut = variable.column, tree.threshold[node]
        if np.isinf(cut):
            return column.noun, ["not blank", "blank"]
        if code is not None:
            level, rest = column.spoken(code), [each for each in variable.codes if each != code]
            said = [column.spoken(rest[0]) if len(rest) == 1 else f"not {level}", level]
        else:
            cut = variable.typical + variable.spread * cut
            low, high = variable.values[variable.values <= cut].max(), variable.values[variable.values > cut].min()
            # As few digits as still part the same rows.
            short = next(at for at in (float(f"{cut:.{digits}g}") for digits in range(1, 18)) if low <= at < high)
            text = column.spoken(short) if column.kind is Kind.DATE or column.clock else words.exact(short)
            said = [f"≤ {text}", f"> {text}"]
        if len(variable.values) < len(self.fit.design.rows):
            said[not tree.missing_go_to_left[node]] += " or blank"
        return column.noun, said

    def verdict(self, node: int) -> str:
        outcome, values = self.fit.lesson.outcome, self.fit.model.estimator.tree_.value[node, :, 0]
        if not outcome.is_category:
            return words.number(self.fit.lesson.in_units(values[None]).item())
        return f"{outcome.column.spoken(outcome.codes[values.argmax()])} ({words.percent(values.max())})"

    def children(self, node: int, nodes: float = np.inf) -> list[int]:
        """None for a leaf of the tree's first `nodes`, which are its best splits."""
        tree = self.fit.model.estimator.tree_
        return [tree.children_left[node], tree.children_right[node]] if 0 < tree.children_left[node] < nodes else []

    def leaves(self, node: int = 0, way: tuple[tuple[Hashable, str], ...] = ()) -> Iterator[tuple[int, str]]:
        """A later bound on the same side of the same number takes the place of an earlier one."""
        if not (children := self.children(node)):
            yield node, ", ".join(dict(way).values()) or "Every row"
            return
        (name, sides), tree = self.sides(node), self.fit.model.estimator.tree_
        is_cut = np.isfinite(tree.threshold[node]) and self.fit.lesson.encoding.features[tree.feature[node]][1] is None
        for place, (child, side) in enumerate(zip(children, sides, strict=True)):
            key = (tree.feature[node], place) if is_cut else node
            yield from self.leaves(child, (*way, (key, f"{name} {'is ' * (not is_cut)}{side}")))

    def tables(self) -> list[Table]:
        estimator = self.fit.model.estimator
        if estimator.get_n_leaves() > _MOST_LISTED:
            return []
        nodes, ways = zip(*self.leaves(), strict=True)
        about = "The mean of its rows, or their commonest category and its share."
        columns = [
            (Heading("verdict", "Prediction", about, "text"), [self.verdict(node) for node in nodes]),
            (Heading("n", "Rows", "How many end there.", "count"), estimator.tree_.n_node_samples[list(nodes)]),
        ]
        return [Table.of("rules", "Rules of the tree", "Where", zip(ways, ways, strict=True), columns)]

    def plot(self) -> PlotSpec:
        """From left to right, where long names have room."""
        tree, most = self.fit.model.estimator.tree_, 2 * _MOST_DRAWN - 1
        places: dict[int, tuple[int, float]] = {}
        ends: list[int] = []

        def place(node: int, depth: int) -> float:
            heights = [place(child, depth + 1) for child in self.children(node, most)]
            ends.extend([node] * (not heights))
            places[node] = depth, float(np.mean(heights or [len(ends) - 1]))
            return places[node][1]

        place(0, 0)
        deepest, nodes = max(depth for depth, _ in places.values()) or 1, {}
        for node, (depth, height) in places.items():
            is_end = node in ends
            label = self.verdict(node) if is_end else self.sides(node)[0]
            nodes[node] = Node(label, 1 if is_end else depth / deepest, height / max(len(ends) - 1, 1), is_end)
        arrows = [
            Arrow(nodes[node], nodes[child], side)
            for node in places
            if node not in ends
            for child, side in zip(self.children(node), self.sides(node)[1], strict=True)
        ]
        some = f" Only the {_MOST_DRAWN - 1} best splits are drawn." * (tree.node_count > most)
        return path_diagram(list(nodes.values()), arrows, f"Follow a row from the left to its prediction.{some}")

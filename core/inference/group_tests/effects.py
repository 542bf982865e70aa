"""The table of effect sizes."""

from collections.abc import Sequence

from core.inference.regression.tables import interval_columns
from core.results.table import Heading, Table
from core.stats.significance.proportions import Estimate


def effect_table(effects: Sequence[tuple[str, str, Estimate]], confidence: float, note: str) -> Table:
    """Each has a key, a label, and the estimate with its limits."""
    estimates, low, high = zip(*(effect[2] for effect in effects), strict=True)
    size = Heading("estimate", "Estimate", "The size of the effect, on this line's scale.", "estimate")
    columns = [(size, estimates), *interval_columns(low, high, confidence)]  # type: ignore[arg-type]
    return Table.of("effect", "Effect sizes", "Measure", [effect[:2] for effect in effects], columns, note=note)

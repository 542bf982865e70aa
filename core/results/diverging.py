"""Bars of ordered answers, as a layer of a plot."""

from core.results.plot import Bars


class DivergingBars(Bars):
    """The plot's legend runs from one end of a scale to the other, and so do its colours."""

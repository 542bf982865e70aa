"""Ordered scales, and which level comes first."""

from core.data.column import Kind
from core.data.kinds import as_ordered, converted, with_level_order
from tests.core.data.tables import column_of


def test_any_column_can_be_made_a_scale():
    words = as_ordered(column_of("often", "never", "don't know", "sometimes"))
    assert words.ordered and words.levels == ("never", "sometimes", "often", "don't know")
    assert list(converted(words, Kind.NUMBER).values) == [3, 1, 4, 2] and not converted(words, Kind.TEXT).ordered
    assert list(as_ordered(column_of("10", "0", "5")).scored.values) == [10, 0, 5]
    assert list(as_ordered(column_of("b", "a"), ["c", "b", "a"]).scored.values) == [2, 3]


def test_the_alphabet_is_no_given_order():
    arms = column_of("b", "Placebo", "a")
    assert not arms.has_given_order and not with_level_order(arms, ["Placebo"]).has_given_order
    assert with_level_order(arms, ["b"]).has_given_order and as_ordered(arms).has_given_order

import random
import re

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.cells.categories import in_natural_order
from core.data.cells.text import byte_order


def test_numbers_go_by_size_and_case_is_ignored():
    ordered = ["0", "00", "2", "10", "a", "W2", "w02", "w2", "w2a", "w10", "w" + "9" * 300, "w" + "1" * 301, "w a"]
    assert in_natural_order(reversed(ordered)) == ordered
    assert in_natural_order([]) == []


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.text("0019 .-aAbßSé", max_size=6)))
def test_it_is_the_order_of_the_labels_with_their_numbers_padded(labels):
    def padded(label):
        return re.sub("[0-9]+", lambda run: f"\1{int(run[0]):09}", label.casefold()), label

    assert in_natural_order(labels) == sorted(labels, key=padded)


def test_many_cells_sort_as_python_sorts_them():
    draw = random.Random(1)
    for start in ("", "the same start "):
        cells = [start + "".join(draw.choices("\0abé", k=draw.randrange(12))) for _ in range(12_000)]
        assert byte_order(pa.array(["sliced off", *cells])[1:]).tolist() == sorted(range(12_000), key=cells.__getitem__)

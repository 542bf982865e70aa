"""Every analysis gives with frequency weights what it gives with the rows repeated."""

from dataclasses import replace

import numpy as np
import pytest

from core.analysis import catalogue
from core.data.dataset import Dataset
from core.data.study import Study, Weight
from tests.contract.test_every_analysis import ROWS, run_whole, sample_columns
from tests.support import sample_project, table

COUNTS = np.random.default_rng(3).integers(0, 5, ROWS)


def weighted_and_repeated(columns, counts):
    plain = table(columns)
    weighted = replace(table({**columns, "cases": counts}), study=Study(weight=Weight("cases")))
    return weighted, Dataset.of(column.take(np.repeat(np.arange(len(counts)), counts)) for column in plain.columns)


def assert_same_findings(weighted, repeated, tolerance=1e-5):
    """Tables that have a line for each row of the data cannot be alike, and are passed over."""
    for ours, theirs in zip(weighted.tables, repeated.tables, strict=True):
        if not ours.row_ids:
            for row, cells in theirs.as_json().items():
                wanted = {
                    key: pytest.approx(cell, rel=tolerance, abs=1e-8) if isinstance(cell, float) else cell
                    for key, cell in cells.items()
                }
                assert ours.as_json()[row] == wanted, (ours.key, row)
    assert [(n.code, n.level) for n in weighted.notices] == [(n.code, n.level) for n in repeated.notices]


@pytest.mark.parametrize("key", [key for key, each in catalogue().items() if "frequency" in each.weights])
def test_frequency_weights_equal_repeated_rows(key):
    recipe = {"analysis": key, **catalogue()[key].sample}
    tables = weighted_and_repeated(sample_columns(), COUNTS)
    assert_same_findings(*(run_whole(sample_project(data, recipe)).findings for data in tables))


def test_only_a_series_and_a_list_of_studies_refuse_frequency_weights():
    refusing = {key for key, each in catalogue().items() if each.needs_data and "frequency" not in each.weights}
    assert refusing <= {"autoregression", "forecast", "meta_analysis"}

"""Finding structure in the window. Cluster sizes are R's."""

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.project.opening import EXAMPLES

MEASURES = ("sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)")


def begin(user, path, question):
    user.open(path)
    user.menu("analysis", "New Analysis", question)


def add_every_column(user):
    view = user.space.builder.columns.view
    view.setFocus()
    QTest.keyClick(view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    user.keys(view, Qt.Key.Key_Return)


def test_double_clicks_fill_the_columns_and_scores_reach_the_table(user):
    begin(user, EXAMPLES / "iris.csv", "Boil many columns")
    user.double_click_columns(*MEASURES, "species")
    assert "The first 2 components hold 96%" in user.results_text
    assert user.canvas().spec.legend == ("setosa", "versicolor", "virginica")
    user.menu("analysis", "Add to Table", "Scores on PC1")
    assert round(user.session.data["PC1"].values[0], 3) == -2.257


def test_a_tree_is_cut_by_dragging_and_a_branch_selects_its_rows(user):
    begin(user, EXAMPLES / "iris.csv", "Build a tree")
    add_every_column(user)
    assert "2 clusters, of 101 and 49 rows" in user.results_text
    canvas = user.canvas()

    def at(x, y):
        return canvas.figure.panels[0].frame.point(x, y).toPoint()

    user.drag(canvas, at(canvas.spec.layers[1].position, 20), at(10, 20))
    assert "3 clusters, of 71, 49 and 30 rows" in user.results_text
    branches = canvas.spec.layers[0]
    branch = np.flatnonzero(branches.sizes == 49)[0]
    user.click(canvas, at(20, (branches.low[branch] + branches.high[branch]) / 2))
    assert np.flatnonzero(user.space.selection.mask).tolist() == [row for row in range(50) if row != 41]
    user.menu("edit", "Undo")
    assert "2 clusters" in user.results_text


def test_thousands_of_columns_are_chosen_at_once_and_the_best_feed_another_analysis(user, tmp_path):
    genes = pd.DataFrame(np.random.default_rng(1).normal(size=(12, 3000)).round(2)).add_prefix("gene ")
    genes[["gene 7", "gene 70", "gene 700"]] *= 50
    genes.insert(0, "tissue", ["liver", "lung"] * 6)
    genes.to_csv(path := tmp_path / "genes.csv", index=False)
    begin(user, path, "Choose the most useful")
    add_every_column(user)
    assert "Columns (3,000)" in user.text_in(user.editor("columns"))
    user.type_into(user.editor("keep").line, "3")
    assert sorted(line[0] for line in user.table_lines("features")) == ["gene 7", "gene 70", "gene 700"]
    before = user.session.project.entries
    user.press("PCA", user.space.results.notices)
    assert sorted(user.session.entry.options.columns) == ["gene 7", "gene 70", "gene 700"]
    assert "variation in the 3 columns" in user.results_text
    user.menu("edit", "Undo")
    assert len(user.session.project.entries) == len(before)

"""Showing, copying and exporting the code in the window."""

from PySide6.QtWidgets import QApplication, QLineEdit

from tests.support import BIRTHWEIGHT


def test_the_code_is_shown_copied_and_exported_with_its_data(modelled, tmp_path):
    modelled.menu("analysis", "Show the Code")
    modelled.settle()
    dialog = modelled.window.scripts.dialog
    assert "lm(weight ~" in dialog.code.toPlainText()
    assert "only the rows and columns" in dialog.remark.text()
    modelled.pick(dialog.language, "Python")
    modelled.click(dialog.copy)
    assert 'smf.ols("weight ~' in QApplication.clipboard().text()
    modelled.pick(dialog.extent, "The whole project, with its preparation")
    modelled.settle()
    assert "as it was opened" in dialog.code.toPlainText()
    modelled.click(dialog.export)
    modelled.type_into(dialog.findChild(QLineEdit, "fileNameEdit"), str(tmp_path / "shared.py"))
    assert 'pd.read_csv("shared-data.csv"' in (tmp_path / "shared.py").read_text("utf-8")
    assert (tmp_path / "shared-data.csv").read_text("utf-8").startswith('"weight","age","sex"\n2968,40,"Male"')
    assert "shared-data.csv" in modelled.text_in(modelled.dialog)


def test_an_unfinished_analysis_says_why_it_has_no_code(user):
    user.open(BIRTHWEIGHT)
    user.menu("analysis", "Show the Code")
    user.settle()
    dialog = user.window.scripts.dialog
    assert not dialog.export.isEnabled() and "Outcome" in dialog.code.placeholderText()
    user.pick(dialog.extent, "The whole project, with its preparation")
    user.settle()
    assert dialog.export.isEnabled() and "left out" in dialog.remark.text()

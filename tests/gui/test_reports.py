"""Composing, exporting and copying in the window."""

import docx
import lxml.html
import pypdf
import pytest
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.export.report.document import plain
from core.export.report.pages import Words
from core.project.report_plan import ReportPlan


@pytest.fixture
def composer(modelled):
    modelled.press("Report")
    return modelled.window.reports.view.window


def previewed(composer):
    return [plain(mark.spans) for page in composer.preview.pages for mark in page if isinstance(mark, Words)]


def listed(view):
    return [view.item(place).text() for place in range(view.count())]


def tick(user, view, text):
    item = view.item(listed(view).index(text))
    view.scrollToItem(item)
    area = view.visualItemRect(item)
    user.click(view.viewport(), QPoint(area.left() + 12, area.center().y()))


def test_a_report_is_composed_and_exported(modelled, composer, tmp_path):
    user, contents = modelled, composer.contents
    assert listed(contents.items) == ["Methods", "Results", "weight by age and sex"]
    user.click_item(contents.items, 2)
    tick(user, contents.parts, "Fit")
    tick(user, contents.parts, "Coefficients")
    user.press("Add Heading", composer)
    user.keys(contents.text, "<b>So what</b>")
    user.press("Move up (Alt+Up)", contents)
    assert listed(contents.items)[2] == "<b>So what</b>" and "<b>So what</b>" in previewed(composer)
    user.press("Export…", composer)
    user.choose_file(tmp_path / "mine")
    texts = [paragraph.text for paragraph in docx.Document(tmp_path / "mine.docx").paragraphs]
    assert texts.index("<b>So what</b>") + 1 == texts.index("weight by age and sex")
    assert any(text.endswith("\nweight by age and sex: Fit") for text in texts) and not any(
        "Coefficients" in text for text in texts
    )


def test_the_preview_is_painted(composer):
    image = composer.preview.viewport().grab().toImage()
    assert composer.preview.wanted is None
    assert any(image.pixelColor(x, y).lightness() < 80 for x in range(100, 300) for y in range(80, 130))


def test_the_plan_is_undone_and_saved(modelled, composer, tmp_path):
    user = modelled
    tick(user, composer.contents.items, "Methods")
    assert "Methods" not in previewed(composer)
    user.menu("edit", "Undo Take Out of Report")
    assert "Methods" in previewed(composer) and user.session.project.report == ReportPlan()
    composer.tabs.setCurrentIndex(1)
    user.keys(composer.texts["title"], "Births")
    user.press("Close", composer)
    user.menu("file", "Save As")
    user.choose_file(tmp_path / "births.plainfit")
    user.open(tmp_path / "births.plainfit")
    user.menu("file", "Write a Report")
    assert "Births" in previewed(composer)


def test_it_follows_the_analyses(modelled, composer):
    modelled.click_item(composer.contents.items, 2)
    QTest.keyClick(composer.contents.items, Qt.Key.Key_Up, Qt.KeyboardModifier.AltModifier)
    modelled.menu("analysis", "Duplicate")
    assert listed(composer.contents.items) == ["Methods", *["weight by age and sex"] * 2, "Results"]
    for _ in range(2):
        modelled.menu("analysis", "Delete")
    assert listed(composer.contents.items) == ["Methods", "Results"] and "Coefficients" not in previewed(composer)


def test_a_pdf_has_the_decimal_comma_on_its_axes(user, tmp_path):
    (tmp_path / "small.csv").write_text("y,x\n" + "".join(f"{0.1 + i % 7 / 10:.1f},{i / 20}\n" for i in range(21)))
    user.open(tmp_path / "small.csv")
    user.double_click_columns("y", "x")
    user.press("Report")
    composer = user.window.reports.view.window
    composer.tabs.setCurrentIndex(2)
    user.pick(composer.choices["decimal_mark"], "Comma: 1 234,5")
    user.pick(composer.format, "PDF document")
    user.press("Export…", composer)
    user.choose_file(tmp_path / "small.pdf")
    words = " ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "small.pdf").pages).split()
    assert "0,4" in words and "0.4" not in words


def test_a_cancelled_export_leaves_the_old_file(modelled, qtbot, tmp_path):
    (path := tmp_path / "old.pdf").write_text("old")
    modelled.window.reports.write(path)
    qtbot.wait(5)
    next(strip for strip in modelled.window.statusBar().children() if hasattr(strip, "cancel_button")).cancelled.emit()
    qtbot.wait(500)
    assert modelled.space.is_free and path.read_text() == "old"


def test_a_copied_table_has_the_systems_decimal_mark(modelled):
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        modelled.press("Copy this table")
    finally:
        QLocale.setDefault(before)
    mime = QApplication.clipboard().mimeData()
    assert mime.text().splitlines()[1].startswith("Intercept\t-1773,3\t")
    label, number = lxml.html.fromstring(mime.html()).xpath("//tr")[1][:2]
    assert number.text == "-1773,3" and "mso-number-format" in label.get("style") and "@" not in number.get("style")

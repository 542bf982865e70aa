"""The system's decimal mark and paper."""

from PySide6.QtCore import QLocale

from core.export.report.style import Style


def system_style() -> Style:
    return Style.of_region(QLocale().decimalPoint(), QLocale().name())

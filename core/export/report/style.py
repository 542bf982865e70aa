"""How a report writes its numbers, and the paper that it is for."""

import locale
import re
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace

from core import words
from core.project.report_plan import ReportPlan

_A4, _LETTER = (595.3, 841.9), (612.0, 792.0)
_ON_LETTER = re.compile(r"_(US|CA|MX|PH|CL|CO|VE|United States|Canada|Mexico)\b")
_TO_COMMA = str.maketrans(".,", ",\u00a0")


@dataclass(frozen=True)
class Style:
    comma: bool = False
    letter: bool = False
    # Tables are ruled only above and below, as both APA and medical journals have them.
    apa: bool = True
    medical: bool = False

    @classmethod
    def of_region(cls, decimal_mark: str, name: str) -> "Style":
        """`name` is a locale's, such as "de_DE"."""
        return cls(decimal_mark == ",", bool(_ON_LETTER.search(name)))

    @classmethod
    def of_system(cls) -> "Style":
        before = locale.setlocale(locale.LC_NUMERIC)
        with suppress(locale.Error):
            try:
                name = locale.setlocale(locale.LC_NUMERIC, "")
                return cls.of_region(str(locale.localeconv()["decimal_point"]), name)
            finally:
                locale.setlocale(locale.LC_NUMERIC, before)
        return cls()

    def following(self, plan: ReportPlan) -> "Style":
        comma = self.comma if plan.decimal_mark == "system" else plan.decimal_mark == ","
        letter = self.letter if plan.paper == "system" else plan.paper == "letter"
        return replace(
            self, comma=comma, letter=letter, apa=plan.table_style != "grid", medical=plan.table_style == "medical"
        )

    @property
    def paper(self) -> tuple[float, float]:
        return _LETTER if self.letter else _A4

    def number(self, shown: str) -> str:
        """From a number as `core.words` writes it. Thousands are parted by a space, which no one can misread."""
        return shown.translate(_TO_COMMA) if self.comma else shown

    def writing(self) -> AbstractContextManager[None]:
        """Within this, numbers are written, and results are read, in this style."""
        return words.writing(
            words.Notation(
                self.number("."), self.number(","), "" if self.apa and not (self.comma or self.medical) else "0"
            )
        )


# Leaves every number as `core.words` writes it.
PLAIN = Style(apa=False)

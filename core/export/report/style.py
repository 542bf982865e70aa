"""How a report writes its numbers, and the paper that it is for."""

import locale
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from core.data.dataset import Dataset
from core.project.report_plan import ReportPlan

_A4, _LETTER = (595.3, 841.9), (612.0, 792.0)
_ON_LETTER = re.compile(r"_(US|CA|MX|PH|CL|CO|VE|United States|Canada|Mexico)\b")
# Not part of a word, a date or a version.
_NUMBER = r"(?<![\w.])(?<!\d,)(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![.,]?\d)"
_MARKED = re.compile(r"\d[.,]\d|\bp [<=>] 0\.")
_TO_COMMA = str.maketrans(".,", ",\u00a0")
_MOST_LEVELS = 2000


@dataclass(frozen=True)
class Style:
    comma: bool = False
    letter: bool = False
    apa: bool = True
    # The user's own words that look as if they held a number, and must stay as typed.
    names: frozenset[str] = field(default=frozenset(), repr=False)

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
        return replace(self, comma=comma, letter=letter, apa=plan.table_style == "apa")

    def keeping(self, texts: Iterable[str]) -> "Style":
        """A name that is only a number cannot be told from a result, and is written as one."""
        kept = {text for text in texts if _MARKED.search(text) and not re.fullmatch(rf"[-−]?{_NUMBER}", text)}
        return replace(self, names=self.names | kept)

    def for_data(self, data: Dataset, columns: Iterable[str]) -> "Style":
        used = [data[name] for name in columns if name in data]
        own = (text for each in used for text in (each.name, each.noun, each.unit, *each.levels[:_MOST_LEVELS]))
        return self.keeping(own)

    @property
    def paper(self) -> tuple[float, float]:
        return _LETTER if self.letter else _A4

    def number(self, shown: str) -> str:
        """From a number as `core.words` writes it. Thousands are parted by a space, which no one can misread."""
        return shown.translate(_TO_COMMA) if self.comma else shown

    def p_value(self, shown: str) -> str:
        return shown.replace("0.", ".") if self.apa and not self.comma else self.number(shown)

    def text(self, text: str) -> str:
        """Plainfit's words with the numbers in them rewritten."""
        return self._pattern.sub(self._rewritten, text) if _MARKED.search(text) else text

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # The digits around a name show that it is only part of some number.
        names = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?P<name>(?<!\d)(?:{names})(?!\d))|(?P<p>\bp [<=>] 0\.\d+)|{_NUMBER}")

    def _rewritten(self, found: re.Match[str]) -> str:
        return found[0] if found["name"] else self.p_value(found[0]) if found["p"] else self.number(found[0])


# Leaves every number as `core.words` writes it.
PLAIN = Style(apa=False)

"""Names on a plot are shortened without changing what they say."""

import pytest
from PySide6.QtGui import QFont, QFontMetricsF

from widgets.plots.shortening import shortened

ANSWERS = [f"{how} {what}" for how in ("Very", "Moderately", "Slightly") for what in ("inaccurate", "accurate")]


@pytest.mark.parametrize("lines", [1, 2])
@pytest.mark.parametrize("letters", [9, 12, 16, 19, 30])
@pytest.mark.parametrize("names", [ANSWERS, [f"sample_number_{n:07}" for n in range(12)]])
def test_shortened_names_fit_and_stay_apart(qapp, names, letters, lines):
    metrics = QFontMetricsF(QFont())
    room = letters * metrics.horizontalAdvance("n")
    texts = shortened(names, [room] * len(names), metrics, lines)
    assert len(set(texts)) == len(names), texts
    for name, text in zip(names, texts, strict=True):
        assert max(map(metrics.horizontalAdvance, text.split("\n"))) <= room + 1
        assert text[0] == name[0] and ("inacc" not in name or "acc" not in text.replace("inacc", ""))

"""What a remedy changed, in words, from the findings before and after it."""

import math
from dataclasses import dataclass

import numpy as np

from core import words
from core.results.findings import Findings
from core.results.notice import AddAnalysis, Notice, Remedy
from core.results.table import Table

_MOST_ESTIMATES = 2
# An interval whose width changes by less than this factor is not remarked on.
_NOTABLE = 1.1


@dataclass(frozen=True)
class _Estimate:
    label: str
    value: float
    low: float
    high: float
    confidence: float
    # What the table calls its exponential, if it leads with that.
    ratio: str

    @property
    def side(self) -> int:
        """Of zero, where the whole interval lies; 0 if it crosses."""
        return (self.low > 0) - (self.high < 0)

    def __str__(self) -> str:
        if self.ratio:
            ratio, low, high = np.exp(np.clip([self.value, self.low, self.high], -200, 200)).tolist()
            return "{} ({})".format(*words.ratio_with_interval(ratio, low, high, self.confidence))
        return "{} ({})".format(*words.estimate_with_interval(self.value, self.low, self.high, self.confidence))


def what_changed(before: Findings, after: Findings, remedy: Remedy) -> tuple[str, ...]:
    """A few short paragraphs: the warnings, the conclusion, and the estimates."""
    if isinstance(remedy, AddAnalysis) and remedy.analysis == "power":
        return (
            "This is a plan for a new study, so the earlier result and its warning stand.",
            "It supposes an effect of medium size. Change that to the smallest that would matter to you.",
        )
    changed = getattr(remedy, "changes", {}).keys()
    # Estimates for other periods are of other things, and those for the whole follow-up are no longer the answer.
    pairs = [] if {"split_at", "split_only"} & changed else _pairs(before, after)
    said = [_warnings(before, after), _conclusion(pairs)]
    # Another outcome or link gives estimates in other units, which cannot be set side by side.
    if pairs and not {"log", "link", "outcome"} & changed:
        said.append(" ".join(_movement(*pair) for pair in pairs[:_MOST_ESTIMATES]))
    elif before.sentences[:1] == after.sentences[:1]:
        said.append("The main finding reads as it did.")
    elif before.sentences:
        said.append(f"Before, the finding was: {before.sentences[0]}")
    return tuple(filter(None, said))


def _warnings(before: Findings, after: Findings) -> str:
    old, new = ({n.code: n for n in each.notices if n.level == "warning"} for each in (before, after))
    moved = {code: _moved(old[code], new[code]) for code in new if code in old}
    parts = [
        ([old[code] for code in old if code not in new], "The warning {} has gone.", "The warnings {} have gone."),
        ([new[code] for code in moved if not moved[code]], "{} remains.", "{} remain."),
        ([new[code] for code in new if code not in old], "There is a new warning, {}.", "There are new warnings, {}."),
    ]
    said = [
        (one if len(notices) == 1 else many).format(words.quoted_listing(notice.title for notice in notices))
        for notices, one, many in parts
        if notices
    ]
    return " ".join([*filter(None, moved.values()), *said] + ["No warning is left."] * bool(old and not new))


def _moved(old: Notice, new: Notice) -> str:
    """If the remedy did its work, and the warning is now about something else."""
    title = words.quoted(old.title)
    gone = [name for name in old.columns if name not in new.columns]
    if old.title != new.title and old.columns and new.columns:
        return (
            f"{title} has gone for {words.quoted_listing(old.columns)}. "
            f"{words.quoted(new.title)} is now raised for {words.quoted_listing(new.columns)}."
        )
    if gone:
        now = "remains" if set(new.columns) <= set(old.columns) else "is now raised"
        rest = f"{now} for {words.quoted_listing(new.columns)}" if new.columns else "remains for the model as a whole"
        return f"{title} has gone for {words.quoted_listing(gone)}, but {rest}."
    if len(old.row_ids) and len(new.row_ids) and not np.isin(new.row_ids, old.row_ids).any():
        return f"{title} has gone for the rows that it named, but is now raised for others."
    return ""


def _pairs(before: Findings, after: Findings) -> list[tuple[_Estimate, _Estimate]]:
    """From the first table of effects in both. Changed verdicts lead, then the headline's and the clearest."""
    tables = {table.key: table for table in after.tables}
    for table in before.tables:
        if table.key not in tables or not any(heading.key == "p" for heading in table.headings):
            continue
        old, new = _estimates(table), _estimates(tables[table.key])
        # Once a term is part of a curve or an interaction, its own coefficient means something else.
        altered = {
            part.partition("^")[0]
            for key in {*table.row_keys} ^ {*tables[table.key].row_keys}
            for part in key.split(":")
        }
        keys = [key for key in old if key in new and not {*key.partition("^")[0].split(":")} & altered]
        lead = after.cited[1] if after.cited else ""
        keys.sort(key=lambda key: -abs(old[key].value) / (old[key].high - old[key].low))
        keys.sort(key=lambda key: (old[key].side == new[key].side, key != lead and not key.startswith(f"{lead}[")))
        if old and new:
            return [(old[key], new[key]) for key in keys]
    return []


def _estimates(table: Table) -> dict[str, _Estimate]:
    intervals = {heading.key: heading.interval for heading in table.headings}
    value = next((key for key in ("estimate", "r") if key in intervals), "")
    if not (value and (interval := intervals.get("ci_low"))):
        return {}
    found, ratio = {}, next((heading.label for heading in table.headings if heading.key == "ratio"), "")
    for (key, cells), label in zip(table.as_json().items(), table.row_labels, strict=True):
        middle, low, high = (
            cell if isinstance(cell := cells[k], float) else math.nan for k in (value, "ci_low", "ci_high")
        )
        if not key.endswith("(Intercept)") and low < high and math.isfinite(middle):
            found[key] = _Estimate(label, middle, low, high, interval.confidence, ratio * ("ratio_ci_low" in intervals))
    return found


def _conclusion(pairs: list[tuple[_Estimate, _Estimate]]) -> str:
    verdicts = {
        "the direction for {} is now open": [new for old, new in pairs if old.side and not new.side],
        "the direction for {} is now clear": [new for old, new in pairs if new.side and not old.side],
        "the direction for {} has reversed": [new for old, new in pairs if old.side * new.side < 0],
    }
    changes = [text.format(words.quoted_listing(e.label for e in found)) for text, found in verdicts.items() if found]
    if changes:
        return f"The conclusion has changed: {words.listing(changes)}."
    if not pairs:
        return ""
    clear = [new.label for _, new in pairs if new.side]
    names, state = (clear, "clear") if clear else ([new.label for _, new in pairs], "open")
    return f"The conclusion holds: the direction for {words.quoted_listing(names)} is still {state}."


def _movement(old: _Estimate, new: _Estimate) -> str:
    name, widening = words.quoted(new.label), (new.high - new.low) / (old.high - old.low)
    subject = f"The {words.uncapitalised(new.ratio) or 'estimate'} for {name}"
    if str(old) == str(new):
        return f"{subject} stays at {new}."
    text = f"{subject} was {old} and is now {new}"
    if widening > _NOTABLE:
        return f"{text}, an interval {words.number(widening, 2)} times as wide."
    if widening < 1 / _NOTABLE:
        return f"{text}, an interval {words.percent(1 - widening)} narrower."
    return f"{text}."

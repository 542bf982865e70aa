"""Sentences that say what to do with the mouse, or that advise the author. A report leaves them out."""

import re
from enum import StrEnum

_TYPO = "for a typing or measuring error"
_ONLY_WITH_A_REASON = "and exclude a row only for a reason that you can report"


class Advice(StrEnum):
    CLICK_A_BAR = "Click a bar to select its rows."
    CLICK_A_BRANCH = "Click a branch to select its rows."
    CLICK_A_ROW = "Click one to select it."
    CLICK_A_CELL = "Click a cell to see its scatter plot."
    CLICK_A_STRONG_CELL = "Click one of the strongest cells to see its scatter plot."
    DRAG_THE_CUT = "Drag the dashed line to cut the tree."
    DRAG_THE_MODEL = "Drag the upright line to choose the model."
    DRAG_THE_THRESHOLD = "Drag the line to move it."
    DRAG_A_VALUE = "Drag a line or click a level."
    DISCLOSE_THIS = "Say so when you report this result."
    DISCLOSE_ANY = "Say so when you report one."
    CHECK_THE_VALUES = f"Check {_TYPO}."
    CHECK_THE_ROW = f"Check that row {_TYPO}."
    CHECK_THE_OUTLIER = f"Check it {_TYPO}, {_ONLY_WITH_A_REASON}."
    CHECK_THE_OUTLIERS = f"Check them {_TYPO}, {_ONLY_WITH_A_REASON}."
    TRY_WITHOUT_IT = "See whether your conclusion holds without it."
    TRY_WITHOUT_THEM = "See whether your conclusion holds without them."
    CHANGE_THE_OPTION = "Change this under More options."
    LOWER_THE_FUZZINESS = "Lower the fuzziness, under More options."
    ADD_COLUMNS = "Add columns to “Explain with” to see what goes with higher or lower values."
    TICK_OTHER_MEANS = "To compare the levels of another category, tick it in “Means by”, under “Compare groups”."
    UNTICK_TERMS = "Untick the terms to be tested."
    MOVE_THE_THRESHOLD = "Move the threshold under Classify."
    ADD_A_TIME = "Put a date or year in “Time” to check for missing times."
    TRY_A_HIGHER_ORDER = "Try a higher order."
    TRY_DIFFERENCES = "Try a column of its differences from step to step."
    TRY_FEWER_CLUSTERS = "Try fewer clusters."
    CHECK_THE_JUMP = "Check for an error or a special event."
    FORECAST_A_ROOT = "If it cannot go below zero, forecast a column of its square root or logarithm."
    CHECK_THE_PICKED = "Look for mistakes there, but do not exclude rows for what they do to the result."
    REPORT_THE_PLANNED = "Look at the plot, and report the test that you planned rather than the one that you prefer."
    REPORT_EITHER = "Report the one that answers your question."
    SHOW_MORE_PANELS = "The other columns can be given a panel under “Columns to show”."
    START_ANOTHER = "Each button starts a new analysis of the chosen columns."
    COMPARE_UNFLATTERED = "“Compare for prediction” allows for that."
    COMPARE_WITHOUT_AIC = "“Compare for prediction” can rank any models of one outcome."
    TEST_THE_DIFFERENCE = "To judge whether a difference could be chance, use a t test or ANOVA from New Analysis."


_ANY = re.compile(f" ?(?:{'|'.join(map(re.escape, Advice))})")


def without_advice(text: str) -> str:
    return _ANY.sub("", text).strip()

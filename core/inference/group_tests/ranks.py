"""Leading with a test of ranks, where values are not bell-shaped."""

from typing import Annotated

from core.inference.regression.options import MORE
from core.options.fields import FlagField
from core.results.notice import ChangeOptions

ByRank = Annotated[
    bool,
    FlagField("Lead with the rank test", "Reports first the test that needs no bell shape.", section=MORE),
]
USE_RANKS = ChangeOptions("Use the rank test", {"by_rank": True})

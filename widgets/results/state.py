"""What there is to show for the analysis in view."""

from dataclasses import dataclass
from enum import Enum, auto

from core.analysis.result import Result
from core.results.findings import Findings


class Status(Enum):
    CURRENT = auto()
    # In these two, whatever is shown is from before the last edit.
    WORKING = auto()
    STOPPED = auto()
    # In these two there is only a message.
    PROMPT = auto()
    FAILED = auto()


@dataclass(frozen=True, eq=False)
class ResultState:
    status: Status
    entry_id: str | None = None
    findings: Findings | None = None
    result: Result | None = None
    message: str = ""

    @property
    def stale(self) -> bool:
        return self.status in (Status.WORKING, Status.STOPPED)

    @property
    def current_result(self) -> Result | None:
        return self.result if self.status is Status.CURRENT else None

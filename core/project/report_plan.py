"""What goes into a project's report, and in what order."""

import msgspec


class ReportPlan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: str = ""

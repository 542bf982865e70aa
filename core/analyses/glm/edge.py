"""What to say of a fit that stopped at a limit of what its outcome can be."""

from core.analyses.glm.fit import GlmFit
from core.results.notice import ChangeOptions, Notice, pack_ids
from core.stats.edges import AT_EDGE, room


def edge_notice(fit: GlmFit) -> Notice:
    design, mean, safest = fit.design, fit.rows.mean, "logit" if fit.of_chances else "log"
    stopped = room(fit.model, mean) < AT_EDGE
    rows, limit = design.rows[stopped], "an expected count of zero"
    if fit.of_chances:
        limit = "a chance of " + " or ".join(sorted({"0%" if each < 0.5 else "100%" for each in mean[stopped]}))
    text = (
        f"The fit gives {design.data.name_rows(rows)} {limit}, and the {fit.model.link.name} link would take it "
        "further if it could. The estimates are the best that stay within that limit, but their intervals and "
        f"p-values cannot be trusted. The {safest} link has no such edge."
    )
    return Notice(
        code="not_converged",
        level="warning",
        title="The best fit is at the edge",
        text=text,
        packed_row_ids=pack_ids(design.data.row_ids[rows]),
        plot="residuals",
        remedies=(ChangeOptions(f"Use the {safest} link", {"link": safest}),),
    )

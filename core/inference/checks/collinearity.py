"""Tells the user about columns that repeat what others already say."""

import numpy as np

from core import words
from core.inference.checks.evidence import OVERLAP
from core.models.base import Model
from core.models.equation import Equation
from core.options.terms import Term, term_label, without_term
from core.results.notice import ChangeOptions, Notice, warning
from core.stats.linear.least_squares import LeastSquares

_HIGH_GVIF = 10


def removal(fit: Equation | Model, term: Term | None) -> tuple[ChangeOptions, ...]:
    """No remedy, if it would leave nothing to fit."""
    if term is None or not ((rest := without_term(fit.design.terms, term)) or fit.design.intercept):
        return ()
    return (ChangeOptions(f"Remove {term_label(term)}", {"terms": rest}),)


def redundancy_notices(fit: Equation, solution: LeastSquares) -> list[Notice]:
    if not fit.coefficients.kept.all():
        return [_aliased(fit)]
    # A square or an interaction is bound to resemble its parts, and that harms nothing.
    plain = [term for term in fit.design.terms if len(term) == 1]
    if len(plain) < 2 or not fit.design.intercept:
        return []
    groups = [fit.design.term_columns[term] for term in plain]
    gvif = solution.gvif(groups) ** (1 / np.array([len(group) for group in groups]))
    high = [plain[i] for i in np.argsort(-gvif) if gvif[i] > _HIGH_GVIF]
    if not high:
        text = "No column is close to being a combination of the others."
        return [Notice(code="collinear", level="passed", title="Distinct columns", text=text)]
    text = (
        f"{words.quoted_listing(map(term_label, high))} can largely be worked out from the other columns, which makes "
        f"intervals up to {words.number(np.sqrt(gvif.max()), 2)} times wider. Their separate effects are hard to "
        "tell apart, though predictions are not harmed."
    )
    return [warning("collinear", "Overlapping columns", text, OVERLAP, removal(fit, high[0]))]


def _aliased(fit: Equation) -> Notice:
    design, coefficients = fit.design, fit.coefficients
    missing = [label for (_, label), kept in zip(design.names, coefficients.kept, strict=True) if not kept]
    involved = np.any(coefficients.dependencies != 0, axis=1) & coefficients.kept
    causes = [term_label(term) for term, columns in design.term_columns.items() if involved[columns].any()]
    one = len(missing) == 1
    why = f"can be worked out exactly from {words.quoted_listing(causes)}" if causes else "never varies in these rows"
    text = (
        f"{words.quoted_listing(missing)} {'is' if one else 'are'} left out, with no estimate: "
        f"{'it' if one else 'each'} {why}."
    )
    if any(
        len(set(term)) > 1 and not coefficients.kept[columns].all() for term, columns in design.term_columns.items()
    ):
        text += " In an interaction, that usually means that some combinations have no rows."
    short = [term for term, columns in design.term_columns.items() if not coefficients.kept[columns].all()]
    remedies = removal(fit, next(iter(fit.left_out_terms or short[-1:]), None))
    return warning("aliased", "Redundant columns", text, OVERLAP, remedies)

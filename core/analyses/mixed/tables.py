"""The tables of a mixed model's estimates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from core import words
from core.analyses.mixed.options import METHODS
from core.inference.regression.tables import (
    STANDARD_ERROR,
    Columns,
    coefficient_table,
    fit_measures,
    interval_columns,
    rows_used,
)
from core.models.grouped import GroupedFit
from core.models.groupings import RandomFactor
from core.models.mixed import MixedFit
from core.results.table import Heading, Table
from core.stats.estimates import Estimates

MOST_GROUPS_LISTED = 2000
_DF = Heading("df", "df", "Satterthwaite's measure of how much independent data the estimate rests on.", "statistic")


@dataclass(frozen=True)
class Shares:
    """Of the variance of one row, after Nakagawa, Johnson and Schielzeth."""

    terms: float
    groups: float
    residual: float

    @classmethod
    def of(cls, fit: MixedFit) -> "Shares":
        terms = replace(fit.outcome, values=fit.overall_linear).sd ** 2 if fit.predictors else 0
        parts = np.array([terms, fit.group_variances.sum(), fit.sigma**2])
        return cls(*(parts / parts.sum()).tolist())

    @property
    def icc(self) -> float:
        return self.groups / (self.groups + self.residual)


@dataclass(frozen=True)
class RowVariance:
    key: str
    label: str
    variance: float
    # That of a row of average weight.
    usual: float

    @classmethod
    def residual(cls, fit: MixedFit) -> "RowVariance":
        return cls("Residual", "Rows (residual)", fit.sigma_at_unit_weight**2, fit.sigma**2)


def coefficients(fit: MixedFit, confidence: float) -> Table:
    note = "These are for the average group. The degrees of freedom are Satterthwaite's."
    return coefficient_table(fit, confidence, "none", [(_DF, fit.coefficients.each.known_df)], note)


def effect_names(each: RandomFactor) -> list[tuple[str, str]]:
    names, level = each.design.names, int(each.term.has_level)
    return [*[(names[0][0], "level")] * level, *((key, f"slope of {label}") for key, label in names[level:])]


def variance_table(fit: GroupedFit, of_rows: Sequence[RowVariance], note: str = "") -> Table:
    rows, variances, shares, counts = [], [], [], []
    total = fit.group_variances.sum() + sum(each.usual for each in of_rows)
    for place, each in enumerate(fit.random):
        names = effect_names(each)
        rows += [(f"{each.term.key}|{key}", f"{each.term.label}: {label}") for key, label in names]
        variances += np.diag(fit.covariance(place)).tolist()
        shares += [100 * fit.group_variances[place] / total, *[None] * (len(names) - 1)]
        counts += [each.count, *[None] * (len(names) - 1)]
    for own in of_rows:
        rows.append((own.key, own.label))
        variances.append(own.variance)
        shares.append(100 * own.usual / total)
        counts.append(None)
    about = "Its part, slopes included, of the variation that the terms leave."
    columns: Columns = [
        (Heading("sd", "SD", "How far one typically is from the average one.", "loose"), np.sqrt(variances)),
        (Heading("variance", "Variance", "The square of the SD.", "loose"), variances),
        (Heading("share", "Share", about, "percent"), shares),
        (Heading("groups", "Groups", "How many there are in the rows used.", "count"), counts),
    ]
    if any(each.term.slopes and each.term.has_level for each in fit.random):
        note = f"A level is a group's value where the columns with slopes are zero. {note}".strip()
    return Table.of("variances", "Variation between groups", "Between", rows, columns, note=note, unfolded=True)


def correlation_tables(fit: GroupedFit) -> list[Table]:
    rows, values = [], []
    for place, each in enumerate(fit.random):
        covariance, names = fit.covariance(place), effect_names(each)
        sds = np.sqrt(np.diag(covariance))
        for i, j in combinations(range(len(names) * each.term.correlated), 2):
            label = f"{each.term.label}: {names[i][1]} and {names[j][1]}"
            rows.append((f"{each.term.key}|{names[i][0]}|{names[j][0]}", label))
            values.append(covariance[i, j] / (sds[i] * sds[j] or np.nan))
    heading = Heading("r", "r", "Above zero, groups that are high in one tend to be high in the other.", "ratio")
    title = "Correlation of group effects"
    return [Table.of("random_correlations", title, "Between", rows, [(heading, values)])] if rows else []


def effects_table(fit: GroupedFit, confidence: float) -> Table:
    rows, values, errors = [], [], []
    for place, each in enumerate(fit.random):
        effects, names = fit.blups(place), effect_names(each)
        for levels in each.groups.levels[:MOST_GROUPS_LISTED]:
            key, label = f"{each.term.key}|{':'.join(levels)}", group_name(each.term.group, levels)
            rows += [(f"{key}|{effect}", f"{label}: {about}") for effect, about in names]
        values.append(effects.value[:, :MOST_GROUPS_LISTED].T.ravel())
        errors.append(effects.se[:, :MOST_GROUPS_LISTED].T.ravel())
    found = Estimates(np.concatenate(values), np.concatenate(errors), np.inf)
    about = "How far this group is predicted to be from the average one."
    columns = [
        (Heading("estimate", "Effect", about, "estimate"), found.value),
        *interval_columns(*found.interval(confidence), confidence),
        (STANDARD_ERROR, found.se),
    ]
    note = "Groups with little data are drawn towards zero. The intervals take the rest of the model as known."
    if any(each.count > MOST_GROUPS_LISTED for each in fit.random):
        note += (
            f" Only the first {words.whole(MOST_GROUPS_LISTED)} groups are listed: save the effects as columns to "
            "have all."
        )
    return Table.of("random_effects", "Each group's effect", "Group", rows, columns, note=note)


def group_name(columns: tuple[str, ...], levels: tuple[str, ...]) -> str:
    return ", ".join(f"{name} {level}" for name, level in zip(dict.fromkeys(columns), levels, strict=True))


def fit_table(fit: MixedFit, shares: Shares, has_shares: bool) -> Table:
    """A pattern of errors leaves no one residual variance, and so no shares."""
    n, criterion = fit.design.cases, fit.criterion
    lines = [
        ("icc", "ICC", "The share of what the terms leave that lies between groups.", "ratio", shares.icc),
        ("r2_marginal", "Marginal R²", "The share of the variation that goes with the terms.", "ratio", shares.terms),
        ("r2_conditional", "Conditional R²", "The share for terms and groups together.", "ratio", 1 - shares.residual),
        ("log_likelihood", "Log-likelihood", "How probable the model makes the data.", "statistic", -criterion / 2),
        (
            "aic",
            "AIC",
            "Misfit plus a charge for each parameter. Lower is better.",
            "statistic",
            criterion + 2 * fit.parameters,
        ),
        ("bic", "BIC", "Like AIC, with a higher charge.", "statistic", criterion + np.log(n) * fit.parameters),
    ][0 if has_shares else 3 :]
    note = f"Fitted by {METHODS['reml'] if fit.reml else METHODS['ml'].lower()}."
    note += " Its AIC and BIC compare only models with the same terms." * fit.reml
    columns = [rows_used(fit.design), *((Heading(*heading), value) for *heading, value in lines)]  # type: ignore[arg-type]
    return fit_measures(columns, note)

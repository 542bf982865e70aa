"""Whether a repeated-measures ANOVA can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from core import words
from core.analyses.repeated_anova.model import Tested
from core.analyses.repeated_anova.options import RepeatedOptions
from core.analyses.repeated_anova.sample import Sample
from core.arrays import Floats
from core.design.groups import Groups
from core.inference.checks.residuals import bell_shape_check, outlier_check, outliers_in, outlying
from core.inference.checks.verdict import DOUBTFUL, fault, not_checked, passed, standing, worst
from core.inference.group_tests.checks import cases_checked
from core.inference.group_tests.ranks import USE_RANKS
from core.models.repeated import RepeatedFit
from core.options.terms import term_label
from core.results.notice import ChangeOptions, Level, Notice, pack_ids, warning
from core.stats.significance.one_way import GroupMoments
from core.task import Task

_MANY, _FEWEST, _FALSE_SPREAD, _UNEVEN, _NEAR_SPHERICAL = 30, 4, 0.02, 1.5, 0.75


def _studentized(scaled: Floats, df: float) -> Floats:
    return np.sqrt(scaled**2 * (df - 1) / np.maximum(df - scaled**2, 1e-9))


@dataclass(frozen=True, eq=False)
class Checks:
    model: Tested
    options: RepeatedOptions
    seed: int

    @cached_property
    def left(self) -> Floats:
        """Subjects × occasions: what the model's means leave, with NaN where nothing was used."""
        fit, left = self.model.fit, np.full(self.model.sample.values.shape, np.nan)
        left.flat[fit.design.rows] = fit.left.ravel() if isinstance(fit, RepeatedFit) else fit.residuals(Task())
        return left

    @cached_property
    def scaled(self) -> Floats:
        """For each row used, how far it is from what its subject's others would suggest, in its occasion's SDs."""
        fit, sample = self.model.fit, self.model.sample
        if not isinstance(fit, RepeatedFit):
            return fit.scaled_residuals
        own = fit.left - fit.left.mean(axis=1, keepdims=True)
        sds = np.sqrt(np.average(own**2, axis=0, weights=sample.counts[sample.complete]))
        return (own / np.where(sds > 1e-9 * sds.max(), sds, np.inf)).ravel()

    def notices(self) -> Iterator[Notice]:
        sample = self.model.sample
        yield from self._sphericity()
        yield from [self._spread()] if sample.between else []
        yield from self._of_rows()
        if sample.covariates:
            yield not_checked("nonlinear", "Each covariate is taken to act in a straight line.")
            yield from [not_checked("unequal_slopes", "All groups are given the same slopes.")] * bool(sample.between)

    def _of_rows(self) -> Iterator[Notice]:
        sample, design = self.model.sample, self.model.fit.design
        occasions, subjects = sample.values.shape[1], np.unique(design.rows // sample.values.shape[1])
        n, ranks = sample.counts[subjects].sum(), (USE_RANKS,) * sample.has_one_factor
        if (df := n - design.width // occasions) < _FEWEST:
            yield from (not_checked(code, "There are too few subjects to check.") for code in ("non_normal", "outlier"))
            return
        cases = cases_checked(len(design.rows), design.frequencies, self.seed)
        # Of two occasions, each is the other's mirror image.
        cases = cases[cases % 2 == 1] if occasions == 2 and isinstance(self.model.fit, RepeatedFit) else cases
        scaled, rows = self.scaled[cases], design.rows[cases]
        far = outlying(apart := _studentized(scaled, df), df - 1)
        ordinary = np.delete(scaled, far if len(far) <= 3 else [])
        yield bell_shape_check(ordinary, sample.outcome, n >= _MANY, self.seed, "residuals", for_any=ranks)
        strays = outliers_in(design.on_rows(rows), apart, df - 1, ranks)
        if sample.between_terms:  # A subject who is far out throughout sways the tests between subjects.
            own = subjects[cases_checked(len(subjects), sample.counts[subjects], self.seed)]
            levels = np.nanmean(self.left[own], axis=1)
            far = outlying(_studentized(levels / (np.sqrt(np.mean(levels**2)) or 1), df), df - 1)
            rows = design.rows[np.isin(design.rows // occasions, own[far])]
            whole = outlier_check(sample.data.source, sample.data.source_rows[rows], "subjects")
            strays = worst(strays, whole) or strays
        yield strays

    def _sphericity(self) -> Iterator[Notice]:
        model, code = self.model, "not_spherical"
        parts = model.parts if isinstance(model.fit, RepeatedFit) else {}
        own = {term: each for term, each in parts.items() if len(each.error) > 1 and term[0] in model.sample.within}
        if not own:
            return
        p, epsilon, term = min(
            (np.nan_to_num(each.mauchly().p, nan=DOUBTFUL), each.greenhouse_geisser, term) for term, each in own.items()
        )
        least = min(each.huynh_feldt for each in own.values())
        level: Level = "passed" if p > DOUBTFUL and least >= _NEAR_SPHERICAL else "note"
        if level == "passed":
            text = "The differences between occasions are about equally variable."
            yield Notice(code=code, level=level, title="Sphericity", text=text, plot="subjects")
            return
        test = f"Mauchly's test, {words.p_statement(p)}; " * bool(p != DOUBTFUL)
        text = (
            f"Some differences by {term_label(term)} {'vary' if p < DOUBTFUL else 'may vary'} more from subject to "
            f"subject than others ({test}ε = {words.fixed(epsilon, 2)}). "
        )
        if model.correction == "none":
            correct = ChangeOptions("Correct for it", {"correction": "greenhouse_geisser"})
            yield warning(code, "No sphericity", f"{text}Uncorrected p-values are too small.", "subjects", (correct,))
        else:
            text += "The correction allows for that."
            yield Notice(code=code, level="note", title="Corrected for sphericity", text=text, plot="subjects")

    def _spread(self) -> Notice:
        """Levene's test, of the subjects' levels and of their scatter about those."""
        sample, data = self.model.sample, self.model.sample.data
        own = np.flatnonzero(np.count_nonzero(~np.isnan(self.left), axis=1) > 1)
        groups = Groups.of([data[name] for name in sample.between], own * self.left.shape[1], len(own), "")
        left, counts, found = self.left[own], sample.counts[own], []
        sizes = {
            "differ from each other": np.abs(np.nanmean(left, axis=1)),
            "vary over the occasions": np.nanstd(left, axis=1, ddof=1),
        }
        for what, size in sizes.items():
            moments = GroupMoments.of(size, groups.codes, counts)
            means = moments.mean_errors(True).value
            if len(means) < 2 or moments.counts.min() < _FEWEST or not means.min() > 1e-9 * means.max():
                return not_checked("unequal_variance", "The groups are too small to compare their spread.", "subjects")
            found.append((2 * moments.fisher().p, means.max() / means.min(), what, means.argmax(), means.argmin()))
        p, ratio, what, wide, narrow = min(found)
        if (level := standing(p, _FALSE_SPREAD, (ratio - 1) / (_UNEVEN - 1), 2 * DOUBTFUL)) == "passed":
            return passed("unequal_variance", "The groups' subjects scatter about equally.", "subjects")
        text = (
            f"Subjects {what} about {words.number(ratio, 2)} times as much in {groups.labels[wide]} as in "
            f"{groups.labels[narrow]}. Tests of the groups may be off, most of all if they differ in size."
        )
        advice = "“Explain repeated or grouped measurements” can give each group a spread of its own."
        return fault(level, "unequal_variance", "Uneven spread", text, "subjects", (), advice=advice)


def gap_notices(sample: Sample, options: RepeatedOptions, are_kept: bool) -> Iterator[Notice]:
    if not sample.lost:
        return
    rows = np.unique(sample.data.source_rows.reshape(sample.values.shape)[~sample.complete])
    who = f"{words.whole(sample.lost)} of {words.count(sample.counts.sum(), 'subject')}"
    if are_kept:
        text = (
            f"{who} miss{'es' * (sample.lost == 1)} some occasions. The mixed model takes these as missing at random: "
            "it holds if the reasons show in the subjects' groups and other measurements, but not if they stayed away "
            "because of what the missed one would have shown."
        )
        remedies = (ChangeOptions("Leave them out", {"dropouts": "omit"}),)
        notice = Notice(code="dropouts", level="note", title="Dropouts are kept", text=text, remedies=remedies)
    else:
        text = (
            f"{who} {'is' if sample.lost == 1 else 'are'} left out for missing some occasions. If they differ from the "
            "rest, the result may not hold for them."
        )
        can_keep = not sample.answers and (options.dropouts == "omit" or (options.by_rank and sample.has_one_factor))
        keep = ChangeOptions("Keep them, in a mixed model", {"dropouts": "mixed", "by_rank": False})
        advice = "“Explain repeated or grouped measurements” can keep them." * (not can_keep)
        notice = warning("subjects_dropped", "Subjects left out", text, "subjects", (keep,) * can_keep, advice)
    yield replace(notice, plot="subjects", packed_row_ids=pack_ids(sample.data.source.row_ids[rows]))

"""From options to the rows, the design and the family of a model."""

from dataclasses import dataclass

from scipy import special

from core import words
from core.analyses.glm.options import Glm, GlmOptions
from core.analyses.glm.sentences import is_table_of_counts
from core.data.dataset import Dataset
from core.design.design import Design
from core.design.model_rows import design_of, model_rows
from core.design.rows import Rows
from core.design.variable import Variable
from core.errors import UserError
from core.models.families import MULTINOMIAL, proposed
from core.models.glm import fit_glm
from core.options.terms import distinct
from core.task import Task

# Less would widen an interval by under a twentieth.
_LEAST_DISPERSION = 1.1


@dataclass(frozen=True, eq=False)
class GlmSetup:
    # As in force, with the family decided.
    options: GlmOptions
    rows: Rows
    design: Design
    # Why the family was proposed, to follow the model's name. Empty if the user chose it.
    reason: str
    chose_family: bool

    @classmethod
    def of(cls, options: GlmOptions, data: Dataset) -> "GlmSetup":
        chose_family, reason = options.family is not None, ""
        options = options.changed(family=options.assumed_family).in_force()
        outcome, terms = options.outcome or "", distinct(options.terms)
        if options.trials and options.failures:
            raise UserError("Trials are successes and failures together, so only one is needed. Empty the other.")
        if options.failures == outcome:
            raise UserError(f"{words.quoted(outcome)} is both the outcome and the failures. Choose another column.")
        sizes = [*filter(None, [options.out_of, options.exposure])]
        if len(sizes) > 1:
            raise UserError(
                "Trials are for successes and an exposure is for counts, so only one can apply. Empty the other."
            )
        rows = model_rows(
            data, outcome, terms, options.weights, [*sizes, *filter(None, [options.clusters, options.order_by])]
        )
        if options.failures and not data[outcome].levels:
            # A table of cases and controls often has cells with neither.
            empty = (data[outcome].values[rows.used] == 0) & (data[options.failures].values[rows.used] == 0)
            rows = rows.without(data, empty, "for having neither successes nor failures")
        if options.family is None:
            family, why = proposed(Variable.of(data[outcome], rows.used), bool(options.out_of), bool(options.exposure))
            if options.event is not None and family == MULTINOMIAL:
                family, why = "binomial", "has one category chosen as the event"
            # The inverse link is R's for a gamma, but the log is the one that reads in percentages.
            link = options.link or ("log" if family == "gamma" else None)
            options, reason = (
                options.changed(family=family, link=link).in_force(),
                f", chosen because {words.quoted(outcome)} {why}",
            )
            if sizes and not (options.out_of or options.exposure):
                raise UserError(
                    f"An exposure needs an outcome that is a count, but {words.quoted(outcome)} "
                    f"{why}. Empty “Exposure”."
                )
        return cls(options, rows, design_of(data, rows.used, options), reason, chose_family)

    @property
    def may_widen(self) -> bool:
        """Weights of its own may count cases, which Pearson's dispersion would mistake for spread."""
        options = self.options
        counted = options.family == "poisson" or (options.family == "binomial" and bool(options.out_of))
        return counted and not (
            self.chose_family or options.firth or options.weights or options.serial or self.design.sample
        )

    def fit(self, task: Task) -> Glm:
        """Unless the user chose the family, counts that clearly spread too much get wider intervals."""
        fit = fit_glm(self.design, self.options, task)
        # In a table of counts the misfit is the finding: it says that the categories go together.
        if not (self.may_widen and fit.converged and fit.df) or (not fit.of_chances and is_table_of_counts(fit)):
            return fit
        if fit.of_chances and fit.model.seen.weights.max() <= 1:
            return fit
        chi_square = fit.rows.chi_square
        is_wide = chi_square > _LEAST_DISPERSION * fit.df and special.chdtrc(fit.df, chi_square) < 0.05
        return fit.as_quasi(task.part(1, 1)) if is_wide else fit

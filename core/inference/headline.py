"""
The answer of any model that has equations: one headline, the plot that shows it, and what follows. An interaction
leads; or else the column of interest, or the clearest.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Protocol

import msgspec
import numpy as np

from core import words
from core.design.variable import Variable
from core.inference.effects.comparisons import Effect, effect_of
from core.inference.effects.interactions import Interaction
from core.inference.effects.plots import View
from core.inference.effects.sentences import Effects, if_no_terms, overall, setting
from core.inference.effects.shape import Shape, bend_tables, shapes_of
from core.inference.means.report import MeansReport
from core.models.base import Model
from core.options.terms import Term, term_key, term_label
from core.results.findings import MOST_HEADLINE_WORDS, MOST_WORDS, Findings, PlotOffer
from core.results.table import Table

_MOST_TOLD, _MOST_NAMED, _MOST_HELD, _LONGEST_NAME = 6, 3, 4, 4
_MOST_TOGETHER = 200
# Left for what a project adds, such as a sentence on its filter.
_SPARE_WORDS = 10


class Asking(Protocol):
    @property
    def confidence(self) -> float: ...
    @property
    def of_interest(self) -> str | None: ...


@dataclass(frozen=True, eq=False)
class Answer:
    sentences: Sequence[str]
    detail: Sequence[str] = ()
    # What the headline tells; None if the plot of the means shows it.
    view: View | None = None
    advice: tuple[str, ...] = ()
    tables: Sequence[Table] = ()
    # The term that the headline tells of, if that is not all that the view shows.
    term: Term = ()

    def leading(self, rest: Findings) -> Findings:
        """Before the rest. Sentences for which there is no room go one click down."""
        (headline, *more), advice = (*self.sentences, *rest.sentences), (*self.advice, *rest.advice)
        told = {"sentences": [headline], "context": []}
        later: list[str] = []
        room = MOST_WORDS - _SPARE_WORDS - len(" ".join([headline, *advice]).split())
        for part, sentences in (("context", rest.context), ("sentences", more)):
            for sentence in sentences:
                fits = len(sentence.split()) <= room
                room -= len(sentence.split()) * fits
                (told[part] if fits else later).append(sentence)
        parts = {part: tuple(sentences) for part, sentences in told.items()}
        detail, tables = (*later, *self.detail, *rest.detail), (*rest.tables, *self.tables)
        told_of = {each.name for each in (self.view.variable, *self.view.by)} if self.view else set()
        tests = [key for table in tables if table.key == "anova" for key in table.row_keys]
        own = [term_key(term) for term in permutations(self.term or told_of) if len(told_of) < 4]
        own += [self.view.variable.name] if self.view else tests * (len({*tests} - {"Residuals"}) == 1)
        cited = next((("anova", key) for key in own if key in tests), None)
        return msgspec.structs.replace(rest, **parts, advice=advice, detail=detail, tables=tables, cited=cited)

    def plots(self, effects: Iterable[PlotOffer], means: MeansReport) -> tuple[PlotOffer, ...]:
        return (*effects, *means.plots) if self.view else (*means.plots, *effects)


def answer_of(
    fit: Model,
    options: Asking,
    tables: Sequence[Table],
    means: MeansReport | None = None,
    without_terms: Sequence[str] = (),
) -> Answer:
    """Its p-values are those of the tests of terms among `tables`. `without_terms` tells a model with none."""
    if not fit.converged:
        return Answer(["The fit did not settle, so there are no estimates to report."])
    if not fit.predictors:
        own = fit.equations[0]
        told = without_terms or [overall(own.scale, own.coefficients.each, options.confidence, fit.design)]
        return Answer(told, advice=if_no_terms(fit))
    tests = next((table.as_json() for table in tables if table.key == "anova"), {})
    # Tests in order do not allow for the later terms, as a headline says that it does.
    in_order = getattr(options, "ss", 2) == 1 and len(fit.equations) == 1
    tested = {term: tests.get(term_key(term), {}).get("p") for term in fit.design.terms}
    return _Answering(fit, options.confidence, tested, in_order, means or MeansReport()).answer(options.of_interest)


@dataclass(frozen=True, eq=False)
class _Answering(Effects):
    tested: dict[Term, float | str | None]
    in_order: bool
    means: MeansReport

    @cached_property
    def p(self) -> dict[Term, float]:
        """A lone coefficient's is its own, so that it agrees with the interval that is told."""
        design, equation, found = self.fit.design, self.equation, {}
        each = equation.coefficients.each.p
        for term, columns in design.term_columns.items():
            if term in equation.left_out_terms:
                continue
            found[term] = np.nan if (p := self.tested[term]) is None else float(p)
            if len(self.fit.equations) == 1 and self.fit.has_wald_intervals and not design.containing(term):
                own, columns = np.nan, columns[equation.coefficients.kept[columns]]
                if len(columns) == 1:
                    own = each[columns[0]]
                elif self.in_order or p is None:
                    own = equation.joint_test(np.eye(design.width)[columns])[2]
                found[term] = found[term] if np.isnan(own) else float(own)
        return found

    def _is_clear(self, term: Term) -> bool:
        return self.p.get(term, np.nan) < 1 - self.confidence

    def _test(self, term: Term, name: str = "") -> str:
        return "" if np.isnan(p := self.p.get(term, np.nan)) else f" ({name}{words.p_statement(p)})"

    def _rank(self, term: Term) -> tuple[float, float]:
        z = np.abs(self.equation.coefficients.each.statistic[self.fit.design.term_columns[term]])
        return np.nan_to_num(self.p[term], nan=1), -np.nan_to_num(z).max()

    @cached_property
    def _terms_of(self) -> dict[Variable, list[Term]]:
        """The clearest column comes first, and its clearest term."""
        found: dict[Variable, list[Term]] = {}
        for term in sorted(self.p, key=self._rank):
            for name in dict.fromkeys(term):
                found.setdefault(self.fit.design.variables[name], []).append(term)
        return found

    @cached_property
    def _shapes(self) -> dict[Variable, Shape]:
        return shapes_of(self.fit)

    def _shape(self, variable: Variable) -> list[str]:
        """Clauses on a spline, the fullest first. None if it is no spline, or has no test."""
        if not (shape := self._shapes.get(variable)) or np.isnan(p := shape.bend[3]):
            return []
        noun, test = variable.column.noun, f"(bend {words.p_statement(p)})"
        if p >= 1 - self.confidence:
            return [f"{self.subject} shows no clear bend in {noun} {test}"]
        claim = f"{self.subject} follows a curve in {noun} {test}"
        return [*[f"{claim}: it {shape.course}"] * bool(shape.course), claim]

    def sentence(self, variable: Variable, shaped: bool = True) -> str:
        if self.fit.design.partners(variable.name) or not (shape := self._shape(variable)):
            return super().sentence(variable)
        return f"{words.capitalised(shape[0])}. " * shaped + super().sentence(variable, shaped=False)

    def answer(self, of_interest: str | None) -> Answer:
        design, means = self.fit.design, self.means
        crossed = sorted((term for term in self.p if len(set(term)) > 1), key=self._rank)
        real = [term for term in crossed if self._is_clear(term)]
        real = [term for term in real if not any(other in real for other in design.containing(term))]
        compared = means.by[0] if means.by and not crossed else None
        asked = next((each for each in self._terms_of if each.name == (of_interest or compared)), None)
        own = [
            term for term in real or sorted(crossed, key=lambda term: len(set(term))) if not asked or asked.name in term
        ]
        own = own or [term for term in crossed if asked and asked.name in term]
        lead, alone = asked or next(iter(self._terms_of)), False
        if own:
            term = own[0]
            interaction = Interaction.of(
                self, term, of_interest or next(iter(means.by[:-1]), None), self._is_clear(term)
            )
            others = [other for other in real if other != term]
            sentences = [self._of_interaction(interaction, term, others)]
            told, view = [interaction.along, *interaction.by], interaction.view
            by_means = means.by == tuple(each.name for each in told)
            if interaction.is_clear and self.has_sizes and self.equation.scale.ratio:
                sentences.append(self.sentence(interaction.along))  # A ratio of ratios needs its two sides.
            elif not interaction.is_clear:
                plain = [
                    each for each in self._terms_of if each in told and not any(each.name in other for other in real)
                ]
                sentences += [self._of_column(each) for each in plain if each is asked or not asked]
                # An interaction in doubt does not answer a question about one column.
                both = f"{self._of_interaction(interaction, term, others, sized=False)} {sentences[-1]}"
                if asked in plain:
                    alone = len(both.split()) > MOST_HEADLINE_WORDS
                    sentences = sentences[::-1] if alone else [both]
                    sentences += [self._of_column(each) for each in plain if each is not asked]
        else:
            others, told, view, by_means = real, [lead], View(lead), means.by == (lead.name,)
            sentences = [self._of_column(lead, chosen=not asked and len(self._terms_of) > 1)]
            sentences += [self.sentence(lead, shaped=False)] * self._is_bent(lead)
        if others:
            named = words.listing(
                [term_label(term, design.bases) + self._test(term) for term in others], most=_MOST_NAMED
            )
            sentences.append(f"The data also show the interaction{'s' * (len(others) > 1)} {named}.")

        hides = any(set(means.by) & set(term) and not set(term) <= set(means.by) for term in real)
        said = 0 if hides else 1 if by_means and not own else len(means.sentences)
        sentences += means.sentences[:said]
        rest = [each for each in self._terms_of if each not in told]
        shown = [] if of_interest or len(rest) > 2 or crossed or means.by else rest
        sentences += [self.sentence(each) for each in self.fit.predictors if each in shown]
        sentences += self._gist(rest) if not (shown or of_interest) else []
        clearest = list(dict.fromkeys([*told, *rest]))[:_MOST_TOLD]
        if not own and (self._is_bent(lead) or not ((lead.is_category and len(lead.codes) > 2) or self.has_amounts)):
            clearest.remove(lead)
        detail = [sentence for sentence in map(self.sentence, clearest) if sentence not in sentences]
        if (untold := len(self._terms_of) - _MOST_TOLD) > 0:
            detail.append(f"Of the columns, the {words.whole(untold)} least clear are only under Coefficients.")
        detail += [*means.sentences[said:], *self._held_typical()]
        shown_by, tables = None if by_means and means.plots else view, bend_tables([*self._shapes.values()])
        return Answer(
            [*filter(None, sentences)], [*filter(None, detail)], shown_by, tables=tables, term=(lead.name,) * alone
        )

    def _is_bent(self, variable: Variable) -> bool:
        return variable in self._shapes and self._shapes[variable].bend[3] < 1 - self.confidence

    def _openings(self, told: Sequence[Variable]) -> list[str]:
        """ "allowing for age and sex, ", and a shorter way to say it."""
        others = [each for each in self.fit.predictors if each not in told]
        if not others:
            return [""]
        partners = [each for each in others if each.name in self.fit.design.partners(told[0].name)] * (len(told) == 1)
        rest = [each.column.noun for each in others if each not in partners]
        over = [f"averaged over {words.listing([each.column.noun for each in partners], most=2)}"] * bool(partners)
        named = (words.listing(rest) if len(rest) <= _MOST_HELD else f"the {len(rest)} other predictors", "the rest")
        return [f"{' and '.join([*over, *[f'allowing for {each}'] * bool(rest)])}, " for each in named]

    def _of_interaction(self, interaction: Interaction, term: Term, others: list[Term], sized: bool = True) -> str:
        each_too = not any(interaction.along.name in other for other in others)
        claim = "the data leave open whether " * (not interaction.is_clear and not np.isnan(self.p[term]))
        claim = "in the fitted model, " if np.isnan(self.p[term]) else claim
        claim += interaction.claim + self._test(term, "interaction ")
        openings = self._openings([interaction.along, *interaction.by])
        sizes = (sized and interaction.sizes(each_too)) or [""]
        wordings = [f"{opening}{claim}{size}." for size in sizes for opening in openings]
        wordings += [f"{claim}{size}." for size in (sizes[-1], "")]
        return self._first_to_fit(map(words.capitalised, wordings))

    def _of_column(self, variable: Variable, chosen: bool = False) -> str:
        """Averaged over any partners. It is `chosen` if it leads only for being the clearest."""
        effect, noun = effect_of(self.equation, variable, 4, averaged=True), variable.column.noun
        term: Term = (variable.name,)
        if unknown := self.without_size(effect):
            return self._first_to_fit([*self._despite_separation(variable), unknown])
        curved = self.fit.design.is_curved(variable.name)
        is_clear = self._is_clear(self._terms_of[variable][0])
        if self._is_bent(variable):
            bodies = self._shape(variable)
        elif (shape := self._shape(variable)) and self.has_sizes:
            bodies = [f"{shape[0]}: {self.changes(effect, again=True)}", self.changes(effect)]
        elif curved and self.has_sizes:
            is_bent = any(self._is_clear(own) for own in self._terms_of[variable] if len(own) > 1 == len(set(own)))
            claim = f"{self.subject} follows a curve in {noun}" if is_bent else f"with a curve fitted in {noun}"
            bodies = [
                f"{claim}{':' if is_bent else ','} {self.changes(effect, again=is_bent)}",
                f"{self.changes(effect)}",
            ]
        elif effect.total == 1 and self.has_sizes:
            body = self.changes(effect, named=True)
            body += "; the data leave the direction open" * bool(effect.differences.p[0] >= 1 - self.confidence)
            bodies = [*(f"{body}. {each}" for each in self._from_to(variable)), body]
        else:
            term = self._terms_of[variable][0] if curved else term
            is_open = self.p.get(term, np.nan) >= 1 - self.confidence
            claim = f"{'the data leave open whether ' * is_open}{self.subject} differs with {noun}{self._test(term)}"
            if not self.has_sizes:
                sizes = (self.amounts(variable, variable.span(curved), {}, full, again=True) for full in (True, False))
                bodies = [*(f"{claim}: {size}" for size in sizes if size and not is_open), claim]
            elif self.means.by == term and self.means.clearest:
                bodies = [f"{claim}. The clearest gap: {self.means.clearest}", claim]
            else:
                bodies = [*[f"{claim}. {self._widest_gap(effect)}"] * (not is_open), claim]
        openings = self._openings([variable])
        if openings == [""] and self.is_of_average and (is_clear or (effect.total == 1 and self.has_sizes)):
            openings = ["on average, "]
        count = words.count(len(self._terms_of), "column")
        firsts = [f"Of the {count}, {noun} has the clearest effect. "]
        chosen = chosen and not np.isnan([*self.p.values()]).all()  # A perfect fit has no tests to choose by.
        if chosen and not is_clear:
            firsts = [
                "Neither column has a clear effect. "
                if len(self._terms_of) == 2
                else f"None of the {count} has a clear effect. "
            ]
            if (p := self._p_together()) < 1 - self.confidence:
                firsts = [f"The {count} matter together ({words.p_statement(p)}), but none clearly on its own. "]
        return self._first_to_fit(
            f"{first}{words.capitalised(opening + body)}."
            for first in (*firsts * chosen, "")
            for body in bodies[: len(bodies) - (bool(first) and effect.total > 1 and len(bodies) > 1)]
            for opening in openings
        )

    def _despite_separation(self, variable: Variable) -> list[str]:
        """A reference level with no events leaves every coefficient infinite, but the test and other gaps stand."""
        term = (variable.name,)
        if self.equation.coefficients.separation is None or np.isnan(self.p.get(term, np.nan)):
            return []
        claim = "the data leave open whether " * (not self._is_clear(term))
        claim += f"{self.subject} differs with {variable.column.noun}{self._test(term)}"
        claim = words.capitalised(self._openings([variable])[-1] + claim)
        if self.means.by == term and self.means.clearest:
            return [f"{claim}. The clearest gap that has an estimate: {self.means.clearest}."]
        what = "some of the gaps" if variable.is_category and len(variable.codes) > 2 else "the size of the effect"
        return [f"{claim}. The data set no limit to {what}."]

    def _p_together(self) -> float:
        design, equation = self.fit.design, self.equation
        columns = np.concatenate([design.term_columns[term] for term in self.p])
        columns = columns[equation.coefficients.kept[columns]]
        can_tell = len(self.fit.equations) == 1 and self.fit.has_wald_intervals and 0 < len(columns) <= _MOST_TOGETHER
        return equation.joint_test(np.eye(design.width)[columns])[2] if can_tell else np.nan

    def _from_to(self, variable: Variable) -> list[str]:
        """What the plot shows of a ratio: the predictions at either end."""
        values = variable.span()
        if not self.has_amounts or len(values) != 2:
            return []
        found = self.predicted(variable, values, {})
        line = self.telling_line(found.value[:, 0])
        scale, is_step = self.fit.scales[line], variable.is_category or variable.is_binary
        start, end = (
            self.amount(found, line, i) + f" at {variable.column.spoken(value)}" * (not is_step)
            for i, value in enumerate(values)
        )
        subject = f"the {scale.average}" + f" {scale.noun}" * (self.fit.outcome_kind in ("ordered", "time"))
        told = f"{subject} is {end} against {start}" if is_step else f"{subject} goes from {start} to {end}"
        unit = self.fit.typical_unit or "row" * (len(self.fit.predictors) > 1)
        where = f"for a typical {unit}, " * bool(unit)
        # The commonest level may be far from typical in its outcome.
        if held := {
            each.name: each.typical for each in self.fit.predictors if each.is_category and each is not variable
        }:
            is_all = len(held) == len(self.fit.predictors) - 1 and not self.fit.typical_unit
            where = f"{where.removesuffix(', ') * (not is_all)} {setting(self.fit, held)}, ".lstrip()
        return [words.capitalised(where + told)] * bool(np.isfinite(found.value[line]).all())

    def _widest_gap(self, effect: Effect) -> str:
        """Among those that are clear, if any is."""
        found, column = effect.differences, effect.variable.column
        i = int(np.lexsort((np.nan_to_num(np.abs(found.value), nan=-1), found.p < 1 - self.confidence))[-1])
        low, high = found.interval(self.confidence)
        size, interval = self.sized(found.value[i], low[i], high[i], named=True)
        start, end = column.spoken(effect.comparisons[i].start), column.spoken(effect.comparisons[i].end)
        # The claim before it is of the chance, which is not what a ratio of odds multiplies.
        is_of_odds = bool(self.equation.scale.times_subject) and self.fit.outcome_kind in ("yes_no", "ordered")
        size = "the odds are " * is_of_odds + size
        return f"Against {start}, the widest gap is for {end}: {size} ({interval}, unadjusted)"

    def _first_to_fit(self, wordings: Iterable[str]) -> str:
        """Failing all, with long names, such as the questions of a survey, cut to their first words."""
        wordings = list(wordings)
        names = [self.equation.outcome.column.noun, self.equation.scale.noun]
        names += [name for each in self.fit.predictors for name in (each.column.noun, *each.column.levels[:100])]
        long = sorted((name for name in names if len(name.split()) > _LONGEST_NAME + 1), key=len, reverse=True)
        for wording in wordings[:]:
            for name in long:
                wording = wording.replace(name, f"“{' '.join(name.split()[:_LONGEST_NAME])}…”")
            wordings.append(wording)
        cut = f"{' '.join(wordings[-1].split()[:MOST_HEADLINE_WORDS])}…"
        return next((each for each in wordings if len(each.split()) <= MOST_HEADLINE_WORDS), cut)

    def _gist(self, variables: Sequence[Variable]) -> list[str]:
        """The direction alone of each further column, the clearest first."""
        clear: dict[str, list[str]] = {}
        unclear = []
        for variable in variables:
            terms, noun = self._terms_of[variable], variable.column.noun
            if not self._is_clear(terms[0]):
                unclear += [noun] * (not np.isnan(self.p[terms[0]]))
                continue
            columns = self.fit.design.term_columns[terms[0]]
            slope = self.equation.coefficients.each.value[columns[0]]
            verb = "differs with"
            if self.has_sizes and terms == [(variable.name,)] and len(columns) == 1 and np.isfinite(slope):
                verb = "rises with" if slope > 0 else "falls with"
                if variable.is_category or variable.is_binary:
                    effect = effect_of(self.equation, variable, 1)
                    verb = f"is {'higher' if effect.differences.value[0] > 0 else 'lower'} where"
                    noun += f" is {variable.column.spoken(effect.comparisons[0].end)}"
            clear.setdefault(verb, []).append(noun)
        clauses = [f"{verb} {words.listing(names, most=_MOST_NAMED)}" for verb, names in clear.items()]
        rest, subject = words.listing(unclear, "or", _MOST_HELD), "it" if clear else self.subject
        return [
            f"With the others held equal, {self.subject} {words.listing(clauses)}." * bool(clear),
            f"The data leave open whether {subject} differs with {rest}." * bool(unclear),
        ]

    def _held_typical(self) -> list[str]:
        predictors, held = self.fit.predictors, "numbers at their average and categories at their commonest level"
        if len(predictors) <= _MOST_HELD:
            held = words.listing([f"{each.column.noun} {each.spoken_typical}" for each in predictors])
        return [f"Columns that a sentence does not name are held at typical values: {held}."] * (
            self.has_amounts and len(predictors) > 1
        )

"""ANOVA and ANCOVA: the linear model, told as a comparison of groups."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import msgspec

from core import words
from core.analyses import linear
from core.analyses.linear.methods import methods
from core.analyses.linear.options import LinearOptions
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.data.column import Kind
from core.data.dataset import Dataset
from core.errors import Incomplete
from core.inference.headline import Answer
from core.inference.means.shares import told_share
from core.options.fields import PREDICTORS
from core.options.model_fields import TermsField
from core.options.terms import Terms, columns_in
from core.results.table import Table

_MOST_TERMS_TOLD = 3
_FIRST_TABLES = ("predictions", "anova", "means", "comparisons", "contrasts", "simple_effects", "slopes")


class AnovaOptions(LinearOptions, frozen=True, kw_only=True):
    terms: Annotated[
        Terms,
        TermsField(
            "Groups and covariates", "The categories that form the groups, and any numbers to allow for.", PREDICTORS
        ),
    ] = ()

    @property
    def always_compares(self) -> bool:
        return True


def run(options: AnovaOptions, context: Context) -> Result:
    if not options.grouping(context.data):
        raise Incomplete(
            f"Put a column of categories in “Groups and covariates”. If {words.quoted(options.terms[0][0])} "
            "holds codes for the groups, right-click its heading in the table and treat it as categories."
        )
    result = linear.run(options, context)
    findings = result.findings
    place = {key: i for i, key in enumerate(_FIRST_TABLES)}
    tables = tuple(
        msgspec.structs.replace(table, unfolded=table.key in (*place, "model_comparison"))
        for table in sorted(findings.tables, key=lambda table: place.get(table.key, len(place)))
    )
    answer = Answer(findings.sentences, advice=tuple(_other_groupings(options, context.data)))
    shares = tuple(_shares(findings.table("anova"), options))
    return replace(result, findings=answer.leading(msgspec.structs.replace(findings, sentences=shares, tables=tables)))


def _other_groupings(options: AnovaOptions, data: Dataset) -> list[str]:
    told = (*options.grouping(data), options.within)
    others = [name for name in columns_in(options.terms) if data[name].kind is Kind.CATEGORY and name not in told]
    return ["For another category's means, tick it in “Means by”."] if others and not options.means else []


def _shares(anova: Table, options: AnovaOptions) -> list[str]:
    if "partial_eta2" not in [heading.key for heading in anova.headings]:
        return []
    lines = dict(zip(anova.row_keys, anova.row_labels, strict=True))
    p = {row: float(value) for row, cells in anova.as_json().items() if (value := cells["p"]) is not None}
    clauses = [
        f"{lines[row]} accounts for {told_share(anova, row, options.confidence, words.p_statement(p[row]))}"
        for row in sorted(p, key=p.__getitem__)[:_MOST_TERMS_TOLD]
    ]
    whole = "variation" if len(lines) == 2 else "variation that the other terms leave"
    return [f"Of the {whole}, {words.listing(clauses)}."] if clauses else []


ANALYSIS = Analysis(
    key="anova",
    question="Compare groups, allowing for other columns",
    method="ANOVA, ANCOVA",
    other_names="two-way ANOVA, factorial, analysis of variance, analysis of covariance, adjusted means, contrasts",
    family="Compare groups",
    place=25,
    options=AnovaOptions,
    run=run,
    title=lambda options: linear.title(options) if options.outcome else "ANOVA",
    script=linear.ANALYSIS.script,
    methods=partial(methods, model="An analysis of variance"),
    weights=("frequency", "sampling"),
    sample={"outcome": "y", "terms": ["group", "arm", "x", ["group", "arm"]], "within": "arm", "marks": "letters"},
)

"""Whether the answers to one question, asked twice of the same cases, have shifted."""

import numpy as np
from scipy import special

from core import words
from core.analyses.crosstab.counts import Counts
from core.analyses.crosstab.options import CrosstabOptions
from core.arrays import Floats
from core.inference.group_tests import wording
from core.inference.group_tests.effects import effect_table
from core.inference.group_tests.merging import least_merger
from core.inference.group_tests.tally import expected_count_check, tests_table
from core.results.findings import Findings
from core.results.gap import Gap
from core.results.notice import Notice
from core.stats.significance import chi_square
from core.stats.significance import proportions as shares
from core.stats.significance.chi_square import ChiSquare


def change(counts: Counts, options: CrosstabOptions) -> Findings:
    observed, names, total, confidence = counts.observed, counts.column_names, counts.total, options.confidence
    before, after, stayed = observed.sum(axis=1), observed.sum(axis=0), np.diag(observed)
    # Each level against all the others together.
    tables = np.array([[total - before - after + stayed, after - stayed], [before - stayed, stayed]]).transpose(2, 0, 1)
    told = 1 if len(names) == 2 else int(np.argmax(np.abs(after - before)))
    differences = [shares.paired_difference(table, confidence) for table in tables]
    moved, test = int(total - stayed.sum()), chi_square.symmetry(observed)
    tests: list[tuple[str, str, ChiSquare | float]]
    if len(names) == 2:
        fewer = min(observed[0, 1], observed[1, 0])
        name, p = "McNemar's exact test", min(2 * special.betainc(moved - fewer, fewer + 1, 0.5), 1) if moved else 1
        corrected = chi_square.symmetry(observed, corrected=True)
        tests = [
            ("mcnemar_exact", name, p),
            ("mcnemar", "McNemar's chi-square", test),
            ("mcnemar_corrected", "With continuity correction", corrected),
        ]
        effects = [
            ("difference", f"Change in the share of {names[1]}", differences[1]),
            ("odds_ratio", "Odds ratio for pairs", shares.paired_odds_ratio(observed, confidence)),
        ]
        note = f"The odds ratio is the number of changes to {names[1]} for each change to {names[0]}."
        text = "The exact test holds however few cases changed."
        check = Notice(code="small_expected_counts", level="passed", title="Holds for any number of cases", text=text)
    else:
        name, p = f"McNemar-Bowker {wording.chi_square(test.statistic, test.df)}", test.p
        tests = [("mcnemar", "McNemar-Bowker", test)]
        effects = [
            (f"difference|{level}", f"Change in the share of {level}", difference)
            for level, difference in zip(names, differences, strict=True)
        ]
        note = "Each interval is for that level alone, without allowing for the others."
        check = _enough_changes(counts, options)
    gap, share_of = Gap.of_shares(differences[told], confidence), f"the share that is {names[told]}"
    sentence = (
        f"{words.capitalised(share_of) if len(names) == 2 else f'The largest shift is in {share_of}, which'} goes from "
        f"{words.percent(before[told] / total, 3)} in {counts.down.noun} to {words.percent(after[told] / total, 3)} "
        f"in {counts.across.noun}: {gap.size} ({gap.interval})."
    )
    return Findings(
        sentences=wording.answer(sentence, gap.caution(p)),
        context=(
            f"Of {words.whole(total)} cases, {words.whole(moved)} changed.",
            wording.how_surprising("changes were equally likely in each direction", p, name),
        ),
        notices=(check,),
        tables=(tests_table(tests), effect_table(effects, confidence, note)),
    )


def _expected_changes(observed: Floats) -> Floats:
    either_way = (observed + observed.T)[np.triu_indices(len(observed), 1)]
    return np.repeat(either_way[either_way > 0] / 2, 2) if either_way.any() else np.zeros(2)


def _enough_changes(counts: Counts, options: CrosstabOptions) -> Notice:
    observed, both = counts.observed, {"rows": counts.down, "columns": counts.across}

    def enough(to: Floats) -> bool:
        """Two levels get the exact test."""
        return len(to) == 2 or not chi_square.is_sparse(_expected_changes(to @ observed @ to.T))

    merger = least_merger(counts.column_names, observed.sum(axis=0) + observed.sum(axis=1), enough)
    remedies = merger.remedy(counts.cases.shown.data, both, event=merger.level(options.event)) if merger else ()
    return expected_count_check(
        _expected_changes(observed), "Merge rare levels, if that makes sense.", "mosaic", remedies
    )

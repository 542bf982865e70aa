"""What every result's words and intervals must hold to."""

from core.results.findings import MOST_HEADLINE_WORDS, MOST_WORDS


def assert_answers_first(findings):
    assert 0 < len(findings.headline.split()) <= MOST_HEADLINE_WORDS, findings.headline
    assert len(findings.summary.split()) < MOST_WORDS, findings.summary
    for table in findings.tables:
        keys = [heading.key for heading in table.headings]
        if {"estimate", "ci_low", "ci_high"} <= set(keys):
            for row, cells in table.as_json().items():
                ends = [cells[key] for key in ("ci_low", "estimate", "ci_high") if isinstance(cells[key], float)]
                assert ends == sorted(ends), (table.key, row)

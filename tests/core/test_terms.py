"""Adding and removing many terms at once gives what doing each in turn would."""

from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from core.options.terms import distinct, with_columns, with_term, without_term, without_terms

NAMES = st.sampled_from("abcde")
TERMS = st.lists(st.lists(NAMES, min_size=1, max_size=3).map(tuple), max_size=6).map(tuple).map(distinct)


@given(TERMS, st.lists(NAMES))
def test_adding_columns(terms, names):
    assert with_columns(terms, names) == reduce(with_term, [(name,) for name in names], terms)


@given(TERMS, TERMS)
def test_removing_terms(terms, gone):
    assert without_terms(terms, gone) == reduce(without_term, gone, terms)

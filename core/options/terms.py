"""
A term is a tuple of column names: one is a main effect, several their interaction, and a repeat is a power. A number
may have a basis, a log or a spline, which then stands for it in every term.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import chain, combinations
from typing import Literal

from core.errors import UserError

Term = tuple[str, ...]
Terms = tuple[Term, ...]
# A column and its power. As in R, `age` and `age²` count as different factors.
Factor = tuple[str, int]
# By column: "log", or the degrees of freedom of a natural spline.
Bases = dict[str, int | Literal["log"]]

MOST_INTERACTING, USUAL_SPLINE_DF, MOST_SPLINE_DF = 6, 4, 30
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def factors_of(term: Term) -> tuple[Factor, ...]:
    return tuple(Counter(term).items())


def columns_in(terms: Terms) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(terms)))


def same_term(one: Term, other: Term) -> bool:
    return sorted(one) == sorted(other)


def has_term(terms: Terms, term: Term) -> bool:
    return any(same_term(term, own) for own in terms)


def distinct(terms: Terms) -> Terms:
    first_spellings: dict[Term, Term] = {}
    for term in terms:
        first_spellings.setdefault(tuple(sorted(term)), term)
    return tuple(first_spellings.values())


def power_label(name: str, power: int) -> str:
    return name + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "")


def power_key(name: str, power: int) -> str:
    return f"{name}^{power}" if power > 1 else name


def basis_label(name: str, basis: object) -> str:
    return f"{'log' if basis == 'log' else 'spline'}({name})" if basis else name


def term_label(term: Term, bases: Mapping[str, object] | None = None) -> str:
    term = tuple(basis_label(name, bases.get(name)) for name in term) if bases else term
    if len(term) == 1:  # There may be thousands to label after each edit.
        return term[0]
    return " × ".join(power_label(*factor) for factor in factors_of(term))


def term_key(term: Term) -> str:
    return ":".join(power_key(*factor) for factor in factors_of(term))


def term_rows(terms: Iterable[Term], bases: Mapping[str, object] | None = None) -> list[tuple[str, str]]:
    """As a table of terms names its lines."""
    return [(term_key(term), term_label(term, bases)) for term in terms]


def with_term(terms: Terms, term: Term) -> Terms:
    """Adds the term after the simpler terms it is made of, which are added too, since it means little without them."""
    if (count := len(set(term))) > MOST_INTERACTING:
        raise UserError(
            f"An interaction can combine at most {MOST_INTERACTING} columns. These {count} would bring "
            f"{2**count - 1:.6g} terms into the model. Select fewer."
        )
    parts = (part for size in range(1, len(term) + 1) for part in combinations(term, size))
    for part in distinct(tuple(parts)):
        if not has_term(terms, part):
            larger = (i for i, own in enumerate(terms) if Counter(part) < Counter(own))
            place = next(larger, len(terms))
            terms = (*terms[:place], part, *terms[place:])
    return terms


def with_columns(terms: Terms, names: Iterable[str]) -> Terms:
    """As `with_term` for each, but quick for thousands."""
    wanted, built_on = dict.fromkeys((name,) for name in names), set(columns_in(tuple(t for t in terms if len(t) > 1)))
    terms = reduce(with_term, (term for term in wanted if term[0] in built_on), terms)
    return tuple(dict.fromkeys([*terms, *wanted]))


def without_powers(terms: Terms, name: str) -> Terms:
    return tuple(term for term in terms if term.count(name) < 2)


def without_terms(terms: Terms, gone: Sequence[Term]) -> Terms:
    """As `without_term` for each, but quick for thousands of columns."""
    columns = {term[0] for term in gone if len(term) == 1}
    rest = tuple(term for term in terms if columns.isdisjoint(term))
    return reduce(without_term, (term for term in gone if len(term) > 1), rest)


def without_term(terms: Terms, term: Term) -> Terms:
    """Removes the term and the larger ones built on it."""
    return tuple(own for own in terms if not Counter(term) <= Counter(own))

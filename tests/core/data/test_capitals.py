import pytest

from core.data.readers import read_pasted


def read(cells):
    return read_pasted("answer,x\n" + "".join(f"{cell},{row}\n" for row, cell in enumerate(cells.split(","))))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Yes,yes,YES,Yes,No,NO,No", "Yes,Yes,Yes,Yes,No,No,No"),
        ("Male,Male.,\uff2d\uff41\uff4c\uff45,Male,Female", "Male,Male,Male,Male,Female"),
        ("M,m,M,f,F,F", "M,M,M,F,F,F"),
        ("Patch only,patch only,Patch Only,Patch only,Both", "Patch only,Patch only,Patch only,Patch only,Both"),
        ("Drug,placebo,Placebo,Placebo", "Drug,Placebo,Placebo,Placebo"),
    ],
)
def test_words_in_other_capitals_give_the_clean_column(typed, meant):
    messy, clean = read(typed), read(meant)
    assert messy["answer"].levels == clean["answer"].levels
    assert messy["answer"].values.tolist() == clean["answer"].values.tolist()
    assert "spellings of one word" in messy.notes[0].text


@pytest.mark.parametrize(
    "cells", ["AA,Aa,aa,Bb", "AABB,aabb,CCDD", "BRCA1,Brca1,Tp53", "mM,mm,kg", "word,WORD", "RyR,RYR,Ins", "A,a,B,b"]
)
def test_capitals_that_may_have_a_meaning_are_kept(cells):
    data = read(cells)
    assert sorted(data["answer"].levels) == sorted(cells.split(","))
    assert "nearly the same" in data.notes[0].text

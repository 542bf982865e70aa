import runpy
from pathlib import Path

from core.analysis import catalogue

DOCS = Path(__file__).parents[2] / "docs"


def test_every_analysis_has_its_options_on_some_page():
    index = (DOCS / "recipes" / "README.md").read_text("utf-8")
    assert [key for key in catalogue() if f"`{key}`" not in index] == []


def test_the_page_made_from_the_forms_is_up_to_date():
    assert runpy.run_path(str(DOCS / "make_options.py"))["page"]() == (DOCS / "recipes" / "options.md").read_text(
        "utf-8"
    )

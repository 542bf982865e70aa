"""The manual: Markdown pages in `resources/help`. Lists of options are added to them, taken from the classes."""

import re
from dataclasses import dataclass
from functools import cache

import resources
from core.analysis import catalogue
from core.options.base import Options
from core.steps.base import step_types
from core.steps.scope import SECTION, Scope

FIRST_PAGE, GLOSSARY, PREPARING, KEYBOARD = "getting-started", "statistics", "preparing-data", "keyboard"
# The analyses follow, under their families, and then the rest.
_CHAPTERS = {
    "First steps": (FIRST_PAGE, "questions", "workspace", KEYBOARD, "saving"),
    "Data": ("opening-data", "the-table", "study", PREPARING, "tables"),
    "Results": (GLOSSARY, "checks", "plots", "figures", "gallery", "new-file", "reports", "code"),
}
_LAST_CHAPTER = "Reference"
# In the glossary or on a method's page, a heading may end with the keys of the table columns that it
# explains, and of whole tables after an @.
_ENTRY = re.compile(r"^## (.+) <!-- (.+) -->$", re.MULTILINE)


@dataclass(frozen=True)
class Page:
    key: str
    title: str
    markdown: str
    chapter: str


@dataclass(frozen=True)
class Topic:
    page: str
    # The starts of paragraphs, each looked for after the one before. The last that is found is shown.
    marks: tuple[str, ...] = ()


@cache
def _texts() -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in sorted((resources.FOLDER / "help").glob("*.md"))}


def pages() -> list[Page]:
    """In the order of the contents."""
    texts = _texts()
    texts = {key: _ENTRY.sub(r"## \1", text) for key, text in texts.items()}
    texts[PREPARING] += f"\n## {SECTION}\n\nEvery analysis has these options.\n\n{_listed(Scope)}\n\n## Each step\n"
    for step in sorted(step_types().values(), key=lambda step: step.dialog_title):
        if step.form():
            texts[PREPARING] += f"\n### {step.dialog_title}\n\n{step.dialog_help}\n\n{_listed(step)}\n"
    for key, analysis in catalogue().items():
        lead = "The name in brackets is the one that a recipe uses."
        texts[key] = f"{texts.pop(key)}\n## Options\n\n{lead}\n\n{_listed(analysis.options)}"
    chapters = {key: chapter for chapter, keys in _CHAPTERS.items() for key in keys}
    chapters |= {key: analysis.family for key, analysis in catalogue().items()}
    chapters |= {key: _LAST_CHAPTER for key in texts if key not in chapters}
    return [Page(key, texts[key].partition("\n")[0][2:], texts[key], chapter) for key, chapter in chapters.items()]


def _listed(options: type[Options]) -> str:
    return "\n".join(f"- **{o.field.label}** (`{o.recipe_name}`). {o.field.help}" for o in options.form())


def statistic_topic(table: str, key: str, analysis: str = "") -> Topic | None:
    """For the table's key, or a column's, or else for its end: `ratio_ci_low` is a `ci_low`, and `se_2` is an `se`."""
    pages = sorted(_texts().items(), key=lambda page: (page[0] == analysis, page[0] == GLOSSARY))
    topics = {
        each: Topic(page, (title,))
        for page, text in pages
        for title, keys in _ENTRY.findall(text)
        for each in keys.split()
    }
    parts = re.sub(r"^p\d[\d.]*$", "percentile", re.sub(r"_\d+$|\|.*", "", key)).split("_")
    endings = (f"@{table}", *("_".join(parts[start:]) for start in range(len(parts))))
    return next((topics[ending] for ending in endings if ending in topics), None)

"""The manual: Markdown pages in `resources/help`. Lists of options are added to them, taken from the classes."""

import re
from dataclasses import dataclass

import resources
from core.analysis import catalogue
from core.data.step import step_types
from core.options.base import Options
from core.project.scope import SECTION, Scope

FIRST_PAGE, GLOSSARY, PREPARING = "getting-started", "statistics", "preparing-data"
# In the glossary, a heading ends with the keys of the table columns that it explains.
_ENTRY = re.compile(r"^## (.+) <!-- (.+) -->$", re.MULTILINE)


@dataclass(frozen=True)
class Page:
    key: str
    title: str
    markdown: str


@dataclass(frozen=True)
class Topic:
    page: str
    # The starts of paragraphs, each looked for after the one before. The last that is found is shown.
    marks: tuple[str, ...] = ()


def pages() -> list[Page]:
    """The first page, then the other general ones, then one for each analysis."""
    texts = {path.stem: path.read_text("utf-8") for path in sorted((resources.FOLDER / "help").glob("*.md"))}
    texts[GLOSSARY] = _ENTRY.sub(r"## \1", texts[GLOSSARY])
    texts[PREPARING] += f"\n## {SECTION}\n\nEvery analysis has these options.\n\n{_listed(Scope)}\n\n## Each step\n"
    for step in sorted(step_types().values(), key=lambda step: step.dialog_title):
        if step.form():
            texts[PREPARING] += f"\n### {step.dialog_title}\n\n{step.dialog_help}\n\n{_listed(step)}\n"
    for key, analysis in catalogue().items():
        lead = "The name in brackets is the one that a recipe uses."
        texts[key] = f"{texts.pop(key)}\n## Options\n\n{lead}\n\n{_listed(analysis.options)}"
    keys = sorted(texts, key=lambda key: key != FIRST_PAGE)
    return [Page(key, texts[key].partition("\n")[0].removeprefix("# "), texts[key]) for key in keys]


def _listed(options: type[Options]) -> str:
    return "\n".join(f"- **{o.field.label}** (`{o.recipe_name}`). {o.field.help}" for o in options.form())


def statistic_topic(key: str) -> Topic | None:
    """For a table column's key, or else for its end: `ratio_ci_low` is a `ci_low`, and `se_2` is an `se`."""
    text = (resources.FOLDER / "help" / f"{GLOSSARY}.md").read_text("utf-8")
    titles = {each: title for title, keys in _ENTRY.findall(text) for each in keys.split()}
    parts = re.sub(r"_\d+$", "", key).split("_")
    endings = ("_".join(parts[start:]) for start in range(len(parts)))
    return next((Topic(GLOSSARY, (titles[ending],)) for ending in endings if ending in titles), None)

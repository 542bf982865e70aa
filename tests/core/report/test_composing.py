"""What goes into a report. The numbers for birthweight.csv are R's."""

import re
from dataclasses import replace

import numpy as np
import pytest

from core import VERSION
from core.analysis import catalogue
from core.data.dataset import Dataset
from core.export.report.compose import Composer, checks, sentences
from core.export.report.document import Figure, Grid, Paragraph, plain
from core.export.report.exhibits import MOST_LINES, grid_of
from core.export.report.fitting import pieces
from core.export.report.pages import Typesetter, Words
from core.export.report.style import PLAIN, Style
from core.project import edits
from core.project.engine import Engine
from core.project.exclusion import give_reason
from core.project.opening import open_source
from core.project.recipe import ReadChoices
from core.project.report_plan import AnalysisItem, HeadingItem, MethodsItem, NoteItem, ReportPlan
from core.results.table import Heading, Table
from core.steps.base import step_from_recipe
from core.task import Cancelled, Task
from tests.contract.test_every_analysis import ROWS, sample_columns
from tests.support import BIRTHWEIGHT, project_of, results_of, sample_project, table

MODEL = {"analysis": "linear", "id": "m", "outcome": "weight", "terms": ["age", "sex"]}


def births(*analyses, **more):
    source = open_source(BIRTHWEIGHT, ReadChoices(), Task())
    return project_of(source.data, *(analyses or [MODEL]), **more).with_table("", source=source)


def composed(project, engine=None, system=Style(), task=None, **plan):  # noqa: B008
    project = replace(project, report=ReportPlan(**plan))
    return Composer(engine or Engine(), project, system, lambda drawing, *_: drawing).compose(task or Task())


def all_text(report):
    def of(block):
        if isinstance(block, Paragraph):
            return plain(block.spans)
        inside = block.lines if isinstance(block, Grid) else in_plot(block.picture.spec)
        return f"{block.title} {block.note} {inside}"

    def in_plot(spec):
        texts = [getattr(layer, "texts", ()) for layer in spec.all_layers]
        return spec.x, spec.y, spec.legend, [panel.title for panel in spec.panels], texts

    return "\n".join(map(of, report.blocks))


def titles(report, kind):
    return [block.title for block in report.blocks if isinstance(block, kind)]


def test_new_analyses_join_the_others_and_deleted_ones_go():
    a, b, c, end = AnalysisItem(id="a"), AnalysisItem(id="b"), AnalysisItem(id="c"), NoteItem(text="So.")
    assert ReportPlan().arranged(["a"]) == [MethodsItem(), HeadingItem(text="Results"), a]
    assert ReportPlan(contents=(MethodsItem(), b, a, end)).arranged(["b", "c"]) == [MethodsItem(), b, c, end]


def test_the_table_is_in_apa_style():
    grid = next(block for block in composed(births()).report.blocks if isinstance(block, Grid))
    line = dict(zip(map(plain, grid.headings), grid.lines[1], strict=True))
    assert (line["Estimate"], line["95% CI"], line["SE"], line["p"]) == ("120.9", "[78.3, 163.4]", "20.5", "< .001")
    assert grid.number == 1 and [span.text for spans in grid.headings for span in spans if span.italic] == [
        "SE",
        "t",
        "p",
    ]


def test_parts_come_in_the_order_chosen():
    item = AnalysisItem(
        id="m", show=("plot:qq", "table:fit", "plot:gone"), hide=("table:coefficients", "plot:residuals")
    )
    report = composed(births(), contents=(item,)).report
    assert titles(report, Grid) == ["weight by age and sex: Fit"] and len(titles(report, Figure)) == 2
    assert isinstance(next(block for block in report.blocks if not isinstance(block, Paragraph)), Figure)


def test_the_methods_tell_the_whole_story():
    step = step_from_recipe({"step": "filter", "conditions": [{"column": "age", "test": "below", "values": ["42"]}]})
    project = give_reason(Dataset.of([]), np.array([4]), "faulty scale v1.5")(
        births({**MODEL, "robust": True}, exclude=[4], steps=[step])
    )
    text = all_text(composed(project, source="From Dobson (1990).", decimal_mark=",").report)
    for told in (
        "From Dobson (1990). The data file, “birthweight.csv”, has 24 rows and 3 columns.",
        "Keep rows where",
        "Filtering left out 1. Row 4 was excluded (faulty scale v1.5).",
        "A linear regression of weight on age and sex was fitted by ordinary least squares.",
        "The reference level was “Female” for sex. Standard errors were heteroscedasticity-consistent (HC3).",
        "(HC3). Intervals are at the 95% level.",
        f"Plainfit {VERSION}",
    ):
        assert told in text
    assert "Say so" not in text


@pytest.mark.parametrize(
    ("analysis", "told"),
    [
        ({**MODEL, "log": "take", "ss": 3}, "of the natural logarithm of weight on age and sex"),
        ({**MODEL, "references": {"sex": "Male"}}, "The reference level was “Male” for sex."),
        ({**MODEL, "means": ["sex"], "comparisons": "control"}, "by Dunnett's method."),
        ({**MODEL, "predict": [{"age": 38, "sex": "Male"}]}, "Predictions were made for age = 38, sex = Male."),
        ({"analysis": "pca", "columns": ["age", "weight"], "components": 1}, "“Components” was set to 1."),
        ({**MODEL, "analysis": "glm", "family": "gamma", "link": "log"}, "the gamma family and the log link."),
        ({"analysis": "logistic", "outcome": "sex", "terms": ["age"]}, "The event modelled was “Male”."),
        ({"analysis": "t_test", "outcome": "weight", "group": "sex", "alternative": "less"}, "(lower) Welch's t"),
        ({"analysis": "one_way", "outcome": "weight", "group": "sex", "equal_spread": True}, "assuming equal var"),
    ],
)
def test_the_methods_follow_the_settings(analysis, told):
    assert told in all_text(composed(births(analysis)).report)


def test_a_figure_says_what_its_crosses_are():
    def notes(project):
        return [block.note for block in composed(project).report.blocks if isinstance(block, Figure)]

    assert all(note.endswith("× marks an excluded row.") for note in notes(births(exclude=[4])))
    assert not any("×" in note for note in notes(births()))


def test_the_guides_reason_waits_in_the_detail():
    project = births({**MODEL, "reason": "It suits."})
    assert "It suits." not in (text := all_text(composed(project).report)) and "It is based on 24 rows." in text
    item = AnalysisItem(id=project.entries[0].id, show=("detail",))
    assert all_text(composed(project, contents=(MethodsItem(), item)).report).count("It suits.") == 1


def test_without_the_methods_an_exclusion_is_still_told():
    assert "excluded row 4" in all_text(composed(births(exclude=[4]), contents=(MethodsItem(include=False),)).report)


def test_the_models_tried_are_told_unless_turned_off():
    project = births(MODEL, {**MODEL, "id": "n", "terms": ["age"]})
    assert "2 models of “weight”" in all_text(composed(project).report)
    assert "2 models" not in all_text(composed(project, models_tried=False).report)


@pytest.mark.parametrize("path", ["/home/someone/private/births.csv", r"C:\Users\someone\private\births.csv"])
def test_the_folder_is_told_only_if_asked(path):
    project = births()
    project = project.with_table("", source=replace(project.first.source, path=path))
    report = composed(project).report
    assert "births.csv" in all_text(report) and "someone" not in all_text(report) + report.title
    assert path in all_text(composed(project, paths=True).report)


@pytest.mark.parametrize("key", catalogue())
def test_no_part_of_any_analysis_names_a_row_unless_asked(key):
    columns = {"name": [f"Patient{i}" for i in range(ROWS)], **sample_columns()}
    columns["y"][7], columns["x"][11] = 90, np.nan
    recipe, engine = {"analysis": key, "id": "a", **catalogue()[key].sample}, Engine()
    for data in (table(columns), replace(table(columns), label_column="name")):
        project = sample_project(data, recipe, exclude=[3])
        # This also leaves results that name the rows in the cache.
        everything = AnalysisItem(
            id="a", show=tuple(part.key for part in composed(project, engine, rows=True).parts["a"])
        )
        made = composed(project, engine, contents=(everything,))
        assert "Patient" not in all_text(made.report)
        assert not any(block.table.row_ids for block in made.report.blocks if isinstance(block, Grid))


def test_a_check_names_no_one_from_a_column_that_is_not_analysed():
    random, person = np.random.default_rng(1), np.arange(80) // 8
    x = random.normal(size=80)
    data = table({"who": [f"Patient{i}" for i in person], "x": x, "y": x + 3 * np.cos(person) + random.normal(size=80)})
    project = project_of(data, {**MODEL, "outcome": "y", "terms": ["x"]})
    contents = (AnalysisItem(id="m", show=("checks", "plot:groups:who")),)
    private = all_text(composed(project, contents=contents).report)
    assert "Rows come in groups" in private and "Patient" not in private
    assert "Patient3" in all_text(composed(project, rows=True, contents=contents).report)


def test_rows_are_named_if_asked():
    data = replace(table({"name": [f"Patient{i}" for i in range(ROWS)], **sample_columns()}), label_column="name")
    project = project_of(data, {**MODEL, "outcome": "y", "terms": ["x"]}, exclude=[3])
    report = composed(project, rows=True, contents=(AnalysisItem(id="m", show=("table:influence",)),)).report
    assert "Row 3 (Patient2) was excluded" in all_text(report) and "y by x: Influential rows" in titles(report, Grid)


def test_a_decimal_comma_reaches_results_and_spares_names():
    x = np.arange(1200.0)
    data = table({"PM2.5": 1234.5 + x / 2 + np.cos(x**2), "dose": ["0.5 mg", "1,000 mg"] * 600, "x": x})
    project = project_of(data, {**MODEL, "outcome": "PM2.5", "terms": ["x", "dose"]})
    contents = (MethodsItem(), AnalysisItem(id="m", show=("sentences",)))
    german = all_text(composed(project, decimal_mark=",", contents=contents).report).replace("\\xa0", "\u00a0")
    assert all(part in german for part in ("PM2.5", "1,000 mg", "1\u00a0200 rows", "1\u00a0234,", "< 0,001"))
    assert not re.search(r"\d\.\d", german.replace("PM2.5", "").replace("0.5 mg", "").replace(VERSION, ""))
    assert "< .001" in all_text(composed(project, decimal_mark=".").report)


def test_the_decimal_mark_follows_the_system_unless_chosen():
    german = Style.of_region(",", "de_DE")
    assert "[78,3; 163,4]" in all_text(composed(births(), system=german).report)
    assert "[78.3, 163.4]" in all_text(composed(births(), system=german, decimal_mark=".").report)
    assert Style.of_region(".", "en_US").paper == (612, 792) != german.paper


def test_an_analysis_that_fails_does_not_stop_the_rest():
    made = composed(births({**MODEL, "id": "bad", "outcome": "absent"}, MODEL))
    assert "no column called “absent”" in made.failures[0] and titles(made.report, Grid) == [
        "weight by age and sex: Coefficients"
    ]


def test_advice_is_left_out_even_if_a_column_is_called_the_same():
    name = "Restore it. Say so when you report this result."
    project = project_of(table({name: [1, 2, 4, 8, 9]}), {"analysis": "describe", "columns": [name]}, exclude=[2])
    findings = results_of(project)[0].findings
    (excluded,) = (notice for notice in findings.notices if notice.code == "rows_excluded")
    assert excluded.on_screen.endswith("Say so when you report this result.")
    assert "Say so" not in checks([excluded])[0].spans[1].text
    assert name in sentences(findings)[0].spans[0].text


def test_only_what_has_changed_is_made_again():
    def after(earlier, project):
        return Composer(Engine(), project, PLAIN, lambda drawing, *_: drawing, earlier).compose(Task()).sections

    project = births(MODEL, {**MODEL, "id": "n", "terms": ["age"]})
    first = after({}, project)
    second = after(first, edits.set_options("n", robust=True)(project))
    assert [old is new for old, new in zip(first.values(), second.values(), strict=True)] == [True, False]
    assert not set(first) & set(after(first, replace(project, report=ReportPlan(decimal_mark=","))))


def test_it_can_be_cancelled():
    task = Task(lambda share: share > 0.3 and task.cancel())
    with pytest.raises(Cancelled):
        composed(births(), task=task)


def big_table(lines, columns):
    headings = [(Heading(f"c{i}", f"Column {i}"), np.arange(lines) + 1234.5) for i in range(columns)]
    return Table.of("big", "Big", "Name", [(f"r{i}", f"line {i}") for i in range(lines)], headings)


@pytest.mark.parametrize("columns", [1, 9, 12, 40])
def test_a_wide_table_fits_the_page_with_every_column(columns):
    fitted = pieces(grid_of(big_table(3, columns), PLAIN), 450)
    assert all(sum(piece.widths) <= 450.01 and piece.places[0] == 0 and piece.size >= 8 for piece in fitted)
    assert [place for piece in fitted for place in piece.places[1:]] == list(range(1, columns + 1))


def test_a_long_table_repeats_its_heading_and_says_where_it_is_cut():
    grid = grid_of(big_table(MOST_LINES + 20, 2), PLAIN)
    setter = Typesetter(replace(composed(births()).report, blocks=(grid,)), lambda _: 1, lambda text: len(text) / 2)
    list(setter.steps())
    pages = [[plain(mark.spans) for mark in page if isinstance(mark, Words)] for page in setter.pages]
    assert len(pages) > 10 and all("Column 1" in page for page in pages)
    assert [text for page in pages for text in page if text.startswith("line ")] == [
        f"line {i}" for i in range(MOST_LINES)
    ]
    assert all(mark.y < 842 - 72 for page in setter.pages for mark in page[1:])
    assert "first 500 of 520 lines" in grid.note


def test_the_methods_name_only_the_tests_that_the_reader_is_given():
    tested = "Terms were assessed by Type II F tests."
    assert tested not in all_text(composed(births()).report)
    with_tests = composed(births(), contents=(MethodsItem(), AnalysisItem(id="m", show=("table:anova",))))
    assert tested in all_text(with_tests.report)


def test_a_tables_note_gives_the_test_of_a_category_and_a_few_pairs():
    """R's PlantGrowth: anova(lm(weight ~ group)) and TukeyHSD."""
    weights = [4.17, 5.58, 5.18, 6.11, 4.5, 4.61, 5.17, 4.53, 5.33, 5.14, 4.81, 4.17, 4.41, 3.59, 5.87]
    weights += [3.83, 6.03, 4.89, 4.32, 4.69, 6.31, 5.12, 5.54, 5.5, 5.37, 5.29, 4.92, 6.15, 5.8, 5.26]
    data = table({"weight": weights, "group": np.repeat(["ctrl", "trt1", "trt2"], 10)})
    model = {"analysis": "linear", "outcome": "weight", "terms": ["group"]}
    pairs = {"analysis": "one_way", "outcome": "weight", "group": "group", "equal_spread": True}
    text = all_text(composed(project_of(data, model, pairs)).report)
    assert "Tests of terms: group, F(2, 27) = 4.85, p = .016." in text and "assessed by Type II F tests" in text
    assert "ctrl − trt2, −0.49 (−1.19 to 0.20), p = .198" in text


def test_a_warning_is_told_to_the_reader_without_row_numbers_or_advice():
    x = np.arange(30.0)
    data = table({"x": x, "y": x + np.sin(7 * x) + 25 * (x == 14)})
    text = all_text(composed(project_of(data, {"analysis": "linear", "outcome": "y", "terms": ["x"]})).report)
    assert "One observation, kept in the analysis, lies much further out than the others." in text
    assert "Row 15" not in text and "typing" not in text


def test_merged_spellings_are_in_the_methods(tmp_path):
    (path := tmp_path / "a.csv").write_text("arm,y\nDrug,1\ndrug,2\nDrug,4\nPlacebo,3\nPlacebo,5\n")
    source = open_source(path, ReadChoices(), Task())
    project = project_of(source.data).with_table("", source=source)
    assert "In “arm”, labels that differed only in capitals or punctuation were merged." in all_text(
        composed(project).report
    )


def test_two_methods_with_one_title_are_told_apart():
    about = {"outcome": "weight", "terms": ["sex"]}
    report = composed(births({"analysis": "linear", **about}, {"analysis": "anova", **about})).report
    headings = [plain(each.spans) for each in report.blocks if getattr(each, "role", "") == "subheading"]
    assert len(set(headings)) == 2 and all(each.startswith("weight by sex (") for each in headings)


def test_each_headline_cites_its_table_and_figure():
    text = all_text(composed(births(MODEL, {"analysis": "t_test", "outcome": "weight", "group": "sex"})).report)
    assert "See Table 1 and Figure 1." in text and "See Table 2 and Figure 2." in text

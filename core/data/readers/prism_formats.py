"""The data tables of GraphPad Prism's two open formats: XML (.pzfx), and a zip of JSON and CSV (.prism)."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import msgspec

from core.data.readers.limits import check_shape
from core.errors import Damaged, Unreadable
from core.isolated.sheet_xml import ENTITIES
from core.task import Task

MOST_BYTES = 2**27
_BYTES_AT_ONCE = 2**18
# What the subcolumns of a summary hold, by its name in either format. A .prism stores an SD where it shows a %CV, and
# distances from the mean where it shows limits.
_SUMMARIES = {
    name: parts.split(",")
    for names, parts in {
        "SDN y_sd_n y_cv_n": "mean,SD,n",
        "SEN y_se_n": "mean,SEM,n",
        "CVN": "mean,%CV,n",
        "SD y_sd y_cv": "mean,SD",
        "SE y_se": "mean,SEM",
        "CV": "mean,%CV",
        "low-high y_plus_minus y_high_low": "mean,error above,error below",
        "upper-lower-limits": "mean,upper limit,lower limit",
        "error y_error": ",error",
    }.items()
    for name in names.split()
}
# None stands for a cell that the user has excluded.
Cells = list[str | None]


@dataclass(frozen=True)
class DataSet:
    title: str
    subcolumns: list[Cells]
    # Empty unless the subcolumns are a summary.
    parts: list[str]


@dataclass(frozen=True)
class Table:
    title: str
    # Such as "survival" or "contingency".
    kind: str
    # The rows' titles and X.
    keys: list[DataSet]
    groups: list[DataSet]


def tables_in(path: Path, task: Task) -> list[Table]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(each.file_size for each in archive.infolist() if each.filename.endswith((".json", ".csv"))))
            return list(_in_archive(archive, task))
    _check_size(size := path.stat().st_size)
    parser = ElementTree.XMLParser(target=_WithoutEntities())
    try:
        with path.open("rb") as file:
            while block := file.read(_BYTES_AT_ONCE):
                task.progress(file.tell() / size)
                parser.feed(block)
        root = parser.close()
    except ElementTree.ParseError:
        raise Damaged from None
    return [_in_xml(each) for each in root.iterfind(".//*[@TableType]")]


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Unreadable(
            f"holds more than {MOST_BYTES >> 20} MB, which is the limit. Export the table from Prism as CSV."
        )


class _WithoutEntities(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise Unreadable(ENTITIES)


def _in_xml(table: ElementTree.Element) -> Table:
    def text(element: ElementTree.Element | None) -> str:
        return "" if element is None else " ".join("".join(element.itertext()).split())

    def data_sets(tag: str, form: str = "", name: str = "") -> list[DataSet]:
        return [
            DataSet(
                text(each.find("{*}Title")) or name,
                [
                    [None if cell.get("Excluded") == "1" else text(cell) for cell in cells.iterfind("{*}d")]
                    for cells in each.iterfind("{*}Subcolumn")
                ],
                _SUMMARIES.get(table.get(form, ""), []),
            )
            for each in table.iterfind(f"{{*}}{tag}")
        ]

    # Dates and times are there twice: as they were typed, and as the numbers that Prism makes of them.
    x = data_sets("XColumn", "XFormat", "X")
    if table.get("XFormat") not in ("numbers", "error", "series"):
        x = [*data_sets("XAdvancedColumn", name="X"), *(replace(each, title=f"{each.title} as a number") for each in x)]
    keys, kind = [*data_sets("RowTitlesColumn", name="Row"), *x], table.get("TableType", "").lower()
    return Table(text(table.find("{*}Title")), kind, keys, data_sets("YColumn", "YFormat"))


def _in_archive(archive: zipfile.ZipFile, task: Task) -> Iterator[Table]:
    seen = set()

    def content(name: str) -> bytes:
        task.check()
        if name in seen:  # Or a small file could have one part read without end.
            raise Damaged
        seen.add(name)
        return archive.read(name)

    for key in msgspec.json.decode(content("document.json")).get("sheets", {}).get("data", ()):
        sheet = msgspec.json.decode(content(f"data/sheets/{key}/sheet.json"))
        table = sheet["table"]
        rows = list(
            csv.reader(io.StringIO(content(f"data/tables/{table['uid']}/data.csv").decode("utf-8-sig"), newline=""))
        )
        check_shape(len(rows), max(map(len, rows), default=0))
        columns: list[Cells] = [list(cells) for cells in zip_longest(*rows, fillvalue="")]
        named = [("rowTitlesDataSet", "Row", ""), ("xDataSet", "X", table.get("xDataSetFormat", ""))]
        keys = [(table[field], name, form) for field, name, form in named if table.get(field)]
        sets, left = [], iter(columns)
        for uid, name, form in [*keys, *((uid, "", table["dataFormat"]) for uid in table.get("dataSets", ()))]:
            parts = _SUMMARIES.get(form, [])
            width = table["replicatesCount"] if form == "y_replicates" else len(parts) or 1
            facts = msgspec.json.decode(content(f"data/sets/{uid}.json")) if uid else {}
            sets.append(_data_set(facts, name, list(islice(left, width)), parts))
        if any(map(any, left)):
            raise ValueError("More columns than the table describes")
        yield Table(_title(sheet), table["format"], sets[: len(keys)], sets[len(keys) :])


def _title(facts: dict[str, Any]) -> str:
    title = facts.get("title", "")
    return " ".join((title if isinstance(title, str) else title.get("string", "")).split())


def _data_set(facts: dict[str, Any], name: str, subcolumns: list[Cells], parts: list[str]) -> DataSet:
    runs = [(each["range"], each["replicate"]) for each in facts.get("replicate ranges", ())]
    for run, replicate in runs or [(str(i), each) for i, each in enumerate(facts.get("replicates", ()))]:
        for marked in replicate.get("cellAttributes", ()):
            for cells in subcolumns[_span(run)] if "EXCLUDED" in marked["attributes"] else ():
                for rows in map(_span, marked["rows"].split(",")):
                    cells[rows] = [None] * len(cells[rows])
    return DataSet(_title(facts) or name, subcolumns, parts)


def _span(text: str) -> slice:
    """From "3" or "0~2"."""
    return slice(int(text.partition("~")[0]), int(text.rpartition("~")[2]) + 1)

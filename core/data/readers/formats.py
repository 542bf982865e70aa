"""Which reader a file needs."""

from pathlib import Path

from core.errors import Unreadable
from core.isolated.sheet_xml import is_flat

# The name for a file dialog, the reader's module, and the suffixes.
_FORMATS = (
    ("Text", "delimited", (".csv", ".tsv", ".txt", ".tab", ".dat")),
    ("Excel", "workbook", (".xlsx", ".xlsm", ".xlsb", ".xls")),
    ("OpenDocument", "workbook", (".ods", ".fods")),
    ("SPSS", "statistical", (".sav", ".zsav", ".por")),
    ("Stata", "statistical", (".dta",)),
    ("SAS", "statistical", (".sas7bdat", ".xpt")),
    ("R", "r_data", (".rds", ".rdata", ".rda")),
    ("Parquet", "parquet", (".parquet",)),
    ("jamovi", "jamovi", (".omv",)),
    ("JASP", "jasp", (".jasp",)),
    ("GraphPad Prism", "prism", (".pzfx", ".prism")),
)
FILE_TYPES = {name: suffixes for name, _, suffixes in _FORMATS}
SUFFIXES = tuple(suffix for suffixes in FILE_TYPES.values() for suffix in suffixes)
_READERS = {suffix: reader for _, reader, suffixes in _FORMATS for suffix in suffixes}
_OF_GRIDS = ("range", "header_row", "first_data_row", "decimal_mark", "date_order", "time_form", "keep_footer")
_CHOICES = {
    "delimited": ("encoding", "separator", *_OF_GRIDS),
    "workbook": ("sheet", *_OF_GRIDS),
    "statistical": ("encoding",),
    "r_data": ("sheet", "encoding"),
    "prism": ("sheet",),
}
_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_PACKED_STARTS = (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ")


def choices_for(path: Path) -> tuple[str, ...]:
    """The fields of `ReadChoices` that the file's format has a use for."""
    try:
        reader = reader_for(path)
    except (OSError, Unreadable):  # Reading it will say why.
        return ()
    return (*["sheet"] * (path.suffix.lower() == ".xpt"), *_CHOICES.get(reader, ()), "missing")


def may_hold_several(path: Path) -> bool:
    """Going by its suffix, whether it can have several sheets or tables."""
    return path.suffix.lower() == ".xpt" or "sheet" in _CHOICES.get(_READERS.get(path.suffix.lower(), ""), ())


def reader_for(path: Path) -> str:
    """By its suffix, except that workbooks and text are often saved under each other's."""
    reader = _READERS.get(path.suffix.lower(), "delimited")
    if reader not in ("delimited", "workbook"):
        return reader
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(_PACKED_STARTS) or path.suffix.lower() == ".zip":
        raise Unreadable("is a compressed archive. Unpack it, and open the file inside.")
    return "workbook" if start.startswith(_WORKBOOK_STARTS) or is_flat(path) else "delimited"

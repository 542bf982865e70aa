"""A seeded table that nothing was tuned to, and that table as a file of each format that can be opened."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import rdata

from core.data.dataset import Dataset
from core.data.export import EXPORT_TYPES, export_table
from core.data.readers.stored import column_from_arrow
from core.data.study import Role, Study
from core.task import Task

NUMBERS = ["x", "z", "income", "rating", "count"]


def extras(width):
    return [f"w{i}" for i in range(width)]


def messy(rows, width=0):
    """Blanks, skew, ties, rare levels, text and dates. It has the columns that every analysis's `sample` may use."""
    random = np.random.default_rng(80)

    def holed(values, share=0.02):
        return np.where(random.random(rows) < share, np.nan, values)

    def category(codes, prefix, blank=0.0):
        codes = np.where(random.random(rows) < blank, -1, codes)
        return pd.Categorical.from_codes(codes, [f"{prefix} {i}" for i in range(codes.max() + 1)])

    x, z = random.normal(10, 2, rows), random.gamma(4, 1.2, rows) + 0.1
    group, person = random.choice(3, rows, p=[0.6, 0.3, 0.1]), random.integers(rows // 10, size=rows)
    site = (min(50, rows // 20) * random.random(rows) ** 2).astype(int)
    y = np.exp(2 + 0.08 * x + 0.2 * group + random.normal(0, 0.2, rows)[person] + 0.15 * random.standard_t(6, rows))
    frame = {
        "id": pa.array(random.permutation(rows) + 10**7).cast(pa.string()).to_pandas().radd("R"),
        "y": holed(y.round(2), 0.01),
        "x": holed(x.round(3)),
        "z": z.round(2),
        "income": holed(random.lognormal(8 + x / 5, 1).round(), 0.05),
        "rating": holed(random.binomial(4, 0.7, rows) + 1),
        "count": random.negative_binomial(2, 2 / (2 + z * np.exp(x / 10 - 1))).astype(float),
        "group": category(group, "group", 0.01),
        "arm": category(random.logistic(size=rows) < (x - 11) / 2, "arm"),
        "site": category(site, "site"),
        "person": category(person, "person"),
        "seen": (random.integers(15_000, 20_000, rows)).astype("datetime64[D]"),
        "remark": pd.Series(random.integers(rows * 10, size=rows)).astype(str).radd('Said "fine", café no. '),
    }
    frame["remark"] = frame["remark"].mask(random.random(rows) < 0.5)
    frame |= {name: (random.lognormal(size=rows) + x * (i % 7 == 0)).round(3) for i, name in enumerate(extras(width))}
    frame["visits"] = (random.poisson(z) * (random.random(rows) < 0.7)).astype(float)
    table = pa.Table.from_pandas(pd.DataFrame(frame))
    data = Dataset.of(column_from_arrow(name, table[name].combine_chunks()) for name in table.column_names)
    # Or most analyses would withhold the answer that is to be timed.
    return replace(data, study=Study(tuple(Role("unit", name, applies=False) for name in ("person", "site"))))


def write(data, path):
    if path.suffix in EXPORT_TYPES.values():
        export_table(data, path, Task())
        return
    frame = pd.DataFrame({c.name: c.values if c.is_measured else c.as_text().to_pandas() for c in data.columns})
    _WRITERS[path.suffix](frame.astype({c.name: object for c in data.columns if not c.is_measured}), path)


def _write_open_document(frame, path):
    def cell(value):
        if pd.isna(value):
            return "<table:table-cell/>"
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    lines = [frame.columns, *frame.itertuples(index=False)]
    rows = "".join(f"<table:table-row>{''.join(map(cell, line))}</table:table-row>" for line in lines)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')


def _write_jamovi(frame, path):
    fields, values, strings = [], [], bytearray()
    for name, cells in frame.items():
        fields.append({"name": name, "type": "string" if cells.dtype == object else "number"})
        if cells.dtype == object:
            texts = [text.encode() + b"\0" for text in cells.fillna("")]
            cells = (len(strings) + np.cumsum([0, *map(len, texts)])[:-1]).astype("<i4")
            strings += b"".join(texts)
        values.append(np.asarray(cells).tobytes())
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("metadata.json", json.dumps({"dataSet": {"rowCount": len(frame), "fields": fields}}))
        archive.writestr("xdata.json", "{}")
        archive.writestr("data.bin", b"".join(values))
        archive.writestr("strings.bin", strings)


def _write_r(frame, path):
    factors = {name: "category" for name, cells in frame.items() if cells.dtype == object}
    rdata.write_rds(path, frame.astype(factors), compression=None)


_WRITERS = {
    ".ods": _write_open_document,
    ".dta": pyreadstat.write_dta,
    ".xpt": pyreadstat.write_xport,
    ".rds": _write_r,
    ".omv": _write_jamovi,
}
WRITABLE = (*EXPORT_TYPES.values(), *_WRITERS)

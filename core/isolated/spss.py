"""pyreadstat reports no progress, cannot be stopped, and holds the GIL for as long as it writes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat


def write(columns: dict[str, Any], path: Path, settings: dict[str, Any]) -> Iterator[str]:
    """Yields what went wrong, if anything. Columns are NumPy's arrays or Arrow's."""
    frame = pd.DataFrame({name: own.to_pandas() if hasattr(own, "to_pandas") else own for name, own in columns.items()})
    try:
        pyreadstat.write_sav(frame, path, row_compress=True, **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        yield str(error)

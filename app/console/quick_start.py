"""For the commands that need no window, which on a small file spend nearly all their time importing."""

import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _WithoutPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def start_quickly() -> None:
    if "pyarrow" in sys.modules or "pandas" in sys.modules:
        return
    # Importing makes many objects and no rubbish.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    import pyarrow

    # At its first conversion Arrow imports pandas, if it can, only to ask whether it was given a pandas object.
    sys.meta_path.insert(0, hider := _WithoutPandas())
    try:
        pyarrow.array([0.0], from_pandas=True)
    finally:
        sys.meta_path.remove(hider)

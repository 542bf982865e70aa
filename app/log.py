"""The log: the tracebacks of unexpected errors, and of crashes."""

import faulthandler
import logging
import platform
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_log_path

from core import VERSION

_MOST_BYTES = 1_000_000


def log_path() -> Path:
    return user_log_path("Plainfit", appauthor=False) / "plainfit.log"


def about_this_program() -> str:
    return f"Plainfit {VERSION}, Python {platform.python_version()}, {sys.platform}"


class _LogFile(logging.FileHandler):
    """Writes a fault that comes again and again only once."""

    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (text := logging.Formatter().format(record)) != self._last:
            self._last = text
            super().emit(record)


def log_to_file() -> None:
    logger, path = logging.getLogger("plainfit"), log_path()
    if logger.handlers:
        return
    # Without any handler, Python would print to the terminal.
    logger.addHandler(logging.NullHandler())
    logger.setLevel(logging.INFO)
    logging.raiseExceptions = False
    # Only at the start, since `log_crashes` holds the file open.
    with suppress(OSError):
        if path.stat().st_size > _MOST_BYTES:
            path.replace(f"{path}.1")
    with suppress(OSError):
        # Private, since an error can quote the data.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.parent.chmod(0o700)
        handler = _LogFile(path, encoding="utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger.addHandler(handler)


def log_crashes() -> None:
    """A crash writes no date or version of its own, so a line before it says them."""
    logging.getLogger("plainfit").info("Started %s", about_this_program())
    with suppress(OSError):
        faulthandler.enable(log_path().open("ab"))

"""Writes a script and its data, without ever replacing a data file."""

import filecmp
import shutil
import tempfile
from itertools import count
from pathlib import Path

from core import words
from core.errors import UserError
from core.export.scripts.writing import SUFFIXES, Language, Written
from core.files import replacing
from core.scripting import data_file
from core.task import Task


def language_of(path: Path) -> Language:
    for language, suffix in SUFFIXES.items():
        if path.suffix.lower() == suffix.lower() == path.resolve().suffix.lower():
            return language
    raise UserError(f"{words.quoted(path.name)} is not the name of a script. End it in .R or .py.")


def export_script(written: Written, path: Path, task: Task) -> list[str]:
    """Gives the names of the data files. If a name is taken by other contents, they are all numbered instead."""
    language = language_of(path)
    files = written.files_for(language)
    with replacing(path) as script, tempfile.TemporaryDirectory(prefix=".plainfit-", dir=path.parent) as folder:
        drafts = {ending: Path(folder) / ending for ending in files}
        for part, (ending, columns) in task.shares(files.items()):
            data_file.write(columns, drafts[ending], part)
        stems = (path.stem if number == 1 else f"{path.stem}-{number}" for number in count(1))
        stem = next(
            stem
            for stem in stems
            if all(_is_free_for(draft, path.with_name(stem + ending)) for ending, draft in drafts.items())
        )
        script.write_text(written.text(language, stem), "utf-8")
        for ending, draft in drafts.items():
            if not (target := path.with_name(stem + ending)).exists():
                # Moved, it would keep the temporary folder's rights on Windows, which are its owner's alone.
                with replacing(target) as copy:
                    shutil.copyfile(draft, copy)
    return [stem + ending for ending in files]


def _is_free_for(draft: Path, target: Path) -> bool:
    if target.is_file():
        return filecmp.cmp(draft, target, shallow=False)
    return not target.exists() and not target.is_symlink()

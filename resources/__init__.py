"""Files shipped with the program."""

from pathlib import Path

FOLDER = Path(__file__).parent
# Filled when an installer is built, with a text file for each thing that it bundles.
LICENCES = FOLDER / "licences"

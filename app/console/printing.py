"""What the commands that need no window print."""

import sys

from core.errors import message_for


def say(*lines: str) -> None:
    # Bytes, so that the output is UTF-8 whatever the console's code page.
    sys.stdout.buffer.write(("\n".join(lines) + "\n").encode(errors="replace"))
    sys.stdout.flush()


def complain(error: Exception) -> None:
    print(message_for(error), file=sys.stderr)

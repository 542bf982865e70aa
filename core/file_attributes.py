"""What a file has besides its contents, handed on to the draft that will replace it."""

import ctypes
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

# From copyfile.h: the access list and the extended attributes, which hold Finder's tags.
_MAC_EXTRAS = 1 | 4
# From winnt.h: the access list; and hidden, system and not indexed.
_WINDOWS_ACCESS, _WINDOWS_KEPT = 4, 0x2 | 0x4 | 0x2000


def copy_access(old: Path, draft: Path) -> None:
    """Who may read it, and its extended attributes. Whatever the user or the drive cannot set is passed over."""
    if sys.platform == "win32":
        security, size = ctypes.windll.advapi32, ctypes.c_ulong()
        security.GetFileSecurityW(str(old), _WINDOWS_ACCESS, None, 0, ctypes.byref(size))
        access = ctypes.create_string_buffer(size.value)
        if size.value and security.GetFileSecurityW(str(old), _WINDOWS_ACCESS, access, size, ctypes.byref(size)):
            security.SetFileSecurityW(str(draft), _WINDOWS_ACCESS, access)
        return
    facts = old.stat()
    for owner, group in ((-1, facts.st_gid), (facts.st_uid, -1)):
        with suppress(OSError):
            os.chown(draft, owner, group)
    shutil.copymode(old, draft)
    if sys.platform == "darwin":
        ctypes.CDLL(None).copyfile(os.fsencode(old), os.fsencode(draft), None, _MAC_EXTRAS)
    else:
        with suppress(OSError):
            for name in os.listxattr(old):
                with suppress(OSError):
                    os.setxattr(draft, name, os.getxattr(old, name))


def copy_flags(old: Path, draft: Path) -> None:
    """Last, since Windows lets nothing write a hidden file afresh."""
    if sys.platform == "win32":
        kept = old.stat().st_file_attributes & _WINDOWS_KEPT
        ctypes.windll.kernel32.SetFileAttributesW(str(draft), kept | draft.stat().st_file_attributes)

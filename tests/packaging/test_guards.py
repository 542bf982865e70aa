"""The build's own checks must be able to fail. The installers themselves are tested by packaging/smoke.py."""

import hashlib
import importlib
import struct
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return importlib.import_module


@pytest.mark.parametrize(
    ("licence", "refused"),
    [
        ("GPL-3.0-only", True),
        ("AGPL-3.0-or-later", True),
        ("GPL-2.0-only OR GPL-3.0-only", True),
        ("LGPL-2.1 and GPL-2.0", True),
        ("GNU General Public License v2 or later", True),
        ("GNU Lesser General Public License v3", False),
        ("BSD-2-clause OR GPL-2.0-or-later", False),
        ("LGPL-3.0-only OR GPL-2.0-only", False),
        ("MIT", False),
    ],
)
def test_only_licences_with_no_way_round_the_gpl_are_refused(load, licence, refused):
    assert load("licences").is_gpl_only(licence) == refused


def test_libraries_are_given_their_debian_packages(load):
    names = ["libxcb-cursor.so.0", "libxkbcommon-x11.so.0", "libX11.so.6", "libEGL.so.1", "libm.so.6"]
    expected = ["libxcb-cursor0", "libxkbcommon-x11-0", "libx11-6", "libegl1", "libc6"]
    assert list(map(load("linux").package_of, names)) == expected


def test_one_changed_byte_breaks_a_mac_signature(load):
    code = bytes(range(250)) * 20
    hashes = hashlib.sha256(code[:4096]).digest() + hashlib.sha256(code[4096:]).digest()
    directory = struct.pack(">9I4B", 0xFADE0C02, 104, 0x20001, 2, 40, 0, 0, 2, len(code), 32, 2, 0, 12) + hashes
    signed = code + struct.pack(">5I", 0xFADE0CC0, 124, 1, 0, 20) + directory
    is_intact = load("macos.inspection").is_signature_intact
    assert is_intact(signed, len(code))
    assert not is_intact(signed[:4999] + b"!" + signed[5000:], len(code))


def test_code_inside_a_library_gets_its_holders_and_a_licence_that_is_not_gpl(load):
    components = load("components")
    bill = """
PackageName: Gui_Attribution_raster
PackageLicenseConcluded: GPL-2.0-only OR FTL
PackageCopyrightText: <text>Copyright Ann
Copyright Bo</text>
PackageName: Network_Attribution_unshipped
PackageLicenseConcluded: GPL-3.0-only
"""
    notice = components.notice_for(list(components.in_qt(bill)), {})
    assert notice.startswith("raster, under FTL\nCopyright Ann\nCopyright Bo") and "The FreeType Project" in notice
    with pytest.raises(SystemExit, match="is GPL"):
        components.notice_for([components.Component("x", "MIT AND GPL-3", "")], {})

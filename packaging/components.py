"""Others' code that is compiled into a library, as its software bill of materials lists it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools import HERE

_STANDARD_TEXTS = (HERE / "notices" / "standard", Path("/usr/share/common-licenses"))
_SHIPPED_OF_QT = re.compile(r"(?:Core|DBus|Gui|OpenGL|Svg|Test|Widgets|XcbQpaPrivate)_Attribution_(.*)")
# Qt's test library includes a header of Linux's own, whose licence leaves the programs that do so free.
_ASKS_NOTHING = "GPL-2.0-only WITH Linux-syscall-note"


@dataclass(frozen=True)
class Component:
    name: str
    # An SPDX expression.
    licence: str
    holders: str


def in_qt(spdx: str) -> Iterator[Component]:
    for block in spdx.split("\nPackageName: ")[1:]:
        if name := _SHIPPED_OF_QT.match(block):
            yield Component(name[1], _field(block, "PackageLicenseConcluded"), _field(block, "PackageCopyrightText"))


def own_licences(spdx: str) -> dict[str, str]:
    """The texts of those that are not standard, by id."""
    return {block.split()[0]: _field(block, "ExtractedText") for block in spdx.split("\nLicenseID: ")[1:]}


def _field(block: str, key: str) -> str:
    found = re.search(rf"^{key}: (?:<text>(.*?)</text>|([^\n]*))", block, re.DOTALL | re.MULTILINE)
    return (found[1] or found[2]).strip() if found else ""


def rust_crates(cyclonedx: Path) -> Iterator[Component]:
    for each in json.loads(cyclonedx.read_bytes()).get("components", ()):
        if each.get("purl", "").startswith("pkg:cargo/"):
            holders = "Copyright " + (each.get("author") or f"the authors of {each['name']}")
            yield Component(f"{each['name']} {each['version']}", each["licenses"][0]["expression"], holders)


def notice_for(components: list[Component], known: dict[str, str]) -> str:
    """Each with its holders, and then the text of every licence under which one of them is used."""
    used = {each: chosen_from(each.licence) for each in components if each.licence != _ASKS_NOTHING}
    listed = [f"{each.name}, under {' and '.join(ids)}\n{each.holders}" for each, ids in used.items()]
    texts = [
        f"{name}\n\n{known.get(name) or _standard(name)}" for name in sorted({i for ids in used.values() for i in ids})
    ]
    return f"\n\n{'-' * 72}\n\n".join(["\n\n".join(listed), *texts])


def chosen_from(expression: str) -> list[str]:
    """Of each choice of licences, the first that is not GPL. An exception only gives more freedom."""
    parts = (re.split(r"\s+OR\s+", part.strip("() ")) for part in expression.split(" AND "))
    return [min(choices, key=lambda choice: "GPL" in choice).partition(" WITH ")[0] for choices in parts]


def _standard(name: str) -> str:
    for path in (folder / f"{name}{suffix}" for folder in _STANDARD_TEXTS for suffix in (".txt", "")):
        if path.is_file() and "GPL" not in name:
            return path.read_text("utf-8")
    raise SystemExit(f"Something cannot be shipped: {name} is GPL, or its text is not in {_STANDARD_TEXTS[0]}.")

"""Comparing and ordering the names of files, and telling them from web addresses."""

import re
from pathlib import PurePath
from unicodedata import normalize

NaturalKey = tuple[int | str, ...]

_NUMBER = re.compile(r"(\d{1,30})")


def is_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def is_hidden(name: str) -> bool:
    """Dot files, and the folder of resource forks that a Mac puts in a zip."""
    return name.startswith(".") or name == "__MACOSX"


def folded(name: str) -> str:
    """Without the differences of case and of accent encoding, which many disks ignore."""
    return normalize("NFC", name).casefold()


def natural(name: str) -> NaturalKey:
    """A key that puts f2 before f2v, and both before f10."""
    return tuple(int(run) if index % 2 else run for index, run in enumerate(_NUMBER.split(folded(name))))


def natural_path(path: PurePath) -> tuple[list[NaturalKey], PurePath]:
    return [natural(part) for part in (*path.parent.parts, path.stem)], path

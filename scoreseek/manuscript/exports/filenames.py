"""File names for pages, whose own names may repeat and may come from a stranger's manifest."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from unicodedata import normalize

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_MAX_BYTES = 200


def distinct_paths(pages: Sequence[tuple[int, str, str]], suffix: str) -> list[Path]:
    """A relative path for each (book's id, book's title, page's name).

    It is `NAME.suffix`, where a transcription of that page is looked for. If two books share a name, every
    book gets a folder; if two pages of one book do, the later gets a number.
    """
    names = ["/".join(map(_safe, name.split("/"))) for _, _, name in pages]
    owned = {(book, _folded(name)) for (book, _, _), name in zip(pages, names, strict=True)}
    if len({name for _, name in owned}) < len(owned):
        titles = {book: _safe(title) for book, title, _ in pages}
        folders = dict(zip(titles, _numbered(list(titles.values())), strict=True))
        names = [f"{folders[book]}/{name}" for (book, _, _), name in zip(pages, names, strict=True)]
    return [Path(name + suffix) for name in _numbered(names)]


def _safe(part: str) -> str:
    """One step of a path that stays inside its folder, on any system."""
    part = _FORBIDDEN.sub("_", part).encode()[:_MAX_BYTES].decode(errors="ignore").rstrip(". ")
    return f"_{part}" if not part or _DEVICE.fullmatch(part) else part


def _folded(name: str) -> str:
    """Many disks tell neither case nor the two spellings of an accent apart."""
    return normalize("NFC", name).casefold()


def _numbered(names: Sequence[str]) -> list[str]:
    reserved, given, numbered = set(map(_folded, names)), set(), []
    for name in names:
        if _folded(name) in given:
            name = next(new for n in count(2) if _folded(new := f"{name} ({n})") not in reserved)
        given.add(_folded(name))
        reserved.add(_folded(name))
        numbered.append(name)
    return numbered

"""Finding the transcription that goes with a page, however its name is spelt."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PurePath, PurePosixPath

from scoreseek.errors import InputError
from scoreseek.manuscript.sources import archive
from scoreseek.manuscript.sources.names import folded, is_address, is_hidden
from scoreseek.manuscript.sources.source import PageSource
from scoreseek.manuscript.transcription import MAX_TRANSCRIPTION_BYTES

# Editors add ".txt", or a second ".agnostic" where the system hides the first.
_ENDING = re.compile(r"(\.txt)?(\.agnostic)+(\.txt)*$", re.IGNORECASE)
_TIMESTAMP_STEP = 2.0  # seconds, on the coarsest file system


def is_transcription(path: PurePath) -> bool:
    return bool(_ENDING.search(path.name))


def transcription_of(source: PageSource) -> tuple[bytes, str] | None:
    """The bytes of the page's transcription, and the path to name in a message. None if it has none.

    An oversized file is cut one byte past the limit, for the parser to refuse. Raises `InputError` if the
    file cannot be opened.
    """
    found = locate(source)
    if found is None:
        return None
    path, member = found
    cited = str(path / member)
    try:
        if not member:
            with path.open("rb") as file:
                return file.read(MAX_TRANSCRIPTION_BYTES + 1), cited
        with archive.opened(path) as zipped, archive.opened_member(zipped, member) as packed:
            return packed.read(MAX_TRANSCRIPTION_BYTES + 1), cited
    except OSError as error:
        raise InputError(f"the transcription {cited} cannot be opened ({error.strerror})") from error
    except InputError as error:
        raise InputError(f"the transcription {cited}: {error}") from error


def locate(source: PageSource) -> tuple[Path, str] | None:
    """The transcription's file, or its zip and its name in there. One inside the zip comes first."""
    if is_address(source.location):
        return None
    path = Path(source.location)
    if source.member:
        inner = archive.path_of(source.member)
        of_several = source.name.endswith(f"{inner.stem}/{source.member_number}")
        name = f"{inner.parent / inner.stem}" + f"/{source.member_number}" * of_several
        if member := _listing(path).transcription(name, str(inner)):
            return path, member
    # The file may have been renamed since the page got its name.
    *folders, name = path.stem, *source.name.split("/")[1:]
    folder = path.parent
    for step in folders:
        folder /= _listing(folder).spelling(step)
    file = _listing(folder).transcription(name, name if folders else path.name)
    return (folder / file, "") if file else None


class _Listing:
    """The names in one folder or zip, for look-ups that ignore case."""

    def __init__(self, names: Iterable[tuple[PurePosixPath, str]]) -> None:
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._transcriptions: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._other_stems = set()
        for path, name in sorted(names, key=lambda pair: (len(pair[1]), pair[1])):
            self._spellings[folded(name)].append(name)
            if is_transcription(path):
                stem = _ENDING.sub("", str(path))
                self._transcriptions[folded(stem)].append((stem, name))
            else:
                self._other_stems.add(str(path.parent / path.stem))

    def spelling(self, name: str) -> str:
        spellings = self._spellings.get(folded(name), [name])
        return name if name in spellings else spellings[0]

    def transcription(self, stem: str, file: str) -> str:
        """`f1.agnostic` comes before `F1.agnostic`, which is left to `F1.png` if there is one."""
        named = [*self._transcriptions.get(folded(stem), []), *self._transcriptions.get(folded(file), [])]
        exact = [name for spelt, name in named if spelt in (stem, file)]
        return next(iter(exact + [name for spelt, name in named if spelt not in self._other_stems]), "")


def _listing(place: Path) -> _Listing:
    """Kept while the folder or zip is unchanged, since every page of a book asks for it."""
    try:
        changed = place.stat().st_mtime
        # A second change within one step of the clock would leave the same time stamp.
        is_settled = abs(time.time() - changed) > _TIMESTAMP_STEP
        return (_kept if is_settled else _kept.__wrapped__)(place, changed)
    except (OSError, InputError):
        return _Listing([])


@lru_cache(maxsize=8)
def _kept(place: Path, changed: float) -> _Listing:
    if place.is_dir():
        return _Listing((PurePosixPath(f.name), f.name) for f in place.iterdir() if not is_hidden(f.name))
    with archive.opened(place) as zipped:
        return _Listing(archive.members(zipped).items())

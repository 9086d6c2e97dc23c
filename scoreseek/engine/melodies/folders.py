"""Finding the melody files in folders, and the row of the labels that names each."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from scoreseek.errors import Failure
from scoreseek.melody.files import SUFFIXES, is_melody_file
from scoreseek.melody.labels import SUFFIXES as TABLE_SUFFIXES
from scoreseek.melody.labels import Label

_OTHER_FORMATS = {
    *(".mscz", ".mscx", ".sib", ".mus", ".musx", ".dorico", ".enc", ".cap"),
    *(".ly", ".gabc", ".gp", ".gp3", ".gp4", ".gp5", ".gpx"),
}
_ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".xz"}
_MARKS = {b"\nMThd": ".mid", b"\n**kern": ".krn", b"\nX:": ".abc", b"<score-": ".musicxml", b"<mei": ".mei"}


@dataclass(frozen=True)
class MelodyFile:
    path: Path  # as it was named
    folders: tuple[str, ...] = ()  # those between it and the folder that was asked for, the outermost first


def is_labels(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def file_patterns(labels: bool = False) -> str:
    """Such as "*.mid *.abc": those of melody files, or of tables of labels."""
    return " ".join(f"*{suffix}" for suffix in (TABLE_SUFFIXES if labels else SUFFIXES))


def find_files(paths: Iterable[str | Path]) -> tuple[list[MelodyFile], list[Failure]]:
    """Each file that is named, and the melody files anywhere under each folder.

    What looks like music but cannot be read is a failure. Hidden files and folders are passed over.
    """
    files: list[MelodyFile] = []
    failures: list[Failure] = []
    for path in map(Path, paths):
        if path.is_file():
            files.append(MelodyFile(path))
        elif not path.is_dir():
            failures.append(Failure(str(path), "there is no such file or folder"))
        elif found := list(_walk(path, (), frozenset())):
            files += [item for item in found if isinstance(item, MelodyFile)]
            failures += [item for item in found if isinstance(item, Failure)]
        else:
            failures.append(Failure(str(path), "the folder holds no melody files"))
    return files, failures


def _walk(folder: Path, folders: tuple[str, ...], above: frozenset[Path]) -> Iterator[MelodyFile | Failure]:
    """Links are followed, unless they lead back to one of the folders `above`."""
    try:
        place = folder.resolve()
        inside = [] if place in above else [(path, path.is_dir()) for path in sorted(folder.iterdir())]
    except OSError as error:
        yield Failure(str(folder), f"the folder cannot be opened ({error.strerror})")
        return
    for path, is_folder in inside:
        if path.name.startswith("."):
            continue
        if is_folder:
            yield from _walk(path, (*folders, path.name), above | {place})
        elif is_melody_file(path):
            yield MelodyFile(path, folders)
        elif cause := _why_unread(path):
            yield Failure(str(path), cause)


def _why_unread(path: Path) -> str | None:
    """None for a file that does not look like music."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        return "this format is not read: export it as MusicXML"
    if suffix in _ARCHIVES:
        return "archives are not read: unpack it first"
    with suppress(OSError):
        if path.is_file() and not path.name.endswith(("~", ".bak", ".md", ".html", ".py")):
            with path.open("rb") as file:
                start = b"\n" + file.read(4096).removeprefix(b"\xef\xbb\xbf")
            if ending := next((ending for mark, ending in _MARKS.items() if mark in start), None):
                return f"it looks like a melody file: end its name in {ending} to have it read"
    return None


def match_labels(paths: Sequence[Path], labels: Sequence[Label]) -> list[list[Label]]:
    """For each file, the rows that name it. The first is the one that agrees with most of its path."""
    by_name: dict[str, list[tuple[list[str], Label]]] = {}
    for label in labels:
        name, *folders = backwards(label.file.removesuffix(f"#{label.tune}") if label.tune else label.file)
        by_name.setdefault(name, []).append((folders, label))

    def match(path: Path) -> list[Label]:
        name, *folders = backwards(str(path.absolute()))
        rows = by_name.get(name, []) + by_name.get(Path(name).stem, [])
        fitting = [row for row in rows if row[0] == folders[: len(row[0])]]
        most = max((len(row[0]) for row in fitting), default=0)
        return [label for its_folders, label in fitting if len(its_folders) == most]

    return [match(path) for path in paths]


def backwards(path: str) -> list[str]:
    """A path's parts from the last to the first, spelled the same on every system."""
    return list(PureWindowsPath(unicodedata.normalize("NFC", path).casefold()).parts[::-1]) or [""]

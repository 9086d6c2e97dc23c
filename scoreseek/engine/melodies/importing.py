"""Finding melody files and turning them into rows that are ready to store."""

import hashlib
import os
import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from scoreseek.engine.melodies.records import pack_features
from scoreseek.engine.processes import process_pool
from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import MAX_XML_MEGABYTES, SUFFIXES, read_pieces
from scoreseek.melody.interpret import interpret
from scoreseek.melody.labels import Label
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.work import Work
from scoreseek.progress import Progress

_MOST_BYTES = MAX_XML_MEGABYTES << 20  # a larger file will be refused unread
_TRIAL_SECONDS = 0.2
_WORTH_A_POOL = 1.2  # seconds of work left; each new process first has to import the readers


@dataclass(frozen=True)
class MelodyFile:
    path: Path
    sub_folder: str | None  # the folder that holds it, if that lies inside one that was asked for


@dataclass(frozen=True)
class Prepared:
    """A piece, packed for the project file."""

    title: str
    piece: bytes
    features: tuple[str, bytes]
    warnings: tuple[str, ...]


def find_files(paths: Iterable[str | Path]) -> tuple[list[MelodyFile], list[Failure]]:
    """Each file that is named, and the melody files anywhere under each folder."""
    files, failures = [], []
    for path in map(Path, paths):
        if path.is_file():
            files.append(MelodyFile(path, None))
        elif not path.is_dir():
            failures.append(Failure(str(path), "there is no such file or folder"))
        elif inside := sorted(file for file in path.rglob("*") if _is_melody_file(file, path)):
            files += [MelodyFile(file, None if file.parent == path else file.parent.name) for file in inside]
        else:
            failures.append(Failure(str(path), "the folder holds no melody files"))
    return files, failures


def _is_melody_file(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not hidden and file.is_file()


def match_labels(paths: Sequence[Path], labels: Sequence[Label]) -> list[Label | None]:
    """The row that names each file. Where several do, the one that agrees with most of its path."""
    by_name: dict[str, list[tuple[list[str], Label]]] = {}
    for label in labels:
        name, *folders = _backwards(label.file)
        by_name.setdefault(name, []).append((folders, label))

    def match(path: Path) -> Label | None:
        name, *folders = _backwards(str(path.absolute()))
        rows = by_name.get(name, []) + by_name.get(Path(name).stem, [])
        fitting = [row for row in rows if row[0] == folders[: len(row[0])]]
        return max(fitting, key=lambda row: len(row[0]))[1] if fitting else None

    return [match(path) for path in paths]


def _backwards(path: str) -> list[str]:
    """A path's parts from the last to the first, spelled the same on every system."""
    return list(PureWindowsPath(unicodedata.normalize("NFC", path).casefold()).parts[::-1]) or [""]


def file_digest(path: Path) -> str:
    """Of the name too: a copy under another name is a variation of its own, which `suspects` will flag."""
    with path.open("rb") as file:
        content = file.read(min(path.stat().st_size, _MOST_BYTES))
    return hashlib.sha256(os.fsencode(path.name) + content).hexdigest()


def read_melodies(path: Path) -> list[tuple[Work, Melody] | Failure]:
    """Each piece of a file with its melody, or why it has none."""
    results: list[tuple[Work, Melody] | Failure] = []
    pieces = read_pieces(path)
    for piece in pieces:
        if isinstance(piece, Failure):
            results.append(piece)
            continue
        try:
            results.append((piece, interpret(piece)))
        except InputError as error:
            results.append(Failure(f"{path} ({piece.title})" if len(pieces) > 1 else str(path), str(error)))
    return results


def prepare(piece: Work, melody: Melody) -> Prepared:
    return Prepared(piece.title, piece.to_bytes(), pack_features(Features.of(melody)), melody.warnings)


def prepare_file(path: Path) -> list[Prepared | Failure]:
    return [item if isinstance(item, Failure) else prepare(*item) for item in read_melodies(path)]


def prepare_files(paths: Sequence[Path], workers: int, progress: Progress) -> list[list[Prepared | Failure]]:
    """Starts on this thread, and hands the rest to `workers` processes if it proves to be a long job."""
    results: list[list[Prepared | Failure]] = []
    started = time.monotonic()
    for done, path in enumerate(paths):
        elapsed, left = time.monotonic() - started, len(paths) - done
        # The first files also pay for imports, so they say little about the pace.
        if workers > 1 and done > 2 and elapsed > _TRIAL_SECONDS and elapsed / done * left > _WORTH_A_POOL:
            break
        progress(done, len(paths), "Reading melodies")
        results.append(prepare_file(path))
    else:
        return results

    with process_pool(min(workers, left)) as pool:
        for result in pool.map(prepare_file, paths[done:], chunksize=max(1, round(0.1 * done / elapsed))):
            progress(len(results), len(paths), "Reading melodies")
            results.append(result)
    return results

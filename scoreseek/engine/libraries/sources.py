"""What libraries are built from: the repertories that scoreseek knows of, and any folder."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from scoreseek.engine.libraries import downloads
from scoreseek.engine.libraries.building import Batch
from scoreseek.engine.libraries.library import About, Packed
from scoreseek.engine.melodies.folders import find_files
from scoreseek.engine.melodies.records import storable
from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import read_pieces
from scoreseek.melody.files.volpiano import read_volpiano
from scoreseek.progress import Progress

IN_MUSIC21 = {
    "palestrina": ("palestrina",),
    "bach": ("bach",),
    "essen": ("essenFolksong",),
    "tunebooks": ("airdsAirs", "oneills1850", "ryansMammoth", "miscFolk"),
}
"""The folders of its corpus, by library. The stand-alone application packs them."""
_FILES_AT_ONCE, _CHANTS_AT_ONCE = 40, 1000
_CHANT_COLUMNS = "melody", "incipit", "cantus_id", "siglum", "folio", "mode", "genre", "chantlink"
_MUSIC21_TERMS = (
    "Distributed with music21 by leave of the encoders, who keep their rights. Some encodings are not for "
    "commercial use: see license.txt in music21's corpus, and the files' headers."
)

Gathered = tuple[list[Batch], list[Failure]]


@dataclass(frozen=True)
class Source:
    about: About
    gather: Callable[[Path, Progress], Gathered]  # given a folder for its downloads


def source_of(path: Path, name: str) -> Source:
    """A folder of scores, a tunebook, or a table of chants with the columns of the Cantus databases."""
    about = About(name, storable(path.stem), source=storable(str(path)))
    return Source(about, lambda *_: _chants(path) if path.suffix.lower() == ".csv" else _files([path]))


def _files(paths: Sequence[Path]) -> Gathered:
    found, failures = find_files(paths)
    if not found:
        raise InputError(failures[0].cause)
    items = [(str(it.path), (stat := it.path.stat()).st_size, stat.st_mtime_ns) for it in found]
    return _batches(_read_file, items, _FILES_AT_ONCE), failures


def _read_file(item: tuple[str, int, int]) -> Iterator[Packed | Failure]:
    path = Path(item[0])
    for piece in read_pieces(path):
        yield piece if isinstance(piece, Failure) else Packed.of(piece, storable(path.name))


def _chants(table: Path) -> Gathered:
    try:
        with table.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            if "melody" not in (rows.fieldnames or ()):
                raise InputError("the table has no column “melody”, with Volpiano")
            items = [tuple(row.get(name, "") for name in _CHANT_COLUMNS) for row in rows if row["melody"]]
    except (csv.Error, UnicodeError) as error:
        raise InputError(f"it is not a CSV file in UTF-8 ({error})") from error
    return _batches(_read_chant, items, _CHANTS_AT_ONCE), []


def _read_chant(row: tuple[str, ...]) -> Iterator[Packed]:
    fields = dict(zip(_CHANT_COLUMNS, row, strict=True))
    with suppress(InputError):  # many records hold only a clef and the sign for missing notes
        work = read_volpiano(fields.pop("melody"), fields.pop("incipit"))
        place = ", ".join(filter(None, [fields["siglum"], fields["folio"]]))
        yield Packed.of(replace(work, metadata=fields), place, fields["cantus_id"])


def _batches(
    read: Callable[..., Iterator[Packed | Failure]], items: Sequence[object], size: int
) -> list[Batch]:
    return [Batch(read, items[start : start + size]) for start in range(0, len(items), size)]


def _package(name: str, advice: str) -> Path:
    """Found without importing it."""
    if not ((spec := find_spec(name)) and spec.origin):
        raise InputError(f"the package {name} is not installed: {advice}")
    return Path(spec.origin).parent


def _from_music21(folders: Sequence[str], workshop: Path, progress: Progress) -> Gathered:
    corpus = _package("music21", "install scoreseek again") / "corpus"
    return _files([corpus / folder for folder in folders])[0], []  # its other files are analyses and drafts


def _from_pycantus(workshop: Path, progress: Progress) -> Gathered:
    package = _package("pycantus", "run “pip install --no-deps pycantus”, or give the path of its chants.csv")
    return _chants(package / "dataset_files" / "cantuscorpus_v1.0" / "chants.csv")


def _downloaded(download: Callable[[Path, Progress], None], workshop: Path, progress: Progress) -> Gathered:
    (folder := workshop / "downloads").mkdir(exist_ok=True)
    download(folder, progress)
    return _files([folder])


def _in_music21(name: str, title: str, credit: str) -> Source:
    return Source(
        About(name, title, credit, _MUSIC21_TERMS, "music21's corpus"),
        partial(_from_music21, IN_MUSIC21[name]),
    )


_KNOWN = (
    _in_music21("palestrina", "Palestrina's masses", "Edited by John Miller, and converted by Bret Aarden."),
    _in_music21("bach", "Bach's chorales", "music21's corpus, whose files name their encoders."),
    _in_music21(
        "essen",
        "The Essen folk songs",
        "Helmut Schaffrath and Ewa Dahlig-Turek; the ABC files are by Seymour Shlien.",
    ),
    _in_music21(
        "tunebooks",
        "Aird's, O'Neill's and Ryan's tunebooks",
        "music21's corpus, whose files name their transcribers.",
    ),
    Source(
        About(
            "chants",
            "Chants of the Cantus databases",
            "CantusCorpus 1.0, gathered from the databases of the Cantus Index.",
            "CC BY-NC-SA 4.0",
            "the pycantus package",
        ),
        _from_pycantus,
    ),
    Source(
        About(
            "jrp",
            "The Josquin Research Project",
            "Jesse Rodin and Craig Sapp, Stanford University.",
            "Take them as CC BY-NC 4.0, and see the project's own terms.",
            "https://github.com/josquin-research-project",
        ),
        partial(_downloaded, downloads.josquin_research_project),
    ),
    Source(
        About(
            "1520s",
            "The 1520s Project",
            "Benjamin Ory and the project's editors.",
            "CC BY-NC 4.0, though the files' headers reserve all rights.",
            "https://github.com/benory/1520s-project-scores",
        ),
        partial(_downloaded, downloads.project_1520s),
    ),
)
KNOWN = {source.about.name: source for source in _KNOWN}

"""The real ink and the real music that the shipped model learns from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scoreseek.errors import InputError
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.neural.batches import Transcribed
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.staff import Image, grey
from scoreseek.manuscript.synthesis import music
from scoreseek.manuscript.synthesis.autographs import Autograph, autographs_of
from scoreseek.manuscript.synthesis.muscima import read_pages
from scoreseek.manuscript.synthesis.specimens import Specimens, specimens_of
from scoreseek.manuscript.transcription import read_transcription

VALIDATION_MADRIGALS = ("eremita_merpur", "porta_lopensai")
# The other ten pieces of the partbooks are for measuring.
_PARTBOOKS = "cavatoni cottone fiesco marenzio neriti palestrina pordenon sabino spontone vinci"


@dataclass(frozen=True)
class Material:
    transcribed: list[Transcribed]
    validation: list[Transcribed]
    books: list[list[Image]]  # the strips of each book that has no transcription
    writers: list[Specimens]
    autographs: list[Autograph]
    repertory: list[music.Voice]


def read_material(data: Path) -> Material:
    """From the folder that the model card describes."""
    madrigals = _pages(data, "seils/train/*.jpg")
    kept_aside = [page for page in madrigals if page.stem.startswith(VALIDATION_MADRIGALS)]
    if not 0 < len(kept_aside) < len(madrigals):
        raise InputError(f"{data} lacks some madrigals of manuscripts/seils/train")
    folders = ["brucena", *(f"partbooks/{composer}-*" for composer in _PARTBOOKS.split())]
    books = [_pages(data, f"{folder}/*.jpg") for folder in folders]
    writers = []
    autographs: list[Autograph] = []
    for page in read_pages(data / "glyphs/muscima-pp-v2.0.tar.gz"):
        writers.append(specimens_of(page))
        autographs += autographs_of(page)
    return Material(
        _transcribed(page for page in madrigals if page not in kept_aside),
        _transcribed(kept_aside),
        [[strip for page in book for strip in _strips(page)] for book in books],
        writers,
        autographs,
        music.read_repertory(),
    )


def _pages(data: Path, pattern: str) -> list[Path]:
    if pages := sorted(data.glob(f"manuscripts/{pattern}")):
        return pages
    raise InputError(f"{data} lacks the pages manuscripts/{pattern}")


def _strips(path: Path) -> list[Image]:
    page = images.load(path, number=1)
    pixels = grey(page)
    return [staff.to_read(pixels) for staff in find_staves(page) if staff.written]


def _transcribed(pages: Iterable[Path]) -> list[Transcribed]:
    """The staves of those pages that have as many as their transcriptions."""
    staves: list[Transcribed] = []
    for page in pages:
        strips, lines = _strips(page), read_transcription(page.with_suffix(".agnostic"))
        if len(strips) == len(lines):
            staves += zip(strips, lines, strict=True)
    return staves

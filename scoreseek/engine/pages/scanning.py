"""The work on one page, from pixels to readings. It touches no project, so it can run anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoreseek.engine.pages.files import turned_page
from scoreseek.engine.pages.models import LoadedModel
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.layout import merged
from scoreseek.manuscript.pairing import certain_reading, pair_page
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.registration import miniature
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.sources import PageSource
from scoreseek.manuscript.staff import Image, Staff, grey
from scoreseek.manuscript.transcription import Transcription, format_transcription

READER = 2
"""Raise it when `scan_page` gives other results, so that projects read their pages again."""


@dataclass(frozen=True)
class Task:
    source: PageSource
    digest: str
    turns: int
    width: int | None
    height: int | None
    transcription: str
    staves: tuple[Staff, ...]  # those that must stay as they are
    find: bool  # whether to look for others
    present: tuple[Staff, ...] = ()  # all that the page has now, whose order is kept
    deleted: tuple[Staff, ...] = ()  # those that must not be found again
    may_turn: bool = False  # whether the page holds no work of the user's, so that it may be turned upright


@dataclass(frozen=True)
class StaffScan:
    runs_on: bool
    transcribed: bytes | None
    recognised: bytes


@dataclass(frozen=True)
class Scan:
    width: int
    height: int
    model: str
    staves: tuple[Staff, ...]
    readings: dict[Staff, StaffScan]  # of the written staves
    unplaced: str  # the lines of the transcription that fit no staff
    miniature: bytes
    turns: int  # the size and the staves are those of the page so turned
    legible: bool = True
    warning: str = ""


def scan_page(task: Task, model: LoadedModel, image: Image | None = None) -> Scan:
    """`image` saves loading the page again."""
    page = (
        turned_page(task.source, task.digest, task.turns, task.width, task.height) if image is None else image
    )
    staves = merged(find_staves(page), task.staves, task.present, task.deleted) if task.find else task.staves
    pixels, lines = grey(page), Transcription.parse(task.transcription).lines
    written = (staff for staff in staves if staff.written)
    read = {staff: model.recogniser.lattice(staff.to_read(pixels)).reading() for staff in written}
    if len(read) != len(lines):  # the finder takes any dark mark for writing, even ink from the facing page
        read = {staff: it for staff, it in read.items() if staff in task.staves or not it.looks_blank}
        staves = [replace(staff, written=staff in read) for staff in staves]
    pairing = pair_page([reading.best for reading in read.values()], lines) if lines else None
    truths = pairing.staves if pairing else [None] * len(read)
    scans = dict(zip(read, map(_packed, read, read.values(), truths), strict=True))
    unplaced = format_transcription(pairing.missed if pairing else [])
    height, width = pixels.shape
    return Scan(width, height, model.digest, tuple(staves), scans, unplaced, miniature(pixels), task.turns)


def _packed(staff: Staff, reading: Reading, truth: Sequence[str] | None) -> StaffScan:
    runs_on = any(token.startswith("custos") for token in (truth or reading.best)[-1:])
    transcribed = pack(certain_reading(truth, reading, staff.width)) if truth else None
    return StaffScan(runs_on, transcribed, pack(reading))

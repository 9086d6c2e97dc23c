"""The work on one page, from pixels to readings. It touches no project, so it can run anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoreseek.engine.pages.catalogue import turned_page
from scoreseek.engine.pages.models import LoadedModel
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.layout import keeping
from scoreseek.manuscript.pairing import certain_reading, pair_page
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.sources import PageSource
from scoreseek.manuscript.staff import Image, Staff, grey
from scoreseek.manuscript.transcription import format_transcription


@dataclass(frozen=True)
class Task:
    source: PageSource
    turns: int
    width: int | None
    height: int | None
    transcription: str
    staves: tuple[Staff, ...]
    find: bool  # whether to look for staves other than those given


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


def scan_page(task: Task, model: LoadedModel, image: Image | None = None) -> Scan:
    """`image` saves loading the page again."""
    page = turned_page(task.source, task.turns, task.width, task.height) if image is None else image
    staves = keeping(task.staves, find_staves(page)) if task.find else task.staves
    pixels, lines = grey(page), [line.split() for line in task.transcription.splitlines()]
    written = (staff for staff in staves if staff.written)
    read = {staff: model.recogniser.lattice(staff.to_read(pixels)).reading() for staff in written}
    if len(read) != len(lines):  # the finder takes any dark mark for writing, even ink from the facing page
        read = {staff: it for staff, it in read.items() if staff in task.staves or not it.looks_blank}
        staves = [replace(staff, written=staff in read) for staff in staves]
    pairing = pair_page([reading.best for reading in read.values()], lines) if lines else None
    truths = pairing.staves if pairing else [None] * len(read)
    scans = dict(zip(read, map(_packed, read, read.values(), truths), strict=True))
    unplaced = format_transcription(pairing.missed if pairing else [])
    return Scan(page.shape[1], page.shape[0], model.digest, tuple(staves), scans, unplaced)


def _packed(staff: Staff, reading: Reading, truth: Sequence[str] | None) -> StaffScan:
    runs_on = any(token.startswith("custos") for token in (truth or reading.best)[-1:])
    transcribed = pack(certain_reading(truth, reading, staff.width)) if truth else None
    return StaffScan(runs_on, transcribed, pack(reading))

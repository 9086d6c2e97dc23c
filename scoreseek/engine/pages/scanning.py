"""The work on one page, from pixels to readings. It touches no project, so it can run anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoreseek.engine.pages.catalogue import turned_page
from scoreseek.engine.pages.models import LoadedModel
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.layout import keeping
from scoreseek.manuscript.pairing import certain_reading, pair_page
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.sources import PageSource
from scoreseek.manuscript.staff import Image, Staff, grey, positive
from scoreseek.manuscript.symbols import format_transcription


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
    written, pixels = [staff for staff in staves if staff.written], grey(page)
    readings = [model.recogniser.lattice(positive(staff.strip(pixels))).reading() for staff in written]
    lines = [line.split() for line in task.transcription.splitlines()]
    pairing = pair_page([reading.best for reading in readings], lines) if lines else None
    truths = pairing.staves if pairing else [None] * len(written)
    scans = dict(zip(written, map(_packed, written, readings, truths), strict=True))
    unplaced = format_transcription(pairing.missed if pairing else [])
    return Scan(page.shape[1], page.shape[0], model.digest, tuple(staves), scans, unplaced)


def _packed(staff: Staff, reading: Reading, truth: Sequence[str] | None) -> StaffScan:
    runs_on = any(token.startswith("custos") for token in (truth or reading.best)[-1:])
    transcribed = pack(certain_reading(truth, reading, staff.width)) if truth else None
    return StaffScan(runs_on, transcribed, pack(reading))

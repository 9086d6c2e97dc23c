"""The work on one page, from pixels to readings. It touches no project, so it can run anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoreseek.engine.pages.files import turned_page
from scoreseek.engine.pages.models import DEFAULT, LoadedModel, shipped
from scoreseek.manuscript import continuation, legibility
from scoreseek.manuscript.colour import with_colour
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.layout import merged
from scoreseek.manuscript.likeness import tracing
from scoreseek.manuscript.pairing import certain_reading
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.recogniser import Recogniser
from scoreseek.manuscript.registration import miniature
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.sources import PageSource
from scoreseek.manuscript.staff import Image, Staff, grey
from scoreseek.manuscript.transcription import Transcription, format_transcription
from scoreseek.manuscript.verification import Verdict, verify

READER = 3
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
    tracing: bytes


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


@dataclass(frozen=True)
class _View:
    """A page lying one way up, and what a network reads on its written staves."""

    page: Image
    pixels: Image  # grey
    turns: int
    staves: Sequence[Staff]
    strips: dict[Staff, Image]
    read: dict[Staff, Reading]

    @property
    def readings(self) -> list[Reading]:
        return list(self.read.values())


def scan_page(task: Task, model: LoadedModel, image: Image | None = None) -> Scan:
    """`image` saves loading the page again."""
    page = (
        turned_page(task.source, task.digest, task.turns, task.width, task.height) if image is None else image
    )
    # HMMs are as sure of their mistakes as of the rest, so a network judges the page for them.
    network = model if model.model.kind == "neural" else shipped(DEFAULT)
    staves = merged(find_staves(page), task.staves, task.present, task.deleted) if task.find else task.staves
    view = _view(page, task.turns, staves, network.recogniser)
    if task.may_turn and not task.turns:
        view = _upright(view, network.recogniser)
    transcription, judged = Transcription.parse(task.transcription), view.read
    if len(judged) != len(transcription.lines):
        # The finder takes any dark mark for writing, even ink from the facing page.
        judged = {staff: it for staff, it in judged.items() if staff in task.staves or not it.looks_blank}

    def readings_by(reader: LoadedModel) -> list[Reading]:
        if reader == network:
            return list(judged.values())
        return [reader.recogniser.reading(view.strips[staff]) for staff in judged]

    read, verdict = readings_by(model), Verdict((None,) * len(judged))
    if transcription.lines:
        # Always by the shipped network, so that what is truth does not change with the model in use.
        judge = shipped(DEFAULT)
        guides = None if model == judge else read
        verdict = verify(transcription, readings_by(judge), judge.recogniser.vocabulary, guides)
    read = [with_colour(reading, staff, view.page) for staff, reading in zip(judged, read, strict=True)]
    # HMMs that the user has trained may know a notation that the network does not.
    trusted = model not in (network, shipped("hmm"))
    return Scan(
        view.pixels.shape[1],
        view.pixels.shape[0],
        model.digest,
        tuple(replace(staff, written=staff in judged) for staff in view.staves),
        dict(
            zip(
                judged,
                map(_packed, judged, (view.strips[it] for it in judged), read, verdict.truths),
                strict=True,
            )
        ),
        format_transcription(verdict.unplaced),
        miniature(view.pixels),
        view.turns,
        legible=trusted or any(verdict.truths) or legibility.is_legible(readings_by(network)),
        warning=verdict.warning,
    )


def _upright(view: _View, network: Recogniser) -> _View:
    if legibility.may_be_sideways(view.readings):
        turned = _turned(view, 1, network)
        view = turned if legibility.is_sideways(view.readings, turned.readings) else view
    staves = sorted(view.read, key=lambda staff: -staff.width)
    inverted = (network.reading(staff.upside_down().to_read(view.pixels)) for staff in staves)
    if legibility.is_upside_down([view.read[staff] for staff in staves], inverted):
        turned = _turned(view, 2, network)
        view = turned if legibility.reads_better(turned.readings, view.readings) else view
    return view


def _turned(view: _View, turns: int, network: Recogniser) -> _View:
    page = np.ascontiguousarray(np.rot90(view.page, -turns))
    return _view(page, (view.turns + turns) % 4, find_staves(page), network)


def _view(page: Image, turns: int, staves: Sequence[Staff], network: Recogniser) -> _View:
    pixels = grey(page)
    strips = {staff: staff.to_read(pixels) for staff in staves if staff.written}
    return _View(page, pixels, turns, staves, strips, {it: network.reading(strips[it]) for it in strips})


def _packed(staff: Staff, strip: Image, reading: Reading, truth: Sequence[str] | None) -> StaffScan:
    runs_on = continuation.runs_on(truth or reading.best)
    transcribed = pack(certain_reading(truth, reading, staff.width)) if truth else None
    return StaffScan(runs_on, transcribed, pack(reading), tracing(strip))

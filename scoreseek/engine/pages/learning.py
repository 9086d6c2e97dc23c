"""Measuring and training recognisers on the staves whose truth is known."""

from collections.abc import Sequence
from dataclasses import replace

from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import PageStaff
from scoreseek.errors import InputError
from scoreseek.manuscript import evaluation
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.staff import Image
from scoreseek.progress import Progress, silent, tracked

Sample = tuple[Image, tuple[str, ...]]


class Learning:
    def __init__(self, pages: Pages, models: Models) -> None:
        self._pages = pages
        self._models = models

    def evaluate(self, progress: Progress = silent) -> evaluation.Evaluation:
        """The model in use against the truth. A transcribed line that fits no staff counts as all errors."""
        if failures := self._pages.index(progress):
            raise InputError(f"every page must be read before evaluating, but {failures[0]}")
        found = [(staff.truth or (), staff.recognised) for staff in self._pages.known_staves()]
        missed = [(line, None) for lines in self._pages.unplaced_lines().values() for line in lines]
        return evaluation.evaluate([*found, *missed])

    def train(self, recogniser: str, name: str, progress: Progress = silent) -> Model:
        """A new model of that kind, from every known staff."""
        samples = self._samples(self._pages.known_staves(), progress)
        from scoreseek.manuscript.hmm import train_hmm

        model = train_hmm(samples, progress)
        books = ", ".join(book.title for book in self._pages.books())
        provenance = {"name": name, "data": f"{len(samples)} staves of {books}"}
        provenance["command"] = f"scoreseek pages train --recogniser {recogniser}"
        return replace(model, provenance={**model.provenance, **provenance})

    def _samples(self, staves: Sequence[PageStaff], progress: Progress) -> list[Sample]:
        samples = [
            (self._pages.strip(staff), staff.truth)
            for staff in tracked(staves, progress, "Cutting staves")
            if staff.truth
        ]
        if not samples:
            raise InputError("there is nothing to learn from: add transcriptions or confirm some staves")
        return samples

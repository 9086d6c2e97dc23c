"""`project.learning`: measuring and training recognisers on the staves whose truth is known."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from scoreseek.engine import extras
from scoreseek.engine.pages.models import DEFAULT, Models
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import PageStaff
from scoreseek.errors import InputError
from scoreseek.manuscript import evaluation
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.suggestions import worth_correcting
from scoreseek.manuscript.pairing import expected_errors
from scoreseek.manuscript.recogniser import Recogniser, load_recogniser
from scoreseek.manuscript.staff import Image
from scoreseek.metrics import symbol_error_rate
from scoreseek.plurals import counted
from scoreseek.progress import Progress, silent, tracked

if TYPE_CHECKING:
    from scoreseek.manuscript.neural.training import Budget, CurvePoint

Sample = tuple[Image, tuple[str, ...]]

FEWEST_STAVES = 4  # known ones, to learn from them
FEWEST_UNKNOWN = 15  # and others, to learn from its own readings
_MOST_UNKNOWN, _RUN = 120, 8
_HELD_OUT = range(2, 31)  # staves: a fifth of those known, within these bounds
_CONSIDERED = 400  # staves among which suggestions are made
_SURER = 0.5  # expected errors that settle a tie, which is common on two staves


@dataclass(frozen=True)
class Lesson:
    trained: int  # known staves
    self_taught: int  # and others
    held_out: int
    before: float  # symbol error on the held-out staves, if there are any
    after: float
    key: str | None  # of the new model, now in use; None if it was no better


class Learning:
    def __init__(self, pages: Pages, models: Models) -> None:
        self._pages = pages
        self._models = models

    def evaluate(self, progress: Progress = silent) -> evaluation.Evaluation:
        """The model in use against the truth.

        A transcribed line that fits no staff counts as all errors, and so does a staff that fits no line.
        """
        if failures := self._pages.index(progress):
            raise InputError(f"every page must be read before evaluating, but {failures[0]}")
        found = [(staff.truth or (), staff.recognised) for staff in self._pages.judged_staves()]
        missed = [(line, None) for lines in self._pages.unplaced_lines().values() for line in lines]
        return evaluation.evaluate([*found, *missed])

    def suggestions(self, count: int = 10, book: int | None = None) -> list[PageStaff]:
        """The staves that are most worth correcting next."""
        ids = self._pages.unknown_staves(book)
        sample = sorted(random.Random(0).sample(ids, min(len(ids), _CONSIDERED)))
        staves = [self._pages.staff(id) for id in sample]
        confirmed = (staff.truth or () for staff in self._pages.known_staves()[:_CONSIDERED])
        return [staves[i] for i in worth_correcting([staff.reading for staff in staves], count, confirmed)]

    def train(self, recogniser: str, name: str, progress: Progress = silent) -> Model:
        """A new "hmm" or "neural" model from every known staff. A neural one starts from the one in use."""
        staves = self._pages.known_staves()
        if not any(staff.truth for staff in staves):
            raise InputError("there is nothing to learn from: add transcriptions or confirm some staves")
        if recogniser == "hmm":
            from scoreseek.manuscript.hmm import train_hmm

            model = train_hmm(self._samples(staves, progress), progress)
        else:
            extras.require("train")
            from scoreseek.manuscript.neural.training import learn

            model = learn(self._base(), self._samples(staves, progress), progress)
        return self._signed(model, name, staves, f"scoreseek pages train --recogniser {recogniser}")

    def learn_hand(
        self,
        progress: Progress = silent,
        watch: Callable[["CurvePoint"], None] = lambda point: None,
        budget: "Budget | None" = None,
        book: int | None = None,
    ) -> Lesson:
        """Train on most known staves and on the model's own readings of the rest, or of those in `book`.

        The new model is put to use unless the known staves that were kept aside show it to be no better.
        """
        extras.require("train")
        from scoreseek.manuscript.neural.training import learn

        seen = set(json.loads(self._pages.database.setting(f"trained {self._models.key}") or "[]"))
        known, unknown = [staff for staff in self._pages.known_staves() if staff.truth], self._unknown(book)
        if len(known) < FEWEST_STAVES and not unknown:
            raise InputError(
                f"confirm {counted(FEWEST_STAVES - len(known), 'more staff')} first, or add pages"
            )
        training, held_out = _divided(known, seen)
        unknown = unknown if len(unknown) > len(training) else []
        samples, checks = (self._samples(staves, progress) for staves in (training, held_out))
        strips = [self._pages.strip(staff) for staff in tracked(unknown, progress, "Cutting staves")]
        model = learn(self._base(), samples, progress, checks, watch, budget, strips)
        before, old_doubt = _judge(self._models.load().recogniser, checks)
        after, new_doubt = _judge(load_recogniser(model), checks)
        key = None
        if not checks or after < before or (after == before and new_doubt < old_doubt - _SURER):
            taught = f"{len(training)} staves" if training else "self-taught"
            name = f"{self._titles(training + unknown)[:24]}, {taught}"
            key = self._models.keep(self._signed(model, name, training + unknown, "Learn this hand"))
            trained = sorted(seen.union(staff.id for staff in training))
            self._pages.database.set_setting(f"trained {key}", json.dumps(trained))
            self._models.use(key)
        return Lesson(len(training), len(unknown), len(held_out), before, after, key)

    def _unknown(self, book: int | None) -> list[PageStaff]:
        """Staves for self-training, or none if too few. They come in runs, to load few pages."""
        ids = sorted(self._pages.unknown_staves(book))
        runs = [ids[start : start + _RUN] for start in range(0, len(ids), _RUN)]
        chosen = sorted(random.Random(0).sample(runs, min(len(runs), _MOST_UNKNOWN // _RUN)))
        return [self._pages.staff(id) for run in chosen for id in run] if len(ids) >= FEWEST_UNKNOWN else []

    def _base(self) -> Model:
        in_use = self._models.load().model
        return in_use if in_use.kind == "neural" else self._models.load(DEFAULT).model

    def _titles(self, staves: Sequence[PageStaff]) -> str:
        books = {self._pages.page(page).book for page in {staff.page for staff in staves}}
        return ", ".join(book.title for book in self._pages.books() if book.id in books)

    def _signed(self, model: Model, name: str, staves: Sequence[PageStaff], command: str) -> Model:
        data = f"{model.provenance.get('data', f'{len(staves)} staves')} of {self._titles(staves)}"
        return replace(model, provenance={**model.provenance, "name": name, "data": data, "command": command})

    def _samples(self, staves: Sequence[PageStaff], progress: Progress) -> list[Sample]:
        staves = [staff for staff in staves if staff.truth]
        return [(self._pages.strip(it), it.truth or ()) for it in tracked(staves, progress, "Cutting staves")]


def _judge(recogniser: Recogniser, samples: Sequence[Sample]) -> tuple[float, float]:
    """The symbol error, and the expected number of errors."""
    read = [(truth, recogniser.lattice(strip).reading()) for strip, truth in samples]
    error = symbol_error_rate((truth, reading.best) for truth, reading in read)
    return error, sum(expected_errors(truth, reading) for truth, reading in read)


def _divided(staves: Sequence[PageStaff], seen: set[int]) -> tuple[list[PageStaff], list[PageStaff]]:
    """Staves to train on, and staves to judge by, which the model in use has not been trained on either."""
    unseen = [staff for staff in staves if staff.id not in seen]
    if staves and not unseen:
        raise InputError("confirm 1 more staff first")
    if len(staves) < FEWEST_STAVES:
        return [], unseen
    count = min(max(len(staves) // 5, _HELD_OUT[0]), _HELD_OUT[-1], len(unseen))
    held_out = [unseen[(2 * index + 1) * len(unseen) // (2 * count)] for index in range(count)]
    return [staff for staff in staves if staff not in held_out], held_out

"""`project.learning`: measuring and training recognisers on the staves whose truth is known."""

import json
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import nan
from statistics import fmean
from typing import TYPE_CHECKING

from scoreseek.engine import extras
from scoreseek.engine.pages.models import DEFAULT, Models
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import Book, PageStaff
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript import evaluation
from scoreseek.manuscript.fingerprints import fingerprints, trained_on, with_record
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.suggestions import worth_correcting
from scoreseek.manuscript.pairing import expected_errors
from scoreseek.manuscript.recogniser import Recogniser, load_recogniser
from scoreseek.manuscript.staff import Image
from scoreseek.manuscript.verification import is_copied
from scoreseek.metrics import symbol_error_rate
from scoreseek.plurals import counted
from scoreseek.progress import Progress, silent, tracked

if TYPE_CHECKING:
    from scoreseek.manuscript.neural.training import CurvePoint

Sample = tuple[Image, tuple[str, ...]]

FEWEST_STAVES = 4  # known ones, to learn from them
FEWEST_UNKNOWN = 15  # and others, to learn from its own readings
_MOST_UNKNOWN, _RUN = 120, 8
FEWEST_JUDGES, _MOST_JUDGES = 2, 60  # of a book's known staves
_TRIAL_SHARE, _FEWEST_TRIAL_STEPS = 0.15, 150  # of the steps of learning
_CONSIDERED = 400  # staves among which suggestions are made
_SURER = 0.5  # expected errors that settle a tie


@dataclass(frozen=True)
class Trial:
    """One book's staves as its model reads them, and as they are read after learning from other staves."""

    book: Book
    staves: int
    symbols: int
    before: float  # symbol error, from 0 to 1
    after: float
    adopted: bool  # whether the new model now reads the book


@dataclass(frozen=True)
class Learnt:
    """What `learn_hand` did."""

    trained: int  # known staves
    self_taught: int  # and others
    key: str | None  # of the new model, if it was put to use for a book
    trials: tuple[Trial, ...]
    unmeasured: str | None = None  # its key if nothing could judge it: it is in the project, but not in use

    @property
    def held_out(self) -> int:
        """The staves that judged."""
        return sum(trial.staves for trial in self.trials)

    @property
    def before(self) -> float:
        """The symbol error on all of them; NaN if there are none."""
        return self._pooled([trial.before for trial in self.trials])

    @property
    def after(self) -> float:
        return self._pooled([trial.after for trial in self.trials])

    def _pooled(self, errors: Sequence[float]) -> float:
        return fmean(errors, [trial.symbols for trial in self.trials]) if errors else nan


class Learning:
    """Errors are shares of the true symbols, from 0 to 1. Books are given by id.

    >>> learnt = project.learning.learn_hand(book=project.pages.books()[0].id)
    >>> print(learnt.before, learnt.after, project.learning.evaluate().symbol_error)
    """

    def __init__(self, pages: Pages, models: Models) -> None:
        self._pages = pages
        self._models = models

    def evaluate(self, progress: Progress = silent) -> evaluation.Evaluation:
        """Each book's model against the truth.

        A transcribed line that fits no staff counts as all errors, and so does a staff that fits no line.
        """
        if failures := self._pages.index(progress):
            raise InputError(f"every page must be read before evaluating, but {failures[0]}")
        staves = self._pages.judged_staves()
        found = {staff: (staff.truth or (), staff.recognised) for staff in staves}
        missed = [line for lines in self._pages.unplaced_lines().values() for line in lines]
        warnings = [Failure(page.name, page.warning) for page in self._pages.all() if page.warning]
        if warnings and not found and not missed:
            raise InputError(f"there is nothing to evaluate. {warnings[0]}")
        seen = self._seen(staves)
        unseen = {staff: pair for staff, pair in found.items() if staff.id not in seen}
        if is_copied([pair for staff, pair in unseen.items() if not staff.confirmed]):
            raise InputError(
                "the transcriptions are the recogniser's own readings, doubtful symbols and all: "
                "correct them, or move them away from the images and add the pages again"
            )
        result = evaluation.evaluate([*found.values(), *((line, None) for line in missed)])
        pairs = [(truth, reading.best) for truth, reading in unseen.values()]
        error = symbol_error_rate([*pairs, *((line, ()) for line in missed)])
        return replace(result, seen=len(seen), unseen_error=error, pages_left_out=len(warnings))

    def suggestions(self, count: int = 10, book: int | None = None) -> list[PageStaff]:
        """The staves that are most worth correcting next."""
        ids = self._pages.unknown_staves(book)
        sample = sorted(random.Random(0).sample(ids, min(len(ids), _CONSIDERED)))
        staves = [self._pages.staff(id) for id in sample]
        confirmed = (staff.truth or () for staff in self._pages.known_staves()[:_CONSIDERED])
        return [staves[i] for i in worth_correcting([staff.reading for staff in staves], count, confirmed)]

    def train(self, recogniser: str, name: str, progress: Progress = silent) -> Model:
        """A new "hmm" or "neural" model from every known staff. A neural one starts from their model."""
        staves = self._pages.known_staves()
        if not any(staff.truth for staff in staves):
            raise InputError("there is nothing to learn from: add transcriptions or confirm some staves")
        if recogniser == "hmm":
            from scoreseek.manuscript.hmm import train_hmm

            model = train_hmm(self._samples(staves, progress), progress)
        else:
            extras.require("train")
            from scoreseek.manuscript.neural.training import learn

            base = self._base(self._by_book(staves))
            model = learn(base, self._samples(staves, progress), progress)
        return self._signed(model, name, staves, [], f"scoreseek pages train --recogniser {recogniser}")

    def learn_hand(
        self,
        progress: Progress = silent,
        watch: Callable[["CurvePoint"], None] = lambda point: None,
        steps: int | None = None,
        book: int | None = None,
    ) -> Learnt:
        """Train on the known staves of a book, or of all books, and on the model's own readings of the rest.

        First come two short trials, each judged on the half of the known staves that it was not given.
        The new model reads a book from then on only if that book was read better in them. With too few known
        staves to learn from, they judge the model itself. If none can, it is kept but not put to use.
        """
        extras.require("train")
        from scoreseek.manuscript.neural import training

        known = self._by_book(staff for staff in self._pages.known_staves() if staff.truth)
        known = known if book is None else {book: known.get(book, [])}
        staves = [staff for its_staves in known.values() for staff in its_staves]
        taught, unknown = staves * (len(staves) >= FEWEST_STAVES), self._unknown(known or [None])
        if not taught and not unknown:
            raise InputError(
                f"confirm {counted(FEWEST_STAVES - len(staves), 'more staff')} first, or add pages"
            )
        base = self._base(known)
        seen = self._seen(staves, base)
        judges = {id: chosen for id, its_staves in known.items() if (chosen := _judges(its_staves, seen))}
        if taught and not judges:
            spare = max(sum(staff.id not in seen for staff in its_staves) for its_staves in known.values())
            raise InputError(f"confirm {counted(FEWEST_JUDGES - spare, 'more staff')} in one book first")
        unknown = unknown if len(unknown) > len(taught) else []
        samples = dict(zip((staff.id for staff in staves), self._samples(staves, progress), strict=True))
        strips = [self._pages.strip(staff) for staff in tracked(unknown, progress, "Cutting staves")]
        steps = steps or training.steps_for(len(taught))

        def cross_validate(half: int) -> dict[int, Recogniser]:
            aside = [id for ids in judges.values() for id in ids[half::2]]
            trial = training.learn(
                base,
                [sample for id, sample in samples.items() if id not in aside],
                lambda done, total, _: progress(done, total, f"Trial {half + 1} of 2"),
                steps=min(steps, max(round(_TRIAL_SHARE * steps), _FEWEST_TRIAL_STEPS)),
                unlabelled=strips,
            )
            return dict.fromkeys(aside, load_recogniser(trial))

        trials = self._trials(judges, samples, cross_validate(0) | cross_validate(1)) if taught else ()
        if taught and not any(trial.adopted for trial in trials):
            return Learnt(0, 0, None, trials)
        checks = [] if taught else [samples[id] for ids in judges.values() for id in ids]
        model = training.learn(
            base, [samples[it.id] for it in taught], progress, checks, watch, steps, strips
        )
        source = f"{len(taught)} staves" if taught else "self-taught"
        name = f"{self._titles(taught + unknown)[:24]}, {source}"
        model = self._signed(model, name, taught, unknown, "Learn this hand")
        if not judges:
            return Learnt(0, len(unknown), None, (), self._models.keep(model))
        trials = trials or self._trials(judges, samples, dict.fromkeys(samples, load_recogniser(model)))
        key = self._adopt(model, [trial.book.id for trial in trials if trial.adopted])
        return Learnt(len(taught), len(unknown), key, trials)

    def known_count(self, book: int | None = None) -> int:
        """The transcribed and confirmed staves of a book, or of all."""
        staves = self._pages.known_staves()
        return len(staves if book is None else self._by_book(staves).get(book, []))

    def _trials(
        self,
        judges: Mapping[int, Sequence[int]],
        samples: Mapping[int, Sample],
        new: Mapping[int, Recogniser],
    ) -> tuple[Trial, ...]:
        """`judges` are each book's staves. The others are by staff, and no recogniser has learnt its own."""
        trials = []
        for book, ids in judges.items():
            old = self._models.load(self._models.key_for(book)).recogniser
            before, old_doubt = _judge([(old, samples[id]) for id in ids])
            after, new_doubt = _judge([(new[id], samples[id]) for id in ids])
            better = after < before or (after == before and new_doubt < old_doubt - _SURER)
            symbols = sum(len(samples[id][1]) for id in ids)
            trials.append(Trial(self._pages.book(book), len(ids), symbols, before, after, better))
        return tuple(trials)

    def _adopt(self, model: Model, books: Sequence[int]) -> str | None:
        if not books:
            return None
        key = self._models.keep(model)
        with self._pages.database.transaction("Change recogniser"):
            for book in books:
                self._models.use(key, book)
        return key

    def _by_book(self, staves: Iterable[PageStaff]) -> dict[int, list[PageStaff]]:
        books = {page.id: page.book for page in self._pages.all()}
        grouped: dict[int, list[PageStaff]] = {}
        for staff in staves:
            grouped.setdefault(books[staff.page], []).append(staff)
        return grouped

    def _seen(self, staves: Sequence[PageStaff], base: Model | None = None) -> set[int]:
        """The ids of the known staves that trained their book's model, or `base`."""
        prints, seen = self._fingerprints(staves), set()
        for book, its_staves in self._by_book(staff for staff in staves if staff.truth).items():
            key = self._models.key_for(book)
            trained = trained_on(self._models.load(key).model) | (trained_on(base) if base else set())
            ids = json.loads(self._pages.database.setting(f"trained {key}") or "[]")  # as format 1 kept them
            seen |= {staff.id for staff in its_staves if prints[staff.id] & trained or staff.id in ids}
        return seen

    def _fingerprints(self, staves: Sequence[PageStaff]) -> dict[int, set[str]]:
        images = {
            row["id"]: f"{row['digest']} {row['name']}" for row in self._pages.listing("digest", "name")
        }
        return {it.id: fingerprints(it.truth or (), f"{images[it.page]} {it.geometry.box}") for it in staves}

    def _unknown(self, books: Iterable[int | None]) -> list[PageStaff]:
        """Staves for self-training, or none if too few. They come in runs, to load few pages."""
        ids = sorted(id for book in books for id in self._pages.unknown_staves(book))
        runs = [ids[start : start + _RUN] for start in range(0, len(ids), _RUN)]
        chosen = sorted(random.Random(0).sample(runs, min(len(runs), _MOST_UNKNOWN // _RUN)))
        return [self._pages.staff(id) for run in chosen for id in run] if len(ids) >= FEWEST_UNKNOWN else []

    def _base(self, books: Iterable[int]) -> Model:
        """The network that reads these books if they share one, else the project's, else the shipped one."""
        keys = {self._models.key_for(book) for book in books}
        in_use = self._models.load(keys.pop() if len(keys) == 1 else self._models.key).model
        return in_use if in_use.kind == "neural" else self._models.load(DEFAULT).model

    def _titles(self, staves: Sequence[PageStaff]) -> str:
        books = self._by_book(staves)
        return ", ".join(book.title for book in self._pages.books() if book.id in books)

    def _signed(
        self, model: Model, name: str, known: list[PageStaff], unknown: list[PageStaff], command: str
    ) -> Model:
        data = f"{model.provenance.get('data', f'{len(known)} staves')} of {self._titles(known + unknown)}"
        model = with_record(model, chain.from_iterable(self._fingerprints(known).values()))
        return replace(model, provenance={**model.provenance, "name": name, "data": data, "command": command})

    def _samples(self, staves: Sequence[PageStaff], progress: Progress) -> list[Sample]:
        staves = [staff for staff in staves if staff.truth]
        return [(self._pages.strip(it), it.truth or ()) for it in tracked(staves, progress, "Cutting staves")]


def _judge(checks: Sequence[tuple[Recogniser, Sample]]) -> tuple[float, float]:
    """The symbol error, and the expected number of errors."""
    read = [(truth, recogniser.reading(strip)) for recogniser, (strip, truth) in checks]
    error = symbol_error_rate((truth, reading.best) for truth, reading in read)
    return error, sum(expected_errors(truth, reading) for truth, reading in read)


def _judges(staves: Sequence[PageStaff], seen: set[int]) -> list[int]:
    """Ids of a book's staves to judge by, spread evenly among those that trained no model at hand."""
    unseen = [staff.id for staff in staves if staff.id not in seen]
    count = min(_MOST_JUDGES, len(unseen)) if len(unseen) >= FEWEST_JUDGES else 0
    return [unseen[(2 * index + 1) * len(unseen) // (2 * count)] for index in range(count)]

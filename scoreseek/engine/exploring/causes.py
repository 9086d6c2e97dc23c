"""Why a variation was missed. A cause is named only if taking it away puts the true song first."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import median
from typing import Literal

from scoreseek.engine.melodies import Melodies
from scoreseek.engine.melodies.filing import RELATED
from scoreseek.engine.melodies.scores import excerpt, key_name
from scoreseek.errors import InputError
from scoreseek.melody.families.likeness import Tune, likeness
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Choices, Key, Melody, Metre
from scoreseek.melody.ranking.alignment import align
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.evaluation import Evaluation, Outcome
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.traits import BAR

RELATIVE = 0.3  # the likeness from which two melodies are plainly one tune
FRAGMENT = 0.65  # of the usual number of notes
_MOST_PICKUPS = 12
_MENDED = "it is named rightly."

Kind = Literal["twin", "fold", "label", "rival's label", "tonic", "barring", "metre", "fragment", "none"]


@dataclass(frozen=True)
class Cause:
    """`finding` says what was tested. With `choices` or `song`, `mend` can change melody `id`."""

    kind: Kind
    finding: str
    advice: str = ""
    id: int | None = None
    choices: Choices | None = None
    song: str | None = None

    def mend(self, melodies: Melodies) -> None:
        """One edit, which can be undone."""
        if self.id is None:
            raise InputError("no edit of the project would mend this")
        if self.choices:
            melodies.set_choices(self.id, self.choices)
        else:
            melodies.move([self.id], self.song)


def cause_of(melodies: Melodies, evaluation: Evaluation, miss: Outcome) -> Cause:
    """The first that holds: of the fold, the labels, the guesses, the metre and the length."""
    trial = _Trial(melodies, evaluation, miss)
    tests = trial.fold, trial.labels, trial.guesses, trial.metre, trial.fragment
    return next((cause for test in tests for cause in test()), None) or trial.nothing()


class _Trial:
    def __init__(self, melodies: Melodies, evaluation: Evaluation, miss: Outcome) -> None:
        self._melodies, self._evaluation, self._miss = melodies, evaluation, miss
        self._all, self._opened = melodies.collection().in_songs, melodies.open(miss.id)
        if miss.id not in self._all.entries or not {miss.song, miss.chosen} <= self._all.songs.keys():
            raise InputError("the songs have changed since they were evaluated")
        self._hidden = evaluation.left_out(miss)
        self._seen = self._all.changed(removed=self._hidden)
        self._features = self._all.entries[miss.id].features
        self._query = melodies.as_query(self._all.entries[miss.id], evaluation.method)
        rivals = self._all.songs[miss.song] + self._all.songs[miss.chosen]
        tune = Tune.of(self._features.traits)
        self._likeness = {entry.id: likeness(tune, Tune.of(entry.features.traits)) for entry in rivals}
        self._own = self._nearest(self._all, miss.song)
        self._model = melodies.melody(self._nearest(self._seen, miss.song)[0].id)

    def fold(self) -> Iterator[Cause]:
        hidden = [entry for entry in self._own if entry.id in self._hidden]
        advice = "Evaluate with more folds, or leave one out."
        if hidden and hidden[0] is self._own[0] and self._is_right(self._seen.changed(added=hidden[:1])):
            kind: Kind = "twin" if self._likeness[hidden[0].id] >= RELATIVE else "fold"
            relative = "near twin" if kind == "twin" else "nearest relative"
            yield Cause(
                kind,
                f"Its {relative} {self._named(hidden[0])} was hidden with it. Given that one, {_MENDED}",
                advice,
            )
        elif hidden and not self._evaluation.leave_one_out and self._is_right(self._without(self._miss.id)):
            yield Cause(
                "fold",
                f"Its fold hid too much of its song. Left out alone, {_MENDED}",
                advice,
            )

    def labels(self) -> Iterator[Cause]:
        """A label is doubted only where the melody has a close relative in the other song."""
        miss, rival = self._miss, self._nearest(self._seen, self._miss.chosen)[0]
        if self._likeness[rival.id] < RELATIVE:
            return
        others = self._without(rival.id, miss.id)
        strays = self._first(others, rival.features) == miss.song and miss.chosen in others.songs
        if strays and self._is_right(self._seen.changed([rival.id], [replace(rival, song=miss.song)])):
            finding = (
                f"Its relative {self._named(rival)} is filed under “{miss.chosen}”, "
                f"but is itself taken for “{miss.song}”. With that one moved, {_MENDED}"
            )
            yield Cause("rival's label", finding, f"Move that one to “{miss.song}”", rival.id, song=miss.song)
        nearer = self._likeness[rival.id] > self._likeness[self._own[0].id]
        if nearer and self._first(self._without(miss.id), self._features) == miss.chosen:
            finding = (
                f"Its label is doubtful. It is closer to {self._named(rival)} of “{miss.chosen}” "
                f"than to {self._named(self._own[0])}, the nearest of its own song, "
                "and it is missed even when all the others are known."
            )
            yield Cause("label", finding, f"Move it to “{miss.chosen}”", miss.id, song=miss.chosen)

    def guesses(self) -> Iterator[Cause]:
        """Its tonic, metre and pickup are set by its song's nearest variation."""
        melody, model = self._opened.melody, self._model
        shift = align(self._features.traits, Features.of(model).traits).transposition
        key = Key((model.key.tonic + shift) % 12, model.key.minor)
        if key.tonic != melody.key.tonic and (choices := self._mending(key=key)):
            finding = f"Its tonic is not that of {key_name(melody.key)}. In {key_name(key)}, {_MENDED}"
            yield Cause("tonic", finding, f"Read it in {key_name(key)}", self._miss.id, choices)
        if "estimated" in (melody.sources["metre"], melody.sources["pickup"]):
            yield from self._rebarred("barring", "Its bars were guessed wrong.")

    def metre(self) -> Iterator[Cause]:
        if (own := _metre(self._opened.melody)) != _metre(self._model):
            yield from self._rebarred(
                "metre", f"It has another metre, {own}, than its song's nearest variation."
            )

    def fragment(self) -> Iterator[Cause]:
        usual = median(entry.features.notes for entry in self._own)
        if self._features.notes < FRAGMENT * usual:
            entries = self._seen.songs[self._miss.song] + self._seen.songs[self._miss.chosen]
            if self._is_right(self._seen.changed([entry.id for entry in entries], map(self._cut, entries))):
                finding = (
                    f"It is a fragment: {self._features.notes} notes, where its song has about {usual:.0f}. "
                    f"Against only the matching bars of both songs, {_MENDED}"
                )
                yield Cause("fragment", finding, "Add the whole melody, or more fragments of this song.")

    def nothing(self) -> Cause:
        tested = "its fold, the labels, its tonic, its bars, its metre and its length"
        own = self._own[0]
        finding = f"No cause was found among {tested}. The nearest of its song is {self._named(own)}."
        if self._likeness[own.id] >= RELATED:
            return Cause("none", finding)
        doubted = ", and the answer was “none of these”" * self._miss.none_of_these
        return Cause(
            "none",
            f"{finding} Unrelated melodies can be as alike{doubted}.",
            "Check its label, or add a variation that is nearer to it.",
        )

    def _rebarred(self, kind: Kind, finding: str) -> Iterator[Cause]:
        """The pickup of the nearest variation is tried first, and then each beat."""
        metre = _metre(self._model)
        beats = (Fraction(4 * beat, metre.unit) for beat in range(min(metre.beats, _MOST_PICKUPS)))
        for pickup in dict.fromkeys([-self._model.notes[0].onset % metre.length, *beats]):
            if choices := self._mending(metre=metre, pickup=pickup):
                how = f"in {metre} with " + (f"a pickup of {pickup} ♩" if pickup else "no pickup")
                yield Cause(
                    kind,
                    f"{finding} Barred {how}, {_MENDED}",
                    f"Bar it {how}",
                    self._miss.id,
                    choices,
                )

    def _mending(self, **changes: object) -> Choices | None:
        assert self._opened.work
        choices = replace(self._opened.choices, **changes)  # type: ignore[arg-type]
        with suppress(InputError):
            if self._first(self._seen, Features.of(interpret(self._opened.work, choices))) == self._miss.song:
                return choices
        return None

    def _cut(self, entry: Entry) -> Entry:
        """To the bars that the query aligns with."""
        pairs = align(self._features.traits, entry.features.traits).pairs
        bars = [int(entry.features.traits[BAR, note]) for _, note in pairs]
        if not bars:
            return entry
        return replace(
            entry,
            features=Features.of(excerpt(self._melodies.melody(entry.id), range(bars[0], bars[-1] + 1))),
        )

    def _without(self, *ids: int) -> Collection:
        """All the variations but these, and their twins."""
        twins = (self._melodies.left_out(self._melodies.open(id)) for id in ids)
        return self._all.changed(removed={*ids}.union(*twins))

    def _nearest(self, collection: Collection, song: str) -> list[Entry]:
        others = (entry for entry in collection.songs[song] if entry.id != self._miss.id)
        return sorted(others, key=lambda entry: -self._likeness[entry.id])

    def _is_right(self, collection: Collection) -> bool:
        return self._first(collection, self._query) == self._miss.song

    def _first(self, collection: Collection, query: Features) -> str:
        """In a tie the true song comes last, as it does in the evaluation."""
        evaluation = self._evaluation
        scores = evaluation.method.scorer(collection, evaluation.k, evaluation.discount).scores(query)
        return max(scores, key=lambda song: (scores[song], song != self._miss.song))

    def _named(self, entry: Entry) -> str:
        return f"“{self._melodies.variation(entry.id).name}” ({self._likeness[entry.id]:.0%} alike)"


def _metre(melody: Melody) -> Metre:
    return Counter(bar.metre for bar in melody.bars).most_common(1)[0][0]

"""The demo's melodies: simulated performances of well-known tunes, and Bach's real variants of chorales."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from scoreseek.melody.files import read_pieces
from scoreseek.melody.model import Key, Note
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked
from scoreseek.shipped import RESOURCES

TUNES = RESOURCES / "demo" / "tunes.abc"
PERFORMANCES = 20  # of each tune
FEWEST_SETTINGS = 3  # of a chorale
MAJOR_SCALE, MINOR_SCALE = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
EIGHTH = Fraction(1, 2)

Entry = tuple[str, str, Work]  # song, the variation's name, piece


def demo_tunes() -> list[Work]:
    """The twenty tunes as written."""
    return [piece for piece in read_pieces(TUNES) if isinstance(piece, Work)]


def demo_pieces() -> list[Entry]:
    """Twenty simulated performances of each tune, the same on every call."""
    entries = []
    for tune in demo_tunes():
        for number in range(1, PERFORMANCES + 1):
            name = f"{tune.title} (simulated {number:02})"
            entries.append((tune.title, name, replace(perform(tune, random.Random(name)), title=name)))
    return entries


def chorale_pieces(progress: Progress = silent) -> list[Entry]:
    """The chorales in music21's corpus whose titles Bach set at least three times. Takes a few seconds."""
    from music21 import common, corpus

    folder = Path(common.getCorpusFilePath()) / "bach"
    settings = defaultdict(list)
    for number, chorale in corpus.chorales.ChoraleListRKBWV().byBWV.items():
        if (path := folder / f"bwv{number}.mxl").exists():
            settings[chorale["title"]].append((chorale["title"], number, path))
    chosen = [one for _, group in sorted(settings.items()) if len(group) >= FEWEST_SETTINGS for one in group]
    entries = []
    for title, number, path in tracked(chosen, progress, "Reading Bach's chorales"):
        for piece in read_pieces(path):
            if isinstance(piece, Work):
                name = f"{title} (BWV {number})"
                sopranos = tuple(part for part in piece.voices if part.name.lower().startswith("sopran"))
                entries.append((title, name, replace(piece, title=name, voices=sopranos or piece.voices)))
    return entries


def hosanna() -> Work:
    """The four voices of the Hosanna of Palestrina's Missa O Rex gloriae, from music21's corpus."""
    from music21 import common

    (work,) = read_pieces(Path(common.getCorpusFilePath()) / "palestrina" / "Benedictus_90_b.krn")
    assert isinstance(work, Work)
    return work


def perform(tune: Work, chance: random.Random) -> Work:
    """The tune as a simulated player gives it: varied, with slips, in another key, and perhaps unfinished."""
    part = tune.voices[0]
    assert part.key
    notes = list(part.notes)
    if chance.random() < 0.3:
        stop = part.measures[chance.randint(4, len(part.measures) - 2)].start
        notes = [note for note in notes if note.onset < stop]
    notes = Player(part.key, chance).play(notes)
    shift = chance.randint(-4, 5)
    played = replace(
        part,
        notes=tuple(Note(note.onset, note.duration, note.pitch + shift) for note in notes),
        key=Key((part.key.tonic + shift) % 12, part.key.minor),
        signature=None,
    )
    return replace(tune, voices=(played,), tempo=round(tune.tempo * chance.uniform(0.85, 1.15)))


class Player:
    """Varies a tune. Each player has a few habits, and takes more or less liberty."""

    def __init__(self, key: Key, chance: random.Random) -> None:
        self.chance = chance
        self.scale = {(key.tonic + degree) % 12 for degree in (MINOR_SCALE if key.minor else MAJOR_SCALE)}
        self.liberty = chance.uniform(0.1, 0.7)
        habits = [self.passing, self.mordent, self.appoggiatura, self.repeat, self.dot, self.push, self.hold]
        self.habits = [*chance.sample(habits, 3), self.slip]

    def play(self, notes: Sequence[Note]) -> list[Note]:
        played = [notes[0]]
        for following in notes[1:]:
            note = played.pop()
            can_vary = note.end == following.onset and note.duration >= EIGHTH
            if can_vary and self.chance.random() < self.liberty:
                played += self.chance.choice(self.habits)(note, following)
            else:
                played += [note, following]
        return played

    def step(self, pitch: int, direction: int) -> int:
        """The next note of the scale, up (1) or down (-1)."""
        return pitch + direction * (1 if (pitch + direction) % 12 in self.scale else 2)

    def passing(self, note: Note, following: Note) -> list[Note]:
        approach = self.step(following.pitch, -1 if following.pitch > note.pitch else 1)
        return [*_divided(note, note.pitch, approach), following]

    def mordent(self, note: Note, following: Note) -> list[Note]:
        first, second = _divided(note, note.pitch, note.pitch)
        if second.duration < EIGHTH:
            return self.passing(note, following)
        neighbour = self.step(note.pitch, self.chance.choice((-1, 1)))
        return [first, *_divided(second, neighbour, note.pitch), following]

    def appoggiatura(self, note: Note, following: Note) -> list[Note]:
        return [*_divided(note, self.step(note.pitch, 1), note.pitch), following]

    def repeat(self, note: Note, following: Note) -> list[Note]:
        return [*_divided(note, note.pitch, note.pitch), following]

    def dot(self, note: Note, following: Note) -> list[Note]:
        """Dot an even pair, or even out a dotted one."""
        if note.duration == following.duration and note.duration.numerator != 3:
            return _moved_boundary(note, following, note.duration / 2)
        if note.duration == 3 * following.duration:
            return _moved_boundary(note, following, -following.duration)
        return [note, following]

    def push(self, note: Note, following: Note) -> list[Note]:
        """Come in an eighth early."""
        return _moved_boundary(note, following, -EIGHTH) if note.duration > EIGHTH else [note, following]

    def hold(self, note: Note, following: Note) -> list[Note]:
        """Hold a note through the next one, if that is short."""
        if following.duration > 1:
            return [note, following]
        return [Note(note.onset, note.duration + following.duration, note.pitch)]

    def slip(self, note: Note, following: Note) -> list[Note]:
        return [replace(note, pitch=self.step(note.pitch, self.chance.choice((-1, 1)))), following]


def _divided(note: Note, first_pitch: int, second_pitch: int) -> list[Note]:
    """Two notes in the time of one: halves, or two thirds and one third of a dotted note."""
    second = note.duration / 3 if note.duration.numerator % 3 == 0 else note.duration / 2
    first = note.duration - second
    return [Note(note.onset, first, first_pitch), Note(note.onset + first, second, second_pitch)]


def _moved_boundary(note: Note, following: Note, delay: Fraction) -> list[Note]:
    return [
        Note(note.onset, note.duration + delay, note.pitch),
        Note(following.onset + delay, following.duration - delay, following.pitch),
    ]

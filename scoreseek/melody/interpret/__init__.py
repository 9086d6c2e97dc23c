"""From a piece to a melody: choose the part, take its tune, and find what the file leaves unsaid."""

from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from scoreseek.melody.interpret.bars import in_regular_bars, in_written_bars
from scoreseek.melody.model import Choices, Key, Melody, Metre, Note
from scoreseek.melody.piece import Piece

NO_CHOICES = Choices()
MAJOR = (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88)


def interpret(piece: Piece, choices: Choices = NO_CHOICES) -> Melody:
    index = choices.part or 0
    part = piece.parts[index]
    notes = list(part.notes)
    if not piece.notated:
        notes = [
            Note(Fraction(round(n.onset * 12), 12), Fraction(max(1, round(n.duration * 12)), 12), n.pitch)
            for n in notes
        ]
    notes = [list(chord)[-1] for _, chord in groupby(notes, lambda note: note.onset)]
    ends = [note.onset for note in notes[1:]] + [notes[-1].end]
    notes = [replace(n, duration=min(n.duration, end - n.onset)) for n, end in zip(notes, ends, strict=True)]
    written = piece.notated and part.measures and all(measure.metre for measure in part.measures)
    if written and not choices.metre and choices.pickup is None:
        layout, source = in_written_bars(notes, part.measures), "file"
    else:
        metres = [choices.metre] if choices.metre else [Metre(4, 4), Metre(3, 4), Metre(6, 8)]

        def stress(metre: Metre, pickup: Fraction) -> Fraction:
            downbeat = notes[0].onset + pickup
            return metre.length * sum(n.duration for n in notes if (n.onset - downbeat) % metre.length == 0)

        readings = [(m, Fraction(p, 2)) for m in metres for p in range(int(m.length * 2))]
        metre, pickup = max(readings, key=lambda reading: stress(*reading))
        layout = in_regular_bars(notes, metre, pickup if choices.pickup is None else choices.pickup)
        source = "estimated"
    tonic = max(range(12), key=lambda t: sum(MAJOR[(n.pitch - t) % 12] * n.duration for n in notes))
    sources = {"part": "file", "key": "file" if part.key else "estimated", "metre": source, "pickup": source}
    sources |= {name: "user" for name, choice in vars(choices).items() if choice is not None}
    key = choices.key or part.key or Key(tonic)
    return Melody(piece.title, layout.notes, layout.bars, key, piece.tempo, index, sources, piece.warnings)


def alternatives(piece: Piece, choices: Choices = NO_CHOICES) -> list[Melody]:
    return [interpret(piece, choices)]

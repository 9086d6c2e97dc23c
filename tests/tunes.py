"""Invented tunes, as editions and as the tokens of a staff."""

from fractions import Fraction
from random import Random

from scoreseek.manuscript import correction
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.search.packing import pack
from scoreseek.melody.streams import file_of
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.tokens import token_of
from scoreseek.notation.work import Measure, Metre, Note, Voice, Work

SHAPES = {1: "semiminima", 2: "minima", 4: "semibrevis"}
BOTTOM_LINE = Pitch.of("C", 4).degree  # under clef.C-L1


def tune(seed, notes=36):
    """(step on the staff, length in quarter notes) for each note."""
    random, step, found = Random(seed), 4, []
    for _ in range(notes):
        step = random.choice([step + by for by in (-3, -2, -1, -1, 1, 1, 2, 4) if 0 <= step + by <= 8])
        found.append((step, random.choice([1, 2, 2, 4])))
    return found


def voice(notes, up=0, scale=1, name=""):
    time, made = Fraction(0), []
    for step, length in notes:
        if step is not None:
            pitch = Pitch(BOTTOM_LINE + step + up)
            made.append(Note(time, Fraction(length) * Fraction(scale), pitch.midi, pitch))
        time += Fraction(length) * Fraction(scale)
    return Voice(
        name, tuple(made), tuple(Measure(Fraction(at), Metre(2, 1)) for at in range(0, int(time), 8))
    )


def score(title, *seeds, **changes):
    voices = (voice(tune(seed), name=f"Part of {seed}", **changes) for seed in seeds)
    return Work(title, tuple(voices), metadata={"composer": f"Author of {title}"})


def write_scores(folder, *works):
    folder.mkdir(parents=True, exist_ok=True)
    for work in works:
        (folder / f"{work.title}.mid").write_bytes(file_of(work, "midi"))
    return folder


def tokens(notes):
    written = (
        token_of(f"{'rest' if step is None else 'note'}.{SHAPES[length]}", 4 if step is None else step)
        for step, length in notes
    )
    return ["clef.C-L1", *written]


def slots(symbols):
    """A symbol is a token, or its choices."""
    choices = [((it, 0.99), ("", 0.01)) if isinstance(it, str) else it for it in symbols]
    return [Slot(20 + 12 * at, 30 + 12 * at, own, own[0][0]) for at, own in enumerate(choices)]


def read_as(project, *staves):
    """Have the recogniser's readings of the first staves be these, and leave out the rest. Gives the ids."""
    ids = [staff.id for page in project.pages.all() for staff in project.pages.staves(page.id)]
    for id, symbols in zip(ids, staves, strict=False):
        closed = ["clef.C-L1", "metersign.C-L3", *symbols[1:], "barline-L1", "barline-L1"]
        reading = pack(correction.of_slots(slots(closed)))
        project.pages.tables.readings.update(id, recognised=reading, transcribed=None, runs_on=False)
    project.pages.tables.staves.delete(ids[len(staves) :])
    return ids[: len(staves)]

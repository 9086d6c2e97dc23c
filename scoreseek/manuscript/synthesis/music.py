"""What the synthetic scribes copy: lines from real repertory, changed enough that they cannot be guessed."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from scoreseek.manuscript.synthesis.hand import Hand
from scoreseek.manuscript.synthesis.notes import Sign
from scoreseek.notation.tokens import DURATIONS, token_of

Voice = Sequence[tuple[int | None, float]]
"""Each note's diatonic number (None for a rest) and its length in minims."""

SHAPES = (
    *(f"note.{name}" for name in DURATIONS),
    *(f"note.{name}~" for name in DURATIONS[:4]),
    *("note.fusa.void", "note.semifusa.void", "note.square"),
    *(f"ligature{fill}.{place}" for fill in ("", "~") for place in ("start", "middle", "end")),
    *(f"rest.{name}" for name in DURATIONS[1:]),
    *("clef.C", "clef.F", "clef.G", "accidental.flat", "accidental.sharp", "accidental.natural"),
    *("dot", "custos", "barline", "fermata"),
    *(f"metersign.{name}" for name in ("C", "C/", "Cr", "O", "O/", "CZ", "Z")),
    *(f"digit.{number}" for number in (2, 3, 4, 6, 8, 9)),
)

# How often each of DURATIONS is written, in the kinds of piece that a school copies.
_RHYTHMS = {
    "white": ((1, 3, 10, 30, 36, 14, 5, 1), (1, 2, 6, 25, 40, 20, 6, 1), (12, 18, 35, 25, 8, 2, 0, 0)),
    "round": ((0, 1, 6, 28, 55, 4, 5, 0), (0, 1, 2, 8, 20, 32, 30, 8)),
    "baroque": ((0, 0, 1, 2, 8, 18, 55, 16), (0, 0, 0, 1, 4, 8, 27, 60), (0, 0.3, 1, 6, 22, 45, 24, 3)),
    "black": ((1, 30, 45, 25, 0, 0, 0, 0), (1, 10, 22, 55, 12, 0, 0, 0), (1, 8, 25, 40, 25, 0, 1, 0)),
    "printed": ((0, 1, 3, 14, 34, 34, 12, 2), (0.5, 3, 10, 35, 36, 12, 3, 0), (0, 0.5, 1, 5, 18, 35, 30, 10)),
    "chant": ((0, 25, 50, 25, 0, 0, 0, 0), (0, 50, 50, 2, 0, 0, 0, 0)),
}
_METRES = {
    "white": ("C", "C", "C/", "C/", "C/", "O", "O", "O", "O/", "Cr"),
    "printed": ("C", "C", "C", "C/", "C/", "C/", "O", "O/"),
    "round": ("C", "C", "C/", "CZ", "CZ", "CZ", "Z"),
    "baroque": ("C", "C", "C", "C", "C/", "CZ", "Z"),
}
_COMPASSES = {  # lowest and highest step
    "round": ((-1, 9), (0, 9), (2, 10), (-2, 11)),
    "baroque": ((-1, 9), (0, 9), (-4, 10), (2, 10), (0, 13)),
    "chant": ((-1, 7), (-3, 9)),
}
_CLEFS = [("clef.C", step) for step in (0, 0, 2, 4, 4, 6, 6, 8)] + [
    ("clef.F", 4),
    ("clef.F", 6),
    ("clef.F", 6),
]
_INTERVALS = (0, 0, 0, 1, 1, 1, -1, -1, -1, -1, 2, -2, 2, -2, 3, -3, 4, -4, 5, -5, 7, -7)
_PIECES = {"palestrina": 40, "josquin": 8, "trecento": 15}


def vocabulary() -> tuple[str, ...]:
    """Every shape at every step where the conventions of transcription let it stand."""
    steps = {
        "rest": range(-2, 11, 2),
        "clef": range(0, 9, 2),
        "digit": range(0, 9, 2),
        "dot": range(-5, 14, 2),
        "barline": (0,),
        "metersign": (4,),
        "fermata": (9,),
    }
    return tuple(
        token_of(shape, step) for shape in SHAPES for step in steps.get(shape.split(".")[0], range(-5, 14))
    )


def read_repertory() -> list[Voice]:
    """Voices by Palestrina, Josquin and trecento composers, from music21's corpus."""
    from music21 import converter, corpus

    voices: list[Voice] = []
    for composer, count in _PIECES.items():
        paths = sorted(corpus.getComposer(composer))
        for path in paths[:: len(paths) // count][:count]:
            for part in converter.parse(path, forceSource=True).recurse().getElementsByClass("Part"):
                events = part.flatten().notesAndRests
                voice = [
                    (event.pitches[0].diatonicNoteNum if event.pitches else None, event.quarterLength / 2)
                    for event in events
                    if event.quarterLength
                ]
                if len(voice) > 40:
                    voices.append([(pitch, float(length)) for pitch, length in voice])
    return voices


def opening(hand: Hand, chance: Random) -> list[Sign]:
    """A clef, and perhaps a signature and a mensuration sign."""
    clef = (
        ("clef.G", 2)
        if chance.random() < (0.05 if hand.early and not hand.printed else 0.25)
        else chance.choice(_CLEFS)
    )
    if hand.school == "chant":
        flat = [("accidental.flat", chance.choice((3, 5, 5, 7)))] * (chance.random() < 0.15)
        return [(chance.choice(("clef.C", "clef.C", "clef.F")), chance.choice((2, 4, 6, 6))), *flat]
    signs = [clef]
    if chance.random() < (0.4 if hand.early else 0.6):
        b = (clef[1] + {"clef.C": 6, "clef.F": 3, "clef.G": 2}[clef[0]]) % 7
        steps = chance.choice(([b], [b + 7], [b, b + 7])) if b < 3 else [b]
        signs += [("accidental.flat", step) for step in steps]
    elif chance.random() < (0.15 if hand.school in ("black", "baroque") else 0.02):
        signs.append(("accidental.sharp", (clef[1] + {"clef.C": 3, "clef.F": 0, "clef.G": 6}[clef[0]]) % 7))
    if hand.school in _METRES and chance.random() < 0.4:
        signs += _metre(hand, chance)
    if chance.random() < 0.12:  # the voice enters late
        signs += _rests(1, chance.randint(2, 6), hand, chance) * chance.choice((1, 1, 2))
    return signs


def melody(hand: Hand, repertory: Sequence[Voice], chance: Random, count: int) -> list[Sign]:
    """About `count` signs of music of the kind that the hand copies."""
    events = _events(hand, repertory, chance)
    colouring = 1 if hand.black else chance.choice((0.02, 0.1, 0.3))
    if hand.school in ("baroque", "printed"):
        colouring = chance.choice((0.01, 0.01, 0.08))
    void_flags = chance.random() < {"white": 0.15, "round": 0.35, "baroque": 0.08, "printed": 0.04}.get(
        hand.school, 0
    )
    binding = {"white": 0.2, "round": 0.02, "baroque": 0, "black": 0.18, "chant": 0.5}.get(hand.school, 0.04)
    binding *= chance.uniform(0.3, 1.5)
    barring = chance.choice((0.1, 0.14, 0.2)) if hand.school == "baroque" else chance.choice((0, 0.01, 0.04))
    accidentals = chance.choice((0.01, 0.04) if hand.early and not hand.printed else (0.04, 0.14))
    signs: list[Sign] = []
    coloured = chance.random() < colouring
    while len(signs) < count:
        step, duration, dotted, silent = next(events)
        if chance.random() < 0.4:
            coloured = chance.random() < colouring
        if hand.black and step > 2 and chance.random() < binding / 3:
            signs += _running_down(step, chance)
        elif silent and hand.school != "chant":
            signs += _rests(duration, step, hand, chance)
        elif duration < 4 and chance.random() < binding:
            steps = [step, *(event[0] for event in islice(events, chance.choice((1, 1, 1, 2, 2, 3, 4))))]
            signs += _ligature(steps, coloured)
        else:
            if chance.random() < accidentals:
                signs.append(_accidental(step, hand, chance))
            signs.append((_note_shape(duration, coloured, void_flags), step))
            if dotted and hand.school != "chant":
                over = hand.school == "round" and duration == 2 and step < 10 and chance.random() < 0.5
                beside = step if step % 2 else step + chance.choice((1, 1, 1, 1, 1, -1))
                signs.append(("dot", (step + 2) | 1 if over else beside))
        signs += _interruption(hand, chance, barring * (0.4 if duration == 7 else 1))
    return signs


def _events(hand: Hand, repertory: Sequence[Voice], chance: Random) -> Iterator[tuple[int, int, bool, bool]]:
    """An endless line: step, index into DURATIONS, whether dotted, and whether a rest."""
    weights = chance.choice(_RHYTHMS[hand.school])
    voice = chance.choice(repertory) if repertory else [(None, 1.0)]
    faithful = chance.choice((0, 0.7, 0.95, 0.95)) if repertory else 0
    low, high = chance.choice(_COMPASSES.get(hand.school, ((-1, 9), (0, 8), (-2, 10))))
    index, step = chance.randrange(len(voice)), chance.randint(low + 1, high - 1)
    duration, dotted = chance.choices(range(8), weights)[0], False
    dotting = chance.choice((0.05, 0.2, 0.35)) if hand.school == "black" else 0.12
    while True:
        index += 1
        (before, _), (pitch, length) = voice[(index - 1) % len(voice)], voice[index % len(voice)]
        copied = chance.random() < faithful
        interval = pitch - before if copied and pitch and before else chance.choice(_INTERVALS)
        if hand.school == "chant" and chance.random() < 0.5:
            interval = chance.choice((-1, 1))
        step += interval if low <= step + interval <= high else -interval
        step = min(max(step, low), high)
        if copied and hand.school == "white":
            duration = min(max(4 - math.floor(math.log2(length)), 0), 7)
            yield step, duration, math.log2(length) % 1 > 0.1, pitch is None
            continue
        if (
            dotted
            and hand.school != "black"
            and duration < 7
            and weights[duration + 1]
            and chance.random() < 0.7
        ):
            duration += 1
        elif chance.random() < (0.3 if duration > 5 else 0.6):
            duration = chance.choices(range(8), weights)[0]
        dotted = chance.random() < (
            0.01 if duration == 7 else 0.3 if duration == 2 and not hand.early else dotting
        )
        if (
            hand.school == "black" and not weights[6]
        ):  # before the minim, dots part semibreves and rests are long
            dotted &= duration >= 3 or chance.random() < 0.2
            if chance.random() < 0.1:
                yield step, chance.choices((1, 2, 3), (5, 4, 1))[0], False, True
        elif chance.random() < (0.04 if duration == 7 else 0.11):
            longest = 1 if hand.early or chance.random() < 0.3 else 3
            yield step, chance.randint(longest, 4 + (chance.random() < 0.3) + 2 * (duration > 4)), False, True
        yield step, duration, dotted, False


def _accidental(step: int, hand: Hand, chance: Random) -> Sign:
    """For a note at this step. Scribes also put it under or over the note."""
    weights = {"chant": (0, 1, 0), "black": (5, 4, 0.5), "white": (3, 5, 0.5)}.get(hand.school, (6, 3, 0.5))
    [kind], roll = chance.choices(("sharp", "flat", "natural"), weights), chance.random()
    under = 0.6 if hand.school == "round" and kind == "sharp" else 0.1 * bool(hand.quirks.loose)
    if roll < under and step > 0:
        step = max(step - chance.randint(2, 7), -3)
    elif roll > (0.75 if hand.school == "baroque" else 0.95) and step < 11:
        step = min(step + chance.randint(2, 4), 13)
    return f"accidental.{kind}", step


def _note_shape(duration: int, coloured: bool, void_flags: bool) -> str:
    name = f"note.{DURATIONS[duration]}"
    if coloured and duration <= 4:
        return "note.semiminima" if duration == 4 else f"{name}~"
    return f"{name}.void" if void_flags and duration > 5 and not coloured else name


def _rests(duration: int, step: int, hand: Hand, chance: Random) -> list[Sign]:
    """A rest near the melody, and perhaps the shorter ones that complete it."""
    duration = max(duration, 1) if duration < 7 or chance.random() < 0.2 else chance.choice((5, 6))
    line = 2 * round((step + chance.gauss(0, 1.5)) / 2)
    signs = []
    while True:
        low, high = {1: (2, 6), 2: (0, 6), 3: (2, 8)}.get(duration, (0, 6 if hand.early else 8))
        signs.append((f"rest.{DURATIONS[duration]}", min(max(line, low), high)))
        if duration > 5 or chance.random() > (0.5 if duration < 4 and hand.school != "black" else 0.15):
            return signs
        duration += chance.choice((0, 1, 1)) if duration < 4 else 1
        line += chance.choice((0, 0, 0, 2, -2))


def _ligature(steps: Sequence[int], filled: bool) -> list[Sign]:
    places = ("start", *["middle"] * (len(steps) - 2), "end")
    signs: list[Sign] = []
    for place, step in zip(places, steps, strict=True):
        repeated = bool(signs) and signs[-1][1] == step
        signs.append((f"ligature{'~' * filled}.{place}", step - repeated))
    return signs


def _running_down(step: int, chance: Random) -> list[Sign]:
    """Lozenges that fall from a square or from a ligature."""
    signs = [(chance.choice(("note.longa~", "note.longa~", "note.brevis~")), step)]
    if chance.random() < 0.35:
        signs = _ligature([step - chance.choice((1, 1, 2)), step], filled=True)
    for _ in range(chance.choice((2, 2, 2, 3, 3, 4))):
        step = max(step - chance.choice((1, 1, 1, 1, 1, 2)), -3)
        signs.append(("note.semibrevis~", step))
    return signs


def _metre(hand: Hand, chance: Random) -> list[Sign]:
    if chance.random() > 0.2:
        proportion = [(f"digit.{chance.choice('23')}", 4)] * (hand.early and chance.random() < 0.15)
        return [(f"metersign.{chance.choice(_METRES[hand.school])}", 4), *proportion]
    if chance.random() < 0.5:
        return [(f"digit.{chance.choice('3332')}", chance.choice((2, 4, 4, 6)))]
    return [(f"digit.{chance.choice('2248')}", 2), (f"digit.{chance.choice('33369')}", 6)]


def _interruption(hand: Hand, chance: Random, barring: float) -> list[Sign]:
    """What may stand between two notes: mostly nothing."""
    roll = chance.random()
    if hand.school == "chant":
        return opening(hand, chance) if roll < 0.015 else []
    if roll < barring:
        return [("barline", 0)] * (1 + (chance.random() < (0.3 if hand.early else 0.05)))
    if roll > 0.996 and hand.school in _METRES:
        return _metre(hand, chance)
    return []

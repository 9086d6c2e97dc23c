"""What the demo project holds."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil, log2
from pathlib import Path
from statistics import median

import PIL.Image

from scoreseek.engine import bridge
from scoreseek.engine.project import Project
from scoreseek.manuscript.transcription import format_transcription
from scoreseek.melody.demo import chorale_pieces, demo_pieces, demo_tunes, hosanna
from scoreseek.melody.engraving.spelling import spell
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Key, Melody
from scoreseek.notation.mensuration import MINIM
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.symbols import CLEF_DEGREES, Clef
from scoreseek.notation.tokens import DURATIONS, MIDDLE_LINE, is_note, split_token, token_of
from scoreseek.notation.work import Voice
from scoreseek.progress import Progress, silent, tracked
from scoreseek.queries.query import unparse

# Each leaf's scribe and tunes. The first two leaves come with transcriptions, for the evaluation to use.
_LEAVES = (
    ("white", ("Greensleeves", "Ode to Joy", "Frère Jacques")),
    ("round", ("Amazing Grace", "God Rest You Merry, Gentlemen", "Au clair de la lune")),
    ("white", ("Twinkle, Twinkle, Little Star", "Auld Lang Syne", "God Save the King")),
    ("round", ("Ode to Joy", "Minuet in G", "O Tannenbaum")),
    ("baroque", ("Deck the Halls", "Greensleeves", "Silent Night")),
)
_TRANSCRIBED_LEAVES = 2
_HOSANNA_CLEFS = Clef("G", 2), Clef("C", 2), Clef("C", 4), Clef("C", 6)
_FIRST_SHOWN = 40  # performances added ahead of the rest, so that the window has a score at once
_STAFF_LENGTH = 26  # symbols: few enough for the broadest hand


def is_filled(project: Project) -> bool:
    return project.database.setting("demo") is not None


def fill(project: Project, progress: Progress = silent) -> None:
    """Can be run again after an interruption: nothing is added twice."""
    performances = demo_pieces()
    for batch in (performances[:_FIRST_SHOWN], performances[_FIRST_SHOWN:]):
        project.melodies.add_pieces(batch, progress, source="simulated")
    tunes = {tune.title: interpret(tune) for tune in demo_tunes()}
    opening = unparse(bridge.melody_query(tunes["Greensleeves"], range(3)))
    project.searches.save("The opening of Greensleeves", opening)
    project.searches.save("A sharp but no fusa", "accidental.sharp AND NOT note.fusa")
    project.searches.remember(opening)
    songbook = _draw_book(project.path.parent / "Simulated songbook", tunes, progress)
    project.pages.add([songbook, draw_choirbook(project.path.parent / "Simulated choirbook")], progress)
    project.melodies.add_pieces(chorale_pieces(progress), progress, source="music21's corpus")
    project.database.forget_edits()
    project.database.set_setting("demo", "filled")


def _draw_book(folder: Path, tunes: dict[str, Melody], progress: Progress) -> Path:
    from scoreseek.manuscript.synthesis import draw_page

    folder.mkdir(exist_ok=True)
    for leaf, (school, titles) in enumerate(tracked(_LEAVES, progress, "Drawing pages")):
        staves = [staff for title in titles for staff in _staves(tunes[title], low=leaf % 2 == 1)]
        name = f"simulated-{leaf // 2 + 1}{'rv'[leaf % 2]}"
        PIL.Image.fromarray(draw_page([*staves, ()], leaf, school)).save(folder / f"{name}.jpg", quality=88)
        if leaf < _TRANSCRIBED_LEAVES:
            (folder / f"{name}.agnostic").write_text(format_transcription(staves), encoding="utf-8")
    return folder


def draw_choirbook(folder: Path) -> Path:
    """One leaf with the four voices of Palestrina's Hosanna, one below the other."""
    from scoreseek.manuscript.synthesis import draw_page

    folder.mkdir(exist_ok=True)
    staves = [staff for voice in hosanna_staves() for staff in voice]
    PIL.Image.fromarray(draw_page(staves, seed=0)).save(folder / "hosanna.jpg", quality=88)
    return folder


def hosanna_staves() -> list[list[list[str]]]:
    """The tokens of each voice's staves."""
    return [_part(voice, clef) for voice, clef in zip(hosanna().voices, _HOSANNA_CLEFS, strict=True)]


def _part(voice: Voice, clef: Clef) -> list[list[str]]:
    flat = (Pitch.of("B", 0).degree - clef.bottom_line) % 7
    signature = [token_of(f"clef.{clef.letter}", clef.step), token_of("accidental.flat", flat)]
    groups, time = [], Fraction(0)
    for note in voice.notes:
        spelling = note.spelling or Pitch.spelled(note.pitch, -1)
        step, inflection = spelling.degree - clef.bottom_line, spelling.alteration + (spelling.letter == "B")
        rests = _rests((note.onset - time) / MINIM)
        groups.append([*rests, *_symbols(note.duration / MINIM, step, inflection)])
        time = note.end
    return _broken(groups, signature)


def _rests(minims: Fraction) -> Iterator[str]:
    for name, length in ("brevis", 4), ("semibrevis", 2), ("minima", 1):
        count, minims = divmod(minims, length)
        yield from [token_of(f"rest.{name}", MIDDLE_LINE)] * count


def _staves(melody: Melody, low: bool) -> list[list[str]]:
    """The tune in white notation, moved to a key of no flats, or with `low` of one, under a C clef."""
    key = Key((9 * melody.key.minor + 5 * low) % 12, melody.key.minor)
    spellings = [spell(note.pitch + key.tonic - melody.key.tonic, key) for note in melody.notes]
    steps = [spelling.degree - CLEF_DEGREES["C"] for spelling in spellings]  # above middle C
    centre = (min(steps) + max(steps)) / 2
    # Where a C must lie for the tune to be centred: a line of the staff if possible.
    clef = min(range(0, 9, 2), key=lambda line: abs((centre + line - 4 + 3.5) % 7 - 3.5))
    shift = clef - 7 * round((centre + clef - 4) / 7)
    signature = [token_of("clef.C", clef), *[token_of("accidental.flat", (clef - 2) % 7 + 1)] * low]
    minim = median(note.duration for note in melody.notes)
    groups = []
    for note, spelling, step in zip(melody.notes, spellings, steps, strict=True):
        sharp = spelling.alteration > -(low and spelling.letter == "B")
        groups.append(list(_symbols(note.duration / minim, step + shift, sharp)))
    return _broken(groups, signature)


def _symbols(minims: Fraction, step: int, inflection: int) -> Iterator[str]:
    doublings = int(log2(minims) // 1)
    if inflection:
        yield token_of("accidental.sharp" if inflection > 0 else "accidental.flat", step)
    yield token_of(f"note.{DURATIONS[DURATIONS.index('minima') - doublings]}", step)
    if minims >= 1.5 * 2**doublings:
        yield token_of("dot", step | 1)


def _broken(groups: Sequence[list[str]], signature: list[str]) -> list[list[str]]:
    count = ceil(sum(map(len, groups)) / _STAFF_LENGTH)
    cuts = [len(groups) * index // count for index in range(count + 1)]
    staves = [[token for group in groups[start:end] for token in group] for start, end in pairwise(cuts)]
    for staff, following in pairwise(staves):
        staff.append(token_of("custos", next(step for s, step in map(split_token, following) if is_note(s))))
    staves[0].insert(0, "metersign.C-L3")
    staves[-1] += ["barline-L1"] * 2
    return [signature + staff for staff in staves]

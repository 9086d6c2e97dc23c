"""Fills one staff at random: its music, how it opens and closes, and the marks that are not music."""

from collections.abc import Sequence

import numpy as np

from scoreseek.manuscript.synthesis import invention, music
from scoreseek.manuscript.synthesis.forms import forms_of
from scoreseek.manuscript.synthesis.lettering import script_nib, write_words
from scoreseek.manuscript.synthesis.pen import Pen
from scoreseek.manuscript.synthesis.scribe import Scribe


def fill_staff(scribe: Scribe, repertory: Sequence[music.Voice], left: float, right: float) -> None:
    """The staff's lines run from `left` to `right`, in staff spaces."""
    chance, hand, pen = scribe.chance, scribe.hand, scribe.pen
    if chance.random() < (0.4 if hand.early else 0.2):
        _initial(scribe, left - chance.uniform(0.7, 1.5))
    elif hand.early and chance.random() < 0.15:
        left = _voice_name(scribe, left - chance.uniform(0, 1.5))
    if chance.random() < 0.15:  # the rule that opens a staff
        pen.line(left, chance.uniform(4, 7), left, chance.uniform(-3, 0), hand.stem_width)
    scribe.x = max(left + chance.uniform(-1, 0.8), 0.2)
    if chance.random() < 0.9:
        scribe.write(music.opening(hand, chance))
    if chance.random() < 0.3:  # a new section begins on the same staff
        _write_music(scribe, repertory, chance.uniform(0.25, 0.6) * right)
        _close(scribe, scribe.x + chance.uniform(4, 12))
        scribe.x += chance.uniform(0.5, 2)
        if hand.early and chance.random() < 0.4:
            size = chance.uniform(1.2, 2.2)
            capital = forms_of("letters")[chance.choice("ACDMS")][0]
            pen.draw(capital, scribe.x + 0.3, chance.uniform(-2, 0), size, size, chance.uniform(1, 3))
            scribe.x += size * 1.8 + 0.5
        elif hand.early and chance.random() < 0.3:
            scribe.x = _voice_name(scribe, scribe.x)
        scribe.write(music.opening(hand, chance), right)
    if chance.random() < 0.25:
        _write_music(scribe, repertory, right - chance.uniform(3, 18))
        _close(scribe, right + 3)
    elif chance.random() < {"chant": 0, "black": 0.3, "printed": 0.95}.get(hand.school, 0.75):
        _write_music(scribe, repertory, right - chance.uniform(0, 2.5))
        scribe.write([("barline", 0)] * (chance.random() < (0.4 if hand.school == "baroque" else 0.05)))
        scribe.x = max(scribe.x, right - hand.gap - chance.uniform(-1.5, 3))
        scribe.write([("custos", chance.randint(-1, 10))])
    else:  # with no custos, the last notes may run past the lines
        _write_music(scribe, repertory, right + chance.uniform(-1, 3))
    if hand.school == "chant" and chance.random() < 0.6:  # transcriptions of chant leave out its divisions
        for _ in range(chance.randint(1, 4)):
            x, low = chance.uniform(left, right), chance.uniform(-0.5, 1.5)
            pen.line(x, low, x, low + chance.uniform(1, 3), hand.stem_width, tone=hand.hairline * 0.7)
    if hand.early and chance.random() < 0.3:  # a capital of the lyrics
        capital = forms_of("letters")[chance.choice("ACDMS")][0]
        pen.draw(
            capital, chance.uniform(left, right), chance.uniform(-3, -1.7), 1.3, 1.1, chance.uniform(1, 3)
        )
    for _ in range(chance.choice((0, 0, 1, 2))):
        height = chance.choice((-1, 5)) + chance.uniform(-0.7, 1.2)
        size = hand.sign_size
        pen.draw(chance.choice(forms_of("common")["remark"]), chance.uniform(left, right), height, size, size)
    _mark_notes(scribe)
    if hand.early and chance.random() < 0.25:
        _pen_work(scribe, chance.choice((left - 2.2, right + 2.5)))


def _write_music(scribe: Scribe, repertory: Sequence[music.Voice], limit: float) -> None:
    chance = scribe.chance
    while scribe.write(music.melody(scribe.hand, repertory, chance, chance.randint(6, 30)), limit):
        if chance.random() < 0.12 and scribe.x + 8 < limit and scribe.hand.school != "chant":
            chance.choice((_repeat, _direction, _struck_out))(scribe)


def _repeat(scribe: Scribe) -> None:
    """Its dots have no tokens: they are a detail of its strokes."""
    chance, hand = scribe.chance, scribe.hand
    heights, sides = (
        chance.choice(((1.5, 2.5), (0.5, 1.5, 2.5, 3.5))),
        chance.choice(((0,), (1,), (0, 1), (0, 1))),
    )
    first, away = len(scribe.marks), chance.uniform(0.3, 0.7)
    scribe.x += away
    for _ in range(chance.choice((1, 2, 2))):
        scribe.details[len(scribe.marks)].add("repeat")
        scribe.write([("barline", 0)])
        scribe.x += chance.uniform(0, 0.5)
    for side in sides:
        x = scribe.marks[-1][1] + away if side else scribe.marks[first][1] - away
        for y in heights:
            scribe.pen.line(x, y, x + 0.03, y, hand.dot)
    scribe.x += away


def _direction(scribe: Scribe) -> None:
    """A word written into the staff."""
    chance, pen = scribe.chance, scribe.pen
    pen.nib, start = script_nib(chance, scribe.hand.early), scribe.x + 0.8
    scribe.x += chance.uniform(4, 7)
    write_words(pen, start, chance.uniform(0.5, 3), scribe.x, chance.uniform(0.6, 1), spread=0)
    pen.nib = scribe.hand.nib


def _voice_name(scribe: Scribe, x: float) -> float:
    """A word written up the staff. Returns the x where it ends."""
    chance, sheet = scribe.chance, np.zeros((40, 112), np.uint8)
    write_words(Pen(sheet, 16, 30, script_nib(chance, gothic=True), chance), 0, 0, 7, 1, spread=0)
    width = chance.uniform(1.3, 2.3)
    scribe.pen.stamp(np.rot90(sheet).copy(), x, chance.uniform(4, 6), width, chance.uniform(4.5, 6.5))
    return x + width + 0.5


def _struck_out(scribe: Scribe) -> None:
    """A note that was scraped away, or hidden under a scribble."""
    chance, pen, step = scribe.chance, scribe.pen, scribe.chance.randint(0, 8)
    scraped, x = chance.random() < 0.6, scribe.x + scribe.hand.gap + 0.3
    pen.load = chance.uniform(0.08, 0.22) if scraped else 1
    [centre], scribe.x = scribe.notes.note(chance.choice(("note.minima", "note.semibrevis")), step, x)
    if not scraped:
        pen.draw(invention.scribble(chance, 24), centre, step / 2, scribe.hand.head_width, 1.6, 0.7)
        scribe.x += 0.5


def _mark_notes(scribe: Scribe) -> None:
    """Slurs, ties and signs of congruence, close to their notes."""
    chance, hand, pen = scribe.chance, scribe.hand, scribe.pen
    notes = [(x, step / 2) for (shape, step), x in scribe.marks if shape.startswith("note")]
    if len(notes) < 4 or hand.school == "chant":
        return
    for _ in range(chance.choice((0, 0, 0, 1) if hand.early else (0, 0, 1, 3))):
        index, way = chance.randrange(len(notes) - 3), chance.choice((1, -1))
        (x0, y0), (x1, y1) = notes[index], notes[index + chance.randint(1, 3)]
        clear = way * (hand.head_height / 2 + chance.uniform(0.3, 0.9))
        if hand.early:
            pen.draw(forms_of("common")["remark"][1], x0 - 0.2, y0 + clear + way * 0.5, 1, way)
        else:
            pen.bar(x0, y0 + clear, x1, y1 + clear, hand.stem_width * 0.8, -way * chance.uniform(0.3, 0.9))


def _pen_work(scribe: Scribe, x: float) -> None:
    """Tendrils and filigree in the margin."""
    chance, pen = scribe.chance, scribe.pen
    pen.load, weight = chance.uniform(0.3, 1), chance.uniform(0.3, 0.9)
    for _ in range(chance.randint(2, 14)):
        curl = invention.scribble(chance, chance.randint(4, 9))
        pen.draw(curl, x + chance.gauss(0, 0.4), chance.uniform(-3, 7), 0.8, 1.2, weight)


def _close(scribe: Scribe, limit: float) -> None:
    """The end of a piece: a fermata, bar lines, a flourish, and words in the space that is left."""
    chance, hand, pen = scribe.chance, scribe.hand, scribe.pen
    bars = chance.choice((1, 2, 2))
    if hand.school != "chant":
        ending = [("barline", 0)] * bars
        if hand.early and chance.random() < 0.6:
            final = chance.choice(("longa", "longa", "longa", "maxima")) + "~" * (hand.school == "black")
            ending = [(f"note.{final}", chance.randint(0, 8)), *ending]
        if chance.random() < (0.25 if hand.early else 0.55):
            last = f"note.{chance.choice(('semibrevis', 'semibrevis', 'brevis', 'longa', 'minima'))}"
            held = [(last + "~" * (hand.school == "black" and last != "note.minima"), chance.randint(1, 7))]
            held, strokes = ending[:-bars] or held, ending[-bars:]
            ending = [
                *held,
                *chance.choice(([("fermata", 9), *strokes],) * 2 + ([*strokes, ("fermata", 9)],)),
            ]
        scribe.write(ending)
        if bars == 2 and chance.random() < 0.3:  # however many strokes close a piece, they count as two
            for _ in range(chance.randint(1, 6)):
                scribe.x += chance.uniform(0.35, 0.6)
                scribe.barline(scribe.x)
    if chance.random() < 0.5:
        pen.draw(hand.form("ornament"), scribe.x + chance.uniform(0.3, 1), 2)
        scribe.x += 2.5
    if chance.random() < 0.5:
        pen.nib = script_nib(chance, hand.early)
        start, size = scribe.x + chance.uniform(0.7, 3), chance.uniform(0.7, 1.7)
        lines = (-1.5, 0.6, 2.7, 4.8) if hand.early and chance.random() < 0.4 else (chance.uniform(0, 2.5),)
        for y in lines:
            write_words(pen, start, y, limit, min(size, 1) if len(lines) > 1 else size, spread=0.3)
        pen.nib, scribe.x = hand.nib, max(scribe.x, limit)


def _initial(scribe: Scribe, right: float) -> None:
    """A capital, a painted border or the end of a word, before the lines begin."""
    chance, pen = scribe.chance, scribe.pen
    letters, size, x = forms_of("letters"), chance.uniform(1, 3), right
    if scribe.hand.early and chance.random() < 0.5:
        width = chance.uniform(0.2, 2)
        pen.load = chance.uniform(0.4, 1)
        pen.line(x - width / 2, chance.uniform(3, 8), x - width / 2, chance.uniform(-4, 0), width)
    while x > 0:
        x -= size * 1.5
        letter = letters[chance.choice("ACDMSaegos")][0]
        pen.draw(letter, x, chance.uniform(-1, 2), size, size, chance.uniform(0.8, size * 2))

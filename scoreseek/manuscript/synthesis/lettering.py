"""Lyrics and rubrics, written with the same kind of pen as the music."""

from random import Random

from scoreseek.manuscript.synthesis.forms import forms_of, width_of
from scoreseek.manuscript.synthesis.pen import Nib, Pen

_WORDS = (
    "Ave maris stella Dei mater alma atque semper virgo felix celi porta Sanctus Dominus Deus sabaoth pleni "
    "sunt et terra gloria tua Christe eleyson Agnus qui tollis peccata mundi dona nobis pacem Cantate pax"
)


def script_nib(chance: Random, gothic: bool) -> Nib:
    uniform = chance.uniform
    if gothic:
        return Nib(uniform(0.04, 0.08), uniform(0.14, 0.3), uniform(0.5, 0.9), uniform(-0.03, 0.06), 0.015)
    return Nib(uniform(0.06, 0.17), uniform(0.03, 0.2), uniform(0.2, 1), uniform(0, 0.6), uniform(0.03, 0.12))


def write_words(pen: Pen, x: float, y: float, limit: float, size: float, spread: float = 1) -> None:
    """Write Latin words on the line y, from x up to `limit`, with small letters `size` spaces high."""
    letters, words = forms_of("letters"), _WORDS.split()
    index = pen.chance.randrange(len(words))
    while True:
        forms = [pen.chance.choice(letters[letter]) for letter in words[index % len(words)]]
        widths = [(width_of(form) + 0.14) * size * 0.9 for form in forms]
        if x + sum(widths) > limit:
            return
        for form, width in zip(forms, widths, strict=True):
            pen.draw(form, x, y, size * 0.9, size)
            x += width
        x += size * (0.6 + spread * pen.chance.expovariate(1))
        index += 1

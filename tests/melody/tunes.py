"""Small melodies for tests, written as text."""

from fractions import Fraction
from math import ceil

from scoreseek.melody.model import Bar, Key, Melody, Metre, Note

PITCH_CLASSES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def tune(text, metre="4/4", transpose=0, title="Tune"):
    """`"C:2 E:1/2 -:1/2 c"` in C major: a letter (lower case an octave up) or a rest, then quarter notes."""
    notes, time = [], Fraction(0)
    for word in text.split():
        name, _, length = word.partition(":")
        duration = Fraction(length or 1)
        if name != "-":
            pitch = 60 + PITCH_CLASSES[name.upper()] + 12 * name.islower() + transpose
            notes.append(Note(time, duration, pitch))
        time += duration
    signature = Metre(*map(int, metre.split("/")))
    bars = [Bar(index * signature.length, signature) for index in range(ceil(time / signature.length))]
    return Melody(title, tuple(notes), tuple(bars), Key(transpose % 12))

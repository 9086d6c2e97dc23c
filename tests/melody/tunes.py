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


SONGS = {
    "Joy": [
        "E E F G G F E D C C D E E:3/2 D:1/2 D:2 E E F G G F E D C C D E D:3/2 C:1/2 C:2",
        "E:2 F G G F E D C:2 D E E:3/2 D:1/2 D:2 E:2 F G G F E D C:2 D E D:3/2 C:1/2 C:2",
        "E E F G G F E D C C D E E D D:2 E E F G G F:1/2 G:1/2 E D C C D E D D C:2",
    ],
    "Twinkle": [
        "C C G G A A G:2 F F E E D D C:2 G G F F E E D:2 G G F F E E D:2",
        "C:2 G G A A G:2 F:2 E E D D:1/2 E:1/2 C:2 G:2 F F E:2 D:2 G G F F E E D:2",
        "C C G G A:1/2 B:1/2 A G:2 F F E E D D C:2 G G F F E E D:2 G A F F E F D:2",
    ],
    "Jacques": [
        "c d e c c d e c e f g:2 e f g:2 g:1/2 a:1/2 g:1/2 f:1/2 e c c G c:2",
        "c d e c c d e c e f g g e f g:2 g:3/4 a:1/4 g:1/2 f:1/2 e c c G c:2",
        "c d e:3/2 c:1/2 c d e c e f g:2 e f g:2 g:1/2 a:1/2 g:1/2 f:1/2 e c d G c:2",
    ],
}
"""Three songs of three variations each."""

STRANGER = "A:1/2 c:1/2 e:3 F:1/2 d:1/2 B:3 D:1/2 B:1/2 F:3 a:1/2 E:1/2 c:3 b:1/2 D:1/2 f:3 C:1/2 A:1/2 E:3"


def write_abc(path, text, title="Tune"):
    """A tune in the notation of `tune`, as an ABC file in 4/4."""
    words, time = [], 0
    for word in text.split():
        name, _, length = word.partition(":")
        time += Fraction(length or 1)
        words.append(name + length + " |" * (time % 4 == 0))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\n{' '.join(words)}\n", encoding="utf-8")
    return path


def write_songs(folder):
    """`SONGS` as `folder/Joy/joy1.abc` and so on."""
    for song, texts in SONGS.items():
        for number, text in enumerate(texts, 1):
            write_abc(folder / song / f"{song.lower()}{number}.abc", text)
    return folder

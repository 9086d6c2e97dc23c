"""What the tests ask of a project's melodies, and the files that they write."""

import random

from tests.melody.tunes import write_abc


def listing(melodies):
    return {song.name: [variation.name for variation in song.variations] for song in melodies.songs()}


def id_of(melodies, name):
    return next(v.id for song in melodies.songs() for v in song.variations if v.name == name)


def pitches(melodies, id):
    return [note.pitch for note in melodies.melody(id).notes]


def random_tune(seed, bars=8):
    """In the notation of `tune`."""
    choose = random.Random(seed).choice
    rhythms = [
        [2, 1, 1],
        [1, 1, 1, 1],
        ["3/2", "1/2", 2],
        ["1/2", "1/2", 1, 2],
        [1, "1/2", "1/2", 1, 1],
        [3, 1],
    ]
    return " ".join(f"{choose('CDEFGABcde')}:{length}" for _ in range(bars) for length in choose(rhythms))


def write_book(path, tunes):
    """An ABC tunebook of (title, tune) pairs."""
    texts = [write_abc(path, text, title).read_text(encoding="utf-8") for title, text in tunes]
    path.write_text("\n".join(texts), encoding="utf-8")
    return path


def write_labels(folder, text):
    (folder / "labels.csv").write_text(text, encoding="utf-8")
    return folder / "labels.csv"

"""MIR-QBSH's takes and songs, and the tunes that they are hidden among."""

import tarfile
from functools import cache
from typing import NamedTuple

import numpy as np

from scoreseek.melody.singing.audio import RATE, decode
from scoreseek.melody.singing.curve import track
from scoreseek.melody.singing.transcript import Recording, Transcript
from tests.benchmarks.melody_data import folder, library, sample

LAST_TUNING_SINGER = 17
SONGS, ADDED = 48, 2000


class Take(NamedTuple):
    singer: int
    song: int  # index in `melodies`
    data: bytes

    def transcript(self, cut=0):
        """Without its first `cut` seconds."""
        samples = decode(self.data)[0][cut * RATE :]
        return Transcript.of(Recording(samples, track(samples)))


def takes(tuning):
    with tarfile.open(folder() / "sung/takes.tar.xz") as archive:
        found = [
            Take(int(it.name.split("/")[-2]), int(it.name[-9:-4]) - 1, archive.extractfile(it).read())
            for it in archive
            if it.name.endswith(".wav")
        ]
    return sorted(take for take in found if (take.singer <= LAST_TUNING_SINGER) == tuning)


@cache
def melodies(count=SONGS + ADDED):
    """The songs, and then tunes of music21's corpus in random order: Essen's, and O'Neill's if need be."""
    songs = [sample(path, path.stem).melody for path in sorted((folder() / "sung/songs").glob("*.mid"))]
    for book in ("essenFolksong", "oneills1850"):
        tunes = library(book) if len(songs) < count else []
        songs += [tunes[i] for i in np.random.default_rng(1).permutation(len(tunes))]
    return songs[:count]

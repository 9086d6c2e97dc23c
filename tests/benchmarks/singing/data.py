"""MIR-QBSH's takes and songs, and the tunes that they are hidden among."""

import tarfile
from functools import cache
from typing import NamedTuple

import numpy as np

from scoreseek.melody.ranking.features import Features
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
def melodies():
    """The features of the songs, and then of all the Essen tunes in random order."""
    songs = [sample(path, path.stem).features for path in sorted((folder() / "sung/songs").glob("*.mid"))]
    essen = library("essenFolksong")
    return songs + [Features.of(essen[i]) for i in np.random.default_rng(1).permutation(len(essen))]

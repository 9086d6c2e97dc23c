"""Many lines end to end, and where each short run of notes occurs in them.

A search follows the runs that it shares with each line along their diagonal, as BLAST does (Altschul and
others, 1990), so that only the most promising lines need be aligned.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.errors import InputError
from scoreseek.matching.background import Counts, counts_of, grams, steps_of
from scoreseek.matching.blobs import Blobs
from scoreseek.matching.lines import NO_LENGTH, Codes, Line

MOST_LINES = 1 << 20
_PLACE_BITS = 12  # of a posting, for the note's place in its line; the rest number the line
_PLACES = 1 << _PLACE_BITS
_PITCH_SEED, _TIMED_SEED = 5, 4  # steps in a run of pitches alone, and in one of pitches and lengths
_MOST_POSTINGS = 1_500_000  # that a search reads; it leaves out its commonest runs
_DRIFT = 6  # notes by which the next shared run may lie off the diagonal
_BREAK, _FADE = 2.0, 0.3  # nats lost at a break between shared runs, and for each note of it


@dataclass(frozen=True, eq=False)
class Index:
    """It holds only arrays, so it can be mapped from a file."""

    degrees: Codes
    lengths: Codes
    bars: NDArray[np.int16]
    starts: NDArray[np.int64]  # of each line among the notes, and the end of the last
    buckets: NDArray[np.int64]  # where the postings of each hash begin
    postings: NDArray[np.uint32]
    pitch_counts: Counts
    length_counts: Counts
    words: Blobs  # of each line

    @classmethod
    def of(cls, lines: Sequence[Line]) -> "Index":
        if len(lines) > MOST_LINES:
            raise InputError(f"there are more than {MOST_LINES:,} voices")
        degrees, lengths, bars = (
            np.concatenate([np.empty(0, kind), *(getattr(line, row) for line in lines)])
            for row, kind in (("degrees", np.int8), ("lengths", np.int8), ("bars", np.int16))
        )
        sizes = np.array([len(line) for line in lines], np.int64)
        starts = np.append(0, np.cumsum(sizes))
        owners = np.repeat(np.arange(len(lines), dtype=np.uint32), sizes)
        places = (np.arange(len(degrees)) - starts[owners]) % _PLACES
        posted = owners << _PLACE_BITS | places.astype(np.uint32)
        bits = int(np.clip(len(degrees).bit_length(), 8, 21))
        entries = np.concatenate([hashes << 32 | posted[at] for at, hashes in _seeds(degrees, lengths, bits)])
        entries.sort()
        buckets = np.searchsorted(entries, np.arange(2**bits + 1) << 32)
        counts = counts_of(degrees), counts_of(lengths[lengths != NO_LENGTH])
        words = Blobs.of([line.words for line in lines])
        return cls(degrees, lengths, bars, starts, buckets, entries.astype(np.uint32), *counts, words)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def line(self, number: int) -> Line:
        notes = slice(*self.starts[number : number + 2])
        return Line(self.degrees[notes], self.lengths[notes], self.bars[notes], self.words.at(number))

    def promise(self, line: Line, pitch_surprise: np.ndarray, length_surprise: np.ndarray) -> np.ndarray:
        """For each line, roughly the score that aligning it would give."""
        kinds = _seeds(line.degrees, line.lengths, len(self.buckets).bit_length() - 1)
        seeds = np.concatenate(
            [
                np.column_stack([at, np.full(len(at), timed), self.buckets[hashes], self.buckets[hashes + 1]])
                for timed, (at, hashes) in enumerate(kinds)
            ]
        )
        sizes = seeds[:, 3] - seeds[:, 2]
        rarest = np.argsort(sizes, kind="stable")
        seeds = seeds[rarest[np.cumsum(sizes[rarest]) <= _MOST_POSTINGS]]
        sums = np.cumsum([pitch_surprise, length_surprise], axis=1)
        postings = np.asarray(self.postings).view()
        postings.flags.writeable = False  # as a library's are, so that the loop is compiled only once
        return _chains(seeds[np.argsort(seeds[:, 0], kind="stable")], sums, postings, len(self))


def _seeds(degrees: Codes, lengths: Codes, bits: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The first note and the hash of each run of pitches; and those of each run with its rhythm."""
    steps = steps_of(degrees)
    plain = grams(steps, _PITCH_SEED)
    timed = (grams(steps_of(lengths), _TIMED_SEED) + 1) << 24 | grams(steps, _TIMED_SEED)
    measured = np.flatnonzero(lengths[: len(timed)] != NO_LENGTH)
    return [
        (at, (codes.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits)).view(np.int64))
        for at, codes in ((np.arange(len(plain)), plain), (measured, timed[measured]))
    ]


@kernel(boundscheck=True)  # the postings come from a file
def _chains(
    seeds: NDArray[np.int64], sums: NDArray[np.float64], postings: NDArray[np.uint32], lines: int
) -> NDArray[np.float32]:
    """Each line keeps one chain of shared runs: its score, its diagonal, and the last notes in it."""
    best, running = np.zeros(lines, np.float32), np.zeros(lines, np.float32)
    chains = np.zeros((lines, 3), np.int16)
    for at, timed, start, stop in seeds:
        end = at + (_TIMED_SEED if timed else _PITCH_SEED)
        alone = sums[0, end] - sums[0, at] + timed * (sums[1, end] - sums[1, at])
        for posting in postings[start:stop]:
            line, diagonal = posting >> _PLACE_BITS, (posting - at) % _PLACES
            pitched, measured = chains[line, 1], chains[line, 2]
            total = running[line] - _FADE * max(at - pitched, 0)
            if (diagonal - chains[line, 0] + _DRIFT) % _PLACES <= 2 * _DRIFT and total > 0:
                if diagonal != chains[line, 0] and at < pitched - 1:
                    continue  # the same notes again, as in a scale
                total += sums[0, max(end, pitched)] - sums[0, max(at, pitched)] - _BREAK * (at > pitched)
                total += timed * (sums[1, end] - sums[1, max(at, measured)])
                pitched, measured = max(end, pitched), end if timed else measured
            elif alone > total:
                total, pitched, measured = alone, end, end if timed else 0
            else:
                continue
            running[line], best[line] = total, max(best[line], total)
            chains[line, 0], chains[line, 1], chains[line, 2] = diagonal, pitched, measured
    return best

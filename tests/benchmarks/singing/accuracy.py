"""The tables of docs/accuracy/singing.md, for the singers that were not tuned on, or for the others.

python -m tests.benchmarks.singing.accuracy [tuning]
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from scoreseek.errors import InputError
from scoreseek.melody.families.one_tune import are_one_tune, joined
from scoreseek.melody.interpret import interpret
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.singing.audio import decode
from scoreseek.melody.singing.curve import track
from scoreseek.melody.singing.ranking import rank_sung
from tests.benchmarks.singing import dtw
from tests.benchmarks.singing.data import ADDED, SONGS, melodies, takes

LEAD = 30  # notes of another tune that are put before each song, so that every take begins in the middle


def heard(take, cut):
    """The transcript and its melody, or None if the take is refused. That counts as a miss."""
    try:
        transcript = take.transcript(cut)
    except InputError:
        return None
    return transcript, interpret(transcript)


def ranked(query, collection):
    """As `Melodies.identify` does it."""
    ranking = rank_sung(*query, collection)
    return replace(ranking, candidates=joined(ranking.candidates, partial(are_one_tune, collection)))


def outcomes(queries, features):
    """For each query: whether its song is first, whether the answer is none, and that without its song."""
    collection, rows = Collection(Entry(id, str(id), it) for id, it in enumerate(features)), []
    for song in sorted({song for song, _ in queries}):
        without = collection.changed(removed=[song])
        for query in (query for its, query in queries if its == song):
            found, absent = (query and ranked(query, among) for among in (collection, without))
            first = query and found.candidates[0].song == str(song)
            rows.append((first, query and found.none_of_these, query and absent.none_of_these))
    return np.array(rows, bool).T


def main(tuning):
    chosen, features = takes(tuning), list(map(Features.of, melodies()))
    leads = [it.traits[:, :LEAD] for it in features[SONGS:] if it.notes >= LEAD]
    led = [
        replace(it, traits=np.hstack([lead, it.traits]))
        for it, lead in zip(features[:SONGS], leads, strict=False)
    ]
    whole, cut = ([(take.song, heard(take, seconds)) for take in chosen] for seconds in (0, 2))
    print(f"{len(chosen)} takes; refused: {sum(not q for _, q in whole)}, cut: {sum(not q for _, q in cut)}")
    print(f"with a warning: {sum(bool(q and q[0].warnings) for _, q in whole)}")
    print("query, songs, first, right answers doubted, none without the song")
    for name, queries, tunes in (
        ("whole", whole, features),
        ("first 2 s cut", cut, features),
        (f"{LEAD} notes in", whole, led + features[SONGS:]),
    ):
        for count in (SONGS, SONGS + ADDED):
            first, doubted, none = outcomes(queries, tunes[:count])
            print(
                f"{name}, {count}, {first.mean():.1%}, {doubted[first].mean():.1%}, {none.mean():.1%}",
                flush=True,
            )

    openings, songs = list(map(dtw.opening, melodies())), [take.song for take in chosen]
    scores = np.array([dtw.scores(track(decode(take.data)[0]), openings) for take in chosen])
    for count in (SONGS, SONGS + ADDED):
        print(f"DTW, {count}, {(scores[:, :count].argmax(axis=1) == songs).mean():.1%}")


if __name__ == "__main__":
    main(sys.argv[1:] == ["tuning"])

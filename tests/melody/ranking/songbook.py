from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from tests.melody.tunes import SONGS, tune


def songbook():
    """`SONGS` as a collection, with the ids 0 to 8."""
    variations = [(song, text) for song, texts in SONGS.items() for text in texts]
    return Collection(Entry(id, song, Features.of(tune(text))) for id, (song, text) in enumerate(variations))

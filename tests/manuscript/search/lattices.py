"""Small readings written out by hand."""

from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.manuscript.search.index import Index
from scoreseek.manuscript.search.packing import pack


def reading_of(slots):
    """From a text of certain tokens, or a list of such texts and {token: probability}. Slots are 10 wide."""
    places = []
    for part in [slots] if isinstance(slots, str) else slots:
        places += [{token: 1.0} for token in part.split()] if isinstance(part, str) else [part]
    built, spots = [], {}
    for index, place in enumerate(places):
        choices = tuple(sorted(place.items(), key=lambda choice: -choice[1]))
        built.append(Slot(10 * index, 10 * index + 10, choices, choices[0][0]))
        for token, probability in choices:
            if token and (token not in spots or probability > spots[token].probability):
                spots[token] = Spot(probability, 10 * index, 10 * index + 10)
    return Reading(tuple(built), spots)


def minims(positions):
    return " ".join(f"note.minima-{position}" for position in positions.split())


def index_of(*staves, continues=True):
    """The ids are 1, 2, ..."""
    return Index.of((number, pack(reading_of(staff)), continues) for number, staff in enumerate(staves, 1))

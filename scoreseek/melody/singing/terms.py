"""What a match is scored on. Each term is multiplied by the weight of its name."""

from collections.abc import Sequence

import numpy as np

from scoreseek.melody.ranking import traits
from scoreseek.melody.ranking.traits import Traits
from scoreseek.melody.singing.lattice import Lattice
from scoreseek.metrics import Floats

RUN = 4  # the most written notes that are sung as one

Terms = dict[str, Floats]


def note_terms(lattice: Lattice) -> Terms:
    """What each alternative note gains by having a partner."""
    steady = lattice.during(lattice.steady)
    return {
        "note": np.ones(len(steady)),
        "steady": np.sqrt(steady),
        "brief": np.maximum(1 - lattice.during(lattice.times) / 0.2, 0),
        "stray": lattice.stray,
        "breaks": lattice.breaks,
        "attack": lattice.attack,
    }


def pair_terms(lattice: Lattice) -> list[Terms]:
    """For each alternative note, how much each of the things that `fitting` measures in a pair counts."""
    known = np.minimum(0.3 + 2 * lattice.steady[lattice.first], 1)  # the first estimates are rough
    size = np.sqrt(np.minimum(lattice.during(lattice.steady), 1))
    breath = np.minimum(lattice.pause / 0.3, 1)
    ended = lattice.last < len(lattice.times) - 1
    return [
        {"off_key": known, "off_key_steady": known * size},
        {"far_off_key": known, "far_off_key_steady": known * size},
        {"off_step": known, "off_step_steady": known * size},
        {"turn": size},
        {"octave": np.ones(len(size)), "octave_steady": size},
        {"long": known * (1 - breath), "long_breath": known * breath},
        {"short": known * ended, "short_steady": known * ended * size},
        {"uneven": known * ended},
        {"repeat": np.ones(len(size)), "repeat_attack": lattice.attack},
        {"close_breath": breath},
    ]


def unpaired_terms(lattice: Lattice) -> Terms:
    """For leaving everything before each cut without a partner."""
    pieces = np.arange(len(lattice.times), dtype=float)
    return {"unpaired": pieces, "unpaired_sound": lattice.sounding, "unpaired_steady": lattice.steady}


def plain_traits(pitches: np.ndarray, lengths: np.ndarray) -> Traits:
    """Those that fitting needs, for a tune that has no metre. The lengths are in any one unit."""
    rows = np.zeros((traits.ROWS, len(pitches)), np.float32)
    rows[traits.PITCH], rows[traits.LENGTH] = pitches, np.log2(lengths * len(lengths) / lengths.sum())
    rows[traits.LENGTH_OUT, :-1] = rows[traits.LENGTH, 1:] - rows[traits.LENGTH, :-1]
    return rows


class Written:
    """Melodies end to end. Arrays of (`RUN`, notes) describe the run of 1, 2… notes that ends at each."""

    def __init__(self, melodies: Sequence[Traits]) -> None:
        counts = np.array([melody.shape[1] for melody in melodies])
        self.starts = np.cumsum(counts) - counts
        pitch, length = np.concatenate(melodies, axis=1)[[traits.PITCH, traits.LENGTH]]
        length_in = length - np.roll(length, 1)
        place = (np.arange(len(pitch)) - np.repeat(self.starts, counts)).astype(np.float32)
        pitches, lengths, leads = (
            np.array([np.roll(row, r) for r in range(RUN + 1)]) for row in (pitch, 2**length, length_in)
        )
        self.length = np.log2(lengths[:RUN].cumsum(axis=0))
        self.pitch, longest = pitches[:RUN].copy(), lengths[0]
        for r in range(1, RUN):
            self.pitch[r] = np.where(lengths[r] > longest, pitches[r], self.pitch[r - 1])
            longest = np.maximum(longest, lengths[r])
        others = [pitches[: r + 1] != self.pitch[r] for r in range(RUN)]
        dropped = np.array([other.sum(axis=0, dtype=np.float32) for other in others])
        lost = np.array([(other * lengths[: len(other)]).sum(axis=0) for other in others])
        before = np.arange(RUN, dtype=np.float32)[:, None]
        self.run_terms = {"joined": before - dropped, "dropped": dropped, "dropped_length": lost}
        self.place = place - before  # of the run's first note; negative if that is in another melody
        self.entry_terms = {
            "late": np.log1p(self.place.clip(0)),
            "phrase": np.clip(-leads[:RUN], 0, 1.5) * (self.place > 0),
        }
        self.step = self.pitch - pitches[1:]  # from the note before
        self.close = length.clip(-1, 1)  # how like the end of a phrase its last note is

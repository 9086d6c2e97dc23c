"""Finding where the symbols of a transcription lie on their staff, since it gives no boxes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from scoreseek.compiled import kernel
from scoreseek.manuscript.hmm.features import BAND, ROWS, Features, windows
from scoreseek.manuscript.hmm.states import Chains, Floats, Indices, States
from scoreseek.manuscript.staff import MARGIN, row_of

STAFF_BANDS = slice(*(int(row_of(step) - ROWS.start) // BAND for step in (10, -1)))


@dataclass(frozen=True, eq=False)
class Alignment:
    features: Features
    labels: Indices  # the transcription
    symbol: Indices  # (frames,): an index into `labels`, or -1 in a gap
    state: Indices  # (frames,)

    @property
    def durations(self) -> Indices:
        """The frames of each symbol."""
        return np.bincount(self.symbol + 1, minlength=len(self.labels) + 1)[1:]


def first_guess(features: Features, labels: Indices, chains: Chains) -> Alignment:
    """Give each symbol an equal share of the columns that hold more ink than the bare lines."""
    ink = (np.maximum(features[:, STAFF_BANDS, 0], 0) ** 2).sum(axis=1)
    ink = cv2.GaussianBlur(ink[None], (0, 0), 1)[0]
    inked = ink > 0.35 * np.percentile(ink, 85)
    inked[: MARGIN - 2] = inked[-MARGIN:] = False
    if inked.sum() < len(labels):
        inked[:] = True
    symbol = np.where(inked, (np.cumsum(inked) - 1) * len(labels) // inked.sum(), -1)
    return spread(Alignment(features, labels, symbol, np.zeros_like(symbol)), chains)


def spread(alignment: Alignment, chains: Chains) -> Alignment:
    """Share each symbol's frames evenly among its states."""
    state = np.zeros_like(alignment.state)
    for index, label in enumerate(alignment.labels):
        frames, chain = np.flatnonzero(alignment.symbol == index), chains.of(label)
        state[frames] = chain[((np.arange(len(frames)) + 0.5) * len(chain) / len(frames)).astype(int)]
    return replace(alignment, state=state)


def realign(alignment: Alignment, states: States) -> Alignment:
    """Forced alignment: the best path through the transcription's states, with an optional gap between."""
    chain = np.concatenate([[0], *([*states.chains.of(label), 0] for label in alignment.labels)])
    if np.count_nonzero(chain) > len(alignment.features):
        return alignment
    used, column = np.unique(chain, return_inverse=True)
    scores = states.scores(windows(alignment.features) @ states.projection, used)
    path = _best_path(scores, column, np.log(1 - states.leave[chain]), np.log(states.leave[chain]))
    symbol = np.where(chain == 0, -1, np.cumsum(chain == 0) - 1)
    return replace(alignment, symbol=symbol[path], state=chain[path])


@kernel()
def _best_path(scores: Features, column: Indices, stay: Floats, leave: Floats) -> Indices:
    """Each frame's place along a chain of score columns. Column 0, the gap, may be jumped over."""
    frames, places = len(scores), len(column)
    best, moved = np.full(places, -np.inf), np.zeros((frames, places), np.int8)
    best[0], best[1] = scores[0, column[0]], scores[0, column[1]]
    for frame in range(1, frames):
        for place in range(places - 1, -1, -1):
            score = best[place] + stay[place]
            for step in range(1, min(place, 1 if column[place - 1] else 2) + 1):
                if best[place - step] + leave[place - step] > score:
                    score, moved[frame, place] = best[place - step] + leave[place - step], step
            best[place] = score + scores[frame, column[place]]
    path, place = np.empty(frames, np.int64), places - 1 if best[-1] > best[-2] else places - 2
    for frame in range(frames - 1, -1, -1):
        path[frame] = place
        place -= moved[frame, place]
    return path

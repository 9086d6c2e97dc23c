"""The decoder that every recogniser shares: frame scores in, a symbol lattice out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreseek.manuscript.decoding.beam import Floats, Ints, Network, look_ahead, search
from scoreseek.manuscript.decoding.lattice import Lattice
from scoreseek.manuscript.decoding.ngram import EDGE, NGram
from scoreseek.notation.tokens import GAP

BEAM = 1e-5  # edges with a smaller estimated posterior are left out
EDGES_PER_FRAME = 400  # on average; the beam narrows until the lattice fits
SPIKE_REACH = 6  # columns on either side of a CTC spike that belong to its symbol
WORST_SCORE = -30.0  # below a frame's best. No state is impossible, so every staff has a reading.


@dataclass(frozen=True)
class Topology:
    """Each symbol is a left-to-right chain of states. State 0 is the gap, and the chains follow in order."""

    vocabulary: tuple[str, ...]
    lengths: Sequence[int]  # the states of each symbol
    stay: Floats  # (states,): the weight of spending one more frame in a state
    leave: Floats  # (states,): and of moving on from it
    frame_width: int  # strip columns
    reach: int = 0  # frames of the gap on either side that belong to a symbol's extent
    repeats_need_gap: bool = False
    by_consensus: bool = False  # for the best reading, rather than the Viterbi path


class Decoder:
    """Finds the likely readings of a staff. One decoder can serve many threads."""

    def __init__(
        self, topology: Topology, ngram: NGram | None = None, bonus: float = 0, beam: float = BEAM
    ) -> None:
        """`bonus` is added to a path's log score for each symbol, against the n-gram's taste for few."""
        self._topology, self._beam = topology, beam
        self._tokens = (GAP, *topology.vocabulary)
        if ngram is None:
            weight, after, closing, last = _any_order(len(self._tokens))
        else:
            weight, after, closing, last = _ngram_order(ngram)
        weight[:, 1:] *= np.exp(bonus)
        if topology.repeats_need_gap:
            after_symbol = np.flatnonzero(last)
            weight[after_symbol, last[after_symbol]] = 0
        first = np.cumsum([0, 1, *topology.lengths], dtype=np.int32)
        typical, inner = np.zeros(first[-1]), np.ones(first[-1])
        typical[first[:-1]], inner[first[1:] - 1] = weight.mean(axis=0, where=weight > 0), 0
        self._network = Network(first, topology.stay, topology.leave, weight, after, closing, typical, inner)
        self._longest = int(np.diff(first).max())

    def lattice(self, scores: ArrayLike) -> Lattice:
        """`scores` is (frames, states): log-likelihoods or log-posteriors, already scaled."""
        logs = np.array(scores, dtype=np.float32, order="C")
        if logs.ndim != 2 or logs.shape[1] != len(self._topology.stay):
            raise ValueError(
                f"expected scores of shape (frames, {len(self._topology.stay)}), not {logs.shape}"
            )
        peaks = logs.max(axis=1, keepdims=True)
        if not np.isfinite(peaks).all():
            raise ValueError("every frame needs a finite best score")
        logs -= peaks
        emitted = np.exp(np.maximum(logs, WORST_SCORE, out=logs), out=logs)
        ahead, onward = look_ahead(emitted, self._network)
        room, beam = EDGES_PER_FRAME * (len(emitted) + 1) + len(self._tokens), self._beam
        while True:
            frames, edges, weights = search(emitted, ahead, onward, self._network, beam, self._longest, room)
            if len(frames):
                break
            beam = max(30 * beam, 1e-12)
        source, target, label = edges.T.copy()
        layout = self._topology.frame_width, self._topology.reach, self._topology.by_consensus
        return Lattice(self._tokens, frames.copy(), source, target, label, np.log(weights), *layout)


def ctc_decoder(vocabulary: Sequence[str], frame_width: int = 4, beam: float = BEAM) -> Decoder:
    """For log-posteriors of (frames, 1 + symbols) with the blank first, whose spikes mark symbols' centres.

    Each labelling of the frames is exactly one path, so posteriors are sums over CTC's alignments. The
    likeliest path would drop a symbol whose probability is spread over several frames, so the best reading is
    taken by consensus.
    """
    ones = np.ones(1 + len(vocabulary))
    reach = round(SPIKE_REACH / frame_width)
    topology = Topology(
        tuple(vocabulary),
        [1] * len(vocabulary),
        ones,
        ones,
        frame_width,
        reach,
        repeats_need_gap=True,
        by_consensus=True,
    )
    return Decoder(topology, beam=beam)


def ctc_lattice(vocabulary: Sequence[str], scores: NDArray[np.float32], frame_width: int) -> Lattice:
    """As `ctc_decoder` gives it, but sooner: most symbols are outside the beam in every frame of a staff."""
    seen = np.flatnonzero(scores[:, 1:].max(axis=0, initial=-np.inf) > np.log(BEAM))
    decoder = ctc_decoder([vocabulary[index] for index in seen.tolist()], frame_width)
    return decoder.lattice(scores[:, np.append(0, 1 + seen)])


# Each of these gives a Network's weight, after and closing, and the label just read in each context.
# A gap never follows a gap: one stretch of blank staff would otherwise count as many paths.


def _any_order(labels: int) -> tuple[Floats, Ints, Floats, Ints]:
    """Context 0 opens the staff, and context n + 1 follows label n."""
    weight = np.ones((1 + labels, labels))
    weight[1, 0] = 0
    after = np.tile(np.arange(1, 1 + labels, dtype=np.int32), (1 + labels, 1))
    return weight, after, np.ones(1 + labels), np.array([0, *range(labels)], dtype=np.int32)


def _ngram_order(ngram: NGram) -> tuple[Floats, Ints, Floats, Ints]:
    """The contexts are the n-gram's histories, and then the same again after a gap."""
    histories = len(ngram.last)
    weight, after = np.tile(ngram.probability, (2, 1)), np.tile(ngram.after, (2, 1))
    closing = weight[:, EDGE].copy()
    weight[:histories, 0], weight[histories:, 0] = 1, 0
    after[:histories, 0] = histories + np.arange(histories)
    return weight, after, closing, np.concatenate([ngram.last, np.zeros_like(ngram.last)])

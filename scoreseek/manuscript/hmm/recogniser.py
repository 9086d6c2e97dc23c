"""Reading staves with trained HMMs, and what their model file holds."""

import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from scoreseek.errors import InputError, require
from scoreseek.manuscript.decoding import Decoder, Lattice, NGram, Topology
from scoreseek.manuscript.decoding.ngram import Gram
from scoreseek.manuscript.hmm.features import FRAME_WIDTH, WINDOW_SIZE, frame_features, windows
from scoreseek.manuscript.hmm.states import Chains, States
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.staff import Image, unzoomed

BEAM = 1e-10  # wide, because an HMM often scores the right symbol far below a wrong one
ORDER = 2  # of the n-gram
MOST_SYMBOLS = 3000  # the n-gram's table grows with their square
STATE_ARRAYS = ("projection", "means", "leave", "gap_means", "gap_shares")


@dataclass(frozen=True)
class Weights:
    """How the HMMs are weighed against the n-gram."""

    scale: float  # of log-likelihoods. Frames are far from independent: unscaled, posteriors are all 0 or 1.
    bonus: float  # for each symbol read


def decoder_of(states: States, ngram: NGram, weights: Weights) -> Decoder:
    """It expects scores that have been multiplied by `weights.scale`."""
    stay, leave = (1 - states.leave) ** weights.scale, states.leave**weights.scale
    topology = Topology(states.chains.vocabulary, states.chains.lengths.tolist(), stay, leave, FRAME_WIDTH)
    return Decoder(topology, ngram, weights.bonus, BEAM)


def model_of(states: States, grams: Counter[Gram], weights: Weights, provenance: Mapping[str, str]) -> Model:
    arrays = {name: getattr(states, name) for name in STATE_ARRAYS}
    arrays |= {
        "lengths": states.chains.lengths,
        "grams": np.array([(*g, n) for g, n in sorted(grams.items())]),
    }
    files = {}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        files[f"{name}.npy"] = buffer.getvalue()
    return Model("hmm", states.chains.vocabulary, asdict(weights), provenance, files)


class HmmRecogniser:
    def __init__(self, model: Model) -> None:
        self.vocabulary = model.vocabulary
        try:
            self._states, ngram = _read(model)
            self._weights = Weights(float(model.settings["scale"]), float(model.settings["bonus"]))
            require(0 < self._weights.scale <= 1 and abs(self._weights.bonus) <= 10)
        except Exception:  # numpy raises many kinds on a spoiled header
            raise InputError("the HMM's model file is damaged") from None
        self._decoder = decoder_of(self._states, ngram, self._weights)

    def lattice(self, strip: Image) -> Lattice:
        points = windows(frame_features(unzoomed(strip))) @ self._states.projection
        return self._decoder.lattice(self._states.scores(points) * self._weights.scale)

    def reading(self, strip: Image) -> Reading:
        return self.lattice(strip).reading()


def _read(model: Model) -> tuple[States, NGram]:
    """Checked with care, because the compiled search trusts these sizes."""
    lengths, grams, *arrays = (
        np.load(io.BytesIO(model.files[f"{name}.npy"]), allow_pickle=False)
        for name in ("lengths", "grams", *STATE_ARRAYS)
    )
    symbols = len(model.vocabulary)
    require(0 < symbols <= MOST_SYMBOLS and all(np.isfinite(array).all() for array in arrays))
    require(
        lengths.shape == (symbols,)
        and lengths.dtype.kind == "i"
        and 1 <= lengths.min() <= lengths.max() <= 20
    )
    require(grams.shape[1] == ORDER + 1 and grams.min() >= 0 and grams[:, :-1].max() <= symbols)
    states = States(Chains(model.vocabulary, lengths), *arrays)
    count, dimensions = states.chains.first[-1], states.means.shape[1]
    shapes = [(WINDOW_SIZE, dimensions), (count, dimensions), (count,), (len(states.gap_shares), dimensions)]
    require([array.shape for array in arrays[:-1]] == shapes)
    require(0 < states.leave.min() <= states.leave.max() < 1 and states.gap_shares.min() > 0)
    return states, NGram.from_counts({tuple(row[:-1]): row[-1] for row in grams.tolist()}, symbols)

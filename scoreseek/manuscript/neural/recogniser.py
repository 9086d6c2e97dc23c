"""Reads strips with a model's ONNX network."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from scoreseek.errors import InputError
from scoreseek.manuscript.decoding import Lattice, ctc_decoder
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import FRAME_WIDTH, SMALL_NOTE, STRIDE, WIDENING, ink_of, padded
from scoreseek.manuscript.neural.vocabulary import DETAILED, SEEN_DETAILS, Vocabulary
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.staff import SPACING, STRIP_HEIGHT, Image, unzoomed
from scoreseek.notation.details import parted, spelled

Scores = NDArray[np.float32]

NETWORK_FILE = "network.onnx"
_PLAIN = frozenset(["plain"])
_DAMAGED = "the model's network is damaged: export or train the model again"


class Look(NamedTuple):
    scores: Scores  # (frames, 1 + tokens) log probabilities, with CTC's blank first
    note_width: float  # in columns
    details: Scores | None  # (frames, SEEN_DETAILS) logits; models of format 1 have none


class NeuralRecogniser:
    def __init__(self, model: Model) -> None:
        self.vocabulary = model.vocabulary
        self._factored = Vocabulary(model.vocabulary)
        self._decoder = ctc_decoder(model.vocabulary, FRAME_WIDTH)
        self._widened_decoder = ctc_decoder(model.vocabulary, FRAME_WIDTH // WIDENING)
        self._labels = {token: label for label, token in enumerate(model.vocabulary, 1)}
        self._outputs = ["shapes", "steps", "size", *["details"] * bool(model.settings.get("details"))]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # pages are read in parallel instead
        try:
            self._temperature = float(model.settings["temperature"])
            self.zoom = int(model.settings.get("zoom", 1))
            self._session = onnxruntime.InferenceSession(
                model.files[NETWORK_FILE], options, providers=["CPUExecutionProvider"]
            )
            self.look(np.zeros((STRIP_HEIGHT, STRIDE), np.uint8))  # fail now, not on the first page
        except Exception as error:  # onnxruntime's errors share no narrower class
            raise InputError(_DAMAGED) from error

    def lattice(self, strip: Image) -> Lattice:
        look, decoder = self.look(strip), self._decoder
        if look.note_width < SMALL_NOTE:
            look, decoder = self.look(strip, WIDENING), self._widened_decoder
        lattice = decoder.lattice(look.scores)
        return replace(lattice, detailed=partial(self._detailed, look, lattice.frame_width))

    def look(self, strip: Image, stretch: int = 1) -> Look:
        strip = unzoomed(strip, stretch, self.zoom)
        width = strip.shape[1] // self.zoom
        ink = padded(ink_of(strip), (width + -width % STRIDE) * self.zoom)
        shapes, steps, size, *details = self._session.run(self._outputs, {"ink": ink[None, None]})
        shapes, steps = (
            logits[0, : -(-width // FRAME_WIDTH)] / self._temperature for logits in (shapes, steps)
        )
        scores = token_scores(shapes, steps, self._factored)
        return Look(scores, SPACING * float(np.exp(size[0])), details[0][0] if details else None)

    def _detailed(self, look: Look, frame_width: int, slot: Slot) -> Slot:
        """From the frame where its symbol is read most surely."""
        token = slot.best
        if look.details is None or not token.startswith(DETAILED):
            return slot
        first = slot.left // frame_width
        frame = first + look.scores[first : slot.right // frame_width + 1, self._labels[token]].argmax()
        seen = frozenset(
            name for name, logit in zip(SEEN_DETAILS, look.details[frame], strict=True) if logit > 0
        )
        return replace(slot, details=parted(spelled(token, seen))[1] or parted(spelled(token, _PLAIN))[1])


def token_scores(shapes: Scores, steps: Scores, vocabulary: Vocabulary) -> Scores:
    """Join the network's logits. A shape's probability is shared among the steps where it can stand."""
    if not (np.isfinite(shapes).all() and np.isfinite(steps).all()):
        raise InputError(_DAMAGED)
    shapes, steps = _log_softmax(shapes), _log_softmax(steps)
    shapes[:, 1:] -= np.log(np.exp(steps) @ vocabulary.allowed + 1e-30)
    shape_of, step_of = vocabulary.indices
    return np.hstack([shapes[:, :1], shapes.take(1 + shape_of, axis=1) + steps.take(step_of, axis=1)])


def _log_softmax(logits: Scores) -> Scores:
    logits = logits - logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

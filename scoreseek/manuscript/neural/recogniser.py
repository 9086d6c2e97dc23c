"""Reads strips with a model's ONNX network."""

from dataclasses import replace
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from scoreseek.errors import InputError
from scoreseek.manuscript.decoding import Lattice, ctc_lattice
from scoreseek.manuscript.legibility import doubt
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import FRAME_WIDTH, SMALL_NOTE, STRIDE, WIDENING, ink_of, padded
from scoreseek.manuscript.neural.vocabulary import DETAILED, SEEN_DETAILS, Vocabulary
from scoreseek.manuscript.pooling import pooled
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.manuscript.staff import SPACING, STRIP_HEIGHT, Image, unzoomed
from scoreseek.notation.details import parted, spelled

Scores = NDArray[np.float32]
Place = TypeVar("Place", Slot, Spot)

NETWORK_FILE = "network.onnx"
_DOUBTFUL = 0.5  # expected errors on a staff
_SECOND_LOOKS = (0.87, 0), (1.2, 0.5)  # each one's stretch, and its blur in columns
_WIDE = 1.5
_LEAST = {"dotted": 2}  # log odds; real signs have a dot far less often than simulated ones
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
        look, stretch = self._first_look(strip)
        return ctc_lattice(self.vocabulary, look.scores, FRAME_WIDTH // stretch)

    def reading(self, strip: Image) -> Reading:
        """A doubtful staff is read twice more, narrower and wider, since the errors of each look differ."""
        look, stretch = self._first_look(strip)
        readings = [self._reading(look, stretch)]
        if doubt(readings[0]) > _DOUBTFUL:
            for change, blur in _SECOND_LOOKS:
                other = unzoomed(strip, stretch * change, self.zoom)
                other = cv2.GaussianBlur(other, (0, 0), blur * self.zoom) if blur else other
                readings.append(self._reading(self.look(other), stretch * change))
        return pooled(readings) if readings[1:] else readings[0]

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

    def _first_look(self, strip: Image) -> tuple[Look, int]:
        """And how many times it is stretched."""
        look = self.look(strip)
        return (self.look(strip, WIDENING), WIDENING) if look.note_width < SMALL_NOTE else (look, 1)

    def _reading(self, look: Look, stretch: float) -> Reading:
        """In the columns of the strip as it was before it was stretched."""
        # A symbol's extent is not stretched with it.
        width = FRAME_WIDTH if stretch < _WIDE else FRAME_WIDTH // WIDENING
        reading = ctc_lattice(self.vocabulary, look.scores, width).reading()
        scale = FRAME_WIDTH / width / stretch
        slots = [self._detailed(look, width, slot) for slot in reading.slots]
        if scale == 1:
            return Reading(tuple(slots), reading.spots)
        spots = {token: _scaled(spot, scale) for token, spot in reading.spots.items()}
        return Reading(tuple(_scaled(slot, scale) for slot in slots), spots)

    def _detailed(self, look: Look, frame_width: int, slot: Slot) -> Slot:
        """From the frame where its symbol is read most surely."""
        token = slot.best
        if look.details is None or not token.startswith(DETAILED):
            return slot
        first = slot.left // frame_width
        frame = first + look.scores[first : slot.right // frame_width + 1, self._labels[token]].argmax()
        seen = frozenset(
            name
            for name, logit in zip(SEEN_DETAILS, look.details[frame], strict=True)
            if logit > _LEAST.get(name, 0)
        )
        return replace(slot, details=parted(spelled(token, seen))[1] or parted(spelled(token, _PLAIN))[1])


def _scaled(place: Place, scale: float) -> Place:
    return replace(place, left=round(place.left * scale), right=round(place.right * scale))


def token_scores(shapes: Scores, steps: Scores, vocabulary: Vocabulary) -> Scores:
    """Join the network's logits. A shape's probability is shared among the steps where it can stand."""
    if not (np.isfinite(shapes).all() and np.isfinite(steps).all()):
        raise InputError(_DAMAGED)
    shapes, steps = _log_softmax(shapes), _log_softmax(steps)
    shapes[:, 1:] -= np.log(np.exp(steps) @ vocabulary.allowed + 1e-30)
    shape_of, step_of = vocabulary.indices
    scores = shapes.T.copy()[np.append(0, 1 + shape_of)]  # transposed, since whole rows are gathered quickest
    scores[1:] += steps.T.copy()[step_of]
    return scores.T


def _log_softmax(logits: Scores) -> Scores:
    logits = logits - logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

"""Reads strips with a model's ONNX network."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from scoreseek.errors import InputError
from scoreseek.manuscript.decoding import Lattice, ctc_decoder
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import FRAME_WIDTH, SMALL_NOTE, STRIDE, WIDENING, ink_of, padded
from scoreseek.manuscript.neural.vocabulary import Vocabulary
from scoreseek.manuscript.staff import SPACING, STRIP_HEIGHT, Image, unzoomed

Scores = NDArray[np.float32]

NETWORK_FILE = "network.onnx"
_DAMAGED = "the model's network is damaged: export or train the model again"


class NeuralRecogniser:
    def __init__(self, model: Model) -> None:
        self.vocabulary = model.vocabulary
        self._factored = Vocabulary(model.vocabulary)
        self._decoder = ctc_decoder(model.vocabulary, FRAME_WIDTH)
        self._widened_decoder = ctc_decoder(model.vocabulary, FRAME_WIDTH // WIDENING)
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
        scores, note_width = self.look(strip)
        if note_width < SMALL_NOTE:
            return self._widened_decoder.lattice(self.look(strip, WIDENING)[0])
        return self._decoder.lattice(scores)

    def look(self, strip: Image, stretch: int = 1) -> tuple[Scores, float]:
        """(frames, 1 + tokens) log probabilities with CTC's blank first, and the notes' width in columns."""
        strip = unzoomed(strip, stretch, self.zoom)
        width = strip.shape[1] // self.zoom
        ink = padded(ink_of(strip), (width + -width % STRIDE) * self.zoom)
        *outputs, size = self._session.run(["shapes", "steps", "size"], {"ink": ink[None, None]})
        shapes, steps = (logits[0, : -(-width // FRAME_WIDTH)] / self._temperature for logits in outputs)
        return token_scores(shapes, steps, self._factored), SPACING * float(np.exp(size[0]))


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

"""Reads strips with a model's ONNX network."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from scoreseek.errors import InputError
from scoreseek.manuscript.decoding import Lattice, ctc_decoder
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import (
    ENLARGEMENT,
    FRAME_WIDTH,
    STRIDE,
    crowded,
    enlarged,
    ink_of,
    padded,
)
from scoreseek.manuscript.neural.vocabulary import Vocabulary
from scoreseek.manuscript.staff import STRIP_HEIGHT, Image

Scores = NDArray[np.float32]

NETWORK_FILE = "network.onnx"


class NeuralRecogniser:
    def __init__(self, model: Model) -> None:
        self.vocabulary = model.vocabulary
        self._factored = Vocabulary(model.vocabulary)
        self._decoder = ctc_decoder(model.vocabulary, FRAME_WIDTH)
        self._enlarged_decoder = ctc_decoder(model.vocabulary, FRAME_WIDTH // ENLARGEMENT)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # pages are read in parallel instead
        try:
            self._temperature = float(model.settings["temperature"])
            self._session = onnxruntime.InferenceSession(
                model.files[NETWORK_FILE], options, providers=["CPUExecutionProvider"]
            )
            self.frame_scores(np.zeros((STRIP_HEIGHT, STRIDE), np.uint8))  # fail now, not on the first page
        except Exception as error:  # onnxruntime's errors share no narrower class
            raise InputError("the model's network is damaged: export or train the model again") from error

    def lattice(self, strip: Image) -> Lattice:
        scores = self.frame_scores(strip)
        frames, _ = peaks(scores)
        if len(frames) and crowded(len(frames), int(np.ptp(frames)) * FRAME_WIDTH):
            return self._enlarged_decoder.lattice(self.frame_scores(enlarged(strip)))
        return self._decoder.lattice(scores)

    def frame_scores(self, strip: Image) -> Scores:
        """(frames, 1 + tokens) log probabilities, with CTC's blank first."""
        width = strip.shape[1]
        ink = padded(ink_of(strip), width + -width % STRIDE)
        outputs = self._session.run(None, {"ink": ink[None, None]})
        shapes, steps = (logits[0, : -(-width // FRAME_WIDTH)] / self._temperature for logits in outputs)
        return token_scores(shapes, steps, self._factored)


def token_scores(shapes: Scores, steps: Scores, vocabulary: Vocabulary) -> Scores:
    """Join the network's logits. A shape's probability is shared among the steps where it can stand."""
    shapes, steps = _log_softmax(shapes), _log_softmax(steps)
    shapes[:, 1:] -= np.log(np.exp(steps) @ vocabulary.allowed + 1e-30)
    shape_of, step_of = vocabulary.indices
    return np.hstack([shapes[:, :1], shapes.take(1 + shape_of, axis=1) + steps.take(step_of, axis=1)])


def peaks(scores: Scores) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A quick reading from each frame's likeliest label: each symbol's first frame and token index."""
    labels = scores.argmax(axis=1)
    frames = np.flatnonzero((labels > 0) & (np.diff(labels, prepend=0) != 0))
    return frames, labels[frames] - 1


def _log_softmax(logits: Scores) -> Scores:
    logits = logits - logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

"""The convolutional-recurrent network, and its passage to and from model files."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from scoreseek.errors import InputError
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import FRAME_WIDTH, STRIDE
from scoreseek.manuscript.neural.recogniser import NETWORK_FILE
from scoreseek.manuscript.neural.vocabulary import VISIBLE_STEPS, Vocabulary
from scoreseek.manuscript.staff import STRIP_HEIGHT

WEIGHTS_FILE = "weights.npz"  # for further training: the ONNX file has its normalisation folded away

_FINE, _COARSE, _COLUMN, _FRAME = 48, 64, 160, 112  # channels
_FRAMES_A_STRIDE = STRIDE // FRAME_WIDTH


def _convolution(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1)) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


class Network(nn.Module):
    """Scores the shape and the step of each frame.

    A frame finds its step by matching a query against a feature map that has one row for each step. So what
    is learnt about a shape at one height holds at every other.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.stem = nn.Sequential(
            nn.Conv2d(1, 32, 6, 2, 2), nn.ReLU(inplace=True), _convolution(32, _FINE, (2, 2))
        )
        self.fine = _convolution(_FINE, _FINE)
        self.halve = _convolution(_FINE, _COARSE, (2, 1))
        self.coarse = _convolution(_COARSE, _COARSE)
        self.column = nn.Sequential(
            _convolution(_COARSE, _COARSE, (2, 1)),
            nn.Conv2d(_COARSE, _COLUMN, (STRIP_HEIGHT // 16, 1), bias=False),
            nn.BatchNorm2d(_COLUMN),
            nn.ReLU(inplace=True),
        )
        self.context = nn.LSTM(_COLUMN, _COLUMN // 2, batch_first=True, bidirectional=True)
        self.frames = nn.Linear(2 * _COLUMN, _FRAMES_A_STRIDE * _FRAME)
        self.shapes = nn.Linear(_FRAME, 1 + len(vocabulary.shapes))
        self.steps = nn.Linear(_FRAME, len(vocabulary.steps))
        self.query = nn.Linear(_FRAME, _FINE)
        self.size = nn.Linear(_FRAME, 1)
        self.shapes.bias.data[0] = 6  # most frames are blank
        rows = [min(max(VISIBLE_STEPS[0] - step, 0), len(VISIBLE_STEPS) - 1) for step in vocabulary.steps]
        self.register_buffer("rows", torch.tensor(rows), persistent=False)
        self.to(memory_format=torch.channels_last)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (batch, 1, rows, columns) to (batch, frames, n) logits: blank and shapes, then steps.

        Last comes each strip's size of writing: the logarithm of its notes' width in staff spaces.
        """
        batch = ink.shape[0]
        fine = self.stem(ink)
        fine = fine + self.fine(fine)
        if fine.requires_grad:  # the match below returns its gradient in a layout that is ten times slower
            fine.register_hook(lambda gradient: gradient.contiguous(memory_format=torch.channels_last))
        coarse = self.halve(fine)
        columns = self.column(coarse + self.coarse(coarse))[:, :, 0].transpose(1, 2)
        both = torch.cat([columns, self.context(columns)[0]], dim=2)
        frames = nn.functional.leaky_relu(self.frames(both)).reshape(batch, -1, _FRAME)
        queries = self.query(frames).reshape(batch, -1, _FRAMES_A_STRIDE, _FINE)
        matches = (queries @ fine.permute(0, 3, 1, 2)).reshape(batch, -1, len(VISIBLE_STEPS))
        shapes = self.shapes(frames)
        inked = 1 - shapes.detach().float().softmax(2)[:, :, :1]
        size = (inked * self.size(frames)).sum((1, 2)) / (inked.sum((1, 2)) + 0.5)
        return shapes, self.steps(frames) + matches[:, :, self.rows] / _FINE**0.5, size


def network_of(model: Model, vocabulary: Vocabulary) -> Network:
    """The model's network, with new outputs for what `vocabulary` adds to the model's own."""
    network = Network(vocabulary)
    try:
        weights = np.load(io.BytesIO(model.files[WEIGHTS_FILE]))
        for name, value in network.state_dict().items():
            stored = torch.from_numpy(weights[name])
            (value[: len(stored)] if value.ndim else value).copy_(stored)
    except (KeyError, ValueError, RuntimeError):
        raise InputError("this model cannot be trained further: it holds no weights of our network") from None
    return network


def model_of(network: Network, settings: Mapping[str, Any], provenance: Mapping[str, str]) -> Model:
    graph, weights = io.BytesIO(), io.BytesIO()
    np.savez(weights, **{name: value.numpy() for name, value in network.state_dict().items()})
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but its successor needs onnxscript and fixes an LSTM's length.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (torch.zeros(1, 1, STRIP_HEIGHT, 64),),
            graph,
            input_names=["ink"],
            output_names=["shapes", "steps", "size"],
            dynamic_axes={"ink": {3: "columns"}, "shapes": {1: "frames"}, "steps": {1: "frames"}},
            opset_version=17,
            dynamo=False,
        )
    files = {NETWORK_FILE: graph.getvalue(), WEIGHTS_FILE: weights.getvalue()}
    return Model("neural", network.vocabulary.tokens, settings, provenance, files)

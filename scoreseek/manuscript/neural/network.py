"""The convolutional-recurrent network, and its passage to and from model files."""

import io
import warnings
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from scoreseek.errors import InputError
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import FRAME_WIDTH, STRIDE
from scoreseek.manuscript.neural.recogniser import NETWORK_FILE
from scoreseek.manuscript.neural.vocabulary import SEEN_DETAILS, VISIBLE_STEPS, Vocabulary
from scoreseek.manuscript.staff import STRIP_HEIGHT

WEIGHTS_FILE = "weights.npz"  # for further training: the ONNX file has its normalisation folded away

_FRAMES_A_STRIDE = STRIDE // FRAME_WIDTH


@dataclass(frozen=True)
class Sizes:
    """What a model's settings record of its network. The defaults are those of a model that records none."""

    zoom: int = 1  # it sees `SPACING` times this many pixels a space
    depth: int = 0  # residual blocks at each finer scale, and a third of those on the columns
    fine: int = 48  # channels at each scale
    coarse: int = 64
    column: int = 160

    @classmethod
    def of(cls, model: Model) -> "Sizes":
        return cls(**{f.name: model.settings[f.name] for f in fields(cls) if f.name in model.settings})


def _rectifier() -> nn.Module:
    return nn.LeakyReLU(0, inplace=True)  # a ReLU, whose own gradient is forty times slower in bfloat16


def _convolution(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1)) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), _rectifier()
    )


class _Block(nn.Module):
    """A residual block (He et al. 2016) that adds nothing at first, so it can join a trained network."""

    def __init__(self, channels: int, rows: int) -> None:
        super().__init__()
        first, second = (
            nn.Conv2d(channels, channels, (rows, 3), 1, (rows // 2, 1), bias=False) for _ in "12"
        )
        gate = nn.BatchNorm2d(channels)
        nn.init.zeros_(gate.weight)
        self.branch = nn.Sequential(first, nn.BatchNorm2d(channels), _rectifier(), second, gate)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.branch(features)


class Network(nn.Module):
    """Scores the shape and the step of each frame.

    A frame finds its step by matching a query against a feature map that has one row for each step. So what
    is learnt about a shape at one height holds at every other.
    """

    def __init__(self, vocabulary: Vocabulary, sizes: Sizes) -> None:
        super().__init__()
        self.vocabulary, self.sizes = vocabulary, sizes
        zoom, depth, fine, coarse, column = astuple(sizes)
        first, frame = fine * 2 // 3, column * 7 // 10
        self.stem = nn.Sequential(
            nn.Conv2d(1, first, 6 * zoom, 2 * zoom, 2 * zoom), _rectifier(), _convolution(first, fine, (2, 2))
        )
        self.fine = _convolution(fine, fine)
        self.halve = _convolution(fine, coarse, (2, 1))
        self.coarse = _convolution(coarse, coarse)
        self.column = nn.Sequential(
            _convolution(coarse, coarse, (2, 1)),
            nn.Conv2d(coarse, column, (STRIP_HEIGHT // 16, 1), bias=False),
            nn.BatchNorm2d(column),
            _rectifier(),
        )
        self.fine_blocks, self.coarse_blocks, self.column_blocks = (
            nn.Sequential(*(_Block(channels, rows) for _ in range(depth * count)))
            for channels, rows, count in ((fine, 3, 1), (coarse, 3, 1), (column, 1, 3))
        )
        self.context = nn.LSTM(column, column // 2, batch_first=True, bidirectional=True)
        self.frames = nn.Linear(2 * column, _FRAMES_A_STRIDE * frame)
        self.shapes = nn.Linear(frame, 1 + len(vocabulary.shapes))
        self.steps = nn.Linear(frame, len(vocabulary.steps))
        self.query = nn.Linear(frame, fine)
        self.size = nn.Linear(frame, 1)
        self.details = nn.Linear(frame, len(SEEN_DETAILS))
        self.shapes.bias.data[0] = 6  # most frames are blank
        rows = [min(max(VISIBLE_STEPS[0] - step, 0), len(VISIBLE_STEPS) - 1) for step in vocabulary.steps]
        self.register_buffer("rows", torch.tensor(rows), persistent=False)
        self.to(memory_format=torch.channels_last)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From (batch, 1, rows, columns) to (batch, frames, n) logits: blank and shapes, steps, details.

        Last comes each strip's size of writing: the logarithm of its notes' width in staff spaces.
        """
        batch = ink.shape[0]
        fine = self.stem(ink)
        fine = self.fine_blocks(fine + self.fine(fine))
        if fine.requires_grad:  # the match below returns its gradient in a layout that is ten times slower
            fine.register_hook(lambda gradient: gradient.contiguous(memory_format=torch.channels_last))
        coarse = self.halve(fine)
        coarse = self.coarse_blocks(coarse + self.coarse(coarse))
        columns = self.column_blocks(self.column(coarse))[:, :, 0].transpose(1, 2)
        both = torch.cat([columns, self.context(columns)[0]], dim=2)
        frames = nn.functional.leaky_relu(self.frames(both)).reshape(batch, -1, self.shapes.in_features)
        queries = self.query(frames).reshape(batch, -1, _FRAMES_A_STRIDE, self.sizes.fine)
        matches = (queries @ fine.permute(0, 3, 1, 2)).reshape(batch, -1, len(VISIBLE_STEPS))
        shapes = self.shapes(frames)
        inked = 1 - shapes.detach().float().softmax(2)[:, :, :1]
        size = (inked * self.size(frames)).sum((1, 2)) / (inked.sum((1, 2)) + 0.5)
        steps = self.steps(frames) + matches[:, :, self.rows] / self.sizes.fine**0.5
        return shapes, steps, self.details(frames), size


def network_of(model: Model, vocabulary: Vocabulary, sizes: Sizes | None = None) -> Network:
    """The model's network, with new outputs for what `vocabulary` adds to the model's own.

    `sizes` may ask for more depth or a multiple of its zoom. It then reads as before, until it is trained.
    """
    own = Sizes.of(model)
    sizes = sizes or own
    try:
        weights = dict(np.load(io.BytesIO(model.files[WEIGHTS_FILE])))
        network, finer = Network(vocabulary, sizes), sizes.zoom // own.zoom
        weights["stem.0.weight"] = weights["stem.0.weight"].repeat(finer, 2).repeat(finer, 3) / finer**2
        values = network.state_dict()
        for name in Network(vocabulary, own).state_dict():
            if name.startswith("details.") and not model.settings.get("details"):
                continue
            stored = torch.from_numpy(weights[name])
            (values[name][: len(stored)] if stored.ndim else values[name]).copy_(stored)
            if name.startswith("shapes."):  # left at random, a new shape would outscore every trained one
                values[name][len(stored) :] = stored[1:].mean(0)
    except (KeyError, TypeError, ValueError, RuntimeError):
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
            (torch.zeros(1, 1, STRIP_HEIGHT * network.sizes.zoom, 64),),
            graph,
            input_names=["ink"],
            output_names=["shapes", "steps", "details", "size"],
            dynamic_axes={"ink": {3: "columns"}}
            | {name: {1: "frames"} for name in ("shapes", "steps", "details")},
            opset_version=17,
            dynamo=False,
        )
    files = {NETWORK_FILE: graph.getvalue(), WEIGHTS_FILE: weights.getvalue()}
    return Model(
        "neural", network.vocabulary.tokens, {**settings, **asdict(network.sizes)}, provenance, files
    )

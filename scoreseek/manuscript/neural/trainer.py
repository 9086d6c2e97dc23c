"""One step of training: the loss, the optimisers and the running average of the weights."""

import copy
import math
from collections.abc import Collection, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from scoreseek.manuscript.neural.inputs import FRAME_WIDTH, distorted, ink_of, padded
from scoreseek.manuscript.neural.network import Network
from scoreseek.manuscript.neural.vocabulary import DETAILED, SEEN_DETAILS
from scoreseek.manuscript.staff import SPACING, unzoomed
from scoreseek.manuscript.synthesis.strips import Sample

_REACH = 5  # columns from its known centre within which a symbol must be read
_OUT_OF_REACH = -20.0  # log weight of reading it elsewhere
_SIZE_WEIGHT, _DETAILS_WEIGHT = 0.3, 0.4
_WEIGHT_DECAY = 0.05
_MOMENTUM = 0.95


class _Detailed(NamedTuple):
    """A symbol of a batch whose details are known."""

    row: int
    label: int
    first: int  # of the frames where it may be read
    details: Collection[str]


class Trainer:
    """Trains `network`. `average`, over about the last `memory` steps, is the one to keep."""

    def __init__(self, network: Network, memory: int, seed: int) -> None:
        self.network, self.average = network.train(), copy.deepcopy(network).eval()
        self._memory, self.steps, self._chance = memory, 0, Random(seed)
        heads = network.shapes, network.steps, network.details, network.size
        outer = {layer.weight for layer in (network.stem[0], *heads)}
        self._momenta = {
            p: torch.zeros_like(p) for p in network.parameters() if p.ndim > 1 and p not in outer
        }
        rest = [p for p in network.parameters() if p not in self._momenta]
        self._adam = torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
        self._pairs = list(
            zip(self.average.state_dict().values(), network.state_dict().values(), strict=True)
        )
        # Where the processor lacks bfloat16, imitating it is slower than float32.
        self._halved = torch.cpu._is_avx512_bf16_supported()

    def step(self, samples: Sequence[Sample], width: int, rate: float) -> float:
        """Learn from the samples, distorted to fit `width` columns. Returns the loss for each symbol."""
        chance, zoom = self._chance, self.network.sizes.zoom
        stretches = [min(chance.lognormvariate(0, 0.07), width / sample.columns) for sample in samples]
        inks = [
            padded(ink_of(distorted(unzoomed(sample.strip, 1, zoom), stretch, chance)), width * zoom)
            for sample, stretch in zip(samples, stretches, strict=True)
        ]
        with torch.autocast("cpu", torch.bfloat16, enabled=self._halved):
            shapes, steps, details, sizes = self.network(
                torch.from_numpy(np.stack(inks)[..., None]).permute(0, 3, 1, 2)
            )
        loss = self._loss(shapes.float(), steps.float(), details.float(), samples, stretches)
        self.network.zero_grad()
        (loss + _SIZE_WEIGHT * _size_loss(sizes, samples, stretches)).backward()
        if not torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0).isfinite():
            # Rare, but it would ruin every weight, and it may have reached the running means already.
            self.network.load_state_dict(self.average.state_dict())
            return 0.0
        self._update(rate)
        return loss.item()

    def state(self) -> dict[str, Any]:
        """All that `restore` needs to go on as if there had been no pause."""
        parts = {"network": self.network, "average": self.average, "adam": self._adam}
        rest = {
            "momenta": list(self._momenta.values()),
            "steps": self.steps,
            "chance": self._chance.getstate(),
        }
        return {name: part.state_dict() for name, part in parts.items()} | rest

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self._adam.load_state_dict(state["adam"])
        self._momenta = dict(zip(self._momenta, state["momenta"], strict=True))
        self.steps = state["steps"]
        self._chance.setstate(state["chance"])

    def _loss(
        self,
        shapes: Tensor,
        steps: Tensor,
        details: Tensor,
        samples: Sequence[Sample],
        stretches: Sequence[float],
    ) -> Tensor:
        """CTC over each sample's tokens, held near their centres where known, and the loss of details."""
        vocabulary, (batch, frames, _) = self.network.vocabulary, shapes.shape
        lengths = [len(sample.tokens) for sample in samples]
        distinct = [list(dict.fromkeys(sample.tokens)) for sample in samples]
        factors = np.zeros((2, batch, 1, max(1, *map(len, distinct))), np.int64)
        targets = np.zeros((batch, max(1, *lengths)), np.int64)
        penalty = np.zeros((batch, frames, factors.shape[3]), np.float32)
        detailed: list[_Detailed] = []
        for row, (sample, tokens, stretch) in enumerate(zip(samples, distinct, stretches, strict=True)):
            factors[:, row, 0, : len(tokens)] = np.transpose([vocabulary.factors[token] for token in tokens])
            labels = [tokens.index(token) for token in sample.tokens]
            targets[row, : len(labels)] = labels
            if sample.centres is not None:
                penalty[row] = _OUT_OF_REACH
                for index, (label, centre) in enumerate(zip(labels, sample.centres, strict=True)):
                    first, end = (round((centre + way * _REACH) * stretch / FRAME_WIDTH) for way in (-1, 1))
                    penalty[row, max(first, 0) : max(end, 0), label] = 0
                    if sample.details is not None and tokens[label].startswith(DETAILED):
                        detailed.append(_Detailed(row, label, first, sample.details[index]))

        shapes, steps = shapes.log_softmax(2), steps.log_softmax(2).clamp(min=-60)
        shared = shapes[:, :, 1:] - (steps.exp() @ torch.from_numpy(vocabulary.allowed)).log()
        shape_of, step_of = torch.from_numpy(factors).expand(-1, -1, frames, -1)
        symbols = shared.gather(2, shape_of) + steps.gather(2, step_of) + torch.from_numpy(penalty)
        scores = torch.cat([shapes[:, :, :1], symbols], dim=2).transpose(0, 1)
        loss = ctc_loss(scores, torch.from_numpy(targets + 1), lengths)
        return (loss + _details_loss(details, symbols.detach(), detailed)) / max(sum(lengths), 1)

    @torch.no_grad()
    def _update(self, rate: float) -> None:
        """Muon (orthogonalised momentum) for the inner matrices, and AdamW for the rest."""
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for weight, momentum in self._momenta.items():
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            direction = weight.grad.lerp(momentum, _MOMENTUM).flatten(1)
            direction = _orthogonal(direction.bfloat16() if self._halved else direction)
            size = 0.2 * max(direction.shape) ** 0.5  # about that of an AdamW step
            weight.mul_(1 - rate * _WEIGHT_DECAY).sub_(direction.reshape(weight.shape), alpha=rate * size)
        self.steps += 1
        share = max(1 / self._memory, 8 / (7 + self.steps))
        for average, current in self._pairs:
            if average.is_floating_point():
                average.lerp_(current, share)


def _details_loss(details: Tensor, symbols: Tensor, known: Sequence[_Detailed]) -> Tensor | float:
    """A symbol's details are taken from the frames where it is read."""
    if not known:
        return 0.0
    rows, labels, first = torch.tensor([it[:3] for it in known]).T[:, :, None]
    frames = (first + torch.arange(2 * _REACH // FRAME_WIDTH)).clamp(0, symbols.shape[1] - 1)
    logits = (symbols[rows, frames, labels].softmax(1)[:, :, None] * details[rows, frames]).sum(1)
    truths = torch.tensor([[float(name in it.details) for name in SEEN_DETAILS] for it in known])
    return _DETAILS_WEIGHT * torch.nn.functional.binary_cross_entropy_with_logits(
        logits, truths, reduction="sum"
    )


def _size_loss(sizes: Tensor, samples: Sequence[Sample], stretches: Sequence[float]) -> Tensor:
    """Only simulated staves know how wide their notes are."""
    widths = [(sample.note_width or 0) * bool(sample.tokens) for sample in samples]
    truths = [
        math.log((width or 1) * stretch / SPACING) for width, stretch in zip(widths, stretches, strict=True)
    ]
    return ((sizes - torch.tensor(truths)).square() * (torch.tensor(widths) > 0)).mean()


def ctc_loss(scores: Tensor, targets: Tensor, lengths: list[int]) -> Tensor:
    """Summed over the batch, from (frames, batch, labels) log probabilities of just the labels in use."""
    frames, batch, _ = scores.shape
    losses = torch.nn.functional.ctc_loss(
        scores, targets, [frames] * batch, lengths, 0, "none", zero_infinity=True
    )
    # torch's gradient has a term for a softmax over exactly these labels, which there is not.
    spurious = (scores.exp().sum((0, 2)) * (losses.detach() > 0)).sum()
    return losses.sum() - spurious + spurious.detach()


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix

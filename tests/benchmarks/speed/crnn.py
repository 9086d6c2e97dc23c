"""The baseline of indexing: the forward pass of the published convolutional-recurrent network."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import nn

from scoreseek.engine.processes import CORES
from tests.benchmarks.speed.rows import seconds

HEIGHT = 64
SAMPLE = 96  # strips, spread evenly over the widths


class Crnn(nn.Module):
    def __init__(self):
        super().__init__()
        layers, inputs = [], 1
        for filters, pooling in (64, (2, 2)), (64, (2, 2)), (128, (2, 1)), (128, (2, 1)):
            layers += [
                nn.Conv2d(inputs, filters, 3, padding=1),
                nn.LeakyReLU(0.2, True),
                nn.MaxPool2d(pooling),
            ]
            inputs = filters
        self.convolutions = nn.Sequential(*layers).to(memory_format=torch.channels_last)
        self.recurrent = nn.LSTM(inputs * HEIGHT // 16, 256, 2, batch_first=True, bidirectional=True)
        self.output = nn.Linear(512, 200)

    def forward(self, staves):
        columns = self.convolutions(staves).permute(0, 3, 1, 2).flatten(2)
        return self.output(self.recurrent(columns)[0])


def staves_a_second(strips):
    """On every core, at whichever batch size and sharing of the cores suits it best."""
    network, ordered = Crnn().eval(), sorted(strips, key=lambda strip: strip.shape[1])
    sample = [ordered[int((place + 0.5) * len(ordered) / SAMPLE)] for place in range(SAMPLE)]
    forward, rates = torch.inference_mode()(network), []
    for size in 1, 4, 16:
        batches = [_batch(sample[start : start + size]) for start in range(0, SAMPLE, size)]
        for threads in {1, CORES}:
            with ThreadPoolExecutor(
                threads, initializer=torch.set_num_threads, initargs=[CORES // threads]
            ) as pool:
                list(pool.map(forward, batches[: 2 * threads]))
                rates.append(SAMPLE / seconds(_through, pool, forward, batches))
    return max(rates)


def _through(pool, forward, batches):
    return list(pool.map(forward, batches))


def _batch(strips):
    """Scaled to `HEIGHT` rows and their mean width, so that no column is padding."""
    size = HEIGHT, round(np.mean([strip.shape[1] for strip in strips]))
    scaled = [
        nn.functional.interpolate(torch.tensor(strip / 255).float()[None, None], size) for strip in strips
    ]
    return torch.cat(scaled).contiguous(memory_format=torch.channels_last)

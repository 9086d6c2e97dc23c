"""The baseline of indexing: the forward pass of the published convolutional-recurrent network."""

import os

import torch
from torch import nn

from tests.benchmarks.speed.rows import seconds

HEIGHT, WIDTH = 64, 768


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


@torch.inference_mode()
def staves_a_second():
    """On every core, at whichever batch size suits it best."""
    torch.set_num_threads(os.cpu_count())
    network, rates = Crnn().eval(), []
    for batch in 1, 4, 16:
        staves = torch.rand(batch, 1, HEIGHT, WIDTH).contiguous(memory_format=torch.channels_last)
        network(staves)
        rates.append(64 / sum(seconds(network, staves) for _ in range(64 // batch)))
    return max(rates)

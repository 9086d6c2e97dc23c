"""A posteriorgram as pictures in strip coordinates: shading over the staff, and a lane of stacked shares."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QImage

from scoreseek.engine.pages import STRIP_HEIGHT, Posteriorgram
from scoreseek.gui import theme
from scoreseek.gui.manuscripts.page_view import symbol_band
from scoreseek.gui.manuscripts.pictures import to_qimage

# By rank within a frame, so that doubt shows as a second colour.
RANK_COLOURS = (theme.BLUE, theme.ORANGE, theme.PURPLE, theme.GREEN)
_RGB = np.array([[colour.red(), colour.green(), colour.blue()] for colour in RANK_COLOURS], np.uint8)
_SHADE = 0.45  # the opacity of certainty
_LANE_ROWS = 64
_LEAST_LISTED = 0.005


@dataclass(frozen=True)
class Overlay:
    """Each image has one column for each frame."""

    posteriorgram: Posteriorgram
    shading: QImage
    lane: QImage

    @classmethod
    def of(cls, posteriorgram: Posteriorgram) -> "Overlay":
        symbols = posteriorgram.values[1:]
        frames = symbols.shape[1]
        ranked = np.argsort(-symbols, axis=0)[: len(RANK_COLOURS)]
        shares = np.take_along_axis(symbols, ranked, axis=0)
        bands = [symbol_band(token, 0, 1) for token in posteriorgram.tokens[1:]]
        tops, bottoms = np.array([[band.top(), band.bottom()] for band in bands]).reshape(-1, 2).T
        rows, heights = np.arange(STRIP_HEIGHT)[:, None] + 0.5, np.linspace(1, 0, _LANE_ROWS + 2)[1:-1, None]
        shading, lane = (
            np.zeros((STRIP_HEIGHT, frames, 4), np.uint8),
            np.zeros((_LANE_ROWS, frames, 4), np.uint8),
        )
        for rank in reversed(range(len(ranked))):
            covered = (tops[ranked[rank]] <= rows) & (rows < bottoms[ranked[rank]]) & (shares[rank] > 0)
            shading[covered, :3] = _RGB[rank]
            shading[..., 3] = np.where(covered, 255 * _SHADE * shares[rank], shading[..., 3])
            lane[heights < shares[: rank + 1].sum(axis=0)] = (*_RGB[rank], 210)
        return cls(posteriorgram, to_qimage(shading), to_qimage(lane))

    @property
    def columns(self) -> int:
        return self.posteriorgram.values.shape[1] * self.posteriorgram.frame_width

    def competitors(self, column: float) -> list[tuple[str, float]]:
        """The likeliest tokens at that column, GAP among them."""
        if not 0 <= column < self.columns:
            return []
        values = self.posteriorgram.values[:, int(column // self.posteriorgram.frame_width)]
        likeliest = np.argsort(-values)[:5]
        return [
            (self.posteriorgram.tokens[i], float(values[i])) for i in likeliest if values[i] >= _LEAST_LISTED
        ]

"""What the HMM sees of a strip: ink and the directions of its edges, in a window around each column."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.staff import SPACING, Image

FRAME_WIDTH = 1  # a dot is three columns wide, and needs a frame for each of its states
ROWS = slice(2, 70)  # of the strip; what lies beyond is mostly lyrics
BAND = SPACING // 2  # rows pooled together: one step, so that moving a symbol only shifts its features
BANDS = (ROWS.stop - ROWS.start) // BAND
DIRECTIONS = 8
CHANNELS = 1 + DIRECTIONS
WINDOW = (-3, 0, 3)  # frames
WINDOW_SIZE = len(WINDOW) * BANDS * CHANNELS

Features = NDArray[np.float32]


def frame_features(strip: Image) -> Features:
    """(frames, BANDS, CHANNELS), less their median, so blank staff is near zero. Channel 0 is ink."""
    grey = strip.astype(np.float32) + 1
    paper = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((2 * SPACING + 1,) * 2)), (15, 15))
    ink = np.maximum(1 - grey / paper, 0)[ROWS]
    ink /= max(np.percentile(ink, 99), 0.15)  # the floor keeps the grain of empty paper faint
    strength, angle = cv2.cartToPolar(*(cv2.Sobel(ink, -1, dx, 1 - dx, ksize=1) for dx in (1, 0)))
    # An edge is shared between the two directions nearest to its own.
    sector = angle * np.float32(DIRECTIONS / (2 * np.pi))
    distances = (np.abs(np.abs(sector - direction) - DIRECTIONS / 2) for direction in range(DIRECTIONS))
    channels = [ink, *(strength * np.maximum(1 - distance, 0) for distance in distances)]
    blurred = np.stack([cv2.GaussianBlur(channel, (0, 0), 0.8, sigmaY=1.5) for channel in channels], axis=2)
    pooled = blurred.reshape(BANDS, BAND, -1, CHANNELS)[:, 1:-1].mean(axis=1)
    features = np.sqrt(pooled + 0.01).transpose(1, 0, 2)
    return np.ascontiguousarray(features - np.median(features[::4], axis=0))


def windows(features: Features) -> Features:
    """(frames, WINDOW_SIZE)"""
    around = np.clip(np.arange(len(features))[:, None] + WINDOW, 0, len(features) - 1)
    return features[around].reshape(len(features), WINDOW_SIZE)


def raised(rows: NDArray[np.float64], steps: int) -> NDArray[np.float64]:
    """The windows of the same symbols written that many steps higher."""
    bands = rows.reshape(len(rows), len(WINDOW), BANDS, CHANNELS)
    origin = np.arange(BANDS) + steps
    inside = (origin >= 0) & (origin < BANDS)
    return (bands[:, :, origin % BANDS] * inside[:, None]).reshape(rows.shape)

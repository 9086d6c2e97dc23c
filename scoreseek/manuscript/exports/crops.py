"""Passages cut from their pages, pixel for pixel, with a caption and no marks."""

import io
import textwrap
from collections.abc import Sequence
from contextlib import suppress

from PIL import Image as Picture
from PIL import ImageDraw, ImageFont

from scoreseek.manuscript.staff import SPACING, Image, Staff

_MARGIN = 3 * SPACING  # columns on either side of the passage
_NARROWEST = 600  # pixels, for the caption's sake
_FONTS = "DejaVuSans.ttf", "Arial.ttf", "arial.ttf", "LiberationSans-Regular.ttf"


def cut(page: Image, staff: Staff, left: float, right: float) -> Image:
    """Between two columns of a staff's strip."""
    x0, y0, x1, y1 = staff.region(max(left - _MARGIN, 0), min(right + _MARGIN, staff.width))
    return page[max(y0, 0) : max(y1, 1), max(x0, 0) : max(x1, 1)].copy()


def captioned(pieces: Sequence[tuple[Image, str]]) -> bytes:
    """A PNG of the pieces, one below the other, each above its caption."""
    width = max(_NARROWEST, *(piece.shape[1] for piece, _ in pieces))
    size = max(round(max(len(piece) for piece, _ in pieces) / 14), 13)
    font, pad = _font(size), size // 2
    lines = [textwrap.wrap(caption, max(int(width / size * 1.7), 10)) for _, caption in pieces]
    step = round(size * 1.3)
    heights = [
        len(piece) + len(own) * step + 2 * pad * bool(own)
        for (piece, _), own in zip(pieces, lines, strict=True)
    ]
    picture, top = Picture.new("RGB", (width, sum(heights)), "white"), 0
    for (piece, _), own, height in zip(pieces, lines, heights, strict=True):
        picture.paste(Picture.fromarray(piece), (0, top))
        for number, line in enumerate(own):
            ImageDraw.Draw(picture).text((pad, top + len(piece) + pad + number * step), line, "black", font)
        top += height
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font lacks most accented letters."""
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)

"""Image files, decoded as a viewer shows them."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageOps, ImageSequence, TiffImagePlugin

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.source import MAX_PIXELS, check_size
from scoreseek.manuscript.staff import Image

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".jp2", ".j2k", ".jpx", ".jpf", ".bmp", ".webp")
_FORMATS = ("JPEG", "PNG", "TIFF", "JPEG2000", "BMP", "WEBP")
_SUBFILE_TYPE, _REDUCED_COPY = 254, 1

PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below real archival scans


def page_labels(path: Path) -> list[str]:
    """One label a page. Only headers are read."""
    with _opened(path) as image:
        return [""] * len(_page_frames(image))


def load(path: Path, number: int) -> Image:
    with _opened(path) as image:
        frames = _page_frames(image)
        if not 1 <= number <= len(frames):
            raise InputError(f"the file has no page {number}")
        image.seek(frames[number - 1])
        check_size(*image.size)
        ImageOps.exif_transpose(image, in_place=True)
        return _eight_bit(image)


@contextmanager
def _opened(path: Path) -> Iterator[PIL.Image.Image]:
    try:
        # Given a path, Pillow maps plain TIFFs into memory and scrambles those that are stored turned.
        with path.open("rb") as file, PIL.Image.open(file, formats=_FORMATS) as image:
            check_size(*image.size)
            yield image
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"the page is over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except PIL.UnidentifiedImageError as error:
        raise InputError("not a JPEG, PNG, TIFF, JPEG 2000, BMP or WebP image") from error
    except (OSError, ValueError, SyntaxError, TypeError, KeyError, EOFError, struct.error) as error:
        raise InputError(f"the image cannot be read ({error})") from error


def _page_frames(image: PIL.Image.Image) -> list[int]:
    """Further frames of other formats are previews or animation, and so are a TIFF's reduced copies."""
    if image.format != "TIFF":
        return [0]
    kinds = [frame.getexif().get(_SUBFILE_TYPE, 0) for frame in ImageSequence.Iterator(image)]
    return [index for index, kind in enumerate(kinds) if not kind & _REDUCED_COPY] or [0]


def _eight_bit(image: PIL.Image.Image) -> Image:
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = PIL.Image.alpha_composite(PIL.Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _deep_grey(image: PIL.Image.Image) -> Image:
    """Scaled by the bits in use, since scanners put 12 or 14 bits in 16. Pillow's conversion would clip."""
    values = np.array(image, np.float32)
    white = 2 ** max(1, int(values.max()).bit_length()) - 1
    grey = (values * (255 / white)).round().clip(0, 255).astype(np.uint8)
    white_is_zero = image.getexif().get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0
    return 255 - grey if white_is_zero else grey

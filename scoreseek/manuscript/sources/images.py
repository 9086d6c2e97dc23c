"""Image files, decoded as a viewer shows them."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
import PIL.Image
from PIL import ImageOps, ImageSequence, PngImagePlugin, TiffImagePlugin

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.source import MAX_PIXELS, check_size
from scoreseek.manuscript.staff import Image

_FORMATS = {  # Pillow's name for each, and its suffixes
    "JPEG": ".jpg .jpeg .jpe .jfif .jif .mpo",
    "PNG": ".png",
    "TIFF": ".tif .tiff .ptif",
    "JPEG2000": ".jp2 .j2k .j2c .jpc .jpx .jpf",
    "HEIF": ".heic .heif .hif",
    "AVIF": ".avif",
    "WEBP": ".webp",
    "GIF": ".gif",
    "BMP": ".bmp",
    "PPM": ".pbm .pgm .ppm .pnm",
}
SUFFIXES = tuple(" ".join(_FORMATS.values()).split())
_UNKNOWN = "not a JPEG, PNG, TIFF, JPEG 2000, HEIC, AVIF, WebP, GIF, BMP or PNM image"
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"\0\0\0\x0cjP", b"GIF8")
_DAMAGED = (OSError, ValueError, SyntaxError, TypeError, KeyError, EOFError, RuntimeError, struct.error)
_SUBFILE_TYPE, _REDUCED_COPY = 254, 1

PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below real archival scans
PngImagePlugin.MAX_TEXT_CHUNK = 32_000_000  # and this one below scanners' colour profiles
# Smaller blocks are cleared byte by byte under the interpreter's lock, which stalls the window.
PIL.Image.core.set_block_size(1 << 26)


def looks_like_image(start: bytes) -> bool:
    """From the first bytes of a file."""
    return start.startswith(_SIGNATURES) or start[8:12] in (b"WEBP", b"heic", b"avif")


def page_labels(file: Path | IO[bytes]) -> list[str]:
    """One label a page. Only headers are read."""
    with _opened(file) as image:
        return [""] * len(_page_frames(image))


def load(file: Path | IO[bytes], number: int) -> Image:
    with _opened(file) as image:
        frames = _page_frames(image)
        if not 1 <= number <= len(frames):
            raise InputError(f"the file has no page {number}")
        image.seek(frames[number - 1])
        check_size(*image.size)
        ImageOps.exif_transpose(image, in_place=True)
        return _eight_bit(image)


@contextmanager
def _opened(file: Path | IO[bytes]) -> Iterator[PIL.Image.Image]:
    _register_heif()
    try:
        # Given a path, Pillow maps plain TIFFs into memory and scrambles those that are stored turned.
        with (
            file.open("rb") if isinstance(file, Path) else nullcontext(file) as stream,
            PIL.Image.open(stream, formats=list(_FORMATS)) as image,
        ):
            check_size(*image.size)
            yield image
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"the page is over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except PIL.UnidentifiedImageError as error:
        raise InputError(_UNKNOWN) from error
    except _DAMAGED as error:
        raise InputError(f"the image cannot be read ({error})") from error


@cache
def _register_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def _page_frames(image: PIL.Image.Image) -> list[int]:
    """Further frames of other formats are previews or animation, and so are a TIFF's reduced copies."""
    if image.format != "TIFF":
        return [image.tell()]  # a HEIF file opens at its primary image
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

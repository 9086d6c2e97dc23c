"""Parts and turns of an image, written as in the Image API: `x,y,w,h`, `pct:x,y,w,h`, `90`, `!180`."""

import re

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.staff import Image

_NUMBER = r"\d{1,9}(\.\d{1,20})?"
_REGION = re.compile(rf"(pct:)?{_NUMBER}(,{_NUMBER}){{3}}")
_ROTATION = re.compile(r"!?(0|90|180|270|360)?")
_MARK = "#xywh="


def is_region(text: str) -> bool:
    return bool(_REGION.fullmatch(text))


def is_rotation(text: str) -> bool:
    """Only right angles."""
    return bool(_ROTATION.fullmatch(text))


def with_region(address: str, region: str) -> str:
    """For a region that has to be cut out after the download. No server sees the fragment."""
    return f"{address}{_MARK}{region}"


def split_region(address: str) -> tuple[str, str]:
    whole, _, region = address.partition(_MARK)
    return (whole, region) if is_region(region) else (address, "")


def pixels(region: str, width: int, height: int) -> tuple[int, int, int, int]:
    """x, y, w and h in an image of this size."""
    values = map(float, region.removeprefix("pct:").split(","))
    scales = (width / 100, height / 100) * 2 if region.startswith("pct:") else (1, 1, 1, 1)
    x, y, w, h = (round(value * scale) for value, scale in zip(values, scales, strict=True))
    return x, y, w, h


def as_fraction(region: str, width: int, height: int) -> str:
    """In percentages, which also fit a reduced copy. Unchanged if the full size is not known."""
    if not (width and height and region) or region.startswith("pct:"):
        return region
    shares = zip(pixels(region, width, height), (width, height) * 2, strict=True)
    return "pct:" + ",".join(f"{100 * value / side:.4f}" for value, side in shares)


def cut(image: Image, region: str) -> Image:
    x, y, w, h = pixels(region, image.shape[1], image.shape[0])
    part = image[y : y + h, x : x + w]
    if not part.size:
        raise InputError(f"the canvas shows the region {region}, which lies outside its image")
    return part


def rotated(image: Image, rotation: str) -> Image:
    """Mirrored first if it begins with `!`, then turned clockwise."""
    if not rotation or not is_rotation(rotation):
        return image
    mirrored = image[:, ::-1] if rotation.startswith("!") else image
    return np.ascontiguousarray(np.rot90(mirrored, -int(rotation.lstrip("!") or 0) // 90))

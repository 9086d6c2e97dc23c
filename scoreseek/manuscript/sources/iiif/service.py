"""The Image API: which address gives the best image that a service is willing to serve."""

import math
import re

from scoreseek.manuscript.sources.iiif.regions import pixels
from scoreseek.manuscript.sources.iiif.values import Node, first, keyword, nodes, number, several

LONGEST_SIDE = 5000  # pixels asked for at most: staves need no more, and a book of full scans is gigabytes
PREVIEW_SIDE = 1000  # an image up to this size may be a mere thumbnail of the page

_VERSION = re.compile(r"(?:ImageService|/api/image/|/image-api/)([123])")
_REQUEST = re.compile(r"(.+)/(full|(?:pct:)?[\d.]+(?:,[\d.]+){3})/[^/]+/0/(?:default|native)\.jpg")


def version(service: Node) -> int | None:
    """Of the Image API, whatever the manifest's own version. None for a service of another kind."""
    clues = [keyword(service, "type"), *several(service.get("@context")), *several(service.get("profile"))]
    clues = [clue for clue in clues if clue and isinstance(clue, str)]
    if match := _VERSION.search(" ".join(clues)):
        return int(match[1])
    if any("/image-api/" in clue for clue in clues):
        return 1
    if not clues or any(clue.startswith("level") for clue in clues):
        return 2 if "@id" in service else 3
    return None


def request_of(image_address: str) -> tuple[str, str]:
    """The service and the region that an address asks for. Each is empty if there is none."""
    match = _REQUEST.fullmatch(image_address)
    return (match[1], "" if match[2] == "full" else match[2]) if match else ("", "")


def size_of(node: Node) -> tuple[int, int]:
    return number(node, "width"), number(node, "height")


def is_static(service: Node) -> bool:
    """Level 0 serves only the files that it lists."""
    return "level0" in str(service.get("profile"))


def image_addresses(base: str, service: Node, region: str = "") -> list[str]:
    """The best first, then others for a server that refuses it. `service` has the form of an info.json."""
    api = version(service)
    facts = first(service.get("profile")) | service  # version 2 keeps its limits inside the profile
    width, height = size_of(facts)
    if region:
        width, height = pixels(region, width, height)[2:]
        facts.pop("sizes", None)  # they are those of the whole image
    allowed = _allowed_width(facts, width, height)
    wanted = min(allowed, width * LONGEST_SIDE // max(width, height, 1))
    limited = any(number(facts, limit) for limit in ("maxWidth", "maxHeight", "maxArea"))
    whole = "max" if api == 3 or (limited and (allowed < width or not width)) else "full"
    listed_width, listed_height = _best_listed(facts)
    listed = [f"{listed_width},{listed_height if api == 3 else ''}"] if listed_width else []
    if is_static(service):
        only_previews = max(listed_width, listed_height) <= PREVIEW_SIDE and listed_width < allowed
        sizes = [whole, *listed] if only_previews else [*listed, whole]
    elif 0 < wanted < (allowed if api == 3 else width):
        sizes = [f"{wanted},", *listed, whole]
    else:
        sizes = [whole, *listed]
    quality = "native" if api == 1 else "default"
    return [f"{base.rstrip('/')}/{region or 'full'}/{size}/0/{quality}.jpg" for size in dict.fromkeys(sizes)]


def _allowed_width(facts: Node, width: int, height: int) -> int:
    """The widest that an image of these proportions may be, however the server rounds its height."""
    if not width or not height:
        return 0
    max_width, max_area = number(facts, "maxWidth"), number(facts, "maxArea") or width * height
    max_height = number(facts, "maxHeight") or max_width or height
    allowed = min(width, max_width or width, max_height * width // height)
    allowed = min(allowed, math.isqrt(max_area * width // height))
    return min(allowed, max_area // max(math.ceil(allowed * height / width), 1))


def _best_listed(facts: Node) -> tuple[int, int]:
    """The smallest listed size that reaches `LONGEST_SIDE`, else the largest. Zeros if there is none."""
    sizes = sorted(map(size_of, nodes(facts.get("sizes"))))
    sizes = [size for size in sizes if _allowed_width(facts, *size) == size[0]]
    return next((size for size in sizes if max(size) >= LONGEST_SIDE), max(sizes, default=(0, 0)))

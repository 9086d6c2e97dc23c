"""Loading a page from the web, once. A whole image is kept as the server sent it, and a cut one as PNG."""

import hashlib
import io
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import PIL.Image

from scoreseek.errors import InputError
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.sources.iiif import values
from scoreseek.manuscript.sources.iiif.download import Refused, ask, fetch
from scoreseek.manuscript.sources.iiif.regions import as_fraction, cut, rotated, split_region, with_region
from scoreseek.manuscript.sources.iiif.service import (
    PREVIEW_SIDE,
    image_addresses,
    is_static,
    request_of,
    size_of,
)
from scoreseek.manuscript.sources.source import PageSource
from scoreseek.manuscript.staff import Image
from scoreseek.writing import draft_beside

MAX_IMAGE_BYTES = 200_000_000
_MAX_INFO_BYTES = 1_000_000

_locks: dict[Path, threading.Lock] = {}  # so that viewing a page while it is indexed fetches it once


class _Download(NamedTuple):
    data: bytes
    image: Image

    @property
    def side(self) -> int:
        return max(self.image.shape)


def cached_path(address: str, cache: Path) -> Path:
    return cache / hashlib.sha256(address.encode()).hexdigest()[:32]


def load_image(source: PageSource, cache: Path) -> Image:
    path = cached_path(source.location, cache)
    with _locks.setdefault(path, threading.Lock()):
        try:
            image = images.load(path, 1)
        except InputError:  # not there yet, or damaged since
            data, image = _best(source)
            _keep(data, path)
    return rotated(image, source.rotation)


def _best(source: PageSource) -> _Download:
    """What the service gives. If it fails or gives a thumbnail, the image's own address is tried too."""
    try:
        served = _from_service(source.location)
    except InputError as error:
        own = _own(source)
        # A temporary error must not leave a thumbnail in the cache for good.
        if own is None or (own.side <= PREVIEW_SIDE and not isinstance(error, Refused)):
            raise
        return own
    own = _own(source) if served.side <= PREVIEW_SIDE else None
    return own if own and own.side > served.side else served


def _own(source: PageSource) -> _Download | None:
    with suppress(InputError):
        return _download(source.fallback) if source.fallback else None
    return None


def _from_service(address: str) -> _Download:
    *better, last = _candidates(address)
    for candidate in better:
        with suppress(Refused):
            return _download(candidate)
    return _download(last)


def _candidates(address: str) -> list[str]:
    """The service knows its limits better than the manifest does. Not every service has an info.json."""
    whole, region = split_region(address)
    base, requested = request_of(whole)
    if not base or (region and requested):
        return [address]
    try:
        answer = ask(f"{base}/info.json", _MAX_INFO_BYTES)
    except Refused:
        return [address]
    with suppress(InputError):
        if all(size := size_of(info := values.parse(answer.body))):
            # After a redirect, `id` is the service open to this user. Otherwise it may be internal.
            base = (answer.redirected and values.address(info)) or base
            region = region or requested
            addresses = [] if region and is_static(info) else image_addresses(base, info, region)
            if region:
                addresses += [with_region(a, as_fraction(region, *size)) for a in image_addresses(base, info)]
            return list(dict.fromkeys([*addresses, address]))
    return [address]


def _download(address: str) -> _Download:
    whole, region = split_region(address)
    data = fetch(whole, MAX_IMAGE_BYTES)
    try:
        image = images.load(io.BytesIO(data), 1)
    except InputError as error:
        raise Refused(str(error)) from error
    if not region:
        return _Download(data, image)
    part, png = cut(image, region), io.BytesIO()
    PIL.Image.fromarray(part).save(png, "PNG", compress_level=1)
    return _Download(png.getvalue(), part)


def _keep(data: bytes, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft_beside(path) as draft:
            draft.write_bytes(data)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"the download cannot be kept in {path.parent} ({error.strerror})") from error

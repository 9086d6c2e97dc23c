"""Loading a page from the web, once: the image is kept as the server sent it."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path

from scoreseek.errors import InputError
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.sources.iiif import values
from scoreseek.manuscript.sources.iiif.download import Refused, fetch
from scoreseek.manuscript.sources.iiif.service import image_addresses, service_of
from scoreseek.manuscript.staff import Image
from scoreseek.writing import draft_beside

MAX_IMAGE_BYTES = 200_000_000
_MAX_INFO_BYTES = 1_000_000

_locks: dict[Path, threading.Lock] = {}  # so that viewing a page while it is indexed fetches it once


def cached_path(address: str, cache: Path) -> Path:
    return cache / hashlib.sha256(address.encode()).hexdigest()[:32]


def load_image(address: str, cache: Path) -> Image:
    path = cached_path(address, cache)
    with _locks.setdefault(path, threading.Lock()):
        with suppress(InputError):  # not there yet, or damaged since
            return images.load(path, 1)
        try:
            return _keep(_download(address), path)
        except OSError as error:
            raise InputError(f"the download cannot be kept in {cache} ({error.strerror})") from error


def _download(address: str) -> bytes:
    *better, last = _candidates(address)
    for candidate in better:
        with suppress(Refused):
            return fetch(candidate, MAX_IMAGE_BYTES)
    return fetch(last, MAX_IMAGE_BYTES)


def _candidates(address: str) -> list[str]:
    """The service knows its limits better than the manifest does. Not every service has an info.json."""
    base = service_of(address)
    if base is None:
        return [address]
    try:
        data = fetch(f"{base}/info.json", _MAX_INFO_BYTES)
    except Refused:
        return [address]
    with suppress(InputError):
        if values.number(info := values.parse(data), "width"):
            return list(dict.fromkeys([*image_addresses(base, info), address]))
    return [address]


def _keep(data: bytes, path: Path) -> Image:
    """The file takes its name only once it is whole and has proved to be an image."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_beside(path) as draft:
        draft.write_bytes(data)
        image = images.load(draft, 1)
        draft.replace(path)
    return image

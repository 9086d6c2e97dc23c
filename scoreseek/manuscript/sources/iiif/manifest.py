"""The pages of a manifest in Presentation API 2 or 3. Listing them asks for nothing but the manifest."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources.iiif.download import fetch, is_address
from scoreseek.manuscript.sources.iiif.service import image_addresses, version
from scoreseek.manuscript.sources.iiif.values import (
    Node,
    address,
    first,
    keyword,
    kind,
    nodes,
    number,
    parse,
    several,
    texts,
    without_markup,
)
from scoreseek.manuscript.sources.source import PageSource

SUFFIX = ".json"
MAX_BYTES = 50_000_000
MAX_CANVASES = 20_000
_MEMBERS_NAMED = 10
_REGION = re.compile(r"xywh=(?:pixel:)?(\d+,\d+,\d+,\d+)$")


def manifest_pages(location: str) -> list[PageSource | Failure]:
    """`location` is an address or a path."""
    try:
        stem, data = _download(location) if is_address(location) else _read(Path(location))
        manifest = parse(data)
        canvases = _canvases(manifest)
    except InputError as error:
        return [Failure(location, str(error))]
    book = {"book": _label(manifest) or stem, "credit": _credit(manifest), "rights": _rights(manifest)}
    pages: list[PageSource | Failure] = []
    for index, canvas in enumerate(canvases, 1):
        try:
            pages.append(_page(canvas, stem, index, **book))
        except InputError as error:
            label = f" ({_label(canvas)})" if _label(canvas) else ""
            pages.append(Failure(location, f"canvas {index}{label} {error}"))
    return pages


def _download(link: str) -> tuple[str, bytes]:
    try:
        # A library's IIIF icon, and a viewer's address, carry the manifest as a parameter.
        parameters = parse_qs(urlsplit(link).query)
        named = [*parameters.get("manifest", []), *parameters.get("iiif-content", [])]
        link = next(filter(is_address, named), link)
        stem = PurePosixPath(unquote(urlsplit(link).path)).stem
    except ValueError as error:
        raise InputError(f"the address is not valid ({error})") from None
    return stem or "manifest", fetch(link, MAX_BYTES)


def _read(path: Path) -> tuple[str, bytes]:
    if not path.is_file():
        raise InputError("no such file")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"the manifest is over the limit of {MAX_BYTES / 10**6:g} MB")
        return path.stem, path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror})") from error


def _canvases(manifest: Node) -> list[Node]:
    if kind(manifest) == "Collection":
        raise InputError(_about_collection(manifest))
    if kind(manifest) != "Manifest" and "sequences" not in manifest:
        raise InputError("this JSON is not a IIIF manifest")
    canvases = several(first(manifest.get("sequences")).get("canvases") or manifest.get("items"))
    if not canvases:
        raise InputError("the manifest has no pages")
    if len(canvases) > MAX_CANVASES:
        raise InputError(f"the manifest is over the limit of {MAX_CANVASES:,} canvases")
    return [first(canvas) for canvas in canvases]


def _about_collection(collection: Node) -> str:
    """One address can stand for a whole library, so the choice is left to the user."""
    members = [
        member
        for key in ("items", "members", "manifests", "collections")
        for member in nodes(collection.get(key))
    ]
    if not members:
        return "this is a IIIF collection, not a manifest: add the manifest of one of its books"
    lines = [f"{_label(member)}: {keyword(member, 'id')}" for member in members[:_MEMBERS_NAMED]]
    if len(members) > _MEMBERS_NAMED:
        lines.append(f"and {len(members) - _MEMBERS_NAMED:,} more")
    return "\n".join(["this is a IIIF collection, not a manifest. Add the members that you want:", *lines])


def _page(canvas: Node, stem: str, index: int, book: str, credit: str, rights: str) -> PageSource:
    paintings = [(painting, image) for painting in _paintings(canvas) for image in _images(painting)]
    if not paintings:
        raise InputError("has no image")
    # Details, such as a miniature put back in its place, lie on top of the page itself.
    painting, image = min(paintings, key=lambda pair: (not _location(pair[1]), bool(_region(pair[0]))))
    if not (location := _location(image)):
        raise InputError("has no image with an http or https address")
    target, width, height = keyword(canvas, "id"), number(canvas, "width"), number(canvas, "height")
    if region := _region(painting):
        target += f"#xywh={region}"
        width, height = map(int, region.split(",")[2:])
    if "selector" in image:  # the canvas shows a cut or turned image, while the page is all of it
        width = height = 0
    credit = "; ".join(dict.fromkeys(filter(None, [credit, _credit(canvas), _credit(image)])))
    rights = _rights(image) or _rights(canvas) or rights
    return PageSource(
        f"{stem}/{index}", location, index, _label(canvas), book, credit, rights, target, width, height
    )


def _paintings(canvas: Node) -> list[Node]:
    pages = nodes(canvas.get("items"))
    return nodes(canvas.get("images")) + [item for page in pages for item in nodes(page.get("items"))]


def _images(painting: Node) -> list[Node]:
    """Of a Choice, the default comes first."""
    bodies = []
    for body in nodes(painting.get("resource") or painting.get("body")):
        options = [option for key in ("default", "item", "items") for option in nodes(body.get(key))]
        bodies += options if kind(body) == "Choice" else [body]
    images = [_whole(body) if kind(body) == "SpecificResource" else body for body in bodies]
    return [image for image in images if image and kind(image) in ("Image", "")]


def _whole(part: Node) -> Node:
    image = first(part.get("source") or part.get("full"))
    return image | {"selector": part["selector"]} if image and "selector" in part else image


def _location(image: Node) -> str:
    """The service comes before the image's own address, which may be that of a reduced copy."""
    services = [service for service in nodes(image.get("service")) if address(service) and version(service)]
    if not services:
        return address(image)
    size = {side: image.get(side) for side in ("width", "height")}
    return image_addresses(address(services[0]).removesuffix("/info.json"), size | services[0])[0]


def _region(painting: Node) -> str:
    """The `x,y,w,h` of the canvas that the image fills. Empty if it fills it all."""
    target = painting.get("on") or painting.get("target")
    selector = first(first(target).get("selector"))
    match = _REGION.search(str(selector.get("value") or keyword(first(target), "id") or target))
    return match[1] if match else ""


def _label(node: Node) -> str:
    return "; ".join(texts(node.get("label")))


def _credit(node: Node) -> str:
    statement = node.get("attribution") or first(node.get("requiredStatement")).get("value")
    credit = "; ".join(map(without_markup, texts(statement)))
    providers = [name for provider in nodes(node.get("provider")) if (name := _label(provider)) not in credit]
    return "; ".join(filter(None, [*providers, credit]))


def _rights(node: Node) -> str:
    return "; ".join(map(without_markup, texts(node.get("license") or node.get("rights"))))

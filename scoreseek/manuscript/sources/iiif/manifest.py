"""The pages of a manifest in Presentation API 2 or 3. Listing them asks for nothing but the manifest."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources.iiif.download import fetch
from scoreseek.manuscript.sources.iiif.links import linked_manifest, stated_manifest
from scoreseek.manuscript.sources.iiif.regions import as_fraction, is_region, is_rotation, with_region
from scoreseek.manuscript.sources.iiif.service import image_addresses, is_static, request_of, size_of, version
from scoreseek.manuscript.sources.iiif.values import (
    Node,
    address,
    first,
    keyword,
    kind,
    nodes,
    parse,
    several,
    texts,
    without_markup,
)
from scoreseek.manuscript.sources.names import is_address
from scoreseek.manuscript.sources.source import PageSource

SUFFIX = ".json"
MAX_BYTES = 50_000_000
MAX_CANVASES = 20_000
_MEMBERS_NAMED = 10
_REGION = re.compile(r"xywh=(?:pixel:)?(\d+,\d+,\d+,\d+)$")


def looks_like_manifest(start: bytes) -> bool:
    """From the first bytes of a file."""
    return bool(re.search(rb'"@?type"\s*:\s*"(sc:)?Manifest"', start))


def manifest_pages(location: str) -> list[PageSource | Failure]:
    """`location` is an address or a path."""
    try:
        origin = linked_manifest(location) if is_address(location) else location
        stem, manifest = _document(origin)
        if stated := stated_manifest(manifest):
            origin = stated
            stem, manifest = _document(origin)
        canvases = _canvases(manifest)
    except InputError as error:
        return [Failure(location, str(error))]
    book = PageSource(
        stem,
        "",
        book=_label(manifest) or stem,
        credit=_credit(manifest),
        rights=_rights(manifest),
        manifest=origin,
    )
    pages: list[PageSource | Failure] = []
    for index, canvas in enumerate(canvases, 1):
        try:
            pages.append(_page(canvas, index, book))
        except InputError as error:
            label = f" ({_label(canvas)})" if _label(canvas) else ""
            pages.append(Failure(location, f"canvas {index}{label} {error}"))
    return pages


def _document(location: str) -> tuple[str, Node]:
    """The stem of its name, and its content."""
    if not is_address(location):
        return Path(location).stem, parse(_read(Path(location)))
    try:
        stem = PurePosixPath(unquote(urlsplit(location).path)).stem
    except ValueError as error:
        raise InputError(f"the address is not valid ({error})") from None
    return stem or "manifest", parse(fetch(location, MAX_BYTES))


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InputError("no such file")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"the manifest is over the limit of {MAX_BYTES / 10**6:g} MB")
        return path.read_bytes()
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


def _page(canvas: Node, index: int, book: PageSource) -> PageSource:
    paintings = [(painting, image) for painting in _paintings(canvas) for image in _images(painting)]
    if not paintings:
        raise InputError("has no image")
    # Details, such as a miniature put back in its place, lie on top of the page itself.
    painting, image = min(paintings, key=lambda pair: (not _addresses(pair[1]), bool(_region(pair[0]))))
    if not (addresses := _addresses(image)):
        raise InputError("has no image with an http or https address")
    target, (width, height) = keyword(canvas, "id"), size_of(canvas)
    if region := _region(painting):
        target += f"#xywh={region}"
        width, height = map(int, region.split(",")[2:])
    selection = _selection(image)
    if selection is None:  # the page is all of the image, and its place on the canvas is not known
        width = height = 0
    return replace(
        book,
        name=f"{book.name}/{index}",
        location=addresses[0],
        fallback="".join(addresses[1:]),
        rotation=selection[1] if selection else "",
        number=index,
        label=_label(canvas),
        credit="; ".join(dict.fromkeys(filter(None, [book.credit, _credit(canvas), _credit(image)]))),
        rights=_rights(image) or _rights(canvas) or book.rights,
        canvas=target,
        canvas_width=width,
        canvas_height=height,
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
    """The image that a SpecificResource is a part of, with the selector and the part's own address."""
    whole = part.get("source") or part.get("full") or part.get("default")
    image = {"id": whole} if isinstance(whole, str) else first(whole)
    return image and image | {"selector": part.get("selector"), "part": address(part)}


def _service(image: Node) -> tuple[str, Node]:
    """The address of the image's service, and its description. Both are empty if there is none."""
    services = (service for service in nodes(image.get("service")) if address(service) and version(service))
    service = next(services, {})
    return address(service).removesuffix("/info.json").rstrip("/"), service


def _selection(image: Node) -> tuple[str, str] | None:
    """The region and rotation that the canvas shows, empty for the whole, upright. None if not understood."""
    selector = first(image.get("selector"))
    base, region = request_of(keyword(image, "part") or address(image))
    if not base or base != _service(image)[0]:
        region = address(image).partition("#xywh=")[2]
    if (
        selector
        and not {"region", "rotation", "value"} & selector.keys()
        and kind(selector) != "ImageApiSelector"
    ):
        return None
    region = keyword(selector, "region") or keyword(selector, "value").removeprefix("xywh=") or region
    region = region.removeprefix("pixel:").replace("percent:", "pct:").replace(" ", "")
    region = "" if region in ("full", "default") else region
    rotation = keyword(selector, "rotation")
    rotation = "" if rotation == "0" else rotation
    return (region, rotation) if (not region or is_region(region)) and is_rotation(rotation) else None


def _addresses(image: Node) -> list[str]:
    """A request to the image's service, then its own address, which may be that of a reduced copy."""
    region = (_selection(image) or ("", ""))[0]
    base, service = _service(image)
    facts = {side: image.get(side) for side in ("width", "height")} | service
    own, _, fragment = address(image).partition("#")
    share = region if fragment else as_fraction(region, *size_of(facts))  # a fragment's size may be its own
    if region and not (base and request_of(own) == (base, region)):
        own = own and with_region(own, share)
    if not base:
        return [own] if own else []
    if region and is_static(service):
        request = with_region(image_addresses(base, facts)[0], share)
    else:
        request = image_addresses(base, facts, region)[0]
    return list(dict.fromkeys(filter(None, [request, own])))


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

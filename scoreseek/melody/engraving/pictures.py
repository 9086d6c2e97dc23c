"""Verovio's pages as pictures that QtSvg can draw, and measurements on them. Lengths are in staff spaces."""

import re
import threading
from importlib.resources import files
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

SVG = "{http://www.w3.org/2000/svg}"
SPACING_POWER = 0.5  # a note's room grows with this power of its duration
_PAGE_UNITS, _SVG_UNITS = 18, 180  # Verovio's units in one staff space
_SPACING = {"spacingLinear": 0.45, "spacingStaff": 12}
_SERIF = "Times New Roman"  # by which Verovio measures words
_toolkits = threading.local()

ElementTree.register_namespace("", SVG[1:-1])
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def engraver() -> Any:
    """This thread's own Verovio, which is loaded on the first call."""
    if not hasattr(_toolkits, "own"):
        import verovio

        verovio.enableLog(verovio.LOG_OFF)
        _toolkits.own = verovio.toolkit(False)
        # Verovio's default path is set only in the thread that imported it.
        _toolkits.own.setResourcePath(str(files("verovio") / "data"))
        margins = {f"pageMargin{side}": 0 for side in ("Top", "Bottom", "Left", "Right")}
        layout = {"breaks": "encoded", "header": "none", "footer": "none", "adjustPageHeight": True}
        _toolkits.own.setOptions(
            {"minLastJustification": 0, "spacingNonLinear": SPACING_POWER} | margins | layout
        )
    return _toolkits.own


def picture_of(mei: str, page: int, width: float, **options: object) -> Element:
    """It has no nested picture or style sheet, and is drawn in `currentColor`. Pages count from 1."""
    toolkit = engraver()
    toolkit.setOptions(_SPACING | options | {"pageWidth": max(round(width * _PAGE_UNITS), 100)})
    toolkit.loadData(mei)
    return _flattened(ElementTree.fromstring(toolkit.renderToSVG(page)))


def numbers(parent: Element, path: str, attribute: str) -> list[float]:
    """The lengths in an attribute of the first element on a path."""
    text = next(parent.iterfind(path)).attrib[attribute]
    return [float(number) / _SVG_UNITS for number in re.findall(r"-?[\d.]+", text)]


def _flattened(page: Element) -> Element:
    """QtSvg draws neither a nested picture, nor nested text, nor most of a style sheet."""
    (inner,) = page.findall(f"{SVG}svg")
    for parent in inner.iter():
        parent[:] = [child for child in parent if "placeholder" not in child.get("class", "")]
    for text in inner.findall(f".//{SVG}text"):
        spans = [span for span in text.iter() if span.text and span.text.strip()]
        text.text, text[:] = "".join(span.text or "" for span in spans), []
        size = spans[0].get("font-size", "") if spans else ""
        text.attrib |= {"font-size": size.removesuffix("px"), "font-family": _SERIF, "stroke": "none"}
    for outline in (*page.iterfind(f"{SVG}defs//{SVG}path"), *inner.iter(f"{SVG}rect")):
        if "stroke-width" not in outline.attrib:  # or a PDF viewer makes it a pixel bolder
            outline.set("stroke", "none")
    picture = Element(f"{SVG}svg", viewBox=inner.attrib["viewBox"])
    picture.extend(page.findall(f"{SVG}defs"))
    ElementTree.SubElement(picture, f"{SVG}g", fill="currentColor", stroke="currentColor").extend(inner)
    return picture

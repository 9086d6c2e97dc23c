"""Hits as an AnnotationPage of the IIIF Presentation API 3."""

import json
from collections.abc import Sequence
from hashlib import sha256

from scoreseek.manuscript.exports.records import Finding, Passage


def annotation_page(query: str, findings: Sequence[Finding]) -> str:
    """There must be at least one hit, and each must lie on a canvas."""
    items = [
        _annotation(query, finding, passage)
        for finding in findings
        for passage in finding.passages
        if passage.leaf.source.canvas
    ]
    page = {
        "@context": "http://iiif.io/api/presentation/3/context.json",
        "id": _identifier(findings[0].passages[0], items),
        "type": "AnnotationPage",
        "label": {"none": [query]},
        "items": items,
    }
    return json.dumps(page, ensure_ascii=False, indent=2) + "\n"


def _annotation(query: str, finding: Finding, passage: Passage) -> dict[str, object]:
    start = finding.passages[0]
    tolerant = ", one note may differ" * finding.tolerance
    value = f"{query} ({finding.probability:.0%}{tolerant}{'' if passage is start else ', continued'})"
    return {
        "id": _identifier(passage, [query, start.page, start.number, passage.page, passage.number]),
        "type": "Annotation",
        "motivation": "tagging",
        "body": {"type": "TextualBody", "value": value, "format": "text/plain"},
        "target": canvas_target(passage),
    }


def canvas_target(passage: Passage) -> str:
    """`CANVAS#xywh=x,y,w,h` in canvas units. The bare canvas if the image's place on it is not known."""
    source = passage.leaf.source
    if not source.canvas or not source.canvas_width or not source.canvas_height:
        return source.canvas
    canvas, _, region = source.canvas.partition("#xywh=")
    left, top = map(int, region.split(",")[:2]) if region else (0, 0)
    width, height = passage.leaf.image_size
    scales = (source.canvas_width / width, source.canvas_height / height) * 2
    x0, y0, x1, y1 = (round(value * scale) for value, scale in zip(passage.box, scales, strict=True))
    return f"{canvas}#xywh={left + x0},{top + y0},{max(x1 - x0, 1)},{max(y1 - y0, 1)}"


def _identifier(passage: Passage, content: object) -> str:
    """IIIF wants a web address, and the file has none yet. A fragment of the canvas's will do."""
    digest = sha256(json.dumps(content).encode()).hexdigest()[:16]
    return f"{passage.leaf.source.canvas.partition('#')[0]}#scoreseek-{digest}"

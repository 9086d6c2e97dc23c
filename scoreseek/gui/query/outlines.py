"""The drawing of each shape as SVG, from the Bravura outlines that Verovio ships.

Units are the font's: a staff space is 250, y points down, and the origin is the shape's centre on its line.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from scoreseek.engine.queries import ANY
from scoreseek.notation.tokens import Shape

SPACE = 250

# The glyph's code and width, and how far to lower it so that it sits as tokens name its position.
_GLYPHS = {
    "clef.C": ("E905", 650, 0),
    "clef.F": ("E062", 684, 0),
    "clef.G": ("E050", 671, 0),
    "accidental.flat": ("E260", 226, 0),
    "accidental.natural": ("E261", 168, 0),
    "accidental.sharp": ("E262", 249, 0),
    "rest.maxima": ("E9F0", 147, 0),
    "rest.longa": ("E9F2", 48, 0),
    "rest.brevis": ("E9F3", 48, 0),
    "rest.semibrevis": ("E9F4", 48, SPACE),
    "rest.minima": ("E9F5", 48, 0),
    "rest.semiminima": ("E9F6", 139, 0),
    "rest.fusa": ("E9F7", 139, 0),
    "rest.semifusa": ("E9F8", 138, 0),
    "metersign.C": ("E915", 494, 0),
    "metersign.C/": ("E918", 494, 0),
    "metersign.O": ("E911", 532, 0),
    "metersign.O/": ("E912", 532, 0),
    "metersign.C.": ("E914", 494, 0),
    "metersign.O.": ("E910", 532, 0),
    "metersign.C./": ("E917", 494, 0),
    "metersign.O./": ("E913", 532, 0),
    "metersign.Cr": ("E916", 494, 0),
    "metersign.Cr/": ("E919", 494, 0),
    "custos": ("EA02", 500, 70),
    "dot": ("E1E7", 100, 0),
    "fermata": ("E4C0", 605, 60),
} | {f"digit.{digit}": (f"E08{digit}", 420, 0) for digit in range(10)}

# Whether the head is filled, and the codes of the stem pointing up and down.
_STEMS = {
    "semibrevis": (False, None),
    "minima": (False, ("E93E", "E93F")),
    "semiminima": (True, ("E93E", "E93F")),
    "fusa": (True, ("E949", "E94A")),
    "semifusa": (True, ("E94B", "E94C")),
}
_BOX_WIDTHS = {"maxima": 560, "longa": 300, "brevis": 300}
_Z = '<path d="M-170 -250h340v70l-240 360h240v70h-340v-70l240 -360h-240z"/>'
_STAR = "".join(f'<path d="M-26 -170h52v340h-52z" transform="rotate({angle})"/>' for angle in (0, 60, 120))


def outline(shape: str, stem_down: bool) -> str | None:
    """None for a shape that we have no drawing of."""
    family, name, traits, filled = Shape.of(shape)
    if shape in _GLYPHS:
        # As thin as the font draws them, short rests vanish on a screen.
        stroke = ' stroke="currentColor" stroke-width="26"' if family == "rest" else ""
        return f"<g{stroke}>{_glyph(*_GLYPHS[shape])}</g>"
    if shape == "barline":
        return _rectangle(-18, -4 * SPACE, 36, 4 * SPACE)
    if shape == ANY:
        return _STAR
    if shape == "metersign.Z":
        return _Z
    if shape == "metersign.CZ":
        return _moved(_glyph(*_GLYPHS["metersign.C"]), -190, 0) + _moved(_Z, 270, 0)
    if family == "ligature":
        links = {"start": (1,), "middle": (-1, 1), "end": (-1,)}.get(name, ())
        return _box(300, filled) + "".join(_rectangle(230 * side - 80, -20, 160, 40) for side in links)
    return _note(name, filled, "void" in traits, stem_down) if family == "note" else None


def _note(name: str, filled: bool, void: bool, stem_down: bool) -> str | None:
    if name == ANY:
        return _STAR + '<circle r="190" fill="none" stroke="currentColor" stroke-width="30"/>'
    if name == "square":
        return _rectangle(-110, -110, 220, 220)
    if width := _BOX_WIDTHS.get(name):
        return _box(width, filled) + ("" if name == "brevis" else _rectangle(width // 2 - 32, 0, 32, 700))
    if name not in _STEMS:
        return None
    black, stems = _STEMS[name]
    head = _glyph("E93D" if filled or (black and not void) else "E93C", 320, 0)
    if stems is None:
        return head
    # The font's stems are meant to start at the head's centre; shortened, they start at its tip.
    stem = f'<g transform="scale(1,0.8)">{_glyph(stems[stem_down], 32, 0)}</g>'
    return head + _moved(stem, 0, 160 if stem_down else -160)


def _box(width: int, filled: bool) -> str:
    left = -width // 2
    sides = _rectangle(left, -190, 32, 380) + _rectangle(left + width - 32, -190, 32, 380)
    bars = [(-125, 250)] if filled else [(-135, 70), (65, 70)]
    return sides + "".join(_rectangle(left, top, width, height) for top, height in bars)


def _rectangle(left: int, top: int, width: int, height: int) -> str:
    return f'<path d="M{left} {top}h{width}v{height}h{-width}z"/>'


def _moved(drawing: str, right: float, down: float) -> str:
    return f'<g transform="translate({right},{down})">{drawing}</g>'


@cache
def _glyph(code: str, width: int, lowered: int) -> str:
    verovio = find_spec("verovio")  # importing it would slow the launch
    assert verovio is not None and verovio.origin is not None
    text = (Path(verovio.origin).parent / "data" / "Bravura" / f"{code}.xml").read_text(encoding="utf-8")
    return _moved("".join(re.findall(r"<path[^>]*/>", text)), -width / 2, lowered)

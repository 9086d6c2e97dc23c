"""Forms of signs made up at random, so that a model learns what makes a sign and not a list of its forms.

Coordinates are those of `forms.toml`.
"""

import math
from collections.abc import Callable
from random import Random

import numpy as np

from scoreseek.manuscript.synthesis.forms import Form, Stroke

Point = tuple[float, float]


def _stroke(*points: Point, curved: bool = False, weight: float = 1, edge: float = 0) -> Stroke:
    return Stroke(np.array(points, dtype=float), curved, False, weight, edge)


def _dot(x: float, y: float, weight: float) -> Stroke:
    return _stroke((x, y), (x + 0.03, y), weight=weight)


def _from_the_left(*strokes: Stroke) -> Form:
    left = min(stroke.points[:, 0].min() for stroke in strokes)
    return tuple(stroke._replace(points=stroke.points - (left, 0)) for stroke in strokes)


def flag(chance: Random) -> Form:
    """Flags differ more than any other sign: almost any flick of the pen near the stem's tip is one."""
    side, depth = chance.choice((1, 1, 1, -1)), chance.uniform(0.7, 1.6)
    if chance.random() < 0.25:  # a kink, after which the stroke runs on past the tip
        kink = side * chance.uniform(0.25, 0.55), chance.uniform(-0.3, 0.15)
        end = kink[0] * chance.uniform(-0.8, 0.8), depth * chance.uniform(0.4, 0.8)
        return (_stroke((0, 0), kink, end, curved=chance.random() < 0.5, weight=chance.uniform(0.7, 1.3)),)
    points = [
        (0, -chance.uniform(0, 0.3)),
        (side * chance.uniform(0.4, 0.8), -depth * chance.uniform(0.2, 0.7)),
    ]
    points += [
        (side * chance.uniform(-0.2, 0.8), -depth * chance.uniform(0.7, 1.1))
        for _ in range(chance.randint(0, 2))
    ]
    return (Stroke(np.array(points), curved=chance.random() < 0.7, weight=chance.uniform(0.8, 1.7)),)


def _looped_flag(chance: Random) -> Form:
    """A loop that returns to the stem, or a hook that turns back from its tip."""
    uniform = chance.uniform
    reach, depth = uniform(0.45, 0.85) * chance.choice((1, 1, 1, 1, -1)), uniform(0.7, 1.7)
    end = reach * chance.choice((0, 0, 0.3, 0.9, 1.2))
    turn = [(0, uniform(-0.2, 0)), (reach * 0.6, uniform(-0.15, 0.2)), (reach, -depth * uniform(0.2, 0.45))]
    return (
        _stroke(*turn, curved=True, weight=uniform(0.7, 1.4)),
        _stroke(
            turn[-1],
            ((reach + end) * 0.55, -depth * 0.7),
            (end, -depth),
            curved=True,
            weight=uniform(0.45, 1),
        ),
    )


def teardrop(chance: Random, strength: float) -> Form:
    """Its belly marks the position, and its point may reach the next line or space."""
    uniform = chance.uniform
    tip, belly = (uniform(-0.1, 0.25), 0.5 + 0.4 * strength), uniform(-0.15, 0.03)
    tilt, foot, waist = uniform(-0.03, 0.12), (uniform(-0.2, 0.1), uniform(-0.5, -0.38)), uniform(0.2, 0.36)
    left, right = ((tip[0] / 2 + side * waist, (tip[1] + belly) / 2) for side in (-1, 1))
    outline = tip, right, (0.5, belly + tilt), foot, (-0.5, belly - tilt), left, tip
    return (_stroke(*outline, curved=chance.random() < 0.75),)


def lozenge(chance: Random) -> Form:
    """Four strokes, of which two opposite ones are heavier."""
    uniform = chance.uniform
    lean, tilt, heavy, fine = uniform(-0.08, 0.15), uniform(-0.12, 0.12), uniform(0.9, 1.5), uniform(0.4, 1)
    corners = [(lean, 0.5), (0.5, tilt), (-lean, -0.5), (-0.5, -tilt), (lean, 0.5)]
    return tuple(_stroke(*corners[side : side + 2], weight=fine if side % 2 else heavy) for side in range(4))


def oval(chance: Random) -> Form:
    """One turn of the pen, which may not close, and may be flat on one side."""
    uniform = chance.uniform
    start, turn = uniform(0, 2), 2 * math.pi * uniform(0.88, 1.08)
    angles = start + turn * np.linspace(0, 1, 8)
    x, y = np.cos(angles) / 2, np.sin(angles) / 2
    y += uniform(-0.1, 0.45) * x + uniform(-0.6, 0.6) * (x**2 - 1 / 16)  # keeps its centre of gravity
    return (Stroke(np.column_stack([x + uniform(-0.1, 0.25) * y, y]), curved=True),)


def _sharp(chance: Random) -> Form:
    """Two pairs of strokes that cross at any angle, or one cross among four dots."""
    uniform = chance.uniform
    first = uniform(0.6, 1.65)
    dotted, apart, strokes = chance.random() < 0.08, uniform(0.13, 0.27), []
    for angle, reach in (first, uniform(0.7, 1.4)), (first + uniform(1.0, 2.1), uniform(0.55, 1.1)):
        along, across = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
        weight = uniform(0.35, 0.8) if chance.random() < 0.8 else uniform(0.8, 1.4)
        for offset in (0,) if dotted else (-apart, apart):
            ends = [across * offset + along * way * reach * uniform(0.75, 1.15) for way in (-1, 1)]
            strokes.append(Stroke(np.array(ends), weight=weight))
    dots = [_dot(x, y, 1.2) for x, y in ((0.55, 0), (-0.55, 0), (0, 0.55), (0, -0.55))]
    return _from_the_left(*strokes, *dots * dotted)


def _flat(chance: Random) -> Form:
    uniform = chance.uniform
    height, width, top, foot = uniform(1.1, 2.4), uniform(0.35, 0.8), uniform(0.25, 0.5), -uniform(0.3, 0.6)
    crest = [(uniform(0.2, 0.6), height - uniform(0, 0.2))] * (chance.random() < 0.25)
    bowl = (uniform(0, 0.2), top * uniform(0.3, 1)), (width * 0.7, top), (width, uniform(-0.1, 0.15))
    belly = width * uniform(0.45, 0.8), foot * 0.8
    return _from_the_left(
        _stroke(
            *crest, (uniform(-0.1, 0.25), height), (0, 0.4), (0, foot), curved=True, weight=uniform(0.45, 1)
        ),
        _stroke(*bowl, belly, (0, foot), curved=chance.random() < 0.8, weight=uniform(0.5, 1.3)),
    )


def _natural(chance: Random) -> Form:
    uniform = chance.uniform
    width, half, slope, fine = uniform(0.35, 0.7), uniform(0.2, 0.35), uniform(0, 0.2), uniform(0.4, 0.8)
    return (
        _stroke((0, uniform(1.1, 2)), (0, -half), weight=fine),
        _stroke((width, half + slope), (width, -uniform(0.4, 1.6)), weight=fine),
        *(_stroke((0, y), (width, y + slope), weight=uniform(0.8, 1.3)) for y in (-half, half)),
    )


def _ladder(chance: Random, x: float, width: float, reach: float) -> list[Stroke]:
    """Two boxes or two thick bars, one on each side of the line, between uprights of up to `reach`."""
    uniform = chance.uniform
    if chance.random() < 0.7:
        inner, edge = uniform(0.2, 0.4), uniform(0.14, 0.34)
        rungs = [inner, inner + uniform(0.42, 0.75)]
    else:
        rungs, edge = [uniform(0.38, 0.55)], uniform(0.25, 0.55)
    slope, fine = chance.choice((0, 0, uniform(-0.25, 0.35))), uniform(0.4, 1)
    strokes = [_stroke((x, y - slope), (x + width, y + slope), edge=edge) for h in rungs for y in (h, -h)]
    up, down = (rungs[-1] + chance.choice((0.15, uniform(0.1, reach))) for _ in range(2))
    strokes.append(_stroke((x, up), (x, -down), weight=fine))
    if chance.random() < 0.85:
        gap = chance.choice((0, rungs[0]))
        strokes += [
            _stroke(
                (x + width, way * gap),
                (x + width, way * max(end * uniform(0.7, 1.2), rungs[-1])),
                weight=fine,
            )
            for way, end in ((1, up), (-1, down))
        ]
    return strokes


def _ticked_c_clef(chance: Random) -> Form:
    """Two touches of the pen, one on each side of the line."""
    uniform = chance.uniform
    width, slope, away, edge = (
        uniform(0.1, 0.35),
        uniform(-0.2, 0.25),
        uniform(0.28, 0.5),
        uniform(0.25, 0.55),
    )
    ticks = (_stroke((0, y - slope / 2), (width, y + slope / 2), edge=edge) for y in (away, -away))
    return *ticks, _stroke((0, away), (0, -away), weight=uniform(0.1, 0.6))


def _c_clef(chance: Random) -> Form:
    return tuple(_ladder(chance, 0, chance.uniform(0.35, 1.1), 2.5))


def _barred_c_clef(chance: Random) -> Form:
    """Tall uprights, and between them any squiggle that has its waist on the line."""
    uniform = chance.uniform
    width, height = uniform(0.8, 1.7), uniform(0.5, 1.3)
    uprights = [0, *[0.3] * (chance.random() < 0.4), *[width] * (chance.random() < 0.85)]
    strokes = [
        _stroke(
            (x, uniform(1.2, 3.2)), (x + uniform(-0.15, 0.15), -uniform(1.2, 3)), weight=uniform(0.5, 1.3)
        )
        for x in uprights
    ]
    half = [(width * uniform(0.05, 0.95), height * uniform(0.2, 1)) for _ in range(chance.randint(1, 3))]
    half, weight = (
        [(0.1, height * uniform(0.3, 1)), *half, (width, height * uniform(0.2, 1))],
        uniform(0.8, 2),
    )
    lobes = (_stroke(*((x, way * y) for x, y in half), curved=True, weight=weight) for way in (1, -1))
    return *strokes, *lobes


def _f_clef(chance: Random) -> Form:
    """A long, and after it two lozenges or two boxes that the line parts."""
    uniform = chance.uniform
    width, half, fine = uniform(0.4, 1), uniform(0.25, 0.5), uniform(0.5, 0.9)
    bars = [(0.0, 2 * half)] if chance.random() < 0.4 else [(half, uniform(0.15, 0.35)), (-half, 0.25)]
    long = [_stroke((0, y), (width, y), edge=edge) for y, edge in bars]
    long += [
        _stroke((x, half + 0.15), (x, -end), weight=fine) for x, end in ((0, half), (width, uniform(1.2, 3)))
    ]
    x, size = width + uniform(0.15, 0.45), uniform(0.22, 0.5)
    if chance.random() < 0.3:
        return *long, *_ladder(chance, x, 1.5 * size, 1.5)
    filled, middle = chance.random() < 0.5, x + size
    for way in 1, -1:
        corners = np.array([(0, 0.05), (size, 0.52), (0, 1), (-size, 0.52), (0, 0.05)]) * (1, way)
        long.append(Stroke(corners + np.array([middle, 0]), filled=filled, weight=0.8))
        if chance.random() < 0.65:
            long.append(_stroke((middle, way), (middle, way * uniform(1.6, 2.8)), weight=fine))
    return tuple(long)


def _g_clef(chance: Random) -> Form:
    """A curl or a letter G round the line, under any flourish."""
    uniform = chance.uniform
    width, depth, height = uniform(0.9, 1.9), uniform(0.6, 1.2), uniform(1.8, 3.8)
    curl = [(0.35, 0), (0.6, 0.45), (0.95, 0.1), (0.85, -depth * 0.7), (0.4, -depth), (0, -0.2), (0.2, 0.8)]
    curl = curl[chance.choice((0, 0, 1, 2)) :]
    flourish = chance.choice(
        (
            [(0.8, 0.65 * height), (0.7, height), (0.35, 0.8 * height), (0.55, uniform(-2, 0.5))],
            [
                (0.75, 0.55 * height),
                (0.2, 0.8 * height),
                (0.5, height),
                (0.8, 0.8 * height),
                (0.2, 0.5 * height),
            ],
            [(0.8, 0.5 * height), (0.15, 0.75 * height), (0.4, height), (0.9, 0.9 * height)],
            [(0.3, 0.7 * height), (uniform(0.7, 1.5), height)],
        )
    )
    points = [(x * width + chance.gauss(0, 0.08), y + chance.gauss(0, 0.08)) for x, y in (*curl, *flourish)]
    return _from_the_left(_stroke(*points, curved=True, weight=uniform(0.7, 1.2)))


def _custos(chance: Random) -> Form:
    """A zigzag or a row of points on the position, and a tail."""
    uniform = chance.uniform
    teeth, pitch, height = chance.randint(1, 3), uniform(0.25, 0.55), uniform(0.08, 0.25)
    if chance.random() < 0.3:
        head = [_dot(pitch * tooth, 0, uniform(1.2, 1.8)) for tooth in range(teeth + 1)]
    else:
        zigzag = ((pitch * half / 2, height * (-1) ** half) for half in range(2 * teeth))
        head = [_stroke(*zigzag, (pitch * teeth, 0), curved=chance.random() < 0.5, weight=uniform(0.8, 1.5))]
    x, angle, length = pitch * teeth, uniform(0.5, 1.5) * chance.choice((1, 1, 1, 1, 1, -1)), uniform(1, 2.8)
    run, rise = length * math.cos(angle), length * math.sin(angle)
    tail = [(x, 0), (x + run / 2 + uniform(-0.15, 0.3), rise / 2), (x + run, rise)]
    tail += [
        (x + run + uniform(-0.7, 0.7), rise + uniform(-0.5, 0.5)) for _ in range(chance.choice((0, 0, 1, 2)))
    ]
    return *head, _stroke(*tail, curved=True, weight=uniform(0.4, 0.9))


def _hooked_rest(chance: Random, way: int) -> Form:
    uniform = chance.uniform
    height, reach, lean = uniform(0.5, 0.8), way * uniform(0.35, 0.9), uniform(-0.05, 0.25)
    hook = (
        (lean, height),
        (lean + reach / 2, height + uniform(-0.12, 0.12)),
        (lean + reach, height + uniform(-0.3, 0.15)),
    )
    return _from_the_left(
        _stroke((0, uniform(-0.15, 0.05)), (lean, height), weight=uniform(0.7, 1.4)),
        _stroke(*hook, curved=chance.random() < 0.6, weight=uniform(0.8, 1.6)),
    )


def _semicircle(chance: Random) -> Form:
    uniform = chance.uniform
    gap, wide, tall = uniform(0.5, 1.1), uniform(0.45, 0.9), uniform(0.5, 1.1)
    angles = np.linspace(gap, 2 * math.pi - gap * uniform(0.6, 1.1), 7)
    arc = np.column_stack([wide * (1 + np.cos(angles)), tall * np.sin(angles)])
    return (Stroke(arc, curved=True, weight=uniform(0.6, 1.2)),)


def scribble(chance: Random, points: int) -> Form:
    """A wandering line in a box of about one space each way."""
    return (_stroke(*((chance.gauss(0, 0.5), chance.gauss(0, 0.5)) for _ in range(points)), curved=True),)


def invented(name: str, early: bool, black: bool, chance: Random) -> Form | None:
    """A new form of the sign, if it is one that scribes vary so freely."""
    if black and name == "clef.C" and chance.random() < 0.7:
        return _ticked_c_clef(chance)
    ways: dict[str, Callable[[Random], Form]] = {
        "head": lozenge if early else oval,
        "flag": _looped_flag,
        "flag.down": _looped_flag,
        "accidental.sharp": _sharp,
        "accidental.flat": _flat,
        "accidental.natural": _natural,
        "clef.C": _c_clef if early or chance.random() < 0.2 else _barred_c_clef,
        "clef.F": _f_clef,
        "clef.G": _g_clef,
        "custos": _custos,
        "rest.semiminima": lambda chance: _hooked_rest(chance, 1),
        "rest.fusa": lambda chance: _hooked_rest(chance, -1),
        "metersign.C": _semicircle,
    }
    return ways[name](chance) if name in ways else None

"""The figures of docs/accuracy/staves.md: python -m tests.benchmarks.staves [PART...]"""

import csv
import json
import os
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from scoreseek.engine.pages.models import shipped
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.staff import MARGIN, SPACING, Staff, grey
from tests.benchmarks.handwritten import labelled_staves

COUNTS = Path(__file__).with_name("staves.tsv")
OVERLAP = 0.5  # of the length of each of two matching staves
TOLERANCE = 0.3  # spaces; a note changes pitch at 0.5


@dataclass(frozen=True)
class Match:
    true: int
    found: int
    error: float  # mean distance between the bottom lines, in spaces


def written_staves(page):
    """As indexing decides on a page with no transcription: the shipped recogniser has the last word."""
    recogniser, pixels = shipped("neural").recogniser, grey(page)
    found = (staff for staff in find_staves(page) if staff.written)
    return [staff for staff in found if not recogniser.reading(staff.to_read(pixels)).looks_blank]


def matches(truth, found, overlap=OVERLAP):
    """Pairs with as many lines, enough length in common, and bottom lines close for four fifths of it."""
    pairs = []
    for true, expected in enumerate(truth):
        for index, staff in enumerate(found):
            (ax, ay, _), (bx, by, _) = np.transpose(expected.path), np.transpose(staff.path)
            x = np.linspace(max(ax[0], bx[0]), min(ax[-1], bx[-1]), 50)
            errors = np.abs(np.interp(x, ax, ay) - np.interp(x, bx, by)) / expected.spacing
            if (
                staff.lines == expected.lines
                and x[-1] - x[0] > overlap * max(np.ptp(ax), np.ptp(bx))
                and np.percentile(errors, 80) < TOLERANCE
                and all(pair.found != index for pair in pairs)
            ):
                pairs.append(Match(true, index, errors.mean()))
                break
    return pairs


def true_staff(lines):
    lines = sorted((np.array(sorted(line)) for line in lines), key=lambda line: line[:, 1].mean())
    x = np.linspace(*np.median([line[[0, -1], 0] for line in lines], axis=0), 30)
    top, bottom = np.interp(x, *lines[0].T), np.interp(x, *lines[-1].T)
    return Staff(tuple(zip(x, bottom, (bottom - top) / (len(lines) - 1), strict=True)), len(lines))


def measure_chant(paths):
    total = Counter()
    for path in paths:
        geometry = json.loads((path.parents[1] / "geometry" / f"{path.stem}.json").read_text())
        truth = [true_staff(staff["lines"]) for staff in geometry]
        found = written_staves(images.load(path, 1))
        pairs = matches(truth, found)
        total.update(
            true=len(truth), found=len(found), right=len(pairs), close=len(matches(truth, found, 0.8))
        )
        total["disordered pages"] += any(a.found > b.found for a, b in pairwise(pairs))
        for pair in pairs:
            staff, x = found[pair.found], np.array([symbol[1] for symbol in geometry[pair.true]["symbols"]])
            margin = MARGIN / SPACING * staff.spacing
            outside = (x < staff.path[0][0] - margin) | (x > staff.path[-1][0] + margin)
            total.update(error=pair.error, symbols=len(x), outside=int(outside.sum()))
    return total


def chant(data):
    for split in ("train", "test"):
        for book in ("nevers", "cambrai", "*"):
            total = measure_chant(sorted(data.glob(f"chant/{book}/{split}/*.jpg")))
            half = (total["true"] + total["found"]) / 2
            print(
                f"chant/{book}/{split}: {total['right']} right of {total['true']}, {total['found']} found; "
                f"F1 {total['right'] / half:.1%}, or {total['close'] / half:.1%} at 80% overlap; "
                f"bottom line off by {total['error'] / total['right']:.3f} spaces; "
                f"{total['outside']} of {total['symbols']} symbols outside their strip; "
                f"{total['disordered pages']} pages out of order"
            )


def seils_count(path):
    """A transcription marks each break between staves by a custos and then a clef."""
    tokens = path.with_suffix(".agnostic").read_text().split()
    return 1 + sum(a.startswith("custos") and b.startswith("clef") for a, b in pairwise(tokens))


def seils(data):
    for split in ("train", "test"):
        paths = sorted(data.glob(f"seils/{split}/*.jpg"))
        counts = {path.stem: (len(written_staves(images.load(path, 1))), seils_count(path)) for path in paths}
        wrong = {name: pair for name, pair in counts.items() if pair[0] != pair[1]}
        print(
            f"seils/{split}: right count on {len(paths) - len(wrong)} of {len(paths)}; (found, true) {wrong}"
        )


def hand_staves():
    """For each image, a point in the middle of each written staff, in reading order."""
    with COUNTS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", restval="")
        return {
            row["image"]: [tuple(map(int, point.split(","))) for point in row["middles"].split()]
            for row in rows
        }


def holds(staff, x, y):
    along, bottom, _ = np.transpose(staff.path)
    return (
        along[0] < x < along[-1] and 0 < np.interp(x, along, bottom) - y < (staff.lines - 1) * staff.spacing
    )


def hands(data):
    total = Counter()
    for name, points in hand_staves().items():
        found = written_staves(images.load(data / name, 1))
        right = sum(any(holds(staff, *point) for point in points) for staff in found)
        total.update(true=len(points), missed=len(points) - right, false=len(found) - right)
    print(
        f"duron and hands: {total['true']} written staves, {total['missed']} missed, {total['false']} false"
    )
    labelled = [item.staff for half in ("guide", "final") for item in labelled_staves(data.parent, half)]
    print(f"labelled staves: {sum(staff is not None for staff in labelled)} of {len(labelled)} found")


def text(data):
    """The left pages of the openings hold only verse, ornament and what shows through."""
    paths = sorted(data.glob("seils/test/*.jpg"))
    fooled = [path.stem for path in paths if written_staves(images.load(path, 1)[:, :600])]
    print(f"text pages on their own: a written staff on {len(fooled)} of {len(paths)} {fooled}")


def moved(page, truth, move):
    """The page and its staves after `move`, a gentle map of (x, y) arrays."""
    height, width = page.shape[:2]
    corners = np.array(move(np.array([0.0, width, 0, width]), np.array([0.0, 0, height, height])))
    (x0, y0), (x1, y1) = corners.min(axis=1), corners.max(axis=1)
    to_x, to_y = np.meshgrid(np.arange(x0, x1, 8) + 4, np.arange(y0, y1, 8) + 4)
    x, y = to_x, to_y
    for _ in range(20):  # inverts the map
        at_x, at_y = move(x, y)
        x, y = x + to_x - at_x, y + to_y - at_y
    maps = (cv2.resize((values - 0.5).astype(np.float32), None, fx=8, fy=8) for values in (x, y))
    paths = (np.transpose(staff.path) for staff in truth)
    paths = (np.column_stack([*move(x, y), spacing]) - [x0, y0, 0] for x, y, spacing in paths)
    staves = [Staff(tuple(map(tuple, path)), staff.lines) for path, staff in zip(paths, truth, strict=True)]
    return cv2.remap(page, *maps, cv2.INTER_CUBIC, borderValue=(128, 128, 128)), staves


def turned(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return lambda page, truth, space: moved(page, truth, lambda x, y: (x * cos - y * sin, x * sin + y * cos))


def curved(page, truth, space):
    return moved(page, truth, lambda x, y: (x, y + 1.2 * space * np.sin(x / space / 8 + y / space / 60)))


def slanted(page, truth, space):
    height, width = page.shape[:2]
    return moved(page, truth, lambda x, y: tuple(v / (1 + (x + y) / (width + height) / 4) for v in (x, y)))


def small(page, truth, space):
    factor = 6 / space
    staves = [Staff(tuple(map(tuple, np.array(staff.path) * factor)), staff.lines) for staff in truth]
    return cv2.resize(page, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA), staves


def noisy(page, truth, space):
    return (page + np.random.default_rng(0).normal(0, 12, page.shape)).clip(0, 255).astype(np.uint8), truth


def compressed(page, truth, space):
    _, stored = cv2.imencode(".jpg", page, [cv2.IMWRITE_JPEG_QUALITY, 20])
    return cv2.imdecode(stored, cv2.IMREAD_UNCHANGED), truth


SPOILERS = {
    "turned 4°": turned(4),
    "turned -12°": turned(-12),
    "curved": curved,
    "in perspective": slanted,
    "lines 6 pixels apart": small,
    "blurred": lambda page, truth, space: (cv2.GaussianBlur(page, (0, 0), space / 8), truth),
    "noisy": noisy,
    "JPEG quality 20": compressed,
    "faded": lambda page, truth, space: (page // 3 + 150, truth),
    "negative": lambda page, truth, space: (255 - page, truth),
}


def spoilable_pages(data):
    pages = [data / name for name, points in hand_staves().items() if points and "fauvel-page" not in name]
    return (
        pages + sorted(data.glob("chant/*/train/*.jpg"))[::5] + sorted(data.glob("seils/train/*.jpg"))[::12]
    )


def spoilt(data):
    """Agreement with the staves found on the unspoilt page."""
    totals = {name: Counter() for name in SPOILERS}
    for path in spoilable_pages(data):
        page = images.load(path, 1)
        staves = written_staves(page)
        for name, spoil in SPOILERS.items():
            copy, truth = spoil(page, staves, np.median([staff.spacing for staff in staves]))
            found = written_staves(copy)
            totals[name].update(true=len(truth), found=len(found), right=len(matches(truth, found, 0.8)))
    for name, total in totals.items():
        print(f"{name}: F1 {2 * total['right'] / (total['true'] + total['found']):.1%} {dict(total)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (chant, seils, hands, text, spoilt)}
    for name in sys.argv[1:] or parts:
        parts[name](Path(os.environ["SCORESEEK_DATA"]) / "manuscripts")

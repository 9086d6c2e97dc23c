"""Small simulated pages whose staves are known exactly."""

import cv2
import numpy as np

from scoreseek.manuscript.staff import Staff

PAPER, BLACK, RED = (226, 214, 188), (40, 30, 25), (200, 90, 80)
_ZOOM = 3


class Sheet:
    def __init__(self, width=640, height=400):
        self._image = np.full((height * _ZOOM, width * _ZOOM, 3), PAPER, np.uint8)
        self._chance = np.random.default_rng(1)
        self.staves = []

    def staff(self, left, right, bottom, spacing=10, lines=5, colour=BLACK, ink=BLACK, rise=lambda x: 0 * x):
        """`ink=None` leaves it blank. `rise` lifts it at each page column."""
        x = np.linspace(left, right, 100)
        y = bottom - rise(x)
        for line in range(lines):
            self.stroke(np.column_stack([x, y - line * spacing]), spacing / 8, colour)
        for at in np.arange(left + 1.5 * spacing, right - spacing, 2.6 * spacing) if ink else ():
            head = bottom - rise(at) - self._chance.integers(2 * lines - 1) * spacing / 2
            corners = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]]) * 0.45 * spacing + [at, head]
            cv2.fillPoly(self._image, [(corners * _ZOOM).astype(np.int32)], ink)
            self.stroke([[at, head], [at, head - 2.2 * spacing]], spacing / 7, ink)
        self.staves.append(Staff(tuple(zip(x, y, [spacing] * 100, strict=True)), lines, ink is not None))
        return self

    def stroke(self, points, width, colour=BLACK):
        points = np.round((np.array(points) * _ZOOM - 0.5) * 16).astype(np.int32)
        cv2.polylines(self._image, [points], False, colour, max(1, round(width * _ZOOM) - 1), cv2.LINE_AA, 4)
        return self

    def block(self, left, top, right, bottom, colour):
        self._image[top * _ZOOM : bottom * _ZOOM, left * _ZOOM : right * _ZOOM] = colour
        return self

    def text(self, left, baseline, letters=60):
        words = "".join(self._chance.choice(list("aeiou mnrstdlc"), letters))
        cv2.putText(
            self._image, words, (left * _ZOOM, baseline * _ZOOM), cv2.FONT_HERSHEY_COMPLEX, 1.5, BLACK, 3
        )
        return self

    @property
    def page(self):
        page = cv2.resize(self._image, None, fx=1 / _ZOOM, fy=1 / _ZOOM, interpolation=cv2.INTER_AREA)
        return (page + np.random.default_rng(2).normal(0, 2, page.shape)).clip(0, 255).astype(np.uint8)


def assert_same_staves(found, truth):
    """In the same order, with ends within two spaces and the outer lines within a sixth of one."""
    assert [(staff.lines, staff.written) for staff in found] == [
        (staff.lines, staff.written) for staff in truth
    ]
    for staff, true in zip(found, truth, strict=True):
        (x, y, spacing), (true_x, true_y, _) = np.transpose(staff.path), np.transpose(true.path)
        assert np.abs(x[[0, -1]] - true_x[[0, -1]]).max() < 2 * true.spacing
        inside = (x > true_x[0]) & (x < true_x[-1])
        assert np.abs(y - np.interp(x, true_x, true_y))[inside].max() < true.spacing / 6
        assert np.abs(spacing - true.spacing).max() * (true.lines - 1) < true.spacing / 6

"""Draws notes: alone, under a beam, or bound in a ligature."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from scoreseek.manuscript.synthesis.forms import Stroke
from scoreseek.manuscript.synthesis.hand import Hand
from scoreseek.manuscript.synthesis.pen import Pen
from scoreseek.manuscript.synthesis.quirks import stray
from scoreseek.manuscript.synthesis.specimens import Specimens

Sign = tuple[str, int]  # shape and step
Drawn = tuple[list[float], float]  # the x of each sign's centre, and the x where the drawing ends

FLAGS = {"note.fusa": 1, "note.fusa.void": 1, "note.semifusa": 2, "note.semifusa.void": 2}
_SQUARES = ("note.maxima", "note.longa", "note.brevis")
_FILLED = ("note.semiminima", "note.fusa", "note.semifusa")


class NoteWriter:
    def __init__(self, pen: Pen, hand: Hand, specimens: Specimens) -> None:
        self.pen, self.hand, self.specimens, self.chance = pen, hand, specimens, pen.chance
        outline = np.vstack([stroke.points for stroke in hand.form("head")])
        self._filled_head = (Stroke(outline, hand.form("head")[0].curved, filled=True, weight=0.7),)
        uniform = self.chance.uniform
        self._void_size = uniform(1.0, 1.3 if hand.school == "baroque" else 1.12)
        self._serif = uniform(0, 0.25) if hand.early else uniform(0.1, 0.65)
        self._square_tilt = self.chance.gauss(0.02, 0.05) if hand.early else self.chance.gauss(0.05, 0.1)
        self._plain = hand.black
        self._stacking = uniform(0.5, 1) if self._plain else 0.25
        self._oblique = uniform(1.1, 3) if self._plain else uniform(1.8, 4)  # its length, in squares
        self._overlap = uniform(-0.05, 0.3) * self._plain  # of neighbours in a ligature
        self._hang = 0 if hand.early else uniform(0, 0.6) ** 2  # of a head just outside the outer lines
        self._upright = hand.stem_width * uniform(0.8, 1.1 if hand.early else 1.7)
        self._square_side = hand.square_height * uniform(0.2, 0.33)
        self._flag_size = uniform(0.8, 1.2) * (min(1.0, 0.25 + hand.head_width) if hand.early else 1)
        self._flag_pitch = uniform(0.6, 1.35)
        self._ledger = (uniform(0.55, 1.15), uniform(0.8, 2.8)) if not hand.early else (uniform(0, 1.2), 0.8)
        self._ledger_stretch = uniform(-0.3, 0.1)
        self._stem_hook = uniform(-0.25, 0.25) * (hand.school == "round" and self.chance.random() < 0.4)
        self._second_flag = "flag.second" if self.chance.random() < 0.3 else ""
        self._slope = stray(self.chance, 0.2 * hand.quirks.skewed)
        self._lift = self.chance.gauss(0, 0.035)

    def note(self, shape: str, step: int, x: float) -> Drawn:
        hand = self.hand
        if shape.startswith(_SQUARES):
            return self._square_note(shape, step, x)
        centre = x + hand.head_width / 2
        rising = step + self.chance.gauss(0, 0.6) < hand.stems_turn - 0.5
        if hand.quirks.tailed:
            rising = self.chance.random() > 0.4 + hand.quirks.tailed / 2
        y = self._head(shape, step, centre, rising)
        if not shape.startswith("note.semibrevis"):
            flags, way = FLAGS.get(shape, 0), 1 if rising else -1
            length = hand.stem_length * self.chance.gauss(1, 0.07) + 0.25 * (flags == 2)
            length += stray(self.chance, 0.35 * hand.quirks.hasty) - hand.quirks.tailed * (not flags)
            length = max(length, hand.head_height / 2 + 0.6)
            tip_x, tip_y = self._stem(centre, y, y + way * length)
            if self._stem_hook and not flags:
                self.pen.line(tip_x, tip_y, tip_x + self._stem_hook, tip_y, hand.stem_width * 0.8, 0.6)
            for flag in range(flags):
                form = hand.form((flag and self._second_flag) or ("flag" if rising else "flag.down"))
                size = self._flag_size * self.chance.gauss(1, 0.08)
                back = way * flag * self._flag_pitch * size * self.chance.gauss(1, 0.1)
                tall = way * size * (self.chance.uniform(0.7, 1) if flags == 2 else 1)
                self.pen.draw(form, tip_x - back * hand.nib.slant, tip_y - back, size, tall)
        return [centre], x + hand.head_width + hand.nib.thin * 0.7 + 0.1 * (shape in FLAGS)

    def beamed(self, signs: Sequence[Sign], x: float) -> Drawn:
        """Flagged notes and their dots under one beam. Accidentals among them only get their room."""
        hand, chance = self.hand, self.chance
        centres = []
        for (shape, step), (_, next_step) in zip(signs, [*signs[1:], signs[-1]], strict=True):
            if shape in FLAGS:
                room = hand.head_width * hand.beamed_pitch * chance.gauss(1, 0.08)
            else:
                room = 0.7 if shape == "dot" else 1.0 * (step == next_step)
            centres.append(x + max(room, hand.head_width * (shape in FLAGS)) / 2)
            x += room
        notes = [(at, *sign) for at, sign in zip(centres, signs, strict=True) if sign[0] in FLAGS]
        for at, (shape, step) in zip(centres, signs, strict=True):
            if shape == "dot":
                self.pen.line(at, step / 2, at + 0.03, step / 2, hand.dot)
        steps = [step for *_, step in notes]
        way = 1 if sum(steps) / len(steps) + chance.gauss(0, 1) < min(hand.stems_turn, 5) else -1
        first = notes[0][0]
        slope = (steps[-1] - steps[0]) / 2 / (notes[-1][0] - first) * chance.uniform(0, 1)
        slope = min(max(slope, -0.6), 0.6) + chance.gauss(0, 0.14)
        reach = hand.stem_length * chance.uniform(0.62, 1.0) + 0.3 * any(
            FLAGS[note[1]] == 2 for note in notes
        )
        height = way * (max(way * (step / 2 - slope * (at - first)) for at, _, step in notes) + reach)
        tips = [
            self._stem(at, self._head(shape, step, at, way > 0), height + slope * (at - first))
            for at, shape, step in notes
        ]
        self._beams(tips, [FLAGS[shape] for _, shape, _ in notes], way, slope)
        return centres, x + 0.2

    def ligature(self, signs: Sequence[Sign], x: float) -> tuple[Drawn, list[set[str]]]:
        """Also returns the details of each member."""
        hand, chance, pen = self.hand, self.chance, self.pen
        width, start = hand.square_width, x
        centres: list[float] = []
        details: list[set[str]] = [set() for _ in signs]

        def stem(index: int, at: float, detail: str) -> None:
            y, length = signs[index][1] / 2, hand.stem_length * chance.uniform(0.65, 1.05)
            pen.line(
                at, y, at, y + (length if detail == "up" else -length), hand.stem_width, 0.7, hand.hairline
            )
            details[index].add(detail)

        while (index := len(centres)) < len(signs):
            shape, step = signs[index]
            y, filled = step / 2, "~" in shape
            before = signs[index - 1][1] / 2 if index else y
            last = index == len(signs) - 1
            y += chance.gauss(0, hand.aim * 0.6)
            if index:
                pen.line(x, before, x, y, hand.stem_width, tone=hand.hairline)
            falls = not last and signs[index + 1][1] < step
            rises_again = index + 2 < len(signs) and signs[index + 2][1] > signs[index + 1][1]
            if falls and chance.random() < ((0.7 if rises_again else 0.08) if self._plain else 0.35):
                length = width * self._oblique * chance.uniform(0.85, 1.2)
                self._box(x, y, x + length, signs[index + 1][1] / 2, filled)
                centres += [x + width / 2, x + length - width / 2]
                x += length
                details[index].add("oblique")
                details[index + 1].add("oblique")
                continue
            length = width * (2.4 if chance.random() < 0.03 else chance.gauss(1, 0.05))
            if index and step / 2 > before and chance.random() < self._stacking * (1 if last else 0.3):
                x -= width * chance.uniform(0.7, 1)  # the note stands over the one before
                y += chance.uniform(0, 0.2) * (step / 2 - before < 0.6)
                centres[-1] -= 0.1
                if last:  # the stroke that joins them is on its right
                    details[index].add("right")
            elif index:
                x -= width * self._overlap
            self._box(x, y, x + length, y + self._square_tilt * filled, filled)
            centres.append(x + length / 2)
            x += length
            if not last and not falls and not self._plain and chance.random() < 0.1:
                stem(index, x, "right")
        if (roll := chance.random()) < (0.55 if self._plain else 0.7):
            stem(0, start, "up" if roll < (0.2 if self._plain else 0.5) else "left")
        if chance.random() < 0.2:
            stem(-1, x, "right")
        return (centres, x + 0.1), details

    def _beams(
        self, tips: Sequence[tuple[float, float]], flags: Sequence[int], way: int, slope: float
    ) -> None:
        width, chance = self.hand.beam_width * self.chance.gauss(1, 0.1), self.chance
        sag = chance.gauss(0, 0.06)
        self.pen.bar(*tips[0], *tips[-1], width, sag)
        inner = [(x, y - way * (width + chance.uniform(0.15, 0.55))) for x, y in tips]
        if min(flags) == 2:
            (x0, y0), (x1, y1) = inner[0], inner[-1]
            self.pen.bar(x0 + chance.uniform(-0.2, 0.35), y0, x1 + chance.uniform(-0.3, 0.2), y1, width, sag)
            return
        for index, (left, right) in enumerate(pairwise(inner)):
            if flags[index] == flags[index + 1] == 2:
                self.pen.bar(*left, *right, width)
        for index, (x, y) in enumerate(inner):
            if flags[index] == 2 and flags[max(index - 1, 0) : index + 2].count(2) == 1:
                reach = -0.6 if index else 0.6
                self.pen.bar(x, y, x + reach, y + reach * slope, width)

    def _height(self, step: int) -> float:
        miss = min(max(self.chance.gauss(0, self.hand.aim), -0.16), 0.16)
        beyond = step - min(max(step, 0), 2 * self.hand.lines - 2)
        if (
            beyond and self._ledger[0] > 0.5
        ):  # off the staff, ledger lines tell the step and height hardly does
            miss += self.chance.gauss(0, 0.06) + (
                beyond / 2 * self._ledger_stretch if abs(beyond) > 1 else beyond * self._hang
            )
        return step / 2 + self._lift + miss

    def _head(self, shape: str, step: int, x: float, rising: bool) -> float:
        hand, pen, gauss = self.hand, self.pen, self.chance.gauss
        filled = shape in _FILLED or shape.endswith("~")
        size = gauss(1, 0.05) * (1 if filled else self._void_size)
        wide, tall, y = hand.head_width * size * gauss(1, 0.05), hand.head_height * size, self._height(step)
        wide, tall = (length * (1 + stray(self.chance, 0.09 * hand.quirks.hasty)) for length in (wide, tall))
        if masks := self.specimens.get("head.filled" if filled else "head.void"):
            wide, tall = wide + 0.15, tall + 0.15
            pen.stamp(self.chance.choice(masks), x - wide / 2, y + tall / 2, wide, tall)
        else:
            upright = rising or (hand.quirks.teardrops and shape.startswith("note.semibrevis"))
            turn = -1 if hand.turns_heads and not upright else 1
            pen.draw(self._filled_head if filled else hand.form("head"), x, y, wide * turn, tall * turn)
        reach, weight = self._ledger
        for line in (*range(-2, step - 1, -2), *range(2 * hand.lines, step + 1, 2)):
            if reach > 0.5:
                at = y if line == step else self._height(line)
                pen.line(x - wide * reach, at, x + wide * reach, at, hand.nib.thin * weight)
        return y

    def _stem(self, centre: float, y: float, tip_y: float) -> tuple[float, float]:
        """Draw the stem of the head at (centre, y), and return its tip."""
        hand, rising = self.hand, tip_y > y
        side = hand.stem_sides[not rising]
        x = centre + side * hand.head_width / 2
        foot = y + (1 if rising else -1) * hand.head_height / 2 * (1 - side**2) ** 0.5 * 0.9
        tip_x = x + (tip_y - y) * (hand.nib.slant + self.chance.gauss(0, hand.nib.shake * 0.6))
        quirks, width = hand.quirks, hand.stem_width * 1.1
        taper = self.chance.uniform(0.55, 1.1) * (1 + quirks.clubbed) * (1 - 0.6 * quirks.needles)
        width *= (1 + 0.4 * quirks.needles) * (1 - 0.2 * quirks.clubbed)
        self.pen.line(
            x, foot, tip_x, tip_y, width, taper, hand.hairline, stray(self.chance, 0.09 * quirks.hasty)
        )
        return tip_x, tip_y

    def _square_note(self, shape: str, step: int, x: float) -> Drawn:
        hand, y = self.hand, self._height(step)
        width = hand.square_width * self.chance.gauss(1, 0.06)
        if shape.startswith("note.maxima"):
            width *= self.chance.uniform(1.9, 3.3)
        self._box(x, y, x + width, y + self.chance.gauss(self._square_tilt, 0.03), shape.endswith("~"))
        if not shape.startswith("note.brevis"):
            way = 1 if step < 3 and self.chance.random() < 0.4 else -1
            length = way * hand.stem_length * self.chance.uniform(0.6, 1.1)
            self.pen.line(
                x + width,
                y,
                x + width + length * hand.nib.slant,
                y + length,
                hand.stem_width,
                0.7,
                hand.hairline,
            )
        if self._plain and self.chance.random() < 0.1:  # a plica, whose left stroke is the longer in a breve
            length = self.chance.uniform(0.9, 1.5) if shape.startswith("note.brevis") else 0.7
            self.pen.line(x, y, x, y + self.chance.choice((-1, -1, 1)) * length, hand.stem_width, 0.7)
        return [x + width / 2], x + width + 0.1

    def _box(self, x0: float, y0: float, x1: float, y1: float, filled: bool) -> None:
        hand, pen = self.hand, self.pen
        half, side = hand.square_height / 2, self._square_side
        rise, sag = self._slope * min(x1 - x0, 1) / 2, stray(self.chance, 0.05 * hand.quirks.skewed)
        y0, y1 = y0 - rise, y1 + rise
        if filled:
            pen.bar(x0, y0, x1, y1, 2 * half, sag)
        else:
            for offset in (half - side / 2, side / 2 - half):
                pen.bar(x0, y0 + offset, x1, y1 + offset, side, sag)
        reach = half + self._serif * (0.3 if filled and hand.early else 1)
        for x, y in ((x0, y0), (x1, y1)):
            lean = reach * hand.nib.slant
            pen.line(x - lean, y - reach, x + lean, y + reach, self._upright)

"""Writes a staff's signs from left to right, in one hand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scoreseek.manuscript.synthesis.forms import width_of
from scoreseek.manuscript.synthesis.hand import Hand
from scoreseek.manuscript.synthesis.muscima import LINE_SPACING
from scoreseek.manuscript.synthesis.notes import FLAGS, Drawn, NoteWriter, Sign
from scoreseek.manuscript.synthesis.pen import Pen
from scoreseek.manuscript.synthesis.quirks import stray
from scoreseek.manuscript.synthesis.specimens import ANCHORS, Specimens

_UNDER_A_BEAM = (*FLAGS, "dot", "accidental")
_BAR_RESTS = {"rest.longa": (-1, 1), "rest.brevis": (0, 1), "rest.semibrevis": (0, -1), "rest.minima": (0, 1)}


class Scribe:
    """`x` is where the pen has got to, and `marks` holds each written sign with the x of its centre."""

    def __init__(self, pen: Pen, hand: Hand, x: float, specimens: Specimens | None = None) -> None:
        self.pen, self.hand, self.x, self.chance = pen, hand, x, pen.chance
        self.specimens = specimens or {}
        self.marks: list[tuple[Sign, float]] = []
        self.details: defaultdict[int, set[str]] = defaultdict(set)  # by the index of the mark
        self.notes = NoteWriter(pen, hand, self.specimens)
        self._short_rest = self.chance.uniform(0.4, 0.65)
        self._blob_rests = hand.school == "baroque" and self.chance.random() < 0.7
        self._bar_overshoot = self.chance.uniform(-0.3, 0.8)
        self._tick = self.chance.uniform(0.1, 0.3) * (hand.school == "black" and self.chance.random() < 0.5)
        self._accidental_size = self.chance.uniform(0.55, 1.4 if hand.school == "round" else 1.1)

    def write(self, signs: Sequence[Sign], limit: float = float("inf")) -> bool:
        """Write the signs, stopping at the first that might pass x = `limit`. Returns whether all fitted."""
        for group in self._groups(signs):
            if self.x + self.hand.gap + len(group) * max(self.hand.head_width, 1) * 1.3 > limit:
                return False
            self.pen.load = 1 - self.hand.fading * self.chance.random() ** 2
            centres, end = self._draw(group, self._start(*group[0]) + self._shift(*group[0]))
            self.marks += zip(group, centres, strict=True)
            self.x = max(self.x, end)
        return True

    def _groups(self, signs: Sequence[Sign]) -> Iterator[Sequence[Sign]]:
        """The signs that are drawn together: ligatures and beamed notes."""
        start = 0
        while start < len(signs):
            shape, end = signs[start][0], start + 1
            if shape.startswith("ligature"):
                while end < len(signs) and signs[end][0].endswith((".middle", ".end")):
                    end += 1
            elif shape in FLAGS and self.chance.random() < self.hand.beaming:
                longest = start + self.chance.choice((2, 3, 4, 4, 4, 4, 6))
                while end < min(len(signs), longest) and signs[end][0].startswith(_UNDER_A_BEAM):
                    end += 1
                while signs[end - 1][0] not in FLAGS:
                    end -= 1
            yield signs[start:end]
            start = end

    def _start(self, shape: str, step: int) -> float:
        """Where the next sign begins. Some stand close to the last one, or over it."""
        if not self.marks:
            return self.x
        (before, before_step), before_x = self.marks[-1]
        hand, uniform = self.hand, self.chance.uniform
        apart = abs(step - before_step)
        if shape == "fermata":
            return before_x - uniform(0.7, 2)
        if shape.startswith("digit") and before.startswith("digit") and step > before_step:
            return before_x - 0.35
        if before.startswith("accidental") and shape.startswith("note") and not self._in_signature():
            return before_x - hand.head_width * uniform(0, 0.85) if apart > 1 else self.x + uniform(0, 0.4)
        if shape == "accidental.flat" and before.startswith(("clef", "accidental")):
            if apart > 3 and self.chance.random() < 0.6:
                return before_x + uniform(-0.4, 0.5)
            return self.x + uniform(-0.35, 0.6)
        if hand.black and before.startswith(("note", "ligature")):
            runs_down = shape == "note.semibrevis~" and 0 < before_step - step < 3
            if runs_down or self.chance.random() < (0.3 if apart == 0 else 0.15):  # sung to one syllable
                return self.x + uniform(-0.2 if runs_down else 0.02, 0.2)
        if shape == "dot":
            if before.startswith("note.brevis") and apart > 1:
                return before_x  # a dot of perfection
            return self.x + uniform(-0.08, 0.15 + min(hand.gap, 1.2) * 0.5)
        if shape == before == "barline" or (shape in _BAR_RESTS and before in _BAR_RESTS):
            return self.x + uniform(0.2, 0.7) * hand.sign_size
        gap = hand.gap * self.chance.lognormvariate(0, 0.25)
        if self.chance.random() < 0.04:
            gap += uniform(0.5, 2.5)
        if before == "dot":
            gap = gap * uniform(0.3, 1.1) - 0.05
        return self.x + (gap if shape.startswith("note") else max(gap, 0.25))

    def _shift(self, shape: str, step: int) -> float:
        """How far the hand's quirks move a sign from its proper place."""
        if not self.marks:
            return 0
        (before, before_step), before_x = self.marks[-1]
        quirks, apart = self.hand.quirks, abs(step - before_step)
        if shape == "dot" and apart < 2:
            return (
                abs(stray(self.chance, 0.45 * quirks.loose * min(self.hand.gap + 0.1, 1)))
                - 0.1 * quirks.crowded
            )
        if before == "dot" and shape.startswith("note") and step < before_step:  # it is tucked under the dot
            return -self.hand.dot * quirks.crowded
        if before.startswith("accidental") and shape.startswith("note") and apart > 1:
            return stray(self.chance, 0.3 * quirks.loose)
        if (
            before.startswith("clef")
            and shape.startswith("metersign")
            and quirks.crowded
            and before_step != 4
        ):
            return (before_x - self.x - self.hand.gap) * self.chance.uniform(
                0, 1.3
            )  # above or below the clef
        if apart > 1 and before.startswith(("note", "rest", "dot")) and shape.startswith(("note", "rest")):
            return -min(
                abs(stray(self.chance, 0.4 * quirks.crowded)), self.hand.gap + self.hand.head_width * 0.35
            )
        return 0

    def _in_signature(self) -> bool:
        return len(self.marks) > 1 and self.marks[-2][0][0].startswith("clef")

    def _draw(self, group: Sequence[Sign], x: float) -> Drawn:
        shape, step = group[0]
        if shape.startswith("ligature"):
            drawn, details = self.notes.ligature(group, x)
            self.details.update(enumerate(details, len(self.marks)))
            return drawn
        if len(group) > 1:
            centres, end = self.notes.beamed(group, x)
            for centre, (shape, step) in zip(centres, group, strict=True):
                if shape.startswith("accidental"):
                    self._sign(shape, centre - 0.3, step / 2, self._accidental_size * 0.8)
            return centres, end
        if shape.startswith("note"):
            return self.notes.note(shape, step, x)
        y = step / 2 + self.chance.gauss(0, self.hand.aim)
        if shape.startswith("accidental") and self.chance.random() < 0.25:  # added later, in other ink
            self.pen.load *= self.chance.uniform(0.5, 1)
        if shape == "dot":
            width = self._dot(x, y)
        elif shape == "barline":
            width = self.barline(x)
        elif shape in _BAR_RESTS:
            width = self._bar_rest(shape, x, step / 2)
        elif shape.startswith("metersign"):
            width = self._metre(shape, x, y)
        elif shape == "fermata":
            width = self._fermata(x)
        else:
            width = self._sign(shape, x, y, self._accidental_size if shape.startswith("accidental") else 1)
        if shape == "custos":
            return [x + 0.4], x + width
        return [x + width / 2], x + width

    def _dot(self, x: float, y: float) -> float:
        chance, hand = self.chance, self.hand
        width = hand.dot * chance.gauss(1, 0.1) * (1 - 0.25 * hand.quirks.light)
        x, y = x + width / 2, y - chance.uniform(-0.1, 0.25)
        run, rise = (stray(chance, 0.1 * hand.quirks.hasty) for _ in "xy")
        if self._tick:  # a dot of division is a flick of the pen
            run, rise = (
                run - self._tick * chance.uniform(0.2, 0.7),
                rise - self._tick * chance.uniform(0.4, 1),
            )
        tone = hand.hairline**0.5 * max(1 - abs(stray(chance, 0.3 * hand.quirks.light)), 0.5)
        y += stray(chance, 0.09 * hand.quirks.loose)
        self.pen.line(x, y, x + 0.03 + run, y - 0.03 + rise, width, tone=tone)
        return width

    def _sign(self, shape: str, x: float, y: float, size: float = 1) -> float:
        """Draw a sign from a specimen or from the hand's own form, and return its width."""
        gauss = self.chance.gauss
        if masks := self.specimens.get(shape):
            mask = self.chance.choice(masks)
            height, width = (length / LINE_SPACING * 0.9 for length in mask.shape)
            self.pen.stamp(mask, x, y + height * ANCHORS.get(shape, 0.5), width, height)
            return width
        form, size = self.hand.form(shape), size * self.hand.sign_size
        wide = size * gauss(1, 0.08)
        tall = (size**0.5 if shape.startswith(("clef", "rest")) else size) * gauss(1, 0.06)
        light = self.hand.quirks.light * shape.startswith(("accidental", "custos", "metersign", "fermata"))
        self.pen.draw(form, x, y, wide, tall, 1 - 0.45 * light)
        return width_of(form) * wide

    def _fermata(self, x: float) -> float:
        """The token says S5 wherever it stands: over a note, over the staff, or upside down beneath."""
        uniform, form = self.chance.uniform, self.hand.form("fermata")
        (_, step), _ = self.marks[-1] if self.marks else (("", 0), 0)
        size = uniform(0.7, 1.8) * self.hand.sign_size
        if self.chance.random() < 0.3:
            self.pen.draw(
                form, x, uniform(-1.5, max(step / 2 - 2, -0.5)), size, size * self.chance.choice((1, -1))
            )
        elif step and self.chance.random() < 0.6:
            self.pen.draw(form, x, step / 2 + uniform(1, 2), size, size)
        else:
            return self._sign("fermata", x, uniform(4.5, 5.8))
        return min(width_of(form) * size, 2.6)

    def _metre(self, shape: str, x: float, y: float) -> float:
        uniform = self.chance.uniform
        # The token says L3 wherever the sign stands.
        y += (
            self.chance.choice((-1.5, -1, -0.5, 0, 0, 0, 0.5, 1, 1.5))
            if self.hand.early
            else uniform(-0.4, 0.6)
        )
        size = uniform(0.6, 1.1) if self.hand.early else uniform(0.75, 1.2)
        if shape == "metersign.CZ":
            width = self._sign("metersign.C", x, y + uniform(0, 0.5), uniform(0.6, 0.9)) * uniform(0.6, 1)
            return width + self._sign("metersign.Z", x + width, y)
        if self.hand.quirks.crowded and self.marks and x < self.x:  # it stands over or under the last sign
            y = 2 + uniform(0.7, 1.7) * (1 if self.marks[-1][0][1] < 4 else -1)
        if shape == "metersign.Cr":
            form, size = self.hand.form("metersign.C"), size * self.hand.sign_size
            self.pen.draw(form, x + (width := width_of(form) * size), y, -size, size)
        else:
            width = self._sign(shape.removesuffix("/"), x, y, size)
        middle = x + width * 0.52
        if shape.endswith("/"):
            reach = size * uniform(1.3, 2.2)
            self.pen.line(middle + uniform(0, 0.3), y + reach, middle - 0.1, y - reach, self.hand.stem_width)
        elif self.hand.early and self.chance.random() < self.hand.dotting:
            self.pen.line(middle, y, middle + 0.02, y, self.hand.dot * uniform(0.9, 1.4))
            self.details[len(self.marks)].add("dotted")
        return width

    def barline(self, x: float) -> float:
        gauss, hand = self.chance.gauss, self.hand
        top, bottom = (
            hand.lines - 1 + self._bar_overshoot + gauss(0, 0.25),
            -self._bar_overshoot + gauss(0, 0.25),
        )
        lean = hand.nib.slant * 2 + gauss(0, 0.06)
        if not hand.early:  # a short stroke in early notation would be a rest
            top, bottom = (end + stray(self.chance, 0.45 * hand.quirks.hasty) for end in (top, bottom))
        if self.chance.random() < 0.08 and not hand.printed:  # written with a flourish
            top, bottom, lean = top + 1.5, bottom - 1, lean + abs(gauss(0, 0.4))
        self.pen.line(
            x + lean,
            top,
            x - lean,
            bottom,
            hand.stem_width * gauss(1, 0.15) * (1 - 0.5 * hand.quirks.light),
            gauss(0.85, 0.15),
            hand.hairline,
            stray(self.chance, 0.15 * hand.quirks.hasty),
        )
        return hand.stem_width

    def _bar_rest(self, shape: str, x: float, y: float) -> float:
        chance, width = self.chance, self.hand.rest_width * self.chance.gauss(1, 0.1)
        start, end = _BAR_RESTS[shape]
        middle = x + width / 2
        if shape in ("rest.semibrevis", "rest.minima"):
            if self._blob_rests:
                y += end * width * chance.uniform(0.2, 0.55)
                self.pen.line(middle - 0.05, y, middle + 0.12, y, width * 1.05)
                return width + 0.1
            length = self._short_rest * chance.gauss(1, 0.1)
            ends = (y + end * width * 0.3, y + end * max(length - width * 0.3, width * 0.5))
        else:
            start -= shape == "rest.longa" and self.hand.early and y >= 2 and chance.random() < 0.35
            ends = (y + start + width * 0.3, y + end - width * 0.3)
        lean = (ends[1] - ends[0]) * self.hand.nib.slant + stray(chance, 0.07 * self.hand.quirks.hasty)
        self.pen.line(
            middle, ends[0], middle + lean, ends[1], width, chance.uniform(0.8, 1.1), self.hand.hairline**0.5
        )
        return width

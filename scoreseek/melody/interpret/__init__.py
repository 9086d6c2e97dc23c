"""From a piece to a melody: choose the part, take its tune, and find what the file leaves unsaid."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from scoreseek.errors import InputError
from scoreseek.melody.interpret.bars import Layout, in_regular_bars, in_written_bars, metre_lasting
from scoreseek.melody.interpret.key import likely_keys
from scoreseek.melody.interpret.line import Line
from scoreseek.melody.interpret.metre import MetreEvidence
from scoreseek.melody.interpret.timing import Quantised, Timing, is_exact, quantise
from scoreseek.melody.interpret.voice import melody_part, top_line
from scoreseek.melody.model import Choices, Key, Melody, Metre
from scoreseek.notation.work import Measure, Work

NO_CHOICES = Choices()
COMMON_TIME = Metre(4, 4)  # what MIDI programs write when they are told nothing
PLAUSIBLE = -5.0  # log odds against the likeliest reading
MOST_READINGS = 5
FEW_NOTES = 12  # say little about metre, so they lean to plain 4/4; this also keeps bars still while typing
TIE_BREAK = 0.25  # of that leaning stays for more notes, if they were written without bar lines


def interpret(piece: Work, choices: Choices = NO_CHOICES) -> Melody:
    """The likeliest melody of a piece, given what the user has chosen."""
    return Interpretation(piece, choices).likeliest()


def alternatives(piece: Work, choices: Choices = NO_CHOICES) -> list[Melody]:
    """What `interpret` gives, then the same notes under the few other plausible tonics, metres and pickups.

    What the user chose is never varied, and a stated key only between major and relative minor.
    """
    reading = Interpretation(piece, choices)
    best = reading.likeliest()
    layout = Layout(best.notes, best.bars)
    guessed = {**best.sources, "key": "estimated"}
    others = [
        (odds, replace(best, key=key, sources=guessed))
        for key, odds in reading.keys
        if key.tonic != best.key.tonic
    ]
    if best.sources["pickup"] == "estimated":
        for measure, odds in reading.evidence.steady_readings():
            other = in_written_bars(reading.notes, [measure])
            allowed = best.sources["metre"] == "estimated" or measure.metre == layout.main_metre
            if allowed and other != layout:
                others.append((odds, replace(best, notes=other.notes, bars=other.bars)))
    others.sort(key=lambda other: -other[0])
    return [best, *(melody for odds, melody in others if odds > PLAUSIBLE)][:MOST_READINGS]


class Interpretation:
    """The melody's notes in exact time, and the evidence about their key and bars."""

    def __init__(self, piece: Work, choices: Choices) -> None:
        self.piece, self.choices = piece, choices
        self.index = melody_part(piece) if choices.part is None else choices.part
        if not 0 <= self.index < len(piece.voices):
            raise InputError(f"“{piece.title}” has no part {self.index + 1}")
        self.part = piece.voices[self.index]
        voice = top_line(self.part, piece.tempo, piece.notated or is_exact(self.part.notes))
        if piece.notated:
            self.timed = Quantised(voice.notes, piece.tempo, Timing.EXACT)
        else:
            self.timed = quantise(voice, piece.tempo, choices.metre or self._signed_metre())
        self.notes = self.timed.notes

    @cached_property
    def line(self) -> Line:
        return Line.of(self.notes)

    @cached_property
    def keys(self) -> list[tuple[Key, float]]:
        if self.choices.key:
            return [(self.choices.key, 0.0)]
        return likely_keys(self.line, self.part.key, self.part.signature, self._closing_bass())

    @cached_property
    def evidence(self) -> MetreEvidence:
        evidence = MetreEvidence(self.notes, self.line, self.keys[0][0].tonic)
        signed = [measure for measure in self.part.measures if measure.metre]
        if signed and self.timed.timing is not Timing.FREE:
            evidence.favour(signed[0])
        elif len(self.notes) < FEW_NOTES:
            evidence.favour(Measure(Fraction(0), COMMON_TIME))
        elif self.piece.notated and not (self.part.measures or self.part.unmeasured):
            evidence.favour(Measure(Fraction(0), COMMON_TIME), TIE_BREAK)
        evidence.hear_basses(self.timed.basses)
        return evidence

    def likeliest(self) -> Melody:
        key = self.keys[0][0]
        layout, metre_source, pickup_source = self._layout()
        sources = {
            "part": "file" if len(self.piece.voices) == 1 else "estimated",
            "key": "file" if key == self.part.key else "estimated",
            "metre": metre_source,
            "pickup": pickup_source,
        }
        sources |= {name: "user" for name, choice in vars(self.choices).items() if choice is not None}
        warnings = list(self.piece.warnings)
        if left_out := len(self.part.notes) - len(self.notes):
            warnings.append(f"Notes beneath the melody left out: {left_out} of {len(self.part.notes)}.")
        if (
            self.timed.timing is not Timing.EXACT and not self.piece.recorded
        ):  # of which it goes without saying
            warnings.append(f"It was {self.timed.timing.value}; its note values are estimated.")
        title, tempo = self.piece.title, self.timed.tempo
        unmeasured = self.part.unmeasured and self.choices.metre is None
        return Melody(
            title,
            layout.notes,
            layout.bars,
            key,
            tempo,
            self.index,
            sources,
            tuple(warnings),
            self.part.signature,
            unmeasured,
        )

    def _layout(self) -> tuple[Layout, str, str]:
        """The bars, and the sources of their metre and pickup, were the user to choose neither."""
        metre, pickup = self.choices.metre, self.choices.pickup
        written = self.written_measures
        stated = any(measure.metre for measure in self.part.measures)
        if written:
            layout = in_written_bars(self.notes, written)
            sources = ("file" if stated else "estimated", "file")
        else:
            fixed = metre or self._signed_metre()
            measures = [self.evidence.first_bar_in(fixed)] if fixed else self.evidence.changing_reading()
            layout = in_written_bars(self.notes, measures)
            sources = ("file" if fixed else "estimated", "estimated")
        if pickup is not None or (written and metre):
            pickup = layout.pickup if pickup is None else pickup
            layout = in_regular_bars(self.notes, metre or layout.main_metre, pickup)
        return layout, *sources

    def _signed_metre(self) -> Metre | None:
        """A MIDI file's one time signature, unless it may be a default."""
        metres = {measure.metre for measure in self.part.measures}
        return metres.pop() if len(metres) == 1 and COMMON_TIME not in metres else None

    @cached_property
    def written_measures(self) -> list[Measure]:
        """The file's own bars, each with a metre, or none if they have to be estimated."""
        measures = list(self.part.measures)
        metres = [measure.metre for measure in measures if measure.metre]
        if not self.piece.notated:
            if len(set(metres)) < 2 or self.timed.timing is Timing.FREE:
                return []
            if measures[1].start - measures[0].start == metres[0].length < metres[1].length:
                measures[0] = replace(measures[0], metre=metres[1])  # how notation programs write a pickup
            start = self.notes[0].onset // COMMON_TIME.length * COMMON_TIME.length
            return [Measure(start, COMMON_TIME)] * (self.notes[0].onset < measures[0].start) + measures
        usual = metres[0] if metres else self._metre_of_bar_lines()
        return [m if m.metre else replace(m, metre=usual) for m in measures] if usual else []

    def _metre_of_bar_lines(self) -> Metre | None:
        """Where no signature is given, the metre of most bars. Lines that only mark phrases give none."""
        lengths = Counter(b.start - a.start for a, b in pairwise(self.part.measures))
        if lengths.total() < 2:
            return None
        length = max(lengths, key=lambda length: (lengths[length], length))
        if length > 8 or 2 * lengths[length] < lengths.total() - 2:
            return None
        readings = [
            m.metre for m, _ in self.evidence.steady_readings() if m.metre and m.metre.length == length
        ]
        return readings[0] if readings else metre_lasting(length)

    def _closing_bass(self) -> int | None:
        """The lowest pitch of the last few notes, if there is any accompaniment."""
        if len(self.piece.voices) == 1 and 2 * len(self.part.notes) < 3 * len(self.notes):
            return None
        closing = [note for part in self.piece.voices for note in part.notes[-6:]]
        last = max(note.onset for note in closing)
        return min(note.pitch for note in closing if note.end > last - 1)

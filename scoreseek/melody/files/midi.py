"""Standard MIDI files."""

from fractions import Fraction

from scoreseek.errors import InputError
from scoreseek.melody.files.notation import metre_of, signature_key, usable_tempo
from scoreseek.melody.model import Note
from scoreseek.melody.piece import Measure, Part, Piece


def read_midi(data: bytes) -> Piece:
    import symusic

    try:
        score = symusic.Score.from_midi(data)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"it is not a readable MIDI file ({error})") from error
    ticks = score.tpq
    measures = tuple(
        Measure(Fraction(s.time, ticks), metre_of(s.numerator, s.denominator)) for s in score.time_signatures
    )
    keys = [signature_key(k.key, bool(k.tonality)) for k in score.key_signatures if k.key or k.tonality]
    parts = []
    for track in score.tracks:
        notes = sorted((n.time, n.pitch, n.duration, n.velocity) for n in track.notes)
        if notes and not track.is_drum:
            timed = tuple(Note(Fraction(t, ticks), Fraction(max(d, 1), ticks), p) for t, p, d, _ in notes)
            velocities = tuple(note[3] for note in notes)
            parts.append(Part(track.name, timed, measures, keys[0] if keys else None, None, velocities))
    return Piece("", tuple(parts), usable_tempo(score.tempos[0].qpm if score.tempos else 120), notated=False)

"""Small inputs for the readers, and short ways to state what they should give."""

import struct
from fractions import Fraction
from itertools import pairwise

from scoreseek.melody.files import read_pieces

TICKS = 480


def read(folder, name, content):
    """The one piece, or failure, in a file with this content."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (result,) = read_pieces(path)
    return result


def spelt(holder):
    """A melody's or part's notes as "pitch@onset+duration"."""
    return " ".join(f"{note.pitch}@{note.onset}+{note.duration}" for note in holder.notes)


def pitches(holder):
    return [note.pitch for note in holder.notes]


def metres(melody):
    return " ".join(str(bar.metre) for bar in melody.bars)


def spans(melody):
    return [second.onset - first.onset for first, second in pairwise(melody.notes)]


def track(notes=(), channel=0, meta=()):
    """Notes are (onset, duration, pitch) and meta events (time, kind, content), in quarter notes."""
    events = [(time, bytes([0xFF, kind, len(content)]) + content) for time, kind, content in meta]
    events += [(onset + duration, bytes([0x80 | channel, pitch, 0])) for onset, duration, pitch in notes]
    events += [(onset, bytes([0x90 | channel, pitch, 80])) for onset, _, pitch in notes]
    data, now = b"", 0
    for tick, event in sorted(((round(time * TICKS), event) for time, event in events), key=lambda e: e[0]):
        delta, now = tick - now, tick
        data += bytes([0x80 | delta >> 14 & 127, 0x80 | delta >> 7 & 127, delta & 127]) + event
    data += b"\0\xff\x2f\0"
    return b"MTrk" + struct.pack(">I", len(data)) + data


def midi_file(*tracks):
    return b"MThd" + struct.pack(">IHHH", 6, 1, len(tracks), TICKS) + b"".join(tracks)


def triples(holder, shift=0):
    """Notes as `track` takes them, from time 0."""
    start = holder.notes[0].onset
    return [(note.onset - start, note.duration, note.pitch + shift) for note in holder.notes]


def assert_well_formed(melody):
    assert melody.bars[0].start == Fraction(0) <= melody.notes[0].onset < melody.bars[0].end
    assert melody.bars[-1].start < melody.notes[-1].end <= melody.bars[-1].end
    assert all(first.end == second.start for first, second in pairwise(melody.bars))
    assert all(first.end <= second.onset for first, second in pairwise(melody.notes))
    assert all(note.duration > 0 for note in melody.notes)
    assert set(melody.sources) == {"part", "key", "metre", "pickup"}

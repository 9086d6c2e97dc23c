"""Standard MIDI files. Each channel of each track becomes a part.

The bytes are read here, not by a library, so that a bad event costs that event and not the file.
"""

import struct
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from scoreseek.errors import InputError
from scoreseek.melody.files.writer import metre_of, modal_key, usable_tempo
from scoreseek.notation.work import Key, Measure, Note, Voice, Work, check_size
from scoreseek.text import decode

NOTE_OFF, NOTE_ON, PROGRAM, PRESSURE, META = 0x80, 0x90, 0xC0, 0xD0, 0xFF
TRACK_NAME, END_OF_TRACK, TEMPO, TIME_SIGNATURE, KEY_SIGNATURE = 0x03, 0x2F, 0x51, 0x58, 0x59
DRUM_CHANNEL = 9


@dataclass
class Track:
    channels: dict[int, list[list[int]]] = field(default_factory=dict)  # of [start, pitch, end, velocity]
    meta: list[tuple[int, int, bytes]] = field(default_factory=list)  # tick, kind, content
    damaged: bool = False


def read_midi(data: bytes) -> Work:
    start = data.find(b"MThd", 0, 256)  # RIFF and MacBinary wrappers come first
    if start < 0 or len(data) < start + 14:
        raise InputError("it is not a MIDI file")
    (division,) = struct.unpack_from(">H", data, start + 12)
    in_frames = division & 0x8000  # such a file counts real time; a quarter note is then taken as a second
    ticks = (256 - (division >> 8)) * (division & 0xFF) if in_frames else division
    if not ticks:
        raise InputError("its header gives no time unit")
    tracks = [_read_track(chunk) for chunk in _track_chunks(data, start)]
    meta = sorted((event for track in tracks for event in track.meta), key=lambda event: event[0])
    measures, key = _measures(meta, ticks), _key(meta)
    parts = []
    for track in tracks:
        name = _name(track)
        pitched = {channel: notes for channel, notes in track.channels.items() if channel != DRUM_CHANNEL}
        for channel, notes in sorted(pitched.items()):
            notes.sort()
            label = f"{name}, channel {channel + 1}".lstrip(", ") if len(pitched) > 1 else name
            timed = [
                Note(Fraction(on, ticks), Fraction(max(off - on, 1), ticks), p) for on, p, off, _ in notes
            ]
            velocities = tuple(note[3] for note in notes)
            parts.append(Voice(label, tuple(timed), measures, key, None, velocities))
    damaged = any(track.damaged for track in tracks) or not tracks
    if not parts and damaged:
        raise InputError("it is damaged before its first note")
    if not parts and any(track.channels for track in tracks):
        raise InputError("it has only drums, and no pitched notes")
    warnings = ("The file is damaged; the notes before the damage are read.",) if damaged else ()
    return Work("", tuple(parts), 60.0 if in_frames else _tempo(meta), False, warnings)


def _track_chunks(data: bytes, position: int) -> Iterator[bytes]:
    """Some programs miscount a track's bytes, so its length is believed only if it leads to what follows."""
    start = data.find(b"MTrk", position)
    while start >= 0:
        end = start + 8 + int.from_bytes(data[start + 4 : start + 8])
        if end != len(data) and not data.startswith(b"MTrk", end):
            end = data.find(b"MTrk", start + 8)
        yield data[start + 8 : end if end >= 0 else None]
        start = end if end < len(data) else -1


def _name(track: Track) -> str:
    name = next((text for _, kind, text in track.meta if kind == TRACK_NAME), b"").strip(b"\0 ")
    try:
        return decode(name)
    except InputError:  # the notes matter more
        return ""


def _read_track(data: bytes) -> Track:
    track = Track()
    sounding: dict[tuple[int, int], deque[list[int]]] = defaultdict(deque)
    position = tick = running = 0
    try:
        while True:
            delta, position = _quantity(data, position)
            tick += delta
            status = data[position] if data[position] & 0x80 else running
            position += data[position] >> 7
            if status == META:
                kind = data[position]
                size, position = _quantity(data, position + 1)
                if kind == END_OF_TRACK:
                    break
                track.meta.append((tick, kind, data[position : position + size]))
            elif status in (0xF0, 0xF7):  # system exclusive
                size, position = _quantity(data, position)
            elif status > 0xF0:
                size = {0xF1: 1, 0xF2: 2, 0xF3: 1}.get(status, 0)
            else:
                running, kind, channel = status, status & 0xF0, status & 0x0F
                size = 1 if kind in (PROGRAM, PRESSURE) else 2
                if kind == NOTE_ON and data[position + 1] and data[position] < 128:
                    notes = track.channels.setdefault(channel, [])
                    notes.append([tick, data[position], tick, min(data[position + 1], 127)])
                    sounding[channel, data[position]].append(notes[-1])
                    check_size(len(notes), 0)
                elif kind in (NOTE_ON, NOTE_OFF) and sounding[channel, data[position]]:
                    sounding[channel, data[position]].popleft()[2] = tick
            position += size
    except IndexError:
        track.damaged = True
    for notes_left in sounding.values():
        for note in notes_left:
            note[2] = tick
    return track


def _quantity(data: bytes, position: int) -> tuple[int, int]:
    """A variable-length number, and the position after it."""
    value = 0
    for end in range(position, position + 4):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise IndexError("a number runs past four bytes")


def _measures(meta: list[tuple[int, int, bytes]], ticks: int) -> tuple[Measure, ...]:
    metres = {
        tick: metre
        for tick, kind, content in meta
        if kind == TIME_SIGNATURE and len(content) > 1 and (metre := metre_of(content[0], 2 ** content[1]))
    }
    return tuple(Measure(Fraction(tick, ticks), metre) for tick, metre in metres.items())


def _key(meta: list[tuple[int, int, bytes]]) -> Key | None:
    """The first valid key, unless that is C major, which most programs write whatever the music."""
    for _, kind, content in meta:
        if kind == KEY_SIGNATURE and len(content) == 2:
            sharps, minor = struct.unpack("bB", content)
            if abs(sharps) <= 7 and minor <= 1:
                return modal_key(sharps, "minor" if minor else "major") if sharps or minor else None
    return None


def _tempo(meta: list[tuple[int, int, bytes]]) -> float:
    """The median of the tempi, which ignores a count-in or a closing ritardando."""
    periods = sorted(int.from_bytes(content[:3]) for _, kind, content in meta if kind == TEMPO)
    return usable_tempo(60e6 / max(periods[len(periods) // 2], 1) if periods else 120)

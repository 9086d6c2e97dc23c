"""The values of the notes in a ligature.

The rules are those of Franco of Cologne, as Willi Apel gives them in The Notation of Polyphonic Music,
900-1600.
"""

from collections.abc import Iterator, Sequence

from scoreseek.notation.symbols import Dot, NoteSymbol, Other, Symbol, Value


def ligatures(symbols: Sequence[Symbol]) -> Iterator[list[int]]:
    """The indices of each ligature's notes. A member that has lost its partners stands alone."""
    members: list[int] = []
    for index, symbol in enumerate(symbols):
        link = symbol.link if isinstance(symbol, NoteSymbol) else None
        if members and (link.place == "start" if link else not isinstance(symbol, (Dot, Other))):
            yield members
            members = []
        if link:
            members.append(index)
            if link.place == "end":
                yield members
                members = []
    if members:
        yield members


def ligature_values(notes: Sequence[NoteSymbol], black: bool) -> list[Value]:
    """Where the drawing is not known, the commonest values of its notation are taken."""
    drawings = [note.link.drawing if note.link else frozenset() for note in notes]
    values = [Value.BREVIS] * len(notes)
    if not any(drawings):
        if black and len(notes) > 1:
            values[-1] = Value.LONGA
        elif not black:
            values[:2] = [Value.SEMIBREVIS] * len(values[:2])
        return values
    if len(notes) > 1:
        if notes[1].step < notes[0].step and "left" not in drawings[0]:
            values[0] = Value.LONGA
        if notes[-1].step < notes[-2].step and "oblique" not in drawings[-1]:
            values[-1] = Value.LONGA
    for index, drawing in enumerate(drawings):
        if "up" in drawing or (index and "up" in drawings[index - 1]):
            values[index] = Value.SEMIBREVIS
        elif "right" in drawing:
            values[index] = Value.LONGA
    return values

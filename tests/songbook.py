"""Two small simulated pages whose contents are known."""

import io
from functools import cache

import PIL.Image

from scoreseek.manuscript.synthesis import draw_page
from scoreseek.metrics import edit_distance


def staff(clef, notes, end):
    shapes = {"s": "note.semibrevis", "m": "note.minima", "q": "note.semiminima", "r": "rest.minima"}
    return (f"clef.C-{clef}", *(f"{shapes[note[0]]}-{note[1:]}" for note in notes.split()), end)


# The first staff of the second page has the tune of the first page's first staff, a third lower on the staff.
PAGES = {
    "f1r": (
        staff("L3", "sL3 mS3 mL4 sL5 mS3 mL2 qS2 qS4 mL4 sL3 mS2 mL4 sS3 mL2 sL3", "custos-S2"),
        staff("L3", "sS2 mL2 mS1 rL3 mL3 qL3 qL3 mS1 sL2 mS4 mS4 sL4 mS2 sS2", "barline-L1"),
    ),
    "f1v": (
        staff("L1", "sL2 mS2 mL3 sL4 mS2 mL1 qS1 qS3 mL3 sL2 mS1 mL3 sS2 mL1 sL2", "custos-L4"),
        staff("L1", "mL4 mL4 sS4 qL5 qS4 qL4 qS3 mL3 mS3 sS1 mS1 mL2 sS2 sL1", "barline-L1"),
    ),
}
TUNE = "intervals(+2 +2 +3 -4 -4 +2 +5)"


@cache
def pixels(name):
    return draw_page([*PAGES[name], ()], seed=1)


@cache
def _png(name):
    PIL.Image.fromarray(pixels(name)).save(file := io.BytesIO(), "PNG", compress_level=0)
    return file.getvalue()


def is_nearly(reading, tokens):
    """The recogniser may slip once, over the initial or the clef."""
    return edit_distance(tokens, reading.best) <= 1


def write_songbook(folder, transcribed=()):
    folder.mkdir(parents=True, exist_ok=True)
    for name, staves in PAGES.items():
        (folder / f"{name}.png").write_bytes(_png(name))
        if name in transcribed:
            (folder / f"{name}.agnostic").write_text(
                "".join(" ".join(staff) + "\n" for staff in staves), encoding="utf-8"
            )
    return folder

"""Staves in few letters: `C3 O B S. m~ Br` is an alto clef, the sign O, three notes and a breve rest."""

import re

DURATIONS = ["maxima", "longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa"]
SIGNS = {"|": "barline-L1", ".": "dot-S3", "sq": "note.square-L3", "void": "note.fusa.void-L3"}


def token_of(shape, step):
    return f"{shape}-{'LS'[step % 2]}{step // 2 + 1}"


def tokens(text):
    """Values are X L B S M m f s. `@5` gives a step; whole tokens stand for themselves."""
    found = []
    for word in text.split():
        word, _, step = word.partition("@")
        step = int(step or 4)
        if note := re.fullmatch(r"([XLBSMmfs])(r?)(~?)(\.?)", word):
            value = DURATIONS["XLBSMmfs".index(note[1])]
            found += [token_of(f"{'rest' if note[2] else 'note'}.{value}{note[3]}", step)]
            found += [SIGNS["."]] * bool(note[4])
        elif clef := re.fullmatch(r"([CFG])([1-5])", word):
            found.append(f"clef.{clef[1]}-L{clef[2]}")
        elif re.fullmatch(r"[CO][r./Z]*", word):
            found.append(token_of(f"metersign.{word}", step))
        elif word.isdigit():
            found.append(token_of(f"digit.{word}", step))
        elif word in ("flat", "sharp", "natural"):
            found.append(token_of(f"accidental.{word}", step))
        else:
            found.append(SIGNS.get(word) or (word if "-" in word else token_of(word, step)))
    return found

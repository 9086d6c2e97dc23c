"""Small simulated pages, as many as are wanted, each with music of its own in one scribe's hand."""

from functools import cache
from random import Random

import PIL.Image

from scoreseek.manuscript import correction
from scoreseek.manuscript.synthesis import draw_page
from tests.songbook import staff

_POSITIONS = ["L1", "S1", "L2", "S2", "L3", "S3", "L4", "S4", "L5"]


@cache
def music(leaf):
    chance = Random(leaf)
    notes = (" ".join(chance.choice("smq") + chance.choice(_POSITIONS) for _ in range(15)) for _ in range(3))
    return tuple(staff("L3", line, "barline-L1") for line in notes)


@cache
def picture(leaf):
    return PIL.Image.fromarray(draw_page(music(leaf), seed=1)).convert("L").reduce(2)


def scan(path, leaf, scale=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = picture(leaf)
    image.resize((round(image.width * scale), round(image.height * scale))).save(path, quality=92)
    return path


def bind(path, *leaves):
    """A PDF or a TIFF. None is a blank leaf."""
    first, *rest = (
        PIL.Image.new("L", (700, 400), 230) if leaf is None else picture(leaf).copy() for leaf in leaves
    )
    first.save(path, save_all=True, append_images=rest)
    return path


def mark(leaf, number):
    """A symbol that only the confirmed reading of that staff holds."""
    return f"mark{leaf}x{number}-L3"


def confirm(project, staff, leaf):
    """Confirm the staff with a mark in place of its last symbol."""
    last = max(index for index, slot in enumerate(staff.reading.slots) if slot.best)
    project.staves.correct(staff.id, correction.choose(staff.reading, last, mark(leaf, staff.number)))
    project.staves.confirm(staff.id)


def named(project, name):
    (page,) = (page for page in project.pages.all() if page.name == name)
    return page


def marks(project):
    """By page name, the marks that count as truth there, for pages that have any."""
    found = {page.name: project.pages.staves(page.id) for page in project.pages.all()}
    truths = {name: [staff.truth[-1] for staff in staves if staff.truth] for name, staves in found.items()}
    return {name: tokens for name, tokens in truths.items() if tokens}

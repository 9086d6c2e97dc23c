from dataclasses import replace

import pytest

from scoreseek.engine.pages.models import shipped
from scoreseek.engine.project import Project
from scoreseek.manuscript import adaptation, likeness
from scoreseek.manuscript.correction import of_slots
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.staff import grey
from tests.songbook import PAGES, pixels, write_songbook


def test_a_doubtful_symbol_is_read_like_those_that_it_resembles():
    strips = [
        it.to_read(grey(pixels(name))) for name in PAGES for it in find_staves(pixels(name)) if it.written
    ]
    staves = [(shipped("neural").recogniser.reading(it), likeness.tracing(it)) for it in strips]
    reading, tracing = staves[0]
    slots = list(reading.slots)
    mistakes = {"note.semibrevis-L5": "note.minima-L5", "note.minima-S2": "note.minima-L3"}
    for index, slot in enumerate(slots):
        if wrong := mistakes.get(slot.best):
            slots[index] = replace(slot, choices=((wrong, 0.55), (slot.best, 0.45)), best=wrong)
    misread = of_slots(slots)
    assert sum(a != b for a, b in zip(misread.best, reading.best, strict=True)) == 2
    adapted = adaptation.Hand([(misread, tracing), *staves[1:]]).adapted(misread, tracing)
    assert adapted.best == reading.best
    assert all(adapted.spots[token].probability > 0.5 for token in mistakes)
    assert [sum(dict(slot.choices).values()) for slot in adapted.slots] == pytest.approx([1] * len(slots))


@pytest.fixture
def unsure(tmp_path, monkeypatch):
    """Makes projects whose network doubts enough for the little songbook to be adapted."""
    monkeypatch.setattr(adaptation, "_FEWEST_SYMBOLS", 20)
    monkeypatch.setattr(adaptation, "SAMPLE", 3)
    folder, model, projects = write_songbook(tmp_path / "book"), shipped("neural").model, []
    model = replace(model, settings={**model.settings, "temperature": 1.8})

    def make(*names):
        projects.append(project := Project(tmp_path / f"{len(projects)}.scoreseek", create=True))
        project.models.use(project.models.keep(model))
        for name in names:
            project.pages.add([folder / f"{name}.png"])
        return project

    yield make
    for project in projects:
        project.close()


def recognised(project):
    return [staff.recognised for page in project.pages.all() for staff in project.pages.staves(page.id)]


def test_the_result_depends_on_the_pages_and_not_on_their_history(unsure):
    alone, forwards, backwards = unsure("f1r"), unsure("f1r", "f1v"), unsure("f1v", "f1r")
    assert recognised(forwards) == recognised(backwards)
    assert recognised(forwards)[0] not in (recognised(alone)[0], forwards.pages.unadapted(1))
    assert forwards.pages.unadapted_books() == []
    forwards.pages.remove([2])
    assert forwards.pages.unadapted_books() == [1]
    forwards.pages.index()
    assert recognised(forwards) == recognised(alone)


def test_other_staves_stay_adapted_through_an_edit_and_a_new_release_adapts_again(unsure, monkeypatch):
    project = unsure("f1r")
    before, plain = recognised(project), project.pages.unadapted(1)
    project.staves.delete(2)
    assert recognised(project)[0] == before[0] != plain
    project.undo()
    assert recognised(project) == before
    monkeypatch.setattr(adaptation, "VERSION", 0)
    monkeypatch.setattr(adaptation, "_LEAST_DOUBT", 1)
    project.pages.index()
    assert (recognised(project)[0], project.pages.unadapted(1)) == (plain, None)

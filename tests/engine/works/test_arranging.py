"""Voices and works are proposed, and what the user makes of them lasts."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import PIL.Image
import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine.demo import draw_choirbook
from scoreseek.engine.project import Project
from scoreseek.engine.works import proposals
from scoreseek.errors import InputError
from scoreseek.manuscript import parts
from scoreseek.melody.demo import hosanna


def layout(project):
    """The numbers of each voice's staves, work by work."""
    return [
        [[project.pages.staff(span.staff).number for span in voice.spans] for voice in work.voices]
        for work in project.works.all()
    ]


def staff(project, number):
    return project.pages.staves(project.pages.all()[0].id)[number - 1]


def notes_of(part):
    return [(staff, slot) for staff, slot in part.slots if slot.best.startswith("note")]


def test_the_command_scores_up_the_pages_that_were_added(choirbook):
    result = CliRunner().invoke(commands, ["pages", "works", str(choirbook.path), "--json"])
    (work,) = json.loads(result.stdout)
    assert work["title"] == "Choirbook, hosanna"
    assert [[(it["page"], it["staff"]) for it in voice["staves"]] for voice in work["voices"]] == [
        [("hosanna", first), ("hosanna", first + 1)] for first in (1, 3, 5, 7)
    ]
    assert [voice["notes"] for voice in work["voices"]] == [
        [[note.onset, note.duration, note.pitch] for note in voice.notes] for voice in hosanna().voices
    ]


def test_a_proposal_is_stored_with_its_maker_and_is_no_work_of_the_user(choirbook, monkeypatch):
    (work,) = choirbook.works.all()
    assert work.maker == f"parts/{parts.VERSION} {choirbook.pages.model_for(1).digest}"
    assert (work.id, choirbook.undo_label, staff(choirbook, 1).is_work) == (None, None, False)
    monkeypatch.delattr(parts, "group_voices")
    with Project(choirbook.path) as reopened:
        assert reopened.works.all() == [work]
        named = reopened.works.describe(work, "Hosanna")
        assert reopened.works.all() == [named]


def test_threads_that_ask_for_the_works_at_once_group_them_once(choirbook, monkeypatch):
    calls, group_voices, waiting = [], parts.group_voices, threading.Event()

    def group(*given):
        calls.append(given)
        if len(calls) == 1:
            calls.append(pool.submit(choirbook.works.all, lambda *_: waiting.set()))
            waiting.wait()
        return group_voices(*given)

    monkeypatch.setattr(parts, "group_voices", group)
    with ThreadPoolExecutor() as pool:
        assert choirbook.works.all() == calls[1].result()
    assert len(calls) == 2


def test_a_large_project_is_grouped_in_runs_of_books(choirbook, songbook, monkeypatch):
    sizes, group_voices = [], parts.group_voices
    monkeypatch.setattr(
        parts, "group_voices", lambda *given: sizes.append(len(given[0])) or group_voices(*given)
    )
    monkeypatch.setattr(proposals, "MOST_STAVES", 10)
    (work_before,) = choirbook.works.all()
    choirbook.pages.add([songbook])
    first, *others = choirbook.works.all()
    assert (first, sum(len(work.voices) for work in others), sizes) == (work_before, 2, [4, 2])


def test_every_arrangement_can_be_undone(choirbook):
    works, (work,) = choirbook.works, choirbook.works.all()
    states = [layout(choirbook)]

    def now(expected):
        assert layout(choirbook) == expected
        states.append(expected)

    work = works.reorder(work, 3, 0)
    now([[[7, 8], [1, 2], [3, 4], [5, 6]]])
    work = works.split(work, staff(choirbook, 2).id)
    now([[[7, 8], [1], [2], [3, 4], [5, 6]]])
    alone = works.move(work, 4)
    now([[[7, 8], [1], [2], [3, 4]], [[5, 6]]])
    work = works.join(works.listed()[0], 2, alone, 0)
    now([[[7, 8], [1], [2, 5, 6], [3, 4]]])
    alone = works.move(work, 0)
    now([[[1], [2, 5, 6], [3, 4]], [[7, 8]]])
    work = works.merge(alone, works.listed()[0])
    now([[[7, 8], [1], [2, 5, 6], [3, 4]]])
    works.release(work)
    now(states[0])
    for state in states[-2::-1]:
        choirbook.undo()
        assert layout(choirbook) == state
    assert choirbook.undo_label is None


def test_an_edit_that_makes_no_sense_is_refused(choirbook):
    works, (work,) = choirbook.works, choirbook.works.all()
    for edit, cause in [
        (lambda: works.split(work, staff(choirbook, 3).id), "begins there already"),
        (lambda: works.join(work, 1, work, 1), "itself"),
        (lambda: works.reduce(work, 3), "one of 1, 2, 4"),
        (lambda: works.transpose(work, 13), "twelve semitones"),
    ]:
        with pytest.raises(InputError, match=cause):
            edit()
    assert choirbook.undo_label is None
    named = works.describe(work, "Hosanna")
    works.reorder(named, 0, 1)
    for outdated in work, named:
        with pytest.raises(InputError, match="has changed"):
            works.describe(outdated, "Kyrie")


def test_choices_survive_a_new_model_a_reshaped_staff_and_a_rescan(tmp_path):
    folder = draw_choirbook(tmp_path / "Choirbook")
    with Project(tmp_path / "p.scoreseek", create=True) as project:
        project.pages.add([folder])
        (work,) = project.works.all()
        first, last = staff(project, 1), staff(project, 8)
        work = project.works.split(work, first.id, first.reading.symbols[10].left)
        work = project.works.name_voice(project.works.describe(work, "Hosanna", "Palestrina"), 0, "Cantus")

        def last_but_two():
            its_staff, slot = notes_of(project.works.parts_of(project.works.all()[0])[4])[-3]
            return parts.Place(its_staff.id, slot.left, slot.right)

        def state():
            (work,) = project.works.all()
            cut = len(notes_of(project.works.parts_of(work)[0]))
            return work.title, work.voice_names[0], cut, project.markings.at(last_but_two()).words

        project.markings.set_words(last_but_two(), "cel-sis")
        before = state()
        assert before == ("Hosanna", "Cantus", 6, "cel-sis")
        project.models.use("hmm")
        project.pages.index()
        assert [it.voices for it in project.works.all()] == [work.voices]
        project.models.use("neural")
        project.pages.forget_staves()
        project.pages.index()
        assert state() == before

        x, y, spacing = first.geometry.path[0]
        project.staves.change(first.id, first.geometry.with_end_at(0, x - 3 * spacing, y))
        assert state() == before
        project.undo()
        project.staves.split(last.id, last.reading.symbols[12].left)
        assert (layout(project)[0][4], state()) == ([7, 8, 9], before)
        project.undo()

        with PIL.Image.open(folder / "hosanna.jpg") as page:
            page.crop((20, 30, *page.size)).resize((1700, 2016)).save(folder / "f1.png", compress_level=1)
        (folder / "hosanna.jpg").unlink()
        project.pages.add([folder])
        assert ([page.name for page in project.pages.all()], project.pages.set_aside()) == (["f1"], [])
        assert state() == before


def test_a_removed_page_takes_its_works_along_and_undo_brings_them_back(choirbook):
    work = choirbook.works.describe(choirbook.works.all()[0], "Hosanna")
    choirbook.pages.remove([1])
    assert choirbook.works.all() == []
    choirbook.undo()
    assert choirbook.works.all() == [work]

"""A file that is added again takes its old self's place, and the user's work stays."""

import hashlib
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from scoreseek.engine.project import Project
from scoreseek.melody.files import read_text
from scoreseek.melody.model import Choices, Key, Metre
from tests.engine.melodies.listing import id_of, listing, pitches, random_tune, write_book, write_labels
from tests.fixtures import VERSIONS
from tests.melody.tunes import SONGS, STRANGER, write_abc, write_songs

CHOSEN = Choices(key=Key(9, minor=True), metre=Metre(2, 4))


def personalise(melodies, name):
    id = id_of(melodies, name)
    melodies.move([id], "My song")
    melodies.rename(id, "My name")
    melodies.set_choices(id, CHOSEN)
    return id


def is_personal(melodies, id):
    variation = melodies.variation(id)
    return (variation.song, variation.name, melodies.choices(id)) == ("My song", "My name", CHOSEN)


def save_with_other_line_endings(folder):
    for path in folder.rglob("*.abc"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    return folder


@pytest.mark.parametrize("same_program", [True, False])
def test_two_adds_at_once_add_each_melody_once(project, tmp_path, same_program):
    folder = write_songs(tmp_path / "songs")
    with Project(project.path) as other:

        def overtake(done, total, activity):
            if done == 5:
                (project if same_program else other).melodies.add([folder])

        added = project.melodies.add([folder, folder], progress=overtake)
    assert (len(project.melodies), added.ids, added.already_there) == (9, (), 9)


@pytest.mark.parametrize("where", ["in place", "moved", "copied"])
def test_other_line_endings_add_nothing(melodies, tmp_path, where):
    id, folder = personalise(melodies, "joy1"), tmp_path / "songs"
    before = listing(melodies)
    if where != "in place":
        folder = (shutil.move if where == "moved" else shutil.copytree)(folder, tmp_path / "new")
    melodies.add([save_with_other_line_endings(folder)])
    assert listing(melodies) == before and is_personal(melodies, id)
    assert melodies.variation(id).source == str(
        tmp_path / ("new" if where == "moved" else "songs") / "Joy/joy1.abc"
    )


def test_a_folder_and_its_resaved_copy_dropped_together_are_added_once(project, tmp_path):
    project.melodies.add(
        [write_songs(tmp_path / "a"), save_with_other_line_endings(write_songs(tmp_path / "b"))]
    )
    assert len(project.melodies) == 9


@pytest.mark.parametrize("moved", [False, True])
def test_an_edited_file_replaces_its_melody_and_that_can_be_undone(project, melodies, tmp_path, moved):
    id, folder = personalise(melodies, "joy1"), tmp_path / "songs"
    folder = folder.rename(tmp_path / "new") if moved else folder
    write_abc(folder / "Joy/joy1.abc", "G" + SONGS["Joy"][0][1:], "Another title")
    added = melodies.add([folder])
    assert (len(melodies), pitches(melodies, id)[0], is_personal(melodies, id)) == (9, 67, True)
    assert (added.ids, added.updated) == ((), (id,))
    assert melodies.collection().entries[id].features.forest[0] == "10(10 7)"  # in A minor and 2/4
    project.undo()
    assert (pitches(melodies, id)[0], melodies.collection().entries[id].features.forest[0]) == (64, "7(7 7)")


def test_a_tune_inserted_in_a_tunebook_leaves_the_others_in_place(project, tmp_path):
    melodies, tunes = (
        project.melodies,
        [(title, random_tune(title)) for title in ("Ash", "Elm", "Oak", "Yew")],
    )
    book = write_book(tmp_path / "book.abc", tunes)
    melodies.add([book])
    id = personalise(melodies, "Elm")
    before = pitches(melodies, id)
    retitled, edited = ("Oak tree", tunes[2][1]), ("Yew", tunes[3][1] + " C:4")
    added = melodies.add([write_book(book, [("Fir", random_tune("Fir")), tunes[1], edited, retitled])])
    assert listing(melodies) == {
        **{title: [title] for title in ("Ash", "Fir", "Oak tree", "Yew")},
        "My song": ["My name"],
    }
    assert is_personal(melodies, id) and pitches(melodies, id) == before
    assert ["Ash" in notice.cause for notice in added.notices] == [True]
    assert (melodies.add([book]).notices, len(melodies)) == ((), 5)


def test_work_follows_a_renamed_file_and_not_its_name(melodies, tmp_path):
    id, old = personalise(melodies, "joy1"), tmp_path / "songs/Joy/joy1.abc"
    before = pitches(melodies, id)
    old.rename(old.with_name("joy4.abc"))
    write_abc(old, SONGS["Joy"][0] + " C:4")
    melodies.add([tmp_path / "songs"])
    assert listing(melodies)["Joy"] == ["joy2", "joy3", "joy1"]
    assert is_personal(melodies, id) and pitches(melodies, id) == before


def test_other_music_under_an_old_name_replaces_nothing(melodies, tmp_path):
    id = personalise(melodies, "joy1")
    before = pitches(melodies, id)
    added = melodies.add([write_abc(tmp_path / "songs/Joy/joy1.abc", STRANGER, "Stranger")])
    assert (len(melodies), pitches(melodies, id), len(added.notices)) == (10, before, 1)


def test_a_variation_with_the_name_of_a_lost_file_replaces_nothing(project, tmp_path):
    first, second = (
        write_abc(tmp_path / name / "take.abc", text) for name, text in zip("ab", SONGS["Joy"], strict=False)
    )
    project.melodies.add([first], song="Joy")
    first.unlink()
    project.melodies.add([second], song="Joy")
    assert len(project.melodies) == 2


def test_choices_follow_their_part_and_a_transposition(project, tmp_path):
    path, melodies = tmp_path / "duet.abc", project.melodies

    def add(*voices):
        parts = "".join(f'V:{name} name="{name}"\n{notes}|\n' for name, notes in voices)
        path.write_text(f"X:1\nT:Duet\nM:4/4\nL:1/4\nK:C\n{parts}")
        return melodies.add([path])

    add(("Soprano", "cdec"), ("Bass", "CG,G,C"))
    melodies.set_choices(1, Choices(part=1, key=Key(0)))
    add(("Soprano", "de^fd"), ("Alto", "AAAA"), ("Bass", "DA,A,D"))
    assert (len(melodies), melodies.choices(1)) == (1, Choices(part=2, key=Key(2)))
    assert "dropped" in add(("Soprano", "de^fd")).notices[0].cause
    assert melodies.choices(1) == Choices()


@pytest.mark.parametrize("seed", range(4))
def test_names_stay_on_their_music_through_random_changes(project, tmp_path, seed):
    """Each tune is known by its opening. Between two adds, the folder changes in one way."""
    choose, folder, melodies = random.Random(seed).choice, tmp_path / "songs", project.melodies
    for number in range(6):
        write_abc(folder / "ABC"[number % 3] / f"{number}.abc", random_tune(number), f"Tune {number}")
    openings = {f"mine {id}": pitches(melodies, id)[:14] for id in melodies.add([folder]).ids}
    for id in range(1, 7):
        melodies.rename(id, f"mine {id}")
    for step in range(25):
        path, other = (choose(sorted(folder.rglob("*.abc"))) for _ in range(2))
        match choose(["edit", "save", "rename", "move", "swap", "move all", "copy all", "undo"]):
            case "edit":
                path.write_bytes(path.read_bytes().rstrip() + choose([b" c4 |\n", b" E4 |\n"]))
            case "save":
                path.write_bytes(path.read_bytes() + b"\r\n")
            case "rename":
                path.rename(path.with_stem(f"step {step}"))
            case "move":
                path.rename(other.parent / path.name)
            case "swap":
                first, second = path.read_bytes(), other.read_bytes()
                path.write_bytes(second)
                other.write_bytes(first)
            case "move all":
                folder = folder.rename(tmp_path / f"step {step}")
            case "copy all":
                melodies.add([shutil.copytree(folder, tmp_path / f"step {step}")])
            case "undo":
                project.undo()
                project.redo()
        melodies.add([folder])
        assert {v.name: pitches(melodies, v.id)[:14] for v in melodies.variations()} == openings
        assert all(v.source.startswith(str(folder / v.song)) for v in melodies.variations())


def test_the_same_labels_leave_the_users_moves_and_new_ones_apply(melodies, tmp_path):
    def add(text):
        melodies.add([tmp_path / "songs"], write_labels(tmp_path, text))
        return melodies.variation(id).song, melodies.variation(id).fold

    id = id_of(melodies, "joy1")
    assert add("file,song,fold\njoy1,Ode,2\n") == ("Ode", 2)
    melodies.move([id], "Mine")
    assert add("file,song,fold\njoy1,Ode,2\n") == ("Mine", 2)


def test_labels_without_a_fold_column_keep_the_folds(melodies, tmp_path):
    for text in ("file,song,fold\njoy1,Ode,2\n", "file,song\njoy1,Hymn\n"):
        melodies.add([tmp_path / "songs"], write_labels(tmp_path, text))
    variation = melodies.variation(id_of(melodies, "joy1"))
    assert (variation.song, variation.fold) == ("Hymn", 2)


@pytest.mark.parametrize("where", ["in place", "moved", "copied"])
def test_what_an_older_reader_made_of_a_file_is_replaced(tmp_path, where):
    path = write_abc(tmp_path / "old/tune.abc", SONGS["Joy"][0], "Müllerin")
    digest = hashlib.sha256(b"tune.abc" + path.read_bytes()).hexdigest()
    misread = read_text("T:M?llerin\nK:C\nC8|g8|").to_bytes()
    shutil.copy(VERSIONS[0] / "project.scoreseek", tmp_path)
    with closing(sqlite3.connect(tmp_path / "project.scoreseek")) as sql, sql:
        values = "song = 'M?llerin', name = 'tune', source = ?, digest = ?, piece = ?"
        sql.execute(f"UPDATE melodies SET {values} WHERE id = 2", [str(path), digest, misread])
    if where != "in place":
        path = (shutil.move if where == "moved" else shutil.copytree)(
            path.parent, tmp_path / "new"
        ) / path.name
    with Project(tmp_path / "project.scoreseek") as project:
        project.melodies.add([path])
        assert (len(project.melodies), project.melodies.variation(2).song) == (3, "Müllerin")
        assert pitches(project.melodies, 2)[:3] == [64, 64, 65]

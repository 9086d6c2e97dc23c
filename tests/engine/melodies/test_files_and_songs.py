"""Different tunes never become one song by accident, nor one song two."""

import os
import shutil
import sys
import unicodedata
from pathlib import Path

import pytest

from scoreseek.errors import InputError
from tests.engine.melodies.listing import id_of, listing, random_tune, write_book, write_labels
from tests.melody.tunes import SONGS, STRANGER, tune, write_abc, write_songs

JOY, TWINKLE = SONGS["Joy"], SONGS["Twinkle"]


def add_titled(project, folder, titled):
    paths = [write_abc(folder / f"{n}.abc", text, title) for n, (title, text) in enumerate(titled)]
    return project.melodies.add(paths)


@pytest.mark.parametrize(
    ("title", "count"), [("Kyrie", 2), ("Kyrie", 40), ("Minuet II", 2), ("Ave Maria", 6)]
)
def test_different_tunes_with_one_title_are_different_songs(project, tmp_path, title, count):
    added = add_titled(project, tmp_path, [(title, random_tune(seed)) for seed in range(count)])
    assert listing(project.melodies) == {f"{title} ({n})": [str(n)] for n in range(count)}
    assert [notice.source for notice in added.notices] == [title]


@pytest.mark.parametrize(
    ("pattern", "songs"),
    [
        ("cycle/*", ["Der Lindenbaum", "Gute Nacht"]),
        ("nested", ["Grace", "Twinkle"]),
        ("windows-1251/*", ["Катюша", "Рябина"]),
        ("charset.abc", ["Möllerin", "Müllerin"]),
    ],
)
def test_the_small_cases(project, pattern, songs):
    project.melodies.add(list((Path(__file__).parents[2] / "cases/songs").glob(pattern)))
    assert list(listing(project.melodies)) == songs


def test_a_later_tune_with_a_common_title_gets_its_own_song(project, tmp_path):
    for name, text in zip("abc", [JOY[0], TWINKLE[0], JOY[2]], strict=True):
        project.melodies.add([write_abc(tmp_path / f"{name}.abc", text, "Gloria")])
    assert listing(project.melodies) == {"Gloria": ["a", "c"], "Gloria (b)": ["b"]}


def test_untitled_tunes_are_not_joined_by_their_file_names(project, tmp_path):
    project.melodies.add([write_abc(tmp_path / name / "1.abc", SONGS[name][0], "") for name in SONGS])
    assert list(listing(project.melodies)) == [f"1 ({name})" for name in sorted(SONGS)]


def test_a_few_unlike_tunes_keep_their_title_and_are_mentioned(project, tmp_path):
    added = add_titled(project, tmp_path, [("Ave Maria", JOY[0]), ("Ave Maria", STRANGER)])
    assert (list(listing(project.melodies)), len(added.notices)) == (["Ave Maria"], 1)


def test_one_song_however_its_name_is_spelled(project, tmp_path):
    composed, decomposed = (unicodedata.normalize(form, "Müllerin") for form in ("NFC", "NFD"))
    write_abc(tmp_path / "songs" / decomposed / "a.abc", JOY[0])
    write_abc(tmp_path / "songs/b.abc", JOY[1], composed.upper())
    write_abc(tmp_path / "songs/c.abc", JOY[2], decomposed)
    write_abc(tmp_path / "songs/d.abc", JOY[2] + " C:4")
    project.melodies.add([tmp_path / "songs"], write_labels(tmp_path, f"file,song\nd,{composed}\n"))
    assert list(listing(project.melodies)) == [composed]


@pytest.mark.parametrize(
    "layout",
    ["{song}/abc/{n}", "{song}/takes/{n}", "abc/{song}/{n}", "singer {n}/{song}/take", "old/{song}/{n}"],
)
def test_nested_folders_give_the_songs(project, tmp_path, layout):
    for song, texts in SONGS.items():
        for n, text in enumerate(texts):
            write_abc(tmp_path / "songs" / f"{layout.format(song=song, n=n)}.abc", text)
    project.melodies.add([tmp_path / "songs"])
    assert {song: len(names) for song, names in listing(project.melodies).items()} == dict.fromkeys(SONGS, 3)


def test_folders_of_one_name_that_hold_different_tunes_are_different_songs(project, tmp_path):
    write_abc(tmp_path / "all/Bach/Gigue/a.abc", TWINKLE[0])
    for folder, seed in (("Bach/Minuet", 1), ("Haydn/Minuet", 2)):
        for name, ending in (("a", ""), ("b", " C:4")):
            write_abc(tmp_path / "all" / folder / f"{name}.abc", random_tune(seed) + ending)
    project.melodies.add([tmp_path / "all"])
    assert list(listing(project.melodies)) == ["Bach/Minuet", "Gigue", "Haydn/Minuet"]


def test_a_tunebook_in_a_sub_folder_is_not_one_song(project, tmp_path):
    titles = ["Ash", "Elm", "Oak", "Yew"]
    write_book(tmp_path / "all/Irish/book.abc", [(title, random_tune(title)) for title in titles])
    write_book(tmp_path / "all/Joy/book.abc", list(zip(titles, [*JOY, JOY[0] + " C:4"], strict=True)))
    project.melodies.add([tmp_path / "all"])
    assert listing(project.melodies) == {"Joy": titles, **{title: [title] for title in titles}}


@pytest.mark.parametrize("added", ["songs", "other"])
def test_one_file_under_two_songs_is_in_both(melodies, tmp_path, added):
    (tmp_path / added / "Ode").mkdir(parents=True)
    shutil.copy(tmp_path / "songs/Joy/joy1.abc", tmp_path / added / "Ode")
    result = melodies.add([tmp_path / added])
    assert (listing(melodies)["Ode"], len(listing(melodies)["Joy"])) == (["joy1"], 3)
    assert "another song" in result.notices[0].cause
    assert melodies.add([tmp_path / added]).ids == ()


def test_a_file_moved_to_another_songs_folder_follows_unless_the_user_chose_its_song(melodies, tmp_path):
    melodies.move([id_of(melodies, "joy2")], "Mine")
    melodies.rename_song("Joy", "Ode")
    for name in ("joy1.abc", "joy2.abc"):
        shutil.move(tmp_path / "songs/Joy" / name, tmp_path / "songs/Twinkle")
    added = melodies.add([tmp_path / "songs"])
    assert [melodies.variation(id_of(melodies, f"joy{n}")).song for n in (1, 2, 3)] == [
        "Twinkle",
        "Mine",
        "Ode",
    ]
    assert ["joy2" in notice.source for notice in added.notices] == [True]


def test_a_new_file_joins_a_song_that_was_renamed(melodies, tmp_path):
    melodies.rename_song("Joy", "Ode")
    melodies.merge(["Ode", "Twinkle"], "Both")
    write_abc(tmp_path / "songs/Joy/joy4.abc", JOY[0] + " C:4")
    melodies.add([tmp_path / "songs"])
    assert list(listing(melodies)) == ["Both", "Jacques"]


def test_adding_the_folder_above_moves_nothing(project, tmp_path):
    folder = write_abc(tmp_path / "all/loose/a.abc", JOY[0], "Joy").parent
    for path in (folder, folder.parent):
        project.melodies.add([path])
    assert listing(project.melodies) == {"Joy": ["a"]}


def test_files_that_the_labels_miss_or_name_twice_are_mentioned(project, tmp_path):
    labels = write_labels(tmp_path, "file,song\njoy1,Ode\njoy2,Ode\njoy2.abc,Hymn\n")
    added = project.melodies.add([write_songs(tmp_path / "songs") / "Joy"], labels)
    assert [(notice.source[-8:], notice.cause) for notice in added.notices] == [
        ("joy2.abc", "of its two labels, “Hymn” was taken"),
        ("joy3.abc", "the labels do not name it"),
    ]


def test_whatever_looks_like_music_is_read_or_named(project, tmp_path):
    folder = write_abc(tmp_path / "songs/a.ABC", JOY[0]).parent
    for name in ("b.abc.txt", "c"):
        write_abc(folder / name, JOY[1])
    for name in ("d.mscz", "f.zip", "notes.txt", "cover.jpg"):
        (folder / name).write_text("something")
    added = project.melodies.add([folder])
    assert [failure.source for failure in added.failures] == [
        str(folder / name) for name in ("b.abc.txt", "c", "d.mscz", "f.zip")
    ]
    assert len(added.ids) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and any bytes in names")
def test_linked_folders_and_odd_names_are_read(project, tmp_path):
    folder = write_abc(tmp_path / "songs" / os.fsdecode(b"M\xfcller/\xe4.abc"), TWINKLE[0]).parents[1]
    (folder / "Joy").symlink_to(write_abc(tmp_path / "elsewhere/a.abc", JOY[0]).parent)
    (folder / "loop").symlink_to(folder)
    assert [len(project.melodies.add([folder]).ids) for _ in range(2)] == [2, 0]


def test_a_melody_need_not_belong_to_a_song(project, tmp_path):
    melodies, query = project.melodies, tune(JOY[0])
    melodies.add([write_songs(tmp_path / "songs")], no_songs=True)
    assert (len(melodies), melodies.songs(), melodies.more_like_this(query)[0].song) == (9, [], None)
    with pytest.raises(InputError, match="no melody belongs to a song"):
        melodies.identify(query)

    melodies.move([1, 2, 3], "Jacques")
    melodies.move([5, 6], "Joy")
    melodies.move([3], None)
    assert [candidate.song for candidate in melodies.identify(4).candidates] == ["Joy", "Jacques"]
    evaluation = melodies.evaluate(folds="loo")
    assert (sorted(outcome.id for outcome in evaluation.outcomes), evaluation.success) == ([1, 2, 5, 6], 1)
    assert melodies.suspects() == []

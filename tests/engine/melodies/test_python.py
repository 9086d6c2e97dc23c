"""Melodies go in and come out in every form that a script or a notebook has them in."""

import doctest
from xml.etree import ElementTree

import numpy as np
import pytest
from music21 import converter

from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import read_pieces
from scoreseek.melody.model import Choices, Metre
from tests.engine.melodies.listing import id_of, listing, pitches, write_book
from tests.melody.tunes import SONGS, STRANGER, tune, write_abc

FORMS = {
    "path": lambda path: path,
    "path as text": str,
    "abc": lambda path: "L:1/4\nEEFG|GFED|CCDE|E>DD2|",
    "abc without bars": lambda path: "EEFG GFED CCDE E>DD2",
    "plaine and easie": lambda path: "@4/4 '4EEFG/GFED/CCDE/4.E8D2D",
    "stream": lambda path: converter.parse("tinyNotation: 4/4 e4 e f g g f e d c c d e e4. d8 d2"),
    "work": lambda path: read_pieces(path)[0],
    "melody": lambda path: tune("E E F G G F E D C C D E E:3/2 D:1/2 D:2"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_melody_is_taken_in_any_form(melodies, tmp_path, form):
    query = FORMS[form](write_abc(tmp_path / "query.abc", "E E F G G F E D C C D E E:3/2 D:1/2 D:2"))
    assert melodies.identify(query).candidates[0].song == "Joy"
    assert melodies.more_like_this(query)[0].song == "Joy"
    assert [pitch.midi for pitch in melodies.stream(query).pitches][:4] == [64, 64, 65, 67]
    if form != "abc without bars":  # which `add` takes for the name of a missing folder
        (id,) = melodies.add(query, song="Mine").ids
        assert (melodies.variation(id).song, melodies.melody(np.int64(id)).notes) == (
            "Mine",
            melodies.melody(query).notes,
        )
        assert melodies.add([query], song="Mine").ids == ()


def test_what_is_no_single_melody_is_refused(melodies, tmp_path):
    book = write_book(tmp_path / "book.abc", [("One", STRANGER), ("Two", SONGS["Joy"][0])])
    for query, cause in [
        ("absent.mid", "cannot be opened"),
        ("face.txt", "face.txt"),
        (book, "2 melodies"),
        (1.5, "float"),
    ]:
        with pytest.raises(InputError, match=cause):
            melodies.identify(query)
    for name in ("cabbage", "$HOME/tunes"):
        assert melodies.add([name]).failures[0].cause == "there is no such file or folder"


def test_untitled_melodies_are_in_no_song(project):
    project.melodies.add(["CDEF|G4|", "GFED|C4|", "T:Call\nK:C\nGc|G2|"])
    assert (len(project.melodies), listing(project.melodies)) == (3, {"Call": ["Call"]})


def test_a_stream_follows_the_users_choices(melodies):
    melodies.set_choices(1, Choices(metre=Metre(2, 4)))
    streams = melodies.stream(1), melodies.stream(1, all_parts=True)
    assert [stream["TimeSignature"].first().ratioString for stream in streams] == ["2/4", "4/4"]


@pytest.mark.parametrize("format", ["musicxml", "midi"])
def test_an_export_gives_the_same_songs_back(project, melodies, tmp_path, format):
    melodies.delete([2, 3, 6, 8, 9])
    melodies.rename_song("Twinkle", "../A/B")
    melodies.rename(id_of(melodies, "joy2"), "JOY1")
    before = sorted(pitches(melodies, id) for id in (1, 4, 5, 7))
    paths = melodies.export(format, tmp_path / "out")
    assert [path.relative_to(tmp_path / "out").with_suffix("").as_posix() for path in paths] == [
        *("Jacques/jacques1", "Joy/joy1", "Joy/JOY1 (2)", ".._A_B/twinkle1"),
    ]
    assert not any(tmp_path.name.encode() in path.read_bytes() for path in paths)
    assert sorted(pitches(melodies, path) for path in paths) == before

    paths[0].write_text("edited")
    assert all(isinstance(result, Failure) for result in melodies.export(format, tmp_path / "out"))
    assert paths[0].read_text() == "edited"


def test_results_display_in_a_notebook(melodies):
    def texts(markup, tag):
        return [element.text for element in ElementTree.fromstring(markup).iterfind(f".//{{*}}{tag}")]

    melodies.rename_song("Joy", "<b>Joy")
    assert texts(melodies.identify(4)._repr_html_(), "td")[:2] == ["1", "<b>Joy"]
    assert texts(melodies.identify(tune(STRANGER))._repr_html_(), "td")[1] == "None of these"
    assert texts(melodies.evaluate()._repr_html_(), "td") == ["100.0%", "0", "0", "9"]
    trees = melodies.trees(tune("C:2 E G F:4"))
    assert sorted(texts(trees[0]._repr_svg_(), "text")) == ["0", "0", "4", "4", "7"]
    assert texts(trees._repr_html_(), "figcaption") == ["bar 1", "bar 2"]


def test_the_docstrings_examples_run():
    from scoreseek.engine.melodies import melodies, scores, subjects

    results = [doctest.testmod(module) for module in (melodies, scores, subjects)]
    assert all(result.attempted and not result.failed for result in results)

"""A staff is one piece of music, whether it is played, shown, searched, exported or made a voice."""

from collections import Counter
from itertools import accumulate, pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from scoreseek.engine import bridge
from scoreseek.engine.pages import exports
from scoreseek.engine.project import Project
from scoreseek.engine.works import PageVoice, PageWork
from scoreseek.errors import InputError
from scoreseek.manuscript.search.concordances import likeliest_notes
from scoreseek.melody.engraving.mei import Document
from scoreseek.melody.engraving.systems import Score
from scoreseek.melody.engraving.values import write_bar
from scoreseek.melody.files import read_pieces
from scoreseek.queries.query import melodic_term
from tests.engine.pages.test_exports import BLANK, write
from tests.manuscript.search.lattices import reading_of
from tests.notation.shorthand import tokens

NOTES = [
    *"LBBSSSMMMmf",
    "B~",
    "S~",
    "S.",
    "M.",
    "B.",
    "void",
    "ligature.start",
    "ligature.end",
    "note.square",
]
OTHERS = ["Br", "Sr", "Mr", "flat", "sharp", "fermata", "segno"]
SIGNS = ["C1", "C4", "F4", "G2", "O", "C", "C/", "O.", "CZ", "Cr", "3", "2", "|"]
placed = st.builds("{}@{}".format, st.sampled_from(NOTES * 2 + OTHERS), st.integers(0, 8))
staff = st.builds(
    lambda opening, note, words: " ".join([opening, note, *words]),
    st.sampled_from(["", "C3", "G2 flat@4", "F4 O", "C1 flat@6 C/"]),
    st.sampled_from(["B@2", "S@5", "M@7"]),
    st.lists(st.one_of(placed, placed, placed, st.sampled_from(SIGNS)), min_size=2, max_size=12),
)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """A project with a book of two pages, of two staves each, and those staves' ids."""
    folder = tmp_path_factory.mktemp("book")
    for number in 1, 2:
        Image.fromarray(BLANK - number).save(folder / f"f{number}.png")
    with Project(folder / "book.scoreseek", create=True) as project:
        pages = project.pages.add([folder]).new
        for page in pages:
            write(project, page, "dot-S1", "dot-S1")
        yield project, [staff.id for page in pages for staff in project.pages.staves(page)]


def rewrite(book, texts):
    project, ids = book
    for id, text in zip(ids, texts, strict=True):
        project.staves.correct(id, reading_of(" ".join(tokens(text))))
    # Left to itself, the project might take a staff that stops short for the end of a voice.
    spans = tuple(bridge.Span(id) for id in ids)
    voices = [spans] if texts[1].endswith("custos") else [spans[:2], spans[2:]]
    for work in project.works.listed():
        project.works.release(work)
    project.works.describe(PageWork(tuple(map(PageVoice, voices))), "Kyrie")
    return project, spans


def music(notes):
    return [(note.onset - notes[0].onset, note.duration, note.spelling) for note in notes]


def engraved(melody):
    """Each note's letter and length, as the signs on the screen add up."""
    lengths = Counter()
    for bar in range(len(melody.bars)):
        for group in write_bar(melody, bar):
            for sign in group.signs:
                lengths[sign.note] += sign.value.length * group.in_time_of / group.count
    Score(melody).engrave(range(len(melody.bars)), 200)
    document = Document(melody, [range(len(melody.bars))], bass=False)
    heads = ElementTree.fromstring(document.text).iterfind(".//{*}note")
    names = {document.signs[next(iter(head.attrib.values()))][1].note: head.get("pname") for head in heads}
    return [(names[index].upper(), lengths[index]) for index in range(len(melody.notes))]


@settings(max_examples=25)
@given(st.lists(staff, min_size=4, max_size=4), st.booleans())
@example(["C3 O B B S S B", "B S B", "S B", "S S B"], True)
@example(["C3 flat@3 C S 3 S@3", "S S B", "S@3 S S", "C B"], True)
def test_what_is_played_searched_and_exported_is_the_same_music(book, texts, turns_over):
    texts = [texts[0], texts[1] + " custos" * turns_over, *texts[2:]]
    project, spans = rewrite(book, texts)
    played = [bridge.passage(project.pages, span).melody() for span in spans]

    for melody in played:
        assert engraved(melody) == [(note.spelling.letter, note.duration) for note in melody.notes]

    files = exports.readings_mei(project.pages, project.path.parent / "mei", overwrite=True).files
    for file, own in zip(files, (slice(0, 2), slice(2, 4)), strict=True):
        (exported,) = read_pieces(file)[0].voices
        voice = bridge.voice(project.pages, spans[own])
        assert music(exported.notes) == music(voice.notes)
        count = len(played[own][0].notes)
        assert [music(voice.notes[:count]), music(voice.notes[count:])] == [
            music(m.notes) for m in played[own]
        ]

    degrees = [[note.spelling.degree for note in melody.notes] for melody in played]
    assert likeliest_notes(project.search.index())[1].tolist() == [
        *degrees[0],
        *degrees[1],
        *degrees[2],
        *degrees[3],
    ]
    has_clef = list(accumulate((any(t.startswith("clef") for t in tokens(text)[:1]) for text in texts), max))
    for row, (own, following) in enumerate(pairwise([*degrees, []])):
        sought = own + following[:2] * (row != 1 or turns_over)
        forms = ["intervals"] * (len(sought) > 1) + ["pitches"] * (has_clef[row] and (row < 2 or turns_over))
        for form in forms:
            assert spans[row].staff in [
                hit.staff for hit in project.search(melodic_term(form, sought)).hits(0.99)
            ]


def test_under_o_the_second_semibreve_is_altered_everywhere(book):
    project, spans = rewrite(book, ["C3 O B B S S B", "B B", "M M", "M M"])
    passage = bridge.passage(project.pages, spans[0])
    file = exports.readings_mei(project.pages, project.path.parent / "mei", overwrite=True).files[0]
    stream = bridge.stream(project.pages, "Tenor", {"Tenor": spans[:1]}).stripTies()
    for holder in passage.melody(), passage.likeliest_melodies()[0][1], read_pieces(file)[0].voices[0]:
        assert [note.duration for note in holder.notes[:5]] == [12, 12, 4, 8, 12]
    assert [note.quarterLength for note in stream.flatten().notes] == [12, 12, 4, 8, 12]


@pytest.mark.parametrize(("ending", "expected"), [("custos", ("B♭2", 12, 1)), ("|", ("A3", 8, 0))])
def test_a_melody_goes_over_the_turn_only_after_a_custos(book, ending, expected):
    project, spans = rewrite(book, ["F4 O B B", f"F4 flat@2 B@8 B@8 {ending}", "B@2 B@2", "B@2 B@2"])
    note = bridge.passage(project.pages, spans[2]).melody().notes[0]
    assert (str(note.spelling), note.duration, len(project.search("intervals(1 -7)").hits())) == expected


@pytest.mark.parametrize("named", [True, False])
def test_a_new_voice_without_a_clef_never_takes_its_neighbours(book, named):
    project, spans = rewrite(book, ["F4 O B@2 B@3 | |", "S@2 S@4 S@1 B@7 | |", "G2 M M", "M M"])
    for work in project.works.listed():
        project.works.release(work)
    if named:
        project.works.describe(PageWork(tuple(PageVoice((span,)) for span in spans)), "Kyrie")
    notes = bridge.passage(project.pages, spans[1]).melody().notes
    assert [(str(note.spelling), note.duration) for note in notes] == [
        ("A3", 4),
        ("C4", 4),
        ("G3", 4),
        ("F4", 8),
    ]
    assert likeliest_notes(project.search.index())[1].tolist()[2:6] == [it.spelling.degree for it in notes]
    file = exports.readings_mei(project.pages, project.path.parent / "mei", overwrite=True).files[0]
    assert music(read_pieces(file)[0].voices[0].notes[2:]) == music(notes)


def test_a_voice_may_begin_and_end_inside_staves_that_are_not_neighbours(book):
    texts = ["G2 C M@0 | C1 flat@6 O B@6", "F4 C M M", "C4 flat@5 B@0 S@5 B@6 | C M", "M M"]
    project, spans = rewrite(book, texts)
    tenor = [bridge.Span(spans[0].staff, left=40), bridge.Span(spans[2].staff, 30, 60)]
    work = bridge.work(
        project.pages, "Kyrie", {"Cantus": [bridge.Span(spans[0].staff, right=40)], "Tenor": tenor}
    )
    assert work.voice_names == ("Cantus", "Tenor")
    assert [[(n.onset, n.duration, str(n.spelling)) for n in voice.notes] for voice in work.voices] == [
        [(0, 2, "E4")],
        [(0, 8, "B♭4"), (8, 4, "B♭3"), (12, 12, "C4")],
    ]
    with pytest.raises(InputError, match="no note was read in the voice “Altus”"):
        bridge.work(project.pages, "Kyrie", {"Altus": [bridge.Span(spans[0].staff, right=10)]})

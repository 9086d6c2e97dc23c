"""The demo: its first launch, and then docs/lesson.md, instruction by instruction."""

import re

import pytest

from scoreseek.engine.starting import DEMO_NOTICE, demo_path
from scoreseek.gui.lessons.bars import FOCUS
from tests.gui.manuscripts.hands import hits
from tests.gui.melodies.user import count
from tests.singer import sing, write

SONG = "Frère Jacques"


@pytest.fixture(autouse=True)
def shared_home(private_home, tmp_path_factory, monkeypatch):
    """The demo takes long to fill, so the lesson uses the one that the first launch has made, if any."""
    monkeypatch.setenv("SCORESEEK_HOME", str(tmp_path_factory.getbasetemp() / "demo"))


def test_the_demo_opens_with_a_search_and_leads_both_ways(launch, settle):
    window = launch(view="manuscripts.browse")
    melodies, manuscripts = window.melodies, window.manuscripts
    assert window.project.path == demo_path()
    assert "simulated" in DEMO_NOTICE
    songs = {song.name: song.variations for song in window.project.melodies.songs()}
    assert sum(len(variations) == 20 for variations in songs.values()) == 20
    assert {hit.partition(",")[0] for hit in hits(manuscripts.browse)} == {"simulated-1r", "simulated-3r"}
    assert not window.undo_action.isEnabled()

    window.go("melodies.identify", lambda view: view.show_variation(songs["Ode to Joy"][0].id))
    settle(window)
    melodies.identify.pane.search.trigger()
    settle(window)
    assert manuscripts.concordances.isVisible()
    found = [it.candidate.links[0].written for it in manuscripts.concordances.found if it.is_same_piece]
    pages = {window.project.pages.page(written.staves[0].page).name for written in found}
    assert pages == {"simulated-1r", "simulated-2v"}

    manuscripts.concordances.opens[0].trigger()
    settle(window)
    manuscripts.browse.staff.identify.trigger()
    settle(window)
    assert melodies.identify.isVisible()
    assert melodies.identify.candidates.ranking.candidates[0].song == "Ode to Joy"


def test_a_sung_query_is_named_and_found_in_the_manuscripts(launch, settle, tmp_path):
    window = launch(view="melodies.identify")
    identify, pages = window.melodies.identify, window.project.pages
    identify.show_file(
        write(tmp_path / "simulated.wav", sing("EEFG|GFED|CCDE|E>DD2|EEFG|GFED|", quarter=0.35))
    )
    settle(window)
    assert identify.candidates.verdict.text() == "Ode to Joy"
    identify.pane.search.trigger()
    settle(window)
    found = [it.candidate.links[0].written for it in window.manuscripts.concordances.found[:2]]
    assert {pages.page(written.staves[0].page).name for written in found} == {"simulated-1r", "simulated-2v"}


def own_share(text):
    at = next(at for at, words in enumerate(text) if words.startswith("✓"))
    return float(text[at + 2].strip(">%"))


def test_the_lesson_on_the_demo_goes_as_written(teach):
    teacher = teach(None)
    melodies, staves = teacher.room.melodies, teacher.room.staves
    teacher.press("F5")
    teacher.choose_melody(SONG)
    teacher.click("bar", 0)
    leaves = [step.sentence for step in teacher.room.steps if "This A gets" in step.sentence]
    assert ["It is a neighbour note" in it for it in leaves] == [True]
    teacher.click("bar", 1)
    assert teacher.go_to("Labels rise")[0].startswith("A harmonic tone beats a passing note.")
    assert teacher.go_to("The tree")[-1].endswith(": 0(0(0 2) 4(4 0))")

    teacher.press("Right")
    assert teacher.read()[0].endswith("this bar holds 3.")
    assert SONG in teacher.go_to("The bar's probability")[0]
    assert "− 0.7)" in teacher.room.steps[1].term
    assert SONG not in teacher.go_to("A rival song: back-off")[0]
    teacher.go_to("The bar's probability")

    teacher.press("Right")
    share = own_share(teacher.read())
    teacher.click("note", teacher.slide.targets[2].value)
    teacher.press("Down")
    assert own_share(teacher.read()) < share / 2
    assert count(teacher.slide, FOCUS) > 200
    assert f"“{SONG}” leads" in teacher.go_to("The whole melody")[0]
    teacher.trigger(melodies.restore)
    teacher.choose(melodies.k, "K = 2")
    assert "At K = 3" in teacher.read()
    teacher.go_to("Every K")

    teacher.press("Right")
    plain, aligned = (teacher.go_to(topic)[0] for topic in ("First with first", "The alignment"))
    assert int(re.search(r"\d+", plain)[0]) < int(re.search(r"\d+", aligned)[0])
    assert f"“{SONG}” leads" in teacher.go_to("The ranking")[0]

    teacher.press("Right")
    assert teacher.go_to("Lattice paths")[0].startswith("Other paths read this place differently")
    doubtful = teacher.go_to("One frame")
    teacher.click("column", 0)
    assert teacher.read() != doubtful
    teacher.trigger(staves.doubt)
    assert teacher.read() == doubtful
    teacher.go_to("The index")

    teacher.press("Right")
    assert "They differ in" in teacher.read()[0]
    assert len(list(teacher.walk())) > 3

    teacher.press("Right")
    assert [topic for topic, _ in teacher.walk() if topic.isupper()] == ["OR", "NOT", "AND"]
    found = []
    for keys in (["Up"], ["Down", "Down"]):
        teacher.press(*keys)
        found.append(int(re.search(r", (\d+) sta", teacher.read()[0])[1]))
    assert found[0] < found[1]

    assert [len(work.voices) for work in teacher.window.project.works.all() if work.voices[1:]] == [4]
    teacher.press("Right")
    assert teacher.go_to("A lost symbol")[0].endswith("missed this dot in Voice 1.")
    stacked, together = (teacher.go_to(topic)[0] for topic in ("Stacked", "Read together"))
    assert together.endswith("It has its notes again.")
    assert int(re.search(r"(\d+) of the 42", stacked)[1]) > 3 * int(re.search(r"leaves (\d+)", together)[1])
    teacher.press("Escape")
    assert not teacher.window.isFullScreen()

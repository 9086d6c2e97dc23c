"""docs/lesson.md, instruction by instruction."""

import re

from scoreseek.gui.lessons.bars import FOCUS
from tests.gui.melodies.user import count

SONG = "Frère Jacques"


def own_share(text):
    at = next(at for at, words in enumerate(text) if words.startswith("✓"))
    return float(text[at + 2].strip(">%"))


def test_the_lesson_on_the_demo_goes_as_written(teach):
    teacher = teach(None)
    melodies, staves = teacher.room.melodies, teacher.room.staves
    teacher.press("F5")
    teacher.choose(melodies.melody, f"{SONG} (simulated 01)")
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
    teacher.trigger(staves.example)
    assert [topic for topic, _ in teacher.walk() if topic.isupper()] == ["OR", "NOT", "AND"]

    teacher.press("Right")
    assert teacher.go_to("A lost symbol")[0].endswith("missed this dot in Voice 1.")
    stacked, together = (teacher.go_to(topic)[0] for topic in ("Stacked", "Read together"))
    assert together.endswith("It has its notes again.")
    assert int(re.search(r"(\d+) of the 42", stacked)[1]) > 3 * int(re.search(r"leaves (\d+)", together)[1])
    teacher.press("Escape")
    assert not teacher.window.isFullScreen()

import pytest

from scoreseek.engine.lessons.queries import example
from scoreseek.engine.lessons.staves import Glyph, Working, unshared
from scoreseek.engine.queries import unparse
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.lessons.bars import FOCUS
from scoreseek.gui.lessons.board import chance
from scoreseek.gui.manuscripts.pictures import MARK
from scoreseek.gui.query.names import token_name
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.metrics import edit_distance
from scoreseek.notation.tokens import GAP
from tests.gui.manuscripts.hands import type_query
from tests.gui.melodies.user import command, count, pixels


def staff_of(teacher):
    return teacher.window.manuscripts.workspace.staff


def score_of(teacher, query):
    hits = teacher.project.search(query, testing=True).hits(0)
    return next(hit.probability for hit in hits if hit.staff == staff_of(teacher).id)


def likeliest(lattice, column):
    posteriorgram = lattice.posteriorgram()
    values = posteriorgram.values[:, int(column // posteriorgram.frame_width)]
    return posteriorgram.tokens[values.argmax()], values.max()


@pytest.mark.parametrize("model", ["neural", "hmm"])
def test_frames_paths_posteriors_and_maximum_are_the_lattices_own(on_pages, model):
    on_pages.trigger(command(on_pages.window, "On the open staff"))
    on_pages.choose(on_pages.room.staves.staff, "Staff 2")
    on_pages.choose(on_pages.room.staves.model, on_pages.project.models.names()[model])
    staff = staff_of(on_pages)
    assert (staff.number, on_pages.project.models.key) == (2, "neural")
    lattice = on_pages.project.pages.lattice(staff, model)
    (best,), spots = lattice.paths(1), lattice.reading().spots
    column = on_pages.click("column", sum(best.columns[3]) / 2)
    token, probability = likeliest(lattice, column)
    assert token == best.tokens[3]

    pictures = [pixels(on_pages.slide)]
    for topic, text in on_pages.walk():
        pictures.append(pixels(on_pages.slide))
        match topic:
            case "Frames":
                assert f"into {lattice.frames[-1]} thin frames" in text[0]
            case "The best path":
                assert f"{len(best.tokens)} symbols" in text[0]
                assert text[0].endswith(f"{chance(best.probability)}.")
            case "Lattice paths":
                paths = lattice.paths(16)
                places = [1 if name == "best path" else int(name[5:]) for name in text[1:-1:2]]
                assert text[2:-1:2] == [chance(paths[place - 1].probability) for place in places]
            case "One frame":
                assert text[1:3] == [token_name(token), chance(probability)]
            case "The posteriorgram":
                assert (text[1], text[-2]) == (token_name(token), "no symbol")
                assert count(on_pages.slide, Ink.of(on_pages.slide.palette()).accent) > 300
            case "The maximum":
                (shown,) = (each for each in spots if f" {token_name(each)}?" in text[0])
                curve = lattice.posteriorgram().values[lattice.posteriorgram().tokens.index(shown)]
                assert text[1] == chance(spots[shown].probability) == chance(curve.max())
                assert count(on_pages.slide, FOCUS) > 500
            case "The index":
                assert f"{len(spots)} numbers" in text[0]
                assert {chance(spot.probability) for spot in spots.values()} >= set(text[1:-1]) != set()
    assert len({picture[100:-60].tobytes() for picture in pictures}) == len(on_pages.room.steps) >= 8


def test_the_two_recognisers_stand_side_by_side(on_pages):
    on_pages.trigger(command(on_pages.window, "On the open staff"))
    on_pages.press("6")
    staff = staff_of(on_pages)
    lattices = [on_pages.project.pages.lattice(staff, model) for model in ("hmm", "neural")]
    text = on_pages.read()
    assert text[1:4:2] == ["Hidden Markov models", "Neural network"]
    for facts, lattice in zip(text[2:5:2], lattices, strict=True):
        best = lattice.reading().best
        assert facts.startswith(f"{len(best)} symbols, {edit_distance(staff.truth, best)} error")
    assert lattices[0].reading().best != lattices[1].reading().best
    assert count(on_pages.slide, Ink.of(on_pages.slide.palette()).wash(0.35, FOCUS), 3) > 500

    column = on_pages.click("column", 200)
    for moved in (0, 8):
        text = on_pages.go_to("The chosen place")
        for name, lattice in zip(("Hidden Markov models", "Neural network"), lattices, strict=True):
            token, probability = likeliest(lattice, column + moved)
            assert text[text.index(name) + 1 :][:2] == [token_name(token), chance(probability)]
        on_pages.press("Down")
    on_pages.press("Right")
    assert on_pages.slide.step.topic.startswith("Difference 1 of")


def test_minimum_maximum_and_complement_make_the_searchs_own_score(on_pages):
    on_pages.press("7")
    on_pages.trigger(on_pages.room.staves.example)
    query = on_pages.read()[-1]
    first, _, second, _, _, third = (word.strip("()") for word in query.split())
    a, b, c = (score_of(on_pages, term) for term in (first, second, third))
    whole = score_of(on_pages, query)
    assert whole == min(max(a, b), 1 - c)
    assert any(0 < it < 1 for it in (a, b, c)), "the transcription is not what answers"

    *steps, _ = on_pages.walk()
    assert steps[0][1].count("?") == 6
    assert [text[-1].rpartition(" = ")[2] for _, text in steps[1:-1]] == list(
        map(chance, (a, b, max(a, b), c, 1 - c, whole))
    )
    assert dict(steps)["AND"][-1].startswith(f"AND is the minimum: min({chance(max(a, b))}, {chance(1 - c)})")
    assert steps[-1][1][2:-1:2] == list(map(chance, (whole, max(a, b), a, b, 1 - c, c)))
    assert steps[-1][1][0].endswith("it is a hit." if whole >= 0.5 else "it is no hit.")
    on_pages.press("Left")
    assert count(on_pages.slide, MARK) > 50
    on_pages.press("Right", "Right")
    on_pages.room.position.setValue(on_pages.room.position.maximum())  # of the last chapter
    assert not on_pages.room.next.isEnabled()


def test_the_lesson_opens_at_the_most_doubtful_place_until_a_staff_is_chosen(on_pages):
    pages, first = on_pages.project.pages, staff_of(on_pages)
    staves = [staff for page in pages.all() for staff in pages.staves(page.id) if staff.geometry.written]
    least = {staff.id: min(slot.confidence for slot in staff.recognised.slots) for staff in staves}
    on_pages.press("5")
    assert least[staff_of(on_pages).id] == min(least.values()) < max(least.values())
    on_pages.trigger(command(on_pages.window, "On the open staff"))
    on_pages.press("7", "5")
    assert staff_of(on_pages).id == first.id


def test_a_place_that_may_be_empty_is_doubtful_too():
    sure, faint = Slot(0, 8, (("dot-S2", 0.8), (GAP, 0.2)), "dot-S2"), ((GAP, 0.6), ("dot-S1", 0.4))
    assert Working("", None, Reading((sure, Slot(20, 30, faint, GAP)), {}), []).doubt() == 25


def test_a_symbol_that_is_read_twice_is_a_difference():
    once, twice = [Glyph("dot-S2", 0, 20)], [Glyph("dot-S2", 0, 10), Glyph("dot-S2", 10, 20)]
    assert unshared(twice, once) == unshared(once, twice) == twice[1:]


def test_the_example_is_one_whose_hits_the_threshold_changes():
    def reading(**chances):
        return Reading((), {f"note.minima-{at}": Spot(chance, 0, 8) for at, chance in chances.items()})

    sure = reading(L1=1, L2=1, L3=1, L4=0.999)
    others = [reading(L1=1, L2=1, L3=1, S1=0.3), reading(L1=1, L2=1, L3=1, S1=0.8)]
    assert unparse(example(sure, others)).endswith("AND NOT note.minima-S1")


def test_the_threshold_counts_the_searchs_hits(on_pages):
    on_pages.press("7")
    results = on_pages.project.search(on_pages.read()[-1], testing=True)
    on_pages.go_to("The threshold")
    for wanted in (90, 10):
        assert on_pages.click("threshold", wanted) == on_pages.room.staves.threshold.value() == wanted
        assert on_pages.read()[0].startswith(f"At {wanted}%, {results.count(wanted / 100)} sta")


def test_the_query_can_be_that_of_the_search_until_another_is_typed(on_pages):
    type_query(on_pages.window.manuscripts.browse, "clef.C-L1")
    on_pages.wait()
    on_pages.trigger(command(on_pages.window, "On the search's query"))
    assert on_pages.room.staves.page.currentText().startswith("f1v")
    assert on_pages.read()[-1] == "clef.C-L1"
    assert on_pages.go_to("The score")[0].endswith("it is a hit.")

    on_pages.ask("clef.C AND")
    assert on_pages.slide.step is None
    assert len(on_pages.read()[0]) > 10
    long = " OR ".join(f"note.longa-L{line} OR note.longa-S{line}" for line in range(1, 6))
    on_pages.ask(f"NOT ({long} OR clef.C)")
    assert "C clef" in on_pages.go_to("OR"), "the operand that decides is never among those left out"
    assert on_pages.go_to("The score")[0].endswith("it is no hit.")
    assert on_pages.window.manuscripts.browse.search.editor.text() == "clef.C-L1"


def test_a_blank_staff_and_a_missing_image_say_what_to_do(on_pages, songbook):
    on_pages.trigger(command(on_pages.window, "On the open staff"))
    on_pages.choose(on_pages.room.staves.staff, "Staff 3 (blank)")
    assert on_pages.read() == ["Nothing is written on this staff. Choose another above."]
    (songbook / "f1v.png").unlink()
    on_pages.choose(on_pages.room.staves.page, "f1v, Cancionero de Durón")
    assert on_pages.read()[0].endswith("is missing: relink it.")
